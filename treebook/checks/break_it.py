"""Checks for `02-break-it`. A `seed` chooses the tables that a function is tried on."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from treebook.checks._answers import (
    TWO_DECIMALS,
    Function,
    Given,
    Mistakes,
    attempt,
    judge,
    judge_function,
    numbers,
    passed,
    same,
)

DEPTH, WITHIN = 4, 0.00011  # an answer may be worked from shares with four decimals
SETTINGS = "Fit DecisionTreeClassifier(max_depth=depth, random_state=0) to the table passed in."
NO_DEPTH = "The tree's depth is not limited to `depth`."
LEVELS = {"a": 4, "b": 200, "c": 2, "d": 12}
_given = Given()


def start(given: dict[str, Any]) -> pd.DataFrame:
    """Keep a student's table for the checks, and return it."""
    _given.values = given
    return pd.DataFrame(given)


def _own_table() -> tuple[pd.DataFrame, "pd.Series[int]", "pd.Series[int]"]:
    table = pd.DataFrame(_given.get())
    return table[["Coached", "Visits", "Spend"]], table["Renewed"], table["Locker"]


def _table(seed: int) -> tuple[pd.DataFrame, "pd.Series[int]"]:
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({name: rng.integers(0, k, 300) for name, k in LEVELS.items()})
    return X, (2 * X["c"] + X["a"] / 3 + rng.normal(size=300) > 1.5).astype(int)


def _shares(X: pd.DataFrame, y: Any, depth: int | None, seed: int = 0) -> "pd.Series[float]":
    tree = DecisionTreeClassifier(max_depth=depth, random_state=seed).fit(X, y)
    return pd.Series(tree.feature_importances_, index=X.columns)


def check_ranks(ranks: Function, seed: int = 0) -> None:
    X, y = _table(seed)
    cases = [(table, y, depth) for depth in (1, 3, 12) for table in (X, X.iloc[:, [3, 0, 1, 2]])]
    answers = [numbers(attempt(ranks, *case), list(case[0])) for case in cases]
    shares = pd.DataFrame([_shares(*case).to_numpy() for case in cases])
    right = shares.rank(axis=1, ascending=False, method="min").to_numpy()
    full = pd.DataFrame([_shares(table, y, None).to_numpy() for table, _, _ in cases])
    equal = "Features with equal shares should have the same rank: the best of their places."
    order = "These are the columns' positions in sorted order. Give each column's own rank."
    backwards = "The ranking is upside down: 1 goes to the largest share."
    places = np.argsort(-shares.to_numpy(), axis=1, kind="stable")
    mistakes = [
        ("These are the shares. Turn them into ranks.", shares.to_numpy()),
        ("Ranks start at 1, not at 0.", right - 1),
        (NO_DEPTH, full.rank(axis=1, ascending=False, method="min").to_numpy()),
        (order, places),
        (order, places + 1),
    ]
    for method in "min", "average", "first":
        mistakes.append((backwards, shares.rank(axis=1, method=method).to_numpy()))
        mistakes.append((equal, shares.rank(axis=1, ascending=False, method=method).to_numpy()))
    judge_function(answers, list(right), mistakes, f"The ranks are not the tree's. {SETTINGS}")
    passed("ranks")


def _judge_own(answer: np.ndarray, right: Any, mistakes: Mistakes, advice: str) -> None:
    close = "Close. Is something rounded too far? Keep four decimals."
    judge(answer, right, mistakes, close if same(answer, right, TWO_DECIMALS) else advice, WITHIN)


def check_spend_gain(spend_gain: Any) -> None:
    X, y, locker = _own_table()
    shallow, deep, full = (_shares(X, y, depth)["Spend"] for depth in (2, DEPTH, None))
    with_locker = [_shares(X.assign(Locker=locker), y, depth)["Spend"] for depth in (2, DEPTH)]
    mistakes = [
        ("The subtraction is the wrong way round.", shallow - deep),
        ("This is a share, and the question asks how much the share grows.", deep),
        ("This compares depth 2 with a tree that has no depth limit.", full - shallow),
        ("Locker is among the features. Leave it out here.", with_locker[1] - with_locker[0]),
    ]
    advice = "This is not the gain on your own table, with its three features."
    _judge_own(numbers(spend_gain), deep - shallow, mistakes, advice)
    passed("Spend's gain")


def _noise_share(X: pd.DataFrame, y: Any, noise: Any, levels: int, depth: int | None) -> float:
    return float(_shares(X.assign(Noise=noise % levels), y, depth)["Noise"])


