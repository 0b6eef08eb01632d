"""Decide whose each file is, and which of a student's files to grade."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from treebook.classroom.roster import Student
from treebook.classroom.stamp import Stamp
from treebook.classroom.submission import read_submission
from treebook.classroom.uploads import Upload
from treebook.classroom.variants import RECIPES, folded

# Numbers that a learning platform adds to a name. They may equal a student's ID by chance.
MOODLE = re.compile(r"(?<=_)\d+(?=_assignsubmission_)")
CANVAS = re.compile(r"^([^_]*_(?:late_)?)(\d+)_\d+_")
NO_CLUE = re.compile("|".join([*RECIPES, r"\(\d+\)"]))


@dataclass(frozen=True)
class File:
    """What is remembered of a file. Its cells are read again when its turn comes."""

    upload: Upload
    stamp: Stamp | None
    problem: str
    unanswered: int


@dataclass
class Matches:
    chosen: dict[str, File] = field(default_factory=dict)
    notes: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    left_out: list[tuple[str, str, str]] = field(default_factory=list)  # file, student, reason


def match(uploads: list[Upload], students: list[Student], assignment: str) -> Matches:
    files = []
    for upload in uploads:
        read = read_submission(upload, assignment)
        files.append(File(upload, read.stamp, read.problem, read.unanswered))
    roster, matches = _Roster(students, files), Matches()

    claims = defaultdict(list)
    for file in files:
        try:
            student, is_named, note = roster.owner(file)
        except LookupError as error:
            matches.left_out.append((file.upload.name, "", str(error)))
            continue
        claims[student.id].append((_merit(file, student, is_named, note), file, note))

    for id_, theirs in claims.items():
        (_, best, note), *others = sorted(theirs, key=lambda claim: claim[0], reverse=True)
        matches.chosen[id_] = best
        matches.notes[id_] += filter(None, [note])
        for _, file, _ in others:
            what = file.problem or "is a second submission"
            reason = f"It {what}. {best.upload.name} was taken instead."
            matches.left_out.append((file.upload.name, id_, reason))
            matches.notes[id_].append(f"Also sent {file.upload.name}, which {what}.")
    return matches


def _merit(file: File, student: Student, is_named: bool, note: str) -> tuple[object, ...]:
    """Larger is better. A copy that someone else hands in must not displace its owner's file."""
    path = re.sub(r"\W", "", folded(file.upload.name))
    words = {word for text in student.details.values() for word in re.findall(r"\w{2,}", text)}
    return (
        not file.problem,
        file.stamp is not None,
        not note,
        is_named,
        sum(folded(word) in path for word in words),
        -file.unanswered,
        file.upload.modified,
        file.upload.name,
    )


class _Roster:
    def __init__(self, students: list[Student], files: list[File]) -> None:
        self.students = {folded(student.id): student for student in students}
        longest_first = "|".join(map(re.escape, sorted(self.students, key=len, reverse=True)))
        self.pattern = re.compile(rf"(?<![a-z0-9])(?:{longest_first})(?![a-z0-9])")
        # A folder that holds most of the class is named after the course, not after a student.
        inside = defaultdict(set)
        for file in files:
            for folder in file.upload.name.split("/")[:-1] if file.stamp else []:
                inside[folded(folder)].add(file.stamp and file.stamp.student_id)
        self.shared = {folder for folder, ids in inside.items() if len(ids) > 2}

    def owner(self, file: File) -> tuple[Student, bool, str]:
        """The student, whether the file's name says so, and a note on any disagreement."""
        stamped = file.stamp.student_id if file.stamp else ""
        inner = folded(stamped)
        named, hinted = self._ids_in(file.upload.name)
        if len(named) > 1 and inner not in named:
            raise LookupError(f"Its name holds several IDs: {', '.join(named)}. Rename it.")
        if named:
            id_ = inner if inner in named else named[0]
            note = f"The file's name says {self.students[id_].id}, but inside it says {stamped}."
            return self.students[id_], True, note if inner not in ("", id_) else ""
        if inner in self.students:
            others = ", ".join(self.students[id_].id for id_ in hinted)
            note = f"Matched by the ID inside, though the file's name may mean {others}."
            disagrees = hinted and inner not in hinted
            return self.students[inner], inner in hinted, note if disagrees else ""
        if len(hinted) == 1 and not inner:
            return self.students[hinted[0]], False, "Matched only by a number in the file's name."
        if inner and inner.lstrip("0") in self.students:
            raise LookupError(f"Inside it says {stamped}. Has the roster lost its leading zeros?")
        if inner:
            raise LookupError(f"Inside it says {stamped}, who is not on the roster.")
        raise LookupError("No ID from the roster is in its name or inside it.")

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
