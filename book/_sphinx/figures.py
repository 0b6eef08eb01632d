"""Number a chapter's figures, turn their titles into captions, and let them follow dark mode.

In a notebook a figure is a white card that holds its own title, and it stays so there.
"""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterator
from functools import cache
from html import escape
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.locale import _

# As treekit/figures/picture.py writes it. Whatever a user wrote is escaped there.
PICTURE = re.compile(
    r'(?P<start><div class="picture"[^>]* data-title="(?P<title>[^"]*)" '
    r'data-title-height="(?P<top>\d+)"><img src="data:image/svg\+xml;base64,)(?P<svg>[^"]*)'
    r'(?P<end>" alt="(?P<alt>[^"]*)" width="(?P<width>\d+)")'
)
EXPLORER, STILL = '<div class="explorer"', '<div class="picture"'
MOST_GROWTH = 1.2  # of a drawing. A chart can grow further, since figures.css holds its text back.


def figures_in(tree: Any) -> Iterator[Any]:
    """The outputs that are figures."""
    for node in tree.findall(nodes.container):
        if "cell_output" in node["classes"]:
            for output in node.children:
                html = output.astext() if isinstance(output, nodes.raw) else ""
                if isinstance(output, nodes.image) or html.startswith((EXPLORER, STILL)):
                    yield output


def dress_figures(app: Any, tree: Any, page: str) -> None:
    chapter = app.env.toc_secnumbers.get(page, {}).get("", ())
    for count, node in enumerate(list(figures_in(tree)), start=1):
        label = _("Figure {number}").format(number=".".join(map(str, [*chapter, count])))
        if isinstance(node, nodes.image):
            caption = _caption(label, _first_sentence(escape(node.get("alt", ""))))
            start, end = _raw('<figure class="numbered">'), _raw(f"{caption}</figure>")
            node.parent.replace(node, [start, node, end])
        else:
            node[:] = [nodes.Text(_numbered(node.astext(), label))]


def _numbered(html: str, label: str) -> str:
    """An output with its caption. Where there are several stills, each keeps its own title."""
    if not (pictures := list(PICTURE.finditer(html))):  # an older treekit drew it
        return html
    first, *others = pictures
    title = "" if others else first["title"] or _first_sentence(first["alt"])
    html = PICTURE.sub(lambda picture: _restyled(picture, crop=not others), html)
    caption = _caption(label, title)
    if html.startswith(EXPLORER):
        # This caption is shown with the stills. The live figure puts the number before its own.
        html, caption = html.replace("<script>", f"{caption}<script>", 1), ""
    is_chart = b'class="chart"' in b64decode(first["svg"][:200])
    fill = "100%" if is_chart else f"{MOST_GROWTH * int(first['width']):.0f}px"
    style = f"--fill: {fill}; --number: '{label}'"
    return f'<figure class="numbered" style="{style}">{html}{caption}</figure>'


def _restyled(picture: re.Match[str], crop: bool) -> str:
    root, _, rest = b64decode(picture["svg"]).decode().partition(">")
    if crop:
        top, box = int(picture["top"]), re.findall(r'viewBox="0 0 (\S+) (\S+)"', root)[0]
        height = float(box[1]) - top
        root = re.sub(r'viewBox="[^"]*"', f'viewBox="0 {top} {box[0]} {height:g}"', root)
        root = re.sub(r'height="[\d.]+', f'height="{height:g}', root)
    svg = f"{root}><style>{_styles()}</style>{rest}"
    return picture["start"] + b64encode(svg.encode()).decode() + picture["end"]


@cache
def _styles() -> str:
    css = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
    return " ".join(re.sub(r"(?s)/\*.*?\*/", "", css).split())


def _first_sentence(text: str) -> str:
    return re.split(r"\.(?: |$)|。", text)[0]


def _caption(label: str, title: str) -> str:
    return f"<figcaption><b>{label}</b> {title}</figcaption>"


def _raw(html: str) -> Any:
    return nodes.raw("", html, format="html")


def setup(app: Any) -> dict[str, bool]:
    app.connect("doctree-resolved", dress_figures, priority=600)  # after plumbing has found them
    return {"parallel_read_safe": True, "parallel_write_safe": True}
