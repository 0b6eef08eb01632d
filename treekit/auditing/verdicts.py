"""Pool the folds' scores, and judge each column."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats  # type: ignore[import-untyped, unused-ignore]

from treekit.auditing.folds import FOLDS
from treekit.auditing.measure import Fold
from treekit.auditing.related import Relations
from treekit.auditing.words import MEASURE_NAMES

STRONG, WEAK = 2.0, 1.5  # standard errors above zero
SUPPORTED, UNCLEAR, NO_EVIDENCE = VERDICTS = "supported", "unclear", "no evidence"
CLOSE, RELATED = 0.5, 0.4  # strengths of the relation between a stand-in and its column


def mean_and_error(runs: Any, folds: Sequence[Fold]) -> tuple[Any, Any]:
    """The mean of a score for each fold, and its standard error.

    The folds share training rows, so they agree more than fresh tables would. Adding `overlap`
    allows for that (Nadeau and Bengio, Machine Learning 52:239).
    """
    overlap = sum(len(fold.held) for fold in folds) / sum(len(fold.training) for fold in folds)
    spread = np.std(runs, axis=0, ddof=1)
    return np.mean(runs, axis=0), spread * np.sqrt(1 / len(folds) + overlap)


def lines(folds: Sequence[Fold]) -> tuple[float, float]:
    """STRONG and WEAK, raised by Student's t if there are too few folds to know the error well."""
    strong, weak = stats.t.isf(stats.t.sf([STRONG, WEAK], FOLDS - 1), len(folds) - 1).round(1)
    return float(strong), float(weak)


def beats_guess(folds: Sequence[Fold]) -> bool:
    lead, error = mean_and_error([fold.lead for fold in folds], folds)
    return bool(lead > lines(folds)[1] * error)


def judge(folds: Sequence[Fold], voters: list[str]) -> pd.DataFrame:
    """A row for each feature, by position: the measures that every fold gave, and two verdicts."""
    table = pd.DataFrame()
    for measure in MEASURE_NAMES:
        if all(measure in fold.scores for fold in folds):
            runs = [fold.scores[measure] for fold in folds]
            table[measure], table[f"{measure}_se"] = mean_and_error(runs, folds)

    def levels(measures: list[str]) -> np.ndarray:
        strong, weak = lines(folds)
        means = table[measures].to_numpy()
        errors = table[[f"{measure}_se" for measure in measures]].to_numpy()
        ratios = means / np.maximum(errors, 1e-9 * np.abs(means) + 1e-300)
        is_clear = (ratios > 0).all(axis=1) & (ratios.mean(axis=1) > strong) & beats_guess(folds)
        return np.select([is_clear, (ratios > weak).any(axis=1)], [0, 1], 2)

    verdict = levels(voters)
    adds = np.maximum(verdict, levels(["conditional"]))  # to add, a column must predict
    table["adds"], table["verdict"] = np.take(VERDICTS, adds), np.take(VERDICTS, verdict)
    return table.iloc[np.lexsort([-table[voters[0]], adds > 0, verdict])]


def stand_ins(table: pd.DataFrame, related: Relations) -> dict[int, list[int]]:
    """For each supported column, any related columns that were not shown to add to it."""
    found: dict[int, list[int]] = {}
    leaders: list[int] = []
    supported = table.index[table["verdict"] == SUPPORTED]
    for column in table.index[table["verdict"] != NO_EVIDENCE]:  # the best come first
        strength, adds = related.strength[column], table["adds"][column]
        if leaders and adds != SUPPORTED and column in related.alike:
            leader = leaders[strength[leaders].argmax()]
            # A loose relation counts only if nothing else explains why the column adds nothing.
            is_only = (
                column in supported
                and adds == NO_EVIDENCE
                and strength[leader] == strength[supported].max()
                and table["permutation"][leader] > table["permutation"][column]
            )
            if strength[leader] >= (RELATED if is_only else CLOSE):
                found.setdefault(leader, []).append(column)
                continue
        if column in supported:
            leaders.append(column)
    return found
