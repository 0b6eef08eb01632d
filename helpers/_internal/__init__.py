"""Checks on input, and a reader for each library's models. A student can skip all of it.

`treekit` takes what it needs from this file, and never from the modules beside it.
"""

from helpers._internal.arguments import (
    folded,
    listed,
    name_list,
    require_feature,
    require_whole_number,
    suggestion,
)
from helpers._internal.models import (
    GRADIENT_BOOSTING,
    TREES,
    final_model,
    names_of_features,
    steps_of,
    transformed,
    trees_of,
)
from helpers._internal.rows import require_same_order

__all__ = [
    "GRADIENT_BOOSTING",
    "TREES",
    "final_model",
    "folded",
    "listed",
    "name_list",
    "names_of_features",
    "require_feature",
    "require_same_order",
    "require_whole_number",
    "steps_of",
    "suggestion",
    "transformed",
    "trees_of",
]
