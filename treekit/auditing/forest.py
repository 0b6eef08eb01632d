"""The audit's own random forest, and what the audit asks of any fitted model."""

from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from helpers.covariance import held_out_covariance
from helpers.held_out import held_out_importance
from helpers.splits import importance
from treekit.auditing.findings import Finding
from treekit.auditing.prepare import Problem

TREES, LEAF_ROWS, MOST_LEAF_ROWS = 50, 5, 25

Change = tuple[list[int], np.ndarray]  # some columns, and the rows to take their values from


def columns_offered(count: int) -> int:
    """To each split. With fewer, a column's weaker relatives would take too much of its credit."""
    return int(min((count + 1) / 2, 3 * np.sqrt(count)))


class Fitted(Protocol):
    """A model fitted to some rows. Its predictions are in the form of `Problem.outcomes`."""

    average: np.ndarray  # its mean prediction for the training rows

    def predict(self, rows: np.ndarray, changes: list[Change]) -> Iterator[np.ndarray]:
        """For each change, the predictions for `rows` with that change made."""

    def tree_scores(self, held: np.ndarray) -> dict[str, np.ndarray]:
        """Whichever it can give of `impurity` and `held_out`, with a score for each feature."""


class Forest:
    noun, voters = "forest", ("held_out", "permutation")  # the measures that decide a verdict

    def __init__(self, problem: Problem) -> None:
        self.problem, self.leaf = problem, LEAF_ROWS
        if problem.classes:
            # A leaf should expect a row of the rarest class, yet leave that class several leaves.
            rarest = np.bincount(problem.y).min()
            wanted = np.clip(len(problem.y) // rarest, LEAF_ROWS, MOST_LEAF_ROWS)
            self.leaf = int(np.clip(rarest // 4, 1, wanted))
        self.description = Finding("forest", trees=TREES, leaf=self.leaf)

    def fit(self, rows: np.ndarray, seed: int) -> Fitted:
        return _FittedForest(self.problem, rows, self.leaf, seed)


class _FittedForest:
    def __init__(self, problem: Problem, rows: np.ndarray, leaf: int, seed: int) -> None:
        self.problem, self.average = problem, problem.outcomes[rows].mean(axis=0)
        self.y = problem.y if problem.classes else problem.outcomes[:, 0]
        kind = RandomForestClassifier if problem.classes else RandomForestRegressor
        offered = columns_offered(problem.X.shape[1])
        self.forest = kind(TREES, min_samples_leaf=leaf, max_features=offered, random_state=seed)
        self.forest.fit(problem.X[rows], self.y[rows])
        self.seen = getattr(self.forest, "classes_", [0])  # a whole class can fall in one fold

    def predict(self, rows: np.ndarray, changes: list[Change]) -> Iterator[np.ndarray]:
        """Only the trees that split on a changed column are asked again."""
        X, trees = self.problem.X, [member.tree_ for member in self.forest.estimators_]
        values = [tree.value[:, 0] / len(trees) for tree in trees]
        uses = np.zeros((X.shape[1], len(trees)), dtype=bool)
        for number, tree in enumerate(trees):
            uses[tree.feature[tree.feature >= 0], number] = True
        changed = X[rows]
        leaves = [tree.apply(changed) for tree in trees]
        intact = sum(value[leaf] for value, leaf in zip(values, leaves, strict=True))
        for columns, donors in changes:
            predicted = np.array(intact)
            changed[:, columns] = X[donors[:, np.newaxis], columns]
            for number in np.flatnonzero(uses[columns].any(axis=0)).tolist():
                predicted += values[number].take(trees[number].apply(changed), 0)
                predicted -= values[number].take(leaves[number], 0)
            changed[:, columns] = X[rows[:, np.newaxis], columns]
            whole = np.zeros((len(rows), len(self.average)))
            whole[:, self.seen] = predicted
            yield whole

    def tree_scores(self, held: np.ndarray) -> dict[str, np.ndarray]:
        X = self.problem.X
        known = held[np.isin(self.y[held], self.seen)] if self.problem.classes else held
        # Held-out impurity measures from the training means, which a period or a group can leave.
        has_levels = self.problem.named_groups is not None and not self.problem.classes
        may_move = has_levels or self.problem.times is not None
        method: Any = held_out_covariance if may_move else held_out_importance
        scores = method(self.forest, X[known], self.y[known]) if len(known) else 0
        return {
            "impurity": importance(self.forest).to_numpy(),
            "held_out": np.zeros(X.shape[1]) + np.asarray(scores) * self.problem.unit**2,
        }
