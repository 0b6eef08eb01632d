"""Feature importance, rebuilt from a tree's splits."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from helpers._checks import fitted_tree, names_of_features, require_whole_number

LEAF = -1  # what scikit-learn stores as the child of a node that has none


def _decreases(tree: Any) -> tuple[np.ndarray, np.ndarray]:
    """The nodes that split, and the decrease that each one achieves."""
    nodes = np.flatnonzero(tree.children_left != LEAF)
    left, right = tree.children_left[nodes], tree.children_right[nodes]
    # n_node_samples would ignore sample weights, class weights and bootstrap repeats.
    weighted = tree.weighted_n_node_samples * tree.impurity
    return nodes, weighted[nodes] - weighted[left] - weighted[right]


def split_table(model: Any, feature_names: Iterable[Any] | None = None) -> pd.DataFrame:
    """One row per split of a fitted tree, with everything that its decrease is made of.

    `n` is the weighted number of rows, the root has depth 0, and
    `decrease = n * impurity - n_left * impurity_left - n_right * impurity_right`.
    """
    tree = fitted_tree(model)
    names = pd.Index(names_of_features(model, feature_names), tupleize_cols=False)
    nodes, decrease = _decreases(tree)
    left, right = tree.children_left[nodes], tree.children_right[nodes]
    n, impurity = tree.weighted_n_node_samples, tree.impurity
    return pd.DataFrame(
        {
            "tree": 0,
            "node": nodes,
            "depth": tree.compute_node_depths()[nodes] - 1,
            "feature": names[tree.feature[nodes]],
            "threshold": tree.threshold[nodes],
            "n": n[nodes],
            "impurity": impurity[nodes],
            "n_left": n[left],
            "impurity_left": impurity[left],
            "n_right": n[right],
            "impurity_right": impurity[right],
            "decrease": decrease,
        }
    )


def importance(
    model: Any, feature_names: Iterable[Any] | None = None, normalize: bool = True
) -> "pd.Series[float]":
    """Each feature's sum of decreases, in column order.

    With `normalize=True` the sums are divided by their total. Those shares are what
    scikit-learn calls `feature_importances_`. A tree without splits gives all zeros.
    """
    tree = fitted_tree(model)
    names = names_of_features(model, feature_names)
    nodes, decrease = _decreases(tree)
    sums = np.zeros(len(names))
    np.add.at(sums, tree.feature[nodes], decrease)
    if normalize and sums.sum() > 0:
        sums /= sums.sum()
    return pd.Series(sums, index=names, name="share" if normalize else "importance")


def importance_by_depth(
    X: Any, y: Any, depths: Iterable[int | None], *, random_state: int = 0
) -> pd.DataFrame:
    """Shares in a classification tree grown to each depth: a row per depth, a column per feature.

    A depth of None means no limit.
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
