"""Held-out covariance, against each library's own predictions and against the Gini importance."""

import json
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import ensemble
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from helpers import (
    conditional_importance,
    group_permutation,
    held_out_covariance,
    held_out_importance,
    importance,
)
from helpers._internal import routes

xgboost, lightgbm = pytest.importorskip("xgboost"), pytest.importorskip("lightgbm")
TASKS = ["number", "two", "three"]


def table(task, seed=0, n=500, messy=False):
    """A number is positive, which suits every loss. A messy table has gaps and categories."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n, 3)), columns=["the cause", "weak", "noise"])
    y = X["the cause"] + X["weak"] / 2 + rng.normal(size=n) / 2
    if messy:
        kind = rng.integers(12, size=n)
        y += (kind % 3 - 1) / 2
        X["kind"] = pd.Categorical([f"k{k}" for k in kind])
        X["weak"] = X["weak"].mask(rng.random(n) < 0.2)
    if task == "number":
        return X, np.exp(y / 3).to_numpy()
    return X, np.digitize(y, [0.5] if task == "two" else [-0.5, 0.5])


def make(library, task, **options):
    kind = "Regressor" if task == "number" else "Classifier"
    options = {"n_estimators": 6, "random_state": 0} | options
    if library == "xgboost":
        options["enable_categorical"] = options.get("tree_method") != "exact"
        return getattr(xgboost, f"XGB{kind}")(n_jobs=1, **options)
    if library == "lightgbm":
        return getattr(lightgbm, f"LGBM{kind}")(
            n_jobs=1, verbose=-1, min_data_per_group=5, **options
        )
    if library == "HistGradientBoosting":
        options["max_iter"] = options.pop("n_estimators")
    return getattr(ensemble, f"{library}{kind}")(**options)


def booster_of(model):
    return model.booster_ if hasattr(model, "booster_") else model.get_booster()


def raw(model, X):
    if hasattr(model, "booster_"):
        total = model.predict(X, raw_score=True)
        return total / model.n_estimators if model.boosting_type == "rf" else total
    if getattr(model, "loss", None) in ("poisson", "gamma"):
        return np.log(model.predict(X))
    if hasattr(model, "get_booster"):
        return model.predict(X, output_margin=True)
    return getattr(model, "decision_function", getattr(model, "predict_proba", model.predict))(X)


def rebuilt(model, X, y):
    """The sum of the leaves that were read, for each row and output."""
    found = routes.routes_of(model, X, y)
    total = np.zeros(found.outcomes.shape)
    for tree in found.trees:
        total[tree.output] += tree.value[tree.leaves]
    return total.T


def squared_error(y, predicted):
    return predicted - y, np.ones(len(y))


DART = {"booster": "dart", "rate_drop": 0.4}
ANY_TASK = [
    *[("xgboost", each) for each in ({}, DART, {"num_parallel_tree": 2, "subsample": 0.6})],
    ("xgboost", {"reg_alpha": 2, "max_delta_step": 0.3, "monotone_constraints": (1, 0, 0, 0)}),
    ("xgboost", {"grow_policy": "lossguide", "max_leaves": 9, "tree_method": "approx"}),
    ("xgboost", {"tree_method": "exact", "gamma": 1}),
    *[("lightgbm", each) for each in ({}, {"data_sample_strategy": "goss"})],
    ("lightgbm", {"boosting_type": "dart", "drop_rate": 0.5, "skip_drop": 0}),
    ("lightgbm", {"boosting_type": "rf", "subsample": 0.6, "subsample_freq": 1}),
    ("lightgbm", {"monotone_constraints": [1, 0, 0, 0], "path_smooth": 2, "reg_alpha": 1}),
    ("lightgbm", {"use_quantized_grad": True, "zero_as_missing": True}),
    *[("GradientBoosting", each) for each in ({}, {"subsample": 0.5, "init": "zero"})],
    ("GradientBoosting", {"n_iter_no_change": 1, "max_leaf_nodes": 5}),
    *[("HistGradientBoosting", each) for each in ({}, {"early_stopping": True, "max_depth": 2})],
    *[("RandomForest", {}), ("ExtraTrees", {"min_samples_leaf": 5})],
]
LOSSES = {
    "xgboost": "count:poisson reg:tweedie reg:gamma reg:absoluteerror reg:pseudohubererror",
    "lightgbm": "poisson tweedie gamma l1 huber fair quantile mape",
}
SETTINGS = [
    *[(library, task, options) for library, options in ANY_TASK for task in TASKS],
    *[(name, "number", {"objective": loss}) for name in LOSSES for loss in LOSSES[name].split()],
    *[(name, "number", {"objective": squared_error}) for name in LOSSES],
    ("xgboost", "number", {"objective": "reg:quantileerror", "quantile_alpha": 0.8}),
    ("xgboost", "two", {"objective": "multi:softprob", "num_class": 2}),
    ("xgboost", "two", {"scale_pos_weight": 4}),
    ("xgboost", "three", {"objective": "multi:softmax"}),
    ("lightgbm", "two", {"is_unbalance": True}),
    ("lightgbm", "three", {"objective": "multiclassova", "class_weight": "balanced"}),
    *[("GradientBoosting", "number", {"loss": loss}) for loss in ("huber", "absolute_error")],
    ("GradientBoosting", "two", {"loss": "exponential"}),
    *[("HistGradientBoosting", "number", {"loss": loss}) for loss in ("poisson", "gamma")],
    ("HistGradientBoosting", "number", {"loss": "quantile", "quantile": 0.8}),
    ("HistGradientBoosting", "three", {"class_weight": "balanced"}),
    ("xgboost", "two", {"objective": "binary:logitraw"}),
    ("RandomForest", "number", {"criterion": "poisson"}),
    ("RandomForest", "number", {"criterion": "absolute_error", "max_depth": 3}),
    ("RandomForest", "two", {"monotonic_cst": [1, 0, 0]}),
]


@pytest.mark.parametrize(("library", "task", "options"), SETTINGS, ids=lambda each: str(each)[:40])
def test_the_leaves_add_up_to_the_librarys_own_prediction(library, task, options):
    messy = library in [*LOSSES, "HistGradientBoosting"] and options.get("tree_method") != "exact"
    model = make(library, task, **options).fit(*table(task, messy=messy))
    X, y = table(task, seed=1, messy=messy)
    left_over = raw(model, X).reshape(len(y), -1) - rebuilt(model, X, y)
    assert np.ptp(left_over, axis=0).max() < 1e-4
    scores = held_out_covariance(model, X, y)
    assert list(scores.index) == list(X)
    assert scores.idxmax() == "the cause"
    if library in LOSSES:
        assert_allclose(held_out_covariance(booster_of(model), X, y), scores)
    if "Forest" not in library and "Trees" not in library:
        assert_allclose(held_out_importance(model, X, y), scores)


def dumped(model):
    """Each tree of the library's own dump, as nested (column, goes left, left, right)."""

    def of_lightgbm(node):
        if "leaf_value" in node:
            return node["leaf_value"], node["leaf_weight"]
        sides = of_lightgbm(node["left_child"]), of_lightgbm(node["right_child"])
        return node["split_feature"], lambda x: x <= node["threshold"], *sides

    def of_xgboost(node):
        if "leaf" in node:
            return node["leaf"], node["cover"]
        column, cut = model.feature_names_in_.tolist().index(node["split"]), node["split_condition"]
        return column, lambda x: np.float32(x) < np.float32(cut), *map(of_xgboost, node["children"])

    if hasattr(model, "booster_"):
        return [of_lightgbm(t["tree_structure"]) for t in model.booster_.dump_model()["tree_info"]]
    trees = model.get_booster().get_dump(with_stats=True, dump_format="json")
    return [of_xgboost(json.loads(tree)) for tree in trees]


