"""What the Matplotlib charts share. They are drawn small, so that they stay legible on a phone."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from treekit.figures.picture import Picture
from treekit.figures.style import FONTS, GREY, INK, ems, printable, wrap
from treekit.language import language_attribute

if TYPE_CHECKING:
    from matplotlib.axes import Axes

WIDTH, FONT_SIZE, LINE = 350, 11, 14  # points
STYLE: dict[Any, Any] = {
    "font.size": FONT_SIZE,
    "text.color": INK,
    "text.parse_math": False,  # a $ in a name is a dollar sign
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.axisbelow": True,
    "grid.color": GREY,
    "grid.linewidth": 0.5,
    **dict.fromkeys(["xtick.color", "ytick.color"], GREY),
    **dict.fromkeys(["xtick.labelcolor", "ytick.labelcolor"], INK),
    "svg.fonttype": "none",  # the browser draws the text, in any script
    "svg.hashsalt": "helpers",  # the same element ids on every run
}


def finite_table(table: "pd.DataFrame | pd.Series[float]") -> pd.DataFrame:
    try:
        numbers = pd.DataFrame(table).astype(float)
    except (TypeError, ValueError) as error:
        raise TypeError(f"A plot needs a table of numbers: {error}") from error
    if numbers.empty or not np.isfinite(numbers.to_numpy()).all():
        raise ValueError("There is nothing to plot, or some values are missing or infinite.")
    return numbers


def room_for(labels: list[str]) -> int:
    """The margin that holds the longest label, in points."""
    return round(max(map(ems, labels)) * FONT_SIZE) + 14


@contextmanager
def titled_axes(
    title: str, height: int, left: int, right: int = 14, above: int = 0
) -> Iterator["Axes"]:
    """Axes under a title, with margins fixed in points so that no font affects the layout."""
    from matplotlib import style
    from matplotlib.figure import Figure

    width = max(WIDTH, left + right + 180)
    heading = wrap(printable(title), (width - 16) / FONT_SIZE)
    bottom = 40
    total = bottom + height + above + LINE * len(heading) + 18
    with style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")  # the browser has it
        figure = Figure(figsize=(width / 72, total / 72))
        figure.set_label(printable(title))
        for row, line in enumerate(heading, start=1):
            figure.text(8 / width, 1 - (4 + LINE * row) / total, line, weight="bold")
        ax = figure.add_axes(
            (left / width, bottom / total, 1 - (left + right) / width, height / total)
        )
        ax.xaxis.set_label_coords(0.5, -22 / height)
        ax.yaxis.set_label_coords(-42 / (width - left - right), 0.5)
        yield ax


def label_rows(ax: "Axes", labels: list[str]) -> None:
    """Name the rows 0, 1 and so on, each with a faint band that leads the eye along it."""
    from matplotlib.patches import Rectangle

    ax.set_yticks(range(len(labels)), labels)
    ax.tick_params(axis="y", length=0, pad=6)
    ax.spines["left"].set_visible(False)
    for row in range(len(labels)):
        band = Rectangle((0, row - 0.44), 1, 0.88, transform=ax.get_yaxis_transform(), zorder=0)
        band.set(color=GREY, alpha=0.1, linewidth=0, gid=f"row-{row}")
        ax.add_artist(band)


def stop_at_one(ax: "Axes", which: Literal["x", "y"]) -> None:
    """If nothing that is drawn passes 1, nor does the scale: there is no fraction of 1.2."""
    axis, spine = (ax.xaxis, "bottom") if which == "x" else (ax.yaxis, "left")
    low, high = axis.get_view_interval()
    if max(axis.get_data_interval()) <= 1 < high:
        axis.set_ticks([tick for tick in axis.get_ticklocs() if low <= round(tick, 9) <= 1])
        ax.spines[spine].set_bounds(low, 1)


def picture_of(ax: "Axes", alt: str) -> Picture:
    figure = ax.get_figure(root=True)
    assert figure is not None
    text = io.StringIO()
    figure.savefig(
        text, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"])
    )
    svg = text.getvalue()
    svg = re.sub(r"'DejaVu Sans', [^;\"<]*sans-serif", FONTS, svg[svg.index("<svg") :])
    svg = svg.replace("<svg", f'<svg class="chart"{language_attribute("xml:lang")}', 1)
    width = round(figure.get_figwidth() * 100)
    title, title_height = str(figure.get_label()), LINE * len(figure.texts) + 9
    return Picture(svg, printable(alt), width, round(0.6 * width), title, title_height)
