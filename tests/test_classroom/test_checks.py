"""Each check passes right answers, and names each mistake."""

import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.inspection import partial_dependence
from sklearn.tree import DecisionTreeClassifier

import helpers
import treekit
from treebook.checks import break_it, by_hand, report
from treebook.checks._answers import NotYet
from treebook.classroom.handing_out.variants import values_for
from treebook.classroom.masters import Master

SEEDS = [0, 1, 77, 123456]


def importance_with(mistake):
    def importance(tree):
        n, g = tree.weighted_n_node_samples, tree.impurity
        n = {"distinct": tree.n_node_samples, "value": tree.value.sum(axis=(1, 2))}.get(mistake, n)
        g = g.round(3) if mistake == "rounded" else g
        sums = np.zeros(tree.n_features)
        for i, (a, b) in enumerate(zip(tree.children_left, tree.children_right, strict=True)):
            if a == -1 and mistake != "leaves":
                continue
            term = {
                "no sizes": g[i] - g[a] - g[b],
                "per row": g[i] - (n[a] * g[a] + n[b] * g[b]) / n[i],
                "mean": n[i] * (g[i] - (g[a] + g[b]) / 2),
                "parent": n[i] * g[i],
                "count": 1,
            }.get(mistake, n[i] * g[i] - n[a] * g[a] - n[b] * g[b])
            sums[tree.feature[i]] = term + (0 if mistake == "overwrite" else sums[tree.feature[i]])
        return {"raw": sums, "over root": sums / n[0]}.get(mistake, sums / sums.sum())

    return importance


NAMED = {
    "no sizes": "No impurity is weighted",
    "per row": "the split is not weighted by its node's size",
    "mean": "children are not weighted by their size",
    "parent": "Only the parent's term",
    "overwrite": "keeps only one of its decreases",
    "count": "counts each feature's splits",
    "raw": "not normalised",
    "over root": "not normalised",
    "distinct": "distinct rows",
    "value": "reads `value` as class counts",
    "leaves": "Leaves are treated as splits",
    "rounded": "something is rounded",
}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("mistake", NAMED)
def test_importance_names_each_mistake_and_gives_no_number_away(mistake, seed):
    with pytest.raises(NotYet, match=NAMED[mistake]) as raised:
        by_hand.check_importance(importance_with(mistake), seed)
    assert not re.search(r"\d\.\d", str(raised.value))


@pytest.mark.parametrize("form", [list, pd.Series, lambda shares: dict(enumerate(shares))])
def test_a_right_importance_passes_in_any_container(form, capsys):
    by_hand.check_importance(lambda tree: form(importance_with(None)(tree)))
    assert capsys.readouterr().out == "Passed: importance.\n"


def g(counts):
    return 1 - sum((count / sum(counts)) ** 2 for count in counts)


def both(a, b):
    return np.add(a, b)


def stub(*arguments):
    raise NotImplementedError


def fit(X, y, depth, seed=0):
    return helpers.importance(DecisionTreeClassifier(max_depth=depth, random_state=seed).fit(X, y))


def shuffled(X, feature, rng):
    return X.assign(**{feature: rng.permutation(X[feature])})


def shuffles_in_place(model, X, y, feature, rng):
    before = model.score(X, y)
    X[feature] = rng.permutation(X[feature])
    return before - model.score(X, y)


def first_places(X, y, seeds, depth):
    winners = pd.Series([fit(X, y, depth, seed).idxmax() for seed in seeds])
    return winners.value_counts().reindex(X.columns, fill_value=0)


def through_treekit():
    """A right answer, which has had the working shown to it."""
    model = DecisionTreeClassifier().fit(pd.DataFrame({"x": [0, 1]}), [0, 1])
    return lambda counts: treekit.show_working(model, "x") and g(counts)


