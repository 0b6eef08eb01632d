"""Checks for `03-report`. The planted truth is not here, and only grading passes it in."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from treebook.checks._answers import (
    ROUNDED,
    TWO_DECIMALS,
    Function,
    Given,
    NotYet,
    attempt,
    judge,
    judge_function,
    numbers,
    passed,
    same,
)

BORROWED = ("helpers", "treekit", "sklearn.inspection")
SHAPES = ["rises", "falls", "peaks", "dips"]
LATER = "Whether it is right is checked after you hand it in."
_given = Given()


def start(given: dict[str, Any]) -> pd.DataFrame:
    """Keep a student's table for the checks, and return it."""
    _given.values = given
    return pd.DataFrame(given)


class _Witness(DecisionTreeClassifier):  # type: ignore[misc]
    """A tree that remembers the tables it was asked about, and may be fitted only once."""

    def fit(self, X: Any, y: Any) -> "_Witness":
        if hasattr(self, "tree_"):
            raise NotYet("It fits the model again. Ask the model as it is.")
        super().fit(X, y)
        self.asked: list[np.ndarray] = []
        return self

    def predict(self, X: Any) -> Any:
        self.asked.append(np.array(X))
        return super().predict(X)


def _case(seed: int) -> tuple[_Witness, pd.DataFrame, "pd.Series[int]"]:
    """A model, and held-out rows whose index is not 0, 1, 2, ..."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.integers(0, 10, (700, 3)), columns=["a", "b", "c"])
    y = (X["a"] + X["b"] / 2 + 2 * rng.normal(size=700) > 7).astype(int)
    held_out = rng.permutation(400) + 300
    model = _Witness(max_depth=5, random_state=0).fit(X[:300], y[:300])
    return model, X.iloc[held_out], y.iloc[held_out]


def check_shuffle_drop(shuffle_drop: Function, seed: int = 0) -> None:
    model, X, y = _case(seed)
    before, rows = model.score(X, y), X.to_numpy()
    for column, feature in enumerate(["a", "b"]):
        model.asked.clear()
        rng = np.random.default_rng(seed)
        answer = numbers(attempt(shuffle_drop, model, X, y, feature, rng, without=BORROWED))
        if not model.asked:
            raise NotYet("It never asks the model to predict. Score the model before and after.")
        changed = [table for table in model.asked if not np.array_equal(table, rows)]
        if not changed:
            raise NotYet(
                "The model never sees a shuffled column. pandas lines a Series up by its index, "
                "which undoes a shuffle: assign an array."
            )
        if rng.random() == np.random.default_rng(seed).random():
            raise NotYet("It does not use `rng`, so its result cannot be repeated.")
        table = changed[-1]
        if not np.array_equal(np.delete(table, column, 1), np.delete(rows, column, 1)):
            raise NotYet("Other columns move too. Shuffle only `feature`.")
        if not np.array_equal(np.sort(table[:, column]), np.sort(rows[:, column])):
            raise NotYet("The column's values change. Keep them all, and change only their order.")
        after = model.score(pd.DataFrame(table, columns=X.columns), y)
        mistakes = [
            ("The subtraction is the wrong way round.", after - before),
            ("This is the accuracy after the shuffle, not the drop.", after),
            ("This is a ratio. Return the difference.", 1 - after / before),
        ]
        advice = "Shuffle once, and return the drop in accuracy."
        is_close = same(answer, before - after, TWO_DECIMALS)
        judge(answer, before - after, mistakes, ROUNDED if is_close else advice)
    passed("shuffle_drop")


def check_average_chance(average_chance: Function, seed: int = 0) -> None:
    model, X, _ = _case(seed)
    cases = [("a", 2), ("a", 7), ("b", 0), ("b", 8)]
    answers = [numbers(attempt(average_chance, model, X, *c, without=BORROWED)) for c in cases]
    tables = [X.assign(**{feature: value}) for feature, value in cases]

    def mean_chances(tables: list[pd.DataFrame]) -> list[float]:
        return [model.predict_proba(table)[:, 1].mean() for table in tables]

    right = mean_chances(tables)
    mistakes = [
        ("It averages the chances of both classes. Keep only class 1.", [0.5] * len(cases)),
        ("This is the chance of class 0.", [1 - chance for chance in right]),
        ("It averages predicted classes, not chances.", [model.predict(t).mean() for t in tables]),
        (
            "It picks the rows that already have the value. Give the value to every row.",
            mean_chances([X[X[feature] == value] for feature, value in cases]),
        ),
        (
            "It predicts for one average row. Predict for every row, and then average.",
            mean_chances([table.mean().to_frame().T for table in tables]),
        ),
    ]
    judge_function(answers, right, mistakes, "Set the column in a copy, predict, then average.")
    passed("average_chance")


def _settings(answer: Any) -> set[str]:
    if isinstance(answer, str) or not isinstance(answer, Iterable):
        raise NotYet("The answer should be a list of column names.")
    names, known = list(answer), list(_given.get())[:-1]
    for name in names:
        if not isinstance(name, str) or name not in known:
            raise NotYet(f"{name!r} is not one of the settings in your table.")
    if not names:
        raise NotYet("Name at least one setting.")
    return set(names)


def check_matter(matter: Any, truth: list[str] | None = None) -> None:
    named = _settings(matter)
    if truth is None:
        return passed("the form of your list", LATER)
    faults = []
    if named - set(truth):
        faults.append("The list includes a setting that does not matter.")
    if set(truth) - named:
        faults.append("The list leaves out a setting that matters.")
    if faults:
        raise NotYet(" ".join([*faults, "Judge on several sets of held-out rows."]))
    passed("the settings that matter")


def check_decoy(decoy: Any, truth: str | None = None) -> None:
    if not isinstance(decoy, str):
        raise NotYet("The answer should be one column name, in quotes.")
    _settings([decoy])
    if truth is None:
        return passed("the form of your answer", LATER)
    if decoy != truth:
        raise NotYet("This is not the decoy. Look for a large share and no held-out importance.")
    passed("the decoy")


def check_shapes(shapes: Any, truth: dict[str, str] | None = None) -> None:
    if not isinstance(shapes, Mapping):
        raise NotYet("The answer should be a dict from a column name to a word.")
    _settings(shapes)
    for word in shapes.values():
        if not isinstance(word, str) or word not in SHAPES:
            raise NotYet(f"Each word should be one of {SHAPES}.")
    if truth is None:
        return passed("the form of your answer", LATER)
    # A setting that does not matter has been paid for in the list, and is not counted again.
    if not set(truth) <= set(shapes):
        raise NotYet("A setting that matters has no shape.")
    if any(shapes[name] != shape for name, shape in truth.items()):
        raise NotYet("A shape is wrong. Follow each setting through its whole range.")
    passed("the shapes")
