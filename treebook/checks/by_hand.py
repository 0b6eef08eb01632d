"""Checks for `01-by-hand`. A `seed` chooses the cases that a function is tried on."""

from types import SimpleNamespace
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from treebook.checks import _arithmetic as known
from treebook.checks._answers import (
    ROUNDED,
    TWO_DECIMALS,
    Function,
    Given,
    NotYet,
    attempt,
    judge_function,
    judge_typed,
    numbers,
    passed,
    require_typed,
    same,
)
from treebook.language import _
from treekit.language import N_

BORROWED = ("helpers", "treekit", "sklearn", "treebook")
NODES, FEATURES = [0, 1, 4], ["Attended", "Hours"]
ARRAYS = (
    "children_left children_right feature threshold impurity value n_node_samples "
    "weighted_n_node_samples n_features node_count"
)
_given = Given()


def start(given: dict[str, Any]) -> None:
    """Keep a student's tree for the checks, and print it."""
    _given.values = given
    (a, b, c, d), (first, second) = np.array(given["leaves"]), given["cuts"]
    rows = [
        ("#0 " + _("all students"), a + b + c + d, "Attended"),
        ("├─ #1 " + _("absent"), a + b, "Hours"),
        (f"│  ├─ #2 Hours ≤ {first}", a, ""),
        (f"│  └─ #3 Hours > {first}", b, ""),
        ("└─ #4 " + _("attended"), c + d, "Hours"),
        (f"   ├─ #5 Hours ≤ {second}", c, ""),
        (f"   └─ #6 Hours > {second}", d, ""),
    ]
    print(_("node                failed passed  split on"))
    line = N_("{node:19}     {failures:2}     {passes:2}  {feature}")
    for node, (failures, passes), feature in rows:
        print(_(line, node=node, failures=failures, passes=passes, feature=feature).rstrip())


def _terms(left: Any, right: Any) -> tuple[np.ndarray, np.ndarray]:
    """Sizes and impurities of parents and children, from the children's counts in each split."""
    nodes = np.array([np.add(left, right), left, right])
    return nodes.sum(axis=2), np.apply_along_axis(known.impurity, 2, nodes)


