"""Fold away a cell's opening imports, and the call to treekit that draws its figure."""

import ast
from itertools import takewhile
from typing import Any

from docutils import nodes
from figures import figures_in
from sphinx.locale import _

FEWEST_IMPORTS = 3  # an import or two are usually the point of their cell
# A solution is behind one click already, and a recipe must be copied with all its lines.
WHOLE = {"tag_solution", "tag_recipe"}


def fold_plumbing(app: Any, tree: Any, page: str) -> None:
    for block in list(tree.findall(nodes.literal_block)):
        cell = block.parent.parent
        if "cell_input" in block.parent["classes"] and not WHOLE & set(cell["classes"]):
            parts = parts_of(block.astext(), has_figure=any(figures_in(cell)))
            if any(label for label, _code in parts):
                block.parent.replace(block, [n for part in parts for n in _shown(block, *part)])


def parts_of(code: str, has_figure: bool) -> list[tuple[str, str]]:
    """The code in up to three parts, each with the label of its fold, or with none."""
    try:
        statements = ast.parse(code).body
    except SyntaxError:  # IPython's own syntax
        return [("", code)]
    lines = code.split("\n")
    start, end = 0, len(lines)
    if has_figure and statements and _calls_treekit(statements[-1]):
        call = statements.pop()
        if call.col_offset == 0:  # or it shares its line
            end = (statements[-1].end_lineno or 0) if statements else 0
    opening = list(takewhile(_is_setup, statements))
    if len(opening) >= FEWEST_IMPORTS:
        start = opening[-1].end_lineno or 0
    parts = [
        (str(_("Imports")), lines[:start]),
        ("", lines[start:end]),
        (str(_("Code that draws the figure")), lines[end:]),
    ]
    return [(label, text) for label, own in parts if (text := "\n".join(own).strip("\n"))]


def _is_setup(statement: ast.stmt) -> bool:
    is_import = isinstance(statement, ast.Import | ast.ImportFrom)
    return is_import or ast.unparse(statement).startswith("treekit.set_language(")


def _calls_treekit(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name("treekit")))):
            return True
    return False


def _shown(block: Any, label: str, code: str) -> list[Any]:
    part = nodes.literal_block(code, code, **block.attributes)
    if not label:
        return [part]
    start = f'<details class="plumbing"><summary>{label}</summary>'
    return [nodes.raw("", start, format="html"), part, nodes.raw("", "</details>", format="html")]


def setup(app: Any) -> dict[str, bool]:
    app.connect("doctree-resolved", fold_plumbing)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
