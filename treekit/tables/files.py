"""Open a file within the limits, and turn its bytes into text."""

import codecs
import re
from pathlib import Path

from treekit.tables.log import Log

MAX_BYTES, MAX_COLUMNS, MAX_CELLS = 200 * 2**20, 2000, 200_000_000
RESAVE = "Save the table as CSV or .xlsx."
OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "is an old .xls workbook, or has a password",
    b"\x1f\x8b": "is compressed",
    b"PAR1": "is a Parquet file",
    b"%PDF": "is a PDF",
}
MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# What Western text seldom holds: a long run without ASCII, UTF-8 read a byte at a time, or a
# symbol inside a word.
NOT_WESTERN = re.compile(r"[^\0-\x7f]{4}|[ÃÂ][\xa0-\xbf]|[a-z][ŽŠŸƒ†‡ˆ‰]|[£¥¦¨¯³¸¹¼½¾][a-z]{2}")
# Full-width characters, or half-width kana, which never come singly.
JAPANESE = r"[\xa1-\u9fff\uf900-\uff60\uffe0-\uffe5]+|[\uff65-\uff9f]{2,}"


def content_of(file: Path) -> bytes:
    if not file.is_file():
        problem = "is a folder" if file.is_dir() else "does not exist"
        raise FileNotFoundError(
            f"{file.absolute()} {problem}. Give the path of a CSV, TSV or .xlsx file."
        )
    require_size(file.stat().st_size, file.name)
    try:
        content = file.read_bytes()
    except OSError as error:
        raise ValueError(
            f"{file.name} cannot be opened ({error.strerror}). Close any program that is using "
            "it, and check that you may read it."
        ) from error
    for start, problem in OTHER_FORMATS.items():
        if content.startswith(start):
            raise ValueError(f"{file.name} {problem}. {RESAVE}")
    return content


def require_size(size: int, what: str) -> None:
    if size > MAX_BYTES:
        raise ValueError(
            f"{what} holds {size / 2**20:,.0f} MB, and the limit is {MAX_BYTES // 2**20} MB. "
            "Save a sample of its rows, or read it with pandas."
        )


def require_shape(rows: int, columns: int, log: Log) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        size = f"{columns:,} columns" if columns > MAX_COLUMNS else f"{rows * columns:,} cells"
        raise ValueError(
            f"{log.file} has {size}, and the limits are {MAX_COLUMNS:,} columns and "
            f"{MAX_CELLS:,} cells. Save the part that you need, or read it with pandas."
        )


def as_utf8(content: bytes, encoding: str | None, log: Log) -> bytes:
    """The file's text in UTF-8, with every line ending in one line feed."""
    chosen = encoding or _guess_encoding(content, log)
    try:
        if chosen != "utf-8" or encoding:  # a guess of UTF-8 has been checked
            content = content.decode(chosen).encode()
    except LookupError as error:
        raise ValueError(f"Unknown encoding {chosen!r}. Try 'utf-8' or 'cp932'.") from error
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        problem = f"this is not {chosen} text. Pass another encoding, or save it as 'CSV UTF-8'."
        raise log.error(line, problem) from error
    content = content.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a")
    if b"\0" in content or _is_binary(content):
        raise ValueError(f"{log.file} is a binary file, not a table of text. {RESAVE}")
    if re.match(rb'\s*(\[\s*)?\{\s*"|\s*<(\?xml|!doctype|html|table)', content, re.IGNORECASE):
        raise ValueError(f"{log.file} is JSON, XML or a web page. {RESAVE}")
    if b"\r" in content:
        bare = content.replace(b"\r", b"")  # much quicker, where it comes to the same
        is_windows = len(content) - len(bare) == content.count(b"\r\n")
        content = bare if is_windows else content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return content if content.endswith(b"\n") else content + b"\n"


def _is_binary(content: bytes) -> bool:
    start = content[:4096]
    return len(re.findall(rb"[\0-\x08\x0e-\x1b]", start)) > len(start) / 50


def _guess_encoding(content: bytes, log: Log) -> str:
    for mark, encoding in MARKS.items():
        if content.startswith(mark):
            log.note(f"The encoding is {encoding}, as the file's first bytes declare.")
            return encoding
    if b"\0" in content[:4096]:  # ASCII in UTF-16 has a zero in every other byte
        even, odd = content[:4096:2].count(0), content[1:4096:2].count(0)
        if b"\0\0\0" not in content[:4096] and max(even, odd) > 10 * min(even, odd) + 3:
            encoding = "utf-16-be" if even > odd else "utf-16-le"
            log.note(f"The encoding was taken to be {encoding}.")
            return encoding
    if content.isascii() or _decoded(content, "utf-8") or _is_binary(content):
        return "utf-8"  # a binary file is refused next

    # A detector needs more than a few names to go on, so the two usual cases are tried first.
    japanese = _decoded(content, "cp932")
    if japanese and _is_japanese(_telling_part(japanese)):
        if _decoded(content, "euc_jp"):  # its kanji are also valid as half-width kana
            log.doubt("The encoding is unclear. If cp932 garbles it, pass encoding='euc_jp'.")
        else:
            log.note("The encoding was taken to be cp932 (Japanese Windows).")
        return "cp932"
    western = _decoded(content, "cp1252")
    if western and not NOT_WESTERN.search(_telling_part(western)):
        log.note("The encoding was taken to be cp1252 (Western Windows).")
        return "cp1252"

    from charset_normalizer import from_bytes

    match = from_bytes(content).best()
    if match is None and not western:
        raise ValueError(
            f"{log.file} is binary, or in an unknown encoding. Pass encoding=, or save it as "
            "'CSV UTF-8'."
        )
    encoding = match.encoding if match else "cp1252"
    example = _telling_part(_decoded(content, encoding))[:30].split("\n")[0]
    log.doubt(
        f"The encoding is unclear. As {encoding}, the file has text such as {example!r}. "
        "If that is garbled, pass encoding=."
    )
    return encoding


def _decoded(content: bytes, encoding: str) -> str:
    try:
        return content.decode(encoding)
    except UnicodeDecodeError:
        return ""


def _telling_part(text: str) -> str:
    """The text around the first character that is not ASCII, and a good deal after it."""
    first = re.search(r"[^\0-\x7f]", text)
    start = first.start() if first else 0
    line_start = text.rfind("\n", 0, start) + 1
    return text[max(line_start, start - 10) : start + 100_000]


def _is_japanese(text: str) -> bool:
    """Western text read as Japanese has a stray character inside each accented word."""
    runs = re.findall(r"([a-z]?)([^\0-\x7f]+)(?=([a-z]?))", text)
    votes = [
        bool(re.fullmatch(JAPANESE, run)) and (len(run) > 2 or not (before or after))
        for before, run, after in runs
    ]
    return 2 * sum(votes) >= len(votes)
