"""Read a submitted notebook. Only its stamp, its cells' text and pasted pictures are kept."""

import ast
import json
import re
import warnings
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from treebook.classroom.handing_out.stamp import FORMAT, Stamp
from treebook.classroom.reading.uploads import Unreadable, Upload
from treebook.sources import languages_of

# What a hand-out has in place of code, and of prose. They are part of its format, and so are not
# in the catalogue, whose wording may change.
PLACEHOLDERS = {
    "en": ("# YOUR CODE HERE", "YOUR ANSWER HERE"),
    "ja": ("# ここにコードを書いてください", "ここに解答を書いてください"),
}
NO_CODE = "raise NotImplementedError()"


@dataclass(frozen=True)
class Cell:
    is_code: bool
    source: str
    names: tuple[str, ...]  # nbgrader's name for it, and the notebook's own
    attachments: Any = None
    checksum: Any = None  # nbgrader's, of the cell as it was handed out

    @property
    def texts(self) -> list[str]:
        """What may be prose in a cell of code: its comments and strings, or all, if not Python."""
        try:
            with warnings.catch_warnings(action="ignore"):
                nodes = ast.walk(ast.parse(self.source))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return [self.source]
        values = (node.value for node in nodes if isinstance(node, ast.Constant))
        return [*re.findall("#(.*)", self.source), *(v for v in values if isinstance(v, str))]


@dataclass(frozen=True)
class Submission:
    stamp: Stamp | None = None
    cells: list[Cell] = field(default_factory=list)
    problem: str = ""  # why it cannot be graded, to follow the file's name

    @property
    def unanswered(self) -> int:
        no_prose = {prose for _, prose in PLACEHOLDERS.values()}
        return sum(NO_CODE in c.source or c.source.rstrip() in no_prose for c in self.cells)


def read_submission(upload: Upload, assignment: str) -> Submission:
    try:
        content = upload.read()
    except Unreadable as error:
        return Submission(problem=str(error))
    if content.startswith(b"PK") and upload.name.lower().endswith(".zip"):
        return Submission(problem="is a zip. Unpack it, and grade the notebook inside")
    try:
        notebook = json.loads(content)
        cells = [_cell(cell) for cell in notebook["cells"]]
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        stamp = Stamp.find(None, content.decode("utf-8", "replace"))
        if upload.name.lower().endswith(".ipynb"):
            return Submission(stamp, problem="is cut short or damaged" if content else "is empty")
        return Submission(stamp, problem="is not a notebook")

    stamp = Stamp.find(notebook.get("metadata"), "\n".join(cell.source for cell in cells))
    if stamp and stamp.format > FORMAT:
        problem = f"has hand-out format {stamp.format}. Grade it with a later release of treebook"
        return Submission(stamp, problem=problem)
    if stamp and stamp.assignment != assignment:
        return Submission(stamp, problem=f"is the assignment {stamp.assignment!r}")
    if stamp and stamp.language not in languages_of(assignment):
        return Submission(
            stamp, problem=f"is in a language with no master here, {stamp.language!r}"
        )
    return Submission(stamp, cells)


def _cell(cell: Any) -> Cell:
    names, checksum = [cell.get("id")], None
    with suppress(KeyError, TypeError):
        names.insert(0, cell["metadata"]["nbgrader"]["grade_id"])
        checksum = cell["metadata"]["nbgrader"]["checksum"]
    # JSON can hold half of a surrogate pair, which no file can.
    source = "".join(cell.get("source") or "").encode("utf-8", "replace").decode("utf-8")
    return Cell(
        is_code=cell["cell_type"] == "code",
        source=source.replace("\r\n", "\n"),
        names=tuple(name for name in names if isinstance(name, str)),
        attachments=cell.get("attachments"),
        checksum=checksum,
    )
