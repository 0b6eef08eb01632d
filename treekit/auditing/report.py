"""The audit's result, as text, as a notebook display and as a page of its own."""

import datetime
import textwrap
from dataclasses import dataclass
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
import sklearn

from treekit._files import write_whole
from treekit.auditing.dependence import Dependence
from treekit.auditing.words import MEASURE_NAMES, with_error
from treekit.figures.digits import side_by_side
from treekit.figures.style import printable

SIGNATURE = '<meta name="generator" content="treekit.audit">'  # marks a file as a saved report
SIGNATURES = SIGNATURE, SIGNATURE.replace("treekit", "helpers")  # the audit has had both names
ALARM = "Do not rely on these results yet."
NO_CAUSE = (
    "The findings are associations in these rows. They do not show that changing a column would "
    "change the outcome."
)


@dataclass(frozen=True)
class Story:
    """What a report says in words."""

    target: Any
    source: str
    alarms: list[str]  # the warnings that can overturn every finding
    answer: str
    findings: list[str]
    performance: str
    limits: list[str]
    method: str
    noun: str
    has_classes: bool
    voters: list[str]
    lines: tuple[float, float]


class Report:
    """The result of `audit`. `table` has a row per column. `summary` and `warnings` list text."""

    def __init__(
        self, table: pd.DataFrame, warnings: list[str], story: Story, curves: list[Dependence]
    ) -> None:
        self.table, self.warnings = table, warnings
        self._story, self._curves = story, curves
        self._headline = " ".join([ALARM, *story.alarms]) if story.alarms else ""
        self.summary = [*filter(None, [self._headline]), story.answer, *story.findings]

    def save(self, path: str | Path) -> None:
        """Write the report as one HTML file. Only an earlier report is ever replaced."""
        file = destination(path)
        try:
            write_whole(file, self._html(is_page=True).encode())
        except OSError as error:
            raise _unwritable(file, error) from error

    def __repr__(self) -> str:
        story, scores = self._story, self.table[[*self._measures(), "adds", "verdict"]]
        for measure in self._measures():
            scores = scores.assign(**{measure: side_by_side(scores[measure])})
        undoing = [f"- {text}" for text in self._cautions()]
        above = [*self.summary, story.performance, "", "What could undo this:", *undoing, ""]
        paragraphs = [textwrap.fill(text, 76, break_on_hyphens=False) for text in above]
        return "\n".join([*paragraphs, scores.to_string(max_rows=60)])

    def _repr_html_(self) -> str:
        return self._html(is_page=False)

    def _measures(self) -> dict[str, str]:
        return {name: title for name, title in MEASURE_NAMES.items() if name in self.table}

    def _cautions(self) -> list[str]:
        lesser = [warning for warning in self.warnings if warning not in self._story.alarms]
        return [*lesser, *self._story.limits, NO_CAUSE]

    def _limits(self) -> tuple[float, float]:
        """One scale for all the figures, so that their effects can be compared."""
        every = [value for curve in self._curves for value in curve.predicted]
        low, high = min(every), max(every)
        if self._story.has_classes:
            return 0, min(1, 1.1 * high) or 1
        margin = 0.1 * (high - low) or 1
        return low - margin, high + margin

    def _html(self, is_page: bool) -> str:
        from jinja2 import Environment, StrictUndefined

        engine = Environment(
            autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
        )
        engine.filters["printable"] = printable
        source = files(__package__).joinpath("report.html").read_text(encoding="utf-8")
        # A bar is short unless its score is large beside its error, too.
        longest = {
            name: max(self.table[name].max(), 5 * self.table[f"{name}_se"].max()) or 1
            for name in self._measures()
        }
        return engine.from_string(source).render(
            is_page=is_page,
            signature=SIGNATURE,
            story=self._story,
            alarm=ALARM,
            cautions=self._cautions(),
            measures=self._measures(),
            rows=list(self.table.iterrows()),
            with_error=with_error,
            longest=longest,
            figures=[(curve.picture(self._limits()), curve.caption) for curve in self._curves],
            today=datetime.date.today().isoformat(),
            version=sklearn.__version__,
        )


def destination(path: str | Path) -> Path:
    """`path`, if a report may be written there."""
    if not isinstance(path, str | PathLike):
        raise TypeError(f"path must be the name of a file, got {type(path).__name__}.")
    file = Path(path).expanduser()
    if file.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"A report is a web page, so {file.name!r} must end in .html.")
    if not file.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {file.parent}. Create it first.")
    try:
        if file.exists() and not _is_report(file):
            raise ValueError(f"{file} exists, and is not a report. Choose another name.")
    except OSError as error:
        raise _unwritable(file, error) from error
    return file


def _unwritable(file: Path, error: OSError) -> ValueError:
    return ValueError(f"{file} cannot be written ({error.strerror}). Choose another place.")


def _is_report(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        start = stream.read(500)
    return any(signature.encode() in start for signature in SIGNATURES)
