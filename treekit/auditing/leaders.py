"""What the report says of each leading family: a count, and a size if one was asked for."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from treekit.auditing.bands import bands_of
from treekit.auditing.counts import Count, count, differ
from treekit.auditing.features import Feature, encode
from treekit.auditing.findings import Finding, to_place
from treekit.auditing.prepare import Problem
from treekit.auditing.sizes import NoSize, held_for, holds_each_time, size
from treekit.auditing.verdicts import SUPPORTED, UNCLEAR
from treekit.figures.digits import decimals_for

MOST_LEADERS = 5
SIZES = "size", "size_reversed", "size_unclear"


@dataclass(frozen=True)
class Leader:
    column: Any
    count: Count | None
    sentences: list[Finding]


def leading(families: pd.DataFrame) -> pd.DataFrame:
    """The first families that are supported and not tiny beside the best, or unclear and large."""
    best = families["importance"][families["verdict"] == SUPPORTED].max()
    least = families["verdict"].map({SUPPORTED: 0.01, UNCLEAR: 0.25})
    return pd.DataFrame(families[families["importance"] > least * best]).head(MOST_LEADERS)


def describe(
    table: pd.DataFrame, problem: Problem, families: pd.DataFrame, private: set[Any]
) -> list[Leader]:
    """`families` are the leading ones. The counts use every row, even if the scores do not."""
    holding, time = problem.columns.holding, problem.columns.time
    subjects = {}
    for members in families["members"]:
        # If the leader is held equal, the next of its family gets a finding too, if it has a size.
        for name in members[0], *[n for n in members if n not in (holding or [])][:1]:
            subjects[name] = [other for other in members if other != name]
    leading_names = [
        n for n in [*families.index, time] if n is not None and not problem.read[n].is_name
    ]
    names = dict.fromkeys([*subjects, *leading_names])
    rows = problem.counted.index.to_numpy()
    bands = {n: bands_of(encode(n, table[n], rows, []), n in private) for n in names}
    leaders = []
    for name, relatives in subjects.items():
        found = count(problem, name, bands[name])
        first, *remarks = found.sentences if found else [Finding("no_count", column=name)]
        sentences, held = [first], [] if holding is None else held_for(problem, name, holding)
        if found and held:
            sentences += _size(problem, found, held)
        if any(sentence.kind in SIZES for sentence in sentences):  # it has an interval of its own
            remarks = [remark for remark in remarks if remark.kind != "small_gap"]
        elif name not in families.index:
            continue
        others = [n for n in leading_names if n not in (name, *relatives, *held)]
        if found and (unlike := [other for other in others if differ(found, bands[other])]):
            sentences.append(Finding("unlike", columns=unlike, holding=[*(holding or []), *unlike]))
        sentences += remarks
        if relatives:
            sentences.append(Finding("goes_with", column=name, columns=relatives))
        leaders.append(Leader(name, found, sentences))
    return leaders


def _size(problem: Problem, found: Count, held: list[Any]) -> list[Finding]:
    """The gap between the same two sets of rows that were counted, with `held` held equal."""
    codes = pd.Series(found.bands.codes, problem.counted.index)[problem.rows].to_numpy(float)
    banded = Feature(found.column, codes, pd.RangeIndex(len(found.bands.words)), True, False)
    try:
        gap = size(problem, banded, np.array(found.pair[::-1], float), held, found.label)
    except NoSize as refusal:
        return [refusal.args[0]]
    kind = "size" if gap["low"] > 0 else "size_reversed" if gap["high"] < 0 else "size_unclear"
    gap *= (1 if found.label is None else 100) * (-1 if kind == "size_reversed" else 1)
    finest = np.ptp(found.pivot["mean"]) * (1 if found.label is None else 100) / 300
    place = decimals_for(max(np.ptp(gap) / 6, finest), 1, -99)
    low, middle, high = (to_place(value, place) for value in sorted(gap))
    unit = "" if found.label is None else " percentage points"
    sentences = [Finding(kind, held=held, size=middle, low=low, high=high, unit=unit)]
    if problem.columns.time in held and not holds_each_time(problem, banded):
        sentences.append(Finding("trend_only", time=problem.columns.time))
    return sentences
