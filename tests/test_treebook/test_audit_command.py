"""`treebook audit`."""

import html
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from treebook.cli import main
from treekit.auditing import forest


@pytest.fixture(autouse=True)
def visits(tmp_path, monkeypatch):
    rng, patient = np.random.default_rng(0), np.arange(240) // 6
    table = pd.DataFrame({"patient id": patient, "day": range(240), "dose": rng.normal(size=240)})
    table["score"] = (5 + table["dose"] + rng.normal(size=40)[patient]).round()
    table.to_csv(tmp_path / "visits.csv", sep=";", decimal=",", index=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(forest, "TREES", 5)


def run(*words):
    return main(["audit", "visits.csv", "--target", "score", *words])


def test_it_saves_a_page_shows_a_bar_and_says_which_flags_to_add(tmp_path, capsys):
    assert run() == 0
    out, err = capsys.readouterr()
    out = " ".join(out.split())
    assert '--groups "patient id"' in out and "--same-groups" in out and "=" not in out
    assert "240 rows and 4 columns, under the header on line 1" in out
    assert "fold 10 of 10 100%" in err
    page = (tmp_path / "visits-report.html").read_text(encoding="utf-8")
    assert "From visits.csv: " in page and "240 rows" in page
    assert "--groups" in page and "groups=" not in page


def test_the_answers_clear_the_questions(capsys):
    assert run("--same-groups", "--same-period", "--known", "dose") == 0
    assert "only you can say" not in capsys.readouterr().out


def test_columns_can_be_left_out_and_held_equal(capsys):
    assert (
        run("--without", "day", "--without", "patient id", "--holding", "day", "--real", "-9") == 0
    )
    assert "Among rows that are alike in 'day'" in " ".join(capsys.readouterr().out.split())
    page = Path("visits-report.html").read_text(encoding="utf-8")
    assert ">day</th>" not in page[page.index('"Families"') : page.index("How the table was read")]


def test_the_readers_remedies_are_flags_too(capsys):
    with Path("visits.csv").open("a", encoding="utf-8") as file:
        file.write("1;2;oops;4\n")
    assert run() == 0
    assert 'pass --text "dose".' in " ".join(capsys.readouterr().out.split())
    with Path("visits.csv").open("a", encoding="utf-8") as file:
        file.write("1;2;3;4;5\n")
    assert run() == 1
    assert "pass --skip-lines 243." in capsys.readouterr().err


def test_a_model_file_that_cannot_be_loaded_gets_its_real_cause(capsys):
    Path("model.pkl").write_bytes(b"cabsent_package\nModel\n.")
    assert run("--model", "model.pkl") == 1
    error = capsys.readouterr().err
    assert "No module named 'absent_package'" in error and "class" not in error


def test_a_name_that_looks_like_an_option_is_left_alone(tmp_path, capsys):
    table = pd.read_csv("visits.csv", sep=";", decimal=",")
    names = {"dose": "time=0", "patient id": "patient's groups=[1, 2]"}
    table.rename(columns=names).to_csv("visits.csv", index=False)
    assert run() == 0
    page = html.unescape((tmp_path / "visits-report.html").read_text(encoding="utf-8"))
    for text in page, " ".join(capsys.readouterr().out.split()):
        assert "where 'time=0' is" in text and "--time 0" not in text
        assert '''--groups "patient's groups=[1, 2]"''' in text


def test_an_unwritable_folder_is_refused_before_the_work(monkeypatch, capsys):
    def refuse(**_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("tempfile.TemporaryFile", refuse)
    assert run() == 1
    error = capsys.readouterr().err
    assert "cannot be written (Permission denied)" in error and "fold" not in error


@pytest.mark.parametrize("model", ["model.joblib", "sklearn.linear_model.LinearRegression"])
def test_the_options_reach_the_audit(tmp_path, model):
    joblib.dump(LinearRegression(), tmp_path / "model.joblib")
    options = ["--groups", "patient id", "--time", "day", "--features", "dose", "--numeric"]
    options += ["--max-rows", "200", "--random-state", "7", "--separator", ";", "--model", model]
    assert run("--out", "page.html", *options) == 0
    page = (tmp_path / "page.html").read_text(encoding="utf-8").replace("&#39;", "'")
    for words in "LinearRegression", "periods of 'day'", "each 'patient id'", "200 of 240", "was 7":
        assert words in page


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--target", "scor"], "Did you mean 'score'"),
        (["--out", "mine.html"], "is not a report"),
        (["--model", "mine.html"], "mine.html could not be loaded"),
        (["--model", "absent.joblib"], "is not a file, nor a class"),
        (["--no-numeric", "--target", "dose"], "pass --numeric, and"),
        (["--without", "does"], "Did you mean 'dose'"),
        (["--model", "collections.Counter"], "must be a scikit-learn estimator"),
    ],
)
def test_a_mistake_gets_one_sentence_before_any_work(tmp_path, capsys, words, message):
    (tmp_path / "mine.html").write_text("mine", encoding="utf-8")
    assert run(*words) == 1
    error = capsys.readouterr().err
    assert error.startswith("treebook: ") and message in error
    assert [file.read_text(encoding="utf-8") for file in tmp_path.glob("*.html")] == ["mine"]
