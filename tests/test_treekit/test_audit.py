"""`audit`'s scores, verdicts, warnings and refusals."""

import datetime

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.inspection import permutation_importance
from sklearn.metrics import balanced_accuracy_score

from helpers import held_out_importance
from helpers.datasets import TITANIC
from treekit import audit, read_table
from treekit.auditing import measure

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def few_trees(monkeypatch):
    """For tests that are not about how well the forest does."""
    monkeypatch.setattr(measure, "TREES", 8)


def simulated(rows=300, seed=0):
    """Only `signal` bears on y."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"signal": rng.normal(size=rows), "noise": rng.normal(size=rows)})
    return table.assign(y=table["signal"] + rng.normal(scale=0.7, size=rows) > 0)


def said(report, *parts):
    return [w for w in report.warnings if all(part in w for part in parts)]


def test_titanic():
    table = read_table(TITANIC)
    before = table.copy()
    report = audit(table, "survived")
    assert_frame_equal(table, before)
    scores = report.table
    assert set(scores.index) == set(table) - {"Survived"}
    assert (scores.index[0], scores.loc["Sex", "verdict"]) == ("Sex", "supported")
    assert scores.loc["PassengerId", "verdict"] != "supported"
    assert scores["impurity"].sum() == pytest.approx(1)
    assert (scores.filter(like="_se") > 0).all(axis=None)
    assert said(report, "'PassengerId', 'Name'", "like an ID", "chapter 7")
    assert said(report, "groups='Ticket'", "chapter 8")
    assert len(report.warnings) == 2


def test_at_most_one_in_twenty_columns_of_pure_noise_is_supported():
    verdicts, warned = [], 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        table = pd.DataFrame({f"{n} values": rng.integers(n, size=120) for n in (2, 4, 20)})
        table = table.assign(x=rng.normal(size=120), text=rng.choice(list("abcdef"), 120))
        report = audit(table.assign(y=rng.integers(2, size=120)), "y")
        verdicts += list(report.table["verdict"])
        warned += len(said(report, "'y'", "no better than guessing", "chapter 8"))
    assert verdicts.count("supported") <= 0.05 * len(verdicts)
    assert warned >= 34


def test_a_fold_agrees_with_scikit_learn_and_the_books_functions(few_trees):
    table = simulated(2000)
    X, y = table[["signal", "noise"]].to_numpy(np.float32), table["y"].to_numpy(int)
    even = np.concatenate([np.flatnonzero(y == label)[:900] for label in (0, 1)])
    X, y = X[even], y[even]
    training, held = np.arange(0, 1800, 2), np.arange(1, 1800, 2)
    fold = measure.score_fold(X, y, (training, held), 2, [[0], [1]], np.random.default_rng(0))
    forest = measure.fit_forest(X, y, training, np.random.default_rng(0))
    score = balanced_accuracy_score(y[held], forest.predict(X[held]))
    assert fold.lead == pytest.approx(score - 0.5, abs=0.003)  # ties may fall either way
    assert fold.impurity == pytest.approx(forest.feature_importances_)
    assert fold.held_out == pytest.approx(held_out_importance(forest, X[held], y[held]))
    theirs = permutation_importance(
        forest, X[held], y[held], scoring="neg_brier_score", n_repeats=20, random_state=0
    )
    # With two classes, scikit-learn counts the error of only one.
    assert fold.permutation == pytest.approx(2 * theirs.importances_mean, abs=0.04)


@pytest.mark.parametrize(
    ("held_out", "permutation", "lead", "verdict"),
    [
        (3.1, 3.1, 2.1, "supported"),
        (9, 9, 1.9, "unclear"),
        (9, 2.9, 9, "unclear"),
        (2.9, 9, 9, "unclear"),
        (0, 2.1, 9, "unclear"),
        (1.9, 1.9, 9, "no evidence"),
    ],
)
def test_the_rule(held_out, permutation, lead, verdict):
    # Two folds, one above each mean and one below, give a standard error of 1.
    folds = [
        measure.Fold(0, lead + d, np.ones(1), np.array([held_out + d]), np.array([permutation + d]))
        for d in (-1, 1)
    ]
    assert measure.summarise(folds, pd.Index(["x"]))["verdict"].item() == verdict


@pytest.mark.usefixtures("few_trees")
class TestInput:
    def test_it_is_seeded_and_a_clean_table_has_no_warnings(self, capsys):
        first, again = audit(simulated(), "y"), audit(simulated(), "y")
        assert first._repr_html_() == again._repr_html_()
        assert not first.table.equals(audit(simulated(), "y", random_state=1).table)
        assert first.warnings == []
        assert capsys.readouterr() == ("", "")

    @pytest.mark.parametrize(
        "disguise",
        [
            lambda x: x > 0,
            lambda x: (x > 0).astype("boolean").mask(x.abs() < 0.1),
            lambda x: x.round().astype("Int64").mask(x.abs() < 0.1),
            lambda x: x.map(lambda v: "yes" if v > 0.3 else None if v < -0.3 else 7),
            lambda x: pd.cut(x, 6),
            lambda x: x.round(2).astype(str),
            lambda x: x.where(x > 0).mask(x > 0, 1),
            lambda x: (x * 1e300).mask(x > 1, np.inf),
            lambda x: pd.Timestamp("2024-01-01", tz="Asia/Tokyo") + pd.to_timedelta(x, "min"),
            lambda x: x.map(lambda v: datetime.date(2024, 6, 1) + datetime.timedelta(int(50 * v))),
            lambda x: pd.to_timedelta(x, "D"),
            lambda x: x.map(lambda v: [v > 0]),
        ],
    )
    def test_a_signal_is_found_and_drawn_in_any_kind_of_column(self, disguise):
        table = simulated().set_axis(np.arange(300) // 2)  # an index that repeats
        table["signal"] = disguise(table["signal"]).array
        before = table.copy()
        report = audit(table, "y")
        assert list(report.table.index) == ["signal", "noise"]
        assert report.table.loc["signal", "verdict"] == "supported"
        assert not said(report, "like an ID")
        assert 'alt="signal: the chance' in report._repr_html_()
        assert_frame_equal(table, before)

    def test_a_rare_class_that_accuracy_would_hide(self):
        table = simulated(2000)
        chance = np.where(table["signal"] > 1, 0.2, 0.005)
        report = audit(table.assign(y=np.random.default_rng(1).random(2000) < chance), "y")
        assert report.table.loc["signal", "verdict"] == "supported"
        assert not said(report, "no better")

    def test_a_handful_of_rows_can_have_leaves_of_their_own(self):
        table = simulated().assign(y=lambda t: t["signal"].rank() > 292)
        assert not said(audit(table, "y"), "no better")

    def test_names_need_not_be_text_or_in_the_right_case(self):
        table = simulated().set_axis([0, ("a", 1), "Y"], axis="columns").assign(Other=1.0)
        assert list(audit(table, " y", [0, ("a", 1), "other"]).table.index)[0] == 0

    def test_groups_stop_the_forest_from_recognising_a_person(self):
        rng = np.random.default_rng(0)
        people = pd.DataFrame({"height": rng.normal(size=80), "y": rng.integers(2, size=80)})
        visits = people.loc[people.index.repeat(8)].rename_axis("person").reset_index()
        apart = audit(visits, "y", ["height"])
        assert apart.table.loc["height", "verdict"] == "supported"
        together = audit(visits, "y", groups="Person")
        assert together.table["verdict"].to_dict() != {"height": "supported"}
        assert list(together.table.index) == ["height"]

    @pytest.mark.parametrize("count", [3, 12, 100])
    def test_no_group_is_on_both_sides(self, count):
        groups, y = np.arange(300) % count, simulated()["y"].to_numpy(int)
        parts = measure.partitions(y, groups, 0)
        assert sorted(np.concatenate([held for _, held in parts])) == list(range(300))
        assert not any(set(groups[a]) & set(groups[b]) for a, b in parts)

    def test_a_column_that_is_constant_within_groups_is_not_dismissed(self):
        site = np.arange(400) % 10
        y = np.random.default_rng(0).random(400) < np.where(site % 2, 0.9, 0.1)
        table = pd.DataFrame({"site": site, "coastal": site % 2, "y": y})
        report = audit(table, "y", groups="site")
        assert report.table["permutation"].item() > 0.3
        assert said(report, "'site' has only 10 groups")

    def test_a_long_table_is_sampled_and_shows_progress(self, capsys):
        report = audit(simulated(9000), "y", max_rows=3000)
        assert said(report, "sample of 3,000 of the 9,000 rows")
        assert "on 3,000 of 9,000 rows" in report._repr_html_()
        assert "fold 10 of 10" in capsys.readouterr().err

    @pytest.mark.parametrize("labels", [[0] * 5 + [1] * 5, [0] * 29 + [1], [0, 1, 2] * 4])
    def test_a_tiny_class_gets_a_warning_and_no_crash(self, labels):
        report = audit(simulated(len(labels)).assign(y=labels), "y")
        assert said(report, "Class 1 of 'y'", "too few rows")
        assert report.table.notna().all(axis=None)


@pytest.mark.parametrize(
    ("change", "parts"),
    [
        ({"n": lambda t: t.index[::-1]}, ["'n' looks like an ID", "chapter 7"]),
        ({"n": lambda t: t.index.map("c{}".format)}, ["'n' looks like an ID"]),
        ({"userId": lambda t: t.index * 7919 % 10007}, ["'userId' looks like an ID"]),
        ({"boat": lambda t: (t.index % 9).where(t.y)}, ["'boat' may give the target away"]),
        ({"body": lambda t: t.noise.where(t.y & (t.index % 3 == 0)) ** 2}, ["'body'", "filled in"]),
        ({"cube": lambda t: -(t.signal**3)}, ["'signal' and 'cube' are near-copies", "chapter 9"]),
        (
            {"a": lambda t: t.index % 4, "b": lambda t: np.array(list("xwzy"))[t.index % 4]},
            ["'a' and 'b' are near-copies"],
        ),
        ({"same": 1, "none": np.nan}, ["Left out", "'same' and 'none'"]),
        ({"y": lambda t: t.y.astype(float).mask(t.index < 7)}, ["'y' is missing: 7"]),
        ({"y": lambda t: t.y.astype(int).mask(t.index < 2, 9)}, ["Rows left out", "2, in 9"]),
        ({"y": lambda t: np.where(t.y, "Yes", np.where(t.index % 2, "no", "No"))}, ["in case"]),
        ({"x": lambda t: np.where(t.index % 2, "m", "M")}, ["'x'", "in case"]),
        ({"noise": lambda t: t.noise.astype(str).mask(t.index == 3, "?")}, ["'noise'", "'?'"]),
    ],
)
def test_each_pitfall_has_one_warning_that_names_its_columns(few_trees, change, parts):
    table = simulated().assign(**change)
    report = audit(table, "y")
    assert len(said(report, *parts)) == 1
    assert all(" See chapter" in warning for warning in report.warnings)
    assert set(report.table.index) == set(table) - {"y"}


def test_repeated_rows_are_reported(few_trees):
    assert said(audit(pd.concat([simulated()] * 2), "y"), "300 rows repeat")


def test_the_readers_warnings_reach_the_report(few_trees, tmp_path):
    text = simulated().to_csv(index=False) + "oops,1.5,True\n"
    (tmp_path / "table.csv").write_text(text, encoding="utf-8", newline="")
    with pytest.warns(UserWarning):
        table = read_table(tmp_path / "table.csv")
    assert said(audit(table, "y"), "'signal'", "'oops' on line 302")


@pytest.mark.parametrize(
    ("table", "arguments", "error", "message"),
    [
        (simulated(), {"target": "signl"}, ValueError, "Did you mean 'signal'"),
        (simulated(), {"target": "noise"}, ValueError, "'noise' looks continuous"),
        (simulated().assign(y=np.arange(300) % 40), {}, ValueError, "continuous"),
        (simulated().assign(y=lambda t: t.index.map(str)), {}, ValueError, "like an ID"),
        (simulated().assign(y="a"), {}, ValueError, "only one class, 'a'"),
        (simulated().assign(y=None), {}, ValueError, "no values"),
        (simulated(0), {}, ValueError, "no values"),
        (simulated(8), {}, ValueError, "Only 8 rows"),
        (simulated()[["y"]], {}, ValueError, "no features"),
        (simulated().assign(signal=1, noise=2), {}, ValueError, "Nothing varies"),
        (simulated()[["y", "noise", "noise"]], {}, ValueError, "repeats 'noise'"),
        (simulated(), {"features": ["noise", "Y"]}, ValueError, "is the target"),
        (simulated(), {"features": ["nois"]}, ValueError, "Did you mean 'noise'"),
        (simulated().assign(g=1), {"groups": "g"}, ValueError, "three groups"),
        (simulated(), {"groups": np.arange(300)}, TypeError, "name of one column"),
        (simulated(), {"max_rows": None}, ValueError, "max_rows must be a whole number"),
        ("table.csv", {}, TypeError, "read_table"),
    ],
)
def test_bad_input(table, arguments, error, message):
    with pytest.raises(error, match=message):
        audit(table, **{"target": "y"} | arguments)
