"""Each decimal or percentage in the text or the questions is in an output, or has a source."""

import base64
import re
import tomllib
from decimal import Decimal
from pathlib import Path
from xml.etree import ElementTree

import nbformat
import pytest

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))
KIT = [ROOT / "assignments" / f"{name}.ipynb" for name in ("slides", "worksheet")]
PAGES = sorted(ROOT.glob("book/*.md"))
SOURCES = tomllib.loads(Path(__file__).with_name("sources.toml").read_text(encoding="utf-8"))
NUMBER = re.compile(r"((?<![\w.)])[-−])?(?<![\d.])(\d*\.\d+|\d+)(\\?%| per ?cent(?:age points?)?)?")


def numbers(text):
    """(as written, value) for each number. A percentage's value is a fraction."""
    for match in NUMBER.finditer(text):
        value = Decimal(match[2]).scaleb(-2 if match[3] else 0)
        yield match[0], -value if match[1] else value


def quoted(text):
    text = re.sub(r"\]\([^)]*\)", "]", text)  # the address of a link
    return [(written, value) for written, value in numbers(text) if re.search("[.%p]", written)]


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


def output_numbers(path):
    texts = []
    for cell in nbformat.read(path, 4).cells:
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            if is_quiz(output):  # written, not computed
                continue
            texts += [output.get("text", ""), data.get("text/plain", "")]
            texts += figure_text(data.get("text/html", ""))
    return {value for _, value in numbers("\n".join(texts))}


def prose(path):
    if path.suffix == ".md":
        return path.read_text(encoding="utf-8")
    cells = nbformat.read(path, 4).cells
    quizzes = [o.data["text/html"] for c in cells for o in c.get("outputs", []) if is_quiz(o)]
    texts = [re.sub("(?s)<style>.*?</style>|<[^>]*>", " ", quiz) for quiz in quizzes]
    return "\n".join(texts + [c.source for c in cells if c.cell_type == "markdown"])


@pytest.mark.parametrize("path", NOTEBOOKS + KIT + PAGES, ids=lambda path: path.name)
def test_quoted_numbers_are_computed_or_credited(path):
    # A notebook answers for its own numbers. A page may quote any chapter.
    outputs = set().union(*map(output_numbers, NOTEBOOKS if path in PAGES else [path]))
    unmatched = {written for written, value in quoted(prose(path)) if not is_shown(value, outputs)}
    listed = SOURCES.get(path.name, {})
    assert unmatched == set(listed), "Mend the text, or bring sources.toml up to date."
    assert all(listed.values())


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
    ],
)
def test_the_matching_rule(text, output, expected):
    [(_, value)] = quoted(text)
    assert is_shown(value, [shown for _, shown in numbers(output)]) is expected
