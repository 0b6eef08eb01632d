"""The slider through tables of lines. What all figures share is in test_interactive."""

import numpy as np
import pandas as pd
import pytest

from treekit import explore_lines

LOW = pd.DataFrame({"up": [0, 10, 20], "down": [0, -5, -10]}, index=[1, 2, 5])
TABLES = {"low": LOW, "middle": LOW * 2, "high": (LOW * 3)[::-1]}


def test_every_setting_is_drawn_on_the_same_axes(page):
    page.set_content(explore_lines(TABLES, "Title", "rise")._repr_html_())
    drawn, true = [], []
    for name, table in TABLES.items():
        assert page.get_by_role("slider").get_attribute("aria-valuetext") == name
        assert page.locator(".result").all_inner_texts() == list(map(str, table.loc[5]))
        for line, column in zip(page.locator(".curve").all(), table, strict=True):
            drawn += [point.split(",") for point in line.get_attribute("points").split()]
            true += table[column].sort_index().items()
        page.get_by_role("slider").press("ArrowRight")
    for places, values in zip(np.array(drawn, float).T, np.array(true).T, strict=True):
        assert np.corrcoef(places, values)[0, 1] == pytest.approx(1, abs=1e-5)


def test_the_ticks_mark_the_values_that_they_name():
    data = explore_lines(TABLES, "Title", "rise").data
    assert dict(data["yticks"])["60"] == data["steps"][-1]["ys"][0][-1]
    assert [dict(data["xticks"])[x] for x in "125"] == data["steps"][0]["xs"]


def test_the_stills_are_the_middle_setting_and_the_last():
    stills = explore_lines(TABLES, "Title", "rise").stills
    assert [still.title for still in stills] == ["Title: middle", "Title: high"]


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ([LOW, LOW], "must be a dict"),
        ({"a": LOW}, "use plot_lines"),
        (dict.fromkeys(range(51), LOW), "50 tables"),
        ({"a": LOW, "b": LOW[["down", "up"]]}, "'b' must have the columns"),
        (dict.fromkeys("ab", LOW[["up", "up"]]), "same name"),
        ({"a": LOW, "b": LOW.set_axis(list("xyz"))}, "numbers in its index"),
        ({"a": LOW, "b": LOW * np.nan}, "missing"),
    ],
)
def test_what_does_not_fit_is_refused(tables, message):
    with pytest.raises((TypeError, ValueError), match=message):
        explore_lines(tables, "Title", "rise")
