"""Read a column of numbers that pandas cannot read as they stand."""

import re

import pandas as pd

from treekit._names import listed
from treekit.tables import spellings
from treekit.tables.cells import Cells, Conventions
from treekit.tables.log import Log
from treekit.tables.spellings import NUMBER, is_number, plain

MARK_NAMES, OTHER_MARK = {".": "point", ",": "comma"}, {".": ",", ",": "."}
CODE = re.compile(r"0\d+|\d{19,}")  # as a number, it would lose digits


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
            f"read as {_ascii_number(example, decimal)}. If that is wrong, pass decimal={other!r}."
        )
    return decimal


def read_numbers(cells: Cells, present: pd.Series, rules: Conventions) -> pd.Series | None:
    """A number for each of the texts in `present`, or None if the column should stay text."""
    name, log, decimal = cells.name, cells.log, rules.decimal
    keep_digits = f"Column {name!r} stays text, to keep every digit of its codes."
    if _are_codes(present):
        log.note(keep_digits)
        return None

    fits = present.map(NUMBER[decimal].fullmatch).notna()
    bare = present.where(fits, present[~fits].map(plain))
    fits = fits | bare[~fits].map(NUMBER[decimal].fullmatch).reindex(fits.index).notna()
    other = OTHER_MARK[decimal]
    if not (fits.all() or rules.is_decimal_given) and all(map(NUMBER[other].fullmatch, bare)):
        decimal, fits = other, fits | True
        log.doubt(
            f"Column {name!r} was read with a decimal {MARK_NAMES[other]}, unlike the rest of "
            f"the table. If it holds codes, pass text=[{name!r}]."
        )
    written, bare = present[fits], bare[fits]
    values = pd.to_numeric(bare.map(lambda text: _ascii_number(text, decimal)))
    # A gap would turn whole numbers into floats, which hold only about 16 digits.
    is_long = values.dtype.kind in "iu" and len(values) < len(cells.texts) and values.max() > 2**53
    if is_long or _are_codes(bare):
        log.note(keep_digits)
        return None

    units = {spellings.unit_of(text) for text in written[written != bare]} - {""}
    if len(units) > 1 or ("%" in units and ((written == bare) & (values != 0)).any()):
        log.doubt(f"Column {name!r} stays text, because its units are mixed.")
        return None
    if not cells.may_drop(present[~fits], present, "numbers", any(decimal in t for t in bare)):
        return None
    if units:
        reading = "fractions, so 50% is 0.5" if "%" in units else f"amounts of {min(units)}"
        log.note(f"Column {name!r} was read as {reading}.")
    return values / 100 if "%" in units else values


def _are_codes(texts: pd.Series) -> bool:
    return all(map(str.isdigit, texts.to_numpy())) and any(map(CODE.fullmatch, texts.to_numpy()))


def _ascii_number(text: str, decimal: str) -> str:
    text = text.replace("." if decimal == "," else ",", "").replace(",", ".")
    return text.replace(" ", "").replace("'", "")
