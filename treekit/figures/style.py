"""Colours and text handling that all figures share."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import cycle
from typing import Any

import numpy as np

from treekit.language import _

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
ORANGE, SKY, GREEN, YELLOW = "#E69F00", "#56B4E9", "#009E73", "#F0E442"
BLUE, VERMILION, PINK = "#0072B2", "#D55E00", "#CC79A7"
# The site's dark mode replaces these three, and keeps every other colour. So a pale shade must be a
# translucent colour, through which the paper shows.
INK, GREY, PAPER = "#1A1A1A", "#707070", "#ffffff"
FONTS = "Arial, Helvetica, 'Liberation Sans', sans-serif"

BOOK_COLOURS = {
    "Attended": SKY,
    "Hours": ORANGE,
    "sepal length (cm)": YELLOW,
    "sepal width (cm)": PINK,
    "petal length (cm)": SKY,
    "petal width (cm)": ORANGE,
    **dict.fromkeys(["Pclass", "Pclass_1", "Pclass_2", "Pclass_3"], GREEN),
    "Sex": BLUE,
    "Fare": VERMILION,
    "PassengerId": PINK,
    # Chapter 17's two curves, which keep clear of the features' palette.
    "ALE": "#8A63E0",
    "PD": "#1FA8A0",
}

# Japanese has no spaces. A phrase ends in hiragana or punctuation, and no line starts with either.
ENDS_PHRASE = "[ぁ-ゖ、。：；？！）」]"
PHRASE_END = re.compile(f"(?<={ENDS_PHRASE})(?!{ENDS_PHRASE}|ー|$)")
LETTER_END = re.compile(
    "(?<=[ぁ-ヿ一-鿿])(?=[ぁ-ヿ一-鿿])(?![ぁぃぅぇぉっゃゅょァィゥェォッャュョー・])"
)


def book_colour(name: Any) -> str | None:
    """The colour that `name` has throughout the book, if any."""
    if name in ("held out", _("held out")):
        return INK  # not a feature: the accuracy, beside a grey line for the training rows
    return BOOK_COLOURS.get(name)


def colours(names: Iterable[Any]) -> dict[Any, str]:
    """A colour for each name. The book's features always get their own."""
    fixed = {name: book_colour(name) for name in names}
    palette = [PINK, SKY, ORANGE, GREEN, BLUE, VERMILION, YELLOW]
    spare = cycle([GREY, *(colour for colour in palette if colour not in fixed.values())])
    return {name: colour or next(spare) for name, colour in fixed.items()}


def legible(colour: str) -> str:
    """`colour`, darkened until text in it has a contrast of 4.5 with white, as WCAG asks."""
    channels = np.array(list(bytes.fromhex(colour[1:]))) / 255
    while ((channels + 0.055) / 1.055) ** 2.4 @ [0.2126, 0.7152, 0.0722] > 0.18:
        channels *= 0.97
    return "#" + bytes(round(255 * part) for part in channels).hex()


def printable(name: Any) -> str:
    """`name` as one line of text, without the characters that XML forbids."""
    return "".join(
        " " if unicodedata.category(c) in ("Cc", "Cs") or c in "\ufffe\uffff" else c
        for c in str(name)
    )


def ems(text: str) -> float:
    """An upper estimate of the width of `text` in Arial, in font sizes.

    The reader's browser picks the font, and stored figures must not depend on the fonts of the
    machine that drew them, so nothing is measured.
    """

    def width(c: str) -> float:
        if unicodedata.east_asian_width(c) in "WF":
            return 1.3 if unicodedata.category(c) == "So" else 1.05  # emoji, or kana and kanji
        if c in " ijlftr.,:;!'|()[]/\\-":
            return 0.35 if c in "r()-" else 0.3
        if c in "mwMW@%" or not (c.isascii() or c == "≤"):
            return 1.02
        return 0.78 if c.isupper() or c == "&" else 0.58

    return sum(map(width, text))


def wrap(text: str, limit: float) -> list[str]:
    """Break `text` into lines of at most `limit` ems, at spaces and between Japanese phrases.

    A longer word stays whole, and a longer phrase is broken between its letters.
    """
    lines: list[str] = []
    for word in text.split(" "):
        gap = " "
        for phrase in PHRASE_END.split(word):
            for piece in [phrase] if ems(phrase) <= limit else LETTER_END.split(phrase):
                if lines and ems(lines[-1] + gap + piece) <= limit:
                    lines[-1] += gap + piece
                else:
                    lines.append(piece)
                gap = ""
    return lines


def run_on(parts: Iterable[str]) -> str:
    """Sentences or lines as one text, with a space between them except after a Japanese phrase."""
    return "".join(p if re.search(f"{ENDS_PHRASE}$", p) else f"{p} " for p in parts).removesuffix(
        " "
    )


def number(value: float, decimals: int) -> str:
    """`value` rounded, without trailing zeros or a minus sign on zero."""
    text = f"{value:z.{decimals}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text
