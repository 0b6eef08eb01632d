"""Find the trees and the feature names inside a scikit-learn model."""

from collections.abc import Iterable
from typing import Any, NoReturn

import numpy as np
from sklearn import ensemble
from sklearn.compose import TransformedTargetRegressor
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils.validation import check_is_fitted

from helpers._internal.arguments import name_list

TREES = DecisionTreeClassifier, DecisionTreeRegressor
FORESTS = (
    ensemble.RandomForestClassifier,
    ensemble.RandomForestRegressor,
    ensemble.ExtraTreesClassifier,
    ensemble.ExtraTreesRegressor,
)
GRADIENT_BOOSTING = ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor
HIST_BOOSTING = ensemble.HistGradientBoostingClassifier, ensemble.HistGradientBoostingRegressor
ADABOOST = ensemble.AdaBoostClassifier, ensemble.AdaBoostRegressor
OTHERWISE = "For any other model, use group_permutation."


def refuse(model: Any, problem: str, remedy: str = OTHERWISE) -> NoReturn:
    """Say why a model cannot be scored, and what to use instead."""
    model = getattr(model, "native_booster", model)
    raise TypeError(f"This {type(model).__name__} {problem}. {remedy}")


def classes_of(model: Any) -> list[Any]:
    """A classifier's classes. A regressor has none, though CatBoost's has an empty `classes_`."""
    classes = getattr(model, "classes_", None)
    return [] if classes is None else list(np.asarray(classes).tolist())


def steps_of(model: Any) -> list[Any]:
    """The steps of a Pipeline, nested or not, in order. Any other model is its own only step."""
    if not isinstance(model, Pipeline):
        return [model]
    active = [step for _, step in model.steps if step not in (None, "passthrough")]
    # A step that resamples rows acts only during fit.
    active = [step for step in active if not hasattr(step, "fit_resample")]
    return [inner for step in active for inner in steps_of(step)] or [model]


def unwrapped(model: Any) -> tuple[Any, list[Any]]:
    """`model` out of any search or TransformedTargetRegressor, and the latter's transformers."""
    *before, last = steps_of(model)
    if isinstance(last, TransformedTargetRegressor):
        check_is_fitted(last)
        inner, transformers = unwrapped(last.regressor_)
        transformers = [last.transformer_, *transformers]
    elif hasattr(last, "best_estimator_"):
        inner, transformers = unwrapped(last.best_estimator_)
    else:
        return model, []
    steps = [(f"step{number}", step) for number, step in enumerate([*before, inner])]
    return Pipeline(steps) if before else inner, transformers


def transformed(model: Any, X: Any) -> Any:
    """`X` as the last step of `model` receives it."""
    for step in steps_of(model)[:-1]:
        X = step.transform(X)
    return X


def final_model(model: Any) -> Any:
    """The fitted tree, forest or boosted model that `model` is, or ends in."""
    model = steps_of(model)[-1]
    kind = type(model).__name__
    if not isinstance(model, TREES + FORESTS + GRADIENT_BOOSTING + ADABOOST):
        hint = " For a search, pass .best_estimator_." if hasattr(model, "best_estimator_") else ""
        raise TypeError(
            "Expected scikit-learn's DecisionTree, RandomForest, ExtraTrees, GradientBoosting or "
            f"AdaBoost, or a Pipeline that ends in one; got {kind}.{hint} importance and "
            f"held_out_importance also take XGBoost's and LightGBM's models. {OTHERWISE}"
        )
    if not hasattr(model, "tree_") and len(getattr(model, "estimators_", [])) == 0:
        raise NotFittedError(f"This {kind} is not fitted yet. Call .fit(X, y) first.")
    if isinstance(model, ADABOOST) and not isinstance(model.estimators_[0], TREES):
        refuse(model, f"is made of {type(model.estimators_[0]).__name__}, not of decision trees")
    return model


def trees_of(model: Any) -> list[Any]:
    """The `tree_` of every tree in a final model. Gradient boosting's come stage by stage."""
    if isinstance(model, TREES):
        return [model.tree_]
    return [tree.tree_ for tree in np.ravel(model.estimators_)]


def names_of_features(model: Any, feature_names: Iterable[Any] | None) -> list[Any]:
    """A name for each column that the trees see: as given, or as fitted, or else x0, x1, ...

    Names for a Pipeline's input go through its steps, which may drop, add or reorder columns.
    """
    *transformers, final = steps_of(model)
    count = final.n_features_in_
    fitted = _names_after(transformers, None) or list(getattr(final, "feature_names_in_", []))
    if feature_names is None:
        return fitted or [f"x{column}" for column in range(count)]

    given = name_list(feature_names, None, "feature_names")
    traced = _names_after(transformers, given)
    names = name_list(traced or given, count, "feature_names")
    if names != fitted and set(names) == set(fitted):
        raise ValueError(
            f"feature_names is in a different order from the fitted columns, {fitted}, "
            "so the results would get the wrong labels. Leave it out, or use that order."
        )
    inputs = getattr(transformers[0], "feature_names_in_", given) if transformers else []
    if not traced and names != fitted and set(names) == set(inputs):
        raise ValueError(
            "feature_names cannot be followed through the pipeline, and a step may move columns. "
            'Give each step get_feature_names_out, as with feature_names_out="one-to-one", or pass '
            "the last step alone, model[-1], with the names of the columns that it sees."
        )
    return names


def _names_after(transformers: list[Any], names: Any) -> list[Any]:
    """What the steps call their output. Empty if they cannot say, or `names` is not their input."""
    try:
        for step in transformers:
            names = step.get_feature_names_out(names)
    except (AttributeError, ValueError):
        return []
    return list(names) if transformers else []
