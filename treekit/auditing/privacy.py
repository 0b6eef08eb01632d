"""The report is handed on, so it shows no value of a column that may name a row or a group."""

from typing import Any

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


def _is_serial(column: Feature) -> bool:
    """Whether it holds long numbers that follow one another, as customers' do."""
    if column.is_label or not column.may_be_code or len(column.values) <= MOST_LABELS:
        return False
    first, last = column.values[[0, -1]]
    return bool(first >= 10_000 and last - first < 2 * len(column.values))


def _renames(column: Feature, unit: Feature) -> bool:
    """Whether most of a column's labels belong to one group each, as a manager's name does."""
    return column.is_label and pd.Series(unit.codes).groupby(column.codes).nunique().median() == 1
