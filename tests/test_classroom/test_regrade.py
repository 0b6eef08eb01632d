"""Grading again: after a person's marks, with late work, and with another roster."""

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from treebook.classroom.storing.course import open_course


def outcome(room, id_="a1"):
    return room.rows()[id_]["score"], room.rows()[id_]["to_mark"]


def test_marks_survive_and_only_what_changed_is_run(room):
    room.enrol("a1", "a2", "a3")
    room.hand_in("a1.ipynb", room.work("a1", importance=room.SLIP))
    room.hand_in("a2.ipynb", room.work("a2", room.CRASH))
    assert room.grade() == 0
    assert [row["score"] for row in room.sheet()] == ["11", "", ""]

    room.give("a1", reply=2.5)
    room.give("a2", all=1)
    with (room.out / "grades.csv").open("a", encoding="utf-8") as file:
        file.write("my own remark")
    assert room.grade() == 0
    assert [(r["score"], r["to_mark"]) for r in room.sheet()] == [
        ("13.5", "0"),
        ("7", "0"),
        ("", "0"),
    ]
    assert room.ran == ["a1", "a2"]
    assert "my own remark" in (room.out / "grades-edited-1.csv").read_text(encoding="utf-8")

    # One student is regraded, though another's file has changed too.
    room.hand_in("a2.ipynb", room.work("a2"))
    assert room.grade("--student", "A1") == 0
    assert room.ran == ["a1", "a2", "a1"]
    assert (room.rows()["a1"]["score"], room.rows()["a1"]["note"]) == ("13.5", "")

    # Late work arrives alone.
    (room.folder / "in" / "a2.ipynb").unlink()
    room.hand_in("a1.ipynb", room.work("a1", reply="Second thoughts."))
    assert room.grade() == 0
    first, second, _ = room.sheet()
    assert (first["score"], first["to_mark"]) == ("18.5", "1")
    assert "changed after it was marked" in first["note"]
    assert second["score"] == "7" and "earlier result" in second["note"]


@pytest.mark.parametrize("order", [["first", "late", "first"], ["late", "first"]])
def test_newer_work_stands_unless_the_older_is_chosen(room, order):
    room.enrol("a1")
    room.download("first", {"a1/work.ipynb": room.work("a1", importance=room.SLIP)}, day=1)
    room.download("late", {"a1/work.ipynb": room.work("a1")}, day=2)
    assert [room.grade(source=name) for name in order] == [0] * len(order)
    assert outcome(room) == ("16", "1")
    for text in room.said, room.rows()["a1"]["note"]:
        assert 'To grade this file instead, add --student "a1"' in text

    assert room.grade("--student", "a1", source="first") == 0
    assert "Changed: a1. Was 16 (not final), now 11" in room.said
    assert room.grade(source="late") == 0
    assert outcome(room) == ("11", "1") and "Was 16" in room.rows()["a1"]["note"]


@pytest.fixture
def marked(room):
    room.enrol("a1")
    room.hand_in("a1.ipynb", room.work("a1"))
    assert room.grade() == 0
    room.give("a1", reply=3, comment="Say why.")
    assert room.grade() == 0
    assert outcome(room) == ("19", "0") and "Changed" not in room.said
    return room


def test_a_late_pdf_leaves_the_grade_and_a_late_crash_tells_of_it(marked):
    marked.hand_in("a1.pdf", "%PDF", "late")
    assert marked.grade(source="late") == 0
    assert outcome(marked) == ("19", "0")
    assert "a1.pdf was not graded. It is not a notebook." in marked.rows()["a1"]["note"]
    assert "a1.pdf" in marked.said and "Say why." in marked.feedback("a1")

    marked.hand_in("a1.ipynb", marked.work("a1", marked.CRASH), "late")
    assert marked.grade(source="late") == 0
    for text in marked.said, marked.rows()["a1"]["note"]:
        assert "Was 19, now no score (crashed)" in text


