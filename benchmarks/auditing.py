"""How fast `audit` is, and how often it is right about tables whose truth is known."""

from functools import partial
from itertools import product
from time import process_time
from typing import Any

import audit_tables
import numpy as np
import pandas as pd
from forests import peak_megabytes
from sklearn import ensemble
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.tree import DecisionTreeRegressor
from tables import passengers
from timing import judge, medians

from helpers.datasets import TITANIC
from helpers.permutation import shuffle_within
from treekit import audit, read_table
from treekit.auditing.forest import columns_offered
from treekit.auditing.prepare import find_columns, prepare
from treekit.auditing.sizes import NoSize, size_between
from treekit.auditing.structure import doubts

SEEDS = range(40)
TARGETS = {"classes": False, "numbers": True}


def with_scikit_learn(table: pd.DataFrame, target: str) -> None:
    """The audit's forests, folds and shuffles. It lacks held-out impurity and the findings."""
    y, rest = table[target].to_numpy(), table.drop(columns=target)
    X = np.column_stack([pd.factorize(rest[name], sort=True)[0] for name in rest]).astype(float)
    kind, split, scoring = ensemble.RandomForestClassifier, StratifiedKFold, "neg_brier_score"
    if y.dtype.kind == "f":
        kind, split, scoring = ensemble.RandomForestRegressor, KFold, "neg_root_mean_squared_error"
    forest = kind(50, min_samples_leaf=5, max_features=columns_offered(X.shape[1]), random_state=0)
    rng, leaves = np.random.default_rng(0), []
    for column in range(X.shape[1]):
        others, tree = np.delete(X, column, axis=1), DecisionTreeRegressor(min_samples_leaf=10)
        leaves.append(tree.fit(others, X[:, column]).apply(others))
    for training, held in split(10, shuffle=True, random_state=0).split(X, y):
        _ = forest.fit(X[training], y[training]).feature_importances_
        permutation_importance(forest, X[held], y[held], scoring=scoring, n_repeats=10)
        for column, alike in enumerate(leaves):  # the ten conditional shuffles, in one call
            rows = np.tile(held, 10)
            donors = np.concatenate([shuffle_within(alike, rng)[held] for _ in range(10)])
            shuffled = X[rows]
            shuffled[:, column] = X[donors, column]
            get_scorer(scoring)(forest, shuffled, y[rows])


def audit_and_display(table: pd.DataFrame, target: str = "Survived") -> None:
    audit(table, target, progress=False)._repr_html_()


def auditing() -> bool:
    met = []
    for name, table, target in (
        ("Titanic", read_table(TITANIC), "Survived"),
        ("numbers", audit_tables.independent(0, numeric=True), "y"),
    ):
        ours, theirs = (partial(f, table, target) for f in (audit_and_display, with_scikit_learn))
        seconds = medians({"ours": ours, "theirs": theirs}, clock=process_time)
        met.append(judge(f"audit / scikit-learn, {name}", seconds["ours"], seconds["theirs"], 0.5))

    jobs = {
        "small": partial(audit_and_display, passengers(891)),
        "large": partial(audit_and_display, passengers(8910)),
    }
    seconds = medians(jobs, clock=process_time)
    memory = {size: peak_megabytes(job) for size, job in jobs.items()}
    met += [
        judge("audit, ten times the rows: seconds", seconds["large"], seconds["small"], 15),
        judge("audit, ten times the rows: MB", memory["large"], memory["small"], 10),
    ]
    return all(met)


def _verdicts(make: Any, numeric: bool, **options: Any) -> pd.DataFrame:
    reports = (
        audit(make(seed, numeric), "y", random_state=seed, progress=False, **options)
        for seed in SEEDS
    )
    return pd.concat(report.table[["verdict", "adds"]] == "supported" for report in reports)


def _warned(make: Any, numeric: bool, about: str = "") -> int:
    """How many of the tables get a question about groups or time that has `about` in it."""
    count = 0
    for seed in SEEDS:
        table = make(seed, numeric)
        columns = find_columns(table, "y", groups="shop" if "shop" in table else None)
        problem = prepare(table, columns, None, len(table), np.random.default_rng(seed))
        count += any(about in str(doubt.question) for doubt in doubts(problem) if doubt)
    return count


