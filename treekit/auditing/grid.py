"""Choose the values of a column at which to predict, and which of those to draw."""

import numpy as np
import pandas as pd

from treekit.auditing.features import Feature

POINTS, FEW_ROWS = 20, 10
LABELS, MOST_LABELS = 8, 60  # drawn, and tried


def _quantiles(feature: Feature) -> tuple[np.ndarray, np.ndarray]:
    """Real values, evenly spaced among the middle 90% of the rows, and a few from beyond those."""
    codes = feature.codes[~np.isnan(feature.codes)]
    if feature.values.dtype.kind == "f":
        codes = codes[np.isfinite(feature.values.to_numpy(dtype=float))[codes.astype(int)]]
    middle = np.unique(np.quantile(codes, np.linspace(0.05, 0.95, POINTS), method="nearest"))
    if len(middle) < 3:  # nearly every row has the same value
        spread = np.quantile(np.unique(codes), np.linspace(0, 1, POINTS), method="nearest")
        return middle, np.unique(spread)
    edge = min(0.05, FEW_ROWS / 2 / len(codes))
    return middle, np.quantile(codes, [edge, 1 - edge], method="nearest")


def curve_points(feature: Feature) -> np.ndarray:
    gap = [np.nan] if np.isnan(feature.codes).sum() >= FEW_ROWS else []
    return np.append(np.union1d(*_quantiles(feature)), gap)


def part_to_draw(feature: Feature, values: pd.Series) -> tuple[pd.Series, str]:
    """The middle of the curve, unless most of the effect lies beyond it."""
    shown, middle = values[values.index.notna()], _quantiles(feature)[0]
    if len(middle) < 3:
        caption = "Each dot is a prediction. Most rows have just one or two of these values."
    elif np.ptp(shown) > 3 * np.ptp(inner := shown[shown.index.isin(middle)]):
        caption = "Each dot is a prediction. Most of the effect is in the few most extreme rows."
    else:
        shown, caption = (
            inner,
            "Each dot is a prediction at a value from the middle 90% of the rows.",
        )
    if gaps := int(np.isnan(feature.codes).sum()):
        caption += f" The column is empty in {gaps:,} of {len(feature.codes):,} rows."
    return shown, caption


def commonest(feature: Feature) -> np.ndarray:
    counts = pd.Series(feature.codes).value_counts(dropna=False).sort_index()
    wanted = int(np.clip((counts >= FEW_ROWS).sum(), LABELS, MOST_LABELS))
    return counts.nlargest(wanted).sort_index().index.to_numpy(dtype=float)


def labels_to_draw(feature: Feature, values: pd.Series, fewest: int) -> tuple[pd.Series, str]:
    count = len(feature.values) + bool(np.isnan(feature.codes).any())
    tried = f"its {count:,} values"
    if len(values) < count:
        tried = f"the {len(values)} commonest of {tried}"
    caption = f"These are {tried}." if len(values) < count else ""
    if len(values) > LABELS:
        order = np.argsort(-values.to_numpy(), kind="stable")
        values = values.iloc[np.r_[order[: LABELS // 2], order[-LABELS // 2 :]]]
        caption = f"These are the highest and the lowest among {tried}."
    if fewest < FEW_ROWS:
        caption += f" Some of the values are in fewer than {FEW_ROWS} rows."
    return values, caption
