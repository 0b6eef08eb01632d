"""The audit's questions about groups, time and leaks, and the answers that clear them."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from treekit import audit
from treekit.auditing import forest, structure
from treekit.auditing.folds import partitions
from treekit.auditing.prepare import find_columns, prepare

pytestmark = pytest.mark.filterwarnings("error")
ASKS = "The results depend on what only you can say."


@pytest.fixture(autouse=True)
def few_trees(monkeypatch):
    monkeypatch.setattr(forest, "TREES", 8)


def visits(patients=80, seed=0):
    """Eight visits by each patient, whose outcome is a coin toss."""
    rng = np.random.default_rng(seed)
    people = pd.DataFrame({"height": rng.normal(size=patients), "age": rng.normal(size=patients)})
    table = people.assign(y=rng.integers(2, size=patients)).rename_axis("patient_id")
    table = table.loc[table.index.repeat(8)].reset_index()
    return table.assign(pulse=rng.normal(size=len(table)))


def walks(rows=400, seed=0):
    steps = np.random.default_rng(seed).normal(size=(rows, 4))
    table = pd.DataFrame(steps.cumsum(axis=0), columns=["a", "b", "c", "y"])
    return table.assign(date=pd.date_range("2020-01-01", periods=rows))


def shops():
    """Thirty shops, each seen in forty weeks."""
    rng, (week, shop) = np.random.default_rng(0), np.divmod(np.arange(1200), 30)
    table = pd.DataFrame(rng.normal(size=(30, 2))[shop], columns=["floor", "staff"])
    table = table.assign(shop=shop, week=week, offer=rng.normal(size=1200))
    table["prices"] = week + rng.normal(size=1200)
    level = week / 10 + rng.normal(size=30)[shop]
    return table.assign(y=level + table["offer"] + rng.normal(size=1200))


def stamped(write):
    table = walks().sample(frac=1, random_state=0)
    return table.assign(when=write(table.pop("date")))


def problem_of(table, **options):
    columns = find_columns(table, "y", **options)
    return prepare(table, columns, None, 20_000, np.random.default_rng(0))


def asked(table, **options):
    found = structure.doubts(problem := problem_of(table, **options))
    return " ".join(map(str, [*(doubt.question for doubt in found if doubt), *problem.notes]))


def test_shared_patients_are_asked_about_and_groups_cures_them():
    report = audit(visits(), "y", ["height", "age", "pulse"])
    same = audit(visits(), "y", ["height", "age", "pulse"], same_groups=True)
    assert same.table.loc["height", "verdict"] == "supported"
    assert "supported" not in {
        *report.table["verdict"],
        *report.table["adds"],
        *report.families["verdict"],
    }
    assert report.summary[1].startswith("No column can be relied on yet")
    assert_frame_equal(report.table.select_dtypes("number"), same.table.select_dtypes("number"))
    assert report.summary[2:4] == same.summary[2:4]
    sizes = [each.size("age", -1, 1, holding=["pulse"]) for each in (report, same)]
    assert sizes[0].equals(sizes[1])
    assert re.match(f'{ASKS}.*groups="patient_id".*same_groups=True', report.summary[0])
    together = audit(visits(), "y", groups="Patient_ID")
    assert set(together.table.index) == {"height", "age", "pulse"}
    assert together.summary == ["No column has been shown to predict 'y'."]


def test_drift_is_asked_about_and_time_cures_it_in_any_order():
    table = walks().assign(cause=np.random.default_rng(1).normal(size=400))
    table["y"] += 3 * table["cause"]
    report = audit(table, "y")
    assert re.match(f'{ASKS}.*time="date"', report.summary[0])
    assert list(report.table.query("verdict == 'supported'").index) == ["cause"]
    table["date"] = table["date"].dt.to_period("W")  # many rows share a time
    report = audit(table, "y", time="date")
    assert list(report.table.query("verdict == 'supported'").index) == ["cause"]
    shuffled = audit(table.sample(frac=1, random_state=0), "y", time="date")
    assert_frame_equal(shuffled.table, report.table)


def test_a_district_that_is_the_main_cause_can_stay():
    rng = np.random.default_rng(0)
    district = rng.integers(30, size=900)
    table = pd.DataFrame({"district": district, "city": district // 10}).astype("category")
    table["area"] = rng.normal(size=900)
    table["y"] = 3 * rng.normal(size=30)[district] + table["area"] + rng.normal(size=900)
    assert 'groups="district"' in audit(table, "y").summary[0]
    report = audit(table, "y", same_groups=True)
    assert report.summary[0].startswith("'district' and 'area' help to predict")
    assert "group" not in " ".join(report.summary) and not report.warnings


@pytest.mark.parametrize("choice", [0, -1], ids=["the first remedy", "the last"])
@pytest.mark.parametrize(
    "table",
    [shops(), walks().assign(again=lambda t: 2 * t["y"]), visits().assign(z=lambda t: t["y"])],
    ids=["shops by weeks", "a drifting leak", "a leak in groups"],
)
def test_following_the_advice_ends_in_a_report_without_questions(table, choice):
    options = {}
    for _ in range(7):
        if not (opening := audit(table, "y", **options).summary[0]).startswith(ASKS):
            return
        name, value = re.findall(r'(\w+)=(True|"\w+"|\[.*?])', opening)[choice]
        options[name] = json.loads(value.replace("True", "true"))
    pytest.fail(f"{options} still gives: {opening}")


def test_an_exact_sum_is_flagged_by_its_parts_alone():
    table = pd.DataFrame(np.random.default_rng(0).poisson(50, (300, 3)), columns=["a", "b", "c"])
    table["y"] = table["a"] + table["c"]
    assert "'a' and 'c' give 'y' away" in audit(table, "y").summary[0]
    report = audit(table, "y", known=["a", "c"])
    assert not report.warnings
    assert list(audit(table, "y", without=["a", "c"]).table.index) == ["b"]


def test_a_far_value_that_repeats_is_asked_about_until_it_is_called_real():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"nox": rng.uniform(20, 600, 300), "fare": rng.lognormal(size=300)})
    table["y"] = table["nox"] / 100 + rng.normal(size=300)
    assert not audit(table.assign(visits=rng.poisson(1, 300)), "y").warnings
    table.loc[::30, "nox"] = -200
    asking, answered = audit(table, "y"), audit(table, "y", real=[-200])
    assert re.search(r"Does -200 in 'nox' stand for .*\?.*real=\[-200]", asking.summary[0])
    assert asking.summary[1:] == answered.summary and not answered.warnings


@pytest.mark.parametrize(
    "order", ["shuffled, with a year and a week", "shop by shop, with no clock"]
)
def test_drift_that_all_shops_share_is_asked_about(order):
    rng, (shop, week) = np.random.default_rng(0), np.divmod(np.arange(12 * 104), 104)
    fuel, mood = rng.normal(size=(2, 104)).cumsum(axis=1)[:, week]
    y = rng.normal(0, 900, 12)[shop] + 30 * mood + rng.normal(0, 100, len(shop))
    table, question = (
        pd.DataFrame({"shop": shop, "fuel": fuel, "y": y}),
        "Are the rows in time order",
    )
    if order.startswith("shuffled"):
        table = table.assign(p=2022 + week // 52, q=week % 52 + 1).sample(frac=1, random_state=0)
        question = "as 'p' and 'q' tell it"
    report = audit(table, "y", groups="shop")
    assert question in report.summary[0] and report.table.loc["fuel", "verdict"] != "supported"


def test_a_short_panel_whose_groups_all_grow_is_asked_about():
    rng, (state, year) = np.random.default_rng(0), np.divmod(np.arange(48 * 17), 17)
    table = pd.DataFrame({"state": state, "year": 1970 + year})
    table["output"] = 40 * rng.normal(size=48)[state] + year + rng.normal(size=len(year))
    table["y"] = rng.normal(size=48)[state] + np.sin(year / 2) + rng.normal(size=len(year))
    assert 'time="year"' in asked(table, groups="state")


@pytest.mark.parametrize("seed", range(5, 8))
def test_a_plain_cause_is_supported_under_strong_drift(seed):
    table, rng = walks(730, seed), np.random.default_rng(seed + 1)
    table["promo"] = rng.random(730) < 0.25
    table["y"] = 8 * table["y"] + 40 * table["promo"] + rng.normal(0, 15, 730)
    assert audit(table, "y", time="date").table.loc["promo", "verdict"] == "supported"


def test_a_plain_cause_of_a_class_is_supported_under_strong_drift():
    """benchmarks/auditing.py measures the rate, and how often a walk passes."""
    found = []
    for seed in range(6):
        table, rng = walks(800, seed), np.random.default_rng(seed + 1)
        table["cause"], level = rng.normal(size=800), table["y"] - table["y"].mean()
        table["y"] = table["cause"] + 3 * level / level.std() + rng.logistic(size=800) > 0
        found.append(audit(table, "y", time="date").table.loc["cause", "adds"])
    assert found.count("supported") >= 5


def test_a_shops_useless_numbers_are_not_supported_in_later_weeks():
    found, (week, shop) = [], np.divmod(np.arange(600), 30)
    for seed in range(20):
        rng = np.random.default_rng(seed)
        table = pd.DataFrame(rng.normal(size=(30, 5))[shop]).assign(shop=shop, week=week)
        table["cause"] = rng.normal(size=600)
        table["y"] = table["cause"] + rng.normal(size=30)[shop] + rng.normal(size=600) / 2
        verdicts = audit(table, "y", groups="shop", time="week").table["verdict"]
        assert verdicts["cause"] == "supported"
        found += list(verdicts.drop("cause"))
    assert found.count("supported") <= 0.05 * len(found)


def test_no_evidence_is_only_for_a_column_that_could_have_been_supported():
    rng, month = np.random.default_rng(0), np.arange(1000) // 100
    table = pd.DataFrame({"month": month, "rate": month * 7 % 10, "noise": rng.normal(size=1000)})
    table = table.assign(
        season=np.array(list("abcd"))[month // 3], rare=table.index % 400 == 1, same=1
    )
    report = audit(table.assign(y=10 * table["rate"] + rng.normal(size=1000)), "y", time="month")
    verdicts = report.table["verdict"]
    assert set(verdicts[["rate", "season", "rare", "same"]]) == {"untested"}
    assert verdicts["noise"] == "no evidence"
    assert "matter a great deal: 'rate' and 'season'" in report.summary[0]


def test_repeated_rows_are_held_out_together():
    table = pd.DataFrame(np.random.default_rng(1).normal(size=(150, 3)), columns=["a", "b", "y"])
    report = audit(pd.concat([table] * 6), "y")
    assert any("750 rows repeat" in text for text in report.warnings)
    assert "supported" not in set(report.table["verdict"])


@pytest.mark.parametrize(
    ("table", "advice"),
    [
        (visits().drop(columns=["height", "age"]), 'groups="patient_id"'),
        (visits().iloc[:, ::-1].sample(frac=1, random_state=0), 'groups="patient_id"'),
        (
            visits().assign(patient_id=lambda t: t.pop("patient_id").map("P{}".format)),
            '="patient_id"',
        ),
        (visits().drop(columns="patient_id"), 'groups="height"'),
        (walks().assign(y=lambda t: t.y > t.y.mean()), 'time="date"'),
        (walks().drop(columns="date").assign(n=range(400)), 'time="n"'),
        (walks().drop(columns="date"), "name it in time="),
        (walks().drop(columns="date").assign(half=np.repeat(["a", "b"], 200)), "name it in time="),
        (stamped(lambda date: date), 'time="when"'),
        (stamped(lambda date: date.astype(str)), 'time="when"'),
        (stamped(lambda date: date.dt.strftime("%Y%m%d").astype(int)), 'time="when"'),
        (stamped(lambda date: date.dt.as_unit("s").astype("int64")), 'time="when"'),
        (stamped(lambda date: date.dt.year + date.dt.day_of_year / 366), 'time="when"'),
        (stamped(lambda date: date.dt.strftime("%A, %B %d, %Y")), 'time="when"'),
        (stamped(lambda date: date.dt.strftime("%d/%b/%y")), "'when' tell the time"),
        (
            stamped(lambda date: date.map(lambda d: f"R{d.year - 2018}.{d.month}.{d.day}")),
            "'when' tell",
        ),
        (
            visits().drop(columns="patient_id").pipe(lambda t: t + 0.1 * t[["pulse"]].to_numpy()),
            "name it in groups=",
        ),
    ],
)
def test_related_rows_are_noticed(table, advice):
    assert advice in asked(table)


@pytest.mark.parametrize("table", [shops(), stamped(lambda date: date.rank()), visits()])
def test_nothing_depends_on_a_columns_name(table):
    names = ["day", "year", "user_id", "patient", "month", "timestamp", "No."][: table.shape[1] - 1]
    plain = [f"<{number}>" for number in range(len(names))]
    first, second = (
        audit(table.drop(columns="y").set_axis(each, axis=1).assign(y=table["y"]), "y")
        for each in (names, plain)
    )
    assert_frame_equal(first.table.rename(dict(zip(names, plain, strict=True))), second.table)
    text = " ".join(second.summary + second.warnings)
    renamed = re.sub(r"<(\d)>", lambda match: names[int(match[1])], text)
    assert renamed == " ".join(first.summary + first.warnings)


@pytest.mark.parametrize("order", ["y", "age", "town", "region", "date"])
def test_independent_rows_are_not_doubted_however_they_are_sorted(order):
    rng = np.random.default_rng(0)
    age, town = rng.integers(18, 80, 600), rng.integers(12, size=600)
    table = pd.DataFrame({"age": age, "pay": age + rng.integers(9, size=600), "town": town})
    table = table.assign(region=rng.integers(6, size=600), clerk_id=np.arange(600) % 70)
    table["y"] = age / 15 + town % 3 + 2 * (table["region"] % 2) + rng.normal(size=600)
    table["date"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(200, size=600), "D")
    assert asked(table.astype({"town": "category"}).sort_values(order)) == ""


def test_numbers_that_many_rows_share_may_be_groups_and_not_a_time():
    rng, firm = np.random.default_rng(0), np.arange(200) // 20
    table = pd.DataFrame({"firm": firm, "value": firm + rng.normal(size=200)})
    table["y"] = firm + rng.normal(size=200)
    assert re.search('time="firm".*groups="firm".*same_period', asked(table))
    assert asked(table, groups="firm") == "" and "groups=" not in asked(walks())


def test_a_cause_that_makes_waves_is_no_clock():
    x, noise = np.random.default_rng(0).normal(size=(2, 600))
    assert asked(pd.DataFrame({"x": x, "band": x.round(), "y": np.sin(6 * x) + noise / 9})) == ""


def test_a_month_that_starts_again_each_year_is_no_time():
    table = walks(700).assign(p=lambda t: t.date.dt.year, q=lambda t: t.date.dt.month)
    assert "more than one 'p'" in asked(table.drop(columns="date"), time="q")
    table["q"] += 12 * table["p"]
    assert "more than one" not in asked(table.drop(columns="date"), time="q")


@pytest.mark.parametrize("day", [lambda t: t["patient_id"] + t.index % 8, lambda t: t.index % 8])
def test_each_fold_is_judged_on_later_rows_of_other_groups(day):
    table = visits().assign(day=day).sample(frac=1, random_state=0)
    problem = problem_of(table, time="day", groups="patient_id")
    parts = partitions(problem, 0)
    assert len(parts) >= 6
    for training, held in parts:
        assert problem.times[training].max() < problem.times[held].min()
        assert not set(problem.groups[training]) & set(problem.groups[held])


@pytest.mark.parametrize("form", ["%b %Y", "%Y/Q%m", "%G-W%V"])
def test_a_time_that_is_text(form):
    table = walks().assign(when=lambda t: t["date"].dt.strftime(form))
    problem = problem_of(table.sample(frac=1, random_state=0).reset_index(drop=True), time="when")
    dates = table.sample(frac=1, random_state=0)["date"].iloc[problem.rows]
    assert dates.groupby(problem.times).min().is_monotonic_increasing


@pytest.mark.parametrize(
    ("when", "message"),
    [
        (lambda t: t.date.dt.strftime("%B"), "order in time is not known"),
        (lambda t: t.date.dt.strftime("01/%m/%Y"), "day_first="),
        (lambda t: t.index // 200, "needs at least 4"),
    ],
)
def test_a_time_that_cannot_be_used(when, message):
    with pytest.raises(ValueError, match=message):
        audit(walks().assign(n=when), "y", time="n")
