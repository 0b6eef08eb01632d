"""Moodle's grading worksheet, and its zip of feedback files.

The headers follow the teacher's language, so a column is known by its place and its cells.
"""

import re
from itertools import pairwise

from treebook.classroom.platforms.export import Column, Export, NoColumn, Row, Seat, points

PARTICIPANT = re.compile(r"(\D+)(\d+)")
DATE = re.compile(r"'?-|.*\d{4}.*\d(?:[:.]| ?h ?)\d\d.*")
MARKED = "Last modified (grade)"
EMAIL = re.compile(r"([^@\s]+)@[^@\s]+")


class Worksheet(Export):
    system = "Moodle"

    def __init__(self, names: list[str], rows: list[Row]) -> None:
        """Raises LookupError unless the rows are a worksheet's."""
        cells = {name: [row[name] for row in rows] for name in names}
        self.identifier, *others = cells
        found = [PARTICIPANT.fullmatch(cell) for cell in cells[self.identifier]]
        numbers = [match[2] for match in found if match]
        self.dates = [n for n in others if n == MARKED or all(map(DATE.fullmatch, cells[n]))]
        if len(numbers) < len(rows) or not self.dates:
            raise LookupError
        # Comments, and any column that the instructor has added, come after the dates.
        before = pairwise(others[: others.index(self.dates[-1])])
        pairs = [(a, b) for a, b in before if _are_grades(cells[a], cells[b])]
        if not pairs and "Grade" not in others:
            raise LookupError
        self.grade, maximum = pairs[-1] if pairs else ("Grade", "Maximum grade")
        self.maximum = points(rows[0].get(maximum, ""))
        # The name and the site's identity fields come first, then the status, then the grade.
        end = others.index("Status") if "Status" in others else others.index(self.grade) - 1
        self.seats = [
            _seat(number, row, others[: max(end, 0)])
            for number, row in zip(numbers, rows, strict=True)
        ]

    def column(self, chosen: str, assignment: str, title: str) -> Column:
        if not self.maximum:
            raise NoColumn("The worksheet has no maximum grade. Set the grade's type to Point.")
        return Column(self.grade, self.maximum)

    def refusal(self, seat: Seat, column: Column, score: float) -> str:
        if seat.row.get("Grade can be changed") == "No":
            return "Moodle has locked their grade"
        return "Moodle skips a grade above its maximum" if score > (column.maximum or 0) else ""

    def import_rows(self, column: Column, scores: list[tuple[Seat, float]]) -> list[list[object]]:
        """Moodle compares the dates with its own. A column of comments would replace its own."""
        names = [self.identifier, *list(self.seats[0].details)[:1], column.name, *self.dates]
        rows = ({**seat.row, column.name: score} for seat, score in scores)
        return [[*names], *([row[name] for name in names] for row in rows)]

    def warnings(self, seats: list[Seat]) -> list[str]:
        """Moodle reads a date back with PHP's strtotime, which knows only English."""
        if MARKED in self.dates or not seats:
            return []
        return [
            "Moodle cannot read its own dates in this language, and skips a student who has a "
            "grade or a feedback file. Use a fresh worksheet, and tick the box that allows "
            "updating records that were modified more recently in Moodle."
        ]


def _are_grades(grades: list[str], maxima: list[str]) -> bool:
    is_maximum = len(set(maxima)) == 1 and points(maxima[0]) is not None
    return is_maximum and all(points(grade) is not None for grade in grades if grade)


def _seat(number: str, row: Row, identity: list[str]) -> Seat:
    details = {column: row[column] for column in identity}
    name, *fields = [*details.values()] or ["Participant"]
    emails = [found for field in fields if (found := EMAIL.fullmatch(field))]
    # An address is the same in every assignment's worksheet, and the number is not.
    ids = [*(email[0] for email in emails), number, *fields, *(email[1] for email in emails)]
    return Seat(number, name, ids, details, row)


def feedback_name(seat: Seat, file: str) -> str:
    """The name under which a file in a feedback zip goes to this student."""
    name = " ".join(re.findall(r"[^\W_]+", seat.name))[:80] or "Participant"
    return f"{name}_{seat.number}_assignsubmission_file_{file}"