def literal(model, X, y):
    """The definition, a split at a time: the scores, and each row's terms."""
    X, scores, terms = X.to_numpy(), np.zeros(X.shape[1]), np.zeros(X.shape)

    def value(node):
        if len(node) == 2:
            return node
        values, weights = zip(*map(value, node[2:]), strict=True)
        return np.average(values, weights=weights), sum(weights)

    def visit(node, rows, outcome):
        if len(node) == 2 or not len(rows):
            return
        column, goes_left, left, right = node
        is_left = goes_left(X[rows, column])
        a, b = rows[is_left], rows[~is_left]
        if len(a) and len(b):
            gaps = (value(left)[0] - value(right)[0]) * (outcome[a].mean() - outcome[b].mean())
            scores[column] += len(a) * len(b) / len(rows) * gaps / len(X)
        v = np.where(is_left, value(left)[0], value(right)[0])
        terms[rows, column] += (v - v.mean()) * (outcome[rows] - outcome[rows].mean())
        visit(left, a, outcome)
        visit(right, b, outcome)

    has_three = getattr(model, "n_classes_", 0) == 3
    for number, tree in enumerate(dumped(model)):
        visit(tree, np.arange(len(X)), y == number % 3 if has_three else y)
    return scores, terms


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("library", LOSSES)
def test_scores_and_errors_agree_with_a_walk_down_the_librarys_own_dump(library, task):
    model, (X, y) = make(library, task).fit(*table(task)), table(task, seed=1, n=60)
    scores, terms = literal(model, X, y)
    found = held_out_covariance(model, X, y, se=True)
    assert_allclose(found["score"], scores, atol=1e-6)
    assert_allclose(terms.mean(axis=0), scores, atol=1e-12)
    assert_allclose(found["se"], terms.std(axis=0, ddof=1) / 60**0.5, atol=1e-6)
    assert found["score"].equals(held_out_covariance(model, X, y).rename("score"))


