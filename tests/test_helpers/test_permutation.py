import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.exceptions import NotFittedError
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeRegressor

from helpers import group_permutation


def table(seed=0, n=400):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n, 3)), columns=["cause", "weak", "noise"])
    return X, X["cause"] + X["weak"] / 2 + rng.normal(size=n) / 2


@pytest.mark.parametrize("cuts", [None, [0], [-1, 1]])
def test_single_columns_agree_with_scikit_learn(cuts):
    X, y = table()
    model, scoring = LinearRegression(), "neg_mean_squared_error"
    if cuts:
        model, scoring, y = LogisticRegression(), "neg_brier_score", np.digitize(y, cuts)
    model.fit(X, y)
    theirs = permutation_importance(model, X, y, scoring=scoring, n_repeats=40, random_state=0)
    found = group_permutation(model, X, y, n_repeats=40)
    assert_allclose(found["score"], theirs.importances_mean, rtol=0.07, atol=0.002)


@pytest.mark.parametrize("labels", [[1, 2], ["no", "yes"], [False, True], ["a", "b", "c"]], ids=str)
def test_any_labels_score_as_0_1_2_do(labels):
    X, y = table()
    codes = pd.qcut(y, len(labels), labels=False)
    named = np.array(labels)[codes]
    expected = group_permutation(LogisticRegression().fit(X, codes), X, codes)
    assert_allclose(group_permutation(LogisticRegression().fit(X, named), X, named), expected)


def test_a_family_moves_by_one_shuffle():
    X, _ = table()
    X["copy"] = X["cause"]
    model = LinearRegression().fit(X, X["weak"])
    model.coef_[:] = [1, 0, 0, -1]  # the two cancel, for as long as they agree
    assert group_permutation(model, X, X["weak"]).loc["cause", "score"] > 1
    found = group_permutation(model, X, X["weak"], families={"both": ["copy", "cause"]})
    assert list(found.index) == ["both", "weak", "noise"]
    assert_allclose(found, 0, atol=1e-12)


def test_the_columns_keep_their_types_and_the_table_is_unchanged():
    X, y = table()
    X = X.assign(
        side=pd.Categorical(np.where(X["cause"] > 0, "high", "low")),
        word=X["noise"].round().astype(str).where(X["weak"] > -1),
        thing=pd.Series([f"t{n}" for n in range(400)], dtype=object),
        count=(X["weak"] * 3).round().astype("Int64").where(X["noise"] < 1),
        day=pd.date_range("2020-01-01", periods=400, tz="UTC"),
    ).set_axis([7] * 400)
    before, y = X.copy(), y.to_numpy() > 0

    def checked(rows):
        assert rows.dtypes.equals(before.dtypes)
        return rows[["side", "count"]]

    model = make_pipeline(FunctionTransformer(checked), HistGradientBoostingClassifier(max_iter=9))
    model.fit(X[:200], y[:200])
    found = group_permutation(model, X[200:], y[200:], families={"mixed": ["side", "word", "day"]})
    assert found["score"].idxmax() == "mixed" and (found.loc["thing"] == 0).all()
    assert X.equals(before)


@pytest.mark.parametrize("visits", [1, 5])
def test_the_errors_match_the_spread_over_other_held_out_rows(visits):
    model = LinearRegression().fit(*table(n=12))  # so few rows that it uses the noise too
    runs = []
    for seed in range(1, 121):
        patients = np.arange(100).repeat(visits)
        X, y = (part.iloc[patients] for part in table(seed, n=100))
        runs.append(group_permutation(model, X, y, groups=patients))
    runs = pd.concat(runs).groupby(level=0)
    assert (runs["se"].mean() / runs["score"].std()).between(0.95, 1.25).all()


def test_it_is_seeded_and_takes_arrays():
    X, y = table()
    model = make_pipeline(make_column_transformer(("passthrough", [0, 1])), LinearRegression())
    found = group_permutation(model.fit(X, y), X, y)
    assert not found.equals(group_permutation(model, X, y, random_state=1))
    plain = group_permutation(model.fit(X.to_numpy(), y), X.to_numpy(), list(y))
    assert list(plain.index) == ["x0", "x1", "x2"]
    assert_allclose(plain, found)


@pytest.mark.parametrize("cuts", [[3], [2.5, 3.5]], ids=str)
def test_balancing_a_rare_class_does_not_put_related_causes_below_zero(cuts):
    X, y = table(n=6000)
    X["weak"] = (X["weak"] + X["cause"]) / 2**0.5
    y = np.digitize(y + X["weak"] / 2, cuts)
    plain, balanced = (
        group_permutation(LogisticRegression(class_weight=weight).fit(X, y), X, y)
        for weight in (None, "balanced")
    )
    assert (balanced["score"] > 3 * balanced["se"]).tolist() == [True, True, False]
    assert_allclose(balanced["score"], plain["score"], rtol=0.2, atol=0.001)


def test_a_model_of_the_logarithm_may_meet_a_zero():
    X, y = table()
    model = TransformedTargetRegressor(
        DecisionTreeRegressor(max_depth=3), func=np.log, inverse_func=np.exp
    )
    model.fit(X[:200], np.exp(y[:200]))
    with np.errstate(divide="ignore"):
        assert (
            group_permutation(model, X[200:], np.exp(y[200:]).round())["score"].idxmax() == "cause"
        )


def test_an_unfitted_classifier():
    X, y = table()
    with pytest.raises(NotFittedError):
        group_permutation(LogisticRegression(), X, np.where(y > 0, "yes", "no"))
