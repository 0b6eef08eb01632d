"""A generated class to rehearse on: a roster, and a zip laid out as Moodle exports it."""

import io
import zipfile
from collections.abc import Callable
from itertools import chain, repeat
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from treebook.classroom.masters import Master, hand_out
from treebook.classroom.sheets import as_csv
from treebook.sources import require_empty
from treekit._files import write_whole

PHRASE = "rehearsal"
# For each assignment: a line of the key, and the slip that a student makes of it.
SLIPS = {
    "01-by-hand": ("tree.weighted_n_node_samples *", "tree.n_node_samples *"),
    "02-break-it": ("ascending=False, ", ""),
    "03-report": ("(altered)[:, 1]", "(altered)[:, 0]"),
}


def solved(master: Master, student_id: str) -> NotebookNode:
    """A hand-out with every coded answer right, and a stand-in for each written one."""
    key = master.key(student_id)
    notebook = hand_out(key)
    for cell, model in zip(notebook.cells, key.cells, strict=True):
        if cell.metadata.nbgrader.solution:
            lines = [line for line in model.source.split("\n") if " SOLUTION" not in line]
            is_code = cell.cell_type == "code"
            cell.source = (
                "\n".join(lines) if is_code else "A generated answer, to practise marking."
            )
    return notebook


def _stories(master: Master) -> list[tuple[str, Callable[[str], str]]]:
    """What each of the first students does, and the text of the file that results."""

    def right(id_: str) -> str:
        return str(nbformat.writes(solved(master, id_)))

    def ending(code: str) -> Callable[[str], str]:
        def text(id_: str) -> str:
            notebook = solved(master, id_)
            notebook.cells.append(new_code_cell(code, id="added"))
            return str(nbformat.writes(notebook))

        return text

    def untidy(id_: str) -> str:
        notebook = solved(master, id_)
        place = next(i for i, cell in enumerate(notebook.cells) if cell.metadata.nbgrader.solution)
        notebook.cells.insert(place, NotebookNode(notebook.cells[place], id="copy"))
        checks = [c for c in notebook.cells if c.cell_type == "code" and c.metadata.nbgrader.grade]
        notebook.cells.remove(checks[-1])
        return str(nbformat.writes(notebook))

    return [
        ("is right", right),
        ("makes one slip", lambda id_: right(id_).replace(*SLIPS[master.name])),
        ("answers nothing", lambda id_: nbformat.writes(hand_out(master.key(id_)))),
        ("hands in nothing", lambda _: ""),
        ("duplicates a cell and deletes a check", untidy),
        ("hands in the work of s001", lambda _: right("s001")),
        ("uploads half a file", lambda id_: right(id_)[:2000]),
        ("writes an endless loop", ending("while True:\n    pass")),
        ("kills the kernel", ending("import os\n\nos._exit(1)")),
        ("is right", right),
    ]


def write_demo(out: Path, assignment: str, students: int) -> str:
    """Write the class, and return the assignment's name."""
    master = Master(assignment, PHRASE)
    require_empty(out)
    stories = _stories(master)
    roster, content = [("student_id", "story")], io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        numbered = zip(range(1, students + 1), chain(stories, repeat(stories[-1])), strict=False)
        for number, (story, make) in numbered:
            id_ = f"s{number:03}"
            roster.append((id_, story))
            if text := make(id_):
                folder = f"Student {id_}_{7000 + number}_assignsubmission_file"
                archive.writestr(f"{folder}/{master.name}.ipynb", text)
        archive.writestr("Visitor_6999_assignsubmission_file/notes.txt", "Not on the roster.\n")
    write_whole(out / "roster.csv", as_csv(roster))
    write_whole(out / "submissions.zip", content.getvalue())
    return master.name
