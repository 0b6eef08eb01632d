"""`audit`: its steps, in order."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from helpers._arguments import require_whole_number
from treekit.auditing import measure, pitfalls
from treekit.auditing.dependence import dependence
from treekit.auditing.measure import VERDICTS, Partition
from treekit.auditing.prepare import prepare
from treekit.auditing.report import Report, Setting

CURVES = 4
LONG_RUN = 30_000  # cells. Going by size, and not by the clock, keeps a notebook's output the same


def audit(
    table: pd.DataFrame,
    target: Any,
    features: Iterable[Any] | None = None,
    *,
    groups: Any = None,
    max_rows: int = 20_000,
    random_state: int = 0,
) -> Report:
    """Which columns of `table` help a random forest to predict the class in column `target`?

    The report displays itself, and has `.table`, `.warnings` and `.save(path)`.

    features: the columns to judge. By default, all the others.
    groups: a column, such as a patient's ID, whose equal values are held out together.
    max_rows: a longer table is sampled down to this many rows.
    random_state: the seed for everything that is left to chance.
    """
    for argument, value, least in ("max_rows", max_rows, 100), ("random_state", random_state, 0):
        require_whole_number(value, least, argument, or_none=False)
    rng = np.random.default_rng(random_state)
    problem = prepare(table, target, features, groups, max_rows, rng)
    X, y = problem.X, problem.y

    copies = pitfalls.near_copies(problem)
    sets = [[column] for column in range(X.shape[1])] + copies
    parts = measure.partitions(y, problem.groups, int(rng.integers(2**31)))
    steps = _with_progress(parts) if X.size >= LONG_RUN or len(X) >= LONG_RUN / 10 else parts
    folds = [measure.score_fold(X, y, part, len(parts), sets, rng) for part in steps]

    used = [feature.name for feature in problem.features]
    scores = measure.summarise(folds, _index(used)).reindex(_index(problem.names))
    scores = scores.fillna({"verdict": VERDICTS[-1]}).fillna(0.0)  # columns that no split can use
    scores = scores.iloc[np.lexsort([-scores["held_out"], scores["verdict"].map(VERDICTS.index)])]

    warnings = [
        *pitfalls.weak_test(problem, folds, rng),
        *pitfalls.giveaways(problem, parts, folds),
        *pitfalls.identifiers(problem),
        *pitfalls.shared_credit(problem, copies, folds),
        *problem.warnings,
    ]
    forest = measure.fit_forest(X, y, np.arange(len(y)), rng)
    leaders = [used.index(name) for name in scores.index[scores["verdict"] != VERDICTS[-1]]]
    leaders = [column for column in leaders if not problem.features[column].looks_like_id]
    curves = [dependence(forest, problem, column, rng) for column in leaders[:CURVES]]
    setting = Setting.of(problem, folds, forest.min_samples_leaf, random_state)
    return Report(scores, warnings, setting, curves)


def _index(names: list[Any]) -> pd.Index:
    index: pd.Index = pd.Index(names, tupleize_cols=False)
    return index


def _with_progress(parts: list[Partition]) -> Iterator[Partition]:
    for number, part in enumerate(parts, start=1):
        print(f"\rAuditing: fold {number} of {len(parts)}", end="", file=sys.stderr, flush=True)
        yield part
    print(file=sys.stderr)
