from itertools import product

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import gini


@given(st.lists(st.integers(0, 12), min_size=1, max_size=6).filter(any))
def test_gini_is_the_chance_that_two_draws_differ(counts):
    cards = [label for label, count in enumerate(counts) for _ in range(count)]
    differ = sum(a != b for a, b in product(cards, cards))
    assert gini(counts) == pytest.approx(differ / len(cards) ** 2, abs=1e-12)


def test_weights_and_value_counts_are_counts():
    assert gini([0.3, 0.1]) == pytest.approx(0.375)
    assert gini(pd.Series(list("aaab")).value_counts()) == 0.375
    assert type(gini([1, 1])) is float


@pytest.mark.parametrize(
    ("counts", "error", "message"),
    [
        ([], ValueError, "empty"),
        ([0, 0], ValueError, "all zero"),
        ([3, -1], ValueError, "negative"),
        ([1, float("nan")], ValueError, "missing"),
        ([1, float("inf")], ValueError, "infinite"),
        ([[1, 2], [3, 4]], ValueError, "flat list"),
        (5, ValueError, "flat list"),
        (["died", "survived"], TypeError, "count each one first"),
        ({"died": 3}, TypeError, "flat list"),
    ],
)
def test_bad_counts(counts, error, message):
    with pytest.raises(error, match=message):
        gini(counts)
