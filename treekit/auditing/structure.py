"""Notice rows that are not independent: those that share a patient, say, or that drift in time.

A model can recognise a held-out row's relatives in the training rows, so that any column which
tells them apart seems to predict. Both checks ask whether some sets of rows are alike in the
target, and whether anything says that the sets are more than the values of an ordinary cause.
"""

import numpy as np

from treekit.auditing.drift import drift, restarts
from treekit.auditing.features import Feature
from treekit.auditing.findings import Finding
from treekit.auditing.likeness import (
    Doubt,
    in_company,
    likeness,
    ranks,
    target_columns,
)
from treekit.auditing.prepare import Problem

FEW_GROUPS, SMALL_GROUP = 10, 20


def doubts(problem: Problem) -> tuple[Doubt | None, Doubt | None]:
    """One about groups, and one about time. Even a column that is no feature is a suspect."""
    named = problem.target, problem.columns.groups, problem.columns.time
    suspects = [column for name, column in problem.read.items() if name not in named]
    problem.notes.extend(restarts(problem, suspects))
    unit = _shared_unit(problem, suspects)
    marker = problem.read[unit.column] if unit else None
    return unit, drift(problem, suspects, marker) if problem.times is None else None


def _shared_unit(problem: Problem, suspects: list[Feature]) -> Doubt | None:
    """A question about the column, if any, that best names groups of related rows."""
    X, target = ranks(problem.X), target_columns(problem)
    best: dict[tuple[float, ...], Doubt] = {}
    for suspect in suspects:
        is_name = suspect.is_label  # its values are names, and not amounts
        if len(suspect.values) < FEW_GROUPS or not (is_name or problem.named_groups is None):
            continue
        rows = in_company(suspect.codes, problem.named_groups)
        sets = suspect.codes[rows]
        sizes = np.unique(sets, return_counts=True)[1]
        if len(sizes) < FEW_GROUPS:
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
        least = 0.3 if marks or sizes.mean() <= SMALL_GROUP else 0.6
        if marks >= 2 or (len(sizes) >= 2 * FEW_GROUPS and own >= least):
            question = Finding("groups", target=problem.target, column=suspect.name)
            doubt = Doubt(question, alike * len(rows) / len(problem.y), suspect.name, True)
            best.setdefault((suspect.may_be_code, round(doubt.likeness, 1), is_name, marks), doubt)
    return best[max(best)] if best else None
