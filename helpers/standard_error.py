"""How far a mean over some rows would move if other rows had been held out."""

import numpy as np


def standard_error(terms: np.ndarray, weights: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The standard error of the weighted mean of each column of `terms`.

    `groups` numbers each row's group from 0. The rows of a group may err together, so each group
    counts as one observation. With a group for every row and equal weights, this is the standard
    deviation over the square root of the number of rows.
    """
    shares = weights / weights.sum()
    deviations = (terms - shares @ terms) * shares[:, np.newaxis]
    of_groups = np.column_stack([np.bincount(groups, column) for column in deviations.T])
    count = np.count_nonzero(np.bincount(groups, weights))
    if count < 2:
        raise ValueError("A standard error needs at least two rows, from different groups.")
    return np.asarray(np.sqrt((of_groups**2).sum(axis=0) * count / (count - 1)))
