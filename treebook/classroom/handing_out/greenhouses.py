"""The numbers of `04-at-work`: two sums for paper, and a lettuce grower's table with traps in it.

Like the recipes in `variants.py`, this is part of hand-out format 1. It draws whole numbers only.
"""

from fractions import Fraction
from itertools import product
from typing import Any

from treebook.checks.at_work import LATE
from treebook.classroom.handing_out.draws import Draws

SIDE = 30  # greenhouses, and weeks: each greenhouse has one crop a week
MINERALS = (
    *("boron", "calcium", "chloride", "cobalt", "copper", "iron"),
    *("nickel", "nitrate", "potash", "silica", "sulphur", "zinc"),
)
EARLY = "when the tank is filled", "the day before planting", "as the crop is planted"


def at_work(draws: Draws) -> dict[str, Any]:
    split, node_values, gain = _split(draws)
    model, base_value, shap_value = _model(draws)
    crops, roles = _crops(draws)
    recorded = {}
    for name in sorted(MINERALS):
        times = LATE if name in roles["leaks"] else EARLY
        recorded[name] = times[draws.below(len(times))]
    return {
        "given": {"split": split, "model": model, "recorded": recorded, "crops": crops},
        "node_values": node_values,
        "gain": gain,
        "base_value": base_value,
        "shap_value": shap_value,
        "roles": roles,
        "leaks": roles["leaks"],
        "copies": roles["copies"],
        "partition": roles["partition"],
        "decoys": roles["decoys"],
        "keep": sorted([roles["copies"][0], *roles["causes"]]),
    }


def _split(draws: Draws) -> tuple[dict[str, list[list[int]]], dict[str, float], float]:
    """Each side's groups of crops, as [chance so far in tenths, bad crops, good crops]."""
    while True:
        split = {
            side: [[tenths + draws.below(3), *(1 + n for n in draws.column(12, 2))] for tenths in t]
            for side, t in {"left": (1, 5), "right": (2, 7)}.items()
        }
        nodes = split | {"parent": split["left"] + split["right"]}
        R: dict[str, Fraction] = {}
        v: dict[str, Fraction] = {}
        for node, groups in nodes.items():
            R[node] = Fraction(sum(10 * good - p * (bad + good) for p, bad, good in groups), 10)
            cover = Fraction(sum(p * (10 - p) * (bad + good) for p, bad, good in groups), 100)
            v[node] = R[node] / (cover + 1)
        # A sum near zero would let a wrong method give the right answer.
        if R["left"] * R["right"] < 0 and all(2 <= abs(total) <= 9 for total in R.values()):
            gain = sum((v[side] - v["parent"]) * R[side] for side in split)
            return split, {node: round(float(v[node]), 3) for node in v}, round(float(gain), 3)


def _model(draws: Draws) -> tuple[list[int], float, float]:
    """Predictions for three yes-or-no features. The last row's first feature is to be explained."""
    rows = list(product((0, 1), repeat=3))
    while True:
        grams = [160 + 24 * sum(row) + 4 * draws.below(20) for row in rows]
        guess: dict[tuple[int, ...], Fraction] = {}
        for known in (), (0,), (1,), (2,), (0, 1), (0, 2), (1, 2), (0, 1, 2):
            alike = [g for g, row in zip(grams, rows, strict=True) if all(row[k] for k in known)]
            guess[known] = Fraction(sum(alike), len(alike))
        steps = [guess[0, *others] - guess[others] for others in [(), (1,), (2,), (1, 2)]]
        value = (sum(steps) + steps[0] + steps[3]) / 6
        switched = [grams[4 + others] - grams[others] for others in range(4)]
        from_zero = Fraction(sum(switched) + switched[0] + switched[3], 6)
        wrong: list[Fraction | int] = [0, *steps, sum(steps) / Fraction(4), switched[3], from_zero]
        is_clear = all(abs(value - other) > Fraction(1, 4) for other in wrong)
        if is_clear and -value not in steps and guess[()] != grams[0]:
            return grams, float(guess[()]), round(float(value), 3)


