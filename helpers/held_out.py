"""Held-out impurity: each split is scored on rows that had no say in choosing it.

The method is Zhou and Hooker's (arXiv 1903.05179). Chapters 8 and 12 work it by hand.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from helpers._internal.columns import as_table
from helpers._internal.libraries import is_boosted
from helpers._internal.models import final_model, names_of_features, unwrapped
from helpers._internal.out_of_bag import out_of_bag
from helpers._internal.rows import Rows, require_held_out_impurity, targets_of, weights_of
from helpers._internal.training import require_new_rows, require_same_scale, require_unweighted
from helpers._internal.trees import add_upwards
from helpers._internal.types import FittedTree, Model, Table
from helpers.covariance import held_out_covariance
from helpers.splits import decreases

EVERY_ROW = slice(None)


def held_out_importance(
    model: Model, X: Table, y: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> "pd.Series[float]":
    """Score each feature of a tree, a forest or a boosted model, on rows that are new to it.

    A tree or forest gets its held-out impurity, and a boosted model its held-out covariance. A
    feature that says nothing about the target scores about zero. For standard errors, or to score
    several columns as one, call `held_out_covariance`.

    Parameters
    ----------
    model : fitted model
        From scikit-learn, XGBoost or LightGBM. It may be inside a Pipeline, a search or a
        TransformedTargetRegressor.
    X, y : table, and a value for each of its rows
        Rows that the model was not fitted to.
    sample_weight : a number for each row, optional
        If the model was fitted with weights, weight these rows by the same rule.

    Returns
    -------
    Series
        A score for each feature. Scores can be negative, so they are not turned into shares.

    Examples
    --------
    >>> import helpers
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> X, y = helpers.load_titanic()
    >>> tree = DecisionTreeClassifier(max_depth=2).fit(X[:600], y[:600])
    >>> helpers.held_out_importance(tree, X[600:], y[600:]).idxmax()
    'Sex'
    """
    if is_boosted(unwrapped(model)[0]):
        return held_out_covariance(model, X, y, sample_weight=sample_weight).rename("held_out")
    names, rows = _names_and_rows(model, X, y)
    weights = weights_of(sample_weight, X)
    require_new_rows(rows)
    require_same_scale(rows)
    if sample_weight is None:
        require_unweighted(rows)
    scores = [_scores(rows, number, EVERY_ROW, weights) for number in range(len(rows.trees))]
    return pd.Series(np.mean(scores, axis=0), index=names, dtype=float, name="held_out")


def oob_importance(forest: Model, X: Table, y: ArrayLike) -> "pd.Series[float]":
    """Score each feature of a forest without setting any rows aside.

    This is held-out impurity, with each tree scored on the rows that its bootstrap missed.

    Parameters
    ----------
    forest : fitted RandomForest or ExtraTrees model
        With `bootstrap=True`. It may be wrapped, as for `held_out_importance`.
    X, y : table, and a value for each of its rows
        The rows that the forest was fitted to, in the same order.

    Returns
    -------
    Series
        A score for each feature, as a mean over the trees.

    Examples
    --------
    >>> import helpers
    >>> from sklearn.ensemble import RandomForestClassifier
    >>> X, y = helpers.load_titanic(["Pclass", "Sex", "Fare", "PassengerId"])
    >>> forest = RandomForestClassifier(random_state=0).fit(X, y)
    >>> helpers.oob_importance(forest, X, y).round(2).to_dict()
    {'Pclass': 0.04, 'Sex': 0.13, 'Fare': 0.04, 'PassengerId': 0.0}
    """
    names, rows = _names_and_rows(forest, X, y)
    scores = []
    for number, out in enumerate(out_of_bag(rows)):
        scores.append(_scores(rows, number, out, np.ones(len(out))))
    require_unweighted(rows)
    return pd.Series(np.mean(scores, axis=0), index=names, dtype=float, name="held_out")


def _names_and_rows(model: Model, X: Table, y: ArrayLike) -> tuple[list[Any], Rows]:
    model, transformers = unwrapped(model)
    final, X = final_model(model), as_table(X)
    require_held_out_impurity(final)
    return names_of_features(model, None), Rows(model, X, targets_of(final, X, y, transformers))


def _scores(rows: Rows, number: int, chosen: np.ndarray | slice, weights: np.ndarray) -> np.ndarray:
    """One tree's score for each feature, on the rows `chosen`, which have these `weights`."""
    tree = rows.trees[number]
    leaves = rows.leaves(number, chosen)
    held_out_impurity = _gini if rows.has_classes else _variance
    impurity = held_out_impurity(tree, leaves, rows.y[chosen], weights)

    nodes, decrease = decreases(tree, impurity)
    # A split that sends no held-out row one way cannot be judged. Guessing would bias the sum.
    score = np.nan_to_num(decrease) / tree.weighted_n_node_samples[0]
    return np.bincount(tree.feature[nodes], weights=score, minlength=tree.n_features)


def _gini(tree: FittedTree, leaves: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The chance that a node's held-out row differs in class from its training row. NaN if none."""
    p = tree.value[:, 0]  # for each node and class, the share of the training rows
    counts = np.zeros(p.shape)  # and the number of held-out rows
    np.add.at(counts, (leaves, y), weights)
    counts = add_upwards(tree.children_left, tree.children_right, counts)

    each_class = np.ones(p.shape[1])  # `@ each_class` is `.sum(axis=1)`, and several times quicker
    n = counts @ each_class
    agreeing = (p * counts) @ each_class
    return np.asarray(1 - _per_row(agreeing, n))


def _variance(
    tree: FittedTree, leaves: np.ndarray, y: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """A node's variance, plus its held-out rows' squared error about its mean. NaN if none."""
    centre = tree.value[0, 0, 0]  # measured from here, a large target loses no digits
    mean = tree.value[:, 0, 0] - centre
    y = y - centre

    # (y - mean)² is y² - 2 mean y + mean², so three sums over a node's rows are all that it takes.
    terms = weights, weights * y, weights * y**2
    in_leaves = np.column_stack([np.bincount(leaves, term, len(mean)) for term in terms])
    n, total, squares = add_upwards(tree.children_left, tree.children_right, in_leaves).T
    squared_error = _per_row(squares - 2 * mean * total, n) + mean**2
    return np.asarray(tree.impurity + squared_error)


def _per_row(total: np.ndarray, n: np.ndarray) -> np.ndarray:
    """Each node's `total` over its number of held-out rows, or NaN if it has none."""
    return np.asarray(total / np.where(n > 0, n, np.nan))
