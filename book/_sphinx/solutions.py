"""Leave out a solution's first line, `%solution`, which has a job only in JupyterLab."""

from typing import Any

from docutils import nodes

MARK = "%solution\n"


def drop_marks(app: Any, tree: Any) -> None:
    for code in tree.findall(nodes.literal_block):
        if code.astext().startswith(MARK):
            code.rawsource = code.astext().removeprefix(MARK)
            code[:] = [nodes.Text(code.rawsource)]


def setup(app: Any) -> dict[str, bool]:
    app.connect("doctree-read", drop_marks)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
