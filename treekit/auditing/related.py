"""Find out which columns say the same as others. Nothing here looks at the target."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeRegressor

from treekit.auditing.prepare import Problem

ALIKE, SAME = 0.9, 0.9999
MOST_ROWS, MOST_PARTNERS, MOST_LABELS, LEAF_ROWS = 2000, 12, 20, 10


@dataclass(frozen=True)
class Relations:
    strength: np.ndarray  # for each pair of columns, from 0 to 1
    copies: list[list[int]]  # sets of columns that say nearly the same thing
    alike: dict[int, np.ndarray]  # for a column that the others predict, its groups of alike rows


def relations(
    problem: Problem, rng: np.random.Generator, advance: Callable[[float], object]
) -> Relations:
    """`advance` is told each fraction of the work that is done."""
    X = problem.X[rng.permutation(len(problem.X))[:MOST_ROWS]]
    ranks = np.abs(_correlations(pd.DataFrame(X).rank().to_numpy()))
    linked, strength = ranks >= ALIKE, ranks

    # Labels have no order. Two columns of them are related if they repeat in the same rows.
    is_label = np.array([feature.is_label for feature in problem.features])
    if is_label.any():
        codes = np.nan_to_num(X, nan=-1).astype(int) + 1
        first, second = rng.integers(len(X), size=(2, 2 * MOST_ROWS))
        repeats = _correlations((codes[first] == codes[second]).astype(float))
        is_few = np.array([len(feature.values) <= len(X) / 10 for feature in problem.features])
        is_judged = np.outer(is_few, is_few) & np.logical_or.outer(is_label, is_label)
        strength = np.maximum(ranks, np.sqrt(repeats.clip(0)) * is_judged)
        for i, j in np.argwhere((repeats > 0.5) & is_judged):
            if i != j:
                counts = pd.crosstab(codes[:, i], codes[:, j]).to_numpy()
                linked[i, j] |= _predicts(counts) and _predicts(counts.T)
    np.fill_diagonal(strength, 0)

    sets = np.arange(len(linked))
    for column, partners in enumerate(linked):
        sets[np.isin(sets, sets[partners])] = sets[column]
    copies = [np.flatnonzero(sets == s).tolist() for s in np.flatnonzero(np.bincount(sets) > 1)]
    alike = {}
    for column in range(len(sets)):
        if (leaves := _alike_rows(problem, column, strength[column])) is not None:
            alike[column] = leaves
        advance(1 / (len(sets) + 1))
    return Relations(strength, copies, alike)


def _correlations(values: np.ndarray) -> np.ndarray:
    """For each pair of columns, over the rows that have both. It is 0 where those are few."""
    has, values = (~np.isnan(values)).astype(float), np.nan_to_num(values)
    n, sums = has.T @ has, values.T @ has
    spread = n * ((values**2).T @ has) - sums**2
    overlap = n >= 0.5 * np.maximum.outer(n.diagonal(), n.diagonal())
    is_known = overlap & (spread > 0) & (spread.T > 0) & (n >= 10)
    together = n * (values.T @ values) - sums * sums.T
    return np.where(is_known, together / np.sqrt(np.where(is_known, spread * spread.T, 1)), 0)


def _predicts(counts: np.ndarray) -> bool:
    """Whether knowing the row of a cross-table removes most errors in guessing its column."""
    blind = counts.sum() - counts.sum(axis=0).max()
    return bool(blind and counts.sum() - counts.max(axis=1).sum() <= (1 - ALIKE) * blind)


def _alike_rows(problem: Problem, column: int, strength: np.ndarray) -> np.ndarray | None:
    """Each row's leaf in a tree that predicts `column` from the others, or None if they cannot.

    This is the tree of `helpers.conditional_importance`. It sees only the closest columns, which
    keeps a wide table quick, and counts a group once if the column is constant within groups.
    """
    partners = [other for other in np.argsort(-strength)[: MOST_PARTNERS + 1] if other != column]
    if not partners:
        return None
    codes = np.nan_to_num(problem.X[:, column], nan=-1)
    if strength.max() > SAME:
        return np.asarray(codes)  # nothing is left to shuffle
    others, rows = problem.X[:, partners[:MOST_PARTNERS]], np.arange(len(codes))
    if problem.groups is not None:
        firsts = np.unique(problem.groups, return_index=True)[1]
        rows = firsts if (codes[firsts][problem.groups] == codes).all() else rows
    if problem.features[column].is_label:
        target = codes[:, np.newaxis] == pd.Series(codes).value_counts().index[:MOST_LABELS].values
    else:
        target = codes[:, np.newaxis]

    def grow(depth: int | None) -> DecisionTreeRegressor:
        tree = DecisionTreeRegressor(max_depth=depth, min_samples_leaf=LEAF_ROWS, random_state=0)
        return tree.fit(others[rows], target[rows])

    # Among unrelated columns, the best of m cuts explains about 2 ln(m) rows' worth of variance.
    explained = len(rows) * grow(1).score(others[rows], target[rows])
    if explained < 2 * np.log(len(rows) * len(strength)) + 4:
        return None
    return np.asarray(grow(None).apply(others))
