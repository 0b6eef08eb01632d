"""The guide's recipes run as copied, on a table with text and gaps, and find what was planted."""

import re
from pathlib import Path
from types import SimpleNamespace

import nbformat
import numpy as np
import pandas as pd
import pytest

pytestmark = pytest.mark.filterwarnings("ignore:The groups parameter is ignored")

GUIDE = Path(__file__).parents[2] / "notebooks" / "guide.ipynb"
TUNE = "Describe your table", "Tune a model, and check it"
RANK, CHOOSE, SIZE = "Rank the columns", "Choose columns", "Give a size"
TARGETS = {
    "a number": (lambda score: score, None),
    "yes and no": (lambda score: np.where(score > 0, "yes", "no"), "yes"),
    "1 and 2": (lambda score: np.where(score > 0, 2, 1), 2),
    "three classes": (lambda score: np.array(list("cab"))[np.digitize(score, [-1, 1])], "b"),
}
PARTITIONS = {
    "at random": {"groups": "table.index.to_series()"},
    "by group": {"groups": "table['patient']"},
    "in time": {"groups": "table['month']", "folds": "model_selection.TimeSeriesSplit(3)"},
}
ONE_SETTING = {"grid": "{'trees__max_iter': [30]}"}


def patients(kind):
    """Each unit of dose adds 1 to the score, and the north ward adds 2. The rest do nothing."""
    rng = np.random.default_rng(0)
    dose, noise, error = rng.normal(size=(3, 600))
    ward = rng.choice(["north", "south", "west"], 600)
    table = pd.DataFrame({"dose (mg)": dose, "ward": ward, "noise": noise, "smokes": noise > 1})
    table["note"] = rng.choice([f"note {n}" for n in range(60)], 600)
    table["result"] = TARGETS[kind][0](dose + 2 * (ward == "north") - 0.7 + error / 2)
    for name in "dose (mg)", "ward", "note", "result", "smokes":
        table[name] = table[name].mask(rng.random(600) < 0.05)
    table.loc[::50, "dose (mg)"] = np.inf
    return table.assign(patient=rng.integers(200, size=600), month=np.arange(600) // 10, year=2020)


def awkward(table):
    """With the types that a workbook or a database gives."""
    mixed = table["patient"].map(lambda number: number if number % 2 else f"P{number}")
    ward = pd.Categorical(table["ward"], ["closed", "north", "south", "west"])
    noise = (10 * table["noise"]).round().astype("Int64").mask(table.index % 40 == 0)
    smokes = table["smokes"].astype("boolean")
    note = table["patient"].map(lambda number: number % 9 or "none")
    return table.assign(patient=mixed, note=note, ward=ward, noise=noise, smokes=smokes)


def run(headings, changes, **names):
    """Run the code under `headings` as a script. `changes` gives some of its lines new values."""
    lines, heading = [], None
    for cell in nbformat.read(GUIDE, 4).cells:
        if cell.cell_type == "markdown":
            heading = [heading, *re.findall("(?m)^### (.*)", cell.source)][-1]
        elif heading in headings:
            lines += cell.source.splitlines()
    for name, value in changes.items():
        at = next(n for n, line in enumerate(lines) if line.startswith(f"{name} = "))
        lines[at] = f"{name} = {value}"
    exec("\n".join(lines), names)
    return SimpleNamespace(**names)


def tune(table, kind, partition, changes=ONE_SETTING):
    yours = {
        "table": "your_table",
        "target, has_classes": f"'result', {kind != 'a number'}",
        "features": "['noise', 'dose (mg)', 'ward', 'smokes', 'note']",
    }
    return run(TUNE, yours | PARTITIONS[partition] | changes, your_table=table)


def rank(tuned):
    return run([RANK], {"families": "{'noises': ['noise', 'smokes']}"}, **vars(tuned))


def size(table, kind, **changes):
    yours = {
        "rows": "your_table",
        "target, reported_class": f"'result', {TARGETS[kind][1]!r}",
        "column, holding": "'dose (mg)', ['ward', 'smokes', 'year']",
        "change": "rows[column]",
        "group": "rows['patient']",
    }
    return run([SIZE], yours | changes, your_table=table)


def error_by_hand(book, model):
    if not book.has_classes:
        return np.mean((model.predict(book.X_held) - book.y_held) ** 2)
    outcomes = book.y_held.to_numpy()[:, np.newaxis] == model.classes_
    squares = ((model.predict_proba(book.X_held) - outcomes) ** 2).sum(axis=1)
    return squares.mean() / (2 if len(model.classes_) == 2 else 1)


def assert_errors_are_printed(book, printed):
    for name, model in ("model", book.search), ("baseline", book.guess):
        shown = float(re.search(rf"(?m)^{name} +(\S+)$", printed)[1])
        assert shown == pytest.approx(error_by_hand(book, model), rel=1e-3)


def assert_the_causes_stand_out(book):
    for scores in book.ranking, book.quickly:
        assert set(scores.index) == {"dose (mg)", "ward", "noises", "note"}
        assert set(scores.index[scores["score"] > 3 * scores["se"]]) == {"dose (mg)", "ward"}


@pytest.mark.parametrize(
    ("kind", "partition"),
    [
        ("a number", "by group"),
        ("yes and no", "at random"),
        ("1 and 2", "in time"),
        ("three classes", "by group"),
    ],
)
def test_ranking_and_choosing_each_need_only_the_first_recipe(kind, partition, capsys):
    book = tune(patients(kind), kind, partition, changes={})
    assert_errors_are_printed(book, capsys.readouterr().out)
    assert error_by_hand(book, book.search) < 0.6 * error_by_hand(book, book.guess)
    assert not set(book.groups_held) & set(book.groups[book.train]) or partition == "in time"
    assert book.held.min() > book.train.max() or partition != "in time"

    assert_the_causes_stand_out(rank(book))
    assert len(re.findall(r"(?m)^ward +\S+ +\S+$", capsys.readouterr().out)) == 2

    chosen = run([CHOOSE], {}, **vars(book))  # `book` has none of the ranking's names
    assert set(chosen.kept[2]) == {"dose (mg)", "ward"}
    assert chosen.errors[2] < 0.8 * chosen.errors[1]
    assert f"{chosen.errors[2]:<8.4g} {chosen.kept[2]}" in capsys.readouterr().out


@pytest.mark.parametrize("kind", TARGETS)
def test_a_size_needs_no_other_recipe(kind, capsys):
    book = size(patients(kind), kind)
    assert 0.1 < book.low < book.size < book.high
    assert book.low < 1 < book.high or kind != "a number"
    assert capsys.readouterr().out.startswith(f"{book.size:.3g} ({book.low:.3g} to ")


@pytest.mark.parametrize("library", ["scikit-learn", "LightGBM"])
def test_awkward_types_can_be_ranked(library):
    changes = dict(ONE_SETTING)
    if library == "LightGBM":
        pytest.importorskip("lightgbm")
        trees = "__import__('lightgbm').LGBMRegressor(verbose=-1, n_jobs=1)"
        changes["model"] = f"pipeline.Pipeline([('encode', encode), ('trees', {trees})])"
    book = tune(awkward(patients("a number")), "a number", "by group", changes)
    assert_the_causes_stand_out(rank(book))


def test_awkward_types_give_the_same_size():
    table = patients("a number")
    plain, other = size(table, "a number"), size(awkward(table), "a number")
    assert (other.low, other.high) == pytest.approx((plain.low, plain.high))


def test_an_infinity_counts_as_a_gap():
    table = patients("a number")
    table.loc[1::50, "result"] = -np.inf
    book = tune(table, "a number", "at random")
    assert len(book.y) == np.isfinite(table["result"]).sum()
    assert not np.isinf(book.X["dose (mg)"]).any()


@pytest.mark.parametrize("label", "abc")
def test_a_class_that_dies_out_is_still_scored_in_its_own_place(label, capsys):
    table = patients("three classes").query("result != @label or month < 25")
    book = tune(table, "three classes", "in time")
    assert book.y_held.nunique() == 2
    assert_errors_are_printed(book, capsys.readouterr().out)


@pytest.mark.parametrize(
    ("column", "months", "value", "message"),
    [
        ("result", range(20), "no", "A training part lacks the classes {'yes'}"),
        ("result", [59], "maybe", "A training part lacks the classes {'maybe'}"),
        ("result", range(40, 60), "no", "held-out rows have one outcome"),
        ("noise", range(20), np.nan, r"A training part has only gaps in \['noise'\]"),
        ("month", [7], np.nan, "Some rows have no group"),
    ],
)
def test_tuning_stops_and_names_the_cause(column, months, value, message):
    table = patients("yes and no")
    table[column] = table[column].mask(table["month"].isin(months), value)
    with pytest.raises(AssertionError, match=message):
        tune(table, "yes and no", "in time")


@pytest.mark.filterwarnings("ignore:Maximum Likelihood optimization failed")
@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"group": "rows['note']"}, "Some rows have no group"),
        ({"change": "rows['year']"}, "A column is constant"),
        ({"change": "rows['ward'] == 'north'"}, "follows from the others"),
        ({"change": "(rows[column] > 1) & (rows[target] == 'yes')"}, "only one outcome"),
        ({"target, reported_class": "'result', 'Yes'"}, "No row has that class"),
    ],
)
def test_a_size_stops_and_names_the_cause(changes, message):
    with pytest.raises(AssertionError, match=message):
        size(patients("yes and no"), "yes and no", **changes)


def test_the_site_shows_every_line_of_a_recipe(site):
    page = (site / "notebooks" / "guide.html").read_text(encoding="utf-8")
    assert "group_permutation" in page and 'class="plumbing"' not in page
