"""Check the rows given for held-out importance against a model, and route them to its leaves."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.utils.validation import column_or_1d, validate_data

from helpers._models import FORESTS, OTHERWISE, TREES, final_model, steps_of, trees_of


def _classifier(model: Any) -> Any:
    """The classification tree or forest that `model` is, or ends in."""
    final = final_model(model)
    kind, problem = type(final).__name__, None
    if not is_classifier(final):
        problem = "is a regression model"
    elif not isinstance(final, TREES + FORESTS):
        problem = "is boosted, so each of its trees has a different task"
    elif final.n_outputs_ > 1:
        problem = "has several targets"
    elif final.monotonic_cst is not None:
        problem = "has monotonic_cst, which hides its nodes' class proportions"
    if problem:
        raise TypeError(
            "Held-out Gini needs a plain classification tree or forest, "
            f"and this {kind} {problem}. {OTHERWISE}"
        )
    return final


class Rows:
    """Rows in the form that a model's trees take, with labels as positions in `classes_`."""

    def __init__(self, model: Any, X: Any, y: Any) -> None:
        self.model = _classifier(model)
        self.trees = trees_of(self.model)
        for step in steps_of(model)[:-1]:
            X = step.transform(X)
        # Only the model itself knows how it encoded native categorical columns.
        self.is_routed = getattr(self.model, "is_categorical_", None) is not None
        if self.is_routed:
            self.X = self.model.apply(X).reshape(len(X), -1)
        else:
            # Trees compare in float32. In float64 a value next to a threshold can go the wrong way.
            form = {"dtype": np.float32, "accept_sparse": "csr", "order": "C"}
            self.X = validate_data(
                self.model, X, reset=False, ensure_all_finite="allow-nan", **form
            )

        y = column_or_1d(np.asarray(y, dtype=object))
        if len(y) != self.X.shape[0]:
            raise ValueError(f"X has {self.X.shape[0]} rows, but y has {len(y)} labels.")
        self.labels = pd.Index(self.model.classes_, dtype=object).get_indexer(pd.Index(y))
        if (self.labels < 0).any():
            raise ValueError(
                f"y has the label {y[self.labels.argmin()]!r}, which the model never saw. "
                f"Its classes are {self.model.classes_.tolist()}."
            )

    def leaves(self, tree: int, rows: np.ndarray | None = None) -> np.ndarray:
        """The leaf of tree number `tree` that each row, or each of `rows`, ends in."""
        X = self.X
        if self.is_routed:
            return np.asarray(X[:, tree] if rows is None else X[rows, tree])
        if rows is not None:
            X = X.take(rows, axis=0) if isinstance(X, np.ndarray) else X[rows]
        return np.asarray(self.trees[tree].apply(X))


def bootstrap_samples(rows: Rows) -> list[np.ndarray]:
    """The rows that each tree drew, once it is clear that `rows` are the training rows."""
    forest, n = rows.model, len(rows.labels)
    otherwise = "For other rows, use held_out_importance."
    if not getattr(forest, "bootstrap", False):
        raise ValueError(
            f"This {type(forest).__name__} has no out-of-bag rows. Fit a forest with "
            "bootstrap=True, or use held_out_importance on rows that it was not fitted to."
        )
    samples: list[np.ndarray] = forest.estimators_samples_
    if forest.max_samples is None:
        trained = len(samples[0])
        is_wrong = n != trained
    else:
        # The row count is not public. It is too high if the draws all but surely would have
        # reached further.
        trained = max(drawn.max() for drawn in samples) + 1
        is_wrong = n < trained or (trained / n) ** sum(map(len, samples)) < 1e-9
    if is_wrong:
        about = "" if forest.max_samples is None else "about "
        raise ValueError(f"X has {n} rows, but the forest had {about}{trained}. {otherwise}")

    # The rows that the first tree drew must land in its leaves as they did in training.
    tree, drawn = rows.trees[0], np.flatnonzero(np.bincount(samples[0]))
    leaves = rows.leaves(0, drawn)
    if (np.bincount(leaves)[leaves] != tree.n_node_samples[leaves]).any() or (
        tree.value[leaves, 0, rows.labels[drawn]] == 0
    ).any():
        raise ValueError(
            f"X and y are not the forest's training rows in their original order. {otherwise}"
        )
    return samples
