"""Keep a copy of the gradebook from before each run, with the records that must agree with it."""

import shutil
import sqlite3
from contextlib import closing
from datetime import datetime
from itertools import chain, count
from pathlib import Path

GRADEBOOK = "gradebook.db"


def back_up(course: Path) -> None:
    """Copy the folder into `backups` beside it, under today's date and time."""
    if not (course / GRADEBOOK).is_file():
        return
    backups, now = course.with_name("backups"), f"{datetime.now():%Y-%m-%d_%H-%M-%S}"
    draft = backups / ".draft"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    # The marking page may be saving meanwhile, so SQLite copies its own file.
    with (
        closing(sqlite3.connect(course / GRADEBOOK)) as book,
        closing(sqlite3.connect(draft / GRADEBOOK)) as copy,
    ):
        book.backup(copy)
    for path in [*course.glob("*.json"), *course.glob("*.py")]:
        shutil.copy2(path, draft)
    for path in [*course.glob("records/*.json"), *course.glob("autograded/*/*/*.ipynb")]:
        (draft / path.parent.relative_to(course)).mkdir(parents=True, exist_ok=True)
        shutil.copy2(path, draft / path.relative_to(course))
    names = chain([now], (f"{now}_{number}" for number in count(2)))
    draft.rename(next(backups / name for name in names if not (backups / name).exists()))


def require_gradebook(course: Path) -> None:
    """A new gradebook beside old records would lose every mark in silence."""
    if not (course / GRADEBOOK).is_file() and any(course.glob("autograded/*")):
        raise ValueError(
            f"{course / GRADEBOOK} is missing, with its marks. {how_to_restore(course)}"
        )


def how_to_restore(course: Path) -> str:
    if copies := sorted(course.with_name("backups").glob("[0-9]*")):
        return f"To go back to before the last run, put {copies[-1]} in the place of {course}."
    return "There is no backup, so put back a copy of your own, or choose a new --out."
