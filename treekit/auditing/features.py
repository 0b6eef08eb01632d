"""Turn a column of any kind into one column of numbers. Its name plays no part.

A tree uses only the order of a column's values. So each value is replaced by its place in that
order. A missing value stays missing.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from treekit._names import find_name
from treekit.auditing.findings import Finding, shown
from treekit.auditing.text import from_text

FEW_VALUES = 12  # a column with no more numbers than this is read at each of them


@dataclass(frozen=True)
class Feature:
    """`codes` holds each row's position in `values`, or NaN."""

    name: Any
    codes: np.ndarray
    values: pd.Index
    is_label: bool  # its values have no size
    looks_like_id: bool

    @property
    def varies(self) -> bool:
        return len(self.values) + bool(np.isnan(self.codes).any()) > 1

    @property
    def kind(self) -> str:
        return (
            "labels" if self.is_label else "dates" if self.values.dtype.kind == "M" else "numbers"
        )

    @property
    def is_name(self) -> bool:
        """Whether it is text that says little but which row this is."""
        return self.is_label and self.looks_like_id

    @property
    def may_be_code(self) -> bool:
        return self.is_label or (
            self.kind == "numbers" and not np.any(np.modf(self.numbers)[0] ** 2 > 0)
        )

    @cached_property
    def numbers(self) -> np.ndarray:
        """Each row's number, its date in seconds, or its label's position."""
        if self.values.dtype.kind not in "iufM":
            return self.codes.astype(float)
        return pd.Series(_as_numbers(self.values)).reindex(self.codes).to_numpy()

    def number_of(self, value: Any) -> float:
        """A value that the caller typed, as `numbers` would hold it."""
        if pd.isna(value):
            return np.nan
        if self.is_label or len(self.values) < 2:
            labels = self.values.tolist()
            place = labels.index(find_name(value, labels, "value"))
            return float(self.numbers[self.codes == place][0])
        convert: Any = pd.to_datetime if self.kind == "dates" else pd.to_numeric
        x, there = _as_numbers(convert(pd.Index([value]), "coerce"))[0], _as_numbers(self.values)
        there = there[np.isfinite(there)]
        if not (there[0] <= x <= there[-1] and np.abs(there - x).min() <= np.ptp(there) / 10):
            raise ValueError(
                f"{self.name!r} holds {self.kind} from {shown(self.values[0])} to "
                f"{shown(self.values[-1])}, and none is near {value!r}."
            )
        return float(x)


def _as_numbers(values: pd.Index) -> np.ndarray:
    if isinstance(values, pd.DatetimeIndex):
        values = (values - pd.Timestamp(0, tz=values.tz)).total_seconds()
    return np.asarray(values, dtype=float)


def plain(column: pd.Series) -> pd.Series:
    """`column` in NumPy's types, if pyarrow holds it. Much of pandas cannot yet work on those."""
    if isinstance(column.dtype, pd.ArrowDtype):
        values = [None if value is pd.NA else value for value in column.tolist()]
        column = pd.Series(values, column.index, name=column.name)
    return column.infer_objects()


def in_days(column: pd.Series, notes: list[Finding]) -> pd.Series:
    """`column` as numbers, if it holds lengths of time."""
    if column.dtype.kind != "m":
        return column
    notes.append(Finding("in_days", column=column.name))
    return pd.Series(column.dt.total_seconds() / 86_400)


def encode(name: Any, whole: pd.Series, rows: np.ndarray, notes: list[Finding]) -> Feature:
    column = in_days(plain(whole.iloc[rows].reset_index(drop=True)), notes)
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if not isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.kind not in "biufM":
        column = from_text(name, column, notes)
    codes, values = pd.factorize(column, sort=True)
    is_label = column.dtype.kind not in "iufM"
    is_id = _looks_like_id(column.dropna(), len(values), is_label, len(whole))
    positions = np.where(codes < 0, np.nan, codes).astype(np.float32)
    return Feature(name, positions, pd.Index(values), is_label, is_id)


def _looks_like_id(present: pd.Series, distinct: int, is_label: bool, rows: int) -> bool:
    if distinct < 10 or present.dtype.kind == "M":
        return False
    if is_label:
        return distinct > len(present) / 2
    numbers = present.to_numpy(dtype=float)
    if not np.isfinite(numbers).all() or (numbers % 1).any():
        return False
    is_serial = np.ptp(numbers) < 1.5 * rows or present.is_monotonic_increasing
    is_long = numbers.min() >= 1e6 and numbers.max() < 10 * numbers.min()
    return distinct >= 0.98 * len(present) and bool(is_serial or is_long)
