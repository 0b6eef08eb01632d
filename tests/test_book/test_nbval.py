"""`pytest --nbval` really does fail when a stored output is wrong or absent."""

import re
import shutil
import subprocess
import sys

import nbformat
from nbformat.v4 import new_code_cell


def test_a_changed_digit_and_unchecked_cells_fail(root, tmp_path):
    notebook = nbformat.read(root / "notebooks" / "01-gini.ipynb", 4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    changed = next(i for i, cell in enumerate(code) if "0.36 0.64" in str(cell.outputs))
    code[changed].outputs[0].text = code[changed].outputs[0].text.replace("0.64", "0.65", 1)
    solution = next(i for i, cell in enumerate(code) if cell.source.startswith("%solution"))
    answer = code[solution].outputs[-1].data
    answer["text/plain"] = answer["text/plain"].replace("0.625", "0.626")
    notebook.cells += [
        new_code_cell("1 + 1"),
        new_code_cell("# NBVAL_IGNORE_OUTPUT\n1 + 1", execution_count=98),
        new_code_cell("1 + 1", execution_count=99, metadata={"tags": ["nbval-skip"]}),
    ]
    nbformat.write(notebook, tmp_path / "tampered.ipynb")
    shutil.copy(root / "conftest.py", tmp_path)

    command = [sys.executable, "-m", "pytest", "--nbval", "-rf"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    failed = [int(cell) for cell in re.findall(r"FAILED \S+::Cell (\d+)", report)]
    assert failed == [changed, solution, len(code), len(code) + 1, len(code) + 2]
    assert "never run" in report
