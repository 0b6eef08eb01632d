"""Inputs that would give a wrong answer in silence get the right one, or an error that says why."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.compose import make_column_transformer
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier, RandomForestRegressor
from sklearn.model_selection import train_test_split
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from helpers import (
    conditional_importance,
    group_permutation,
    held_out_covariance,
    held_out_importance,
    importance,
    load_iris,
    load_titanic,
    oob_importance,
    split_table,
)

pytestmark = pytest.mark.filterwarnings("error")
NAMES = ["signal", "dust", "hum"]


def sample(n=400, rate=0.5):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((n, 3)), columns=NAMES)
    score = X["signal"] + rng.normal(size=n) / 4
    return X, (score > score.quantile(1 - rate)).astype(int)


def forest(**options):
    return RandomForestClassifier(10, random_state=0, **options)


def flip(**options):
    return FunctionTransformer(lambda table: np.asarray(table)[:, ::-1], **options)


@pytest.mark.parametrize("call", [importance, split_table])
@pytest.mark.parametrize(
    ("step", "form", "names"),
    [
        (flip(), pd.DataFrame, NAMES),
        (flip(), np.array, NAMES),
        (FunctionTransformer(lambda t: t[NAMES[::-1]].add_prefix("new_")), pd.DataFrame, NAMES),
        (make_column_transformer((flip(), NAMES)), pd.DataFrame, NAMES),
        (make_column_transformer(("passthrough", NAMES[::-1])), pd.DataFrame, sorted(NAMES)),
    ],
)
def test_names_that_cannot_be_followed_through_a_pipeline(call, step, form, names):
    X, y = sample()
    model = make_pipeline(step, forest()).fit(form(X), y)
    with pytest.raises(ValueError, match=r"get_feature_names_out.*model\[-1\]"):
        call(model, names)
    assert importance(model[-1], ["c", "b", "signal"]).idxmax() == "signal"


@pytest.mark.parametrize(
    ("step", "names", "first"),
    [
        (StandardScaler(), NAMES, "signal"),
        (FunctionTransformer(np.log1p), NAMES, "signal"),
        (flip(feature_names_out=lambda _, names: names[::-1]), NAMES, "signal"),
        (flip(), ["c", "b", "a"], "a"),
        (flip(), None, "x2"),
    ],
)
def test_names_that_can(step, names, first):
    assert importance(make_pipeline(step, forest()).fit(*sample()), names).idxmax() == first


def test_lists_are_not_names_but_tuples_are():
    X, y = sample()
    model = forest().fit(X.to_numpy(), y)
    for names in [[name] for name in X], [(name, []) for name in X], np.array([NAMES]).T:
        with pytest.raises(TypeError, match="feature_names must be a flat list"):
            importance(model, names)
    assert importance(model, [(name, "mean") for name in X]).idxmax() == ("signal", "mean")


@pytest.mark.parametrize(
    "call", [held_out_importance, held_out_covariance, group_permutation, conditional_importance]
)
def test_labels_in_another_order_than_the_rows(call):
    X, y = sample()
    model, X, y = forest().fit(X[:200], y[:200]), X[200:], y[200:]
    mixed = y.sample(frac=1, random_state=0)
    with pytest.raises(ValueError, match=r"y\.loc\[X\.index\].*y\.to_numpy"):
        call(model, X, mixed)
    for remedy in mixed.loc[X.index], y.set_axis(mixed.index).to_numpy():
        assert call(model, X, remedy).equals(call(model, X, y))
    assert call(model, X, y.reset_index(drop=True)).equals(call(model, X, y))


@pytest.mark.parametrize("dtype", ["boolean", "Int8", "Float64", "bool[pyarrow]", "int64[pyarrow]"])
def test_targets_that_scikit_learn_stores_as_another_type(dtype):
    if "pyarrow" in dtype:
        pytest.importorskip("pyarrow")
    X, y = sample()
    expected, y = oob_importance(forest().fit(X, y), X, y), y.astype(bool).astype(dtype)
    assert_allclose(oob_importance(forest().fit(X, y), X, y), expected)


def test_last_rows_of_zero_weight_are_named_with_the_remedy():
    X, y = sample(200)
    model = forest(max_samples=0.9).fit(X, y, sample_weight=[1] * 150 + [0] * 50)
    with pytest.raises(ValueError, match="about 150.*zero weight"):
        oob_importance(model, X, y)
    assert oob_importance(model, X[:150], y[:150]).idxmax() == "signal"


def test_a_resampling_step_is_skipped_as_in_predict():
    class Resampler:
        def fit_resample(self, X, y):
            return X, y

    X, y = sample()
    model = forest().fit(X[:200], y[:200])
    steps = Pipeline([("balance", Resampler()), ("forest", model)])
    rows = X[200:], y[200:]
    assert held_out_importance(steps, *rows).equals(held_out_importance(model, *rows))


@pytest.mark.parametrize(
    "model",
    [
        forest(),
        forest(class_weight="balanced"),
        ExtraTreesClassifier(3, random_state=0),
        RandomForestRegressor(3, random_state=0),
        DecisionTreeRegressor(random_state=0),
    ],
    ids=str,
)
def test_training_rows_in_any_order_and_among_others(model):
    X, y = sample(1000)
    model.fit(X[:700], y[:700])
    for rows in slice(700), slice(699, None, -1), slice(None):
        with pytest.raises(ValueError, match="training rows.*oob_importance"):
            held_out_importance(model, X[rows], y[rows])


@pytest.mark.parametrize(
    "model",
    [
        forest(max_depth=2),
        forest(max_samples=0.5),
        forest(min_samples_leaf=5),
        DecisionTreeClassifier(max_depth=2),
    ],
    ids=str,
)
def test_training_rows_of_smaller_trees(model):
    with pytest.raises(ValueError, match="training rows"):
        held_out_importance(model.fit(*sample()), *sample())


@pytest.mark.parametrize("max_depth", [1, 3, None])
@pytest.mark.parametrize("test_size", [0.3, 0.5, 0.9])
def test_new_rows_are_not_refused(max_depth, test_size, titanic):
    tables = load_iris(), titanic, (titanic[0][["Pclass", "Sex"]], titanic[1])
    for seed, (X, y) in enumerate(tables * 2):
        X, X_new, y, y_new = train_test_split(X, y, test_size=test_size, random_state=seed)
        for model in forest(max_depth=max_depth), DecisionTreeRegressor(max_depth=max_depth):
            assert held_out_importance(model.fit(X, y), X_new, y_new).max() > 0


def test_warm_start_on_other_rows_in_the_middle():
    X, y = sample()
    model = forest(warm_start=True).fit(X, y)
    assert oob_importance(model.set_params(n_estimators=12).fit(X, y), X, y).idxmax() == "signal"
    model.set_params(n_estimators=14).fit(X[::-1], y[::-1]).set_params(n_estimators=16).fit(X, y)
    with pytest.raises(ValueError, match="every tree's training rows"):
        oob_importance(model, X, y)


def test_a_forest_that_draws_its_own_rows():
    class OwnDraws(RandomForestClassifier):
        def fit(self, X, y):
            self.estimators_ = [DecisionTreeClassifier().fit(X[::2], y[::2])]
            self.classes_, self.n_outputs_, self.n_features_in_ = np.unique(y), 1, X.shape[1]
            return self

    X, y = map(np.array, sample())
    with pytest.raises(ValueError, match="no out-of-bag rows.*held_out_importance"):
        oob_importance(OwnDraws().fit(X, y), X, y)


@pytest.mark.parametrize("rate", [0.05, 0.25])
def test_a_class_that_is_seldom_out_of_bag(rate):
    X, y = sample(2000, rate)
    with pytest.raises(ValueError, match="class 1 .*balanced_subsample"):
        oob_importance(forest(class_weight="balanced").fit(X, y), X, y)
    scores = oob_importance(forest(class_weight="balanced_subsample").fit(X, y), X, y)
    assert scores["signal"] > 0.02 > scores[["dust", "hum"]].abs().max()


@pytest.mark.parametrize("model", [forest(), RandomForestRegressor(10, random_state=0)], ids=str)
@pytest.mark.parametrize("copied", ["the rare class", "every row"])
def test_out_of_bag_rows_that_have_copies_in_the_bag(model, copied):
    X, y = sample(600, rate=0.15)
    rows = np.r_[0:600, np.flatnonzero(y | (copied == "every row"))]
    X_copied, y_copied = X.iloc[rows], y.iloc[rows]
    with pytest.raises(ValueError, match="identical copies.*without the copies"):
        oob_importance(model.fit(X_copied, y_copied), X_copied, y_copied)
    assert oob_importance(model.fit(X, y), X, y)[["dust", "hum"]].abs().max() < 0.015


def test_rows_that_repeat_by_nature_are_not_taken_for_copies():
    X, y = sample(1000)
    coarse, idle = (X * 3).round(), X.mul(y | (X["dust"] > 0.5), axis="index")
    titanic = load_titanic(["Pclass", "Sex", "Fare", "Age", "SibSp"])
    for table, labels in (coarse, coarse["signal"] > 1), (idle, y), titanic:
        assert oob_importance(forest().fit(table, labels), table, labels).max() > 0.05


def test_a_target_far_from_that_of_training():
    X, _ = sample()
    logs = 6 + 2 * X["signal"]
    model, X, logs = (
        RandomForestRegressor(5, random_state=0).fit(X[:200], logs[:200]),
        X[200:],
        logs[200:],
    )
    for y in np.exp(logs), logs + 100:
        with pytest.raises(ValueError, match="another scale.*Transform y.*held_out_covariance"):
            held_out_importance(model, X, y)
    assert held_out_importance(model, X, logs).idxmax() == "signal"
    assert_allclose(held_out_covariance(model, X, logs + 100), held_out_covariance(model, X, logs))


@pytest.mark.parametrize("call", [held_out_covariance, group_permutation])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"families": [["dust", "hum"]]}, "must be a dict"),
        ({"families": {"noise": "dust"}}, r"families\['noise'\] must be a list"),
        ({"families": {"noise": []}}, "has no columns"),
        ({"families": {"noise": ["Dust"]}}, "Did you mean 'dust'"),
        ({"families": {"a": ["dust"], "b": ["dust", "hum"]}}, "'dust' is in two families"),
        ({"families": {"hum": ["dust"]}}, "both a family and another column"),
        ({"groups": "dust"}, "a label for each of the 200 rows"),
        ({"groups": [None, *range(199)]}, "none missing"),
        ({"groups": [1] * 200}, "different groups"),
        ({"groups": pd.Series(range(200), range(399, 199, -1))}, r"groups\.loc\[X\.index\]"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_families_and_groups(call, options, message):
    X, y = sample()
    errors = {"se": True} if call is held_out_covariance else {}
    with pytest.raises((TypeError, ValueError), match=message):
        call(forest().fit(X[:200], y[:200]), X[200:], y[200:], **options, **errors)
