"""`04-at-work`: its truth can be found, right answers pass, and each usual mistake is named."""

import re
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from treebook.checks import at_work
from treebook.checks._answers import NotYet
from treebook.classroom.handing_out.variants import values_for
from treebook.classroom.masters import Master

STUDENTS = range(12)


def start(student):
    values = values_for("04-at-work", f"s{student}", "")
    return values, at_work.start(values["given"])


def refused(message, check, *answers):
    """The check says this, and gives away no mineral and no figure."""
    with pytest.raises(NotYet, match=message) as raised:
        check(*answers)
    assert not re.search("|".join([r"\d\d|\d\.\d", *at_work.notes().index]), str(raised.value))


def one_row_a_crop():
    groups = at_work.split().reset_index().itertuples(index=False)
    rows = [(side, p, y) for side, p, *n in groups for y in (0, 1) for _ in range(n[y])]
    return pd.DataFrame(rows, columns=["side", "p", "y"])


def on_paper(residual=lambda c: c.y - c.p, cover=lambda c: c.p * (1 - c.p), plus=1):
    crops = one_row_a_crop().assign(R=residual, C=cover)
    nodes = crops.groupby("side")[["R", "C"]].sum()
    nodes.loc["parent"] = nodes.sum()
    v = (nodes.R / (nodes.C + plus)).round(3)
    return v, ((v - v.parent) * nodes.R).sum(), nodes.R


@pytest.mark.parametrize("student", STUDENTS)
def test_the_split(student):
    values, _ = start(student)
    v, gain, R = on_paper()
    at_work.check_split(v, gain)
    at_work.check_split(values["node_values"], values["gain"])
    for message, slip in {
        "cover alone": {"plus": 0},
        "number of crops": {"cover": 1},
        "mean residuals": {"cover": 1, "plus": 0},
        "signs are reversed": {"residual": lambda c: c.p - c.y},
        "even chance": {"residual": lambda c: c.y - 0.5, "cover": 0.25},
    }.items():
        refused(message, at_work.check_split, *on_paper(**slip)[:2])
    if (v - v.round(2)).abs().max() > 0.002:
        refused("rounded too far", at_work.check_split, v.round(2), gain)
    refused("its own R and C", at_work.check_split, [v.left, v.right, v.left + v.right], gain)
    refused("change from the parent's", at_work.check_split, v, (v * R).drop("parent").sum())
    refused("halved", at_work.check_split, v, gain / 2)
    refused("one side's term", at_work.check_split, v, (v.left - v.parent) * R.left)


@pytest.mark.parametrize("student", STUDENTS)
def test_the_shap_value(student):
    values, _ = start(student)
    kinds = at_work.predictions()
    grams, base = kinds.pop("grams"), values["base_value"]

    def steps(guess):
        before = [list(order[: order.index("Lamp")]) for order in permutations(kinds)]
        return np.array([guess([*known, "Lamp"]) - guess(known) for known in before])

    right = steps(lambda known: grams[kinds[known].all(axis="columns")].mean())
    as_no = steps(lambda known: grams[(kinds == kinds.columns.isin(known)).all(axis=1)].item())
    at_work.check_shap(grams.mean(), round(right.mean(), 3))
    at_work.check_shap(base, values["shap_value"])
    for step in right:
        refused("one order", at_work.check_shap, base, step)
    refused("each set of known", at_work.check_shap, base, right[[0, 2, 3, 4]].mean())
    # Two mistakes can give the same number, so these ask only for a refusal.
    for wrong in right.sum(), -right.mean(), as_no.mean(), grams[7] - grams[3]:
        refused("^Th(is|e sign)", at_work.check_shap, base, wrong)
    refused("nothing on", at_work.check_shap, grams[0], right.mean())


@pytest.mark.parametrize("student", range(3))
def test_the_paper_answers_are_xgboosts(student):
    xgboost = pytest.importorskip("xgboost")
    values, _ = start(student)
    crops, kinds = one_row_a_crop(), at_work.predictions()
    settings = {"n_estimators": 1, "learning_rate": 1, "min_child_weight": 0, "n_jobs": 1}
    model = xgboost.XGBClassifier(**settings).fit(
        1 * (crops[["side"]] == "right"), crops.y, base_margin=np.log(crops.p / (1 - crops.p))
    )
    v = values["node_values"]
    listed = model.get_booster().trees_to_dataframe()["Gain"]
    assert list(listed) == pytest.approx([values["gain"], v["left"], v["right"]], abs=0.00051)

    grams = kinds.pop("grams")
    model = xgboost.XGBRegressor(reg_lambda=0, base_score=0, **settings).fit(kinds, grams)
    found = model.get_booster().predict(xgboost.DMatrix(kinds), pred_contribs=True)[7, [0, 3]]
    assert list(found) == pytest.approx([values["shap_value"], values["base_value"]], abs=0.001)


