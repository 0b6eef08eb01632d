"""Sort the files by student, and choose which of a student's files to grade."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace

from treebook.classroom.handing_out.stamp import Stamp
from treebook.classroom.handing_out.variants import digest, folded
from treebook.classroom.matching.owners import Owners
from treebook.classroom.platforms.senders import file_number, sender_of
from treebook.classroom.reading.roster import Roster, Student
from treebook.classroom.reading.submission import read_submission
from treebook.classroom.reading.uploads import Upload
from treekit.language import ENGLISH

OWNING = 5  # how many of a file's merits bear on whose it is
SEVERAL_SENDERS = (
    "Several people uploaded a file that fits this student, so the one taken may be another's. "
    "Use Moodle's worksheet or Canvas's gradebook as --roster."
)


@dataclass(frozen=True)
class File:
    """What is remembered of a file. Its cells are read again when its turn comes."""

    upload: Upload
    stamp: Stamp | None
    problem: str
    unanswered: int
    work: str  # a digest, which a new download leaves as it is
    doubt: str = ""  # on whose it is
    issued_to: str = ""  # the ID inside, if that is one of the owner's
    is_borrowed: bool = False  # it was handed out to someone else

    @property
    def inside(self) -> str:
        return self.stamp.student_id if self.stamp else ""

    @property
    def language(self) -> str:
        return self.stamp.language if self.stamp else ENGLISH


@dataclass
class Matches:
    chosen: dict[str, File] = field(default_factory=dict)
    sent: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    notes: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    left_out: list[tuple[str, str, str]] = field(default_factory=list)  # file, student, reason
    remarks: list[str] = field(default_factory=list)  # on the batch as a whole
    disputed: dict[str, str] = field(default_factory=dict)  # why a student is held back

    def hold_back(self, id_: str, reason: str) -> None:
        """Take no new file for this student, and send nothing about them."""
        self.disputed[id_] = reason
        self.notes[id_].append(f"Held back. {reason}")
        self.remarks.append(f"Held back: {id_}. {reason}")
        if file := self.chosen.pop(id_, None):
            self.left_out.append((file.upload.name, id_, "The student is held back."))


def match(uploads: list[Upload], roster: Roster, assignment: str) -> Matches:
    files = []
    for upload in uploads:
        read = read_submission(upload, assignment)
        content = [(cell.source, cell.attachments or None) for cell in read.cells]
        work = digest(content, file_number(upload.name))
        files.append(File(upload, read.stamp, read.problem, read.unanswered, work))
    owners, matches = Owners(roster, [(f.upload.name, f.inside) for f in files]), Matches()

    claims, unsure = defaultdict(list), 0
    for file in files:
        try:
            student, is_named, doubt = owners.of(file.upload.name, file.inside)
        except LookupError as error:
            matches.left_out.append((file.upload.name, "", str(error)))
            continue
        file = _as_theirs(replace(file, doubt=doubt), student, roster)
        claims[student.id].append((_merit(file, student, is_named), file))
        matches.sent[student.id].append(file.upload.name)
        unsure += not is_named and sender_of(file.upload.name) is not None

    for id_, theirs in claims.items():
        (merit, best), *others = sorted(theirs, key=lambda claim: claim[0], reverse=True)
        equals = (sender_of(f.upload.name) for m, f in theirs if m[:OWNING] == merit[:OWNING])
        if len({sender.number for sender in equals if sender}) > 1:
            best = replace(best, doubt=f"{best.doubt} {SEVERAL_SENDERS}".strip())
        matches.chosen[id_] = best
        for _, file in others:
            what = file.problem or "is a second submission"
            reason = f"It {what}. {best.upload.name} was taken instead."
            matches.left_out.append((file.upload.name, id_, reason))
            matches.notes[id_].append(f"Also sent {file.upload.name}, which {what}.")
    if unsure:
        matches.remarks.append(
            f"Warning: the roster does not say who uploaded {unsure} of the files, so the ID "
            "inside decided. To be sure, use Moodle's worksheet or Canvas's gradebook as --roster."
        )
    return matches


def _as_theirs(file: File, student: Student, roster: Roster) -> File:
    """Work out whose numbers the file is graded against."""
    if roster.find(file.inside) is student:
        return replace(file, issued_to=file.inside)
    if file.inside and roster.export and not roster.find(file.inside) and not file.problem:
        # Hand-outs made from another roster would all be graded against the wrong numbers.
        doubt = (
            f"{file.doubt} If that ID is this student's own, give the roster a student_id column "
            "with the IDs that were handed out."
        )
        return replace(file, problem="has a student ID that is not on the roster", doubt=doubt)
    return replace(file, is_borrowed=bool(file.inside))


def _merit(file: File, student: Student, is_named: bool) -> tuple[object, ...]:
    """Larger is better. A copy that someone else hands in must not displace its owner's file."""
    path = re.sub(r"\W", "", folded(file.upload.name))
    words = {word for text in student.details.values() for word in re.findall(r"\w{2,}", text)}
    return (
        not file.problem,
        file.stamp is not None,
        not file.doubt,
        is_named,
        0 if is_named else sum(folded(word) in path for word in words),
        -file.unanswered,
        file_number(file.upload.name),
        file.upload.modified,
        file.upload.name,
    )
