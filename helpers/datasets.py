"""The book's two data sets. Neither needs the network."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from helpers._checks import folded, listed, name_list, require_feature
from helpers.tables.layout import MissingColumnError
from helpers.tables.log import Log
from helpers.tables.options import Options
from helpers.tables.reader import read_numbered, warn
from helpers.tables.spellings import MISSING

TITANIC = Path(__file__).parent / "data" / "titanic.csv"  # credited in data/README.md
NUMBERS = ["PassengerId", "Pclass", "Age", "SibSp", "Parch", "Fare"]
TEXT = ["Name", "Ticket", "Cabin", "Embarked"]
CODES = {
    "Survived": {"0": 0, "1": 1},
    "Pclass": {"1": 1, "2": 2, "3": 3},
    "Sex": {"female": 0, "male": 1},
}


def load_iris() -> tuple[pd.DataFrame, "pd.Series[int]"]:
    """Fisher's 150 irises: four measurements in cm, and the species.

    The species are coded 0 for setosa, 1 for versicolor and 2 for virginica.
    """
    from sklearn import datasets

    X, y = datasets.load_iris(return_X_y=True, as_frame=True)
    return X, y.rename("species")


def load_titanic(
    features: Iterable[str] = ("Pclass", "Sex", "Fare"), path: str | Path | None = None
) -> tuple[pd.DataFrame, "pd.Series[int]"]:
    """Titanic passengers: the chosen columns, and whether each survived (1) or died (0).

    Sex is coded 0 for female and 1 for male. Other columns stay as they are, so Age has gaps
    and Name, Ticket, Cabin and Embarked are text. `path` is your own copy of Kaggle's train.csv.
    """
    features = [features] if isinstance(features, str) else list(features)
    if not features:
        raise ValueError("features is empty. Name at least one column, such as 'Sex'.")
    if "Survived" in features:
        raise ValueError("'Survived' is the target, y. Leave it out of features.")
    for feature in name_list(features, None, "features"):
        require_feature(feature, ["Sex", *NUMBERS, *TEXT])

    # Text stays as written, so that a ticket such as 0012 is not taken for a number.
    text = [name for name in features if name in TEXT]
    options = Options(required=["Survived", *features], text=text)
    try:
        table, log = read_numbered(TITANIC if path is None else path, options)
    except MissingColumnError as error:
        if error.name != "Survived" or "pclass" not in map(folded, error.header):
            raise
        raise ValueError(
            f"{error} It looks like Kaggle's test.csv. Use train.csv, or leave out path to use "
            "the copy that comes with the book."
        ) from None
    y = _column(table, "Survived", log)
    X = pd.DataFrame({name: _column(table, name, log) for name in features})
    warn(log)
    return X, y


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
