"""The guide's own commands, and what they write."""

import csv
import re
import shlex
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_output
from pptx import Presentation
from pptx.enum.shapes import MSO_SHAPE_TYPE
from pypdf import PdfReader
from sklearn.tree import DecisionTreeClassifier

import helpers
import treekit
from treebook.classroom.handing_out.variants import RECIPES
from treebook.classroom.kit.slides import as_powerpoint
from treebook.cli import main


def results(folder):
    with (Path(folder) / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return [(row["status"], row["score"]) for row in csv.DictReader(file)]


def test_the_rehearsal_in_the_guide(root, tmp_path, monkeypatch, no_kernels):
    guide = (root / "assignments" / "README.md").read_text(encoding="utf-8")
    commands = re.findall(r"^treebook ((?:assign|grade) .*)", guide, re.MULTILINE)
    assert main(["demo", str(tmp_path)]) == 0
    monkeypatch.chdir(tmp_path)
    assert [main(shlex.split(command)) for command in commands] == [0, 0, 0]
    assert len(list(tmp_path.glob("hand-outs/s0*/01-by-hand.ipynb"))) == 12
    full = ("graded", "16")
    assert results("grades") == [
        *[full, ("graded", "11"), ("graded", "0"), ("missing", ""), full, ("graded", "10")],
        *[("unreadable", ""), ("timed_out", ""), ("crashed", ""), full, full, full],
    ]


@pytest.mark.parametrize(
    ("name", "full"), list(zip(RECIPES, ["16", "14", "12", "13"], strict=True))
)
def test_keys_score_full_marks_and_a_blank_scores_none(
    name, full, tmp_path, monkeypatch, no_kernels
):
    monkeypatch.chdir(tmp_path)
    options = ["--roster", "roster.csv", "--variant", "a phrase", "--out"]
    for ids, solutions in ("007\n学生", ["--solutions"]), ("blank", []):
        Path("roster.csv").write_text(f"student_id\n{ids}\n", encoding="utf-8")
        assert main(["assign", name, *options, f"in/set-{len(solutions)}", *solutions]) == 0
    Path("roster.csv").write_text("student_id\n007\n学生\nblank\n", encoding="utf-8")
    assert main(["grade", name, "in", *options, "out"]) == 0
    assert results("out") == [("graded", full), ("graded", full), ("graded", "0")]


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kit")
    assert main(["kit", str(folder)]) == 0
    assert main(["kit", str(folder)]) == 1
    return folder


def test_the_slides_are_editable_and_fit_the_plan(kit):
    deck = Presentation(kit / "slides.pptx")
    guide = (kit / "README.md").read_text(encoding="utf-8")
    assert f"Slide {len(deck.slides)}, worksheet 6" in guide
    assert deck.slides[8].shapes.title.text == "Titanic at depth 2"
    pictures = []
    for slide in deck.slides:
        assert slide.placeholders[1].text and slide.notes_slide.notes_text_frame.text
        for shape in slide.shapes:
            assert shape.left + shape.width <= deck.slide_width
            assert shape.top + shape.height <= deck.slide_height
            pictures += [shape] * (shape.shape_type == MSO_SHAPE_TYPE.PICTURE)
    assert len(pictures) >= 10
    numbers = [
        slide.element.xpath(".//a:fld[@type='slidenum']/a:t/text()") for slide in deck.slides
    ]
    assert numbers == [[str(number + 1)] for number in range(len(deck.slides))]
    assert all(picture.element.nvPicPr.cNvPr.get("descr") for picture in pictures)


@pytest.mark.filterwarnings("error")
def test_every_figure_can_be_read_and_a_tiny_one_gets_a_warning(root):
    slides = nbformat.read(root / "assignments" / "slides.ipynb", 4)
    as_powerpoint(slides)
    drawing = treekit.draw_tree(DecisionTreeClassifier(max_depth=4).fit(*helpers.load_titanic()))
    figure = new_output("display_data", {"text/html": drawing._repr_html_()})
    slides.cells.append(new_code_cell(outputs=[figure]))
    with pytest.warns(UserWarning, match="which a class cannot read"):
        as_powerpoint(slides)


@pytest.mark.parametrize("paper", ["A4", "Letter"])
@pytest.mark.parametrize(
    ("sheet", "number", "words"),
    [("worksheet", "0.614", "has no direction"), ("worksheet-part-3", "6.833", "Coupon helps")],
)
def test_a_worksheet_fits_a_page_and_only_the_key_has_answers(
    kit, page, paper, sheet, number, words
):
    for name, has_answers in (sheet, False), (f"{sheet}-key", True):
        page.goto((kit / f"{name}.html").as_uri())
        page.pdf(path=kit / "printed.pdf", format=paper)
        [printed] = PdfReader(kit / "printed.pdf").pages
        assert (number in printed.extract_text()) == has_answers
        assert (words in printed.extract_text()) == has_answers


def test_the_printable_guide_has_every_page_and_no_broken_link(kit):
    guide = BeautifulSoup((kit / "guide.html").read_bytes(), "html.parser")
    titles = [p.read_text(encoding="utf-8").partition("\n")[0][2:] for p in kit.glob("*.md")]
    assert {h1.text.rstrip("¶") for h1 in guide.select("h1")} == set(titles)
    links = {a["href"] for a in guide.select("a:not(.anchor-link)")}
    assert links and links <= {f"#{tag['id']}" for tag in guide.select("[id]")}


def test_the_assignments_are_not_in_the_book(root):
    assert "assignments" not in (root / "_toc.yml").read_text(encoding="utf-8")
    assert "only_build_toc_files: true" in (root / "_config.yml").read_text(encoding="utf-8")
