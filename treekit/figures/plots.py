"""Charts of bars, lines and strips of dots."""

from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from sklearn.isotonic import isotonic_regression

from treekit.figures.chart import (
    finite_table,
    label_rows,
    picture_of,
    room_for,
    stop_at_one,
    titled_axes,
)
from treekit.figures.digits import amount, side_by_side
from treekit.figures.picture import Picture
from treekit.figures.style import GREY, INK, book_colour, colours, ems, legible, printable
from treekit.language import N_, _

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D


def plot_bars(
    values: "pd.Series[float]", title: str, xlabel: str = "share", *, highlight: str | None = None
) -> Picture:
    """A labelled bar for each entry of a Series. `title` should state the finding.

    `highlight` names an entry to pick out, with a black bar and a bold label.
    """
    if not isinstance(values, pd.Series):
        raise TypeError(f"plot_bars takes a pandas Series, got {type(values).__name__}.")
    if highlight is not None and highlight not in list(values.index):
        raise ValueError(f"highlight must be one of {list(values.index)}, got {highlight!r}.")
    numbers, xlabel = finite_table(values).iloc[:, 0], _axis_label(xlabel)
    labels = [printable(name) for name in values.index]
    texts = side_by_side(numbers)
    fills = [INK if name == highlight else book_colour(name) or GREY for name in values.index]
    with titled_axes(title, 24 * len(values) + 8, left=room_for(labels)) as ax:
        bars = ax.barh(range(len(values)), numbers, color=fills)
        ax.bar_label(bars, texts, padding=3)
        ax.set_yticks(range(len(values)), labels)
        for name, label in zip(values.index, ax.get_yticklabels(), strict=True):
            if name == highlight:
                label.set_fontweight("bold")
        ax.margins(x=0.25)
        stop_at_one(ax, "x")
        ax.invert_yaxis()
        ax.set_xlabel(printable(xlabel))
        facts = [f"{label} {text}" for label, text in zip(labels, texts, strict=True)]
        alt = _("{title}. Bars of {x}: {facts}.", title=title, x=xlabel, facts=_(", ").join(facts))
        return picture_of(ax, alt)


def plot_lines(
    table: pd.DataFrame,
    title: str,
    ylabel: str = "share",
    *,
    band: pd.DataFrame | None = None,
    log_x: bool = False,
    behind: pd.DataFrame | None = None,
) -> Picture:
    """A labelled line for each column, against the index.

    `band` has the same index and two columns, the lower and upper edge of a shaded range.
    `behind` has the same index too, and its columns are drawn as thin lines without labels.
    """
    table = finite_table(table)
    if not pd.api.types.is_numeric_dtype(table.index):
        raise ValueError(
            "plot_lines needs numbers in the table's index. "
            "For a depth of None, use the grown tree's get_depth() instead."
        )
    if band is not None and (band.shape[1:] != (2,) or not band.index.equals(table.index)):
        raise ValueError("band must have the table's index and two columns: lower and upper.")
    if behind is not None and not behind.index.equals(table.index):
        raise ValueError("behind must have the table's index.")
    table, ylabel = table.sort_index(), _axis_label(ylabel)
    x, xlabel = table.index, _axis_label(printable(table.index.name or ""))
    labels = [printable(name) for name in table] if table.shape[1] > 1 else []
    with titled_axes(title, 180, left=60, right=room_for(labels) + 10 if labels else 14) as ax:
        if band is not None:
            edges = finite_table(band).sort_index().to_numpy()
            ax.fill_between(x, edges[:, 0], edges[:, 1], color=GREY, alpha=0.25, linewidth=0)
        if behind is not None:
            ax.plot(x, finite_table(behind).sort_index(), color=GREY, alpha=0.5, linewidth=0.7)
        colour, lines = colours(table.columns), []
        marked = None if len(x) <= 30 else [-1]
        for (name, line), marker in zip(table.items(), cycle("os^Dv")):
            lines += ax.plot(x, line, color=colour[name], marker=marker, markevery=marked, ms=4)
        if log_x:
            ax.set_xscale("log")
            ax.set_xticks(x, [amount(value) for value in x])
            ax.minorticks_off()
        elif pd.api.types.is_integer_dtype(x):
            ax.locator_params(axis="x", integer=True, steps=[1, 2, 4, 5, 10])
        ax.set(xlabel=xlabel, ylabel=printable(ylabel))
        ax.locator_params(axis="y", nbins=7, steps=[1, 2, 5, 10])
        ax.grid(axis="y", alpha=0.3)
        stop_at_one(ax, "y")
        if labels:
            _label_ends(ax, labels, lines)
        facts = _("; ").join(_course(name, line) for name, line in table.items())
        alt = _(
            "{title}. Lines of {y} against {x}: {facts}.",
            title=title,
            y=ylabel,
            x=xlabel,
            facts=facts,
        )
        return picture_of(ax, alt)


