"""Held-out impurity: each split is scored on rows that had no say in choosing it.

The method is Zhou and Hooker's (arXiv 1903.05179). Chapters 8 and 12 work it by hand.
"""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from helpers._boosted import library_of
from helpers._models import GRADIENT_BOOSTING, final_model, names_of_features, transformed
from helpers._routing import Rows
from helpers._rows import targets_of, weights_of
from helpers._training import holds_training_rows, out_of_bag
from helpers.gain import held_out_gain
from helpers.splits import LEAF


def held_out_importance(
    model: Any, X: Any, y: Any, *, sample_weight: Any = None
) -> "pd.Series[float]":
    """Held-out impurity of a tree or forest, or held-out gain of a boosted model, for new rows.

    A feature that says nothing about the target scores about zero, or under boosting below it.
    So scores are not turned into shares. A forest's is the mean over its trees, and a boosted
    model's is their sum, per row. If that was fitted with `sample_weight`, weight these rows too.
    """
    library, final = library_of(model)
    targets, names = targets_of(final, X, y), names_of_features(model, None)
    if library or isinstance(final, GRADIENT_BOOSTING):
        X, weights = transformed(model, X), weights_of(sample_weight, len(targets))
        scores, is_training = held_out_gain(final, X, targets, weights)
        names = getattr(X, "columns", names)  # LightGBM keeps no spaces in its own
    elif sample_weight is not None:
        raise TypeError("sample_weight is for boosted models. Trees and forests need none.")
    else:
        rows = Rows(model, X, targets)
        scores = np.mean([_scores(rows, number) for number in range(len(rows.trees))], axis=0)
        is_training = holds_training_rows(rows)
    if is_training:
        warnings.warn(
            "X seems to hold the model's training rows, on which noise scores above zero. "
            "Pass rows that it was not fitted to, or use oob_importance for a forest.",
            stacklevel=2,
        )
    return pd.Series(scores, index=names, dtype=float, name="held_out")


def oob_importance(forest: Any, X: Any, y: Any) -> "pd.Series[float]":
    """Held-out impurity, with each tree scored on the rows that its bootstrap missed.

    `X` and `y` are the rows that the forest was fitted to, in the same order.
    """
    rows = Rows(forest, X, targets_of(final_model(forest), X, y))
    scores = []
    for number, out in enumerate(out_of_bag(rows)):
        scores.append(_scores(rows, number, out))
    return pd.DataFrame(scores, columns=names_of_features(forest, None)).mean().rename("held_out")


def _scores(rows: Rows, number: int, chosen: np.ndarray | None = None) -> np.ndarray:
    """One tree's score for each feature, on all the rows or on those `chosen`."""
    tree, leaves = rows.trees[number], rows.leaves(number, chosen)
    y = rows.y if chosen is None else rows.y[chosen]
    n, impurity = (_gini if rows.has_classes else _variance)(tree, leaves, y)

    nodes = np.flatnonzero(tree.children_left != LEAF)
    left, right = tree.children_left[nodes], tree.children_right[nodes]
    weighted = impurity * tree.weighted_n_node_samples / tree.weighted_n_node_samples[0]
    score = weighted[nodes] - weighted[left] - weighted[right]
    # A split that sends no held-out row one way cannot be judged. Guessing would bias the sum.
    score[(n[left] == 0) | (n[right] == 0)] = 0
    return np.bincount(tree.feature[nodes], weights=score, minlength=tree.n_features)


def _gini(tree: Any, leaves: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each node's held-out rows, and the chance that one differs in class from a training row."""
    p = tree.value[:, 0]  # the training rows' class proportions
    counts = np.bincount(leaves * p.shape[1] + y, minlength=p.size).reshape(p.shape)
    _add_upwards(tree, counts)
    n = counts @ np.ones(p.shape[1])
    return n, 1 - np.einsum("ij,ij->i", p, counts) / np.maximum(n, 1)


def _variance(tree: Any, leaves: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each node's held-out rows, and its variance plus their squared error about its mean."""
    centre = tree.value[0, 0, 0]  # measured from here, a large target loses no digits
    mean, y = tree.value[:, 0, 0] - centre, y - centre
    sums = np.column_stack([np.bincount(leaves, term, len(mean)) for term in (None, y, y * y)])
    _add_upwards(tree, sums)
    n, total, squares = sums.T
    return n, tree.impurity + (squares - 2 * mean * total) / np.maximum(n, 1) + mean**2


def _add_upwards(tree: Any, sums: np.ndarray) -> None:
    """Given a row of `sums` for each leaf, add children into parents a level at a time."""
    nodes = np.flatnonzero(tree.children_left != LEAF)
    depths = tree.compute_node_depths()[nodes]
    nodes = nodes[np.argsort(-depths)]  # deepest first
    left, right = tree.children_left[nodes], tree.children_right[nodes]
    start = 0
    for end in np.bincount(depths)[:0:-1].cumsum():
        level = slice(start, end)
        sums[nodes[level]] = sums.take(left[level], 0) + sums.take(right[level], 0)
        start = end
