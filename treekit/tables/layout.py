"""Guess the separator and the header from the first lines of a file."""

import io
import re
from collections import Counter
from collections.abc import Sequence
from itertools import permutations

from treekit._names import folded, listed
from treekit.tables.advice import MissingColumn, Option
from treekit.tables.grid import split
from treekit.tables.log import Log
from treekit.tables.options import Options
from treekit.tables.spellings import are_years, is_missing, is_value

SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}  # a tie goes left
NO_SEPARATOR = "\x1f"  # for a file of one column
HEAD_ROWS, HEAD_LETTERS = 300, 1_000_000

Rows = dict[int, list[str]]  # by line number


def head_of(text: str, separator: str, log: Log) -> Rows:
    """The first rows that are not blank."""
    reader = split(io.StringIO(text[: text.find("\n", HEAD_LETTERS) + 1 or None]), separator)
    head, line = {}, 1
    for row in reader:
        if any(cells := [cell.strip() for cell in row]):
            head[line] = cells
        if len(head) == HEAD_ROWS:
            break
        line = reader.line_num + 1 if log.unit == "line" else line + 1
    return head


def guess_separator(text: str, options: Options, log: Log) -> str:
    """The separator that gives the most rows of one width, from the header on."""
    heads, scores, start = {}, {}, options.header_line or 1
    for separator in [*SEPARATORS, NO_SEPARATOR]:
        head = {n: row for n, row in head_of(text, separator, log).items() if n >= start}
        named = _line_naming(options.required, head)
        heads[separator] = rows = {n: row for n, row in head.items() if n >= (named or 0)}
        score = 0 if separator == NO_SEPARATOR else _evenness(rows, separator, bool(named))
        scores[separator] = bool(named), score
    _refuse_two_separators(heads, log)
    if (best := max(scores, key=lambda separator: scores[separator])) != NO_SEPARATOR:
        log.note(f"Cells were taken to be separated by {SEPARATORS[best]}.")
        return best
    problem = "The table was read as one column."
    remedy = "If it has more, pass {}.", Option("separator")
    is_spaced = 2 * sum(any(map(is_value, row[0].split()[1:])) for row in rows.values()) > len(rows)
    words = [line for line, row in rows.items() if not is_value(row[0])]
    divided = [n for n in words if any(extent(head.get(n, [])) > 1 for head in heads.values())]
    if divided:
        log.doubt(f"There seem to be several cells on {log.at(divided)}. {problem}", *remedy)
    elif is_spaced and not options.required:
        log.doubt(problem, *remedy)
    else:
        log.note(problem)
    return best


def _refuse_two_separators(heads: dict[str, Rows], log: Log) -> None:
    """A spreadsheet that opens a file by the wrong separator pads each line with its own."""
    for outer, inner in permutations(SEPARATORS, 2):
        widths = [{len(row) for row in heads[mark].values()} for mark in (outer, inner)]
        is_even = all(len(found) == 1 and found != {1} for found in widths)
        if is_even and len(heads[outer]) > 1 and extent(next(iter(heads[outer].values()))) == 1:
            raise ValueError(
                f"{log.file} has two separators: its cells are divided by {SEPARATORS[inner]}, and "
                f"its lines are padded with {SEPARATORS[outer]}. A spreadsheet does that when it "
                "opens a file by the wrong separator and saves it again. Use the original file."
            )


def _evenness(rows: Rows, separator: str, starts_with_header: bool) -> float:
    """Above zero if these rows are better read as a table than as one column."""
    widths = [len(row) for row in rows.values()]
    wide = Counter(width for width in widths if width > 1)
    if not wide or (widths[0] == 1 if starts_with_header else wide.total() == 1 < len(rows)):
        return -1
    # Under a header of one name, 7,25 is one number.
    under = [separator.join(row) for row in rows.values()][1:]
    if widths[0] == 1 and all(re.fullmatch(r"-?\d+(,\d+)?", line) for line in under):
        return -1
    table = widths[widths.index(wide.most_common(1)[0][0]) :]
    return sum(1 if width == table[0] else -1 if width == 1 else 0.4 for width in table) + 0.1


