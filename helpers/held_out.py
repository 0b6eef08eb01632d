"""Held-out Gini importance: each split is scored on rows that had no say in choosing it.

The method is Zhou and Hooker's (arXiv 1903.05179). Chapter 8 works it by hand.
"""

from typing import Any

import numpy as np
import pandas as pd

from helpers._models import names_of_features
from helpers._routing import Rows, bootstrap_samples
from helpers.splits import LEAF


def held_out_importance(model: Any, X: Any, y: Any) -> "pd.Series[float]":
    """Held-out Gini importance of a classification tree or forest, on rows it was not fitted to.

    A feature that says nothing about the target scores about zero. Scores can be negative, so
    they are not turned into shares. A forest's score is the mean over its trees.
    """
    rows = Rows(model, X, y)
    scores = [
        _scores(tree, rows.leaves(number), rows.labels) for number, tree in enumerate(rows.trees)
    ]
    return _mean(scores, model)


def oob_importance(forest: Any, X: Any, y: Any) -> "pd.Series[float]":
    """Held-out Gini importance, with each tree scored on the rows that its bootstrap missed.

    `X` and `y` are the rows that the forest was fitted to, in the same order.
    """
    rows = Rows(forest, X, y)
    scores = []
    for number, drawn in enumerate(bootstrap_samples(rows)):
        is_out = np.ones(len(rows.labels), dtype=bool)
        is_out[drawn] = False
        out = np.flatnonzero(is_out)
        scores.append(_scores(rows.trees[number], rows.leaves(number, out), rows.labels[out]))
    return _mean(scores, forest)


def _mean(scores: list[np.ndarray], model: Any) -> "pd.Series[float]":
    return pd.DataFrame(scores, columns=names_of_features(model, None)).mean().rename("held_out")


def _scores(tree: Any, leaves: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """One tree's score for each feature, from the leaf and the class of each held-out row."""
    nodes = np.flatnonzero(tree.children_left != LEAF)
    depths = tree.compute_node_depths()[nodes]
    nodes = nodes[np.argsort(-depths)]  # deepest first
    left, right = tree.children_left[nodes], tree.children_right[nodes]

    # Count each leaf's rows by class, then add children into parents a level at a time.
    p = tree.value[:, 0]  # the training rows' class proportions
    counts = np.bincount(leaves * p.shape[1] + labels, minlength=p.size).reshape(p.shape)
    start = 0
    for end in np.bincount(depths)[:0:-1].cumsum():
        level = slice(start, end)
        counts[nodes[level]] = counts.take(left[level], 0) + counts.take(right[level], 0)
        start = end

    # The chance that a training row and a held-out row from one node differ in class.
    n = counts @ np.ones(p.shape[1])
    impurity = 1 - np.einsum("ij,ij->i", p, counts) / np.maximum(n, 1)
    weighted = impurity * tree.weighted_n_node_samples / tree.weighted_n_node_samples[0]
    score = weighted[nodes] - weighted[left] - weighted[right]
    # A split that sends no held-out row one way cannot be judged. Guessing would bias the sum.
    score[(n[left] == 0) | (n[right] == 0)] = 0
    return np.bincount(tree.feature[nodes], weights=score, minlength=tree.n_features)
