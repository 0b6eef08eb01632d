"""Check the rows and the targets on which a fitted model is to be scored."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import column_or_1d

from helpers._models import refuse


def targets_of(model: Any, X: Any, y: Any) -> np.ndarray:
    """`y` as numbers, or for a classifier as positions in its `classes_`."""
    if getattr(model, "n_outputs_", 1) > 1:
        refuse(model, "has several targets")
    values = column_or_1d(np.asarray(y, dtype=object))
    if len(values) != np.shape(X)[0] or len(values) == 0:
        raise ValueError(f"X has {np.shape(X)[0]} rows, but y has {len(values)} labels.")
    is_indexed = isinstance(X, pd.DataFrame) and isinstance(y, pd.Series | pd.DataFrame)
    if is_indexed and not X.index.equals(y.index) and set(X.index) == set(y.index):
        warnings.warn(
            "X and y have the same index in different orders, and rows are paired by position. "
            "To pair them by index, pass y.loc[X.index].",
            stacklevel=3,
        )
    if not hasattr(model, "classes_"):
        numbers = pd.to_numeric(pd.Series(values), errors="coerce").to_numpy(dtype=float)
        if not np.isfinite(numbers).all():
            value = values[np.isfinite(numbers).argmin()]
            raise ValueError(f"y holds {value!r}, but a regression model needs finite numbers.")
        return numbers
    classes = np.asarray(model.classes_).tolist()
    position = {label: number for number, label in enumerate(classes)}
    try:
        return np.array([position[label] for label in values], dtype=int)
    except KeyError as error:
        raise ValueError(
            f"y has the label {error}, which the model never saw. Its classes are {classes}."
        ) from None


def weights_of(sample_weight: Any, count: int) -> np.ndarray:
    """A weight for each of `count` rows."""
    weights = np.ones(count) if sample_weight is None else np.asarray(sample_weight, dtype=float)
    if weights.shape != (count,) or not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError(f"sample_weight must hold {count} finite numbers, none of them negative.")
    return weights
