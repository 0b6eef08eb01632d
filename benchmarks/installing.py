"""What a reader's install costs, beside a plain install of the libraries that the book teaches.

This needs git, make and the network. It uses the last commit, not uncommitted changes.
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import judge

OURS = [["make", ".venv/.reader"]]
# requirements.txt without its last line, which is this project, and with pip's own defaults.
PLAIN = [
    [sys.executable, "-m", "venv", ".venv"],
    [".venv/bin/python", "-m", "pip", "install", "-r", "plain.txt"],
]
FIRST_CELL = "import pandas, matplotlib.pyplot, sklearn.ensemble"
TARGETS = {"install": 1.0, "megabytes": 1.0, "second imports": 1.2}


def _cpu_seconds(folder: Path, *command: str) -> float:
    # A reader's Python keeps what it compiles.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    before = os.times()
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4])  # user and system time of child processes


def _costs(commands: list[list[str]]) -> dict[str, float]:
    with TemporaryDirectory() as scratch:
        clone = Path(scratch)
        subprocess.run(["git", "clone", "-q", Path(__file__).parents[1], clone], check=True)
        requirements = (clone / "requirements.txt").read_text(encoding="utf-8")
        (clone / "plain.txt").write_text(requirements.replace("-e .", ""), encoding="utf-8")
        costs = {"install": sum(_cpu_seconds(clone, *command) for command in commands)}
        files = (path for path in clone.glob(".venv/lib/**/*") if path.is_file())
        costs["megabytes"] = sum(file.stat().st_size for file in files) / 1e6
        for name in "first", "second":
            costs[f"{name} imports"] = _cpu_seconds(clone, ".venv/bin/python", "-c", FIRST_CELL)
        return costs


def installing() -> bool:
    plain, ours = _costs(PLAIN), _costs(OURS)
    print(f"first imports: {ours['first imports']:.1f} s against {plain['first imports']:.1f} s")
    return all([judge(name, ours[name], plain[name], most) for name, most in TARGETS.items()])
