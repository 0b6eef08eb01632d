"""Colours and text handling that all figures share."""

import unicodedata
from collections.abc import Iterable
from itertools import cycle
from typing import Any

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
ORANGE, SKY, GREEN, YELLOW = "#E69F00", "#56B4E9", "#009E73", "#F0E442"
BLUE, VERMILION, PINK = "#0072B2", "#D55E00", "#CC79A7"
INK, GREY = "#1A1A1A", "#707070"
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
    "held out": INK,  # not a feature: the accuracy, beside a grey line for the training rows
}


def colours(names: Iterable[Any]) -> dict[Any, str]:
    """A colour for each name. The book's features always get their own."""
    fixed = {name: BOOK_COLOURS.get(name) for name in names}
    palette = [PINK, SKY, ORANGE, GREEN, BLUE, VERMILION, YELLOW]
    spare = cycle([GREY, *(colour for colour in palette if colour not in fixed.values())])
    return {name: colour or next(spare) for name, colour in fixed.items()}


def tint(colour: str, strength: float) -> str:
    """`colour` mixed with white, so that dark text can be read on it."""
    channels = (round(255 - (255 - part) * strength) for part in bytes.fromhex(colour[1:]))
    return "#" + bytes(channels).hex()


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
    """Break `text` at spaces into lines of at most `limit` ems. A longer word stays whole."""
    lines: list[str] = []
    for word in text.split(" "):
        if lines and ems(f"{lines[-1]} {word}") <= limit:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def number(value: float, decimals: int) -> str:
    """`value` rounded, without trailing zeros or a minus sign on zero."""
    text = f"{value:z.{decimals}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text