def test_repeated_rows_narrow_the_errors_unless_they_are_grouped():
    model, (X, y) = make("lightgbm", "two").fit(*table("two")), table("two", seed=1, n=80)
    once, rows = held_out_covariance(model, X, y, se=True), np.arange(80).repeat(4)
    repeated = model, X.iloc[rows], y[rows]
    assert_allclose(held_out_covariance(*repeated, se=True)["se"], once["se"] / 2, rtol=0.01)
    assert_allclose(held_out_covariance(*repeated, groups=rows.astype(str), se=True), once)


def test_a_weight_counts_as_that_many_copies_in_one_group():
    model, (X, y) = make("xgboost", "two").fit(*table("two")), table("two", seed=1, n=80)
    times = np.arange(80) % 4
    rows = np.arange(80).repeat(times)
    expected = held_out_covariance(model, X.iloc[rows], y[rows], groups=rows, se=True)
    assert_allclose(held_out_covariance(model, X, y, sample_weight=times / 7, se=True), expected)


@pytest.mark.parametrize("library", [*LOSSES, "HistGradientBoosting"])
def test_noise_is_within_its_errors_in_a_classifier_that_overfits(library):
    ratios = []
    for seed in range(4):
        rng, (X, y) = np.random.default_rng(seed), table("two", seed + 10, n=900)
        X = X.join(pd.DataFrame(rng.normal(size=(900, 20))).add_prefix("noise "))
        model = make(library, "two", n_estimators=60).fit(X[:500], y[:500])
        found = held_out_covariance(model, X[500:], y[500:], se=True)
        ratios += list((found["score"] / found["se"]).filter(like="noise"))
    assert abs(np.mean(ratios)) < 0.3 and 0.8 < np.std(ratios) < 1.2


def test_hist_gradient_boosting_names_its_columns_wherever_the_categories_stand():
    def scores(order):
        (X, y), (X_new, y_new) = (table("number", seed, messy=True) for seed in (0, 1))
        X, X_new = (t.assign(side=pd.Categorical(t["noise"] > 0))[order] for t in (X, X_new))
        return held_out_covariance(make("HistGradientBoosting", "number").fit(X, y), X_new, y_new)

    first = scores(["kind", "side", "the cause", "weak"])
    assert first.idxmax() == "the cause" and first.idxmin() == "side"
    assert_allclose(scores(["weak", "side", "the cause", "kind"])[first.index], first)


