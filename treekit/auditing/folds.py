"""Divide the rows into folds, so that no held-out row has a relative or a future in training."""

import warnings

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold, StratifiedKFold

from treekit.auditing.prepare import Problem

FOLDS = 10
FIRST_PART = 0.3  # of the rows in time order, which are only ever fitted to

Partition = tuple[np.ndarray, np.ndarray]  # training rows, held-out rows


def partitions(problem: Problem, seed: int) -> list[Partition]:
    if problem.times is not None:
        return _forwards(problem, problem.times, np.random.default_rng(seed))
    y, groups, has_classes = problem.y, problem.groups, bool(problem.classes)
    count = min(FOLDS, np.bincount(y).max()) if has_classes else min(FOLDS, len(y) // 2)
    if groups is None:
        kind = StratifiedKFold if has_classes else KFold
    else:  # with few groups, balancing the classes can leave a fold empty
        count = min(count, groups.max() + 1)
        kind = StratifiedGroupKFold if has_classes and groups.max() >= 5 * FOLDS else GroupKFold
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")  # the audit says so itself
        warnings.filterwarnings("ignore", "The groups parameter is ignored")
        folds = kind(int(count), shuffle=True, random_state=seed).split(y, y, groups)
        return [(training, held) for training, held in folds if len(held)]


def overlap(problem: Problem, part: Partition) -> np.ndarray:
    """For each feature, what to add to 1/k in the variance of its mean score over k folds.

    Folds that are fitted to each other's rows agree more than fresh tables would. The ratio of
    held-out to training rows allows for that (Nadeau and Bengio, Machine Learning 52:239).

    Periods need nothing: whatever the earlier ones showed, a useless column's score in the next
    one averages zero. But groups come again. So their ratio counts, as far as a column is theirs.
    """
    (training, held), groups = part, problem.groups
    if problem.times is None or groups is None:
        return np.full(len(problem.features), len(held) / len(training) * (problem.times is None))
    ranks = pd.DataFrame(problem.X).rank().fillna(0)
    theirs = ranks.groupby(groups).transform("mean").var() / ranks.var()
    return np.asarray(theirs * len(np.unique(groups[held])) / len(np.unique(groups[training])))


def _forwards(problem: Problem, times: np.ndarray, rng: np.random.Generator) -> list[Partition]:
    """Periods, each judged after fitting to all earlier rows. `times` is in order."""
    count, name = len(times), problem.columns.time
    wanted = np.linspace(FIRST_PART * count, count, FOLDS, endpoint=False).astype(int)
    # Rows with the same time stay on one side.
    starts = np.unique(np.searchsorted(times, times[wanted]))
    starts = starts[starts > 0]
    ends = [*starts[1:], count][: len(starts)]
    parts = [(np.arange(a), np.arange(a, b)) for a, b in zip(starts, ends, strict=True)]
    if (groups := problem.groups) is not None:
        apart = _apart(parts, groups)
        if sum(len(early) for early, _ in apart) < starts.sum() / 2:
            # The groups recur, as shops do each week. So each period draws a third of them.
            thirds = [b[rng.permutation(groups.max() + 1)[groups[b]] % 3 == 0] for _, b in parts]
            apart = _apart([(a, b) for (a, _), b in zip(parts, thirds, strict=True)], groups)
        parts = apart
    parts = [(early, held) for early, held in parts if len(np.unique(problem.y[early])) > 1]
    if len(parts) < 3:
        raise ValueError(
            f"{name!r} gives fewer than three periods that follow rows in which "
            f"{problem.target!r} varies, too few to judge. Use a finer time, or leave out time."
        )
    return parts


def _apart(parts: list[Partition], groups: np.ndarray) -> list[Partition]:
    """`parts` without the training rows of a held-out group."""
    return [(a[~np.isin(groups[a], groups[held])], held) for a, held in parts if len(held)]
