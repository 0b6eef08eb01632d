"""Real workers and kernels: interruptions, launchers, and what a notebook may not change."""

import os
import shlex
import signal
import subprocess
import sys
import time
import zipfile
from contextlib import suppress

import psutil
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from treebook.classroom.running.runner import Job, Limits, run_all

UPDATES = "display('small', display_id=True).update({'text/html': '<b>' * 10**5}, raw=True)"


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def is_sleeping(root):
    with suppress(psutil.Error):
        return "sleep" in [child.name() for child in psutil.Process(root).children(recursive=True)]


@pytest.mark.skipif(os.name != "posix", reason="It sends POSIX signals.")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_an_interrupted_run_leaves_nothing_running_and_resumes(room, monkeypatch, name):
    room.enrol("a1", "a2")
    # It waits only in a kernel, and tells the test by the name of a process.
    wait = (
        "import os, subprocess\nif 'JPY_PARENT_PID' in os.environ: subprocess.run(['sleep', '300'])"
    )
    waits = room.work("a2")
    waits.cells.insert(0, new_code_cell(wait))
    room.hand_in("a1.ipynb", room.work("a1"))
    room.hand_in("a2.ipynb", waits)
    command = [sys.executable, "-m", "treebook", *room.arguments("--jobs", "1")]
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=room.folder, text=True, **pipes) as grader:
        wait_for(lambda: is_sleeping(grader.pid) and (room.out / "course/records/a1.json").exists())
        family = psutil.Process(grader.pid).children(recursive=True)
        grader.send_signal(getattr(signal, name))
        said = grader.stderr.read()
    assert len(family) >= 2
    assert name == "SIGKILL" or (said.startswith("treebook: Interrupted") and said.count("\n") == 1)
    wait_for(lambda: not any(map(is_alive, family)))
    monkeypatch.delenv("JPY_PARENT_PID", raising=False)
    assert room.grade() == 0
    assert [row["score"] for row in room.sheet()] == ["16", "16"]
    assert room.ran == ["a2"]


@pytest.fixture(scope="module")
def launched(tmp_path_factory):
    """Two jobs of one worker, whose Python is started by a launcher that waits for it.

    They are unconfined, as on Windows, which has such launchers.
    """
    folder = tmp_path_factory.mktemp("launched")
    wheel = folder / "toy-1-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("toy-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: toy\nVersion: 1")
        archive.writestr("toy-1.dist-info/WHEEL", "Wheel-Version: 1.0")
        archive.writestr("toy-1.dist-info/RECORD", "")
    install = f'%pip install --disable-pip-version-check --target "{folder / "site"}" "{wheel}"'
    parents = "import psutil\nprint(*(parent.pid for parent in psutil.Process().parents()))"
    jobs = [
        Job(id_, new_notebook(cells=[new_code_cell(parents), new_code_cell(code)]))
        for id_, code in [("updates", UPDATES), ("installs", install)]
    ]
    with pytest.MonkeyPatch.context() as patch:
        if os.name == "posix":  # on Windows, a virtual environment's python.exe is one already
            launcher = folder / "python"
            script = f'#!/bin/sh\n{shlex.quote(sys.executable)} "$@"\nexit $?\n'
            launcher.write_text(script, encoding="utf-8")
            launcher.chmod(0o755)
            patch.setattr(sys, "executable", str(launcher))
        return folder, list(run_all(iter(jobs), Limits(120, 2000, jobs=1, is_confined=False)))


def test_a_worker_spares_its_launcher(launched):
    _, jobs = launched
    assert [(job.status, job.note) for job in jobs] == [("graded", "")] * 2
    for job in jobs:
        parents = job.notebook.cells[0].outputs[0].text.split()
        assert parents.index(str(os.getpid())) >= 2  # a worker and a launcher lie between


def test_an_output_cannot_be_updated_past_its_limits(launched):
    [output] = launched[1][0].notebook.cells[1].outputs
    assert output.data == {"text/plain": "'small'"}


def test_an_install_cell_left_from_colab_installs_nothing(launched):
    folder, (_, job) = launched
    assert "Would install toy" in "".join(out.text for out in job.notebook.cells[1].outputs)
    assert not list(folder.glob("site/*"))