def _own_tree() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The terms, and how far each decrease can move if impurities keep only three decimals."""
    a, b, c, d = np.array(_given.get()["leaves"])
    n, g = _terms([a + b, a, c], [c + d, b, d])
    return n, g, 0.001 * n[0] + 0.005


def _wrong_impurities(cases: list[Any]) -> list[tuple[str, list[float]]]:
    ps = [np.array(counts) / sum(counts) for counts in cases]
    return [
        (N_("This is the chance that two draws agree, not differ."), [sum(p * p) for p in ps]),
        (N_("Only one class's term is there. Each has one."), [p[0] * (1 - p[0]) for p in ps]),
        (N_("It works for two classes only."), [2 * p[0] * (1 - p[0]) for p in ps]),
        (N_("It works for two classes only."), [2 * p[0] * p[1] for p in ps]),
        (N_("It works for two classes only."), [1 - sum(p[:2] ** 2) for p in ps]),
        (N_("This is the error rate of guessing the commonest class."), [1 - max(p) for p in ps]),
        (N_("This is entropy, not Gini."), [-sum(p[p > 0] * np.log2(p[p > 0])) for p in ps]),
        (N_("It uses counts where proportions belong."), [1 - np.dot(c, c) for c in cases]),
        (N_("It uses counts where proportions belong."), [sum(c) - np.dot(c, c) for c in cases]),
    ]


def check_impurities(impurities: Any) -> None:
    require_typed("impurities")
    g = _own_tree()[1]
    a, b, c, d = np.array(_given.get()["leaves"])
    answer = numbers(impurities, NODES)
    mistakes = _wrong_impurities([a + b + c + d, a + b, c + d])
    judge_typed(answer, g[0], mistakes, _look_again(answer, g[0], 0.0011), 0.0011)
    print(_("Passed: the impurities."))


def check_decreases(decreases: Any) -> None:
    require_typed("decreases")
    n, g, slack = _own_tree()
    answer, right = numbers(decreases, NODES), known.decreases(n, g)
    mistakes = known.wrong_decreases(n, g)
    mistakes.append(
        (N_("These are divided by the whole class's size. Leave that out."), right / n[0, 0])
    )
    judge_typed(answer, right, mistakes, _look_again(answer, right, slack), slack)
    if same(answer, right, 0.006):
        print(_("Passed: the decreases."))
    else:
        print(_("Passed: the decreases. They differ only by rounding."))


def check_shares(importances: Any, shares: Any) -> None:
    require_typed("importances")
    require_typed("shares")
    n, g, slack = _own_tree()
    features = np.array([0, 1, 1])
    right = np.bincount(features, known.decreases(n, g))
    sums, parts = numbers(importances, FEATURES), numbers(shares, FEATURES)
    mistakes = known.wrong_sums(features, n, g, 2)
    mistakes.append(
        (N_("These are shares. Importances come before normalising."), right / sum(right))
    )
    advice = N_("The importances do not follow from your tree. Get the decreases to pass first.")
    judge_typed(sums, right, mistakes, advice, np.bincount(features, slack))
    mistakes = [(known.NOT_NORMALISED, sums / scale) for scale in (1, n[0, 0])]
    if abs(parts.sum() - 100) <= 1:
        raise NotYet(_("These are percentages. Shares add up to 1."))
    advice = N_("The importances are right, but the shares do not follow from them.")
    judge_typed(parts, sums / sums.sum(), mistakes, advice, 0.006)
    print(_("Passed: the importances and shares."))


def _look_again(answer: np.ndarray, right: np.ndarray, within: Any) -> str:
    wrong = [f"#{node}" for node in np.array(NODES)[np.abs(answer - right) > within]]
    nodes = _(" and ").join(wrong)
    return _("Look again at {nodes}. Use your own tree, and keep three decimals.", nodes=nodes)


def check_gini(gini: Function, seed: int = 0) -> None:
    rng = np.random.default_rng(seed)
    cases = [rng.integers(1, 60, classes).tolist() for classes in (2, 2, 3, 5)]
    cases += [[0, cases[0][0]], [7, 0, cases[0][1]]]
    answers = [numbers(attempt(gini, counts, without=BORROWED)) for counts in cases]
    right = [known.impurity(counts) for counts in cases]
    advice = N_("Try [4, 1] on paper and compare. Then try a pure node, and three classes.")
    judge_function(answers, right, _wrong_impurities(cases), advice)
    passed("gini")


def check_decrease(decrease: Function, seed: int = 0) -> None:
    rng = np.random.default_rng(seed)
    left, right = rng.integers(1, 12, (4, 3)), rng.integers(12, 40, (4, 3))
    answers = [
        numbers(attempt(decrease, a.tolist(), b.tolist(), without=BORROWED))
        for a, b in zip(left, right, strict=True)
    ]
    n, g = _terms(left, right)
    exact = known.decreases(n, g)
    advice = N_(
        "Does `gini` pass? Then try a split from Part 1. It must work for three classes too."
    )
    advice = ROUNDED if same(answers, exact, 0.001 * n[0]) else advice
    joined = np.apply_along_axis(known.impurity, 1, np.hstack([left, right]))
    mistakes = known.wrong_decreases(n, g)
    mistakes.append(
        (N_("`+` joins two lists. It does not add them."), exact + n[0] * (joined - g[0]))
    )
    judge_function(answers, list(exact), mistakes, advice)
    passed("decrease")


def example_tree(seed: int = 0) -> SimpleNamespace:
    """The arrays of a tree that was fitted with sample weights. Its last feature is unused."""
    rng = np.random.default_rng(seed)
    X = np.column_stack([rng.normal(size=(120, 3)), np.zeros(120)])
    y = np.digitize(2 * X[:, 0] + X[:, 1] + rng.normal(size=120), [-1, 1])
    model = DecisionTreeClassifier(max_depth=[None, 3, 5][seed % 3], random_state=0)
    tree = model.fit(X, y, sample_weight=rng.integers(1, 9, 120)).tree_
    arrays = {name: getattr(tree, name) for name in ARRAYS.split()}
    return SimpleNamespace(**{k: np.array(v) if np.ndim(v) else v for k, v in arrays.items()})


def check_importance(importance: Function, seed: int = 0) -> None:
    def ask(tree: SimpleNamespace) -> np.ndarray:
        return numbers(attempt(importance, tree, without=BORROWED), range(tree.n_features))

    seeds = range(3 * seed, 3 * seed + 3)
    answers = np.array([ask(example_tree(each)) for each in seeds])
    right, wrong = zip(*(_sums(example_tree(each)) for each in seeds), strict=True)
    exact = _normalised(right)
    if same(answers, exact):
        return passed("importance")

    # Sizes taken from `value` are all 1, as if there were no sizes. A tree whose `value` does
    # hold counts tells those two mistakes apart.
    tree = example_tree(seeds[0])
    tree.value *= tree.weighted_n_node_samples[:, None, None]
    if same(_normalised(ask(tree)), exact[0]) and not same(_normalised(answers[0]), exact[0]):
        raise NotYet(_(known.VALUE_AS_COUNTS))
    mistakes = [
        (same_mistake[0][0], _normalised([sums for message, sums in same_mistake]))
        for same_mistake in zip(*wrong, strict=True)
    ]
    advice = N_("Print each split's decrease for `example`, and check the root's on paper.")
    advice = ROUNDED if same(answers, exact, TWO_DECIMALS) else advice
    judge_function(list(_normalised(answers)), list(exact), mistakes, advice)
    raise NotYet(_(known.NOT_NORMALISED))


def _sums(tree: SimpleNamespace) -> tuple[np.ndarray, list[tuple[str, np.ndarray]]]:
    """Each feature's importance, and what each mistake makes of it."""
    parents = np.flatnonzero(tree.children_left != -1)
    nodes = np.array([parents, tree.children_left[parents], tree.children_right[parents]])
    features, n, g = tree.feature[parents], tree.weighted_n_node_samples, tree.impurity[nodes]
    right, distinct = (
        np.bincount(features, known.decreases(sizes[nodes], g), tree.n_features)
        for sizes in (n, tree.n_node_samples)
    )
    wrong = known.wrong_sums(features, n[nodes], g, tree.n_features)
    everywhere = np.array([np.arange(tree.node_count), tree.children_left, tree.children_right])
    terms = known.decreases(n[everywhere], tree.impurity[everywhere])
    with_leaves = np.bincount(tree.feature % tree.n_features, terms, tree.n_features)
    return right, [*wrong, (known.DISTINCT_ROWS, distinct), (known.LEAVES, with_leaves)]


def _normalised(sums: Any) -> np.ndarray:
    totals = np.sum(sums, axis=-1, keepdims=True)
    return np.asarray(sums / np.where(totals == 0, 1, totals))
