"""The files in a folder or a zip. They are only ever read, and a zip is never unpacked."""

import lzma
import os
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from treebook.classroom.platforms.senders import BLACKBOARD_ATTEMPT, MOODLE

MOST_UNPACKED, LARGEST_FILE = 2000 * 10**6, 50 * 10**6  # bytes
LITTER = re.compile(
    r"(^|/)(__MACOSX/|\.ipynb_checkpoints/|\.git/|\._[^/]*$|(\.DS_Store|Thumbs\.db|desktop\.ini)$)"
    rf"|{BLACKBOARD_ATTEMPT}\.txt$"  # a receipt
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

    @property
    def seconds(self) -> float:
        """Its date as one number. A zip may state a month or a day of 0."""
        year, month, days, hours, minutes, seconds = self.modified
        since = timedelta(days=days, hours=hours, minutes=minutes, seconds=seconds)
        return (datetime(year, min(max(month, 1), 12), 1, tzinfo=UTC) + since).timestamp()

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
        yield [_on_disk(source.absolute(), source.absolute().parent)]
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
            Upload(name, entry.file_size, entry.date_time, partial(_read, archive, entry))
            for name, entry in zip(_names(archive.infolist()), archive.infolist(), strict=True)
        )


def _wanted(uploads: Iterator[Upload]) -> list[Upload]:
    kept = (u for u in uploads if not u.name.endswith("/") and not LITTER.search(u.name))
    return sorted(kept, key=lambda upload: upload.name)


def _in_folder(folder: Path, ignore: list[Path]) -> Iterator[Upload]:
    ignore = [path for path in ignore if not folder.is_relative_to(path)]
    for path in folder.rglob("*"):
        if path.is_file() and not any(map(path.is_relative_to, ignore)):
            yield _on_disk(path, folder)


def _on_disk(path: Path, folder: Path) -> Upload:
    if MOODLE.match(folder.name):  # one student's folder, whose name alone says who uploaded it
        folder = folder.parent
    name = os.fsencode(path.relative_to(folder).as_posix()).decode("utf-8", "replace")
    status = path.stat()
    modified = datetime.fromtimestamp(max(status.st_mtime, 10**6)).timetuple()[:6]
    return Upload(unicodedata.normalize("NFC", name), status.st_size, modified, path.read_bytes)


def _read(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    with archive.open(entry) as file:
        return file.read(entry.file_size + 1)  # an entry may hold far more than it declares


def _names(entries: list[zipfile.ZipInfo]) -> list[str]:
    """macOS and Windows write names without saying which encoding they use."""
    unstated = {
        entry: entry.orig_filename.encode("cp437")
        for entry in entries
        if not entry.flag_bits & 0x800
    }
    # Müller's bytes are also valid as Japanese. Japanese read as Western has odd signs and case.
    text = b"/".join(unstated.values()).decode("cp850")
    words = [word for word in re.split(r"[ -@\[-`{-~]+", text) if not word.isascii()]
    fits = [word.isalpha() and (word[1:].islower() or word.isupper()) for word in words]
    encodings = ["cp850"] if 3 * sum(fits) > 2 * len(fits) else ["cp850", "cp932"]
    names = []
    for entry in entries:
        name = entry.orig_filename
        for encoding in [*encodings, "utf-8"] if entry in unstated else []:
            with suppress(UnicodeError):  # the last that fits wins
                name = unstated[entry].decode(encoding)
        names.append(unicodedata.normalize("NFC", name).replace("\\", "/"))
    return names
