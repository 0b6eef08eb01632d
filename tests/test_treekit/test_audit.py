"""`audit`'s scores, verdicts, warnings and refusals."""

import datetime
import re

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy import stats
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.inspection import permutation_importance
from sklearn.metrics import roc_auc_score, root_mean_squared_error

from helpers import held_out_importance
from helpers.datasets import TITANIC
from treekit import audit, read_table
from treekit.auditing import forest, measure, performance, verdicts
from treekit.auditing.families import relations
from treekit.auditing.folds import partitions
from treekit.auditing.prepare import find_columns, prepare

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def few_trees(monkeypatch):
    """For tests that are not about how well the forest does."""
    monkeypatch.setattr(forest, "TREES", 8)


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
    assert said(report, "'PassengerId', 'Name'", "like an ID")
    assert said(report, 'groups="Ticket"')
    assert said(report, "'Cabin' is text with numbers in it")
    assert list(report.families.index[:2]) == ["Sex", "Pclass"]
    rates = table.groupby("Sex")["Survived"].mean()
    assert report.size("sex", "male", "female", holding=["Pclass"])["alone"] == pytest.approx(
        np.ptp(rates)
    )


def test_pure_noise_is_not_supported(few_trees):
    """benchmarks/auditing.py measures the rates, on many more tables."""
    found, warned = [], 0
    for seed in range(8):
        rng = np.random.default_rng(seed)
        table = pd.DataFrame({f"{n} values": rng.integers(n, size=120) for n in (2, 4, 20)})
        table = table.assign(x=rng.normal(size=120), text=rng.choice(list("abcdef"), 120))
        report = audit(table.assign(y=rng.integers(2 if seed % 2 else 99, size=120)), "y")
        found += list(report.table["verdict"])
        if said(report, "'y'", "no better than guessing"):
            warned += 1
            assert report.summary == ["No column has been shown to predict 'y'."]
    assert found.count("supported") <= 0.05 * len(found) and warned >= 6


def problem_of(table, **options):
    columns = find_columns(table, "y", None, options.get("groups"), options.get("time"))
    return prepare(table, columns, None, 20_000, np.random.default_rng(0))


@pytest.mark.parametrize("numeric", [False, True])
def test_a_fold_agrees_with_scikit_learn_and_the_books_functions(few_trees, numeric):
    table = simulated(2000)
    table = table.groupby("y").head(900).sort_values("y", kind="stable")  # equally common classes
    if numeric:
        table["y"] = 5000 + 100 * (table["signal"] + table["y"])
    problem, rng = problem_of(table), np.random.default_rng(0)
    training, held = parts = np.arange(0, 1800, 2), np.arange(1, 1800, 2)
    fitted, related = forest.Forest(problem).fit(training, 0), relations(problem, rng, float)
    weights = measure.row_weights(problem, [parts])
    fold = measure.score_fold(problem, related, fitted, parts, weights, rng, float)

    X, y = problem.X, problem.y
    kind = RandomForestRegressor if numeric else RandomForestClassifier
    theirs = kind(8, min_samples_leaf=5, max_features=1, random_state=0)
    theirs.fit(X[training], y[training])
    assert fold.scores["impurity"] == pytest.approx(theirs.feature_importances_, abs=1e-3)
    held_out = held_out_importance(theirs, X[held], y[held])
    assert fold.scores["held_out"] == pytest.approx(held_out, abs=held_out.max() / 200)
    scoring = "neg_root_mean_squared_error" if numeric else "neg_brier_score"
    falls = permutation_importance(theirs, X[held], y[held], scoring=scoring, random_state=0)
    falls = falls.importances_mean
    assert fold.scores["permutation"] == pytest.approx(falls, abs=falls.max() / 12)
    if numeric:
        error = root_mean_squared_error(y[held], theirs.predict(X[held]))
        assert performance.errors(problem, [fold])[0] == pytest.approx(error, rel=0.01)
    else:
        area = roc_auc_score(y[held], theirs.predict_proba(X[held])[:, 1])
        assert performance.auc(problem, [fold]) == pytest.approx(area, abs=1e-4)


def judged(folds, voters):
    problem = problem_of(simulated()[["signal", "y"]])
    return verdicts.judge(problem, folds, [[0]], voters)[0].iloc[0]


