"""The folder that grading writes: an nbgrader course, and a record of what has been run.

nbgrader's gradebook holds every mark, so the marking interface and a regrade see the same ones.
"""

import errno
import json
import os
import sqlite3
import sysconfig
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import nbformat
from filelock import FileLock, Timeout
from nbformat import NotebookNode
from nbgrader.api import Gradebook, MissingEntry
from nbgrader.utils import determine_grade, is_grade, is_solution
from sqlalchemy import URL
from sqlalchemy.exc import OperationalError

from treebook.classroom.masters import hand_out, process
from treebook.classroom.running.merge import RUBRIC, is_borrowed
from treebook.classroom.running.stoppages import stoppage
from treebook.classroom.storing.backups import GRADEBOOK, back_up, how_to_restore, require_gradebook
from treebook.classroom.storing.history import History, Past
from treebook.sources import is_occupied
from treekit._files import write_whole

FORMAT = 1
SETTINGS = "treebook.json"
NBGRADER_CONFIG = b"""# Keeps nbgrader in this folder, whatever the account's own settings say.
import os

c = get_config()
c.CourseDirectory.root = c.Exchange.root = os.path.dirname(os.path.abspath(__file__))
c.CourseDirectory.db_url = "sqlite:///gradebook.db"
"""


@dataclass(frozen=True)
class Record:
    """How a student's file fared."""

    status: str
    file: str
    notes: list[str]
    inputs: str  # a digest of all that the result depends on


def read_settings(out: Path) -> dict[str, Any]:
    path = out / "course" / SETTINGS
    if not path.is_file():
        raise ValueError(f"{out} was not made by `treebook grade`.")
    settings: dict[str, Any] = json.loads(path.read_bytes())
    if settings["format"] > FORMAT:
        raise ValueError(f"{out} was written by a later release. Upgrade treebook to open it.")
    return settings


def check_folder(out: Path, assignment: str) -> None:
    if not is_occupied(out):
        return
    if not (out / "course" / SETTINGS).is_file():
        raise ValueError(f"{out} already exists and holds no earlier grading. Choose a new --out.")
    if (held := read_settings(out)["assignment"]) != assignment:
        raise ValueError(f"{out} holds the grades for {held}. Give each assignment its own --out.")


def history_in(out: Path) -> History:
    return History(out / "course" / "history.json")


def on_disk(name: str) -> str:
    """A file's name that is stored as UTF-8, also where the locale cannot spell it."""
    return os.fsdecode(name.encode("utf-8"))


def programs_path() -> str:
    """PATH with this Python's programs first, as it is in an activated environment."""
    return os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)])


def _gradebook(folder: Path, url: URL) -> Gradebook:
    require_gradebook(folder)
    back_up(folder)
    before = os.environ.get("PATH", os.defpath)
    os.environ["PATH"] = programs_path()  # nbgrader runs `alembic` by name to start a gradebook
    try:
        return Gradebook(url)
    finally:
        os.environ["PATH"] = before


@contextmanager
def open_course(out: Path, assignment: str, key: NotebookNode) -> Iterator["Course"]:
    folder = out.resolve() / "course"
    if not (folder / SETTINGS).is_file():
        settings = {"format": FORMAT, "assignment": assignment}
        write_whole(folder / SETTINGS, json.dumps(settings).encode("ascii"))
    if not (folder / "nbgrader_config.py").is_file():
        write_whole(folder / "nbgrader_config.py", NBGRADER_CONFIG)
    url = URL.create("sqlite", database=str(folder / GRADEBOOK))  # a path may hold ? or %
    try:
        with FileLock(folder / ".lock", timeout=0), _gradebook(folder, url) as book:
            book.update_or_create_assignment(assignment)
            place = {"assignment": assignment, "notebook": assignment, "db_url": url}
            try:
                process(hand_out(key), "SaveCells", nbgrader=place)
            except RuntimeError as error:
                raise ValueError(
                    f"The master's cells are not those that {out} was graded with. "
                    "Restore the master, or choose a new --out."
                ) from error
            yield Course(folder, assignment, book)
    except Timeout as error:
        raise ValueError(f"Another `treebook grade` is at work in {out}. Wait for it.") from error
    except (OperationalError, sqlite3.DatabaseError) as error:
        cause = error.orig if isinstance(error, OperationalError) else error
        code = getattr(cause, "sqlite_errorcode", None)
        message = f"The gradebook in {out} cannot be used ({cause}), so grading stopped."
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            message += f" {how_to_restore(folder)}"
        is_full = code == sqlite3.SQLITE_FULL
        raise (OSError(errno.ENOSPC, message) if is_full else OSError(message)) from error


