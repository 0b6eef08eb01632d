import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import ensemble
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

import helpers
from helpers import held_out_importance, importance, load_titanic, oob_importance


def literal(tree, classes, X, y):
    """The definition, a node and a row at a time."""
    scores = np.zeros(tree.n_features)

    def term(node, rows):
        held_out = [np.mean([y[row] == label for row in rows]) for label in classes]
        impurity = 1 - sum(p * q for p, q in zip(tree.value[node, 0], held_out, strict=True))
        return tree.weighted_n_node_samples[node] / tree.weighted_n_node_samples[0] * impurity

    def goes_left(node, row):
        value = float(np.float32(X[row, tree.feature[node]]))
        return tree.missing_go_to_left[node] if np.isnan(value) else value <= tree.threshold[node]

    def visit(node, rows):
        left, right = tree.children_left[node], tree.children_right[node]
        if left == -1:
            return
        to_left = [row for row in rows if goes_left(node, row)]
        to_right = [row for row in rows if row not in to_left]
        if to_left and to_right:
            score = term(node, rows) - term(left, to_left) - term(right, to_right)
            scores[tree.feature[node]] += score
        visit(left, to_left)
        visit(right, to_right)

    visit(0, list(range(len(y))))
    return scores


@st.composite
def cases(draw):
    """Eighty rows, of which the first fifty hold every class, and settings for a model."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    labels = draw(
        st.sampled_from([[0, 1], [True, False], [7, -2, 30], ["生存", "b", "a", "<=50K"]])
    )
    X = rng.normal(size=(80, 3)).round(draw(st.integers(0, 2)))
    if draw(st.booleans()):
        X[rng.random(X.shape) < 0.2] = np.nan
    y = np.array(labels + list(rng.choice(labels, 80 - len(labels))))
    options = {
        "max_leaf_nodes": draw(st.none() | st.integers(2, 12)),
        "ccp_alpha": draw(st.sampled_from([0, 0.02, 1])),
        "criterion": draw(st.sampled_from(["gini", "entropy"])),
        "class_weight": draw(st.sampled_from([None, "balanced"])),
        "random_state": 0,
    }
    return X, y, rng.uniform(0.5, 2, 80) if draw(st.booleans()) else np.ones(80), options


@settings(max_examples=60)
@given(cases(), st.sampled_from([DecisionTreeClassifier, RandomForestClassifier]))
def test_held_out_agrees_with_the_definition(case, kind):
    X, y, w, options = case
    model = kind(**options) if kind is DecisionTreeClassifier else kind(3, **options)
    model.fit(X[:50], y[:50], sample_weight=w[:50])
    trees = getattr(model, "estimators_", [model])
    expected = np.mean([literal(t.tree_, model.classes_, X[50:], y[50:]) for t in trees], axis=0)
    assert_allclose(held_out_importance(model, X[50:], y[50:]), expected, rtol=0, atol=1e-12)


@settings(max_examples=80)
@given(
    cases(),
    st.sampled_from([RandomForestClassifier, ExtraTreesClassifier]),
    st.sampled_from([None, 0.5, 30]),
    st.booleans(),
)
def test_out_of_bag_agrees_with_the_definition(case, kind, max_samples, rebalance):
    X, y, w, options = case
    if rebalance:
        options["class_weight"] = "balanced_subsample"
    forest = kind(3, bootstrap=True, max_samples=max_samples, **options).fit(X, y, sample_weight=w)
    expected = []
    for tree, drawn in zip(forest.estimators_, forest.estimators_samples_, strict=True):
        out = [row for row in range(80) if row not in drawn]
        expected.append(literal(tree.tree_, forest.classes_, X[out], y[out]))
    assert_allclose(oob_importance(forest, X, y), np.mean(expected, axis=0), rtol=0, atol=1e-12)


def test_on_the_training_rows_it_is_plain_importance_per_row(grow, titanic, monkeypatch):
    expected = importance(grow(), normalize=False) / 891
    monkeypatch.setattr("helpers.held_out.require_new_rows", lambda rows: None)
    assert_allclose(held_out_importance(grow(), *titanic), expected, atol=1e-12)


def test_titanic_with_the_row_number():
    X, y = load_titanic(["Pclass", "Sex", "Fare", "PassengerId"])
    scores = oob_importance(RandomForestClassifier(random_state=0).fit(X, y), X, y).to_dict()
    expected = {"Pclass": 0.039, "Sex": 0.130, "Fare": 0.040, "PassengerId": 0.003}
    assert scores == pytest.approx(expected, abs=0.0005)


def strobl_runs(effect):
    """Out-of-bag scores in 200 seeded runs of Strobl's design."""
    runs = []
    for seed in range(200):
        rng = np.random.default_rng(seed)
        X = np.column_stack([rng.normal(size=120), rng.integers([2, 4, 10, 20], size=(120, 4))])
        y = rng.random(120) < 0.5 + effect * (2 * X[:, 1] - 1)
        forest = RandomForestClassifier(30, random_state=seed).fit(X, y)
        runs.append(oob_importance(forest, X, y))
    return pd.DataFrame(runs)


