"""The book's own PDF."""

import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

import nbformat
import pytest
import yaml
from bs4 import BeautifulSoup
from pypdf import PdfReader, mult

ROOT = Path(__file__).parents[2]
FOOTER, HEADER = 55, 780  # points from the bottom of the page


def letters(text):
    """A PDF gives some letters back as ligatures, and some kanji as radicals."""
    return re.sub(r"\W", "", unicodedata.normalize("NFKC", text))


def latin(text):
    """Code without its Japanese, since not every radical can be turned back into its kanji."""
    return letters(text).encode("ascii", errors="ignore")


class Page(NamedTuple):
    text: str  # between the margins. Maths and figures come out of order
    head: str
    last_line: str
    fill: float  # how far down its text reaches, from 0 to 1


def read(page):
    pieces = []

    def note(text, matrix, text_matrix, *font):
        pieces.append((round(mult(text_matrix, matrix)[5]), text))

    page.extract_text(visitor_text=note)
    body = [(height, text) for height, text in pieces if FOOTER < height < HEADER or text.isspace()]
    lowest = min((height for height, text in body if text.strip()), default=HEADER)
    return Page(
        "".join(text for _, text in body),
        "".join(text for height, text in pieces if height >= HEADER),
        "".join(text for height, text in body if height == lowest),
        (HEADER - lowest) / (HEADER - FOOTER),
    )


@pytest.fixture(scope="module")
def printed(site):
    return {
        folder: [read(page) for page in PdfReader(site / folder / "book.pdf").pages]
        for folder in ("", "ja")
    }


@pytest.fixture(scope="module")
def texts(printed):
    return {folder: [page.text for page in pages] for folder, pages in printed.items()}


@pytest.mark.parametrize(
    ("folder", "name"),
    [
        (folder, path.name)
        for folder in ("", "ja")
        for path in sorted((ROOT / "notebooks" / folder).glob("*.ipynb"))
    ],
)
def test_a_chapter_is_where_the_contents_say_with_all_its_code(printed, texts, folder, name):
    pages, cells = texts[folder], nbformat.read(ROOT / "notebooks" / folder / name, 4).cells
    title = letters(cells[0].source.splitlines()[0])
    number = int(re.search(rf"{title}(\d+)_", letters_by_line(pages[1] + pages[2]))[1])
    assert title in letters(pages[number - 1][:100])
    assert title in letters(printed[folder][number].head)

    text = latin("".join(pages))
    for cell in cells:
        if cell.cell_type == "code" and "remove-input" not in cell.metadata.get("tags", []):
            assert latin(cell.source.removeprefix("%solution")) in text


@pytest.mark.parametrize(("folder", "fewest"), [("", 100), ("ja", 40)])
def test_no_page_ends_with_a_heading(printed, site, folder, fewest):
    kinds = "article :is(h2, h3, h4, [role=heading], summary:not(.quiz *))"
    top = site / folder
    headings = {"Answers", "答え"} | {
        letters(heading.get_text())
        for file in [*top.glob("notebooks/*.html"), *top.glob("book/*.html")]
        for heading in BeautifulSoup(file.read_bytes(), "html.parser").select(kinds)
    }
    last_lines = {number: page.last_line for number, page in enumerate(printed[folder], start=1)}
    assert len(headings) > fewest and sum(map(bool, last_lines.values())) > fewest
    assert {n: line for n, line in last_lines.items() if letters(line) in headings} == {}


def test_the_japanese_pdf_is_japanese_throughout(texts):
    pages = [letters(page) for page in texts["ja"]]
    assert pages[0].startswith("特徴量重要度の読み方") and pages[1].startswith("目次")
    text = "".join(pages)
    assert text.count("答え1A") == len(list(ROOT.glob("notebooks/ja/*.ipynb")))
    assert "Answers" not in text and "このノートブックをダウンロード" not in text
    assert "\0" not in "".join(texts["ja"])  # what a missing glyph is read as


def letters_by_line(contents):
    """The entries without spaces, each ended after its page number."""
    return letters(re.sub(r"(?m)(\d)$", r"\1_", contents))


def test_maths_is_typeset_figures_are_stills_and_answers_follow_the_questions(texts):
    text = "\n".join(texts[""])
    assert not re.search(r"\\(frac|times|begin|\(|\[)", text)
    assert "8 of the 5 × 5 pairs of draws differ" in text
    assert "Download this notebook" not in text and "\n%solution" not in text
    assert text.index("C. A share is the fraction") < text.index("1A. Not quite. That ceiling")


@pytest.mark.parametrize("folder", ["", "ja"])
def test_no_page_is_nearly_empty(printed, folder):
    fills = {number: page.fill for number, page in enumerate(printed[folder], start=1)}
    assert {number: fill for number, fill in fills.items() if fill < 0.2} == {}


def test_each_part_has_its_title_above_its_first_chapter(texts):
    openings = [letters(page[:100]) for page in texts[""][3:] if page.lstrip().startswith("Part ")]
    for part in yaml.safe_load((ROOT / "_toc.yml").read_bytes())["parts"]:
        if part.get("numbered"):
            number = int(Path(part["chapters"][0]["file"]).name[:2])
            assert any(text.startswith(letters(f"{part['caption']}{number}")) for text in openings)


def test_the_guides_table_is_on_one_page(texts, site):
    guide = BeautifulSoup((site / "notebooks" / "guide.html").read_bytes(), "html.parser")
    questions = [letters(cell.text) for cell in guide.select_one("table").select("td:first-child")]
    assert len(questions) > 5
    assert any(all(each in text for each in questions) for text in map(letters, texts[""]))


@pytest.mark.parametrize(
    ("folder", "phrases"),
    [
        ("", ["On screen, the", "On screen, you", "This is a still", "Code that draws"]),
        ("ja", ["画面では", "図を描くコード"]),
    ],
)
def test_nothing_points_to_a_control(texts, folder, phrases):
    text = letters("".join(texts[folder]))
    assert [phrase for phrase in phrases if letters(phrase) in text] == []
