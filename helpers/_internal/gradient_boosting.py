"""Read the trees of scikit-learn's GradientBoostingClassifier and GradientBoostingRegressor."""

from collections.abc import Iterator
from typing import Any

from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.utils import get_tags
from sklearn.utils.validation import validate_data

from helpers._internal.models import refuse, trees_of
from helpers._internal.rows import AS_TREES_TAKE
from helpers._internal.trees import Route, route_of


def routes(model: Any, X: Any) -> tuple[int, Iterator[Route]]:
    """The number of outputs, and each tree with the leaves that the rows of `X` end in."""
    if not isinstance(model.init_, str | DummyClassifier | DummyRegressor):
        refuse(model, f"starts from init={type(model.init_).__name__}, whose part no tree shows")
    finite = "allow-nan" if get_tags(model).input_tags.allow_nan else True
    X = validate_data(model, X, reset=False, ensure_all_finite=finite, **AS_TREES_TAKE)
    outputs = model.estimators_.shape[1]
    return outputs, (
        route_of(tree, model.learning_rate * tree.value[:, 0, 0], tree.apply(X), number % outputs)
        for number, tree in enumerate(trees_of(model))
    )
