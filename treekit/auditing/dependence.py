"""Partial dependence of the audited model: a sentence and a figure for one column."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from treekit._names import listed
from treekit.auditing.features import Feature
from treekit.auditing.forest import Fitted
from treekit.auditing.grid import (
    FEW_ROWS,
    LABELS,
    POINTS,
    commonest,
    curve_points,
    labels_to_draw,
    part_to_draw,
)
from treekit.auditing.prepare import Problem
from treekit.auditing.words import predictions
from treekit.figures.picture import Picture
from treekit.figures.plots import plot_dependence, shorten

ROWS = 500
CANCELLED = 0.05  # an average that keeps less of the rows' own variation has no direction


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
    feature, are_chances = problem.features[column], bool(problem.classes)
    is_curve = not feature.is_label and len(feature.values) > LABELS
    codes = curve_points(feature) if is_curve else commonest(feature)
    rows, changes, sizes = rng.permutation(len(problem.X))[:ROWS], [], []
    known = np.nan_to_num(feature.codes, nan=-len(feature.values))
    for code in np.nan_to_num(codes, nan=-len(feature.values)):
        distance = np.abs(known - code)
        reach = np.quantile(distance, 1 / POINTS) if is_curve and followers and code >= 0 else 0
        donors = np.flatnonzero(distance <= reach)
        changes.append(([column, *followers], rng.choice(donors, len(rows))))
        sizes.append(len(donors))
    each_row, outcome, about_class = _outcome(problem, np.array([*model.predict(rows, changes)]))
    values = pd.Series(each_row.mean(axis=1), codes)

    if is_curve:
        shown, caption = part_to_draw(feature, values)
        empty = values[np.isnan(codes)]
        finding = _about_curve(feature, outcome, shown, empty, are_chances)
        if len(empty):
            caption += f" There the prediction is {predictions([*shown, *empty], are_chances)[-1]}."
        index = feature.values[shown.index.astype(int)]
    else:
        # A sentence should not rest on a value that a handful of rows have.
        told = values[np.array(sizes) >= min(FEW_ROWS, sorted(sizes)[-2:][0])]
        finding = _finding(feature, outcome, told, are_chances, is_curve=False)
        if len(told.index.dropna()) < len(feature.values):
            finding += ", among its commoner values"
        shown, caption = labels_to_draw(feature, values, min(sizes))
        index = pd.Index([_word(feature, code, is_curve) for code in shown.index])
    if values.var(ddof=0) < CANCELLED * each_row.var(axis=0).mean():
        finding = (
            f"{feature.name!r} has no one direction: the same change in it raises the {outcome} "
            "in some rows, and lowers it in others"
        )
        caption += " Opposite effects in different rows cancel in this average."
    caption += about_class
    if followers:
        names = listed(problem.features[follower].name for follower in followers)
        caption += f" It is drawn with {names} moving along."
        finding += f", with {names} moving along"
    series = pd.Series(shown.to_numpy(), index, name=str(feature.name))
    return Dependence(series, outcome, are_chances, is_curve, caption.strip(), f"{finding}.")


def _outcome(problem: Problem, predicted: np.ndarray) -> tuple[np.ndarray, str, str]:
    """One number for each value and row, what to call it, and what a caption should add."""
    target, note = shorten(problem.target, 16), ""
    if not problem.classes:
        return predicted[..., 0] * problem.unit + problem.y.mean(), f"predicted {target}", note
    if len(problem.classes) == 2:  # the rarer class is usually the one of interest
        is_yes_no = set(problem.classes) == {0, 1} and problem.y.mean() < 0.8
        shown = int(is_yes_no or problem.y.mean() <= 0.5)
    else:
        shown = int(np.ptp(predicted.mean(axis=1), axis=0).argmax())
        note = " The class shown is the one whose chance moves the most."
    label = shorten(problem.classes[shown], 16)
    return predicted[..., shown], f"predicted chance that {target} is {label}", note


def _finding(
    feature: Feature, outcome: str, told: pd.Series, are_chances: bool, is_curve: bool
) -> str:
    values, words = told.to_numpy(), [_word(feature, code, is_curve) for code in told.index]
    texts = predictions(told.tolist(), are_chances)
    is_steady = abs(values[-1] - values[0]) > 0.75 * np.ptp(values)
    if is_steady and not feature.is_label and not told.index.hasnans:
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


def _about_curve(
    feature: Feature, outcome: str, curve: pd.Series, empty: pd.Series, are_chances: bool
) -> str:
    """`empty` holds the prediction for an empty cell, if there are enough of those."""
    finding = _finding(feature, outcome, curve, are_chances, is_curve=True)
    if empty.empty or curve.min() <= empty.iloc[0] <= curve.max():
        return finding
    ends = [curve.min(), curve.max(), empty.iloc[0]]
    low, high, gap = predictions(ends, are_chances)
    if np.ptp(ends) <= 3 * np.ptp(curve):
        return f"{finding}, and it is {gap} where the column is empty"
    filled = low if low == high else f"from {low} to {high}"
    return f"The {outcome} is {gap} where {feature.name!r} is empty, and {filled} where it is not"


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
