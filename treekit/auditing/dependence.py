"""Partial dependence of the audit's forest, and its figure."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from treekit.auditing.features import Feature
from treekit.auditing.prepare import Problem
from treekit.figures.picture import Picture
from treekit.figures.plots import plot_chances, shorten

ROWS, POINTS, LABELS = 500, 20, 8


@dataclass(frozen=True)
class Dependence:
    """The average predicted chance of `outcome` at values of one feature, which name the series."""

    chances: "pd.Series[float]"
    outcome: str
    is_curve: bool
    caption: str

    def picture(self, top: float) -> Picture:
        low, high = self.chances.min(), self.chances.max()
        name = shorten(self.chances.name, 20)
        title = f"{name}: the chance that {self.outcome} ranges from {low:.2f} to {high:.2f}"
        return plot_chances(self.chances, title, top, as_curve=self.is_curve)


def dependence(forest: Any, problem: Problem, column: int, rng: np.random.Generator) -> Dependence:
    feature = problem.features[column]
    is_curve = not feature.is_label and len(feature.values) > LABELS
    codes, caption = _curve_points(feature) if is_curve else _commonest(feature)

    # As in chapter 10: give every row the same value, predict, and average.
    rows = problem.X[rng.permutation(len(problem.X))[:ROWS]]
    averages = []
    for code in codes:
        rows[:, column] = code
        averages.append(forest.predict_proba(rows).mean(axis=0))
    chances = np.array(averages)
    if len(problem.classes) == 2:  # the rarer class is usually the one of interest
        shown = int(problem.y.mean() <= 0.5)
    else:
        shown = int(np.ptp(chances, axis=0).argmax())
        caption += " The class shown is the one whose chance moves the most."

    if is_curve:
        index = feature.values[codes.astype(int)]
    else:
        index = pd.Index(["(missing)" if np.isnan(c) else _word(feature, int(c)) for c in codes])
    outcome = f"{shorten(problem.target, 16)} is {shorten(problem.classes[shown], 16)}"
    series = pd.Series(chances[:, shown], index, name=str(feature.name))
    return Dependence(series, outcome, is_curve, caption.strip())


def _curve_points(feature: Feature) -> tuple[np.ndarray, str]:
    """Real values, with the same number of rows between each and the next."""
    codes = feature.codes[~np.isnan(feature.codes)]
    if feature.values.dtype.kind == "f":
        codes = codes[np.isfinite(feature.values.to_numpy(dtype=float))[codes.astype(int)]]
    points = np.unique(np.quantile(codes, np.linspace(0.05, 0.95, POINTS), method="nearest"))
    caption = "Each dot is a prediction at a value from the middle 90% of the rows."
    if len(points) < 3:  # nearly every row has the same value
        points = np.unique(
            np.quantile(np.unique(codes), np.linspace(0, 1, POINTS), method="nearest")
        )
        caption = "Each dot is a prediction. Most rows have just one or two of these values."
    if gaps := int(np.isnan(feature.codes).sum()):
        caption += f" The column is empty in {gaps:,} of {len(feature.codes):,} rows."
    return points, caption


def _commonest(feature: Feature) -> tuple[np.ndarray, str]:
    counts = pd.Series(feature.codes).value_counts(dropna=False).sort_index()
    chosen = counts.nlargest(LABELS).sort_index()
    caption = f"These are the {LABELS} commonest of its {len(counts):,} values."
    caption = caption if len(counts) > LABELS else ""
    if chosen.min() < 10:
        caption += " Some of the values are in fewer than 10 rows."
    return chosen.index.to_numpy(dtype=float), caption


def _word(feature: Feature, code: int) -> str:
    value = feature.values[code]
    if isinstance(value, float):
        return f"{value:.10g}"
    return str(value).removesuffix(" 00:00:00")
