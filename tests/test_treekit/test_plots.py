import base64
import re
from xml.etree import ElementTree

import matplotlib
import pandas as pd
import pytest

from treekit import plot_bars, plot_lines, plot_spread
from treekit.figures.style import VERMILION, colours

NAMES = ["Fare", '年齢 <b>&"$x_1$"']
TABLE = pd.DataFrame([[0.1, 0.7], [0.4, 0.2]], columns=NAMES, index=[1, 2])
PLOTS = {
    "bars": lambda table: plot_bars(table.iloc[0], "A finding"),
    "lines": lambda table: plot_lines(table, "A finding", band=table, behind=table),
    "spread": lambda table: plot_spread(table, "A finding", mark=("real", 0.5)),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("plot", PLOTS.values(), ids=PLOTS)
class TestEveryPlot:
    def test_names_and_title_are_text(self, plot):
        picture = plot(TABLE)
        texts = {t.text for t in ElementTree.fromstring(picture.svg).iterfind(".//{*}text")}
        assert {*NAMES, "A finding"} <= texts
        assert VERMILION.lower() in picture.svg

    def test_it_displays_as_an_image_with_alt_text(self, plot):
        picture = plot(TABLE)
        html = picture._repr_html_()
        assert base64.b64decode(re.search('base64,(.*?)"', html)[1]).decode() == picture.svg
        assert 'alt="A finding. ' in html and "0.7" in picture.alt
        assert "<b>" not in html

    def test_it_is_the_same_under_any_settings(self, plot):
        before = plot(TABLE).svg
        with matplotlib.rc_context({"lines.linewidth": 9, "font.family": "serif"}):
            assert plot(TABLE).svg == before
            assert matplotlib.rcParams["lines.linewidth"] == 9

    def test_bad_values(self, plot):
        with pytest.raises(ValueError, match="missing"):
            plot(TABLE * float("nan"))
        with pytest.raises(TypeError, match="numbers"):
            plot(TABLE.map(lambda _: "word"))


def test_lines_need_a_numeric_index_and_a_matching_band():
    with pytest.raises(ValueError, match="depth of None"):
        plot_lines(TABLE.set_axis(pd.Index([1, None], dtype=object)), "t")
    with pytest.raises(ValueError, match="band"):
        plot_lines(TABLE, "t", band=TABLE.iloc[:1])
    with pytest.raises(ValueError, match="behind"):
        plot_lines(TABLE, "t", behind=TABLE.iloc[:1])


def test_each_column_behind_is_one_thin_line():
    assert plot_lines(TABLE, "t", behind=TABLE).svg.count("stroke-width: 0.7;") == 2


def test_other_names_do_not_take_a_features_colour():
    assert len(set(colours(["a", "b", "Fare", "c", "Sex", "d", "e", "f"]).values())) == 8
