"""The summary's sentence for a column must give the effect that made it a predictor."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeRegressor

from treekit import audit

pytestmark = pytest.mark.filterwarnings("error")
ROW = np.arange(600)
X, Z, NOISE = np.random.default_rng(0).normal(size=(3, 600))
TOWNS = np.where(ROW < 15, "Wick", np.char.add("town ", (ROW % 12).astype(str)))


def audited(y, **columns):
    model = DecisionTreeRegressor(max_depth=6, min_samples_leaf=5)
    return audit(pd.DataFrame({**columns, "y": y}), "y", model=model)


@pytest.mark.parametrize(
    ("x", "is_high", "sentence"),
    [
        (np.where(ROW % 3, X, np.nan), ROW % 3 == 0, r"is (\S+) where 'x' is empty"),
        (X, np.quantile(X, 0.96) < X, r"rises from \S+ to (\S+)\.$"),
        (TOWNS, TOWNS == "Wick", r"highest, (\S+), where 'x' is Wick"),
    ],
    ids=["in empty cells", "in the extreme rows", "in one of the rarer labels"],
)
def test_an_effect_is_found_wherever_it_lies(x, is_high, sentence):
    report = audited(50 * is_high + NOISE, x=x)
    assert float(re.search(sentence, report.summary[-1])[1]) == pytest.approx(50, abs=2)
    assert "<img" in report._repr_html_()


def test_effects_that_cancel_are_given_no_direction():
    x, z = ROW % 2, ROW // 2 % 2
    assert "has no one direction" in audited(9 * (x ^ z) + NOISE, x=x, z=z).summary[1]


def test_lengths_of_time_are_amounts_with_a_unit():
    report = audited(pd.to_timedelta(240 + 48 * (Z > 0) + 6 * NOISE, unit="h"), z=Z > 0)
    assert re.search(r"highest, 12\.0, .* lowest, 10\.0", report.summary[1])
    assert "'y' holds lengths of time, which are given in days." in report.warnings
