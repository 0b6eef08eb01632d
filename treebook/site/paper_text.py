"""The PDF's own words, and the taking out of those that are meant for a screen."""

import re
from pathlib import Path

from bs4.element import NavigableString, Tag

from treekit.language import Catalogue

_ = Catalogue(Path(__file__).with_name("locale"))


def drop_screen_instructions(article: Tag) -> None:
    """Around an interactive figure, cut from "On screen" to "On paper" or a paragraph's end."""
    screen, paper = _("On screen"), _("On paper")
    for cell in article.select(".cell:has(.explorer)"):
        for paragraph in *cell.find_previous_siblings("p"), *cell.find_next_siblings("p"):
            _cut(paragraph, screen, paper)


def _cut(paragraph: Tag, start: str, stop: str) -> None:
    is_cutting = False
    for child in list(paragraph.children):
        if isinstance(child, NavigableString):
            kept = []
            for piece in re.split(f"(?={re.escape(start)}|{re.escape(stop)})", child):
                if piece.startswith((start, stop)):
                    is_cutting = piece.startswith(start)
                kept.append("" if is_cutting else piece)
            child.replace_with("".join(kept))
        elif is_cutting:
            child.extract()