def guess_header(head: Rows, required: Sequence[str], log: Log) -> tuple[int, bool]:
    """The line on which the table starts, and whether that line names the columns."""
    if named := _line_naming(required, head):
        return named, True
    body = list(head.values())[len(head) // 2 :]
    filled = Counter(column for row in body for column, cell in enumerate(row) if cell)
    used = {column for column, count in filled.items() if count > len(body) / 2}
    typed = value_columns(body)

    def covers(row: list[str]) -> bool:
        present = used & {column for column, cell in enumerate(row) if cell}
        return 2 * len(present) > len(used) or (present == used - {0} and len(row) > 1)

    lines = [line for line, row in head.items() if covers(row)] or list(head)
    start = lines[0]
    for line in lines[1:-1][:20]:  # a title can be as wide as the table, so look further down
        above, row = head[start], head[line]
        if any(_are_values(row, typed)) and not any(_are_values(above, typed)):
            break  # the data has begun
        is_fuller = _filled(row) > _filled(above) and _filled(row) >= len(used)
        is_apart, is_comment = line - 1 not in head, above[0].startswith(("#", "//"))
        if typed:  # the header has words where the columns have numbers
            has_names = bool(_are_values(row, typed)) and not any(_are_values(row, typed))
            is_better = has_names and (is_fuller or is_apart or is_comment or len(used) == 1)
        elif len(used) == 1:
            is_better = is_apart and line + 1 in head and line == lines[1]
        else:
            is_better = is_fuller and extent(row) > extent(above)
        if not is_better and not typed:
            break
        if is_better:
            is_clear = (is_apart and is_fuller) or (typed and (is_comment or len(used) == 1))
            if not is_clear:
                log.doubt(
                    f"{log.at([start]).capitalize()} was taken for a title, and {log.at([line])} "
                    "for the header.",
                    "If that is wrong, pass {}.",
                    Option("header_line"),
                )
            start = line
    below = [row for line, row in head.items() if line > start]
    return start, _is_header(start, head[start], below, log)


def report_above(head: Rows, start: int, is_guess: bool, log: Log) -> None:
    """Say what was left out above the table. A row as wide as the table may belong to it."""
    if above := [line for line in head if line < start]:
        left = f"The table starts on {log.at([start])}. The text on {log.at(above)} was left out."
        row = head.get(start - 1, [])
        if is_guess and _filled(row) > 1 and len(row) >= len(head[start]) and row[0][:1] != "#":
            remedy = f"If {log.at([start - 1])} is a header, pass {{}}."
            log.doubt(left, remedy, Option("header_line", start - 1))
        else:
            log.note(left)


def _are_values(row: list[str], columns: list[int]) -> list[bool]:
    return [is_value(row[c]) for c in columns if c < len(row) and not is_missing(row[c])]


def _is_header(line: int, names: list[str], below: list[list[str]], log: Log) -> bool:
    where = log.at([line]).capitalize()
    cells = [names[c] for c in value_columns(below) if c < len(names) and not is_missing(names[c])]
    if cells and 2 * sum(map(is_value, cells)) > len(cells):
        if not (are_years(cells) or cells[:3] == ["0", "1", "2"]):
            log.doubt(
                f"{where} looks like data, so the table was taken to have no header.",
                "If it names the columns, pass {}.",
                Option("header_line", line),
            )
            return False
    elif not any(_is_like(name, column, below) for column, name in enumerate(names)) or cells:
        return True
    log.doubt(
        f"{where} was taken for the header, but it may be data.",
        "If the table has no header, pass {}.",
        Option("header_line", False),
    )
    return True


def _is_like(name: str, column: int, below: list[list[str]]) -> bool:
    """Whether `name` comes again in its column, or is a code of the same form as those under it."""
    cells = [row[column] for row in below if column < len(row) and row[column]]
    forms = {re.sub(r"\d", "0", cell) for cell in [name, *cells]}
    return name in cells or (bool(cells) and len(forms) == 1)


def value_columns(rows: list[list[str]]) -> list[int]:
    """The columns that mostly hold numbers or dates."""
    balance: Counter[int] = Counter()
    for row in rows[:: len(rows) // 30 + 1]:
        for column, cell in enumerate(row):
            if not is_missing(cell):
                balance[column] += 1 if is_value(cell) else -1
    return sorted(column for column, votes in balance.items() if votes > 0)


def column_names(header: list[str], line: int, log: Log) -> list[str]:
    """The header's names, with a number added to any that repeats. A blank stays blank."""
    names: list[str] = []
    for name in (re.sub(r"(?<!\s)\s*\n\s*", " ", name) for name in header):
        new, count = name, 1
        while new and (new in names or (count > 1 and new in header)):
            count += 1
            new = f"{name} ({count})"
        if new != name:
            log.doubt(f"On {log.at([line])}, two columns are named {name!r}. One is now {new!r}.")
        names.append(new)
    return names


def require_columns(required: Sequence[str], header: list[str], line: int, log: Log) -> None:
    for name in required:
        count = sum(folded(cell) == folded(name) for cell in header)
        if count > 1:
            raise log.error(line, f"two columns are named {name!r}. Rename or remove one.")
        if not count:
            found = listed([cell for cell in header if cell], limit=15)
            raise MissingColumn(
                f"{log.file} has no {name!r} column. Its header must name one, but "
                f"{log.at([line])} has {found}."
            )


def extent(row: list[str]) -> int:
    """The width of a row without its trailing empty cells."""
    return max((column + 1 for column, cell in enumerate(row) if cell), default=0)


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _line_naming(required: Sequence[str], head: Rows) -> int | None:
    wanted = set(map(folded, required))
    return next((n for n, row in head.items() if wanted and wanted <= set(map(folded, row))), None)
