"""Read a column of numbers that pandas cannot read as they stand."""

import re

import pandas as pd

from treekit._names import listed
from treekit.tables import spellings
from treekit.tables.advice import Option
from treekit.tables.cells import Cells, Conventions
from treekit.tables.log import Log
from treekit.tables.spellings import NUMBER, is_number, plain

MARK_NAMES, OTHER_MARK = {".": "point", ",": "comma"}, {".": ",", ",": "."}
CODE = re.compile(r"0\d+|\d{19,}")  # as a number, it would lose digits
KEEP_DIGITS = "stays text, to keep every digit of its codes"
DOUBTFUL = {"[▲△]|.+-$": "a negative number", r"0\d+[.,]": "a number, and not a date or a code"}


def guess_decimal(sample: dict[str, list[str]], separator: str, log: Log) -> str:
    """The decimal mark, from the columns of numbers that can be read in only one way."""
    votes, unclear = {".": 0, ",": 0}, {}
    for name, cells in sample.items():
        cells = [cell for cell in cells if not spellings.is_missing(cell)]
        marked = [cell for cell in cells if "." in cell or "," in cell]
        if not marked or 2 * sum(map(spellings.is_value, cells[:50])) <= len(cells[:50]):
            continue
        fits = {mark: sum(is_number(cell, mark) for cell in marked) for mark in votes}
        if fits["."] != fits[","]:
            votes[max(fits, key=lambda mark: fits[mark])] += 1
        elif fits["."]:
            unclear[name] = next(cell for cell in marked if spellings.is_value(cell))
    if any(votes.values()) or not unclear:
        decimal = "," if votes[","] > votes["."] else "."
        if any(votes.values()):
            log.note(f"The decimal mark was taken to be a {MARK_NAMES[decimal]}.")
        return decimal
    has_comma = any("," in cell for cell in unclear.values())
    decimal = "," if has_comma and separator == ";" else "."
    if has_comma or separator == ";":
        example = next(iter(unclear.values()))
        other = OTHER_MARK[decimal]
        log.doubt(
            f"In {listed(unclear)}, a number such as {example} can be read in two ways. It was "
            f"read as {_ascii_number(example, decimal)}.",
            "If that is wrong, pass {}.",
            Option("decimal", other),
        )
    return decimal


def read_numbers(cells: Cells, present: pd.Series, rules: Conventions) -> pd.Series | None:
    """A number for each of the texts in `present`, or None if the column should stay text."""
    name, log, decimal = cells.name, cells.log, rules.decimal
    if _are_codes(present):
        log.note(f"Column {name!r} {KEEP_DIGITS}.")
        return None

    fits = present.map(NUMBER[decimal].fullmatch).notna()
    bare = present.where(fits, present[~fits].map(plain))
    fits = fits | bare[~fits].map(NUMBER[decimal].fullmatch).reindex(fits.index).notna()
    other = OTHER_MARK[decimal]
    if not (fits.all() or rules.is_decimal_given) and all(map(NUMBER[other].fullmatch, bare)):
        decimal, fits = other, fits | True
        log.doubt(
            f"Column {name!r} was read with a decimal {MARK_NAMES[other]}, unlike the rest of "
            "the table.",
            "If it holds codes, pass {}.",
            Option("text", [name]),
        )
    written, bare = present[fits], bare[fits]
    # A gap, or one number such as 4.1E+17, would make them all floats, which hold 15 digits.
    whole = [text for text in bare if text.isdigit()]
    if _are_codes(bare) or (len(whole) < len(cells.texts) and any(len(t) > 15 for t in whole)):
        (log.note if len(whole) == len(bare) else log.doubt)(f"Column {name!r} {KEEP_DIGITS}.")
        return None
    values = pd.to_numeric(bare.map(lambda text: _ascii_number(text, decimal)))
    units = {spellings.unit_of(text) for text in written[written != bare]} - {""}
    if len(units) > 1 or ("%" in units and ((written == bare) & (values != 0)).any()):
        log.doubt(f"Column {name!r} stays text, because its units are mixed.")
        return None
    if not cells.may_drop(present[~fits], present, "numbers", any(decimal in t for t in bare)):
        return None
    for pattern, reading in DOUBTFUL.items():
        if len(found := written[written.map(re.compile(pattern).match).notna()]):
            where = log.at(cells.lines_with(found)[:1])
            log.doubt(
                f"In {name!r}, {found.iloc[0]!r} on {where} was read as {reading}.",
                "If that is wrong, pass {}.",
                Option("text", [name]),
            )
    if units:
        reading = "fractions, so 50% is 0.5" if "%" in units else f"amounts of {min(units)}"
        log.note(f"Column {name!r} was read as {reading}.")
    return values / 100 if "%" in units else values


def _are_codes(texts: pd.Series) -> bool:
    return all(map(str.isdigit, texts.to_numpy())) and any(map(CODE.fullmatch, texts.to_numpy()))


def _ascii_number(text: str, decimal: str) -> str:
    text = text.replace("." if decimal == "," else ",", "").replace(",", ".")
    return text.replace(" ", "").replace("'", "")
