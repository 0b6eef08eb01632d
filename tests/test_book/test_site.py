"""The built site, in a real browser, straight from the disk."""

import json
import re
from pathlib import Path
from urllib.parse import quote
from urllib.request import urlopen
from xml.etree import ElementTree

import nbformat
import pytest
from axe_playwright_python.sync_playwright import Axe
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from playwright.sync_api import expect

from treebook.site.build import build
from treekit import show_working

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))
JAPANESE = sorted(ROOT.glob("notebooks/ja/*.ipynb"))
SOURCES = NOTEBOOKS + JAPANESE + sorted([*ROOT.glob("book/*.md"), *ROOT.glob("book/ja/*.md")])
# Whatever hides part of itself without saying so. A formula's copy for screen readers is not meant
# to be seen, and does not count.
CUT_SHORT = """all => all.filter(frame =>
    (frame.matches('span.math') ? frame.querySelector('mjx-math').offsetWidth : frame.scrollWidth)
        > frame.clientWidth + 1
    && getComputedStyle(frame).overflowX !== 'visible'
    && !getComputedStyle(frame, '::before').content.includes('→')
).map(frame => frame.outerHTML.slice(0, 200))"""
# Pygments' names and numbers that lie on two lines.
BROKEN_WORDS = """all => all
    .filter(token => /^[nm]/.test(token.className) && token.getClientRects().length > 1)
    .map(token => token.textContent)"""


def address(site, source):
    return page_of(site, source).as_uri()


def page_of(site, source):
    """The source notebooks/ja/01-gini.ipynb is the page ja/notebooks/01-gini.html."""
    folder, *language, name = source.relative_to(ROOT).parts
    return site.joinpath(*language, folder, name).with_suffix(".html")


