"""The sentences that open a report, and the one that says how it was made."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from treekit._names import listed
from treekit.auditing.forest import Model
from treekit.auditing.measure import Fold
from treekit.auditing.prepare import Problem
from treekit.auditing.verdicts import STRONG, SUPPORTED, UNCLEAR

MOST_FINDINGS = 5


def answer(problem: Problem, table: pd.DataFrame, is_in_doubt: bool) -> str:
    names = _names(problem, table.index[table["verdict"] == SUPPORTED].tolist())
    count, target = (table["verdict"] == SUPPORTED).sum(), problem.target
    if not count:
        return f"No column is supported as a predictor of {target!r}."
    if is_in_doubt:
        return f"{names} {'seems' if count == 1 else 'seem'} to predict {target!r}."
    role = "a predictor" if count == 1 else "predictors"
    return f"The evidence supports {names} as {role} of {target!r}."


def leaders(
    problem: Problem, table: pd.DataFrame, followers: dict[int, list[int]], marks: list[Any]
) -> list[int]:
    """The columns that get a sentence and a figure. Unclear ones do if little else does.

    IDs do not, nor the columns that are named in `marks`, which only tell rows apart.
    """
    spare = {column for columns in followers.values() for column in columns}
    spare |= {n for n, feature in enumerate(problem.features) if feature.name in marks}
    ranked = [c for c in table.index if c not in spare and not problem.features[c].looks_like_id]
    clear, unclear = ([c for c in ranked if table["verdict"][c] == v] for v in (SUPPORTED, UNCLEAR))
    return (clear + unclear[: max(0, 2 - len(clear))])[:MOST_FINDINGS]


def about_stand_ins(
    problem: Problem, table: pd.DataFrame, followers: dict[int, list[int]]
) -> Iterator[str]:
    least = table["permutation"] - STRONG * table["permutation_se"]
    for leader, columns in followers.items():
        name = _names(problem, [leader])
        if (
            table["adds"][leader] == SUPPORTED
            or least[leader] > table["permutation"][columns].max()
        ):
            seem, go, was = "seems", "it goes", "was"
            if len(columns) > 1:
                seem, go, was = "seem", "they go", "were"
            yield (
                f"{_names(problem, columns)} {seem} to stand in for {name}: {go} with {name}, and "
                f"{was} not shown to add anything, given the other columns."
            )
        else:
            yield (
                f"{_names(problem, [leader, *columns])} overlap, and stand in for one another. "
                "None was shown to add anything to the rest, so keep at least one."
            )


def method(problem: Problem, model: Model, folds: Sequence[Fold], seed: int) -> str:
    asked, count = problem.columns, len(folds)
    how = f"cross-validated in {count} folds"
    if problem.times is not None:
        how = f"judged on each of {count} periods of {asked.time!r}, after fitting to earlier rows"
    kept = "" if asked.groups is None else f", keeping each {asked.groups!r} together"
    return f"{model.description} was {how}{kept}. The seed was {seed}."


def _names(problem: Problem, columns: list[int]) -> str:
    return listed((problem.features[column].name for column in columns), limit=12)