@pytest.mark.parametrize("student", STUDENTS)
def test_the_traps_and_the_list(student):
    values, _ = start(student)
    truth, leaks, copies, keep = (values[k] for k in ("roles", "leaks", "copies", "keep"))
    causes, (label, lucky) = truth["causes"], values["decoys"].values()
    idle = min(set(at_work.notes().index) - {*leaks, *copies, *causes, label, lucky})
    other = {"houses": "latest", "latest": "houses"}[values["partition"]]
    at_work.check_leaks(leaks[::-1])
    refused("leak is missing", at_work.check_leaks, leaks[:1])
    refused("known in time", at_work.check_leaks, [*leaks, copies[0]])
    for name in "copies", "partition", "decoys", "keep":
        getattr(at_work, f"check_{name}")(values[name], truth)
    at_work.check_keep((*causes, copies[1]), truth)
    for check, answer, message in [
        (at_work.check_copies, leaks, "has a leak"),
        (at_work.check_copies, [copies[0], idle], "not near-copies"),
        (at_work.check_partition, "random", "Random rows flatter"),
        (at_work.check_partition, other, "as much as random"),
        (at_work.check_decoys, {"label": lucky, "lucky": label}, "wrong way round"),
        (at_work.check_decoys, {"label": idle, "lucky": lucky}, "label is wrong"),
        (at_work.check_decoys, {"label": label, "lucky": idle}, "lucky mineral is wrong"),
        (at_work.check_keep, [*keep, leaks[0]], "has a leak"),
        (at_work.check_keep, [*causes, *copies], "both near-copies"),
        (at_work.check_keep, causes, "neither near-copy"),
        (at_work.check_keep, [*keep, label], "flattering partition"),
        (at_work.check_keep, [*keep, lucky], "its many values"),
        (at_work.check_keep, [*keep, idle], "does nothing"),
        (at_work.check_keep, [copies[0], *causes[1:]], "leaves out a cause"),
    ]:
        check(answer)  # a hand-out's own check cannot be used to search for the answer
        refused(message, check, answer, truth)


@pytest.mark.parametrize("student", STUDENTS)
def test_any_fair_size_passes_and_an_unfair_one_does_not(student):
    values, crops = start(student)
    truth, keep = values["roles"], values["keep"]
    unit, other = ["house", "week"][:: 1 if values["partition"] == "houses" else -1]

    def size(columns, labels=()):
        terms = pd.get_dummies(crops[["tonic", *columns, *labels]], columns=list(labels))
        return LinearRegression().fit(terms, crops["grams"]).coef_[0]

    early = at_work.notes().index.drop(values["leaks"])
    for fair in size(keep, [unit]), size(keep, [unit, other]), size(early, [unit, other]):
        at_work.check_size(round(fair), truth)
    # A mistake can land near another's result, and then gets that one's message.
    for unfair in size([]), size(keep), size(keep, [other]), -size(keep, [unit]), 0:
        refused(None, at_work.check_size, unfair, truth)
    refused("where or when", at_work.check_size, size(keep), truth)
    if unit == "house":  # a straight line does fit the weeks' drift
        refused("as plain numbers", at_work.check_size, size([*keep, "house", "week"]), truth)
    refused(None, at_work.check_size, size([*keep, *values["leaks"]], [unit, other]), truth)


@pytest.mark.parametrize(
    ("check", "answer", "message"),
    [
        (at_work.check_leaks, "zinc", "a list of column names"),
        (at_work.check_keep, ["zinc", "tonic"], "'tonic' is not one of the minerals"),
        (at_work.check_keep, [], "at least one"),
        (at_work.check_copies, ["zinc", "zinc"], "two different"),
        (at_work.check_partition, ["houses"], "should be one of"),
        (at_work.check_decoys, ["zinc", "iron"], "a dict with the keys"),
        (at_work.check_size, [1, 2], "one number"),
    ],
)
def test_an_answer_in_the_wrong_form_is_told_before_it_is_handed_in(check, answer, message):
    start(0)
    with pytest.raises(NotYet, match=message):
        check(answer)


def test_the_right_answers_differ_between_students():
    students = [start(student)[0] for student in STUDENTS]
    assert {values["partition"] for values in students} == {"houses", "latest"}
    assert {len(values["keep"]) for values in students} == {3, 4}
    for name in "keep", "gain", "decoys":
        assert len({str(values[name]) for values in students}) > 9


@pytest.mark.parametrize("partition", ["houses", "latest"])
def test_the_keys_own_evidence_leads_to_the_planted_truth(partition):
    student = next(n for n in STUDENTS if start(n)[0]["partition"] == partition)
    truth, scope = start(student)[0]["roles"], {}
    for cell in Master("04-at-work", "").key(f"s{student}").cells:
        if cell.cell_type == "code":
            exec(cell.source, scope)
    errors, evidence = pd.DataFrame(scope["errors"]), scope["evidence"].drop("tonic")
    assert errors.loc["forest"].idxmax() == partition
    assert errors.loc["forest", partition] < errors.loc["guess", partition]
    causes = evidence["honest"][truth["causes"]].min()
    idle = evidence.drop([*truth["causes"], *truth["copies"]])
    assert min(causes, evidence["honest"][truth["copies"]].sum()) > 2 * idle["honest"].max()
    assert (idle["random"] - idle["honest"]).idxmax() == truth["decoys"]["label"]
    assert idle["values"].idxmax() == truth["decoys"]["lucky"]
