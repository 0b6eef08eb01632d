"""What the boxes of a drawn tree say."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from helpers.splits import LEAF
from treekit._trees import single_tree
from treekit.figures import digits
from treekit.figures.labels import ValueNames as ValueNames
from treekit.figures.labels import check_value_names as check_value_names
from treekit.figures.labels import class_labels, fitting_value_names
from treekit.figures.style import number, printable, wrap
from treekit.language import N_, _

CRITERIA = {
    "gini": N_("Gini"),
    "entropy": N_("entropy"),
    "log_loss": N_("entropy"),
    "squared_error": N_("MSE"),
    "friedman_mse": N_("MSE"),
    "absolute_error": N_("MAE"),
}
LINE_EMS, TEST_EMS = 9, 7.8
LARGE = 100_000  # from here on, decimals only make a box wider


class TreeText:
    """The wording of one fitted tree's nodes. `model` may be a Pipeline that ends in it."""

    def __init__(
        self,
        model: Any,
        names: list[Any],
        class_names: Iterable[Any] | None,
        value_names: ValueNames,
        show_missing: bool,
    ) -> None:
        self.value_names = fitting_value_names(value_names, model, names)
        model = single_tree(model)
        self.tree, self.names, self.show_missing = model.tree_, names, show_missing
        self.criterion = CRITERIA.get(str(model.criterion), N_("impurity"))
        self.is_regression = not hasattr(model, "classes_")
        self.impurities = digits.impurities(self.tree, self.is_regression)

        self.classes: list[str] = []
        if not self.is_regression and model.n_outputs_ == 1:
            self.classes = class_labels(class_names, model.classes_)
        elif class_names is not None:
            raise ValueError("class_names applies only to a classifier with one target.")
        # A monotonic constraint clips tree_.value, and the counts can no longer be recovered.
        self.has_counts = bool(self.classes) and model.monotonic_cst is None
        self.has_mean = self.is_regression and model.n_outputs_ == 1 and model.monotonic_cst is None

        self.parent = {
            int(child): node
            for children in (self.tree.children_left, self.tree.children_right)
            for node, child in enumerate(children)
            if child != LEAF
        }

    def heading(self, node: int) -> list[str]:
        """The answer that leads from the parent to this node."""
        if node == 0:
            return [_("all rows")]
        parent = self.parent[node]
        column, threshold = self.tree.feature[parent], self.tree.threshold[parent]
        is_left = self.tree.children_left[parent] == node
        name = printable(self.names[column])
        if threshold == math.inf:
            test = _("{name} present", name=name) if is_left else _("{name} missing", name=name)
            return wrap(test, LINE_EMS)
        if threshold == -math.inf:  # a native categorical split, whose groups are not public
            return [f"{name}:", _("some categories") if is_left else _("other categories")]

        levels = self._levels(node, column)
        if 0 < len(levels) <= 4:
            lines = [_("{level} or", level=level) for level in levels[:-1]] + levels[-1:]
        else:
            test = f"{'≤' if is_left else '>'} {digits.threshold(threshold)}"
            one_line = wrap(f"{name} {test}", TEST_EMS)
            lines = one_line if len(one_line) == 1 else [name, test]
        if self.show_missing and self.tree.missing_go_to_left[parent] == is_left:
            lines.append(_("or missing"))
        return lines

    def body(self, node: int) -> list[str]:
        """The node's size, class counts and impurity, and the mean of a numeric target."""
        n, impurity = self.tree.weighted_n_node_samples[node], self.impurities[node]
        size = f"n = {digits.amount(n)}"
        if self.has_counts:
            counts = ":".join(digits.amount(n * p) for p in self.tree.value[node, 0])
            size += f" ({counts})"
        # Three decimals would show a rare class, or a target in small units, as all zeros.
        is_small = self.is_regression and 0 < self.impurities[0] < 0.1
        form = ".3g" if is_small or 0 < impurity < 0.01 else ".0f" if impurity >= LARGE else ".3f"
        lines = [*wrap(size, 2 * LINE_EMS), f"{_(self.criterion)} {impurity:z{form}}"]
        if self.has_mean and self.tree.children_left[node] != LEAF:
            average = _("median") if self.criterion == "MAE" else _("mean")
            lines.append(f"{average} {self._value(node)}")
        return lines

    def prediction(self, node: int) -> str:
        """What a leaf predicts."""
        value = self.tree.value[node]
        if self.classes:
            tied = np.isclose(value[0], value.max(), rtol=1e-12).sum() > 1
            name = self.classes[value.argmax()]
            return _("→ {name} (tie)", name=name) if tied else f"→ {name}"
        return f"→ {self._value(node)}" if value.size == 1 else _("leaf")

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

    def _value(self, node: int) -> str:
        """A node's prediction of a number, with enough digits to tell it from the others."""
        value, spread = self.tree.value[node].item(), float(np.ptp(self.tree.value))
        if abs(value) < digits.NOISE * spread:
            return "0"
        decimals = digits.decimals_for(spread, 3, 0 if abs(value) >= LARGE else 3)
        return number(value, digits.decimals_for(value, 3, decimals))