@pytest.mark.parametrize("change", ["values", "interface"])
def test_hist_gradient_boosting_is_refused_if_its_private_trees_change(change, monkeypatch):
    model, new = make("HistGradientBoosting", "two").fit(*table("two")), table("two", seed=1)
    predicted = model.decision_function(new[0])
    monkeypatch.setattr(model, "decision_function", lambda X: predicted)
    if change == "values":
        model._predictors[3][0].nodes["value"] *= 1.001
    else:
        del model._predictors
    with pytest.raises(TypeError, match="cannot be read.*group_permutation"):
        held_out_covariance(model, *new)


def test_a_slice_of_a_booster_scores_its_categories_rightly_or_names_a_remedy_that_works():
    X, y = table("number", messy=True)
    whole = make("xgboost", "number").fit(X, y).get_booster()
    new, y_new = table("number", seed=1, messy=True)
    new, y_new = new[new["kind"] != "k0"], y_new[new["kind"] != "k0"]
    new = new.assign(kind=new["kind"].cat.remove_unused_categories())
    for method in held_out_covariance, group_permutation:
        try:
            found = method(whole[:6], new, y_new)
        except ValueError as error:
            names = {"X": new, "X_train": X, "name": "kind", "np": np}
            codes = eval(str(error).rpartition(": ")[2], names)
            found = method(whole[:6], new.assign(kind=codes), y_new)
        assert_allclose(found, method(whole, new, y_new), atol=1e-6)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("weights", [None, np.linspace(0.5, 3, 500)], ids=["even", "weighted"])
def test_on_a_trees_training_rows_it_is_the_impurity_importance(task, weights, monkeypatch):
    X, y = table(task)
    X["weak"] = X["weak"].mask(X["noise"] > 1)
    kind = DecisionTreeRegressor if task == "number" else DecisionTreeClassifier
    model = kind(max_depth=5, random_state=0).fit(X, y, sample_weight=weights)
    monkeypatch.setattr(routes, "require_new_rows", lambda rows: None)
    scores = held_out_covariance(model, X, y, sample_weight=weights)
    assert_allclose(scores, model.tree_.compute_feature_importances(normalize=False))


