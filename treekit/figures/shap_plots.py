"""The figures of chapter 14 that show many rows' SHAP values, with a dot for each."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from treekit.figures.chart import finite_table, label_rows, picture_of, room_for, titled_axes
from treekit.figures.digits import amount, side_by_side
from treekit.figures.picture import Picture
from treekit.figures.plots import shorten
from treekit.figures.style import BOOK_COLOURS, GREY, INK, PAPER
from treekit.figures.tree_text import ValueNames

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Blue is low and red is high, as in the shap package. Each is darker than the last, for paper.
SHADES = ["#B5E0FA", "#7FB0E3", "#9A78C2", "#B23A78", "#8A0F1E"]
MARKERS = "o^s"  # one for each value of `by`
MOST_ROWS = 5000  # each dot is an element of the page
FEW_VALUES = 6  # a feature with no more than this has its dots fanned out around each value
MOST_CATEGORIES = 40
KEY = 24  # points above the dots


def plot_beeswarm(contributions: pd.DataFrame, X: pd.DataFrame, title: str) -> Picture:
    """A strip for each column of `X`: a dot per row at its SHAP value, shaded by its own value.

    `contributions` has the index of `X`, and its columns among any others.
    """
    values = _values_for(contributions, X)
    names = values.abs().mean().sort_values(ascending=False, kind="stable").index
    labels = [shorten(name, 10) for name in names]
    shades = {name: _shades(X[name]) for name in names}
    has_blanks = any((each < 0).any() for each in shades.values())
    span, facts = np.ptp(values.to_numpy()) or 1, []
    with titled_axes(title, 56 * len(names), left=room_for(labels), above=KEY) as ax:
        ax.axvline(0, color=GREY, linewidth=0.8)
        for row, name in enumerate(names):
            across, shade = values[name].to_numpy(), shades[name]
            fills = np.array([*SHADES, PAPER])[shade]
            heights = row + _swarm(across, span / 60)
            ax.scatter(across, heights, s=14, c=fills, edgecolors=INK, linewidths=0.2)
            facts.append(f"{name} {_extent(across)}{_lean(across, shade)}")
        label_rows(ax, labels)
        ax.set(xlabel="SHAP value", ylim=(len(names) - 0.5, -0.5))
        key = [("low value", SHADES[0], "o"), ("high value", SHADES[-1], "o")]
        _add_key(ax, [*key, ("other", PAPER, "o")] if has_blanks else key)
        return picture_of(ax, f"{title}. Dots of SHAP values, one per row: {'; '.join(facts)}.")


def plot_shap_dependence(
    contributions: pd.DataFrame,
    X: pd.DataFrame,
    feature: str,
    title: str,
    *,
    by: str | None = None,
    value_names: ValueNames | None = None,
) -> Picture:
    """A dot per row, at its value of `feature` and its SHAP value for that feature.

    `by` names a column with up to three values, each of which gets its own kind of dot. A feature
    of categories or text gets a row for each of its values.
    """
    values, words = _values_for(contributions, X), value_names or {}
    for name in feature, *([] if by is None else [by]):
        if name not in X:
            raise ValueError(f"X has no column {name!r}. Its columns are {list(X)}.")
        if X[name].isna().any():
            raise ValueError(f"{name} has missing values. Leave those rows out of both tables.")
    groups, kinds = pd.factorize(np.zeros(len(X)) if by is None else X[by], sort=True)
    if len(kinds) > len(MARKERS):
        raise ValueError(f"by takes up to three values, and {by} has {len(kinds)}. Bin it first.")
    in_rows = not pd.api.types.is_numeric_dtype(X[feature])
    column = X[feature] if in_rows else finite_table(X[feature]).iloc[:, 0]
    codes, levels = pd.factorize(column, sort=True)
    if in_rows and len(levels) > MOST_CATEGORIES:
        raise ValueError(
            f"The plot has room for {MOST_CATEGORIES} categories, and {feature} has "
            f"{len(levels):,}. Merge the rare ones, or convert the column to numbers."
        )

    def spelt(name: Any, value: Any) -> str:
        plain = amount(value) if isinstance(value, float) else value
        return shorten(words.get(name, {}).get(value, plain), 7)

    has_slots = in_rows or len(levels) <= FEW_VALUES
    labels = [spelt(feature, level) for level in levels] if has_slots else []
    fills = [BOOK_COLOURS.get(feature, GREY)] if by is None else [SHADES[0], SHADES[-1], SHADES[2]]
    height, left = (32 * len(labels) + 8, room_for(labels)) if in_rows else (190, 60)
    key, facts = [], []
    with titled_axes(title, height, left, above=0 if by is None else KEY) as ax:
        (ax.axvline if in_rows else ax.axhline)(0, color=GREY, linewidth=0.8)
        for group, (kind, fill, marker) in enumerate(zip(kinds, fills, MARKERS, strict=False)):
            slots, shap = codes[groups == group], values[feature].to_numpy()[groups == group]
            whose = "" if by is None else f"{by} {spelt(by, kind)}, "
            if has_slots:
                facts += [
                    f"{whose}{labels[n]}: {_extent(shap[slots == n])}" for n in np.unique(slots)
                ]
                fan = np.arange(len(slots)) * 0.618034 % 1 * 0.8 + 0.1
                at = slots + 0.7 * ((group + fan) / len(kinds) - 0.5)
            else:
                at = column.to_numpy()[groups == group]
                facts.append(f"{whose}{feature} {_extent(at)}: SHAP values {_extent(shap)}")
            x, y = (shap, at) if in_rows else (at, shap)
            ax.scatter(x, y, s=16, c=fill, marker=marker, edgecolors=INK, linewidths=0.3)
            key.append((spelt(by, kind), fill, marker))
        measure = f"SHAP value for {shorten(feature, 9)}"
        if in_rows:
            label_rows(ax, labels)
            ax.set(xlabel=measure, ylim=(len(labels) - 0.5, -0.5))
        else:
            if has_slots:
                ax.set_xticks(range(len(labels)), labels)
            ax.set(xlabel=shorten(feature, 20), ylabel=measure)
            ax.locator_params(axis="y", nbins=6, steps=[1, 2, 5, 10])
        if by is not None:
            _add_key(ax, key)
        described = f"Dots of SHAP value against {feature}, one per row. {'; '.join(facts)}"
        return picture_of(ax, f"{title}. {described}.")


def _values_for(contributions: pd.DataFrame, X: pd.DataFrame) -> pd.DataFrame:
    """The SHAP values of the columns of `X`. Labels are required, so that no dot is mispaired."""
    if not isinstance(contributions, pd.DataFrame) or not isinstance(X, pd.DataFrame):
        raise TypeError(
            "contributions and X must be pandas DataFrames. For an array with a column for each "
            "feature, pass pd.DataFrame(values, X.index, X.columns)."
        )
    if not contributions.index.equals(X.index):
        raise ValueError("contributions and X must have the same index, in the same order.")
    if X.columns.has_duplicates or contributions.columns.has_duplicates:
        raise ValueError("Two columns have the same name. Rename one.")
    if absent := [name for name in X if name not in contributions]:
        raise ValueError(f"contributions has no column for {absent}.")
    if len(X) > MOST_ROWS:
        raise ValueError(f"X has {len(X):,} rows. Draw a sample of at most {MOST_ROWS:,}.")
    return finite_table(contributions[X.columns])


def _shades(column: "pd.Series[Any]") -> np.ndarray:
    """Each row's place in SHADES, by rank so that an outlier does not pale the rest.

    A value that is missing, or is not a number, is neither high nor low, and gets -1.
    """
    if not pd.api.types.is_numeric_dtype(column):
        return np.full(len(column), -1)
    ranks = column.astype(float).rank()
    places = (ranks - ranks.min()) / (ranks.max() - ranks.min())
    return (places * (len(SHADES) - 1)).round().fillna(-1).to_numpy(dtype=int)


def _swarm(values: np.ndarray, width: float) -> np.ndarray:
    """Heights that pile up the dots in each `width`, above and below the strip's line in turn."""
    turn = pd.Series(values).groupby(np.floor(values / width)).cumcount().to_numpy()
    layers = (turn + 1) // 2 * np.where(turn % 2, 1, -1)
    return np.asarray(layers * min(0.06, 0.42 / max(1, np.abs(layers).max())))


def _extent(values: np.ndarray) -> str:
    return "from {} to {}".format(*side_by_side([values.min(), values.max()]))


def _lean(values: np.ndarray, shades: np.ndarray) -> str:
    low, high = values[shades == 0], values[shades == len(SHADES) - 1]
    if not len(low):
        return ""
    means = side_by_side([low.mean(), high.mean()])
    return ", averaging {} for its lowest values and {} for its highest".format(*means)


def _add_key(ax: "Axes", entries: list[tuple[str, str, str]]) -> None:
    """A line of labels, fills and markers above the axes, placed without measuring any font."""
    from matplotlib.transforms import offset_copy

    figure, x = ax.get_figure(root=True), 4
    for label, fill, marker in entries:
        at = offset_copy(ax.transAxes, figure, x, KEY / 2, units="points")
        ax.plot(0, 1, marker, color=fill, mec=INK, mew=0.4, ms=7, transform=at, clip_on=False)
        ax.annotate(label, (0, 1), (x + 7, KEY / 2 - 4), "axes fraction", "offset points")
        x += room_for([label]) + 6
