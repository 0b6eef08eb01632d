"""Put a student's work into a clean copy of their assignment, with its hidden tests.

Checks, points and data come from the master, so nothing that was done to them matters.
"""

import copy
import re
from collections import defaultdict

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell
from nbgrader.utils import compute_checksum

from treebook.classroom.masters import hand_out
from treebook.classroom.stamp import PATTERN
from treebook.classroom.submission import Cell
from treebook.classroom.uploads import Unreadable

NEARBY = "*The answer cell is missing or empty. The answer may be in a cell nearby.*"
RUBRIC = "#### For the marker"
BORROWED = (
    f"{RUBRIC}\n\n**This notebook was handed out to someone else,** whom the note in the grades "
    "names. The grade is not final until you have given every part a mark, the code too."
)
WRITTEN_IN = "*The student wrote this into the cell above:*"
PICTURE = re.compile(r"image/(png|jpeg)")


def merge(
    key: NotebookNode, cells: list[Cell], is_borrowed: bool = False
) -> tuple[NotebookNode, list[str]]:
    """The notebook to run and then mark, and notes on what had to be mended."""
    notebook = hand_out(key)
    blanks = {cell.metadata.nbgrader.grade_id: cell for cell in notebook.cells}
    copies, added = _sort(cells, blanks)
    if not copies:
        raise Unreadable("has none of this assignment's cells")

    for name, blank in blanks.items():
        if blank.cell_type == "markdown" and not blank.metadata.nbgrader.solution:
            added[name][:0] = (w for cell in copies.get(name, []) for w in _written_in(cell, blank))
    # A blank answer is given 0 unseen, so there must be nothing else that could be the answer.
    has_prose = any(cell.is_prose for own in added.values() for cell in own)

    notebook.cells, notes, above = [*map(_own, added[None])], [], added[None]
    for (name, blank), model in zip(blanks.items(), key.cells, strict=True):
        found, facts = copies.get(name, []), blank.metadata.nbgrader
        if blank.cell_type == "code" or facts.solution:
            if len(found) != 1:
                notes.append(f"The cell {name!r} was {'duplicated' if found else 'missing'}.")
            elif not facts.solution and not _is_same(found[0], blank):
                notes.append(f"The locked cell {name!r} was changed, and has been put back.")
        if facts.solution:
            notebook.cells.append(_answer(blank, found, has_prose or bool(above + added[name])))
        else:
            blank.source = model.source
            notebook.cells.append(blank)
        above = added[name]
        notebook.cells += map(_own, above)
        if facts.solution and facts.grade:
            notebook.cells.append(new_markdown_cell(f"{RUBRIC}\n\n{model.source}"))
    if is_borrowed:
        notebook.cells.insert(0, new_markdown_cell(BORROWED))
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
    if len(notes) > 4:
        notes[3:] = [f"{len(notes) - 3} more cells were missing, duplicated or changed."]
    return notebook, notes


def _sort(
    cells: list[Cell], blanks: dict[str, NotebookNode]
) -> tuple[dict[str, list[Cell]], dict[str | None, list[Cell]]]:
    """The copies of each of the assignment's cells, and the student's own cells after each."""
    # An editor may drop every cell's name. A locked cell is then still known by its text.
    by_text = {c.source.strip(): name for name, c in blanks.items() if c.metadata.nbgrader.locked}
    copies: dict[str, list[Cell]] = defaultdict(list)
    added: dict[str | None, list[Cell]] = defaultdict(list)
    last = None
    for cell in cells:
        names = [*cell.names, by_text.get(cell.source.strip())]
        if name := next((name for name in names if name in blanks), None):
            copies[last := name].append(cell)
        elif cell.source.strip():
            added[last].append(cell)
    return copies, added


def _is_same(cell: Cell, blank: NotebookNode) -> bool:
    """Whether it is as it was handed out. The master's wording may have changed since."""
    checksum = compute_checksum(NotebookNode(blank, source=cell.source))
    return bool(cell.source.split() == blank.source.split() or cell.checksum == checksum)


def _written_in(cell: Cell, blank: NotebookNode) -> list[Cell]:
    """The lines that a student has put into a question's cell, which some editors allow."""
    given = {line.strip() for line in blank.source.split("\n")}
    lines = (line for line in cell.source.split("\n") if not PATTERN.fullmatch(line))
    own = [line for line in lines if line.strip() not in given | {""}]
    if _is_same(cell, blank) or not own:
        return []
    return [Cell(False, "\n\n".join([WRITTEN_IN, *own]), (), cell.attachments)]


def _answer(blank: NotebookNode, found: list[Cell], may_be_elsewhere: bool) -> NotebookNode:
    """Every copy that the student wrote in, in order, as one cell."""
    answer = copy.deepcopy(blank)
    written = [cell for cell in found if not _is_same(cell, blank)]
    if written:
        answer.source = "\n\n".join(dict.fromkeys(cell.source for cell in written))
        if answer.cell_type == "markdown":
            answer.update(_prose(answer.source, written))
    elif answer.cell_type == "markdown" and (may_be_elsewhere or not found):
        answer.source = NEARBY  # or nbgrader would give it 0 without showing it to anyone
    elif not found:
        answer.source = "# The answer cell was missing."
    return answer


def _own(cell: Cell) -> NotebookNode:
    made = new_code_cell(cell.source) if cell.is_code else new_markdown_cell()
    made.update({} if cell.is_code else _prose(cell.source, [cell]))
    return made  # type: ignore[no-any-return]


def _prose(source: str, cells: list[Cell]) -> dict[str, object]:
    """Markdown in which HTML is only text, since the marking page would run it."""
    pictures = {
        name: {kind: data}
        for cell in cells
        if isinstance(cell.attachments, dict)
        for name, bundle in cell.attachments.items()
        if isinstance(bundle, dict) and name.isprintable()
        for kind, data in bundle.items()
        if PICTURE.fullmatch(kind) and isinstance(data, str) and data.isascii()
    }
    source = re.sub(r"<(?=[a-zA-Z/!?])", "&lt;", source)
    # A reference to a picture that is not there would stop the marking page from opening.
    kept = "|".join(re.escape(f"{name})") for name in pictures) or "(?!)"
    source = re.sub(rf"attachment:(?!{kept})", "attachment-", source)
    return {"source": source, "attachments": pictures}
