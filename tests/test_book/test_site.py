"""The built site, in a real browser, straight from the disk."""

from pathlib import Path
from xml.etree import ElementTree

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from helpers import show_working
from treebook.build import build

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))
SOURCES = NOTEBOOKS + sorted(ROOT.glob("book/*.md"))


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    return build(ROOT, tmp_path_factory.mktemp("site")).parent


def address(site, source):
    return (site / source.relative_to(ROOT)).with_suffix(".html").as_uri()


def visit(page, url):
    """Load a page and its maths. Returns a list that collects everything that goes wrong."""
    problems = []

    def refuse(route):
        problems.append(f"external request: {route.request.url}")
        route.abort()

    page.route(lambda url: url.startswith("http"), refuse)
    page.on("pageerror", lambda error: problems.append(f"script error: {error}"))
    page.on("requestfailed", lambda request: problems.append(f"failed: {request.url}"))
    page.on("console", lambda entry: entry.type == "error" and problems.append(entry.text))
    page.goto(url)
    page.evaluate("window.MathJax?.startup?.promise")
    return problems


@pytest.mark.parametrize("width", [375, 1280])
@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
def test_every_page_renders(page, site, source, width):
    page.set_viewport_size({"width": width, "height": 800})
    problems = visit(page, address(site, source))
    page.evaluate("document.querySelectorAll('article details').forEach(d => d.open = true)")
    page.evaluate("document.fonts.ready")
    article = page.locator("article.bd-article")

    assert article.locator(".math").count() == article.locator(".math mjx-container").count()
    assert article.locator("mjx-merror").count() == 0
    assert "$" not in article.inner_text()
    # Maths that starts left of its frame cannot be scrolled to.
    assert article.locator("div.math").evaluate_all(
        """all => all.every(frame => frame.querySelector('mjx-math').getBoundingClientRect().left
                                     >= frame.getBoundingClientRect().left - 1)"""
    )
    drawn = article.locator("img").evaluate_all(
        "all => all.map(i => i.naturalWidth > 0 && !!i.alt)"
    )
    assert drawn == [True] * source.read_text(encoding="utf-8").count("<img ")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert problems == []


@pytest.mark.parametrize("source", NOTEBOOKS, ids=lambda path: path.stem)
def test_solutions_are_folded_until_clicked(page, site, source):
    visit(page, address(site, source))
    solutions = page.locator("article .tag_solution").all()
    assert len(solutions) >= 3
    for summary, solution in zip(page.locator("article summary").all(), solutions, strict=True):
        assert not solution.is_visible()
        summary.click()
        assert solution.is_visible()


def test_search_finds_impurity(page, site):
    problems = visit(page, (site / "search.html").as_uri() + "?q=impurity")
    page.wait_for_selector("#search-results :text('Search finished')")
    assert page.locator("#search-results a[href*='01-gini']").count() > 0
    assert problems == []


def test_the_menu_opens_on_a_phone(page, site):
    page.set_viewport_size({"width": 375, "height": 800})
    visit(page, address(site, NOTEBOOKS[0]))
    page.locator(".primary-toggle:visible").click()
    page.locator(".bd-docs-nav").get_by_role("link", name="Glossary").click(timeout=5000)
    assert page.url.endswith("glossary.html")


def test_the_index_leads_to_the_welcome_page(page, site):
    page.goto((site / "index.html").as_uri())
    page.wait_for_url("**/welcome.html")
    assert "Reading Feature Importance" in page.locator("article h1").inner_text()


def test_awkward_names_and_long_working_are_typeset(page, grow, small_book, tmp_path):
    name = r'年齢 a_b & <c> "d" \e {f} $5 #1 ~ 9%'
    working = show_working(grow(), name, feature_names=["a", "b", name])
    output = new_output("display_data", {"text/latex": working._repr_latex_()})
    cells = [new_markdown_cell("# Working"), new_code_cell("working", outputs=[output])]
    book = small_book(tmp_path / "book")
    (book / "page.md").unlink()
    nbformat.write(
        new_notebook(cells=cells, metadata={"language_info": {"name": "python"}}),
        book / "page.ipynb",
    )

    problems = visit(page, build(book, tmp_path / "site").with_name("page.html").as_uri())
    mathml = page.evaluate("MathJax.startup.toMML([...MathJax.startup.document.math][0].root)")
    typeset = "".join("".join(ElementTree.fromstring(mathml).itertext()).split())
    assert name.replace(" ", "") in typeset.replace("∖", "\\").replace("∼", "~")
    assert typeset.count("=") == 146 + 1
    assert problems == []
