import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.tree import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ExtraTreeClassifier,
    ExtraTreeRegressor,
)

from helpers import importance, importance_by_depth, split_table
from treekit import draw_tree, show_working


def class_proportions(y, w):
    return np.array([w[y == label].sum() for label in np.unique(y)]) / w.sum()


IMPURITY = {
    "gini": lambda y, w: 1 - (class_proportions(y, w) ** 2).sum(),
    "entropy": lambda y, w: -sum(p * np.log2(p) for p in class_proportions(y, w)),
    "squared_error": lambda y, w: np.average((y - np.average(y, weights=w)) ** 2, weights=w),
    "absolute_error": lambda y, w: min(np.average(abs(y - m), weights=w) for m in y),
}


@st.composite
def fitted(draw, criteria=(*IMPURITY, "log_loss", "poisson")):
    """A tree with any mix of weights, missing values and pruning, and the rows behind it."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    rows, criterion = draw(st.integers(5, 80)), draw(st.sampled_from(criteria))
    X = rng.normal(size=(rows, draw(st.integers(1, 5)))).round(draw(st.integers(0, 2)))
    if draw(st.booleans()):
        X[rng.random(X.shape) < 0.2] = np.nan
    w = rng.uniform(0.1, 3, rows) if draw(st.booleans()) else np.ones(rows)
    if criterion in ("gini", "entropy", "log_loss"):
        kinds = [DecisionTreeClassifier, ExtraTreeClassifier]
        y = rng.integers(draw(st.integers(2, 4)), size=rows)
        y[:2] = 0, 1
    else:
        kinds, y = [DecisionTreeRegressor, ExtraTreeRegressor], rng.uniform(0.1, 5, rows)
    model = draw(st.sampled_from(kinds))(
        criterion=criterion,
        max_depth=draw(st.none() | st.integers(1, 5)),
        max_leaf_nodes=draw(st.none() | st.integers(2, 10)),
        ccp_alpha=draw(st.sampled_from([0, 0.005, 0.03])),
        random_state=0,
    )
    return model.fit(X, y, sample_weight=w), X, y, w


@settings(max_examples=300)
@given(fitted())
def test_shares_agree_with_scikit_learn(case):
    model = case[0]
    assert_allclose(importance(model), model.feature_importances_, rtol=0, atol=1e-12)


@settings(max_examples=150)
@given(fitted(criteria=tuple(IMPURITY)))
def test_split_table_agrees_with_the_raw_rows(case):
    model, X, y, w = case
    passes = model.decision_path(X).toarray().astype(bool)
    table = split_table(model)
    assert len(table) == model.get_n_leaves() - 1
    sums = pd.Series(0.0, index=importance(model).index)
    for split in table.itertuples():
        here = passes[:, split.node]
        left = passes[:, model.tree_.children_left[split.node]]
        values = X[:, int(split.feature[1:])].astype(np.float32).astype(float)
        known = here & ~np.isnan(values)
        assert (left[known] == (values[known] <= split.threshold)).all()
        assert split.depth == passes[here].all(axis=0).sum() - 1

        groups = [here, left, here & ~left]
        n = np.array([w[rows].sum() for rows in groups])
        impurity = np.array([IMPURITY[model.criterion](y[rows], w[rows]) for rows in groups])
        decrease = (n * impurity) @ [1, -1, -1]
        assert_allclose([split.n, split.n_left, split.n_right], n)
        stored = [split.impurity, split.impurity_left, split.impurity_right]
        assert_allclose([*stored, split.decrease], [*impurity, decrease], atol=1e-9)
        sums[split.feature] += decrease
    assert_allclose(importance(model, normalize=False), sums, atol=1e-9)


@pytest.mark.parametrize("options", [{"class_weight": "balanced"}, {"monotonic_cst": [-1, -1, 1]}])
def test_class_weights_and_constraints(grow, options):
    model = grow(6, **options)
    assert_allclose(importance(model), model.feature_importances_, rtol=0, atol=1e-12)


def test_a_forests_tree_counts_bootstrap_repeats(titanic):
    model = RandomForestClassifier(1, random_state=0).fit(*titanic).estimators_[0]
    assert split_table(model)["n"][0] == 891 > model.tree_.n_node_samples[0]
    assert_allclose(importance(model), model.feature_importances_, rtol=0, atol=1e-12)


def test_importance_never_reads_scikit_learns_answer(grow, monkeypatch):
    monkeypatch.setattr(DecisionTreeClassifier, "feature_importances_", None)
    sums = importance(grow(2), normalize=False).to_dict()
    assert sums == pytest.approx({"Pclass": 31.163132, "Sex": 124.426330, "Fare": 10.216715})


def test_columns_of_the_split_table(grow):
    assert " ".join(split_table(grow(2))) == (
        "tree node depth feature threshold n impurity "
        "n_left impurity_left n_right impurity_right decrease"
    )


def test_a_constant_target_gives_zeros():
    model = DecisionTreeClassifier().fit([[0, 1], [1, 0]], [1, 1])
    assert importance(model).to_dict() == {"x0": 0, "x1": 0}
    assert split_table(model).shape == (0, 12)


def test_importance_by_depth(titanic, grow):
    table = importance_by_depth(*titanic, [3, None])
    assert list(table.index) == [3, None]
    assert list(table) == ["Pclass", "Sex", "Fare"]
    assert_allclose(table, [grow(3).feature_importances_, grow().feature_importances_], atol=1e-12)


@pytest.mark.parametrize("depths", [[], [0], [2.5], [True], 4, "12"])
def test_bad_depths(titanic, depths):
    with pytest.raises((ValueError, TypeError), match="depth"):
        importance_by_depth(*titanic, depths)


@pytest.mark.parametrize(
    "call",
    [split_table, importance, draw_tree, lambda m, **names: show_working(m, "Sex", **names)],
)
class TestBadInput:
    def test_unfitted(self, call):
        with pytest.raises(ValueError, match="not fitted"):
            call(DecisionTreeClassifier())

    def test_unsupported(self, call, titanic):
        with pytest.raises(TypeError, match="got LogisticRegression.*group_permutation"):
            call(LogisticRegression().fit(*titanic))

    @pytest.mark.parametrize(
        ("names", "message"),
        [
            (["a", "b"], "2 names, but the model needs 3"),
            (["a", "a", "b"], "repeats 'a'"),
            (["Sex", "Pclass", "Fare"], "different order"),
            ("abc", "list of names"),
            ({"a", "b", "c"}, "in order"),
        ],
    )
    def test_names(self, call, grow, names, message):
        with pytest.raises((ValueError, TypeError), match=message):
            call(grow(2), feature_names=names)
