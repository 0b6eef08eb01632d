"""Join the sites of the languages: their addresses, the links between them, and the switch.

`treebook build` sets `editions` to each language's name and pages, English first. A translated site
lies in the folder of its language, and there notebooks/ja/01-gini is notebooks/01-gini.html.
"""

import posixpath
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.addnodes import pending_xref
from sphinx.builders.html import StandaloneHTMLBuilder
from sphinx.transforms import SphinxTransform
from sphinx.util.osutil import relative_uri

ENGLISH = "en"


def english_name(page: str, language: str) -> str:
    folder, name = posixpath.split(page)
    above, last = posixpath.split(folder)
    return posixpath.join(above, name) if last == language != ENGLISH else page


def address(page: str, language: str) -> str:
    """Where a page is, from the top of the English site."""
    return ("" if language == ENGLISH else f"{language}/") + f"{english_name(page, language)}.html"


class EditionBuilder(StandaloneHTMLBuilder):
    def get_target_uri(self, docname: str, typ: str | None = None) -> str:
        return super().get_target_uri(english_name(docname, self.config.language), typ)

    def get_outfilename(self, pagename: str) -> str:
        return super().get_outfilename(english_name(pagename, self.config.language))


class LinkToEnglish(SphinxTransform):
    """Send a translated page's links to English sources to the English site."""

    default_priority = 500  # before section_links respells their sections

    def apply(self, **options: Any) -> None:
        language = self.config.language
        if language == ENGLISH or not self.config.editions:
            return
        here = address(self.env.docname, language)
        for link in list(self.document.findall(pending_xref)):
            if link["reftarget"] in self.config.editions[ENGLISH]["pages"]:
                target = relative_uri(here, address(link["reftarget"], ENGLISH))
                if section := link.get("reftargetid"):
                    target += f"#{nodes.make_id(section)}"
                text = link[0].children
                link.replace_self(nodes.reference("", "", *text, refuri=target, internal=True))


def add_switch(app: Any, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """Offer each other language's twin of this page, or else its first page."""
    here, name = address(page, app.config.language), english_name(page, app.config.language)
    context["other_editions"] = []
    for language, edition in app.config.editions.items():
        if language != app.config.language:
            twins = {english_name(each, language) for each in edition["pages"]} | {"search"}
            there = address(name if name in twins else edition["pages"][0], language)
            link = {"address": relative_uri(here, there), "has_twin": name in twins}
            context["other_editions"].append(edition | link | {"language": language})


def number_sections(app: Any, tree: Any, page: str) -> None:
    """Give each section an address that it shares with its twin, for navigation.js.

    The address includes the count, so a twin with other sections opens at its top.
    """
    sections = list(tree.findall(nodes.section))[1:]
    for number, section in enumerate(sections, start=1):
        section["ids"].append(f"section-{number}-of-{len(sections)}")


def write_index(app: Any, error: Exception | None) -> None:
    """Jupyter Book's own would lead to the name of the first page, which is not its address."""
    first = app.config.root_doc
    if error is None and english_name(first, app.config.language) not in (first, "index"):
        redirect = f'content="0; url={app.builder.get_target_uri(first)}"'
        index = Path(app.outdir, "index.html")
        index.write_text(f'<meta http-equiv="Refresh" {redirect} />\n', encoding="utf-8")


def setup(app: Any) -> dict[str, bool]:
    app.add_config_value("editions", {}, "env")
    app.add_builder(EditionBuilder, override=True)
    app.add_transform(LinkToEnglish)
    app.connect("doctree-resolved", number_sections)
    app.connect("html-page-context", add_switch, priority=100)  # before the theme drops empty parts
    app.connect("build-finished", write_index)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
