"""Say when the rows that were kept may not be what they seem."""

import numpy as np
import pandas as pd

from treekit._names import listed
from treekit.tables.advice import Option
from treekit.tables.grid import Grid
from treekit.tables.layout import extent, value_columns
from treekit.tables.log import Log
from treekit.tables.rows import sample_of
from treekit.tables.spellings import are_years, is_missing, is_value


def check_widths(grid: Grid, rows: np.ndarray, header: list[str], log: Log) -> None:
    """Refuse a row with more cells than the header, and report one with fewer."""
    widths, needed = grid.widths[rows], extent(header) or len(header)
    long = rows[widths > len(header)]
    for row in long:
        if (count := extent(grid.row(row))) > needed:
            line = grid.lines[row]
            remedy = f"Quote a cell that holds {grid.separator!r}, or pass {{1}}."
            if (widths == needed + 1).all():
                remedy = "If each row starts with a row name, add a name for those to the header."
            raise log.error(
                line,
                f"{count} cells, but the table has {needed} columns.",
                f"{remedy} If the table does not start on line {grid.lines[0]}, pass {{0}}.",
                Option("header_line"),
                Option("skip_lines", [int(line)]),
            )
    if 0 < len(long) <= len(rows) / 10:
        log.doubt(
            f"There is an extra, empty cell on {log.at(grid.lines[long].tolist())}. Check that "
            "the values before it are in the right columns."
        )
    if len(short := rows[widths < needed]):
        log.doubt(
            f"Cells are lacking on {log.at(grid.lines[short].tolist())}: the first has "
            f"{grid.widths[short[0]]}, and the table has {needed} columns. The last columns were "
            "left empty there. Check that the values are in the right columns."
        )


def check_quotes(grid: Grid, rows: np.ndarray, log: Log) -> None:
    """Report a quoted cell that runs over lines which could each be a row."""
    for row in grid.having("\n", rows):
        lines = grid.texts[row].split("\n")
        if min(line.count(grid.separator) for line in lines if line) >= grid.widths[0] - 1 > 0:
            where = log.at(range(grid.lines[row], grid.lines[row] + len(lines)))
            log.doubt(f"Quotes join {where} into one row. If each is a row, remove those quotes.")
            break


def check_spaces(grid: Grid, rows: np.ndarray, log: Log) -> None:
    """Report columns that are lined up with spaces, which no separator can tell apart."""
    aligned = grid.having(r"\d  +-?\d", rows[:50])
    if 2 * len(aligned) > len(rows[:50]):
        log.doubt(
            f"Numbers are aligned with runs of spaces, as on {log.at(grid.lines[aligned[:1]])}, so "
            "the columns may be wrong. Save the table as CSV, or read it with pandas.read_fwf."
        )


def check_first_row(grid: Grid, rows: np.ndarray, log: Log) -> None:
    """Report a first row that fits none of the columns, or that holds a header's years."""
    if len(rows) < 10:
        return
    first, below = grid.row(rows[0]), sample_of(grid, rows[1:])
    typed, is_strange = value_columns(below), []
    for column, cell in enumerate(first):
        others = [row[column] for row in below if column < len(row)]
        if not is_missing(cell) and (column in typed or 4 * len(set(others)) < len(others)):
            is_strange.append(cell not in others and not is_value(cell))
    is_years = are_years(first) and not any(map(are_years, below))
    if is_years or (len(is_strange) > 1 and all(is_strange)):
        line = grid.lines[rows[0]]
        log.doubt(
            f"{log.at([line]).capitalize()} was kept, but it may be a header: {listed(first[:3])}.",
            "If so, pass {} or {}.",
            Option("header_line", int(line)),
            Option("skip_lines", [int(line)]),
        )


def check_last_row(table: pd.DataFrame, log: Log) -> None:
    """Report a row of totals that has no label to give it away."""
    if len(table) < 4:
        return
    numbers = [c for _, c in table.items() if c.dtype.kind in "if" and pd.notna(c.iloc[-1])]
    sums = [
        column.name
        for column in numbers
        if column.iloc[-1] > column.iloc[:-1].max()
        and np.isclose(column.iloc[-1], column.iloc[:-1].sum(), rtol=1e-4)
    ]
    if 2 * len(sums) > len(numbers) or (sums and len(table) > 10):
        line = table.index[-1]
        log.doubt(
            f"{log.at([line]).capitalize()} holds the sum of the rows above it in {listed(sums)}. "
            "It was kept.",
            "If it is a row of totals, pass {}.",
            Option("skip_lines", [int(line)]),
        )
