"""Decide whose a file is: by who uploaded it, else by its name, else by the ID inside."""

import re
from collections import defaultdict
from itertools import combinations

from treebook.classroom.handing_out.variants import RECIPES, folded
from treebook.classroom.platforms.moodle import GROUPS, Worksheet
from treebook.classroom.platforms.senders import (
    BLACKBOARD_ATTEMPT,
    MOODLE_DEFAULT_GROUP,
    Sender,
    sender_of,
)
from treebook.classroom.reading.roster import Roster, Student
from treekit.language import LANGUAGES

# Numbers that a learning platform adds to a name. They may equal a student's ID by chance.
MOODLE = re.compile(r"(?<=_)\d+(?=_assignsubmission_)")
CANVAS = re.compile(r"^([^_]*_(?:late_)?)(\d+)_\d+_")
HANDED_OUT_AS = rf"(?:{'|'.join(RECIPES)})(?:-(?:{'|'.join(LANGUAGES)})\b)?"
NO_CLUE = re.compile("|".join([HANDED_OUT_AS, r"\(\d+\)", BLACKBOARD_ATTEMPT]))


def _letters(name: str) -> str:
    """The same for "Student One", "One, Student" and Canvas's "onestudent"."""
    return "".join(sorted(filter(str.isalnum, folded(name))))


class Owners:
    def __init__(self, roster: Roster, files: list[tuple[str, str]]) -> None:
        """`files` has the path of every file in the batch, and the ID inside it or ""."""
        self.roster = roster
        self.students = {folded(student.id): student for student in roster.students}
        for student in roster.students:  # work sent by hand is named by the login, not the address
            if (login := folded(student.id).partition("@")[0]) in student.aliases:
                self.students[login] = student
        longest_first = "|".join(map(re.escape, sorted(self.students, key=len, reverse=True)))
        self.pattern = re.compile(rf"(?<![a-z0-9])(?:{longest_first})(?![a-z0-9])")
        # A folder that holds most of the class is named after the course, not after a student.
        inside = defaultdict(set)
        for path, id_ in files:
            for folder in path.split("/")[:-1] if id_ else []:
                inside[folded(folder)].add(id_)
        self.shared = {folder for folder, ids in inside.items() if len(ids) > 2}

        self.by_number = {s.seat.number: s for s in roster.students if s.seat}
        self.by_name: dict[str, dict[str, Student]] = defaultdict(dict)
        for student in roster.students:  # a name may be in one column or in two
            cells = [cell for cell in student.details.values() if any(map(str.isalpha, cell))]
            for first, second in combinations(["", *cells], 2):
                self.by_name[_letters(first + second)][student.id] = student
        senders = [(sender, id_) for path, id_ in files if (sender := sender_of(path))]
        self.has_names = any(_letters(sender.name) in self.by_name for sender, _ in senders)
        agree = [sender.number == id_ for sender, id_ in senders if id_]
        self.numbers_are_ids = 2 * sum(agree) >= len(agree) > 0

    def of(self, path: str, inside: str) -> tuple[Student, bool, str]:
        """The student, whether the path says so, and a note on any disagreement."""
        inner, sender = self.roster.find(inside), sender_of(path)
        self._refuse_a_group(path, sender, inner)
        named, hinted = self._ids_in(path)
        senders = self._senders(sender) if sender else []
        by_name = {self.students[id_].id: self.students[id_] for id_ in named}
        if suspects := senders or list(by_name.values()):
            if inner and inner in suspects:
                return inner, True, ""
            if len(suspects) > 1:
                ids = ", ".join(student.id for student in suspects)
                raise LookupError(f"Its name fits several IDs: {ids}. Rename it.")
            other = inner.id if inner else inside
            note = f"The file's name says {suspects[0].id}, but inside it says {other}."
            return suspects[0], True, note if inside else ""
        if inner:
            if folded(inner.id) in hinted:
                return inner, True, ""
            if sender and self.has_names:
                return inner, False, f"Matched by the ID inside, though {sender.name!r} sent it."
            others = ", ".join(self.students[id_].id for id_ in hinted)
            note = f"Matched by the ID inside, though the file's name may mean {others}."
            return inner, False, note if hinted else ""
        if len(hinted) == 1 and not inside:
            return self.students[hinted[0]], False, "Matched only by a number in the file's name."
        if inside and self.roster.find(inside.lstrip("0")):
            raise LookupError(f"Inside it says {inside}. Has the roster lost its leading zeros?")
        if inside:
            raise LookupError(f"Inside it says {inside}, who is not on the roster.")
        raise LookupError("No ID from the roster is in its name or inside it.")

    def _refuse_a_group(self, path: str, sender: Sender | None, inner: Student | None) -> None:
        """Moodle names a group's file after the group, whose number may also be a student's."""
        export = self.roster.export
        if not isinstance(export, Worksheet):
            return
        if export.has_groups or sender is None and MOODLE_DEFAULT_GROUP.search(path):
            raise LookupError(f"It is a group's. {GROUPS}")
        if sender is None or sender.system != export.system:
            return
        student = self.by_number.get(sender.number)
        if student is None or student.seat is None or student is inner:
            return
        if _letters(sender.name) not in map(_letters, export.names_of(student.seat)):
            raise LookupError(
                f"{sender.name!r} sent it, but the roster's number {sender.number} is "
                f"{student.id}. If a person did, download the zip and the roster again. {GROUPS}"
            )

    def _senders(self, sender: Sender) -> list[Student]:
        """Who the platform says uploaded a file. Nothing that a student writes can outweigh it."""
        if (export := self.roster.export) and export.system == sender.system:
            if student := self.by_number.get(sender.number):
                return [student]
            raise LookupError(
                f"{sender.system}'s number {sender.number} is not on the roster. "
                f"Download the roster again, with every student of this assignment. {GROUPS}"
            )
        if self.numbers_are_ids and sender.number in self.students:
            return [self.students[sender.number]]
        return list(self.by_name.get(_letters(sender.name), {}).values())

    def _ids_in(self, name: str) -> tuple[list[str], list[str]]:
        """The IDs in the outermost part of the path that has any, and numbers that may be IDs."""
        *folders, last = folded(name).split("/")
        hinted = []
        for part in [*(f for f in folders if f not in self.shared), last.removesuffix(".ipynb")]:
            if part in self.students:
                return [part], []
            if canvas := CANVAS.match(part):
                hinted.append(canvas[2])
            part = NO_CLUE.sub(" ", CANVAS.sub(r"\1", MOODLE.sub("", part)))
            found = list(dict.fromkeys(self.pattern.findall(part)))
            hinted += found
            if sure := [id_ for id_ in found if not (id_.isdigit() and len(id_) < 3)]:
                return sure, []
        return [], [id_ for id_ in dict.fromkeys(hinted) if id_ in self.students]
