"""How well the model did on held-out rows, and how small an effect those could show."""

from collections.abc import Sequence

import numpy as np
from sklearn.metrics import accuracy_score, recall_score, roc_auc_score, root_mean_squared_error

from treekit.auditing.findings import Finding
from treekit.auditing.measure import Fold
from treekit.auditing.prepare import Problem

# The z, in a linear or logistic regression, of an effect that the audit supports at least three
# times in four. benchmarks/auditing.py checks it.
VISIBLE = 7


def pooled(folds: Sequence[Fold], part: str) -> np.ndarray:
    return np.concatenate([getattr(fold, part) for fold in folds])


def errors(problem: Problem, folds: Sequence[Fold]) -> tuple[float, float]:
    """The root mean squared error of the model, and of the training rows' average."""
    y = problem.outcomes[:, 0]
    guess = np.concatenate([np.full(len(fold.held), y[fold.training].mean()) for fold in folds])
    truth, both = y[pooled(folds, "held")], (pooled(folds, "predicted"), guess)
    ours, blind = (problem.unit * root_mean_squared_error(truth, said) for said in both)
    return ours, blind


def auc(problem: Problem, folds: Sequence[Fold]) -> float:
    """The area under the ROC curve of each class against the rest, averaged.

    Rows are compared within a fold, where one model scored both.
    """
    areas = [
        roc_auc_score(problem.y[fold.held] == kind, fold.evened[:, kind].round(12))
        for fold in folds
        if np.ptp(problem.y[fold.held])
        for kind in np.unique(problem.y[fold.held])[
            len(problem.classes) == 2 :
        ]  # two give one area
    ]
    return float(np.mean(areas or 0.5))


def in_plain_words(problem: Problem, folds: Sequence[Fold]) -> Finding:
    """How well all the columns predict together, for a reader who knows no statistics."""
    if problem.classes and (right := round(100 * auc(problem, folds))) > 50:
        return Finding("skill_in_classes", target=problem.target, right=right)
    error, guess = errors(problem, folds)
    kind = "skill_in_amounts" if not problem.classes and error < 0.98 * guess else "little_skill"
    return Finding(kind, target=problem.target, error=error, guess=guess)


def performance(problem: Problem, folds: Sequence[Fold], noun: str) -> Finding:
    facts = {"rows": "held-out" if problem.times is None else "later", "noun": noun}
    if not problem.classes:
        ours, blind = errors(problem, folds)
        return Finding("errors", target=problem.target, error=ours, guess=blind, **facts)
    y = problem.y[pooled(folds, "held")]
    said = pooled(folds, "evened").round(12).argmax(axis=1)
    return Finding(
        "accuracy",
        accuracy=accuracy_score(y, pooled(folds, "predicted").argmax(axis=1)),
        guess=np.bincount(y).max() / len(y),
        balanced=recall_score(y, said, labels=np.unique(y), average="macro"),
        even=1 / len(np.unique(y)),
        auc=auc(problem, folds),
        **facts,
    )


def smallest_effect(problem: Problem, folds: Sequence[Fold]) -> Finding:
    held = pooled(folds, "held")
    if not problem.classes:
        size = VISIBLE * errors(problem, folds)[0] / np.sqrt(len(held))
        return Finding("smallest_move", target=problem.target, size=size)
    counts = np.bincount(problem.y[held], minlength=len(problem.classes)).clip(1)
    odds = np.exp(VISIBLE * np.sqrt(1 / counts.min() + 1 / (counts.sum() - counts.min())))
    label = problem.classes[counts.argmin()]
    return Finding("smallest_odds", target=problem.target, label=label, odds=odds)
