from xml.etree import ElementTree

import pandas as pd
import pytest

from treekit import plot_scoreboard

COUNTS = pd.DataFrame({"<a> & b": [0, 10], "年齢": [4, 7]}, index=["one", "two"])
COST = pd.DataFrame([[1, 250]], index=["cost"], columns=COUNTS.columns)


def test_each_count_is_written_in_its_own_box_and_larger_is_darker():
    picture = plot_scoreboard(COUNTS, "Title", 10, below=COST)
    svg = ElementTree.fromstring(picture.svg)
    texts = {text.text: text for text in svg.findall(".//{*}text")}
    boxes = svg.findall(".//{*}rect[@x]")
    assert {"<a> & b", "年齢", "250"} <= set(texts)
    lightness = {}
    for count, box in zip(["0", "4", "10", "7"], boxes, strict=True):
        for axis, size in ("x", "width"), ("y", "height"):
            assert 0 < float(texts[count].get(axis)) - float(box.get(axis)) < float(box.get(size))
        lightness[int(count)] = 1 - float(box.get("fill-opacity", 1))
    assert sorted(lightness, key=lightness.get) == [10, 7, 4, 0]
    assert picture.alt.endswith("one: 0, 4. two: 10, 7. cost: 1, 250.")


@pytest.mark.parametrize(
    ("counts", "below", "message"),
    [
        (COUNTS + 1, None, "from 0 to 10"),
        (COUNTS / 10, None, "whole numbers"),
        (COUNTS.mask(COUNTS == 4), None, "no gaps"),
        (COUNTS["年齢"], None, "DataFrame"),
        (COUNTS, COST.iloc[:, ::-1], "in their order"),
    ],
)
def test_what_would_mislead_is_refused(counts, below, message):
    with pytest.raises((TypeError, ValueError), match=message):
        plot_scoreboard(counts, "Title", 10, below=below)
