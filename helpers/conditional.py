"""Conditional permutation: shuffle a column only among rows that are alike in the others.

The idea is Strobl and others' (BMC Bioinformatics 9:307), in the form of Molnar and others
(arXiv 2006.04628). Chapter 9 works it by hand.
"""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import check_scoring
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from helpers._arguments import require_whole_number
from helpers._rows import targets_of


def conditional_importance(
    model: Any, X: Any, y: Any, scoring: Any = None, *, n_repeats: int = 5, random_state: int = 0
) -> "pd.Series[float]":
    """What each column adds, given the others, to any fitted model's score on held-out rows.

    `scoring` is as in scikit-learn. By default the result is the rise in squared error, which
    for classes is that of the predicted probabilities: the Brier score.
    """
    require_whole_number(n_repeats, 1, "n_repeats", or_none=False)
    if hasattr(X, "toarray") or np.ndim(X) != 2 or len(X) < 20:
        raise ValueError("X must be a table of at least 20 rows. If it is sparse, use X.toarray().")
    table, targets = pd.DataFrame(X, columns=getattr(X, "columns", None)), targets_of(model, X, y)
    own = [str(name).replace(" ", "_") for name in table]  # LightGBM would take any order
    fitted = [str(name).replace(" ", "_") for name in getattr(model, "feature_names_in_", own)]
    if own != fitted and sorted(own) == sorted(fitted) and hasattr(X, "columns"):
        raise ValueError("X must have its columns in the same order as in fit, so reorder them.")
    if scoring is None and hasattr(model, "classes_") and not hasattr(model, "predict_proba"):
        model = CalibratedClassifierCV(FrozenEstimator(model), cv=2).fit(X, y)

    def score(rows: pd.DataFrame) -> float:
        given = rows if hasattr(X, "columns") else rows.to_numpy()
        if scoring is None:
            return -_squared_error(model, given, targets)
        return float(check_scoring(model, scoring)(model, given, y))

    intact, rng, falls = score(table), np.random.default_rng(random_state), []
    for column, groups in enumerate(alike_rows(table)):
        shuffled, scores = table.copy(), []
        for _ in range(n_repeats):
            shuffled.isetitem(column, table.iloc[shuffle_within(groups, rng), column].array)
            scores.append(intact - score(shuffled))
        falls.append(np.mean(scores))
    names = X.columns if hasattr(X, "columns") else [f"x{column}" for column in table]
    return pd.Series(falls, index=names, name="conditional")


def alike_rows(table: pd.DataFrame) -> list[np.ndarray]:
    """For each column, each row's leaf in a tree that predicts that column from the others."""
    # As ranks, dates, text, gaps and outliers need no further care.
    is_ordered = [dtype.kind in "biufmM" for dtype in table.infer_objects().dtypes]
    ranks = [pd.factorize(table.iloc[:, n], sort=sort)[0] for n, sort in enumerate(is_ordered)]
    codes, groups = np.column_stack(ranks), []
    for column in range(len(ranks)):
        others, target, kind = codes.copy(), codes[:, column], DecisionTreeRegressor
        others[:, column] = 0
        if not is_ordered[column]:  # to bound the memory, the rarest labels count as one
            common = pd.Series(target).value_counts().index[: min(100, len(table) // 10)]
            target, kind = common.get_indexer(pd.Index(target)), DecisionTreeClassifier
        groups.append(kind(min_samples_leaf=10, random_state=0).fit(others, target).apply(others))
    return groups


def shuffle_within(groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A random order of the rows in which each takes the place of one from its own group."""
    order = np.empty(len(groups), dtype=int)
    order[np.argsort(groups, kind="stable")] = np.lexsort([rng.random(len(groups)), groups])
    return order


def _squared_error(model: Any, X: Any, targets: np.ndarray) -> float:
    if not hasattr(model, "classes_"):
        return float(np.mean((np.ravel(model.predict(X)) - targets) ** 2))
    p = model.predict_proba(X)
    errors = p - (targets[:, None] == np.arange(p.shape[1]))
    # As in scikit-learn, two classes count as one probability.
    return float(np.sum(errors**2) / len(p) / (2 if p.shape[1] == 2 else 1))