# For columns of each role: the verdict counted, its target rate, and whether that is a minimum.
RATES = {
    "noise": ("verdict", 0.05, False),
    "stand-in": ("adds", 0.1, False),
    "plain cause": ("adds", 0.8, True),
    "faint cause": ("verdict", 0.75, True),
    "shadowed cause": ("adds", 0, True),  # for the record
}


def _fainter() -> None:
    """For the record: an effect on a rare class that is smaller than a report says it can show."""
    for name, model in ("forest", None), ("logistic regression", LogisticRegression()):
        found = _verdicts(partial(audit_tables.faint, z=5), False, model=model)["verdict"]
        for role in "faint cause", "noise":
            hits = found[found.index.str.startswith(role)]
            judge(f"z of 5, {name}: {role}, verdict", hits.sum(), len(hits), 0, at_least=True)


def verdicts() -> bool:
    met = []
    for word, numeric in TARGETS.items():
        boosted = ensemble.HistGradientBoostingClassifier(max_iter=30)
        if numeric:
            boosted = ensemble.HistGradientBoostingRegressor(max_iter=30)
        kinds: dict[str, tuple[Any, dict[str, Any]]] = {
            "independent": (audit_tables.independent, {}),
            "nothing": (audit_tables.nothing, {}),
            "patients": (audit_tables.patients, {"groups": "patient_id"}),
            "drift": (audit_tables.drift, {"time": "date"}),
            "strong drift": (audit_tables.strong_drift, {"time": "date"}),
            "panel": (audit_tables.panel, {"groups": "shop", "time": "week"}),
            "faint": (audit_tables.faint, {}),
            "boosted drift": (audit_tables.drift, {"time": "date", "model": boosted}),
        }
        for kind, (make, options) in kinds.items():
            found = _verdicts(make, numeric, **options)
            for role, (column, rate, at_least) in RATES.items():
                if len(hits := found[column][found.index.str.startswith(role)]):
                    name = f"{word}, {kind}: {role}, {column}"
                    met.append(judge(name, hits.sum(), len(hits), rate, at_least))
    _fainter()
    return all(met)


def questions() -> bool:
    met = []
    for word, numeric in TARGETS.items():
        for make in audit_tables.independent, audit_tables.faint, audit_tables.lookalikes:
            name = f"{word}, {make.__name__}: false question"
            met.append(judge(name, _warned(make, numeric), len(SEEDS), 0.05))
        for maker, call in (
            (audit_tables.patients, 'groups="patient_id"'),
            (audit_tables.drift, 'time="date"'),
            (audit_tables.counted_days, 'time="x"'),
            (audit_tables.shops, "time="),
        ):
            name = f"{word}, {maker.__name__}: told {call}"
            met.append(judge(name, _warned(maker, numeric, call), len(SEEDS), 0.95, at_least=True))
    return all(met)


def _size(table: pd.DataFrame, options: dict[str, Any], *change: Any) -> pd.Series:
    """`report.size`, with no forest. A refusal counts as an interval that misses."""
    columns = find_columns(table, "y", **options)
    problem = prepare(table, columns, None, len(table), np.random.default_rng(0))
    try:
        return size_between(problem, change[0], change[1], change[2], options["holding"])
    except NoSize:
        return pd.Series(np.nan, ["size", "low", "high"])


def sizes() -> bool:
    met = []
    for (word, numeric), kind in product(TARGETS.items(), audit_tables.KINDS):
        found = []
        for seed in SEEDS:
            table, options, planted = audit_tables.planted(kind, seed, numeric)
            for change, truth in planted.items():
                found.append(
                    {"column": change[0], "truth": truth, **_size(table, options, *change)}
                )
        for column, runs in pd.DataFrame(found).groupby("column"):
            name, held = (
                f"{word}, {kind}, {column}",
                runs["truth"].between(runs["low"], runs["high"]),
            )
            size, truth = runs.dropna()[["size", "truth"]].mean()
            met.append(judge(f"{name}: size is off by", abs(size - truth), truth, 0.1))
            met.append(judge(f"{name}: covered", held.sum(), len(held), 0.85, at_least=True))
    return all(met)
