"""Send rows down every tree of any model, for held-out covariance."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
from sklearn.dummy import DummyClassifier, DummyRegressor

from helpers._internal.columns import as_table, require_fitted_columns
from helpers._internal.libraries import as_estimator, library_of
from helpers._internal.models import (
    ADABOOST,
    FORESTS,
    TREES,
    classes_of,
    names_of_features,
    refuse,
    transformed,
    unwrapped,
)
from helpers._internal.rows import Rows, targets_of
from helpers._internal.training import require_new_rows, require_new_to_boosted
from helpers._internal.trees import Route

FIRST_TREES = 10  # of a boosted model, which are asked whether they know the rows


class Routes(NamedTuple):
    names: Any  # of the columns that the trees see
    outcomes: np.ndarray  # for each output and row: the target, or 1 if the row has that class
    trees: Iterator[Route]


def routes_of(model: Any, X: Any, y: Any) -> Routes:
    """The trees of `model`, with the leaves that the rows of `X` end in. The rows must be new."""
    model, transformers = unwrapped(model)
    model = as_estimator(model)
    library, final = library_of(model)
    if isinstance(final, ADABOOST):
        refuse(final, "lets its trees vote, so that its prediction is not a sum of their values")
    X = as_table(X)
    targets, names = targets_of(final, X, y, transformers), names_of_features(model, None)
    if library is None:
        rows = Rows(model, X, targets)
        outputs, trees = _scikit_learn_routes(rows)
    else:
        X = transformed(model, X)
        require_fitted_columns(final, X, exactly=True)
        if hasattr(final, "feature_names_in_"):  # LightGBM keeps no spaces in its own
            names = getattr(X, "columns", names)
        outputs, trees = library.routes(final, X)
    if isinstance(final, TREES + FORESTS):
        require_new_rows(rows)
    else:
        first = list(islice(trees, FIRST_TREES))
        if not first:
            raise ValueError("This model has no trees yet. Train it for at least one round.")
        require_new_to_boosted(first)
        trees = chain(first, trees)
    if outputs == 1 and len(classes_of(final)) > 2:
        refuse(final, "has several classes but one output, so their order would count")
    if outputs > 1 and not classes_of(final):
        refuse(final, "has several outputs for each row, and no classes")
    outcomes = targets == np.arange(outputs)[:, np.newaxis] if outputs > 1 else [targets]
    return Routes(names, np.asarray(outcomes, dtype=float), trees)


def _scikit_learn_routes(rows: Rows) -> tuple[int, Iterator[Route]]:
    """The number of outputs, and the trees. A tree of classes counts as one for each class."""
    model = rows.model
    if isinstance(model, TREES + FORESTS):
        per_round, step = 1, 1 / len(rows.trees)
    elif isinstance(model.init_, str | DummyClassifier | DummyRegressor):
        per_round, step = model.estimators_.shape[1], model.learning_rate
    else:
        refuse(model, f"starts from init={type(model.init_).__name__}, whose part no tree shows")

    def routes() -> Iterator[Route]:
        for number, tree in enumerate(rows.trees):
            shape = tree.children_left, tree.children_right, tree.feature
            sizes = tree.weighted_n_node_samples, tree.n_node_samples
            leaves = rows.leaves(number, slice(None))
            for output, value in enumerate(tree.value[:, 0].T, start=number % per_round):
                yield Route(*shape, step * value, *sizes, leaves, output)

    return per_round * rows.trees[0].value.shape[2], routes()
