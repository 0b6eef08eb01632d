"""Put a student's work into a clean copy of their assignment, with its hidden tests.

Checks, points and data come from the master, so nothing that was done to them matters.
"""

import copy
import re
from collections import defaultdict

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell
from nbgrader.utils import compute_checksum

from treebook.classroom.handing_out.stamp import PATTERN
from treebook.classroom.handing_out.wording import as_handed_out
from treebook.classroom.masters import hand_out
from treebook.classroom.reading.submission import Cell
from treebook.classroom.reading.uploads import Unreadable

NEARBY = "*The answer cell is missing or empty. The answer may be in a cell nearby.*"
RUBRIC = "#### For the marker"
BORROWED = (
    f"{RUBRIC}\n\n**This notebook was handed out to someone else,** whom the note in the grades "
    "names. The grade is not final until you have given every part a mark, the code too."
)
WRITTEN_IN = "The student wrote this into the cell above:"
MISSING = "# The answer cell was missing."
PICTURE = re.compile(r"image/(png|jpeg)")


def merge(
    key: NotebookNode, cells: list[Cell], borrowed: bool = False
) -> tuple[NotebookNode, list[str]]:
    """The notebook to run and then mark, and notes on what had to be mended."""
    key = as_handed_out(key, (cell.source for cell in cells))
    notebook = hand_out(key)
    blanks = {cell.metadata.nbgrader.grade_id: cell for cell in notebook.cells}
    copies, added = _sort(cells, blanks)
    if not copies:
        raise Unreadable("has none of this assignment's cells")

    for (name, blank), model in zip(blanks.items(), key.cells, strict=True):
        if not blank.metadata.nbgrader.solution:
            found = [cell for cell in copies.get(name, []) if not _is_same(cell, blank)]
            added[name][:0] = (own for cell in found for own in _written_in(cell, model))
    # A blank answer is given 0 unseen, so there must be nothing else that could be the answer.
    has_more = any(added.values()) or _has_text_in_code(key, blanks, copies)

    notebook.cells, notes = [*map(_own, added[None])], []
    for (name, blank), model in zip(blanks.items(), key.cells, strict=True):
        found, facts = copies.get(name, []), blank.metadata.nbgrader
        if blank.cell_type == "code" or facts.solution:
            if len(found) != 1:
                notes.append(f"The cell {name!r} was {'duplicated' if found else 'missing'}.")
            elif not facts.solution and not _is_same(found[0], blank):
                notes.append(f"The locked cell {name!r} was changed, and has been put back.")
        if facts.solution:
            notebook.cells.append(_answer(blank, found, has_more))
        else:
            blank.source = model.source
            notebook.cells.append(blank)
        notebook.cells += map(_own, added[name])
        if facts.solution and facts.grade:
            notebook.cells.append(new_markdown_cell(f"{RUBRIC}\n\n{model.source}"))
    if borrowed:
        notebook.cells.insert(0, new_markdown_cell(BORROWED))
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
    if len(notes) > 4:
        notes[3:] = [f"{len(notes) - 3} more cells were missing, duplicated or changed."]
    return notebook, notes


def merge_again(key: NotebookNode, stored: NotebookNode) -> NotebookNode | None:
    """The work in a merged notebook, put into this key. None if that would change nothing."""
    key = as_handed_out(key, (cell.source for cell in stored.cells))
    cells = []
    for cell in stored.cells:
        facts, is_code = cell.metadata.get("nbgrader"), cell.cell_type == "code"
        if facts:
            source, names = cell.source if facts.solution else "", (facts.grade_id,)
            cells.append(
                Cell(is_code, source, names, cell.get("attachments"), facts.get("checksum"))
            )
        elif not cell.source.startswith(RUBRIC):
            cells.append(Cell(is_code, cell.source, (), cell.get("attachments")))
    notebook, _ = merge(key, cells, is_borrowed(stored))
    return None if _content(notebook) == _content(stored) else notebook


def is_borrowed(notebook: NotebookNode) -> bool:
    return bool(notebook.cells[0].source == BORROWED)


def _content(notebook: NotebookNode) -> list[object]:
    return [(c.source, c.metadata.get("nbgrader", {}).get("points")) for c in notebook.cells]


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


def _written_in(cell: Cell, model: NotebookNode) -> list[Cell]:
    """The lines that a student has put into a locked cell, which some editors allow."""
    given = {line.strip() for line in model.source.splitlines()}
    lines = (line for line in cell.source.splitlines() if not PATTERN.fullmatch(line))
    own = [line for line in lines if line.strip() not in given | {""}]
    if not own:
        return []
    if model.cell_type == "code":  # as comments, since they must be seen and not run
        return [Cell(True, "\n".join(f"# {line}" for line in [WRITTEN_IN, *own]), ())]
    return [Cell(False, "\n\n".join([f"*{WRITTEN_IN}*", *own]), (), cell.attachments)]


def _has_text_in_code(
    key: NotebookNode, blanks: dict[str, NotebookNode], copies: dict[str, list[Cell]]
) -> bool:
    """Whether a coded answer has a comment or a string of the student's own. No check reads it."""
    known = "\n".join([MISSING, *(cell.source for cell in key.cells)])
    return any(
        text.strip() not in known
        for name, blank in blanks.items()
        if blank.cell_type == "code" and blank.metadata.nbgrader.solution
        for cell in copies.get(name, [])
        if not _is_same(cell, blank)
        for text in cell.texts
        if text.strip() not in blank.source
    )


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
        answer.source = MISSING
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
