"""Check a `families` argument, and say which family each column is in."""

from collections.abc import Mapping
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from helpers._internal.arguments import name_list, require_feature
from helpers._internal.columns import as_table
from helpers._internal.models import transformed, unwrapped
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
    if families is None:
        return families_of(None, seen)
    model, X, seen = unwrapped(model)[0], as_table(X), list(seen)
    inputs = set(X.columns) - set(seen) if isinstance(X, pd.DataFrame) else set()
    lists, made_by = _lists(families), {}
    for name, members in lists.items():
        if before := [member for member in members if member in inputs]:
            made_by[name] = _made_from(before, model, X, seen)
            lists[name] = [*{*made_by[name], *members} - inputs]
    if made_by:
        # What never varies, such as a label that X lacks, cannot be traced. It scores 0 anywhere.
        placed = {*X.columns, *chain(*lists.values()), *_made_from(list(X), model, X, seen)}
        lists[next(iter(made_by))] += [column for column in seen if column not in placed]
    return families_of({name: members for name, members in lists.items() if members}, seen)


def _made_from(columns: list[Any], model: Any, X: pd.DataFrame, seen: list[Any]) -> list[Any]:
    """Which of the trees' columns change when some `columns` of `X` move down by one row."""
    moved = X.copy()
    moved[columns] = X[columns].iloc[np.roll(np.arange(len(X)), 1)].set_axis(X.index)
    before, after = (
        pd.DataFrame(rows.toarray() if hasattr(rows, "toarray") else rows).set_axis(seen, axis=1)
        for rows in (transformed(model, X), transformed(model, moved))
    )
    return [column for column in seen if not before[column].equals(after[column])]


def _lists(families: Families) -> dict[Any, list[Any]]:
    if not isinstance(families, Mapping):
        raise TypeError(
            'families must be a dict from a name to columns, such as {"size": ["width", "height"]}.'
        )
    lists = {name: name_list(each, None, f"families[{name!r}]") for name, each in families.items()}
    if empty := [name for name, members in lists.items() if not members]:
        raise ValueError(f"The family {empty[0]!r} has no columns. Give it some, or leave it out.")
    return lists
