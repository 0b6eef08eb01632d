"""Notice a target that drifts in time. A clock is known by its values, and never by its name."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from treekit.auditing.features import Feature
from treekit.auditing.findings import Finding
from treekit.auditing.likeness import (
    Doubt,
    in_company,
    is_sorted,
    likeness,
    ranks,
    sorting_key,
    target_columns,
)
from treekit.auditing.prepare import Problem
from treekit.auditing.text import as_dates

STRETCHES, FEW_TIMES, MOST_YEARS = 4, 10, 20
IN_A_YEAR = 12, 52, 53, 365, 366  # months, weeks and days


@dataclass(frozen=True)
class Clock:
    """An order that may be time's."""

    columns: list[Feature]  # none for the order of the rows, and two for a year and a week
    order: np.ndarray
    is_regular: bool  # whether its values are a clock's


def drift(problem: Problem, suspects: list[Feature], unit: Feature | None) -> Doubt | None:
    """`unit` is a column that seems to name groups, which would explain a run of alike rows."""
    groups = unit.codes if unit and problem.named_groups is None else problem.named_groups
    X, target = ranks(problem.X), target_columns(problem)
    is_amount = np.array([not f.is_label and len(f.values) > 20 for f in problem.features])
    key = sorting_key(problem, suspects)
    # The groups' own levels would hide a drift that they share.
    shared, X_shared = (
        each if groups is None else _less_means(each, groups) for each in (target, X)
    )
    clocks = _clocks(problem, [s for s in suspects if s is not unit])
    if not unit:
        clocks.append(Clock([], problem.rows, key is None))
    if groups is not None:  # each group's rows may run through the same times
        turns = pd.Series(problem.rows).groupby(groups, dropna=False).rank().to_numpy()
        clocks.append(Clock([], turns, False))
    for clock in clocks:
        order, names = clock.order, [column.name for column in clock.columns]
        periods = np.floor(pd.Series(order).rank().to_numpy() / np.sqrt(len(order)))
        rows = in_company(periods, groups)
        if len(np.unique(periods[rows])) < 4:
            continue
        every = in_company(periods, None)
        alike = max(
            *likeness(target[rows], periods[rows]), *likeness(shared[every], periods[every])
        )
        if alike < 0.02:
            continue
        is_other = np.array([f.name not in names and not f.looks_like_id for f in problem.features])
        company = likeness(X[rows], periods[rows]), likeness(X_shared[every], periods[every])
        has_company = (np.maximum(*company)[is_other] >= 0.4).any()
        is_trend = clock.is_regular and has_company and not is_sorted(problem.y[np.argsort(order)])
        # A mere cause can make the target wander, so that counts only along a regular clock.
        values = np.c_[X[:, is_other & is_amount], np.c_[target, shared] * clock.is_regular]
        if order is problem.rows and key is not None:  # what the sorting explains is no drift
            values = _less_means(target, key)
        if is_trend or _wanders(values, order, groups):
            kind, column = ("drift_by_pair" if names else "drift_by_row"), None
            if len(names) == 1:  # numbers that many rows share may as well be a firm's
                [only], [column] = clock.columns, names
                is_shared = groups is None and len(only.values) <= len(order) / 2
                kind = "drift_or_groups" if is_shared and only.kind == "numbers" else "drift"
                kind = "drift_by_text" if only.is_label else kind
            question = Finding(kind, target=problem.target, column=column, columns=names)
            return Doubt(question, alike * has_company, column, kind == "drift_or_groups", order)
    return None


def _less_means(values: np.ndarray, sets: np.ndarray) -> np.ndarray:
    means = pd.DataFrame(values).groupby(sets, dropna=False).transform("mean")
    return np.asarray(values - means.to_numpy())


def _clocks(problem: Problem, suspects: list[Feature]) -> list[Clock]:
    """Dates come first, then the regular clocks, and within each kind the finest."""
    found = [Clock([each], each.codes, _is_regular(each)) for each in suspects if not each.is_label]
    for year, part in product(filter(_holds_years, suspects), suspects):
        if len(part.values) in IN_A_YEAR and _starts_again(part, year):
            found.append(Clock([year, part], year.codes * (max(IN_A_YEAR) + 1) + part.codes, True))
    found.sort(
        key=lambda c: (c.columns[0].kind != "dates", not c.is_regular, -len(np.unique(c.order)))
    )
    for text in suspects:
        is_many = text.is_label and len(text.values) >= FEW_TIMES
        if is_many and text.values.astype(str).str.contains(r"\d\D|\D\d").all():
            dates = pd.Series(as_dates(text.values)).rank()
            found.append(Clock([text], dates.reindex(text.codes).to_numpy(), True))
            found.append(Clock([text], text.codes, len(text.values) > len(problem.y) / 2))
    return found


def _holds_years(column: Feature) -> bool:
    """Years of birth lie in the same range, but there are more of them."""
    is_few = column.kind == "numbers" and 1 < len(column.values) <= MOST_YEARS
    return is_few and bool(column.values.isin(range(1900, 2100)).all())


def _starts_again(part: Feature, year: Feature) -> bool:
    """Whether `part` counts within a year: its small whole numbers come in more than one."""
    is_count = part.kind == "numbers" and part.values.isin(range(max(IN_A_YEAR) + 1)).all()
    years = pd.Series(year.codes).groupby(part.codes).nunique()
    return bool(is_count and (years > 1).mean() > 0.25)


def _is_regular(column: Feature) -> bool:
    """Whether it holds dates, or ticks: numbers in equal steps, with equally many rows at each."""
    if column.kind != "numbers" or len(column.values) < FEW_TIMES:
        return column.kind == "dates"
    steps = pd.Series(column.values, dtype=float).diff()
    repeats = [(steps / steps.median()).round(1), pd.Series(column.codes).value_counts()]
    return all(each.value_counts(normalize=True).max() > 0.7 for each in repeats)


def _wanders(values: np.ndarray, order: np.ndarray, groups: np.ndarray | None) -> bool:
    """Whether some column strays from a straight line in small steps, all along this order.

    Among independent rows, the mean squared step between neighbours is twice the variance about
    the line, even along a cause. A cause can bend the line, but seldom in most stretches of it.
    """
    rows = np.argsort(order, kind="stable")
    if groups is not None:  # a run of one group's rows counts once
        rows = rows[np.diff(groups[rows], prepend=-1) != 0]
    means = pd.DataFrame(values[rows]).groupby(order[rows]).mean().to_numpy()
    if (length := len(means) // STRETCHES) < FEW_TIMES:
        return False
    from scipy import signal  # slow to import

    rest = signal.detrend(means[: STRETCHES * length].reshape(STRETCHES, length, -1), axis=1)
    spread, steps = rest.var(axis=1), (np.diff(rest, axis=1) ** 2).mean(axis=1)
    is_smooth = steps < 2 * spread * min(0.75, 1 - 2.5 / np.sqrt(length))
    is_wide = spread - steps / 2 > 0.02 * values.var(axis=0)
    return bool(((is_smooth & is_wide).sum(axis=0) >= STRETCHES - 1).any())


def restarts(problem: Problem, suspects: list[Feature]) -> Iterator[Finding]:
    """A month or a week that starts again each year does not put the rows in order."""
    time = problem.columns.time
    for year in [] if time is None else filter(_holds_years, suspects):
        if _starts_again(problem.read[time], year):
            yield Finding("restarts", time=time, column=year.name)
