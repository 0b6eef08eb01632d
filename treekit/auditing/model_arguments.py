"""What the caller's model says about an audit: the kind of target, and the columns."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd
from sklearn.base import is_classifier, is_regressor
from sklearn.frozen import FrozenEstimator

from treekit._names import listed
from treekit.auditing.prepare import Columns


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
        raise ValueError(f"numeric={numeric} does not suit this {kind}, a {role}. Leave it out.")
    return bool(is_regressor(model))


def with_fitted_columns(
    columns: Columns, model: Any, table: pd.DataFrame, is_chosen: bool
) -> Columns:
    """`columns` with a fitted model's features, unless the caller chose a different set.

    Their order matters too, since a model may pick or constrain its columns by position.
    """
    names = []
    with suppress(AttributeError, ValueError):  # how the libraries say that it is not fitted
        names = list(model.feature_names_in_)
    if names == [f"Column_{n}" for n in range(len(names))]:  # LightGBM's, for an array
        return columns
    # LightGBM writes a space as an underscore, and XGBoost writes a number as text.
    spellings = {str(name).replace(" ", "_"): name for name in table.columns}
    spellings |= {str(name): name for name in table.columns}
    names = [spellings.get(name, name) for name in names]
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
