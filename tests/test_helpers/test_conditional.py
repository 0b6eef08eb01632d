import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestRegressor
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import LinearSVC

from helpers import conditional_importance
from helpers.permutation import shuffle_within


def echoes(seed=0, n=1200):
    """A cause, a column that only echoes it, a weaker cause and noise."""
    cause, blur, weak, noise, error = np.random.default_rng(seed).normal(size=(5, n))
    X = pd.DataFrame({"cause": cause, "echo": cause + 0.5 * blur, "weak": weak, "noise": noise})
    return X, pd.Series(cause + 0.4 * weak + 0.5 * error)


@pytest.mark.parametrize("seed", range(3))
def test_a_stand_in_is_used_but_adds_nothing(seed):
    X, y = echoes(seed)
    model = RandomForestRegressor(20, max_features=1, min_samples_leaf=5, random_state=0)
    rows = model.fit(X[:600], y[:600]), X[600:], y[600:]
    plain = permutation_importance(*rows, scoring="neg_mean_squared_error", random_state=0)
    adds = conditional_importance(*rows)
    assert plain.importances_mean[1] > 0.1
    assert adds[["echo", "noise"]].abs().max() < 0.03 < 0.08 < adds[["cause", "weak"]].min()


def test_a_lone_column_is_shuffled_among_all_rows():
    X, _ = echoes()
    X, y = X[["cause"]], 3 * X["cause"]
    score = conditional_importance(LinearRegression().fit(X, y), X, y, n_repeats=30)
    assert score["cause"] == pytest.approx(2 * y.var(), rel=0.03)


def test_rows_stay_in_their_group():
    groups = np.random.default_rng(0).integers(5, size=100)
    order = shuffle_within(groups, np.random.default_rng(1))
    assert sorted(order) == list(range(100))
    assert (groups[order] == groups).all()
    assert (order != np.arange(100)).mean() > 0.8


@pytest.mark.parametrize("cuts", [[0], [-1, 1]])
def test_the_default_for_classes_is_the_brier_score(cuts):
    X, y = echoes(n=200)
    y = np.digitize(y, cuts)
    model = LogisticRegression().fit(X, y)
    default = conditional_importance(model, X, y)
    assert_allclose(default, conditional_importance(model, X, y, "neg_brier_score"), atol=1e-12)
    words = np.array(["a", "b", "c"])[y]
    assert_allclose(conditional_importance(model.fit(X, words), X, words), default)


def test_it_is_seeded_and_changes_nothing():
    X, y = echoes(n=200)
    X.index = y.index = [7] * 200
    before, model = X.copy(), LinearRegression().fit(X, y)
    scores = conditional_importance(model, X, y)
    assert scores.equals(conditional_importance(model, X, y))
    assert not scores.equals(conditional_importance(model, X, y, random_state=1))
    assert X.equals(before)
    plain = conditional_importance(model.fit(X.to_numpy(), y), X.to_numpy().tolist(), list(y))
    assert list(plain.index) == ["x0", "x1", "x2", "x3"]
    assert_allclose(plain, scores)


@pytest.mark.filterwarnings("error")
def test_text_dates_and_gaps_reach_the_model_as_they_were():
    X, y = echoes(n=400)
    X = X[["noise"]].assign(
        side=np.where(X["cause"] > 0, "high", "low"),
        grade=pd.cut(X["weak"], 3, labels=list("abc")),
        gaps=X["noise"].shift().where(X["noise"] > 0),
        day=pd.date_range("2020-01-01", periods=400),
        name=[f"row {row}" for row in range(400)],
    )
    steps = make_column_transformer((OneHotEncoder(), ["side", "grade"]), ("passthrough", ["gaps"]))
    model = make_pipeline(steps, HistGradientBoostingClassifier(max_iter=10)).fit(
        X[::2], y[::2] > 0
    )
    scores = conditional_importance(model, X[1::2], y[1::2] > 0, n_repeats=1)
    assert scores.idxmax() == "side"
    assert (scores[["noise", "day", "name"]] == 0).all()


def test_a_classifier_without_probabilities():
    X, y = echoes(n=400)
    scores = conditional_importance(LinearSVC().fit(X, y > 0), X, y > 0)
    assert set(scores.nlargest(2).index) == {"cause", "weak"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X, y: (X[:5], y[:5]), "at least 20 rows"),
        (lambda X, y: (X[:39], y[:39]), "Without X_train.*at least 40 rows"),
        (lambda X, y: (X.rename(columns={"weak": "index"}), y), "same columns"),
        (lambda X, y: (X, y[:30]), "40 rows, but y has 30"),
        (lambda X, y: (X, y.where(y > 0)), "finite numbers"),
        (lambda X, y: (sparse.csr_array(X), y), "toarray"),
        (lambda X, y: (X, y, "wrong"), "scoring"),
    ],
)
def test_bad_input(change, message):
    X, y = echoes(n=40)
    with pytest.raises((TypeError, ValueError), match=message):
        conditional_importance(LinearRegression().fit(X, y), *change(X, y))


@pytest.mark.parametrize("kind", [str, object, "category"])
def test_sorting_the_rows_by_outcome_does_not_make_text_stand_for_the_outcome(kind):
    X, y = echoes(n=400)
    rng = np.random.default_rng(1)
    X = X[["cause"]].assign(
        name=pd.Series([f"n{k}" for k in rng.permutation(400)], dtype=kind),
        town=pd.Series([f"t{k}" for k in rng.integers(200, size=400)], dtype=kind),
        number=y.rank().map("{:04.0f}".format).astype(kind),  # given out after the sorting
    )
    steps = make_column_transformer(("passthrough", ["cause"]))
    model, order = make_pipeline(steps, LinearRegression()).fit(X, y), np.argsort(y.to_numpy())
    assert conditional_importance(model, X.iloc[order], y[order])["cause"] > 1.7


