"""How long the book takes to build, and its notebooks to run."""

import os
import statistics
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from timing import judge, medians

from treebook.refresh import run_notebook
from treebook.sources import copy_book, installed_book

IMPORTS = "import pandas, sklearn, matplotlib.pyplot"


def build() -> bool:
    command = [sys.executable, "-m", "treebook", "build"]
    cpu: dict[str, list[float]] = {"both": [], "English": [], "empty": []}

    def run(book: Path) -> None:
        start = _cpu_of_children()
        subprocess.check_output(command, cwd=book)
        cpu[book.name].append(_cpu_of_children() - start)

    with TemporaryDirectory() as scratch:
        books = {name: Path(scratch, name) for name in cpu}
        for book in books.values():
            copy_book(book)
        for name in "English", "empty":
            (books[name] / "book" / "ja" / "edition.yml").unlink()
        for page in books["empty"].glob("book/*.md"):
            page.write_text("# Empty\n", encoding="utf-8")
        for page in books["empty"].glob("notebooks/*.ipynb"):
            nbformat.write(new_notebook(cells=[new_markdown_cell("# Empty")]), page)
        seconds = medians({name: partial(run, book) for name, book in books.items()})
    met = [
        judge("English book / empty book", seconds["English"], seconds["empty"], 2),
        judge("both languages / English book", seconds["both"], seconds["English"], 1.25),
    ]
    both, english = (statistics.median(cpu[name][1:]) for name in ("both", "English"))
    if english:  # Windows does not report it
        met.append(judge("the same in CPU seconds", both, english, 1.75))
    return all(met)


def _cpu_of_children() -> float:
    times = os.times()
    return times.children_user + times.children_system


def notebooks() -> bool:
    """Each notebook takes turns with the baseline, since a machine's speed wanders over minutes."""
    met = []
    with TemporaryDirectory() as scratch:
        imports = Path(scratch, "imports.ipynb")
        nbformat.write(new_notebook(cells=[new_code_cell(IMPORTS)]), imports)
        for path in sorted(installed_book().glob("notebooks/*.ipynb")):
            seconds = medians({each.stem: partial(run_notebook, each) for each in (path, imports)})
            name, target = path.stem, 4 if path.stem < "06" else 15
            met.append(judge(f"{name} / imports", seconds[name], seconds["imports"], target))
    return all(met)
