"""One column's text, and the conventions by which it is read."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from treekit._names import listed
from treekit.tables.advice import Option
from treekit.tables.log import Log
from treekit.tables.spellings import MISSING, MISSING_NUMBER


@dataclass(frozen=True)
class Conventions:
    """How a file writes its values."""

    decimal: str = "."
    is_decimal_given: bool = False
    day_first: bool | None = None
    missing: frozenset[str] = MISSING
    missing_number: frozenset[str] = MISSING | MISSING_NUMBER


class Cells:
    """A column as its different `texts`, so that each is looked at once.

    `codes` holds each row's position in `texts`. The column's index must be its line numbers.
    """

    def __init__(self, column: pd.Series, log: Log) -> None:
        self.name, self.lines, self.log = column.name, column.index, log
        self.codes, texts = pd.factorize(column.to_numpy())
        stripped = np.fromiter(map(str.strip, texts), object, len(texts))
        self.texts = pd.Series(stripped, dtype=object, copy=False)

    def expand(self, values: pd.Series) -> pd.Series:
        """From a value for each of some texts to a value for each row."""
        by_code = values.reindex(self.texts.index).array
        return pd.Series(by_code.take(self.codes), index=self.lines, name=self.name, copy=False)

    def as_written(self) -> pd.Series:
        return self.expand(self.texts.infer_objects())

    def lines_with(self, texts: pd.Series) -> list[int]:
        return list(self.lines[np.isin(self.codes, texts.index)].tolist())

    def may_drop(self, odd: pd.Series, present: pd.Series, kind: str, is_measured: bool) -> bool:
        """Whether the texts that do not fit are few enough to be slips. Says so either way.

        Among numbers, a text with a digit in it, such as <5, is a value and never a slip.
        """
        if odd.empty:
            return True
        lines, total = self.lines_with(odd), np.bincount(self.codes)[present.index].sum()
        count, name, where = len(lines), self.name, self.log.at(lines)
        found = f"Column {name!r} holds {kind}, but has {listed(odd.unique(), limit=3)} on {where}"
        has_value = kind == "numbers" and odd.str.contains(r"\d").any()
        if count <= max(1, total / 20) and 2 * count < total and not has_value:
            self.log.doubt(
                f"{found}, which was read as missing.",
                "To keep the column as written, pass {}.",
                Option("text", [name]),
            )
            return True
        are_marks = odd.nunique() <= max(2, count / 3)  # codes such as tickets seldom repeat
        if 2 * count <= total and (is_measured or are_marks or count <= total / 10):
            self.log.doubt(
                f"{found}, so it stays text.",
                "If that stands for no value, name it in {}.",
                Option("missing"),
            )
        else:
            self.log.note(f"Column {name!r} mixes {kind} and words, so it stays text.")
        return False
