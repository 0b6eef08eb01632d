"""Decide whether the target holds classes or numbers, and which of its rows can be used."""

import numpy as np
import pandas as pd

from treekit._names import case_twins, listed
from treekit.auditing.features import as_text, in_days, plain
from treekit.tables import typed

MIN_ROWS, MIN_CLASS, FEW_IN_CLASS = 10, 5, 20
MAX_NUMBERED_CLASSES, MAX_CLASSES = 20, 50


def read_target(
    column: pd.Series, numeric: bool | None, warnings: list[str]
) -> tuple[pd.Series, bool]:
    """The target on the rows that can be used, and whether it is an amount."""
    is_ranked = isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered
    target, values = column.name, _present(in_days(plain(column), warnings))
    if is_ranked and numeric and values.dtype.kind not in "iuf":
        values = pd.Series(column.cat.codes[values.index] + 1, name=target)
        warnings.append(f"The categories of {target!r} were numbered in their order, from 1.")
    distinct, is_chosen = values.nunique(), numeric is not None
    is_scattered = distinct > len(values) / 3
    if values.dtype.kind not in "biuf" and (numeric or is_scattered or distinct > MAX_CLASSES):
        found = typed(values.astype(object)) if len(values) else values
        if numeric is not False and found.dtype.kind in "iuf":  # numbers, held as text
            values = _present(found.set_axis(values.index))
        elif numeric:
            raise ValueError(
                f"The target {target!r} cannot be taken as numbers: it holds "
                f"{listed(values.unique(), limit=3)}. Convert it, or audit it as classes, "
                "with numeric=False and no regression model."
            )
    if numeric is None:
        is_many = distinct > 2 and (is_scattered or distinct > MAX_NUMBERED_CLASSES)
        numeric = values.dtype.kind in "iuf" and is_many
    if gaps := len(column) - len(values):
        warnings.append(f"Rows left out, because {target!r} is missing: {gaps:,}.")
    if numeric and (endless := int(np.isinf(values := values.astype(float)).sum())):
        values = values[np.isfinite(values)]
        warnings.append(f"Rows left out, because {target!r} is infinite: {endless:,}.")

    if values.nunique() < 2:
        kind = "value" if numeric else "class"
        seen = f"only one {kind}, {listed(values.unique())}" if len(values) else "no values"
        raise ValueError(f"The target {target!r} has {seen}. It needs at least two.")
    if len(values) < MIN_ROWS:
        raise ValueError(
            f"Only {len(values)} rows have a {target!r}, too few to hold any out. An audit needs "
            f"at least {MIN_ROWS}, and says little with fewer than a few hundred."
        )
    if numeric:
        return values, True
    if (is_ranked or values.dtype.kind in "iuf") and distinct > 2 and not is_chosen:
        warnings.append(
            f"The {distinct} values of {target!r} were treated as classes, so their order was "
            "ignored. If they are scores or counts, audit again with numeric=True, which can "
            "change the findings."
        )
    return _classes(values, warnings), False


def _present(column: pd.Series) -> pd.Series:
    values = plain(column.dropna())
    if isinstance(values.dtype, pd.CategoricalDtype):
        values = plain(values.astype(values.dtype.categories.dtype))
    if values.dtype.kind not in "biuf":
        values = as_text(values)
        return values[values != ""]
    is_whole = values.dtype.kind == "f" and (values.abs() < 2**53).all() and (values % 1 == 0).all()
    return values.astype("int64") if is_whole else values


def _classes(labels: pd.Series, warnings: list[str]) -> pd.Series:
    target, counts = labels.name, labels.value_counts()
    if len(counts) > min(MAX_CLASSES, len(labels) / 3):
        remedy = "Choose another column, or merge its values."
        if labels.dtype.kind in "iuf":
            remedy = "To audit it as numbers, pass numeric=True, and no classifier."
        raise ValueError(
            f"The target {target!r} has {len(counts):,} different values in {len(labels):,} rows, "
            "so it looks like an ID, a date or an amount. An audit takes numbers, or up to "
            f"{MAX_CLASSES} classes. {remedy}"
        )
    twins = [] if labels.dtype.kind in "biuf" else case_twins(labels.unique())
    if twins and not any(listed(twins) in warning for warning in warnings):
        warnings.append(
            f"The classes {listed(twins)} of {target!r} are spelled almost alike, as in case, and "
            "were kept apart. If they mean the same, spell them alike."
        )
    rare = counts[counts < MIN_CLASS]
    if len(rare) and len(counts) - len(rare) >= 2:
        labels = labels[~labels.isin(rare.index)]
        warnings.append(
            f"Rows left out, because their class of {target!r} has too few rows to hold out "
            f"(under {MIN_CLASS}): {rare.sum()}, in {listed(rare.index)}."
        )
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
