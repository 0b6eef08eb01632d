"""Write tables that open properly in a spreadsheet, and in which text stays text."""

import csv
import hashlib
import io
import json
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from treekit._files import write_whole

Rows = Sequence[Sequence[object]]


def as_csv(rows: Rows) -> bytes:
    def cell(value: object) -> object:
        if isinstance(value, str) and value.lstrip().startswith(tuple("=+-@＝＋－＠")):
            return f"'{value}"
        return f"{value:.10g}" if isinstance(value, float) else value

    text = io.StringIO()
    csv.writer(text).writerows(map(cell, row) for row in rows)
    return text.getvalue().encode("utf-8-sig", "replace")  # without the BOM, Excel garbles names


def as_workbook(rows: Rows) -> bytes:
    """Excel drops an ID's leading zeros when it opens a CSV file, but not from a workbook."""
    workbook = Workbook()
    sheet = workbook.worksheets[0]
    for row, values in enumerate(rows, start=1):
        for column, value in enumerate(values, start=1):
            cell = sheet.cell(row, column)
            if isinstance(value, str):
                text = value.encode("utf-8", "replace").decode("utf-8")
                cell.value, cell.data_type = ILLEGAL_CHARACTERS_RE.sub(" ", text), "s"
            elif isinstance(value, int | float):
                cell.value = value
    sheet.freeze_panes = "B2"
    content = io.BytesIO()
    workbook.save(content)
    return content.getvalue()


def replace_sheet(path: Path, content: bytes, ledger: Path) -> None:
    """If someone has edited the file since `ledger` saw it written, their version is kept too."""
    written = json.loads(ledger.read_bytes()) if ledger.is_file() else {}
    try:
        if path.is_file() and _digest(path.read_bytes()) != written.get(path.name):
            names = (path.with_stem(f"{path.stem}-edited-{number}") for number in count(1))
            kept = path.rename(next(name for name in names if not name.exists()))
            print(f"{path.name} had been edited. That version is now {kept.name}.")
        write_whole(path, content)
    except PermissionError as error:
        raise OSError(
            f"{path} cannot be written. If it is open, close it and try again."
        ) from error
    write_whole(ledger, json.dumps(written | {path.name: _digest(content)}).encode("ascii"))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
