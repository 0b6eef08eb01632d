"""One class in which everything goes wrong, graded once."""

import sys
import uuid

import nbformat
import psutil
import pytest
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from treebook.classroom.handing_out.variants import values_for
from treebook.classroom.masters import Master, hand_out

TOKEN = uuid.uuid4().hex
SLEEPER = f"""
import subprocess, sys
start = "import subprocess, sys; subprocess.Popen(sys.argv[1:], start_new_session=True)"
subprocess.run([sys.executable, "-c", start, sys.executable, "-c",
                "import time; time.sleep(300)", "{TOKEN}"])
"""
STUBBORN = "while True:\n    try:\n        while True:\n            pass\n    except:\n        pass"
WARNS = """
import warnings
def gini(counts):
    warnings.warn("careful " + str(counts))
    return 1 - sum((c / sum(counts)) ** 2 for c in counts)
"""
# It sets no paper answer, though it uses the name of one.
LOCAL = "def later(tree):\n    importances = list(range(2))\n    return importances"
EXPECTED = {
    "right": ("graded", "16"),
    "renamed": ("graded", "16"),
    "untidy": ("graded", "16"),
    "stripped": ("graded", "16"),
    "exits": ("graded", "16"),
    "chatty": ("graded", "16"),
    "blank": ("graded", "0"),
    "forwards": ("graded", "0"),
    "copies": ("graded", "10"),
    "relabels": ("graded", "10"),
    "absent": ("missing", ""),
    "truncated": ("unreadable", ""),
    "pdf": ("unreadable", ""),
    "wrong-one": ("unreadable", ""),
    "phrase": ("unreadable", ""),
    "future": ("unreadable", ""),
    "dies": ("crashed", ""),
    "hungry": ("crashed", ""),
    "stubborn": ("timed_out", ""),
    "floods": ("timed_out", ""),
}


@pytest.fixture(scope="module")
def graded(classroom, tmp_path_factory):
    room = classroom(tmp_path_factory.mktemp("クラス %201"))
    roster = ["student_id;name;score", *(f"{id_};=SUM(山田);1" for id_ in EXPECTED)]
    (room.folder / "roster.csv").write_text("\r\n".join(roster), encoding="cp932")
    work, files = room.work, {}
    files["right"] = work("right", "X = y = by_hand = example = np = None", SLEEPER, gini=WARNS)
    shares = next(n for n, cell in enumerate(files["right"].cells) if cell.id == "shares")
    files["right"].cells.insert(shares + 1, new_code_cell(LOCAL))
    room.hand_in("rest/課題 最終版.ipynb", work("renamed"))

    files["untidy"] = untidy = work("untidy")
    cells = {cell.id: cell for cell in untidy.cells}
    stub = next(c for c in hand_out(room.master.key("untidy")).cells if c.id == "gini")
    untidy.cells.insert(untidy.cells.index(cells["gini-check"]), NotebookNode(stub, id="again"))
    untidy.cells.remove(cells["importance-check"])
    untidy.cells.remove(cells["numbers"])
    files["stripped"] = work("stripped")
    for number, cell in enumerate(files["stripped"].cells):
        cell.update(metadata={}, id=f"x{number}")
    files["stripped"].metadata.clear()

    files["exits"] = work("exits", "import sys\nsys.exit(1)", "input()", "print(unset)")
    files["exits"].cells[3].source += "\nraise NotImplementedError()"  # left below a right answer
    files["chatty"] = work("chatty", "for i in range(200_000):\n    print(i)", "print(In)")
    files["blank"] = hand_out(room.master.key("blank"))
    own = values_for(room.name, "forwards", room.phrase)
    files["forwards"] = work(
        "forwards",
        impurities=f"from helpers import gini as g\nimpurities = {own['impurities']}\ng([1, 1])",
        decreases="decreases = {0: 1, 1: 1, 4: 1}",
        shares="raise ValueError('<b>mine</b>')",
        gini="from helpers import gini",
        decrease="def decrease(left, right):\n    return 1.8",
        importance="def importance(tree):\n    return tree.feature_importances_",
    )
    for cell in files["forwards"].cells:
        if cell.id.endswith("-check"):
            cell.source, cell.metadata.nbgrader.points = "pass", 100
    files["copies"] = work("right")
    files["relabels"] = work("right")
    files["relabels"].metadata.treebook["student_id"] = "relabels"
    room.hand_in("rest/upload.ipynb", nbformat.writes(work("truncated"))[:3000])
    room.hand_in("rest/pdf/answers.pdf", "%PDF")
    files["wrong-one"] = hand_out(Master("03-report", room.phrase).key("wrong-one"))
    files["phrase"] = hand_out(Master(room.name, "last year").key("phrase"))
    files["future"] = work("future")
    files["future"].metadata.treebook["format"] = 99
    files["dies"] = work("dies")
    hoard = "import time\nheld = []\nfor _ in range(100):\n    held.append(b'x' * 20_000_000)"
    files["hungry"] = work("hungry")
    for id_, loop in ("stubborn", SLEEPER + STUBBORN), ("floods", "while True:\n    print('more')"):
        files[id_] = work(id_)
        files[id_].cells.insert(0, new_code_cell(loop))
    files["dies"].cells.insert(0, new_code_cell(SLEEPER + "import os\nos._exit(1)"))
    files["hungry"].cells.insert(0, new_code_cell(hoard + "\n    time.sleep(0.02)"))
    # Each batch pays only for what it tests: kernels, or a time limit that it waits for.
    batches = dict.fromkeys(
        ["right", "exits", "chatty", "forwards", "dies", "hungry"], "in/kernels"
    )
    batches |= dict.fromkeys(["stubborn", "floods"], "in/loops")
    for id_, notebook in files.items():
        room.hand_in(f"{id_}/work.ipynb", notebook, batches.get(id_, "in/rest"))
    room.hand_in("rest/stranger.ipynb", work("visitor"))

    room.before = {path: path.read_bytes() for path in room.folder.glob("in/**/*.*")}
    assert room.grade("--timeout", "3", source="in/loops", kernels=True) == 0
    assert room.grade("--memory", "1200", "--jobs", "2", source="in/kernels", kernels=True) == 0
    assert room.grade(source="in/rest") == 0
    return room


