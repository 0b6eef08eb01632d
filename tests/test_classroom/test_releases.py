"""Classes that each earlier release handed out, graded and had marked, with and without a phrase.

`releases.zip` stands for stored files, and is never regenerated. Its students `draws` and `imports`
use `helpers.draw_tree`, which those releases had. Only `imports` needs the rest of that cell.
"""

import zipfile
from pathlib import Path

import pytest

PHRASES = {"phrase": "owls at the ferry", "no-phrase": ""}
CAUSE = "cannot import name 'draw_tree' from 'helpers'"


@pytest.fixture(params=[f"release-{n}/{kind}" for n in (1, 2, 3) for kind in PHRASES])
def stored(request, classroom, tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("releases.zip")) as archive:
        archive.extractall(tmp_path, [n for n in archive.namelist() if n.startswith(request.param)])
    room = classroom(tmp_path / request.param)
    room.phrase = PHRASES[room.folder.name]
    return room


def test_every_mark_stays_or_waits_for_a_person_with_the_cause(stored):
    before = stored.rows()
    assert [row["score"] for row in before.values()] == ["17.5", "12.5", "17.5", "17.5"]
    said = ""
    for options in [], [word for id_ in before for word in ("--student", id_)]:
        assert stored.grade(*options) == 0
        said += stored.said
        for id_, row in stored.rows().items():
            assert row["written_score"] == "1.5" and "Say <why>." in row["marker_comments"]
            if id_ != "imports":
                assert {column: row[column] for column in before[id_]} == before[id_]
    imports = stored.rows()["imports"]
    assert (imports["score"], imports["to_mark"]) == ("12.5", "2") and CAUSE in imports["note"]
    assert (
        said.count("Changed:") == 1 and "Changed: imports. Was 17.5, now 12.5 (not final)" in said
    )
    stored.give("imports", **{"gini-check": 2, "decrease-check": 3})
    assert stored.grade() == 0
    assert [stored.rows()["imports"][column] for column in ("score", "to_mark")] == ["17.5", "0"]


def test_its_hand_outs_are_graded_into_a_new_folder(stored):
    stored.out = stored.folder / "new"
    assert stored.grade("--out", "new", source="hand-outs") == 0
    assert [stored.rows()["right"][column] for column in ("status", "score")] == ["graded", "0"]
