"""Feature importance, rebuilt from the splits of a tree, a forest or a boosted model."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.tree import DecisionTreeClassifier

from helpers._internal.arguments import require_whole_number
from helpers._internal.libraries import as_estimator, library_of
from helpers._internal.models import (
    ADABOOST,
    GRADIENT_BOOSTING,
    final_model,
    names_of_features,
    trees_of,
    unwrapped,
)
from helpers._internal.types import FittedTree, Model, Table

LEAF = -1  # what scikit-learn stores as the child of a node that has none


def decreases(tree: FittedTree, impurity: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The nodes that split, and the decrease that each one achieves in its `impurity`."""
    nodes = np.flatnonzero(tree.children_left != LEAF)
    left, right = tree.children_left[nodes], tree.children_right[nodes]
    # n_node_samples would ignore sample weights, class weights and bootstrap repeats.
    weighted = tree.weighted_n_node_samples * impurity
    return nodes, weighted[nodes] - weighted[left] - weighted[right]


def _sums(tree: FittedTree) -> np.ndarray:
    """Each feature's sum of decreases in one tree."""
    nodes, decrease = decreases(tree, tree.impurity)
    sums = np.bincount(tree.feature[nodes], weights=decrease, minlength=tree.n_features)
    return sums.astype(float)  # a tree without splits would give integers


def _normalised(sums: np.ndarray) -> np.ndarray:
    total = sums.sum()
    return sums / total if total > 0 else sums


def split_table(model: Model, feature_names: Iterable[Any] | None = None) -> pd.DataFrame:
    """List each split of a model, with everything that its decrease is made of.

    Parameters
    ----------
    model : fitted model
        One of scikit-learn's trees, forests or boosted models, or a Pipeline that ends in one.
    feature_names : list, optional
        The columns' names, for a model that was fitted to an array.

    Returns
    -------
    DataFrame
        A row for each split. `tree` counts the model's trees from 0, the root has `depth` 0, and
        `n` is the weighted number of rows. `decrease` is `n * impurity`, less the same for both
        children.

    Examples
    --------
    >>> import helpers
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> tree = DecisionTreeClassifier(max_depth=2).fit(*helpers.load_titanic())
    >>> helpers.split_table(tree)[["feature", "n", "decrease"]].round(1)
      feature      n  decrease
    0     Sex  891.0     124.4
    1  Pclass  314.0      31.2
    2    Fare  577.0      10.2
    """
    model = unwrapped(model)[0]
    trees = trees_of(final_model(model))
    names = pd.Index(names_of_features(model, feature_names), tupleize_cols=False)
    parts = [_columns(number, tree) for number, tree in enumerate(trees)]
    table = {column: np.concatenate([part[column] for part in parts]) for column in parts[0]}
    return pd.DataFrame(table).assign(feature=names[table["feature"]])


def _columns(number: int, tree: FittedTree) -> dict[str, np.ndarray]:
    nodes, decrease = decreases(tree, tree.impurity)
    left, right = tree.children_left[nodes], tree.children_right[nodes]
    n, impurity = tree.weighted_n_node_samples, tree.impurity
    return {
        "tree": np.full(len(nodes), number),
        "node": nodes,
        "depth": tree.compute_node_depths()[nodes] - 1,
        "feature": tree.feature[nodes],
        "threshold": tree.threshold[nodes],
        "n": n[nodes],
        "impurity": impurity[nodes],
        "n_left": n[left],
        "impurity_left": impurity[left],
        "n_right": n[right],
        "impurity_right": impurity[right],
        "decrease": decrease,
    }


def importance(
    model: Model, feature_names: Iterable[Any] | None = None, normalize: bool = True
) -> "pd.Series[float]":
    """Rebuild what scikit-learn calls `feature_importances_`, from a model's splits.

    Parameters
    ----------
    model : fitted model
        A tree, forest or boosted model from scikit-learn, XGBoost or LightGBM, or a Pipeline that
        ends in one.
    feature_names : list, optional
        The columns' names, for a model that was fitted to an array.
    normalize : bool, default=True
        If False, give each feature's plain sum of decreases over all the trees.

    Returns
    -------
    Series
        Each feature's share, in column order, and all zeros for a model without splits. For
        XGBoost and LightGBM it is the share of total gain, which neither reports by default.

    Examples
    --------
    >>> import helpers
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> tree = DecisionTreeClassifier(max_depth=2).fit(*helpers.load_titanic())
    >>> helpers.importance(tree).round(2).to_dict()
    {'Pclass': 0.19, 'Sex': 0.75, 'Fare': 0.06}
    """
    model = as_estimator(unwrapped(model)[0])
    library, final = library_of(model)
    names = names_of_features(model, feature_names)
    if library:
        gain = library.total_gain(final)
        name = "total_gain_share" if normalize else "total_gain"
        return pd.Series(_normalised(gain) if normalize else gain, index=names, name=name)
    trees = trees_of(final)
    sums = [_sums(tree) for tree in trees]

    if not normalize:
        result = np.sum(sums, axis=0)
    elif isinstance(final, GRADIENT_BOOSTING):  # a tree counts for as much as it removes
        totals = np.array([[tree.weighted_n_node_samples[0]] for tree in trees])
        result = _normalised(np.sum(np.array(sums) / totals, axis=0))
    elif isinstance(final, ADABOOST):  # a tree counts for as much as its vote
        votes = final.estimator_weights_
        result = votes[: len(trees)] @ np.array([_normalised(s) for s in sums]) / votes.sum()
    else:  # every tree counts the same
        result = _normalised(np.sum([_normalised(s) for s in sums], axis=0))
    return pd.Series(result, index=names, name="share" if normalize else "importance")


def importance_by_depth(
    X: Table, y: ArrayLike, depths: Iterable[int | None], *, random_state: int = 0
) -> pd.DataFrame:
    """Grow a classification tree to each of several depths, and give its features' shares.

    Parameters
    ----------
    X, y : table, and a class for each of its rows
        The rows to fit the trees to.
    depths : list of int or None
        The depths to try. None means no limit.
    random_state : int, default=0
        The seed that breaks ties between splits.

    Returns
    -------
    DataFrame
        A row for each depth, and a column for each feature.

    Examples
    --------
    >>> import helpers
    >>> shares = helpers.importance_by_depth(*helpers.load_titanic(), [2, 12])
    >>> shares["Fare"].round(2).to_dict()
    {2: 0.06, 12: 0.44}
    """
    if isinstance(depths, str) or not isinstance(depths, Iterable):
        raise TypeError(f"depths must be a list such as [1, 2, 3]; got {depths!r}.")
    depths = list(depths)
    if not depths:
        raise ValueError("depths is empty. Give at least one, such as [1, 2, 3].")
    rows = []
    for depth in depths:
        require_whole_number(depth, 1, "Each depth")
        model = DecisionTreeClassifier(max_depth=depth, random_state=random_state).fit(X, y)
        rows.append(importance(model, getattr(X, "columns", None)))
    index = pd.Index(depths, dtype=object if None in depths else int, name="depth")
    return pd.DataFrame(rows, index=index)
