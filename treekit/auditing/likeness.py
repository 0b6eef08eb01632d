"""What the checks for groups and for drift share: how alike the rows of a set are."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from treekit.auditing.features import Feature
from treekit.auditing.findings import Finding
from treekit.auditing.prepare import Problem

CHANCE = 0.001  # of finding a likeness among independent rows
MOST_CLASSES = 10


@dataclass(frozen=True)
class Doubt:
    question: Finding
    likeness: float  # the share of the target's variance that other columns can pick up this way
    column: Any  # the one that is asked about, if there is just one
    may_be_groups: bool
    times: np.ndarray | None = None  # each row's place in time, if the question is about time


def sorting_key(problem: Problem, suspects: list[Feature]) -> np.ndarray | None:
    """The finest column that the rows are sorted by, or None if their order is free.

    Sorting independent rows by the target or by a cause makes neighbours alike as well.
    """
    keys = [suspect for suspect in suspects if suspect.varies and is_sorted(suspect.codes)]
    if is_sorted(problem.y):
        return problem.y
    return max(keys, key=lambda key: len(key.values)).codes if keys else None


def is_sorted(values: np.ndarray) -> bool:
    """Whether the values only rise, only fall, or come in one run each."""
    values = values[~np.isnan(values)]
    steps, distinct = np.diff(values), len(np.unique(values))
    is_in_runs = distinct <= len(values) / 2 and np.count_nonzero(steps) == distinct - 1
    return bool(is_in_runs or (steps >= 0).all() or (steps <= 0).all())


def ranks(values: np.ndarray) -> np.ndarray:
    return pd.DataFrame(values).rank(pct=True).fillna(0.5).to_numpy()


def target_columns(problem: Problem) -> np.ndarray:
    if not problem.classes:
        return ranks(problem.y)
    return problem.outcomes[:, np.argsort(-np.bincount(problem.y))[:MOST_CLASSES]]


def in_company(sets: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    """The rows whose set holds another row. Those of one known group count once in a set."""
    rows = pd.DataFrame({"set": sets, "group": np.arange(len(sets)) if groups is None else groups})
    rows = rows.dropna(subset="set").drop_duplicates()
    return rows.index[rows.duplicated("set", keep=False)].to_numpy()


def likeness(values: np.ndarray, sets: np.ndarray, is_smooth: bool = False) -> np.ndarray:
    """For each column, the share of its variance that rows of one set have in common.

    This is the intraclass correlation, or 0 where an F test puts it down to chance. With
    `is_smooth`, a set is compared with the next one, so that a steady trend counts for little.
    """
    _, codes, sizes = np.unique(sets, return_inverse=True, return_counts=True)
    means = pd.DataFrame(values).groupby(codes).mean().to_numpy()
    freedom, spare = len(sizes) - 1, len(sets) - len(sizes)
    within = ((values - means[codes]) ** 2).sum(axis=0) / spare
    if is_smooth:
        between = 1 / (1 / sizes[1:] + 1 / sizes[:-1]) @ np.diff(means, axis=0) ** 2 / freedom
    else:
        between = sizes @ (means - values.mean(axis=0)) ** 2 / freedom
    is_real = between > within * stats.f.isf(CHANCE, freedom, spare) + 1e-12
    shared = (between - within) / sizes.mean()
    return np.where(is_real, shared / values.var(axis=0).clip(1e-12), 0)
