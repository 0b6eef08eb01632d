"""What the grader and its workers share: file names, and finding and ending processes."""

import os
import time
from contextlib import suppress

import psutil

# In a job's folder. The notebook runs in HOME/WORK, and can write only in HOME.
JOB, ENVIRONMENT, CONNECTION = "job.ipynb", "environment.json", "kernel.json"
RUNNING, RESULT = "running", "result.json"
HOME, WORK = "home", "work"
MARK = "TREEBOOK_WORKER"  # an environment variable, which a worker's descendants inherit


def family(root: int) -> list[psutil.Process]:
    with suppress(psutil.Error):
        process = psutil.Process(root)
        return [process, *process.children(recursive=True)]
    return []


def memory(root: int) -> int:
    """The bytes that a process and its descendants hold."""
    total = 0
    for process in family(root):
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total


def processor_time(root: int) -> float:
    """The seconds for which a process and its descendants have had a core."""
    total = 0.0
    for process in family(root):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])  # its own, and its finished children's
    return total


def kill_all(mark: str, root: int) -> None:
    """End a process and its descendants, also those that have left the family but keep its mark.

    This process and its ancestors are spared. On Windows a virtual environment's python.exe is a
    launcher, so a worker's parent has the mark, and takes the worker with it when it dies.
    """
    spared = {os.getpid(), *(parent.pid for parent in psutil.Process().parents())}
    since = psutil.Process().create_time() - 1
    for _ in range(20):  # one of them may have started another meanwhile
        found = set(family(root))
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                if process.create_time() >= since and process.environ().get(MARK) == mark:
                    found.add(process)
        killed = False
        for process in found:
            with suppress(psutil.Error):
                if process.pid not in spared and process.status() != psutil.STATUS_ZOMBIE:
                    process.kill()
                    killed = True
        if not killed:
            return
        time.sleep(0.02)