def test_every_student_has_a_row_and_no_failure_scores_zero(graded):
    rows = graded.sheet()
    assert [(r["student_id"], (r["status"], r["score"])) for r in rows] == list(EXPECTED.items())
    assert {(r["max_score"], r["name"], r["roster score"]) for r in rows} == {
        ("20", "'=SUM(山田)", "1")
    }


@pytest.mark.parametrize(
    ("id_", "note"),
    [
        ("right", "4 points are still to be marked"),
        ("stripped", "4 points are still to be marked"),
        ("untidy", "'gini' was duplicated"),
        ("copies", "name says copies, but inside it says right"),
        ("relabels", "numbers handed out to right"),
        ("truncated", "cut short"),
        ("pdf", "not a notebook"),
        ("wrong-one", "03-report"),
        ("phrase", "another --variant"),
        ("future", "later release"),
        ("dies", "kernel died"),
        ("hungry", "more than 1200 MB"),
        ("stubborn", "after 3 seconds, in a cell that the student added"),
    ],
)
def test_the_note_names_the_cause(graded, id_, note):
    assert note in graded.rows()[id_]["note"]


def test_a_stranger_is_reported(graded):
    assert [row["file"] for row in graded.sheet("not-graded.csv")] == ["stranger.ipynb"]


def test_submissions_are_unchanged(graded):
    assert {path: path.read_bytes() for path in graded.folder.glob("in/**/*.*")} == graded.before


def test_no_process_is_left(graded):
    commands = [p.info["cmdline"] or [] for p in psutil.process_iter(["cmdline"])]
    assert not [command for command in commands if TOKEN in command]
    children = [child.cmdline() for child in psutil.Process().children()]
    assert not [c for c in children if c[:1] == [sys.executable] and "worker" in c[-1]]


def test_output_is_cut(graded):
    assert next(graded.out.glob("course/autograded/chatty/*/*")).stat().st_size < 100_000


def test_a_name_error_points_to_the_cells_above(graded):
    notebook = nbformat.read(next(graded.out.glob("course/autograded/exits/*/*")), 4)
    [cell] = [cell for cell in notebook.cells if cell.source == "print(unset)"]
    assert "Run the cells above" in cell.outputs[-1].text


def test_feedback_teaches_and_keeps_the_secrets(graded):
    page = graded.feedback("forwards")
    assert "hands the work to <code>helpers</code>" in page and "same thing whatever" in page
    assert "This part is for paper" in page
    assert "&lt;b&gt;mine" in page and "<b>" not in page
    assert "not the same as a score of 0" in graded.feedback("stubborn")
    for id_ in EXPECTED:
        seed = values_for(graded.name, id_, graded.phrase)["seed"]
        for secret in "HIDDEN", "check_", f"{seed}", "Rubric", "mixing[node]", "inside it says":
            assert secret not in graded.feedback(id_)
    for path in filter(lambda path: path.is_file(), graded.out.rglob("*")):
        assert graded.phrase.encode() not in path.read_bytes()
