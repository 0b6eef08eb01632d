"""Measure the speed targets, each as a ratio to a baseline timed in the same run.

Run `make benchmarks`. It exits with 1 if a target is missed.
"""

import os
import platform
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from treebook.refresh import run_notebook
from treebook.sources import copy_book

ROUNDS = 5
IMPORTS = "import pandas, sklearn, matplotlib.pyplot"


def medians(jobs: dict[str, Callable[[], object]]) -> dict[str, float]:
    """Each job's median time. The jobs take turns, after one round that warms the caches."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(1 + ROUNDS):
        for name, job in jobs.items():
            start = time.perf_counter()
            job()
            times[name].append(time.perf_counter() - start)
    return {name: statistics.median(seconds[1:]) for name, seconds in times.items()}


def report(jobs: dict[str, Callable[[], object]], target: float) -> bool:
    """Print each job against the one named "baseline", and say whether all meet the target."""
    seconds = medians(jobs)
    baseline = seconds.pop("baseline")
    for name, taken in seconds.items():
        ratio = taken / baseline
        verdict = f"target {target}: {'met' if ratio <= target else 'MISSED'}"
        print(f"{name:22} {taken:5.2f} s / {baseline:.2f} s = {ratio:.2f} ({verdict})")
    return max(seconds.values()) / baseline <= target


def build(book: Path) -> None:
    subprocess.run(
        [sys.executable, "-m", "treebook", "build"], cwd=book, check=True, capture_output=True
    )


def main(scratch: Path) -> bool:
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    book, empty, imports = scratch / "book", scratch / "empty", scratch / "imports.ipynb"
    copy_book(book)
    copy_book(empty)
    for page in empty.glob("book/*.md"):
        page.write_text("# Empty\n", encoding="utf-8")
    for page in empty.glob("notebooks/*.ipynb"):
        nbformat.write(new_notebook(cells=[new_markdown_cell("# Empty")]), page)
    nbformat.write(new_notebook(cells=[new_code_cell(IMPORTS)]), imports)

    builds = report({"baseline": partial(build, empty), "build": partial(build, book)}, target=2)
    notebooks = {path.stem: path for path in sorted(book.glob("notebooks/*.ipynb"))}
    notebooks["baseline"] = imports
    runs = report({name: partial(run_notebook, path) for name, path in notebooks.items()}, target=4)
    return builds and runs


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        sys.exit(0 if main(Path(folder)) else 1)
