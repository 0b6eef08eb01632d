"""Notice a number that may stand for "unknown": it repeats, and lies far from all the others."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from treekit.auditing.features import Feature
from treekit.auditing.findings import Finding, shown

FEW = 5  # rows that have the value, and other values in the column
SPREADS, STEPS = 0.25, 10  # how far it lies: in the others' spread, and in their wider steps


def possible_codes(columns: Iterable[Feature], real: list[float]) -> Iterator[Finding]:
    """A question for each such number, unless the caller has said that it is `real`."""
    found: dict[float, list[Any]] = {}
    for column in columns:
        for value in _far_values(column):
            found.setdefault(value, []).append(column.name)
    for value, names in found.items():
        if value not in real:
            typed = int(value) if value.is_integer() else value
            yield Finding("code", value=shown(value), columns=names, real=[*real, typed])


def _far_values(column: Feature) -> Iterator[float]:
    x = column.numbers[np.isfinite(column.numbers)]
    values = np.unique(x)
    if column.kind != "numbers" or len(values) <= FEW:
        return
    for value, others in (values[0], values[1:]), (values[-1], values[:-1]):
        spread = np.ptp(np.quantile(x[x != value], [0.01, 0.99]))
        step = np.quantile(np.diff(others), 0.9)
        gap = np.abs(others - value).min()
        if (x == value).sum() >= FEW and gap > max(SPREADS * spread, STEPS * step):
            yield float(value)
