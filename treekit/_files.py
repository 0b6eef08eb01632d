"""Write files without losing what is there."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from boltons.fileutils import atomic_save


@contextmanager
def _undone_on_failure(files: Iterable[Path]) -> Iterator[None]:
    """If the block fails, remove those of these files, and of their folders, that are new."""
    new = {path for file in files for path in (file, *file.parents) if not path.exists()}
    try:
        yield
    except BaseException:
        for path in sorted(new, reverse=True):  # a folder sorts before what it holds
            with suppress(OSError):
                path.rmdir() if path.is_dir() else path.unlink()
        raise


def write_whole(path: Path, content: bytes) -> None:
    """An interruption leaves the old file or the new one, and nothing half made."""
    draft = path.with_name(f".{path.name}.new")
    with _undone_on_failure([draft]):
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_save(str(path), part_file=draft.name, overwrite_part=True) as file:
            file.write(content)


def write_new(files: Mapping[Path, bytes], advice: str = "") -> None:
    """Write them all, or none if any would replace something different or cannot be written."""
    for path, content in files.items():
        if path.exists() and (path.is_dir() or path.read_bytes() != content):
            raise ValueError(f"{path} already exists and differs, so nothing was written. {advice}")
    with _undone_on_failure(files):
        for path, content in files.items():
            if not path.exists():
                write_whole(path, content)
