"""`%solution` gathers a cell's outputs into one fold, in a real kernel."""

import nbformat
import pytest
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

CELLS = {
    "setup": "import sys, treekit\nfrom IPython.display import HTML",
    "mixed": "%solution\nprint('<b>')\ndisplay(HTML('<i>two</i>'))\nprint('three')\n2 + 2",
    "plot": "%solution\nimport matplotlib.pyplot as plt\n_ = plt.plot([1, 2])",
    "failing": "%solution\nprint('half')\nprint('careful', file=sys.stderr)\n1 / 0",
    "early": "%solution\nanswer = 42\nprint(answer * tree)",
    "own": "answer * tree",
    "after": "print('plain')\n5",
}


@pytest.fixture(scope="module")
def outputs():
    notebook = new_notebook(cells=[new_code_cell(code, id=name) for name, code in CELLS.items()])
    kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    NotebookClient(notebook, kernel, allow_errors=True).execute(cleanup_kc=True)
    nbformat.validate(notebook)
    return {cell.id: cell.outputs for cell in notebook.cells}


def test_outputs_are_folded_in_order_and_printed_text_stays_text(outputs):
    [fold] = outputs["mixed"]
    assert fold.data["text/html"].splitlines()[1:] == [
        '<details class="solution-output"><summary>Output</summary>',
        *("<pre>&lt;b&gt;</pre>", "<i>two</i>", "<pre>three</pre>", "<pre>4</pre>"),
        "</details>",
    ]


def test_a_plot_is_folded_too(outputs):
    assert 'src="data:image/png;base64,iVBOR' in outputs["plot"][-1].data["text/html"]


def test_errors_and_warnings_show_and_later_cells_are_left_alone(outputs):
    kinds = {output.get("name", output.output_type) for output in outputs["failing"]}
    assert kinds == {"stderr", "error", "display_data"}
    printed, value = outputs["after"]
    assert (printed.text, value.data) == ("plain\n", {"text/plain": "5"})


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("early", "NameError: name 'tree' is not defined"),
        ("failing", "ZeroDivisionError: division by zero"),
    ],
)
def test_a_solution_that_fails_says_what_to_run_and_shows_no_code(outputs, cell, cause):
    [error] = [output for output in outputs[cell] if output.output_type == "error"]
    advice = "This solution needs the cells above it. Run them from the top, then this one."
    assert error.traceback == [f"{advice} ({cause})"]


def test_the_readers_own_error_keeps_its_traceback(outputs):
    assert "answer" in "".join(outputs["own"][0].traceback)
