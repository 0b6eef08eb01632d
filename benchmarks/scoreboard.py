"""Chapter 15's scoreboard on more tables and on a forest, and what its methods cost.

The traps, the methods and the rule are the chapter's own code.
"""

import time
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import nbformat
import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from timing import medians

import helpers

CHAPTER = Path(__file__).parents[1] / "notebooks" / "15-scoreboard.ipynb"
TABLES, FOREST_TABLES = 50, 20
SEEDS = range(100, 1000)  # the chapter's seeds are below 100
FOREST = RandomForestClassifier(50, min_samples_leaf=5)
FOREST_TRAPS = ["a stand-in", "… the latest held out"]


def definitions(**changed: Any) -> SimpleNamespace:
    """What the cells tagged `scoreboard` define, with some names given other values."""
    names: dict[str, Any] = {}
    for cell in nbformat.read(CHAPTER, 4).cells:
        if "scoreboard" in cell.metadata.get("tags", []):
            exec(cell.source, names)
    names.update(changed)
    return SimpleNamespace(**names)


def forest_shap(model: Any, X: pd.DataFrame) -> Any:
    import shap  # type: ignore[import-untyped]

    return np.abs(shap.TreeExplainer(model).shap_values(X)[:, :, 1]).mean(axis=0)


def board(book: SimpleNamespace, traps: list[str], tables: int) -> pd.DataFrame:
    """How often each method is fooled, and in how many further tables the model lost to a guess."""
    lines = {}
    for name in traps:
        trap, shuffle = book.TRAPS[name]
        runs = book.trials(trap, tables, SEEDS, shuffle=shuffle)
        lines[name] = pd.DataFrame(map(book.fooled, runs.values())).sum()
        lines[name]["set aside"] = SEEDS.index(max(runs)) + 1 - len(runs)
    return pd.DataFrame(lines).T


def milliseconds(book: SimpleNamespace, columns: int) -> dict[str, int]:
    """Each method's CPU time, on the table with no trap widened by columns of random numbers."""
    import shap

    rng = np.random.default_rng(0)
    X, y = book.no_trap(rng)
    X = X.join(pd.DataFrame(rng.normal(size=(len(X), columns - 3))).add_prefix("Noise"))
    X_train, X_held, y_train, y_held = X[:700], X[700:], y[:700], y[700:]
    model, held = clone(book.MODEL).fit(X_train, y_train), (X_held, y_held)

    def loss_shap() -> Any:  # the chapter's form lists every order, which 50 columns rule out
        return shap.TreeExplainer(model, X_held, model_output="log_loss").shap_values(*held)

    jobs: dict[str, Callable[[], object]] = {
        "mean |SHAP|": lambda: book.mean_shap(model, X_held),
        "permutation": lambda: book.permuted(model, *held),
        "loss SHAP": loss_shap,
        "held-out covariance": lambda: helpers.held_out_covariance(model, *held),
        "drop-column": lambda: book.dropped(model, X_train, X_held, y_train, y_held),
        "conditional": lambda: helpers.conditional_importance(
            model, *held, n_repeats=3, X_train=X_train
        ),
    }
    seconds = medians(jobs, clock=time.process_time)
    return {name: round(1000 * each) for name, each in seconds.items()}


def longer_run() -> bool:
    """Print the counts and the costs. The target is that no method is safe from every trap."""
    book, start = definitions(), time.process_time()
    counts = board(book, list(book.TRAPS), TABLES)
    print(f"Times fooled in {TABLES} tables", counts.to_string(), sep="\n", flush=True)

    forest = board(definitions(MODEL=FOREST, mean_shap=forest_shap), FOREST_TRAPS, FOREST_TABLES)
    forest = forest.rename(columns={"gain": "impurity"})
    print(f"For a forest, in {FOREST_TABLES}", forest.to_string(), sep="\n", flush=True)

    costs = pd.DataFrame({f"{n} columns": milliseconds(book, n) for n in (4, 50)})
    print("Milliseconds of CPU", costs.T.to_string(), sep="\n")
    print(f"{time.process_time() - start:.0f} s of CPU in all", flush=True)
    return bool((counts.drop(index="a leak", columns="set aside").max() > TABLES / 2).all())
