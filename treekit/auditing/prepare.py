"""Choose the rows and columns to audit, and put them in the form that a forest takes."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from helpers._arguments import name_list
from treekit._names import case_twins, find_name, listed
from treekit.auditing.features import Feature, encode

MIN_ROWS, MIN_CLASS, FEW_IN_CLASS = 10, 5, 20
MAX_NUMBERED_CLASSES, MAX_CLASSES = 20, 50


@dataclass(frozen=True)
class Problem:
    """`X` has a column for each of `features`, and `y` holds positions in `classes`."""

    target: Any
    classes: list[Any]
    names: list[Any]  # all that were asked for, even those of no use
    features: list[Feature]
    X: np.ndarray
    y: np.ndarray
    group_name: Any
    groups: np.ndarray | None
    rows_given: int
    warnings: list[str]


def prepare(
    table: pd.DataFrame,
    target: Any,
    features: Iterable[Any] | None,
    groups: Any,
    max_rows: int,
    rng: np.random.Generator,
) -> Problem:
    target, names, groups = _find_columns(table, target, features, groups)
    warnings = [
        f"When the file was read: {doubt} See chapter 11."
        for doubt in table.attrs.get("warnings", [])
    ]
    labels = _labels(table[target].reset_index(drop=True), warnings)
    all_rows = labels.index.to_numpy()
    if len(labels) > max_rows:
        fraction = max_rows / len(labels)
        labels = _sample(labels, max_rows, rng)
        warnings.append(
            f"Only a random sample of {len(labels):,} of the {len(all_rows):,} rows "
            f"({fraction:.0%}) was used, with the classes of {target!r} in proportion. To use "
            "more, raise max_rows. See chapter 11."
        )
    y, classes = pd.factorize(labels, sort=True)
    rows = labels.index.to_numpy()
    for label, count in zip(classes, np.bincount(y), strict=True):
        if count < FEW_IN_CLASS:
            warnings.append(
                f"Class {listed([label])} of {target!r} has too few rows to judge well: {count}. "
                "Every score depends on which of them are held out. See chapter 8."
            )

    encoded = [encode(name, table[name], rows, warnings) for name in names]
    useful = [feature for feature in encoded if feature.varies]
    if not useful:
        raise ValueError(f"Nothing varies from row to row in {listed(names)}. Add other columns.")
    if idle := [feature.name for feature in encoded if not feature.varies]:
        warnings.append(
            f"Left out, for being empty or the same in every row: {listed(idle, limit=50)}. "
            "No split can use such a column. See chapter 1."
        )
    X = np.column_stack([feature.codes for feature in useful])
    codes = None if groups is None else _group_codes(table[groups].iloc[rows], names, warnings)
    return Problem(
        target, classes.tolist(), names, useful, X, y, groups, codes, len(table), warnings
    )


def _find_columns(
    table: pd.DataFrame, target: Any, features: Iterable[Any] | None, groups: Any
) -> tuple[Any, list[Any], Any]:
    """The target, the features and the groups, as the table spells them."""
    if not isinstance(table, pd.DataFrame):
        raise TypeError(
            f"table must be a pandas DataFrame, got {type(table).__name__}. "
            "For a file, use treekit.read_table(path)."
        )
    columns = name_list(table.columns, None, "The table's header")
    for argument, value in ("target", target), ("groups", groups):
        if isinstance(value, Iterable) and not isinstance(value, str | tuple):
            raise TypeError(
                f"{argument} must be the name of one column, got {type(value).__name__}. "
                "Add the values to the table, and pass their name."
            )
    target = find_name(target, columns, "column")
    groups = None if groups is None else find_name(groups, columns, "column")
    if features is None:
        names = [name for name in columns if name not in (target, groups)]
    else:
        asked = name_list([features] if isinstance(features, str) else features, None, "features")
        names = name_list([find_name(name, columns, "column") for name in asked], None, "features")
    if target in names or target == groups:
        raise ValueError(f"{target!r} is the target. Leave it out of features and groups.")
    if not names:
        raise ValueError(f"There are no features. Give at least one column besides {target!r}.")
    return target, names, groups


def _labels(column: pd.Series, warnings: list[str]) -> pd.Series:
    """The target, on the rows that can be used."""
    target, labels = column.name, column.dropna()
    if isinstance(labels.dtype, pd.CategoricalDtype):
        labels = labels.astype(labels.dtype.categories.dtype)
    labels = labels.infer_objects()
    if labels.dtype.kind not in "biuf":
        labels = labels.astype(str).str.strip()
        labels = labels[labels != ""]
        if (twins := case_twins(labels.unique())) and not any(listed(twins) in w for w in warnings):
            warnings.append(
                f"The classes {listed(twins)} of {target!r} differ only in case, and were kept "
                "apart. If they mean the same, spell them alike. See chapter 11."
            )
    elif labels.dtype.kind == "f" and (labels.abs() < 2**53).all() and (labels % 1 == 0).all():
        labels = labels.astype("int64")
    if gaps := len(column) - len(labels):
        warnings.append(f"Rows left out, because {target!r} is missing: {gaps:,}. See chapter 11.")

    counts = labels.value_counts()
    if len(counts) < 2:
        found = f"only one class, {listed(counts.index)}" if len(counts) else "no values"
        raise ValueError(f"The target {target!r} has {found}. It needs at least two classes.")
    if len(labels) < MIN_ROWS:
        raise ValueError(
            f"Only {len(labels)} rows have a {target!r}, too few to hold any out. An audit needs "
            f"at least {MIN_ROWS}, and says little with fewer than a few hundred."
        )
    is_scattered = len(counts) > len(labels) / 3
    if labels.dtype.kind in "iuf" and (is_scattered or len(counts) > MAX_NUMBERED_CLASSES):
        raise ValueError(
            f"The target {target!r} looks continuous: it has {len(counts):,} different numbers. "
            "audit handles classification only. Divide it into classes first, as pandas.qcut "
            "does, or use .astype(str) if the numbers are names of classes."
        )
    if is_scattered or len(counts) > MAX_CLASSES:
        raise ValueError(
            f"The target {target!r} has {len(counts):,} different values in {len(labels):,} rows, "
            f"so it looks like an ID, a date or a continuous amount. audit handles classification "
            f"only, with up to {MAX_CLASSES} classes. Choose another column, or merge its values."
        )
    rare = counts[counts < MIN_CLASS]
    if len(rare) and len(counts) - len(rare) >= 2:
        labels = labels[~labels.isin(rare.index)]
        warnings.append(
            f"Rows left out, because their class of {target!r} has too few rows to hold out "
            f"(under {MIN_CLASS}): {rare.sum()}, in {listed(rare.index)}. See chapter 8."
        )
    return labels


def _sample(labels: pd.Series, size: int, rng: np.random.Generator) -> pd.Series:
    """About `size` rows, with the classes in proportion and none of them lost."""
    parts = [
        rng.choice(
            rows, max(round(len(rows) * size / len(labels)), min(len(rows), MIN_CLASS)), False
        )
        for rows in labels.groupby(labels).indices.values()
    ]
    return labels.iloc[np.sort(np.concatenate(parts))]


def _group_codes(column: pd.Series, names: list[Any], warnings: list[str]) -> np.ndarray:
    text = column.astype(str).str.strip()
    codes = pd.factorize(text.mask(column.isna().to_numpy() | (text == "").to_numpy()))[0]
    if alone := int((codes < 0).sum()):
        codes[codes < 0] = codes.max() + 1 + np.arange(alone)
        warnings.append(
            f"Rows with no {column.name!r}, each treated as a group of its own: {alone:,}. "
            "See chapter 8."
        )
    if codes.max() < 2:
        raise ValueError(
            f"{column.name!r} has fewer than three groups, too few to hold out in turn. "
            "If it is a feature, leave out groups."
        )
    if column.name not in names:
        warnings.append(
            f"{column.name!r} was used to keep related rows together, so it was left out of the "
            "features. See chapter 8."
        )
    return codes
