"""`treebook audit`."""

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
    assert '--groups "patient id"' in out and "(here: --numeric)" in out
    assert "fold 10 of 10 100%" in err
    page = (tmp_path / "visits-report.html").read_text(encoding="utf-8")
    assert "From visits.csv: " in page and "240 rows" in page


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
        (["--model", "mine.html"], "neither a saved model nor a class"),
        (["--model", "collections.Counter"], "must be a scikit-learn estimator"),
    ],
)
def test_a_mistake_gets_one_sentence_before_any_work(tmp_path, capsys, words, message):
    (tmp_path / "mine.html").write_text("mine", encoding="utf-8")
    assert run(*words) == 1
    error = capsys.readouterr().err
    assert error.startswith("treebook: ") and message in error
    assert [file.read_text(encoding="utf-8") for file in tmp_path.glob("*.html")] == ["mine"]
