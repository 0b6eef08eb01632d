"""Run notebooks with nbgrader, one at a time, for `runner.py`.

Each line on standard input names a folder that holds a job. This is a process of its own so that
whatever a notebook does to it, it can be killed and replaced.
"""

import json
import os
import queue
import sys
import threading
import traceback
import uuid
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from nbgrader.preprocessors import Execute

from treebook.classroom.running import confine
from treebook.classroom.running.processes import (
    CONNECTION,
    ENVIRONMENT,
    HOME,
    JOB,
    MARK,
    RESULT,
    RUNNING,
    WORK,
    kill_all,
)

MOST_OUTPUT, MOST_PICTURES, LONGEST_ERROR = 20_000, 10**6, 500  # characters for one cell
# `!command` and `%pip` would open a terminal, and the right to do so covers the instructor's too.
NO_TERMINAL = "--IPKernelApp.exec_lines=get_ipython().system = get_ipython().system_raw"


class Run(Execute):  # type: ignore[misc]
    """Keeps outputs small, and to kinds that cannot run as scripts on the marking page."""

    def output(self, outs: list[NotebookNode], msg: Any, display_id: Any, cell_index: int) -> Any:
        kind, content = msg["msg_type"], msg["content"]
        kept = [out.get("text") or out.get("data", {}).get("text/plain", "") for out in outs]
        room = MOST_OUTPUT - sum(len(text) + 100 for text in kept)
        if kind == "stream":
            # nbgrader fails a check that writes to stderr, as a harmless warning does.
            content.update(name="stdout", text=content["text"][:room])
        elif kind in ("display_data", "execute_result"):
            data = {"text/plain": str(content["data"].get("text/plain", ""))[:room]}
            picture = content["data"].get("image/png")
            if isinstance(picture, str) and len(outs) < 10 and len(picture) < MOST_PICTURES:
                data["image/png"] = "".join(c for c in picture if c.isalnum() or c in "+/=")
            content.update(data=data, metadata={})
        elif kind != "error":
            return None
        if room <= 0 and (kind != "error" or outs[-1].output_type == "error"):
            return None
        # Without its display ID an output cannot be updated, which would get round these limits.
        return super().output(outs, msg, None, cell_index)

    def handle_comm_msg(self, outs: list[NotebookNode], msg: Any, cell_index: int) -> None:
        """Widgets are not kept."""


class Kernel(AsyncKernelManager):
    """Starts with the environment in a job's folder, and under the rules there, if it has any."""

    def __init__(self, folder: Path) -> None:
        super().__init__(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),  # this very Python
            connection_file=str(folder / CONNECTION),
            **_address(folder),
        )
        self.folder = folder

    def format_kernel_cmd(self, extra_arguments: list[str] | None = None) -> list[str]:
        command = super().format_kernel_cmd(extra_arguments)
        if not (self.folder / confine.RULES).exists():
            return command
        return [sys.executable, "-P", confine.__file__, str(self.folder), *command, NO_TERMINAL]

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        given = json.loads((self.folder / ENVIRONMENT).read_bytes())
        await super().start_kernel(**options | {"env": given | {MARK: os.environ[MARK]}})


def _address(folder: Path) -> dict[str, str]:
    """Two kernels that start together can pick the same port, and a confined one can open none."""
    if sys.platform == "linux":  # a socket with no file, and so no limit on its folder's length
        return {"transport": "ipc", "ip": f"@treebook-{uuid.uuid4().hex}"}
    has_sockets = os.name == "posix" and len(os.fsencode(folder)) < 95
    return {"transport": "ipc", "ip": str(folder / "k")} if has_sockets else {}


def run(folder: Path) -> dict[str, Any]:
    notebook, kernel = nbformat.read(folder / JOB, 4), Kernel(folder)
    client = Run(
        timeout=None,
        startup_timeout=120,
        kernel_name="python3",
        record_timing=False,
        raise_on_iopub_timeout=False,
        iopub_timeout=3600,
        on_cell_execute=lambda cell, cell_index: (folder / RUNNING).write_bytes(b"%d" % cell_index),
    )
    try:
        client.preprocess(notebook, {"metadata": {"path": str(folder / HOME / WORK)}}, kernel)
    except DeadKernelError:
        return {"problem": "The kernel died"}
    finally:
        if client.kc is not None:
            client.kc.stop_channels()
        kill_all(os.environ[MARK], os.getpid())
        if kernel.has_kernel:
            run_sync(kernel.shutdown_kernel)(now=True)  # closes its sockets
    for output in (output for cell in notebook.cells for output in cell.get("outputs", [])):
        if output.output_type == "error":
            output.ename, output.evalue = output.ename[:100], output.evalue[:LONGEST_ERROR]
            output.traceback = [line[:MOST_OUTPUT] for line in output.traceback[-10:]]
    return {"outputs": [cell.get("outputs") for cell in notebook.cells]}


def _listen(jobs: "queue.Queue[Path]") -> None:
    for line in sys.stdin:
        jobs.put(Path(json.loads(line)))
    kill_all(os.environ[MARK], os.getpid())  # the grader has gone
    os._exit(0)


def main() -> None:
    jobs: queue.Queue[Path] = queue.Queue()
    threading.Thread(target=_listen, args=[jobs], daemon=True).start()
    while True:
        folder = jobs.get()
        try:
            result = run(folder)
        except Exception as error:
            result = {"problem": traceback.format_exception_only(error)[-1].strip()[:200]}
        (folder / "draft").write_text(json.dumps(result), encoding="ascii")
        (folder / "draft").replace(folder / RESULT)  # so that the grader never reads half of it


if __name__ == "__main__":
    main()
