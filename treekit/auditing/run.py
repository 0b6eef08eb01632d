"""`audit`: its steps, in order."""

from collections.abc import Iterable
from typing import Any

import narwhals
import pandas as pd

from helpers._internal import require_whole_number
from treekit.auditing import structure
from treekit.auditing.model_arguments import predicts_numbers, with_fitted_columns
from treekit.auditing.prepare import find_columns
from treekit.auditing.privacy import private_columns
from treekit.auditing.report import Report
from treekit.auditing.story import story_of
from treekit.auditing.trial import Settings, try_columns, under_every_answer


def audit(
    table: Any,
    target: Any,
    features: Iterable[Any] | None = None,
    *,
    without: Iterable[Any] = (),
    holding: Iterable[Any] | None = None,
    groups: Any = None,
    time: Any = None,
    model: Any = None,
    numeric: bool | None = None,
    max_rows: int = 20_000,
    random_state: int = 0,
    progress: bool | None = None,
    same_groups: bool = False,
    same_period: bool = False,
    known: Iterable[Any] = (),
    real: Iterable[float] = (),
) -> Report:
    """Which columns of `table` help to predict column `target`, and by how much?

    `table` is a pandas, polars or Arrow table. The report displays itself, and has `.summary`,
    `.families`, `.table`, `.warnings`, `.size(column, start, end, holding=...)` and `.save(path)`.

    features: the columns to judge. By default, all the others, or those `model` was fitted to.
    without: columns to leave out of those.
    holding: columns to hold equal. Each finding then has a size, as well as its plain count.
    groups: a column, such as a patient's ID, whose equal values are held out together.
    time: a column of dates or numbers. Each fold is judged on rows later than it was fitted to.
    model: an estimator or pipeline to use in place of a random forest. Only copies are fitted.
    numeric: whether the target is an amount. Numbers are, unless they have a few common values.
    max_rows: a longer table is sampled down to this many rows.
    random_state: the seed for everything that is left to chance.
    progress: whether to show a bar with the time left. By default, a large table gets one.

    The last four answer the questions that a report may ask:

    same_groups: new rows will come from the same shops, districts or patients as these did.
    same_period: new rows will come from the same period, or what looks like time is not.
    known: columns that are known in time to predict the target, however well they do so.
    real: numbers that are true values, though they lie far from a column's others.
    """
    for argument, value, least in ("max_rows", max_rows, 100), ("random_state", random_state, 0):
        require_whole_number(value, least, argument, or_none=False)
    choices = {"numeric": numeric, "progress": progress}
    for argument, choice in (
        choices | {"same_groups": same_groups, "same_period": same_period}
    ).items():
        if choice not in (None, True, False):
            raise TypeError(f"{argument} must be True, False or None; got {choice!r}.")
    table = _as_pandas(table)
    columns = find_columns(table, target, features, groups, time, known, holding, real)
    if model is not None:
        numeric = predicts_numbers(model, numeric)
        columns = with_fitted_columns(columns, model, table, is_chosen=features is not None)
    settings = Settings(model, numeric, max_rows, random_state, progress)
    asked = try_columns(table, columns.without(without, list(table.columns)), settings)

    in_groups, in_time = structure.doubts(asked.problem)
    answers = (in_groups, same_groups), (in_time, same_period)
    doubts = [doubt for doubt, is_answered in answers if doubt and not is_answered]
    settled = under_every_answer(table, asked, doubts, settings)
    private = private_columns(asked.problem, in_groups.column if in_groups else None)
    reading = {"source": "a table", "notes": [], "warnings": [], "header": "", **table.attrs}
    story = story_of(table, asked, settled, doubts, private)
    return Report(settled, story, {**reading, "rows": len(table), "seed": random_state})


def _as_pandas(table: Any) -> pd.DataFrame:
    if isinstance(table, pd.DataFrame):
        return table
    frame = narwhals.from_native(table, eager_only=True, pass_through=True)
    if not isinstance(frame, narwhals.DataFrame):
        raise TypeError(
            f"table must be a pandas or polars DataFrame, got {type(table).__name__}. "
            "For a file, use treekit.read_table(path)."
        )
    return frame.to_pandas()
