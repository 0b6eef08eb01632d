"""Partial dependence of the audited model: a sentence and a figure for one column."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from treekit._names import listed
from treekit.auditing.features import Feature
from treekit.auditing.forest import Fitted
from treekit.auditing.prepare import Problem
from treekit.auditing.words import predictions
from treekit.figures.picture import Picture
from treekit.figures.plots import plot_dependence, shorten

ROWS, POINTS, LABELS, FEW_ROWS = 500, 20, 8, 10


@dataclass(frozen=True)
class Dependence:
    """The average prediction at values of one feature, which names the series."""

    predicted: "pd.Series[float]"
    outcome: str  # what is predicted, as in "predicted chance that Survived is 1"
    are_chances: bool
    is_curve: bool
    caption: str
    finding: str

    def picture(self, limits: tuple[float, float]) -> Picture:
        texts = predictions(self.predicted.tolist(), self.are_chances)
        low, high = texts[self.predicted.argmin()], texts[self.predicted.argmax()]
        name = shorten(self.predicted.name, 20)
        title = f"{name}: the {self.outcome} ranges from {low} to {high}"
        label = "predicted chance" if self.are_chances else "average prediction"
        return plot_dependence(self.predicted, texts, title, label, limits, as_curve=self.is_curve)


def dependence(
    model: Fitted, problem: Problem, column: int, followers: list[int], rng: np.random.Generator
) -> Dependence:
    """Give every row the same value, predict, and average.

    The model shares a column's effect with its stand-ins, so those `followers` move with it.
    """
    feature = problem.features[column]
    is_curve = not feature.is_label and len(feature.values) > LABELS
    codes, caption = _curve_points(feature) if is_curve else _commonest(feature)
    rows, changes, sizes = rng.permutation(len(problem.X))[:ROWS], [], []
    known = np.nan_to_num(feature.codes, nan=-len(feature.values))
    for code in np.nan_to_num(codes, nan=-len(feature.values)):
        distance = np.abs(known - code)
        reach = np.quantile(distance, 1 / POINTS) if is_curve and followers else 0
        donors = np.flatnonzero(distance <= reach)
        changes.append(([column, *followers], rng.choice(donors, len(rows))))
        sizes.append(len(donors))
    averages = np.array([each.mean(axis=0) for each in model.predict(rows, changes)])

    target = shorten(problem.target, 16)
    if not problem.classes:
        values, outcome = averages[:, 0] * problem.unit + problem.y.mean(), f"predicted {target}"
    else:
        if len(problem.classes) == 2:  # the rarer class is usually the one of interest
            is_yes_no = set(problem.classes) == {0, 1} and problem.y.mean() < 0.8
            shown = int(is_yes_no or problem.y.mean() <= 0.5)
        else:
            shown = int(np.ptp(averages, axis=0).argmax())
            caption += " The class shown is the one whose chance moves the most."
        values = averages[:, shown]
        outcome = f"predicted chance that {target} is {shorten(problem.classes[shown], 16)}"

    words = [_word(feature, code, is_curve) for code in codes]
    # A sentence should not rest on a value that a handful of rows have.
    told = np.flatnonzero(is_curve | (np.array(sizes) >= min(FEW_ROWS, sorted(sizes)[-2:][0])))
    texts = predictions(values[told].tolist(), bool(problem.classes))
    finding = _finding(feature, outcome, values[told], texts, [words[n] for n in told])
    if followers:
        names = listed(problem.features[follower].name for follower in followers)
        caption += f" It is drawn with {names} moving along."
        finding += f", with {names} moving along"
    index = feature.values[codes.astype(int)] if is_curve else pd.Index(words)
    series = pd.Series(values, index, name=str(feature.name))
    return Dependence(
        series, outcome, bool(problem.classes), is_curve, caption.strip(), f"{finding}."
    )


def _finding(
    feature: Feature, outcome: str, values: np.ndarray, texts: list[str], words: list[str]
) -> str:
    is_steady = abs(values[-1] - values[0]) > 0.75 * np.ptp(values)
    if is_steady and not feature.is_label and "(missing)" not in words:
        way = "rises" if values[-1] > values[0] else "falls"
        return (
            f"As {feature.name!r} goes from {words[0]} to {words[-1]}, the {outcome} {way} from "
            f"{texts[0]} to {texts[-1]}"
        )
    high, low = values.argmax(), values.argmin()
    best, worst = shorten(words[high], 30), shorten(words[low], 30)
    return (
        f"The {outcome} is highest, {texts[high]}, where {feature.name!r} is "
        f"{best}, and lowest, {texts[low]}, where it is {worst}"
    )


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
    if chosen.min() < FEW_ROWS:
        caption += f" Some of the values are in fewer than {FEW_ROWS} rows."
    return chosen.index.to_numpy(dtype=float), caption


def _word(feature: Feature, code: float, is_curve: bool) -> str:
    if np.isnan(code):
        return "(missing)"
    value = feature.values[int(code)]
    if is_curve and feature.values.dtype.kind == "f":
        low, high = feature.values[np.nanquantile(feature.codes, [0.25, 0.75]).astype(int)]
        if 0 < high - low < np.inf:  # to a hundredth of the column's spread
            value = round(value, 1 - int(np.floor(np.log10(high - low))))
    if isinstance(value, float):
        return f"{value:z,.10g}" if abs(value) >= 1e4 else f"{value:z.10g}"
    return str(value).removesuffix(" 00:00:00")
