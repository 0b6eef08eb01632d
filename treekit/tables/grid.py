"""Find where each row and cell of delimited text lies, and have pandas parse the chosen rows.

pandas pads a short row without a word, and does not say which line a row came from.
"""

import io
import os
import re
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from treekit.tables.log import Log

NEWLINE, QUOTE, ZERO = b'\n"0'
CHUNK = 2**20  # bytes; smaller pieces leave the threads waiting for one another
LARGE, THREADS = 5 * 2**20, min(os.cpu_count() or 1, 4)  # bytes, and threads to parse so many


class Grid:
    """The rows of `data`, counted from 0. `lines` numbers them as the reader's editor does."""

    def __init__(self, data: bytes, separator: str, first_line: int, log: Log) -> None:
        self.separator, self._mark = separator, separator.encode()
        if not (found := _scan(data, self._mark[0])):
            data = self._requoted(data, first_line, log)
            found = _scan(data, self._mark[0])
        assert found
        self._data, self._bytes = data, np.frombuffer(data, np.uint8)
        # Cell i lies between edges i and i + 1.
        self._edges, is_break, inner_breaks, zeros = found
        self._first = np.flatnonzero(is_break)  # each row's first cell
        self._starts = self._edges[self._first] + 1  # each row's first byte
        self.widths = np.diff(self._first)
        self.lines = first_line + np.arange(len(self.widths))
        if log.unit == "line" and len(inner_breaks):
            self.lines += np.searchsorted(inner_breaks, self._starts[:-1])

        cells = np.searchsorted(self._edges, zeros) - 1
        columns = cells - self._first[np.searchsorted(self._first, cells, "right") - 1]
        self.zero_padded = set(np.flatnonzero(np.bincount(columns)))  # may have cells such as 007

    def _requoted(self, data: bytes, first_line: int, log: Log) -> bytes:
        """Drop the spaces around quoted cells, and protect a quote that is part of the text."""

        def mend(cell: re.Match[bytes]) -> bytes:
            if cell[1]:
                return cell[1]
            if cell[0].lstrip().startswith(b'"') and cell[0].count(b'"') % 2:
                line = first_line + data.count(b"\n", 0, cell.start())
                raise log.error(line, "a quoted cell does not end properly. Check its quotes.")
            return b'"' + cell[0].replace(b'"', b'""') + b'"'

        other = b"[^" + re.escape(self._mark) + b"\n]"
        pattern = rb'(?<!%b)(?: *("(?:[^"]++|"")*+") *(?!%b)|%b*"%b*)' % ((other,) * 4)
        return re.sub(pattern, mend, data)

    def offset_of(self, line: int) -> int:
        """The byte at which `line` starts, or the end of the data."""
        return int(self._starts[np.searchsorted(self.lines, line)])

    def cell(self, row: int, column: int) -> str:
        if column >= self.widths[row]:
            return ""
        at = self._first[row] + column
        return _unquoted(self._data[self._edges[at] + 1 : self._edges[at + 1]])

    def row(self, row: int) -> list[str]:
        edges = self._edges[self._first[row] : self._first[row + 1] + 1].tolist()
        return [_unquoted(self._data[a + 1 : b]) for a, b in zip(edges, edges[1:], strict=False)]

    def lengths(self, rows: np.ndarray, column: int) -> np.ndarray:
        """For each of `rows`, the number of bytes written in `column`."""
        widths = self.widths[rows]
        at = self._first[rows] + np.minimum(column, widths - 1)
        return np.where(widths > column, self._edges[at + 1] - self._edges[at] - 1, 0)

    def blank_rows(self) -> list[int]:
        padding = self._mark + b' \t"\n'
        maybe = np.arange(len(self.widths))
        for offset in range(3):
            at = np.minimum(self._starts[maybe] + offset, self._starts[maybe + 1] - 1)
            maybe = maybe[np.isin(self._bytes[at], list(padding))]
        return [row for row in maybe.tolist() if not self._written(row).strip(padding)]

    def copies_of_first_row(self) -> list[int]:
        first = self._written(0)
        maybe = np.flatnonzero(np.diff(self._starts) == len(first))[1:]
        for offset in range(min(len(first), 4)):
            maybe = maybe[self._bytes[self._starts[maybe] + offset] == first[offset]]
        return [row for row in maybe.tolist() if self._written(row) == first]

    def _written(self, row: int) -> bytes:
        return self._data[self._starts[row] : self._starts[row + 1]]

    def parse(self, rows: np.ndarray, columns: list[int], **options: Any) -> pd.DataFrame:
        """What pandas makes of `rows`, with columns labelled by position.

        `options` name a column by its position as text, since pandas gives numbers two meanings.
        """
        width = max(self.widths[rows].max(), max(columns) + 1)
        is_even = rows[-1] - rows[0] == len(rows) - 1 and self.widths[rows].min() == width

        def read(part: np.ndarray) -> Any:
            if is_even:  # the usual case needs no copy
                source = io.BytesIO(self._data)
                source.seek(self._starts[part[0]])
            else:
                is_kept = np.zeros(len(self.widths), bool)
                is_kept[part] = True
                body = self._bytes[np.repeat(is_kept, np.diff(self._starts))]
                # A header as wide as the widest row stops pandas from making a column the index.
                source = io.BytesIO(b"\n".join([self._mark.join([b"name"] * width), body.data]))
            return pd.read_csv(
                source,
                sep=self.separator,
                header=None if is_even else 0,
                nrows=len(part),
                names=[str(column) for column in range(width)],
                usecols=columns,
                skip_blank_lines=False,
                keep_default_na=False,
                **options,
            )

        # pandas shares a large file among the cores, but only if it opens the file itself.
        count = min(THREADS, len(rows)) if is_even and len(self._data) >= LARGE else 1
        with warnings.catch_warnings(), ThreadPoolExecutor(count) as pool:
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # such a column is read again
            parts = list(pool.map(read, np.array_split(rows, count)))
        table: pd.DataFrame = pd.concat(parts, ignore_index=True)
        return table.rename(columns=int)


