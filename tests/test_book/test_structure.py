"""What every chapter and reference page must have."""

import base64
import inspect
import json
import re
from difflib import SequenceMatcher
from itertools import combinations
from pathlib import Path

import nbformat
import pytest

import helpers
import treekit
from treebook.site.build import build

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))
CHAPTERS = [path for path in NOTEBOOKS if path.stem != "guide"]
PAGES = sorted(ROOT.glob("book/*.md"))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
class TestNotebook:
    def test_it_is_in_the_contents(self, path):
        assert f"notebooks/{path.stem}\n" in (ROOT / "_toc.yml").read_text(encoding="utf-8")

    def test_it_ran_once_from_the_top_without_warnings(self, path):
        code = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
        assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
        assert not [o for cell in code for o in cell.outputs if o.get("name") == "stderr"]

    def test_it_offers_its_notebook_and_says_what_that_needs(self, path):
        line = nbformat.read(path, 4).cells[0].source.splitlines()[2]
        assert line.startswith(f'<a href="{path.name}" download>Download this notebook</a>')
        assert "](../book/running.md#" in line
        code = "\n".join(c.source for c in nbformat.read(path, 4).cells if c.cell_type == "code")
        for library in "XGBoost", "LightGBM":
            is_imported = re.search(rf"(?m)^(import|from) {library.lower()}\b", code)
            assert (library in re.sub(r"\(.*?\)", "", line)) == bool(is_imported)


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
class TestChapter:
    def test_it_asks_its_own_questions(self, path):
        prefix = path.stem.split("-")[0]
        chapter = int(prefix) if prefix.isdigit() else prefix
        [cell] = [c for c in nbformat.read(path, 4).cells if "check_yourself" in c.source]
        assert cell.source == f"treekit.check_yourself({json.dumps(chapter)})"
        assert cell.metadata.tags == ["remove-input"]
        assert 2 <= len(treekit.check_yourself(chapter).questions) <= 4

    def test_it_ends_with_a_summary_and_exercises_with_folded_solutions(self, path):
        cells = nbformat.read(path, 4).cells
        text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
        headings = re.findall("^## (.*)", text, re.MULTILINE)
        assert headings[headings.index("Summary") + 1] == "Exercises"
        solutions = [i for i, c in enumerate(cells) if "solution" in c.metadata.get("tags", [])]
        assert len(solutions) == text.count("### Exercise ") >= 3
        for i in solutions:
            assert "<details>" in cells[i - 1].source
            assert cells[i].source.startswith("%solution\n")
            [output] = cells[i].outputs
            assert output.data["text/html"].lstrip().startswith("<details")
            assert cells[i].metadata.jupyter == {"source_hidden": True}
            assert cells[i + 1].source.startswith("</details>")


TERMS = {
    "01": ["MDI", "CART", "Gini index", "information gain"],
    "03": ["categorical", "label encoding", "ordinal encoding", "scaling"],
    "05": [
        "overfitting",
        "cardinality",
        "test set",
        "validation set",
        "permutation test",
        "p-value",
    ],
    "06": ["bagging", "LightGBM", "Newton step"],
    "08": ["MDA", "UFI", "class imbalance", "ROC AUC"],
    "09": [
        "correlated",
        "multicollinearity",
        "conditional permutation importance",
        "stand-in",
        "Brier score",
    ],
    "10": ["SHAP"],
    "12": ["variance", "held-out variance"],
    "13": ["held-out covariance", "standard error", "log-odds", "Hessians"],
    "14": [
        "Shapley value",
        "consistency",
        "waterfall",
        "interventional",
        "path-dependent",
        "local",
        "global",
    ],
    "15": ["baseline", "oversampling", "SMOTE"],
    "16": [
        "feature selection",
        "shadow column",
        "Boruta",
        "recursive feature elimination",
        "lasso",
        "all-relevant",
        "minimal-optimal",
        "nested cross-validation",
    ],
    "17": [
        "accumulated local effects",
        "ALE",
        "H statistic",
        "SHAP interaction value",
        "unnormalised H",
    ],
    "18": ["clock", "interval"],
}


