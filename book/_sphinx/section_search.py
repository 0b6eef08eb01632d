"""Give the search page the text of every section, so that a result can quote it and lead to it.

Sphinx's own search knows whole pages only, and fetches its excerpts, which browsers forbid from
the disk.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docutils import nodes


def sections_of(app: Any, page: str) -> Iterator[dict[str, str]]:
    """Each section's own text and code. Exercises are left out: an excerpt could give one away."""
    for section in app.env.get_doctree(page).findall(nodes.section):
        if _title(section.parent) == "Exercises":
            continue
        blocks = (
            block.astext()
            for child in section.children[1:]
            if not isinstance(child, nodes.section)
            for block in child.findall(_is_written)
        )
        yield {
            "id": f"{app.builder.get_target_uri(page)}#{section['ids'][0]}",
            "page": app.env.titles[page].astext(),
            "heading": _title(section),
            "text": " ".join(" ".join(blocks).split()),
        }


def _title(node: Any) -> str:
    return str(node[0].astext()) if isinstance(node, nodes.section) else ""


def _is_written(node: Any) -> bool:
    """Whether this is a paragraph or code, and not a cell's output or a download link."""
    if isinstance(node, nodes.paragraph) and isinstance(node.next_node(), nodes.raw):
        return False
    is_output = node.parent is not None and "cell_output" in node.parent.get("classes", [])
    return isinstance(node, nodes.paragraph | nodes.literal_block) and not is_output


def write_sections(app: Any, error: Exception | None) -> None:
    if error is None and app.builder.name == "html":
        sections = [each for page in sorted(app.env.found_docs) for each in sections_of(app, page)]
        script = f"const SECTIONS = {json.dumps(sections)};\n"
        Path(app.outdir, "sections.js").write_text(script, encoding="utf-8")


def setup(app: Any) -> dict[str, bool]:
    app.connect("build-finished", write_sections)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