def test_a_number_that_follows_the_outcome_does_hide_a_cause():
    X, y = echoes(n=400)
    X = X[["cause"]].assign(number=y.rank())
    steps = make_column_transformer(("passthrough", ["cause"]))
    model = make_pipeline(steps, LinearRegression()).fit(X, y)
    alone = conditional_importance(model.fit(X[["cause"]], y), X[["cause"]], y)["cause"]
    assert conditional_importance(model.fit(X, y), X, y)["cause"] < alone / 10


def test_a_regressor_with_an_empty_list_of_classes_as_catboosts_has():
    class Regressor(LinearRegression):
        classes_ = np.array([])

    X = np.random.default_rng(0).normal(size=(100, 2))
    y = (10 * X[:, 0]).round()
    found = conditional_importance(Regressor().fit(X, y), X, y)
    assert found.equals(conditional_importance(LinearRegression().fit(X, y), X, y))


@pytest.mark.parametrize("training_rows", [300, 700, 3000])
def test_with_training_rows_an_independent_column_among_twenty_keeps_its_score(training_rows):
    rng = np.random.default_rng(0)
    X_train, X = rng.normal(size=(training_rows, 20)), rng.normal(size=(300, 20))
    model = LinearRegression().fit(X_train, X_train[:, 0])
    found = conditional_importance(model, X, X[:, 0], X_train=X_train)
    assert found["x0"] > 0.9 * 2 * X[:, 0].var()  # a plain shuffle adds twice the variance


def test_with_training_rows_a_stand_in_scores_about_zero():
    rng = np.random.default_rng(0)
    cause, error, noise = rng.normal(size=(3, 1500))
    X = pd.DataFrame({"cause": cause, "stand-in": cause + error / 2})
    X["label"] = pd.Categorical(rng.choice(list("abc"), 1500))
    y = cause + noise
    numbers = make_column_transformer(("passthrough", ["cause", "stand-in"]))
    model = make_pipeline(numbers, Ridge(alpha=300)).fit(X[:1000], y[:1000])  # which uses both
    held_out = model, X[1000:], y[1000:]
    plain = permutation_importance(*held_out, scoring="neg_mean_squared_error", random_state=0)
    found = conditional_importance(*held_out, X_train=X[:1000], n_repeats=20)
    assert abs(found["stand-in"]) < 0.15 * plain.importances_mean[1]
    assert found.idxmax() == "cause"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X: X[["b", "a"]], "X_train must have the columns of X"),
        (lambda X: X.to_numpy()[:, :1], "X_train must have the columns of X"),
        (lambda X: X[:59], "X_train must be a table of at least 60 rows"),
        (lambda X: X[::-1], "100 of the 100 rows of X are also in X_train"),
        (lambda X: X[:70], "70 of the 100 rows of X are also in X_train"),
    ],
)
def test_training_rows_that_do_not_fit(change, message):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 2)), columns=["a", "b"])
    with pytest.raises(ValueError, match=message):
        conditional_importance(LinearRegression().fit(X, X["a"]), X, X["a"], X_train=change(X))


@pytest.mark.parametrize("columns", [4, 20])
def test_without_training_rows_an_independent_cause_keeps_its_score(columns):
    kept = []
    for seed in range(4):
        X = np.random.default_rng(seed).normal(size=(300, columns))
        found = conditional_importance(LinearRegression().fit(X, X[:, 0]), X, X[:, 0], n_repeats=2)
        kept.append(found["x0"] / (2 * X[:, 0].var()))
    assert np.mean(kept) == pytest.approx(1, abs=0.06)


def test_rows_that_repeat_by_nature_may_be_in_both_tables(titanic):
    X, y = titanic
    model = LogisticRegression().fit(X[:600], y[:600])
    assert conditional_importance(model, X[600:], y[600:], X_train=X[:600]).idxmax() == "Sex"


@pytest.mark.parametrize("has_training_rows", [False, True])
def test_one_hot_columns_add_something_only_as_a_family(has_training_rows):
    rng = np.random.default_rng(0)
    area = rng.choice(["north", "south", "west"], 900)
    X = pd.get_dummies(pd.DataFrame({"noise": rng.normal(size=900), "area": area}))
    y = pd.Series(area).map({"north": 1, "south": 0, "west": -1})
    rows = Ridge().fit(X[:600], y[:600]), X[600:], y[600:]
    training = X[:600] if has_training_rows else None
    assert conditional_importance(*rows, X_train=training).abs().max() < 0.01
    found = conditional_importance(*rows, X_train=training, families={"area": X.columns[1:]})
    assert found.to_dict() == pytest.approx({"noise": 0, "area": 2 * y[600:].var()}, abs=0.12)


def test_a_family_that_another_column_gives_away_adds_nothing():
    X, y = echoes()
    X = X.assign(sign=np.where(X["cause"] > 0, "up", "down"), twin=X["cause"])
    steps = make_column_transformer(("passthrough", ["cause", "weak"]), (OneHotEncoder(), ["sign"]))
    model = make_pipeline(steps, Ridge()).fit(X[:600], y[:600])
    found = conditional_importance(model, X[600:], y[600:], families={"both": ["cause", "sign"]})
    assert abs(found["both"]) < 0.15 < found["weak"]
