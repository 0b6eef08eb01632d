"""The audit's result, as text, as a notebook display and as a page of its own."""

import datetime
import tempfile
import textwrap
from collections.abc import Iterable
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import sklearn

from treekit._files import write_whole
from treekit._names import find_name
from treekit.auditing import verdicts
from treekit.auditing.features import Feature
from treekit.auditing.findings import Finding, Voice, shown, with_error
from treekit.auditing.prepare import columns_named
from treekit.auditing.privacy import is_long
from treekit.auditing.sizes import size_between
from treekit.auditing.story import Story
from treekit.auditing.trial import Trial
from treekit.figures.digits import side_by_side
from treekit.figures.style import printable
from treekit.tables import Option, Refusal, Spelling

SIGNATURE = '<meta name="generator" content="treekit.audit">'  # marks a file as a saved report


class Report:
    """The result of `audit`.

    `summary` and `warnings` are lists of text. `families` has a row for each family of related
    columns, the most important first, and `table` has a row for each column.
    """

    def __init__(self, trial: Trial, story: Story, reading: dict[str, Any]) -> None:
        self._trial, self._story, self._reading = trial, story, reading
        self.table, self.families = trial.table.copy(), trial.families.copy()
        self.summary, cautions = paragraphs(self, str)
        self.warnings = [*map(str, story.questions), *cautions]

    def size(
        self,
        column: Any,
        start: Any,
        end: Any,
        *,
        holding: Iterable[Any] | None = None,
        of: Any = None,
    ) -> pd.Series:
        """The change in the target when `column` is `end` rather than `start`.

        holding: the columns to hold equal, by default the audit's. Its `time` is held equal too.
        of: among three or more classes, the one to follow. By default, the one that moves most.

        The result has the `size`, the `low` and `high` ends of its 95% interval, and the size
        `alone`, with nothing held equal. For classes it is a change in the chance, from 0 to 1, of
        the class that names the result. A size that the rows cannot give is a ValueError.
        """
        problem = self._trial.problem
        header, held = list(problem.read), problem.columns.holding
        name = find_name(column, header, "column")
        if holding is not None and name in (held := columns_named(holding, header, "holding")):
            raise ValueError(f"{name!r} cannot both change and be held equal. Take it off holding.")
        if problem.target in [name, *(held or [])]:
            raise ValueError(f"{problem.target!r} is the target. Choose among the other columns.")
        if held is None:
            leaders = [each.column for each in self._story.leaders]
            others = [n for n in leaders if n != name] or [n for n in self.table.index if n != name]
            raise Refusal(
                f"A size of {name!r} depends on what is held equal, which only you can choose.",
                "Name the columns that are settled before it, and none that follow from it. You "
                "could start from {}. To hold none equal, pass {}.",
                Option("holding", [n for n in others if not problem.read[n].is_name][:5]),
                Option("holding", []),
            )
        return size_between(problem, name, start, end, held, of)

    def save(self, path: str | Path) -> None:
        """Write the report as one HTML file. Only an earlier report is ever replaced."""
        save_page(self, path, str)

    def __repr__(self) -> str:
        story, measures = self._story, [name for name in verdicts.MEASURES if name in self.table]
        scores = self.table[[*measures, "adds", "verdict"]]
        scores = scores.assign(**{measure: side_by_side(scores[measure]) for measure in measures})
        undoing = [f"- {caution}" for caution in [*story.cautions, *story.limits]]
        heading = "Why this could be wrong:"
        above = [*self.summary, str(story.performance), "", heading, *undoing, ""]
        lines = [textwrap.fill(text, 76, break_on_hyphens=False) for text in above]
        return "\n".join([*lines, scores.to_string(max_rows=60)])

    def _repr_html_(self) -> str:
        return self._html(Voice())

    def _html(self, voice: Voice) -> str:
        from jinja2 import Environment, StrictUndefined

        engine = Environment(
            autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
        )
        engine.filters |= {"printable": printable, "middle": _lowest_median_highest}
        engine.filters["plain"] = lambda finding: printable(voice.plain(finding))
        engine.filters["reply"] = lambda finding: printable(voice.reply(finding))
        source = files(__package__).joinpath("report.html").read_text(encoding="utf-8")
        return engine.from_string(source).render(
            is_page=voice.is_handed_on,
            signature=SIGNATURE,
            trial=self._trial,
            story=self._story,
            reading=self._reading,
            lines=verdicts.lines(self._trial.folds),
            measures=[name for name in verdicts.MEASURES if name in self._trial.table],
            Finding=Finding,
            with_error=with_error,
            today=datetime.date.today().isoformat(),
            version=sklearn.__version__,
        )


def paragraphs(report: Report, spell: Spelling) -> tuple[list[str], list[str]]:
    """The summary, and the warnings that it lacks, with each option as `spell` writes it."""
    story, voice = report._story, Voice(spell)
    parts = [
        [Finding("ask_first"), *story.questions] if story.questions else [],
        story.answer,
        *(leader.sentences for leader in story.leaders),
        [*story.skill, *story.scope],
        story.copies,
    ]
    summary = [" ".join(map(voice.whole, part)) for part in parts if part]
    return summary, [*map(voice.whole, story.cautions)]


def _lowest_median_highest(column: Feature) -> str:
    """Long whole numbers are rounded, since any one of them may be somebody's."""
    values = pd.Series(column.values.take(column.codes[~np.isnan(column.codes)].astype(int)))
    three = [values.min(), values.median(), values.max()]
    if is_long(column):
        return "about " + "; ".join(shown(float(f"{each:.3g}")) for each in three)
    return "; ".join(map(shown, three))


def save_page(report: Report, path: str | Path, spell: Spelling) -> None:
    """`spell` writes each option, so that the command can speak in its flags."""
    file = destination(path)
    try:
        write_whole(file, report._html(Voice(spell, is_handed_on=True)).encode())
    except OSError as error:
        raise _unwritable(file, error) from error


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
        tempfile.TemporaryFile(dir=file.parent).close()
    except OSError as error:
        raise _unwritable(file, error) from error
    return file


def _unwritable(file: Path, error: OSError) -> ValueError:
    return ValueError(f"{file} cannot be written ({error.strerror}). Choose another place.")


def _is_report(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        return SIGNATURE.encode() in stream.read(500)
