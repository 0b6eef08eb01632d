"""The line `%solution`, which folds a cell's output away until the reader asks for it.

JupyterLab unfolds the output of every cell that it runs, and drops style rules from a notebook that
it does not trust. It always honours `<details>`, so the cell's outputs are gathered into one.
"""

import io
import sys
from contextlib import ExitStack, redirect_stdout
from html import escape
from typing import Any

from treekit.language import _

Output = dict[str, Any]  # one output in each of its formats, by media type

# JupyterLab shows the first line of an output that it has folded, so that line is a space.
FOLD = '\N{SPACE}\n<details class="solution-output"><summary>{}</summary>\n{}\n</details>'


def solution(line: str) -> None:
    """Gather what the rest of this cell shows. Errors and warnings are not held back."""
    from IPython.utils.capture import capture_output

    shell = sys.modules["IPython"].get_ipython()
    outputs: list[Output] = []
    gathering = ExitStack()
    printed = gathering.enter_context(redirect_stdout(io.StringIO()))
    captured = gathering.enter_context(capture_output(stdout=False, stderr=False))

    for name in "custom_exceptions", "CustomTB":  # what set_custom_exc replaces
        gathering.callback(setattr, shell, name, getattr(shell, name))

    def end_printing() -> None:
        if text := printed.getvalue():
            outputs.append({"text/plain": text.removesuffix("\n")})
        printed.seek(0)
        printed.truncate()

    def keep(data: Output, *args: Any, **options: Any) -> None:
        end_printing()
        outputs.append(data)

    def explain(shell: Any, kind: type, error: Any, *args: Any, **options: Any) -> None:
        """IPython's own traceback would quote the solution."""
        advice = _("This solution needs the cells above it. Run them from the top, then this one.")
        error._render_traceback_ = lambda: [f"{advice} ({kind.__name__}: {error})"]
        shell.showtraceback()

    def finish(result: object) -> None:
        shell.events.unregister("post_run_cell", finish)
        gathering.close()
        end_printing()
        outputs.extend(value.data for value in captured.outputs)  # that of the cell's last line
        if outputs:
            # The site has a fold of its own, and shows the parts as it would any other output.
            shell.display_pub.publish(_folded(outputs), metadata={"parts": outputs})

    # capture_output's own list would lose the order between what is printed and what is displayed.
    shell.display_pub.publish = keep
    shell.set_custom_exc((Exception,), explain)
    shell.events.register("post_run_cell", finish)


def _folded(outputs: list[Output]) -> Output:
    return {
        "text/html": FOLD.format(_("Output"), "\n".join(map(_html, outputs))),
        "text/plain": "\n".join(output["text/plain"] for output in outputs),
    }


def _html(output: Output) -> str:
    if "text/html" in output:
        return str(output["text/html"])
    if "text/latex" in output:
        return f"<div>{escape(output['text/latex'])}</div>"
    if "image/png" in output:
        return f'<img alt="" src="data:image/png;base64,{output["image/png"]}">'
    return f"<pre>{escape(output['text/plain'])}</pre>"


def register() -> None:
    """Offer `%solution`, if this is a notebook."""
    if "IPython" in sys.modules and (shell := sys.modules["IPython"].get_ipython()):
        shell.register_magic_function(solution)
