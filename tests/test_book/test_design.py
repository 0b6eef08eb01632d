"""What the site makes of the notebooks: its first screen, figures, folds and ways about."""

import json
from io import BytesIO
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image
from playwright.sync_api import expect

import helpers
import treekit
from treebook.site.build import build
from treekit.figures.style import BOOK_COLOURS

ROOT = Path(__file__).parents[2]
TITLE = 'A <b>finding</b> & "more" \\1'
IMPORTS = "import a\nimport b\nfrom c import (\n    d,\n)"
# A cell's code, whether it draws, and the code that is left in view.
CELLS = [
    (f"{IMPORTS}\n\nx = 1", False, ["x = 1"]),
    ("import a\nx = 1", False, ["import a\nx = 1"]),
    ("x = 1\n# Draw it\ntreekit.plot_bars(\n    x,\n)", True, ["x = 1"]),
    ("x = 1; treekit.plot_bars(x)", True, ["x = 1; treekit.plot_bars(x)"]),
    ("treekit.audit(x)", False, ["treekit.audit(x)"]),
    ("mine(x)", True, ["mine(x)"]),
    ("%time treekit.plot_bars(x)", True, ["%time treekit.plot_bars(x)"]),
]


def read(file):
    return BeautifulSoup(file.read_bytes(), "html.parser")


def open_page(page, file, width=1280, height=720, scheme="light"):
    page.set_viewport_size({"width": width, "height": height})
    page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
    page.goto(file.as_uri())
    page.evaluate("window.MathJax?.startup?.promise")
    page.evaluate("document.fonts.ready")


@pytest.fixture(scope="module")
def shares(titanic, grow):
    return helpers.importance_by_depth(*titanic, range(1, grow(None).get_depth() + 1))


def test_the_first_screens_shares_are_those_of_the_trees(shares):
    computed = [
        {"name": name, "colour": BOOK_COLOURS[name], "shares": [round(s, 3) for s in column]}
        for name, column in shares.items()
    ]
    script = (ROOT / "book" / "_static" / "opening" / "shares.js").read_text(encoding="utf-8")
    assert json.loads(script.partition("=")[2].rstrip(";\n")) == computed, json.dumps(computed)


@pytest.mark.parametrize("folder", ["", "ja"])
@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (375, "dark")])
def test_fare_overtakes_sex_on_the_first_screen(page, site, shares, folder, width, scheme):
    open_page(page, site / folder / "book" / "welcome.html", width, scheme=scheme)
    slider, bars = page.get_by_role("slider"), page.locator(".ranking > div")
    expect(slider).to_be_in_viewport(ratio=1)
    expect(page.locator(".ranking")).to_be_in_viewport(ratio=1)
    for depth in 11, 12:
        slider.fill(str(depth))
        row = shares.loc[depth]
        assert bars.locator("span").all_inner_texts() == [f"{share:.1%}" for share in row]
        expect(page.locator(".verdict b")).to_have_text(row.idxmax())
        assert np.argmin([bar.bounding_box()["y"] for bar in bars.all()]) == row.argmax()
    options = {"resultTypes": ["violations"], "preload": False}
    found = Axe().run(page, options=options).response["violations"]
    assert [each["id"] for each in found if each["impact"] in ("serious", "critical")] == []


@pytest.fixture(scope="module")
def cells(small_book, tmp_path_factory):
    figure = treekit.plot_bars(pd.Series({"a": 1}), TITLE)
    outputs = [new_output("display_data", {"text/html": figure._repr_html_()})]
    code = [new_code_cell(source, outputs=outputs * draws) for source, draws, _ in CELLS]
    book = small_book(tmp_path_factory.mktemp("cells"))
    (book / "page.md").unlink()
    language = {"language_info": {"name": "python", "pygments_lexer": "ipython3"}}
    notebook = new_notebook(cells=[new_markdown_cell("# Cells"), *code], metadata=language)
    nbformat.write(notebook, book / "page.ipynb")
    return read(build(book, book / "site").with_name("page.html")).select("article .cell")


def test_only_imports_and_drawing_calls_are_folded(cells):
    for cell, (source, _, in_view) in zip(cells, CELLS, strict=True):
        assert [code.text.strip() for code in cell.select("pre:not(details *)")] == in_view
        assert "".join(code.text for code in cell.select("pre")).split() == source.split()


def test_figures_are_counted_and_a_title_stays_text_in_its_caption(cells):
    captions = [caption.text for cell in cells for caption in cell.select("figcaption")]
    assert captions == [f"Figure {number} {TITLE}" for number in range(1, 5)]


