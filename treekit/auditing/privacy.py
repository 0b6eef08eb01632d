"""The report is handed on, so it shows no value of a column that may name a row or a group."""

from typing import Any

import numpy as np
import pandas as pd

from treekit.auditing.features import Feature
from treekit.auditing.prepare import Problem

MOST_LABELS = 20  # a column with more may be a list of people, however often each one comes


def private_columns(problem: Problem, suspect: Any) -> set[Any]:
    """`suspect` is the column, if any, that seems to name groups."""
    units = [problem.read[name] for name in (problem.columns.groups, suspect) if name is not None]
    units = [unit for unit in units if unit.name == problem.columns.groups or unit.may_be_code]
    private = {unit.name for unit in units}
    for name, column in problem.read.items():
        is_list = column.is_label and len(column.values) > MOST_LABELS
        is_id = column.looks_like_id or _is_serial(column)
        if is_id or is_list or any(_renames(column, unit) for unit in units):
            private.add(name)
    return private


def is_long(column: Feature) -> bool:
    """Whether it holds whole numbers that are all long enough to be accounts or customers."""
    return bool(not column.is_label and column.may_be_code and column.values.min() >= 10_000)


def _is_serial(column: Feature) -> bool:
    """Whether it holds many long numbers that follow one another."""
    count = len(column.values)
    return count > MOST_LABELS and is_long(column) and bool(np.ptp(column.values) < 2 * count)


def _renames(column: Feature, unit: Feature) -> bool:
    """Whether most of its values belong to one group each, as a manager's name or a card's does."""
    may_name = column.is_label or (is_long(column) and len(column.values) <= len(unit.values))
    return may_name and pd.Series(unit.codes).groupby(column.codes).nunique().median() == 1
