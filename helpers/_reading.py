"""Read a delimited text file into cells of text, without interpreting any of them."""

import codecs
import csv
import io
from pathlib import Path

import pandas as pd


def read_cells(file: Path) -> pd.DataFrame:
    """Every cell as stripped text, with lower-case column names and line numbers as the index."""
    text = _decode(file).replace("\r\n", "\n").replace("\r", "\n")
    first_line = text.lstrip().partition("\n")[0]
    separator = max(",;\t", key=first_line.count)
    # pandas pads a short row without a word, which would turn a damaged line into missing values.
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    rows, line = {}, 1
    try:
        for row in reader:
            rows[line] = [cell.strip() for cell in row]
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"{file.name}, line {line}: {error}. Check its quotes.") from error
    rows = {line: row for line, row in rows.items() if any(row)}
    if len(rows) < 2:
        raise ValueError(f"{file.name} has no rows of data.")

    header_line = min(rows)
    header = [name.lower() for name in rows.pop(header_line)]
    while not header[-1]:
        header.pop()
    for name in header:
        if name and header.count(name) > 1:
            raise ValueError(f"{file.name}, line {header_line}: two columns are named {name!r}.")
    for line, row in rows.items():
        if len(row) < len(header) or any(row[len(header) :]):
            raise ValueError(
                f"{file.name}, line {line}: {len(row)} cells, but the header on line "
                f"{header_line} has {len(header)}. Mend the row, or remove lines above the header."
            )
    cells = [row[: len(header)] for row in rows.values()]
    return pd.DataFrame(cells, index=list(rows), columns=header)


def _decode(file: Path) -> str:
    if not file.is_file():
        raise FileNotFoundError(f"There is no file at {file}. Give the path of a CSV file.")
    content = file.read_bytes()
    is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    advice = f"{file.name} is not UTF-8 or UTF-16 text. Save it as 'CSV UTF-8'."
    try:
        text = content.decode("utf-16" if is_utf16 else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise ValueError(advice) from error
    if "\0" in text:
        raise ValueError(advice)
    return text