borrowed = helpers.gini
WRONG = [
    (by_hand.check_gini, lambda c: 0.32, "same thing whatever"),
    (by_hand.check_gini, helpers.gini, "hands the work to `helpers`"),
    (by_hand.check_gini, lambda c: float(borrowed(c)), "hands the work to `helpers`"),
    (by_hand.check_gini, through_treekit(), "hands the work to `treekit`"),
    (by_hand.check_gini, lambda c: unset(c), "Run the cells above"),  # noqa: F821
    (by_hand.check_gini, lambda c: 1 - g(c), "two draws agree"),
    (by_hand.check_gini, lambda c: 2 * c[0] * c[1] / sum(c) ** 2, "two classes only"),
    (by_hand.check_gini, lambda c: round(g(c), 3), "rounded"),
    (by_hand.check_gini, lambda c: None, "`return` missing"),
    (by_hand.check_gini, lambda c: "high", "not a number"),
    (by_hand.check_gini, lambda c: np.nan, "NaN"),
    (by_hand.check_gini, stub, "no answer"),
    (by_hand.check_gini, 0.5, "reuse its name"),
    (by_hand.check_decrease, lambda a, b: g(both(a, b)) - (g(a) + g(b)) / 2, NAMED["mean"]),
    (by_hand.check_decrease, lambda a, b: sum(a + b) * g(both(a, b)), NAMED["parent"]),
    (by_hand.check_decrease, lambda a, b: g(both(a, b)) - g(a) - g(b), NAMED["no sizes"]),
    (by_hand.check_importance, lambda tree: [0.5, 0.3, 0.2, 0], "same thing whatever"),
    (
        by_hand.check_decrease,
        lambda a, b: sum(a + b) * g(a + b) - sum(a) * g(a) - sum(b) * g(b),
        "joins two lists",
    ),
    (report.check_average_chance, lambda m, X, f, v: m.predict_proba(X).mean(), "both classes"),
    (
        report.check_shuffle_drop,
        lambda m, X, y, f, r: m.score(shuffled(X, f, np.random.default_rng(9)), y),
        "does not use `rng`",
    ),
    (by_hand.check_importance, lambda tree: [1], "should be 4 numbers"),
    (break_it.check_ranks, fit, "These are the shares"),
    (break_it.check_ranks, lambda X, y, d: [1, 2, 3, 4], "same thing whatever"),
    (break_it.check_ranks, lambda *a: fit(*a).rank(method="min"), "upside down"),
    (break_it.check_ranks, lambda *a: fit(*a).rank(ascending=False), "equal shares"),
    (break_it.check_noise_share, lambda X, y, n, k, d: fit(X.assign(n=n), y, d)["n"], "all its"),
    (break_it.check_noise_share, lambda X, y, n, k, d: 0.3, "same thing whatever"),
    (break_it.check_with_copies, lambda X, y, f, k, d: [fit(X, y, d)[f]] * 2, "No copy"),
    (break_it.check_first_places, lambda X, y, s, d: first_places(X, y, [0] * len(s), d), "seed"),
    (report.check_shuffle_drop, lambda m, X, y, f, r: 0.1, "never asks the model"),
    (report.check_shuffle_drop, shuffles_in_place, "changes the table"),
    (
        report.check_shuffle_drop,
        lambda m, X, y, f, r: m.score(shuffled(X, f, r), y) - m.score(X, y),
        "wrong way round",
    ),
    (
        report.check_shuffle_drop,
        lambda m, X, y, f, r: m.score(X.assign(**{f: X[f].sample(frac=1, random_state=r)}), y),
        "lines a Series up",
    ),
    (report.check_shuffle_drop, lambda m, X, y, f, r: m.fit(X, y).score(X, y), "fits the model"),
    (
        report.check_average_chance,
        lambda m, X, f, v: m.predict_proba(X[X[f] == v])[:, 1].mean(),
        "already have the value",
    ),
    (
        report.check_average_chance,
        lambda m, X, f, v: partial_dependence(m, X.astype(float), [f])["average"].mean(),
        "hands the work to `sklearn.inspection`",
    ),
]


@pytest.mark.parametrize("seed", SEEDS[:2])
@pytest.mark.parametrize(("check", "answer", "message"), WRONG, ids=[row[2] for row in WRONG])
def test_a_wrong_function_is_told_why(check, answer, message, seed):
    with pytest.raises(NotYet, match=message):
        check(answer, seed)


