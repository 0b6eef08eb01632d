"""Turn one sheet of a workbook into comma-separated text, so that both are read alike."""

import csv
import datetime
import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from itertools import chain
from typing import Any
from xml.etree.ElementTree import iterparse

from openpyxl import load_workbook
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.worksheet.cell_range import CellRange

from treekit._names import find_name, listed
from treekit.tables.advice import Option
from treekit.tables.files import RESAVE, require_shape, require_size
from treekit.tables.log import Log

# What the zip and XML libraries raise for a damaged file, or for an archive of something else.
DAMAGE = zipfile.BadZipFile, zlib.error, KeyError, OSError, SyntaxError, EOFError, RuntimeError


def sheet_as_csv(content: bytes, sheet: str | None, log: Log) -> str:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive, warnings.catch_warnings():
            require_size(sum(p.file_size for p in archive.infolist()), f"{log.file}, unpacked,")
            warnings.filterwarnings("ignore", module="openpyxl")  # about styles that it skips
            return _convert(content, sheet, log)
    except DAMAGE as error:
        raise ValueError(f"{log.file} is damaged, or is not an .xlsx workbook. {RESAVE}") from error


def _convert(content: bytes, sheet: str | None, log: Log) -> str:
    book = load_workbook(io.BytesIO(content), read_only=True)
    sheet = _choose(book, sheet, log)
    rows, formulas = [], []
    for row in _rows(book[sheet]):
        texts = {cell.column: _text(cell) for cell in row if cell.value not in (None, "")}
        rows.append([texts.get(column + 1, "") for column in range(max(texts, default=0))])
        formulas += [(cell.row, cell.column) for cell in row if cell.data_type == "f"]
        require_shape(len(rows), len(rows[-1]), log)

    if formulas:  # their results are only to be had by opening the workbook again
        results = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        wanted, unsaved = set(formulas), []
        for cell in chain.from_iterable(_rows(results[sheet])):
            if (cell.row, cell.column) in wanted:
                rows[cell.row - 1][cell.column - 1] = _text(cell)
                if cell.value is None and cell.data_type == "n":
                    unsaved.append(cell.coordinate)
        if unsaved:
            log.doubt(
                f"No result is saved for the formulas in {listed(unsaved)}, so they were read as "
                "empty. Open the workbook in a spreadsheet program and save it again."
            )
    _fill_merged(book[sheet], rows, log)
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue() or "\n"


def _fill_merged(sheet: Any, rows: list[list[str]], log: Log) -> None:
    """Give a merged cell's value to each row that it spans. A title stays in one column."""
    filled = []
    with sheet._get_source() as source:  # a read-only sheet does not list its merged cells
        for _, element in iterparse(source):
            if element.tag.endswith("}mergeCell"):
                span = CellRange(element.attrib["ref"])
                top, *below = rows[span.min_row - 1 : span.max_row] or [[]]
                for row in below if span.min_col <= len(top) else []:
                    row += [""] * (span.min_col - len(row))
                    row[span.min_col - 1] = top[span.min_col - 1]
                    filled.append(span.coord)
            element.clear()
    if filled:
        log.note(f"The merged cells {listed(dict.fromkeys(filled))} gave their value to each row.")


def _rows(sheet: Any) -> Iterator[Any]:
    """Each row's cells, without those that openpyxl makes up to fill the gaps."""
    sheet.reset_dimensions()  # some programs record the wrong size
    return ([cell for cell in row if cell is not EMPTY_CELL] for row in sheet.iter_rows())


def _choose(book: Any, sheet: str | None, log: Log) -> str:
    """The sheet that was asked for, or else the first visible one with a table's worth of rows."""
    if sheet is not None:
        return str(find_name(sheet, [each.title for each in book.worksheets], "sheet"))
    filled = []
    for each in book.worksheets:
        rows = (row for row in _rows(each) if any(cell.value is not None for cell in row))
        if each.sheet_state == "visible" and next(rows, None) and next(rows, None):
            filled.append(str(each.title))
    if not filled:
        raise ValueError(f"{log.file} has no rows of data on any visible sheet.")
    if len(filled) > 1:
        problem = f"Sheet {filled[0]!r} was read, and not {listed(filled[1:], 'or')}."
        log.doubt(problem, "For another, pass {}.", Option("sheet", filled[1]))
    else:
        log.note(f"Sheet {filled[0]!r} was read.")
    return filled[0]


def _text(cell: Any) -> str:
    value = cell.value
    if value is None or isinstance(value, bool):
        return "" if value is None else str(value).upper()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, int) or (isinstance(value, float) and value.is_integer()):
        shown = cell.number_format.split(";")[0].replace("\\", "").replace('"', "")
        if value >= 0 and re.fullmatch("0+(-0+)*", shown):  # a code, such as 0000 or 000-0000
            digits = f"{int(value):0{shown.count('0')}d}"
            for position in (i for i, c in enumerate(shown) if c == "-"):
                digits = f"{digits[:position]}-{digits[position:]}"
            return digits
        return str(int(value)) if abs(value) < 1e18 else repr(value)
    return str(value).replace("\r\n", "\n").replace("\r", "\n")
