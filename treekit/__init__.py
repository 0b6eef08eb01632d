"""What the book's notebooks only call: figures, questions, the table reader and the audit.

The calculations behind them are in `helpers`.
"""

from treekit.auditing import audit
from treekit.figures.plots import plot_bars, plot_lines, plot_spread
from treekit.figures.scoreboard import plot_scoreboard
from treekit.figures.shap_plots import plot_beeswarm, plot_shap_dependence
from treekit.figures.tree import draw_tree
from treekit.figures.working import show_working
from treekit.interactive import (
    check_yourself,
    explore_depth,
    explore_importance,
    explore_impurity,
    explore_lines,
    explore_split,
    explore_waterfall,
)
from treekit.language import set_language, using_language
from treekit.tables import read_table

__all__ = [
    "audit",
    "check_yourself",
    "draw_tree",
    "explore_depth",
    "explore_importance",
    "explore_impurity",
    "explore_lines",
    "explore_split",
    "explore_waterfall",
    "plot_bars",
    "plot_beeswarm",
    "plot_lines",
    "plot_scoreboard",
    "plot_shap_dependence",
    "plot_spread",
    "read_table",
    "set_language",
    "show_working",
    "using_language",
]
