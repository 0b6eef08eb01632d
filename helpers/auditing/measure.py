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
MARGIN = 2  # the standard errors by which a score must clear zero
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


def fit_forest(X: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> Any:
    leaf = int(np.clip(len(y) // 20, 1, LEAF_ROWS))
    seed = int(rng.integers(2**31))
    return RandomForestClassifier(TREES, min_samples_leaf=leaf, random_state=seed).fit(X, y)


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
    forest = fit_forest(X[training], y[training], rng)
    X_held, y_held = X[held], y[held]

    # For balanced accuracy every class has the same total weight, and the forest names the class
    # whose chance is the largest multiple of its usual chance.
    classes = y.max() + 1
    weights = count / classes / np.bincount(y)[y_held]  # over all folds, they average 1 a fold
    usual = np.bincount(y[training])[forest.classes_]

    def balanced(copies: np.ndarray) -> np.ndarray:
        chances = forest.predict_proba(copies.reshape(-1, X.shape[1]))
        named = forest.classes_[(chances / usual).round(12).argmax(axis=1)]
        return np.asarray((named.reshape(copies.shape[:-1]) == y_held) @ weights)

    # This is permutation_importance, but with many shuffled copies predicted in one call. The
    # shuffle draws on the whole column, since a held-out group may have only one value in it.
    repeats = int(np.clip(2000 // len(held), 1, 10))
    step = max(1, BATCH_CELLS // (repeats * X_held.size))
    shuffled = []
    for start in range(0, len(sets), step):
        batch = sets[start : start + step]
        copies = np.tile(X_held, (len(batch), repeats, 1, 1))
        for copies_of_set, columns in zip(copies, batch, strict=True):
            for copy in copies_of_set:
                copy[:, columns] = X[rng.choice(len(X), (len(held), 1), False), columns]
        shuffled.append(balanced(copies).mean(axis=1))

    known = np.isin(y_held, forest.classes_)  # a whole class can fall in one fold
    gini = held_out_importance(forest, X_held[known], y_held[known]) if known.any() else 0
    intact = float(balanced(X_held))
    return Fold(
        correct=int((forest.predict(X_held) == y_held).sum()),
        lead=round(intact - weights.sum() / classes, 12),
        impurity=importance(forest).to_numpy(),
        held_out=np.zeros(X.shape[1]) + np.asarray(gini),
        permutation=(intact - np.concatenate(shuffled)).round(12),
    )


def standard_error(runs: np.ndarray) -> Any:
    return runs.std(axis=0, ddof=1) / np.sqrt(len(runs))


def beats_guess(folds: list[Fold]) -> bool:
    lead = np.array([fold.lead for fold in folds])
    return bool(lead.mean() > MARGIN * standard_error(lead))


def summarise(folds: list[Fold], names: pd.Index) -> pd.DataFrame:
    """Each measure's mean over the folds, its standard error, and the verdict."""
    table = pd.DataFrame(index=names)
    for measure in "impurity", "held_out", "permutation":
        runs = np.array([getattr(fold, measure)[: len(names)] for fold in folds])
        table[measure], table[f"{measure}_se"] = runs.mean(axis=0), standard_error(runs)

    means = table[["held_out", "permutation"]].to_numpy()
    errors = table[["held_out_se", "permutation_se"]].to_numpy()
    is_clear = means > MARGIN * errors
    is_supported, is_hinted = is_clear.all(axis=1) & beats_guess(folds), is_clear.any(axis=1)
    table["verdict"] = np.select([is_supported, is_hinted], VERDICTS[:2], VERDICTS[2])
    return table
