"""A finding is a record: its kind, and its facts. `sentences.toml` words every kind."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files
from string import Formatter
from typing import Any

from treekit._names import listed
from treekit.figures.digits import decimals_for
from treekit.tables import Option, Spelling

SENTENCES = tomllib.loads(files(__package__).joinpath("sentences.toml").read_text("utf-8"))


class Finding:
    """A fact may be another finding, or a list of them, which is worded in its place."""

    def __init__(self, kind: str, /, **facts: Any) -> None:
        self.kind, self.facts = kind, facts

    def __str__(self) -> str:
        return Voice().whole(self)


@dataclass(frozen=True)
class Voice(Formatter):
    """`spell` writes an option as it is typed. What `is_handed_on` quotes none of the cells."""

    spell: Spelling = str
    is_handed_on: bool = False

    def plain(self, finding: Finding, part: str = "") -> str:
        words: str = SENTENCES[finding.kind + part].replace("\n", " ")
        return self.format(words, yes=True, choose=None, **finding.facts).strip()

    def reply(self, finding: Finding) -> str:
        """What the finding tells whoever runs the audit again, if anything."""
        return self.plain(finding, "_reply") if f"{finding.kind}_reply" in SENTENCES else ""

    def whole(self, finding: Finding) -> str:
        return f"{self.plain(finding)} {self.reply(finding)}".strip()

    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec.endswith("="):
            return self.spell(Option(format_spec[:-1], value))
        match format_spec:
            case "name":
                return listed([value])
            case "names":
                return listed(value, limit=30)
            case "few":
                return listed(value, limit=6)
            case "examples":
                return "" if self.is_handed_on else f" ({listed(value, limit=4)})"
            case "advice":
                return str(
                    SENTENCES["withheld"] if self.is_handed_on else value.spelled(self.spell)
                )
            case "rounded":
                return to_place(value, decimals_for(value, 3, -99) if value else 0)
        return self.plain(value) if isinstance(value, Finding) else format(value, format_spec)


def shown(value: Any) -> str:
    """One of a column's values, for a sentence."""
    if isinstance(value, float):
        return f"{value:z{',' if abs(value) >= 1e4 else ''}.12g}"
    return listed([value]) if isinstance(value, str) else str(value).removesuffix(" 00:00:00")


def to_place(value: float, decimals: int) -> str:
    """`value` to so many decimals, or to tens for -1, hundreds for -2, and so on."""
    return f"{round(value, decimals):z,.{max(decimals, 0)}f}"


def with_error(value: float, error: float) -> tuple[str, str]:
    """A score and its standard error, both to the error's second digit."""
    decimals = decimals_for(error or value, 2, 0)
    if decimals > 7:
        return f"{value:z.1e}", f"{error:.1e}"
    return to_place(value, decimals), to_place(error, decimals)
