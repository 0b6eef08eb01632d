"""What the book's notebooks share: calculations, data and figures.

Start reading at `impurity.py` and `splits.py`, which hold the whole calculation of importance.
`held_out.py` holds the correction of chapter 8.
"""

from helpers.auditing import audit
from helpers.datasets import load_iris, load_titanic
from helpers.figures.plots import plot_bars, plot_lines, plot_spread
from helpers.figures.tree import draw_tree
from helpers.figures.working import show_working
from helpers.held_out import held_out_importance, oob_importance
from helpers.impurity import gini
from helpers.interactive import (
    check_yourself,
    explore_depth,
    explore_importance,
    explore_impurity,
    explore_split,
)
from helpers.splits import importance, importance_by_depth, split_table
from helpers.tables import read_table

__all__ = [
    "audit",
    "check_yourself",
    "draw_tree",
    "explore_depth",
    "explore_importance",
    "explore_impurity",
    "explore_split",
    "gini",
    "held_out_importance",
    "importance",
    "importance_by_depth",
    "load_iris",
    "load_titanic",
    "oob_importance",
    "plot_bars",
    "plot_lines",
    "plot_spread",
    "read_table",
    "show_working",
    "split_table",
]
