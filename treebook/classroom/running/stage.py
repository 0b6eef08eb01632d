"""What the notebooks of a batch share, and the folder that each of them is given."""

import compileall
import json
import os
from collections.abc import Iterable
from pathlib import Path

from nbformat import NotebookNode

from treebook.classroom.handing_out.package import copy_code
from treebook.classroom.running import surroundings
from treebook.classroom.running.confine import RULES
from treebook.classroom.running.processes import CONNECTION, ENVIRONMENT, HOME, JOB, WORK


class Stage:
    def __init__(self, folder: Path, private: Iterable[Path], is_confined: bool) -> None:
        self.folder, self.packages = folder, folder / "packages"
        copy_code(self.packages)
        compileall.compile_dir(self.packages, quiet=2)
        self.rules = surroundings.readable([*private, folder.parent]) if is_confined else None

    def prepare(self, folder: Path, notebook: NotebookNode) -> None:
        """Fill a job's folder. The notebook gets the home inside it, and none of the rest."""
        home = folder / HOME
        for name in WORK, "tmp":
            (home / name).mkdir(parents=True)
        files = {JOB: notebook, ENVIRONMENT: surroundings.environment(home, self.packages)}
        if self.rules is not None:
            own = [str(self.packages), str(folder / CONNECTION), "/proc/self"]
            read, write = [*self.rules["read"], *own], [str(home), os.devnull]
            files[RULES] = self.rules | {"read": read, "write": write}
        for name, content in files.items():
            (folder / name).write_text(json.dumps(content), encoding="ascii")
