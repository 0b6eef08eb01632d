"""Families, sizes, and the sentences that give them."""

import re
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.stats import contingency

from treekit import audit
from treekit.auditing import forest
from treekit.auditing.families import strengths
from treekit.auditing.findings import SENTENCES
from treekit.auditing.leaders import describe
from treekit.auditing.prepare import find_columns, prepare

pytestmark = pytest.mark.filterwarnings("error")
ROW = np.arange(600)
X, Z, W, NOISE = np.random.default_rng(0).normal(size=(4, 600))
JOINED = "^(number|date)_|_reply$|_if_empty$|_overall$"  # parts that the code adds to a kind
TOWNS = np.where(ROW < 15, "Wick", np.char.add("town ", (ROW % 12).astype(str)))


@pytest.fixture(autouse=True)
def few_trees(monkeypatch):
    monkeypatch.setattr(forest, "TREES", 8)


def audited(y, options=None, **columns):
    return audit(pd.DataFrame({**columns, "y": y}), "y", **options or {})


def rows_where(column, words):
    """The rows that a finding's words describe, as a reader would filter them."""
    if words in ("blank", "filled in"):
        return column.isna() == (words == "blank")
    read = pd.Timestamp if column.dtype.kind == "M" else lambda text: eval(text.replace(",", ""))
    if found := re.fullmatch(r"(?:from (.*) to )?(?:under|before) (.*)", words):
        return (column < read(found[2])) & (column >= read(found[1]) if found[1] else True)
    if found := re.fullmatch(r"(.*) or (?:more|later)", words):
        return column >= read(found[1])
    return column == read(words)


def assert_a_pivot_gives(sentence, x, y):
    figures = re.findall(
        r"([-\d.,]+)(%?) (?:of|in) the ([\d,]+) (?:rows )?where \S+ is (.*?)(?:, ag|\. |\.$)",
        sentence,
    )
    assert len(figures) == 2, sentence
    for figure, percent, count, words in figures:
        rows = rows_where(pd.Series(x), words).to_numpy() & pd.notna(y)
        half = 0.51 / 10 ** len(figure.partition(".")[2])
        assert rows.sum() == int(count.replace(",", ""))
        mean = np.asarray(y)[rows].mean() * (100 if percent else 1)
        assert float(figure.replace(",", "")) == pytest.approx(mean, abs=half)


def test_the_strengths_are_the_usual_ones():
    kind, sort = np.digitize(X + Z, [-1, 0, 1]), np.digitize(X + W / 2, [-0.5, 0.5])
    table = pd.DataFrame({"x": X, "near": np.exp(X + Z), "kind": kind, "sort": sort, "y": NOISE})
    table = table.astype({"kind": "category", "sort": "category"})
    rng = np.random.default_rng(0)
    found = strengths(prepare(table, find_columns(table, "y"), None, 600, rng), rng)
    ranks = table["x"].rank()
    assert found[0, 1] == pytest.approx(ranks.corr(table["near"].rank()), abs=0.005)
    assert found[0, 2] == pytest.approx(
        ranks.corr(ranks.groupby(kind).transform("mean")), abs=0.005
    )
    assert found[2, 3] == pytest.approx(contingency.association(pd.crosstab(kind, sort)), abs=0.01)


def test_copies_are_one_finding_and_outrank_a_column_that_beats_each():
    copies = {"a": X, "b": X + W / 20, "c": np.array(list("qzbkr"))[pd.qcut(X, 5).codes]}
    report = audited(1.3 * X + Z + NOISE / 2, z=Z, idle=1, **copies)
    families = report.families
    assert list(families) == ["members", "importance", "importance_se", "verdict"]
    assert [set(members) for members in families["members"]] == [set("abc"), {"z"}, {"idle"}]
    assert list(families["verdict"]) == ["supported", "supported", "untested"]
    assert set(report.table.loc[list("abc"), "verdict"]) == {"supported"}
    assert report.table["permutation"].idxmax() == "z"
    assert f"rows where {families.index[0]!r} is" in report.summary[1]
    assert "is ranked together with" in report.summary[1]
    assert "can stand for several" in report.summary[0]


