"""Decide whether a column of text holds numbers, dates, booleans or labels."""

from collections.abc import Iterable

import pandas as pd

from treekit._names import case_twins, listed
from treekit.tables.advice import Option
from treekit.tables.cells import Cells, Conventions
from treekit.tables.dates import read_dates
from treekit.tables.log import Log
from treekit.tables.numbers import read_numbers
from treekit.tables.spellings import TOTAL, is_date, is_value


def interpreted(column: pd.Series, rules: Conventions, log: Log) -> pd.Series:
    cells = Cells(column, log)
    is_gap = cells.texts.isin(rules.missing_number)
    present = cells.texts[~is_gap]
    # Some rows from all through the column. If they are empty, any texts will do.
    some = cells.texts.iloc[cells.codes[:: len(cells.codes) // 300 + 1]].tolist()
    some = [text for text in some if text not in rules.missing_number] or list(present.iloc[:300])

    values = None
    if some and all(text.lower() in ("true", "false") for text in present.to_numpy()):
        values = (present.str.lower() == "true").astype("boolean" if is_gap.any() else bool)
    elif 2 * sum(map(is_date, some)) > len(some):
        values = read_dates(cells, present, rules.day_first)
    elif 3 * sum(map(is_value, some)) >= len(some):
        values = read_numbers(cells, present, rules)
    if values is None:
        is_gap = cells.texts.isin(rules.missing) if is_gap.any() else is_gap
        values = cells.texts.mask(is_gap).infer_objects()
        _check_labels(cells, cells.texts[~is_gap])
    note_missing(cells.name, cells.texts[is_gap], log)
    return cells.expand(values)


def typed(column: pd.Series) -> pd.Series:
    """A column of text as the numbers, dates or labels that it holds. An empty text is missing."""
    return interpreted(column, Conventions(missing=frozenset([""])), Log(""))


def _check_labels(cells: Cells, labels: pd.Series) -> None:
    log = cells.log
    if len(totals := labels[labels.map(TOTAL.fullmatch).notna()]):
        log.doubt(
            f"Column {cells.name!r} has {totals.iloc[0]!r} on {log.at(cells.lines_with(totals))}.",
            "If that marks a row of totals, leave it out with {}.",
            Option("skip_lines"),
        )
    is_free_text = len(labels) > max(20, min(1000, len(cells.codes) / 5))
    if not is_free_text and (twins := case_twins(labels)):
        lines = {twin: cells.lines_with(labels[labels == twin]) for twin in twins[:8]}
        rarest = min(lines, key=lambda twin: len(lines[twin]))
        log.doubt(
            f"Column {cells.name!r} has labels that differ only in case or by a full stop: "
            f"{listed(twins)} ({rarest!r} is on {log.at(lines[rarest])}). They were kept "
            "apart. If they mean the same, spell them alike."
        )


def note_missing(name: object, markers: Iterable[str], log: Log) -> None:
    if found := sorted(set(markers) - {""}):
        log.note(f"In {name!r}, {listed(found)} stood for a missing value.")
