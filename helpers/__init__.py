"""What the book's notebooks share: calculations, data and figures.

Start reading at `impurity.py` and `splits.py`, which hold the whole calculation of importance.
`held_out.py` holds the correction of chapter 8.
"""

from helpers.datasets import load_iris, load_titanic
from helpers.figures.plots import plot_bars, plot_lines, plot_spread
from helpers.figures.tree import draw_tree
from helpers.figures.working import show_working
from helpers.held_out import held_out_importance, oob_importance
from helpers.impurity import gini
from helpers.splits import importance, importance_by_depth, split_table

__all__ = [
    "draw_tree",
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
    "show_working",
    "split_table",
]
