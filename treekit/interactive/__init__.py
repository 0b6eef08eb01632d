"""Figures that respond and questions that answer back, with no kernel and no network.

Python computes every model result, and the scripts in `web/` display them.
"""

from treekit.interactive import solution
from treekit.interactive.depth import explore_depth
from treekit.interactive.importance import explore_importance
from treekit.interactive.impurity import explore_impurity
from treekit.interactive.lines import explore_lines
from treekit.interactive.quiz import check_yourself
from treekit.interactive.split import explore_split
from treekit.interactive.waterfall import explore_waterfall

__all__ = [
    "check_yourself",
    "explore_depth",
    "explore_importance",
    "explore_impurity",
    "explore_lines",
    "explore_split",
    "explore_waterfall",
]

solution.register()
