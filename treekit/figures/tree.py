"""Draw a fitted tree: which nodes to show, and how to mark them."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from helpers._internal import names_of_features, require_feature, require_whole_number
from helpers.splits import LEAF
from treekit._trees import single_tree
from treekit.figures.boxes import Box, paint
from treekit.figures.labels import ValueNames, rescaled
from treekit.figures.picture import PAGE_WIDTH, PHONE_WIDTH, Picture
from treekit.figures.style import colours, printable, run_on
from treekit.figures.tree_text import TreeText
from treekit.language import _

READABLE_DEPTH, READABLE_BOXES = 5, 31
MOST_BOXES = 1000


def draw_tree(
    model: Any,
    feature_names: Iterable[Any] | None = None,
    class_names: Iterable[Any] | None = None,
    highlight: Any = None,
    *,
    value_names: ValueNames | None = None,
    max_depth: int | None = None,
    show_missing: bool = False,
    title: str | None = None,
) -> Picture:
    """A drawing of a fitted tree, with the SVG text as `.svg`.

    `class_names` follow the order of `model.classes_`, unless they are the classes themselves.
    `highlight` marks one feature's splits.
    `value_names` puts words on coded values, as in `{"Sex": {0: "female", 1: "male"}}`.
    `show_missing` marks the side of each split that takes missing values.

    A tree too wide for the page grows to the right instead of down. One too large to read is cut
    at a depth that the figure states; `max_depth` chooses that depth.
    """
    tree = single_tree(model).tree_
    names = names_of_features(model, feature_names)
    if highlight is not None:
        require_feature(highlight, names)
    words = {} if value_names is None else value_names
    text = TreeText(model, names, class_names, words, show_missing)
    depths = tree.compute_node_depths() - 1
    last = _last_depth(depths, max_depth)
    boxes = {
        int(node): _box(text, int(node), depths[node], last, highlight)
        for node in np.flatnonzero(depths <= last)
    }
    notes = _notes(text, highlight, depths, last)
    if rescaled(model)[tree.feature[tree.children_left != LEAF]].any():
        notes.append(_("Cuts are in the units that the Pipeline's steps give to the tree."))

    title = printable(title or "")
    svg, width, title_height = paint(boxes, title, notes, PAGE_WIDTH)

    facts = [_("{title}.", title=title)] if title else []
    facts.append(
        _(
            "Decision tree of depth {depth} with {leaves} leaves.",
            depth=tree.max_depth,
            leaves=tree.n_leaves,
        )
    )
    if tree.node_count > 1:
        facts.append(_("The root splits on {feature}.", feature=printable(names[tree.feature[0]])))
    alt = run_on([*facts, *notes])
    # A tree may shrink to fit a phone. If it has to scroll anyway, its text stays larger.
    scale = 0.7 if 0.7 * width <= PHONE_WIDTH else 0.82
    return Picture(svg, alt, width, round(scale * width), title, title_height)


def _last_depth(depths: np.ndarray, max_depth: int | None) -> int:
    """The deepest level to draw."""
    require_whole_number(max_depth, 0, "max_depth")
    if max_depth is None:
        return max(d for d in range(READABLE_DEPTH + 1) if (depths <= d).sum() <= READABLE_BOXES)
    if (boxes := (depths <= max_depth).sum()) > MOST_BOXES:
        raise ValueError(
            f"max_depth={max_depth} would draw {boxes} boxes, and the limit is {MOST_BOXES}. "
            "Choose a smaller depth, or list the splits with split_table."
        )
    return max_depth


def _notes(text: TreeText, highlight: Any, depths: np.ndarray, last: int) -> list[str]:
    """The sentences that tell a reader what is drawn."""
    is_split = text.tree.children_left != LEAF
    notes = (
        [_("Counts are {classes}.", classes=" : ".join(text.classes))] if text.has_counts else []
    )
    if highlight is not None:
        marked = is_split & (text.tree.feature == text.names.index(highlight))
        name, shown = printable(highlight), (marked & (depths <= last)).sum()
        notes.append(
            _("★ marks each split on {feature} ({count} shown).", feature=name, count=shown)
        )
    if depths.max() > last:
        sizes = {"last": last, "depth": depths.max(), "count": (depths > last).sum()}
        notes.append(_("Cut at depth {last} of {depth}: … stands for {count} more nodes.", **sizes))
    return notes


def _box(text: TreeText, node: int, depth: int, last: int, highlight: Any) -> Box:
    """One node: how rows get here, what is here, and what happens next."""
    parent, heading, body = text.parent.get(node), text.heading(node), text.body(node)
    if text.tree.children_left[node] == LEAF:
        return Box(parent, depth, heading, body, text.prediction(node))
    feature = text.names[text.tree.feature[node]]
    colour, is_marked = colours(text.names)[feature], feature == highlight
    band = f"#{node} {printable(feature)}?" + (" ★" if is_marked else "")
    if depth == last:
        band += " …"
    strength = 0.45 if is_marked or highlight is None else 0.2
    return Box(parent, depth, heading, body, band, colour, strength, colour if is_marked else None)
