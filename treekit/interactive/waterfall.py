"""The figure of chapter 14: the steps from a model's base value to one row's prediction."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from helpers._internal import name_list, require_feature
from treekit.figures.digits import amount, decimals_for
from treekit.figures.labels import ValueNames
from treekit.figures.picture import Picture
from treekit.figures.sketch import FONT_SIZE, MARGIN, rect, text, titled
from treekit.figures.style import GREY, INK, colours, ems, printable
from treekit.interactive.figure import Explorer
from treekit.interactive.inputs import MOST_FEATURES, require_at_most

MOST_ROWS = 12


class Step(NamedTuple):
    label: str
    colour: str
    value: float


def explore_waterfall(
    contributions: Any,
    X: pd.DataFrame,
    *,
    value_names: ValueNames | None = None,
    log_odds: bool = False,
) -> Explorer:
    """Choose a row of `X`, and see its SHAP values add up to its prediction.

    `contributions` has a column for each feature and then one for the model's base value, as from
    XGBoost's `pred_contribs`, or is an Explanation from the shap package. With `log_odds=True`, the
    prediction is also given as a chance. In a wide table, a row's twelve longest steps are drawn,
    and the rest are added up as one.
    """
    words = value_names or {}
    values = _checked(contributions, X)
    for feature in words:
        require_feature(feature, list(X))

    colour = colours(X)
    paths = [
        _folded(
            [
                Step(f"{printable(name)}: {_spelt(cell, words.get(name, {}))}", colour[name], value)
                for name, cell, value in zip(X, cells, row[:-1], strict=True)
            ]
        )
        for cells, row in zip(X.itertuples(index=False), values, strict=True)
    ]
    sizes = [[step.value for step in path] for path in paths]
    totals = np.column_stack([values[:, -1], sizes]).cumsum(axis=1)
    # All the rows share one axis, so that their bars can be compared.
    low, span = totals.min(), np.ptp(totals)
    places = ((totals - low) / span if span else totals * 0 + 0.5).round(4).tolist()
    decimals = decimals_for(span, 3, at_least=2)
    rows = []
    for row, (name, path) in enumerate(zip(X.index, paths, strict=True)):
        steps = [
            step._asdict() | {"value": _signed(f"{step.value:+z.{decimals}f}")} for step in path
        ]
        start, end = (_signed(f"{total:z.{decimals}f}") for total in totals[row, [0, -1]])
        chance = f"{(1 + np.tanh(totals[row, -1] / 2)) / 2:.1%}" if log_odds else None
        ends = {"start": start, "end": end, "chance": chance}
        rows.append({"name": printable(name), "steps": steps, "places": places[row]} | ends)
    return Explorer("waterfall", {"rows": rows}, [_still(rows[0])])


def _folded(steps: list[Step]) -> list[Step]:
    """The longest steps in their own order, and then the rest as one."""
    if len(steps) <= MOST_FEATURES + 1:  # a bar for one other feature may as well name it
        return steps
    order = np.argsort([-abs(step.value) for step in steps], kind="stable")
    longest, rest = sorted(order[:MOST_FEATURES]), order[MOST_FEATURES:]
    others = Step(f"{len(rest):,} other features", GREY, sum(steps[n].value for n in rest))
    return [*(steps[n] for n in longest), others]


def _checked(contributions: Any, X: pd.DataFrame) -> np.ndarray:
    if not isinstance(X, pd.DataFrame):
        raise TypeError(f"X must be a pandas DataFrame, got {type(X).__name__}.")
    names = name_list(X.columns, None, "X")
    require_at_most(len(X), MOST_ROWS, "rows", "Pass a few rows, and their contributions.")
    if hasattr(contributions, "base_values"):
        contributions = _from_explanation(contributions, X)
    values, shape = np.asarray(contributions, dtype=float), (len(X), len(names) + 1)
    if X.empty or values.shape != shape:
        raise ValueError(
            f"contributions has shape {values.shape}, but X needs {shape}: at least one row, a "
            "column for each feature, and one for the model's base value. Pass one class at a time."
        )
    if not np.isfinite(values).all():
        raise ValueError("contributions has missing or infinite values.")
    if isinstance(contributions, pd.DataFrame):
        for given, own in (contributions.columns[:-1], X.columns), (contributions.index, X.index):
            if set(given) == set(own) and not given.equals(own):
                raise ValueError("contributions and X have their labels in different orders.")
    if not np.allclose(values[:, -1], values[0, -1]):
        raise ValueError("The last column must be the model's base value, the same in every row.")
    return values


def _from_explanation(explanation: Any, X: pd.DataFrame) -> Any:
    """The shap package keeps the base value apart from the SHAP values."""
    if np.ndim(explanation.values) != 2:
        raise ValueError(
            "The explanation must hold a table of rows for one class. Pass explanation[:, :, 1] "
            "for the second of several classes, or explanation[:1] for the first row."
        )
    base = np.broadcast_to(explanation.base_values, len(explanation.values))
    values = np.column_stack([explanation.values, base])
    if explanation.feature_names is None or len(values) != len(X):
        return values
    return pd.DataFrame(values, X.index, [*explanation.feature_names, "base value"])


def _spelt(cell: Any, words: Any) -> str:
    if pd.isna(cell):
        return "missing"
    return printable(words.get(cell, amount(cell, 3, 2) if isinstance(cell, float) else cell))


def _signed(number: str) -> str:
    return number.replace("-", "−")


def _still(row: dict[str, Any]) -> Picture:
    """One row's waterfall."""
    lines = [("Base value", row["start"])]
    lines += [(step["label"], step["value"]) for step in row["steps"]]
    lines += [("Prediction", row["end"])]
    left, right = (
        round(FONT_SIZE * max(map(ems, side))) + 2 * MARGIN for side in zip(*lines, strict=True)
    )
    length, height, places = 240, 30, np.array(row["places"])
    xs = left + length * (places - places.min()) / (np.ptp(places) or 1)
    parts = [rect(x - 0.5, height * n + 5, 1, height + 20, GREY) for n, x in enumerate(xs)]
    for n, step in enumerate(row["steps"]):
        start, end, y = xs[n], xs[n + 1], height * (n + 1) + 5
        neck = end - np.clip(end - start, -8, 8)
        arrow = f"M{start:.1f} {y}H{neck:.1f}L{end:.1f} {y + 10}L{neck:.1f} {y + 20}H{start:.1f}Z"
        parts.append(f'<path d="{arrow}" fill="{step["colour"]}"/>')
    for x, n in (xs[0], 0), (xs[-1], len(xs)):
        parts.append(rect(x - 2, height * n + 5, 4, 20, INK))
    width = left + length + right
    for n, (label, value) in enumerate(lines):
        parts.append(text(label, MARGIN, height * n + 20))
        parts.append(text(value, width - MARGIN, height * n + 20, 'text-anchor="end"'))
    title = f"For {row['name']}, the steps lead from {row['start']} to {row['end']}"
    title += f", a chance of {row['chance']}" if row["chance"] else ""
    facts = "; ".join(f"{step['label']}, {step['value']}" for step in row["steps"])
    return titled(title, facts, parts, width, height * len(lines))
