"""What the caller's model says about an audit: the kind of target, the columns, and its copies."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.frozen import FrozenEstimator

from helpers._internal import steps_of
from treekit._names import listed
from treekit.auditing.findings import Finding
from treekit.auditing.prepare import Columns
from treekit.tables import Option, Refusal

# As XGBoost, LightGBM and CatBoost name them. Stopping early needs rows that only `fit` is given.
STOPPING = "early_stopping_rounds", "early_stopping_round", "use_best_model"
TREE_COUNTS = "iterations", "num_iterations", "num_boost_round"


def predicts_numbers(model: Any, numeric: bool | None) -> bool:
    """Whether `model` is for a numeric target. Refuse what cannot be audited."""
    kind = model.__name__ if isinstance(model, type) else type(model).__name__
    is_estimator = all(hasattr(model, name) for name in ("fit", "predict", "__sklearn_tags__"))
    if isinstance(model, type) or not is_estimator:
        hint = f" Pass {kind}(), with the brackets." if isinstance(model, type) else ""
        raise TypeError(
            "model must be a scikit-learn estimator or pipeline, such as XGBClassifier() or "
            f"LGBMRegressor(); got {kind}.{hint}"
        )
    if not (is_classifier(model) or is_regressor(model)):
        raise TypeError(f"model must be a classifier or a regressor, and this {kind} is neither.")
    parts = [model, *model.get_params().values()]
    if any(isinstance(part, FrozenEstimator) for part in parts):
        raise TypeError(
            "model holds a FrozenEstimator, which cannot be fitted again, so it may have seen the "
            "held-out rows. Pass the estimator inside it."
        )
    if numeric is not None and numeric != is_regressor(model):
        role = "classifier" if numeric else "regressor"
        raise Refusal(
            f"This {kind} is a {role}.", "{} does not suit it.", Option("numeric", numeric)
        )
    return bool(is_regressor(model))


def with_fitted_columns(
    columns: Columns, model: Any, table: pd.DataFrame, is_chosen: bool
) -> Columns:
    """`columns` with a fitted model's features, unless the caller chose a different set.

    Their order matters too, since a model may pick or constrain its columns by position.
    """
    if not (names := _fitted_names(model, table.columns)):
        count = getattr(model, "n_features_in_", 0)
        if count and count != len(columns.features) and not is_chosen:
            raise ValueError(
                f"The model was fitted to {count} columns without names, and the table offers "
                f"{len(columns.features)}. Name its {count}, in their order, in features."
            )
        return columns
    if is_chosen and set(names) != set(columns.features):
        return columns
    if absent := [name for name in names if name not in table.columns]:
        raise ValueError(
            f"The model was fitted to {listed(absent)}, which the table lacks. Give the table that "
            "it was fitted to, or name the columns for a fresh copy of it in features."
        )
    if columns.target in names:
        raise ValueError(f"The model was fitted with the target, {columns.target!r}, as a feature.")
    return replace(columns, features=names)


def _fitted_names(model: Any, columns: Any) -> list[Any]:
    """The columns that `model` was fitted to, if it knows them, as `columns` spells them."""
    names = []
    with suppress(AttributeError, ValueError):  # how the libraries say that it is not fitted
        names = list(getattr(model, "feature_names_", None) or model.feature_names_in_)
    # LightGBM writes a space as an underscore, and XGBoost writes a number as text.
    spellings = {str(name).replace(" ", "_"): name for name in columns}
    spellings |= {str(name): name for name in columns}
    is_numbered = [name.removeprefix("Column_") for name in names] == [*map(str, range(len(names)))]
    if is_numbered and not set(names) <= set(spellings):  # it was fitted to an array
        return []
    return [spellings.get(name, name) for name in names]


def differences(model: Any, features: list[Any]) -> Iterator[Finding]:
    """Where the columns of the copies are not, or may not be, those of a fitted model."""
    names, count = _fitted_names(model, features), getattr(model, "n_features_in_", 0)
    if (names or features) != features or (count or len(features)) != len(features):
        yield Finding("other_columns", count=len(names) or count, columns=features)
    elif count and not names:
        yield Finding("unnamed_columns", columns=features)


def refittable(model: Any, notes: list[Finding]) -> Any:
    """An unfitted copy, with those settings that a boosting library took from `fit`."""
    last = steps_of(model)[-1]
    is_catboost = hasattr(last, "get_cat_feature_indices")
    # scikit-learn cannot clone a CatBoost model that has cat_features.
    copy = type(model)(**model.get_params()) if is_catboost and last is model else clone(model)
    fresh, settings = steps_of(copy)[-1], last.get_params()
    changes: dict[str, Any] = {key: None for key in STOPPING if settings.get(key)}
    trees = getattr(last, "best_iteration", -1) + 1 or getattr(last, "best_iteration_", 0)
    if is_catboost:
        trees = trees and last.tree_count_
        changes["allow_writing_files"] = False
        if last.is_fitted():  # it chooses its learning rate by the number of trees
            changes["cat_features"] = last.get_cat_feature_indices()
            changes["learning_rate"] = last.learning_rate_
            notes += [Finding("kept_categories")] if changes["cat_features"] else []
    if trees:
        changes[next((key for key in TREE_COUNTS if key in settings), "n_estimators")] = trees
        notes.append(Finding("stopped_early", trees=trees))
    elif set(changes) & set(STOPPING):
        notes.append(Finding("never_stopped"))
    fresh.set_params(**changes)
    return copy
