"""Names for the kinds of argument that the methods take."""

from collections.abc import Iterable, Mapping
from typing import Any, Protocol, TypeAlias

import numpy as np
import pandas as pd


class Model(Protocol):
    """A fitted model: an estimator, a Pipeline, or XGBoost's or LightGBM's own Booster."""

    def predict(self, *args: Any, **kwargs: Any) -> Any: ...


# Whatever else the model predicts from is taken too, such as a sparse matrix or a list of rows.
Table: TypeAlias = pd.DataFrame | np.ndarray | Any
Families: TypeAlias = Mapping[Any, Iterable[Any]]  # from a name to a list of columns


class FittedTree(Protocol):
    """The `tree_` of a scikit-learn model. Each array has an entry for each node."""

    n_features: int
    children_left: np.ndarray
    children_right: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    impurity: np.ndarray
    value: np.ndarray
    weighted_n_node_samples: np.ndarray

    def compute_node_depths(self) -> np.ndarray: ...
