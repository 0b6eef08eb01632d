"""A Japanese class that was handed out, graded and marked before the master's terms changed.

`earlier-wording.zip` stands for stored files, and is never regenerated. `silent` wrote only code,
and so did `bare`, whose editor dropped all metadata. `stops` typed a full-width number.
"""

import zipfile
from pathlib import Path

import nbformat
import pytest

from treebook.classroom.demo import solved
from treebook.classroom.handing_out.wording import as_handed_out
from treebook.classroom.masters import Master, hand_out

KEPT = "status", "score", "auto_score", "written_score", "to_mark", "marker_comments"


@pytest.fixture
def stored(room):
    with zipfile.ZipFile(Path(__file__).with_name("earlier-wording.zip")) as archive:
        archive.extractall(room.folder)
    return room


@pytest.fixture(scope="module")
def master(classroom):
    return Master(classroom.name, classroom.phrase, "ja")


def marks(room):
    return {id_: [row[column] for column in KEPT] for id_, row in room.rows().items()}


def test_the_earlier_wording_is_that_of_the_stored_hand_out(stored, master):
    texts = [c.source for c in nbformat.read(stored.folder / "in" / "blank.ipynb", 4).cells]
    today = hand_out(master.key("blank"))
    assert [cell.source for cell in today.cells] != texts and "シェア" not in nbformat.writes(today)
    assert [c.source for c in hand_out(as_handed_out(master.key("blank"), texts)).cells] == texts


@pytest.mark.parametrize("source", ["in", "late"])
def test_a_stored_folder_keeps_every_mark_and_runs_nothing_again(stored, master, source):
    before = marks(stored)
    stored.enrol(*before, "new")
    stored.hand_in("new.ipynb", solved(master, "new"), source)
    assert stored.grade(source=source) == 0
    after = marks(stored)
    assert after.pop("new")[:2] == ["graded", "16"] and after == before
    assert stored.ran == ["new"] and "Changed:" not in stored.said
    assert "重要度と正規化重要度" in stored.feedback("new")
    assert "<strong>「シェア」</strong>の意味" in stored.feedback("right")


def test_work_that_is_run_again_keeps_its_marks(stored):
    before = marks(stored)
    again = ["right", "blank", "silent", "bare", "slip"]
    assert stored.grade(*(word for id_ in again for word in ("--student", id_))) == 0
    assert sorted(stored.ran) == sorted(again) and marks(stored) == before


def test_in_a_new_folder_the_earlier_words_are_not_taken_for_a_students_own(stored):
    stored.out = stored.folder / "new"
    assert stored.grade("--out", "new") == 0
    rows = [stored.rows()[id_] for id_ in ("blank", "silent", "bare")]
    assert [(row["score"], row["to_mark"], row["note"]) for row in rows] == [
        ("0", "0", ""),
        ("16", "0", ""),
        ("16", "0", ""),
    ]
