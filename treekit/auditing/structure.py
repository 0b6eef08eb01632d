"""Notice rows that are not independent: those that share a patient, say, or that drift in time.

A model can recognise a held-out row's relatives in the training rows, so that any column which
tells them apart seems to predict. Both checks ask whether some sets of rows are alike in the
target, and whether anything says that the sets are more than the values of an ordinary cause.
"""

import json
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats  # type: ignore[import-untyped, unused-ignore]

from treekit.auditing.features import ID_NAME, Feature, encode
from treekit.auditing.prepare import Problem

UNIT_NAME = re.compile(
    r"(?i)^\W*(patient|subject|participant|person|customer|client|user|account|household|student"
    r"|device|session|患者|顧客|被験者)\W*$"
)
TIME_NAME = re.compile(
    r"(?i)(^|[^a-z])(date|time|timestamp|year|quarter|month|week|day|period|step|^t)$|^[年月週日]$"
)
CHANCE = 0.001  # of finding a likeness among independent rows
MOST_CLASSES = 10


@dataclass(frozen=True)
class Doubt:
    warning: str
    likeness: float  # the share of the target's variance that other columns can pick up this way
    unit: Any = None  # the column that names the groups


def doubts(table: pd.DataFrame, problem: Problem) -> list[Doubt]:
    """Every column is a suspect, even one that is not among the features."""
    asked, known = problem.columns, {feature.name: feature for feature in problem.features}
    suspects = [
        known.get(name) or encode(name, table[name], problem.rows, [])
        for name in table.columns
        if name not in (asked.target, asked.groups, asked.time)
    ]
    found, groups = [], problem.named_groups
    if unit := _shared_unit(problem, suspects):
        rows = _in_company(unit.codes, groups)
        alike = (
            _likeness(_target(problem)[rows], unit.codes[rows]).max() * len(rows) / len(problem.y)
        )
        found.append(Doubt(_about_groups(problem, unit), alike, unit.name))
        groups = unit.codes if groups is None else groups
    if problem.times is None and (drift := _drift(problem, suspects, groups)):
        found.append(drift)
    return found


def _typed(argument: str, name: Any) -> str:
    value = json.dumps(name, ensure_ascii=False) if isinstance(name, str) else repr(name)
    return f"{argument}={value}"


def _about_groups(problem: Problem, unit: Feature) -> str:
    scope = (
        "" if problem.times is None else "The results hold only for later rows of these groups. "
    )
    return (
        f"Rows that share a value of {unit.name!r} are alike in {problem.target!r}, so a model can "
        "score well by recognising their group, and useless columns can look useful. "
        f"{scope}To hold each group out whole, audit again with {_typed('groups', unit.name)}."
    )


def _shared_unit(problem: Problem, suspects: list[Feature]) -> Feature | None:
    """The column, if any, that best names groups of related rows."""
    X, target, best = _ranks(problem.X), _target(problem), {}
    for number, suspect in enumerate(suspects):
        name = str(suspect.name)
        is_named = bool(ID_NAME.search(name) or UNIT_NAME.search(name))
        is_name = is_named or suspect.is_label  # its values are names, and not amounts
        if len(suspect.values) < 5 or not (is_name or problem.named_groups is None):
            continue
        rows = _in_company(suspect.codes, problem.named_groups)
        sets = suspect.codes[rows]
        sizes = np.unique(sets, return_counts=True)[1]
        if len(sizes) < (5 if is_named else 10 if is_name else 20):
            continue
        if len(rows) < 0.2 * len(problem.y) or sizes.max() > len(rows) / 2:
            continue
        alike = _likeness(target[rows], sets).max()
        if alike < 0.05:
            continue
        # An amount such as age makes rows alike too, but then its neighbouring values agree.
        others = [n for n, feature in enumerate(problem.features) if feature is not suspect]
        marks = (_likeness(X[rows][:, others], sets, is_smooth=not is_name) >= 0.5).sum()
        own = _likeness(target[rows], sets, is_smooth=not is_name).max()
        if is_named or marks >= 2 or (len(sizes) >= 20 and own >= (0.3 if marks else 0.6)):
            best[number] = is_named, is_name, round(alike * len(rows) / len(problem.y), 1), marks
    return suspects[max(best, key=best.__getitem__)] if best else None