def folds_with(lead, count=10, **scores):
    """Folds whose means are as given, and whose corrected standard errors are all 1."""
    offsets = np.arange(count) - (count - 1) / 2
    offsets /= offsets.std(ddof=1) * np.sqrt(1 / count + 1 / (count - 1))
    rows = np.arange(count - 1), np.arange(1)
    return [
        measure.Fold(
            *rows,
            np.array([1 / (count - 1)]),
            None,
            None,
            lead + d,
            {k: [v + d] for k, v in scores.items()},
            [scores["permutation"] + d],
        )
        for d in offsets
    ]


@pytest.mark.parametrize(
    ("held_out", "permutation", "conditional", "lead", "verdict", "adds"),
    [
        (2.1, 2.1, 2.1, 1.6, "supported", "supported"),
        (4, 1.6, 1.9, 9, "supported", "unclear"),
        (9, 1.4, 9, 9, "unclear", "unclear"),
        (9, 9, 1.4, 9, "supported", "no evidence"),
        (9, 9, 9, 1.4, "unclear", "unclear"),
        (9, -0.1, 9, 9, "unclear", "unclear"),
        (1, 2.9, 9, 9, "unclear", "unclear"),
        (0, 1.6, 0, 9, "unclear", "no evidence"),
        (1.4, 1.4, 9, 9, "no evidence", "no evidence"),
    ],
)
def test_the_rule(held_out, permutation, conditional, lead, verdict, adds):
    folds = folds_with(lead, held_out=held_out, permutation=permutation, conditional=conditional)
    row = judged(folds, ["held_out", "permutation"])
    assert (row["verdict"], row["adds"]) == (verdict, adds)
    assert row["permutation_se"] == pytest.approx(1)


