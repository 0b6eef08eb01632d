"""Checks on what the interactive figures are given."""

from typing import Any

import numpy as np
import pandas as pd

from helpers._internal import name_list, require_same_order

MOST_FEATURES = 12


def require_at_most(count: int, limit: int, what: str, remedy: str) -> None:
    """Refuse a size that a figure cannot show."""
    if count > limit:
        raise ValueError(f"This figure can show {limit:,} {what}, and got {count:,}. {remedy}")


def table_and_classes(X: Any, y: Any) -> tuple[pd.DataFrame, np.ndarray, list[Any]]:
    """`X` as the numbers that a tree sees, `y` as codes from 0, and the class behind each code."""
    if np.ndim(y) == 2 and np.shape(y)[1] == 1:
        y = pd.DataFrame(y).iloc[:, 0]
    if np.ndim(X) != 2 or np.ndim(y) != 1:
        raise ValueError("X must be a table with a column per feature, and y a single column.")
    if not isinstance(X, pd.DataFrame):
        X = pd.DataFrame(X).add_prefix("x")
    if X.empty or len(X) != len(y):
        raise ValueError(f"X has shape {X.shape} and y has {len(y)} rows. Give one label per row.")
    require_same_order(X, y)
    X = X.set_axis(X.columns.to_flat_index(), axis="columns")  # names in levels become tuples
    require_at_most(X.shape[1], MOST_FEATURES, "features", "Pass fewer columns.")
    for name in name_list(X.columns, None, "X"):
        if not pd.api.types.is_numeric_dtype(X[name]):
            raise TypeError(f"Column {name!r} is not numeric. Encode it, or leave it out.")
        if (X[name].astype(float).abs() > np.finfo(np.float32).max).any():
            raise ValueError(f"Column {name!r} holds an infinite or huge value. Replace it.")
    if (X.nunique(dropna=False) == 1).all():
        raise ValueError("Every column of X is constant, so there is no cut. Add one that varies.")

    labels = pd.Series(y)
    if labels.isna().any():
        raise ValueError("y has missing values. Leave those rows out.")
    if pd.api.types.is_float_dtype(labels) and (labels % 1 != 0).any():
        raise ValueError("y holds quantities, and this figure needs classes. Bin it with pd.qcut.")
    codes, classes = pd.factorize(labels.to_numpy(), sort=True)  # the order of model.classes_
    if len(classes) < 2:
        raise ValueError("y has only one class, so there is nothing to split. Give two or more.")
    return X.astype(np.float32), codes, classes.tolist()
