"""The book's data sets. None needs the network."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd
from sklearn import datasets

from helpers._internal.arguments import name_list, require_feature

TITANIC = Path(__file__).parent / "data" / "titanic.csv"  # credited in data/README.md
BIKES = TITANIC.with_name("bike-day.csv")  # chapter 18 reads it as it comes, faults included
NUMBERS = ["PassengerId", "Pclass", "Age", "SibSp", "Parch", "Fare"]
TEXT = ["Name", "Ticket", "Cabin", "Embarked"]
CODES = {"Survived": {"0": 0, "1": 1}, "Sex": {"female": 0, "male": 1}}


def load_iris() -> tuple[pd.DataFrame, "pd.Series[int]"]:
    """Load Fisher's 150 irises.

    Returns
    -------
    X : DataFrame
        Four measurements, in cm.
    y : Series
        The species: 0 for setosa, 1 for versicolor and 2 for virginica.

    Examples
    --------
    >>> import helpers
    >>> X, y = helpers.load_iris()
    >>> X.shape
    (150, 4)
    """
    X, y = datasets.load_iris(return_X_y=True, as_frame=True)
    return X, y.rename("species")


def load_titanic(
    features: Iterable[str] = ("Pclass", "Sex", "Fare"), path: str | Path | None = None
) -> tuple[pd.DataFrame, "pd.Series[int]"]:
    """Load 891 passengers of the Titanic.

    Parameters
    ----------
    features : list of str, default=("Pclass", "Sex", "Fare")
        The columns to load. Sex is coded 0 for female and 1 for male. The others stay as they
        are, so Age has gaps, and Name, Ticket, Cabin and Embarked are text.
    path : str or Path, optional
        Your own copy of Kaggle's train.csv, as it was downloaded.

    Returns
    -------
    X : DataFrame
        The chosen columns.
    y : Series
        1 for a passenger who survived, and 0 for one who died.

    Examples
    --------
    >>> import helpers
    >>> X, y = helpers.load_titanic(["Sex", "Age"])
    >>> X.head(2)
       Sex   Age
    0    1  22.0
    1    0  38.0
    """
    features = [features] if isinstance(features, str) else list(features)
    if not features:
        raise ValueError("features is empty. Name at least one column, such as 'Sex'.")
    if "Survived" in features:
        raise ValueError("'Survived' is the target, y. Leave it out of features.")
    for feature in name_list(features, None, "features"):
        require_feature(feature, ["Sex", *NUMBERS, *TEXT])

    path = TITANIC if path is None else path
    try:
        table = pd.read_csv(path, dtype=str)
        columns = {name: _column(table, name) for name in ["Survived", *features]}
    except ValueError as error:
        raise ValueError(
            f"{path} is not Kaggle's train.csv as it was downloaded: {str(error).strip()}. Leave "
            "out path to use the book's copy, or read the file with treekit.read_table."
        ) from None
    return pd.DataFrame(columns)[features], columns["Survived"]


def _column(table: pd.DataFrame, name: str) -> pd.Series:
    if name not in table:
        raise ValueError(f"it has no column {name!r}")
    if name in TEXT:
        return table[name].str.strip()
    if name not in CODES:
        return pd.to_numeric(table[name])
    if wrong := set(table[name]) - set(CODES[name]):
        raise ValueError(f"{name} holds {wrong.pop()!r}, and not {' or '.join(CODES[name])}")
    return table[name].map(CODES[name])
