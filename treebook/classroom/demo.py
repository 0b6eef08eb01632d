"""A generated class to rehearse on: a roster, and what Moodle and Canvas would export for it."""

from collections.abc import Callable
from itertools import chain, repeat
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell
from openpyxl.utils import get_column_letter

from treebook.classroom.masters import Master, hand_out
from treebook.classroom.writing.sheets import as_csv, as_zip
from treebook.language import _
from treebook.sources import fill_folder, require_empty
from treekit.language import ENGLISH, using_language

PHRASE = "rehearsal"
# For each assignment: a line of the key, and the slip that a student makes of it.
SLIPS = {
    "01-by-hand": ("tree.weighted_n_node_samples *", "tree.n_node_samples *"),
    "02-break-it": ("ascending=False, ", ""),
    "03-report": ("(altered)[:, 1]", "(altered)[:, 0]"),
    "04-at-work": (".join([houses, weeks])", ""),
}
WORKSHEET = (
    "Identifier,Full name,Email address,Status,Grade,Maximum grade,Grade can be changed,"
    "Last modified (submission),Last modified (grade),Feedback comments"
)
GRADEBOOK = "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (300),{} (301),Current Score"
HANDED_IN = "Monday, 5 October 2026, 9:30 AM"


def solved(master: Master, student_id: str) -> NotebookNode:
    """A hand-out with every coded answer right, and a stand-in for each written one."""
    key = master.key(student_id)
    notebook = hand_out(key)
    with using_language(master.language):
        stand_in = _("A generated answer, to practise marking.")
    for cell, model in zip(notebook.cells, key.cells, strict=True):
        if cell.metadata.nbgrader.solution:
            lines = [line for line in model.source.split("\n") if " SOLUTION" not in line]
            cell.source = "\n".join(lines) if cell.cell_type == "code" else stand_in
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
        ("hands in nothing", lambda id_: ""),
        ("duplicates a cell and deletes a check", untidy),
        ("hands in the work of s001", lambda id_: right("s001")),
        ("uploads half a file", lambda id_: right(id_)[:2000]),
        ("writes an endless loop", ending("while True:\n    pass")),
        ("kills the kernel", ending("import os\n\nos._exit(1)")),
        ("is right", right),
    ]


def write_demo(out: Path, assignment: str, students: int, language: str = ENGLISH) -> str:
    """Write the class, and return the assignment's name."""
    master = Master(assignment, PHRASE, language)
    require_empty(out)
    stories, file = _stories(master), f"{master.name}.ipynb"
    roster = [["student_id", "name", "story"]]
    worksheet, gradebook = [WORKSHEET.split(",")], [GRADEBOOK.format(master.name).split(",")]
    gradebook.append(["", "", "", "", "", "", "Manual Posting", ""])
    gradebook.append(["    Points Possible", "", "", "", "", "10.00", "20.00", "(read only)"])
    stray = b"Not on the roster.\n"
    moodle = {"Visitor_6999_assignsubmission_file/notes.txt": stray}
    canvas = {"visitor_4699_98699_notes.txt": stray}
    numbered = zip(range(1, students + 1), chain(stories, repeat(stories[-1])), strict=False)
    for number, (story, make) in numbered:
        id_, participant, user = f"s{number:03}", 7000 + number, 4700 + number
        last = get_column_letter(10 if number == 11 else number)  # two students share a name
        if text := make(id_).encode("utf-8"):
            moodle[f"Student {last}_{participant}_assignsubmission_file/{file}"] = text
            canvas[f"{last.lower()}student_{user}_{98700 + number}_{file}"] = text
        status, date = ("Submitted for grading", HANDED_IN) if text else ("No submission", "-")
        who = [f"Participant {participant}", f"Student {last}", f"{id_}@example.org"]
        roster.append([id_, f"Student {last}", story])
        worksheet.append([*who, status, "", "20.00", "Yes", date, "-", ""])
        gradebook.append([f"{last}, Student", str(user), "", id_, "Trees", "8.00", "", "80.00"])
    gradebook.append(["Student, Test", "4600", "", "5e" * 20, "Trees", "", "", ""])
    files = {
        "roster.csv": as_csv(roster),
        "submissions.zip": as_zip(moodle),
        "moodle-worksheet.csv": as_csv(worksheet, plain=["-"]),
        "canvas-gradebook.csv": as_csv(gradebook),
        "canvas-submissions.zip": as_zip(canvas),
    }
    fill_folder(out, files)
    return master.name
