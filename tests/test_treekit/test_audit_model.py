"""`audit(model=...)`: the caller's own estimator or pipeline."""

import pickle

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier, LGBMRegressor
from pandas.testing import assert_frame_equal
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
)
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, RidgeClassifier
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier, XGBRegressor

from treekit import audit

pytestmark = pytest.mark.filterwarnings("error")
SMALL = {"n_estimators": 5, "max_depth": 2, "n_jobs": 1}
NUMBERS = ["dust", "hum [Hz]", "signal"]


@pytest.fixture
def table():
    """`signal` and `town` bear on the class `y` and on `amount`."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(300, 3)), columns=NUMBERS)
    table["town"] = rng.choice(["Ayr", "Bath", "Cork"], 300)
    amount = 2 * table["signal"] + 3 * (table["town"] == "Bath") + rng.normal(size=300)
    return table.assign(amount=10 * amount, y=np.where(amount > 1, "yes", "no"))


def tree(**options):
    return DecisionTreeClassifier(min_samples_leaf=15, **options)


def encoded(model, **options):
    step = make_column_transformer((OneHotEncoder(), ["town"]), remainder="passthrough", **options)
    return make_pipeline(step, model)


def supported(report):
    return set(report.table.index[report.table["verdict"] == "supported"])


@pytest.mark.parametrize(
    ("model", "target", "has_trees"),
    [
        (encoded(tree()), "y", True),
        (encoded(RandomForestClassifier(5, min_samples_leaf=5), sparse_threshold=1), "y", True),
        (tree(class_weight={"yes": 2, "no": 1}), "y", True),
        (XGBClassifier(**SMALL), "y", True),
        (encoded(XGBRegressor(**SMALL)), "amount", True),
        (LGBMClassifier(**SMALL, learning_rate=0.5), "y", True),
        (LGBMRegressor(**SMALL, learning_rate=0.5), "amount", True),
        (encoded(RidgeClassifier()), "y", False),
        (encoded(LinearRegression()), "amount", False),
    ],
)
def test_credit_goes_to_the_tables_columns(table, model, target, has_trees, capfd):
    before = pickle.dumps(model)
    report = audit(table, target, [*NUMBERS, "town"], model=model)
    assert pickle.dumps(model) == before
    assert supported(report) == {"signal", "town"}
    assert capfd.readouterr().out == ""
    assert ("impurity" in report.table, "held_out" in report.table) == (has_trees, has_trees)
    assert any("left out. This" in warning for warning in report.warnings) != has_trees
    if has_trees:
        assert report.table["impurity"].sum() == pytest.approx(1)
        assert set(report.table["held_out"].nlargest(2).index) == {"signal", "town"}
    assert "signal" in report._repr_html_()


def test_a_model_without_impurity_still_gets_a_held_out_score(table):
    scores = audit(table, "y", NUMBERS, model=HistGradientBoostingClassifier(max_iter=5)).table
    assert "impurity" not in scores and scores["held_out"].idxmax() == "signal"


def test_a_step_that_moves_columns_and_keeps_their_names(table):
    flip = FunctionTransformer(lambda X: np.asarray(X)[:, ::-1], feature_names_out="one-to-one")
    scores = audit(table, "y", NUMBERS, model=make_pipeline(flip, tree())).table
    assert set(scores[["impurity", "held_out", "permutation"]].idxmax()) == {"signal"}


def test_a_step_that_mixes_columns_leaves_only_the_shuffles(table):
    report = audit(table, "y", NUMBERS, model=make_pipeline(PCA(), tree()))
    assert "impurity" not in report.table and supported(report) == {"signal"}
    assert any("mixes columns" in warning for warning in report.warnings)


def test_a_fitted_model_brings_its_columns_and_is_left_alone(table):
    model = LinearRegression().fit(table[["signal", "dust"]], table["hum [Hz]"])
    slopes = model.coef_.copy()
    report = audit(table, "amount", model=model)
    assert list(report.table.index) == ["signal", "dust"]
    assert (model.coef_ == slopes).all()
    assert "fresh copies of your LinearRegression" in report.summary[-1]


@pytest.mark.parametrize("write", [str, int], ids=["text", "whole numbers"])
@pytest.mark.parametrize(
    "model",
    [
        LGBMRegressor(**SMALL, learning_rate=0.5, min_data_per_group=5, verbose=-1),
        XGBRegressor(**SMALL, enable_categorical=True),
        HistGradientBoostingRegressor(max_iter=5, max_depth=2),
    ],
)
def test_a_fitted_models_categories_are_kept(table, model, write):
    city = np.random.default_rng(1).permutation(300) % 12
    table = table[["signal"]].assign(city=[*map(write, city)], y=table["amount"] + 60 * (city % 2))
    typed = table.astype({"city": "category"})
    model.fit(typed[["signal", "city"]], typed["y"])
    found, right = (audit(each, "y", model=model, same_groups=True) for each in (table, typed))
    assert_frame_equal(found.table, right.table)
    assert not any("numbered" in warning for warning in found.warnings)


def test_a_pipeline_gets_the_form_that_its_own_predict_takes(table):
    model = make_pipeline(FunctionTransformer(), LGBMRegressor(**SMALL, verbose=-1))
    codes = table[["signal"]].assign(town=table["town"].rank(method="dense"))
    report = audit(table, "amount", model=model.fit(codes, table["amount"]))
    assert "were numbered in order" in report.summary[-1]
    with pytest.raises(ValueError, match="cannot predict from the table's columns"):
        fitted = encoded(LinearRegression()).fit(table[["signal", "town"]], table["amount"])
        audit(table.assign(town=table["town"].str.upper()), "amount", model=fitted)


def test_the_title_says_whose_model_it_is(table):
    report = audit(table, "amount", ["signal"], model=Ridge())
    assert (
        "Which columns does your own model, Ridge, use to predict amount?" in report._repr_html_()
    )


@pytest.mark.parametrize("library", ["xgboost", "lightgbm"])
def test_early_stopping_becomes_a_number_of_trees_and_the_summary_says_so(table, library):
    X, y = table[["dust", "signal"]], table["amount"]
    if library == "xgboost":
        model = XGBRegressor(n_estimators=300, early_stopping_rounds=3, n_jobs=1)
        model.fit(X[:200], y[:200], eval_set=[(X[200:], y[200:])], verbose=False)
        trees = model.best_iteration + 1
    else:
        model = LGBMRegressor(n_estimators=300, early_stopping_round=3, n_jobs=1, verbose=-1)
        trees = model.fit(X[:200], y[:200], eval_X=X[200:], eval_y=y[200:]).best_iteration_
    report = audit(table, "amount", model=model)
    assert supported(report) == {"signal"}
    assert f"Each grows the {trees} trees" in report.summary[-1]
    unfitted = clone(model).set_params(n_estimators=5)
    assert "do not stop early" in audit(table, "amount", ["signal"], model=unfitted).summary[-1]


def test_a_model_that_was_fitted_to_an_array(table):
    model = LinearRegression().fit(table[["dust", "signal"]].to_numpy(), table["amount"])
    with pytest.raises(ValueError, match="fitted to 2 columns without names"):
        audit(table, "amount", model=model)
    same = audit(table, "amount", ["dust", "signal"], model=model)
    assert "taken to be 'dust' and 'signal', in that order" in same.summary[-1]
    assert (
        "not the model that you fitted" in audit(table, "amount", NUMBERS, model=model).summary[-1]
    )


def test_a_fitted_models_columns_are_found_however_it_spells_or_orders_them(table):
    table = table.rename(columns={"dust": "fine dust"})
    used = ["fine dust", "signal"]
    boosted = LGBMRegressor(**SMALL, verbose=-1).fit(table[used], table["amount"])
    report = audit(table, "amount", model=boosted)
    assert set(report.table.index) == set(used)
    assert "rows where 'signal' is" in report.summary[1]

    second = make_pipeline(make_column_transformer(("passthrough", [1])), LinearRegression())
    report = audit(table, "amount", used[::-1], model=second.fit(table[used], table["amount"]))
    assert supported(report) == {"signal"}
    assert any("Shuffling 'fine dust' never changed" in text for text in report.warnings)
    with pytest.raises(ValueError, match="fitted to 'signal', which the table lacks"):
        audit(table.drop(columns="signal"), "amount", model=second)


def test_a_step_that_works_in_place_cannot_reach_the_table(table):
    before = table.copy()
    model = make_pipeline(StandardScaler(copy=False), LinearRegression())
    audit(table, "amount", NUMBERS, model=model)
    assert table.equals(before)


@pytest.mark.parametrize("scoring", [make_scorer(f1_score, pos_label="yes"), "f1"])
def test_a_search_gets_the_labels_that_its_scorer_expects(table, scoring):
    search = GridSearchCV(tree(), {"min_samples_split": [999, 2]}, scoring=scoring, cv=2)
    assert supported(audit(table, "y", ["signal"], model=search)) == {"signal"}


def test_the_name_of_an_unseen_group_cannot_predict(table):
    table["town"] = [f"town {row % 30}" for row in range(300)]
    step = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["town"]), remainder="passthrough"
    )
    model = make_pipeline(step, LinearRegression())
    report = audit(table, "amount", ["town", "signal"], groups="town", model=model)
    assert report.table.loc["town", "permutation"] == 0


def test_an_unseeded_model_gives_the_same_report_twice(table):
    first, again = (audit(table, "y", NUMBERS, model=tree(splitter="random")) for _ in range(2))
    assert first.table.equals(again.table)


@pytest.mark.parametrize(
    ("model", "options", "error", "message"),
    [
        (LogisticRegression, {}, TypeError, r"LogisticRegression\(\), with the brackets"),
        (StandardScaler(), {}, TypeError, "scikit-learn estimator"),
        (FrozenEstimator(tree().fit([[0], [1]], [0, 1])), {}, TypeError, "fitted again"),
        (LinearRegression(), {}, ValueError, "cannot be taken as numbers"),
        (tree(), {"numeric": True}, ValueError, "does not suit"),
        (encoded(tree()), {"features": NUMBERS}, ValueError, "could not be fitted"),
    ],
)
def test_a_model_that_cannot_be_audited(table, model, options, error, message):
    with pytest.raises(error, match=message):
        audit(table, "y", model=model, **options)
