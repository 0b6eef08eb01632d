"""What a reader's first `make book` costs, beside a release that installed everything.

This needs git, make and the network. It uses the last commit, not uncommitted changes.
"""

import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import judge

BASELINE = "7d0b6d137d7c9595939927292513efaa3dca411d"
FIRST_CELL = "import helpers, matplotlib.pyplot, sklearn.ensemble; helpers.draw_tree"


def _cpu_seconds(folder: Path, *command: str) -> float:
    # A reader's Python keeps what it compiles.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    before = os.times()
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4])  # user and system time of child processes


def _costs(commit: str) -> dict[str, float]:
    with TemporaryDirectory() as scratch:
        clone = Path(scratch)
        subprocess.run(["git", "clone", "-q", Path(__file__).parents[1], clone], check=True)
        subprocess.run(["git", "checkout", "-q", commit], cwd=clone, check=True)
        costs = {"first make book": _cpu_seconds(clone, "make", "book")}
        files = (path for path in clone.glob(".venv/lib/**/*") if path.is_file())
        costs["megabytes"] = sum(file.stat().st_size for file in files) / 1e6
        for name in "first", "second":
            costs[f"{name} imports"] = _cpu_seconds(clone, ".venv/bin/python", "-c", FIRST_CELL)
        return costs


def installing() -> bool:
    old, new = _costs(BASELINE), _costs("HEAD")
    print(f"first imports: {new['first imports']:.1f} s against {old['first imports']:.1f} s")
    targets = {"first make book": 0.5, "megabytes": 0.667, "second imports": 1.2}
    return all([judge(name, new[name], old[name], most) for name, most in targets.items()])
