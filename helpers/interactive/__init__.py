"""Figures that respond and questions that answer back, with no kernel and no network.

Python computes every model result, and the scripts in `web/` display them.
"""

from helpers.interactive.depth import explore_depth
from helpers.interactive.importance import explore_importance
from helpers.interactive.impurity import explore_impurity
from helpers.interactive.quiz import check_yourself
from helpers.interactive.split import explore_split

__all__ = [
    "check_yourself",
    "explore_depth",
    "explore_importance",
    "explore_impurity",
    "explore_split",
]
