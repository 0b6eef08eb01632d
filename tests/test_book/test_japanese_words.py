"""A Japanese page has no English but code and the data's columns, and keeps to the edition's terms.

docs/japanese.md has the terms.
"""

import base64
import re
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from sklearn.datasets import load_breast_cancer, load_iris

ROOT = Path(__file__).parents[2]
CHAPTERS = sorted(ROOT.glob("notebooks/ja/*.ipynb"))
SOURCES = sorted(
    path
    for pattern in (
        *("notebooks/ja/*.ipynb", "assignments/ja/*.*", "book/ja/*.*", "README.ja.md"),
        *("treekit/interactive/questions/ja/*.toml", "*/locale/ja.po", "book/glossary.md"),
    )
    for path in ROOT.glob(pattern)
)
MARKDOWN = MarkdownIt().enable("table").use(dollarmath_plugin)
WORD = re.compile("[A-Za-z][A-Za-z0-9_]+(?:-learn)?")
# Only whole, since "mean" and "error" alone are English.
COLUMNS = re.compile(
    "|".join(map(re.escape, [*load_iris().feature_names, *load_breast_cancer().feature_names]))
)
DATA = " ".join([
    *load_iris().target_names,
    "PassengerId Pclass Sex Fare SibSp Parch Ticket Survived male female",
    "Attended Hours Passed X1 X2 X3 X4 X5 Dose Copy Top Bottom Study Coffee Height",
])  # fmt: skip
# Japanese texts write these in Latin letters too.
NAMES = """
    Python scikit-learn pandas Matplotlib Graphviz XGBoost LightGBM AdaBoost Kaggle Titanic
    Breiman Fisher Friedman Hooker Molnar Strobl Zhou Classification and Regression Trees
    AUC CART ICE II III IV LOCO MDA MDI OOB PDF ROC SHAP UFI XOR cm
"""
# Python's own words, and XGBoost's names for its importances.
CODE = "True False helpers get_score weight gain cover"
ALLOWED = set(WORD.findall(f"{DATA} {NAMES} {CODE}"))
# Chapter 2 teaches how to read scikit-learn's own drawings, and chapter 8 quotes an error.
VERBATIM = {"plot-tree", "export-graphviz"}
QUOTED_ERROR = re.compile("X holds the model's training rows.*")
FORMULA = re.compile(r"\\begin\{aligned\}.*?\\end\{aligned\}")
RETIRED = {
    "シェア": "正規化重要度",
    "(?<!実)行数": "サンプル数",
    "本物": "元の, or 効果のある",
    "成り立つ範囲": "適用範囲と注意点",
    "検証データで|検証データに": "評価用データ",
    "偶然が勝|得をす|得をし": "たまたま当てはまる, or 過大評価",
    "並べ替えて|並べ替える": "ソート, or シャッフル",
}


def english_in(html):
    """Its words in Latin letters, also in its pictures and in what a screen reader says.

    A term's English name may follow it in brackets, and a name with an underscore is code.
    """
    page = BeautifulSoup(html, "html.parser")
    for literal in page.select("script, style, code, .math, .cell_input, [lang=en]"):
        literal.extract()
    texts = [page.get_text(" ")]
    for name in "alt", "title", "aria-label", "placeholder":
        texts += [tag[name] for tag in page.select(f"[{name}]")]
    for picture in page.select("img[src^='data:image/svg']"):
        drawing = BeautifulSoup(base64.b64decode(picture["src"].partition(",")[2]), "html.parser")
        texts += [text.get_text() for text in drawing.select("text")]
    text = QUOTED_ERROR.sub("", "\n".join(texts))
    text = FORMULA.sub("", COLUMNS.sub("", " ".join(text.split())))
    text = re.sub(r"(?<=[ぁ-ヿ一-鿿A-Z]) ?（[A-Za-z][^（）]*）", "", text)
    return {word for word in WORD.findall(text) if "_" not in word} - ALLOWED


def shown(cell):
    if cell.cell_type == "markdown":
        return MARKDOWN.render(cell.source)
    return "\n".join(o.get("text") or o.data.get("text/html", "") for o in cell.outputs)


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_a_chapters_text_tables_and_figures_have_no_english(path):
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.id not in VERBATIM]
    assert {cell.id: words for cell in cells if (words := english_in(shown(cell)))} == {}


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_nor_has_what_the_site_adds_to_it(site, page, path):
    """Its menus, footer and buttons, once the scripts have run. The outputs were checked above."""
    page.goto((site / "ja" / "notebooks" / f"{path.stem}.html").as_uri())
    page.locator(".copybtn").first.wait_for(state="attached")
    built = BeautifulSoup(page.locator("body").inner_html(), "html.parser")
    buttons = "".join(map(str, built.select(".copybtn")))
    for output in built.select(".cell_output, .highlight"):
        output.extract()
    assert english_in(f"{built}{buttons}") - {"Ctrl", "ipynb", "pdf"} == set()


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<th>Fare</th><th>mean</th><th>min</th><th>total_gain</th>", {"mean", "min"}),
        ("<p><b>部分依存</b>（partial dependence）と<code>share</code></p>", set()),
        ("<p>Fareのshareです</p>", {"share"}),
        ('<button aria-label="Close">閉じる</button>', {"Close"}),
    ],
)
def test_what_counts_as_english(html, expected):
    assert english_in(html) == expected


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.relative_to(ROOT).as_posix())
def test_no_word_stands_in_for_one_of_the_terms(path):
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".ipynb":  # a master's metadata holds its earlier wordings
        text = str(nbformat.reads(text, 4).cells)
    assert {word: term for word, term in RETIRED.items() if re.search(word, text)} == {}
