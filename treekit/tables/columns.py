"""Name the columns, and read each as the kind of value that it holds."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from treekit._names import find_name, folded
from treekit.tables import layout, rows
from treekit.tables.cells import Cells, Conventions
from treekit.tables.grid import Grid
from treekit.tables.log import Log
from treekit.tables.numbers import guess_decimal
from treekit.tables.options import Options
from treekit.tables.values import interpreted, note_missing


def name_columns(
    grid: Grid, kept: np.ndarray, header: list[str], required: list[str], log: Log
) -> dict[int, str]:
    """A name for each position that has a name or a value."""
    spelling = {folded(name): name for name in required}
    given = layout.column_names(header, grid.lines[0], log)
    names = {}
    columns = range(max(len(given), grid.widths[kept].max()))
    nameless = [column for column in columns if column >= len(given) or not given[column]]
    cells = grid.cells(kept if nameless else kept[:0], nameless)
    for column in columns:
        if column not in cells:
            names[column] = spelling.get(folded(given[column]), given[column])
        elif any(map(str.strip, cells[column].to_numpy())):
            names[column] = f"column {column + 1}"
            while names[column] in given:
                names[column] += "_"
            if any(header):
                say = log.doubt if column else log.note  # pandas and R save row names like this
                say(f"A column has values but no name. It is called {names[column]!r}.")
    return names


def read_columns(
    grid: Grid, kept: np.ndarray, names: dict[int, str], options: Options, log: Log
) -> pd.DataFrame:
    """pandas reads the plainly written numbers, which is quick. The rest are read as text first."""
    as_text = list(names.values())
    if options.text is not True:
        as_text = [find_name(name, as_text, "column") for name in options.text or []]
    sample = rows.sample_of(grid, kept)
    cells = {
        column: [row[column] for row in sample if column < len(row)]
        for column, name in names.items()
        if name not in as_text
    }
    by_name = {names[column]: texts for column, texts in cells.items()}
    decimal = options.decimal or guess_decimal(by_name, grid.separator, log)
    rules = Conventions(decimal, options.decimal is not None, options.day_first)
    if options.missing is not None:
        markers = frozenset(["", *(marker.strip() for marker in options.missing)])
        rules = replace(rules, missing=markers, missing_number=markers)

    plain = [column for column, texts in cells.items() if _are_plain(texts, rules)]
    width = max(grid.widths[kept].max(), max(names) + 1)
    parsed = grid.parse(kept, width, plain, rules.decimal, rules.missing_number)
    if doubtful := _unsound(parsed[plain], grid, kept):
        parsed[doubtful] = grid.cells(kept, doubtful)

    columns = {}
    for column, name in names.items():
        values = parsed[column].rename(name)
        if name in as_text:
            values = Cells(values, log).as_written()
        elif column in plain and column not in doubtful:
            gaps = kept[values.isna().to_numpy()][:1000]
            note_missing(name, map(str.strip, grid.cells(gaps, [column])[column]), log)
        else:
            values = interpreted(values, rules, log)
        columns[name] = values
    return pd.DataFrame(columns, copy=False)


def _are_plain(texts: list[str], rules: Conventions) -> bool:
    number = re.compile(rf"[-+]?(?!0\d)\d{{0,19}}([{rules.decimal}]\d*)?([eE][-+]?\d+)?")
    return all(map(number.fullmatch, set(texts) - rules.missing_number))


def _unsound(parsed: pd.DataFrame, grid: Grid, rows: np.ndarray) -> list[Any]:
    """The columns that pandas did not read as numbers, or where it may have lost a digit."""
    is_exact = {c: v.dtype.kind in "if" and not (v.abs() >= 2**53).any() for c, v in parsed.items()}
    whole: list[Any] = [c for c in parsed if is_exact[c] and not (parsed[c][:1000] % 1).any()]
    # A column of whole numbers may hold a code such as 007.
    padded = grid.having(rf'0(?<![^\s"{grid.separator}]0)\d', rows if whole else rows[:0])
    cells = grid.cells(padded, whole)
    codes = [c for c in whole if re.search(r"\n *0\d", "\n".join(["", *cells[c].to_numpy()]))]
    return codes + [column for column, exact in is_exact.items() if not exact]
