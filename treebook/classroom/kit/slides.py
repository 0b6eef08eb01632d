"""Turn the slides notebook into PowerPoint, with text that can be edited.

A Markdown cell is a slide: its heading is the title, `- ` lines are bullets and `> ` lines are
speaker's notes. What the code cells after it print or draw goes on the same slide.
"""

import base64
import copy
import io
import re
import warnings
from dataclasses import dataclass, field
from html import unescape
from typing import Any

import resvg_py
from nbformat import NotebookNode
from pptx import Presentation
from pptx.enum.lang import MSO_LANGUAGE_ID
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.enum.text import PP_ALIGN
from pptx.util import Inches, Pt

from treekit.figures.style import FONTS
from treekit.language import current_language

WIDTH, HEIGHT, MARGIN, TOP = 13.333, 7.5, 0.6, 1.5  # inches
SMALLEST = 12  # points, below which a figure cannot be read in a classroom
# Those of macOS, Windows and Linux. Left to itself, resvg may take kanji from a Chinese font.
JAPANESE_FONTS = "'Hiragino Sans', 'Yu Gothic', 'Noto Sans CJK JP'"
IMAGE = re.compile(r'<img src="data:image/svg\+xml;base64,([^"]*)" alt="([^"]*)"')


@dataclass
class _Slide:
    title: str
    bullets: list[str]
    notes: str
    printed: str = ""
    pictures: list[tuple[str, str]] = field(default_factory=list)  # SVG in base64, and alt text


def as_powerpoint(notebook: NotebookNode) -> bytes:
    deck = Presentation()
    deck.slide_width, deck.slide_height = Inches(WIDTH), Inches(HEIGHT)
    slides = _read(notebook)
    if current_language() == "ja" and not _can_draw_japanese():
        warnings.warn(
            "No Japanese font was found, so the slides' figures lack their text. Install one, "
            "such as Noto Sans CJK JP, and make the kit again.",
            stacklevel=1,
        )
    for number, slide in enumerate(slides):
        page = deck.slides.add_slide(deck.slide_layouts[min(number, 1)])
        _add(page, slide, is_first=number == 0)
        _number(page, number + 1)
    deck.core_properties.title = slides[0].title
    deck.core_properties.last_modified_by = deck.core_properties.comments = ""
    content = io.BytesIO()
    deck.save(content)
    return content.getvalue()


def _read(notebook: NotebookNode) -> list[_Slide]:
    slides: list[_Slide] = []
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            title, _, rest = cell.source.partition("\n")
            bullets, notes = (re.findall(f"^{mark} (.*)", rest, re.MULTILINE) for mark in "->")
            slides.append(_Slide(title.lstrip("# "), bullets, "\n".join(notes)))
        for output in cell.get("outputs", []) if slides else []:
            slides[-1].printed += output.get("text", "")
            slides[-1].pictures += IMAGE.findall(output.get("data", {}).get("text/html", ""))[:1]
    if not slides:
        raise ValueError("The slides notebook has no Markdown cell, and so no slide.")
    return slides


def _add(page: Any, slide: _Slide, is_first: bool) -> None:
    full = WIDTH - 2 * MARGIN
    width, top = 5 if slide.pictures else full, 3.6 if is_first else TOP
    lines = slide.printed.strip().splitlines()
    size = 16 if slide.pictures else 18
    printed_height = len(lines) * size * 1.2 / 72 + 0.2
    bottom = HEIGHT - MARGIN - (printed_height if lines else 0)

    title, body = page.placeholders
    _place(title, MARGIN, top - 1.1, full, 0.9)
    _write(title.text_frame, [f"**{slide.title}**"], 44 if is_first else 32)
    _place(body, MARGIN, top, width, bottom - top)
    _write(body.text_frame, slide.bullets, 21 if slide.pictures else 24)
    page.notes_slide.notes_text_frame.text = slide.notes
    if lines:
        box = page.shapes.add_textbox(*map(Inches, (MARGIN, bottom, width, printed_height)))
        _write(box.text_frame, [f"`{line} `" for line in lines], size, gap=0)
    for data, alt in slide.pictures[:1]:
        svg = base64.b64decode(data).decode("utf-8")
        picture = page.shapes.add_picture(io.BytesIO(_png(svg)), 0, 0)
        left, across, down = MARGIN + width + 0.3, full - width - 0.3, HEIGHT - TOP - 0.2
        scale = min(across / picture.width, down / picture.height)
        width, height = picture.width * scale, picture.height * scale
        _place(picture, left + (across - width) / 2, TOP, width, height)
        picture.element.nvPicPr.cNvPr.set("descr", unescape(alt))
        if (points := _smallest_text(svg, width)) < SMALLEST:
            warnings.warn(
                f"The figure on the slide {slide.title!r} has text of {points:.0f} pt, which a "
                "class cannot read. Draw a simpler one.",
                stacklevel=1,
            )


def _png(svg: str) -> bytes:
    if current_language() == "ja":
        svg = svg.replace(FONTS, f"{JAPANESE_FONTS}, {FONTS}")
    return bytes(resvg_py.svg_to_bytes(svg, background="white", zoom=3, dpi=96))


def _can_draw_japanese() -> bool:
    """With no font for them, any two characters come out alike."""
    svg = (
        '<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20">'
        '<text y="15" font-family="{}">{}</text></svg>'
    )
    return _png(svg.format(FONTS, "木")) != _png(svg.format(FONTS, "葉"))


def _smallest_text(svg: str, inches: float) -> float:
    """Its size in points, when the figure is this wide."""
    sizes = re.findall(r'font-size(?:="|: )([\d.]+)', svg)
    across = re.findall(r'viewBox="\S+ \S+ (\S+)', svg)
    return min(map(float, sizes)) * 72 * inches / float(across[0]) if sizes and across else SMALLEST


def _number(page: Any, number: int) -> None:
    """The layout's own field, so that the numbers follow when slides are added or moved."""
    boxes = {box.placeholder_format.type: box for box in page.slide_layout.placeholders}
    element = copy.deepcopy(boxes[PP_PLACEHOLDER.SLIDE_NUMBER].element)
    element.nvSpPr.cNvPr.id = max(shape.shape_id for shape in page.shapes) + 1
    element.xpath(".//a:fld/a:t")[0].text = str(number)
    page.shapes.title.element.getparent().append(element)
    _place(page.shapes[-1], WIDTH - 0.8, HEIGHT - 0.5, 0.65, 0.4)


def _place(shape: Any, *inches: float) -> None:
    shape.left, shape.top, shape.width, shape.height = map(Inches, inches)


def _write(frame: Any, lines: list[str], size: int, gap: int = 10) -> None:
    """A paragraph for each line, with **bold** and `code`."""
    frame.word_wrap = True
    for number, line in enumerate(lines):
        paragraph = frame.add_paragraph() if number else frame.paragraphs[0]
        paragraph.alignment, paragraph.space_after = PP_ALIGN.LEFT, Pt(gap)
        for piece in filter(None, re.split(r"(\*\*.*?\*\*|`.*?`)", line)):
            run = paragraph.add_run()
            run.text, run.font.size = piece.strip("*`"), Pt(size)
            run.font.bold = piece.startswith("**")
            run.font.name = "Courier New" if piece.startswith("`") else "Arial"
            if current_language() == "ja":  # which chooses the font, and where lines may break
                run.font.language_id = MSO_LANGUAGE_ID.JAPANESE
