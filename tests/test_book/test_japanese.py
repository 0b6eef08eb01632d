"""Each Japanese notebook keeps in step with its English twin. docs/japanese.md gives the rules.

Its numbers are checked in test_prose.py.
"""

import ast
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat.v4 import new_markdown_cell, new_notebook

from treebook import twins
from treekit.interactive.quiz import QUESTIONS

ROOT = Path(__file__).parents[2]
NOTEBOOKS = [
    *sorted(ROOT.glob("notebooks/ja/*.ipynb")),
    *sorted(ROOT.glob("assignments/ja/*.ipynb")),
]
PAGES = sorted(
    [*ROOT.glob("book/ja/*.md"), *ROOT.glob("README.ja.md"), *ROOT.glob("assignments/ja/*.md")]
)
JAPANESE = "[、-ヿ一-鿿（）：？]"
CHOICE = "treekit.set_language('ja')"
MARKDOWN = MarkdownIt().enable("table").use(dollarmath_plugin)


def cells(path, kind=None):
    return [cell for cell in nbformat.read(path, 4).cells if kind in (None, cell.cell_type)]


def markdown(path):
    if path.suffix == ".md":
        return path.read_text(encoding="utf-8")
    return "\n\n".join(cell.source for cell in cells(path, "markdown"))


def statements(source):
    """A cell's code, without its comments or what chooses the language."""
    tree = ast.parse(re.sub("(?m)^(%.*)", r"magic('\1')", source))
    return [node for node in tree.body if ast.unparse(node) not in (CHOICE, "import treekit")]


def is_text(node):
    return isinstance(node, ast.JoinedStr) or isinstance(getattr(node, "value", None), str)


def gives_japanese_headers(node):
    """Whether it is a call that only names a table's rows or columns in Japanese."""
    if getattr(getattr(node, "func", None), "attr", None) not in ("rename", "rename_axis"):
        return False
    given = [*node.args, *(keyword.value for keyword in node.keywords)]
    labels = [x for each in given for x in (each.values if isinstance(each, ast.Dict) else [each])]
    return all(is_text(label) and re.search(JAPANESE, ast.unparse(label)) for label in labels)


def same_code(ours, theirs):
    """Whether two syntax trees are equal, except for our Japanese strings and headers."""
    if gives_japanese_headers(ours) and same_code(ours.func.value, theirs):
        return True
    if isinstance(ours, list):
        return len(ours) == len(theirs) and all(map(same_code, ours, theirs))
    if not isinstance(ours, ast.AST):
        return type(ours) is type(theirs) and ours == theirs
    if type(ours) is not type(theirs):
        return False
    if is_text(ours) and is_text(theirs) and re.search(JAPANESE, ast.unparse(ours)):
        return fields(ours) == fields(theirs)
    return all(same_code(value, getattr(theirs, name)) for name, value in ast.iter_fields(ours))


def fields(text):
    """What an f-string computes. A translation may put these in another order."""
    return sorted(ast.dump(n) for n in ast.walk(text) if isinstance(n, ast.FormattedValue))


def typesetting_faults(text):
    """Asterisks that Markdown prints, and line breaks in Japanese, which show as spaces."""
    page = BeautifulSoup(MARKDOWN.render(text), "html.parser")
    for literal in page.select("code, .math"):
        literal.string = "x"
    found = re.findall(r".{0,10}\*.{0,10}", page.get_text())
    for block in page.select("p, li:not(:has(p, ul, ol))"):
        found += re.findall(f".{{0,9}}{JAPANESE}\n.|.\n{JAPANESE}.{{0,9}}", block.get_text())
    return found


