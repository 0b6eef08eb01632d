"""Look for columns that give the target away."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score, recall_score
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from treekit.auditing.findings import Finding
from treekit.auditing.measure import Fold
from treekit.auditing.prepare import Problem

GIVEAWAY, SUSPECTS, EXACT = 0.95, 10, 1e-5


def leaks(
    problem: Problem, folds: Sequence[Fold], scores: pd.Series, is_swamped: bool
) -> Iterator[Finding]:
    """The columns with the highest `scores` are tried alone, unless groups or drift swamp them."""
    y, target, known = problem.y, problem.target, problem.columns.known
    ranked = np.argsort([-scores[feature.name] for feature in problem.features]).tolist()
    suspects = [] if is_swamped else ranked
    parts = problem.names(_summands(problem, ranked))
    if len(parts) > 1 and not set(parts) <= set(known):
        yield Finding("exact_sum", target=target, columns=parts, known=[*known, *parts])
        known = [*known, *parts]
    for column, feature in enumerate(problem.features):
        facts = {
            "target": target,
            "column": feature.name,
            "columns": [feature.name],
            "known": [*problem.columns.known, feature.name],
        }
        if feature.name in known:
            continue
        if column in suspects[:SUSPECTS] and (score := _alone(problem, column, folds)) >= GIVEAWAY:
            sign = Finding("alone_class" if problem.classes else "alone_amount", score=score)
            yield Finding("gives", sign=sign, **facts)
            continue
        is_gap = np.isnan(feature.codes)
        for kind, found in ("if_filled", y[~is_gap]), ("if_empty", y[is_gap]):
            if len(found) and np.ptp(found) == 0 and (y == found[0]).mean() ** len(found) < 1e-9:
                value = problem.classes[found[0]] if problem.classes else found[0]
                sign = Finding(kind, count=len(found), value=value, target=target)
                yield Finding("gives", sign=sign, **facts)
                break


def _summands(problem: Problem, ranked: list[int]) -> list[int]:
    """The columns of which the target is a weighted sum, if there are any."""
    y = problem.y if problem.scores is None else problem.scores[problem.y]
    usable = [c for c in ranked if problem.features[c].kind == "numbers"]
    usable = [c for c in usable if np.isnan(problem.X[:, c]).mean() < 0.05][: min(60, len(y) // 3)]
    if (problem.classes and problem.scores is None) or not usable:
        return []
    X = np.column_stack([problem.features[column].numbers for column in usable])
    is_whole = np.isfinite(X).all(axis=1)
    X, y = X[is_whole] / np.abs(X[is_whole]).max(axis=0, initial=1e-300), y[is_whole]

    def is_exact(places: list[int]) -> bool:
        terms = np.c_[X[:, places], np.ones(len(y))]
        return bool(np.mean((y - terms @ np.linalg.lstsq(terms, y)[0]) ** 2) < EXACT * y.var())

    kept = list(range(len(usable)))
    if len(y) < 2 * len(kept) or not is_exact(kept):
        return []
    for place in kept[::-1]:  # the least important go first
        if is_exact(fewer := [other for other in kept if other != place]):
            kept = fewer
    return sorted(usable[place] for place in kept)


def _alone(problem: Problem, column: int, folds: Sequence[Fold]) -> float:
    """The held-out balanced accuracy, or R², of a tree that has only this column."""
    x, y = problem.X[:, [column]], problem.y if problem.classes else problem.outcomes[:, 0]
    tree = DecisionTreeRegressor(max_leaf_nodes=64, random_state=0)
    if problem.classes:
        tree = DecisionTreeClassifier(class_weight="balanced", max_leaf_nodes=64, random_state=0)

    def score(parts: list[tuple[np.ndarray, np.ndarray]]) -> float:
        truth = np.concatenate([y[held] for _, held in parts])
        said = np.concatenate([tree.fit(x[rows], y[rows]).predict(x[held]) for rows, held in parts])
        if problem.classes:
            return float(recall_score(truth, said, labels=np.unique(truth), average="macro"))
        return float(r2_score(truth, said))

    everyone = np.arange(len(y))
    if score([(everyone, everyone)]) < GIVEAWAY:  # one fit clears most columns
        return 0
    return score([(fold.training, fold.held) for fold in folds])
