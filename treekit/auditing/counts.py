"""A column's finding: the target in two sets of rows, counted in the whole table."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from treekit.auditing.bands import Bands
from treekit.auditing.findings import Finding, to_place
from treekit.auditing.prepare import Problem
from treekit.figures.digits import decimals_for

BEYOND_CHANCE = 2.5  # standard errors
TURN = 0.2  # of the distance from the lowest figure to the highest
UNLIKE = 0.25  # the share of one set's rows that must change band to match the other set


@dataclass(frozen=True)
class Count:
    """`pivot` has the `rows`, `mean`, `text` and `words` of each band that has enough rows."""

    column: Any
    bands: Bands
    pivot: pd.DataFrame
    pair: list[int]  # the two bands that are compared, the one with the higher mean first
    label: Any  # the class whose share is counted, or None for an average
    sentences: list[Finding]
    overall: Finding  # the same figure for the whole table


def count(problem: Problem, column: Any, bands: Bands) -> Count | None:
    """None if no two bands have enough rows."""
    outcomes, sizes = _outcomes(problem), np.bincount(bands.codes, minlength=len(bands.words))
    usable = np.flatnonzero(sizes >= bands.least)
    if len(usable) < 2:
        return None
    means = outcomes.groupby(bands.codes).mean().loc[usable]
    place = int((means.max() - means.min()).argmax())
    label, mean = outcomes.columns.tolist()[place], means.iloc[:, place]
    pivot = pd.DataFrame({"rows": sizes[usable], "mean": mean, "text": _written(mean, label)})
    pivot["words"] = pd.Series(bands.words)
    pivot["variance"] = outcomes.iloc[:, place].var() / pivot["rows"]

    own = pivot[pivot.index < len(bands.words) - 2]
    is_line = bands.is_ordered and len(own) > 1
    compared = own.iloc[[0, -1]] if is_line else own if len(own) > 1 else pivot
    ranked = compared.sort_values("mean", ascending=False, kind="stable")
    first, second = (dict(ranked.iloc[end]) for end in (0, -1))
    if first["words"].kind == second["words"].kind == "unnamed_label":
        second["words"] = Finding("unnamed_other")
    facts = {"target": problem.target, "column": column, "label": label}
    form = "average" if label is None else "share"
    sentences = [Finding(form, first=first, second=second, **facts)]
    if len(compared) > 2:
        sentences.append(Finding("extremes", count=len(compared), column=column))
    if is_line and (turn := _turn(own)):
        sentences.append(Finding("turns", first=turn[0], second=turn[1], **facts))
    elif first["mean"] - second["mean"] < 2 * np.sqrt(first["variance"] + second["variance"]):
        sentences.append(Finding("small_gap"))
    if (empty := len(bands.words) - 1) in pivot.index.difference(compared.index):
        sentences.append(Finding(f"{form}_if_empty", row=pivot.loc[empty], **facts))
    text = _written(pd.Series([*mean, outcomes.iloc[:, place].mean()]), label)[-1]
    overall = Finding(f"{form}_overall", text=text, rows=len(outcomes), **facts)
    return Count(column, bands, pivot, ranked.index[[0, -1]].tolist(), label, sentences, overall)


def differ(found: Count, other: Bands) -> bool:
    """Whether the two sets of rows that were compared differ much in another column."""
    is_compared = np.isin(found.bands.codes, found.pair)
    table = stats.contingency.crosstab(found.bands.codes[is_compared], other.codes[is_compared])[1]
    first, second = table / table.sum(axis=1, keepdims=True)
    return bool(
        np.abs(first - second).sum() / 2 > UNLIKE and stats.chi2_contingency(table)[1] < 0.001
    )


def _outcomes(problem: Problem) -> pd.DataFrame:
    """An amount or a score, in a column called None. Or else a column for each class to follow."""
    values = problem.counted
    if not problem.classes or (problem.scores is not None and values.dtype.kind in "iuf"):
        return pd.DataFrame(values.to_numpy(dtype=float), columns=pd.Index([None], dtype=object))
    shares = pd.DataFrame({label: (values == label).to_numpy(float) for label in problem.classes})
    rarer = int(shares.iloc[:, 1].sum() <= shares.iloc[:, 0].sum())
    return shares.iloc[:, [rarer]] if len(problem.classes) == 2 else shares


def _written(means: pd.Series, label: Any) -> list[str]:
    """Averages keep three digits, or more if they lie close. Only an exact share is 0%."""
    if label is not None:
        return [
            to_place(p, decimals_for(100 - p, 1, decimals_for(p, 2, 0))) + "%" for p in 100 * means
        ]
    place = decimals_for(means.abs().max() or 1, 3, 0)
    place = min(decimals_for(np.ptp(means), 2, place), place + 6)
    return [to_place(mean, place) for mean in means]


def _turn(line: pd.DataFrame) -> tuple[pd.Series, pd.Series] | None:
    """The two ranges between which the figure moves furthest against its way from end to end."""
    mean, variance = line["mean"].to_numpy(), line["variance"].to_numpy()
    back = np.triu(np.subtract.outer(mean, mean)) * (1 if mean[-1] >= mean[0] else -1)
    is_sure = np.abs(np.subtract.outer(mean, mean)) > BEYOND_CHANCE * np.sqrt(
        np.add.outer(variance, variance)
    )
    # A turn must be beyond chance, or else undo half of a move that is.
    back[~is_sure & ~(is_sure.any() & (back > np.ptp(mean) / 2))] = 0
    start, end = np.unravel_index(back.argmax(), back.shape)
    return (line.iloc[start], line.iloc[end]) if back.max() > TURN * np.ptp(mean) else None
