"""Name the columns, and read each as the kind of value that it holds."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from helpers._checks import find_name, folded
from helpers.tables import layout, rows
from helpers.tables.grid import Grid
from helpers.tables.log import Log
from helpers.tables.options import Options
from helpers.tables.values import Column, Conventions, guess_decimal, note_missing


def name_columns(
    grid: Grid, kept: np.ndarray, header: list[str], required: list[str], log: Log
) -> dict[int, str]:
    """A name for each position that has a name or a value."""
    spelling = {folded(name): name for name in required}
    given = layout.column_names(header, grid.lines[0], log)
    names = {}
    for column in range(max(len(given), grid.widths[kept].max())):
        if column < len(given) and given[column]:
            names[column] = spelling.get(folded(given[column]), given[column])
        elif any(grid.cell(row, column) for row in kept[grid.has_bytes(kept, column)]):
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
    """pandas reads the plain numbers, which is quick. Every other column is read as text first."""
    as_written = list(names.values())
    if options.text is not True:
        as_written = [find_name(name, as_written, "column") for name in options.text or []]
    sample = rows.sample_of(grid, kept)
    cells = {
        column: [row[column] for row in sample if column < len(row)]
        for column, name in names.items()
        if name not in as_written
    }
    rules = Conventions(".", options.decimal is not None, options.day_first)
    if options.missing is not None:
        markers = frozenset(["", *(marker.strip() for marker in options.missing)])
        rules = replace(rules, missing=markers, missing_number=markers)
    by_name = {names[column]: texts for column, texts in cells.items()}
    rules = replace(rules, decimal=options.decimal or guess_decimal(by_name, grid.separator, log))

    is_plain = re.compile(rf"[-+]?(?!0\d)\d*[{rules.decimal}]?\d*([eE][-+]?\d+)?", re.ASCII)
    numeric = [
        column
        for column, texts in cells.items()
        if all(text in rules.missing_number or is_plain.fullmatch(text) for text in texts)
    ]
    parsed = grid.parse(
        kept,
        list(names),
        dtype={column: object for column in names if column not in numeric},
        na_values={column: list(rules.missing_number) for column in numeric},
        decimal=rules.decimal,
    )
    doubtful = [c for c in numeric if not _is_sound(parsed[c], grid, kept, c)]
    if doubtful:
        parsed[doubtful] = grid.parse(kept, doubtful, dtype=object, na_filter=False)
    parsed.index = pd.Index(grid.lines[kept])

    columns = {}
    for column, name in names.items():
        values = parsed[column].rename(name)
        if name in as_written:
            values = Column(values, log).as_written()
        elif column in numeric and column not in doubtful:
            gaps = kept[values.isna().to_numpy()]
            gaps = gaps[grid.has_bytes(gaps, column)]
            note_missing(name, (grid.cell(row, column) for row in gaps[:1000]), log)
        else:
            values = Column(values, log).interpreted(rules)
        columns[name] = values
    return pd.DataFrame(columns, copy=False)


def _is_sound(values: pd.Series, grid: Grid, kept: np.ndarray, column: int) -> bool:
    """Whether pandas read a column as finite numbers, and lost no digit of a code."""
    if values.dtype.kind not in "if":
        return False
    numbers = values.to_numpy()
    if (np.abs(numbers) >= 2**53).any():
        return False
    return bool((numbers[:1000] % 1 > 0).any()) or not grid.has_leading_zero(kept, column)
