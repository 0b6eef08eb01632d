"""The book's calculations, and its data sets.

Start reading at `impurity.py` and `splits.py`, which hold the whole calculation of importance.
Each correction has a file: `held_out.py`, `permutation.py`, `conditional.py` and `covariance.py`.
`_internal` checks input and reads each library's models, and you can skip it. Figures, the table
reader and the audit are in `treekit`.
"""

from helpers.conditional import conditional_importance
from helpers.covariance import held_out_covariance
from helpers.datasets import load_iris, load_titanic
from helpers.held_out import held_out_importance, oob_importance
from helpers.impurity import gini
from helpers.permutation import group_permutation
from helpers.splits import importance, importance_by_depth, split_table

__all__ = [
    "conditional_importance",
    "gini",
    "group_permutation",
    "held_out_covariance",
    "held_out_importance",
    "importance",
    "importance_by_depth",
    "load_iris",
    "load_titanic",
    "oob_importance",
    "split_table",
]
