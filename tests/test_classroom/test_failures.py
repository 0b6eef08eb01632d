"""A full disk, Ctrl-C or a poor locale: one sentence, nothing half made, and a rerun that works."""

import errno
import os
import subprocess
import sys
from contextlib import contextmanager
from itertools import count

import pytest

from treebook.cli import main
from treekit import _files

FAULTS = [(OSError(errno.ENOSPC, "No space left"), "disk is full"), (KeyboardInterrupt(), "Interr")]


@contextmanager
def failing(write, fault):
    """Fail in the middle of writing the file with this number."""
    numbers, save = count(), _files.atomic_save

    @contextmanager
    def broken(*arguments, **options):
        with save(*arguments, **options) as file:
            yield file
            if next(numbers) == write:
                raise fault

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_files, "atomic_save", broken)
        yield


@pytest.mark.parametrize(("fault", "words"), FAULTS)
@pytest.mark.parametrize(
    "command",
    ["new", "demo --students 2", "assign 01-by-hand --roster roster.csv --variant p --out"],
)
def test_a_folder_is_made_whole_or_not_at_all(room, monkeypatch, capsys, command, fault, words):
    monkeypatch.chdir(room.folder)
    room.enrol("a1", "a2")
    with failing(1, fault):
        assert main([*command.split(), "made/here"])
    said = capsys.readouterr().err
    assert words in said and said.count("\n") == 1
    assert [path.name for path in room.folder.iterdir()] == ["roster.csv"]
    assert main([*command.split(), "made/here"]) == 0


def test_grading_that_stops_at_any_write_still_tells_of_a_change(room):
    room.enrol("a1")
    for write in count():
        room.download("in.zip", {"a1.ipynb": room.work("a1", f"# {write}")}, day=write + 1)
        with failing(write, FAULTS[write % 2][0]):
            has_failed = room.grade(source="in.zip")
        said = room.said
        assert room.grade(source="in.zip") == 0
        assert room.rows()["a1"]["score"] == "16"
        assert write == 0 or "Changed: a1. Was 16" in said + room.said
        assert not list(room.out.rglob("*.new"))
        if not has_failed:
            break
    assert write > 8


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere file names ignore the locale.")
def test_a_japanese_id_under_the_c_locale(room):
    room.enrol("学生")
    room.hand_in("学生/課題.ipynb", room.work("学生"))
    assert room.grade() == 0
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    room.give("学生", reply=2)
    command = [sys.executable, "-m", "treebook", *room.arguments()]
    subprocess.run(command, cwd=room.folder, env=os.environ | ascii_only, check=True)
    assert room.rows()["学生"]["score"] == "18" and "18 of 20" in room.feedback("学生")
