"""The claims that Part III rests on, with other seeds than the book's.

The scoreboard's traps and methods are the chapter's own, from its cells tagged `scoreboard`.
"""

import re
from types import SimpleNamespace

import nbformat
import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from numpy.testing import assert_allclose
from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split
from xgboost import DMatrix, XGBClassifier

from helpers import (
    group_permutation,
    held_out_covariance,
    held_out_importance,
    importance,
    load_titanic,
    oob_importance,
)

SEEDS = range(100, 104)
COVARIANCE = "held-out covariance"
CAREFUL = {"n_estimators": 30, "max_depth": 3, "learning_rate": 0.1}


def cells(root, chapter):
    [path] = root.glob(f"notebooks/{chapter}-*.ipynb")
    return nbformat.read(path, 4).cells


def noisy_titanic(seed):
    X, y = load_titanic()
    X = X.assign(Noise=np.random.default_rng(seed).normal(size=len(X)))
    return train_test_split(X, y, test_size=0.3, random_state=seed)


def contributions(model, X):
    return model.get_booster().predict(DMatrix(X), pred_contribs=True)


def test_in_diabetes_noise_outranks_sex_until_it_is_judged_out_of_bag():
    X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    for seed in SEEDS:
        table = X.assign(Noise=np.random.default_rng(seed).normal(size=len(X)))
        forest = RandomForestRegressor(20, random_state=seed).fit(table, y)
        shares, scores = importance(forest), oob_importance(forest, table, y)
        assert shares["Noise"] > 2 * shares["sex"]
        assert set(scores.nlargest(2).index) == {"bmi", "s5"}
        assert abs(scores["Noise"]) < 0.1 * scores["bmi"]


def test_noise_scatters_around_zero_and_the_real_features_clear_two_errors():
    runs = []
    for seed in range(100, 120):
        X_train, X_held, y_train, y_held = noisy_titanic(seed)
        model = XGBClassifier(n_jobs=1).fit(X_train, y_train)
        scores = held_out_covariance(model, X_held, y_held, se=True)
        runs.append(scores["score"] / scores["se"])
    runs = pd.DataFrame(runs)
    assert abs(runs["Noise"].mean()) < 0.5 and (runs.pop("Noise") > 2).sum() <= 2
    assert ((runs > 2).sum() >= 18).all()


@pytest.mark.parametrize("seed", SEEDS)
def test_a_careful_model_leans_less_on_fare_than_the_default_one(seed):
    X_train, X_held, y_train, y_held = noisy_titanic(seed)
    default, careful = (
        held_out_covariance(XGBClassifier(n_jobs=1, **each).fit(X_train, y_train), X_held, y_held)
        for each in ({}, CAREFUL)
    )
    assert careful["Fare"] / careful["Pclass"] < default["Fare"] / default["Pclass"]


@pytest.mark.parametrize("seed", SEEDS)
def test_gain_and_shap_credit_noise_and_the_held_out_score_does_not(seed):
    X_train, X_held, y_train, y_held = noisy_titanic(seed)
    model = XGBClassifier(n_jobs=1).fit(X_train, y_train)
    light = LGBMClassifier(n_jobs=1, verbose=-1).fit(X_train, y_train)
    assert X_held.columns[light.feature_importances_.argmax()] == "Noise"
    for fitted in model, light:
        assert importance(fitted)["Noise"] > 1.5 * importance(fitted)["Pclass"]
        scores = held_out_importance(fitted, X_held, y_held)
        assert scores.idxmax() == "Sex" and scores.idxmin() == "Noise"
    pclass, _, _, noise, _ = np.abs(contributions(model, X_held)).mean(axis=0)
    assert noise > 0.6 * pclass
    careful = XGBClassifier(n_jobs=1, **CAREFUL).fit(X_train, y_train)
    pclass, _, _, noise, _ = np.abs(contributions(careful, X_held)).mean(axis=0)
    assert 0 < noise < 0.5 * pclass