def test_importing_a_name_is_not_borrowing():
    """In a new process, where the import has to load its package first."""
    code = """
from treebook.checks import by_hand
def gini(counts):
    from helpers import importance
    from treekit import draw_tree
    return 1 - sum((count / sum(counts)) ** 2 for count in counts)
by_hand.check_gini(gini)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "Passed: gini.\n"


def test_noise_may_be_added_with_concat(capsys):
    break_it.check_noise_share(
        lambda X, y, noise, k, depth: fit(pd.concat([X, noise % k], axis=1), y, depth).iloc[-1]
    )
    assert "Passed" in capsys.readouterr().out


def test_feature_importances_is_out_of_reach():
    with pytest.raises(AttributeError):
        by_hand.check_importance(lambda tree: tree.feature_importances_)


def on_paper(leaves, rule):
    a, b, c, d = np.array(leaves)
    splits = {0: (a + b, c + d), 1: (a, b), 4: (c, d)}
    return {
        node: rule(sum(x + y), round(g(x + y), 3), sum(x), round(g(x), 3), sum(y), round(g(y), 3))
        for node, (x, y) in splits.items()
    }


@pytest.mark.parametrize("student", range(40))
def test_paper_answers_may_be_rounded_but_not_mistaken(student):
    given = values_for("01-by-hand", f"s{student}", "")["given"]
    by_hand.start(given)
    found = on_paper(given["leaves"], lambda n, p, k, a, m, b: n * p - k * a - m * b)
    by_hand.check_decreases(found)
    for mistake, rule in {
        "no sizes": lambda n, p, k, a, m, b: p - a - b,
        "per row": lambda n, p, k, a, m, b: p - (k * a + m * b) / n,
        "mean": lambda n, p, k, a, m, b: n * (p - (a + b) / 2),
        "parent": lambda n, p, k, a, m, b: n * p,
    }.items():
        with pytest.raises(NotYet, match=NAMED[mistake]):
            by_hand.check_decreases(on_paper(given["leaves"], rule))

    sums = pd.Series({"Attended": found[0], "Hours": found[1] + found[4]})
    by_hand.check_shares(sums, (sums / sums.sum()).round(3))
    for mistake, wrong in {"overwrite": [found[0], found[4]], "count": [1, 2], "raw": sums}.items():
        with pytest.raises(NotYet, match=NAMED[mistake]):
            by_hand.check_shares(wrong, sums)


CHECKS = {
    "01-by-hand": (by_hand, {"impurities": ["impurities"], "decreases": ["decreases"]}),
    "02-break-it": (break_it, {k: [k] for k in ("spend_gain", "noise_shares", "spend_together")}),
    "03-report": (report, {k: [k] for k in ("matter", "decoy", "shapes")}),
}
CHECKS["01-by-hand"][1]["shares"] = ["importances", "shares"]


@pytest.mark.parametrize("name", CHECKS)
def test_own_numbers_pass_and_a_neighbours_fail(name):
    module, checks = CHECKS[name]
    students = [values_for(name, f"s{number:03}", "phrase") for number in range(20)]
    for own, neighbour in zip(students, students[1:], strict=False):
        module.start(own["given"])
        for check, keys in checks.items():
            truth = [own[check]] if module is report else []
            getattr(module, f"check_{check}")(*(own[key] for key in keys), *truth)
            with pytest.raises(NotYet):
                getattr(module, f"check_{check}")(*(neighbour[key] for key in keys), *truth)


def test_the_report_checks_keep_the_truth_to_themselves(capsys):
    own = values_for("03-report", "s001", "")
    report.start(own["given"])
    report.check_matter([own["decoy"]])
    assert "after you hand it in" in capsys.readouterr().out
    flipped = own["shapes"] | {own["matter"][0]: "dips", own["matter"][1]: "dips"}
    for check, answer, truth in [
        (report.check_matter, [own["decoy"], *own["matter"]], own["matter"]),
        (report.check_matter, own["matter"][:2], own["matter"]),
        (report.check_decoy, own["matter"][0], own["decoy"]),
        (report.check_shapes, flipped, own["shapes"]),
    ]:
        with pytest.raises(NotYet) as raised:
            check(answer, truth)
        assert not [column for column in own["given"] if column in str(raised.value)]


@pytest.mark.parametrize("name", CHECKS)
def test_the_model_answers_pass_under_other_hidden_seeds(name):
    scope = {}
    for cell in Master(name, "").key("s001").cells:
        if cell.cell_type == "code" and "def " in cell.source:
            exec(cell.source.partition("\nprint(")[0], scope)
    functions = [key for key in scope if hasattr(CHECKS[name][0], f"check_{key}")]
    assert len(functions) >= 2
    for function in functions:
        for seed in range(500, 506):
            getattr(CHECKS[name][0], f"check_{function}")(scope[function], seed)


def test_right_values_with_too_few_decimals_are_told_of_rounding():
    told = []
    for student in range(10):
        paper, trees = (values_for(name, f"s{student}", "") for name in list(CHECKS)[:2])
        by_hand.start(paper["given"])
        break_it.start(trees["given"])
        for check, right in [
            (by_hand.check_impurities, paper["impurities"]),
            (break_it.check_noise_shares, trees["noise_shares"]),
        ]:
            try:
                check({key: round(value, 2) for key, value in right.items()})
            except NotYet as error:
                told.append(str(error))
    assert len(told) > 15 and all("rounded too far" in message for message in told)
