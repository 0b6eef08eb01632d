"""Build the site with Jupyter Book, and put it in place only if the build is clean."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from treebook.site.browser import find_browser
from treebook.sources import installed_book, is_occupied
from treekit._files import write_whole

MANIFEST = ".treebook-files"  # what the last build wrote, and so what the next may remove
PDF = "book.pdf"
STYLESHEET = Path("_static", "treebook.css")  # marks a site made by plain `jupyter-book build`


def build(book: Path | None, out: Path, pdf: bool = False) -> Path:
    """Build `book` (None for the installed one) into `out`, and return its index.html.

    With `pdf`, the whole book is also printed to book.pdf in `out`.
    """
    out = out.resolve()
    is_earlier_build = (out / MANIFEST).is_file() or (
        (out / STYLESHEET).is_file() and (out / ".buildinfo").is_file()
    )
    if is_occupied(out) and not is_earlier_build:
        raise ValueError(
            f"{out} already exists and is not an earlier build of the book. "
            "Give --out a new or empty folder."
        )
    if pdf and (out / PDF).exists() and PDF not in _last_written(out):
        raise ValueError(
            f"{out / PDF} was not written by treebook. Move it, or choose another --out."
        )
    browser = find_browser() if pdf else None  # before the slow part
    with TemporaryDirectory() as scratch:
        site = Path(scratch, "_build", "html")
        _run_jupyter_book(book or installed_book(), Path(scratch))
        if browser:
            from treebook.site.pdf import print_book  # slow to import

            print("Printing the PDF ...", flush=True)
            (site / PDF).write_bytes(print_book(site, browser))
        _publish(site, out)
    return out / "index.html"


def _run_jupyter_book(book: Path, scratch: Path) -> None:
    print(f"Building {book} ...", flush=True)
    launcher = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()"]
    options = ["--path-output", str(scratch), "--warningiserror", "--keep-going", "--quiet"]
    result = subprocess.run(
        [*launcher, "build", str(book), *options],
        cwd=scratch,
        env=os.environ | {"PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if result.returncode != 0:
        raise ValueError(
            "The build failed (warnings count as errors), and the site was not changed.\n"
            + (_messages(result.stderr) or result.stdout)
        )


def _messages(log: str) -> str:
    """The log without its tracebacks and colour codes."""
    kept, in_traceback = [], False
    for line in re.sub(r"\x1b\[[\d;]*m", "", log).splitlines():
        in_traceback = line.startswith("Traceback (") or (in_traceback and line.startswith(" "))
        if line.strip() and not in_traceback:
            kept.append(line)
    return "\n".join(kept)


def _last_written(out: Path) -> set[str]:
    manifest = out / MANIFEST
    return set(manifest.read_text(encoding="utf-8").splitlines()) if manifest.is_file() else set()


def _publish(site: Path, out: Path) -> None:
    """Copy `site` over `out`. Pages that left the book go; files that a person added stay."""
    files = {path.relative_to(site).as_posix() for path in site.rglob("*") if path.is_file()}
    for name in _last_written(out) - files:
        stale = (out / name).resolve()
        if stale.is_relative_to(out) and stale.is_file():
            stale.unlink()
    # First, so that a copy that is cut short is known for a build, and can be made again.
    write_whole(out / MANIFEST, "\n".join(sorted(files)).encode())
    shutil.copytree(site, out, dirs_exist_ok=True)
