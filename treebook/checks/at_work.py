"""Checks for `04-at-work`. The planted truth is not here, and only grading passes it in."""

from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from treebook.checks import _on_paper
from treebook.checks._answers import (
    Given,
    NotYet,
    judge,
    judge_typed,
    numbers,
    passed,
    require_typed,
)
from treebook.checks.report import LATER

Roles = Mapping[str, Any]  # what was planted: the partition, leaks, copies, causes and decoys
PARTITIONS = ["random", "houses", "latest"]
LATE = "as the crop is cut", "when the tank is drained"  # part of hand-out format 1
SIZE_WITHIN = 4  # grams, which allows for any fair choice of what to hold equal
_given = Given()


def start(given: dict[str, Any]) -> pd.DataFrame:
    """Keep a student's numbers for the checks, and return their table."""
    _given.values = given
    return pd.DataFrame(given["crops"])


def split() -> pd.DataFrame:
    """The crops on each side of the student's boosted split."""
    rows = [
        (side, tenths / 10, bad, good)
        for side, groups in _given.get()["split"].items()
        for tenths, bad, good in groups
    ]
    return pd.DataFrame(rows, columns=["side", "chance so far", "bad", "good"]).set_index("side")


def predictions() -> pd.DataFrame:
    """The student's small model, with a row for each kind of crop."""
    kinds = pd.DataFrame(product((0, 1), repeat=3), columns=["Lamp", "Fan", "Mist"])
    return kinds.assign(grams=_given.get()["model"])


def notes() -> pd.DataFrame:
    """When each mineral is measured."""
    return pd.DataFrame({"measured": _given.get()["recorded"]})


def check_split(node_values: Any, gain: Any) -> None:
    require_typed("node_values")
    require_typed("gain")
    given = _given.get()["split"]
    advice = "A value is wrong. Find R and C for each group, and add them up by node."
    judge_typed(
        numbers(node_values, _on_paper.NODES), *_on_paper.node_values(given), advice, 0.0011
    )
    advice = "The values are right, and the gain is not. Watch the signs, and keep three decimals."
    judge_typed(numbers(gain), *_on_paper.gain(given), advice, 0.04)
    passed("the values and the gain")


def check_shap(base_value: Any, shap_value: Any) -> None:
    require_typed("base_value")
    require_typed("shap_value")
    model = _given.get()["model"]
    mistakes = [("The base value is not the crop with nothing on. Nothing is known.", model[0])]
    advice = "The base value is wrong. It is your guess when you know nothing about the crop."
    judge_typed(numbers(base_value), np.mean(model), mistakes, advice, 0.051)
    advice = "The SHAP value is wrong. In each order, see what learning of Lamp does to the guess."
    judge_typed(numbers(shap_value), *_on_paper.shap_value(model), advice, 0.051)
    passed("the base value and the SHAP value")


def _minerals(answer: Any) -> set[str]:
    if isinstance(answer, str) or not isinstance(answer, Iterable):
        raise NotYet("The answer should be a list of column names.")
    names = list(answer)
    for name in names:
        if not isinstance(name, str) or name not in _given.get()["recorded"]:
            raise NotYet(f"{name!r} is not one of the minerals in your table.")
    if not names:
        raise NotYet("Name at least one mineral.")
    return set(names)


def _refuse(*faults: tuple[Any, str]) -> None:
    """Raise with the message of every fault that holds."""
    if found := [message for holds, message in faults if holds]:
        raise NotYet(" ".join(found))


def check_leaks(leaks: Any) -> None:
    """This one answers at once, since a missed leak would spoil every later answer."""
    named = _minerals(leaks)
    late = {name for name, time in _given.get()["recorded"].items() if time in LATE}
    _refuse(
        (late - named, "A leak is missing. It need not have a large share: ask when it is known."),
        (named - late, "A mineral in the list is known in time. A large share makes no leak."),
    )
    passed("the leaks")


def check_copies(copies: Any, truth: Roles | None = None) -> None:
    named = _minerals(copies)
    if len(named) != 2:
        raise NotYet("Name two different minerals.")
    if truth is None:
        return passed("the form of your list", LATER)
    if named & set(truth["leaks"]):
        raise NotYet("The pair has a leak in it. Remove the leaks before you compare columns.")
    if named != set(truth["copies"]):
        raise NotYet("These are not near-copies. Compare the columns, and not their scores.")
    passed("the near-copies")


