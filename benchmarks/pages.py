"""How long the book takes to build, and its notebooks to run."""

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
    with TemporaryDirectory() as scratch:
        books = {name: Path(scratch, name) for name in ("full", "empty")}
        for book in books.values():
            copy_book(book)
        for page in books["empty"].glob("book/*.md"):
            page.write_text("# Empty\n", encoding="utf-8")
        for page in books["empty"].glob("notebooks/*.ipynb"):
            nbformat.write(new_notebook(cells=[new_markdown_cell("# Empty")]), page)
        run = partial(subprocess.check_output, command)
        seconds = medians({name: partial(run, cwd=book) for name, book in books.items()})
    return judge("build / empty book", seconds["full"], seconds["empty"], 2)


def notebooks() -> bool:
    paths = sorted(installed_book().glob("notebooks/*.ipynb"))
    with TemporaryDirectory() as scratch:
        imports = Path(scratch, "imports.ipynb")
        nbformat.write(new_notebook(cells=[new_code_cell(IMPORTS)]), imports)
        seconds = medians({path.stem: partial(run_notebook, path) for path in [imports, *paths]})
    baseline = seconds.pop("imports")
    met = [
        judge(f"{name} / imports", taken, baseline, 4 if name < "06" else 15)
        for name, taken in seconds.items()
    ]
    return all(met)
