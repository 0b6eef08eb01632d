"""Each student's own numbers, and the answers to them.

Hand-outs are graded by deriving these again, so what this module returns is part of hand-out
format 1. To change a recipe, add a format and keep this one.
"""

import hashlib
import json
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from treebook.classroom.handing_out.draws import Draws
from treebook.classroom.handing_out.exact_tree import Tie, grow, shares
from treebook.classroom.handing_out.greenhouses import at_work

Values = dict[str, Any]


def folded(text: str) -> str:
    """One spelling for IDs that differ only in case, or in full-width and half-width letters."""
    return unicodedata.normalize("NFKC", text).casefold()


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts).encode("ascii")).hexdigest()


def values_for(assignment: str, student_id: str, phrase: str) -> Values:
    """What goes on each line of the master that is marked `# personal`."""
    phrase = unicodedata.normalize("NFC", phrase).strip()
    draws = Draws(int(digest(assignment, folded(student_id), phrase), 16))
    while True:
        with suppress(Tie):
            if values := RECIPES[assignment](draws):
                return values | {"seed": 1 + draws.below(10**6)}


def fingerprint(values: Values) -> str:
    """Tells whether a hand-out was made from these numbers. The phrase is not in it."""
    return digest(values["given"])[:12]


def _by_hand(draws: Draws) -> Values | None:
    """A class of students whose tree asks about Attended, and then twice about Hours."""
    rows = 40 + draws.below(31)
    attended, hours = draws.column(2, rows), draws.column(6, rows)
    passed = draws.outcomes(5 + 35 * a + 11 * h for a, h in zip(attended, hours, strict=True))
    splits = grow({"Attended": attended, "Hours": hours}, passed, 2)
    if [split.feature for split in splits] != ["Attended", "Hours", "Hours"]:
        return None
    cuts = [split.highest_left for split in splits[1:]]
    leaves = [[0, 0] for _ in range(4)]
    for a, h, p in zip(attended, hours, passed, strict=True):
        leaves[2 * a + (h > cuts[a])][p] += 1

    # Even sizes, or a split that hardly counts, would let a wrong method give the right answer.
    n = [sum(leaf) for leaf in leaves]
    gaps = [n[0] + n[1] - n[2] - n[3], n[0] - n[1], n[2] - n[3]]
    root, left, right = (split.decrease for split in splits)
    if min(map(abs, gaps)) < 4 or min(left, right) < 1.5 or abs(2 * root - left - right) < 1:
        return None
    nodes = {0: leaves, 1: leaves[:2], 4: leaves[2:]}
    counts = {node: [sum(c) for c in zip(*below, strict=True)] for node, below in nodes.items()}
    return {
        "given": {"leaves": leaves, "cuts": cuts},
        "impurities": {k: round(2 * a * b / (a + b) ** 2, 3) for k, (a, b) in counts.items()},
        "decreases": {0: round(root, 3), 1: round(left, 3), 4: round(right, 3)},
        "importances": {"Attended": round(root, 3), "Hours": round(left + right, 3)},
        "shares": {name: round(shares(splits, name), 3) for name in ("Attended", "Hours")},
    }


def _break_it(draws: Draws) -> Values | None:
    """Gym members. Every tree that a number is asked of is free of ties."""
    rows, depth = 500, 4
    X = {
        "Coached": draws.column(2, rows),
        "Visits": draws.column(3, rows),
        "Spend": draws.column(200, rows),
    }
    y = draws.outcomes(22 + 24 * c + 7 * v + s // 11 for c, v, s in zip(*X.values(), strict=True))
    shallow, deep = grow(X, y, 2), grow(X, y, depth)
    gain = shares(deep, "Spend") - shares(shallow, "Spend")
    if min(gain, shares(shallow, "Spend")) < 0.05:
        return None
    for _ in range(20):
        locker = draws.shuffled(range(rows))
        with suppress(Tie):
            noise_shares = {
                k: round(shares(grow(X | {"N": [n % k for n in locker]}, y, depth), "N"), 4)
                for k in (2, 20, rows)
            }
            if noise_shares[rows] > noise_shares[2] + 0.05:
                return {
                    "given": X | {"Locker": locker, "Renewed": y},
                    "spend_gain": round(gain, 4),
                    "noise_shares": noise_shares,
                    "spend_together": round(shares(deep, "Spend"), 4),
                }
    return None


def _report(draws: Draws) -> Values:
    """Factory batches. Three settings change the chance of a fault, and five do not."""
    rows = 1500
    parts = draws.shuffled(["belt", "dryer", "filter", "mixer", "oven", "press", "pump", "valve"])
    names = [f"{part}_{10 + draws.below(90)}" for part in parts]
    columns = [draws.column(levels, rows) for levels in (2, 7, 5, 1000, 2, 2, 3, 5)]
    a, b, c = (2 * draws.below(2) - 1 for _ in range(3))
    bend = [-22, 11, 22, 11, -22]
    y = draws.outcomes(
        50 + a * (38 * switch - 19) + b * (8 * dial - 24) + c * bend[step]
        for switch, dial, step in zip(*columns[:3], strict=True)
    )
    slopes, bends = {1: "rises", -1: "falls"}, {1: "peaks", -1: "dips"}
    shapes = dict(sorted(zip(names[:3], [slopes[a], slopes[b], bends[c]], strict=True)))
    return {
        "given": dict(sorted(zip(names, columns, strict=True))) | {"fault": y},
        "matter": list(shapes),
        "decoy": names[3],
        "shapes": shapes,
    }


RECIPES: dict[str, Callable[[Draws], Values | None]] = {
    "01-by-hand": _by_hand,
    "02-break-it": _break_it,
    "03-report": _report,
    "04-at-work": at_work,
}
