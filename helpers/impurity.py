"""Gini impurity: how mixed the classes in one node are."""

import numpy as np
from numpy.typing import ArrayLike


def gini(counts: ArrayLike) -> float:
    """The chance that two rows drawn from a node, with replacement, differ in class.

    Parameters
    ----------
    counts : list of numbers
        The node's number of rows in each class. Weights are fine too.

    Returns
    -------
    float
        The Gini impurity, which is 0 for a node of one class.

    Examples
    --------
    >>> import helpers
    >>> helpers.gini([5, 5])
    0.5
    """
    expected = "counts must be a flat list with one number per class, such as [549, 342]"
    try:
        values = np.asarray(counts, dtype=float)
    except (TypeError, ValueError) as error:
        raise TypeError(f"{expected}. If you have labels, count each one first.") from error
    if values.ndim != 1:
        raise ValueError(f"{expected}; got {values.ndim} dimensions.")
    if not np.isfinite(values).all():
        raise ValueError(f"counts must not be missing or infinite; got {values.tolist()}.")
    if (values < 0).any():
        raise ValueError(f"counts must not be negative; got {values.tolist()}.")
    if values.sum() == 0:
        raise ValueError("counts are empty or all zero, and a node without rows has no impurity.")

    p = values / values.sum()
    return float(np.sum(p * (1 - p)))
