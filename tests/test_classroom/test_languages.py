"""The class in Japanese. tests/test_book/test_japanese.py holds its notebooks to their twins."""

import hashlib
import json
import re
import shlex
from contextlib import chdir
from functools import partial

import nbformat
import pytest
import resvg_py
from bs4 import BeautifulSoup
from pptx import Presentation
from pypdf import PdfReader

import treekit
from treebook.checks import by_hand
from treebook.checks._answers import NotYet, judge
from treebook.checks._full_width import full_width_advice
from treebook.classroom import commands
from treebook.classroom.demo import solved
from treebook.classroom.kit.slides import as_powerpoint
from treebook.classroom.masters import Master, hand_out
from treebook.classroom.reading.submission import PLACEHOLDERS
from treebook.classroom.reporting.feedback import as_notebook
from treebook.classroom.reporting.results import Part, Result
from treebook.cli import main
from treebook.refresh import run_notebook
from treekit.language import LANGUAGES

JAPANESE = re.compile("[ぁ-ヿ一-鿿]")


@pytest.fixture(scope="module")
def japanese(classroom):
    return Master(classroom.name, classroom.phrase, "ja")


@pytest.fixture
def work(room, japanese):
    """A right notebook in this language, with some answers replaced."""

    def make(id_, language, **answers):
        notebook = solved(japanese if language == "ja" else room.master, id_)
        for cell in notebook.cells:
            cell.source = answers.get(cell.id, cell.source)
        return notebook

    return make


def without_metadata(notebook):
    """As an editor leaves it that keeps only the cells' ids and text."""
    for part in notebook, *notebook.cells:
        part.metadata = {}
    return notebook


def scores(room):
    return {id_: (row["score"], row["to_mark"]) for id_, row in room.rows().items()}


def test_every_language_can_be_asked_for_and_its_format_is_pinned(japanese, room):
    assert commands.LANGUAGES == LANGUAGES == tuple(PLACEHOLDERS)
    ours, english = hand_out(japanese.key("a")), hand_out(room.master.key("a"))
    assert "language" not in english.metadata.treebook
    assert ours.metadata.treebook == english.metadata.treebook | {"language": "ja"}
    stamps = [notebook.cells[0].source.splitlines()[2] for notebook in (ours, english)]
    assert stamps[0] == f"{stamps[1]} · language `ja`"
    assert ours.cells[-1].source == "ここに解答を書いてください"
    assert ours.cells[1].source.endswith(english.cells[1].source.partition("by_hand.start")[2])
    assert not re.search("SOLUTION|HIDDEN|YOUR |seed=|採点基準", nbformat.writes(ours))


def test_a_mixed_class_gets_equal_scores_and_each_their_own_language(room, work):
    room.enrol("en", "ja", "cut", "absent")
    for language in LANGUAGES:
        room.hand_in(f"{language}.ipynb", work(language, language, importance=room.SLIP))
    room.hand_in("cut.ipynb", nbformat.writes(work("cut", "ja"))[:2000])
    for default in LANGUAGES:
        assert room.grade("--language", default) == 0
        assert scores(room)["en"] == scores(room)["ja"] == ("11", "1")
        assert not JAPANESE.search(room.feedback("en") + str(room.sheet()))
        assert "<td>2.3 importance</td><td>5点中0点</td>" in room.feedback("ja")
        assert "何を渡しても同じ値" in room.feedback("ja")
        assert "読み込めませんでした" in room.feedback("cut")
        assert f'<html lang="{default}">' in room.feedback("absent")
    assert sorted(room.ran) == ["en", "ja"]


@pytest.mark.parametrize("save", [lambda notebook: notebook, without_metadata])
def test_japanese_placeholders_and_prose_are_no_answer(room, japanese, work, save):
    room.enrol("blank", "code", "elsewhere")
    room.hand_in("blank.ipynb", save(hand_out(japanese.key("blank"))))
    unanswered = PLACEHOLDERS["ja"][1]
    room.hand_in("code.ipynb", save(work("code", "ja", reply=f"{unanswered}\u3000\n")))
    notebook = work("elsewhere", "ja", reply=unanswered)
    notebook.cells[-2].source += "\n\n正規化重要度に向きはありません。"
    room.hand_in("elsewhere.ipynb", save(notebook))
    assert room.grade() == 0
    assert scores(room) == {"blank": ("0", "0"), "code": ("16", "0"), "elsewhere": ("16", "1")}
    assert room.rows()["blank"]["note"] == room.rows()["code"]["note"] == ""
    assert "が残っています" in room.feedback("blank")


