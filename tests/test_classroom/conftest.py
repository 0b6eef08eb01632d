import csv
from contextlib import chdir

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from treebook.classroom.demo import solved
from treebook.classroom.masters import Master
from treebook.cli import main


class Classroom:
    """A folder with a roster and submissions of the first assignment."""

    name, phrase = "01-by-hand", "owls at the ferry"

    def __init__(self, folder):
        self.folder, self.out = folder, folder / "out"
        self.master = Master(self.name, self.phrase)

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

    def hand_in(self, name, content):
        path = self.folder / "in" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else nbformat.v4.writes(content)
        path.write_text(text, encoding="utf-8")

    def arguments(self, *options, source="in"):
        usual = ["--roster", "roster.csv", "--out", "out", "--variant", self.phrase]
        return ["grade", self.name, source, *usual, *options]

    def grade(self, *options, source="in"):
        with chdir(self.folder):
            return main(self.arguments(*options, source=source))

    def sheet(self, name="grades.csv"):
        with (self.out / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def rows(self):
        return {row["student_id"]: row for row in self.sheet()}

    def feedback(self, id_):
        return (self.out / "feedback" / f"{id_}.html").read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def classroom():
    return Classroom


@pytest.fixture
def room(tmp_path):
    return Classroom(tmp_path)
