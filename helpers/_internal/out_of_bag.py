"""Find the rows that each tree's bootstrap missed, and refuse if they are no fair test."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import stats

from helpers._internal.models import classes_of
from helpers._internal.rows import Rows
from helpers._internal.training import IMPOSSIBLE, grew_on

OTHERWISE = "or use held_out_importance on rows that the forest was not fitted to."
LEAST_TURN = 2 / 3  # of the usual time out of bag. A class with less takes a tenth off a score
FEWEST_COPIED = 10  # different rows, which must also be a tenth of their class
FINE_VALUES = 50  # rows seldom agree by chance in a column with so many different values


def out_of_bag(rows: Rows) -> Iterator[np.ndarray]:
    """For each tree, the rows that it did not draw. `rows` must be the training rows."""
    _require_training_rows(rows)
    _require_no_copies(rows)
    times_out = np.zeros(len(rows.y))
    for drawn in rows.samples:
        is_out = np.bincount(drawn, minlength=len(rows.y)) == 0
        times_out += is_out
        yield np.flatnonzero(is_out)
    _require_equal_turns(rows, times_out)


def _require_training_rows(rows: Rows) -> None:
    forest, n, samples = rows.model, len(rows.y), rows.samples
    if not samples:
        raise ValueError(
            f"This {type(forest).__name__} has no out-of-bag rows on record. Fit one of "
            f"scikit-learn's forests with bootstrap=True, {OTHERWISE}"
        )
    trained, is_wrong = f"{len(samples[0])}", n != len(samples[0])
    if forest.max_samples is not None:
        # The row count is not public. n is too high if the draws would surely have reached further.
        reach = max(drawn.max() for drawn in samples) + 1
        is_wrong = n < reach or (reach / n) ** sum(map(len, samples)) < IMPOSSIBLE
        trained = f"about {reach}, not counting any last rows of zero weight"
    if is_wrong:
        raise ValueError(f"X has {n} rows, but the forest had {trained}. Pass those, {OTHERWISE}")
    # With warm_start, each tree may have been grown on different rows.
    checked = range(len(samples)) if forest.warm_start else (0, -1)
    if not all(grew_on(rows, tree, samples[tree]) for tree in checked):
        raise ValueError(
            "These rows do not reach the trees as in training. Pass every tree's training rows in "
            f"their original order, with no step such as a TargetEncoder before them, {OTHERWISE}"
        )


def _require_no_copies(rows: Rows) -> None:
    """Rows that are equal by chance differ in outcome now and then. Copies never do."""
    if not isinstance(rows.X, np.ndarray):
        return
    table = pd.DataFrame(rows.X, copy=False)
    keys = pd.util.hash_pandas_object(table, index=False)
    outcomes = pd.Series(rows.y)[keys.duplicated(keep=False)].groupby(keys)
    if outcomes.ngroups < FEWEST_COPIED or (outcomes.nunique() > 1).mean() > 0.01:
        return
    is_copied = keys.duplicated(keep=False)[~keys.duplicated()]
    classes = rows.y if rows.has_classes else np.zeros(len(rows.y))
    if is_copied.groupby(pd.Series(classes)).mean().max() > 0.1 and (
        table.nunique().max() >= FINE_VALUES
    ):
        raise ValueError(
            f"{outcomes.ngroups} rows of X have identical copies, as after oversampling. A tree "
            "has then seen the rows that are out of its bag, and noise scores above zero. Fit the "
            'forest without the copies, with class_weight="balanced_subsample" for a rare class.'
        )


def _require_equal_turns(rows: Rows, times_out: np.ndarray) -> None:
    """A bootstrap draws rows in proportion to their weights, so a heavy class is seldom out."""
    usual = times_out.mean() / len(rows.samples)
    for position, label in enumerate(classes_of(rows.model)):
        of_class = times_out[rows.y == position]
        out, turns = of_class.sum(), len(of_class) * len(rows.samples)
        if out < LEAST_TURN * usual * turns and stats.binom.cdf(out, turns, usual) < IMPOSSIBLE:
            raise ValueError(
                f"Rows of class {label!r} are out of bag only {out / turns:.1%} of the time, so "
                'true causes would score too low. Weight with class_weight="balanced_subsample", '
                f"which draws all rows alike, {OTHERWISE}"
            )
