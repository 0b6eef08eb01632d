"""Send rows to the leaves of a scikit-learn tree or forest."""

from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.utils.validation import validate_data

from helpers._models import FORESTS, TREES, final_model, refuse, transformed, trees_of


class Rows:
    """Rows in the form that a model's trees take, and their targets."""

    def __init__(self, model: Any, X: Any, y: np.ndarray) -> None:
        self.model = final = final_model(model)
        if not isinstance(final, TREES + FORESTS):
            refuse(final, "is boosted, and only gradient boosting suits held_out_importance")
        if final.monotonic_cst is not None:
            refuse(final, "has monotonic_cst, which hides its nodes' own values")
        if final.criterion in ("absolute_error", "poisson"):
            refuse(final, f"has criterion={final.criterion!r}, whose impurity is not a variance")
        self.trees, self.y, self.has_classes = trees_of(final), y, is_classifier(final)
        X = transformed(model, X)
        # Only the model itself knows how it encoded native categorical columns.
        self.is_routed = getattr(final, "is_categorical_", None) is not None
        if self.is_routed:
            self.X = final.apply(X).reshape(len(X), -1)
        else:
            # Trees compare in float32. In float64 a value next to a threshold can go the wrong way.
            form = {"dtype": np.float32, "accept_sparse": "csr", "order": "C"}
            self.X = validate_data(final, X, reset=False, ensure_all_finite="allow-nan", **form)

    def leaves(self, tree: int, rows: np.ndarray | None = None) -> np.ndarray:
        """The leaf of tree number `tree` that each row, or each of `rows`, ends in."""
        X = self.X
        if self.is_routed:
            return np.asarray(X[:, tree] if rows is None else X[rows, tree])
        if rows is not None:
            X = X.take(rows, axis=0) if isinstance(X, np.ndarray) else X[rows]
        return np.asarray(self.trees[tree].apply(X))
