"""Judge the columns on held-out rows: as asked, and again under each answer that is still open."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from treekit.auditing import verdicts
from treekit.auditing.families import relations
from treekit.auditing.folds import partitions
from treekit.auditing.forest import Forest
from treekit.auditing.likeness import Doubt
from treekit.auditing.measure import Fold, row_weights, score_fold
from treekit.auditing.own_model import OwnModel
from treekit.auditing.prepare import Columns, Problem, prepare

LONG_RUN = 30_000  # cells. Going by size, and not by the clock, keeps a notebook's output the same
BAR = "{desc} {percentage:3.0f}%|{bar}| {elapsed} so far, about {remaining} left"
CLOCK = ("treekit", "clock")  # a name that no table has


@dataclass(frozen=True)
class Settings:
    model: Any
    numeric: bool | None
    max_rows: int
    seed: int
    progress: bool | None


@dataclass(frozen=True)
class Trial:
    """`table` and `families` are the report's."""

    problem: Problem
    learner: Forest | OwnModel
    folds: list[Fold]
    table: pd.DataFrame
    families: pd.DataFrame


def try_columns(
    table: pd.DataFrame, columns: Columns, settings: Settings, task: str = "Auditing"
) -> Trial:
    from tqdm import tqdm  # type: ignore[import-untyped, unused-ignore]

    rng = np.random.default_rng(settings.seed)
    problem = prepare(table, columns, settings.numeric, settings.max_rows, rng)
    learner = (
        Forest(problem) if settings.model is None else OwnModel(settings.model, table, problem)
    )
    parts = partitions(problem, int(rng.integers(2**31)))
    weights, folds = row_weights(problem, parts), []
    is_long = problem.X.size >= LONG_RUN or len(problem.X) >= LONG_RUN / 10
    is_quiet = not (is_long if settings.progress is None else settings.progress)
    start = f"Preparing {len(problem.features):,} columns"
    with tqdm(desc=start, total=len(parts), bar_format=BAR, smoothing=0, disable=is_quiet) as bar:
        related = relations(problem, rng, lambda done: bar.update(done * len(parts)))
        bar.reset()
        for number, part in enumerate(parts, start=1):
            bar.set_description_str(f"{task}: fold {number} of {len(parts)}")
            fitted = learner.fit(part[0], int(rng.integers(2**31)))
            folds.append(score_fold(problem, related, fitted, part, weights, rng, bar.update))
            bar.n = number
    judged = verdicts.judge(problem, folds, related.families, learner.voters)
    return Trial(problem, learner, folds, *judged)


def under_every_answer(
    table: pd.DataFrame, trial: Trial, doubts: list[Doubt], settings: Settings
) -> Trial:
    """`trial`, with what some answer would not support marked as unclear. No score changes."""
    problem, scores, names = trial.problem, trial.table.copy(), ["verdict", "adds"]
    order = np.argsort(problem.rows)
    table = table.iloc[problem.rows[order]].copy()
    settings = replace(settings, numeric=not problem.classes, max_rows=len(table))
    choices: list[list[dict[str, Any]]] = []
    for doubt in doubts:
        choices.append([{}, {"groups": doubt.column}] if doubt.may_be_groups else [{}])
        if doubt.times is not None:
            table[CLOCK] = doubt.times[order]
            choices[-1].append({"time": CLOCK})
    for answers in product(*choices):
        is_supported = scores[names] == verdicts.SUPPORTED
        if not any(answers) or not is_supported.any(axis=None):
            continue
        # An answer takes its column off the features, unless the caller's model needs it.
        gone = [doubt.column for doubt, answer in zip(doubts, answers, strict=True) if answer]
        kept = [n for n in problem.columns.features if n not in gone or settings.model is not None]
        changes = {option: name for answer in answers for option, name in answer.items()}
        columns = replace(problem.columns, features=kept, **changes)
        try:
            other = try_columns(table, columns, settings, "Trying the other answer").table
        except ValueError:  # under that answer the rows could not be judged at all
            other = scores.iloc[:0]
        is_lost = is_supported & (other[names].reindex(scores.index) != verdicts.SUPPORTED)
        scores[names] = scores[names].mask(is_lost, verdicts.UNCLEAR)
    return replace(trial, table=scores, families=trial.families.assign(verdict=scores["verdict"]))
