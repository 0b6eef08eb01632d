"""One feature's arithmetic, typeset."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from helpers._arguments import require_feature, require_whole_number
from helpers._models import names_of_features, single_tree
from helpers.splits import split_table
from treekit.figures.style import number, printable

# MathJax, KaTeX and LaTeX disagree about escapes inside \text{}, but agree on these outside it.
SYMBOLS = {c: "\\" + c for c in "&%$#_{}"} | {
    "\\": r"{\backslash}",
    "^": r"{\hat{\ }}",
    "~": r"{\sim}",
    "<": "{<}",
    ">": "{>}",
}


@dataclass(frozen=True, repr=False)
class Working:
    """The arithmetic as LaTeX and as plain text, and the importance that it arrives at."""

    latex: str
    text: str
    total: float

    def __repr__(self) -> str:
        return self.text

    def _repr_latex_(self) -> str:
        return f"$${self.latex}$$"


def show_working(
    model: Any,
    feature: Any,
    decimals: int | None = None,
    *,
    feature_names: Iterable[Any] | None = None,
) -> Working:
    """The sum that gives `feature` its importance, a line per split.

    `decimals=3` works from impurities rounded as a drawing shows them. Otherwise the arithmetic
    is exact, and only its display is rounded.
    """
    tree = single_tree(model)
    names = names_of_features(model, feature_names)
    require_feature(feature, names)
    require_whole_number(decimals, 0, "decimals")
    table = split_table(tree, names)
    shown = 6 if decimals is None else decimals

    lines, total = [], 0.0
    for split in table[table["feature"] == feature].to_dict("records"):
        products, terms = [], []
        for side in ("", "_left", "_right"):
            n, impurity = split[f"n{side}"], split[f"impurity{side}"]
            if decimals is not None:
                impurity = round(impurity, decimals)
            products.append(n * impurity)
            terms.append(f"{number(n, 6)} × {number(impurity, shown)}")
        decrease = products[0] - products[1] - products[2]
        total += decrease
        sum_ = f"{terms[0]} - ({terms[1]} + {terms[2]})"
        lines.append((f"#{split['node']}:", sum_, number(decrease, shown)))

    label = f"importance of {printable(feature)}" + ("" if lines else " (no splits)")
    result = number(total, shown)
    text = [f"{node} {sum_} = {value}" for node, sum_, value in lines] + [f"{label} = {result}"]
    # No macros here, not even a control space: MathJax refuses to expand one in a long formula.
    latex = [
        rf"{_as_latex(node + ' ')} {sum_} &= {value}".replace("×", r"\times")
        for node, sum_, value in lines
    ]
    latex.append(rf"{_as_latex(label)} &= \mathbf{{{result}}}")
    body = " \\\\\n".join(latex)
    return Working(f"\\begin{{aligned}}\n{body}\n\\end{{aligned}}", "\n".join(text), total)


def _as_latex(text: str) -> str:
    pieces = re.split(f"([{re.escape(''.join(SYMBOLS))}])", text)
    return "".join(SYMBOLS.get(piece, rf"\text{{{piece}}}") for piece in pieces if piece)
