"""Chapter 18's memo against its cells and the table, and its intervals against a known truth."""

import re

import nbformat
import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor

import treekit
from helpers.datasets import BIKES


@pytest.fixture(scope="module")
def cells(root):
    chapter = nbformat.read(root / "notebooks" / "18-bike-rentals.ipynb", 4)
    return {cell.id: cell.source for cell in chapter.cells}


@pytest.fixture(scope="module")
def chapter(cells):
    """The names that the chapter has defined once it has all its intervals."""
    days = pd.read_csv(BIKES, parse_dates=["dteday"], index_col="dteday")
    names = {"np": np, "pd": pd, "days": days, "treekit": treekit}
    names["forest"] = RandomForestRegressor(min_samples_leaf=3, random_state=1)
    names["X"] = days.drop(columns=["cnt", "casual", "registered"])
    for name in "copies", "clean", "by-hand", "curve", "design", "intervals", "by-season":
        exec(cells[name], names)
    return names


def test_the_memo_has_the_computed_sizes(cells, chapter):
    rows = re.findall(r"\| (\d+)% (more|fewer) \| (\d+) to (\d+) \|", cells["memo"])
    written = {
        tuple(sorted(int(n) * (1 if way == "more" else -1) for n in (size, *ends)))
        for size, way, *ends in rows
    }
    computed = chapter["sizes"](chapter["terms"], chapter["y"])
    computed = computed.drop("Thanksgiving, Christmas")  # four days give no sound interval
    clear = computed[computed["low"] * computed["high"] > 0].round()
    assert written == set(clear[["low", "%", "high"]].itertuples(index=False, name=None))


@pytest.mark.parametrize("year", ["2011", "2012"])
def test_each_year_lies_within_the_memos_intervals(chapter, year):
    sizes, terms, y = chapter["sizes"], chapter["terms"], chapter["y"]
    both, one = sizes(terms, y), sizes(terms.loc[year], y.loc[year])["%"]
    assert one.between(both["low"], both["high"]).all()


def test_the_late_holidays_are_four_and_each_loses_half(chapter):
    y, terms = chapter["y"], chapter["terms"]
    late = y[terms["Thanksgiving, Christmas"] == 1]
    assert list(late.index.strftime("%F")) == [
        "2011-11-24",
        "2011-12-26",
        "2012-11-22",
        "2012-12-25",
    ]
    working = y[chapter["kept"]["workingday"] == 1]
    assert all(late[day] < working.loc[f"{day:%Y-%m}"].mean() / 2 for day in late.index)


@pytest.mark.parametrize("year", ["2011", "2012"])
def test_weekends_are_quieter_in_each_years_winter(chapter, year):
    found = chapter["sizes"](chapter["by_season"].loc[year], chapter["y"].loc[year])["%"]
    for day in "Saturday", "Sunday":
        assert found[f"{day}, December to February"] < min(0, found[f"{day}, other months"])


def test_the_curve_bends_where_the_terms_do(chapter):
    curve = chapter["curve"]
    cold, mild, hot = np.diff(np.interp([-5, 15, 25, 33], curve.index, curve))
    assert cold > 3 * abs(mild) and hot < -abs(mild)


def test_what_the_chapter_says_of_the_table(chapter):
    days = chapter["days"]
    by_year = days.pivot_table("cnt", "mnth", "yr")
    assert (by_year[1] > by_year[0]).all() and (by_year.max() > 2 * by_year.loc[1]).all()
    assert (41 * days["temp"]).min() > 0 > (47 * days["temp"] - 8).min()
    assert len(days) - len(chapter["kept"]) == 4 and (chapter["gaps"] < 0).all()


def test_an_interval_usually_holds_a_planted_size(chapter):
    """The discount runs for whole weeks, so that its days are not independent."""
    rng, y, terms = np.random.default_rng(1), chapter["y"], chapter["terms"]
    held = []
    for _ in range(60):
        discount = np.repeat(rng.random(105) < np.linspace(0.1, 0.5, 105), 7)[: len(y)]
        found = chapter["sizes"](terms.assign(discount=discount), y * np.where(discount, 1.1, 1))
        held.append(found["low"]["discount"] < 10 < found["high"]["discount"])
    assert np.mean(held) >= 0.85
