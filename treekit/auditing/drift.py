"""Notice a target that drifts in time, and a time column that does not put rows in order."""

import re

import numpy as np
import pandas as pd

from treekit.auditing.features import Feature, sorts_as_time
from treekit.auditing.likeness import (
    Doubt,
    as_argument,
    in_company,
    likeness,
    ranks,
    row_counters,
    target_columns,
)
from treekit.auditing.prepare import Problem

TIME_NAME = re.compile(
    r"(?i)(^|[^a-z])(date|time|timestamp|year|quarter|month|week|day|period|step|^t)$|^[年月週日]$"
)
YEAR_NAME = re.compile(r"(?i)^\W*(year|yr|年度?)\W*$")
SEASON_NAME = re.compile(r"(?i)(^|[^a-z])(quarter|month|mnth|week|day)|^[月週日]$")
# Numbers that may be times: 202401, 20240131, and Unix time in seconds or milliseconds.
STAMPS = (1950e2, 2100e2), (1950e4, 2100e4), (9e8, 2.2e9), (9e11, 2.2e12)


def drift(problem: Problem, suspects: list[Feature], groups: np.ndarray | None) -> Doubt | None:
    X, target, count = ranks(problem.X), target_columns(problem), len(problem.y)

    def drifts(order: np.ndarray, clock: Feature | None) -> tuple[float, bool]:
        """How much the target drifts in this order, and whether a column does too."""
        periods = np.floor(pd.Series(order).rank().to_numpy() / np.sqrt(count))
        rows = in_company(periods, groups)
        if len(np.unique(periods[rows])) < 4:
            return 0, False
        if (alike := likeness(target[rows], periods[rows]).max()) < 0.02:
            return 0, False
        others = [f is not clock and not f.looks_like_id for f in problem.features]
        return alike, bool((likeness(X[rows][:, others], periods[rows]) >= 0.4).any())

    scope = "" if problem.named_groups is None else "The results hold only for this same period. "
    risk = (
        "A model can then guess a row from its neighbours in time, and any column that drifts can "
        f"look useful. {scope}To judge later rows by earlier ones,"
    )
    for clock in sorted(suspects, key=lambda suspect: suspect.values.dtype.kind != "M"):
        is_date = clock.values.dtype.kind == "M"
        if is_date or _may_be_time(clock):
            in_target, in_column = drifts(clock.codes, clock)
            if in_target and (is_date or in_column):
                call = as_argument("time", clock.name)
                start = f"{problem.target!r} drifts over time, in the order of {clock.name!r}."
                return Doubt(f"{start} {risk} audit again with {call}.", in_target * in_column)

    if (counters := row_counters(problem, suspects)) is None:
        return None
    in_target, in_column = drifts(problem.rows, None)
    if not in_column:
        return None
    start = f"{problem.target!r} drifts down the table, as if the rows were in time order."
    if counters and not counters[0].is_label:
        name = counters[0].name
        return Doubt(f"{start} {risk} audit again with {as_argument('time', name)}.", in_target)
    return Doubt(
        f"{start} {risk} add a column of dates or row numbers, and name it in time=.",
        in_target,
    )


def _may_be_time(column: Feature) -> bool:
    values = column.values
    if column.is_label or not len(values):
        return sorts_as_time(values)
    if TIME_NAME.search(str(column.name)):
        return True
    # A price can lie in one of these ranges, but seldom stays within so narrow a one.
    return any(low <= values[0] and values[-1] <= high for low, high in STAMPS)


def restarts(problem: Problem, times: np.ndarray, suspects: list[Feature]) -> list[Doubt]:
    """A month or a week that starts again each year does not put the rows in order."""
    name = problem.columns.time
    for year in suspects if SEASON_NAME.search(str(name)) else []:
        if YEAR_NAME.search(str(year.name)):
            is_shared = pd.Series(year.codes).groupby(times).nunique() > 1
            if is_shared.mean() > 0.25:
                warning = (
                    f"The same {name!r} comes in more than one {year.name!r}. If it starts again "
                    "each year, later rows were used to predict earlier ones. Join the two into "
                    "one column, and name that in time=."
                )
                return [Doubt(warning, 0)]
    return []