@pytest.mark.parametrize(
    "library", [*LOSSES, "GradientBoosting", "HistGradientBoosting", "RandomForest"]
)
class TestEachLibrary:
    @pytest.mark.parametrize("task", TASKS)
    @pytest.mark.parametrize("method", [held_out_importance, group_permutation])
    def test_training_rows_are_refused_in_any_order(self, library, task, method):
        X, y = table(task)
        with pytest.raises(ValueError, match="training rows"):
            method(make(library, task).fit(X, y), X[::-1], y[::-1])

    def test_a_search_is_scored_as_its_best_model(self, library):
        search = GridSearchCV(make(library, "two"), {"max_depth": [1, 2]}, cv=2).fit(*table("two"))
        new = table("two", seed=1)
        expected = held_out_importance(search.best_estimator_, *new)
        assert held_out_importance(search, *new).equals(expected)

    def test_a_transformed_target_is_scored_on_the_scale_that_the_trees_saw(self, library):
        logs = TransformedTargetRegressor(make(library, "number"), func=np.log, inverse_func=np.exp)
        model = make_pipeline(StandardScaler().set_output(transform="pandas"), logs)
        model, (X, y) = model.fit(*table("number")), table("number", seed=1)
        for method in held_out_importance, held_out_covariance:
            expected = method(logs.regressor_, model[0].transform(X), np.log(y))
            pd.testing.assert_series_equal(method(model, X, y), expected)

    def test_a_family_has_the_sum_of_its_columns_scores(self, library):
        model, new = make(library, "three").fit(*table("three")), table("three", seed=1)
        single = held_out_covariance(model, *new, se=True)
        found = held_out_covariance(model, *new, families={"ends": ["noise", "the cause"]}, se=True)
        assert list(found.index) == ["ends", "weak"]
        assert_allclose(found.loc["weak"], single.loc["weak"])
        assert found.loc["ends", "score"] == pytest.approx(single["score"].drop("weak").sum())

    @pytest.mark.parametrize("is_sparse", [False, True])
    def test_a_family_may_name_a_pipelines_own_columns(self, library, is_sparse):
        if is_sparse and library == "HistGradientBoosting":
            is_sparse = False  # it takes no sparse table
        steps = make_column_transformer(
            (OneHotEncoder(), ["kind"]),
            (StandardScaler(), ["the cause", "noise"]),
            sparse_threshold=int(is_sparse),
        )
        model = make_pipeline(steps, make(library, "two")).fit(*table("two", messy=True))
        X, y = table("two", seed=1, messy=True)
        new = X[X["kind"] != "k3"], y[X["kind"] != "k3"]
        made = [name for name in steps.get_feature_names_out() if "kind" in name]
        found = held_out_covariance(model, *new, families={"kind": ["kind"]}, se=True)
        assert found.equals(held_out_covariance(model, *new, families={"kind": made}, se=True))
        assert len(found) == 3

    def test_an_arrow_table(self, library):
        arrow = pytest.importorskip("pyarrow")
        model, (X, y) = make(library, "two").fit(*table("two")), table("two", seed=1)
        for method in held_out_importance, group_permutation, conditional_importance:
            assert method(model, arrow.table(X), y).equals(method(model, X, y))

    def test_a_pipeline_names_its_own_columns(self, library):
        encoder = OneHotEncoder(sparse_output=False)
        steps = make_column_transformer((encoder, ["kind"]), ("passthrough", ["the cause"]))
        model = make_pipeline(steps, make(library, "two")).fit(*table("two", messy=True))
        X, y = table("two", seed=1, messy=True)
        scores = held_out_covariance(model, X, y)
        assert_allclose(scores, held_out_covariance(model[-1], steps.transform(X), y))
        assert scores.idxmax() == "passthrough__the cause"

    @pytest.mark.parametrize("form", [np.array, sparse.csr_matrix, lambda X: X.to_numpy().tolist()])
    def test_other_containers(self, library, form):
        if form is sparse.csr_matrix and library == "HistGradientBoosting":
            form = np.asfortranarray  # it takes no sparse table
        (X, y), (X_new, y_new) = table("two"), table("two", seed=1)
        expected = held_out_covariance(make(library, "two").fit(X, y), X_new, y_new)
        scores = held_out_covariance(make(library, "two").fit(form(X), y), form(X_new), list(y_new))
        assert list(scores.index) == ["x0", "x1", "x2"]
        assert_allclose(scores, expected, atol=1e-6)

    def test_a_single_column(self, library):
        (X, y), (X_new, y_new) = table("two"), table("two", seed=1)
        model = make(library, "two").fit(X[["the cause"]], y)
        [(score, se)] = held_out_covariance(model, X_new[["the cause"]], y_new, se=True).to_numpy()
        assert score > 5 * se > 0

    def test_a_model_without_splits(self, library):
        X, y = table("number")
        model = make(library, "number").fit(X * 0, y)
        assert (held_out_covariance(model, X, y) == 0).all()

    @pytest.mark.parametrize(
        ("change", "message"),
        [
            (lambda X, y: (X[X.columns[::-1]], y), "same order"),
            (lambda X, y: (X.drop(columns="weak"), y), "weak"),
            (lambda X, y: (X, y + 1), "label 2"),
            (lambda X, y: (X[:0], y[:0]), "0 rows"),
        ],
    )
    def test_bad_rows(self, library, change, message):
        model = make(library, "two").fit(*table("two"))
        with pytest.raises(ValueError, match=message):
            held_out_covariance(model, *change(*table("two", seed=1)))

    def test_unfitted(self, library):
        with pytest.raises(NotFittedError):
            held_out_covariance(make(library, "two"), *table("two"))


@pytest.mark.parametrize("library", ["lightgbm", "GradientBoosting", "RandomForest"])
def test_words_as_classes(library):
    (X, y), (X_new, y_new), words = table("three"), table("three", seed=1), np.array(list("abc"))
    expected = held_out_covariance(make(library, "three").fit(X, y), X_new, y_new)
    model = make(library, "three").fit(X, words[y])
    assert_allclose(held_out_covariance(model, X_new, words[y_new]), expected)


