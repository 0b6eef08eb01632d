"""Run notebooks side by side, each confined, and within a time and a memory limit."""

import json
import os
import subprocess
import sys
import time
import uuid
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import nbformat
from nbformat import NotebookNode

from treebook.classroom.running import proof, surroundings
from treebook.classroom.running.confine import REFUSAL
from treebook.classroom.running.processes import (
    MARK,
    RESULT,
    RUNNING,
    kill_all,
    memory,
    processor_time,
)
from treebook.classroom.running.stage import Stage

START_UP = 180  # seconds for a worker and its kernel to start, which the student is not charged
ROOM = 5 * 10**6  # bytes of scratch space, without which a notebook may fail for lack of it
FAIR_SHARE = 0.75  # of its time on a core, below which a notebook may only have been kept waiting


@dataclass(frozen=True)
class Limits:
    seconds: float
    megabytes: int
    jobs: int
    is_confined: bool = True
    private: tuple[Path, ...] = ()  # kept from a notebook, even if they lie among the libraries


@dataclass
class Job:
    """A notebook to run. If it runs to its end it gains its outputs, and `status` is graded."""

    student_id: str
    notebook: NotebookNode
    status: str = "graded"
    note: str = ""
    may_be_unlucky: bool = False  # it failed in a way that a busy machine could have caused


def run_all(jobs: Iterator[Job], limits: Limits) -> Generator[Job, None, None]:
    """Yield each job as it ends. Only the jobs in hand, and the unlucky, are held in memory."""
    if (first := next(jobs, None)) is None:
        return
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        stage = Stage(Path(scratch), limits.private, limits.is_confined)
        workers = [_Worker(stage) for _ in range(limits.jobs)]
        try:
            _prove(stage, workers[0], limits)
            unlucky = []
            for job in _run(chain([first], jobs), workers, limits):
                if job.may_be_unlucky:
                    print(f"{job.student_id} will be run again, alone. {job.note}", flush=True)
                    unlucky.append(Job(job.student_id, job.notebook))
                else:
                    yield job
            yield from _run(iter(unlucky), workers[:1], limits)
        finally:
            for worker in workers:
                worker.stop()


def _run(jobs: Iterator[Job], workers: list["_Worker"], limits: Limits) -> Iterator[Job]:
    while True:
        for worker in workers:
            finished = worker.poll()
            if worker.job is None and (job := next(jobs, None)):
                worker.take(job, limits)
            if finished:
                yield finished
        if all(worker.job is None for worker in workers):
            return
        time.sleep(0.05)


def _prove(stage: Stage, worker: "_Worker", limits: Limits) -> None:
    """Raise unless a kernel can import the packages, and is refused the grader's files."""
    bait = stage.folder / "bait"
    bait.touch()
    forbidden = [bait, *filter(Path.is_file, limits.private)] if limits.is_confined else []
    job = Job("", proof.proof(path.resolve() for path in forbidden))
    [job] = _run(iter([job]), [worker], replace(limits, seconds=START_UP))
    if job.status != "graded":
        raise OSError(f"A trial notebook failed, so nothing was graded. {job.note}")
    proof.require_passed(job.notebook)


class _Worker:
    def __init__(self, stage: Stage) -> None:
        self.stage, self.mark = stage, uuid.uuid4().hex
        self.process: subprocess.Popen[bytes] | None = None
        self.job: Job | None = None

    def take(self, job: Job, limits: Limits) -> None:
        self.scratch = TemporaryDirectory(ignore_cleanup_errors=True)
        self.folder, self.job, self.limits = Path(self.scratch.name), job, limits
        self.is_running, self.deadline = False, time.monotonic() + START_UP
        self.time_before = 0.0  # on the processor, until the first cell
        self.stage.prepare(self.folder, job.notebook)
        if self.process is None:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "treebook.classroom.running.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                bufsize=0,
                env=os.environ | surroundings.SETTINGS | {MARK: self.mark},
                # Ctrl-C must reach the grader alone, or it would look like a student's crash.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        assert self.process.stdin is not None
        self.process.stdin.write(json.dumps(str(self.folder)).encode("ascii") + b"\n")

    def poll(self) -> Job | None:
        """The job in hand, if it has ended."""
        if self.job is None or self.process is None:
            return None
        job, limits = self.job, self.limits
        has_result, root = (self.folder / RESULT).exists(), self.process.pid
        if not self.is_running and (self.folder / RUNNING).exists():
            self.is_running, self.deadline = True, time.monotonic() + limits.seconds
            self.time_before = processor_time(root)
        if has_result:
            result = json.loads((self.folder / RESULT).read_bytes())
            if "outputs" in result:
                return self._finish(job, result["outputs"])
            return self._fail(job, "crashed", result["problem"], may_be_unlucky=True)
        if self.process.poll() is not None:
            return self._fail(job, "crashed", "The process that ran it died", may_be_unlucky=True)
        if time.monotonic() > self.deadline:
            share = (processor_time(root) - self.time_before) / limits.seconds
            problem = f"It was stopped after {limits.seconds:g} seconds"
            return self._fail(job, "timed_out", problem, may_be_unlucky=share < FAIR_SHARE)
        if self.is_running and memory(root) > limits.megabytes * 10**6:
            problem = f"It took more than {limits.megabytes} MB of memory"
            return self._fail(job, "crashed", problem, may_be_unlucky=False)
        return None

    def _finish(self, job: Job, outputs: list[object]) -> Job:
        for cell, own in zip(job.notebook.cells, outputs, strict=True):
            if own is not None:
                cell.outputs = nbformat.from_dict(own)
        self.scratch.cleanup()
        self.job = None
        return job

    def _fail(self, job: Job, status: str, problem: str, may_be_unlucky: bool) -> Job:
        job.status, job.note = status, f"{problem}{self._where(job)}."
        job.may_be_unlucky = may_be_unlucky
        if (refusal := self.folder / REFUSAL).exists():
            raise proof.cannot_confine(refusal.read_text(encoding="utf-8"))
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
