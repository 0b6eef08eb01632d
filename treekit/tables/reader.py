"""`read_table`: from a file to its rows, and from the rows to columns of the right kind."""

import warnings
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from treekit.tables import doubts, files, layout, rows
from treekit.tables.advice import Option, Refusal
from treekit.tables.columns import name_columns, read_columns
from treekit.tables.grid import Grid
from treekit.tables.log import Log
from treekit.tables.options import Options


def read_table(
    path: str | Path,
    *,
    required: Iterable[str] = (),
    text: bool | Iterable[str] = False,
    missing: Iterable[str] | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    day_first: bool | None = None,
    header_line: int | None = None,
    skip_lines: Iterable[int] | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, .xlsx or Parquet file, which may be compressed.

    Whatever is left as None is guessed. The guesses are listed in the table's `attrs["notes"]`.
    One that may be a misreading is also raised as a warning, and listed in `attrs["warnings"]`.

    required: columns that must be there, in any case. They come back spelled as here.
    text: columns to keep exactly as written, with "" for an empty cell. True means all.
    missing: what stands for no value, besides an empty cell. It replaces the usual list.
    encoding, separator, decimal: for example "cp932", ";" and ",".
    day_first: whether 01/02/2024 is in February.
    header_line: the line that names the columns, counted from 1, or False if none does.
    skip_lines: the lines to leave out, instead of those that look like units, totals or notes.
    sheet: the name of a workbook's sheet.
    """
    table, log = _read(Options(**locals()))
    for doubt in log.doubts:
        warnings.warn(f"{log.file}: {doubt}", stacklevel=2)
    table.index = pd.RangeIndex(len(table))
    table.attrs = dict(notes=log.notes, warnings=log.doubts, source=log.file, header=log.header)
    return table


def _read(options: Options) -> tuple[pd.DataFrame, Log]:
    """The table, with line numbers for its index."""
    file = Path(options.path).expanduser()
    log, content = Log(file.name), files.content_of(file)
    if content[:4] == content[-4:] == b"PAR1":
        if options != Options(options.path, []):
            raise ValueError(f"{file.name} is Parquet, which has its own types. Give no options.")
        return files.parquet_table(content, log), log
    grid, has_header = _open(content, options, log)
    log.header = log.at(grid.lines[:1].tolist()) if has_header else ""

    guess = options.skip_lines is None and options.text is not True
    kept = rows.data_rows(grid, has_header, options.skip_lines, guess, log)
    files.require_shape(len(kept), int(grid.widths[kept].max()), log)
    header = grid.row(0) if has_header else [""] * int(grid.widths[0])
    layout.require_columns(options.required, header, grid.lines[0], log)
    if log.unit == "line":  # a workbook's cells cannot slip sideways
        doubts.check_widths(grid, kept, header, log)
        doubts.check_quotes(grid, kept, log)
        doubts.check_spaces(grid, kept, log)
    names = name_columns(grid, kept, header, options.required, log)

    table = read_columns(grid, kept, names, options, log)
    if guess:
        doubts.check_first_row(grid, kept, log)
        doubts.check_last_row(table, log)
    return table, log


def _open(content: bytes, options: Options, log: Log) -> tuple[Grid, bool]:
    """The table from its first line on, and whether that line is a header."""
    if content.startswith(b"PK\x03\x04"):
        from treekit.tables.workbook import sheet_as_csv  # openpyxl is slow to import

        log.unit = "row"
        text, separator = sheet_as_csv(content, options.sheet, log), ","
    elif options.sheet is not None:
        raise Refusal(
            f"{log.file} is not a workbook, so it has no sheets.", "Leave out {}.", Option("sheet")
        )
    else:
        text = files.text_of(content, options.encoding, log)
        separator = options.separator or layout.guess_separator(text, options, log)
    head, start = layout.head_of(text, separator, log), options.header_line
    if not start:
        head = {line: row for line, row in head.items() if line not in (options.skip_lines or [])}
    if not head:
        raise ValueError(f"{log.file} is empty: it has no rows of data to read.")
    files.require_shape(0, max(map(layout.extent, head.values())), log)

    has_header = start is not False
    if not start:
        quiet = log if has_header else Log(log.file)
        start, is_header = layout.guess_header(head, options.required, quiet)
        has_header &= is_header
    layout.report_above(head, start, not (options.header_line or options.required), log)

    if log.unit == "row":  # a cell of several lines is still on one row
        text = "\n".join([*Grid(text, separator, 1, log).texts[start - 1 :], ""])
    else:
        text = text.split("\n", start - 1)[-1]
    if not text or (start not in head and start < max(head)):
        raise log.error(
            start, "nothing is here.", "Give the header's number in {}.", Option("header_line")
        )
    return Grid(text, separator, start, log), has_header
