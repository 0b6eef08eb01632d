"""The figure of chapter 15: a grid of counts, shaded by size."""

import pandas as pd

from helpers._internal import require_whole_number
from treekit.figures.picture import Picture
from treekit.figures.sketch import FONT_SIZE, MARGIN, rect, text, titled
from treekit.figures.style import PAPER, ems, printable

SHADE = "#5A35B5"  # no feature has this colour
ROW, GAP = 26, 10  # pixels


def plot_scoreboard(
    counts: pd.DataFrame, title: str, out_of: int, *, below: pd.DataFrame | None = None
) -> Picture:
    """A grid of counts from 0 to `out_of`. The rows of `below` follow it, without shading."""
    require_whole_number(out_of, 1, "out_of", or_none=False)
    if not isinstance(counts, pd.DataFrame):
        raise TypeError(f"plot_scoreboard takes a pandas DataFrame, got {type(counts).__name__}.")
    if counts.empty or not counts.isin(range(out_of + 1)).to_numpy().all():
        raise ValueError(f"counts must hold whole numbers from 0 to {out_of}, and no gaps.")
    below = counts[:0] if below is None else below
    if not isinstance(below, pd.DataFrame) or not below.columns.equals(counts.columns):
        raise ValueError("below must be a DataFrame with the columns of counts, in their order.")

    headings = [printable(name) for name in counts]
    rows = [
        (printable(name), [printable(value) for value in values])
        for table in (counts.astype(int), below)
        for name, *values in table.itertuples()
    ]
    left = MARGIN + _room([name for name, _ in rows])
    top, cell = _room(headings), max(26, *(_room(values) for _, values in rows))
    parts, facts = [], []
    for column, heading in enumerate(headings):
        upright = f'transform="translate({left + cell * (column + 0.5) + 5} {top - 6}) rotate(-90)"'
        parts.append(text(heading, 0, 0, upright))
    for row, (name, values) in enumerate(rows):
        is_count = row < len(counts)
        y = top + ROW * row + (0 if is_count else GAP)
        parts.append(text(name, left - 6, y + 18, 'text-anchor="end"'))
        for column, value in enumerate(values):
            x, style = left + cell * column, 'text-anchor="middle"'
            if is_count:
                strength = 0.04 + 0.96 * int(value) / out_of
                parts.append(rect(x, y, cell, ROW, SHADE, PAPER, strength))
                style += ' fill="white"' if strength > 0.72 else ""  # on any paper
            parts.append(text(value, x + cell / 2, y + 18, style))
        facts.append(f"{name}: {', '.join(values)}")
    described = f"The columns are {', '.join(headings)}. {'. '.join(facts)}"
    width = max(300, left + cell * len(headings) + MARGIN)
    return titled(printable(title), described, parts, width, top + ROW * len(rows) + GAP)


def _room(labels: list[str]) -> int:
    return round(FONT_SIZE * max(map(ems, labels))) + 8
