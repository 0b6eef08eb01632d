"""`treebook build --pdf`, on small books."""

import io
import re
import subprocess

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from pypdf import PdfReader, PdfWriter
from sklearn.tree import DecisionTreeRegressor

import treekit
from treebook.cli import main
from treebook.site import browser, pdf
from treebook.site.build import build
from treebook.site.paper_text import drop_screen_instructions

SECOND = """# Two & &lt;more>

## Summary

[Back](../page.md#summary), and [away](https://example.org/far).

$$ {sum} + 987654 $$

```python
names = [{names}, "the_end"]
```

<details><summary>Solution</summary>

Unfolded.

</details>

{table}

{tree}

![A square](square.svg)
"""
SQUARE = '<svg xmlns="http://www.w3.org/2000/svg"><text y="15">Square</text></svg>'


@pytest.fixture(scope="module")
def printed(chromium, small_book, tmp_path_factory):
    text = "# One\n\n" + "A line.\n\n" * 50 + "## Summary\n\n[On](part/two.md#summary)\n"
    book = small_book(tmp_path_factory.mktemp("本 #1"), text)
    (book / "_toc.yml").write_text(
        "format: jb-book\nroot: page\nchapters:\n- file: part/two\n", encoding="utf-8"
    )
    model = DecisionTreeRegressor().fit(np.arange(64)[:, None], np.arange(64))
    second = SECOND.format(
        sum=" + ".join(map(str, range(40))),
        names=", ".join(map(str, range(90))),
        table=pd.DataFrame([range(100, 140)]).to_html(),
        tree=treekit.draw_tree(model, max_depth=6)._repr_html_(),
    )
    (book / "part").mkdir()
    (book / "part" / "two.md").write_text(second, encoding="utf-8")
    (book / "part" / "square.svg").write_text(SQUARE, encoding="utf-8")
    return build(book, book / "_build" / "html", pdf=True).with_name("book.pdf")


def test_the_contents_and_links_lead_to_numbered_pages(printed):
    reader = PdfReader(printed)
    pages = [page.extract_text() for page in reader.pages]
    assert re.findall(r"(?m)^(\D.*?) ?(\d+)$", pages[1].removeprefix("2")) == [
        ("One", "3"),
        ("Summary", "4"),
        ("Two & <more>", "5"),
        ("Summary", "5"),
    ]
    assert "Summary" in pages[3] and "Two & <more>" in pages[4]
    assert all(str(n) in page.splitlines()[:2] for n, page in enumerate(pages[1:], start=2))
    targets = {
        name.lstrip("/"): reader.get_destination_page_number(target) + 1
        for name, target in reader.named_destinations.items()
    }
    assert pdf.page_numbers(printed.read_bytes()) == targets
    assert (targets["page0-summary"], targets["page1-summary"]) == (4, 5)
    assert b"file:" not in printed.read_bytes()
    assert not printed.with_name(".print.html").exists()


def test_nothing_is_folded_or_clipped(printed):
    pages = [page.extract_text() for page in PdfReader(printed).pages]
    text = "".join("".join(pages).split())
    for last_words in "39+987654", '89,"the_end"]', "138139", "Unfolded.", "Square":
        assert last_words in text
    assert "away(https://example.org/far)" in text
    assert [page.count("→") for page in pages if "→" in page] == [64]  # every leaf, on one page


def test_a_chapter_that_would_spill_a_line_is_set_closer(
    chromium, small_book, tmp_path, monkeypatch
):
    book = small_book(tmp_path, "# One\n\n" + "A line.\n\n" * 67)
    site = build(book, tmp_path / "site").parent

    def lines_on_each_page():
        pages = PdfReader(io.BytesIO(pdf.print_book(site, chromium))).pages[2:]
        return [page.extract_text().count("A line.") for page in pages]

    fitted = lines_on_each_page()
    monkeypatch.setattr(pdf, "LEADINGS", ())
    plain = lines_on_each_page()
    assert sum(fitted) == sum(plain) == 67 and plain[-1] < 4 and min(fitted) > 8


