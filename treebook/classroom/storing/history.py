"""What a grading folder remembers between runs, so that no rerun changes a result in silence.

It lies beside the records of format 1, and a folder without it starts one from its gradebook.
"""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from treebook.classroom.matching.choice import File
from treebook.classroom.platforms.senders import file_number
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
    tie: str = ""  # which other files have as good a claim, until the instructor chooses
    choice: str = ""  # a digest of the file that they chose
    events: list[str] = field(default_factory=list)  # every change, and every file passed over
    told: Standing = Standing()

    def is_newer_than(self, file: File, own_name: str, notes: list[str]) -> bool:
        """Whether the work that stands, which has this name and notes, came after this file."""
        if file.work == self.work or file.is_chosen:
            return False
        # In a folder without a history, a record's note is all that tells of an earlier file.
        if file.work in self.replaced or REPLACES.format(file.upload.name) in notes:
            return True
        if (theirs := file_number(file.upload.name)) and (own := file_number(own_name)):
            return theirs < own
        return list(file.upload.modified) < self.modified

    def take(self, file: File) -> None:
        self.doubts, self.tie = [file.doubt] if file.doubt else [], file.tie
        if file.is_chosen:
            self.choice = file.work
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