def links(path):
    """The file, the section and the text that follows, for each link to a file of the book."""
    for file, section, after in re.findall(r"\]\(([^:#)]+)#?([^)]*)\)(?=(.{0,4}))", markdown(path)):
        yield (path.parent / file).resolve(), section, after


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
class TestTwin:
    def test_no_english_cell_has_changed_since_it_was_translated(self, path):
        stale, name = " ".join(twins.stale_cells(path)), path.relative_to(ROOT).as_posix()
        assert not stale, (
            f"Translate these cells again, then run: python -m treebook.twins {name} {stale}\n"
            + twins.changes(path)
        )

    def test_it_has_the_same_cells(self, path):
        def outline(file):
            return [
                (c.id, c.cell_type, c.metadata.get("tags"), c.metadata.get("jupyter"))
                + ("mystnb" in c.metadata, len(c.get("outputs", [])), c.get("execution_count"))
                + (re.findall("(?m)^#+ |</?details>", c.source) if "outputs" not in c else [],)
                for c in cells(file)
            ]

        assert outline(path) == outline(twins.english_twin(path))

    def test_it_has_the_same_code(self, path):
        english = {cell.id: cell.source for cell in cells(twins.english_twin(path))}
        assert [
            cell.id
            for cell in cells(path, "code")
            if not same_code(statements(cell.source), statements(english[cell.id]))
        ] == []

    def test_its_first_code_cell_chooses_the_language(self, path):
        assert CHOICE in map(ast.unparse, ast.parse(cells(path, "code")[0].source).body)

    def test_its_text_comments_and_figures_are_in_japanese(self, path):
        texts = [cell.source for cell in cells(path, "markdown")]
        for cell in cells(path, "code"):
            # A master's marks, and the forms that it gives for answers, are code.
            texts += re.findall(r"(?m)(?:^|  )# (?!personal$|\w+ = ).*", cell.source)
            texts += [str(cell.metadata.mystnb)] if "mystnb" in cell.metadata else []
            for output in cell.outputs:
                page = BeautifulSoup(output.get("data", {}).get("text/html", ""), "html.parser")
                texts += [image["alt"] for image in page.select(".picture img")]
                texts += [part.get_text() for part in page.select("summary, .quiz p")]
        assert [text for text in texts if not re.search(JAPANESE, text)] == []

    def test_a_link_goes_to_a_japanese_twin_or_says_that_it_is_english(self, path):
        for file, section, after in links(path):
            assert file.is_file(), file
            titles = re.findall("(?m)^#{1,3} (.*)", markdown(file))
            assert not section or [t.replace(" ", "-") for t in titles].count(section) == 1, section
            assert (after == "（英語）") == (file.parent.name != "ja"), file
            assert not (file.parent / "ja" / file.name).exists(), f"{file} has a Japanese twin."


@pytest.mark.parametrize("path", [*NOTEBOOKS, *PAGES], ids=lambda path: path.name)
def test_no_asterisk_or_line_break_shows_when_rendered(path):
    assert typesetting_faults(markdown(path)) == []


@pytest.mark.parametrize("file", sorted(QUESTIONS.glob("ja/*.toml")), ids=lambda file: file.name)
def test_the_same_choices_are_right(file):
    def verdicts(path):
        questions = tomllib.loads(path.read_text(encoding="utf-8"))["question"]
        return [["right" in choice for choice in each["choice"]] for each in questions]

    assert verdicts(file) == verdicts(QUESTIONS / file.name)


@pytest.mark.parametrize(
    ("japanese", "expected"),
    [
        ('show(X["Fare"], 2, f"{b}のうち{a:.1f}", "題")  # 注', True),
        ('show(X["Fare"].rename({"min": "最小"}), 2, f"{b}のうち{a:.1f}", "題")', True),
        ('show(X["Fare"].rename_axis("客"), 2, f"{b}のうち{a:.1f}", "題")', True),
        ('show(X["Fare"].rename({"min": "max"}), 2, f"{b}のうち{a:.1f}", "題")', False),
        ('show(X["Fare"].drop("最小"), 2, f"{b}のうち{a:.1f}", "題")', False),
        ('show(X["Sex"], 2, f"{b}のうち{a:.1f}", "題")', False),
        ('show(X["Fare"], 2.0, f"{b}のうち{a:.1f}", "題")', False),
        ('show(X["Fare"], "二", f"{b}のうち{a:.1f}", "題")', False),
        ('show(X["Fare"], 2, f"{b}のうち{a:.2f}", "題")', False),
        ('show(X["Fare"], 2, f"{b}のうち0.5", "題")', False),
        ('show(X["Fare"], 2, f"{b}のうち{a:.1f}", "題")\nmore()', False),
    ],
)
def test_only_comments_and_translated_strings_may_differ(japanese, expected):
    english = 'show(X["Fare"], 2, f"{a:.1f} of {b}", "Title")'
    assert same_code(statements(japanese), statements(english)) is expected


