"""Check a `families` argument, and say which family each column is in."""

from collections.abc import Mapping
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from helpers._internal.arguments import name_list, require_feature
from helpers._internal.columns import as_table
from helpers._internal.models import steps_of, transformed, unwrapped
from helpers._internal.types import Families


def families_of(families: Families | None, columns: Any) -> tuple[Any, np.ndarray]:
    """The names in the result, and for each column the position of its own name among them.

    A column that is in no family keeps its name. A family stands where its first column did.
    """
    if families is None:
        return columns, np.arange(len(columns))
    columns = name_list(columns, None, "X")
    owners: dict[Any, Any] = {}
    for name, members in _lists(families).items():
        for member in members:
            require_feature(member, columns)
            if owners.setdefault(member, name) != name:
                raise ValueError(
                    f"{member!r} is in two families, {owners[member]!r} and {name!r}. Join them."
                )
    if taken := [name for name in families if name in columns and name not in owners]:
        raise ValueError(f"{taken[0]!r} names both a family and another column. Rename the family.")
    labels = pd.Index([owners.get(column, column) for column in columns], tupleize_cols=False)
    positions, names = labels.factorize()
    return names, positions


def families_in_trees(
    families: Families | None, seen: Any, model: Any, X: Any
) -> tuple[Any, np.ndarray]:
    """The same for the columns that the trees have `seen`, which a Pipeline may have made.

    A family may list the Pipeline's own input columns, and then gets all that is made from them.
    """
    model, X = unwrapped(model)[0], as_table(X)
    if families is None or len(steps_of(model)) == 1 or not isinstance(X, pd.DataFrame):
        return families_of(families, seen)
    made, lists = _made(model, X, seen), _lists(families)

    def made_from(columns: list[Any]) -> list[Any]:
        """Which of the trees' columns change when these columns of `X` move down by one row."""
        moved = X.copy()
        moved[columns] = X[columns].iloc[np.roll(np.arange(len(X)), 1)].set_axis(X.index)
        again = _made(model, moved, seen)
        return list(made.columns[((made != again) & (made.notna() | again.notna())).any()])

    traced = []
    for name, members in lists.items():
        if inputs := [member for member in members if member in X]:
            others = [member for member in members if member not in X or member in made]
            lists[name] = list(dict.fromkeys(made_from(inputs) + others))
            traced.append(name)
    if traced:
        # What never varies, such as a label that X lacks, cannot be traced. It scores 0 anywhere.
        placed = {*X.columns, *chain(*lists.values()), *made_from(list(X))}
        lists[traced[0]] += [column for column in seen if column not in placed]
    names, positions = families_of({name: each for name, each in lists.items() if each}, seen)
    # A family from which nothing that varies is made comes last, and keeps its score of 0.
    return names.append(pd.Index([*lists], tupleize_cols=False)).unique(), positions


def _made(model: Any, X: pd.DataFrame, seen: Any) -> pd.DataFrame:
    rows = transformed(model, X)
    return pd.DataFrame(rows.toarray() if hasattr(rows, "toarray") else rows).set_axis(seen, axis=1)


def _lists(families: Families) -> dict[Any, list[Any]]:
    if not isinstance(families, Mapping):
        raise TypeError(
            'families must be a dict from a name to columns, such as {"size": ["width", "height"]}.'
        )
    lists = {name: name_list(each, None, f"families[{name!r}]") for name, each in families.items()}
    if empty := [name for name, members in lists.items() if not members]:
        raise ValueError(f"The family {empty[0]!r} has no columns. Give it some, or leave it out.")
    return lists