def visit(page, url):
    """Load a page and its maths. Returns a list that collects everything that goes wrong."""
    problems = []

    def refuse(route):
        problems.append(f"external request: {route.request.url}")
        route.abort()

    page.route(re.compile("^http"), refuse)
    page.on("pageerror", lambda error: problems.append(f"script error: {error}"))
    page.on("requestfailed", lambda request: problems.append(f"failed: {request.url}"))
    page.on("console", lambda entry: entry.type == "error" and problems.append(entry.text))
    page.goto(url)
    page.evaluate("window.MathJax?.startup?.promise")
    return problems


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 375)])
@pytest.mark.parametrize("source", SOURCES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_every_page(page, site, source, scheme, width):
    """Loading a page is slow, so each visit makes all the checks."""
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
    problems = visit(page, address(site, source))
    if source.suffix == ".ipynb" and width == 1280:
        check_the_notebook_downloads(page, site, source)
        check_solutions_are_folded_until_clicked(page, source)
        check_code_is_copied_as_written(page, source)
    page.evaluate("document.querySelectorAll('article details').forEach(d => d.open = true)")
    page.evaluate("document.fonts.ready")
    settle(page)
    check_it_renders(page, source, width)
    if source.suffix == ".ipynb":
        check_axe_finds_nothing_serious(page)
    assert problems == []


def settle(page):
    """Wait for frames to be measured, and then marked."""
    for _ in range(3):
        page.evaluate("new Promise(requestAnimationFrame)")


def check_it_renders(page, source, width):
    article = page.locator("article.bd-article")

    assert article.locator(".math").count() == article.locator(".math mjx-container").count()
    assert article.locator("mjx-merror").count() == 0
    in_code = "".join(article.locator("code, pre").all_inner_texts())
    for mark in "$", "**":
        assert article.inner_text().count(mark) == in_code.count(mark)
    # Maths that starts left of its frame cannot be scrolled to.
    assert article.locator("div.math").evaluate_all(
        """all => all.every(frame => frame.querySelector('mjx-math').getBoundingClientRect().left
                                     >= frame.getBoundingClientRect().left - 1)"""
    )
    drawn = article.locator("img").evaluate_all(
        "all => all.map(i => i.naturalWidth > 0 && !!i.alt)"
    )
    text = source.read_text(encoding="utf-8")
    if source.suffix == ".ipynb":  # a solution's output has a second copy in its metadata
        cells = nbformat.reads(text, 4).cells
        shown = [output.get("data") for cell in cells for output in cell.get("outputs", [])]
        text = json.dumps([shown, [cell.source for cell in cells]])
    assert drawn == [True] * sum(map(text.count, ["<img ", '"image/png"', "\n!["]))
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert article.locator(".cell_input pre span:not(.line)").evaluate_all(BROKEN_WORDS) == []
    assert article.locator(".explorer figure").count() == article.locator(".explorer").count()
    assert article.locator("*:not(.explorer *, mjx-container *)").evaluate_all(CUT_SHORT) == []
    # An output with nothing to show would be a bright bar in dark mode.
    assert article.locator(".cell_output > *").evaluate_all(
        "all => all.every(out => out.innerText || out.matches('img, :has(img, .explorer)'))"
    )


def check_solutions_are_folded_until_clicked(page, source):
    solutions = page.locator("article .tag_solution").all()
    assert len(solutions) >= 3 or source.stem == "guide"
    assert len(solutions) == source.read_text(encoding="utf-8").count('"%solution')
    summaries = page.locator("article .exercise > details > summary").all()
    for summary, solution in zip(summaries, solutions, strict=True):
        assert not solution.is_visible()
        summary.click()
        assert solution.is_visible()


def check_code_is_copied_as_written(page, source):
    """The copy button takes a block's visible text, which wrapping must not change."""
    page.evaluate("document.querySelectorAll('article .plumbing').forEach(d => d.open = true)")
    shown = page.locator("article .cell_input").evaluate_all(
        "all => all.map(cell => [...cell.querySelectorAll('pre')].map(code => code.innerText))"
    )
    written = [
        cell.source.removeprefix("%solution\n")
        for cell in nbformat.read(source, 4).cells
        if cell.cell_type == "code" and "remove-input" not in cell.metadata.get("tags", [])
    ]
    for blocks, code in zip(shown, written, strict=True):
        assert re.fullmatch("\n+".join(re.escape(block.strip()) for block in blocks), code.strip())


def check_axe_finds_nothing_serious(page):
    # Preloading fetches the style sheets, which a browser forbids from the disk.
    options = {"resultTypes": ["violations"], "preload": False}
    report = Axe().run(page, context="article.bd-article", options=options).response
    assert report["passes"]
    assert [
        (violation["id"], violation["nodes"][0]["html"][:200])
        for violation in report["violations"]
        if violation["impact"] in ("serious", "critical")
    ] == []


def check_the_notebook_downloads(page, site, source):
    link = page.get_by_role("link", name=re.compile("Download this notebook|このノートブックを"))
    check_download(page, link, source)
    # On a web host, the link is followed instead.
    copy = page_of(site, source).parent / link.get_attribute("href")
    assert copy.read_bytes() == source.read_bytes()


def check_download(page, link, source):
    with page.expect_download() as started:
        link.click()
    assert started.value.suggested_filename == source.name
    assert nbformat.read(started.value.path(), 4) == nbformat.read(source, 4)


@pytest.mark.parametrize(
    ("chapter", "kind"),
    [
        (1, "impurity"),
        (3, "split"),
        (4, "importance"),
        (5, "depth"),
        (14, "waterfall"),
        (17, "lines"),
    ],
)
def test_a_chapters_figure_shows_what_helpers_computes(page, site, play, chapter, kind):
    problems = visit(page, address(site, NOTEBOOKS[chapter - 1]))
    play[kind](page.locator(".explorer"))
    assert problems == []


def test_a_question_answers_back_and_its_code_is_not_shown(page, site):
    visit(page, address(site, NOTEBOOKS[0]))
    question = page.locator(".quiz .question").first
    assert "Right." not in question.inner_text()
    question.get_by_text("Something is wrong").click()
    assert "Not quite. That ceiling holds for two classes only." in question.inner_text()
    assert "Right." not in question.inner_text()
    question.locator("summary", has_text="at least four classes").press("Enter")
    assert "Right." in question.inner_text()
    assert "check_yourself" not in page.locator("article").inner_text()


def test_the_toolbar_downloads_the_notebook(page, site):
    visit(page, address(site, NOTEBOOKS[0]))
    page.get_by_role("button", name="Download this page").click()
    check_download(page, page.get_by_role("link", name=".ipynb"), NOTEBOOKS[0])


def middle_of_the_root(page, image):
    """Where the drawing's first box is on the screen."""
    x, y = page.evaluate(
        """text => {
            const holder = document.body.appendChild(document.createElement('div'));
            holder.innerHTML = text;
            const [all, root] = ['svg', '#node-0 rect'].map(
                part => holder.querySelector(part).getBoundingClientRect());
            holder.remove();
            return [(root.x + root.width / 2 - all.x) / all.width,
                    (root.y + root.height / 2 - all.y) / all.height];
        }""",
        urlopen(image.get_attribute("src")).read().decode("utf-8"),
    )
    place = image.bounding_box()
    return place["x"] + x * place["width"], place["y"] + y * place["height"]


def test_a_large_tree_opens_at_its_root_and_can_be_enlarged(page, site):
    page.set_viewport_size({"width": 375, "height": 800})
    visit(page, address(site, NOTEBOOKS[3]))
    settle(page)
    tree = page.get_by_alt_text("Most of the splits are on Fare")
    assert 50 < middle_of_the_root(page, tree)[0] < 325
    on_page = tree.bounding_box()["width"]
    opener = page.get_by_role("button", name="Enlarge").last
    opener.press("Enter")
    dialog = page.get_by_role("dialog", name="Enlarged figure")
    image = dialog.get_by_alt_text("Most of the splits are on Fare")
    image.evaluate("image => image.decode()")
    settle(page)
    x, y = middle_of_the_root(page, image)
    assert 50 < x < 325 and 300 < y < 550
    opened = image.bounding_box()["width"]
    dialog.get_by_role("button", name="Larger").click()
    assert on_page < opened < image.bounding_box()["width"]
    dialog.get_by_role("button", name="Fit").click()
    assert image.bounding_box()["width"] <= 375 and image.bounding_box()["height"] <= 800
    page.keyboard.press("Escape")
    expect(dialog).to_have_count(0)
    expect(opener).to_be_focused()
    # Straight after opening, the focus is on no button.
    opener.click()
    expect(dialog).to_be_visible()
    page.keyboard.press("Escape")
    expect(dialog).to_have_count(0)


def search(page, site, words):
    problems = visit(page, f"{(site / 'search.html').as_uri()}?q={quote(words)}")
    page.wait_for_selector("#search-results [role=status]:not(:empty)")
    assert problems == []
    return page.locator("#search-results li")


def test_a_search_result_quotes_its_section_and_leads_to_it(page, site):
    results = search(page, site, "impurity")
    result = results.filter(has=page.locator("a[href*='01-gini']", has_text="›")).first
    assert "impurit" in result.locator("mark").first.inner_text().lower()
    heading = result.locator("a").inner_text().split(" › ")[1]
    result.locator("a").click()
    page.wait_for_url("**/01-gini.html#*")
    expect(page.locator("section:target > :is(h2, h3)").first).to_contain_text(heading)


def test_search_puts_the_chapter_that_teaches_a_term_first(page, site):
    assert "05-discussion" in search(page, site, "overfitting").first.inner_html()
    results = search(page, site, "SHAP")
    assert "14-shap" in results.first.inner_html()
    assert "ipynb" not in results.first.inner_text()
    assert all(re.search(r"(?i)(\b|_)shap(\b|_)", text) for text in results.all_inner_texts())


@pytest.mark.parametrize(
    ("query", "term"), [("過学習", "Overfitting"), ("MDI", "MDI"), ("residual", "Residual")]
)
def test_a_search_for_a_term_leads_to_its_row_of_the_glossary(page, site, query, term):
    page.set_viewport_size({"width": 390, "height": 800})
    search(page, site, query).first.locator("a").click()
    page.wait_for_url("**/glossary.html#*")
    expect(page.locator("tr:has(:target) strong")).to_have_text(term)
    expect(page.locator("tr:has(:target)")).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("folder", ["", "ja"])
def test_a_japanese_word_is_found_in_the_middle_of_a_run(page, site, folder):
    results = search(page, site / folder, "検定")
    results.locator("a[href*=glossary]", has_text="並べ替え検定").click()
    page.wait_for_url(f"{(site / folder).as_uri()}/book/glossary.html#*")
    expect(page.locator("tr:has(:target) td").first).to_contain_text("並べ替え検定")


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        ("不純度", {"不純度"}),
        ("葉", {"葉"}),
        ("ｼｬｯﾌﾙ　Ｆａｒｅ", {"シャッフル", "fare"}),
    ],
)
def test_a_japanese_search_marks_its_words_in_short_excerpts(page, site, query, marked):
    results = search(page, site / "ja", query)
    assert f"{results.count()}件" in page.locator("#search-results [role=status]").inner_text()
    marks = [text.lower() for text in results.locator("mark").all_inner_texts()]
    assert all(any(word in mark for mark in marks) for word in marked)
    assert all(any(word in mark for word in marked) for mark in marks)
    lengths = sorted(map(len, results.locator(".context").all_inner_texts()))
    assert lengths[len(lengths) // 2] < 130 and lengths[-1] < 400


def test_japanese_characters_must_be_found_in_the_querys_order(page, site):
    assert search(page, site / "ja", "度要重").count() == 0


def test_the_switch_goes_there_and_back_and_the_controls_are_in_japanese(page, site):
    page.set_viewport_size({"width": 375, "height": 800})
    visit(page, address(site, NOTEBOOKS[3]))
    expect(page.get_by_role("link", name="日本語")).to_be_in_viewport(ratio=1)
    page.get_by_role("link", name="日本語").click()
    page.wait_for_url(address(site, JAPANESE[3]))
    settle(page)
    page.get_by_role("button", name="大きく表示").last.click()
    labels = page.evaluate(
        """() => [...document.querySelectorAll('body *:not(mjx-container, mjx-container *)')]
            .flatMap(each => [
                ...['title', 'aria-label', 'placeholder', 'data-tooltip', 'data-cue',
                    'data-bs-title', 'data-bs-original-title'].map(name => each.getAttribute(name)),
                each.matches('.figure-button') && each.textContent,
            ]).filter(Boolean)"""
    )
    assert {"コピー", "閉じる", "本書を検索"} <= set(labels)
    assert {label for label in labels if label.isascii()} == set()
    page.keyboard.press("Escape")
    page.get_by_role("link", name="English").click()
    page.wait_for_url(f"{address(site, NOTEBOOKS[3])}*")


def test_a_search_for_the_guide_finds_it_first(page, site):
    assert "guide.html#" in search(page, site, "guide").first.inner_html()


@pytest.mark.parametrize(("folder", "fewest"), [("", 200), ("ja", 80)])
def test_excerpts_hold_no_markup_and_no_solution(site, folder, fewest):
    script = (site / folder / "sections.js").read_text(encoding="utf-8")
    sections = json.loads(script.partition("=")[2][:-2])
    assert len(sections) > fewest
    for section in sections:
        assert not re.search(r"</?(br|span|details)|\\(frac|times|sum|text)", section["text"])
        assert not re.match(r"(Exercise |演習)\d", section["heading"])


@pytest.mark.parametrize("folder", ["", "ja"])
def test_excerpts_hold_no_output_alt_text_or_question(site, folder):
    script = (site / folder / "sections.js").read_text(encoding="utf-8")
    indexed = " ".join(section["text"] for section in json.loads(script.partition("=")[2][:-2]))
    outputs = [
        " ".join(output.get("data", {}).get("text/plain", "").split())
        for source in (JAPANESE if folder else NOTEBOOKS)
        for cell in nbformat.read(source, 4).cells
        for output in cell.get("outputs", [])
    ]
    long = [text for text in outputs if len(text) > 80]  # the prose may quote a short one
    assert len(long) > 30 and [text for text in long if text in indexed] == []


def test_a_query_stays_text_and_clear_of_the_magnifier(page, site):
    query = "<img src=x onerror=alert(1)> qwxz"
    assert search(page, site, query).count() == 0
    field = page.locator(".bd-search-container input[name=q]")
    assert field.input_value() == query
    icon = page.locator(".bd-search-container .fa-magnifying-glass").bounding_box()
    padding = field.evaluate("field => parseFloat(getComputedStyle(field).paddingLeft)")
    assert icon["x"] + icon["width"] <= field.bounding_box()["x"] + padding


def test_the_contents_drawer_closes_on_the_chosen_section(page, site):
    page.set_viewport_size({"width": 375, "height": 800})
    visit(page, address(site, NOTEBOOKS[0]))
    page.locator(".secondary-toggle:visible").click()
    drawer = page.locator("#pst-secondary-sidebar-modal")
    drawer.get_by_role("link", name="Exercises").click()
    expect(drawer).to_be_hidden()
    expect(page.locator("#exercises > h2")).to_be_in_viewport()


def test_the_menu_opens_on_a_phone(page, site):
    page.set_viewport_size({"width": 375, "height": 800})
    visit(page, address(site, NOTEBOOKS[0]))
    page.locator(".primary-toggle:visible").click()
    page.locator(".bd-docs-nav").get_by_role("link", name="Glossary").click(timeout=5000)
    assert page.url.endswith("glossary.html")


@pytest.mark.parametrize(
    ("folder", "title"), [("", "Reading Feature Importance"), ("ja", "特徴量重要度の読み方")]
)
def test_the_index_leads_to_the_welcome_page(page, site, folder, title):
    page.goto((site / folder / "index.html").as_uri())
    page.wait_for_url("**/welcome.html")
    assert title in page.locator("article h1").inner_text()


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
