"""Look for what would mislead a reader of the scores, and say it in plain sentences."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import cross_val_predict
from sklearn.tree import DecisionTreeClassifier

from treekit._names import listed
from treekit.auditing.measure import FOLDS, Fold, Partition, beats_guess
from treekit.auditing.prepare import Problem

ALIKE, GIVEAWAY, SUSPECTS = 0.9, 0.95, 10


def near_copies(problem: Problem) -> list[list[int]]:
    """Sets of columns that say nearly the same thing."""
    X = problem.X[:: len(problem.X) // 2000 + 1]
    # Rank correlation, over the rows that have both values.
    ranks = pd.DataFrame(X).rank().to_numpy()
    has, ranks = (~np.isnan(ranks)).astype(float), np.nan_to_num(ranks)
    n, sums = has.T @ has, ranks.T @ has
    spread = n * ((ranks**2).T @ has) - sums**2
    together = np.abs(n * (ranks.T @ ranks) - sums * sums.T)
    overlap = n >= 0.5 * np.maximum.outer(n.diagonal(), n.diagonal())
    is_varied = (spread > 0) & (spread.T > 0) & (n >= 10)
    linked = overlap & is_varied & (together**2 >= ALIKE**2 * spread * spread.T)

    # Labels have no order, so there the test is whether each column predicts the other.
    few = [i for i, feature in enumerate(problem.features) if len(feature.values) <= len(X) / 10]
    codes = {i: pd.factorize(X[:, i], use_na_sentinel=False)[0] for i in few}
    sizes = {i: codes[i].max() + 1 for i in few}
    for i in (i for i in few if problem.features[i].is_label):
        for j in (j for j in few if j != i and sizes[i] / 2 <= sizes[j] <= 2 * sizes[i]):
            pairs = np.bincount(codes[i] * sizes[j] + codes[j], minlength=sizes[i] * sizes[j])
            counts = pairs.reshape(sizes[i], sizes[j])
            linked[i, j] |= _predicts(counts) and _predicts(counts.T)

    sets = np.arange(len(linked))
    for column, partners in enumerate(linked):
        sets[np.isin(sets, sets[partners])] = sets[column]
    return [np.flatnonzero(sets == s).tolist() for s in np.flatnonzero(np.bincount(sets) > 1)]


def _predicts(counts: np.ndarray) -> bool:
    """Whether knowing the row of a cross-table removes most errors in guessing its column."""
    blind = counts.sum() - counts.sum(axis=0).max()
    return bool(blind and counts.sum() - counts.max(axis=1).sum() <= (1 - ALIKE) * blind)


def shared_credit(problem: Problem, copies: list[list[int]], folds: list[Fold]) -> Iterator[str]:
    rises = np.mean([fold.permutation[len(problem.features) :] for fold in folds], axis=0)
    for columns, rise in zip(copies, rises, strict=True):
        names = listed((problem.features[column].name for column in columns), limit=30)
        yield (
            f"{names} are near-copies, so they share the credit and each can score too low. "
            f"Shuffled together, their permutation importance is {rise:z.3f}. See chapter 9."
        )


def identifiers(problem: Problem) -> Iterator[str]:
    found = [feature for feature in problem.features if feature.looks_like_id]
    if not found:
        return
    names = listed((feature.name for feature in found), limit=50)
    yield (
        f"{names} {'looks like an ID' if len(found) == 1 else 'each look like an ID'}, with very "
        "many different values. Impurity importance favours such columns. See chapter 7."
    )
    shared = [f.name for f in found if len(f.values) < 0.95 * (~np.isnan(f.codes)).sum()]
    if shared and problem.groups is None:
        yield (
            f"Some rows share a {listed(shared, 'or')}. If such rows are related, hold them out "
            f"together, as with groups={shared[0]!r}. See chapter 8."
        )


def giveaways(problem: Problem, parts: list[Partition], folds: list[Fold]) -> Iterator[str]:
    """Columns that foretell the target on their own, or by being filled in at all."""
    y, advice = problem.y, "If it is only known afterwards, leave it out. See chapter 11."
    leaders = np.argsort(-np.mean([fold.held_out for fold in folds], axis=0), kind="stable")
    tree = DecisionTreeClassifier(class_weight="balanced", max_leaf_nodes=64, random_state=0)
    for column, feature in enumerate(problem.features):
        if column in leaders[:SUSPECTS]:
            alone = cross_val_predict(tree, problem.X[:, [column]], y, cv=parts)
            if (score := balanced_accuracy_score(y, alone)) >= GIVEAWAY:
                yield (
                    f"{feature.name!r} may give the target away: alone, it predicts "
                    f"{problem.target!r} with a balanced accuracy of {score:.0%}. {advice}"
                )
                continue
        is_gap = np.isnan(feature.codes)
        for state, found in ("filled in", y[~is_gap]), ("empty", y[is_gap]):
            if len(found) and np.ptp(found) == 0 and (y == found[0]).mean() ** len(found) < 1e-9:
                yield (
                    f"{feature.name!r} may give the target away: in all {len(found):,} rows where "
                    f"it is {state}, {problem.target!r} is {problem.classes[found[0]]!r}. {advice}"
                )
                break


def weak_test(problem: Problem, folds: list[Fold], rng: np.random.Generator) -> Iterator[str]:
    """Reasons to doubt the held-out scores as a whole."""
    if not beats_guess(folds):
        yield (
            f"The forest predicts {problem.target!r} no better than guessing the commonest class, "
            "within the spread between folds, so no column can be supported. See chapter 8."
        )
    if problem.groups is not None and (count := problem.groups.max() + 1) < 3 * FOLDS:
        yield (
            f"{problem.group_name!r} has only {count} groups, so the standard errors are rough, "
            "and a column that is the same throughout each group can score too low. See chapter 8."
        )
    # Columns with few values repeat by chance, and do so just as often once they are shuffled.
    repeated = pd.DataFrame(problem.X).duplicated().sum()
    by_chance = pd.DataFrame(rng.permuted(problem.X, axis=0)).duplicated().sum()
    is_fine = any(len(feature.values) > 20 for feature in problem.features)
    enough = len(problem.y) * (0.02 if is_fine else 0.45)
    if problem.groups is None and repeated > max(enough, 20 * by_chance):
        yield (
            f"{repeated:,} rows repeat another row in every feature, so the forest has often seen "
            f"a held-out row's {problem.target!r} already, and noise can look useful. If they are "
            "copies, remove them with table.drop_duplicates(). See chapter 8."
        )
