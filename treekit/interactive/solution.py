"""The line `%solution`, which keeps a folded cell's output out of sight in JupyterLab.

JupyterLab unfolds the output of every cell that it runs, and shows the first line of a folded cell.
"""

import sys

# JupyterLab shows a folded output's first line as raw text, so that line is a space.
MARK = """\N{SPACE}
<p class="solution-mark" hidden>Click the folded line above to see the code and its output.</p>
<style>
.jp-Cell:has(.jp-InputPlaceholder) .solution-mark { display: block !important; opacity: 0.7; }
.jp-Cell:has(.jp-InputPlaceholder) .jp-OutputArea-child:has(.solution-mark) ~ * { display: none; }
</style>"""


def solution(line: str) -> None:
    """Hide this cell's output in JupyterLab for as long as its code is folded."""
    sys.modules["IPython"].display.display({"text/html": MARK}, raw=True)


def register() -> None:
    """Offer `%solution`, if this is a notebook."""
    if "IPython" in sys.modules and (shell := sys.modules["IPython"].get_ipython()):
        shell.register_magic_function(solution)
