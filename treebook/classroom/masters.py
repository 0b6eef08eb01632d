"""Turn a master into one student's key, and a key into a hand-out."""

import copy
import json
import re
from itertools import zip_longest
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors
from nbgrader.nbgraderformat import ValidationError

from treebook import twins
from treebook.classroom.handing_out import wording
from treebook.classroom.handing_out.stamp import Stamp, language_of
from treebook.classroom.handing_out.variants import RECIPES, Values, fingerprint, values_for
from treebook.classroom.reading.submission import NO_CODE, PLACEHOLDERS
from treebook.sources import languages_of
from treekit.language import ENGLISH

PERSONAL = re.compile(r"^( *(\w+) ?= ?).*?(,?)(  # personal(?:: (\w+))?.*)$", re.MULTILINE)
CHOOSING = re.compile(r"import treekit|treekit\.set_language\(.*|")


class Master:
    """One assignment, as a course with this variant phrase sets it, by default in `language`."""

    def __init__(self, name: str, phrase: str, language: str = ENGLISH) -> None:
        self.name, self._phrase = name.removesuffix(".ipynb"), phrase
        if self.name not in RECIPES:
            raise ValueError(f"There is no assignment {name!r}. Choose from {', '.join(RECIPES)}.")
        self.language = language
        self._notebooks: dict[str, NotebookNode] = {}
        self.load(ENGLISH)
        self.load(language)

    def load(self, language: str) -> NotebookNode:
        """The master in this language. A translation is read only when somebody needs it."""
        if language in self._notebooks:
            return self._notebooks[language]
        paths = languages_of(self.name)
        if language not in paths:
            others = [name for name in RECIPES if language in languages_of(name)]
            raise ValueError(
                f"{self.name} has no master in the language {language!r}. "
                f"The assignments that have one: {', '.join(others) or 'none'}."
            )
        try:
            notebook = _read(paths[language])
            hand_out(self._filled(notebook, "example", language))
        except (ValueError, KeyError, RuntimeError, ValidationError) as error:
            raise ValueError(f"The master {paths[language]} cannot be used: {error!r}") from error
        english = self._notebooks.get(ENGLISH, notebook)
        for ours, theirs in zip_longest(_scoring(notebook), _scoring(english)):
            if ours != theirs:
                raise ValueError(
                    f"{paths[language]} and {paths[ENGLISH]} differ at the cell "
                    f"{(theirs or ours)[0]!r}, so a score would depend on the language. "
                    "Give both the same cells, points and checks."
                )
        return self._notebooks.setdefault(language, notebook)

    @property
    def title(self) -> str:
        return str(self.load(ENGLISH).cells[0].source).partition("\n")[0].lstrip("# ")

    def stamp(self, student_id: str) -> Stamp:
        return Stamp(self.name, student_id, fingerprint(self._values(student_id)))

    def key(self, student_id: str, language: str | None = None) -> NotebookNode:
        """The master with this student's numbers: solutions, hidden tests and all."""
        language = language or self.language
        return self._filled(self.load(language), student_id, language)

    def _filled(self, master: NotebookNode, student_id: str, language: str) -> NotebookNode:
        notebook, values = copy.deepcopy(master), self._values(student_id)
        for cell in notebook.cells:
            if cell.cell_type == "code":
                cell.source = fill_in(cell.source, values)
        Stamp(self.name, student_id, fingerprint(values), language=language).put_on(notebook)
        return notebook

    def _values(self, student_id: str) -> Values:
        return values_for(self.name, student_id, self._phrase)


def _read(path: Path) -> NotebookNode:
    notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), 4)
    for cell in notebook.cells:  # a cell that an instructor added is locked like the rest
        flags = {"grade": False, "solution": False, "locked": True, "schema_version": 3}
        cell.metadata.setdefault("nbgrader", NotebookNode(flags))
        cell.metadata.nbgrader.setdefault("grade_id", cell.id)
        cell.metadata.nbgrader.locked = not cell.metadata.nbgrader.solution
        cell.metadata.pop(twins.KEY, None)
    return process(notebook, "CheckCellMetadata", "ClearOutput", "LockCells")


def _scoring(master: NotebookNode) -> list[tuple[object, ...]]:
    """What a translation must share with its twin: its answer cells, points and checks."""
    found: list[tuple[object, ...]] = []
    for cell in master.cells:
        facts = cell.metadata.nbgrader
        if facts.grade or facts.solution:
            lines = [] if facts.solution else cell.source.splitlines()
            check = [line for line in lines if not CHOOSING.fullmatch(line)]
            found.append((facts.grade_id, cell.cell_type, facts.get("points"), check))
    return found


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
    comment, prose = PLACEHOLDERS[language_of(key)]
    code = {"python": f"{comment}\n{NO_CODE}"}
    clear = preprocessors.ClearSolutions(code_stub=code, text_stub=prose)
    notebook, _ = clear.preprocess(copy.deepcopy(key), {})
    notebook.metadata.pop(wording.KEY, None)
    return process(notebook, "ClearHiddenTests", "ClearMarkScheme", "ComputeChecksums")


def process(notebook: NotebookNode, *steps: str, **resources: Any) -> NotebookNode:
    """Run nbgrader's preprocessors of these names, in place."""
    for step in steps:
        notebook, _ = getattr(preprocessors, step)().preprocess(notebook, resources)
    return notebook
