"""The claims that chapters 16 and 17 rest on, with other seeds than the book's.

The functions under test are the chapters' own, from their cells tagged `definitions`.
"""

from types import SimpleNamespace

import effector
import nbformat
import numpy as np
import pandas as pd
import pytest
from boruta import BorutaPy
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_selection import RFECV, SelectFromModel
from sklearn.inspection import partial_dependence
from sklearn.pipeline import make_pipeline

from helpers import load_titanic

SEEDS = range(100, 104)


def definitions(root, chapter):
    [path] = root.glob(f"notebooks/{chapter}-*.ipynb")
    names = {}
    for cell in nbformat.read(path, 4).cells:
        if "definitions" in cell.metadata.get("tags", []):
            exec(cell.source, names)
    return SimpleNamespace(**names)


@pytest.fixture(scope="module")
def choosing(root):
    return definitions(root, 16)


@pytest.fixture(scope="module")
def effects(root):
    return definitions(root, 17)


def test_on_titanic_shares_keep_the_random_columns_unless_the_trees_are_shallow(choosing):
    X, y = choosing.X, choosing.y
    for seed in SEEDS:
        forest = clone(choosing.forest).set_params(random_state=seed)
        kept = set(SelectFromModel(forest).fit(X, y).get_feature_names_out())
        assert {"Noise", "Raffle"} <= kept and "Pclass" not in kept
        assert not {"Sex", "Copy"} <= kept
    deep = RFECV(forest, cv=3).fit(X, y)
    assert deep.support_.all()
    assert deep.cv_results_["split0_ranking"][0].argmax() == X.columns.get_loc("Pclass")
    shallow = RFECV(forest.set_params(max_depth=3), step=2, cv=3).fit(X, y)
    assert list(shallow.get_feature_names_out()) == ["Pclass", "Sex", "Fare", "Copy"]


def test_choosing_before_cross_validation_finds_skill_in_noise(choosing):
    tables = [choosing.patients(seed) for seed in range(100, 108)]
    assert np.mean([choosing.choose_first(*table) for table in tables]) > 0.62
    assert np.mean([choosing.choose_inside(*table) for table in tables]) < 0.57


def test_only_shadows_keep_the_two_valued_cause_and_drop_the_noise(choosing):
    kept = sum(choosing.five_ways(*choosing.school(seed)) for seed in SEEDS) / len(SEEDS)
    noise = kept.filter(like="Noise", axis="index").mean()
    assert kept.loc["Tutor", "mean share"] == 0 and kept.loc["Tutor", "shadows"] >= 0.5
    assert noise["shadows"] < 0.1 and 0.25 <= noise["above zero"] <= 0.75 and noise["RFECV"] > 0.5
    assert kept.loc[["Study", "Copy", "Coffee"]].mean(axis=None) > 0.85


def test_shadows_by_hand_choose_what_the_boruta_package_does(choosing):
    X, y = choosing.school(100, rows=1000)
    shallow = clone(choosing.forest).set_params(max_depth=3)
    theirs = BorutaPy(shallow, n_estimators=50, max_iter=15, random_state=0).fit(X.to_numpy(), y)
    ours = choosing.hits(X, y) >= 9
    assert list(X.columns[ours]) == ["Study", "Copy", "Sleep", "Tutor", "Coffee"]
    assert list(X.columns[ours]) == list(X.columns[theirs.support_])


def test_among_hundreds_of_noise_columns_choosing_helps_the_predictions(choosing):
    X, y = choosing.school(100, rows=2400)
    X = X.join(pd.DataFrame(np.random.default_rng(0).random((2400, 300))).add_prefix("more "))
    pipeline = make_pipeline(clone(choosing.best_ten), clone(choosing.forest))
    chosen, everything = (
        model.fit(X[:400], y[:400]).score(X[400:], y[400:])
        for model in (pipeline, clone(choosing.forest))
    )
    assert chosen > everything + 0.01


@pytest.mark.parametrize("name", ["Sales", "Costs"])
@pytest.mark.parametrize("intervals", [3, 20])
def test_ale_is_effectors_but_centred_on_the_rows(effects, name, intervals):
    model, X = effects.shops(100)
    edges = np.linspace(X[name].min(), X[name].max(), intervals + 1)
    ours = effects.ale(model.predict, X, name, edges)

    column = X.columns.get_loc(name)
    other = effector.ALE(X.to_numpy(), model.predict)
    other.fit(column, binning_method=effector.axis_partitioning.Fixed(intervals))
    at_rows = other.eval(column, X[name].to_numpy(), centering=False)
    assert_allclose(ours, other.eval(column, edges, centering=False) - at_rows.mean(), atol=1e-3)


