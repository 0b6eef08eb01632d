"""The two stills that are not ordinary charts."""

from itertools import accumulate
from typing import Any

from helpers.impurity import gini
from treekit.figures.picture import Picture
from treekit.figures.sketch import FONT_SIZE, MARGIN, rect, text, titled
from treekit.figures.style import GREY, ems
from treekit.interactive.figure import CLASS_COLOURS
from treekit.language import N_, _

DIFFERENT = "#F3C969"  # as in web/figure.css


def pairs_of_draws(counts: list[int], names: list[str]) -> Picture:
    """A square of all the pairs of draws from a node, shaded where the two differ."""
    n, side, left, top = sum(counts), 200, MARGIN + 12, 12
    parts = [rect(left, top, side, side, DIFFERENT)]
    starts = accumulate(counts, initial=0)
    for start, count, colour in zip(starts, counts, CLASS_COLOURS, strict=False):
        at, size = side * start / n, side * count / n
        parts += [
            rect(left + at, 0, size, 9, colour),
            rect(MARGIN, top + at, 9, size, colour),
            rect(left + at, top + at, size, size, "#ECEEF1"),
        ]
    for at in [side * k / n for k in range(1, n)] if n <= 30 else []:
        lines = f"M{left + at:.1f} {top}v{side}M{left} {top + at:.1f}h{side}"
        parts.append(f'<path d="{lines}" stroke="#ffffff"/>')

    held = [_("{count} {name}", count=counts[k], name=name) for k, name in enumerate(names)]
    key = list(zip(held, CLASS_COLOURS, strict=False))
    key += [(_("draws differ"), DIFFERENT), (_("draws agree"), "#ECEEF1")]
    x = left + side + 16
    for row, (label, colour) in enumerate(key):
        parts += [rect(x, top + 24 * row, 14, 14, colour), text(label, x + 20, 24 * row + 24)]
    width = x + 20 + round(FONT_SIZE * max(ems(label) for label, _colour in key)) + MARGIN
    differ = n * n - sum(count * count for count in counts)
    title = _(
        "{differ} of the {n} × {n} pairs of draws differ, so Gini is {gini:.3f}",
        differ=differ,
        n=n,
        gini=gini(counts),
    )
    facts = _("The node holds {counts}", counts=_(", ").join(held))
    return titled(title, facts, parts, width, top + side)


def bars_in_pieces(features: list[dict[str, Any]]) -> Picture:
    """A bar for each feature, made of a piece for each of its splits."""
    length, parts, facts = 440, [], []
    longest = max(sum(split["of_total"] for split in f["splits"]) for f in features) or 1
    for row, feature in enumerate(features):
        count, x, y = len(feature["splits"]), float(MARGIN), 52 * row
        one, many = (
            N_("{name}: {importance} from 1 split"),
            N_("{name}: {importance} from {count} splits"),
        )
        facts.append(_(one if count == 1 else many, count=count, **feature))
        parts.append(text(facts[-1], x, y + 14))
        for split in feature["splits"]:
            size, label = length * split["of_total"] / longest, f"#{split['node']}"
            parts.append(rect(x, y + 20, size, 22, feature["colour"], GREY, 0.5))
            if size > FONT_SIZE * ems(label) + 4:
                parts.append(text(label, x + 3, y + 36))
            x += size
    width = round(max(length, *(FONT_SIZE * ems(fact) for fact in facts))) + 2 * MARGIN
    title = _("Each feature's importance is made of one piece for each split")
    return titled(title, _("; ").join(facts), parts, width, 52 * len(features) - 8)
