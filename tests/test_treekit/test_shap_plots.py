import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from treekit import plot_beeswarm, plot_shap_dependence
from treekit.figures.shap_plots import SHADES

X = pd.DataFrame({"<a> & $b$": [1, 2, 3, 1000], "年齢": [0, 1, 0, 1]}, index=[7, 5, 3, 1])
VALUES = pd.DataFrame({"年齢": [4, -4, 2, -2], "<a> & $b$": [-1, 0, 0.5, 1], "base": 9}, X.index)


def dots(picture):
    """For each set of dots, the x, y and fill of each. On the page, y runs downwards."""
    groups = ElementTree.fromstring(picture.svg).findall(".//{*}g[@id]")
    return [
        [
            (float(dot.get("x")), float(dot.get("y")), re.search("#.{6}", dot.get("style"))[0])
            for dot in group.findall(".//{*}use")
        ]
        for group in groups
        if group.get("id").startswith("PathCollection")
    ]


def texts(picture):
    return {text.text for text in ElementTree.fromstring(picture.svg).findall(".//{*}text")}


def test_a_beeswarm_puts_each_row_at_its_shap_value_and_shades_it_by_rank():
    picture = plot_beeswarm(VALUES, X, "Title")
    top, bottom = dots(picture)
    assert max(y for _, y, _ in top) < min(y for _, y, _ in bottom)
    places = [x for x, _, _ in top + bottom]
    assert np.corrcoef(places, [4, -4, 2, -2, -1, 0, 0.5, 1])[0, 1] == pytest.approx(1)
    assert [SHADES.index(fill.upper()) for *_, fill in top + bottom] == [0, 4, 0, 4, 0, 1, 3, 4]
    assert set(X) <= texts(picture) and "base" not in texts(picture)
    assert "averaging 3.000 for its lowest values and -3.000 for its highest" in picture.alt


def test_the_shades_keep_their_order_in_grey():
    greys = [np.dot(list(bytes.fromhex(shade[1:])), [0.3, 0.59, 0.11]) for shade in SHADES]
    assert (np.diff(greys) < -25).all()


def test_equal_values_do_not_hide_one_another():
    [strip] = dots(plot_beeswarm(VALUES * 0, X[["年齢"]], "Title"))
    assert len({y for _, y, _ in strip}) == 4


def test_gaps_and_labels_are_neither_high_nor_low():
    table = X.assign(**{"<a> & $b$": [1, None, 3, 4], "年齢": pd.Categorical(list("abab"))})
    picture = plot_beeswarm(VALUES, table, "Title")
    labels, numbers = dots(picture)
    assert [fill == "#ffffff" for *_, fill in labels + numbers] == [1, 1, 1, 1, 0, 1, 0, 0]
    assert "other" in texts(picture)


def test_a_dependence_plot_sets_shap_values_against_values():
    table = pd.DataFrame({"x": [5, 1, 9, 2, 7, 30, 4]})
    [drawn] = dots(plot_shap_dependence(table**2, table, "x", "Title"))
    across, down, _ = zip(*drawn, strict=True)
    assert np.corrcoef(across, table["x"])[0, 1] == pytest.approx(1)
    assert np.corrcoef(down, table["x"] ** 2)[0, 1] == pytest.approx(-1)


def test_each_group_has_its_own_dots_beside_the_others():
    words = {"年齢": {0: "young", 1: "old"}}
    picture = plot_shap_dependence(VALUES, X, "<a> & $b$", "Title", by="年齢", value_names=words)
    young, old = dots(picture)
    assert young[0][0] < old[0][0] < young[1][0] < old[1][0] and young[0][2] != old[0][2]
    assert {"young", "old"} <= texts(picture)
    assert "年齢 young, 3: from 0.500 to 0.500" in picture.alt


@pytest.mark.parametrize(
    ("values", "table", "options", "message"),
    [
        (VALUES.to_numpy(), X, {}, "pd.DataFrame"),
        (VALUES[::-1], X, {}, "same index"),
        (VALUES.drop(columns="年齢"), X, {}, "no column for"),
        (VALUES * np.nan, X, {}, "missing or infinite"),
        (VALUES, X[["年齢", "年齢"]], {}, "same name"),
        (VALUES.loc[[7] * 5001], X.loc[[7] * 5001], {}, "sample"),
        (VALUES, X, {"by": "Age"}, "no column 'Age'"),
        (VALUES, X, {"by": "<a> & $b$"}, "Bin it"),
        (VALUES, X.mask(X == 0), {}, "Leave those rows out"),
    ],
)
def test_what_would_mislead_is_refused(values, table, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        plot_shap_dependence(values, table, "年齢", "Title", **options)


@pytest.mark.parametrize(
    ("kind", "order"),
    [
        (str, ["high", "low", "mid"]),
        (pd.CategoricalDtype(["low", "unused", "mid", "high"]), ["low", "mid", "high"]),
    ],
)
def test_each_category_has_a_labelled_row_in_the_columns_own_order(kind, order):
    table = pd.DataFrame({"x": ["mid", "high", "low", "high"]}).astype(kind)
    picture = plot_shap_dependence(pd.DataFrame({"x": [0, 3, -2, 5]}), table, "x", "Title")
    [drawn] = dots(picture)
    across, down, _ = zip(*drawn, strict=True)
    assert np.corrcoef(across, [0, 3, -2, 5])[0, 1] == pytest.approx(1)
    written = ElementTree.fromstring(picture.svg).findall(".//{*}text")
    rows = {text.text: float(text.get("y")) - 4 for text in written if text.text in order}
    assert sorted(rows, key=rows.get) == order
    assert [min(rows, key=lambda name: abs(rows[name] - y)) for y in down] == list(table["x"])
    assert "high: from 3.000 to 5.000" in picture.alt


def test_too_many_categories_are_refused_until_the_rare_ones_are_merged():
    values = pd.DataFrame({"x": range(41)})
    with pytest.raises(ValueError, match="x has 41. Merge the rare ones"):
        plot_shap_dependence(values, values.astype(str), "x", "Title")
    merged = values.astype(str).mask(values > 5, "rare")
    assert "rare: from 6.000 to 40.000" in plot_shap_dependence(values, merged, "x", "Title").alt