@pytest.mark.parametrize("chapter", TERMS)
def test_the_fields_terms_are_in_their_chapter_and_the_glossary(chapter):
    for path in *ROOT.glob(f"notebooks/{chapter}-*.ipynb"), ROOT / "book" / "glossary.md":
        text = markdown(path)
        assert [t for t in TERMS[chapter] if not re.search(rf"(?i)\b{t}\b", text)] == [], path.name


def section_names(path):
    """The name that JupyterLab gives to each heading of a notebook or page."""
    text = re.sub("(?s)```.*?```", "", markdown(path))
    return [
        title.replace("`", "").replace(" ", "-") for title in re.findall("(?m)^#{1,3} (.*)", text)
    ]


def markdown(path):
    if path.suffix == ".md":
        return path.read_text(encoding="utf-8")
    cells = nbformat.read(path, 4).cells
    return "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


@pytest.mark.parametrize("path", [*NOTEBOOKS, *PAGES], ids=lambda p: p.stem)
def test_a_link_to_a_section_names_one_heading_as_jupyterlab_does(path):
    for file, section in re.findall(r"\]\(([^:#)]*)#([^)]*)\)", markdown(path)):
        assert section_names(path.parent / file if file else path).count(section) == 1, section


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda p: p.stem)
def test_a_link_within_a_notebook_names_the_notebook(path):
    assert re.findall(r"\]\(#[^)]*\)", markdown(path)) == []  # JupyterLab misses a bare #section


@pytest.mark.parametrize("path", [*NOTEBOOKS, *PAGES], ids=lambda p: p.stem)
def test_no_paragraph_comes_twice(path):
    """As it does when a correction lands in the wrong cell. The two may differ by some words."""
    text = re.sub(r"(?s)```.*?```|\]\(.*?\)", "", markdown(path))
    paragraphs = [words for part in text.split("\n\n") if len(words := part.split()) >= 20]
    assert [
        " ".join(first)
        for first, second in combinations(paragraphs, 2)
        if (likeness := SequenceMatcher(None, first, second)).quick_ratio() > 0.6
        if likeness.ratio() > 0.6
    ] == []


def test_the_site_follows_links_that_are_spelt_for_jupyterlab(small_book, tmp_path):
    links = (
        "[near](#A-tree's-turn:-why?) [named](page.md#A-tree's-turn:-why?) "
        "[far](other.md#Held-out-Gini)"
    )
    book = small_book(tmp_path / "book", f"# Hello\n\n{links}\n\n## A tree's turn: why?\n")
    (book / "other.md").write_text("# Other\n\n## Held-out Gini\n", encoding="utf-8")
    with (book / "_toc.yml").open("a", encoding="utf-8") as contents:
        contents.write("chapters:\n  - file: other\n")
    html = (build(book, tmp_path / "out").parent / "page.html").read_text(encoding="utf-8")
    for text in "near", "named":
        assert re.search(f'href="#a-tree-s-turn-why">(<span[^>]*>)?{text}', html)
    assert re.search('href="other.html#held-out-gini">(<span[^>]*>)?far', html)


@pytest.mark.parametrize("name", sorted({*helpers.__all__, *treekit.__all__}))
def test_the_reference_gives_each_public_signature(name):
    signature = inspect.signature(getattr(treekit if name in treekit.__all__ else helpers, name))
    bare = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
    reference = (ROOT / "book" / "helpers.md").read_text(encoding="utf-8")
    assert f"`{name}{inspect.Signature(bare)}`" in reference


def test_the_welcome_pages_picture_is_chapter_5s():
    svg = (ROOT / "book" / "fare-passes-sex.svg").read_text(encoding="utf-8")
    chapter = (ROOT / "notebooks" / "05-discussion.ipynb").read_text(encoding="utf-8")
    assert base64.b64encode(svg.encode()).decode() in chapter
