"""The class list. Its IDs become file names, so they are checked here once."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from treebook.classroom.variants import folded
from treekit import read_table

SAFE = re.compile(r"[^\W_](?:[\w .@+-]{0,62}\w)?")
RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?")
SHORTENED_BY_EXCEL = re.compile(r"\d([.,]\d+)?e\+\d+")


@dataclass(frozen=True)
class Student:
    id: str
    details: dict[str, str]  # the roster's other columns


def read_roster(path: Path) -> list[Student]:
    table = read_table(path, text=True, required=["student_id"])
    students: dict[str, Student] = {}
    for row in table.to_dict("records"):
        details = {str(column): str(value) for column, value in row.items()}
        id_ = unicodedata.normalize("NFC", details.pop("student_id"))
        if problem := _problem(id_, details):
            raise ValueError(f"{path.name}: {problem}")
        if earlier := students.get(folded(id_)):
            also = "" if earlier.id == id_ else f" (once as {earlier.id!r})"
            raise ValueError(f"{path.name}: the ID {id_!r} is there twice{also}. Keep one row.")
        students[folded(id_)] = Student(id_, details)
    return list(students.values())


def _problem(id_: str, details: dict[str, str]) -> str | None:
    if not id_:
        return f"the row {list(details.values())} has no student_id. Give it one, or remove it."
    if SHORTENED_BY_EXCEL.fullmatch(folded(id_)):
        return (
            f"the ID {id_!r} is a long number that a spreadsheet has shortened. "
            "Format the column as Text, and enter the IDs again."
        )
    if not SAFE.fullmatch(id_) or RESERVED_ON_WINDOWS.fullmatch(folded(id_)):
        return (
            f"the ID {id_!r} cannot name a folder on every system. Use up to 64 letters and "
            "digits, with any of . _ - @ + between them, and not a device name such as NUL."
        )
    return None
