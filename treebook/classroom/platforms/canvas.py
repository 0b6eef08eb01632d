"""Canvas's gradebook export, and its re-upload of submissions."""

import re

from treebook.classroom.handing_out.variants import RECIPES, folded
from treebook.classroom.platforms.export import Column, Export, NoColumn, Row, Seat, points
from treebook.classroom.platforms.senders import file_number, sender_of

ASSIGNMENT = re.compile(r"(.*) \((\d+)\)")
TEST_NAME, TEST_LOGIN = "Student, Test", re.compile(r"[0-9a-f]{40}")
MAXIMA = "Points Possible"
HELD = {"EX": "Canvas has them as excused", "N/A": "Canvas has no grade for them to set"}


class Gradebook(Export):
    system = "Canvas"

    def __init__(self, names: list[str], rows: list[Row]) -> None:
        """Raises LookupError unless the rows are a gradebook's."""
        has_name = names[0] == "Student" or names[:2] == ["LastName", "FirstName"]
        if not (has_name and "ID" in names and "Section" in names):
            raise LookupError
        identity = names[: names.index("Section") + 1]
        self.maxima = next((row for row in rows if row[names[0]].strip() == MAXIMA), {})
        self.assignments = {n: m for n in names[len(identity) :] if (m := ASSIGNMENT.fullmatch(n))}
        self.seats = []
        for row in rows:
            if row is self.maxima or not any(row[n] for n in identity):
                continue
            login = row.get("SIS Login ID", "")
            name = ", ".join(row[part] for part in names[: names.index("ID")])
            # Every export has the login. Whether it has the SIS ID depends on who downloads it.
            ids = [login, row["ID"], row.get("SIS User ID", ""), login.partition("@")[0]]
            self.seats.append(Seat(row["ID"], name, ids, {n: row[n] for n in identity}, row))
        self.seats = _without_test_student(self.seats)

    def column(self, chosen: str, assignment: str, title: str) -> Column:
        columns = self.assignments
        if chosen:
            found = [
                n for n, m in columns.items() if folded(chosen) in map(folded, m.group(0, 1, 2))
            ]
        else:
            found = self._named(assignment) or self._named(title.rpartition(":")[2]) or self._only()
        if len(found) != 1:
            what = f"is called {chosen!r}" if chosen else f"is clearly {assignment}"
            raise NoColumn(
                f"No single column of the gradebook {what}. Give its title or number after "
                f"--column. The assignments are: {', '.join(columns) or 'none'}."
            )
        return Column(found[0], points(self.maxima.get(found[0], "")))

    def _named(self, name: str) -> list[str]:
        titles = {column: _words(found[1]) for column, found in self.assignments.items()}
        exact = [column for column, title in titles.items() if title == _words(name)]
        return exact or [column for column, title in titles.items() if _words(name) in title]

    def _only(self) -> list[str]:
        """A course's only assignment, unless it has grades or the name of another of ours."""
        names = list(self.assignments)
        if len(names) != 1 or any(map(self._named, RECIPES)):
            return []
        return [] if any(points(s.row[names[0]]) is not None for s in self.seats) else names

    def refusal(self, seat: Seat, column: Column, score: float) -> str:
        return HELD.get(seat.row[column.name].upper(), "")

    def import_rows(self, column: Column, scores: list[tuple[Seat, float]]) -> list[list[object]]:
        """A blank cell would clear a grade, and any other column would be set or created."""
        rows = ([seat.name, seat.number, seat.row["Section"], score] for seat, score in scores)
        return [["Student", "ID", "Section", column.name], *rows]


def _without_test_student(seats: list[Seat]) -> list[Seat]:
    """Student View's has a hash for a login. Where that is hidden, or others' too, names decide."""
    hashed = [seat for seat in seats if TEST_LOGIN.fullmatch(seat.ids[0])]
    unsure = hashed or [seat for seat in seats if not seat.ids[0]]
    tests = hashed if len(hashed) == 1 else [seat for seat in unsure if seat.name == TEST_NAME]
    return [seat for seat in seats if seat not in tests]


def _words(text: str) -> str:
    return " ".join(["", *re.findall(r"[^\W_]+", folded(text)), ""])


def feedback_name(seat: Seat, graded: str, sent: list[str]) -> str | None:
    """The name under which Canvas takes a notebook of feedback, if there is one.

    It must be that of a file in the student's latest submission. `sent` is what this run saw.
    """
    is_latest = graded in sent or all(file_number(name) <= file_number(graded) for name in sent)
    names = [graded, *sent] if is_latest else sent
    for name in names:
        sender = sender_of(name)
        if sender and sender.file and sender.number == seat.number and name.endswith(".ipynb"):
            return name.rpartition("/")[2]
    return None
