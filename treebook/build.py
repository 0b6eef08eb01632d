"""Build the site with Jupyter Book, and put it in place only if the build is clean."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from treebook.sources import installed_book, is_occupied

MANIFEST = ".treebook-files"  # what the last build wrote, and so what the next may remove
STYLESHEET = Path("_static", "treebook.css")  # marks a site made by plain `jupyter-book build`


def build(book: Path | None, out: Path) -> Path:
    """Build `book` (None for the installed one) into `out`, and return its index.html."""
    out = out.resolve()
    is_earlier_build = (out / MANIFEST).is_file() or (
        (out / STYLESHEET).is_file() and (out / ".buildinfo").is_file()
    )
    if is_occupied(out) and not is_earlier_build:
        raise ValueError(
            f"{out} already exists and is not an earlier build of the book. "
            "Give --out a new or empty folder."
        )
    with TemporaryDirectory() as scratch:
        _run_jupyter_book(book or installed_book(), Path(scratch))
        _publish(Path(scratch, "_build", "html"), out)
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


def _publish(site: Path, out: Path) -> None:
    """Copy `site` over `out`. Pages that left the book go; files that a person added stay."""
    files = {path.relative_to(site).as_posix() for path in site.rglob("*") if path.is_file()}
    manifest = out / MANIFEST
    if manifest.is_file():
        for name in set(manifest.read_text(encoding="utf-8").splitlines()) - files:
            stale = (out / name).resolve()
            if stale.is_relative_to(out) and stale.is_file():
                stale.unlink()
    out.mkdir(parents=True, exist_ok=True)
    manifest.write_text("\n".join(sorted(files)), encoding="utf-8")
    shutil.copytree(site, out, dirs_exist_ok=True)
