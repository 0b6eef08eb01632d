"""Write tables that open properly in a spreadsheet, with text that stays text, and zips."""

import csv
import hashlib
import io
import json
import zipfile
from collections.abc import Container, Mapping, Sequence
from itertools import count
from pathlib import Path
from unicodedata import east_asian_width

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter

from treekit._files import write_whole

Rows = Sequence[Sequence[object]]
WIDEST = 60  # characters in a column, beyond which its text wraps


def as_csv(rows: Rows, plain: Container[object] = ()) -> bytes:
    """Text that a spreadsheet would run gets an apostrophe, unless it is in `plain`."""

    def cell(value: object) -> object:
        if value in plain:
            return value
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
            cell.alignment = Alignment(vertical="top", wrap_text=True)
            cell.font = Font(name="Calibri", size=11, bold=row == 1)
            if isinstance(value, str):
                text = value.encode("utf-8", "replace").decode("utf-8")
                cell.value, cell.data_type = ILLEGAL_CHARACTERS_RE.sub(" ", text), "s"
            elif isinstance(value, int | float):
                cell.value = value
    for column, values in enumerate(zip(*rows, strict=True), start=1):
        width = max(_width(str(value or "")) for value in values)
        sheet.column_dimensions[get_column_letter(column)].width = min(1.1 * width + 2, WIDEST)
    sheet.freeze_panes = "B2"
    content = io.BytesIO()
    workbook.save(content)
    return content.getvalue()


def _width(text: str) -> int:
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)


def as_zip(files: Mapping[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def replace_sheets(folder: Path, sheets: Mapping[str, bytes], ledger: Path) -> None:
    """Write these, and remove those of earlier runs, which would be out of date.

    If someone has edited a file since `ledger` saw it written, their version is kept too.
    """
    written = json.loads(ledger.read_bytes()) if ledger.is_file() else {}
    for name in dict.fromkeys([*sheets, *written]):
        path = folder / name
        try:
            if path.is_file() and _digest(path.read_bytes()) != written.get(name):
                names = (path.with_stem(f"{path.stem}-edited-{number}") for number in count(1))
                kept = path.rename(next(other for other in names if not other.exists()))
                print(f"{name} had been edited. That version is now {kept.name}.")
            if name in sheets:
                write_whole(path, sheets[name])
                written[name] = _digest(sheets[name])
            else:
                path.unlink(missing_ok=True)
                del written[name]
        except PermissionError as error:
            raise OSError(
                f"{path} cannot be written. If it is open, close it and try again."
            ) from error
        write_whole(ledger, json.dumps(written).encode("ascii"))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
