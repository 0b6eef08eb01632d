"""Results that wait for a person: after an error that may be ours, and when two files tie."""

import shutil

import pytest

from treebook.classroom.masters import hand_out

NEEDS_NUMPY = "def gini(counts):\n    return 1 - ((np.array(counts) / sum(counts)) ** 2).sum()"
RIGHT = "    return 1 - sum((c / sum(counts)) ** 2 for c in counts)"
TRAINING_ROWS = """
import helpers
from sklearn.tree import DecisionTreeClassifier
X, y = helpers.load_titanic()
helpers.held_out_importance(DecisionTreeClassifier().fit(X, y), X, y)
"""


def graded(room, *code, **answers):
    room.enrol("a1")
    room.hand_in("a1.ipynb", room.work("a1", *code, **answers))
    assert room.grade() == 0
    return room.rows()["a1"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("from google.colab import drive", "No module named 'google"),
        ("open('/content/drive/notes.txt')", "FileNotFoundError"),
        ("import helpers\nhelpers.plot_bars", "has no attribute 'plot_bars'"),
        (TRAINING_ROWS, "training rows"),
    ],
)
@pytest.mark.parametrize("place", ["an added cell", "the answer's cell", "the function"])
def test_right_work_that_stops_here_waits_with_the_cause(room, line, cause, place):
    if place == "an added cell":
        row = graded(room, f"{line}\nimport numpy as np", gini=NEEDS_NUMPY)
    elif place == "the answer's cell":
        row = graded(room, gini=f"{line}\ndef gini(counts):\n{RIGHT}")
    else:
        inside = "".join(f"    {text}\n" for text in line.splitlines())
        row = graded(room, gini=f"def gini(counts):\n{inside}{RIGHT}")
    assert (row["score"], row["to_mark"]) == ("11", "3")
    assert cause in row["note"] and cause in room.said
    assert cause.replace("'", "&#x27;") in room.feedback("a1")
    room.give("a1", reply=4, **{"gini-check": 2, "decrease-check": 3})
    assert room.grade() == 0
    row = room.rows()["a1"]
    assert (row["score"], row["to_mark"]) == ("20", "0") and cause not in row["note"]


@pytest.mark.parametrize(
    ("code", "answers", "score"),
    [
        (["import no_such_package"], {}, "16"),
        ([], {"importance": "def importance(tree):\n    return [][0]"}, "11"),
        (
            [],
            {"impurities": "raise NotImplementedError()", "shares": "importances = shares = 1"},
            "12",
        ),
    ],
    ids=["an error that costs nothing", "a plain slip", "a placeholder"],
)
def test_other_errors_keep_nobody_waiting(room, code, answers, score):
    row = graded(room, *code, **answers)
    assert (row["score"], row["to_mark"]) == (score, "1")


def test_a_blank_answer_does_not_wait_for_an_error_above_it(room):
    blank = next(c.source for c in hand_out(room.master.key("a1")).cells if c.id == "importance")
    row = graded(room, "import no_such_package", importance=blank)
    assert (row["score"], row["to_mark"]) == ("11", "1")


FIRST, MENDED = "a1/01-by-hand.ipynb", "a1/01-by-hand (1).ipynb"


@pytest.fixture
def tied(room):
    room.enrol("a1")
    room.files = {FIRST: room.work("a1", importance=room.SLIP), MENDED: room.work("a1")}
    room.download("in.zip", room.files)
    assert room.grade(source="in.zip") == 0
    room.give("a1", reply=4)
    return room


def outcome(room, *options):
    assert room.grade(*options, source="in.zip") == 0
    return [room.rows()["a1"][column] for column in ("score", "to_mark", "file")]


@pytest.mark.parametrize(("choice", "score"), [(FIRST, "15"), (MENDED, "20")])
def test_a_tie_waits_for_a_choice_that_is_then_remembered(tied, choice, score):
    assert outcome(tied) == ["15", "1", FIRST]
    assert f'--choose "{FIRST}" or --choose "{MENDED}"' in tied.said
    assert outcome(tied, "--choose", choice) == [score, "0", choice]
    tied.download("in.zip", tied.files, day=2)
    assert outcome(tied) == [score, "0", choice] and "--choose" not in tied.said


def test_a_choice_can_be_changed_back(tied):
    outcome(tied, "--choose", MENDED)
    assert outcome(tied, "--choose", FIRST) == ["15", "0", FIRST]
    assert "Changed: a1. Was 20, now 15" in tied.said


def test_a_tie_outlasts_a_run_without_those_files_and_ends_with_a_newer_one(tied):
    tied.download("in.zip", {"notes.txt": "Nobody's."})
    assert outcome(tied) == ["15", "1", FIRST]
    tied.download("in.zip", {"a1.ipynb": tied.work("a1")}, day=3)
    assert outcome(tied) == ["20", "0", "a1.ipynb"]


def test_copies_of_one_file_are_no_tie(tied):
    tied.download("in.zip", dict.fromkeys([FIRST, MENDED], tied.files[FIRST]))
    assert outcome(tied) == ["15", "0", FIRST]


@pytest.mark.parametrize(
    ("choices", "message"), [(["a1.ipynb"], "no student's notebook"), ([FIRST, MENDED], "only one")]
)
def test_a_choice_that_cannot_be_followed_is_refused(tied, capsys, choices, message):
    assert tied.grade(*(f"--choose={name}" for name in choices), source="in.zip") == 1
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("harm", ["deleted", "overwritten"])
def test_a_lost_gradebook_is_put_back_from_before_the_last_run(room, capsys, harm):
    graded(room)
    room.give("a1", reply=3, comment="Clear.")
    assert room.grade() == 0
    before, book = room.sheet(), room.out / "course" / "gradebook.db"
    book.unlink() if harm == "deleted" else book.write_bytes(b"No database. " * 100)
    assert room.grade() == 1
    [backup] = room.out.glob("backups/2*")
    assert f"put {backup.resolve()} in the place of" in capsys.readouterr().err
    shutil.rmtree(book.parent)
    backup.rename(book.parent)
    assert room.grade() == 0
    assert room.sheet() == before and before[0]["score"] == "19"


def test_a_crash_is_tried_again_in_the_next_run(room):
    assert graded(room, room.CRASH)["status"] == "crashed"
    assert room.grade() == 0
    assert room.ran == ["a1", "a1"] and "Changed" not in room.said