@pytest.fixture(scope="module")
def shap_chapter(root):
    """Chapter 14's models and functions, without its runs on noisy tables."""
    names = {}
    for cell in cells(root, 14):
        if cell.cell_type == "code" and not re.search("%solution|runs =|plot_", cell.source):
            exec(cell.source, names)
    return names


@pytest.mark.filterwarnings("ignore")
def test_the_shap_packages_calls_as_printed_give_the_chapters_values(
    root, shap_chapter, monkeypatch
):
    pytest.importorskip("shap")
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    monkeypatch.setattr(pyplot, "show", lambda: pyplot.close("all"))
    book = SimpleNamespace(**shap_chapter)
    for code in re.findall("(?s)```python\n(.*?)```", "".join(c.source for c in cells(root, 14))):
        exec(code, vars(book))
    theirs = np.column_stack([book.explanation.values, book.explanation.base_values])
    assert_allclose(theirs, contributions(book.model, book.X_held), atol=1e-5)
    assert_allclose(book.as_by_hand.values[0], book.orders.loc["mean"], atol=1e-4)
    assert_allclose(book.as_chances.values[0], book.in_chances(book.model)[:3], atol=0.02)
    chances = book.survival.values.sum(axis=1) + book.survival.base_values
    assert_allclose(chances, book.forest.predict_proba(book.X_held)[:, 1])

    strangers = book.X_train.sample(50 * len(book.X_held), replace=True, random_state=0)
    own, outcomes = (
        pd.concat([part] * 50, ignore_index=True) for part in (book.X_held, book.y_held)
    )

    def loss(known):
        mixed = strangers.reset_index(drop=True).assign(**own[known])
        return log_loss(outcomes, book.model.predict_proba(mixed)[:, 1])

    assert_allclose(book.loss_removed, -book.changes(book.X, loss).mean(), atol=0.03)


@pytest.mark.parametrize("seed", SEEDS)
def test_loss_shap_does_not_credit_the_noise_that_mean_shap_does(shap_chapter, seed):
    book = SimpleNamespace(**shap_chapter)
    moved, helped = (book.with_noise(each, seed) for each in (book.mean_shap, book.loss_shap))
    assert moved["Noise"] > 0.6 * moved["Pclass"]
    assert helped.idxmax() == "Sex" and helped["Noise"] < 0.2 * helped["Sex"]


@pytest.mark.parametrize("seed", SEEDS)
def test_class_moves_a_womans_prediction_further_than_a_mans(seed):
    X_train, X_held, y_train, _ = train_test_split(*load_titanic(), random_state=seed)
    steps = contributions(XGBClassifier(n_jobs=1).fit(X_train, y_train), X_held)[:, 0]
    means = X_held.assign(step=steps).groupby(["Pclass", "Sex"])["step"].mean()
    women, men = means[1] - means[3]
    assert women > men > 0


def test_no_chapter_imports_shap(root):
    for path in root.glob("notebooks/*.ipynb"):
        code = "\n".join(c.source for c in nbformat.read(path, 4).cells if c.cell_type == "code")
        assert not re.search(r"(?m)^\s*(import|from) shap\b", code)


@pytest.fixture(scope="module")
def book(root):
    names = {}
    for cell in cells(root, 15):
        if "scoreboard" in cell.metadata.get("tags", []):
            exec(cell.source, names)
    return names


