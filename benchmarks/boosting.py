"""Held-out gain against permutation, numeric targets against classes, and ten times the rows.

All times are CPU seconds on one thread.
"""

from collections.abc import Callable
from functools import partial
from time import process_time
from typing import Any

import numpy as np
from forests import peak_megabytes
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import ensemble
from sklearn.inspection import permutation_importance
from sklearn.metrics import roc_auc_score
from timing import judge, medians
from xgboost import XGBClassifier, XGBRegressor

from helpers import conditional_importance, held_out_importance, oob_importance

FEATURES, TREES = 50, 200
# For each library: a classifier, a regressor, and their settings.
MODELS: dict[str, tuple[Any, Any, dict[str, Any]]] = {
    "XGBoost": (XGBClassifier, XGBRegressor, {"n_estimators": TREES, "n_jobs": 1}),
    "LightGBM": (
        LGBMClassifier,
        LGBMRegressor,
        {"n_estimators": TREES, "n_jobs": 1, "verbose": -1},
    ),
    "scikit-learn": (
        ensemble.GradientBoostingClassifier,
        ensemble.GradientBoostingRegressor,
        {"n_estimators": TREES, "max_features": "sqrt"},
    ),
    "forest": (
        ensemble.RandomForestClassifier,
        ensemble.RandomForestRegressor,
        {"n_estimators": 10, "max_features": "sqrt"},
    ),
}
BOOSTED = ["XGBoost", "LightGBM", "scikit-learn"]
IS_CAUSE = np.isin(np.arange(FEATURES), [0, 2, 4, 6, 8, 20, 30, 40])


def table(rows: int, is_numeric: bool, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Column j has j + 2 values. Eight columns, from strong to faint, set the target."""
    rng = np.random.default_rng(seed)
    X = rng.integers(np.arange(FEATURES) + 2, size=(rows, FEATURES)) / (np.arange(FEATURES) + 1)
    y = (X[:, IS_CAUSE] - 0.5) @ np.geomspace(2, 0.5, 8) + rng.normal(size=rows)
    return X, y if is_numeric else (y > 0).astype(int)


def fitted(name: str, rows: int, is_numeric: bool, seed: int = 0) -> Any:
    classifier, regressor, settings = MODELS[name]
    model = (regressor if is_numeric else classifier)(random_state=seed, **settings)
    return model.fit(*table(rows, is_numeric, seed))


def permuted(model: Any, X: np.ndarray, y: np.ndarray) -> Any:
    scoring = "neg_brier_score" if hasattr(model, "classes_") else "neg_mean_squared_error"
    result = permutation_importance(model, X, y, scoring=scoring, n_repeats=5, random_state=0)
    return result.importances_mean


def against_permutation() -> bool:
    met, held_out = [], table(5000, False, seed=100)
    for name in BOOSTED:
        model = fitted(name, 5000, False)
        methods: dict[str, Any] = {"ours": held_out_importance, "theirs": permuted}
        jobs = {key: partial(method, model, *held_out) for key, method in methods.items()}
        seconds = medians(jobs, clock=process_time)
        label = f"permutation / held-out gain, {name}"
        met.append(judge(label, seconds["theirs"], seconds["ours"], 20, at_least=True))
    return all(met)


def ranking() -> bool:
    """The chance that a cause outranks a noise column, on five tables of each kind of target."""
    met = []
    for name in BOOSTED:
        areas = []
        for seed in range(10):
            model, held_out = fitted(name, 1000, seed < 5, seed), table(1000, seed < 5, 100 + seed)
            scores = held_out_importance(model, *held_out), permuted(model, *held_out)
            areas.append([roc_auc_score(IS_CAUSE, score) for score in scores])
        ours, theirs = np.mean(areas, axis=0)
        met.append(judge(f"AUC, gain / permutation, {name}", ours, theirs, 1, at_least=True))
    return all(met)


def job(name: str, rows: int, is_numeric: bool) -> Callable[[], object]:
    """Score `rows` rows: a forest's own, out of bag, or new ones for a boosted model."""
    if name == "forest":
        return partial(oob_importance, fitted(name, rows, is_numeric), *table(rows, is_numeric, 0))
    model = fitted(name, 5000, is_numeric)
    return partial(held_out_importance, model, *table(rows, is_numeric, 100))


def numeric_targets() -> bool:
    met = []
    for name in MODELS:
        jobs = {"number": job(name, 20_000, True), "class": job(name, 20_000, False)}
        seconds = medians(jobs, rounds=7, clock=process_time)
        label = f"regression / classification, {name}"
        met.append(judge(label, seconds["number"], seconds["class"], 2))
    return all(met)


def scaling() -> bool:
    sizes = {"small": 10_000, "large": 100_000}
    cases = {name: {size: job(name, n, True) for size, n in sizes.items()} for name in MODELS}
    X, y = table(sizes["large"], True, 100)
    tree = XGBRegressor(n_estimators=10, n_jobs=1).fit(X[:5000, :5], y[:5000])
    cases["conditional"] = {
        size: partial(conditional_importance, tree, X[-n:, :5], y[-n:]) for size, n in sizes.items()
    }
    met = []
    for name, jobs in cases.items():
        seconds = medians(jobs, clock=process_time)
        memory = {size: peak_megabytes(each) for size, each in jobs.items()}
        for unit, used, target in ("seconds", seconds, 15), ("MB", memory, 12):
            label = f"{name}, ten times the rows: {unit}"
            met.append(judge(label, used["large"], used["small"], target))
    return all(met)