def _crops(draws: Draws) -> tuple[dict[str, list[int]], dict[str, Any]]:
    """Either the greenhouses differ, or the weeks drift. Tonic is given mostly at one extreme."""
    rows = SIDE * SIDE
    week, house = [n // SIDE for n in range(rows)], [n % SIDE for n in range(rows)]
    partition = ("houses", "latest")[draws.below(2)]
    if partition == "houses":
        unit, other, ranks = house, week, draws.shuffled(range(SIDE))
    else:
        unit, other, ranks = week, house, list(range(SIDE))[:: _sign(draws)]
    marks, other_marks = _unrelated(draws, ranks), draws.shuffled(range(SIDE))
    lean = 20 * _sign(draws)
    tonic = draws.outcomes(50 + (lean if ranks[u] >= SIDE // 2 else -lean) for u in unit)

    strong, dial, switch, spare = (draws.column(levels, rows) for levels in (30, 5, 2, 3))
    has_spare = draws.below(2)
    effects = [
        ([ranks[u] for u in unit], 5 if partition == "houses" else 4),
        (tonic, (-20, -15, -10, 10, 15, 20)[draws.below(6)]),
        (strong, 3 * _sign(draws)),
        (dial, 14 * _sign(draws)),
        (switch, 38 * _sign(draws)),
        (spare, 24 * _sign(draws) * has_spare),
        *((draws.column(29, rows), 1) for _ in range(3)),  # luck
    ]
    grams = [sum(column[row] * size for column, size in effects) for row in range(rows)]
    lift = 400 - sum(grams) // rows
    grams = [weight + lift for weight in grams]

    columns = {
        "strong": [10 + n for n in strong],
        "copy": [19 + 2 * n + draws.below(3) for n in strong],
        "dial": dial,
        "switch": switch,
        "spare": spare,
        "label": [20 + marks[u] for u in unit],
        "other label": [20 + other_marks[u] for u in other],
        "lucky": draws.column(1000, rows),
        "coin": draws.column(2, rows),
        "die": draws.column(5, rows),
        "loud leak": [(weight + draws.below(30)) // 4 for weight in grams],
        "quiet leak": [(weight + draws.below(200)) // 15 for weight in grams],
    }
    name = dict(zip(columns, draws.shuffled(MINERALS), strict=True))
    crops = {
        "house": [1 + n for n in house],
        "week": [1 + n for n in week],
        **dict(sorted((name[role], column) for role, column in columns.items())),
        "tonic": tonic,
        "grams": grams,
    }
    return crops, {
        "partition": partition,
        "leaks": sorted([name["loud leak"], name["quiet leak"]]),
        "copies": sorted([name["strong"], name["copy"]]),
        "causes": sorted(name[role] for role in ["dial", "switch", "spare"][: 2 + has_spare]),
        "decoys": {"label": name["label"], "lucky": name["lucky"]},
    }


def _sign(draws: Draws) -> int:
    return 2 * draws.below(2) - 1


def _unrelated(draws: Draws, ranks: list[int]) -> list[int]:
    """A reading for each greenhouse or week, such that close readings do not mean close ranks.

    With so few of them, luck alone would often make the reading useful on new ones too.
    """
    centred = [2 * rank - (SIDE - 1) for rank in ranks]
    total = sum(c * c for c in centred)
    while True:
        marks = draws.shuffled(range(SIDE))
        line = [c for _, c in sorted(zip(marks, centred, strict=True))]
        trend = sum((2 * place - (SIDE - 1)) * c for place, c in enumerate(line))
        near = [sum(a * b for a, b in zip(line, line[gap:], strict=False)) for gap in (1, 2, 3)]
        if 10 * abs(trend) < total and all(-5 * total < 20 * alike < -total for alike in near):
            return marks