@pytest.mark.parametrize(
    ("trap", "mostly_fooled", "mostly_not"),
    [
        ("many-valued noise", ["gain"], ["permutation", "loss SHAP", COVARIANCE]),
        ("copies", ["conditional"], ["loss SHAP", COVARIANCE]),
        ("a stand-in", ["gain", COVARIANCE], ["conditional"]),
        ("repeated patients", ["gain", "permutation", COVARIANCE, "conditional"], []),
        ("… new ones held out", ["gain"], []),
        ("… the latest held out", ["drop-column"], ["permutation", "loss SHAP", COVARIANCE]),
        ("a leak", ["gain", "loss SHAP", "drop-column", COVARIANCE, "conditional"], []),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_scoreboards_large_differences_hold_on_other_tables(
    book, trap, mostly_fooled, mostly_not
):
    make, shuffle = book["TRAPS"][trap]
    tables = book["trials"](make, 5, range(100, 200), shuffle=shuffle)
    times = sum(map(book["fooled"], tables.values()))
    assert (times[mostly_fooled] >= 3).all() and (times[mostly_not] <= 2).all(), times


def test_a_tie_with_a_decoy_or_with_zero_counts_as_fooled(book):
    scores = {"clear": [3, 2, 1], "tie": [3, 1, 1], "zero": [3, 0, -1], "behind": [3, 1, 2]}
    verdicts = book["fooled"](pd.DataFrame(scores, ["Strong", "Weak", "Coin"]))
    assert verdicts.tolist() == [False, True, True, True]


def test_a_table_whose_model_loses_to_a_guess_is_set_aside(book):
    def nothing_to_learn(rng):
        X, y = book["noise"](rng)
        return X, rng.permutation(y)

    assert book["trial"](nothing_to_learn, 100) is None
    with pytest.raises(ValueError, match="beats the baseline"):
        book["trials"](nothing_to_learn, 1, SEEDS)


def test_the_boards_loss_shap_divides_up_the_error_that_the_model_removes(book):
    X, y = book["noise"](np.random.default_rng(100))
    X["Unused"] = 0
    model = book["clone"](book["MODEL"]).fit(X, y)
    removed = pd.Series(book["loss_shap"](model, X, y), X.columns)
    chances = model.predict_proba(X)[:, 1]
    among_strangers = ((y.to_numpy()[:, None] - chances) ** 2).mean()
    assert removed.sum() == pytest.approx(among_strangers - book["brier"](model, X, y), abs=0.02)
    assert removed.idxmax() == "Strong" and removed["Unused"] == 0


def test_a_column_that_sets_only_the_spread_earns_credit_in_deep_trees():
    runs = []
    for seed in range(100, 110):
        rng = np.random.default_rng(seed)
        X = np.column_stack([rng.integers(2, size=(3000, 2)), rng.normal(size=3000)])
        y = X[:, 0] + (1 + 2 * X[:, 1]) * rng.normal(size=3000)
        forests = (RandomForestRegressor(3, min_samples_leaf=n, random_state=0) for n in (1, 20))
        fitted = (forest.fit(X[:1000], y[:1000]) for forest in forests)
        runs.append([held_out_importance(f, X[1000:], y[1000:]).iloc[1] for f in fitted])
    deep, shallow = np.mean(runs, axis=0)
    assert deep > 0.12 > abs(shallow)


def test_an_xgboost_classifiers_base_value_is_not_its_mean_prediction():
    X, y = load_breast_cancer(return_X_y=True)
    model = XGBClassifier(n_jobs=1).fit(X, y)
    assert model.predict(X, output_margin=True).mean() - contributions(model, X)[0, -1] > 1


def test_xgboosts_values_depend_on_the_order_of_unrelated_features_in_a_classifier():
    X = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]).repeat(1000, axis=0)
    y = np.arange(4000) % 1000 < np.repeat([10, 500, 500, 990], 1000)  # alike in both features
    first, second, _ = contributions(XGBClassifier(n_jobs=1).fit(X, y), X[-1:])[0]
    assert abs(first - second) > 0.5


def test_oversampling_before_the_partition_makes_noise_look_useful(book):
    def ratio(seed, is_copied_first):
        X, y = book["rare_class"](np.random.default_rng(seed))
        X["Noise"] = np.random.default_rng(seed + 50).normal(size=len(X))
        copied = np.repeat(X.index, np.where(y == 1, 20, 1))
        train, held = train_test_split(copied if is_copied_first else X.index, random_state=0)
        train = train if is_copied_first else copied[copied.isin(train)]
        model = book["clone"](book["MODEL"]).fit(X.loc[train], y[train])
        score, se = group_permutation(model, X.loc[held], y[held]).loc["Noise"]
        return score / se

    assert min(ratio(seed, True) for seed in SEEDS) > 4 > max(ratio(seed, False) for seed in SEEDS)
