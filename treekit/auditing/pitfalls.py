"""Look for what would mislead a reader of the scores."""

from collections.abc import Iterator, Sequence

import numpy as np

from treekit.auditing.findings import Finding
from treekit.auditing.folds import FOLDS
from treekit.auditing.measure import Fold
from treekit.auditing.performance import errors
from treekit.auditing.prepare import Problem
from treekit.auditing.target import FEW_IN_CLASS
from treekit.auditing.verdicts import beats_guess

RARE = 0.2  # of the average class's rows
FEW_ROWS, MANY_COLUMNS, LUCK = 100, 50, 0.02  # the last is the share of useless columns supported


def weak_test(problem: Problem, folds: Sequence[Fold], noun: str) -> Iterator[Finding]:
    """Reasons to doubt the held-out scores as a whole."""
    target, y, groups = problem.target, problem.y, problem.named_groups
    if not beats_guess(folds):
        yield Finding("no_better", noun=noun, target=target)
    elif not problem.classes and np.subtract(*errors(problem, folds)) >= 0:
        yield Finding("off_level", noun=noun, target=target)
    if len(y) < FEW_ROWS:
        yield Finding("few_rows", count=len(y))
    if groups is not None and (count := groups.max() + 1) < 3 * FOLDS:
        yield Finding("few_groups", column=problem.columns.groups, count=count)
    if problem.classes:
        counts = np.bincount(y)
        if few := [problem.classes[kind] for kind in np.flatnonzero(counts < FEW_IN_CLASS)]:
            yield Finding("tiny_classes", target=target, values=few, least=FEW_IN_CLASS)
        elif counts.min() < RARE * counts.mean():
            label = problem.classes[counts.argmin()]
            yield Finding("rare_class", label=label, count=counts.min(), rows=len(y))
    elif len(y) >= FEW_ROWS:
        squares = np.sort(problem.outcomes[:, 0] ** 2)
        if (share := squares[-(len(y) // 100) :].sum() / squares.sum()) > 0.5:
            yield Finding("extreme_rows", target=target, share=share)
    if (count := len(problem.features)) >= MANY_COLUMNS and beats_guess(folds):
        yield Finding("many_columns", count=count, lucky=round(LUCK * count))
    if found := [feature.name for feature in problem.features if feature.looks_like_id]:
        yield Finding("identifier" if len(found) == 1 else "identifiers", columns=found)


def blind_spots(
    problem: Problem, folds: Sequence[Fold], left_out: dict[str, str]
) -> Iterator[Finding]:
    """Where the caller's model could be mistaken for the table."""
    is_used = np.any([fold.scores["permutation"] for fold in folds], axis=0)
    if idle := problem.names(np.flatnonzero(~is_used)):
        yield Finding("ignored", columns=idle)
    for reason in dict.fromkeys(left_out.values()):
        measures = [name for name, why in left_out.items() if why == reason]
        yield Finding("measures_left_out", measures=measures, reason=reason)
