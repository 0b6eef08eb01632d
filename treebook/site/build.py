"""Build the site with Jupyter Book, and put it in place only if the build is clean."""

import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from treebook.site.browser import find_browser
from treebook.site.editions import translations, write_settings
from treebook.sources import installed_book, is_occupied
from treekit._files import write_whole
from treekit.language import ENGLISH

MANIFEST = ".treebook-files"  # what the last build wrote, and so what the next may remove
HTML = Path("_build", "html")  # where Jupyter Book puts a site
PDF = "book.pdf"
STYLESHEET = Path("_static", "treebook.css")  # marks a site made by plain `jupyter-book build`


def build(book: Path | None, out: Path, pdf: bool = False) -> Path:
    """Build `book` (None for the installed one) into `out`, and return its index.html.

    A translation goes into the folder of its language, such as `out`/ja. With `pdf`, each language
    is also printed to book.pdf in its own folder.
    """
    book, out = book or installed_book(), out.resolve()
    is_earlier_build = (out / MANIFEST).is_file() or (
        (out / STYLESHEET).is_file() and (out / ".buildinfo").is_file()
    )
    if is_occupied(out) and not is_earlier_build:
        raise ValueError(
            f"{out} already exists and is not an earlier build of the book. "
            "Give --out a new or empty folder."
        )
    pdfs = {language: f"{folder}{PDF}" for language, folder in folders(book).items() if pdf}
    for name in pdfs.values():
        if (out / name).exists() and name not in _last_written(out):
            raise ValueError(
                f"{out / name} was not written by treebook. Move it, or choose another --out."
            )
    browser = find_browser() if pdf else None  # before the slow part
    with TemporaryDirectory() as scratch:
        site = Path(scratch, HTML)
        _run_jupyter_book(book, Path(scratch), pdf)
        if browser:
            from treebook.site.pdf import print_book  # slow to import

            print("Printing the PDF ...", flush=True)
            for language, name in pdfs.items():
                (site / name).write_bytes(print_book((site / name).parent, browser, language))
        _publish(site, out)
    return out / "index.html"


def folders(book: Path) -> dict[str, str]:
    """Each language of the book, and what the addresses on its site begin with."""
    return {ENGLISH: ""} | {language: f"{language}/" for language in translations(book)}


def _run_jupyter_book(book: Path, scratch: Path, pdf: bool) -> None:
    """Build every language side by side, and gather them in `scratch` / HTML."""
    print(f"Building {book} ...", flush=True)
    settings = write_settings(book, scratch)
    with ThreadPoolExecutor(len(settings)) as pool:
        builds = {
            language: pool.submit(_build_edition, book, scratch / language, options, pdf)
            for language, options in settings.items()
        }
    (scratch / HTML).parent.mkdir()
    for language, folder in folders(book).items():
        shutil.move(builds[language].result(), scratch / HTML / folder)


def _build_edition(book: Path, folder: Path, settings: list[str], pdf: bool) -> Path:
    folder.mkdir()
    launcher = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()"]
    options = ["--path-output", str(folder), "--warningiserror", "--keep-going", "--quiet"]
    result = subprocess.run(
        [*launcher, "build", str(book), *settings, *options],
        cwd=folder,
        # book/_sphinx/pdf_link.py reads the second.
        env=os.environ | {"PYTHONUTF8": "1", "TREEBOOK_PDF": PDF if pdf else ""},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if result.returncode != 0:
        raise ValueError(
            "The build failed (warnings count as errors), and the site was not changed.\n"
            + (_messages(result.stderr) or result.stdout)
        )
    return folder / HTML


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
