"""The calculation: cross-validate a forest, score the features in each fold, and judge them."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold, StratifiedKFold

from helpers.held_out import held_out_importance
from helpers.splits import importance

FOLDS, TREES, LEAF_ROWS = 10, 50, 5
STRONG, WEAK = 3, 2  # standard errors above zero
VERDICTS = "supported", "unclear", "no evidence"
BATCH_CELLS = 2_000_000

Partition = tuple[np.ndarray, np.ndarray]  # training rows, held-out rows


@dataclass(frozen=True)
class Fold:
    """What one partition found. `permutation` has an entry for each set of columns shuffled."""

    correct: int
    lead: float  # in balanced accuracy, over a guess
    impurity: np.ndarray
    held_out: np.ndarray
    permutation: np.ndarray


def partitions(y: np.ndarray, groups: np.ndarray | None, seed: int) -> list[Partition]:
    count = min(FOLDS, np.bincount(y).max(), FOLDS if groups is None else groups.max() + 1)
    if groups is None:
        kind = StratifiedKFold
    else:  # with few groups, balancing the classes can leave a fold empty
        kind = StratifiedGroupKFold if groups.max() >= 5 * FOLDS else GroupKFold
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")  # the audit says so itself
        folds = kind(int(count), shuffle=True, random_state=seed).split(y, y, groups)
        return [(training, held) for training, held in folds if len(held)]


def fit_forest(X: np.ndarray, y: np.ndarray, rows: np.ndarray, rng: np.random.Generator) -> Any:
    leaf = int(np.clip(np.bincount(y).min() // 4, 1, LEAF_ROWS))  # a rare class needs small leaves
    forest = RandomForestClassifier(TREES, min_samples_leaf=leaf, random_state=rng.integers(2**31))
    return forest.fit(X[rows], y[rows])


def score_fold(
    X: np.ndarray,
    y: np.ndarray,
    rows: Partition,
    count: int,
    sets: list[list[int]],
    rng: np.random.Generator,
) -> Fold:
    """Fit a forest to one of `count` partitions, and score it on the held-out rows."""
    training, held = rows
    forest = fit_forest(X, y, training, rng)
    X_held, y_held = X[held], y[held]

    # Every class counts equally: its rows have the same total weight as any other's, and the
    # forest's chances are rescaled to what they would be if the classes were equally common.
    classes = y.max() + 1
    weights = count / classes / np.bincount(y)[y_held]  # they add up to about 1
    is_true = y_held[:, np.newaxis] == forest.classes_

    def chances(rows: np.ndarray) -> np.ndarray:
        scaled = forest.predict_proba(rows) / np.bincount(y[training])[forest.classes_]
        return np.asarray(scaled / scaled.sum(axis=1, keepdims=True))

    def brier(copies: np.ndarray) -> np.ndarray:
        """The squared error of the chances, for each copy of the held-out rows."""
        predicted = chances(copies.reshape(-1, X.shape[1])).reshape(*copies.shape[:-1], -1)
        return np.asarray(((predicted - is_true) ** 2).sum(axis=-1) @ weights)

    # This is permutation_importance, but with many shuffled copies predicted in one call. The
    # shuffle draws on the whole column, since a held-out group may have only one value in it.
    repeats = int(np.clip(2000 // len(held), 1, 10))
    step = max(1, BATCH_CELLS // (repeats * len(held) * (X.shape[1] + 4 * classes)))
    shuffled = []
    for start in range(0, len(sets), step):
        batch = sets[start : start + step]
        copies = np.tile(X_held, (len(batch), repeats, 1, 1))
        for copies_of_set, columns in zip(copies, batch, strict=True):
            for copy in copies_of_set:
                copy[:, columns] = X[rng.choice(len(X), (len(held), 1), False), columns]
        shuffled.append(brier(copies).mean(axis=1))

    known = np.isin(y_held, forest.classes_)  # a whole class can fall in one fold
    gini = held_out_importance(forest, X_held[known], y_held[known]) if known.any() else 0
    is_right = forest.classes_[chances(X_held).round(12).argmax(axis=1)] == y_held
    return Fold(
        correct=int((forest.predict(X_held) == y_held).sum()),
        lead=round((is_right - 1 / classes) @ weights, 12),
        impurity=importance(forest).to_numpy(),
        held_out=np.zeros(X.shape[1]) + np.asarray(gini),
        permutation=(np.concatenate(shuffled) - brier(X_held)).round(12),
    )


def standard_error(runs: np.ndarray) -> Any:
    return runs.std(axis=0, ddof=1) / np.sqrt(len(runs))


def beats_guess(folds: list[Fold]) -> bool:
    lead = np.array([fold.lead for fold in folds])
    return bool(lead.mean() > WEAK * standard_error(lead))


def summarise(folds: list[Fold], names: pd.Index) -> pd.DataFrame:
    """Each measure's mean over the folds, its standard error, and the verdict."""
    table = pd.DataFrame(index=names)
    for measure in "impurity", "held_out", "permutation":
        runs = np.array([getattr(fold, measure)[: len(names)] for fold in folds])
        table[measure], table[f"{measure}_se"] = runs.mean(axis=0), standard_error(runs)

    means = table[["held_out", "permutation"]].to_numpy()
    errors = table[["held_out_se", "permutation_se"]].to_numpy()
    is_supported = (means > STRONG * errors).all(axis=1) & beats_guess(folds)
    is_hinted = (means > WEAK * errors).any(axis=1)
    table["verdict"] = np.select([is_supported, is_hinted], VERDICTS[:2], VERDICTS[2])
    return table
