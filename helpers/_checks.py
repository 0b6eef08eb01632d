"""Checks on models and names, kept here so that the calculations read straight through."""

from collections import Counter
from collections.abc import Iterable, Mapping, Set
from difflib import get_close_matches
from numbers import Integral
from typing import Any

from sklearn.exceptions import NotFittedError
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor


def fitted_tree(model: Any) -> Any:
    """The `tree_` of a fitted scikit-learn decision tree."""
    kind = type(model).__name__
    if not isinstance(model, DecisionTreeClassifier | DecisionTreeRegressor):
        raise TypeError(
            f"Expected a fitted DecisionTreeClassifier or DecisionTreeRegressor, got {kind}. "
            "For one tree of a forest, pass forest.estimators_[0]. "
            "For any other model, use sklearn.inspection.permutation_importance."
        )
    if not hasattr(model, "tree_"):
        raise NotFittedError(f"This {kind} is not fitted yet. Call .fit(X, y) first.")
    return model.tree_


def name_list(names: Iterable[Any], count: int, argument: str) -> list[Any]:
    """`names` as a list, which must hold `count` different names."""
    if isinstance(names, str | Set | Mapping) or not isinstance(names, Iterable):
        raise TypeError(f"{argument} must be a list of names in order, got {type(names).__name__}.")
    names = list(names)
    if len(names) != count:
        raise ValueError(f"{argument} has {len(names)} names, but the model needs {count}.")
    repeated = [name for name, times in Counter(names).items() if times > 1]
    if repeated:
        raise ValueError(f"{argument} repeats {repeated[0]!r}. Make each name different.")
    return names


def names_of_features(model: Any, feature_names: Iterable[Any] | None) -> list[Any]:
    """The given names, or else the columns the model was fitted on, or else x0, x1, ..."""
    fitted = list(getattr(model, "feature_names_in_", []))
    if feature_names is None:
        return fitted or [f"x{column}" for column in range(model.n_features_in_)]
    names = name_list(feature_names, model.n_features_in_, "feature_names")
    if names != fitted and set(names) == set(fitted):
        raise ValueError(
            f"feature_names is in a different order from the fitted columns, {fitted}, "
            "so the results would get the wrong labels. Leave it out, or use that order."
        )
    return names


def require_feature(feature: Any, names: list[Any]) -> None:
    """Refuse a feature that is not among `names`, and suggest the nearest."""
    if feature in names:
        return
    by_lower_case = {str(name).lower(): name for name in names}
    near = get_close_matches(str(feature).lower(), by_lower_case, n=1)
    hint = f" Did you mean {by_lower_case[near[0]]!r}?" if near else ""
    listed = ", ".join(map(repr, names[:15])) + (", ..." if len(names) > 15 else "")
    raise ValueError(f"Unknown feature {feature!r}.{hint} The features are {listed}.")


def require_whole_number(value: Any, minimum: int, argument: str) -> None:
    """Refuse anything but None or an integer of at least `minimum`."""
    if value is None:
        return
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise ValueError(
            f"{argument} must be None or a whole number from {minimum}; got {value!r}."
        )