def _scan(data: bytes, separator: int) -> list[np.ndarray] | None:
    """Where cells end, which of those ends are line ends, where quoted cells hold a line end, and
    where a cell starts with a zero and a digit.

    Counting quotes tells what is inside them only if they enclose whole cells. If not, None.
    """
    starts, whole = range(0, len(data), CHUNK), np.frombuffer(data, np.uint8)
    has_quotes = b'"' in data
    quotes = [has_quotes and np.count_nonzero(whole[s : s + CHUNK] == QUOTE) for s in starts]
    *is_open, ends_open = (np.cumsum([0, *quotes]) % 2 == 1).tolist()
    with ThreadPoolExecutor(THREADS) as pool:
        chunks = list(pool.map(partial(_scan_chunk, data, separator), starts, is_open))
    if ends_open or not all(chunks):
        return None
    first = [np.array([-1]), np.array([True]), np.array([], int), np.array([], int)]
    kinds = zip(zip(first, *chunks, strict=True), [np.int32, bool, np.int32, np.int32], strict=True)
    return [np.concatenate(part, dtype=kind) for part, kind in kinds]


def _scan_chunk(data: bytes, separator: int, start: int, is_open: bool) -> list[np.ndarray]:
    """`_scan` for one chunk, which may begin inside quotes. Empty if a quote is out of place."""
    end = start + CHUNK
    piece = np.frombuffer(data, np.uint8)[max(start - 1, 0) : end + 1]  # with a byte on each side
    if start == 0 or end >= len(data):
        piece = np.pad(piece, (int(start == 0), int(end >= len(data))), constant_values=NEWLINE)
    is_mark = (piece == separator) | (piece == NEWLINE) | (piece == QUOTE)
    is_padded = is_mark[:-2] & (piece[1:-1] == ZERO) & (piece[2:] - ZERO < 10)
    at = np.flatnonzero(is_mark[1:-1])
    marks, inner = piece[1:].take(at), at[:0]
    if is_open or QUOTE in marks:
        is_quote = marks == QUOTE
        quotes = at[is_quote]
        opening, closing = quotes[is_open::2], quotes[not is_open :: 2]
        if not (is_mark[opening].all() and is_mark[closing + 2].all()):
            return []
        is_inside = np.logical_xor.accumulate(is_quote) ^ is_open
        inner = at[is_inside & (marks == NEWLINE)]
        outside = np.flatnonzero(~(is_inside | is_quote))
        at, marks = at[outside], marks[outside]
    ends, zeros = np.add(at, start, dtype=np.int32), np.flatnonzero(is_padded) + start
    return [ends, marks == NEWLINE, inner + start, zeros]


def _unquoted(cell: bytes) -> str:
    return (cell[1:-1].replace(b'""', b'"') if cell.startswith(b'"') else cell).decode().strip()
