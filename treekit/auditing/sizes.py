"""A size: the change in the target between two values of a column, with others held equal."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score

from treekit._names import find_name
from treekit.auditing.features import Feature
from treekit.auditing.findings import Finding
from treekit.auditing.prepare import Problem
from treekit.auditing.terms import TIME_KNOTS, terms

APART = 0.98  # the AUC with which the held columns may tell the rows at the two values apart
NEAR, NEAR_GROUPS, FEW_ROWS = 0.05, 8, 5  # the rows at a value: their share, groups and number
MOST_TERMS, PERIODS, FEW_SETS = 500, 20, 3


class NoSize(ValueError):
    """The rows cannot give this size. `args[0]` is the finding that says why."""


def size_between(
    problem: Problem, name: Any, start: Any, end: Any, holding: list[Any], of: Any = None
) -> pd.Series:
    """`Report.size`, for a column of the table and two values as the caller typed them."""
    column, label = problem.read[name], None
    ends = np.array([column.number_of(start), column.number_of(end)])
    if ends[0] == ends[1] or np.isnan(ends).all():
        raise ValueError(f"start and end are the same value of {name!r}. Give two different ones.")
    is_nominal = len(problem.classes) > 2 and problem.scores is None
    if of is not None and not is_nominal:
        raise ValueError("of is for a target with three or more classes that have no order.")
    if of is not None:
        label = find_name(of, problem.classes, "label")
    elif is_nominal:
        first, second = (
            problem.outcomes[rows].mean(axis=0) for rows in _near(problem, column, ends)
        )
        label = problem.classes[np.abs(second - first).argmax()]
    elif len(problem.classes) == 2:
        label = problem.classes[1]
    found = size(problem, column, ends, holding, label)
    found["alone"] = _fit(problem, column, ends, [], label)[0]
    return found.rename(problem.target if label is None else label)


def size(
    problem: Problem, column: Feature, ends: np.ndarray, holding: list[Any], label: Any
) -> pd.Series:
    """The `size`, `low` and `high` of the change in the chance of `label`, or in the amount."""
    names, time = held_for(problem, column.name, holding), problem.columns.time
    facts = {"column": column.name, "held": names}
    # A patient's number is a name, and not an amount.
    held = [
        replace(each, is_label=each.is_label or each.name == problem.columns.groups)
        for each in (column, *(problem.read[name] for name in names if name != time))
    ]
    if sum(len(each.values) for each in held if each.is_label) > MOST_TERMS:
        raise NoSize(Finding("too_many_terms", **facts))
    column, blocks = held[0], [terms(each, each.numbers) for each in held[1:]]
    blocks = [np.hstack(blocks)] if blocks else []
    if time in names:
        clock = replace(problem.read[time], is_label=holds_each_time(problem, column))
        blocks.append(terms(clock, clock.numbers, TIME_KNOTS))

    # Time is tried alone. With the shop, it would settle any change that comes once and stays.
    near = _near(problem, column, ends)
    if any(_told_apart(block, *near) for block in blocks):
        raise NoSize(Finding("nothing_in_common", **facts))
    change, margin = _fit(problem, column, ends, blocks, label)
    if np.isnan(change):
        raise NoSize(Finding("nothing_in_common", **facts))
    if np.isnan(margin):
        raise NoSize(Finding("too_few_sets", **facts))
    # Rows that all have one outcome still leave doubt, about 3 in their number.
    if label is not None:
        margin = np.hypot(margin, 3 / min(rows.sum() for rows in near))
    found = pd.Series({"size": change, "low": change - margin, "high": change + margin})
    return found if label is None else found.clip(-1, 1)


def held_for(problem: Problem, name: Any, holding: list[Any]) -> list[Any]:
    """What a size of this column holds equal: what the caller named, and their time."""
    named = dict.fromkeys([*holding, problem.columns.time])
    return [other for other in named if other is not None and other != name]


def holds_each_time(problem: Problem, column: Feature) -> bool:
    """Whether rows of the very same time can be compared. If not, only the trend is held equal."""
    values = pd.Series(column.codes).groupby(np.asarray(problem.times)).nunique(dropna=False)
    is_shared = len(values) <= min(MOST_TERMS, len(problem.y) / FEW_ROWS)
    return bool(is_shared and (values > 1).mean() > 0.5)


def _near(problem: Problem, column: Feature, ends: np.ndarray) -> list[np.ndarray]:
    """For each of the two values, which rows have it, or are among the nearest to it."""
    x, groups = column.numbers, problem.groups
    near = [(x == end) | (np.isnan(x) & np.isnan(end)) for end in ends]
    for side, (end, other) in enumerate([ends, ends[::-1]]):
        if not column.is_label and np.isfinite(end):
            distance = pd.Series(np.abs(x - end))
            reach = distance.nsmallest(max(round(NEAR * len(x)), 4 * FEW_ROWS)).max()
            if groups is not None:
                reach = max(reach, distance.groupby(groups).min().nsmallest(NEAR_GROUPS).max())
            near[side] = np.asarray((distance <= reach) & ~(np.abs(x - other) <= distance))
    if min(rows.sum() for rows in near) < FEW_ROWS:
        raise NoSize(Finding("too_few_rows", column=column.name))
    return near


def _told_apart(held: np.ndarray, first: np.ndarray, second: np.ndarray) -> bool:
    """Whether the held columns all but settle which of the two values a row has."""
    rows, folds = first | second, StratifiedKFold(FEW_ROWS, shuffle=True, random_state=0)
    # Stretching the terms cuts the penalty to a tenth. Its setting's name varies by version.
    model, stretched = LogisticRegression(max_iter=1000), held[rows] * np.sqrt(10)
    areas = cross_val_score(model, stretched, second[rows], scoring="roc_auc", cv=folds)
    return bool(areas.mean() > APART)


def _fit(
    problem: Problem, column: Feature, ends: np.ndarray, held: list[np.ndarray], label: Any
) -> tuple[float, float]:
    """The mean change in the prediction over all rows, and half of its 95% interval.

    Either is NaN if the rows cannot give it.
    """
    import statsmodels.api as sm  # slow to import

    count, own = len(problem.y), terms(column, column.numbers)
    X = np.hstack([own, *held])
    at_ends = [np.hstack([np.tile(row, (count, 1)), *held]) for row in terms(column, ends)]
    # Terms that others repeat are dropped. The change must not depend on which ones go.
    lengths, basis = np.linalg.eigh(X.T @ X)
    step, basis = at_ends[1][0] - at_ends[0][0], basis[:, lengths > 1e-7]
    if not np.allclose(basis @ (basis.T @ step), step, atol=1e-5) or basis.shape[1] >= count:
        return np.nan, np.nan
    X, before, after = (rows @ basis for rows in (X, *at_ends))

    y = problem.y if problem.scores is None else problem.scores[problem.y]
    y, unit, family = (y - y.mean()) / y.std(), y.std(), sm.families.Gaussian()
    if label is not None:  # a pull of one row towards the mean keeps every log-odds finite
        y, unit, family = (
            problem.y == problem.classes.index(label),
            1 + 1 / count,
            sm.families.Binomial(),
        )
        y = (y + y.mean() / count) / unit
    with warnings.catch_warnings(action="ignore"):  # it warns of a perfect fit
        fit = sm.GLM(y, X, family).fit(scale=1.0)
    if not fit.converged:
        return np.nan, np.nan
    change = np.mean(fit.predict(after) - fit.predict(before))
    slopes = [
        family.link.inverse_deriv(rows @ fit.params) @ rows / count for rows in (before, after)
    ]
    # The fit's last step of weighted least squares has its errors, even where a chance is 0 or 1.
    root = np.sqrt(family.variance(fit.mu))
    last_step = sm.OLS((y - fit.mu) / root, X * root[:, np.newaxis]).fit()
    return float(unit * change), unit * _margin(problem, last_step, slopes[1] - slopes[0])


def _margin(problem: Problem, fit: Any, gradient: np.ndarray) -> float:
    """The delta method, with the widest of the errors by row, by group and by period."""
    from statsmodels.stats.sandwich_covariance import cov_cluster

    rows = np.arange(len(problem.y))
    periods = None
    if problem.times is not None:
        periods = problem.times.searchsorted(problem.times) * PERIODS // len(rows)
    pulls = (fit.model.exog @ fit.normalized_cov_params @ gradient) ** 2
    margins = []
    for sets in rows, problem.groups, periods:
        if sets is not None:
            # Sets that have little say in the size add little to its degrees of freedom.
            shares = np.bincount(sets, pulls) / pulls.sum()
            if (effective := 1 / (shares @ shares)) < FEW_SETS:
                return np.nan
            error = np.sqrt(abs(gradient @ cov_cluster(fit, sets) @ gradient))
            margins.append(stats.t.isf(0.025, effective - 1) * error)
    return float(max(margins))
