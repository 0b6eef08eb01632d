"""Pool the folds' scores, and judge each family and each column."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from treekit.auditing.folds import FOLDS
from treekit.auditing.measure import Fold
from treekit.auditing.prepare import Problem

STRONG, WEAK = 2.0, 1.5  # standard errors above zero
SUPPORTED, UNCLEAR, NO_EVIDENCE, UNTESTED = VERDICTS = (
    "supported",
    "unclear",
    "no evidence",
    "untested",
)
SLOW = 0.5  # of a column's variety, which a shuffle within periods must reach
MEASURES = "impurity", "held_out", "permutation", "conditional"


def mean_and_error(runs: Any, overlap: Any) -> tuple[Any, Any]:
    """The mean of `runs`, which has a row for each fold, and its standard error."""
    return np.mean(runs, axis=0), np.std(runs, axis=0, ddof=1) * np.sqrt(1 / len(runs) + overlap)


def lines(folds: Sequence[Fold]) -> tuple[float, float]:
    """STRONG and WEAK, raised by Student's t if there are too few folds to know the error well."""
    strong, weak = stats.t.isf(stats.t.sf([STRONG, WEAK], FOLDS - 1), len(folds) - 1).round(1)
    return float(strong), float(weak)


def beats_guess(folds: Sequence[Fold]) -> bool:
    overlap = np.mean([fold.overlap.min() for fold in folds])
    lead, error = mean_and_error([fold.lead for fold in folds], overlap)
    return bool(lead > lines(folds)[1] * error)


def levels(measures: list[Any], folds: Sequence[Fold], overlap: np.ndarray) -> np.ndarray:
    """Positions in VERDICTS. Each of `measures`, a shuffle first, has a row for each fold."""
    strong, weak = lines(folds)
    means, errors = mean_and_error(np.stack(measures, axis=-1), overlap[:, np.newaxis])
    ratios = means / np.maximum(errors, 1e-9 * np.abs(means) + 1e-300)
    is_clear = (ratios > 0).all(axis=1) & (ratios[:, 0] > weak) & (ratios.mean(axis=1) > strong)
    return np.select([is_clear & beats_guess(folds), (ratios > weak).any(axis=1)], [0, 1], 2)


def judge(
    problem: Problem, folds: Sequence[Fold], families: list[list[int]], voters: Sequence[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each feature, and one for each family, which is named after its leader."""
    runs = {
        measure: np.array([fold.scores[measure] for fold in folds])
        for measure in MEASURES
        if all(measure in fold.scores for fold in folds)
    }
    overlap = np.mean([fold.overlap for fold in folds], axis=0)
    widest = np.array([overlap[family].max() for family in families])
    table, joint = pd.DataFrame(), {"permutation": np.array([fold.together for fold in folds])}
    for measure, scores in runs.items():
        table[measure], table[f"{measure}_se"] = mean_and_error(scores, overlap)
    if "held_out" in voters:  # the scores of splits add up
        joint["held_out"] = np.column_stack([runs["held_out"][:, f].sum(axis=1) for f in families])
    shared = levels([*joint.values()], folds, widest)

    slow = too_slow(problem, folds)
    is_hard = np.array([f.name in slow or _is_rare(f.codes) for f in problem.features])
    shared[(shared == 2) & [is_hard[family].any() for family in families]] = 3

    verdict = np.zeros(len(table), dtype=int)
    verdict[np.concatenate(families)] = np.repeat(shared, [*map(len, families)])
    # To add anything, a column must predict.
    adds = np.maximum(verdict, levels([runs["conditional"]], folds, overlap))
    adds[(adds == 2) & is_hard] = 3
    table["adds"], table["verdict"] = np.take(VERDICTS, adds), np.take(VERDICTS, verdict)

    # A family's leader is the member that the model leans on most, unless that is an ID.
    keys = [(f.looks_like_id, -table["permutation"][n]) for n, f in enumerate(problem.features)]
    members = [problem.names(sorted(family, key=keys.__getitem__)) for family in families]
    mean, error = mean_and_error(joint["permutation"], widest)
    ranking = pd.DataFrame(
        {"importance": mean, "importance_se": error, "verdict": np.take(VERDICTS, shared)}
    )
    order = np.lexsort([-table[voters[0]], adds > 0, verdict])

    # A column that no split can use has no position, and gets zeros.
    idle = [name for name in problem.columns.features if not problem.read[name].varies]
    members += [[name] for name in idle]
    ranking = _named(ranking, [family[0] for family in members])
    ranking.insert(0, "members", pd.Series(members).to_numpy())
    return (
        _named(table.iloc[order], problem.names(order) + idle),
        ranking.sort_values("importance", ascending=False, kind="stable"),
    )


def too_slow(problem: Problem, folds: Sequence[Fold]) -> list[Any]:
    """The columns that change so little within a period that a shuffle there hardly moves them."""
    slow = []
    for feature in [] if problem.times is None else problem.features:
        ranks = pd.Series(feature.codes).rank().fillna(0)
        parts = [ranks, *(ranks[fold.held] for fold in folds)]
        whole, *periods = (
            1 - (part.value_counts(normalize=True) ** 2).sum() if feature.is_label else part.var()
            for part in parts
        )
        if not np.mean(periods) >= SLOW * whole:
            slow.append(feature.name)
    return slow


def _is_rare(codes: np.ndarray) -> bool:
    """Whether too few rows differ from the commonest value for each fold to hold one."""
    return bool(len(codes) - np.unique(codes, return_counts=True)[1].max() < FOLDS)


def _named(scores: pd.DataFrame, names: list[Any]) -> pd.DataFrame:
    table = scores.reset_index(drop=True).reindex(range(len(names)))
    table = table.fillna(dict.fromkeys(["adds", "verdict"], UNTESTED)).fillna(0.0)
    return table.set_axis(pd.Index(names, tupleize_cols=False))
