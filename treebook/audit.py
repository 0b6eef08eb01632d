"""`treebook audit`: read a file, audit it, and save the report."""

import argparse
import json
import warnings
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from textwrap import fill
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from treekit.tables import Option

AUDIT = (
    *("features", "without", "holding", "groups", "time", "numeric", "max_rows", "random_state"),
    *("same_groups", "same_period", "known", "real"),
)
READING = (
    *("sheet", "encoding", "separator", "decimal", "day_first"),
    *("header_line", "skip_lines", "missing", "text"),
)


def add_command(commands: Any, path: Callable[[str], Path]) -> None:
    command = commands.add_parser(
        "audit",
        help="report which columns of a table predict another",
        description="Judge each column of a table on held-out rows, and save a page to pass on.",
        argument_default=argparse.SUPPRESS,
    )
    add, yes_or_no = command.add_argument, argparse.BooleanOptionalAction
    add("file", type=path, metavar="FILE", help="a CSV, TSV, .xlsx or Parquet file")
    add("--target", required=True, metavar="NAME", help="the column to predict")
    add("--out", type=path, metavar="PAGE", help="default: FILE-report.html, in this folder")
    add("--features", nargs="+", metavar="NAME", help="the columns to judge (default: the rest)")
    names: dict[str, Any] = {"nargs": "+", "action": "extend", "metavar": "NAME"}
    add("--without", **names, help="columns to leave out")
    add("--holding", **names, help="columns to hold equal, which gives each finding a size")
    add("--groups", metavar="NAME", help="hold out together the rows that share this column")
    add("--time", metavar="NAME", help="judge later rows by earlier ones, in this column's order")
    add("--numeric", action=yes_or_no, help="the target is an amount (default: guessed)")
    add(
        "--model",
        help="a class such as lightgbm.LGBMClassifier, or a model that joblib or pickle saved. "
        "Such a file can run any code, so give only your own",
    )
    add("--max-rows", type=int, metavar="N", help="sample a longer table (default: 20000)")
    add("--random-state", type=int, metavar="N", help="the seed (default: 0)")
    add = command.add_argument_group("answers to the report's questions").add_argument
    add("--same-groups", action="store_true", help="new rows will come from the same groups")
    add("--same-period", action="store_true", help="new rows will come from the same period")
    add("--known", **names, help="columns that are known in time to predict")
    add("--real", **names | {"metavar": "N"}, type=float, help="far-off numbers that are no codes")
    add = command.add_argument_group("reading the file", "Each is guessed by default.").add_argument
    add("--sheet", metavar="NAME", help="a workbook's sheet")
    add("--encoding", metavar="NAME", help="such as cp932")
    add("--separator", metavar="MARK", help="what is between cells")
    add("--decimal", metavar="MARK", help="a point or a comma")
    add("--day-first", action=yes_or_no, help="whether 01/02/2024 is in February")
    add("--header-line", type=int, metavar="N", help="the line with the names, or 0 if none")
    add("--skip-lines", type=int, nargs="*", metavar="N", help="the lines to leave out")
    add("--missing", nargs="*", metavar="TEXT", help="what stands for no value")
    add("--text", nargs="+", metavar="NAME", help="columns to keep exactly as written")


def run_command(arguments: argparse.Namespace) -> None:
    from treekit import audit, read_table  # slow to import, and only this command needs them
    from treekit.auditing.report import destination, paragraphs, save_page
    from treekit.tables import Refusal

    given = vars(arguments)
    out = destination(given.get("out", f"{arguments.file.stem}-report.html"))
    reading, options = ({n: given[n] for n in names if n in given} for names in (READING, AUDIT))
    if reading.get("header_line") == 0:
        reading["header_line"] = False
    try:
        model = _model(given["model"]) if "model" in given else None
        with warnings.catch_warnings(action="ignore"):  # the report repeats them
            table = read_table(arguments.file, **reading)
        report = audit(table, arguments.target, model=model, progress=True, **options)
    except Refusal as error:
        raise ValueError(error.advice.spelled(_as_flag)) from error
    except TypeError as error:  # the command prints only a ValueError without a traceback
        raise ValueError(error) from error
    save_page(report, out, _as_flag)
    summary, cautions = paragraphs(report, _as_flag)
    header = f", under the header on {table.attrs['header']}" if table.attrs["header"] else ""
    print(f"Read {len(table):,} rows and {table.shape[1]:,} columns{header}.")
    for text in [*summary, *(f"Warning: {caution}" for caution in cautions)]:
        print(fill(text, 100, break_on_hyphens=False, subsequent_indent="  "))
    print(f"The report is at {out}")


def _model(name: str) -> Any:
    import joblib  # type: ignore[import-untyped, unused-ignore]

    file = Path(name).expanduser()
    try:
        return joblib.load(file) if file.is_file() else resolve_name(name)()
    except Exception as error:  # loading a pickle can raise anything
        problem = (
            "could not be loaded. It needs the packages, and the versions, that saved it"
            if file.is_file()
            else "is not a file, nor a class that can be imported, such as lightgbm.LGBMClassifier"
        )
        raise ValueError(f"--model {name} {problem} ({type(error).__name__}: {error}).") from error


def _as_flag(option: "Option") -> str:
    """An option of `audit` or `read_table`, as it is typed after the command."""
    name, value = option.name.replace("_", "-"), option.value
    if value is False:
        return f"--{name} 0" if option.name == "header_line" else f"--no-{name}"
    values = [] if value is None or value is True else value if isinstance(value, list) else [value]
    return " ".join([f"--{name}", *(json.dumps(each, ensure_ascii=False) for each in values)])
