"""Notice rows that are not independent: those that share a patient, say, or that drift in time.

A model can recognise a held-out row's relatives in the training rows, so that any column which
tells them apart seems to predict. Both checks ask whether some sets of rows are alike in the
target, and whether anything says that the sets are more than the values of an ordinary cause.
"""

import re

import numpy as np
import pandas as pd

from treekit.auditing.drift import drift, restarts
from treekit.auditing.features import ID_NAME, Feature, encode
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

UNIT_NAME = re.compile(
    r"(?i)^\W*(patient|subject|participant|person|customer|client|user|account|household|student"
    r"|device|session|患者|顧客|被験者)\W*$"
)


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
        rows = in_company(unit.codes, groups)
        alike = (
            likeness(target_columns(problem)[rows], unit.codes[rows]).max()
            * len(rows)
            / len(problem.y)
        )
        found.append(Doubt(_about_groups(problem, unit), alike, unit.name))
        groups = unit.codes if groups is None else groups
    if problem.times is None and (doubt := drift(problem, suspects, groups)):
        found.append(doubt)
    if problem.times is not None:
        return found + restarts(problem, problem.times, suspects)
    return found or _runs(problem, suspects)


def _about_groups(problem: Problem, unit: Feature) -> str:
    scope = (
        "" if problem.times is None else "The results hold only for later rows of these groups. "
    )
    return (
        f"Rows that share a value of {unit.name!r} are alike in {problem.target!r}, so a model can "
        "score well by recognising their group, and useless columns can look useful. "
        f"{scope}To hold each group out whole, audit again with {as_argument('groups', unit.name)}."
    )


def _shared_unit(problem: Problem, suspects: list[Feature]) -> Feature | None:
    """The column, if any, that best names groups of related rows."""
    X, target, best = ranks(problem.X), target_columns(problem), {}
    for number, suspect in enumerate(suspects):
        name = str(suspect.name)
        is_named = bool(ID_NAME.search(name) or UNIT_NAME.search(name))
        is_name = is_named or suspect.is_label  # its values are names, and not amounts
        if len(suspect.values) < 5 or not (is_name or problem.named_groups is None):
            continue
        rows = in_company(suspect.codes, problem.named_groups)
        sets = suspect.codes[rows]
        sizes = np.unique(sets, return_counts=True)[1]
        if len(sizes) < (5 if is_named else 10 if is_name else 20):
            continue
        if len(rows) < 0.2 * len(problem.y) or sizes.max() > len(rows) / 2:
            continue
        alike = likeness(target[rows], sets).max()
        if alike < 0.05:
            continue
        # An amount such as age makes rows alike too, but then its neighbouring values agree.
        others = [n for n, feature in enumerate(problem.features) if feature is not suspect]
        marks = (likeness(X[rows][:, others], sets, is_smooth=not is_name) >= 0.5).sum()
        own = likeness(target[rows], sets, is_smooth=not is_name).max()
        if is_named or marks >= 2 or (len(sizes) >= 20 and own >= (0.3 if marks else 0.6)):
            best[number] = is_named, is_name, round(alike * len(rows) / len(problem.y), 1), marks
    return suspects[max(best, key=best.__getitem__)] if best else None


def _runs(problem: Problem, suspects: list[Feature]) -> list[Doubt]:
    """Groups that no column names can still show, as runs of rows that are alike."""
    if problem.groups is not None or row_counters(problem, suspects) is None:
        return []
    pairs = np.arange(len(problem.y)) // 2
    alike = likeness(target_columns(problem), pairs).max()
    others = [not feature.looks_like_id for feature in problem.features]
    if alike < 0.3 or (likeness(ranks(problem.X)[:, others], pairs) >= 0.5).sum() < 2:
        return []
    warning = (
        f"Neighbouring rows are alike in {problem.target!r} and in other columns, as a patient's "
        "visits would be, so useless columns can look useful. If rows belong together, add a "
        "column that says which, and name it in groups=."
    )
    return [Doubt(warning, alike)]