def _drift(problem: Problem, suspects: list[Feature], groups: np.ndarray | None) -> Doubt | None:
    X, target, count = _ranks(problem.X), _target(problem), len(problem.y)

    def drifts(order: np.ndarray, clock: Feature | None) -> tuple[float, bool]:
        """How much the target drifts in this order, and whether a column does too."""
        periods = np.floor(pd.Series(order).rank().to_numpy() / np.sqrt(count))
        rows = _in_company(periods, groups)
        if len(np.unique(periods[rows])) < 4:
            return 0, False
        if (alike := _likeness(target[rows], periods[rows]).max()) < 0.02:
            return 0, False
        others = [f is not clock and not f.looks_like_id for f in problem.features]
        return alike, bool((_likeness(X[rows][:, others], periods[rows]) >= 0.4).any())

    scope = "" if problem.named_groups is None else "The results hold only for this same period. "
    risk = (
        "A model can then guess a row from its neighbours in time, and any column that drifts can "
        f"look useful. {scope}To judge later rows by earlier ones,"
    )
    for clock in sorted(suspects, key=lambda suspect: suspect.values.dtype.kind != "M"):
        is_date = clock.values.dtype.kind == "M"
        if is_date or (TIME_NAME.search(str(clock.name)) and not clock.is_label):
            in_target, in_column = drifts(clock.codes, clock)
            if in_target and (is_date or in_column):
                call = _typed("time", clock.name)
                start = f"{problem.target!r} drifts over time, in the order of {clock.name!r}."
                return Doubt(f"{start} {risk} audit again with {call}.", in_target * in_column)

    # Sorting independent rows by the target or by a cause makes neighbours alike as well.
    keys = [suspect for suspect in suspects if suspect.varies and _is_sorted(suspect.codes)]
    counters = [key for key in keys if key.looks_like_id]
    if _is_sorted(problem.y) or (keys and not counters):
        return None
    in_target, in_column = drifts(problem.rows, None)
    if not in_column:
        return None
    start = f"{problem.target!r} drifts down the table, as if the rows were in time order."
    if counters and not counters[0].is_label:
        name = counters[0].name
        return Doubt(f"{start} {risk} audit again with {_typed('time', name)}.", in_target)
    return Doubt(
        f"{start} {risk} add a column of dates or row numbers, and name it in time=.",
        in_target,
    )


def _is_sorted(values: np.ndarray) -> bool:
    """Whether the values only rise, only fall, or come in one run each."""
    values = values[~np.isnan(values)]
    steps, distinct = np.diff(values), len(np.unique(values))
    is_in_runs = distinct <= len(values) / 2 and np.count_nonzero(steps) == distinct - 1
    return bool(is_in_runs or (steps >= 0).all() or (steps <= 0).all())


def _ranks(values: np.ndarray) -> np.ndarray:
    return pd.DataFrame(values).rank(pct=True).fillna(0.5).to_numpy()


def _target(problem: Problem) -> np.ndarray:
    if not problem.classes:
        return _ranks(problem.y)
    return problem.outcomes[:, np.argsort(-np.bincount(problem.y))[:MOST_CLASSES]]


def _in_company(sets: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    """The rows whose set holds another row. Those of one known group count once in a set."""
    rows = pd.DataFrame({"set": sets, "group": np.arange(len(sets)) if groups is None else groups})
    rows = rows.dropna(subset="set").drop_duplicates()
    return rows.index[rows.duplicated("set", keep=False)].to_numpy()


def _likeness(values: np.ndarray, sets: np.ndarray, is_smooth: bool = False) -> np.ndarray:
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
