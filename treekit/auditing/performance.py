"""Say how well the model did on held-out rows, and how small an effect those could show."""

from collections.abc import Sequence

import numpy as np
from scipy import stats  # type: ignore[import-untyped, unused-ignore]

from treekit.auditing.measure import Fold
from treekit.auditing.prepare import Problem
from treekit.auditing.words import rounded

# The z, in a linear or logistic regression, of an effect that the audit supports at least three
# times in four. benchmarks/auditing.py checks it.
VISIBLE = 7


def _pooled(folds: Sequence[Fold], part: str) -> np.ndarray:
    return np.concatenate([getattr(fold, part) for fold in folds])


def errors(problem: Problem, folds: Sequence[Fold]) -> tuple[float, float]:
    """The root mean squared error of the model, and of the training rows' average."""
    truth = problem.outcomes[_pooled(folds, "held")]
    averages = [problem.outcomes[fold.training].mean(axis=0) for fold in folds]
    guess = np.repeat(averages, [len(fold.held) for fold in folds], axis=0)
    ours, blind = (
        problem.unit * float(np.sqrt(((each - truth) ** 2).sum(axis=1).mean()))
        for each in (_pooled(folds, "predicted"), guess)
    )
    return ours, blind


def auc(problem: Problem, folds: Sequence[Fold]) -> float:
    """The area under the ROC curve: each class against the rest, averaged over the classes.

    Rows are compared within a fold, where one model scored both, unless no fold has two classes.
    """
    parts = [(problem.y[fold.held], fold.evened) for fold in folds]
    if not any(np.ptp(y) for y, _ in parts):
        parts = [(problem.y[_pooled(folds, "held")], _pooled(folds, "evened"))]
    wins, pairs = np.zeros((2, len(problem.classes)))
    for y, chances in parts:
        is_own = y[:, np.newaxis] == np.arange(len(problem.classes))
        own, ranks = is_own.sum(axis=0), stats.rankdata(chances.round(12), axis=0)
        wins += (ranks * is_own).sum(axis=0) - own * (own + 1) / 2
        pairs += own * (len(y) - own)
    return float(np.mean(wins[pairs > 0] / pairs[pairs > 0])) if pairs.any() else 0.5


def performance(problem: Problem, folds: Sequence[Fold], noun: str) -> str:
    rows = "held-out rows" if problem.times is None else "later rows than it was fitted to"
    if not problem.classes:
        ours, blind = errors(problem, folds)
        return (
            f"On {rows}, the {noun}'s typical error in {problem.target!r} (root mean square) is "
            f"{rounded(ours)}, against {rounded(blind)} for always guessing the average."
        )
    y, counts = problem.y[_pooled(folds, "held")], np.bincount(problem.y)
    accuracy = (_pooled(folds, "predicted").argmax(axis=1) == y).mean()
    is_right = _pooled(folds, "evened").round(12).argmax(axis=1) == y
    balanced = np.mean([is_right[y == kind].mean() for kind in np.unique(y)])
    return (
        f"On {rows}, the {noun}'s accuracy is {accuracy:.1%}, against "
        f"{np.bincount(y).max() / len(y):.1%} for always guessing the commonest class. "
        "With its chances rescaled so that every class counts equally, its balanced accuracy is "
        f"{balanced:.1%}, against "
        f"{1 / len(np.unique(y)):.1%}. Its AUC is {auc(problem, folds):.2f}, where 0.5 is a guess "
        f"and 1 is perfect. {problem.target!r} is {problem.classes[counts.argmin()]!r} in "
        f"{counts.min():,} of the {counts.sum():,} rows."
    )


def smallest_effect(problem: Problem, folds: Sequence[Fold]) -> str:
    held = _pooled(folds, "held")
    if problem.classes:
        counts = np.bincount(problem.y[held], minlength=len(problem.classes)).clip(1)
        spread = np.sqrt(1 / counts.min() + 1 / (counts.sum() - counts.min()))
        label = problem.classes[counts.argmin()]
        effect = f"multiplies the odds that {problem.target!r} is {label!r} by less than about "
        effect += rounded(np.exp(VISIBLE * spread), 2)
    else:
        size = VISIBLE * errors(problem, folds)[0] / np.sqrt(len(held))
        effect = f"moves {problem.target!r} by less than about {rounded(size, 2)}"
    is_plain = problem.named_groups is None and problem.times is None
    more = "" if is_plain else " A column that varies little within a group or period needs more."
    return (
        "These rows cannot show a small effect. A column is often missed if a typical step in it "
        f"(one standard deviation) {effect}.{more}"
    )
