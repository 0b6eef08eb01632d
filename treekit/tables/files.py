"""Open a file within the limits, and turn its bytes into text."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
import puremagic
from charset_normalizer import from_bytes

from treekit.tables.advice import Option, Refusal
from treekit.tables.log import Log

MAX_BYTES, MAX_COLUMNS, MAX_CELLS = 200 * 2**20, 2000, 200_000_000
RESAVE = "Save the table as CSV or .xlsx."
ENCODE = "Name its encoding in {}, or save it as 'CSV UTF-8'.", Option("encoding")
UNPACKERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
# Only these of puremagic's answers count. It would take a header such as "BMI,age" for a picture.
OTHER_FORMATS = {
    "application/msword": "is an old .xls workbook, or has a password",
    "application/x-ole-storage": "is an old .xls workbook, or has a password",
    "application/x-gzip": "is compressed, but its name does not end in .gz",
    "application/pdf": "is a PDF",
}
# Each further candidate makes the guess worse for small files in these.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp932", "cp1252"]


def content_of(file: Path) -> bytes:
    if not file.is_file():
        problem = "is a folder" if file.is_dir() else "does not exist"
        raise FileNotFoundError(f"{file.absolute()} {problem}. Give the path of a table's file.")
    require_size(file.stat().st_size, file.name)
    try:
        content = file.read_bytes()
    except OSError as error:
        raise ValueError(
            f"{file.name} cannot be opened ({error.strerror}). Close any program that is using "
            "it, and check that you may read it."
        ) from error
    if unpack := UNPACKERS.get(file.suffix.lower()):
        try:
            content = unpack(io.BytesIO(content)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            raise ValueError(f"{file.name} cannot be unpacked: {error}.") from error
        require_size(len(content), f"{file.name}, unpacked,")
    with suppress(puremagic.PureError):  # it knows no such format
        if kind := OTHER_FORMATS.get(puremagic.from_string(content or b" ", mime=True)):
            raise ValueError(f"{file.name} {kind}. {RESAVE}")
    return content


def parquet_table(content: bytes, log: Log) -> pd.DataFrame:
    try:
        table = pd.read_parquet(io.BytesIO(content))
    except (ImportError, OSError, ValueError) as error:  # it needs pyarrow, and says so
        raise ValueError(f"{log.file} cannot be read as Parquet: {error}") from error
    table = table.reset_index(drop=not any(table.index.names))
    require_shape(len(table), table.shape[1], log)
    return table


def require_size(size: int, what: str) -> None:
    if size > MAX_BYTES:
        raise ValueError(
            f"{what} is over the limit of {MAX_BYTES // 2**20} MB. "
            "Save a sample of its rows, or read it with pandas."
        )


def require_shape(rows: int, columns: int, log: Log) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        size = f"{columns:,} columns" if columns > MAX_COLUMNS else f"{rows * columns:,} cells"
        raise ValueError(
            f"{log.file} has {size}, and the limits are {MAX_COLUMNS:,} columns and "
            f"{MAX_CELLS:,} cells. Save the part that you need, or read it with pandas."
        )


def text_of(content: bytes, encoding: str | None, log: Log) -> str:
    """The file's text, with every line ending in one line feed."""
    chosen = encoding or _guess_encoding(content, log)
    try:
        text = content.decode(chosen)
    except LookupError as error:
        raise ValueError(f"Unknown encoding {chosen!r}. Try 'utf-8' or 'cp932'.") from error
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise log.error(line, f"this is not {chosen} text.", *ENCODE) from error
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise log.error(line, "it has a zero byte, so the file is damaged or is not text.", RESAVE)
    # Files that were joined together have a byte order mark each.
    text = text.replace("\ufeff", "").removesuffix("\x1a")
    if re.match(r'\s*(\[\s*)?\{\s*"|\s*<(\?xml|!doctype|html|table)', text, re.IGNORECASE):
        raise ValueError(f"{log.file} is JSON, XML or a web page. {RESAVE}")
    if not encoding and not chosen.startswith("utf"):
        at = next(re.finditer(r"[^\0-\x7f]|$", text)).start()
        example = text[max(at - 8, text.rfind("\n", 0, at) + 1) : at + 12].split("\n")[0].strip()
        log.doubt(
            f"The encoding was taken to be {chosen}, which gives text such as {example!r}.",
            "Pass {} if that is right, and another encoding if it is garbled.",
            Option("encoding", chosen),
        )
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n") + "\n"


def _guess_encoding(content: bytes, log: Log) -> str:
    # In a short file the library can prefer CP932, yet text is hardly ever valid UTF-8 by chance.
    with suppress(UnicodeError):
        if "\0" not in content.decode():
            return "utf_8"
    # A table is not prose: its language and any mention of a "charset" would only mislead.
    found = from_bytes(
        content,
        cp_isolation=ENCODINGS,
        threshold=1,
        language_threshold=1,
        preemptive_behaviour=False,
    ).best()
    if found is None:
        problem = "is damaged, is in an encoding that must be named, or is not text"
        raise Refusal(f"{log.file} {problem}.", *ENCODE)
    return found.encoding
