"""The interactive figures on a reader's own data. tests/test_book works those in the chapters."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import helpers
from treekit import (
    explore_depth,
    explore_importance,
    explore_impurity,
    explore_lines,
    explore_split,
    explore_waterfall,
)

NAME = '</script><img src=x onerror="throw 1"><!-- $a$ &amp; \\ 年齢'
KINDS = ["impurity", "split", "importance", "depth", "waterfall", "lines"]
X = pd.DataFrame({NAME: np.arange(20) % 7, "flat": 1, "b": np.arange(20) / 4})
Y = pd.Series(["<=50K", ">50K", ">50K", "<=50K"] * 5)


@pytest.fixture(scope="module")
def figures():
    return {
        "impurity": explore_impurity([3, 2], [NAME, "b"]),
        "split": explore_split(X, Y),
        "importance": explore_importance(DecisionTreeClassifier(random_state=0).fit(X, Y)),
        "depth": explore_depth(X, Y),
        "waterfall": explore_waterfall([[1, 0, 2, 3], [-1, 0, 1, 3]], X[:2]),
        "lines": explore_lines({"a": X, "b": X * 2, "c": X * 3}, NAME, NAME),
    }


@pytest.fixture
def phone(browser):
    page = browser.new_page(viewport={"width": 375, "height": 900}, has_touch=True)
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert errors == []


def show(page, *figures):
    page.set_content("".join(figure._repr_html_() for figure in figures))
    return page.locator(".explorer").all()


@pytest.mark.parametrize("kind", KINDS)
def test_names_stay_text_and_the_figure_fits_a_phone(phone, figures, kind):
    [figure] = show(phone, figures[kind])
    assert NAME in figure.locator("figure").inner_text()
    assert figure.locator("img").count() == len(figures[kind].stills)
    assert phone.evaluate("document.documentElement.scrollWidth") <= 375


@pytest.mark.parametrize("kind", KINDS)
def test_a_tap_changes_one_copy_and_not_the_other(phone, figures, kind):
    first, second = show(phone, figures[kind], figures[kind])
    before = first.get_by_role("status").inner_text()
    controls = {"importance": "button.node:not(.lit)", "waterfall": ".chip:last-child"}
    control = controls.get(kind, "[type=range]")
    second.locator(control).first.tap(position={"x": 300 if kind == "lines" else 12, "y": 12})
    assert second.get_by_role("status").inner_text() != before
    assert first.get_by_role("status").inner_text() == before
    assert first.locator(":checked").count() == second.locator(":checked").count()


def test_a_finger_drags_the_threshold_along_the_histogram(phone, figures):
    [figure] = show(phone, figures["split"])
    frame = figure.locator(".frame").first.bounding_box()
    session = phone.context.new_cdp_session(phone)
    for kind, at in ("touchStart", 0.1), ("touchMove", 0.4), ("touchMove", 0.75):
        point = {"x": frame["x"] + at * frame["width"], "y": frame["y"] + 20}
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    figure.get_by_text("b ≤ 3.625").wait_for(timeout=5000)
    assert "n = 15 (7:8)" in figure.locator(".box").first.inner_text()


@pytest.mark.parametrize("kind", KINDS)
def test_the_stills_show_without_scripts_and_on_paper(browser, page, figures, kind):
    with browser.new_context(java_script_enabled=False) as context:
        [figure] = show(context.new_page(), figures[kind])
        assert figure.locator("img").first.is_visible()
    [figure] = show(page, figures[kind])
    still, live = figure.locator("img").first, figure.locator("figure")
    assert (still.is_visible(), live.is_visible()) == (False, True)
    assert still.evaluate("image => image.naturalWidth") > 0
    page.emulate_media(media="print")
    assert (still.is_visible(), live.is_visible()) == (True, False)


def test_an_empty_node_a_constant_column_and_an_unused_feature(phone, figures):
    impurity, split, importance = show(phone, *(figures[kind] for kind in KINDS[:3]))
    for slider in impurity.get_by_role("slider").all():
        slider.press("Home")
    assert "without rows" in impurity.get_by_role("status").inner_text()
    split.get_by_role("radio", name="flat").tap()
    split.get_by_role("button", name="Best cut").tap()
    assert "offers no cut" in split.get_by_role("status").inner_text()
    importance.get_by_role("radio", name="flat").tap()
    assert "never splits on flat" in importance.get_by_role("status").inner_text()


def test_the_scripts_gini_is_that_of_helpers(page):
    nodes = [[549, 342], [50, 50, 50], [0, 7], [1] * 6, [9999, 1], [5, 0, 2, 11]]
    show(page, *map(explore_impurity, nodes))
    shown = page.locator(".result").all_inner_texts()
    assert shown == [f"{helpers.gini(counts):.3f}" for counts in nodes]


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(-4, 4), st.sampled_from("abc")), max_size=25))
def test_every_cut_has_the_decrease_that_scikit_learn_gives_it(rows):
    values, y = map(np.array, zip((-5, "b"), (5, "a"), *rows, strict=True))
    column = values[:, None] / 10_000
    [feature] = explore_split(column, y).data["features"]
    assert len(feature["cuts"]) == len(set(values)) - 1
    for cut in feature["cuts"]:
        goes_left = column <= float(cut["headings"][0].removeprefix("x0 ≤ "))
        stump = DecisionTreeClassifier().fit(goes_left, y)
        decrease = helpers.importance(stump, normalize=False).sum()
        assert cut["decrease"] == pytest.approx(decrease, abs=1e-6)
        counts = [sum(y[goes_left[:, 0]] == label) for label in stump.classes_]
        assert cut["children"][0]["counts"] == counts


def test_a_weighted_regression_tree_in_small_units_grown_best_first():
    model = DecisionTreeRegressor(max_leaf_nodes=6, random_state=0)
    model.fit(X, np.sin(np.arange(20)) / 1000, sample_weight=np.arange(1, 21) / 3)
    data = explore_importance(model).data
    splits = {split["node"]: split for feature in data["features"] for split in feature["splits"]}
    for row in helpers.split_table(model).itertuples():
        parent, left, right = (float(n) * float(g) for n, g in splits[row.node]["terms"])
        shown = float(splits[row.node]["decrease"])
        assert [shown, parent - left - right] == pytest.approx([row.decrease] * 2, rel=0.01)
        left, right = (
            side[row.node] for side in (model.tree_.children_left, model.tree_.children_right)
        )
        assert data["nodes"][left]["x"] < data["nodes"][row.node]["x"] < data["nodes"][right]["x"]


def test_a_split_that_removes_nothing_has_no_part():
    model = DecisionTreeClassifier(max_depth=1).fit([[0], [0], [1], [1]], [0, 1, 0, 1])
    assert "x0: 0 from 1 split" in repr(explore_importance(model))


def test_depth_takes_missing_values_and_leaves_your_noise_column_alone():
    table = pd.DataFrame({"noise": pd.array([None, 1, 2, 3] * 5, "Int64"), "b": X["b"] > 2})
    original = table.copy()
    data = explore_depth(table, Y, random_state=3).data
    assert [feature["name"] for feature in data["features"]] == ["noise", "b", "more noise"]
    full = DecisionTreeClassifier(random_state=3).fit(table.astype(float), Y)
    assert data["plain"][-1]["shares"] == pytest.approx(full.feature_importances_, abs=0.0005)
    assert len(data["plain"]) == full.get_depth()
    assert table.equals(original)


@pytest.fixture
def one_round(monkeypatch):
    """Cross-validate once, where the scores themselves are not under test."""
    monkeypatch.setattr("treekit.interactive.depth.REPEATS", 1)


def explore_tree(table, y):
    model = DecisionTreeClassifier(random_state=0).fit(table.to_numpy(), y)
    return explore_importance(model, table.columns)


@pytest.mark.parametrize("explore", [explore_split, explore_depth, explore_tree])
@pytest.mark.parametrize(
    "names",
    [
        pd.MultiIndex.from_tuples([("wind", "mean"), ("wind", "max"), ("rain", "mean")]),
        pd.Index([("wind", "mean"), ("wind",), "rain"], tupleize_cols=False),
        pd.Index([2, 0, 1]),
        pd.Index([False, True, "b"]),
        pd.date_range("2020-01-01", periods=3),
        pd.CategoricalIndex(["a", "b", "c"]),
    ],
    ids=["levels", "tuples", "numbers", "truths", "dates", "categories"],
)
def test_any_kind_of_name_gives_the_figure_of_its_text(explore, names, one_round):
    figure = explore(X.set_axis(names, axis="columns"), Y)
    expected = explore(X.set_axis(list(map(str, names)), axis="columns"), Y)
    assert (figure.data, repr(figure)) == (expected.data, repr(expected))


@pytest.mark.parametrize("explore", [explore_split, explore_depth])
def test_a_target_may_be_a_table_of_one_column(explore, one_round):
    expected = explore(X, Y).data
    for y in Y.to_frame(), Y.to_numpy()[:, None], [[label] for label in Y]:
        assert explore(X, y).data == expected


@pytest.mark.parametrize("explore", [explore_split, explore_depth])
def test_labels_in_another_order_than_the_rows_are_refused(explore, one_round):
    for y in Y.sort_values(), Y.sort_values().to_frame():
        with pytest.raises(ValueError, match=r"y\.loc\[X\.index\]"):
            explore(X, y)


@pytest.mark.parametrize("explore", [explore_split, explore_depth])
@pytest.mark.parametrize(
    ("table", "y", "message"),
    [
        (X, X[["flat", "b"]], "y a single column"),
        (X["b"], Y, "X must be a table"),
        (X, Y[:5], "y has 5 rows"),
        (X[:0], Y[:0], "shape"),
        (X.assign(b="text"), Y, "'b' is not numeric"),
        (X.assign(b=np.inf), Y, "'b' holds an infinite"),
        (X[["b", "b"]], Y, "repeats 'b'"),
        (X[["flat"]], Y, "constant"),
        (X, Y.mask(Y.index == 3), "y has missing"),
        (X, X["b"], "needs classes"),
        (X, [1] * 20, "only one class"),
        (np.eye(20), Y, "can show 12 features, and got 20"),
    ],
)
def test_bad_tables(explore, table, y, message):
    with pytest.raises((ValueError, TypeError), match=message):
        explore(table, y)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: explore_impurity([3]), "two or more"),
        (lambda: explore_impurity([1.5, 2]), "whole numbers"),
        (lambda: explore_impurity([-1, 2]), "negative"),
        (lambda: explore_impurity([1] * 7), "6 classes"),
        (lambda: explore_impurity([10_000, 1]), "10,000 rows"),
        (lambda: explore_impurity([1, 2], ["a"]), "class_names has 1"),
        (lambda: explore_split(X, np.arange(20)), "6 classes"),
        (lambda: explore_split(X.assign(b=np.nan), Y), "'b' has missing"),
        (lambda: explore_split(X, Y, value_names={"c": {}}), "Unknown feature 'c'"),
        (lambda: explore_split(np.arange(1002)[:, None], [0, 1] * 501), "1,000 distinct"),
        (lambda: explore_depth(X, [0] * 18 + ["rare"] * 2), "'rare' has 2"),
        (lambda: explore_depth(np.arange(10_002)[:, None], [0, 1] * 5001), "10,000 rows"),
        (lambda: explore_depth(np.arange(200)[:, None], [0, 1] * 100), "80 levels"),
        (lambda: explore_importance(DecisionTreeClassifier()), "not fitted"),
        (lambda: explore_importance(DecisionTreeClassifier().fit(X, [0] * 20)), "no splits"),
        (lambda: explore_importance(RandomForestClassifier(2).fit(X, Y)), "Pick one"),
        (
            lambda: explore_importance(DecisionTreeClassifier().fit(*helpers.load_titanic())),
            "63 splits, and got 155",
        ),
    ],
)
def test_what_a_figure_cannot_show_is_refused(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


def test_class_names_that_are_the_classes_may_come_in_any_order():
    rows, y = pd.DataFrame({"depth": range(10)}), ["wet"] * 3 + ["dry"] * 7
    data = explore_split(rows, y, ["wet", "dry"]).data
    assert dict(zip(data["classes"], data["parent"]["counts"], strict=True)) == {"wet": 3, "dry": 7}


@pytest.mark.parametrize("names", [["class 1", "class 2"], ["class 1", "class 0"]])
def test_counts_take_their_names_in_the_order_given(names):
    assert explore_impurity([3, 2], names).data["classes"] == names