def test_of_two_files_the_one_with_a_written_answer_counts(room, work):
    room.enrol("a")
    files = {
        "a/1.ipynb": work("a", "en"),
        "a/2.ipynb": work("a", "ja", reply=PLACEHOLDERS["ja"][1]),
    }
    assert room.grade(source=room.download("all.zip", files)) == 0
    assert room.rows()["a"]["file"] == "a/1.ipynb"


@pytest.mark.parametrize(("first", "second"), [("en", "ja"), ("ja", "en")])
def test_a_change_of_language_keeps_the_marks_and_is_told(room, work, first, second):
    def upload(day, language, reply):
        files = {"a.ipynb": work("a", language, reply=reply)}
        assert room.grade(source=room.download(f"{day}.zip", files, day)) == 0
        return scores(room)["a"]

    room.enrol("a")
    upload(1, first, "Mine.")
    room.give("a", "Well put.", reply=3)
    assert upload(1, first, "Mine.") == ("19", "0")
    assert upload(2, second, "Mine.") == ("19", "0")
    assert "Changed: a. Was 19, now 19" in room.said
    assert f'<html lang="{second}">' in room.feedback("a") and "Well put." in room.feedback("a")
    assert upload(1, first, "Mine.") == ("19", "0")  # an older file, which is passed over
    assert f'<html lang="{second}">' in room.feedback("a")
    assert upload(3, first, PLACEHOLDERS[first][1]) == ("19", "1")
    assert "changed after it was marked" in room.rows()["a"]["note"]


def test_points_must_change_in_both_masters_and_then_reach_earlier_work(room, work, capsys):
    room.enrol("en", "ja")
    room.hand_in("ja.ipynb", work("ja", "ja"))
    room.hand_in("en.ipynb", work("en", "en"), "late")
    assert room.grade() == 0
    room.set_points(gini=4)
    room.set_points("assignments/ja")
    for source in "in", "late":
        assert room.grade(source=source) == 1
        assert "differ at the cell 'gini-check'" in capsys.readouterr().err
        assert scores(room)["ja"] == ("16", "1")
    room.set_points("assignments/ja", gini=4)
    assert room.grade(source="late") == 0
    assert scores(room) == {"en": ("18", "1"), "ja": ("18", "1")}
    assert "22点満点中18点" in room.feedback("ja")


def test_a_language_with_no_master_costs_only_that_file(room, work):
    room.enrol("en", "ja")
    room.set_points()  # a book folder with the English master alone
    for language in LANGUAGES:
        room.hand_in(f"{language}.ipynb", work(language, language))
    assert room.grade() == 0
    assert [row["status"] for row in room.sheet()] == ["graded", "unreadable"]
    assert "no master here, 'ja'" in room.rows()["ja"]["note"]


def test_what_cannot_be_handed_out_is_refused(room, capsys):
    room.enrol("a")
    options = ["--roster", "roster.csv", "--out", "out", "--variant", room.phrase]
    with chdir(room.folder):
        for command in (
            ["assign", "02-break-it", *options],
            ["demo", "out", "--assignment=03-report"],
        ):
            assert main([*command, "--language", "ja"]) == 1
            assert "'ja'. The assignments that have one: 01-by-hand." in capsys.readouterr().err
            assert not room.out.exists()
        assert main(["assign", room.name, *options, "--language", "ja"]) == 0
        assert main(["assign", room.name, *options]) == 1
    assert "in another language" in capsys.readouterr().err


def test_the_same_mistake_is_named_in_each_language():
    def said(check, *arguments):
        with treekit.using_language("ja"), pytest.raises(NotYet) as caught:
            check(*arguments)
        return str(caught.value)

    assert "クラスが2つ" in said(by_hand.check_gini, lambda c: 2 * c[0] * c[1] / sum(c) ** 2)
    assert "`return`を忘れ" in said(by_hand.check_gini, lambda counts: None)
    tie = [("This is entropy, not Gini.", 1), ("It works for two classes only.", 1)]
    assert "クラスが2つ" in said(judge, 1, 0, tie, "")
    assert said(judge, 1, 0, [], "Use {0: ...}.") == "Use {0: ...}."


@pytest.mark.parametrize(
    ("code", "named"),
    [
        ("x = ０.５", "全角の「０」"),
        ("x = 0．5", "全角の「．」"),
        ("x = [1、2]", "全角の「、」"),
        ("x = 1 − 2", "全角の「−」"),
        ("x =\u30001", "全角の空白"),
        ("x = 2 ² ", ""),
        ("x = (1  # 全角の５", ""),
    ],
)
def test_a_full_width_character_is_named_and_no_other_slip(code, named):
    with pytest.raises(SyntaxError) as caught:
        compile(code, "cell", "exec")
    with treekit.using_language("ja"):
        advice = full_width_advice(str(caught.value))
    assert named in advice and bool(advice) == bool(named)