@pytest.mark.parametrize(("folder", "figure"), [("", "Figure "), ("ja", "図")])
def test_every_chapter_numbers_its_figures_and_sets_its_ending_apart(site, folder, figure):
    chapters = sorted((site / folder).glob("notebooks/[0-9]*.html"))
    assert chapters
    for chapter in chapters:
        article, number = read(chapter).article, int(chapter.name[:2])
        labels = [label.text for label in article.select(".numbered figcaption > b")]
        assert labels == [f"{figure}{number}.{n + 1}" for n in range(len(labels))]
        assert article.select(".output > :is(.picture, .explorer), .cell_output > img") == []
        [summary] = article.select(".summary > h2")
        assert summary.text in ("Summary#", "まとめ#"), chapter.name
        assert len(article.select(".limits")) == 1, chapter.name
        assert len(article.select(".exercise")) == len(article.select(".tag_solution"))


@pytest.mark.parametrize("chapter", ["02-iris", "04-titanic-depth-4", "16-which-columns"])
def test_figures_take_the_colour_of_the_page(page, site, chapter):
    """The reader's own choice of theme counts, and not the computer's."""
    open_page(page, site / "notebooks" / f"{chapter}.html", height=1500)
    for theme, paper in ("dark", 24), ("light", 255):
        page.evaluate("theme => document.documentElement.dataset.theme = theme", theme)
        images = page.locator(".cell_output img:visible").all()
        assert images
        for image in images:
            greys = np.array(Image.open(BytesIO(image.screenshot())).convert("L"), dtype=int)
            assert abs(np.bincount(greys.ravel()).argmax() - paper) < 25
            assert np.abs(greys - paper).max() > 180  # and the ink stands out from it


def test_a_chart_fills_the_column_without_its_title(page, site):
    open_page(page, site / "notebooks" / "05-discussion.html")
    figure = page.locator(".numbered").first
    column, chart = page.locator("h1:visible").bounding_box(), figure.locator("img").bounding_box()
    assert chart["width"] == pytest.approx(column["width"], abs=1)
    assert figure.locator("figcaption").inner_text() == "Figure 5.1 Fare passes Sex at depth 12"
    title_shows = """async image => {
        const holder = document.body.appendChild(document.createElement('div'));
        holder.innerHTML = await (await fetch(image.src)).text();
        const title = [...holder.querySelectorAll('text')].find(t => /passes/.test(t.innerHTML));
        return title.y.baseVal[0].value + 4 > holder.firstChild.viewBox.baseVal.y;
    }"""
    assert not figure.locator("img").evaluate(title_shows)


@pytest.mark.parametrize("width", [1280, 375])
@pytest.mark.parametrize("chapter", ["14-shap", "18-bike-rentals"])
def test_the_sidebar_shows_the_current_chapter(page, site, chapter, width):
    """Coming from another page, the theme keeps the sidebar where it was."""
    for name in "guide", chapter:
        open_page(page, site / "notebooks" / f"{name}.html", width, height=600)
    if width == 375:
        page.locator(".primary-toggle:visible").click()
    expect(page.locator(".bd-docs-nav a.current")).to_be_in_viewport(ratio=0.9)
    assert page.evaluate("scrollY") == 0


def test_the_switch_of_language_keeps_the_section(page, site):
    open_page(page, site / "notebooks" / "03-titanic-depth-2.html")
    page.locator("#summary").evaluate("section => section.scrollIntoView()")
    for language, heading in ("日本語", "まとめ"), ("English", "Summary"):
        page.get_by_role("link", name=language).dispatch_event("click")
        expect(page.locator("article h2", has_text=heading)).to_be_in_viewport(timeout=30_000)
        page.wait_for_load_state()


def test_the_switch_says_when_a_page_has_no_twin(site):
    for name, label in ("01-gini", "日本語"), ("14-shap", "日本語（このページは未訳）"):
        assert read(site / "notebooks" / f"{name}.html").select(".language-switch")[0].text == label


@pytest.mark.parametrize("folder", ["", "ja"])
def test_each_site_links_its_own_pdf(site, folder):
    chapter = site / folder / "notebooks" / "01-gini.html"
    [link] = read(chapter).select("a.book-pdf")
    assert (chapter.parent / link["href"]).samefile(site / folder / "book.pdf")


def test_each_typeface_is_shipped_with_its_licence(site):
    fonts = list((site / "_static" / "fonts").glob("*.woff2"))
    assert fonts
    for font in fonts:
        licence = font.with_name(f"{font.name.partition('-latin')[0]}-LICENSE.txt")
        assert "SIL OPEN FONT LICENSE" in licence.read_text(encoding="utf-8")