@pytest.mark.parametrize(
    ("options", "of_rows", "of_shops"),
    [({}, 1 / 9, 1 / 9), ({"time": "day"}, 0, 0), ({"time": "day", "groups": "shop"}, 0, 1 / 2)],
)
def test_an_error_allows_for_what_the_folds_share(few_trees, options, of_rows, of_shops):
    table = simulated(1200).assign(day=lambda t: t.index // 12, shop=lambda t: t.index % 12)
    table["area"] = table["shop"] * 7 % 12
    report = audit(table, "y", ["signal", "area"], same_groups=True, **options)
    runs = [fold.scores["permutation"] for fold in report._trial.folds]
    plain, found = stats.sem(runs), report.table.loc[["signal", "area"], "permutation_se"]
    assert list(found) == pytest.approx(plain * np.sqrt(1 + 10 * np.r_[of_rows, of_shops]), 0.05)


def test_few_folds_raise_the_line():
    folds = folds_with(9, count=3, permutation=3, conditional=3)
    assert judged(folds, ["permutation"])["verdict"] == "unclear"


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
    def test_a_signal_is_found_and_counted_in_any_kind_of_column(self, disguise):
        table = simulated().set_axis(np.arange(300) // 2)  # an index that repeats
        table["signal"] = disguise(table["signal"]).array
        before = table.copy()
        report = audit(table, "y")
        assert list(report.table.index) == ["signal", "noise"]
        assert report.table.loc["signal", "verdict"] == "supported"
        assert not said(report, "like an ID")
        assert re.match(
            r"'y' is (True|False) in [\d.]+% of the \d+ rows where 'signal' ", report.summary[1]
        )
        assert "Counts by signal" in report._repr_html_()
        assert_frame_equal(table, before)

    def test_a_rare_class_that_accuracy_would_hide(self):
        table = simulated(2000)
        chance = np.where(table["signal"] > 1, 0.2, 0.005)
        report = audit(table.assign(y=np.random.default_rng(1).random(2000) < chance), "y")
        assert report.table.loc["signal", "verdict"] == "supported"
        assert not said(report, "no better")
        assert said(report, "is rare", "of 2,000 rows")
        text = " ".join(repr(report).split())
        assert re.search(r"AUC is 0\.[89]\d.* is rare, with \d\d of 2,000 rows", text)
        assert re.search(r"odds that 'y' is True by less than about 2\.\d", text)
        assert not re.search(r"± 0(\.0*)?<", report._repr_html_())

    def test_a_handful_of_rows_can_have_leaves_of_their_own(self):
        table = simulated().assign(y=lambda t: t["signal"].rank() > 292)
        assert not said(audit(table, "y"), "no better")

    def test_names_need_not_be_text_or_in_the_right_case(self):
        table = simulated().set_axis([0, ("a", 1), "Y"], axis="columns").assign(Other=1.0)
        assert list(audit(table, " y", [0, ("a", 1), "other"]).table.index)[0] == 0

    @pytest.mark.parametrize("count", [3, 12, 100])
    def test_no_group_is_on_both_sides(self, count):
        groups = np.arange(300) % count
        parts = partitions(problem_of(simulated().assign(g=groups), groups="g"), 0)
        assert sorted(np.concatenate([held for _, held in parts])) == list(range(300))
        assert not any(set(groups[a]) & set(groups[b]) for a, b in parts)

    def test_a_column_that_is_constant_within_groups_is_not_dismissed(self):
        site = np.arange(400) % 10
        y = np.random.default_rng(0).random(400) < np.where(site % 2, 0.9, 0.1)
        table = pd.DataFrame({"site": site, "coastal": site % 2, "y": y})
        report = audit(table, "y", groups="site")
        assert report.table["permutation"].item() > 0.15
        assert said(report, "'site' has only 10 groups")

    def test_a_long_table_is_sampled_and_shows_progress(self, capsys):
        report = audit(simulated(9000), "y", max_rows=3000)
        assert said(report, "sample of 3,000 of the 9,000 rows")
        assert "3,000 of 9,000 rows" in report._repr_html_()
        assert re.search(r"fold 2 of 10.* about \d\d:\d\d left", capsys.readouterr().err)

    @pytest.mark.parametrize("labels", [[0] * 5 + [1] * 5, [0] * 29 + [1], [0, 1, 2] * 4])
    def test_a_tiny_class_gets_a_warning_and_no_crash(self, labels):
        report = audit(simulated(len(labels)).assign(y=labels), "y", numeric=False)
        assert said(report, "classes of 'y'", "too few rows")
        assert report.table.notna().all(axis=None)


@pytest.mark.parametrize(
    ("change", "parts"),
    [
        ({"n": lambda t: t.index[::-1]}, ["'n' looks like an ID"]),
        ({"n": lambda t: t.index.map("c{}".format)}, ["'n' looks like an ID"]),
        ({"n": lambda t: 10**8 + t.index * 7919 % 10007}, ["'n' looks like an ID"]),
        ({"boat": lambda t: (t.index % 9).where(t.y)}, ["'boat' may give 'y' away"]),
        ({"body": lambda t: t.noise.where(t.y & (t.index % 3 == 0)) ** 2}, ["'body'", "filled in"]),
        ({"y": lambda t: t.signal, "bill": lambda t: t.y.round(1)}, ["'bill' may give", "R²"]),
        ({"y": lambda t: t.signal.mask(t.index == 9, 500)}, ["most extreme 1%"]),
        ({"y": lambda t: t.signal.mask(t.index == 9, np.inf)}, ["'y' is infinite: 1"]),
        ({"same": 1, "none": np.nan}, ["Left out", "'same' and 'none'"]),
        ({"y": lambda t: t.y.astype(float).mask(t.index < 7)}, ["'y' is missing: 7"]),
        ({"y": lambda t: t.y.astype(str).mask(t.index < 2, "?!")}, ["Rows left out", "2 ('?!')"]),
        ({"y": lambda t: t.signal - 2 * t.noise}, ["'signal' and 'noise' give 'y' away"]),
        ({"x": lambda t: t.index.map("R2.{0}.{0}".format)}, ["'x' is text", "amounts or dates"]),
        ({"x": lambda t: [f"{n} {'km' if n % 2 else 'm'}" for n in t.index]}, ["'x'", "as labels"]),
        ({"y": lambda t: np.where(t.y, "Yes", np.where(t.index % 2, "no", "No"))}, ["in case"]),
        ({"x": lambda t: np.where(t.index % 2, "m", "M")}, ["'x'", "in case"]),
        ({"noise": lambda t: t.noise.astype(str).mask(t.index == 3, "?")}, ["'noise'", "'?'"]),
    ],
)
def test_each_pitfall_has_one_warning_that_names_its_columns(few_trees, change, parts):
    table = simulated().assign(**change)
    report = audit(table, "y")
    assert len(said(report, *parts)) == 1
    assert not said(report, "chapter")
    assert set(report.table.index) == set(table) - {"y"}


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
        (simulated(), {"target": "noise", "numeric": False}, ValueError, "numeric=True"),
        (simulated().assign(y=["a", "b"] * 150), {"numeric": True}, ValueError, "as numbers"),
        (simulated(), {"numeric": "yes"}, TypeError, "True, False or None"),
        (simulated().assign(y=lambda t: t.index.map("n{}".format)), {}, ValueError, "like an ID"),
        (simulated().assign(y="a"), {}, ValueError, "only one class, 'a'"),
        (simulated().assign(y=None), {}, ValueError, "no values"),
        (simulated(0), {}, ValueError, "no values"),
        (simulated(8), {}, ValueError, "Only 8 rows"),
        (simulated()[["y"]], {}, ValueError, "No features"),
        (simulated().assign(signal=1, noise=2), {}, ValueError, "Nothing varies"),
        (simulated()[["y", "noise", "noise"]], {}, ValueError, "repeats 'noise'"),
        (simulated(), {"features": ["noise", "Y"]}, ValueError, "is the target"),
        (simulated(), {"features": ["nois"]}, ValueError, "Did you mean 'noise'"),
        (simulated().assign(g=1), {"groups": "g"}, ValueError, "three groups"),
        (simulated(), {"groups": np.arange(300)}, TypeError, "name of one column"),
        (simulated(), {"max_rows": None}, ValueError, "max_rows must be a whole number"),
        (simulated(), {"holding": ["y"]}, ValueError, "is the target"),
        (simulated(), {"without": ["nois"]}, ValueError, "Did you mean 'noise'"),
        (simulated(), {"without": ["noise", "signal"]}, ValueError, "No features are left"),
        (simulated(), {"real": ["noise"]}, TypeError, "list of numbers"),
        ("table.csv", {}, TypeError, "read_table"),
    ],
)
def test_bad_input(table, arguments, error, message):
    with pytest.raises(error, match=message):
        audit(table, **{"target": "y"} | arguments)