def test_a_running_head_keeps_any_title_as_text(chromium, small_book, tmp_path):
    title = 'A "b" &lt;/style> c;}'
    book = small_book(tmp_path, f"# {title}\n\n" + "A line.\n\n" * 50)
    index = build(book, tmp_path / "site", pdf=True)
    last = PdfReader(index.with_name("book.pdf")).pages[-1].extract_text()
    assert "A “b” </style> c;}" in last.splitlines()[0]


def test_the_site_links_its_pdf_only_if_one_was_printed(printed, small_book, tmp_path):
    assert 'class="book-pdf" href="../book.pdf"' in (printed.parent / "part/two.html").read_text(
        encoding="utf-8"
    )
    index = build(small_book(tmp_path), tmp_path / "site")
    assert "book.pdf" not in index.with_name("page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        ("Guess. On screen, <b>slide</b> it. Watch.", "Guess. "),
        ("On screen, slide. On paper, <b>sketch</b> it.", "On paper, <b>sketch</b> it."),
        ("Nothing <b>to</b> cut.", "Nothing <b>to</b> cut."),
    ],
)
def test_instructions_for_a_figures_controls_stay_off_paper(written, printed):
    figure = '<div class="cell"><div class="explorer"></div></div>'
    page = f"<p>On screen, all is well.</p><section><p>{written}</p>{figure}<p>{written}</p>"
    article = BeautifulSoup(page, "html.parser")
    drop_screen_instructions(article)
    left = [paragraph.decode_contents() for paragraph in article.select("p")]
    assert left == ["On screen, all is well.", printed, printed]


def test_edge_is_found_where_windows_keeps_it(monkeypatch):
    monkeypatch.delenv("CHROMIUM", raising=False)
    monkeypatch.setattr(browser.shutil, "which", lambda place: "msedge" in place and place)
    assert browser.find_browser().endswith(r"\Microsoft\Edge\Application\msedge.exe")


def test_a_missing_browser_is_reported_before_the_build(tmp_path, monkeypatch, capsys):
    monkeypatch.delenv("CHROMIUM", raising=False)
    monkeypatch.setattr(browser, "PLACES", ["no-such-browser"])
    assert main(["build", "--pdf", "--out", str(tmp_path / "site")]) == 1
    said = capsys.readouterr()
    assert "Install one" in said.err and "Building" not in said.out
    assert not (tmp_path / "site").exists()

    monkeypatch.setenv("CHROMIUM", str(tmp_path / "nothing"))
    with pytest.raises(FileNotFoundError, match="CHROMIUM is set to"):
        browser.find_browser()


@pytest.mark.parametrize("name", ["book.pdf", "ja/book.pdf"])
def test_a_pdf_that_someone_else_put_there_is_kept(tmp_path, name):
    (tmp_path / "ja").mkdir()
    (tmp_path / ".treebook-files").write_text("index.html", encoding="utf-8")
    (tmp_path / name).write_bytes(b"mine")
    with pytest.raises(ValueError, match="not written by treebook"):
        build(None, tmp_path, pdf=True)
    assert (tmp_path / name).read_bytes() == b"mine"


@pytest.mark.parametrize("user", [0, 1000])
def test_only_root_loses_the_sandbox_and_a_failure_is_explained(tmp_path, monkeypatch, user):
    commands = []

    def fail(command, **options):
        commands.append(command)
        return subprocess.CompletedProcess(command, 1, b"", b"out of ink")

    monkeypatch.setattr(browser.subprocess, "run", fail)
    monkeypatch.setattr(browser.os, "geteuid", lambda: user, raising=False)
    with pytest.raises(ValueError, match="wrote no PDF.*\nout of ink"):
        browser.print_page("chromium", tmp_path / "page.html")
    assert ("--no-sandbox" in commands[0]) == (user == 0)


@pytest.mark.parametrize(
    ("producer", "message"), [("Skia/PDF m120", "version 120"), ("Skia/PDF m140", "typeset")]
)
def test_an_incomplete_printing_is_refused(printed, monkeypatch, producer, message):
    writer, content = PdfWriter(), io.BytesIO()
    writer.add_metadata({"/Producer": producer})
    writer.write(content)
    monkeypatch.setattr(pdf, "print_page", lambda *arguments: content.getvalue())
    with pytest.raises(ValueError, match=message):
        pdf.print_book(printed.parent, "chromium")