def test_noise_scores_zero_however_many_values_it_has():
    runs = strobl_runs(effect=0)
    assert (runs.mean().abs() < 4 * runs.sem()).all()


def test_the_informative_feature_comes_first():
    assert (strobl_runs(effect=0.2).idxmax(axis="columns") == "x1").mean() >= 0.9


@pytest.fixture(scope="module")
def forest(titanic):
    return RandomForestClassifier(30, random_state=0).fit(*titanic)


@pytest.mark.parametrize("call", [held_out_importance, oob_importance])
class TestBoth:
    @pytest.fixture(autouse=True)
    def on_the_same_rows(self, monkeypatch):
        monkeypatch.setattr("helpers.held_out.require_new_rows", lambda rows: None)

    def test_other_containers_give_the_same_scores(self, call, forest, titanic):
        X, y = titanic
        words = y.map({0: "died", 1: "survived"}).astype("category")
        for model, table, labels in [
            (RandomForestClassifier(30, random_state=0), X, words),
            (RandomForestClassifier(30, random_state=0), X.to_numpy().tolist(), list(words)),
            (make_pipeline(SimpleImputer(), RandomForestClassifier(30, random_state=0)), X, y),
        ]:
            assert_allclose(call(model.fit(table, labels), table, labels), call(forest, X, y))

    def test_sparse_rows(self, call, titanic):
        X, y = titanic[0].to_numpy(), titanic[1]
        model = RandomForestClassifier(3, random_state=0).fit(X, y)
        assert_allclose(call(model, sparse.csc_array(X), y), call(model, X, y))

    def test_native_categories(self, call, titanic):
        X, y = titanic[0][["Sex"]], titanic[1]
        plain = RandomForestClassifier(3, random_state=0).fit(X, y)
        if "categorical_features" not in plain.get_params():
            pytest.skip("Native categorical splits need scikit-learn 1.10.")
        words = X.assign(Sex=X["Sex"].map({0: "woman", 1: "man"}).astype("category"))
        native = RandomForestClassifier(3, categorical_features=["Sex"], random_state=0)
        assert_allclose(call(native.fit(words, y), words, y), call(plain, X, y))

    @pytest.mark.parametrize(
        ("change", "message"),
        [
            (lambda X, y: (X[["Fare", "Sex", "Pclass"]], y), "same order"),
            (lambda X, y: (X.drop(columns="Sex"), y), "missing:\n- Sex"),
            (lambda X, y: (X, y[:10]), "891 rows, but y has 10"),
            (lambda X, y: (X, y.replace(1, 2)), "label 2, which the model never saw"),
            (lambda X, y: (X, y.astype(str)), "label '0'"),
            (lambda X, y: (X, y.where(y == 0)), "label nan"),
            (lambda X, y: (X[:0], y[:0]), "0 rows"),
        ],
    )
    def test_bad_rows(self, call, forest, titanic, change, message):
        with pytest.raises(ValueError, match=message):
            call(forest, *change(*titanic))

    @pytest.mark.parametrize(
        ("model", "message"),
        [
            (ensemble.RandomForestRegressor(2, criterion="absolute_error"), "absolute_error"),
            (ensemble.RandomForestRegressor(2, criterion="poisson"), "poisson"),
            (ensemble.AdaBoostClassifier(n_estimators=2), "boosted"),
            (RandomForestClassifier(2, monotonic_cst=[0, 0, 1]), "monotonic_cst"),
        ],
    )
    def test_bad_models(self, call, titanic, model, message):
        X, y = titanic
        model.set_params(n_estimators=20, random_state=0).fit(X[:600], y[:600])
        with pytest.raises(TypeError, match=f"{message}.*(held_out_covariance|group_perm)") as said:
            call(model, X[:600], y[:600])
        remedy = getattr(helpers, str(said.value).split()[-1].rstrip("."))
        assert pd.DataFrame(remedy(model, X[600:], y[600:])).idxmax().iloc[0] == "Sex"

    def test_several_targets(self, call, titanic):
        X, y = titanic[0], np.column_stack([titanic[1]] * 2)
        with pytest.raises(TypeError, match="several targets"):
            call(RandomForestClassifier(2).fit(X, y), X, y)


@pytest.mark.parametrize("model", [ExtraTreesClassifier(2), DecisionTreeClassifier()])
def test_no_bootstrap(model, titanic):
    with pytest.raises(ValueError, match="no out-of-bag rows.*bootstrap=True"):
        oob_importance(model.fit(*titanic), *titanic)


@pytest.mark.parametrize("max_samples", [None, 0.5, 400])
@pytest.mark.parametrize("rows", [799, 801])
def test_a_different_row_count(titanic, max_samples, rows):
    X, y = titanic
    forest = RandomForestClassifier(50, max_samples=max_samples, random_state=0)
    with pytest.raises(ValueError, match=f"X has {rows} rows, but the forest had .*800"):
        oob_importance(forest.fit(X[:800], y[:800]), X[:rows], y[:rows])


def test_training_rows_in_another_order(forest, titanic):
    X, y = titanic
    for rows in (X[::-1], y[::-1]), (X, y[::-1].to_numpy()):
        with pytest.raises(ValueError, match="original order"):
            oob_importance(forest, *rows)
