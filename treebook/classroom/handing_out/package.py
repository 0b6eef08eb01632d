"""The package that students install: what a hand-out imports, and no master, rubric or hidden test.

Grading gives a notebook the same files, so that it runs as it did for the student.
"""

import subprocess
import sys
from importlib.metadata import metadata
from pathlib import Path
from tempfile import TemporaryDirectory

from packaging.requirements import Requirement

import helpers
import treebook
import treekit
from treebook.sources import installed_book
from treekit._files import write_new

# It has the project's own name and version, so that pip never lays one over the other.
PROJECT, BUILD = "tree-importance-book", "1students"
OF_TREEBOOK = "__init__.py", "language.py", "checks", "locale"
ONLY_FOR_THE_BOOK = {
    "beautifulsoup4",
    "jupyter-book",
    "jupyterlab",  # which would replace parts of Colab
    "nbclient",
    "nbformat",
    "pypdf",
    "pyyaml",
    "sphinx-mathjax-offline",
}
WHEEL = "Wheel-Version: 1.0\nGenerator: treebook\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def copy_code(target: Path) -> None:
    """Write the packages' files into a folder, from which they can be imported."""
    parts = [Path(helpers.__file__).parent, Path(treekit.__file__).parent]
    files = {path: path.relative_to(part.parent) for part in parts for path in _files(part)}
    own = Path(treebook.__file__).parent
    for name in OF_TREEBOOK:
        files |= {path: path.relative_to(own.parent) for path in _files(own / name)}
    write_new({target / name: path.read_bytes() for path, name in files.items()})


def _files(part: Path) -> list[Path]:
    found = (path for path in (part, *part.rglob("*")) if path.is_file())
    litter = ".", "__pycache__"
    return [p for p in found if not any(n.startswith(litter) for n in p.relative_to(part).parts)]


def students_wheel() -> tuple[str, bytes]:
    """The file's name, and its content."""
    project = metadata(PROJECT)
    needed = [Requirement(line) for line in project.get_all("Requires-Dist", [])]
    needed = [r for r in needed if r.name not in ONLY_FOR_THE_BOOK and "extra" not in str(r.marker)]
    lines = [
        "Metadata-Version: 2.4",
        *(f"{key}: {project[key]}" for key in ("Name", "Version", "Requires-Python")),
        "Summary: What the assignments of Reading Feature Importance import",
        "License-File: LICENSE",
        *(f"Requires-Dist: {requirement}" for requirement in [*needed, "ipython"]),
    ]
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, "unpacked")
        copy_code(folder)
        facts = folder / f"{PROJECT.replace('-', '_')}-{project['Version']}.dist-info"
        write_new(
            {
                facts / "METADATA": "".join(f"{line}\n" for line in lines).encode("utf-8"),
                facts / "WHEEL": WHEEL.encode("ascii"),
                facts / "licenses" / "LICENSE": (installed_book() / "LICENSE").read_bytes(),
            }
        )
        pack = [sys.executable, "-P", "-m", "wheel", "pack", str(folder), "--build-number", BUILD]
        subprocess.run([*pack, "--dest-dir", scratch], check=True, stdout=subprocess.DEVNULL)
        [wheel] = Path(scratch).glob("*.whl")
        return wheel.name, wheel.read_bytes()
