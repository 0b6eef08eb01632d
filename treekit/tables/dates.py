"""Read a column of dates."""

import re

import numpy as np
import pandas as pd

from treekit.tables.cells import Cells
from treekit.tables.spellings import NAMED_MONTH, YEAR_FIRST, YEAR_LAST

JAPANESE = str.maketrans("年月", "--", "日")


def read_dates(cells: Cells, present: pd.Series, day_first: bool | None) -> pd.Series | None:
    """A date for each of the texts in `present`, or None if the column should stay text."""
    dates = _parse(present, "ISO8601")
    # pandas would also take a bare year, or the word "now".
    is_left = dates.isna() | (np.fromiter(map(len, present.to_numpy()), int) < 8)
    if is_left.any():
        others = _other_dates(cells, present[is_left], day_first)
        if others is None:
            return None
        dates = dates.mask(is_left, others.reindex(dates.index))
    if not cells.may_drop(present[dates.isna()], present, "dates", is_measured=True):
        return None
    if re.search(r":\d\d(\.\d+)?[-+]\d", present.iloc[0]):
        cells.log.note(f"Times in {cells.name!r} were converted to UTC.")
    return dates


def _other_dates(cells: Cells, texts: pd.Series, day_first: bool | None) -> pd.Series | None:
    parts = [match for match in map(YEAR_LAST.fullmatch, texts.tolist()) if match]
    if parts and day_first is None:
        is_day = [any(int(match[place]) > 12 for match in parts) for place in (1, 3)]
        day_first = is_day[0] or (not is_day[1] and all(match[2] == "." for match in parts))
        if day_first == is_day[1]:
            cells.log.doubt(
                f"Column {cells.name!r} stays text: in dates such as {parts[0][0]}, it is "
                "unclear whether the day or the month is first. Pass day_first=True or False."
            )
            return None
        first = "day" if day_first else "month"
        cells.log.note(f"Dates in {cells.name!r} were read with the {first} first.")

    month, day = (3, 1) if day_first else (1, 3)
    in_order = {m[0]: f"{m[4]}-{m[month]}-{m[day]}{m[5]}" for m in parts}

    def year_first(text: str) -> str:
        if text in in_order:
            return in_order[text]
        is_date = YEAR_FIRST.fullmatch(text) or NAMED_MONTH.fullmatch(text)
        return text.translate(JAPANESE) if is_date else ""

    texts = texts.map(year_first)
    dates = _parse(texts, "ISO8601")
    worded = texts[dates.isna() & texts.map(lambda text: text.lower().islower())]  # May, or PM
    return dates.fillna(_parse(worded, "mixed"))


def _parse(texts: pd.Series, form: str) -> pd.Series:
    dates = pd.to_datetime(texts, format=form, errors="coerce", utc=True, cache=False)
    return dates.dt.tz_localize(None).dt.as_unit("us")
