"""Refuse a model's training rows where new ones are needed, and rows that are unlike them."""

import numpy as np
import pandas as pd
from scipy import stats

from helpers._internal.rows import Rows
from helpers._internal.trees import LEAF, Route

CHANCE = 1e-3  # a match with the training rows that is rarer than this is taken to be no accident
IMPOSSIBLE = 1e-9
FAR = 10  # standard deviations of the training target


class TrainingRowsError(ValueError):
    def __str__(self) -> str:
        return (
            "X holds the model's training rows, on which noise scores above zero. "
            "Pass only rows that it was not fitted to, or use oob_importance for a forest."
        )


def require_new_rows(rows: Rows) -> None:
    """Refuse if a forest's first tree finds all its own rows again, too well to be chance."""
    n = len(rows.y)
    found, trained = _leaf_counts(rows, 0, np.arange(n))
    if (found < trained).any():
        return
    drawn = rows.samples[0] if rows.samples else np.arange(n)
    if _is_rare_to_fill(trained, n) or (
        _is_rare_to_match(trained) and drawn.max() < n and grew_on(rows, 0, drawn)
    ):
        raise TrainingRowsError


def require_new_to_boosted(trees: list[Route]) -> None:
    """The same for some trees of a boosted model, which keep only the sizes of their leaves."""
    is_rare = False
    for tree in trees:
        is_leaf = (tree.left == LEAF) & (tree.rows > 0)
        n, trained = len(tree.leaves), tree.rows[is_leaf]
        if (np.bincount(tree.leaves, minlength=len(is_leaf))[is_leaf] < trained).any():
            return
        is_rare |= _is_rare_to_fill(trained, n) or (
            n == trained.sum() and _is_rare_to_match(trained)
        )
    if is_rare:
        raise TrainingRowsError


def _is_rare_to_fill(trained: np.ndarray, n: int) -> bool:
    """Whether `n` new rows would seldom give each leaf at least as many rows as it had."""
    return bool(
        stats.poisson.logsf(trained - 1, n * trained / trained.sum()).sum() < np.log(CHANCE)
    )


def _is_rare_to_match(trained: np.ndarray) -> bool:
    """New rows may well fill a few large leaves, but seldom to the very row."""
    return bool(stats.multinomial.pmf(trained, trained.sum(), trained / trained.sum()) < CHANCE)


def require_unlike_training_table(table: pd.DataFrame, training: pd.DataFrame) -> None:
    """Refuse if far more rows of `table` are in `training` than its own repeats would explain."""
    keys = pd.util.hash_pandas_object(pd.concat([table, training]), index=False)
    new, old = keys.iloc[: len(table)], keys.iloc[len(table) :]
    # A new row is unlike every training row about as often as a training row is unlike the rest.
    expected, unseen = (~old.duplicated(keep=False)).mean(), (~new.isin(old)).sum()
    if (
        unseen < expected * len(new) / 2
        and stats.binom.cdf(unseen, len(new), expected) < IMPOSSIBLE
    ):
        raise ValueError(
            f"{len(new) - unseen} of the {len(new)} rows of X are also in X_train. "
            "Pass as X only rows that the model was not fitted to."
        )


def require_unweighted(rows: Rows) -> None:
    """Held-out variance needs the new rows to be weighted as the training rows were."""
    if rows.has_classes:
        return
    if rows.samples:  # a bootstrap draws rows in proportion to their weights
        is_even = stats.chisquare(np.bincount(np.concatenate(rows.samples))).pvalue > IMPOSSIBLE
    else:
        each = rows.trees[0].weighted_n_node_samples / rows.trees[0].n_node_samples
        is_even = np.allclose(each, each[0], atol=0)
    if not is_even:
        raise ValueError(
            "This model was fitted with sample_weight, so a column that only goes with the weights "
            "would score high. Give held_out_importance new rows, and a sample_weight for them by "
            "the same rule."
        )


def require_same_scale(rows: Rows) -> None:
    """Held-out variance measures `y` from the training means, so it needs `y` to be near them."""
    root = rows.trees[0]
    mean, spread = root.value[0, 0, 0], np.sqrt(max(root.impurity[0], 0))
    if not rows.has_classes and 0 < FAR * spread < abs(np.median(rows.y) - mean):
        raise ValueError(
            f"y is on another scale than in training: about {np.median(rows.y):.3g}, against "
            f"{mean:.3g}. Transform y as for fit, or pass the whole TransformedTargetRegressor. "
            "If the target has really moved so far, use held_out_covariance."
        )


def grew_on(rows: Rows, number: int, drawn: np.ndarray) -> bool:
    """Whether the rows `drawn` land in the leaves of a tree as its training rows did."""
    tree, distinct = rows.trees[number], np.flatnonzero(np.bincount(drawn))
    if not rows.has_classes and not np.isclose(rows.y[drawn].mean(), tree.value[0, 0, 0], 1e-9):
        return False
    return np.array_equal(*_leaf_counts(rows, number, distinct))


def _leaf_counts(rows: Rows, number: int, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each leaf, how many `chosen` rows it could have been grown on, and how many it was."""
    tree, leaves, y = rows.trees[number], rows.leaves(number, chosen), rows.y[chosen]
    if rows.has_classes:
        fits = tree.value[leaves, 0, y] > 0
    else:
        fits = (tree.n_node_samples[leaves] > 1) | np.isclose(tree.value[leaves, 0, 0], y)
    is_leaf = tree.children_left == tree.children_right
    return np.bincount(leaves[fits], minlength=len(is_leaf))[is_leaf], tree.n_node_samples[is_leaf]
