"""Find out which columns say the same as others. Nothing here looks at the target."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import linalg
from scipy.cluster import hierarchy

from helpers.conditional import grouping_tree
from treekit.auditing.prepare import Problem

CLOSE, SAME = 0.8, 0.9999
MEETINGS = 10  # rows in which unrelated flags would be expected to be on together
MOST_ROWS, MOST_PARTNERS, MOST_LABELS, LEAF_ROWS = 2000, 12, 50, 10


@dataclass(frozen=True)
class Relations:
    families: list[list[int]]  # every column is in one, and most are alone in theirs
    alike: dict[int, np.ndarray]  # for a column that the others predict, its groups of alike rows


def relations(
    problem: Problem, rng: np.random.Generator, advance: Callable[[float], object]
) -> Relations:
    """`advance` is told each fraction of the work that is done."""
    strength, alike = strengths(problem, rng), {}
    for column, row in enumerate(strength):
        if (leaves := _alike_rows(problem, column, row)) is not None:
            alike[column] = leaves
        advance(1 / (len(strength) + 1))
    for flags in _one_hot_sets(problem):
        strength[np.ix_(flags, flags)] = 1
    return Relations(families(strength), alike)


def _one_hot_sets(problem: Problem) -> list[list[int]]:
    """Columns of 0 and 1 that never have a 1 in the same row, which chance would not allow."""
    sets: list[list[int]] = []
    for column, feature in enumerate(problem.features):
        if feature.values.tolist() == [0, 1]:
            is_on = feature.codes == 1
            fits = (each for each in sets[::-1] if not (problem.X[np.ix_(is_on, each)] == 1).any())
            if (found := next(fits, None)) is None:
                sets.append(found := [])
            found.append(column)
    counts = [np.nansum(problem.X[:, flags], axis=0) for flags in sets]
    meetings = [(n.sum() ** 2 - n @ n) / 2 / len(problem.X) for n in counts]
    return [flags for flags, expected in zip(sets, meetings, strict=True) if expected > MEETINGS]


def families(strength: np.ndarray) -> list[list[int]]:
    """Sets of columns in which every pair is close."""
    if len(strength) == 1:
        return [[0]]
    tree = hierarchy.linkage(1 - strength[np.triu_indices(len(strength), 1)], "complete")
    numbers = hierarchy.fcluster(tree, 1 - CLOSE, "distance")
    return [np.flatnonzero(numbers == number).tolist() for number in pd.unique(numbers)]


def strengths(problem: Problem, rng: np.random.Generator) -> np.ndarray:
    """How closely each pair of columns is related, from 0 to 1, beyond what chance would give.

    One formula gives the rank correlation of two numbers, the correlation ratio of a number and a
    label, and Cramér's V of two labels.
    """
    X, spans = problem.X[rng.permutation(len(problem.X))[:MOST_ROWS]], []
    for feature, codes in zip(problem.features, X.T, strict=True):
        ranks = pd.DataFrame(codes).rank()
        terms = (ranks - ranks.mean()).fillna(0).to_numpy()
        if feature.is_label:
            counts = pd.Series(labels := np.nan_to_num(codes, nan=-1)).value_counts()
            common = counts.index[counts >= min(3, counts.max())][:MOST_LABELS]
            terms = (labels[:, np.newaxis] == common.to_numpy()).astype(float)
        span = linalg.orth(terms - terms.mean(axis=0))
        spans.append(span if span.size else np.zeros((len(X), 1)))
    sizes, every = np.array([span.shape[1] for span in spans]), np.hstack(spans)
    starts = sizes.cumsum() - sizes
    shared = np.add.reduceat(np.add.reduceat((every.T @ every) ** 2, starts), starts, axis=1)
    chance = np.maximum.outer(sizes, sizes) / len(X)
    squared = (shared / np.minimum.outer(sizes, sizes) - chance) / (1 - chance)
    return np.asarray(np.sqrt(squared.clip(0, 1)).round(9) * (1 - np.eye(len(sizes))))


def _alike_rows(problem: Problem, column: int, strength: np.ndarray) -> np.ndarray | None:
    """Each row's leaf in a tree that predicts `column` from the others, or None if they cannot.

    This is the tree of `helpers.conditional_importance`. It sees only the closest columns, which
    keeps a wide table quick, and counts a group once if the column is constant within groups.
    """
    partners = [other for other in np.argsort(-strength)[: MOST_PARTNERS + 1] if other != column]
    codes, is_label = np.nan_to_num(problem.X[:, column], nan=-1), problem.features[column].is_label
    others, rows = problem.X[:, partners[:MOST_PARTNERS]], np.arange(len(codes))
    if not partners or (strength.max() > SAME and not is_label):
        return np.asarray(codes) if partners else None  # a copy leaves nothing to shuffle
    if problem.groups is not None:
        firsts = np.unique(problem.groups, return_index=True)[1]
        rows = firsts if (codes[firsts][problem.groups] == codes).all() else rows
    # Among unrelated columns, the best of m cuts removes about 2 ln(m) rows' worth of impurity.
    cut = grouping_tree(others[rows], codes[rows], is_label, LEAF_ROWS, max_depth=1).tree_
    before, *after = cut.impurity * cut.n_node_samples
    if (
        not after
        or len(rows) * (1 - sum(after) / before) < 2 * np.log(len(rows) * len(strength)) + 4
    ):
        return None
    return np.asarray(grouping_tree(others[rows], codes[rows], is_label, LEAF_ROWS).apply(others))
