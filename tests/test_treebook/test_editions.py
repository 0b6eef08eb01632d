"""A book in two languages, built from small sources."""

import json
import shutil
from pathlib import Path

import pytest
import yaml
from bs4 import BeautifulSoup

from treebook.site.build import build
from treebook.site.editions import translations, write_settings

CONTENTS = """format: jb-book
root: page
parts:
  - caption: First
    numbered: 1
    chapters:
      - file: part/both.md
      - file: part/only
  - caption: Second
    chapters:
      - file: part/last
        sections:
          - file: part/below
"""
FILES = {
    "_toc.yml": CONTENTS,
    "book/ja/edition.yml": (
        "name: 日本語\nuntranslated: （未訳）\nconfig: {title: 本}\ncaptions: {First: 前半}\n"
    ),
    "ja/page.md": "# 表紙\n\n[節](../part/ja/both.md#例：2)、[先](../part/only.md#It's:-far)\n",
    "part/both.md": "# Both\n",
    "part/ja/both.md": "# 両方\n\n[下](#例：2)、[原文](../both.md)\n\n## 例：1\n\n## 例：2\n",
    "part/only.md": "# Only\n\n## It's: far\n",
    "part/last.md": "# Last\n",
    "part/below.md": "# Below\n",
    "part/ja/unlisted.md": "# 目次にないページ\n",
}


@pytest.fixture(scope="module")
def write_book(root, small_book):
    def write(folder):
        small_book(folder)
        shutil.copytree(root / "book" / "locale", folder / "book" / "locale")
        for name, text in FILES.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
        return folder

    return write


@pytest.fixture(scope="module")
def built(write_book, tmp_path_factory):
    book = write_book(tmp_path_factory.mktemp("本 #2"))
    return build(book, book / "_build" / "html").parent


def read(file):
    return BeautifulSoup(file.read_bytes(), "html.parser")


def test_the_contents_keep_only_what_is_translated(write_book, tmp_path):
    options = write_settings(write_book(tmp_path / "book"), tmp_path)
    assert yaml.safe_load(Path(options["ja"][-1]).read_bytes()) == {
        "format": "jb-book",
        "root": "ja/page",
        "parts": [{"caption": "前半", "numbered": 1, "chapters": [{"file": "part/ja/both.md"}]}],
    }


def test_a_translation_has_its_twins_address_under_its_language(built):
    pages = {page.relative_to(built / "ja").as_posix() for page in built.glob("ja/**/*.html")}
    assert {name for name in pages if not name.startswith("_")} == {
        *("page.html", "part/both.html"),
        *("index.html", "search.html", "genindex.html"),
    }
    assert "url=page.html" in (built / "ja" / "index.html").read_text(encoding="utf-8")
    page = read(built / "ja" / "part" / "both.html")
    assert (page.html["lang"], page.title.text) == ("ja", "1. 両方 — 本")
    assert page.select(".headerlink")[0]["title"] == "この見出しへのリンク"
    sections = (built / "ja" / "sections.js").read_text(encoding="utf-8").partition("=")[2][:-2]
    assert {each["id"].partition("#")[0] for each in json.loads(sections)} <= pages


@pytest.mark.parametrize(
    ("page", "label", "target"),
    [
        ("part/both.html", "日本語", "../ja/part/both.html"),
        ("part/only.html", "日本語（未訳）", "../ja/page.html"),
        ("search.html", "日本語", "ja/search.html"),
        ("ja/part/both.html", "English", "../../part/both.html"),
        ("ja/page.html", "English", "../page.html"),
    ],
)
def test_the_switch_leads_to_the_twin_or_else_the_first_page(built, page, label, target):
    [switch] = read(built / page).select(".language-switch")
    assert (switch.text, switch["href"]) == (label, target)


def test_links_reach_sections_in_either_language(built):
    def links(page):
        return [link["href"] for link in read(built / page).select("article p a")]

    second = read(built / "ja" / "part" / "both.html").select("section section")[1]["id"]
    assert links("ja/page.html") == [f"part/both.html#{second}", "../part/only.html#it-s-far"]
    assert links("ja/part/both.html") == [f"#{second}", "../../part/both.html"]
    assert read(built / "part" / "only.html").select("#it-s-far")


def test_a_dead_link_in_a_translation_fails_the_whole_build(write_book, tmp_path):
    book = write_book(tmp_path / "book")
    (book / "ja" / "page.md").write_text("# 表紙\n\n[先](../part/gone.md)\n", encoding="utf-8")
    with pytest.raises(ValueError, match="gone"):
        build(book, tmp_path / "site")
    assert not (tmp_path / "site").exists()


@pytest.mark.parametrize("missing", ["book/ja", "ja"])
def test_without_its_settings_or_first_page_there_is_no_translation(write_book, tmp_path, missing):
    book = write_book(tmp_path / "book")
    assert translations(book) == ["ja"]
    shutil.rmtree(book / missing)
    assert write_settings(book, tmp_path) == {"en": []}


@pytest.mark.parametrize("text", ["name: [", "just words"])
def test_broken_settings_are_named(write_book, tmp_path, text):
    book = write_book(tmp_path / "book")
    (book / "book" / "ja" / "edition.yml").write_text(text, encoding="utf-8")
    with pytest.raises(ValueError, match=r"edition\.yml"):
        write_settings(book, tmp_path)
