"""Each decimal or percentage in the text is in the output that it is about, or has a source.

docs/chapters.md gives the rules.
"""

import base64
import re
import tomllib
from collections import Counter
from decimal import Decimal
from functools import cache
from itertools import dropwhile, groupby, takewhile
from pathlib import Path
from xml.etree import ElementTree

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from treebook.twins import english_twin

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted([*ROOT.glob("notebooks/*.ipynb"), *ROOT.glob("notebooks/ja/*.ipynb")])
KIT = [ROOT / "assignments" / "slides.ipynb", *sorted(ROOT.glob("assignments/worksheet*.ipynb"))]
TWINS = sorted([*ROOT.glob("notebooks/ja/*.ipynb"), *ROOT.glob("assignments/ja/*.ipynb")])
PAGES = sorted([*ROOT.glob("book/*.md"), *ROOT.glob("book/ja/*.md")])
SOURCES = tomllib.loads(Path(__file__).with_name("sources.toml").read_text(encoding="utf-8"))
PERCENT = r"\\?%|％| per ?cent(?:age points?)?|パーセント|ポイント"
# A minus straight after a Latin letter is a hyphen, but Japanese puts no space before a sign.
NUMBER = re.compile(rf"((?<![0-9A-Za-z_.)])[-−])?(?<![\d.])(\d*\.\d+|\d+)({PERCENT})?")


def name_of(path):
    return path.relative_to(ROOT).as_posix().partition("/")[2]


def numbers(text):
    """(as written, value) for each number. A percentage's value is a fraction."""
    for match in NUMBER.finditer(text):
        value = Decimal(match[2]).scaleb(-2 if match[3] else 0)
        yield match[0], -value if match[1] else value


def quoted(text):
    text = re.sub(r"\]\([^)]*\)", "]", text)  # the address of a link
    return [
        (written, value)
        for written, value in numbers(text)
        if not written[-1].isdigit() or "." in written
    ]


def in_order(text):
    """The values quoted. One that comes twice running counts once, as where English says "it"."""
    return [value for value, _ in groupby(value for _, value in quoted(text))]


def is_shown(value, outputs):
    """Whether some output rounds to `value`. Text may leave out a minus ("falls by 0.1")."""
    half = Decimal(5).scaleb(value.as_tuple().exponent - 1)
    return any(abs((shown if value < 0 else abs(shown)) - value) <= half for shown in outputs)


def figure_text(html):
    """What a figure says, without its coordinates or the ticks on its axes."""
    for data in re.findall('base64,(.*?)"', html):
        for parent in ElementTree.fromstring(base64.b64decode(data)).iter():
            if re.match("[xy]tick", parent.get("id", "")):
                parent.clear()
            yield from (text.text or "" for text in parent.iterfind("{*}text"))


def is_quiz(output):
    return output.get("data", {}).get("text/html", "").startswith('<div class="quiz')


def numbers_shown(*cells):
    texts = []
    for output in (output for cell in cells for output in cell.get("outputs", [])):
        if not is_quiz(output):  # which is written, not computed
            data = output.get("data", {})
            texts += [output.get("text", ""), data.get("text/plain", "")]
            texts += figure_text(data.get("text/html", ""))
    return [value for _, value in numbers("\n".join(texts))]


def output_numbers(*cells):
    return set(numbers_shown(*cells))


def prose(cell):
    if cell.cell_type == "markdown":
        return cell.source
    quizzes = [output.data["text/html"] for output in cell.get("outputs", []) if is_quiz(output)]
    return re.sub("(?s)<style>.*?</style>|<[^>]*>", " ", "\n".join(quizzes))


@cache
def read(path):
    return nbformat.read(path, 4).cells


def find_cell(name, cells):
    """The cell that "id" names among `cells`, or "05/id" in chapter 5."""
    chapter, _, name = name.rpartition("/")
    if chapter:
        [path] = ROOT.glob(f"notebooks/{chapter}-*.ipynb")
        cells = read(path)
    return {cell.id: cell for cell in cells}[name]


def neighbours(cells, position):
    """The code that a text is about: its solution, or else the run of code cells just above it."""
    text = cells[position].source
    if cells[position].cell_type == "code":
        return []
    found = [cells[position + 1]] if "<summary>" in text else []
    if not text.startswith("</details>"):
        above = dropwhile(lambda cell: cell.cell_type != "code", reversed(cells[:position]))
        found += takewhile(lambda cell: cell.cell_type == "code", above)
    return found


