"""What a grading folder remembers between runs, so that no rerun changes a result in silence.

It lies beside the records of format 1, and a folder without it starts one from its gradebook.
"""

import json
import re
from collections.abc import Collection
from dataclasses import asdict, dataclass, field, replace
from itertools import chain, count
from pathlib import Path

from treebook.classroom.handing_out.variants import folded
from treebook.classroom.matching.choice import File
from treebook.classroom.platforms.senders import file_number
from treebook.classroom.reading.roster import Roster, Student
from treekit._files import write_whole

REPLACES = "It replaces {}, which was graded earlier."


@dataclass(frozen=True)
class Standing:
    """A result, as the instructor was told it."""

    status: str = "missing"
    score: float | None = None
    auto_score: float | None = None
    is_final: bool = False
    file: str = ""
    work: str = ""

    def __str__(self) -> str:
        if self.score is None:
            return f"no score ({self.status})"
        return f"{self.score:g}" if self.is_final else f"{self.score:g} (not final)"

    def change_to(self, now: "Standing") -> str:
        """A sentence, unless nothing has happened or marks have only been added."""
        if self.work and self.work != now.work or self.file and self.file != now.file:
            cause = f"{now.file} replaces " if now.file else "it no longer rests on "
            cause += "an earlier version" if self.file == now.file else self.file
            return f"Was {self}, now {now}: {cause}."
        if self.score is None or (self.score, self.is_final) == (now.score, now.is_final):
            return ""
        is_lower = now.score is None or now.score < self.score
        if is_lower or self.is_final or self.auto_score != now.auto_score:
            return f"Was {self}, now {now}, for the same file."
        return ""


@dataclass
class Past:
    """One student's."""

    number: str = ""  # the platform's, which outlasts a change of address or login
    ids: list[str] = field(default_factory=list)  # all that a roster has called them, folded
    name: list[str] = field(default_factory=list)  # the words of the last roster's, folded
    work: str = ""  # a digest of the file that the result rests on
    modified: list[int] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)  # digests of the files before it
    doubts: list[str] = field(default_factory=list)  # on whose that file is
    events: list[str] = field(default_factory=list)  # every change, and every file passed over
    told: Standing = Standing()

    def is_newer_than(self, file: File, own_name: str, notes: list[str]) -> bool:
        """Whether the work that stands, which has this name and notes, came after this file."""
        if file.work == self.work:
            return False
        # In a folder without a history, a record's note is all that tells of an earlier file.
        if file.work in self.replaced or REPLACES.format(file.upload.name) in notes:
            return True
        if (theirs := file_number(file.upload.name)) and (own := file_number(own_name)):
            return theirs < own
        return list(file.upload.modified) < self.modified

    def other_id(self, key: str, roster: Roster) -> str | None:
        """Who this is in another kind of roster.

        In the same kind the number tells. An alias such as a department may pass to a newcomer.
        """
        if roster.export and self.number.startswith(roster.export.system):
            return None
        return next((s.id for s in map(roster.find, [key, *self.ids]) if s), None)

    def shares_only_a_number(self, key: str, student: Student) -> bool:
        """Whether all that leads to this student is a platform's number that equals another ID."""
        if student.seat is None:
            return self.number.partition(" ")[2] == student.id
        if "student_id" in student.seat.row:  # the instructor has said who is who
            return False
        own = {folded(student.id), *student.aliases}
        return own & {folded(key), *self.ids} == {student.seat.number}

    def take(self, file: File) -> None:
        if file.work != self.work:
            self.replaced = sorted({*self.replaced, self.work} - {file.work, ""})
            self.work, self.modified = file.work, list(file.upload.modified)


