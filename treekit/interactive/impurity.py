"""The figure of chapter 1: class counts, and the impurity that they give."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from helpers._internal import name_list
from helpers.impurity import gini
from treekit.figures.style import printable
from treekit.interactive.figure import CLASS_COLOURS, Explorer
from treekit.interactive.inputs import require_at_most
from treekit.interactive.stills import pairs_of_draws
from treekit.language import _

MOST_ROWS = 10_000


def explore_impurity(counts: ArrayLike, class_names: Iterable[Any] | None = None) -> Explorer:
    """A slider for each class count, with the node's Gini impurity and its arithmetic.

    `counts` holds a whole number for each of 2 to 6 classes. A count of 0 is a class to add later.
    """
    gini(counts)  # refuses anything that is not a list of counts
    values = np.asarray(counts, dtype=float)
    if len(values) < 2 or (values % 1 != 0).any():
        raise ValueError("counts must be whole numbers for two or more classes, such as [4, 1].")
    whole = [int(value) for value in values]
    require_at_most(len(whole), len(CLASS_COLOURS), "classes", "Merge the rare ones.")
    require_at_most(sum(whole), MOST_ROWS, "rows", "Only proportions matter, so scale them down.")
    if class_names is None:
        class_names = [_("class {number}", number=k) for k in range(len(whole))]
    names = list(map(printable, name_list(class_names, len(whole), "class_names")))
    data = {
        "counts": whole,
        "classes": names,
        "colours": CLASS_COLOURS[: len(whole)],
        "most": max(10, sum(whole)),
    }
    return Explorer("impurity", data, [pairs_of_draws(whole, names)])
