"""A marker's Markdown as HTML that runs nothing and fetches nothing."""

import re
import unicodedata

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, emphasis

# A formula, and the stars of 10*0.5 - 5*0.32, which Markdown would take for emphasis and drop.
ARITHMETIC = re.compile(r"\$[^$`\n]+\$|(?<=[\w)\]])\*+(?=[\w(])", re.ASCII)
# As a list or a quotation, "- 2 for this" would lose its sign, and "1." then "3." be renumbered.
NUMBER_FIRST = re.compile(r"^\s*([-+>]\s*)?\d", re.MULTILINE)


def _keep_arithmetic(state: StateInline, silent: bool) -> bool:
    if found := ARITHMETIC.match(state.src, state.pos, state.posMax):
        state.pending += "" if silent else found[0]
        state.pos = found.end()
    return bool(found)


def _bold_without_spaces(state: StateInline, silent: bool) -> bool:
    """Markdown wants a space outside **「this」**, and Japanese has none to give."""
    start, known = state.pos, len(state.delimiters)
    if not emphasis.tokenize(state, silent):
        return False
    before, after = state.src[start - 1 : start] or " ", state.src[state.pos : state.pos + 1] or " "
    is_wide = any(unicodedata.east_asian_width(c) in ("F", "W") for c in before + after)
    if is_wide and state.src[start : state.pos] == "**":
        for star in state.delimiters[known:]:
            star.open, star.close = not after.isspace(), not before.isspace()
    return True


def as_html(comment: str) -> str:
    markdown = MarkdownIt("js-default", {"html": False, "breaks": True})
    # A line such as "[1]: wrong" would be taken for a link's address, and vanish.
    markdown.disable(["image", "reference"])
    markdown.inline.ruler.at("emphasis", _bold_without_spaces)
    markdown.inline.ruler.before("emphasis", "arithmetic", _keep_arithmetic)
    if NUMBER_FIRST.search(comment):
        markdown.disable(["list", "blockquote"])
    return str(markdown.render(comment))
