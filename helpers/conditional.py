"""Conditional permutation: shuffle a column only among rows that are alike in the others.

The idea is Strobl and others' (BMC Bioinformatics 9:307), in the form of Molnar and others
(arXiv 2006.04628). Chapter 9 works it by hand.
"""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.tree import DecisionTreeRegressor

from helpers._internal.arguments import require_whole_number
from helpers._internal.families import families_of
from helpers._internal.scoring import Scorer, training_table
from helpers._internal.types import Families, Model, Table
from helpers.permutation import shuffle_within, shuffled

# The fewest rows in a leaf of the grouping tree.
HALF_LEAF = 10  # if it is fitted to the other half of the held-out rows
TRAINING_LEAF = 30  # if it is fitted to the training rows, as Molnar's is
HELD_OUT_PER_LEAF = 5  # leaves grow if they would expect fewer rows to shuffle than this
MOST_LABELS = 100  # to bound the memory, rarer labels count as one


def conditional_importance(
    model: Model,
    X: Table,
    y: ArrayLike,
    scoring: str | Callable[..., float] | None = None,
    *,
    X_train: Table | None = None,
    families: Families | None = None,
    n_repeats: int = 5,
    random_state: int = 0,
) -> "pd.Series[float]":
    """Measure what each column adds to any model's predictions, given the other columns.

    Parameters
    ----------
    model : fitted model
        Any regressor or classifier. For a Pipeline, the scores belong to the columns of `X`.
    X, y : table, and a value for each of its rows
        Rows that the model was not fitted to. Leave out any ID or date that follows the outcome,
        even if the model ignores it: given that, causes add little.
    scoring : str or function, optional
        As in scikit-learn. By default the mean squared error, or for classes the Brier score.
    X_train : table, optional
        The training rows, from which a tree learns which rows are alike. Without them, each half
        of `X` is grouped by a tree that was fitted to the other half.
    families : dict, optional
        From a name to a list of columns, which are shuffled as one. Copies of a column, and the
        columns of a one-hot set, each add nothing unless they are in one family.
    n_repeats : int, default=5
        The number of shuffles of each column or family.
    random_state : int, default=0
        The seed of the shuffles.

    Returns
    -------
    Series
        For each column or family, how much worse the model scores after the shuffle.

    Examples
    --------
    >>> import helpers
    >>> from sklearn.linear_model import LogisticRegression
    >>> X, y = helpers.load_titanic()
    >>> model = LogisticRegression().fit(X[:600], y[:600])
    >>> helpers.conditional_importance(model, X[600:], y[600:], X_train=X[:600]).idxmax()
    'Sex'
    """
    require_whole_number(n_repeats, 1, "n_repeats", or_none=False)
    scorer = Scorer(model, X, y, scoring)
    table, training = scorer.table, training_table(X, X_train)
    names, family_of = families_of(families, scorer.names)

    rng = np.random.default_rng(random_state)
    intact = scorer.score(table)
    falls = []
    for family, groups in enumerate(alike_rows(table, training, family_of, rng)):
        orders = [shuffle_within(groups, rng) for _ in range(n_repeats)]
        scores = [scorer.score(shuffled(table, family_of == family, order)) for order in orders]
        falls.append(np.mean(intact - np.array(scores)) / _share_moved(groups))
    return pd.Series(falls, index=names, name="conditional")


def alike_rows(
    table: pd.DataFrame,
    training: pd.DataFrame | None,
    family_of: np.ndarray,
    rng: np.random.Generator,
) -> Iterator[np.ndarray]:
    """For each family, each row's leaf in a tree that predicts that family from the other columns.

    A tree never groups the rows that it was fitted to, among which it would find likeness by luck.
    """
    both = pd.concat([table, training], ignore_index=True)
    if training is None:
        first, second = np.array_split(rng.permutation(len(table)), 2)
        fitted_and_grouped = [(first, second), (second, first)]
        leaf_rows = HALF_LEAF
    else:
        fitted_and_grouped = [(np.arange(len(table), len(both)), np.arange(len(table)))]
        leaf_rows = max(TRAINING_LEAF, round(HELD_OUT_PER_LEAF * len(training) / len(table)))
    are_labels = np.array([dtype.kind not in "biufmM" for dtype in both.infer_objects().dtypes])
    codes = np.column_stack([_ranks(both.iloc[:, n], each) for n, each in enumerate(are_labels)])

    for family in np.unique(family_of):
        is_member = family_of == family
        others = np.where(is_member, 0, codes)  # a column must not predict itself
        groups = np.empty(len(table), dtype=int)
        for half, (fitted, grouped) in enumerate(fitted_and_grouped):
            members = codes[fitted][:, is_member]
            tree = grouping_tree(others[fitted], members, are_labels[is_member], leaf_rows)
            groups[grouped] = 2 * tree.apply(others[grouped]) + half  # the halves share no group
        yield groups


def grouping_tree(
    others: np.ndarray,
    values: np.ndarray,
    is_label: bool | np.ndarray,
    leaf_rows: int = HALF_LEAF,
    max_depth: int | None = None,
) -> DecisionTreeRegressor:
    """A tree fitted to predict one or more columns of `values` from the `others`.

    Its leaves are the groups. `is_label` says which columns hold codes that have no order.
    """
    targets = []
    for column, has_no_order in zip(np.atleast_2d(values.T), np.atleast_1d(is_label), strict=True):
        target = column[:, np.newaxis]
        if has_no_order:  # the variance of one-hot columns is the Gini impurity
            common = pd.Series(column).value_counts().sort_index().nlargest(MOST_LABELS).index
            target = target == common.to_numpy()
        spread = np.sqrt(target.var(axis=0).sum())
        targets.append(target / (spread or 1))  # so that each member of a family counts the same
    tree = DecisionTreeRegressor(min_samples_leaf=leaf_rows, max_depth=max_depth, random_state=0)
    return tree.fit(others, np.hstack(targets))


def _share_moved(groups: np.ndarray) -> float:
    """A shuffle leaves one row of each group in place, on average, and that row adds nothing."""
    moved = len(groups) - len(np.unique(groups))
    return max(moved, 1) / len(groups)


def _ranks(column: pd.Series, is_label: bool) -> np.ndarray:
    """Ranks suit dates, text, gaps and outliers alike, and ignore the order of the rows."""
    if is_label:  # a label that occurs once, such as a name, makes no two rows alike
        column = column.astype(str).where(lambda labels: labels.duplicated(keep=False))
    return pd.factorize(column, sort=True)[0]