@pytest.mark.parametrize(
    ("text", "is_faulty"),
    [
        ("これが**重要度**（和）です。`2**3`と$a*b$。\n\n- 一\n- 二", False),
        ("これが**重要度（和）**です。", True),
        ("一行目です。\n二行目です。", True),
    ],
)
def test_what_counts_as_a_fault_of_typesetting(text, is_faulty):
    assert bool(typesetting_faults(text)) is is_faulty


def test_a_changed_cell_or_question_is_stale_until_it_is_marked(tmp_path, capsys):
    (tmp_path / "ja").mkdir()
    path = Path(shutil.copy(NOTEBOOKS[0], tmp_path / "ja"))
    english = nbformat.read(twins.english_twin(NOTEBOOKS[0]), 4)
    nbformat.write(english, tmp_path / path.name)
    twins.mark(path, [cell.id for cell in english.cells])

    first, [quiz] = english.cells[0], [c for c in english.cells if "check_yourself" in c.source]
    first.source += " More."
    data = quiz.outputs[0].data
    data["text/html"] = data["text/html"].replace("Right.</b>", "Right.</b> Another reason.")
    nbformat.write(english, tmp_path / path.name)
    assert twins.stale_cells(path) == [first.id, quiz.id]

    twins.main([str(path), first.id])
    assert capsys.readouterr().out.startswith(f"Stale: {quiz.id}\n")
    before = path.read_bytes()
    with pytest.raises(SystemExit):
        twins.main([str(path), quiz.id, "nowhere"])
    assert "id nowhere" in capsys.readouterr().err and path.read_bytes() == before


@pytest.fixture
def pair(tmp_path):
    """A translation of two cells that is up to date, and a function that rewrites its English."""
    path = tmp_path / "ja" / "章.ipynb"
    path.parent.mkdir()

    def write(text, file=tmp_path / path.name, **more):
        made = [new_markdown_cell(source, id=id_) for id_, source in {"a": text, **more}.items()]
        nbformat.write(new_notebook(cells=made), file)

    write("One. Two. Three. It is 0.4 £. Five.", b="Same.")
    write("訳", path, b="訳")
    twins.mark(path, ["a", "b"])
    return path, write


def test_a_stale_cell_shows_what_changed_since_it_was_translated(pair, tmp_path, capsys):
    def commit():
        who = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        for command in ["init"], ["add", "."], [*who, "commit", "--no-gpg-sign", "-m", "Change"]:
            subprocess.run(["git", *command], cwd=tmp_path, check=True, capture_output=True)

    path, write = pair
    commit()
    assert twins.changes(path) == ""
    write("One. Two. Three. It is 0.5 £. Five.", b="Same.")
    commit()
    twins.english_twin(path).write_text("<<<<<<< a merge gone wrong", encoding="utf-8")
    commit()
    write("One. Two. Three. It is 0.6 £. Five.", b="Same.", c="More.")
    twins.main([str(path)])
    assert capsys.readouterr().out.splitlines() == [
        *["Stale: a c", "", "Cell a:", " Three.", "-It is 0.4 £.", "+It is 0.6 £.", " Five.", ""],
        *["Cell c is new, or git lacks its earlier English. It now reads:", "+More."],
    ]


@pytest.mark.parametrize("has_git", [True, False])
def test_without_a_history_a_stale_cell_shows_its_whole_english(pair, monkeypatch, has_git):
    path, write = pair
    if not has_git:
        monkeypatch.setenv("PATH", "")
    write("One. Six.", b="Same.")
    assert twins.changes(path).endswith("It now reads:\n+One.\n+Six.\n")
