"""Print the book, after trial printings that show where its pages break.

Chromium cannot tell a page where anything falls, so each printing is read to prepare the next: for
the numbers in the contents, and for any chapter that spills a few lines onto a page of their own.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from pathlib import Path

from jinja2 import Environment, FileSystemLoader
from pypdf import PdfReader

from treebook.site.browser import print_page
from treebook.site.paper_text import _
from treebook.site.pdf_pages import Book, Chapter, read_book
from treekit.language import ENGLISH, using_language

OLDEST_BROWSER = 131  # the first that can print page numbers in the margin
TYPESET = "typeset"  # an anchor that the page adds once its maths is ready
PRINTING = Path(__file__).with_name("printing")
LEADINGS = (0.96, 1.05, 1.1, 0.93)  # the spacings of lines that a chapter tries, if it spills
LEAST_FILL = 180  # points of text on a chapter's last page, which is a quarter of it


def print_book(site: Path, browser: str, language: str = ENGLISH) -> bytes:
    """The PDF of the site that is built in `site`."""
    engine = Environment(loader=FileSystemLoader(PRINTING), autoescape=True)
    engine.filters["css_text"] = _css_text
    template, page = engine.get_template("book.html"), site / ".print.html"
    leadings: dict[str, float] = {}

    def printed(book: Book, numbers: dict[str, int]) -> bytes:
        html = template.render(
            book=book, numbers=numbers, leadings=leadings, language=language, _=_
        )
        page.write_text(html, encoding="utf-8")
        try:
            return _print(browser, page)
        finally:
            page.unlink()

    with using_language(language):
        book = unsettled = read_book(site)
        pdf = printed(book, {})
        for leading in LEADINGS:
            unsettled = replace(book, chapters=list(_spilling(unsettled, pdf)))
            if not unsettled.chapters:
                break
            leadings |= {chapter.anchor: leading for chapter in unsettled.chapters}
            pdf = printed(unsettled, {})
        return printed(book, page_numbers(printed(book, {}) if leadings else pdf))


def _print(browser: str, page: Path) -> bytes:
    pdf = print_page(browser, page)
    reader = PdfReader(BytesIO(pdf))
    version = re.match(r"Skia/PDF m(\d+)", getattr(reader.metadata, "producer", "") or "")
    if version and int(version[1]) < OLDEST_BROWSER:
        raise ValueError(
            f"{browser} is version {int(version[1])}, which cannot number the pages. "
            f"Update it to {OLDEST_BROWSER} or later."
        )
    if f"/{TYPESET}" not in reader.named_destinations:
        raise ValueError(
            f"{browser} printed the book before it was typeset. Try again, or set the "
            "variable CHROMIUM to another Chromium or Chrome."
        )
    return pdf


def _spilling(book: Book, pdf: bytes) -> Iterator[Chapter]:
    """The chapters of several pages whose last is nearly empty."""
    places = PdfReader(BytesIO(pdf)).named_destinations
    for chapter in book.chapters:
        start, end = places[f"/{chapter.anchor}"], places[f"/{chapter.anchor}.end"]
        if start.page != end.page and float(start.top or 0) - float(end.top or 0) < LEAST_FILL:
            yield chapter


def _css_text(text: str) -> str:
    """`text` for the inside of a CSS string, which nothing in it can end."""
    return "".join(letter if letter.isalnum() else f"\\{ord(letter):06x}" for letter in text)


def page_numbers(pdf: bytes) -> dict[str, int]:
    """The page, counted from 1, of each anchor that a link points to."""
    reader = PdfReader(BytesIO(pdf))
    return {
        name.removeprefix("/"): page + 1
        for name, target in reader.named_destinations.items()
        if (page := reader.get_destination_page_number(target)) is not None
    }
