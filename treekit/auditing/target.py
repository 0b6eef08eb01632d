"""Decide whether the target holds classes or numbers, and which of its rows can be used."""

from typing import Any

import numpy as np
import pandas as pd

from treekit._names import case_twins, listed
from treekit.auditing.features import in_days, plain
from treekit.auditing.findings import Finding
from treekit.auditing.text import as_text, from_text
from treekit.tables import Option, Refusal

MIN_ROWS, MIN_CLASS, FEW_IN_CLASS = 10, 5, 20
MAX_NUMBERED_CLASSES, MAX_CLASSES = 20, 50


def read_target(
    column: pd.Series, numeric: bool | None, notes: list[Finding]
) -> tuple[pd.Series, bool]:
    """The target on the rows that can be used, and whether it is fitted as an amount."""
    is_ranked = getattr(column.dtype, "ordered", False)
    target, values = column.name, _present(in_days(plain(column), notes))
    if is_ranked and numeric and values.dtype.kind not in "iuf":
        values = pd.Series(column.cat.codes[values.index] + 1, name=target)
    distinct = values.nunique()
    is_scattered = distinct > len(values) / 3
    if values.dtype.kind not in "biuf" and (numeric or is_scattered or distinct > MAX_CLASSES):
        found = from_text(target, values, notes) if len(values) else values
        if numeric is not False and found.dtype.kind in "iuf":  # numbers, held as text
            values = _present(pd.Series(found.array, values.index, name=target))
        elif numeric:
            raise Refusal(
                f"The target {target!r} cannot be taken as numbers: it holds "
                f"{listed(values.unique(), limit=3)}.",
                "Convert it, or audit it as classes, with {} and no regression model.",
                Option("numeric", False),
            )
    if numeric is None:
        has_rare = (values.value_counts() < FEW_IN_CLASS).any()
        is_many = distinct > 2 and (has_rare or distinct > MAX_NUMBERED_CLASSES)
        numeric = bool(values.dtype.kind in "iuf" and is_many)
    if gaps := len(column) - len(values):
        notes.append(Finding("rows_missing", column=target, count=gaps))
    if numeric and (endless := int(np.isinf(values := values.astype(float)).sum())):
        values = values[np.isfinite(values)]
        notes.append(Finding("rows_infinite", column=target, count=endless))

    if values.nunique() < 2:
        kind = "value" if numeric else "class"
        seen = f"only one {kind}, {listed(values.unique())}" if len(values) else "no values"
        raise ValueError(f"The target {target!r} has {seen}. It needs at least two.")
    if len(values) < MIN_ROWS:
        raise ValueError(
            f"Only {len(values)} rows have a {target!r}, too few to hold any out. An audit needs "
            f"at least {MIN_ROWS}, and says little with fewer than a few hundred."
        )
    return values, numeric


def scores_of(column: pd.Series, classes: list[Any], notes: list[Finding]) -> np.ndarray | None:
    """A number for each class, if three or more of them have an order."""
    order = list(column.cat.categories) if getattr(column.dtype, "ordered", False) else []
    if order and pd.Index(order).dtype.kind not in "iuf" and len(classes) != 2:
        notes.append(Finding("numbered_target", column=column.name, values=order))
        return pd.Index(map(str, order)).str.strip().get_indexer(pd.Index(classes)) + 1.0
    if len(classes) <= 2 or isinstance(classes[0], str) or (not order and hasattr(column, "cat")):
        return None
    notes.append(Finding("score_as_classes", column=column.name, count=len(classes)))
    return np.array(classes, dtype=float)


def _present(column: pd.Series) -> pd.Series:
    values = plain(column.dropna())
    if isinstance(values.dtype, pd.CategoricalDtype):
        values = plain(values.astype(values.dtype.categories.dtype))
    if values.dtype.kind not in "biuf":
        values = as_text(values)
        return values[values != ""]
    is_whole = values.dtype.kind == "f" and (values.abs() < 2**53).all() and (values % 1 == 0).all()
    return values.astype("int64") if is_whole else values


def common_classes(labels: pd.Series, is_ranked: bool, notes: list[Finding]) -> pd.Series:
    """`labels`, without the rows of any class that is too small to hold out."""
    target, counts = labels.name, labels.value_counts()
    if len(counts) > min(MAX_CLASSES, len(labels) / 3):
        remedy = "Choose another column, or merge its values."
        if labels.dtype.kind in "iuf":
            remedy = "To audit it as numbers, pass {}, and no classifier."
        raise Refusal(
            f"The target {target!r} has {len(counts):,} different values in {len(labels):,} rows, "
            "so it looks like an ID, a date or an amount. An audit takes numbers, or up to "
            f"{MAX_CLASSES} classes.",
            remedy,
            Option("numeric", True),
        )
    if labels.dtype.kind in "biuf":  # a rare number may be a large amount, so its rows stay
        return labels
    if twins := case_twins(labels.unique()):
        notes.append(Finding("case_twins", column=target, values=twins))
    rare = counts[counts < MIN_CLASS]
    if len(rare) and len(counts) - len(rare) >= 2 and not is_ranked:
        notes.append(Finding("rows_rare", column=target, count=rare.sum(), values=rare.index))
        return labels[~labels.isin(rare.index)]
    return labels


def sample(values: pd.Series, numeric: bool, size: int, rng: np.random.Generator) -> pd.Series:
    """About `size` rows, with any classes in proportion and none of them lost."""
    strata = [np.arange(len(values))] if numeric else values.groupby(values).indices.values()
    parts = [
        rng.choice(
            rows, max(round(len(rows) * size / len(values)), min(len(rows), MIN_CLASS)), False
        )
        for rows in strata
    ]
    return values.iloc[np.sort(np.concatenate(parts))]
