"""The files in a folder or a zip. They are only ever read, and a zip is never unpacked."""

import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

MOST_UNPACKED, LARGEST_FILE = 2000 * 10**6, 50 * 10**6  # bytes
LITTER = re.compile(
    r"(^|/)(__MACOSX/|\.ipynb_checkpoints/|\.git/|\._[^/]*$|(\.DS_Store|Thumbs\.db|desktop\.ini)$)"
)
DAMAGE = OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError


class Unreadable(Exception):
    """A file cannot be graded. The message finishes the sentence "The file ..."."""


@dataclass(frozen=True)
class Upload:
    name: str  # with its folders, which are separated by /
    size: int
    modified: tuple[int, ...]
    _read: Callable[[], bytes]

    def read(self) -> bytes:
        if self.size > LARGEST_FILE:
            raise Unreadable(f"is larger than {LARGEST_FILE // 10**6} MB")
        try:
            return self._read()
        except DAMAGE as error:
            raise Unreadable(f"cannot be read ({error})") from error


@contextmanager
def open_uploads(source: Path, ignore: list[Path]) -> Iterator[list[Upload]]:
    """Every file in `source`, less a system's own litter and anything at or below `ignore`."""
    if not source.exists():
        raise FileNotFoundError(f"There is no folder or zip at {source}.")
    if source.is_dir():
        yield _wanted(_in_folder(source.resolve(), [path.resolve() for path in ignore]))
        return
    if source.suffix.lower() == ".ipynb":
        yield [Upload(source.name, source.stat().st_size, (), source.read_bytes)]
        return
    try:
        archive = zipfile.ZipFile(source)
    except (zipfile.BadZipFile, UnicodeDecodeError, NotImplementedError) as error:
        raise ValueError(
            f"{source} is neither a folder nor a whole zip. Give the folder that holds the "
            "notebooks, or download the zip again."
        ) from error
    with archive:
        if (size := sum(entry.file_size for entry in archive.infolist())) > MOST_UNPACKED:
            raise ValueError(
                f"{source.name} would unpack to {size // 10**6} MB, and the limit is "
                f"{MOST_UNPACKED // 10**6} MB. Look at what is in it, and remove the large files."
            )
        yield _wanted(
            Upload(_name(entry), entry.file_size, entry.date_time, partial(_read, archive, entry))
            for entry in archive.infolist()
        )


def _wanted(uploads: Iterator[Upload]) -> list[Upload]:
    kept = (u for u in uploads if not u.name.endswith("/") and not LITTER.search(u.name))
    return sorted(kept, key=lambda upload: upload.name)


def _in_folder(folder: Path, ignore: list[Path]) -> Iterator[Upload]:
    ignore = [path for path in ignore if not folder.is_relative_to(path)]
    for path in folder.rglob("*"):
        if path.is_file() and not any(map(path.is_relative_to, ignore)):
            name = path.relative_to(folder).as_posix().encode("utf-8", "replace").decode("utf-8")
            status = path.stat()
            modified = datetime.fromtimestamp(max(status.st_mtime, 10**6)).timetuple()[:6]
            yield Upload(name, status.st_size, modified, path.read_bytes)


def _read(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    with archive.open(entry) as file:
        return file.read(entry.file_size + 1)  # an entry may hold far more than it declares


def _name(entry: zipfile.ZipInfo) -> str:
    """macOS and Japanese Windows write names without saying which encoding they use."""
    name = entry.orig_filename
    if not entry.flag_bits & 0x800:
        for encoding in "cp932", "utf-8":  # the last that fits wins
            with suppress(UnicodeError):
                name = entry.orig_filename.encode("cp437").decode(encoding)
    return name.replace("\\", "/")
