"""The waterfall's sums, controls and refusals. What all figures share is in test_interactive."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from treekit import explore_waterfall

X = pd.DataFrame({"Sex": [0, 1], "Fare": [7.25, np.nan]}, index=["Ann", "Bob"])
VALUES = np.array([[2, -1, -1], [-0.5, -0.5, -1]])


def test_the_keyboard_switches_rows_and_each_bar_starts_where_the_last_ended(page):
    words = {"Sex": {0: "female", 1: "male"}}
    figure = explore_waterfall(VALUES, X, value_names=words, log_odds=True)
    page.set_content(figure._repr_html_())

    def bars():
        boxes = [bar.bounding_box() for bar in page.locator("[style*=clip-path]").all()]
        return [(box["x"], box["x"] + box["width"]) for box in boxes]

    assert page.locator(".sum").inner_text() == "−1.00 + 2.00 − 1.00 = 0.00"
    assert "chance of 50.0%" in page.get_by_role("status").inner_text()
    (average, top), (zero, also_top) = bars()
    unit = (top - average) / 2
    assert (zero, also_top) == pytest.approx((average + unit, top), abs=0.5)

    page.get_by_role("radio", name="Ann").press("ArrowRight")
    assert page.locator(".sum").inner_text() == "−1.00 − 0.50 − 0.50 = −2.00"
    assert "chance of 11.9%" in page.get_by_role("status").inner_text()
    assert page.locator(".name").all_inner_texts()[1:3] == ["Sex: male", "Fare: missing"]
    expected = average + unit * np.array([[-0.5, 0], [-1, -0.5]])
    assert np.array(bars()) == pytest.approx(expected, abs=0.5)


def test_a_numeric_target_in_small_units_keeps_its_digits_and_has_no_chance():
    said = repr(explore_waterfall(VALUES / 10_000, X, log_odds=False))
    assert "from −0.000100 to 0.000000. Sex: 0, +0.000200; Fare: 7.25, −0.000100" in said


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("values", "ends", "chance"),
    [
        ([[-0.4, -0.071, 0.5], [0.3, 0.2, 0.5]], "from 0.500 to 0.029", "50.7%"),
        ([[30, 8, 230], [-45, -12, 230]], "from 230.00 to 268.00", "100.0%"),
    ],
    ids=["chances", "prices"],
)
def test_only_log_odds_are_turned_into_a_chance(values, ends, chance):
    assert f"{ends}. " in repr(explore_waterfall(values, X))
    assert f"{ends}, a chance of {chance}" in repr(explore_waterfall(values, X, log_odds=True))


def test_a_model_without_splits():
    assert "from 0.00 to 0.00. " in repr(explore_waterfall(VALUES * 0, X))


def test_each_row_keeps_its_twelve_longest_steps_and_adds_up_the_rest():
    wide = pd.DataFrame(np.zeros((2, 15), int)).add_prefix("c")
    values = np.array([[*range(1, 16), 100], [*range(-15, 0), 100]])
    first, second = explore_waterfall(values, wide).data["rows"]
    for row, kept, rest, end in (first, range(3, 15), "+6", 220), (second, range(12), "−6", -20):
        *own, others = row["steps"]
        assert [step["label"] for step in own] == [f"c{n}: 0" for n in kept]
        assert (others["label"], others["value"]) == ("3 other features", f"{rest}.00")
        assert float(row["end"].replace("−", "-")) == end
    assert "other" not in repr(explore_waterfall(values[:, 2:], wide.iloc[:, 2:]))


def explanation(values, names=("Sex", "Fare")):
    """What the shap package's Explanation holds."""
    return SimpleNamespace(values=values, base_values=VALUES[:, -1], feature_names=names)


@pytest.mark.parametrize("names", [None, ["Sex", "Fare"]])
def test_an_explanation_brings_its_own_base_value(names):
    figure = explore_waterfall(explanation(VALUES[:, :2], names), X)
    assert figure.data == explore_waterfall(VALUES, X).data


@pytest.mark.parametrize(
    ("values", "table", "message"),
    [
        (VALUES[:, :2], X, "one for the model's base value"),
        (np.stack([VALUES] * 3, axis=1), X, "one class at a time"),
        (explanation(np.zeros((2, 2, 2))), X, r"explanation\[:, :, 1\]"),
        (explanation(VALUES[:, :2], ["Fare", "Sex"]), X, "different orders"),
        (VALUES[:, ::-1], X, "the same in every row"),
        (VALUES * np.nan, X, "missing or infinite"),
        (VALUES[:0], X[:0], "at least one row"),
        (VALUES, X.to_numpy(), "must be a pandas DataFrame"),
        (VALUES, pd.concat([X] * 7), "12 rows, and got 14"),
        (pd.DataFrame(VALUES, X.index, ["Fare", "Sex", "average"]), X, "different orders"),
        (pd.DataFrame(VALUES, ["Bob", "Ann"]), X, "different orders"),
    ],
)
def test_what_does_not_fit_is_refused(values, table, message):
    with pytest.raises((TypeError, ValueError), match=message):
        explore_waterfall(values, table)
