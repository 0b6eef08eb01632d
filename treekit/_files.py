"""Write files without losing what is there."""

from collections.abc import Mapping
from pathlib import Path

from boltons.fileutils import atomic_save


def write_whole(path: Path, content: bytes) -> None:
    """An interruption leaves the old file or the new one, never a part of either."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_save(str(path), part_file=f".{path.name}.new", overwrite_part=True) as draft:
        draft.write(content)


def write_new(files: Mapping[Path, bytes], advice: str) -> None:
    """Write them all, or none if any would replace something different."""
    for path, content in files.items():
        if path.exists() and (path.is_dir() or path.read_bytes() != content):
            raise ValueError(f"{path} already exists and differs, so nothing was written. {advice}")
    for path, content in files.items():
        if not path.exists():
            write_whole(path, content)
