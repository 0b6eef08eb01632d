"""Choosing a language, and what the figures then say."""

import re
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

import treekit
from treekit.figures.style import colours, ems, wrap
from treekit.language import Catalogue, _, current_language


def test_a_choice_lasts_and_a_block_overrides_it():
    assert _("Output") == "Output"
    treekit.set_language("ja")
    try:
        with pytest.raises(KeyError), treekit.using_language("en"):
            assert _("Output") == "Output"
            raise KeyError
        assert _("Output") == "出力"
    finally:
        treekit.set_language("en")


def test_a_block_leaves_other_threads_alone():
    with treekit.using_language("ja"), ThreadPoolExecutor() as pool:
        assert (current_language(), pool.submit(current_language).result()) == ("ja", "en")


def test_an_unknown_language_is_refused_and_changes_nothing():
    with pytest.raises(ValueError, match="'en' or 'ja', got 'jp'"):
        treekit.set_language("jp")
    assert current_language() == "en"


def test_a_catalogue_fills_placeholders_and_gives_a_script_only_its_own_messages(tmp_path):
    entries = 'msgid "{n} of {name}"\nmsgstr "{name}の{n}"\n\nmsgid "of"\nmsgstr "の"\n'
    (tmp_path / "ja.po").write_text(entries, encoding="utf-8")
    own, script = Catalogue(tmp_path), '_("{n} of {name}", values)'
    assert own.for_script(script) == {}
    with treekit.using_language("ja"):
        assert own("{n} of {name}", n=2, name="{x}") == "{x}の2"
        assert own("Not there: {n:.1f}", n=2) == "Not there: 2.0"
        assert own.for_script(script) == {"{n} of {name}": "{name}の{n}"}


def words(picture):
    return [text.text for text in ElementTree.fromstring(picture.svg).iterfind(".//{*}text")]


def test_a_tree_speaks_japanese_and_keeps_the_names_of_columns(grow):
    with treekit.using_language("ja"):
        picture = treekit.draw_tree(grow(4), class_names=["死亡", "生存"], highlight="Fare")
    assert set(re.findall("[A-Za-z]+", " ".join([*words(picture), picture.alt]))) == {
        *("n", "Pclass", "Sex", "Fare")
    }
    assert 'xml:lang="ja"' in picture.svg and "。 " not in picture.alt


@given(st.text("木の深さはシェア、。「」ょー0.5Fare", min_size=1), st.integers(8, 30))
def test_wrapping_japanese_loses_nothing_and_starts_no_line_with_a_stop(text, limit):
    lines = wrap(text, limit)
    assert "".join(lines) == text
    assert not [line for line in lines[1:] if line[0] in "、。」ょー"]


@pytest.mark.parametrize("title", ["深さ12でFareの0.465がSexを追い抜く。" * 4, "特徴量重要度" * 12])
def test_a_long_japanese_title_fits_and_keeps_its_words_and_numbers_whole(title):
    lines = wrap(title, 15)
    assert len(lines) > 3 and max(map(ems, lines)) <= 15
    assert re.findall("[!-~]+", "\n".join(lines)) == re.findall("[!-~]+", title)


def test_the_held_out_line_keeps_its_colour():
    with treekit.using_language("ja"):
        japanese = colours(["訓練データ", "評価用データ", "Fare"])
    assert [*japanese.values()] == [*colours(["training", "held out", "Fare"]).values()]


def test_questions_keep_the_language_that_they_were_made_in():
    with treekit.using_language("ja"):
        quiz, untranslated = treekit.check_yourself(1), treekit.check_yourself("appendix")
    assert "ジニ不純度" in repr(quiz) and "<b>正解です。</b>" in quiz._repr_html_()
    assert untranslated.questions == treekit.check_yourself("appendix").questions


@pytest.mark.parametrize("kind", ["impurity", "split", "importance", "depth"])
def test_an_interactive_figure_has_no_english_but_the_names_of_columns(kind, titanic, grow, page):
    X, y = (part[:60] for part in titanic)
    arguments = {"impurity": [[4, 1]], "importance": [grow(3)]}.get(kind, [X, y])
    with treekit.using_language("ja"):
        figure = getattr(treekit, f"explore_{kind}")(*arguments)
    page.set_content(figure._repr_html_())
    live = page.locator("figure")
    labels = [part.get_attribute("aria-label") for part in live.locator("[aria-label]").all()]
    texts = [live.text_content(), *labels, repr(figure), page.locator("small").text_content()]
    texts += [word for still in figure.stills for word in words(still)]
    assert set(re.findall("[A-Za-z][a-z]+|[{}]", " ".join(texts))) <= set(X)
    assert page.locator(".explorer").get_attribute("lang") == "ja"
