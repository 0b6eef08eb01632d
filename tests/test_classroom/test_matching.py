"""Whose file is whose, in folders and in zips. Nothing here runs a notebook."""

import json
import os
import unicodedata
import zipfile

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_raw_cell

from treebook.classroom.masters import hand_out
from treebook.classroom.matching.choice import match
from treebook.classroom.reading import uploads
from treebook.classroom.reading.roster import Roster, Student
from treebook.classroom.reading.submission import read_submission
from treebook.classroom.reading.uploads import Unreadable, Upload, open_uploads
from treebook.classroom.running.merge import NEARBY, merge

IDS = ["s1", "s10", "01", "1", "2", "4321", "学生3", "ja"]


def upload(name, content):
    content = content if isinstance(content, bytes) else json.dumps(content).encode()
    return Upload(name, len(content), (1980, 0, 0, 0, 0, 0), lambda: content)


def stamped(id_):
    stamp = {"assignment": "01-by-hand", "student_id": id_, "numbers": "0", "format": 1}
    return {"cells": [], "metadata": {"treebook": stamp} if id_ else {}}


def matched(*files):
    students = [Student(id_, {"name": "Ten Example" if id_ == "s10" else ""}) for id_ in IDS]
    sent = [upload(name, stamped(id_)) for name, id_ in files]
    return match(sent, Roster(students), "01-by-hand")


@pytest.mark.parametrize(
    ("name", "inside", "owner", "disagrees"),
    [
        ("s10/01-by-hand.ipynb", None, "s10", False),
        ("課題S1最終版.ipynb", None, "s1", False),
        ("ｓ１０.ipynb", None, "s10", False),
        ("学生3.ipynb", None, "学生3", False),
        ("01-by-hand (2).ipynb", "s1", "s1", False),
        ("01-by-hand-ja.ipynb", "s1", "s1", False),
        ("01/work.ipynb", None, "01", False),
        ("s1/s10.ipynb", "s10", "s1", True),
        ("s1.ipynb", "s10", "s1", True),
        ("s1 and s10.ipynb", "s10", "s10", False),
        ("homework 2.ipynb", "s1", "s1", True),
        ("Some One_4321_assignsubmission_file_/01-by-hand.ipynb", "s1", "s1", False),
        ("someone_LATE_555_4321_01-by-hand.ipynb", "s1", "s1", False),
        ("someone_4321_99_01-by-hand.ipynb", "4321", "4321", False),
        ("someone_555_99_s10.ipynb", None, "s10", False),
        ("Ten Example_77_assignsubmission_file/s1.ipynb", "s1", "s10", True),
        ("exampleten_LATE_555_99_01-by-hand.ipynb", "s1", "s10", True),
    ],
)
def test_the_owner(name, inside, owner, disagrees):
    found = matched((name, inside))
    assert list(found.chosen) == [owner]
    assert bool(found.chosen[owner].doubt) == disagrees


@pytest.mark.parametrize(
    ("name", "inside", "reason"),
    [
        ("s100.ipynb", None, "No ID from the roster"),
        ("work.ipynb", "s7", "s7, who is not on the roster"),
        ("work.ipynb", "004321", "leading zeros"),
        ("s1 and s10.ipynb", None, "several IDs"),
    ],
)
def test_an_unmatched_file_is_reported(name, inside, reason):
    found = matched((name, inside))
    assert not found.chosen
    assert found.left_out[0][0] == name and reason in found.left_out[0][2]


def test_a_course_folder_is_nobodys():
    found = matched(*((f"course 4321/{n}.ipynb", id_) for n, id_ in zip("abc", IDS, strict=False)))
    assert set(found.chosen) == set(IDS[:3])


def test_a_copy_does_not_displace_its_owners_file():
    own, copy = (f"{name}_9_assignsubmission_file/a.ipynb" for name in ("Ten Example", "Zed"))
    found = matched((own, "s10"), (copy, "s10"))
    assert found.chosen["s10"].upload.name == own
    assert found.left_out[0][:2] == (copy, "s10") and "second submission" in found.notes["s10"][0]


def test_two_uploaders_that_the_roster_cannot_tell_apart_are_a_doubt():
    found = matched(*((f"Ten Example_{n}_assignsubmission_file/a.ipynb", "s10") for n in (8, 9)))
    assert "Several people uploaded" in found.chosen["s10"].doubt
    found = matched(*((f"tenexample_8_{n}_a.ipynb", "s10") for n in (101, 102)))
    assert not found.chosen["s10"].doubt


def test_the_newest_worked_file_is_taken(room):
    for age, (name, notebook) in enumerate(
        [
            ("broken", "{"),
            ("blank", hand_out(room.master.key("s1"))),
            ("new", room.work("s1")),
            ("old", room.work("s1")),
        ]
    ):
        room.hand_in(f"s1/{name}.ipynb", notebook)
        os.utime(room.folder / "in" / "s1" / f"{name}.ipynb", (2 * 10**9 - age * 100,) * 2)
    room.hand_in("s1/.ipynb_checkpoints/new-checkpoint.ipynb", "{")
    with open_uploads(room.folder / "in", []) as files:
        found = match(files, Roster([Student("s1", {})]), room.name)
    assert found.chosen["s1"].upload.name == "s1/new.ipynb"
    assert len(found.left_out) == 3


