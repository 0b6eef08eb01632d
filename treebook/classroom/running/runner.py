"""Run notebooks side by side, each within a time and a memory limit."""

import json
import os
import subprocess
import sys
import time
import uuid
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import nbformat
from nbformat import NotebookNode

from treebook.classroom.running.processes import JOB, MARK, RESULT, RUNNING, kill_all, memory

START_UP = 180  # seconds for a worker and its kernel to start, which the student is not charged
ROOM = 5 * 10**6  # bytes of scratch space, without which a notebook may fail for lack of it
# One thread for each notebook, and no `pip install` that would change the next one's libraries.
THREADS = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "LOKY_MAX_CPU_COUNT"
SETTINGS = dict.fromkeys([*THREADS, "PIP_NO_INDEX", "PIP_DRY_RUN"], "1")


@dataclass(frozen=True)
class Limits:
    seconds: float
    megabytes: int
    jobs: int


@dataclass
class Job:
    """A notebook to run. If it runs to its end it gains its outputs, and `status` is graded."""

    student_id: str
    notebook: NotebookNode
    status: str = "graded"
    note: str = ""


def run_all(jobs: Iterator[Job], limits: Limits) -> Generator[Job, None, None]:
    """Yield each job as it ends. Only the jobs in hand are held in memory."""
    workers = [_Worker(limits) for _ in range(limits.jobs)]
    try:
        while True:
            for worker in workers:
                finished = worker.poll()
                if worker.job is None and (job := next(jobs, None)):
                    worker.take(job)
                if finished:
                    yield finished
            if all(worker.job is None for worker in workers):
                return
            time.sleep(0.05)
    finally:
        for worker in workers:
            worker.stop()


class _Worker:
    def __init__(self, limits: Limits) -> None:
        self.limits, self.mark = limits, uuid.uuid4().hex
        self.process: subprocess.Popen[bytes] | None = None
        self.job: Job | None = None

    def take(self, job: Job) -> None:
        self.scratch = TemporaryDirectory(ignore_cleanup_errors=True)
        self.folder, self.job = Path(self.scratch.name), job
        self.is_running, self.deadline = False, time.monotonic() + START_UP
        (self.folder / JOB).write_text(json.dumps(job.notebook), encoding="ascii")
        if self.process is None:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "treebook.classroom.running.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                bufsize=0,
                env=os.environ | SETTINGS | {MARK: self.mark},
                # Ctrl-C must reach the grader alone, or it would look like a student's crash.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        assert self.process.stdin is not None
        self.process.stdin.write(json.dumps(str(self.folder)).encode("ascii") + b"\n")

    def poll(self) -> Job | None:
        """The job in hand, if it has ended."""
        job, limits = self.job, self.limits
        if job is None or self.process is None:
            return None
        has_result = (self.folder / RESULT).exists()
        if not self.is_running and (self.folder / RUNNING).exists():
            self.is_running, self.deadline = True, time.monotonic() + limits.seconds
        if has_result:
            result = json.loads((self.folder / RESULT).read_bytes())
            if "outputs" in result:
                for cell, outputs in zip(job.notebook.cells, result["outputs"], strict=True):
                    if outputs is not None:
                        cell.outputs = nbformat.from_dict(outputs)
                self.scratch.cleanup()
                self.job = None
                return job
            return self._fail(job, "crashed", result["problem"])
        if self.process.poll() is not None:
            return self._fail(job, "crashed", "The process that ran it died")
        if time.monotonic() > self.deadline:
            return self._fail(job, "timed_out", f"It was stopped after {limits.seconds:g} seconds")
        if self.is_running and memory(self.process.pid) > limits.megabytes * 10**6:
            return self._fail(job, "crashed", f"It took more than {limits.megabytes} MB of memory")
        return None

    def _fail(self, job: Job, status: str, problem: str) -> Job:
        job.status, job.note = status, f"{problem}{self._where(job)}."
        self.stop()
        with TemporaryFile() as probe:  # a full disk is no student's fault, and stops the grading
            probe.write(bytes(ROOM))
        if not self.is_running:
            raise OSError(
                f"A kernel could not be started ({problem}). That is no student's fault, so "
                "grading stopped. Check that `jupyter lab` can run a notebook, and try again."
            )
        return job

    def _where(self, job: Job) -> str:
        try:
            cell = job.notebook.cells[int((self.folder / RUNNING).read_bytes())]
        except (OSError, ValueError, IndexError):
            return ""
        name = cell.metadata.get("nbgrader", {}).get("grade_id")
        return f", in the cell {name!r}" if name else ", in a cell that the student added"

    def stop(self) -> None:
        if self.process is not None:
            kill_all(self.mark, self.process.pid)
            self.process.communicate()
            self.process = None
        if self.job is not None:
            self.scratch.cleanup()
            self.job = None
