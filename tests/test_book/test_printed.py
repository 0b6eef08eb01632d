"""The book's own PDF."""

import re
from pathlib import Path

import nbformat
import pytest
from pypdf import PdfReader

NOTEBOOKS = sorted(Path(__file__).parents[2].glob("notebooks/*.ipynb"))


def letters(text):
    return re.sub(r"\W", "", text.replace("ﬁ", "fi").replace("ﬂ", "fl"))


@pytest.fixture(scope="module")
def pages(site):
    return [page.extract_text() for page in PdfReader(site / "book.pdf").pages]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_chapter_is_where_the_contents_say_with_all_its_code(pages, path):
    cells = nbformat.read(path, 4).cells
    title = letters(cells[0].source.splitlines()[0])
    number = int(re.search(rf"{title}(\d+)", letters_by_line(pages[1] + pages[2]))[1])
    assert title in letters(pages[number - 1][:100])

    text = letters("".join(page.removeprefix(str(n)) for n, page in enumerate(pages, start=1)))
    for cell in cells:
        if cell.cell_type == "code" and "remove-input" not in cell.metadata.get("tags", []):
            assert letters(cell.source) in text


def letters_by_line(contents):
    """The entries without spaces, each ended after its page number."""
    return letters(re.sub(r"(?m)(\d)$", r"\1_", contents))


def test_maths_is_typeset_figures_are_stills_and_answers_follow_the_questions(pages):
    text = "\n".join(pages)
    assert not re.search(r"\\(frac|times|begin|\(|\[)", text)
    assert "8 of the 5 × 5 pairs of draws differ" in text
    assert "Download this notebook" not in text
    assert text.index("C. A share is the fraction") < text.index("1A. Not quite. That ceiling")
