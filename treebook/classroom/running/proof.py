"""The notebook that is run before a batch, to show that students' notebooks can be run safely."""

from collections.abc import Iterable
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

IMPORTS = "import helpers, treekit\nfrom treebook.checks import at_work, break_it, by_hand, report"


def cannot_confine(reason: str) -> OSError:
    return OSError(
        f"Students' code cannot be confined on this system ({reason}), so none of it was run. "
        "Grade on Linux 5.13 or later: on Windows in WSL 2, and on macOS in a virtual machine. "
        "Or add --unconfined, which lets their code read and delete anything that you can."
    )


def proof(forbidden: Iterable[Path]) -> NotebookNode:
    """It imports what a hand-out does, and then tries to read each of these files."""
    readings = [f"open({str(path)!r}, 'rb').close()" for path in forbidden]
    notebook: NotebookNode = new_notebook(cells=[*map(new_code_cell, [IMPORTS, *readings])])
    return notebook


def require_passed(notebook: NotebookNode) -> None:
    imports, *readings = (
        [output for output in cell.outputs if output.output_type == "error"]
        for cell in notebook.cells
    )
    if not all(errors and errors[0].ename == "PermissionError" for errors in readings):
        raise cannot_confine("a trial notebook was not refused a file of the grader's")
    if imports:
        raise OSError(
            f"A trial notebook could not import the packages ({imports[0].ename}: "
            f"{imports[0].evalue}), so nothing was graded. Install them into this Python's own "
            "environment, as `make classroom` does."
        )