def test_marks_outlast_edits_of_the_roster(marked):
    marked.enrol("A1")
    assert marked.grade() == 0
    assert outcome(marked, "A1") == ("19", "0")
    assert marked.rows()["A1"]["marker_comments"] == "Part 3: in words: Say why."
    assert [path.name for path in marked.out.glob("feedback/*")] == ["A1.html"]

    marked.enrol("b2")
    assert marked.grade() == 0
    assert "Not on the roster now: a1, who had 19." in marked.said
    marked.enrol("b2", "a1")
    assert marked.grade() == 0
    assert outcome(marked) == ("19", "0") and marked.ran == ["a1"]


def test_a_mark_is_in_doubt_when_the_answer_goes_on_in_another_cell(marked):
    longer = marked.work("a1")
    longer.cells.append(new_markdown_cell("And another thing."))
    marked.hand_in("a1.ipynb", longer)
    assert marked.grade() == 0
    assert outcome(marked) == ("19", "1") and "Was 19, now 19 (not final)" in marked.said


def test_an_answer_in_the_wrong_cell_waits_for_a_person(room):
    room.enrol("above", "question", "none")
    for id_ in "above", "question", "none":
        notebook = room.work(id_, reply="YOUR ANSWER HERE")
        if id_ == "above":
            notebook.cells.insert(-1, new_markdown_cell("My answer."))
        elif id_ == "question":
            notebook.cells[-2].source += " My answer."
        room.hand_in(f"{id_}.ipynb", notebook)
    assert room.grade() == 0
    assert [(r["written_score"], r["to_mark"]) for r in room.sheet()] == [
        ("", "1"),
        ("", "1"),
        ("0", "0"),
    ]


@pytest.mark.parametrize(
    ("place", "code", "waits"),
    [
        ("new", 'print("A share is no cause.")', True),
        ("new", "# A share is no cause.", True),
        ("new", "%%markdown\nA share is no cause.", True),
        ("importance-check", "# A share is no cause.", True),
        ("importance", "# A share is no cause.", True),
        ("importance", 'reply = f"A share is no cause. {1}"', True),
        ("importance", "A share is no cause. I'd say so.", True),
        ("importance", 'tried = {"Hours": 1}', False),
    ],
)
def test_so_does_any_text_that_no_check_reads(room, place, code, waits):
    room.enrol("a1")
    notebook = room.work("a1", reply="YOUR ANSWER HERE")
    notebook.cells.insert(-2, new_code_cell(id="new"))  # above the question's heading
    next(cell for cell in notebook.cells if cell.id == place).source += f"\n{code}"
    room.hand_in("a1.ipynb", notebook)
    assert room.grade() == 0
    [row] = room.sheet()
    stopped = "SyntaxError" in row["note"]  # that check waits as well
    assert stopped == code.startswith("A share")
    assert (row["written_score"], int(row["to_mark"]) - stopped) == (("", 1) if waits else ("0", 0))
    [shown] = room.out.glob("course/autograded/a1/*/*.ipynb")
    assert ("A share is no cause." in shown.read_text(encoding="utf-8")) == waits
    room.hand_in("nobody.txt", "", "late")
    assert room.grade(source="late") == 0 and room.ran == ["a1"]


def test_a_comment_on_code_that_was_then_mended_is_asked_about_again(room):
    room.enrol("a1")
    room.hand_in("a1.ipynb", room.work("a1", importance=room.SLIP))
    assert room.grade() == 0
    room.give("a1", reply=4, comment="This is a constant.", on="importance")
    room.hand_in("a1.ipynb", room.work("a1"))
    for options in [], ["--student", "a1"]:  # running it again settles nothing
        assert room.grade(*options) == 0
        assert outcome(room) == ("20", "1")
    assert "'2.3 importance' changed after it was marked" in room.rows()["a1"]["note"]
    assert "before this part changed" in room.feedback("a1")
    room.give("a1", **{"importance-check": 5})
    assert room.grade() == 0
    assert outcome(room) == ("20", "0")


