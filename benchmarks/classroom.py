"""How long grading takes beside plain nbgrader, and how it grows with the class.

Each of these runs for minutes, so each is timed once.
"""

import csv
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from timing import judge

from treebook.classroom.demo import solved
from treebook.classroom.masters import Master
from treebook.classroom.running.processes import memory
from treebook.classroom.storing.course import programs_path

NAME = "01-by-hand"


def _course(folder: Path, students: int) -> None:
    """Right answers, laid out as nbgrader wants them. `treebook grade` reads the same files."""
    master, ids = Master(NAME, ""), [f"s{number:03}" for number in range(students)]
    notebooks = {f"submitted/{id_}": solved(master, id_) for id_ in ids}
    for place, notebook in (notebooks | {"source": master.key("example")}).items():
        (folder / place / NAME).mkdir(parents=True)
        nbformat.write(notebook, folder / place / NAME / f"{NAME}.ipynb")
    (folder / "roster.csv").write_text("\n".join(["student_id", *ids]), encoding="utf-8")


def _measure(folder: Path, *arguments: str) -> tuple[float, float]:
    """Seconds, and the peak megabytes of the command and everything that it starts."""
    start, peak = time.perf_counter(), 0
    command, quiet = [sys.executable, "-m", *arguments], subprocess.DEVNULL
    env = os.environ | {"PATH": programs_path()}
    with subprocess.Popen(command, cwd=folder, env=env, stdout=quiet, stderr=quiet) as process:
        while process.poll() is None:
            peak = max(peak, memory(process.pid))
            time.sleep(0.1)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start, peak / 10**6


def _treebook(folder: Path, students: int) -> tuple[float, float]:
    _course(folder, students)
    options = "--roster", "roster.csv", "--out", "out", "--jobs", "2"
    figures = _measure(folder, "treebook", "grade", NAME, "submitted", *options)
    with (folder / "out" / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["auto_score"] for row in csv.DictReader(file)] == ["16"] * students
    return figures


def grading() -> bool:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, "30")
        seconds, megabytes = _treebook(folder, 30)
        _measure(folder, "nbgrader", "generate_assignment", NAME)
        steps = "autograde", "generate_feedback"
        plain = sum(_measure(folder, "nbgrader", step, NAME)[0] for step in steps)
        assert len(list(folder.glob("feedback/*/*/*.html"))) == 30
        met = [judge("grade 30 / plain nbgrader", seconds, plain, 0.7)]
        more_seconds, more_megabytes = _treebook(Path(scratch, "300"), 300)
    met.append(judge("grade 300 / grade 30, time", more_seconds, seconds, 11))
    met.append(judge("grade 300 / grade 30, memory", more_megabytes, megabytes, 1.2))
    return all(met)
