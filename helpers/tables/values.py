"""Turn one column of text into numbers, dates, booleans or labels."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from helpers._checks import listed
from helpers.tables import spellings
from helpers.tables.log import Log
from helpers.tables.spellings import NUMBER, TOTAL, YEAR_LAST, is_date, is_number, plain

MARK_NAMES = {".": "point", ",": "comma"}


@dataclass(frozen=True)
class Conventions:
    """How this file writes its values."""

    decimal: str = "."
    is_decimal_given: bool = False
    day_first: bool | None = None
    missing: frozenset[str] = spellings.MISSING
    missing_number: frozenset[str] = spellings.MISSING | spellings.MISSING_NUMBER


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
        other = "." if decimal == "," else ","
        log.doubt(
            f"In {listed(unclear)}, a number such as {example} can be read in two ways. It was "
            f"read as {_ascii_number(example, decimal)}. If that is wrong, pass decimal={other!r}."
        )
    return decimal


class Column:
    """A column as its different texts, so that each is looked at once."""

    def __init__(self, cells: pd.Series, log: Log) -> None:
        self.name, self.lines, self.log = cells.name, cells.index, log
        self.codes, texts = pd.factorize(cells.to_numpy(), use_na_sentinel=False)
        self.texts = pd.Series(
            [t.strip() if isinstance(t, str) else "" for t in texts], dtype=object
        )
        self.counts = np.bincount(self.codes)

    def as_written(self) -> pd.Series:
        return self._expand(self.texts.infer_objects())

    def interpreted(self, rules: Conventions) -> pd.Series:
        probe = self.texts.iloc[self.codes[:: len(self.codes) // 300 + 1]].tolist()
        probe = [t for t in probe if t not in rules.missing_number]
        probe = probe or [t for t in self.texts if t not in rules.missing_number][:300]
        values = None
        if probe and all(text.lower() in ("true", "false") for text in probe):
            values = self._booleans(rules)
        elif 2 * sum(map(is_date, probe)) > len(probe):
            values = self._dates(rules)
        elif 3 * sum(map(spellings.is_value, probe)) >= len(probe):
            values = self._numbers(rules)
        missing = rules.missing if values is None else rules.missing_number
        is_gap = self.texts.isin(missing)
        if values is None:
            values = self.texts.mask(is_gap).infer_objects()
            self._check_labels(self.texts[~is_gap])
        note_missing(self.name, self.texts[is_gap], self.log)
        return self._expand(values.reindex(self.texts.index))

    def _expand(self, values: pd.Series) -> pd.Series:
        return pd.Series(values.array.take(self.codes), index=self.lines, name=self.name)

    def _where(self, texts: pd.Series) -> str:
        return self.log.at(self.lines[np.isin(self.codes, texts.index)].tolist())

    def _share(self, texts: pd.Series) -> int:
        return int(self.counts[texts.index].sum())

    def _booleans(self, rules: Conventions) -> pd.Series | None:
        present = self.texts[~self.texts.isin(rules.missing_number)].str.lower()
        if not present.isin(["true", "false"]).all():
            return None
        return (present == "true").astype(bool if len(present) == len(self.texts) else "boolean")

    def _numbers(self, rules: Conventions) -> pd.Series | None:
        present = self.texts[~self.texts.isin(rules.missing_number)]
        bare = present.map(lambda text: text if text.isascii() and text.isdigit() else plain(text))
        decimal, other = rules.decimal, "." if rules.decimal == "," else ","
        fits = bare.map(NUMBER[decimal].fullmatch).notna()
        if not fits.all() and not rules.is_decimal_given:
            fits_other = bare.map(NUMBER[other].fullmatch).notna()
            if fits_other.all():
                decimal, fits = other, fits_other
                self.log.doubt(
                    f"Column {self.name!r} was read with a decimal {MARK_NAMES[other]}, unlike "
                    f"the rest of the table. If it holds codes, pass text=[{self.name!r}]."
                )
        numbers, bare = present[fits], bare[fits]
        if bare.map(str.isdigit).all() and any(
            len(text) > 18 or (len(text) > 1 and text[0] == "0") for text in bare
        ):
            self.log.note(f"Column {self.name!r} stays text, to keep every digit of its codes.")
            return None
        units = {spellings.units_of(text) for text in numbers[numbers != bare]} - {""}
        if len(units) > 1 or (
            "%" in units and (numbers == bare).any() and decimal in "".join(bare)
        ):
            self.log.doubt(f"Column {self.name!r} stays text, because its units are mixed.")
            return None
        is_measured = any(decimal in text for text in bare)
        if not self._may_drop(present[~fits], present, "numbers", is_measured):
            return None
        values = pd.to_numeric(bare.map(lambda text: _ascii_number(text, decimal)))
        if values.dtype.kind in "iu" and len(values) < len(self.texts) and values.max() > 2**53:
            self.log.note(f"Column {self.name!r} stays text, to keep every digit of its codes.")
            return None
        if units:
            reading = "fractions, so 50% is 0.5" if "%" in units else f"amounts of {min(units)}"
            self.log.note(f"Column {self.name!r} was read as {reading}.")
        return values / 100 if "%" in units else values

    def _dates(self, rules: Conventions) -> pd.Series | None:
        present = self.texts[~self.texts.isin(rules.missing_number)]
        parts = [match for match in map(YEAR_LAST.fullmatch, present) if match]
        day_first = rules.day_first
        if parts and day_first is None:
            is_day = [any(int(match[place]) > 12 for match in parts) for place in (1, 3)]
            day_first = is_day[0] or all(match[2] == "." for match in parts)
            if day_first == is_day[1]:
                self.log.doubt(
                    f"Column {self.name!r} stays text: in dates such as {parts[0][0]}, it is "
                    "unclear whether the day or the month is first. Pass day_first=True or False."
                )
                return None
            first = "day" if day_first else "month"
            self.log.note(f"Dates in {self.name!r} were read with the {first} first.")
        dates = pd.to_datetime(present, format="ISO8601", errors="coerce", utc=True)
        order = r"\4-\3-\1\5" if day_first else r"\4-\1-\3\5"
        rest = present[dates.isna()]
        rest = rest[rest.map(is_date).astype(bool)]
        if len(rest):
            rest = rest.map(
                lambda t: re.sub("[年月]", "-", YEAR_LAST.sub(order, t)).replace("日", "")
            )
            more = pd.to_datetime(rest, format="ISO8601", errors="coerce", utc=True)
            clock = rest[rest.str.endswith("M")]  # AM or PM
            more = more.combine_first(
                pd.to_datetime(clock, format="mixed", errors="coerce", utc=True)
            )
            dates = more.dt.as_unit("us").combine_first(dates.dt.as_unit("us"))
        if not self._may_drop(present[dates.isna()], present, "dates", True):
            return None
        if re.search(r":\d\d(\.\d+)?[-+]\d", present.iloc[0]):
            self.log.note(f"Times in {self.name!r} were converted to UTC.")
        return dates.dt.tz_localize(None).dt.as_unit("us")

    def _may_drop(self, odd: pd.Series, present: pd.Series, kind: str, is_measured: bool) -> bool:
        """Whether the cells that do not fit are few enough to be slips. Says so either way."""
        if odd.empty:
            return True
        count, total = self._share(odd), self._share(present)
        found = f"Column {self.name!r} holds {kind}, but has {listed(odd, limit=3)} on "
        if count <= max(1, total / 20) and 2 * count < total:
            self.log.doubt(
                f"{found}{self._where(odd)}, which was read as missing. To keep the column as "
                f"written, pass text=[{self.name!r}]."
            )
            return True
        if 2 * count <= total and (is_measured or odd.nunique() <= 2 or count <= total / 10):
            self.log.doubt(
                f"{found}{self._where(odd)}, so it stays text. If that stands for no value, "
                "name it in missing=."
            )
        else:
            self.log.note(f"Column {self.name!r} mixes {kind} and words, so it stays text.")
        return False

    def _check_labels(self, labels: pd.Series) -> None:
        short = labels[[len(label) < 14 for label in labels]]
        totals = short[[bool(TOTAL.fullmatch(label)) for label in short]]
        if len(totals):
            self.log.doubt(
                f"Column {self.name!r} has {totals.iloc[0]!r} on {self._where(totals)}. If that "
                "marks a row of totals, leave it out with skip_lines=."
            )
        if len(labels) <= max(20, min(1000, len(self.codes) / 5)) and (twins := case_twins(labels)):
            rarest = min(twins, key=lambda twin: self._share(labels[labels == twin]))
            self.log.doubt(
                f"Column {self.name!r} has labels that differ only in case: {listed(twins)} "
                f"({rarest!r} is on {self._where(labels[labels == rarest])}). They were kept "
                "apart. If they mean the same, spell them alike."
            )


def case_twins(labels: Iterable[str]) -> list[str]:
    """The labels that differ from another only in case."""
    alike: dict[str, list[str]] = {}
    for label in dict.fromkeys(labels):
        alike.setdefault(label.casefold(), []).append(label)
    return [label for group in alike.values() if len(group) > 1 for label in group]


def note_missing(name: object, markers: Iterable[str], log: Log) -> None:
    if found := sorted(set(markers) - {""}):
        log.note(f"In {name!r}, {listed(found)} stood for a missing value.")


def _ascii_number(text: str, decimal: str) -> str:
    text = text.replace("." if decimal == "," else ",", "").replace(",", ".")
    return text.replace(" ", "").replace("'", "")