def test_zip_names_without_a_stated_encoding(tmp_path):
    path = tmp_path / "a.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for name in "AAAA/a.ipynb", "BBBBBB/b.ipynb", "__MACOSX/._a.ipynb", "folder/":
            archive.writestr(name, "")
    content = path.read_bytes().replace(b"AAAA", "表示".encode("cp932"))
    path.write_bytes(content.replace(b"BBBBBB", "山田".encode()))
    with open_uploads(path, []) as files:
        assert {file.name for file in files} == {"表示/a.ipynb", "山田/b.ipynb"}


@pytest.mark.parametrize("encoding", ["cp437", "cp850", "utf-8"])
@pytest.mark.parametrize("name", ["Müller", "José Núñez", "Özil", "Mu\u0308ller"])
def test_western_names_survive_a_zip(tmp_path, name, encoding):
    whole = unicodedata.normalize("NFC", name)
    written = (name if encoding == "utf-8" else whole).encode(encoding)
    path = tmp_path / "a.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("Q" * len(written) + "/a.ipynb", "")
    path.write_bytes(path.read_bytes().replace(b"Q" * len(written), written))
    with open_uploads(path, []) as files:
        assert [file.name for file in files] == [f"{whole}/a.ipynb"]


def test_blackboards_receipt_is_no_submission(room):
    attempt = "Homework 1_s10_attempt_2026-10-01-09-02-01"
    room.download("a.zip", {f"{attempt}.txt": "Name:", f"{attempt}_work.ipynb": "{}"})
    with open_uploads(room.folder / "a.zip", []) as files:
        assert [file.name for file in files] == [f"{attempt}_work.ipynb"]
    assert list(matched((files[0].name, None)).chosen) == ["s10"]


@pytest.mark.parametrize("inner", ["", "work.ipynb"])
def test_one_students_moodle_folder_still_says_who_sent_it(room, inner):
    folder = "Ten Example_77_assignsubmission_file"
    room.hand_in(f"{folder}/work.ipynb", "{}")
    with open_uploads(room.folder / "in" / folder / inner, []) as files:
        assert [file.name for file in files] == [f"{folder}/work.ipynb"]


def test_a_zip_cannot_write_anywhere_or_be_too_large(room, monkeypatch, capsys):
    room.enrol("s1")
    with zipfile.ZipFile(room.folder / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("../s1/escaped.ipynb", "0" * 2 * 10**6)
    with monkeypatch.context() as patch:
        patch.setattr(uploads, "MOST_UNPACKED", 10**6)
        assert room.grade(source="a.zip") == 1
    assert "would unpack to 2 MB, and the limit is 1 MB" in capsys.readouterr().err
    assert room.grade(source="a.zip") == 0
    assert room.rows()["s1"]["status"] == "unreadable"
    assert not list(room.folder.parent.rglob("escaped*"))


JSON = st.recursive(
    st.none() | st.integers() | st.text("a<\ud800", max_size=3) | st.sampled_from(["code", "gini"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["nbgrader", "grade_id", "treebook", "image/png"]), inner)
    ),
    max_leaves=4,
)
CELL = st.fixed_dictionaries(
    {"cell_type": JSON, "id": st.sampled_from(["gini", "reply", "title", None])},
    optional={"source": JSON, "metadata": JSON, "attachments": JSON},
)


@pytest.fixture(scope="module")
def key(classroom, tmp_path_factory):
    return classroom(tmp_path_factory.mktemp("key")).master.key("s1")


@given(cells=st.lists(CELL, max_size=3) | JSON, metadata=JSON)
def test_any_json_is_unreadable_or_becomes_a_valid_notebook(key, cells, metadata):
    read = read_submission(upload("a.ipynb", {"cells": cells, "metadata": metadata}), "01-by-hand")
    try:
        notebook, _ = merge(key, read.cells)
    except Unreadable:
        assert read.problem or not {"gini", "reply", "title"} & {c["id"] for c in cells}
    else:
        nbformat.validate(notebook)


def merged(room, notebook):
    cells = read_submission(upload("a.ipynb", notebook), room.name).cells
    result, _ = merge(room.master.key("s1"), cells)
    return {c.metadata.get("nbgrader", {}).get("grade_id"): c.source for c in result.cells}


def test_prose_stays_text_and_is_never_overlooked(room):
    notebook = room.work("s1", reply="<script>x</script> 1 < 2 ![](attachment:gone.png)")
    assert merged(room, notebook)["reply"] == (
        "&lt;script>x&lt;/script> 1 < 2 ![](attachment-gone.png)"
    )
    notebook = room.work("s1", reply="YOUR ANSWER HERE")
    assert merged(room, notebook)["reply"] == "YOUR ANSWER HERE"
    notebook.cells.append(new_markdown_cell("My answer is down here."))
    assert merged(room, notebook)["reply"] == NEARBY


@pytest.mark.parametrize("place", ["above", "code above", "raw above", "question", "first"])
def test_an_answer_in_the_wrong_cell_is_kept_for_the_marker(room, place):
    notebook, text = room.work("s1", reply="YOUR ANSWER HERE"), "Hours is split twice."
    if place == "question":
        notebook.cells[-2].source += f"\n\n{text}"
    else:
        make = {"code above": new_code_cell, "raw above": new_raw_cell}.get(
            place, new_markdown_cell
        )
        notebook.cells.insert(0 if place == "first" else -1, make(text))
    cells = read_submission(upload("a.ipynb", notebook), room.name).cells
    sources = [cell.source for cell in merge(room.master.key("s1"), cells)[0].cells]
    assert NEARBY in sources and any(text in source for source in sources)
