"""Divide a column's rows as a pivot table would: by label, or into ranges with round ends."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from treekit.auditing.features import FEW_VALUES, Feature
from treekit.auditing.findings import Finding, shown

FEW_ROWS, RANGE_ROWS, MOST_RANGES = 10, 50, 10


@dataclass(frozen=True)
class Bands:
    """`codes` has each row's position in `words`, which end the phrase "where the column ...".

    After the column's own values or ranges come two more bands: its rare labels, and its gaps.
    """

    codes: np.ndarray
    words: list[Finding]
    least: int  # a band with fewer rows is too small to compare
    is_ordered: bool


def bands_of(column: Feature, is_private: bool) -> Bands:
    """The words for a private column give none of its values."""
    rows, is_gap = len(column.codes), np.isnan(column.codes)
    places = np.where(is_gap, 0, column.codes).astype(int)
    counts = np.bincount(places[~is_gap], minlength=max(len(column.values), 1))
    least = min(np.sqrt(rows), rows / 50)
    if len(counts) <= 2:  # there is nothing else to compare
        least = 0
    least = int(max(least, min(FEW_ROWS, rows // 4)))
    if column.is_label:
        common = np.flatnonzero(counts >= least)
        codes = pd.Index(common).get_indexer(pd.Index(places))
        words = [Finding("is", value=shown(value)) for value in column.values[common]]
    else:
        cuts = _cuts(column.values, counts, least)
        codes = np.sum([column.values >= cut for cut in cuts] or [counts * 0], axis=0)
        ranges = enumerate(pairwise([None, *cuts, None]))
        words = [_range(column.values[codes == n], low, high) for n, (low, high) in ranges]
        codes = codes[places]
    if is_private:
        kind = "unnamed_label" if column.is_label else "unnamed_range"
        words = [Finding(kind, number=n + 1, count=len(words)) for n in range(len(words))]
    codes = np.select([is_gap, codes < 0], [len(words) + 1, len(words)], codes)
    words += [Finding("is_other" if words else "is_filled"), Finding("is_empty")]
    return Bands(codes, words, least, not column.is_label)


def _cuts(values: pd.Index, counts: np.ndarray, least: int) -> list[Any]:
    """Where each range but the first begins. `counts` has the number of rows at each value."""
    below, total = np.r_[0, counts.cumsum()], counts.sum()
    spans = [*pairwise(range(len(values)))]  # a cut lies between the values at two places
    if len(values) > FEW_VALUES:
        ranges = int(np.clip(total // RANGE_ROWS, 3, MOST_RANGES))
        spans = []
        for step in range(1, ranges):
            near = total * (step + np.array([-0.2, 0.2])) / ranges
            first, last = below.searchsorted(near, "right") - 1
            # A value that fills this whole stretch of rows gets a range to itself.
            around = pairwise(range(max(first - 1, 0), min(first + 2, len(values))))
            spans += around if first == last else [(first, last)]
    cuts, taken = [], 0
    for cut in (_round(values[low], values[high]) for low, high in spans):
        if taken + least <= (rows := below[np.sum(values < cut)]) <= total - least:
            cuts.append(cut)
            taken = rows
    return cuts


def _round(low: Any, high: Any) -> Any:
    """The roundest value that is above `low`, and not above `high`."""
    if isinstance(low, pd.Timestamp):
        choices = [high.normalize()]
    else:
        choices = [
            round(float(x), place) for place in range(-15, 16) for x in (low / 2 + high / 2, high)
        ]
    return next((choice for choice in choices if low < choice <= high), high)


def _range(values: pd.Index, low: Any, high: Any) -> Finding:
    """Words for the range from `low` to just under `high`, which holds these `values`."""
    if len(values) == 1:
        return Finding("is", value=shown(values[0]))
    if low is None and high is None:
        return Finding("is_filled")
    kind = "under" if low is None else "from" if high is None else "between"
    form = "date" if values.dtype.kind == "M" else "number"
    return Finding(f"{form}_{kind}", low=shown(low), high=shown(high))