@pytest.mark.parametrize("library", LOSSES)
def test_early_stopping_counts_only_the_trees_that_predict(library):
    training, (X, y) = table("two"), table("two", seed=1)
    model = make(library, "two", n_estimators=90, learning_rate=0.5, early_stopping_rounds=3)
    with warnings.catch_warnings(action="ignore"):
        model.fit(*training, eval_set=[table("two", seed=2)])
    rounds = model.best_iteration + 1 if library == "xgboost" else model.best_iteration_
    short = make(library, "two", n_estimators=rounds, learning_rate=0.5).fit(*training)
    assert_allclose(held_out_covariance(model, X, y), held_out_covariance(short, X, y))
    if library == "xgboost":  # whose Booster predicts with every tree, until it is sliced
        whole = model.get_booster()
        every = whole.predict(xgboost.DMatrix(X), output_margin=True)
        assert np.ptp(rebuilt(whole, X, y) - every[:, None]) < 1e-4
        assert_allclose(held_out_covariance(whole[:rounds], X, y), held_out_covariance(short, X, y))


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("library", LOSSES)
def test_a_booster_from_its_own_file_scores_as_the_class_that_saved_it(library, task, tmp_path):
    model = make(library, task, learning_rate=0.23).fit(*table(task, messy=True))
    booster_of(model).save_model(tmp_path / "model.json")
    loaded = type(booster_of(model))(model_file=tmp_path / "model.json")
    X, y = table(task, seed=1, messy=True)
    other = X.assign(kind=X["kind"].cat.reorder_categories(X["kind"].cat.categories[::-1]))
    assert_allclose(held_out_covariance(loaded, other, y), held_out_covariance(model, X, y))
    pd.testing.assert_series_equal(importance(loaded), importance(model), rtol=1e-4)
    for scoring in None, "r2" if task == "number" else "accuracy":
        found, expected = (
            conditional_importance(each, X, y, scoring, n_repeats=1) for each in (loaded, model)
        )
        assert_allclose(found, expected, atol=1e-6)


@pytest.mark.parametrize("method", [held_out_covariance, conditional_importance])
@pytest.mark.parametrize("library", LOSSES)
def test_a_boosters_columns(library, method):
    (X, y), (X_new, y_new) = table("two"), table("two", seed=1)
    named, bare = (booster_of(make(library, "two").fit(rows, y)) for rows in (X, X.to_numpy()))
    expected = method(named, X_new, y_new)
    assert_allclose(method(named, X_new.to_numpy(), y_new), expected)
    assert_allclose(method(bare, X_new, y_new), expected)
    with pytest.raises(ValueError, match="same order"):
        method(named, X_new[X.columns[::-1]], y_new)
    with pytest.raises(ValueError, match="takes 3 features"):
        method(bare, X_new.to_numpy()[:, :2], y_new)
    for rows in xgboost.DMatrix(X_new), lightgbm.Dataset(X_new):
        with pytest.raises(TypeError, match="table that it was made from"):
            method(named, rows, y_new)


