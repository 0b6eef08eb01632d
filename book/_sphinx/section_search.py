"""Give the search page the text of every section, so that a result can quote it and lead to it.

Sphinx's own search knows whole pages only, and fetches its excerpts, which browsers forbid from
the disk.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docutils import nodes
from myst_parser.mdit_to_docutils.base import default_slugify


def name_terms(app: Any, tree: Any) -> None:
    """Give an address to each table row that begins with a term in bold, as in the glossary."""
    # An id from docutils keeps only Latin letters and digits.
    make_id = nodes.make_id if app.config.language == "en" else default_slugify
    for row in tree.findall(nodes.row):
        paragraph = row[0].next_node(nodes.paragraph)
        term = row[0].next_node(nodes.strong)
        if term and paragraph.astext().startswith(term.astext()):
            row["classes"].append("term")
            paragraph["ids"].append(make_id(f"term {term.astext()}"))


def skip_sphinx_index(app: Any, tree: Any) -> None:
    """Nothing reads Sphinx's own index, but the theme has every page load it."""
    app.env.metadata[app.env.docname]["no-search"] = True


def entries_of(app: Any, page: str) -> Iterator[dict[str, str]]:
    """Each section's own text and code, and each term's row."""

    def entry(anchor: str, heading: Any, blocks: list[Any]) -> dict[str, str]:
        return {
            "id": f"{app.builder.get_target_uri(page)}#{anchor}",
            "page": app.env.titles[page].astext(),
            "heading": _plain([heading]),
            "text": _plain(blocks),
        }

    tree = app.env.get_doctree(page)
    for section in tree.findall(nodes.section):
        own = [child for child in section.children[1:] if not isinstance(child, nodes.section)]
        if not any(child.next_node(_is_solution, include_self=True) for child in own):
            blocks = [block for child in own for block in child.findall(_is_written)]
            # Prose comes first, so that an excerpt quotes code only when nothing else matches.
            blocks.sort(key=lambda block: isinstance(block, nodes.literal_block))
            yield entry(section["ids"][0], section[0], blocks)
    for row in tree.findall(_is_term):
        term = row.next_node(nodes.paragraph)
        yield entry(term["ids"][0], term, row.children[1:])


def _is_solution(node: Any) -> bool:
    """An excerpt from a section that has one could give it away."""
    return isinstance(node, nodes.Element) and "tag_solution" in node["classes"]


def _is_term(node: Any) -> bool:
    return isinstance(node, nodes.row) and "term" in node["classes"]


def _is_written(node: Any) -> bool:
    """Whether this is a paragraph or code, and not an output, a download link or a term's row."""
    if not isinstance(node, nodes.paragraph | nodes.literal_block):
        return False
    is_download = any(" download>" in raw.astext() for raw in node.findall(nodes.raw))
    return not (is_download or _is_output(node) or _is_term(node.parent.parent))


def _is_output(node: Any) -> bool:
    """An output holds each of its forms in containers of their own, at any depth."""
    return node is not None and ("cell_output" in node["classes"] or _is_output(node.parent))


def _plain(blocks: list[Any]) -> str:
    """The words that a reader sees, without the HTML or LaTeX behind them."""
    texts = ("".join(map(_seen, block.findall(nodes.Text))) for block in blocks)
    return " ".join(" ".join(texts).split())


def _seen(text: Any) -> str:
    if isinstance(text.parent, nodes.raw):
        return " "
    is_typeset = isinstance(text.parent, nodes.math) and re.search(r"[\\^_{]", text)
    return "…" if is_typeset else str(text.astext())


def write_sections(app: Any, error: Exception | None) -> None:
    if error is None and app.builder.name == "html":
        sections = [each for page in sorted(app.env.found_docs) for each in entries_of(app, page)]
        script = f"const SECTIONS = {json.dumps(sections)};\n"
        Path(app.outdir, "sections.js").write_text(script, encoding="utf-8")


def setup(app: Any) -> dict[str, bool]:
    app.connect("doctree-read", name_terms)
    app.connect("doctree-read", skip_sphinx_index)
    app.connect("build-finished", write_sections)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
