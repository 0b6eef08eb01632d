import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from helpers import held_out_importance, importance, oob_importance


def literal(model, X, y, weights, X_new, y_new):
    """The definition, a node at a time, from the rows alone."""
    tree, scores = model.tree_, np.zeros(X.shape[1])
    old, new = (model.decision_path(rows).toarray().T == 1 for rows in (X, X_new))

    def term(node):
        w = weights[old[node]]
        mean = np.average(y[old[node]], weights=w)
        variance = np.average((y[old[node]] - mean) ** 2, weights=w)
        return w.sum() / weights.sum() * (variance + np.mean((y_new[new[node]] - mean) ** 2))

    for node, (left, right) in enumerate(zip(tree.children_left, tree.children_right, strict=True)):
        if left != -1 and new[left].any() and new[right].any():
            scores[tree.feature[node]] += term(node) - term(left) - term(right)
    return scores


def table(seed, gaps=0.0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(90, 3)).round(1)
    y = 1000 + X[:, 0] + rng.normal(size=90)
    X[rng.random(X.shape) < gaps] = np.nan
    return X, y, rng.uniform(0.5, 2, 90)


@pytest.mark.parametrize("options", [{}, {"max_leaf_nodes": 6}, {"ccp_alpha": 9}])
@pytest.mark.parametrize("gaps", [0, 0.2])
def test_held_out_agrees_with_the_definition(options, gaps):
    X, y, w = table(0, gaps)
    model = DecisionTreeRegressor(random_state=0, **options).fit(X[:50], y[:50], w[:50])
    expected = literal(model, X[:50], y[:50], w[:50], X[50:], y[50:])
    scores = held_out_importance(model, X[50:], y[50:], sample_weight=np.ones(40))
    assert_allclose(scores, expected, atol=1e-7)


@pytest.mark.parametrize("kind", [RandomForestRegressor, ExtraTreesRegressor])
@pytest.mark.parametrize("max_samples", [None, 0.6])
def test_out_of_bag_agrees_with_the_definition(kind, max_samples):
    X, y, _ = table(1)
    forest = kind(3, bootstrap=True, max_samples=max_samples, random_state=0)
    forest.fit(X, y)
    expected = []
    for tree, drawn in zip(forest.estimators_, forest.estimators_samples_, strict=True):
        times = np.bincount(drawn, minlength=90)
        expected.append(literal(tree, X, y, times, X[times == 0], y[times == 0]))
    assert_allclose(oob_importance(forest, X, y), np.mean(expected, axis=0), atol=1e-7)


def test_on_the_training_rows_it_is_twice_plain_importance_per_row(monkeypatch):
    X, y, _ = table(2)
    model = DecisionTreeRegressor(random_state=0).fit(X, y)
    monkeypatch.setattr("helpers.held_out.require_new_rows", lambda rows: None)
    scores = held_out_importance(model, X, y)
    assert_allclose(scores, 2 * importance(model, normalize=False) / 90)


def test_noise_scores_zero_however_many_values_it_has():
    runs = []
    for seed in range(100):
        rng = np.random.default_rng(seed)
        X = np.column_stack([rng.normal(size=120), rng.integers([2, 4, 20], size=(120, 3))])
        y = rng.normal(size=120)
        runs.append(oob_importance(RandomForestRegressor(5, random_state=seed).fit(X, y), X, y))
    runs = pd.DataFrame(runs)
    assert (runs.mean().abs() < 4 * runs.sem()).all()


@pytest.mark.parametrize("max_depth", [2, None])
def test_targets_in_another_order(max_depth):
    X, y, _ = table(3)
    forest = RandomForestRegressor(3, max_depth=max_depth, random_state=0).fit(X, y)
    with pytest.raises(ValueError, match="original order"):
        oob_importance(forest, X, y[::-1])


@pytest.mark.parametrize("value", [np.nan, np.inf, None, pd.NA, "high"])
def test_a_target_that_is_no_number(value):
    X, y, _ = table(4)
    with pytest.raises(ValueError, match="needs finite numbers"):
        held_out_importance(DecisionTreeRegressor().fit(X, y), X, [*y[1:], value])


@pytest.mark.parametrize("kind", [DecisionTreeRegressor, DecisionTreeClassifier])
def test_a_weight_counts_as_that_many_copies_of_the_row(kind):
    X, y, _ = table(5)
    y, times = y.round(), np.arange(40) % 4
    model = kind(random_state=0).fit(X[:50], y[:50].clip(999, 1001))
    X, y = X[50:], y[50:].clip(999, 1001)
    expected = held_out_importance(model, X.repeat(times, axis=0), y.repeat(times))
    assert_allclose(held_out_importance(model, X, y, sample_weight=times / 100), expected)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "model",
    [
        DecisionTreeRegressor(min_samples_leaf=20),
        ExtraTreesRegressor(10, min_samples_leaf=5, random_state=0),
        RandomForestRegressor(10, min_samples_leaf=5, random_state=0),
        RandomForestRegressor(10, max_samples=0.3, min_samples_leaf=5, random_state=0),
    ],
    ids=["tree", "extra", "forest", "few draws"],
)
def test_a_column_that_only_sets_the_weights_scores_nothing_or_is_refused(model):
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(4000, 2))
    spread = 1 + 2 * X[:, 1]
    y, w = X[:, 0] + spread * rng.normal(size=4000), 1 / spread**2
    old, new = (X[:2000], y[:2000]), (X[2000:], y[2000:])
    for even in None, np.full(2000, 0.3):
        held_out_importance(model.fit(*old, even), *new)
    model.fit(*old, w[:2000])
    cause, lab = held_out_importance(model, *new, sample_weight=w[2000:])
    assert abs(lab) < 0.2 < 0.35 < cause
    with pytest.raises(ValueError, match="fitted with sample_weight"):
        held_out_importance(model, *new)
    if getattr(model, "bootstrap", False):
        with pytest.raises(ValueError, match="fitted with sample_weight"):
            oob_importance(model, *old)
