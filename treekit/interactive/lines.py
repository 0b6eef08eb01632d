"""The figure of chapter 17: the same lines under one setting after another."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from treekit.figures.chart import finite_table
from treekit.figures.digits import amount, decimals_for
from treekit.figures.plots import plot_lines
from treekit.figures.style import colours, printable
from treekit.interactive.figure import Explorer
from treekit.interactive.inputs import require_at_most

MOST_TABLES, MOST_LINES, MOST_POINTS = 50, 4, 500


class Scale:
    """An axis that holds all of `values`, and places each in fractions of its length."""

    def __init__(self, values: Any) -> None:
        from matplotlib.ticker import MaxNLocator

        low, high = float(np.min(values)), float(np.max(values))
        margin = 0.02 * (high - low) or 1
        self.low, self.length = low - margin, high - low + 2 * margin
        self.round_values = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(self.low, high + margin)

    def places(self, values: Any) -> Any:
        fractions = (np.asarray(values, dtype=float) - self.low) / self.length
        return (fractions.round(3) + 0.0).tolist()

    def ticks(self) -> list[tuple[str, float]]:
        every = [(amount(value), self.places(value)) for value in np.round(self.round_values, 12)]
        return [(text, place) for text, place in every if 0 <= place <= 1]


def explore_lines(tables: Mapping[Any, pd.DataFrame], title: str, ylabel: str) -> Explorer:
    """A slider that steps through `tables`, drawing each as `plot_lines` would, on shared axes.

    `tables` maps the name of each setting to its table. All have the same columns. The stills show
    the middle setting and the last.
    """
    checked = _checked(tables)
    first = next(iter(checked.values()))
    together = pd.concat(checked.values())
    across, up = Scale(together.index), Scale(together.to_numpy())
    decimals = decimals_for(up.length, 2, at_least=0)
    data = {
        "title": printable(title),
        "xlabel": printable(first.index.name or ""),
        "ylabel": printable(ylabel),
        "xticks": across.ticks(),
        "yticks": up.ticks(),
        "lines": [{"name": printable(name), "colour": c} for name, c in colours(first).items()],
        "steps": [
            {
                "name": printable(name),
                "xs": across.places(table.index),
                "ys": up.places(table.T),
                "ends": [f"{end:z.{decimals}f}" for end in table.iloc[-1]],
            }
            for name, table in checked.items()
        ],
    }
    names = list(checked)
    shown = names[(len(names) - 1) // 2], names[-1]
    stills = [plot_lines(checked[name], f"{title}: {name}", ylabel) for name in shown]
    return Explorer("lines", data, stills)


def _checked(tables: Mapping[Any, pd.DataFrame]) -> dict[Any, pd.DataFrame]:
    if not isinstance(tables, Mapping):
        raise TypeError(
            f"tables must be a dict from names to DataFrames, got {type(tables).__name__}."
        )
    if len(tables) < 2:
        raise ValueError("A slider needs two tables or more. For one, use plot_lines.")
    require_at_most(len(tables), MOST_TABLES, "tables", "Pass fewer settings.")
    checked = {name: finite_table(table) for name, table in tables.items()}
    columns = next(iter(checked.values())).columns
    require_at_most(len(columns), MOST_LINES, "lines", "Pass fewer columns.")
    if columns.has_duplicates:
        raise ValueError("Two columns have the same name. Rename one.")
    for name, table in checked.items():
        require_at_most(len(table), MOST_POINTS, "points on a line", "Pass fewer rows.")
        if not table.columns.equals(columns):
            raise ValueError(f"The table {name!r} must have the columns {list(columns)}, in order.")
        if not pd.api.types.is_numeric_dtype(table.index) or not np.isfinite(table.index).all():
            raise ValueError(f"The table {name!r} needs numbers in its index, with none missing.")
    return {name: table.sort_index() for name, table in checked.items()}
