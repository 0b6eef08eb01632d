import hashlib

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal

from helpers import load_iris, load_titanic
from helpers.datasets import BIKES, TITANIC

CLEAN = "Survived,Pclass,Sex,Fare\n0,3,male,7.25\n1,1,female,71.5\n"


def test_iris():
    X, y = load_iris()
    assert X.shape == (150, 4)
    assert y.value_counts().to_dict() == {0: 50, 1: 50, 2: 50}


@pytest.mark.parametrize("file", [TITANIC, BIKES], ids=lambda file: file.name)
def test_a_data_file_is_the_credited_one(file):
    credit = (file.parent / "README.md").read_text(encoding="utf-8")
    assert hashlib.sha256(file.read_bytes()).hexdigest() in credit


def test_every_column_loads_as_pandas_reads_it_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    expected = pd.read_csv(TITANIC)
    expected["Sex"] = (expected["Sex"] == "male").astype("int64")
    expected["Name"] = expected["Name"].str.strip()
    survived = expected.pop("Survived")
    X, y = load_titanic(expected.columns)
    assert_frame_equal(X, expected)
    assert_series_equal(y, survived)
    assert list(load_titanic()[0]) == ["Pclass", "Sex", "Fare"]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", "\r\n\r\n").encode(),
    ],
)
def test_ways_of_saving_give_the_same_result(tmp_path, content):
    (tmp_path / "train.csv").write_bytes(content)
    X, y = load_titanic(path=tmp_path / "train.csv")
    assert X.to_numpy().tolist() == [[3, 1, 7.25], [1, 0, 71.5]]
    assert y.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"PassengerId,Pclass,Sex,Fare\n892,3,male,7.8\n", "no column 'Survived'"),
        (CLEAN.replace(",", ";").encode(), "no column 'Survived'"),
        (b"", "No columns"),
        (CLEAN.encode("utf-16"), "can't decode"),
        (CLEAN.replace("female", "F").encode(), "Sex holds 'F'"),
        (CLEAN.replace("0,3", ",3").encode(), "Survived holds nan"),
        (CLEAN.replace("7.25", "free").encode(), "free"),
        (CLEAN.replace("7.25", "7,25").encode(), "Survived holds"),
        (CLEAN.replace("71.5", "71,5").encode(), "line 3"),
    ],
)
def test_any_other_file_is_refused_with_the_cause(tmp_path, content, message):
    (tmp_path / "train.csv").write_bytes(content)
    with pytest.raises(ValueError, match=f"{message}.*treekit.read_table"):
        load_titanic(path=tmp_path / "train.csv")


def test_a_missing_file(tmp_path):
    with pytest.raises(FileNotFoundError, match="nowhere.csv"):
        load_titanic(path=tmp_path / "nowhere.csv")


@pytest.mark.parametrize(
    ("features", "message"),
    [
        (["fare"], "Did you mean 'Fare'"),
        (["Survived"], "target"),
        ([], "empty"),
        (["Sex", "Sex"], "repeats"),
    ],
)
def test_bad_features(features, message):
    with pytest.raises(ValueError, match=message):
        load_titanic(features)