@pytest.mark.parametrize(
    ("model", "named"),
    [
        (make("xgboost", "number", booster="gblinear"), "gblinear"),
        (make("xgboost", "three", multi_strategy="multi_output_tree"), "multi_output_tree"),
        (make("lightgbm", "number", linear_tree=True), "linear_tree"),
        (make("GradientBoosting", "number", init=LinearRegression()), "init=LinearRegression"),
        (make("AdaBoost", "two"), "AdaBoostClassifier"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_it_cannot_read_is_refused_with_a_remedy_that_works(model, named):
    task = {"multi_output_tree": "three", "AdaBoostClassifier": "two"}.get(named, "number")
    model, (X, y) = model.fit(*table(task)), table(task, seed=1)
    with pytest.raises(TypeError, match=f"{named}.*group_permutation"):
        held_out_covariance(model, X, y)
    assert group_permutation(model, X, y, n_repeats=1)["score"].idxmax() == "the cause"
    if type(model).__name__.startswith(("XGB", "LGBM")):
        with pytest.raises(TypeError, match=f"Booster.*{named}.*group_permutation"):
            held_out_covariance(booster_of(model), X, y)
        assert group_permutation(booster_of(model), X, y)["score"].idxmax() == "the cause"


def test_several_targets_are_refused():
    X, y = table("number")
    quantiles = {"objective": "reg:quantileerror", "quantile_alpha": [0.2, 0.8]}
    for model in (
        make("xgboost", "number").fit(X, np.c_[y, y]),
        make("xgboost", "number", **quantiles).fit(X, y),
        make("RandomForest", "number").fit(X, np.c_[y, y]),
    ):
        for method in held_out_covariance, group_permutation:
            with pytest.raises(TypeError, match="several targets"):
                method(model, *table("number", seed=1))


def test_a_cox_model_is_refused_with_a_remedy_that_works():
    model = make("xgboost", "number", objective="survival:cox").fit(*table("number"))
    X, y = table("number", seed=1)
    with pytest.raises(TypeError, match="survival:cox.*scoring function"):
        held_out_covariance(model, X, y)

    def sooner_if_riskier(model, X, y):
        return -pd.Series(model.predict(X)).corr(pd.Series(y), method="spearman")

    for each in model, model.get_booster():
        assert conditional_importance(each, X, y, sooner_if_riskier).idxmax() == "the cause"


def log_loss(y, raw_scores):
    chances = 1 / (1 + np.exp(-raw_scores))
    return chances - y, chances * (1 - chances)


@pytest.mark.filterwarnings("ignore:Cannot compute class")
@pytest.mark.parametrize("method", [group_permutation, conditional_importance])
@pytest.mark.parametrize(
    "case", [("xgboost", "binary:logitraw"), ("lightgbm", log_loss)], ids=LOSSES
)
def test_raw_scores_for_chances_are_refused_with_a_remedy_that_works(case, method):
    model, new = make(case[0], "two", objective=case[1]).fit(*table("two")), table("two", seed=1)
    with pytest.raises(TypeError, match="custom objective or binary:logitraw.*held_out_covariance"):
        method(model, *new)
    assert held_out_covariance(model, *new).idxmax() == "the cause"


def test_an_experiment_repeated_at_the_same_settings_is_scored_without_one_row():
    rng = np.random.default_rng(0)
    X = np.indices((5, 5)).reshape(2, -1).T.repeat(20, axis=0)
    first, second = X[:, 0] + rng.normal(size=(2, 500))
    model = make("lightgbm", "number").fit(X, first)
    with pytest.raises(ValueError, match="training rows"):
        held_out_covariance(model, X, second)
    assert held_out_covariance(model, X[1:], second[1:]).idxmax() == "x0"


def test_a_family_gets_what_is_made_from_a_column_that_also_keeps_its_name():
    (X, y), (X_new, y_new) = (table("two", seed, messy=True) for seed in (0, 1))
    model = make_pipeline(SimpleImputer(add_indicator=True), make("RandomForest", "two"))
    rows = model.fit(X.drop(columns="kind"), y), X_new.drop(columns="kind"), y_new
    found = held_out_covariance(*rows, families={"weak": ["weak"]})
    assert list(found.index) == ["the cause", "weak", "noise"]
    assert found["weak"] == pytest.approx(held_out_covariance(*rows).filter(like="weak").sum())


def test_a_family_that_is_dropped_or_never_varies_scores_zero():
    (X, y), (X_new, y_new) = (table("two", seed, messy=True) for seed in (0, 1))
    steps = make_column_transformer((OneHotEncoder(), ["kind"]), ("passthrough", ["the cause"]))
    model = make_pipeline(steps, make("RandomForest", "two")).fit(X, y)
    families = {name: [name] for name in ("the cause", "kind", "noise")}
    found = held_out_covariance(model, X_new.assign(kind="k3"), y_new, families=families, se=True)
    assert found.loc["the cause", "score"] > 0 and len(found) == 3
    assert (found.loc[["kind", "noise"]] == 0).all(axis=None)
