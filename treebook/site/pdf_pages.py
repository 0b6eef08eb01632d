"""Read a built site's pages in order, and make them fit to be printed as one document."""

import posixpath
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup, Tag

from treebook.site.paper_text import drop_screen_instructions

# Without its script, an interactive figure shows its stills. Its paragraph points to the controls.
NOT_ON_PAPER = ", ".join(
    [
        "script, style, .headerlink, .toctree-wrapper, p:has(> a[download]), .explorer > p",
        "span[id^=section-]:empty",  # for the switch of language. It parts a heading from the next
    ]
)
# Every chapter has these, just before its exercises.
NOT_IN_CONTENTS = ".summary, :has(.quiz)"


@dataclass(frozen=True)
class Chapter:
    anchor: str
    part: str  # the caption that it comes under, if any
    opens_part: bool  # of several chapters
    title: str
    sections: list[tuple[str, str]]  # the anchor and title of each
    html: str


@dataclass(frozen=True)
class Book:
    title: str
    author: str
    chapters: list[Chapter]


def read_book(site: Path) -> Book:
    """The site's pages, from the first to the last."""
    pages: dict[str, BeautifulSoup] = {}
    index = (site / "index.html").read_text(encoding="utf-8")
    redirect = re.match(r'\s*<meta http-equiv="Refresh" content="0; url=(.*?)"', index)
    name = redirect[1] if redirect else "index.html"
    while name and name not in pages:
        page = pages[name] = BeautifulSoup((site / name).read_text(encoding="utf-8"), "html.parser")
        following = page.select_one("link[rel=next]")
        name = _resolve(name, str(following["href"])) if following else ""

    anchors = {name: f"page{number}" for number, name in enumerate(pages)}
    first = next(iter(pages.values()))
    title, author = (_text(first.select_one(s)) for s in (".logo__title, h1", ".component-author"))
    return Book(title, author, [_chapter(name, page, anchors) for name, page in pages.items()])


def _chapter(name: str, page: BeautifulSoup, anchors: dict[str, str]) -> Chapter:
    article, anchor = page.select("article.bd-article")[0], anchors[name]
    for element in article.select(NOT_ON_PAPER):
        element.extract()
    drop_screen_instructions(article)
    _unfold(page, article)

    # Every chapter has a "summary", so each id gets its page's anchor in front.
    for element in article.select("[id]"):
        element["id"] = f"{anchor}-{element['id']}"
    for link in article.select("a[href]"):
        address = urlsplit(str(link["href"]))
        if address.scheme or address.netloc:
            if _text(link) != link["href"]:
                link.insert_after(written := page.new_tag("span", attrs={"class": "address"}))
                written.string = f" ({link['href']})"
        elif target := anchors.get(_resolve(name, address.path) if address.path else name):
            link["href"] = f"#{target}-{address.fragment}" if address.fragment else f"#{target}"
        else:
            link.unwrap()  # a file of the site, which the PDF does not carry
    for image in article.select("img[src]"):
        if not urlsplit(source := str(image["src"])).scheme:
            image["src"] = posixpath.join(posixpath.dirname(name), source)

    sections = []
    for number, heading in enumerate(article.select(f"section:not({NOT_IN_CONTENTS}) > h2")):
        heading["id"] = f"{anchor}.{number}"
        sections.append((str(heading["id"]), _text(heading)))
    part = _text(page.select_one(".bd-docs-nav .caption:has(+ ul.current)"))
    opens_part = page.select_one(".caption + ul > li.current:first-child + li") is not None
    html = article.decode_contents()
    return Chapter(anchor, part, opens_part, _text(article.select_one("h1")), sections, html)


def _unfold(page: BeautifulSoup, article: Tag) -> None:
    """Open the code and the solutions, and move the answers below the last question."""
    for cell in article.select(".cell_input:has(> .plumbing)"):
        code, *rest = cell.select("pre")
        for part in rest:
            code.extend(list(part.contents))
        whole = cell.select("div.highlight")[0].extract()
        cell.clear()
        cell.append(whole)
    for quiz in article.select(".quiz"):
        answers = page.new_tag("div", attrs={"class": "answers"})
        for question in quiz.select(".question"):
            for choice in question.select("details"):
                reason = choice.select("p")[0]
                label = page.new_tag("b")
                label.string = _text(question.b).rstrip(".") + _text(choice.b) + " "
                reason.insert(0, label)
                answers.append(reason)
        quiz.append(answers)
    for fold in article.select("details"):
        fold["open"] = ""


def _resolve(page: str, address: str) -> str:
    """A link on `page`, as a path from the top of the site."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), unquote(address)))


def _text(element: Tag | None) -> str:
    return element.get_text().strip() if element else ""