class Course:
    def __init__(self, folder: Path, assignment: str, book: Gradebook) -> None:
        self.folder, self.assignment, self.book = folder, assignment, book
        self.history = history_in(folder.parent)
        self.keys: dict[str, str] = {}  # the name that an ID's work is kept under

    def recorded(self) -> list[str]:
        """The names under which there are records."""
        return sorted(
            os.fsencode(p.stem).decode("utf-8") for p in self.folder.glob("records/*.json")
        )

    def past(self, student_id: str) -> Past:
        return self.history.students[self._key(student_id)]

    def record(self, student_id: str) -> Record | None:
        path = self._record_path(student_id)
        return Record(**json.loads(path.read_bytes())) if path.is_file() else None

    def keep(self, student_id: str, record: Record | None) -> None:
        if record is None:
            self._record_path(student_id).unlink(missing_ok=True)
        else:
            write_whole(self._record_path(student_id), json.dumps(asdict(record)).encode("ascii"))

    def notebook(self, student_id: str) -> NotebookNode | None:
        """The notebook that the marking interface shows."""
        path = self._notebook_path(student_id)
        return nbformat.from_dict(json.loads(path.read_bytes())) if path.is_file() else None

    def marks(self, student_id: str) -> Any:
        """nbgrader's SubmittedNotebook, with its `grades` and `comments`."""
        name = self.assignment
        return self.book.find_submission_notebook(name, name, self._key(student_id))

    def enter(self, student_id: str, notebook: NotebookNode, has_run: bool) -> None:
        """Store the automatic marks. A person's stay, and are in doubt if the work has changed."""
        before, key = self.notebook(student_id), self._key(student_id)
        judged, judged_before = _judged(notebook), _judged(before or notebook)
        try:
            marks = self.marks(student_id)
        except MissingEntry:
            self.book.update_or_create_student(key)
            with warnings.catch_warnings():  # nbgrader adds the objects a moment later
                warnings.filterwarnings("ignore", "Object of type .* not in session")
                self.book.update_or_create_submission(self.assignment, key)
            marks = self.marks(student_id)
        grades = {grade.name: grade for grade in marks.grades}
        commented = {comment.name for comment in marks.comments if comment.manual_comment}
        for cell, answers in graded_cells(notebook):
            name = cell.metadata.nbgrader.grade_id
            grade = grades[name]
            score = determine_grade(cell)[0] if has_run or is_solution(cell) else None
            has_comment = any(answer.metadata.nbgrader.grade_id in commented for answer in answers)
            is_judged = has_comment or grade.extra_credit or grade.manual_score is not None
            has_changed = score != grade.auto_score or judged[name] != judged_before[name]
            is_in_doubt = is_judged and (has_changed or grade.needs_manual_grade)
            needs_a_person = score is None or is_borrowed(notebook) or stoppage(cell)
            lacks_mark = grade.manual_score is None and needs_a_person
            grade.needs_manual_grade = bool(is_in_doubt or lacks_mark)
            grade.auto_score = score
        self.book.db.commit()
        write_whole(self._notebook_path(student_id), json.dumps(notebook, indent=1).encode("ascii"))

    def _key(self, student_id: str) -> str:
        return self.keys.get(student_id, student_id)

    def _record_path(self, student_id: str) -> Path:
        return self.folder / "records" / on_disk(f"{self._key(student_id)}.json")

    def _notebook_path(self, student_id: str) -> Path:
        name = self.assignment
        return self.folder / "autograded" / on_disk(self._key(student_id)) / name / f"{name}.ipynb"


def graded_cells(notebook: NotebookNode) -> Iterator[tuple[NotebookNode, list[NotebookNode]]]:
    """Each cell that carries points, with the answers that it judges."""
    answers = []
    for cell in notebook.cells:
        if is_solution(cell):
            answers.append(cell)
        if is_grade(cell):
            yield cell, answers
            answers = []


def _judged(notebook: NotebookNode) -> dict[str, object]:
    """For each cell that carries points, what a person's mark or comment for it is about."""
    added = (cell for cell in notebook.cells if "nbgrader" not in cell.metadata)
    own = [cell for cell in added if not cell.source.startswith(RUBRIC)]
    judged: dict[str, object] = {}
    for cell, answers in graded_cells(notebook):
        # A written answer may go on in a cell of the student's own, or refer to what one prints.
        is_written = any(answer.cell_type == "markdown" for answer in answers)
        work = answers + own if is_written else answers
        content = [(c.source, c.get("attachments") or None) for c in work]
        facts = cell.metadata.nbgrader
        judged[facts.grade_id] = facts.points, content, is_borrowed(notebook)
    return judged
