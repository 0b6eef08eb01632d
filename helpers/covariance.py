"""Held-out covariance: the gap that a split predicts, times the gap that new rows show.

The idea is Li and others' (arXiv 1906.10845), for forests. This form, its standard errors and its
use on boosted trees are the book's own. Chapter 13 works it by hand.
"""

from typing import Literal, NamedTuple, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from helpers._internal.families import families_in_trees
from helpers._internal.routes import routes_of
from helpers._internal.rows import groups_of, weights_of
from helpers._internal.trees import LEAF, Route, add_upwards
from helpers._internal.types import Families, Model, Table
from helpers.standard_error import standard_error


# These two only tell a type checker which kind of result to expect.
@overload
def held_out_covariance(
    model: Model,
    X: Table,
    y: ArrayLike,
    *,
    se: Literal[False] = False,
    sample_weight: ArrayLike | None = ...,
    families: Families | None = ...,
    groups: ArrayLike | None = ...,
) -> "pd.Series[float]": ...
@overload
def held_out_covariance(
    model: Model,
    X: Table,
    y: ArrayLike,
    *,
    se: Literal[True],
    sample_weight: ArrayLike | None = ...,
    families: Families | None = ...,
    groups: ArrayLike | None = ...,
) -> pd.DataFrame: ...
def held_out_covariance(
    model: Model,
    X: Table,
    y: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    families: Families | None = None,
    groups: ArrayLike | None = None,
    se: bool = False,
) -> "pd.Series[float] | pd.DataFrame":
    """Score each feature of a tree, a forest or a boosted model, on rows that are new to it.

    A split earns the gap that the tree predicts between its sides, times the gap that the new rows
    show. A column of noise scores zero on average, however much the model overfits.

    Parameters
    ----------
    model : fitted model
        From scikit-learn, XGBoost or LightGBM. It may be inside a Pipeline, a search or a
        TransformedTargetRegressor.
    X, y : table, and a value for each of its rows
        Rows that the model was not fitted to.
    sample_weight : a number for each row, optional
        How much each row counts.
    families : dict, optional
        From a name to a list of columns, which are scored as one.
    groups : a label for each row, optional
        Rows with the same label, such as one patient's, count as one in the standard errors.
    se : bool, default=False
        Whether to give standard errors.

    Returns
    -------
    Series, or with `se=True` a DataFrame of `score` and `se`
        An entry for each feature or family. The unit is the raw prediction's times that of `y`,
        so compare the features of one model, and not one model with another.

    Examples
    --------
    >>> import helpers
    >>> from sklearn.ensemble import HistGradientBoostingClassifier
    >>> X, y = helpers.load_titanic(["Pclass", "Sex", "Age"])
    >>> model = HistGradientBoostingClassifier().fit(X[:600], y[:600])
    >>> helpers.held_out_covariance(model, X[600:], y[600:], se=True).round(1)
            score   se
    Pclass    0.2  0.0
    Sex       0.4  0.0
    Age       0.1  0.0
    """
    routes = routes_of(model, X, y)
    weights, group_numbers = weights_of(sample_weight, X), groups_of(groups, X)
    names, family_of = families_in_trees(families, routes.names, model, X)

    scores = np.zeros(len(names))
    terms = np.zeros((len(weights) if se else 0, len(names)))  # each row's part of each score
    for tree in routes.trees:
        outcomes = routes.outcomes[tree.output]
        nodes = _nodes(tree, outcomes, weights)
        splits = np.flatnonzero(tree.left != LEAF)
        family = family_of[tree.feature.clip(0)]  # a leaf's feature is only a mark
        np.add.at(scores, family[splits], _earned(tree, nodes, splits) / weights.sum())
        if se:
            _add_row_terms(terms, tree, nodes, splits, family, outcomes)

    if not se:
        return pd.Series(scores, index=names, name="covariance")
    errors = standard_error(terms, weights, group_numbers)
    return pd.DataFrame({"score": scores, "se": errors}, index=names)


class Nodes(NamedTuple):
    """For each node of a tree."""

    value: np.ndarray  # what the tree predicts: the mean of its leaves, weighted as in training
    n: np.ndarray  # the number of held-out rows
    mean: np.ndarray  # their mean outcome


def _nodes(tree: Route, outcomes: np.ndarray, weights: np.ndarray) -> Nodes:
    in_leaves = [
        tree.weight,
        tree.weight * tree.value,
        np.bincount(tree.leaves, weights, len(tree.value)),
        np.bincount(tree.leaves, weights * outcomes, len(tree.value)),
    ]
    weight, value, n, total = add_upwards(tree.left, tree.right, np.column_stack(in_leaves)).T
    return Nodes(_ratio(value, weight), n, _ratio(total, n))


def _earned(tree: Route, nodes: Nodes, splits: np.ndarray) -> np.ndarray:
    """What each split earns. That is nothing if one of its sides has no held-out rows."""
    left, right = tree.left[splits], tree.right[splits]
    size = _ratio(nodes.n[left] * nodes.n[right], nodes.n[splits])
    predicted_gap = nodes.value[left] - nodes.value[right]
    shown_gap = nodes.mean[left] - nodes.mean[right]
    return np.asarray(size * predicted_gap * shown_gap)


def _add_row_terms(
    terms: np.ndarray,
    tree: Route,
    nodes: Nodes,
    splits: np.ndarray,
    family: np.ndarray,
    outcomes: np.ndarray,
) -> None:
    """Share what each split earns among its rows.

    A row's term is how far the split moves it from the node's average row, times how far its
    outcome lies from the node's mean. Over the node's rows, these add up to `_earned`.
    """
    left, right = tree.left[splits], tree.right[splits]
    predicted_gap = nodes.value[left] - nodes.value[right]
    move, parent = np.zeros(len(nodes.n)), np.zeros(len(nodes.n), dtype=int)
    move[left] = predicted_gap * _ratio(nodes.n[right], nodes.n[splits])
    move[right] = -predicted_gap * _ratio(nodes.n[left], nodes.n[splits])
    parent[left] = parent[right] = splits

    # All the rows climb from their leaves to the root, node 0, a level at a time.
    rows, at = np.arange(len(outcomes)), tree.leaves
    while (is_below_root := at != 0).any():
        rows, at = rows[is_below_root], at[is_below_root]
        above = parent[at]
        np.add.at(terms, (rows, family[above]), move[at] * (outcomes[rows] - nodes.mean[above]))
        at = above


def _ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """`part / whole`, and 0 for an empty node."""
    return np.asarray(part / np.where(whole > 0, whole, np.inf))
