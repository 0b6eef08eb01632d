"""The calculation: score the features on one fold's held-out rows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from helpers.permutation import shuffle_within
from treekit.auditing.families import Relations
from treekit.auditing.folds import Partition, overlap
from treekit.auditing.forest import Change, Fitted
from treekit.auditing.prepare import Problem

ROWS_TO_SHUFFLE, MOST_REPEATS = 2000, 10
FEW = 5  # held-out rows or groups, too few to shuffle among themselves


@dataclass(frozen=True)
class Fold:
    """What one partition found."""

    training: np.ndarray
    held: np.ndarray
    overlap: np.ndarray  # for each feature
    predicted: np.ndarray  # for the held-out rows
    evened: np.ndarray  # the same, as if any classes were equally common
    lead: float  # how far the predictions move with the target
    scores: dict[str, np.ndarray]  # for each measure, a score per feature
    together: np.ndarray  # the permutation score of each family


def row_weights(problem: Problem, parts: list[Partition]) -> np.ndarray:
    """Weights that count every class equally, and add up to about 1 in a fold."""
    kinds = problem.y if problem.classes else np.zeros(len(problem.y), dtype=int)
    judged = np.concatenate([held for _, held in parts])
    counts = np.bincount(kinds[judged], minlength=kinds.max() + 1)
    return np.asarray(len(parts) / np.count_nonzero(counts) / counts.clip(1)[kinds])


def _names_groups(problem: Problem, columns: list[int], rows: Partition) -> bool:
    """Whether one of `columns` holds only names that the model was not fitted to.

    Swapping those for names that it knows would add error, even if they mean nothing.
    """
    training, held = rows
    return any(
        (feature.is_label or feature.name == problem.columns.groups)
        and not np.isin(feature.codes[held], feature.codes[training]).any()
        for feature in (problem.features[column] for column in columns)
    )


def score_fold(
    problem: Problem,
    related: Relations,
    model: Fitted,
    rows: Partition,
    weights: np.ndarray,
    rng: np.random.Generator,
    advance: Callable[[float], object],
) -> Fold:
    """Score a model that was fitted to one partition. `advance` is told each fraction done."""
    training, held = rows
    repeats = int(np.clip(ROWS_TO_SHUFFLE // len(held), 1, MOST_REPEATS))
    copies, everyone = np.tile(held, repeats), np.arange(len(problem.y))

    # Shuffling within the fold keeps to its period. But a few groups may share one value.
    units = len(held if problem.groups is None else np.unique(problem.groups[held]))
    pool = held if problem.times is not None or units >= FEW else everyone
    singles = [[column] for column in range(len(problem.features))]
    changes: list[Change] = [([], copies)]
    several = [family for family in related.families if len(family) > 1]
    for columns in singles + several:
        source = held if pool is held or _names_groups(problem, columns, rows) else pool
        donors = rng.permuted(np.tile(source, (repeats, 1)), axis=1)[:, : len(held)]
        changes.append((columns, donors.ravel()))
    for column, leaves in related.alike.items():
        orders = [shuffle_within(leaves, rng)[held] for _ in range(repeats)]
        changes.append(([column], np.concatenate(orders)))

    truth, weights = problem.outcomes[copies], weights[copies] / repeats
    if not problem.classes:
        weights = weights / weights.sum()

    def evened(predicted: np.ndarray) -> np.ndarray:
        """The chances as they would be if the classes were equally common."""
        if not problem.classes:
            return predicted
        scaled = predicted / np.where(model.average > 0, model.average, 1)
        return np.asarray(scaled / scaled.sum(axis=1, keepdims=True))

    def error(predicted: np.ndarray) -> float:
        """The Brier score for classes, and the root mean squared error for numbers."""
        misses = truth - evened(predicted)
        if problem.times is not None:  # a period's level says nothing about the columns
            misses = misses - np.average(misses, axis=0, weights=weights)
        squared = np.average(misses**2, axis=0, weights=weights).mean()
        # scikit-learn's Brier score is the mean over two classes, and the sum over more.
        scale = weights.sum() * (len(problem.classes) if len(problem.classes) > 2 else 1)
        return float(squared * scale if problem.classes else np.sqrt(squared))

    predictions = model.predict(copies, changes)
    intact = next(predictions)
    errors = []
    for predicted in predictions:
        errors.append(error(predicted))
        advance(1 / len(changes))
    rises = (np.array(errors) - error(intact)).round(12)
    plain, joint, given = np.split(rises * problem.unit, np.cumsum([len(singles), len(several)]))
    joints = iter(joint)
    together = np.array([next(joints) if rest else plain[a] for a, *rest in related.families])
    conditional = plain.copy()  # for a column that the others do not predict, they are the same
    conditional[list(related.alike)] = given

    guess = evened(model.average[np.newaxis])
    said, shown = evened(intact) - guess, truth - (1 / len(guess.T) if problem.classes else guess)
    if problem.times is not None:  # from one row to the next, drift cancels
        said, shown = (each - np.roll(each, 1, axis=0) for each in (said, shown))
        weights = np.r_[0, np.sqrt(weights[1:] * weights[:-1])] * (copies != held[0])
    lead = float((said * shown).sum(axis=1) @ weights)
    scores = model.tree_scores(held) | {"permutation": plain, "conditional": conditional}
    once, shared = intact[: len(held)], overlap(problem, rows)
    return Fold(training, held, shared, once, evened(once), round(lead, 12), scores, together)
