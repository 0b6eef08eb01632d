"""Permutation importance, for columns or whole families. Chapters 8 and 9 work it by hand."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from helpers._internal.arguments import require_whole_number
from helpers._internal.families import families_of
from helpers._internal.rows import groups_of
from helpers._internal.scoring import Scorer
from helpers._internal.types import Families, Model, Table
from helpers.standard_error import standard_error


def group_permutation(
    model: Model,
    X: Table,
    y: ArrayLike,
    *,
    families: Families | None = None,
    groups: ArrayLike | None = None,
    n_repeats: int = 5,
    random_state: int = 0,
) -> pd.DataFrame:
    """Measure how much worse any model predicts when a column, or a family, is shuffled.

    The columns of a family move by the same shuffle, so that they stay consistent with each other.

    Parameters
    ----------
    model : fitted model
        Any regressor or classifier. For a Pipeline, the scores belong to the columns of `X`.
    X, y : table, and a value for each of its rows
        Rows that the model was not fitted to. The columns keep their types.
    families : dict, optional
        From a name to a list of columns, which are shuffled as one.
    groups : a label for each row, optional
        Rows with the same label, such as one patient's, count as one in the standard errors.
    n_repeats : int, default=5
        The number of shuffles of each column or family.
    random_state : int, default=0
        The seed of the shuffles.

    Returns
    -------
    DataFrame
        For each column or family, `score` is the rise in mean squared error, or for classes in
        the Brier score, and `se` is its standard error.

    Examples
    --------
    >>> import helpers
    >>> from sklearn.linear_model import LogisticRegression
    >>> X, y = helpers.load_titanic()
    >>> model = LogisticRegression().fit(X[:600], y[:600])
    >>> wealth = {"wealth": ["Pclass", "Fare"]}
    >>> helpers.group_permutation(model, X[600:], y[600:], families=wealth).round(2)
            score    se
    wealth   0.03  0.01
    Sex      0.11  0.02
    """
    require_whole_number(n_repeats, 1, "n_repeats", or_none=False)
    scorer = Scorer(model, X, y)
    table, group_numbers = scorer.table, groups_of(groups, X)
    names, family_of = families_of(families, scorer.names)

    rng = np.random.default_rng(random_state)
    intact = scorer.losses(table)
    taken, given = np.zeros((2, len(table), len(names)))
    for family in range(len(names)):
        for _ in range(n_repeats):
            order = rng.permutation(len(table))
            rise = scorer.losses(shuffled(table, family_of == family, order)) - intact
            taken[:, family] += rise / n_repeats
            given[order, family] += rise / n_repeats
    # A rise depends on two rows: the one that takes new values, and the one that gives them.
    errors = standard_error(taken + given, np.ones(len(table)), group_numbers)
    return pd.DataFrame({"score": taken.mean(axis=0), "se": errors}, index=names)


def shuffled(table: pd.DataFrame, is_chosen: np.ndarray, order: np.ndarray) -> pd.DataFrame:
    """`table` with the values of the chosen columns in another order, and their types unchanged."""
    result = table.copy()
    for column in np.flatnonzero(is_chosen).tolist():
        result.isetitem(column, table.iloc[order, column].set_axis(table.index))  # type: ignore[arg-type]
    return result


def shuffle_within(groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A random order of the rows in which each takes the place of one from its own group."""
    # Both list the rows group by group: one in the table's order, and one in a random order.
    places = np.argsort(groups, kind="stable")
    takers = np.lexsort([rng.random(len(groups)), groups])
    order = np.empty(len(groups), dtype=int)
    order[places] = takers
    return order
