"""Boxes and words in SVG, for the figures that are not ordinary charts."""

from html import escape

from treekit.figures.picture import Picture
from treekit.figures.style import FONTS, INK, PAPER, wrap
from treekit.language import _, language_attribute

FONT_SIZE, LINE, MARGIN = 14, 18, 10  # pixels


def rect(
    x: float,
    y: float,
    width: float,
    height: float,
    fill: str,
    edge: str = "none",
    strength: float = 1,
) -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}"'
    opacity = f' fill-opacity="{strength:.2f}"' if strength < 1 else ""
    return f'<rect {place} fill="{fill}" stroke="{edge}"{opacity}/>'


def text(words: str, x: float, y: float, attributes: str = "") -> str:
    opening = f'text x="{x:.0f}" y="{y:.0f}" {attributes}'.strip()
    return f"<{opening}>{escape(words)}</text>"


def titled(title: str, facts: str, parts: list[str], width: int, height: int) -> Picture:
    """`parts` under a title. `facts` describes them for those who cannot see them."""
    heading = wrap(title, (width - 2 * MARGIN) / FONT_SIZE / 1.08)
    top = LINE * len(heading) + 2 * MARGIN
    height += top + MARGIN
    svg = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="{FONTS}" font-size="{FONT_SIZE}" '
        f'fill="{INK}"{language_attribute("xml:lang")}>'
        f'<rect width="{width}" height="{height}" fill="{PAPER}"/><g font-weight="bold">',
        *(text(line, MARGIN, 4 + LINE * row) for row, line in enumerate(heading, start=1)),
        f'</g><g transform="translate(0 {top})">',
        *parts,
        "</g></svg>",
    ]
    alt = _("{title}. {facts}.", title=title, facts=facts)
    return Picture("".join(svg), alt, width, round(0.7 * width), title, top - MARGIN // 2)