def faults(text, nearby, listed, cells=()):
    """Numbers that are not where they should be, and entries of `listed` that are out of date."""
    found = []
    for written, value in quoted(text):
        source = listed.get(written)
        if source and " " in source:  # a sentence that credits it
            continue
        if not is_shown(value, output_numbers(find_cell(source, cells)) if source else nearby):
            found.append(written)
    return found + sorted(set(listed) - {written for written, _ in quoted(text)})


def chapter_faults(cells):
    found = {}
    for position, cell in enumerate(cells):
        nearby = output_numbers(*neighbours(cells, position))
        found[cell.id] = faults(prose(cell), nearby, cell.metadata.get("numbers", {}), cells)
    return {name: wrong for name, wrong in found.items() if wrong}


@pytest.mark.parametrize("path", NOTEBOOKS, ids=name_of)
def test_a_chapters_numbers_come_from_the_cells_that_they_describe(path):
    assert chapter_faults(read(path)) == {}, "Mend the text, or the cell's `numbers` metadata."


@pytest.mark.parametrize("path", TWINS, ids=name_of)
def test_a_translation_quotes_and_computes_the_numbers_of_its_twin(path):
    """A title may spell "three" as 3, so a translated output may have more whole numbers."""
    twins = {cell.id: cell for cell in read(english_twin(path))}
    for cell in read(path):
        twin = twins[cell.id]
        said, meant = (in_order(prose(each)) for each in (cell, twin))
        assert said == meant, f"The text of cell {cell.id} needs these numbers, in this order."
        shown, computed = (Counter(numbers_shown(each)) for each in (cell, twin))
        assert not computed - shown, f"The output of cell {cell.id}"
        assert all(value % 1 == 0 for value in shown - computed), f"The output of cell {cell.id}"


def test_two_numbers_of_a_translation_cannot_change_places():
    english = in_order("Fare has 0.465, and Sex 41%.")
    assert in_order("Fareは0.465です。0.465に対して、Sexは41％です。") == english
    assert in_order("Fareは41%、Sexは0.465です。") != english


@pytest.mark.parametrize("path", PAGES, ids=name_of)
def test_a_pages_numbers_come_from_the_cells_listed_for_them(path):
    listed = SOURCES.get(name_of(path), SOURCES.get(path.name, {}))
    # Examples are left out, since test_reference.py runs them.
    text = re.sub("(?s)```pycon.*?```", "", path.read_text(encoding="utf-8"))
    wrong = faults(text, set(), listed)
    assert wrong == [], "Mend the text, or bring sources.toml up to date."


@pytest.mark.parametrize("path", KIT, ids=lambda path: path.name)
def test_the_numbers_for_a_lesson_are_in_its_outputs(path):
    text = "\n".join(map(prose, read(path)))
    assert faults(text, output_numbers(*read(path)), SOURCES.get(path.name, {})) == []


@pytest.mark.parametrize(
    ("text", "listed", "expected"),
    [
        ("It is 0.25.", {}, []),
        ("It is 0.75.", {}, ["0.75"]),
        ("It was 0.75.", {"0.75": "far"}, []),
        ("It was 0.25.", {"0.25": "far"}, ["0.25"]),
        ("They found 0.9.", {"0.9": "Table 2 of their paper."}, []),
        ("It is 0.25.", {"0.75": "far"}, ["0.75"]),
    ],
)
def test_a_number_from_elsewhere_in_the_chapter_does_not_pass(text, listed, expected):
    cells = [
        new_code_cell(id="far", outputs=[new_output("stream", text="0.75")]),
        new_markdown_cell("Next."),
        new_code_cell(outputs=[new_output("stream", text="0.25")]),
        new_markdown_cell(text, id="text", metadata={"numbers": listed}),
    ]
    assert chapter_faults(cells).get("text", []) == expected


@pytest.mark.parametrize(
    ("text", "output", "expected"),
    [
        ("It is 0.667.", "0.666667", True),
        ("It is 0.666.", "0.666667", False),
        ("It is 0.6670.", "0.6667", False),
        ("About 25%", "0.2496", True),
        ("About 26%", "0.2496", False),
        (r"$26\%$", "0.26", True),
        ("51 percentage points", "-0.514", True),
        ("−0.256", "-0.256", True),
        ("−0.256", "0.256", False),
        ("Only .5", "5", False),
        ("係数は−0.256です", "0.256", False),
        ("係数は−0.256です", "値は-0.256", True),
        ("約25％です", "0.2496", True),
        ("約26％です", "0.2496", False),
        ("51ポイント低い", "-0.514", True),
        ("約０.７５", "0.25", False),
    ],
)
def test_the_matching_rule(text, output, expected):
    [(_, value)] = quoted(text)
    assert is_shown(value, [shown for _, shown in numbers(output)]) is expected
