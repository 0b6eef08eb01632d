"""Grow a two-class tree without scikit-learn, to learn whether any of its splits is a tie.

A student's numbers must be the same wherever they are derived, so the choice of them cannot rest
on a library's version.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

MARGIN = 1e-6  # a best split must win by this much, which is far above rounding error


class Tie(Exception):
    """Two splits are equally good, so a seed would decide between them."""


class Split(NamedTuple):
    feature: str
    highest_left: int
    decrease: float


def grow(columns: Mapping[str, Sequence[int]], y: Sequence[int], depth: int) -> list[Split]:
    """The splits, in the order of scikit-learn's node numbers."""
    arrays, target = {name: np.array(values) for name, values in columns.items()}, np.array(y)

    def below(rows: np.ndarray, levels: int) -> list[Split]:
        if levels == 0 or target[rows].sum() in (0, len(rows)):
            return []
        candidates = [
            split
            for name, values in arrays.items()
            for split in _best_two(name, values[rows], target[rows])
        ]
        if not candidates:
            return []
        best, *others = sorted(candidates, key=lambda split: -split.decrease)
        if best.decrease - (others[0].decrease if others else 0) < MARGIN:
            raise Tie
        is_left = arrays[best.feature][rows] <= best.highest_left
        return [best, *below(rows[is_left], levels - 1), *below(rows[~is_left], levels - 1)]

    return below(np.arange(len(target)), depth)


def shares(splits: list[Split], feature: str) -> float:
    total = sum(split.decrease for split in splits)
    return sum(split.decrease for split in splits if split.feature == feature) / total


def _best_two(name: str, values: np.ndarray, y: np.ndarray) -> list[Split]:
    def weighted(n: np.ndarray, ones: np.ndarray) -> np.ndarray:
        return np.asarray(2 * ones * (n - ones) / n)  # rows times Gini impurity

    levels = np.flatnonzero(np.bincount(values))
    n = np.bincount(values)[levels].cumsum()
    ones = np.bincount(values, weights=y)[levels].cumsum()
    left, right = weighted(n[:-1], ones[:-1]), weighted(n[-1] - n[:-1], ones[-1] - ones[:-1])
    decreases = weighted(n[-1], ones[-1]) - left - right
    return [Split(name, int(levels[i]), float(decreases[i])) for i in decreases.argsort()[-2:]]
