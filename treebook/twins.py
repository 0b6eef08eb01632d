"""Tie each cell of a translated notebook to the English cell that it was made from.

    python -m treebook.twins notebooks/ja/01-gini.ipynb 9da058b9

marks that cell as up to date, and shows what changed in the English of those that are still stale.
docs/japanese.md has the rest.
"""

import argparse
import difflib
import hashlib
import json
import re
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from treekit._files import write_whole

KEY = "english"  # in a translated cell's metadata


def english_twin(path: Path) -> Path:
    """A translation lies in a folder named for its language, beside the English notebook."""
    return path.resolve().parents[1] / path.name


def questions(cell: NotebookNode, between: str = "") -> list[str]:
    """The text of any questions that the cell shows, with `between` in place of each tag."""
    pages = [output.get("data", {}).get("text/html", "") for output in cell.get("outputs", [])]
    return [
        re.sub("(?s)<style>.*?</style>|<[^>]*>", between, page)
        for page in pages
        if page.startswith('<div class="quiz')
    ]


def fingerprint(cell: NotebookNode) -> str:
    """A hash of what a translator reads: the source, any alt text, and any questions shown."""
    text = json.dumps([cell.source, cell.metadata.get("mystnb"), questions(cell)], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def fingerprints(path: Path) -> dict[str, str]:
    """By cell id, for the English twin of the translation at `path`."""
    return {cell.id: fingerprint(cell) for cell in nbformat.read(english_twin(path), 4).cells}


def stale_cells(path: Path) -> list[str]:
    """The ids of the English cells that are new, or have changed, since they were translated."""
    stored = {cell.id: cell.metadata.get(KEY) for cell in nbformat.read(path, 4).cells}
    return [name for name, now in fingerprints(path).items() if stored.get(name) != now]


def sentences(cell: NotebookNode) -> list[str]:
    """What a translator reads, in pieces that are short enough to compare by eye."""
    alt = [json.dumps(cell.metadata["mystnb"])] if "mystnb" in cell.metadata else []
    text = "\n".join([cell.source, *alt, *questions(cell, "\n")])
    return [piece for piece in re.split(r"\n|(?<=[.?!]) (?=\S)", text) if piece.strip()]


def committed_versions(path: Path) -> Iterator[NotebookNode]:
    """The notebook in each git commit that changed it, newest first. Without git there are none."""

    def git(*arguments: str) -> str:
        try:
            done = subprocess.run(["git", *arguments], cwd=path.parent, capture_output=True)
        except FileNotFoundError:
            return ""
        return done.stdout.decode() if done.returncode == 0 else ""

    for commit in git("log", "--format=%H", "--", path.name).split():
        try:
            yield nbformat.reads(git("show", f"{commit}:./{path.name}"), 4)
        except ValueError:  # that commit removed the file, or broke it
            continue


def originals(path: Path, names: Sequence[str]) -> dict[str, NotebookNode]:
    """By id, the English cells as they were when these were translated, if git has them."""
    cells = nbformat.read(path, 4).cells
    wanted = {c.id: c.metadata[KEY] for c in cells if c.id in names and KEY in c.metadata}
    found: dict[str, NotebookNode] = {}
    versions = committed_versions(english_twin(path))
    while len(found) < len(wanted) and (version := next(versions, None)):
        found |= {c.id: c for c in version.cells if wanted.get(c.get("id")) == fingerprint(c)}
    return found


def changes(path: Path) -> str:
    """For each stale cell, the English sentences that have gone (-) and come (+)."""
    names = stale_cells(path)
    now = {cell.id: cell for cell in nbformat.read(english_twin(path), 4).cells}
    before = originals(path, names)
    lines = []
    for name in names:
        if name in before:
            diff = difflib.unified_diff(sentences(before[name]), sentences(now[name]), n=1)
            shown = ["..." if line.startswith("@@") else line for line in list(diff)[3:]]
            lines += ["", f"Cell {name}:", *(shown or ["Only its spacing has changed."])]
        else:
            lines += ["", f"Cell {name} is new, or git lacks its earlier English. It now reads:"]
            lines += [f"+{sentence}" for sentence in sentences(now[name])]
    return "".join(f"{line}\n" for line in lines)


def mark(path: Path, names: Sequence[str]) -> None:
    """Record that these cells say what their English twins say now."""
    notebook, now = nbformat.read(path, 4), fingerprints(path)
    cells = {cell.id: cell for cell in notebook.cells}
    for name in names:
        if name not in cells or name not in now:
            raise ValueError(f"Both {path} and its English twin need a cell with the id {name}.")
        cells[name].metadata[KEY] = now[name]
    write_whole(path.resolve(), f"{nbformat.writes(notebook)}\n".encode())


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="python -m treebook.twins",
        description="Mark translated cells as up to date, and show what changed in the others.",
    )
    parser.add_argument("notebook", type=Path, help="a translation, as in notebooks/ja/")
    parser.add_argument("cells", nargs="*", metavar="ID", help="the cells to mark")
    arguments = parser.parse_args(argv)
    try:
        if arguments.cells:
            mark(arguments.notebook, arguments.cells)
        print("Stale:", *stale_cells(arguments.notebook) or ["none"])
        print(changes(arguments.notebook), end="")
    except (OSError, ValueError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
