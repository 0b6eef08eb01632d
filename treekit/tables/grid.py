"""Find the rows of delimited text, and have pandas parse the chosen ones.

pandas pads a short row without a word, and does not say which line a row came from.
"""

import csv
import io
import re
import warnings
from collections.abc import Iterable, Set
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from treekit.tables.log import Log


def split(texts: Iterable[str], separator: str, strict: bool = False) -> Any:
    """A `csv.reader` that takes cells of any length, and a space after each separator."""
    csv.field_size_limit(2**31 - 1)
    return csv.reader(texts, delimiter=separator, skipinitialspace=separator != " ", strict=strict)


class Grid:
    """The rows of `text`, counted from 0. `lines` numbers them as the reader's editor does."""

    def __init__(self, text: str, separator: str, first_line: int, log: Log) -> None:
        self.separator = separator
        try:
            self.texts, self.widths, starts = self._rows(text)
        except csv.Error:
            self.texts, self.widths, starts = self._rows(self._requoted(text, first_line, log))
        self.lines = first_line + (starts if log.unit == "line" else np.arange(len(starts)))

    def _rows(self, text: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each row as it is written, its number of cells, and the number of lines before it."""
        lines = np.array(text.split("\n")[:-1], object)
        widths = np.fromiter(map(len, split(lines, self.separator, strict=True)), int).clip(1)
        if len(widths) == len(lines):
            return lines, widths, np.arange(len(lines))
        reader = split(lines, self.separator)  # some quoted cells run over several lines
        ends = [reader.line_num for _ in reader]
        texts = ["\n".join(lines[start:end]) for start, end in pairwise([0, *ends])]
        return np.array(texts, object), widths, np.array([0, *ends[:-1]])

    def _requoted(self, text: str, first_line: int, log: Log) -> str:
        """Drop the spaces around quoted cells, and protect a quote that is part of the text."""

        def mend(cell: re.Match[str]) -> str:
            if cell[1]:
                return cell[1]
            if cell[0].lstrip().startswith('"') and cell[0].count('"') % 2:
                line = first_line + text.count("\n", 0, cell.start())
                raise log.error(line, "a quoted cell does not end properly. Check its quotes.")
            return '"' + cell[0].replace('"', '""') + '"'

        other = f"[^{re.escape(self.separator)}\n]"
        pattern = f'(?<!{other})(?: *("(?:[^"]++|"")*+") *(?!{other})|{other}*"{other}*)'
        return re.sub(pattern, mend, text)

    def row(self, row: int) -> list[str]:
        return [cell.strip() for cell in next(split([self.texts[row]], self.separator))] or [""]

    def cells(self, rows: np.ndarray, columns: list[int]) -> pd.DataFrame:
        """The text of `columns` in `rows`, labelled by line and position."""
        found = split(self.texts[rows], self.separator)
        flat = [row[column] if column < len(row) else "" for row in found for column in columns]
        table = np.array(flat, object).reshape(len(rows), len(columns))
        return pd.DataFrame(table, self.lines[rows], columns, dtype=object)

    def having(self, pattern: str, rows: np.ndarray) -> np.ndarray:
        """Those of `rows` in whose text `pattern` is found."""
        found = map(bool, map(re.compile(pattern).search, self.texts[rows]))
        return np.compress(np.fromiter(found, bool), rows)

    def parse(
        self, rows: np.ndarray, width: int, numbers: list[int], decimal: str, gaps: Set[str]
    ) -> pd.DataFrame:
        """Like `cells` for every column, but those in `numbers` are numbers if pandas can."""
        texts, lacking = self.texts[rows], width - self.widths[rows]
        for row in np.flatnonzero(lacking):
            texts[row] += self.separator * lacking[row]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # that column is read as text
            table: pd.DataFrame = pd.read_csv(
                io.BytesIO("\n".join(texts).encode()),
                sep=self.separator,
                skipinitialspace=self.separator != " ",
                names=range(width),
                skip_blank_lines=False,
                keep_default_na=False,
                dtype=dict.fromkeys(set(range(width)) - set(numbers), object),
                na_values=dict.fromkeys(list[Any](numbers), list(gaps)),
                decimal=decimal,
            )
        return table.set_axis(self.lines[rows])
