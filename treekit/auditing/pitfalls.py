"""Look for what would mislead a reader of the scores, and say it in plain sentences."""

from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from treekit._names import listed
from treekit.auditing.folds import FOLDS
from treekit.auditing.forest import Model
from treekit.auditing.measure import Fold
from treekit.auditing.performance import errors
from treekit.auditing.prepare import Problem
from treekit.auditing.related import Relations
from treekit.auditing.target import FEW_IN_CLASS
from treekit.auditing.verdicts import beats_guess
from treekit.auditing.words import MEASURE_NAMES, predictions, rounded

GIVEAWAY, SUSPECTS = 0.95, 10
RARE = 0.2  # of the average class's rows
SKEWED = 0.25  # of a class's share of the rows
MANY_COLUMNS, LUCK = 50, 0.02  # the share of useless columns that can be supported


def shared_credit(problem: Problem, related: Relations, folds: Sequence[Fold]) -> Iterator[str]:
    rises = np.mean([fold.together for fold in folds], axis=0)
    for columns, rise in zip(related.copies, rises, strict=True):
        names = listed((problem.features[column].name for column in columns), limit=30)
        every = "both" if len(columns) == 2 else "all"
        yield (
            f"{names} are near-copies, so they share the credit. Each can add nothing while "
            f"another is kept, yet they cannot {every} be dropped on that ground. Shuffled "
            f"together, their permutation importance is {rounded(rise)}."
        )


def identifiers(problem: Problem) -> Iterator[str]:
    if found := [feature.name for feature in problem.features if feature.looks_like_id]:
        yield (
            f"{listed(found, limit=50)} {'looks' if len(found) == 1 else 'each look'} like an ID, "
            "with very many different values. Impurity importance favours such columns."
        )


def giveaways(problem: Problem, folds: Sequence[Fold], suspects: list[int]) -> Iterator[str]:
    """Columns that foretell the target on their own, or by being filled in at all."""
    y, advice = problem.y, "If it is only known afterwards, leave it out."
    for column, feature in enumerate(problem.features):
        start = f"{feature.name!r} may give the target away"
        if column in suspects[:SUSPECTS] and (score := _alone(problem, column, folds)) >= GIVEAWAY:
            measure = "a balanced accuracy" if problem.classes else "an R²"
            yield (
                f"{start}: alone, it predicts {problem.target!r} with {measure} of {score:.0%}. "
                + advice
            )
            continue
        is_gap = np.isnan(feature.codes)
        for state, found in ("filled in", y[~is_gap]), ("empty", y[is_gap]):
            if len(found) and np.ptp(found) == 0 and (y == found[0]).mean() ** len(found) < 1e-9:
                value = repr(problem.classes[found[0]]) if problem.classes else f"{found[0]:g}"
                yield (
                    f"{start}: in all {len(found):,} rows where it is {state}, "
                    f"{problem.target!r} is {value}. {advice}"
                )
                break


def _alone(problem: Problem, column: int, folds: Sequence[Fold]) -> float:
    """The held-out balanced accuracy, or R², of a tree that has only this column."""
    x, y = problem.X[:, [column]], problem.y if problem.classes else problem.outcomes[:, 0]
    tree = DecisionTreeRegressor(max_leaf_nodes=64, random_state=0)
    if problem.classes:
        tree = DecisionTreeClassifier(class_weight="balanced", max_leaf_nodes=64, random_state=0)

    def score(parts: list[tuple[np.ndarray, np.ndarray]]) -> float:
        truth = np.concatenate([y[held] for _, held in parts])
        said = np.concatenate([tree.fit(x[rows], y[rows]).predict(x[held]) for rows, held in parts])
        if problem.classes:
            return float(np.mean([(said[truth == c] == c).mean() for c in np.unique(truth)]))
        return float(1 - ((said - truth) ** 2).mean() / max(truth.var(), 1e-12))

    everyone = np.arange(len(y))
    if score([(everyone, everyone)]) < GIVEAWAY:  # one fit clears most columns
        return 0
    return score([(fold.training, fold.held) for fold in folds])


def weak_test(problem: Problem, folds: Sequence[Fold], noun: str) -> Iterator[str]:
    """Reasons to doubt the held-out scores as a whole."""
    target, y = problem.target, problem.y
    if not beats_guess(folds):
        guess = "the commonest class" if problem.classes else "the average"
        period = "" if problem.times is None else " of each period"
        yield (
            f"The {noun} predicts {target!r} no better than guessing {guess}{period}, within the "
            "spread between folds, so no column can be supported."
        )
    elif not problem.classes and np.subtract(*errors(problem, folds)) >= 0:
        yield (
            f"The {noun}'s predictions move with {target!r}, but miss it by more than its average "
            f"does. The columns may matter, yet this {noun} is of no use as it stands."
        )
    groups = problem.named_groups
    if groups is not None and (count := groups.max() + 1) < 3 * FOLDS:
        yield (
            f"{problem.columns.groups!r} has only {count} groups, so the standard errors are "
            "rough, and a column that is the same throughout each group can score too low."
        )
    if problem.classes and FEW_IN_CLASS <= (counts := np.bincount(y)).min() < RARE * counts.mean():
        yield (
            f"The class {problem.classes[counts.argmin()]!r} is rare, with {counts.min():,} of "
            f"{len(y):,} rows. So go by the AUC, and not by accuracy. It is that count, and not "
            "the table's length, that limits what can be found. With so few, a logistic regression "
            "can show a steady effect that trees miss."
        )
    if not problem.classes and len(y) >= 100:
        squares, few = np.sort(problem.outcomes[:, 0] ** 2), len(y) // 100
        if (share := squares[-few:].sum() / squares.sum()) > 0.5:
            yield (
                f"The most extreme 1% of the rows hold {share:.0%} of the variation in {target!r}, "
                "so they decide the scores, and real effects can be missed. Check them, or audit "
                "the target's logarithm."
            )
    if (count := len(problem.features)) >= MANY_COLUMNS and beats_guess(folds):
        yield (
            f"Among {count:,} columns, as many as {round(LUCK * count):,} can be supported by luck "
            "alone. Confirm a finding near the line on new rows."
        )


def blind_spots(problem: Problem, folds: Sequence[Fold]) -> Iterator[str]:
    """Where the caller's model could be mistaken for the table."""
    is_used = np.any([fold.scores["permutation"] for fold in folds], axis=0)
    if idle := [f.name for f, used in zip(problem.features, is_used, strict=True) if not used]:
        yield (
            f"Shuffling {listed(idle, limit=30)} never changed this model's error. What it "
            "ignores may still be of use to another model."
        )
    if problem.classes and problem.times is None:
        said = np.concatenate([fold.predicted for fold in folds]).mean(axis=0)
        shares = problem.outcomes.mean(axis=0)
        kind = int(np.abs(said / shares - 1).argmax())
        if abs(said[kind] / shares[kind] - 1) > SKEWED:
            chance, share = predictions([said[kind], shares[kind]], are_chances=True)
            yield (
                f"The model's average chance that {problem.target!r} is {problem.classes[kind]!r} "
                f"is {chance}, yet that is so in {share} of the rows. Class weights have this "
                "effect. Read its predicted chances as scores, and not as how often it happens."
            )


def missing_measures(model: Model) -> Iterator[str]:
    for reason in dict.fromkeys(model.left_out.values()):
        names = [MEASURE_NAMES[name] for name, why in model.left_out.items() if why == reason]
        verb = "is" if len(names) == 1 else "are"
        yield f"{' and '.join(names).capitalize()} importance {verb} left out. {reason}"
