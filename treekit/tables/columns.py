"""Name the columns, and read each as the kind of value that it holds."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from treekit._names import find_name, folded
from treekit.tables import layout, rows
from treekit.tables.cells import Conventions
from treekit.tables.grid import Grid
from treekit.tables.log import Log
from treekit.tables.numbers import guess_decimal
from treekit.tables.options import Options
from treekit.tables.values import as_written, interpreted, note_missing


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
        elif any(grid.cell(row, column) for row in kept[grid.lengths(kept, column) > 0]):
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
    """pandas reads the plainly written columns, which is quick. The rest are read as text first."""
    as_text = list(names.values())
    if options.text is not True:
        as_text = [find_name(name, as_text, "column") for name in options.text or []]
    sample = rows.sample_of(grid, kept)
    cells = {
        column: [row[column] for row in sample if column < len(row)]
        for column, name in names.items()
        if name not in as_text
    }
    rules = Conventions(".", options.decimal is not None, options.day_first)
    if options.missing is not None:
        markers = frozenset(["", *(marker.strip() for marker in options.missing)])
        rules = replace(rules, missing=markers, missing_number=markers)
    by_name = {names[column]: texts for column, texts in cells.items()}
    rules = replace(rules, decimal=options.decimal or guess_decimal(by_name, grid.separator, log))

    kinds = {column: _plain_kind(texts, rules) for column, texts in cells.items()}
    plain = {column: kind for column, kind in kinds.items() if kind}
    parsed = grid.parse(
        kept,
        list(names),
        dtype={str(column): object for column in names if column not in plain},
        na_values={str(column): list(rules.missing_number) for column in plain},
        decimal=rules.decimal,
        parse_dates=[str(column) for column, kind in plain.items() if kind == "M"],
        date_format="ISO8601",
    )
    doubtful = [c for c, kind in plain.items() if not _is_sound(parsed[c], kind, grid, kept, c)]
    if doubtful:
        parsed[doubtful] = grid.parse(kept, doubtful, dtype=object, na_filter=False)
    parsed.index = pd.Index(grid.lines[kept])

    columns = {}
    for column, name in names.items():
        values = parsed[column].rename(name)
        if name in as_text:
            values = as_written(values, log)
        elif column in plain and column not in doubtful:
            gaps = kept[values.isna().to_numpy()]
            gaps = gaps[grid.lengths(gaps, column) > 0]
            note_missing(name, (grid.cell(row, column) for row in gaps[:1000]), log)
            values = values.dt.as_unit("us") if plain[column] == "M" else values
        else:
            values = interpreted(values, rules, log)
        columns[name] = values
    return pd.DataFrame(columns, copy=False)


def _plain_kind(texts: list[str], rules: Conventions) -> str:
    """The `dtype.kind`s that pandas should give a column with these texts, or "" if it cannot."""
    forms = {
        "if": rf"[-+]?(?!0\d)\d*[{rules.decimal}]?\d*([eE][-+]?\d+)?",
        "b": "True|TRUE|true|False|FALSE|false",
        "M": r"\d{4}-\d\d-\d\d([ T][\d:.]+)?",
    }
    present = set(texts) - rules.missing_number
    fitting = (k for k, form in forms.items() if all(map(re.compile(form).fullmatch, present)))
    return next(fitting, "")


def _is_sound(values: pd.Series, kind: str, grid: Grid, kept: np.ndarray, column: int) -> bool:
    """Whether pandas read the whole column as that kind, and lost or invented nothing."""
    if values.dtype.kind not in kind or isinstance(values.dtype, pd.DatetimeTZDtype):
        return False
    if kind == "M":  # pandas would also take a bare year
        return bool((grid.lengths(kept[values.notna().to_numpy()], column) >= 10).all())
    numbers = values.to_numpy()
    if (np.abs(numbers) >= 2**53).any():
        return False
    return column not in grid.zero_padded or bool((numbers[:1000] % 1 > 0).any())
