"""The audit's result, as text, as a notebook display and as a page of its own."""

import textwrap
from dataclasses import dataclass
from importlib.resources import files
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
import sklearn

from treekit._files import write_whole
from treekit._names import listed
from treekit.auditing import measure
from treekit.auditing.dependence import Dependence
from treekit.auditing.prepare import Problem
from treekit.figures.style import printable

SIGNATURE = '<meta name="generator" content="treekit.audit">'  # marks a file as a saved report
MEASURES = {"impurity": "Impurity", "held_out": "Held-out Gini", "permutation": "Permutation"}


@dataclass(frozen=True)
class Setting:
    """What was audited, how, and how well the forest did, in words."""

    target: str
    performance: str
    method: str

    @classmethod
    def of(cls, problem: Problem, folds: list[measure.Fold], leaf: int, seed: int) -> "Setting":
        counts, rows = np.bincount(problem.y), len(problem.y)
        accuracy = sum(fold.correct for fold in folds) / rows
        balanced = np.array([fold.lead for fold in folds]) + 1 / len(counts)
        performance = (
            f"On held-out rows the forest's accuracy is {accuracy:.1%}, against "
            f"{counts.max() / rows:.1%} for always guessing the commonest class "
            f"({problem.target} = {problem.classes[counts.argmax()]!r}). "
            "With every class counting equally, its "
            f"balanced accuracy is {balanced.mean():.1%} ± {measure.standard_error(balanced):.1%}, "
            f"against {1 / len(counts):.1%} for that guess."
        )
        of = "" if rows == problem.rows_given else f" of {problem.rows_given:,}"
        kept = "" if problem.groups is None else f", keeping each {problem.group_name!r} together"
        method = (
            f"Random forests of {measure.TREES} trees, with leaves of {leaf} or more rows, were "
            f"cross-validated in {len(folds)} folds on {rows:,}{of} rows{kept}. "
            f"The seed was {seed}."
        )
        return cls(printable(problem.target), performance, method)


class Report:
    """The result of `audit`. `table` has a row per column, and `warnings` lists sentences."""

    def __init__(
        self, table: pd.DataFrame, warnings: list[str], setting: Setting, curves: list[Dependence]
    ) -> None:
        self.table, self.warnings = table, warnings
        self._setting, self._curves = setting, curves

    def save(self, path: str | Path) -> None:
        """Write the report as one HTML file. Only an earlier report is ever replaced."""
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
            write_whole(file, self._html(is_page=True).encode())
        except OSError as error:
            raise ValueError(
                f"{file} cannot be written ({error.strerror}). Choose another place."
            ) from error

    def __repr__(self) -> str:
        scores = self.table[[*MEASURES, "verdict"]]
        above = [self._answer(), self._setting.performance, *(f"- {w}" for w in self.warnings)]
        paragraphs = [textwrap.fill(text, 76) for text in above]
        return "\n".join(
            [*paragraphs, "", scores.to_string(max_rows=60, float_format="{:z.3f}".format)]
        )

    def _repr_html_(self) -> str:
        return self._html(is_page=False)

    def _answer(self) -> str:
        supported = self.table.index[self.table["verdict"] == measure.VERDICTS[0]]
        if supported.empty:
            return f"No column is supported as a predictor of {self._setting.target!r}."
        role = "a predictor" if len(supported) == 1 else "predictors"
        return f"The evidence supports {listed(supported)} as {role} of {self._setting.target!r}."

    def _html(self, is_page: bool) -> str:
        from jinja2 import Environment, StrictUndefined

        engine = Environment(
            autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
        )
        engine.filters["printable"] = printable
        source = files(__package__).joinpath("report.html").read_text(encoding="utf-8")
        top = min(1, 1.1 * max((curve.chances.max() for curve in self._curves), default=1))
        return engine.from_string(source).render(
            is_page=is_page,
            signature=SIGNATURE,
            answer=self._answer(),
            setting=self._setting,
            warnings=self.warnings,
            measures=MEASURES,
            rows=list(self.table.iterrows()),
            longest={name: max(self.table[name].max(), 0.02) for name in MEASURES},
            figures=[(curve.picture(top), curve.caption) for curve in self._curves],
            strong=measure.STRONG,
            weak=measure.WEAK,
            version=sklearn.__version__,
        )


def _is_report(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        return SIGNATURE.encode() in stream.read(500)
