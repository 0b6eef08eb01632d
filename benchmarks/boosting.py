"""Held-out scores against permutation, numeric targets against classes, and ten times the rows.

All times are CPU seconds on one thread.
"""

from collections.abc import Callable
from functools import partial
from time import process_time
from typing import Any

import numpy as np
import pandas as pd
from forests import peak_megabytes
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import ensemble
from sklearn.inspection import permutation_importance
from sklearn.metrics import roc_auc_score
from timing import judge, medians
from xgboost import DMatrix, XGBClassifier, XGBRegressor

from helpers import (
    conditional_importance,
    held_out_covariance,
    held_out_importance,
    importance,
    oob_importance,
)

FEATURES, NOISE_COLUMNS = 50, 400
AUC_MARGIN = 0.01  # how far held-out covariance's AUC may lie below permutation's
# For each library: a classifier, a regressor, and settings that leave the model as by default.
MODELS: dict[str, tuple[Any, Any, dict[str, Any]]] = {
    "XGBoost": (XGBClassifier, XGBRegressor, {"n_jobs": 1}),
    "LightGBM": (LGBMClassifier, LGBMRegressor, {"n_jobs": 1, "verbose": -1}),
    "GradientBoosting": (
        ensemble.GradientBoostingClassifier,
        ensemble.GradientBoostingRegressor,
        {},
    ),
    "HistGradientBoosting": (
        ensemble.HistGradientBoostingClassifier,
        ensemble.HistGradientBoostingRegressor,
        {},
    ),
    "forest": (ensemble.RandomForestClassifier, ensemble.RandomForestRegressor, {}),
}
IS_CAUSE = np.isin(np.arange(FEATURES), [0, 2, 4, 6, 8, 20, 30, 40])


def table(rows: int, is_numeric: bool, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Column j has j + 2 values. Eight columns, from strong to faint, set the target."""
    rng = np.random.default_rng(seed)
    X = rng.integers(np.arange(FEATURES) + 2, size=(rows, FEATURES)) / (np.arange(FEATURES) + 1)
    y = (X[:, IS_CAUSE] - 0.5) @ np.geomspace(2, 0.5, 8) + rng.normal(size=rows)
    return X, y if is_numeric else (y > 0).astype(int)


def fitted(name: str, rows: int, is_numeric: bool, seed: int = 0, **changes: Any) -> Any:
    classifier, regressor, settings = MODELS[name]
    model = (regressor if is_numeric else classifier)(random_state=seed, **settings, **changes)
    return model.fit(*table(rows, is_numeric, seed))


def permuted(model: Any, X: np.ndarray, y: np.ndarray) -> Any:
    scoring = "neg_brier_score" if hasattr(model, "classes_") else "neg_mean_squared_error"
    result = permutation_importance(model, X, y, scoring=scoring, n_repeats=5, random_state=0)
    return result.importances_mean


def against_permutation() -> bool:
    met, held_out = [], table(5000, False, seed=100)
    for name in MODELS:
        model = fitted(name, 5000, False)
        jobs = {
            "covariance": partial(held_out_covariance, model, *held_out),
            "with errors": partial(held_out_covariance, model, *held_out, se=True),
            "permutation": partial(permuted, model, *held_out),
        }
        seconds = medians(jobs, clock=process_time)
        for ours, target in ("covariance", 20), ("with errors", 10):
            label = f"permutation / {ours}, {name}"
            met.append(judge(label, seconds["permutation"], seconds[ours], target, at_least=True))
    return all(met)


def noise() -> bool:
    """Score over standard error for the noise columns of ten tables."""
    met = []
    for name in MODELS:
        for is_numeric in False, True:
            ratios: list[float] = []
            for seed in range(10):
                model, held_out = (
                    fitted(name, 1000, is_numeric, seed),
                    table(1000, is_numeric, 100 + seed),
                )
                found = held_out_covariance(model, *held_out, se=True)[~IS_CAUSE]
                ratios += list(
                    (found["score"] / found["se"]).fillna(0)
                )  # 0 / 0 if it is never used
            z = np.array(ratios[:NOISE_COLUMNS])
            label = f"{name}, {'a number' if is_numeric else 'classes'}"
            print(f"{label}: mean {z.mean():.2f}, standard deviation {z.std():.2f}")
            met.append(judge(f"{label}: |mean|", abs(z.mean()), 1, 0.15))
            met.append(judge(f"{label}: above 2", (z > 2).sum(), len(z), 0.05))
    return all(met)


def every_score(name: str, model: Any, X: np.ndarray, y: np.ndarray) -> dict[str, Any]:
    """Each method's scores. scikit-learn has no SHAP values, and one of its models no gain."""
    scores = {
        "held-out covariance": held_out_covariance(model, X, y),
        "permutation": permuted(model, X, y),
    }
    if name != "HistGradientBoosting":
        scores["training gain"] = importance(model)
    if name == "XGBoost":
        shap = model.get_booster().predict(DMatrix(X), pred_contribs=True)
    elif name == "LightGBM":
        shap = model.predict(X, pred_contrib=True)
    else:
        return scores
    return scores | {"mean |SHAP|": np.abs(shap[:, :-1]).mean(axis=0)}


def ranking() -> bool:
    """The chance that a cause outranks a noise column, on five tables of each kind of target."""
    met = []
    for name in MODELS:
        areas = []
        for seed in range(10):
            model, held_out = fitted(name, 1000, seed < 5, seed), table(1000, seed < 5, 100 + seed)
            scores = every_score(name, model, *held_out)
            areas.append({key: roc_auc_score(IS_CAUSE, score) for key, score in scores.items()})
        mean = pd.DataFrame(areas).mean()
        print(f"AUC, {name}:", ", ".join(f"{key} {area:.3f}" for key, area in mean.items()))
        label = f"AUC, covariance / (permutation - {AUC_MARGIN}), {name}"
        ours, bar = mean["held-out covariance"], mean["permutation"] - AUC_MARGIN
        met.append(judge(label, ours, bar, 1, at_least=True))
    return all(met)


def job(name: str, rows: int, is_numeric: bool) -> Callable[[], object]:
    """Score `rows` rows: a forest's own, out of bag, or new ones for a boosted model."""
    if name == "forest":
        forest = fitted(name, rows, is_numeric, n_estimators=10, max_features="sqrt")
        return partial(oob_importance, forest, *table(rows, is_numeric, 0))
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
