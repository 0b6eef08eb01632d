"""The folder that grading writes: an nbgrader course, and a record of what has been run.

nbgrader's gradebook holds every mark, so the marking interface and a regrade see the same ones.
"""

import json
import os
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

from treebook.classroom.masters import hand_out, process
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


def programs_path() -> str:
    """PATH with this Python's programs first, as it is in an activated environment."""
    return os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)])


def _gradebook(url: URL) -> Gradebook:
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
        write_whole(folder / "nbgrader_config.py", NBGRADER_CONFIG)
    url = URL.create("sqlite", database=str(folder / "gradebook.db"))  # a path may hold ? or %
    try:
        with FileLock(folder / ".lock", timeout=0), _gradebook(url) as book:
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


class Course:
    def __init__(self, folder: Path, assignment: str, book: Gradebook) -> None:
        self.folder, self.assignment, self.book = folder, assignment, book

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
        return self.book.find_submission_notebook(self.assignment, self.assignment, student_id)

    def enter(self, student_id: str, notebook: NotebookNode, has_run: bool) -> None:
        """Store the automatic marks. A person's marks and comments stay as they are."""
        before = self.notebook(student_id)
        try:
            marks = self.marks(student_id)
        except MissingEntry:
            self.book.update_or_create_student(student_id)
            with warnings.catch_warnings():  # nbgrader adds the objects a moment later
                warnings.filterwarnings("ignore", "Object of type .* not in session")
                self.book.update_or_create_submission(self.assignment, student_id)
            marks = self.marks(student_id)
        grades = {grade.name: grade for grade in marks.grades}
        for cell in filter(is_grade, notebook.cells):
            name = cell.metadata.nbgrader.grade_id
            grade = grades[name]
            score = determine_grade(cell)[0] if has_run or is_solution(cell) else None
            if grade.manual_score is None:
                grade.needs_manual_grade = score is None
            elif score != grade.auto_score or (before and cell.source != _source(before, name)):
                grade.needs_manual_grade = True
            grade.auto_score = score
        self.book.db.commit()
        write_whole(self._notebook_path(student_id), json.dumps(notebook, indent=1).encode("ascii"))

    def _record_path(self, student_id: str) -> Path:
        return self.folder / "records" / f"{student_id}.json"

    def _notebook_path(self, student_id: str) -> Path:
        name = self.assignment
        return self.folder / "autograded" / student_id / name / f"{name}.ipynb"


def _source(notebook: NotebookNode, name: str) -> str:
    named = (c for c in notebook.cells if c.metadata.get("nbgrader", {}).get("grade_id") == name)
    return str(next(named).source)
