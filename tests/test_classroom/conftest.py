import csv
import io
import sys
import zipfile
from contextlib import chdir, contextmanager, redirect_stdout
from dataclasses import replace
from functools import cache
from unittest.mock import patch

import nbformat
import nbgrader.api
import pytest
from nbformat.v4 import new_code_cell, new_output

from treebook.classroom.demo import solved
from treebook.classroom.masters import Master
from treebook.classroom.running import batch, runner
from treebook.cli import main
from treebook.sources import installed_book
from treekit import set_language

alembic_version = cache(nbgrader.api.get_alembic_version)  # it starts a process for each gradebook


@contextmanager
def without_kernels():
    """Run notebooks, with their real checks, in this process. Yields the IDs that were run.

    Starting a kernel takes seconds. Only a notebook that loops or exits still gets one.
    """
    ran = []

    def run_all(jobs, limits):
        for job in jobs:
            ran.append(job.student_id)
            limits = replace(limits, is_confined=sys.platform == "linux")
            code = [cell for cell in job.notebook.cells if cell.cell_type == "code"]
            if "while True" in code[-1].source:
                yield from runner.run_all(iter([job]), replace(limits, seconds=1))
            elif "os._exit" in code[-1].source:
                yield from runner.run_all(iter([job]), limits)
            elif any(cell.source == Classroom.CRASH for cell in code):
                yield replace(job, status="crashed", note="The kernel died.")
            else:
                scope = {}
                for cell in code:
                    cell.outputs = _errors(cell.source, scope)
                set_language("en")  # a notebook's choice would have ended with its kernel
                yield job

    with (
        patch.object(batch, "run_all", run_all),
        patch.object(nbgrader.api, "get_alembic_version", alembic_version),
    ):
        yield ran


def _errors(source, scope):
    try:
        with redirect_stdout(io.StringIO()):
            exec(source, scope)
    except Exception as error:
        return [new_output("error", ename=type(error).__name__, evalue=str(error), traceback=[])]
    return []


class Classroom:
    """A folder with a roster and submissions of the first assignment."""

    name, phrase = "01-by-hand", "owls at the ferry"
    SLIP = "def importance(tree):\n    return [1, 0, 0, 0]"  # costs 5 of the 16 automatic points
    CRASH = "# Without kernels, this stands for a crash."
    master = Master(name, phrase)

    def __init__(self, folder):
        self.folder, self.out = folder, folder / "out"
        self.ran = []  # whose notebooks have been run without a kernel

    def enrol(self, *ids):
        text = "\n".join(["student_id", *ids])
        (self.folder / "roster.csv").write_text(text, encoding="utf-8")

    def work(self, id_, *code, **answers):
        """A right notebook, with some answers replaced, and some code added after the first."""
        notebook = solved(self.master, id_)
        for cell in notebook.cells:
            cell.source = answers.get(cell.id, cell.source)
        notebook.cells[4:4] = map(new_code_cell, code)
        return notebook

    def hand_in(self, name, content, folder="in"):
        path = self.folder / folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(_text(content), encoding="utf-8")

    def download(self, name, files, day=1):
        """A zip, as a platform makes it on that day of a month."""
        with zipfile.ZipFile(self.folder / name, "w") as archive:
            for path, content in files.items():
                archive.writestr(zipfile.ZipInfo(path, (2026, 10, day, 9, 0, 0)), _text(content))
        return name

    def give(self, key, comment=None, on="reply", extra=None, erase=None, **marks):
        """Mark as nbgrader's page does. `all` marks every part, and `erase` empties one's box."""
        with nbgrader.api.Gradebook(f"sqlite:///{self.out / 'course' / 'gradebook.db'}") as book:
            notebook = book.find_submission_notebook(self.name, self.name, key)
            for grade in notebook.grades:
                if (mark := marks.get(grade.name, marks.get("all"))) is not None:
                    grade.manual_score, grade.needs_manual_grade = mark, False
                    grade.extra_credit = extra
                if grade.name == erase:
                    grade.manual_score, grade.needs_manual_grade = None, False
            if comment:
                next(c for c in notebook.comments if c.name == on).manual_comment = comment
            book.db.commit()

    def set_points(self, folder="assignments", **points):
        """Edit the master, in a book folder of the instructor's own."""
        notebook = nbformat.read(installed_book() / folder / f"{self.name}.ipynb", 4)
        for cell in notebook.cells:
            if (name := cell.id.removesuffix("-check")) in points and cell.metadata.nbgrader.grade:
                cell.metadata.nbgrader.points = points[name]
        self.hand_in(f"{self.name}.ipynb", notebook, folder)
        for name in "_config.yml", "_toc.yml":
            (self.folder / name).touch()

    def assign(self, roster, out, *options):
        """The exit code."""
        paths = ["--roster", str(roster), "--out", str(out)]
        return main(["assign", self.name, "--variant", self.phrase, *paths, *options])

    def arguments(self, *options, source="in"):
        usual = ["--roster", "roster.csv", "--out", "out", "--variant", self.phrase]
        usual += [] if sys.platform == "linux" else ["--unconfined"]
        return ["grade", self.name, source, *usual, *options]

    def grade(self, *options, source="in", kernels=False):
        """The exit code. What the command printed is in `said`."""
        with chdir(self.folder), redirect_stdout(io.StringIO()) as said:
            if kernels:
                code = main(self.arguments(*options, source=source))
            else:
                with without_kernels() as ran:
                    code = main(self.arguments(*options, source=source))
                self.ran += ran
        self.said = said.getvalue()
        return code

    def sheet(self, name="grades.csv"):
        with (self.out / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def rows(self):
        return {row["student_id"]: row for row in self.sheet()}

    def feedback(self, id_):
        return (self.out / "feedback" / f"{id_}.html").read_text(encoding="utf-8")


def _text(content):
    return content if isinstance(content, str) else nbformat.v4.writes(content)


@pytest.fixture
def no_kernels():
    with without_kernels() as ran:
        yield ran


@pytest.fixture(scope="session")
def classroom():
    return Classroom


@pytest.fixture
def room(tmp_path):
    return Classroom(tmp_path)
