"""What the boxes of a drawn tree say."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from helpers._arguments import name_list, require_feature
from helpers.splits import LEAF
from treekit.figures.style import number, printable, wrap

ValueNames = Mapping[Any, Mapping[Any, str]]
CRITERIA = {
    "gini": "Gini",
    "entropy": "entropy",
    "log_loss": "entropy",
    "squared_error": "MSE",
    "friedman_mse": "MSE",
    "absolute_error": "MAE",
}
LINE_EMS = 9


def check_value_names(value_names: ValueNames, names: list[Any]) -> None:
    """Refuse words for an unknown feature, or words that are not keyed by number."""
    for feature, levels in value_names.items():
        require_feature(feature, names)
        if not isinstance(levels, Mapping) or any(isinstance(code, str) for code in levels):
            raise TypeError(
                f"value_names[{feature!r}] must map each number to its name, "
                "as in {0: 'female', 1: 'male'}."
            )


class TreeText:
    """The wording of one fitted tree's nodes."""

    def __init__(
        self,
        model: Any,
        names: list[Any],
        class_names: Iterable[Any] | None,
        value_names: ValueNames,
        show_missing: bool,
    ) -> None:
        self.tree, self.names = model.tree_, names
        self.value_names, self.show_missing = value_names, show_missing
        self.criterion = CRITERIA.get(str(model.criterion), "impurity")
        check_value_names(value_names, names)

        self.classes: list[str] = []
        if hasattr(model, "classes_") and model.n_outputs_ == 1:
            given = model.classes_ if class_names is None else class_names
            self.classes = list(map(printable, name_list(given, model.n_classes_, "class_names")))
        elif class_names is not None:
            raise ValueError("class_names applies only to a classifier with one target.")
        # A monotonic constraint clips tree_.value, and the counts can no longer be recovered.
        self.has_counts = bool(self.classes) and model.monotonic_cst is None

        self.parent = {
            int(child): node
            for children in (self.tree.children_left, self.tree.children_right)
            for node, child in enumerate(children)
            if child != LEAF
        }

    def heading(self, node: int) -> list[str]:
        """The answer that leads from the parent to this node."""
        if node == 0:
            return ["all rows"]
        parent = self.parent[node]
        column, threshold = self.tree.feature[parent], self.tree.threshold[parent]
        is_left = self.tree.children_left[parent] == node
        name = printable(self.names[column])
        if threshold == math.inf:
            return wrap(f"{name} {'present' if is_left else 'missing'}", LINE_EMS)
        if threshold == -math.inf:  # a native categorical split, whose groups are not public
            return [f"{name}:", "some categories" if is_left else "other categories"]

        levels = self._levels(node, column)
        if 0 < len(levels) <= 4:
            lines = [f"{level} or" for level in levels[:-1]] + levels[-1:]
        else:
            test = f"{'≤' if is_left else '>'} {self._threshold(parent)}"
            one_line = wrap(f"{name} {test}", LINE_EMS)
            lines = one_line if len(one_line) == 1 else [name, test]
        if self.show_missing and self.tree.missing_go_to_left[parent] == is_left:
            lines.append("or missing")
        return lines

    def body(self, node: int) -> list[str]:
        """The node's size, class counts and impurity."""
        n, impurity = self.tree.weighted_n_node_samples[node], self.tree.impurity[node]
        size = f"n = {_amount(n)}"
        if self.has_counts:
            counts = ":".join(_amount(n * p) for p in self.tree.value[node, 0])
            size += f" ({counts})"
        # Three decimals would show a regression tree in small units as all zeros.
        is_small = not self.classes and 0 < self.tree.impurity[0] < 0.1
        shown = f"{impurity:z.3g}" if is_small else f"{impurity:z.3f}"
        return [*wrap(size, 2 * LINE_EMS), f"{self.criterion} {shown}"]

    def prediction(self, node: int) -> str:
        """What a leaf predicts."""
        value = self.tree.value[node]
        if self.classes:
            tied = np.isclose(value[0], value.max(), rtol=1e-12).sum() > 1
            return f"→ {self.classes[value.argmax()]}" + (" (tie)" if tied else "")
        return f"→ {_amount(value.item())}" if value.size == 1 else "leaf"

    def _levels(self, node: int, column: int) -> list[str]:
        """The named values of a feature that can reach `node`."""
        levels = dict(self.value_names.get(self.names[column], {}))
        while node != 0:
            parent = self.parent[node]
            if self.tree.feature[parent] == column:
                is_left = self.tree.children_left[parent] == node
                cut = self.tree.threshold[parent]
                levels = {code: name for code, name in levels.items() if (code <= cut) == is_left}
            node = parent
        return [printable(levels[code]) for code in sorted(levels)]

    def _threshold(self, node: int) -> str:
        """The threshold, with enough digits to tell it from the cuts above it on that feature."""
        cut, column, others = self.tree.threshold[node], self.tree.feature[node], []
        while node != 0:
            node = self.parent[node]
            if self.tree.feature[node] == column:
                others.append(self.tree.threshold[node])
        decimals = _decimals(cut)
        while decimals < 17 and number(cut, decimals) in [number(o, decimals) for o in others]:
            decimals += 1
        return number(cut, decimals)


def _decimals(value: float) -> int:
    """Three decimals, or as many as a small number needs to keep three digits."""
    return 3 if value == 0 else max(3, 2 - math.floor(math.log10(abs(value))))


def _amount(value: float) -> str:
    return number(value, _decimals(value))
