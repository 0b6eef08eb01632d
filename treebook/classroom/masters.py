"""Turn a master into one student's key, and a key into a hand-out."""

import copy
import json
import re
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors
from nbgrader.nbgraderformat import ValidationError

from treebook.classroom.stamp import Stamp
from treebook.classroom.variants import RECIPES, Values, fingerprint, values_for
from treebook.sources import assignments_folder

PERSONAL = re.compile(r"^( *(\w+) ?= ?).*?(,?)(  # personal(?:: (\w+))?.*)$", re.MULTILINE)
STRIPPING = ("ClearSolutions", "ClearHiddenTests", "ClearMarkScheme", "ComputeChecksums")


class Master:
    """One assignment, as a course with this variant phrase sets it."""

    def __init__(self, name: str, phrase: str) -> None:
        self.name, self._phrase = name.removesuffix(".ipynb"), phrase
        if self.name not in RECIPES:
            raise ValueError(f"There is no assignment {name!r}. Choose from {', '.join(RECIPES)}.")
        path = assignments_folder(Path.cwd()) / f"{self.name}.ipynb"
        try:
            notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), 4)
            for cell in notebook.cells:  # a cell that an instructor added is locked like the rest
                flags = {"grade": False, "solution": False, "locked": True, "schema_version": 3}
                cell.metadata.setdefault("nbgrader", NotebookNode(flags))
                cell.metadata.nbgrader.setdefault("grade_id", cell.id)
                cell.metadata.nbgrader.locked = not cell.metadata.nbgrader.solution
            self._notebook = process(notebook, "CheckCellMetadata", "ClearOutput", "LockCells")
            hand_out(self.key("example"))
        except (ValueError, KeyError, RuntimeError, ValidationError) as error:
            raise ValueError(f"The master {path} cannot be used: {error!r}") from error

    @property
    def title(self) -> str:
        return str(self._notebook.cells[0].source).partition("\n")[0].lstrip("# ")

    def stamp(self, student_id: str) -> Stamp:
        return Stamp(self.name, student_id, fingerprint(self._values(student_id)))

    def key(self, student_id: str) -> NotebookNode:
        """The master with this student's numbers: solutions, hidden tests and all."""
        notebook, values = copy.deepcopy(self._notebook), self._values(student_id)
        for cell in notebook.cells:
            if cell.cell_type == "code":
                cell.source = fill_in(cell.source, values)
        Stamp(self.name, student_id, fingerprint(values)).put_on(notebook)
        return notebook

    def _values(self, student_id: str) -> Values:
        return values_for(self.name, student_id, self._phrase)


def fill_in(source: str, values: Values) -> str:
    """Give each line `name = ...  # personal` its value. `# personal: other` names another."""

    def line(match: re.Match[str]) -> str:
        start, name, comma, mark, other = match.groups()
        value = values[other or name]
        # A whole table goes on one line, so that it takes no room where cells do not fold.
        text = json.dumps(value, separators=(",", ":")) if "noqa" in mark else repr(value)
        return start + text.replace("'", '"') + comma

    return PERSONAL.sub(line, source)


def hand_out(key: NotebookNode) -> NotebookNode:
    return process(copy.deepcopy(key), *STRIPPING)


def process(notebook: NotebookNode, *steps: str, **resources: Any) -> NotebookNode:
    """Run nbgrader's preprocessors of these names, in place."""
    for step in steps:
        notebook, _ = getattr(preprocessors, step)().preprocess(notebook, resources)
    return notebook
