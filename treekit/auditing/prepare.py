"""Choose the rows and columns to audit, and put them in the form that a forest takes."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from helpers._internal import name_list
from treekit._names import find_name, listed
from treekit.auditing.features import Feature, encode
from treekit.auditing.findings import Finding
from treekit.auditing.target import common_classes, read_target, sample, scores_of
from treekit.auditing.text import as_text, counts_time
from treekit.tables import Advice, Option, Refusal


@dataclass(frozen=True)
class Columns:
    """What the caller asked for, as the table spells it."""

    target: Any
    features: list[Any]  # even those of no use
    groups: Any
    time: Any
    known: list[Any]
    holding: list[Any] | None
    real: list[Any]

    def without(self, names: Iterable[Any], header: list[Any]) -> "Columns":
        unwanted = columns_named(names, header, "without")
        if not (kept := [name for name in self.features if name not in unwanted]):
            raise ValueError(f"No features are left. Give a column besides {self.target!r}.")
        return replace(self, features=kept)


@dataclass(frozen=True)
class Problem:
    """`X` has a column for each of `features`. `y` holds numbers, or positions in `classes`."""

    columns: Columns
    rows: np.ndarray  # positions in the caller's table
    counted: pd.Series  # the target by position, in every row that has one, sampled or not
    classes: list[Any]  # empty for a numeric target
    scores: np.ndarray | None  # a number for each class, if the classes have an order
    features: list[Feature]
    read: dict[Any, Feature]  # every column of the table, features or not
    X: np.ndarray
    y: np.ndarray
    groups: np.ndarray | None  # the caller's, or else the sets of rows that repeat one another
    times: np.ndarray | None
    notes: list[Finding]

    @property
    def target(self) -> Any:
        return self.columns.target

    @property
    def named_groups(self) -> np.ndarray | None:
        return None if self.columns.groups is None else self.groups

    def names(self, columns: Iterable[int]) -> list[Any]:
        return [self.features[column].name for column in columns]

    @cached_property
    def unit(self) -> float:
        """What 1 in `outcomes` stands for."""
        return 1.0 if self.classes else float(self.y.std())

    @cached_property
    def outcomes(self) -> np.ndarray:
        """What a perfect model would predict: a column per class, or one of standard scores."""
        if self.classes:
            return np.asarray(np.eye(len(self.classes))[self.y])
        return np.asarray((self.y[:, np.newaxis] - self.y.mean()) / self.unit)


def find_columns(
    table: pd.DataFrame,
    target: Any,
    features: Iterable[Any] | None = None,
    groups: Any = None,
    time: Any = None,
    known: Iterable[Any] = (),
    holding: Iterable[Any] | None = None,
    real: Iterable[float] = (),
) -> Columns:
    columns = name_list(table.columns, None, "The table's header")
    for argument, value in ("target", target), ("groups", groups), ("time", time):
        if isinstance(value, Iterable) and not isinstance(value, str | tuple):
            raise TypeError(
                f"{argument} must be the name of one column, got {type(value).__name__}. "
                "Add the values to the table, and pass their name."
            )
    target = find_name(target, columns, "column")
    groups, time = (None if n is None else find_name(n, columns, "column") for n in (groups, time))
    names = [name for name in columns if name not in (target, groups, time)]
    if features is not None:
        names = columns_named(features, columns, "features")
    held = None if holding is None else columns_named(holding, columns, "holding")
    if target in [*names, groups, time, *(held or [])]:
        raise ValueError(
            f"{target!r} is the target. Leave it out of features, groups, time and holding."
        )
    numbers = list(real) if isinstance(real, Iterable) else [real]
    if not all(isinstance(number, Real) for number in numbers):
        raise TypeError(f"real must be a list of numbers, such as [-200]; got {real!r}.")
    vouched = columns_named(known, columns, "known")
    return Columns(target, names, groups, time, vouched, held, numbers)


def columns_named(names: Iterable[Any], header: list[Any], argument: str) -> list[Any]:
    """One name or several, as the table spells them."""
    asked = name_list([names] if isinstance(names, str) else names, None, argument)
    return name_list([find_name(name, header, "column") for name in asked], None, argument)


def prepare(
    table: pd.DataFrame,
    columns: Columns,
    numeric: bool | None,
    max_rows: int,
    rng: np.random.Generator,
) -> Problem:
    target, names = columns.target, columns.features
    doubts = [d if isinstance(d, Advice) else Advice(d) for d in table.attrs.get("warnings", [])]
    notes = [Finding("when_read", doubt=doubt) for doubt in doubts]
    counted, numeric = read_target(table[target].reset_index(drop=True), numeric, notes)
    values, times = counted, None
    if not numeric:
        values = common_classes(counted, getattr(table[target].dtype, "ordered", False), notes)
    if columns.time is not None:
        times = _time_codes(columns.time, table[columns.time], notes)
        # Equal times are ordered by the rows' content, so the table's order counts for nothing.
        content = pd.util.hash_pandas_object(table[[target, *names]].astype(str), index=False)
        order = np.lexsort([content.to_numpy(), times])
        values = values.loc[order[~np.isnan(times[order]) & np.isin(order, values.index)]]
    if (usable := len(values)) > max_rows:
        values = sample(values, numeric, max_rows, rng)
        notes.append(Finding("rows_sampled", count=len(values), usable=usable))
    rows, y, classes = values.index.to_numpy(), values.to_numpy(), []
    if not numeric:
        y, labels = pd.factorize(values, sort=True)
        classes = labels.tolist()
    scores = scores_of(table[target], classes, notes)
    if len(np.unique(y)) < 2:
        raise ValueError(f"{target!r} does not vary in the rows that were sampled, or have a time.")

    read = {n: encode(n, table[n], rows, notes if n in names else []) for n in table.columns}
    useful = [read[name] for name in names if read[name].varies]
    if not useful:
        raise ValueError(f"Nothing varies from row to row in {listed(names)}. Add other columns.")
    if idle := [name for name in names if not read[name].varies]:
        notes.append(Finding("idle_columns", columns=idle))
    X = np.column_stack([feature.codes for feature in useful])
    groups = None
    if columns.groups is not None:
        groups = _group_codes(table[columns.groups].iloc[rows], notes)
    elif repeated := _repeated_rows(X, rng):
        notes.append(Finding("repeats" if times is None else "repeats_in_time", count=repeated))
        if times is None:
            groups = np.unique(np.nan_to_num(X, nan=-1), axis=0, return_inverse=True)[1].ravel()
    times = None if times is None else times[rows]
    return Problem(
        columns,
        rows,
        counted,
        classes,
        scores if classes else None,
        useful,
        read,
        X,
        y,
        groups,
        times,
        notes,
    )


def _repeated_rows(X: np.ndarray, rng: np.random.Generator) -> int:
    """How many rows repeat an earlier one, or 0 if chance could explain them."""
    # Columns with few values repeat by chance, and do so just as often once they are shuffled.
    repeated = int(pd.DataFrame(X).duplicated().sum())
    by_chance = pd.DataFrame(rng.permuted(X, axis=0)).duplicated().sum()
    enough = len(X) * (0.02 if np.nanmax(X) >= 20 else 0.45)
    return repeated if max(enough, 20 * by_chance) < repeated <= len(X) - 3 else 0


def _group_codes(column: pd.Series, notes: list[Finding]) -> np.ndarray:
    text = as_text(column)
    codes = pd.factorize(text.mask((text == "").to_numpy()))[0]
    if alone := int((codes < 0).sum()):
        codes[codes < 0] = codes.max() + 1 + np.arange(alone)
        notes.append(Finding("rows_ungrouped", column=column.name, count=alone))
    if codes.max() < 2:
        raise ValueError(
            f"{column.name!r} has fewer than three groups, too few to hold out in turn. "
            "If it is a feature, leave out groups."
        )
    return codes


def _time_codes(name: Any, column: pd.Series, notes: list[Finding]) -> np.ndarray:
    """Each row's place in time, or NaN."""
    is_ordered = isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered
    if isinstance(column.dtype, pd.CategoricalDtype) and not is_ordered:
        column = column.astype(object)
    when = encode(name, column, np.arange(len(column)), [])
    if when.is_label and not is_ordered and len(when.values) and not counts_time(when.values):
        raise Refusal(
            f"The time column {name!r} holds text such as {listed(when.values[:2])}, whose "
            "order in time is not known. Give it dates or numbers.",
            "For dates such as 01/02/2024, read the file with {} or {}.",
            Option("day_first", True),
            Option("day_first", False),
        )
    if gaps := int(np.isnan(when.codes).sum()):
        notes.append(Finding("rows_timeless", column=name, count=gaps))
    if len(when.values) < 4:
        raise ValueError(
            f"The time column {name!r} has {len(when.values)} different values, and judging later "
            "rows by earlier ones needs at least 4. Use a finer time, or leave out time."
        )
    return when.codes
