"""Find the checks that may have failed only because the notebook was run here.

A cell can work for the student and stop at grading: it imports from Colab, opens a file of theirs,
or calls what a later release has changed. Nothing tells that for sure from a slip, and the rest of
the cell has not run either way. So a check that fails below such a cell waits for a person.
"""

from textwrap import fill

from nbformat import NotebookNode
from nbformat.v4 import new_output
from nbgrader.utils import compute_checksum, is_grade, is_solution

from treebook.checks._answers import CannotRun

KEY = "treebook_stoppage"  # in the metadata of a check that waits
LONGEST = 200  # characters of a cause


def note_stoppages(notebook: NotebookNode) -> None:
    """Give each such check its cause, in a notebook that has been run."""
    causes: list[str] = []
    work: list[NotebookNode] = []  # the answer that the next check judges, and what follows it
    for cell in notebook.cells:
        if cell.cell_type != "code":
            continue
        errors = [output for output in cell.outputs if output.output_type == "error"]
        if is_grade(cell):
            within = [error.evalue for error in errors if error.ename == CannotRun.__name__]
            if errors and (within or causes) and not all(map(_is_blank, work)):
                _hold(cell, within or causes)
            work = []
        elif is_solution(cell) or "nbgrader" not in cell.metadata:
            work += [cell] if work or is_solution(cell) else []
            # A hand-out's own placeholder stops a cell everywhere alike.
            causes += [f"{e.ename}: {e.evalue}" for e in errors if e.ename != "NotImplementedError"]


def stoppage(check: NotebookNode) -> str:
    """Why this check waits for a person, if it does."""
    return str(check.metadata.get(KEY, ""))


def _is_blank(cell: NotebookNode) -> bool:
    return bool(is_solution(cell) and compute_checksum(cell) == cell.metadata.nbgrader.checksum)


def _hold(check: NotebookNode, causes: list[str]) -> None:
    """The first error often leads to the rest, and the last is the nearest."""
    shown = dict.fromkeys(" ".join(cause.split())[:LONGEST] for cause in (causes[0], causes[-1]))
    check.metadata[KEY] = "; ".join(shown)
    text = (
        f"For the marker: the student's code stopped with an error ({stoppage(check)}). "
        "It may have worked on their machine, so decide whether this answer is right."
    )
    check.outputs.insert(0, new_output("stream", name="stdout", text=fill(text, 100) + "\n"))
