"""Decide which rows under the header are data."""

import re
from itertools import repeat, takewhile

import numpy as np

from treekit._names import listed
from treekit.tables.advice import Option
from treekit.tables.grid import Grid
from treekit.tables.layout import value_columns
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
    content = map(str.lstrip, grid.texts, repeat(grid.separator + ' \t"\n'))
    if blank := np.flatnonzero(~np.fromiter(content, bool)).tolist():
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
                    f"with {listed(start)}.",
                    "To keep every row, pass {}.",
                    Option("skip_lines", []),
                )
    if not is_data.any():
        raise ValueError(f"{log.file} has no rows of data.")
    return np.flatnonzero(is_data)


def _not_data(grid: Grid, rows: np.ndarray, has_header: bool) -> dict[str, list[int]]:
    sample = sample_of(grid, rows[1:-1])
    typed = value_columns(sample)
    may_repeat = has_header and (typed or grid.widths[0] > 1)
    copies = _repeats_of_header(grid, rows) if may_repeat else []
    top = [row for row in rows[: min(4, len(rows) // 2)].tolist() if row not in copies]
    headings = takewhile(lambda row: _is_heading(grid.row(row), typed if has_header else []), top)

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
        "a row of units or a second header": list(headings),
        "a repeat of the header": copies,
        "a row of totals": totals[::-1],
        "a note under the table": notes[::-1],
    }


def _repeats_of_header(grid: Grid, rows: np.ndarray) -> list[int]:
    """The rows that differ from the header only in quotes, spaces and empty cells."""
    marks = rf"""[\s"'{re.escape(grid.separator)}]*+"""
    words = re.findall(rf"""[^\s"'{re.escape(grid.separator)}]+""", grid.texts[0])
    return list(grid.having(marks.join(["^", *map(re.escape, words), "$"]), rows).tolist())


def _is_heading(cells: list[str], typed: list[int]) -> bool:
    """Whether a row is a rule of dashes, or has words in the `typed` columns of values."""
    marks = [cell for cell in cells if cell]
    if len(marks) > 1 and all(re.fullmatch(r"[-–—=]+", mark) for mark in marks):
        return True
    words = [cells[c] for c in typed if c < len(cells) and not is_missing(cells[c])]
    if not words or any(map(is_value, words)):
        return False
    if len(set(words)) == 1 and all(cells):  # more likely "unknown" in each of them
        return False
    is_alone = sum(not is_missing(cell) for cell in cells) == 1 < len(cells)
    return len(words) > 1 or is_alone or bool(re.fullmatch(r"[(\[（].*[)\]）]", words[0]))


def _is_note(cell: str, among_values: bool) -> bool:
    is_prose = len(cell.split()) > 3 or re.search("^[#*※(]|[:：]", cell)
    return not is_value(cell) and bool(among_values or is_prose)
