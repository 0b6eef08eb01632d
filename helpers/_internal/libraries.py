"""Tell which library a model is from, and give a native Booster scikit-learn's interface."""

from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from helpers._internal import hist_gradient_boosting
from helpers._internal.columns import require_fitted_columns
from helpers._internal.models import GRADIENT_BOOSTING, HIST_BOOSTING, final_model, steps_of

# Classes are known by name, so that a library is imported only for its own models.
CLASSES = {"XGBModel": "xgboost", "LGBMModel": "lightgbm"}


class Native(BaseEstimator):  # type: ignore[misc]
    """What `xgboost.train` or `lightgbm.train` returns, as a fitted scikit-learn model."""

    native_booster: Any
    reader: ModuleType

    def _predictions(self, X: Any) -> np.ndarray:
        require_fitted_columns(self, X, exactly=True)
        return np.asarray(self.reader.predict(self.native_booster, X))


class NativeRegressor(RegressorMixin, Native):  # type: ignore[misc]
    def predict(self, X: Any) -> np.ndarray:
        return self._predictions(X)


class NativeClassifier(ClassifierMixin, Native):  # type: ignore[misc]
    def predict_proba(self, X: Any) -> np.ndarray:
        chances = self._predictions(X).astype(float)
        if chances.ndim == 1:
            return np.column_stack([1 - chances, chances])
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))

    def predict(self, X: Any) -> np.ndarray:
        return np.asarray(self.predict_proba(X).argmax(axis=1))


def as_estimator(model: Any) -> Any:
    """A native Booster as a `Native`, and any other model as it is."""
    for base in type(model).__mro__:
        library = base.__module__.partition(".")[0]
        if base.__name__ == "Booster" and library in CLASSES.values():
            reader = import_module(f"helpers._internal.{library}")
            names, columns, classes = reader.describe(model)
            native = NativeClassifier() if classes else NativeRegressor()
            native.native_booster, native.reader, native.n_features_in_ = model, reader, columns
            if names:
                native.feature_names_in_ = np.array(names, dtype=object)
            if classes:
                native.classes_ = np.arange(classes)
            return native
    return model


def library_of(model: Any) -> tuple[ModuleType | None, Any]:
    """The module that reads the last step's trees, or None if they are `tree_`s, and that step."""
    last = as_estimator(steps_of(model)[-1])
    if isinstance(last, Native):
        return last.reader, last
    if isinstance(last, HIST_BOOSTING):
        check_is_fitted(last)
        return hist_gradient_boosting, last
    for base in type(last).__mro__:
        if base.__name__ in CLASSES:
            check_is_fitted(last)
            return import_module(f"helpers._internal.{CLASSES[base.__name__]}"), last
    return None, final_model(last)


def is_boosted(model: Any) -> bool:
    """Whether a model's last step is gradient boosting, from any library."""
    library, final = library_of(model)
    return library is not None or isinstance(final, GRADIENT_BOOSTING)