def check_partition(partition: Any, truth: Roles | None = None) -> None:
    if not isinstance(partition, str) or partition not in PARTITIONS:
        raise NotYet(f"The answer should be one of {PARTITIONS}.")
    if truth is None:
        return passed("the form of your answer", LATER)
    if partition == "random":
        raise NotYet(
            "Random rows flatter this model: it has met each one's greenhouse and week before. "
            "The honest partition is not the one with the smallest error."
        )
    if partition != truth["partition"]:
        raise NotYet(
            "On your table, this partition flatters the model about as much as random rows do. "
            "Compare all three errors, with the leaks removed."
        )
    passed("the partition")


def check_decoys(decoys: Any, truth: Roles | None = None) -> None:
    if not isinstance(decoys, Mapping) or set(decoys) != {"label", "lucky"}:
        raise NotYet('The answer should be a dict with the keys "label" and "lucky".')
    if len(_minerals(decoys.values())) != 2:
        raise NotYet("Name two different minerals.")
    if truth is None:
        return passed("the form of your answer", LATER)
    right = truth["decoys"]
    if set(decoys.values()) == set(right.values()) and decoys["label"] != right["label"]:
        raise NotYet("They are the wrong way round. Which one also scores on random held-out rows?")
    _refuse(
        (
            decoys["label"] != right["label"],
            "The label is wrong. Look for a score that vanishes when the partition is honest.",
        ),
        (
            decoys["lucky"] != right["lucky"],
            "The lucky mineral is wrong. Count each column's different values.",
        ),
    )
    passed("the decoys")


def check_keep(keep: Any, truth: Roles | None = None) -> None:
    named = _minerals(keep)
    if truth is None:
        return passed("the form of your list", LATER)
    leaks, copies, causes = (set(truth[role]) for role in ("leaks", "copies", "causes"))
    label, lucky = truth["decoys"]["label"], truth["decoys"]["lucky"]
    _refuse(
        (named & leaks, "The list has a leak, which will not be known in time."),
        (copies <= named, "It has both near-copies, and the grower need pay for only one."),
        (
            not copies & named,
            "It has neither near-copy. Each adds nothing beside the other, but one is needed.",
        ),
        (label in named, "It has a mineral that helps only under a flattering partition."),
        (lucky in named, "It has a mineral whose share comes from its many values."),
        (
            named - leaks - copies - causes - {label, lucky},
            "It has a mineral that does nothing. Noise scores above zero about half of the time.",
        ),
        (causes - named, "It leaves out a cause. One with few values can have a small share."),
    )
    passed("the minerals to keep")


def _tonic(columns: list[str], labels: list[str]) -> float:
    """Tonic's size in a regression on these columns, within each value of the labels."""
    crops = pd.DataFrame(_given.get()["crops"])
    terms = pd.get_dummies(crops[["tonic", *columns, *labels]], columns=labels).assign(one=1)
    return float(np.linalg.lstsq(terms.to_numpy(float), crops["grams"], rcond=None)[0][0])


def check_size(size: Any, truth: Roles | None = None) -> None:
    answer = numbers(size)
    if truth is None:
        return passed("the form of your answer", LATER)
    causes, labels = [*truth["copies"], *truth["causes"]], ["house", "week"]
    right = _tonic(causes, labels)
    unequal = (
        "This credits the tonic with where or when it was given. To hold the greenhouse and the "
        "week equal, give each greenhouse and each week a column of its own, as `pd.get_dummies` "
        "does. Entered as plain numbers, they allow only for a straight line."
    )
    mistakes = [
        (unequal, _tonic([], [])),
        (unequal, _tonic(causes, [])),
        (unequal, _tonic([*causes, "house", "week"], [])),
        (unequal, _tonic([*causes, "house"], ["week"])),
        (unequal, _tonic([*causes, "week"], ["house"])),
        ("Check the sign: it is with tonic, less without.", -right),
        (
            "Is a leak held equal? It echoes the weight, and so hides the effect.",
            _tonic([*causes, *truth["leaks"]], labels),
        ),
    ]
    advice = "This is not the tonic's effect in grams. Check what your regression holds equal."
    judge(answer, right, mistakes, advice, SIZE_WITHIN)
    passed("the tonic's effect")