def test_a_full_width_digit_is_explained_in_the_notebook_and_in_the_feedback(room, work):
    notebook = work("a", "ja", impurities="impurities = {0: ０.５}")
    room.enrol("a")
    room.hand_in("a.ipynb", notebook)
    assert room.grade() == 0
    assert "全角の「０」が入っています" in room.feedback("a")

    del notebook.cells[4:]
    notebook.cells[3].metadata.tags = ["raises-exception"]
    room.hand_in("typing.ipynb", notebook, "home")
    outputs = run_notebook(room.folder / "home" / "typing.ipynb").cells[3].outputs
    assert "全角の「０」が入っています" in "".join(output.get("text", "") for output in outputs)


def test_the_feedback_for_canvas_is_in_the_students_language():
    part = Part("記述", 4, True, 3, comments=["よい説明です。"])
    result = Result("graded", 4, [], parts=[part], language="ja")
    text = "".join(
        line for c in json.loads(as_notebook(result, "1", "a"))["cells"] for line in c["source"]
    )
    assert "**4点満点中3点**" in text and "**採点者のコメント**" in text
    assert not re.search("[a-z]{2}", re.sub("<.*?>", "", text))


@pytest.fixture(scope="module")
def plan(root):
    return (root / "assignments" / "ja" / "plan.md").read_text(encoding="utf-8")


def test_the_plan_keeps_in_step_with_the_guide(root, plan):
    def timetable(text):
        rows = re.findall(r"(?m)^\| (\d+–\d+) \|(.*)\|(.*)\|$", text)
        return [(minutes, *(re.findall(r"\d+", t) for t in texts[1:])) for minutes, *texts in rows]

    guide = (root / "assignments" / "README.md").read_text(encoding="utf-8")
    english = re.search("(?s)## One class of 90 minutes\n(.*?)\n#", guide)[1]
    assert len(timetable(plan)) > 5 and timetable(plan) == timetable(english)
    line = f"<!-- english: {hashlib.sha256(english.encode()).hexdigest()[:12]} -->"
    assert plan.endswith(f"{line}\n"), f"Translate the guide's class again, and end it with {line}"


def test_the_plans_commands_work_on_a_demo_class(plan, tmp_path, monkeypatch, no_kernels):
    assert main(["demo", str(tmp_path), "--students", "3", "--language", "ja"]) == 0
    monkeypatch.chdir(tmp_path)
    lines = re.findall("(?m)^treebook ((?:assign|grade) .*)", plan.replace("合言葉", "rehearsal"))
    assert [main(shlex.split(line)) for line in lines] == [0, 0]
    pages = [
        path.read_text(encoding="utf-8") for path in sorted(tmp_path.glob("grades/feedback/*"))
    ]
    assert [re.search(r"20点満点中(\d+)点", page)[1] for page in pages] == ["16", "11", "0"]


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kit")
    assert main(["kit", str(folder), "--language", "ja"]) == 0
    return folder


def test_the_kit_is_in_japanese_and_its_plan_leads_into_the_guide(kit, plan):
    slides = Presentation(kit / "slides.pptx").slides
    assert f"スライド{len(slides)}、問6" in plan
    for slide in slides:
        assert JAPANESE.search(slide.notes_slide.notes_text_frame.text)
        assert set(slide.element.xpath(".//a:r/a:rPr/@lang")) == {"ja-JP"}
        assert "*" not in "".join(slide.element.xpath(".//a:t/text()"))
    ours, guide = (
        BeautifulSoup((kit / f"{name}.html").read_bytes(), "html.parser")
        for name in ("plan", "guide")
    )
    assert (ours.html["lang"], guide.html["lang"]) == ("ja", "en") and "*" not in ours.main.text
    links = {a["href"] for a in ours.select("a:not(.anchor-link)")}
    assert links and links <= {f"guide.html#{tag['id']}" for tag in guide.select("[id]")}


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_the_worksheet_fits_a_page_and_only_the_key_has_answers(kit, page, paper):
    for name, has_answers in ("worksheet", False), ("worksheet-key", True):
        page.goto((kit / f"{name}.html").as_uri())
        page.pdf(path=kit / "printed.pdf", format=paper)
        [printed] = PdfReader(kit / "printed.pdf").pages
        assert ("0.614" in printed.extract_text()) == has_answers
        assert "*" not in page.inner_text("main")


def test_slides_without_a_japanese_font_get_a_warning(root, monkeypatch):
    draw = partial(resvg_py.svg_to_bytes, skip_system_fonts=True)
    monkeypatch.setattr(resvg_py, "svg_to_bytes", draw)
    slides = nbformat.read(root / "assignments" / "ja" / "slides.ipynb", 4)
    del slides.cells[1:]
    with treekit.using_language("ja"), pytest.warns(UserWarning, match="No Japanese font"):
        as_powerpoint(slides)
