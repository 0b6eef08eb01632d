"""How a column enters a regression: a term for each label, or a broken line for numbers."""

import numpy as np
import pandas as pd
from sklearn.preprocessing import SplineTransformer

from treekit.auditing.features import FEW_VALUES, Feature

KNOTS = np.array([0, 0.05, 0.35, 0.65, 0.95, 1])  # a long tail gets a piece of its own
TIME_KNOTS = np.linspace(0, 1, 12)
USUAL = 0.1  # a value with this share of the rows may mean "none" or "never", so the line bends


def terms(column: Feature, x: np.ndarray, quantiles: np.ndarray = KNOTS) -> np.ndarray:
    """A row for each of `x`, which are as in `column.numbers`. Every row adds up to 1.

    An empty or infinite cell is no point on a line, so it has a term of its own, as a label has.
    """
    values = pd.Series(column.numbers)
    is_point = np.isfinite(values) & (not column.is_label)
    knots, shares = np.unique(values[is_point]), values[is_point].value_counts(normalize=True)
    if len(knots) > FEW_VALUES:
        usual = shares.index[shares >= USUAL]
        rest = values[is_point & ~values.isin(usual)]
        knots = np.union1d(usual, np.quantile(rest, quantiles, method="nearest"))
    apart = pd.Index(np.unique(values if len(knots) < 2 else values[~is_point]))
    labels = apart.get_indexer(pd.Index(x))[:, np.newaxis] == np.arange(len(apart))
    if len(knots) < 2:
        return np.asarray(labels, dtype=float)
    is_apart = labels.any(axis=1, keepdims=True)
    line = SplineTransformer(degree=1, knots=knots[:, np.newaxis])
    on_line = line.fit_transform(np.where(is_apart, knots[0], x[:, np.newaxis]))
    return np.hstack([labels, on_line * ~is_apart])
