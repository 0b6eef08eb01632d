"""Turn a column of any kind into one column of numbers.

A tree uses only the order of a column's values. So each value is replaced by its place in that
order: numbers by size, dates by time, and text by the alphabet. A missing value stays missing.
"""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from treekit._names import case_twins, listed
from treekit.tables import typed

ID_NAME = re.compile(r"(?i:(^|[^a-z])(id|no|nr|number|key|code|index))\.?$|[a-z]I[dD]$|番号|コード")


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


def plain(column: pd.Series) -> pd.Series:
    """`column` in NumPy's types, if pyarrow holds it. Much of pandas cannot yet work on those."""
    if isinstance(column.dtype, pd.ArrowDtype):
        values = [None if value is pd.NA else value for value in column.tolist()]
        column = pd.Series(values, column.index, name=column.name)
    return column.infer_objects()


def in_days(column: pd.Series, warnings: list[str]) -> pd.Series:
    """`column` as numbers, if it holds lengths of time."""
    if column.dtype.kind != "m":
        return column
    warnings.append(f"{column.name!r} holds lengths of time, which are given in days.")
    return pd.Series(column.dt.total_seconds() / 86_400)


def as_text(column: pd.Series) -> pd.Series:
    """Each value as text without its surrounding spaces, and "" for a missing one."""
    return column.astype(str).str.strip().astype(object).mask(column.isna().to_numpy(), "")


def encode(name: Any, whole: pd.Series, rows: np.ndarray, warnings: list[str]) -> Feature:
    column = plain(whole.iloc[rows].reset_index(drop=True))
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    column = in_days(column, warnings)
    is_category = isinstance(column.dtype, pd.CategoricalDtype)
    if not is_category and column.dtype.kind not in "biufM":
        column = _from_text(name, column, warnings)
    codes, values = pd.factorize(column, sort=True)
    is_label = is_category or column.dtype.kind not in "iufM"
    return Feature(
        name,
        np.where(codes < 0, np.nan, codes).astype(np.float32),
        pd.Index(values),
        is_label,
        _looks_like_id(name, column.dropna(), len(values), is_label, len(whole)),
    )


def sorts_as_time(labels: pd.Index) -> bool:
    """Whether the alphabet puts this text in time order: it starts with a year, in a fixed form."""
    forms = labels.astype(str).str.replace(r"\d", "0", regex=True)
    return forms.nunique() == 1 and bool(labels.astype(str).str.match(r"\d{4}\D").all())


def _from_text(name: Any, column: pd.Series, warnings: list[str]) -> pd.Series:
    """Numbers and dates that are held as text become numbers and dates again."""
    text = as_text(column)
    found = typed(text)
    if len(lost := text[found.isna() & (text != "")]):
        warnings.append(
            f"{name!r} holds numbers or dates as text, and {listed(lost.unique(), limit=3)} in it "
            "counted as missing."
        )
    elif found.dtype.kind == "O" and found.nunique() <= max(20, len(found) / 5):
        twins = case_twins(found.dropna())
        if twins and not any(listed(twins) in warning for warning in warnings):
            warnings.append(
                f"{name!r} has labels that differ only in case, and were kept apart: "
                f"{listed(twins)}. If they mean the same, spell them alike."
            )
    return found


def _looks_like_id(name: Any, present: pd.Series, distinct: int, is_label: bool, rows: int) -> bool:
    if distinct < 10 or present.dtype.kind == "M":
        return False
    if is_label:
        return distinct > len(present) / 2
    numbers = present.to_numpy(dtype=float)
    if not np.isfinite(numbers).all() or (numbers % 1).any():
        return False
    if ID_NAME.search(str(name)):
        return distinct > len(present) / 2
    is_serial = np.ptp(numbers) < 1.5 * rows or present.is_monotonic_increasing
    is_long = numbers.min() >= 1e6 and len(f"{numbers.min():.0f}") == len(f"{numbers.max():.0f}")
    return distinct >= 0.98 * len(present) and bool(is_serial or is_long)
