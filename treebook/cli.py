"""Read the command line, and report problems without a traceback."""

import argparse
import errno
import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from treebook import audit
from treebook.classroom import commands as classroom
from treebook.sources import copy_book, find_book, installed_book

INTERRUPTED = "Interrupted, so run the same command again when you want it finished."
DISK_FULL = "The disk is full, so make room and then run the same command again."


def _path(text: str) -> Path:
    return Path(text).expanduser()  # Windows shells leave ~ as it is


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="treebook", description="Build the book, teach from it, or audit a table."
    )
    commands = parser.add_subparsers(dest="command", required=True)
    command = commands.add_parser(
        "build",
        help="build the site",
        description="Build the book that the current folder belongs to, or else the installed one.",
    )
    command.add_argument(
        "--out", type=_path, metavar="DIR", help="where the site goes (default: _build/html)"
    )
    command.add_argument("--pdf", action="store_true", help="also print the whole book as a PDF")
    command = commands.add_parser("new", help="copy the notebooks and pages, to run or adapt")
    command.add_argument("folder", type=_path, metavar="DIR", help="a new or empty folder")
    command = commands.add_parser("refresh", help="run notebooks and store their outputs")
    command.add_argument(
        "notebooks", type=_path, nargs="*", metavar="NOTEBOOK", help="default: all in notebooks/"
    )
    audit.add_command(commands, _path)
    classroom.add_commands(commands, _path)
    return parser


def _run(arguments: argparse.Namespace) -> None:
    book = find_book(Path.cwd())
    if "classroom" in arguments:
        classroom.run_command(arguments)
    elif arguments.command == "audit":
        audit.run_command(arguments)
    elif arguments.command == "build":
        _build(book, arguments)
    elif arguments.command == "new":
        copy_book(arguments.folder)
        print(f"Copied the book to {arguments.folder}. There, run: jupyter lab, or treebook build")
    else:
        from treebook.refresh import refresh  # slow to import, and only this command needs it

        notebooks = arguments.notebooks or (
            book and sorted([*book.glob("notebooks/*.ipynb"), *book.glob("notebooks/ja/*.ipynb")])
        )
        if not notebooks:
            raise ValueError("No notebooks found. Run this in a book folder, or name a notebook.")
        for notebook in notebooks:
            refresh(notebook)
            print(f"Refreshed {notebook.name}")


def _sentence(error: BaseException) -> str:
    """What to tell the user. A library may have wrapped the real cause in an error of its own."""
    cause: BaseException | None = error
    while cause is not None:
        if isinstance(cause, KeyboardInterrupt):
            return INTERRUPTED
        if isinstance(cause, OSError) and cause.errno in (errno.ENOSPC, errno.EDQUOT):
            return DISK_FULL
        cause = cause.__cause__ or cause.__context__
    if isinstance(error, shutil.Error) and isinstance(error.args[0], list):
        _, target, _ = error.args[0][0]  # a folder's copy lists every file that failed
        return _cannot_write(Path(target))
    if isinstance(error, OSError) and error.strerror and error.filename:
        return _about_a_file(error, Path(os.fsdecode(error.filename2 or error.filename)))
    return str(error) if isinstance(error, ValueError | OSError) else ""


def _about_a_file(error: OSError, path: Path) -> str:
    if error.errno == errno.ENOENT:
        return f"{path} does not exist."
    if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
        return f"{path} cannot be used ({error.strerror})."
    if os.access(path, os.F_OK) and not os.access(path, os.R_OK):
        return f"{path} cannot be read, so check its permissions."
    return _cannot_write(path)


def _cannot_write(path: Path) -> str:
    """Name what is there and refuses, and not the draft or new folder that was to go into it."""
    there = next(p for p in (path, *path.absolute().parents) if os.access(p, os.F_OK))
    return f"{there} cannot be written to, so change its permissions or choose another place."


def _build(book: Path | None, arguments: argparse.Namespace) -> None:
    from treebook.site.build import PDF, build, folders  # slow, and Ctrl-C may come meanwhile

    out = arguments.out or (book or Path.cwd()) / "_build" / "html"
    index = build(book, out, pdf=arguments.pdf)
    print(f"The book is at {index}\nOpen it in a browser: {index.as_uri()}")
    for language, folder in folders(book or installed_book()).items():
        if folder:
            print(f"Its translation ({language}): {(index.parent / folder / index.name).as_uri()}")
        if arguments.pdf:
            print(f"The PDF is at {index.parent / folder / PDF}")


def main(argv: Sequence[str] | None = None) -> int:
    if hasattr(sys.stdout, "reconfigure"):  # a folder's name may not fit the console's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _run(_parser().parse_args(argv))
    except (Exception, KeyboardInterrupt) as error:
        if not (sentence := _sentence(error)):
            raise
        print(f"treebook: {sentence}", file=sys.stderr)
        return 130 if sentence == INTERRUPTED else 1
    return 0
