"""The class list. Its IDs become file names, so they are checked here once."""

import re
import unicodedata
import warnings
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from treebook.classroom.handing_out.variants import folded
from treebook.classroom.platforms.canvas import Gradebook
from treebook.classroom.platforms.export import Export, Row, Seat
from treebook.classroom.platforms.moodle import Worksheet
from treekit.tables import Advice, MissingColumn, Refusal, read_table

SAFE = re.compile(r"[^\W_](?:[\w .@+-]{0,62}\w)?")
RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?")
SHORTENED_BY_EXCEL = re.compile(r"\d([.,]\d+)?e\+\d+")
RESAVE = "If it is misread, save it as 'CSV UTF-8', with the header first and one row a student."


@dataclass(frozen=True)
class Student:
    id: str
    details: dict[str, str]  # the roster's other columns
    seat: Seat | None = None  # their row, if the roster is a platform's export
    aliases: tuple[str, ...] = ()  # other IDs that are theirs alone, which a hand-out may carry


class Roster:
    def __init__(self, students: list[Student], export: Export | None = None) -> None:
        self.students, self.export = students, export
        self.by_id = {folded(id_): s for s in students for id_ in (s.id, *s.aliases)}

    def find(self, id_: str) -> Student | None:
        return self.by_id.get(folded(id_))


def read_roster(path: Path) -> Roster:
    try:
        rows = _rows(path, "student_id")
    except MissingColumn as error:
        if not (export := _export(_rows(path))):
            advice = "Moodle's grading worksheet and Canvas's gradebook export need none."
            raise ValueError(f"{_worded(error.advice)} {advice}") from error
        claims = Counter(id_ for seat in export.seats for id_ in _claimed(seat))
        students = [Student(_best_id(seat, claims), seat.details, seat) for seat in export.seats]
    else:
        export = _export(rows)
        if export and len({seat.number for seat in export.seats}) < len(export.seats):
            export = None  # a column such as "Group 1" only looked like a platform's numbers
        if export:
            students = [Student(s.row["student_id"], _without_id(s.row), s) for s in export.seats]
        else:
            students = [Student(row["student_id"], _without_id(row)) for row in rows]
    if not students:
        raise ValueError(f"{path.name} has no students.")
    return Roster(_with_aliases(_checked(students, path)), export)


def _rows(path: Path, *required: str) -> list[Row]:
    try:
        with warnings.catch_warnings(action="ignore"):
            table = read_table(path, text=True, required=required)
    except MissingColumn:
        raise
    except Refusal as error:
        raise ValueError(_worded(error.advice)) from error
    for doubt in table.attrs["warnings"]:
        warnings.warn(f"{path.name}: {_worded(doubt)}", stacklevel=1)
    return [{str(k): str(v) for k, v in row.items()} for row in table.to_dict("records")]


def _worded(advice: Advice) -> str:
    """The commands have no flags for the reader's options, so they offer another remedy."""
    return f"{advice.problem} {RESAVE}" if advice.options else str(advice)


def _without_id(row: Row) -> Row:
    return {column: cell for column, cell in row.items() if column != "student_id"}


def _export(rows: list[Row]) -> Export | None:
    """A `student_id` column that the instructor has added is no part of the platform's layout."""
    names = list(_without_id(rows[0]))
    for kind in (Gradebook, Worksheet) if names else ():
        with suppress(LookupError):
            return kind(names, rows)
    return None


def _claimed(seat: Seat) -> set[str]:
    return {folded(seat.ids[0]), seat.number}


def _best_id(seat: Seat, claims: Counter[str]) -> str:
    """The first usable ID that no other student claims, or else the platform's number."""
    own = Counter(_claimed(seat))
    choices = (id_ for id_ in seat.ids[: seat.ids.index(seat.number)] if not _problem(id_))
    return next((id_ for id_ in choices if claims[folded(id_)] == own[folded(id_)]), seat.number)


def _checked(students: list[Student], path: Path) -> list[Student]:
    checked: dict[str, Student] = {}
    numbers = Counter(student.seat.number for student in students if student.seat)
    for student in students:
        id_ = unicodedata.normalize("NFC", student.id)
        if not id_:
            row = list(student.details.values())
            raise ValueError(
                f"{path.name}: the row {row} has no student_id. Give it one, or remove it."
            )
        if problem := _problem(id_) or (student.seat and _shortened(student.seat.number)):
            raise ValueError(f"{path.name}: {problem}")
        if earlier := checked.get(folded(id_)):
            also = "" if earlier.id == id_ else f" (once as {earlier.id!r})"
            raise ValueError(f"{path.name}: the ID {id_!r} is there twice{also}. Keep one row.")
        if student.seat and numbers[number := student.seat.number] > 1:
            raise ValueError(f"{path.name}: the number {number!r} is there twice. Keep one row.")
        checked[folded(id_)] = replace(student, id=id_)
    return list(checked.values())


def _with_aliases(students: list[Student]) -> list[Student]:
    others = [{folded(id_) for id_ in s.seat.ids if id_} if s.seat else set() for s in students]
    uses = Counter(id_ for ids in others for id_ in ids)
    ids = {folded(student.id) for student in students}
    return [
        replace(student, aliases=tuple(sorted(id_ for id_ in theirs - ids if uses[id_] == 1)))
        for student, theirs in zip(students, others, strict=True)
    ]


def _shortened(id_: str) -> str | None:
    if SHORTENED_BY_EXCEL.fullmatch(folded(id_)):
        return (
            f"the ID {id_!r} is a long number that a spreadsheet has shortened. "
            "Format the column as Text, and enter the IDs again."
        )
    return None


def _problem(id_: str) -> str | None:
    if not SAFE.fullmatch(id_) or RESERVED_ON_WINDOWS.fullmatch(folded(id_)):
        return _shortened(id_) or (
            f"the ID {id_!r} cannot name a folder on every system. Use up to 64 letters and "
            "digits, with any of . _ - @ + between them, and not a device name such as NUL."
        )
    return _shortened(id_)
