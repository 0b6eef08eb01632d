"""The book's own PDF."""

import re
from collections import defaultdict
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup
from pypdf import PdfReader, mult

NOTEBOOKS = sorted(Path(__file__).parents[2].glob("notebooks/*.ipynb"))
FOOTER = 55  # points from the bottom of the page


def letters(text):
    return re.sub(r"\W", "", text.replace("ﬁ", "fi").replace("ﬂ", "fl"))


def read(page):
    """A page's text, and the lowest line above its number. Maths and figures come out of order."""
    lines = defaultdict(str)

    def note(text, matrix, text_matrix, *font):
        if text.strip():
            lines[round(mult(text_matrix, matrix)[5])] += text

    text = page.extract_text(visitor_text=note)
    return text, lines[min((height for height in lines if height > FOOTER), default=0)]


@pytest.fixture(scope="module")
def printed(site):
    return [read(page) for page in PdfReader(site / "book.pdf").pages]


@pytest.fixture(scope="module")
def pages(printed):
    return [text for text, _ in printed]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_chapter_is_where_the_contents_say_with_all_its_code(pages, path):
    cells = nbformat.read(path, 4).cells
    title = letters(cells[0].source.splitlines()[0])
    number = int(re.search(rf"{title}(\d+)_", letters_by_line(pages[1] + pages[2]))[1])
    assert title in letters(pages[number - 1][:100])

    text = letters("".join(page.removeprefix(str(n)) for n, page in enumerate(pages, start=1)))
    for cell in cells:
        if cell.cell_type == "code" and "remove-input" not in cell.metadata.get("tags", []):
            assert letters(cell.source.removeprefix("%solution")) in text


def test_no_page_ends_with_a_heading(printed, site):
    kinds = "article :is(h2, h3, h4, [role=heading], summary:not(.quiz *))"
    headings = {"Answers"} | {
        letters(heading.get_text())
        for file in [*site.glob("notebooks/*.html"), *site.glob("book/*.html")]
        for heading in BeautifulSoup(file.read_bytes(), "html.parser").select(kinds)
    }
    last_lines = {number: line for number, (_, line) in enumerate(printed, start=1)}
    assert len(headings) > 100 and sum(map(bool, last_lines.values())) > 100
    assert {n: line for n, line in last_lines.items() if letters(line) in headings} == {}


def letters_by_line(contents):
    """The entries without spaces, each ended after its page number."""
    return letters(re.sub(r"(?m)(\d)$", r"\1_", contents))


def test_maths_is_typeset_figures_are_stills_and_answers_follow_the_questions(pages):
    text = "\n".join(pages)
    assert not re.search(r"\\(frac|times|begin|\(|\[)", text)
    assert "8 of the 5 × 5 pairs of draws differ" in text
    assert "Download this notebook" not in text and "\n%solution" not in text
    assert text.index("C. A share is the fraction") < text.index("1A. Not quite. That ceiling")