def plot_spread(
    runs: pd.DataFrame,
    title: str,
    xlabel: str = "share",
    *,
    mark: tuple[str, float] | None = None,
) -> Picture:
    """A strip of dots for each column, a dot per run. `mark` is a label and a value to rule."""
    runs, xlabel = finite_table(runs), _axis_label(xlabel)
    labels = [printable(name) for name in runs]
    # Equal values are fanned out in a fixed pattern, so that they do not hide each other.
    fan = (np.arange(len(runs)) * 0.618034 + 0.5) % 1 * 0.6 - 0.3
    with titled_axes(title, 32 * len(labels) + 20, left=room_for(labels)) as ax:
        for row, (name, values) in enumerate(runs.items()):
            colour = book_colour(str(name)) or GREY
            ax.plot(values, row + fan, "o", color=colour, ms=4, mec=INK, mew=0.3, alpha=0.8)
        label_rows(ax, labels)
        ax.set(xlabel=printable(xlabel), ylim=(len(labels) - 0.5, -1 if mark else -0.5))
        facts = [_range(name, values) for name, values in runs.items()]
        if mark:
            ax.axvline(mark[1], color=INK, linestyle="--", linewidth=1)
            on_right = mark[1] > np.mean(ax.get_xlim())
            side, gap = ("right", -4) if on_right else ("left", 4)
            label = printable(mark[0])
            ax.annotate(label, (mark[1], -0.6), (gap, 0), textcoords="offset points", ha=side)
            [value] = side_by_side([mark[1]])
            facts.append(_("a line marks {name} at {value}", name=mark[0], value=value))
        stop_at_one(ax, "x")
        dots = _("; ").join(facts)
        alt = _("{title}. Dots of {x}, one per run: {facts}.", title=title, x=xlabel, facts=dots)
        return picture_of(ax, alt)


def shorten(name: Any, limit: float) -> str:
    """`name` in at most `limit` ems, with the middle left out if need be."""
    text = printable(name)
    keep = min(len(text) // 2, 50)
    short = text
    while ems(short) > limit and keep:
        short, keep = f"{text[:keep]}…{text[-keep:]}", keep - 1
    return short


def _axis_label(label: str) -> str:
    """The labels that `helpers` gives follow the language. Any other is the caller's own."""
    return _(label) if label in (N_("share"), N_("depth")) else label


def _course(name: Any, line: "pd.Series[float]") -> str:
    start, peak, end = map(_trimmed, side_by_side([line.iloc[0], line.max(), line.iloc[-1]]))
    return _(
        "{name} starts at {start}, peaks at {peak} and ends at {end}",
        name=name,
        start=start,
        peak=peak,
        end=end,
    )


def _range(name: Any, values: "pd.Series[float]") -> str:
    low, high = side_by_side([values.min(), values.max()])
    return _("{name} from {low} to {high}", name=name, low=low, high=high)


def _trimmed(text: str) -> str:
    return text.rstrip("0").rstrip(".")


def _label_ends(ax: "Axes", labels: list[str], lines: list["Line2D"]) -> None:
    """Name each line in its colour and with its marker, at the end of a thread from the line."""
    from matplotlib.transforms import offset_copy

    ax.autoscale_view()
    to_axes = ax.transData + ax.transAxes.inverted()
    ends = to_axes.transform([np.asarray(line.get_xydata())[-1] for line in lines]).round(6)
    beside = offset_copy(ax.transAxes, ax.get_figure(root=True), 7, units="points")
    heights = _kept_apart(ends[:, 1], gap=0.075)
    for n, (label, line, (x, y)) in enumerate(zip(labels, lines, ends, strict=True)):
        style: dict[str, Any] = {"color": line.get_color(), "clip_on": False}
        ax.plot([x, 1.01], [y, heights[n]], ":", lw=0.8, transform=ax.transAxes, **style)
        ax.plot(1, heights[n], marker=line.get_marker(), ms=4, transform=beside, **style)
        ax.annotate(
            label,
            (1, heights[n]),
            (13, 0),
            "axes fraction",
            "offset points",
            va="center_baseline",
            color=legible(style["color"]),
            gid=f"line-label-{n}",
        )


def _kept_apart(heights: np.ndarray, gap: float) -> np.ndarray:
    """The nearest heights, in the same order, that are `gap` apart and within 0 to 1."""
    order, steps = np.argsort(heights, kind="stable"), gap * np.arange(len(heights))
    floors = isotonic_regression(heights[order] - steps, y_min=0, y_max=max(0, 1 - steps[-1]))
    return np.asarray(floors + steps)[np.argsort(order)]
