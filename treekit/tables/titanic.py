"""Read someone's own copy of Kaggle's train.csv, however it was saved."""

import re
from pathlib import Path

import pandas as pd

from helpers.datasets import SEX, TEXT
from treekit._names import listed
from treekit.tables.log import Log
from treekit.tables.options import Options
from treekit.tables.reader import read_numbered, warn
from treekit.tables.spellings import MISSING

CODES = {"Survived": {"0": 0, "1": 1}, "Pclass": {"1": 1, "2": 2, "3": 3}, "Sex": SEX}


def read_titanic(path: str | Path, features: list[str]) -> pd.DataFrame:
    """Survived and the `features`, coded as in `helpers.load_titanic`, which calls this."""
    # Text stays as written, so that a ticket such as 0012 is not taken for a number.
    options = Options(path, ["Survived", *features], [name for name in features if name in TEXT])
    try:
        table, log = read_numbered(options)
    except ValueError as error:
        if not re.search("no 'Survived' column.*'pclass'", str(error), re.IGNORECASE):
            raise
        raise ValueError(
            f"{error} It looks like Kaggle's test.csv. Use train.csv, or leave out path to use "
            "the copy that comes with the book."
        ) from None
    coded = pd.DataFrame({name: _column(table, name, log) for name in options.required})
    warn(log, depth=3)  # through helpers._moved and load_titanic
    return coded


def _column(table: pd.DataFrame, name: str, log: Log) -> pd.Series:
    """One column, checked, and coded as the book codes it."""
    found = table[name]
    if name in TEXT:
        return found.mask(found.isin(MISSING)).reset_index(drop=True)
    if name in CODES:
        values = found.astype(str).str.lower().str.removesuffix(".0").map(CODES[name])
        wrong, expected = values.isna(), " or ".join(CODES[name])
    else:
        values = pd.to_numeric(found, errors="coerce")
        wrong, expected = found.notna() & ~(values.abs() < float("inf")), "a number"
    if wrong.any():
        line, cell = found.index[wrong][0], found[wrong].iloc[0]
        shown = "missing or unreadable" if pd.isna(cell) else listed([cell])
        raise log.error(line, f"{name} is {shown}; expected {expected}.")
    return values.reset_index(drop=True)
