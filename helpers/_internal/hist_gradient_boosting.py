"""Read the trees of scikit-learn's HistGradientBoosting models.

They are private, and may change in any release. So each call checks that what was read rebuilds
the model's own prediction.
"""

from collections.abc import Iterator
from copy import copy
from typing import Any, NoReturn

import numpy as np

from helpers._internal.models import refuse
from helpers._internal.trees import LEAF, Route

UNREADABLE = "keeps its trees in a form that cannot be read in this version of scikit-learn"


def total_gain(model: Any) -> NoReturn:
    """scikit-learn gives these models no importances, so there are none to rebuild."""
    refuse(model, "has no importances of its own", "Use held_out_importance.")


def routes(model: Any, X: Any) -> tuple[int, Iterator[Route]]:
    """The number of outputs, and each tree with the leaves that the rows of `X` end in."""
    predicted = getattr(model, "decision_function", model.predict)(X)
    if model.loss in ("poisson", "gamma"):
        predicted = np.log(predicted)
    try:
        trees = list(_trees(model, X))
    except (AttributeError, LookupError, TypeError, ValueError):
        refuse(model, UNREADABLE)
    left_over = predicted.reshape(len(predicted), -1).T.copy()
    for tree in trees:
        left_over[tree.output] -= tree.value[tree.leaves]
    # All that may be left is the constant with which the model began.
    if np.ptp(left_over, axis=1).max() > 1e-9 * np.abs(predicted).max():
        refuse(model, UNREADABLE)
    return len(left_over), iter(trees)


def _trees(model: Any, X: Any) -> Iterator[Route]:
    X = model._preprocess_X(X, reset=False)
    categories = model._bin_mapper.make_known_categories_bitsets()
    # The trees see the categorical columns in other places, and each kind in its own order.
    columns = np.arange(model.n_features_in_)
    if model.is_categorical_ is not None:
        places = np.argsort(model._bin_mapper.is_categorical_, kind="stable")
        columns[places] = np.argsort(model.is_categorical_, kind="stable")

    for predictors in model._predictors:
        for output, predictor in enumerate(predictors):
            nodes = predictor.nodes
            numbered = copy(predictor)  # it will predict the number of each row's leaf
            numbered.nodes = nodes.copy()
            numbered.nodes["value"] = np.arange(len(nodes))
            yield Route(
                left=np.where(nodes["is_leaf"], LEAF, nodes["left"].astype(int)),
                right=np.where(nodes["is_leaf"], LEAF, nodes["right"].astype(int)),
                feature=columns[nodes["feature_idx"]],
                value=nodes["value"],
                weight=nodes["count"],
                rows=nodes["count"].astype(int),
                leaves=numbered.predict(X, *categories, n_threads=1).astype(np.int32),
                output=output,
            )
