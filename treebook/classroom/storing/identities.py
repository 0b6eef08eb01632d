"""Follow each student from one roster to the next, so that their marks stay theirs.

Marks are kept under a key, which is the ID that the student first had.
"""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import chain, count

from treebook.classroom.handing_out.variants import folded
from treebook.classroom.reading.roster import Roster, Student
from treebook.classroom.storing.history import History, Past


def with_former_ids(history: History, roster: Roster) -> Roster:
    """A hand-out keeps its ID, though the platform may change an address or a login."""
    numbers, former = _numbers(roster), {p.number: p.ids for p in history.students.values()}
    students = []
    for student in roster.students:
        ids = former.get(numbers[student.id], []) if student.seat else []
        free = [id_ for id_ in ids if not roster.find(id_)]
        students.append(replace(student, aliases=(*student.aliases, *free)))
    return Roster(students, roster.export)


def check_numbers(history: History, roster: Roster) -> list[str]:
    """Refuse a roster in which a number leads to a stranger's marks. Say where it might."""
    remarks = []
    for key, past in history.students.items():
        student = roster.find(_in_another_kind_of_roster(key, past, roster) or "")
        if student is None or not _shares_only_a_number(key, past, student):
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


def disputes(history: History, roster: Roster, confirmed: list[str]) -> dict[str, str]:
    """For each student whose number and ID lead to different people's work, the reason."""
    holders = {number: id_ for id_, number in _numbers(roster).items()}
    on_roster = {folded(student.id): student.id for student in roster.students}
    known = {id_ for past in history.students.values() for id_ in past.ids}
    reasons: dict[str, str] = {}
    for key, past in history.students.items():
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


def keys_for(history: History, roster: Roster, disputed: Collection[str]) -> dict[str, str]:
    """Each student's key. The history gains newcomers, and what this roster says of everyone."""
    keys, numbers = _earlier_keys(history, roster, disputed), _numbers(roster)
    on_roster = {folded(student.id) for student in roster.students}
    for student in roster.students:
        key = keys.get(student.id) or _new_key(history, student.id)
        keys[student.id], past = key, history.students.setdefault(key, Past())
        if student.id in disputed:
            past.ids = past.ids or [folded(student.id)]
            continue
        past.number = numbers.get(student.id, past.number)
        past.name = _name(student) or past.name
        # A platform's bare number may be someone else's ID in another roster.
        own = {folded(student.id), *student.aliases} - {student.seat and student.seat.number}
        past.ids = sorted({id_ for id_ in past.ids if id_ not in on_roster} | own)
    return keys


def _earlier_keys(history: History, roster: Roster, disputed: Collection[str]) -> dict[str, str]:
    """Pair students with keys. A surer clue is tried on everyone before the next is tried."""
    holders = {number: id_ for id_, number in _numbers(roster).items() if id_ not in disputed}
    ids = {folded(student.id): student.id for student in roster.students}

    def same_number(key: str, past: Past) -> str | None:
        return holders.get(past.number)

    def held_back(key: str, past: Past) -> str | None:
        return next((id_ for id_ in disputed if folded(id_) in past.ids), None)

    def same_id(key: str, past: Past) -> str | None:
        return key if ids.get(folded(key)) == key else None

    def same_id_in_another_case(key: str, past: Past) -> str | None:
        return ids.get(folded(key))

    def former_id(key: str, past: Past) -> str | None:
        return _in_another_kind_of_roster(key, past, roster)

    keys: dict[str, str] = {}
    unclaimed = dict(history.students)
    for clue in same_number, held_back, same_id, same_id_in_another_case, former_id:
        for key, past in list(unclaimed.items()):
            if (id_ := clue(key, past)) and id_ not in keys:
                keys[id_] = key
                del unclaimed[key]
    return keys


def _in_another_kind_of_roster(key: str, past: Past, roster: Roster) -> str | None:
    """Who this is there.

    In the same kind the number tells. An alias such as a department may pass to a newcomer.
    """
    if roster.export and past.number.startswith(roster.export.system):
        return None
    return next((s.id for s in map(roster.find, [key, *past.ids]) if s), None)


def _shares_only_a_number(key: str, past: Past, student: Student) -> bool:
    """Whether all that leads to this student is a platform's number that equals another ID."""
    if student.seat is None:
        return past.number.partition(" ")[2] == student.id
    if "student_id" in student.seat.row:  # the instructor has said who is who
        return False
    own = {folded(student.id), *student.aliases}
    return own & {folded(key), *past.ids} == {student.seat.number}


def _new_key(history: History, id_: str) -> str:
    """The ID, unless it once was someone else's."""
    taken = set(map(folded, history.students))
    names = chain([id_], (f"{id_}-{number}" for number in count(2)))
    return next(name for name in names if folded(name) not in taken)


def _name(student: Student) -> list[str]:
    """A plain roster may have the name in any of its columns."""
    text = student.seat.name if student.seat else " ".join(student.details.values())
    return re.findall(r"[^\W_]+", folded(text))


def _numbers(roster: Roster) -> dict[str, str]:
    system = roster.export.system if roster.export else ""
    return {s.id: f"{system} {s.seat.number}" for s in roster.students if s.seat}
