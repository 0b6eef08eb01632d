"""The rows on which a fitted model is scored: their targets, their weights and their leaves."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.utils.validation import column_or_1d, validate_data

from helpers._internal.columns import require_fitted_columns
from helpers._internal.models import (
    FORESTS,
    TREES,
    classes_of,
    final_model,
    refuse,
    transformed,
    trees_of,
)

COVARIANCE = "Use held_out_covariance."


def targets_of(model: Any, X: Any, y: Any, transformers: Iterable[Any] = ()) -> np.ndarray:
    """`y` as numbers, after any `transformers`, or for a classifier as positions in `classes_`."""
    if getattr(model, "n_outputs_", 1) > 1:
        refuse(model, "has several targets")
    values = column_or_1d(np.asarray(y, dtype=object))
    if len(values) != np.shape(X)[0] or len(values) == 0:
        raise ValueError(f"X has {np.shape(X)[0]} rows, but y has {len(values)} labels.")
    require_same_order(X, y)
    classes = classes_of(model)
    if not classes:
        numbers = pd.to_numeric(pd.Series(values), errors="coerce").to_numpy(dtype=float)
        for transformer in transformers:
            numbers = np.ravel(transformer.transform(numbers[:, np.newaxis]))
        if not np.isfinite(numbers).all():
            value = values[np.isfinite(numbers).argmin()]
            raise ValueError(f"y holds {value!r}, but a regression model needs finite numbers.")
        return numbers
    position = {label: number for number, label in enumerate(classes)}
    try:
        return np.array([position[label] for label in values], dtype=int)
    except KeyError as error:
        raise ValueError(
            f"y has the label {error}, which the model never saw. Its classes are {classes}."
        ) from None


def require_same_order(X: Any, values: Any, argument: str = "y") -> None:
    """Rows are paired by position, which is a mistake if only one of the two was reordered."""
    if not all(isinstance(each, pd.DataFrame | pd.Series) for each in (X, values)):
        return
    if not X.index.equals(values.index) and set(X.index) == set(values.index):
        raise ValueError(
            f"X and {argument} have the same index in different orders. To pair their rows by "
            f"index, pass {argument}.loc[X.index]. To pair them by position, {argument}.to_numpy()."
        )


def groups_of(groups: Any, X: Any) -> np.ndarray:
    """Each row's group, as a number from 0. Without `groups`, each row is its own."""
    count = np.shape(X)[0]
    if groups is None:
        return np.arange(count)
    if np.shape(groups) != (count,) or pd.isna(np.asarray(groups, dtype=object)).any():
        raise ValueError(
            f"groups must hold a label for each of the {count} rows of X, with none missing, "
            'such as groups=table.loc[X.index, "patient"].'
        )
    require_same_order(X, groups, "groups")
    return pd.factorize(np.asarray(groups, dtype=object))[0]


def weights_of(sample_weight: Any, X: Any) -> np.ndarray:
    """A weight for each row of `X`."""
    require_same_order(X, sample_weight, "sample_weight")
    count = np.shape(X)[0]
    weights = np.ones(count) if sample_weight is None else np.asarray(sample_weight, dtype=float)
    if weights.shape != (count,) or not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError(f"sample_weight must hold {count} finite numbers, none of them negative.")
    if not weights.any():
        raise ValueError("sample_weight is zero for every row, so there is nothing to score.")
    return weights


def require_held_out_impurity(model: Any) -> None:
    """Refuse a model whose nodes' impurity cannot be worked out again for other rows."""
    if not isinstance(model, TREES + FORESTS):
        refuse(model, "is boosted, so its nodes have no impurity that new rows can check")
    if model.monotonic_cst is not None:
        refuse(model, "has monotonic_cst, which hides its nodes' own values", COVARIANCE)
    if model.criterion in ("absolute_error", "poisson"):
        problem = f"has criterion={model.criterion!r}, whose impurity is not a variance"
        refuse(model, problem, COVARIANCE)


class Rows:
    """Rows in the form that a model's trees take, and their targets."""

    def __init__(self, model: Any, X: Any, y: np.ndarray) -> None:
        self.model = final = final_model(model)
        self.trees, self.y, self.has_classes = trees_of(final), y, is_classifier(final)
        X = transformed(model, X)
        require_fitted_columns(final, X)
        # Only the model itself knows how it encoded native categorical columns.
        self.is_routed = getattr(final, "is_categorical_", None) is not None
        if self.is_routed:
            self.X = final.apply(X).reshape(len(X), -1)
        else:
            # Trees compare in float32. In float64 a value next to a threshold can go the wrong way.
            form = {"dtype": np.float32, "accept_sparse": "csr", "order": "C"}
            self.X = validate_data(final, X, reset=False, ensure_all_finite="allow-nan", **form)

    @cached_property
    def samples(self) -> list[np.ndarray]:
        """The training rows that each tree's bootstrap drew. Empty if there is no such record."""
        is_drawn = getattr(self.model, "bootstrap", False)
        return getattr(self.model, "estimators_samples_", []) if is_drawn else []

    def leaves(self, tree: int, rows: Any) -> np.ndarray:
        """The leaf of tree number `tree` that each of `rows`, positions or a slice, ends in."""
        if self.is_routed:
            return np.asarray(self.X[rows, tree])
        can_take = isinstance(self.X, np.ndarray) and isinstance(rows, np.ndarray)
        X = self.X.take(rows, axis=0) if can_take else self.X[rows]  # take is the quicker
        return np.asarray(self.trees[tree].apply(X))
