"""The plain arrays into which each library's trees are read."""

from typing import NamedTuple

import numpy as np

LEAF = -1  # what stands as the child of a node that has none


class Route(NamedTuple):
    """One tree, with an entry for each node from the root on, and where some rows end in it."""

    left: np.ndarray
    right: np.ndarray
    feature: np.ndarray
    value: np.ndarray  # what a leaf adds to the raw prediction
    weight: np.ndarray  # a leaf's training weight
    rows: np.ndarray  # a leaf's number of training rows, or 0 if that is not known
    leaves: np.ndarray  # the leaf of each row
    output: int  # the class whose prediction it adds to, or 0 if the model has one output


def add_upwards(left: np.ndarray, right: np.ndarray, in_leaves: np.ndarray) -> np.ndarray:
    """Each leaf keeps its entry of `in_leaves`, and each other node gets the sum of its leaves'.

    A whole level is added at once, from the deepest up, which is far quicker than node by node.
    """
    levels, nodes = [], np.array([0])
    while len(nodes := nodes[left[nodes] != LEAF]):
        levels.append(nodes)
        nodes = np.concatenate([left[nodes], right[nodes]])
    sums = in_leaves.copy()
    for nodes in reversed(levels):
        sums[nodes] = sums.take(left[nodes], 0) + sums.take(right[nodes], 0)
    return sums