def check_noise_share(noise_share: Function, seed: int = 0) -> None:
    X, y = _table(seed)
    noise = pd.Series(np.random.default_rng(seed + 1).permutation(len(X)), name="noise")
    cases = [(3, 9), (17, 6), (300, 4), (300, 7)]
    answers = [numbers(attempt(noise_share, X, y, noise.copy(), *case)) for case in cases]
    right = [_noise_share(X, y, noise, levels, depth) for levels, depth in cases]
    unreduced = [_noise_share(X, y, noise, len(X), depth) for _, depth in cases]
    mistakes = [
        ("The noise keeps all its values, whatever `levels` is.", unreduced),
        (NO_DEPTH, [_noise_share(X, y, noise, levels, None) for levels, _ in cases]),
    ]
    advice = f"Add `noise % levels` as the last column, and return its share. {SETTINGS}"
    judge_function(answers, right, mistakes, advice)
    passed("noise_share")


def check_noise_shares(noise_shares: Any) -> None:
    X, y, locker = _own_table()
    levels = [2, 20, len(X)]
    right, full = ([_noise_share(X, y, locker, k, d) for k in levels] for d in (DEPTH, None))
    mistakes = [(f"These come from full trees. Use depth {DEPTH}.", full)]
    advice = f"These are not Locker's shares on your own table at depth {DEPTH}."
    _judge_own(numbers(noise_shares, levels), right, mistakes, advice)
    passed("the noise's shares")


def _with_copies(X: pd.DataFrame, y: Any, feature: str, copies: int, depth: int | None) -> Any:
    added = {f"copy {k}": X[feature] for k in range(copies)}
    shares = _shares(X.assign(**added), y, depth)
    return np.array([shares[feature], shares[[feature, *added]].sum()])


def check_with_copies(with_copies: Function, seed: int = 0) -> None:
    X, y = _table(seed)
    cases = [("b", 1, 8), ("d", 3, 7), ("b", 5, 6), ("a", 0, 4)]
    answers = [numbers(attempt(with_copies, X, y, *case), ["alone", "together"]) for case in cases]
    right = np.array([_with_copies(X, y, *case) for case in cases])
    only_copies = np.column_stack([right[:, 0], right[:, 1] - right[:, 0]])
    mistakes = [
        ("The two numbers are the wrong way round.", right[:, ::-1]),
        ("The second number leaves out the original's own share.", only_copies),
        ("No copy reaches the tree.", [_with_copies(X, y, f, 0, d) for f, _, d in cases]),
        (
            "Only one copy reaches the tree. Does each have a name of its own?",
            [_with_copies(X, y, f, min(k, 1), d) for f, k, d in cases],
        ),
        (NO_DEPTH, [_with_copies(X, y, f, k, None) for f, k, _ in cases]),
    ]
    advice = f"Add exactly `copies` columns, after all the others. {SETTINGS}"
    judge_function(answers, list(right), mistakes, advice)
    passed("with_copies")


def check_spend_together(spend_together: Any) -> None:
    X, y, _ = _own_table()
    alone, together = _with_copies(X, y, "Spend", 3, DEPTH)
    mistakes = [
        ("This is the original's share alone.", alone),
        ("This leaves out the original's own share.", together - alone),
    ]
    advice = f"This is not the joint share on your own table at depth {DEPTH}."
    _judge_own(numbers(spend_together), together, mistakes, advice)
    passed("the joint share")


def check_first_places(first_places: Function, seed: int = 0) -> None:
    X, y = _table(seed)
    X = X.assign(e=X["c"], f=X["c"])
    hint = "The check has a table of its own, and a column that never wins needs a 0."
    cases = [(X, y, list(range(12)), 2), (X, y, list(range(40, 49)), 1), (X, y, [3, 5, 8], 12)]
    answers = [numbers(attempt(first_places, *case), list(X), hint) for case in cases]

    def count(seeds: list[int], depth: int | None) -> np.ndarray:
        winners = [_shares(X, y, depth, each).argmax() for each in seeds]
        return np.bincount(winners, minlength=X.shape[1])

    right = [count(seeds, depth) for *_, seeds, depth in cases]
    mistakes = [
        ("Every tree gets the same seed.", [count([0] * len(s), d) for *_, s, d in cases]),
        ("These are proportions. Return counts.", [counts / counts.sum() for counts in right]),
        (NO_DEPTH, [count(seeds, None) for *_, seeds, _ in cases]),
    ]
    advice = "Fit one tree for each of `seeds`, with that `random_state`, and count the winners."
    judge_function(answers, right, mistakes, advice)
    passed("first_places")
