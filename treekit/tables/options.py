"""`read_table`'s options, checked."""

from collections.abc import Iterable
from typing import Any

from helpers._arguments import require_whole_number


class Options:
    def __init__(
        self,
        required: Iterable[str] = (),
        text: bool | Iterable[str] = False,
        missing: Iterable[str] | None = None,
        encoding: str | None = None,
        separator: str | None = None,
        decimal: str | None = None,
        day_first: bool | None = None,
        header_line: int | None = None,
        skip_lines: Iterable[int] | None = None,
        sheet: str | None = None,
    ) -> None:
        self.required = _list_of(str, required, "required")
        self.text = text if isinstance(text, bool) else _list_of(str, text, "text")
        self.missing = None if missing is None else _list_of(str, missing, "missing")
        self.skip_lines = None if skip_lines is None else _list_of(int, skip_lines, "skip_lines")
        self.encoding, self.separator, self.decimal = encoding, separator, decimal
        self.day_first, self.header_line, self.sheet = day_first, header_line, sheet

        for line in self.skip_lines or []:
            require_whole_number(line, 1, "Each of skip_lines")
        if header_line is not False:
            require_whole_number(header_line, 1, "header_line, unless it is False,")
        if separator is not None and separator not in list(",;\t|: ^~/"):
            raise ValueError(
                f"separator must be a tab, a space or one of , ; | : ^ ~ /; got {separator!r}."
            )
        if decimal not in (None, ".", ","):
            raise ValueError(f"decimal must be '.' or ','; got {decimal!r}.")
        if day_first not in (None, True, False):
            raise ValueError(f"day_first must be True or False; got {day_first!r}.")
        for name, value in ("encoding", encoding), ("sheet", sheet):
            if not isinstance(value, str | None):
                raise TypeError(f"{name} must be a name in quotes; got {value!r}.")


def _list_of(kind: type, given: Any, argument: str) -> list[Any]:
    """One item or several, as a list."""
    items = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not all(isinstance(item, kind) for item in items):
        example = "['-999']" if argument == "missing" else "['Age']" if kind is str else "[2, 90]"
        raise TypeError(f"{argument} must be a list such as {example}; got {given!r}.")
    return items
