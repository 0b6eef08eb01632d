"""Find where each row and cell of delimited text lies, and have pandas parse the chosen rows.

pandas pads a short row without a word, and does not say which line a row came from.
"""

import io
import re
import warnings
from typing import Any

import numpy as np
import pandas as pd

from helpers.tables.log import Log

NEWLINE, QUOTE, ZERO = b'\n"0'


class Grid:
    """The rows of `data`, counted from 0. `lines` numbers them as the reader's editor does."""

    def __init__(self, data: bytes, separator: str, first_line: int, log: Log) -> None:
        self.separator, self._mark = separator, separator.encode()
        self._bytes = np.frombuffer(data, np.uint8)
        quotes = np.flatnonzero(self._bytes == QUOTE) if b'"' in data else np.array([], int)
        if not self._are_regular(quotes):
            data = self._requoted(data, first_line, log)
            self._bytes = np.frombuffer(data, np.uint8)
            quotes = np.flatnonzero(self._bytes == QUOTE)
        self._data = data

        ends = np.flatnonzero((self._bytes == self._mark[0]) | (self._bytes == NEWLINE))
        is_break = self._bytes[ends] == NEWLINE
        lines = np.arange(is_break.sum())
        if len(quotes):
            is_outside = np.searchsorted(quotes, ends) % 2 == 0
            if log.unit == "line":
                lines = np.append(0, np.flatnonzero(is_outside[is_break]) + 1)
            ends, is_break = ends[is_outside], is_break[is_outside]
        self._edges = np.append(-1, ends)  # cell i lies between edges i and i + 1
        self._first = np.append(0, np.flatnonzero(is_break) + 1)  # each row's first cell
        self._starts = self._edges[self._first] + 1  # each row's first byte
        self.widths = np.diff(self._first)
        self.lines = first_line + lines[: len(self.widths)]

    def _are_regular(self, quotes: np.ndarray) -> bool:
        """Whether quotes only ever enclose whole cells, so that counting them tells what is in."""
        beside = np.append(self._bytes[quotes[::2] - 1], self._bytes[quotes[1::2] + 1])
        return len(quotes) % 2 == 0 and bool(np.isin(beside, [*self._mark, NEWLINE, QUOTE]).all())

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

    def has_bytes(self, rows: np.ndarray, column: int) -> np.ndarray:
        """For each of `rows`, whether anything at all is written in `column`."""
        at = self._first[rows] + np.minimum(column, self.widths[rows] - 1)
        return np.asarray(
            (self.widths[rows] > column) & (self._edges[at + 1] - self._edges[at] > 1)
        )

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

    def has_leading_zero(self, rows: np.ndarray, column: int) -> bool:
        at = self._edges[self._first[rows[self.widths[rows] > column]] + column] + 1
        at += self._bytes[at] == QUOTE
        following = self._bytes[at[self._bytes[at] == ZERO] + 1]
        return bool(((following >= ZERO) & (following <= ZERO + 9)).any())

    def parse(self, rows: np.ndarray, columns: list[int], **options: Any) -> pd.DataFrame:
        """What pandas makes of `rows`, with columns labelled by position."""
        if rows[-1] - rows[0] == len(rows) - 1:
            body = self._data[self._starts[rows[0]] : self._starts[rows[-1] + 1]]
        else:
            is_kept = np.zeros(len(self.widths), bool)
            is_kept[rows] = True
            body = self._bytes[np.repeat(is_kept, np.diff(self._starts))].tobytes()
        # A header as wide as the widest row stops pandas from taking a column for the index.
        width = max(self.widths[rows].max(), max(columns) + 1)
        header = self.separator.join(["name"] * width)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # such a column is read again
            table: pd.DataFrame = pd.read_csv(
                io.BytesIO(header.encode() + b"\n" + body),
                sep=self.separator,
                header=0,
                names=range(width),
                usecols=columns,
                skip_blank_lines=False,
                keep_default_na=False,
                **options,
            )
        return table


def _unquoted(cell: bytes) -> str:
    return (cell[1:-1].replace(b'""', b'"') if cell.startswith(b'"') else cell).decode().strip()