@pytest.mark.parametrize("drop_first", [False, True])
def test_one_hot_columns_are_one_family(drop_first):
    area, kind = np.array(list("nesw"))[ROW * 7 % 4], np.digitize(Z, [-0.5, 0.5]).astype(str)
    flags = pd.get_dummies(pd.DataFrame({"area": area, "kind": kind}), drop_first=drop_first)
    families = audited(5 * (area == "n") + NOISE, alone=W > 0, **flags).families["members"]
    assert set(families.iloc[0]) == set(flags.filter(like="area"))
    assert sorted(map(len, families)) == [1, 3 - drop_first, 4 - drop_first]


@pytest.mark.parametrize(
    ("x", "signal", "words"),
    [
        (X, X, "is 1.3 or more"),
        (1e6 * np.exp(X), X, "or more"),
        (X / 1e5, X, "is under"),
        (np.where(X > 1.5, np.inf, X), X, "or more"),
        (X > 0.5, X, "is True"),
        (ROW * 7 % 5, ROW * 7 % 5, "is 4, against"),
        (np.where(X > 1, X.round(1), 0), X > 1, "where it is 0"),
        (np.where(ROW % 20, 999, ROW // 20), ROW % 20 > 0, "is 999"),
        (np.where(ROW % 3, 1, np.nan), ROW % 3 == 0, "where 'x' is blank"),
        (TOWNS, 5 * (TOWNS == "Wick"), "is 'Wick', against"),
        (pd.Timestamp("2020") + pd.to_timedelta((300 * X).round(), "D"), X, "or later"),
    ],
)
def test_a_finding_is_a_count_that_a_pivot_gives(x, signal, words):
    options = {"known": "x", "same_period": True, "same_groups": True, "real": [999, 0]}
    y = 3 * signal + NOISE / 2
    finding = audited(y, options, x=x).summary[1]
    assert words in finding and "turns back" not in finding
    assert_a_pivot_gives(finding, x, y)


def test_the_counts_use_rows_that_the_ranking_left_out():
    y, day = np.where(ROW % 40, 3 * X + NOISE, np.nan), np.where(ROW % 9, ROW, np.nan)
    assert_a_pivot_gives(
        audited(y, {"max_rows": 300, "time": "day"}, x=X, day=day).summary[1], X, y
    )


def test_of_two_classes_the_page_follows_the_rarer_and_a_size_the_last():
    is_repaid = X + NOISE > -1
    report = audited(np.where(is_repaid, "repaid", "default"), x=X > 0)
    assert report.summary[1].startswith("'y' is 'default' in")
    assert_a_pivot_gives(report.summary[1], X > 0, ~is_repaid)
    found = report.size("x", False, True, holding=[])
    assert found.name == "repaid"
    assert found["size"] == pytest.approx(np.ptp(pd.Series(is_repaid).groupby(X > 0).mean()))


@pytest.mark.parametrize("y", [5 * np.abs(X), 5 * X - 8 * X.clip(0.5)], ids=["a valley", "a peak"])
def test_a_number_that_turns_back_is_said_to(y):
    assert "turns back on the way" in audited(y + NOISE, x=X).summary[1]


def test_a_turn_in_few_rows_is_not_passed_off_as_no_gap():
    level = np.repeat([0, 1, 2, 3], [260, 240, 60, 40])
    y = np.array([7, 1, 2, 5])[level] > ROW % 20
    order = np.random.default_rng(0).permutation(600)
    assert "turns back" in audited(y[order], level=level[order]).summary[1]


def test_effects_that_cancel_are_not_called_a_gap():
    x, z = X > 0, Z > 0
    assert "small enough to be chance" in audited(9 * (x ^ z) + NOISE, x=x, z=z).summary[1]


def test_a_finding_says_what_else_differs_and_holding_that_gives_the_size():
    treated = X + 1.5 * Z > 0
    y, columns = 6 * X - 2 * treated + 3 * W + NOISE / 2, {"x": X, "treated": treated, "w": W}
    plain, held = (
        next(text for text in audited(y, options, **columns).summary if "where 'treated'" in text)
        for options in ({}, {"holding": ["x", "w"]})
    )
    assert (
        "also differ in 'x', which" in plain and 'holding=["x"]' in plain and "alike" not in plain
    )
    size = re.search(r"alike in 'x' and 'w', the gap is reversed: it is ([\d.]+) the other", held)
    assert float(size[1]) == pytest.approx(2, abs=0.15) and "differ" not in held


def test_a_column_can_be_sized_with_its_own_family_held_equal():
    drug = X + Z / 4 > 0
    report = audited(6 * X - 3 * drug + NOISE, {"holding": ["severity"]}, severity=X, drug=drug)
    assert report.families["members"].iloc[0] == ["severity", "drug"]
    assert not any("where 'drug'" in text for text in report.summary)
    with pytest.raises(ValueError, match="nothing in common"):
        report.size("drug", False, True)
    drug = X + 0.6 * Z > 0
    report = audited(6 * X - 3 * drug + NOISE, {"holding": ["severity"]}, severity=X, drug=drug)
    assert report.size("drug", False, True)["size"] == pytest.approx(-3, abs=0.3)
    assert re.search("where 'drug'.*reversed", report.summary[2])


def test_a_size_holds_equal_only_what_is_named_and_is_that_of_statsmodels():
    garage, big = Z + X > 0, X > 0
    y = 30 * garage + 50 * big + 9 * W + (5 + 10 * garage) * NOISE
    found = audited(y, garage=garage, big=big, w=W).size("garage", False, True, holding=["big"])
    fit = sm.OLS(y, np.c_[garage, big, np.ones(600)]).fit(cov_type="HC1")
    assert found["size"] == pytest.approx(fit.params[0])
    assert [found["low"], found["high"]] == pytest.approx(fit.conf_int()[0], abs=0.02)
    assert found["alone"] == pytest.approx(y[garage].mean() - y[~garage].mean())


def test_for_classes_it_is_a_logistic_regression():
    a, b = Z + X > 0, X > 0
    y = a + 3 * b + 1.7 * NOISE > 1
    found = audited(y, a=a, b=b).size("a", False, True, holding=["b"])
    effect = sm.Logit(y, np.c_[a, b, np.ones(600)]).fit(disp=0).get_margeff(dummy=True)
    assert found["size"] == pytest.approx(effect.margeff[0], abs=0.001)
    assert found["high"] - found["size"] == pytest.approx(1.96 * effect.margeff_se[0], rel=0.1)


def test_a_stretch_with_only_one_class_leaves_an_interval():
    found = audited((X > 1) | (NOISE > 0), x=X, z=Z).size("x", -1, 1.5, holding=["z"])
    assert found["low"] < 0.5 < found["high"] < 0.7
    flag, y = ROW % 20 == 0, (NOISE > 2) & (ROW % 20 > 0)  # none of 30 says little against 2%
    assert audited(y, flag=flag).size("flag", False, True, holding=[])["high"] > 0


def test_the_time_that_was_given_is_held_equal():
    spend = ROW / 300 + X
    report = audited(110 * spend + 4 * ROW + 30 * NOISE, {"time": "day"}, spend=spend, day=ROW)
    found = report.size("spend", 0, 2, holding=[]) / 2
    assert found["low"] < 110 < found["high"] and found["alone"] > 300
    report = audited(X + NOISE, {"time": "day", "holding": []}, x=X, day=ROW)
    assert "For 'day', that allows only for the slow trend" in report.summary[1]


def test_rows_that_share_a_time_are_compared_within_it():
    year = ROW // 15
    x, y = Z[year] + X, 2 * Z[year] + X / 2 + NOISE
    report = audited(y, {"time": "year", "holding": [], "same_groups": True}, x=x, year=year)
    fit = sm.OLS(y, np.c_[x, np.eye(40)[year]]).fit()
    found = report.size("x", -1, 1)
    assert found["low"] < 2 * fit.params[0] < found["high"] < 1.5
    assert "alike in 'year'" in report.summary[1] and "slow trend" not in report.summary[1]


def test_a_change_that_comes_once_to_each_shop_has_a_size():
    week, shop = np.divmod(ROW, 30)
    is_on = week >= 2 + shop * 7 % 24
    y = 2 * is_on + Z[shop] + week / 5 + NOISE
    options = {"time": "week", "groups": "shop", "holding": ["shop"]}
    found = audited(y, options, on=is_on, shop=shop, week=week).size("on", False, True)
    fit = sm.OLS(y, np.c_[is_on, np.eye(30)[shop], np.eye(20)[week][:, 1:]]).fit()
    assert found["size"] == pytest.approx(fit.params[0]) and found["low"] < 2 < found["high"]


def test_pairs_have_a_size_and_their_gap_is_not_called_chance():
    pair, is_after = np.divmod(ROW, 2)
    y = 12 * Z[pair] + is_after + NOISE / 4
    report = audited(y, {"groups": "pair", "holding": ["pair"]}, after=is_after, pair=pair)
    gap = (y[1::2] - y[::2]).mean()
    assert report.size("after", 0, 1)["size"] == pytest.approx(gap)
    [leader] = describe(
        pd.DataFrame({"after": is_after}), report._trial.problem, report.families, set()
    )
    assert [sentence.kind for sentence in leader.sentences] == ["average", "size"]


def test_groups_widen_the_interval_and_are_held_equal_only_if_named():
    level = Z[ROW // 6]
    dose, tall = level + X, W[ROW // 6] > 0
    report = audited(dose + 3 * level + NOISE, {"groups": "g"}, dose=dose, tall=tall, g=ROW // 6)
    found = report.size("dose", -1, 1, holding=["g"])
    assert found["low"] < 2 < found["high"] and report.size("dose", -1, 1, holding=[])["low"] > 4
    wide = report.size("tall", False, True, holding=[])  # it rests on 100 groups, not 600 rows
    assert wide["high"] - wide["low"] > 2  # by rows it would be 1.3
    with pytest.raises(ValueError, match="nothing in common"):
        report.size("tall", False, True, holding=["g"])


def test_a_number_that_belongs_to_the_group_is_compared_across_all_groups():
    area = np.linspace(200, 1200, 30).round()[ROW % 30]
    y = 2 * area + 300 * Z[ROW % 30] + 120 * NOISE
    report = audited(y, {"groups": "g"}, area=area, g=ROW % 30, first=ROW % 30 == 0, w=W)
    found = report.size("area", 450, 950, holding=["w"])
    assert found["low"] < 1000 < found["high"] and 300 < found["high"] - found["low"] < 1200
    with pytest.raises(ValueError, match="only one or two groups"):
        report.size("first", False, True, holding=["w"])


@pytest.mark.parametrize("odd", [np.inf, np.nan, 999])
def test_a_value_off_the_line_does_not_tilt_it(odd):
    x = np.where(ROW % 8, X, odd)
    report = audited(np.where(ROW % 8, 3 * X, -20) + NOISE, x=x, z=Z)
    assert report.size("x", -1, 1, holding=["z"])["size"] == pytest.approx(6, abs=0.4)


@pytest.mark.parametrize("options", [{}, {"numeric": False}, {"numeric": True}])
def test_a_score_is_higher_or_lower_however_it_is_fitted(options):
    score = (5 + X + NOISE / 2).round().clip(3, 7)
    assert_a_pivot_gives(audited(score, options, x=X).summary[1], X, score)
    grades = pd.cut(score, [0, 4, 5, 9], labels=["poor", "fair", "good"])
    assert audited(grades, options, x=X).size("x", -1, 1, holding=[])["size"] > 1.2


def test_among_three_classes_a_size_follows_the_one_that_moves_most():
    report = audited(
        np.array(list("abc"))[np.digitize(X + NOISE, [-1, 0])], {"holding": "z"}, x=X, z=Z
    )
    assert report.size("x", -1, 1, of="a")["size"] < 0 < report.size("x", -1, 1, of="c")["size"]
    assert report.size("x", -1, 1).name == "c" and report.summary[1].startswith("'y' is 'c' in")


def test_dates_and_lengths_of_time():
    born = pd.Timestamp("1980") + pd.to_timedelta((3650 * X).round(), "D")
    report = audited(pd.to_timedelta(240 + 24 * X + 9 * NOISE, unit="h"), born=born)
    found = report.size("born", "1975-01-01", "1985-01-01", holding=[])
    assert found["size"] == pytest.approx(1, abs=0.1)
    assert "'y' holds lengths of time, which are given in days." in report.warnings


def test_there_are_at_most_five_findings_and_a_question_about_them():
    table = pd.DataFrame(np.random.default_rng(1).normal(size=(1000, 7)), columns=list("abcdefg"))
    table["y"] = table @ np.linspace(2, 1, 7) + np.random.default_rng(2).normal(size=1000)
    report = audit(table, "y")
    assert [text.split("'")[3] for text in report.summary[1:-1]] == list(report.families.index[:5])
    assert "Weaker predictors" in report.summary[0] and "known at the moment" in report.summary[-1]


def test_a_size_that_cannot_be_given():
    columns = {"x": X, "z": Z, "town": TOWNS, "summer": X + W / 9 > 0}
    columns |= {"copy": ROW % 2, "odd": ROW % 2}
    report = audited(2 * X + Z + NOISE, lone=ROW == 0, **columns)
    for arguments, options, message in (
        (("x", 0, 1), {"holding": None}, r'only you can choose.*holding=\["z"'),
        (("xx", 0, 1), {}, "Did you mean 'x'"),
        (("x", 0, 50), {}, "none is near 50"),
        (("x", 0, "high"), {}, "none is near 'high'"),
        (("x", 1, 1), {}, "the same value"),
        (("x", 0, np.nan), {}, "too few rows"),
        (("lone", False, True), {}, "too few rows"),
        (("town", "Wick", "Wack"), {}, "Did you mean 'Wick'"),
        (("x", 0, 1), {"of": "a"}, "three or more classes"),
        (("x", 0, 1), {"holding": ["x"]}, "both change and be held"),
        (("x", 0, 1), {"holding": ["y"]}, "is the target"),
        (("x", -1, 1), {"holding": ["summer"]}, "nothing in common"),
        (("odd", 0, 1), {"holding": ["copy"]}, "nothing in common"),
    ):
        with pytest.raises(ValueError, match=message):
            report.size(*arguments, **{"holding": ["z"]} | options)


def test_every_sentence_is_used():
    parts = [
        file for file in files("treekit.auditing").iterdir() if file.name.endswith(("py", "html"))
    ]
    code = "".join(file.read_text(encoding="utf-8") for file in parts)
    assert [kind for kind in SENTENCES if f'"{re.sub(JOINED, "", kind)}"' not in code] == []


def test_the_opening_has_the_whole_tables_figure_and_the_caution_about_causes():
    y = pd.Series(np.where(X + NOISE > 1.5, "left", "stayed")).mask(ROW % 10 == 0)
    opening = audited(y, {"max_rows": 300}, x=X).summary[0]
    share = (y.dropna() == "left").mean()
    assert f"Overall, 'y' is 'left' in {share:.0%} of the {y.count()} rows." in opening
    assert "no proof of what causes 'y'" in opening
    amount = 500 + 40 * X + 30 * NOISE
    assert f"'y' averages {amount.mean():.0f} in the 600 rows" in audited(amount, x=X).summary[0]


def test_a_range_has_round_ends_beside_a_common_value():
    x = np.where(ROW % 3 == 0, 0.25, (X / 10 + 0.25).round(3).astype("float32"))
    [leader] = audited(10 * x + NOISE, x=x)._story.leaders
    words = list(map(str, leader.count.pivot["words"]))
    assert "is 0.25" in words and not re.search(r"\d{5}", " ".join(words))