class History:
    def __init__(self, path: Path) -> None:
        self.path = path
        stored = json.loads(path.read_bytes()) if path.is_file() else {}
        self.column: str = stored.get("column", "")  # Canvas's number for this assignment
        self.pages: list[str] = stored.get("pages", [])  # the IDs that feedback was written for
        self.students = {
            key: Past(**past | {"told": Standing(**past["told"])})
            for key, past in stored.get("students", {}).items()
        }

    def save(self) -> None:
        students = {key: asdict(past) for key, past in self.students.items()}
        stored = {"column": self.column, "pages": self.pages, "students": students}
        write_whole(self.path, json.dumps(stored).encode("ascii"))

    def with_former_ids(self, roster: Roster) -> Roster:
        """A hand-out keeps its ID, though the platform may change an address or a login."""
        numbers, former = _numbers(roster), {p.number: p.ids for p in self.students.values()}
        students = []
        for student in roster.students:
            ids = former.get(numbers[student.id], []) if student.seat else []
            free = [id_ for id_ in ids if not roster.find(id_)]
            students.append(replace(student, aliases=(*student.aliases, *free)))
        return Roster(students, roster.export)

    def check_numbers(self, roster: Roster) -> list[str]:
        """Refuse a roster in which a number leads to a stranger's marks. Say where it might."""
        remarks = []
        for key, past in self.students.items():
            student = roster.find(past.other_id(key, roster) or "")
            if student is None or not past.shares_only_a_number(key, student):
                continue
            before, now = set(past.name), set(_name(student))
            doubt = f"The marks kept for {key} lead to {student.id} only by the number {key}"
            if not before or not now:
                remarks.append(f"Check: {doubt}. Make sure that they are one person.")
            elif not (before <= now or now <= before):
                raise ValueError(
                    f"{doubt}, and the names differ, so nothing was graded. Use the platform's "
                    "roster, with a column student_id that holds each student's earlier ID."
                )
        return remarks

    def disputes(self, roster: Roster, confirmed: list[str]) -> dict[str, str]:
        """For each student whose number and ID lead to different people's work, the reason."""
        holders = {number: id_ for id_, number in _numbers(roster).items()}
        on_roster = {folded(student.id): student.id for student in roster.students}
        known = {id_ for past in self.students.values() for id_ in past.ids}
        reasons: dict[str, str] = {}
        for key, past in self.students.items():
            holder = holders.get(past.number)
            if holder is None or folded(holder) in past.ids:
                continue
            former = [on_roster[id_] for id_ in past.ids if id_ in on_roster]
            involved = sorted([holder, *former])
            if (former or folded(holder) in known) and not set(involved) <= set(confirmed):
                flags = " ".join(f'--student "{id_}"' for id_ in involved)
                reason = (
                    f"The roster gives {holder} the number that {(former or [key])[0]} had "
                    f"({past.number}). Download it again. If it is right, grade their files again "
                    f"with {flags}."
                )
                reasons |= dict.fromkeys(involved, reason)
        return reasons

    def keys_for(self, roster: Roster, disputed: Collection[str] = ()) -> dict[str, str]:
        """The name that each student's marks are kept under: the ID that they first had."""
        numbers = {id_: n for id_, n in _numbers(roster).items() if id_ not in disputed}
        by_number = {number: id_ for id_, number in numbers.items()}
        ids = {folded(student.id): student.id for student in roster.students}
        clues = {  # the surest first
            key: [
                by_number.get(past.number),
                next((id_ for id_ in disputed if folded(id_) in past.ids), None),
                key if ids.get(folded(key)) == key else None,
                ids.get(folded(key)),
                past.other_id(key, roster),
            ]
            for key, past in self.students.items()
        }
        keys: dict[str, str] = {}
        for rank in range(5):
            for key in list(clues):
                if (id_ := clues[key][rank]) and id_ not in keys:
                    keys[id_] = key
                    del clues[key]
        for student in roster.students:
            key = keys.get(student.id) or self._new_key(student.id)
            keys[student.id], past = key, self.students.setdefault(key, Past())
            if student.id in disputed:
                past.ids = past.ids or [folded(student.id)]
                continue
            past.number = numbers.get(student.id, past.number)
            past.name = _name(student) or past.name
            # A platform's bare number may be someone else's ID in another roster.
            own = {folded(student.id), *student.aliases} - {student.seat and student.seat.number}
            past.ids = sorted({id_ for id_ in past.ids if id_ not in ids} | own)
        return keys

    def _new_key(self, id_: str) -> str:
        """The ID, unless it once was someone else's."""
        taken = set(map(folded, self.students))
        names = chain([id_], (f"{id_}-{number}" for number in count(2)))
        return next(name for name in names if folded(name) not in taken)


def _name(student: Student) -> list[str]:
    """A plain roster may have the name in any of its columns."""
    text = student.seat.name if student.seat else " ".join(student.details.values())
    return re.findall(r"[^\W_]+", folded(text))


def _numbers(roster: Roster) -> dict[str, str]:
    system = roster.export.system if roster.export else ""
    return {s.id: f"{system} {s.seat.number}" for s in roster.students if s.seat}
