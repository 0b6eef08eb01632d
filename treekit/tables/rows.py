"""Decide which rows under the header are data, and check that they line up with it."""

import re

import numpy as np
import pandas as pd

from treekit._names import listed
from treekit.tables.grid import Grid
from treekit.tables.layout import extent, value_columns
from treekit.tables.log import Log
from treekit.tables.spellings import SUMMARY, is_missing, is_value


def sample_of(grid: Grid, rows: np.ndarray) -> list[list[str]]:
    """Rows from all through the table, up to about 5,000 cells."""
    count = int(np.clip(5000 // grid.widths[rows[0]], 30, 500))
    return [grid.row(row) for row in rows[:: len(rows) // count + 1]]


def data_rows(
    grid: Grid, has_header: bool, skip_lines: list[int] | None, guess: bool, log: Log
) -> np.ndarray:
    """The rows to read. With `guess`, those that hold units, totals or notes are left out."""
    is_data = np.ones(len(grid.lines), bool)
    is_data[0] = not has_header
    if blank := grid.blank_rows():
        is_data[blank] = False
        log.note(f"Nothing is on {log.at(grid.lines[blank].tolist())}.")
    if skip_lines:
        if absent := sorted(set(skip_lines) - set(range(1, grid.lines[-1] + 1))):
            raise ValueError(f"skip_lines names {log.at(absent)}, beyond the end of {log.file}.")
        is_data &= ~np.isin(grid.lines, skip_lines)
        log.note(f"As asked, the table is without {log.at(sorted(skip_lines))}.")
    if guess and is_data.sum() > 2:
        found = _not_data(grid, np.flatnonzero(is_data), has_header)
        for kind, rows in found.items():
            if rows:
                is_data[rows] = False
                start = [cell for cell in grid.row(rows[0]) if cell][:3]
                log.doubt(
                    f"What looks like {kind} was left out: {log.at(grid.lines[rows].tolist())}, "
                    f"with {listed(start)}. To keep every row, pass skip_lines=[]."
                )
    if not is_data.any():
        raise ValueError(f"{log.file} has no rows of data.")
    return np.flatnonzero(is_data)


def _not_data(grid: Grid, rows: np.ndarray, has_header: bool) -> dict[str, list[int]]:
    sample = sample_of(grid, rows[1:-1])
    typed = value_columns(sample)
    copies = grid.copies_of_first_row() if has_header and typed else []

    first = grid.row(rows[0])
    words = [first[c] for c in typed if c < len(first) and not is_missing(first[c])]
    is_units = has_header and words and not any(map(is_value, words)) and rows[0] not in copies
    if len(words) == 1 and not re.fullmatch(r"[(\[（].*[)\]）]", words[0]):
        is_units = is_units and sum(not is_missing(cell) for cell in first) == 1 < len(first)

    if len(set(words)) == 1 and all(first):  # more likely "unknown" in each of them
        is_units = False
    marks = [cell for cell in first if cell]
    is_rule = len(marks) > 1 and all(re.fullmatch(r"[-–—=]+", mark) for mark in marks)

    totals, notes = [], []
    for row in rows[:0:-1][:10].tolist():
        cells = grid.row(row)
        column = next((c for c, cell in enumerate(cells) if cell), 0)
        label, is_alone = cells[column], sum(map(bool, cells)) == 1
        is_usual = sum(other[column : column + 1] == [label] for other in sample) > 1
        if SUMMARY.fullmatch(label) and typed and not is_usual:
            totals.append(row)
        elif is_alone and grid.widths[0] > 1 and _is_note(label, column in typed) and not is_usual:
            notes.append(row)
        else:
            break
    return {
        "a row of units": [rows[0]] if is_units or is_rule else [],
        "a repeat of the header": copies,
        "a row of totals": totals[::-1],
        "a note under the table": notes[::-1],
    }


def _is_note(cell: str, among_values: bool) -> bool:
    is_prose = len(cell.split()) > 3 or re.search("^[#*※(]|[:：]", cell)
    return not is_value(cell) and bool(among_values or is_prose)


def check_widths(grid: Grid, rows: np.ndarray, header: list[str], log: Log) -> None:
    """Refuse a row with more cells than the header, and report one with fewer."""
    widths, needed = grid.widths[rows], extent(header) or len(header)
    long = rows[widths > len(header)]
    is_over = np.zeros(len(long), bool)
    for column in range(needed, widths.max()):
        is_over |= grid.lengths(long, column) > 0
    for row in long[is_over]:
        if (count := extent(grid.row(row))) > needed:
            line = grid.lines[row]
            raise log.error(
                line,
                f"{count} cells, but the table has {needed} columns. Put quotes around a cell "
                f"that holds {grid.separator!r}, or pass skip_lines=[{line}]. If the table does "
                f"not start on line {grid.lines[0]}, pass header_line=.",
            )
    if 0 < len(long) <= len(rows) / 10:
        log.doubt(
            f"There is an extra, empty cell on {log.at(grid.lines[long].tolist())}. Check that "
            "the values before it are in the right columns."
        )
    if len(short := rows[widths < needed]):
        log.doubt(
            f"Cells are lacking on {log.at(grid.lines[short].tolist())}: {grid.widths[short[0]]} "
            f"where the table has {needed} columns. The last columns were left empty there. "
            "Check that the values are in the right columns."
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
            f"It was kept. If it is a row of totals, pass skip_lines=[{line}]."
        )