def test_with_tied_values_ale_loses_no_step_of_an_additive_rule(effects):
    X, _ = load_titanic()
    curves = effects.both_curves(lambda X: np.sqrt(X["Fare"]) + X["Pclass"], X, "Fare", 100)
    assert_allclose(curves["ALE"], np.sqrt(curves.index))


# From FriedmanHStatisticMethod in pyartemis 0.1.5, with normalized=True and then False.
# That package cannot be installed beside numpy 2, so its answers are recorded.
@pytest.mark.parametrize(
    ("a", "b", "h_squared", "leftover"),
    [
        ("Pclass", "Fare", 0.045767278972824184, 1.019536488165448),
        ("Pclass", "Sex", 0.026196020166729568, 0.42068396689201254),
        ("Sex", "Fare", 0.019629256652241748, 0.244984055603625),
    ],
)
def test_h_is_that_of_pyartemis(effects, a, b, h_squared, leftover):
    def rule(X):
        pclass, sex, fare = X["Pclass"], X["Sex"], X["Fare"]
        return ((4 - pclass) * (2 - sex) + np.sqrt(fare) / pclass + sex * (fare > 20)).to_numpy()

    ours = effects.friedman(rule, load_titanic()[0].head(40), a, b)
    assert ours == pytest.approx({"H²": h_squared, "leftover": leftover})


@pytest.mark.parametrize("names", [["Fare"], ["Sex", "Pclass"], ["Pclass", "Fare"]])
def test_the_dependences_behind_h_are_scikit_learns(effects, names):
    X, y = load_titanic()
    forest = RandomForestRegressor(3, random_state=0).fit(X, y)
    rows = X.head(12).astype(float)
    grid = partial_dependence(
        forest, rows, names, custom_values={name: rows[name] for name in names}, method="brute"
    )["average"][0]
    theirs = grid if len(names) == 1 else grid.diagonal()
    assert_allclose(effects.centred(forest.predict, rows, names), theirs - theirs.mean(), atol=1e-9)


@pytest.mark.parametrize("seed", SEEDS)
def test_ale_finds_what_partial_dependence_misses_except_among_near_copies(effects, seed):
    related, copies = effects.found(seed, wobble=10), effects.found(seed, wobble=1)
    assert related["PD"] < 0.55 and 0.85 < related["ALE"] < 1
    assert copies["PD"] < copies["ALE"] < 0.75


def test_on_titanic_ale_varies_more_between_samples_than_partial_dependence(effects):
    X, y = load_titanic()
    ends = []
    for seed in range(100, 150):  # ten samples cannot tell the two spreads apart
        rows = X.sample(frac=1, replace=True, random_state=seed)
        ends.append(effects.fare_curves(rows, y[rows.index], trees=10).iloc[-1])
    spread = pd.DataFrame(ends).std()
    assert spread["ALE"] > 1.3 * spread["PD"]


def test_the_leftover_and_shap_find_the_planted_pair_and_h_often_prefers_noise(effects):
    winners = pd.DataFrame([effects.pairs(*effects.garden(seed)).idxmax() for seed in SEEDS])
    assert (winners[["leftover", "SHAP"]] == "Sun × Water").all(axis=None)
    assert (winners["H²"] == "Noise 1 × Noise 2").mean() >= 0.5


@pytest.mark.parametrize("seed", SEEDS)
def test_h_sees_an_interaction_between_related_columns_whose_effects_add_up(effects, seed):
    model, X = effects.shops(seed)
    rows = X.head(100)
    assert effects.friedman(model.predict, rows, *X)["H²"] > 0.1
    truth = effects.friedman(lambda X: (X["Sales"] - X["Costs"]).to_numpy(), rows, *X)
    assert truth["H²"] == pytest.approx(0)


def test_ale_leaves_out_the_rows_with_a_gap(effects):
    X, _ = load_titanic(["Age", "Pclass"])
    edges = np.array([0, 20, 40, 80])
    curve = effects.ale(lambda X: 2 * X["Age"] + X["Pclass"], X, "Age", edges)
    assert_allclose(curve, 2 * (edges - X["Age"].mean()))


def test_h_squared_can_pass_one_for_closely_related_columns(effects):
    a, wobble = np.random.default_rng(100).normal(size=(2, 60))
    X = pd.DataFrame({"a": a, "b": a + wobble / 5})
    assert effects.friedman(lambda X: ((X["a"] - X["b"]) ** 2).to_numpy(), X, *X)["H²"] > 10


def test_for_near_copies_both_curves_can_fail_alike(effects):
    found = effects.found(100, wobble=0.1)
    gap_between_them, gap_to_the_truth = found["ALE"] - found["PD"], 1 - found["ALE"]
    assert found.max() < 0.3 and abs(gap_between_them) < gap_to_the_truth / 3
