"""Round numbers for display, without changing what they say."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from helpers.splits import LEAF
from treekit.figures.style import number

NOISE = 1e-12  # beside a number this many times larger, a value is only floating-point error


def decimals_for(value: float, digits: int, at_least: int = 3) -> int:
    """`at_least` decimals, or as many as a small number needs to keep `digits` digits."""
    if value == 0:
        return at_least
    return max(at_least, digits - 1 - math.floor(math.log10(abs(value))))


def amount(value: float, digits: int = 3, at_least: int = 3) -> str:
    """`value` to `at_least` decimals and `digits` digits, without trailing zeros."""
    return number(value, decimals_for(value, digits, at_least))


def impurities(tree: Any, is_regression: bool) -> np.ndarray:
    """Each node's impurity, with 0 for what floating-point error leaves in a pure node."""
    scale = (tree.value**2).max(axis=(1, 2)) if is_regression else 1
    is_leaf = tree.children_left == LEAF
    return np.where(is_leaf & (tree.impurity < 1e-14 * scale), 0, tree.impurity)


def side_by_side(values: Iterable[float]) -> list[str]:
    """Numbers to be compared, with the same decimals. One that would show as 0 gets more."""
    values = list(values)
    largest = max(map(abs, values))
    shared = decimals_for(largest, 2)
    if spread := max(values) - min(values):
        shared = decimals_for(spread if spread > NOISE * largest else 0, 1, shared)
    vanishes = [abs(v) > NOISE * largest and round(v, shared) == 0 for v in values]
    return [
        f"{value:z.{decimals_for(value, 1) if is_lost else shared}f}"
        for value, is_lost in zip(values, vanishes, strict=True)
    ]


def threshold(cut: float) -> str:
    """The shortest number that divides any rows as `cut` does.

    A tree does not keep the values on either side, so a cut can lose only the digits that it
    cannot tell apart: those beyond float32, and differences under 1e-7.
    """
    slack = max(float(np.spacing(np.float32(abs(cut)))), min(1e-7, abs(cut) * 1e-5)) / 2
    texts = (number(cut, decimals) for decimals in range(60))
    return next(text for text in texts if abs(float(text) - cut) < slack)
