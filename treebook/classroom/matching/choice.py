"""Sort the files by student, and choose which of a student's files to grade."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from treebook.classroom.handing_out.stamp import Stamp
from treebook.classroom.handing_out.variants import digest, folded
from treebook.classroom.matching.owners import Owners
from treebook.classroom.platforms.senders import file_number, sender_of
from treebook.classroom.reading.roster import Roster, Student
from treebook.classroom.reading.submission import read_submission
from treebook.classroom.reading.uploads import Upload
from treekit.language import ENGLISH

SAME_TIME = 2  # seconds. A zip's dates are no finer, and unpacking takes a moment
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
    tie: str = ""  # which other files have as good a claim, and how to choose
    is_chosen: bool = False  # by the instructor, in this run

    @property
    def inside(self) -> str:
        return self.stamp.student_id if self.stamp else ""

    @property
    def language(self) -> str:
        return self.stamp.language if self.stamp else ENGLISH


@dataclass(frozen=True, order=True)
class Ownership:
    """How surely a file is a student's own. The first field that differs decides."""

    is_readable: bool
    is_stamped: bool
    is_undoubted: bool
    is_named: bool  # by its uploader or its path, and not only by the ID inside
    words_of_name: int  # of the student's, in the path of a file that is not named


@dataclass(frozen=True, order=True)
class Claim:
    """A file's claim to be the one that is graded. The first field that differs decides.

    Ownership is first, so that a copy which someone else hands in cannot displace its owner's file.
    """

    ownership: Ownership
    completeness: int
    upload_number: int  # Canvas's, which is larger for a later upload
    seconds: float  # its date
    file: File = field(compare=False)

    def ties_with(self, other: "Claim") -> bool:
        is_as_new = abs(self.seconds - other.seconds) <= SAME_TIME
        return is_as_new and replace(self, seconds=other.seconds) == other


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


def match(
    uploads: list[Upload],
    roster: Roster,
    assignment: str,
    choices: Collection[str] = (),
    earlier_choices: Collection[str] = (),
) -> Matches:
    """`choices` names files that the instructor prefers. `earlier_choices` has digests of such."""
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
        claims[student.id].append(_claim(file, student, is_named))
        matches.sent[student.id].append(file.upload.name)
        unsure += not is_named and sender_of(file.upload.name) is not None

    usable = {c.file.upload.name for own in claims.values() for c in own if not c.file.problem}
    if unknown := [name for name in choices if name not in usable]:
        raise ValueError(
            f"--choose {unknown[0]!r} is no student's notebook in these submissions. "
            "Give the name as the summary or not-graded.csv has it."
        )
    for id_, theirs in claims.items():
        theirs.sort(key=lambda claim: (claim, claim.file.upload.name), reverse=True)
        best = matches.chosen[id_] = _best(theirs, choices, earlier_choices)
        for file in (claim.file for claim in theirs if claim.file.upload is not best.upload):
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


def _claim(file: File, student: Student, is_named: bool) -> Claim:
    path = re.sub(r"\W", "", folded(file.upload.name))
    words = {word for text in student.details.values() for word in re.findall(r"\w{2,}", text)}
    ownership = Ownership(
        is_readable=not file.problem,
        is_stamped=file.stamp is not None,
        is_undoubted=not file.doubt,
        is_named=is_named,
        words_of_name=0 if is_named else sum(folded(word) in path for word in words),
    )
    return Claim(
        ownership, -file.unanswered, file_number(file.upload.name), file.upload.seconds, file
    )


def _best(claims: list[Claim], choices: Collection[str], earlier_choices: Collection[str]) -> File:
    """The file to grade, of one student's. Their strongest claim comes first."""
    if chosen := [claim.file for claim in claims if claim.file.upload.name in choices]:
        if len(chosen) > 1:
            names = " and ".join(file.upload.name for file in chosen)
            raise ValueError(f"{names} are one student's. Give --choose only one of them.")
        return replace(chosen[0], is_chosen=True)

    tied = [claim.file for claim in claims if claim.ties_with(claims[0])]
    settled = [file for file in tied if file.work in earlier_choices]
    best = (settled or tied)[0]
    if not settled and not best.problem and len({file.work for file in tied}) > 1:
        options = " or ".join(f'--choose "{file.upload.name}"' for file in tied)
        tie = (
            f"{len(tied)} different files are equally new and complete, so the score is not final. "
            f"It is that of {best.upload.name}. Look at them, and grade again with {options}."
        )
        best = replace(best, tie=tie)

    equals = (claim.file for claim in claims if claim.ownership == claims[0].ownership)
    if len({sender.number for file in equals if (sender := sender_of(file.upload.name))}) > 1:
        best = replace(best, doubt=f"{best.doubt} {SEVERAL_SENDERS}".strip())
    return best
