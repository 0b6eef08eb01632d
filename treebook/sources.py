"""Find the book's sources, and copy them."""

import shutil
from pathlib import Path

CONTENTS = ("_config.yml", "_toc.yml", "book", "notebooks", "LICENSE")


def find_book(folder: Path) -> Path | None:
    """The book folder that `folder` is, or lies in."""
    for candidate in (folder, *folder.parents):
        if (candidate / "_config.yml").is_file() and (candidate / "_toc.yml").is_file():
            return candidate
    return None


def installed_book() -> Path:
    """The sources inside the installed wheel, or the checkout of an editable install."""
    package = Path(__file__).resolve().parent
    return package / "packaged" if (package / "packaged").is_dir() else package.parent


def assignments_folder(folder: Path) -> Path:
    """The masters of the book that `folder` lies in, if it has any, or else the installed ones."""
    book = find_book(folder)
    return (book if book and (book / "assignments").is_dir() else installed_book()) / "assignments"


def is_occupied(folder: Path) -> bool:
    """Whether something is already there, other than an empty folder."""
    return folder.exists() and (not folder.is_dir() or any(folder.iterdir()))


def require_empty(folder: Path) -> None:
    if is_occupied(folder):
        raise ValueError(f"{folder} already exists and is not an empty folder. Choose a new name.")


def copy_book(target: Path) -> None:
    """Copy the installed book into a new or empty folder."""
    require_empty(target)
    source = installed_book()
    # Listed before anything is written, because the target may lie inside the source.
    files = [
        path.relative_to(source)
        for name in CONTENTS
        for path in (source / name, *(source / name).rglob("*"))
        if path.is_file()
    ]
    for file in files:
        if not any(part.startswith((".", "__pycache__")) for part in file.parts):
            (target / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / file, target / file)  # without read-only permissions