@pytest.mark.parametrize("options", [[], ["--student", "a1"]])
def test_new_points_reach_those_whose_file_is_not_in_the_run(marked, options):
    marked.enrol("a1", "late")
    marked.hand_in("late.ipynb", marked.work("late"), "late")
    assert marked.grade(source="late") == 0
    marked.give("late", reply=4)
    marked.set_points(importance=2, reply=7)
    assert marked.grade(*options) == 0
    assert [outcome(marked, id_) for id_ in ("a1", "late")] == [("16", "1"), ("17", "1")]
    assert "17 of 20" in marked.feedback("late") and "2 of 2" in marked.feedback("late")

    marked.set_points(importance=6, reply=3)
    assert marked.grade(*options) == 0
    assert [outcome(marked, id_) for id_ in ("a1", "late")] == [("20", "1"), ("17", "1")]
    assert "was marked 4, and is now out of 3" in marked.rows()["late"]["note"]
    marked.ran.clear()
    assert marked.grade() == 0 and not marked.ran


def test_work_is_never_run_again_with_another_phrases_numbers(marked):
    marked.set_points(importance=2)
    marked.hand_in("a1.pdf", "%PDF", "late")
    assert marked.grade("--variant", "a slip", source="late") == 0
    assert outcome(marked) == ("14", "1") and "other points" in marked.rows()["a1"]["note"]
    assert marked.grade(source="late") == 0
    assert outcome(marked) == ("16", "0")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--variant", "a slip"], "another --variant phrase"),
        (["--student", "a9"], "not in roster.csv"),
        (["--out", "in"], "holds no earlier grading"),
    ],
)
def test_a_wrong_command_grades_nothing(room, capsys, options, message):
    room.enrol("a1")
    room.hand_in("a1.ipynb", room.work("a1"))
    assert room.grade(*options) == 1
    assert message in capsys.readouterr().err
    assert not room.out.exists()


def test_a_folder_serves_one_assignment_and_one_run(room, capsys, no_kernels):
    room.enrol("a1")
    room.hand_in("a1.txt", "")
    with open_course(room.out, room.name, room.master.key("a1")):
        assert room.grade() == 1
    assert "Another `treebook grade`" in capsys.readouterr().err
    room.name = "03-report"
    assert room.grade() == 1
    assert "holds the grades for 01-by-hand" in capsys.readouterr().err


def test_a_mark_is_in_doubt_when_a_cell_of_added_code_changes(marked):
    marked.hand_in("a1.ipynb", marked.work("a1", "print('The table that my answer refers to.')"))
    assert marked.grade() == 0
    assert outcome(marked) == ("19", "1")


def test_extra_credit_is_named_in_the_note(marked):
    marked.give("a1", reply=4, extra=5)
    assert marked.grade() == 0
    assert outcome(marked) == ("25", "0") and "5 of extra credit" in marked.rows()["a1"]["note"]


@pytest.fixture
def borrowed(room):
    room.enrol("a1", "b2")
    room.hand_in("a1/work.ipynb", room.work("b2"))
    room.hand_in("b2/work.ipynb", room.work("b2"))
    assert room.grade() == 0
    room.give("a1", all=0)
    assert room.grade() == 0 and outcome(room) == ("0", "0")
    return room


def test_every_mark_for_a_classmates_notebook_is_in_doubt_once_their_own_arrives(borrowed):
    borrowed.hand_in("a1/work.ipynb", borrowed.work("a1"))
    assert borrowed.grade() == 0
    assert outcome(borrowed) == ("0", "7")


def test_erasing_a_mark_does_not_release_a_classmates_notebook(borrowed):
    borrowed.give("a1", erase="importance-check")
    assert borrowed.grade() == 0
    assert outcome(borrowed) == ("5", "1")
