"""How well a model of any kind predicts some rows, for the methods that shuffle them."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import check_scoring
from sklearn.utils.validation import check_is_fitted

from helpers._internal.columns import as_table, require_fitted_columns
from helpers._internal.libraries import as_estimator
from helpers._internal.models import classes_of, refuse
from helpers._internal.routes import routes_of
from helpers._internal.rows import targets_of
from helpers._internal.training import TrainingRowsError, require_unlike_training_table

CLEARLY = 4  # standard errors
TINY = 1e-15  # keeps a chance of 0 from being divided by
FEWEST_ROWS = 20
# Two leaves' worth for each grouping tree. With fewer, the shuffle would not be conditional.
FEWEST_TRAINING_ROWS, FEWEST_TO_HALVE = 60, 40


class Scorer:
    """A model and its held-out outcomes. `table` is `X` as a DataFrame."""

    def __init__(self, model: Any, X: Any, y: Any, scoring: Any = None) -> None:
        model, X = as_estimator(model), as_table(X)
        self.table, self.is_named = _frame(X, "X", FEWEST_ROWS), hasattr(X, "columns")
        self.names = self.table.columns if self.is_named else [f"x{n}" for n in self.table]
        require_fitted_columns(model, X)
        if isinstance(model, ClassifierMixin) and not classes_of(model):
            check_is_fitted(model)
        self.y, self.targets, self.classes = y, targets_of(model, X, y), classes_of(model)
        try:
            routes_of(model, X, y)
        except TrainingRowsError:
            raise
        except (TypeError, ValueError):
            pass  # only trees that can be read will know their training rows
        if scoring is None and self.classes and not hasattr(model, "predict_proba"):
            model = CalibratedClassifierCV(FrozenEstimator(model), cv=2).fit(X, np.ravel(y))
        self.model, self.scoring = model, scoring
        if scoring is None and self.classes:
            self.outcomes = self.targets[:, np.newaxis] == np.arange(len(self.classes))
            self.balance = _balance(self._chances(self.table), self.outcomes)

    def score(self, table: pd.DataFrame) -> float:
        """The model's score on a shuffled `table`. Higher is better."""
        if self.scoring is None:
            return -float(self.losses(table).mean())
        return float(check_scoring(scoring=self.scoring)(self.model, self._given(table), self.y))

    def losses(self, table: pd.DataFrame) -> np.ndarray:
        """Each row's squared error. For classes, their mean is scikit-learn's Brier score."""
        if not self.classes:
            predicted = np.reshape(self.model.predict(self._given(table)), (len(table), -1))
            if predicted.shape[1] > 1:
                refuse(self.model, "has several targets or quantiles", "Fit a model for each one.")
            return np.asarray((predicted[:, 0] - self.targets) ** 2)
        squares = ((_rescaled(self._chances(table), self.balance) - self.outcomes) ** 2).sum(axis=1)
        return np.asarray(squares / 2 if len(self.classes) == 2 else squares)

    def _chances(self, table: pd.DataFrame) -> np.ndarray:
        chances = np.asarray(self.model.predict_proba(self._given(table)), dtype=float)
        if chances.ndim != 2 or (chances < 0).any() or (chances > 1).any():
            problem = "gives raw scores for chances, as with a custom objective or binary:logitraw"
            refuse(self.model, problem, "Use held_out_covariance.")
        return chances

    def _given(self, table: pd.DataFrame) -> Any:
        return table if self.is_named else table.to_numpy()


def _balance(chances: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    """A factor for each class's chances, which is 1 unless they are clearly off on average.

    Class weights and oversampling make a rare class's chances too high. A shuffle that lowers
    them then improves the score, and a true cause would come out below zero.
    """
    factors, misses = np.ones(chances.shape[1]), outcomes - chances
    if (np.abs(misses.mean(axis=0)) > CLEARLY * misses.std(axis=0) / len(misses) ** 0.5).any():
        for _ in range(100):
            factors *= (outcomes.mean(axis=0) + TINY) / _rescaled(chances, factors).mean(axis=0)
    return factors


def _rescaled(chances: np.ndarray, factors: np.ndarray) -> np.ndarray:
    weighted = (chances + TINY) * factors
    return np.asarray(weighted / weighted.sum(axis=1, keepdims=True))


def training_table(X: Any, X_train: Any) -> pd.DataFrame | None:
    """`X_train`, if it is given, as a DataFrame with the columns of `X`."""
    if X_train is None:
        _frame(as_table(X), "Without X_train, X", FEWEST_TO_HALVE)
        return None
    table = _frame(as_table(X), "X", FEWEST_ROWS)
    training = _frame(as_table(X_train), "X_train", FEWEST_TRAINING_ROWS)
    are_named = hasattr(X, "columns") and hasattr(X_train, "columns")
    if training.shape[1] != table.shape[1] or (are_named and list(training) != list(table)):
        raise ValueError(f"X_train must have the columns of X, in the same order: {list(table)}.")
    training = training.set_axis(table.columns, axis=1)
    require_unlike_training_table(table, training)
    return training


def _frame(X: Any, argument: str, fewest: int) -> pd.DataFrame:
    if hasattr(X, "toarray"):
        raise ValueError(f"{argument} is sparse, and cannot be shuffled. Use its .toarray().")
    if np.ndim(X) != 2 or len(X) < fewest:
        raise ValueError(f"{argument} must be a table of at least {fewest} rows.")
    if isinstance(X, pd.DataFrame):
        return X
    return pd.DataFrame(X, columns=getattr(X, "columns", None)).infer_objects()
