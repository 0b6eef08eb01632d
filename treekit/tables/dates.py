"""Read a column of dates."""

import re
import time
from itertools import filterfalse

import pandas as pd

from treekit.tables.advice import Option
from treekit.tables.cells import Cells
from treekit.tables.spellings import YEAR_LAST, is_date

JAPANESE = str.maketrans("年月", "--", "日")
ISO = re.compile(r"\d{4}-(?:0\d|1[0-2])-\d\d(?:[ T][\d:.]+)?")


def read_dates(cells: Cells, present: pd.Series, day_first: bool | None) -> pd.Series | None:
    """A date for each of the texts in `present`, or None if the column should stay text."""
    others = list(filterfalse(ISO.fullmatch, present.to_numpy()))
    parts = [match for match in map(YEAR_LAST.fullmatch, others) if match]
    short = [match[0] for match in parts if len(match[4]) == 2]  # any part could be the year
    if parts and day_first is None:
        is_day = [any(int(match[place]) > 12 for match in parts) for place in (1, 3)]
        day_first = is_day[0] or (not is_day[1] and all(match[2] == "." for match in parts))
        if short or day_first == is_day[1]:
            cells.log.doubt(
                f"Column {cells.name!r} stays text: in dates such as {[*short, parts[0][0]][0]}, "
                "it is unclear which part is the day or the month.",
                "If the year is last, pass {} or {}.",
                Option("day_first", True),
                Option("day_first", False),
            )
            return None
        first = "day" if day_first else "month"
        cells.log.note(f"Dates in {cells.name!r} were read with the {first} first.")

    month, day = (3, 1) if day_first else (1, 3)
    ordered = {text: text.translate(JAPANESE) for text in others}
    ordered |= {m[0]: f"{_year(m[4])}-{m[month]}-{m[day]}{m[5]}" for m in parts}
    # The rest is blanked, since pandas would also take a bare year, or the word "now".
    ordered = {text: new if is_date(new) else "" for text, new in ordered.items()}
    texts = present.map(ordered).fillna(present) if others else present
    dates = pd.to_datetime(texts, format="mixed", errors="coerce", utc=True, cache=False)
    if not cells.may_drop(present[dates.isna()], present, "dates", is_measured=True):
        return None
    if short:
        cells.log.doubt(
            f"Years of two digits in {cells.name!r} were taken to lie from 1969 to 2068.",
            "If some are earlier, write them in full.",
        )
    if re.search(r":\d\d(\.\d+)?[-+]\d", present.iloc[0]):
        cells.log.note(f"Times in {cells.name!r} were converted to UTC.")
    return dates.dt.tz_localize(None).dt.as_unit("us")


def _year(digits: str) -> str:
    return digits if len(digits) == 4 else str(time.strptime(digits, "%y").tm_year)
