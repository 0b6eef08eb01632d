"""The book's two data sets. Neither needs the network."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from helpers._checks import name_list, require_feature
from helpers._reading import read_cells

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

    file = TITANIC if path is None else Path(path).expanduser()
    cells = read_cells(file)
    if "survived" not in cells and "pclass" in cells:
        raise ValueError(
            f"{file.name} has no 'Survived' column, so it looks like Kaggle's test.csv. "
            "Use train.csv, or leave out path to use the copy that comes with the book."
        )
    y = _column(cells, "Survived", file)
    return pd.DataFrame({name: _column(cells, name, file) for name in features}), y


def _column(cells: pd.DataFrame, name: str, file: Path) -> pd.Series:
    """One column, turned from text into what it stands for."""
    if name.lower() not in cells:
        raise ValueError(
            f"{file.name} has no {name!r} column. Its first line must name the columns of "
            f"Kaggle's train.csv, but it names {list(cells.columns[:12])}."
        )
    text = cells[name.lower()]
    if name in TEXT:
        return text.mask(text == "").rename(name).reset_index(drop=True)
    values: pd.Series
    if name in CODES:
        values = text.str.lower().str.replace(r"[.,]0+$", "", regex=True).map(CODES[name])
        wrong, expected = values.isna(), " or ".join(CODES[name])
    else:
        values = pd.to_numeric(text, errors="coerce")
        wrong = ~(values.abs() < float("inf")) & ~text.isin(["", "NA", "NaN"])
        expected = "a plain number with a decimal point (7.25), or an empty cell"
    if wrong.any():
        line, found = next(iter(text[wrong].items()))
        raise ValueError(f"{file.name}, line {line}: {name} is {found!r}; expected {expected}.")
    return values.rename(name).reset_index(drop=True)
