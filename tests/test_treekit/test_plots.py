import base64
import re
from xml.etree import ElementTree

import matplotlib
import pandas as pd
import pytest

from treekit import plot_bars, plot_lines, plot_spread
from treekit.figures.style import BOOK_COLOURS, VERMILION, colours, legible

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


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        ([4e-4, 1e-4], "a 0.00040, b 0.00010"),
        ([0.5, -2e-5], "a 0.500, b -0.00002"),
        ([0.5, 1e-17], "a 0.500, b 0.000"),
        ([0.9001, 0.9004], "a 0.9001, b 0.9004"),
    ],
)
def test_bar_labels_tell_the_values_apart(values, labels):
    assert plot_bars(pd.Series(values, ["a", "b"]), "t").alt.endswith(f"{labels}.")


def test_small_numbers_in_lines_and_dots():
    table = pd.DataFrame({"a": [1e-5, 3e-5]}, [1e-4, 1e-3])
    lines = plot_lines(table, "t", log_x=True)
    assert "starts at 0.00001, peaks at 0.00003" in lines.alt and ">0.0001<" in lines.svg
    assert "from 0.000010 to 0.000030" in plot_spread(table, "t").alt


@pytest.mark.parametrize("plot", PLOTS.values(), ids=PLOTS)
def test_tuples_as_names(plot):
    table = TABLE.set_axis(pd.MultiIndex.from_tuples([("a", 1), ("a", 2)]), axis=1)
    assert "('a', 2)" in plot(table).alt


def test_one_bar_can_be_picked_out():
    values = pd.Series({"bmi": 0.6, "Noise": 0.4})
    svg = ElementTree.fromstring(plot_bars(values, "Title", highlight="Noise").svg)
    bold = {text.text for text in svg.findall(".//{*}text") if "700" in text.get("style")}
    fills = [bar.get("style") for bar in svg.findall(".//{*}path[@clip-path]")]
    assert bold == {"Title", "Noise"} and fills == ["fill: #707070", "fill: #1a1a1a"]
    with pytest.raises(ValueError, match="highlight must be one of"):
        plot_bars(values, "Title", highlight="noise")


def groups(picture, prefix):
    every = ElementTree.fromstring(picture.svg).iterfind(".//{*}g[@id]")
    return [group for group in every if group.get("id").startswith(prefix)]


def test_each_line_is_named_in_its_colour_beside_its_own_marker():
    """The lines end almost together, in another order than the columns."""
    table = pd.DataFrame({"Sex": [0, 0.501], "Fare": [1, 0.5], "Pclass": [0.3, 0.502]})
    picture = plot_lines(table, "t")
    marks = [line.findall(".//{*}use") for line in groups(picture, "line2d")]
    markers = [{use.get("{http://www.w3.org/1999/xlink}href") for use in each} for each in marks]
    own = [marker for marker, each in zip(markers, marks, strict=True) if len(each) == len(table)]
    heights = {}
    for marker, label in zip(own, groups(picture, "line-label"), strict=True):
        text = label.find("{*}text")
        assert f"fill: {legible(BOOK_COLOURS[text.text])}" in text.get("style")
        [[key]] = [m for m, kind in zip(marks, markers, strict=True) if kind == marker][1:]
        heights[text.text] = float(key.get("y"))
        assert float(text.get("y")) - heights[text.text] == pytest.approx(4, abs=2)
    assert sorted(heights, key=heights.get) == ["Pclass", "Sex", "Fare"]
    assert heights["Sex"] - heights["Pclass"] > 11 and heights["Fare"] - heights["Sex"] > 11


def test_a_pale_colour_is_darkened_for_text_and_a_dark_one_is_kept():
    assert legible("#0072b2") == "#0072b2"
    assert max(bytes.fromhex(legible("#ffffff")[1:])) <= 0x76  # the palest grey that WCAG allows


def test_each_strip_of_dots_lies_on_a_band():
    picture = plot_spread(TABLE, "t")
    strips = [line.findall(".//{*}use") for line in groups(picture, "line2d")]
    strips = [strip for strip in strips if len(strip) == len(TABLE)]
    for band, strip in zip(groups(picture, "row-"), strips, strict=True):
        edges = [float(y) for y in re.findall(r"[\d.]+", band.find("{*}path").get("d"))[1::2]]
        assert all(min(edges) < float(dot.get("y")) < max(edges) for dot in strip)


@pytest.mark.parametrize(("largest", "last_tick"), [(1, 1), (0.98, 1), (1.1, 1.2)])
def test_a_scale_passes_one_only_if_the_values_do(largest, last_tick):
    ticks = groups(plot_bars(pd.Series({"a": 0.2, "b": largest}), "t"), "xtick")
    last = float(ticks[-1].find(".//{*}text").text)
    assert last == last_tick