@pytest.mark.parametrize("write", ["{:.0f} km".format, lambda x: "<60" if x < 60 else f"{x:.0f}"])
def test_text_that_holds_amounts_is_read_as_amounts(few_trees, write):
    table = simulated().assign(signal=lambda t: np.exp(5 + t["signal"]).round())
    report = audit(table.assign(signal=table["signal"].map(write)), "y")
    assert said(report, "'signal' is text with amounts", "read as the number in it")
    expected = audit(table.assign(signal=table["signal"].clip(60 if write(1) == "<60" else 0)), "y")
    assert_frame_equal(report.table, expected.table)


@pytest.mark.parametrize("numeric", [None, False])
def test_no_rows_are_dropped_from_a_count_that_is_mostly_zero(few_trees, numeric):
    table = simulated().assign(y=lambda t: (10 * (t["signal"] - 1.2)).round().clip(0))
    report = audit(table, "y", numeric=numeric)
    assert not said(report, "left out") and "300 rows" in report._repr_html_()
    assert report.size("signal", 0, 2, holding=["noise"])["size"] == pytest.approx(8, abs=1)


def test_a_polars_table(few_trees):
    polars = pytest.importorskip("polars")
    pytest.importorskip("pyarrow")
    table = simulated().assign(town=np.array(list("abc"))[np.arange(300) % 3])
    assert_frame_equal(audit(polars.from_pandas(table), "y").table, audit(table, "y").table)


def test_a_pyarrow_backed_table(few_trees):
    pytest.importorskip("pyarrow")
    table = simulated().assign(y=lambda t: np.where(t["y"], "yes", "no"), n=np.arange(300) % 3)
    backed = table.convert_dtypes(dtype_backend="pyarrow")
    assert_frame_equal(audit(backed, "y").table, audit(table, "y").table)
