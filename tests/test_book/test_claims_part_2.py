"""The claims that Part II and the appendix rest on, computed apart from the notebooks.

Where chance is involved these use other seeds than the book's, so no claim leans on a lucky one.
"""

import inspect
from itertools import permutations

import nbformat
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn import config_context
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import (
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import (
    GroupShuffleSplit,
    ShuffleSplit,
    cross_val_score,
    train_test_split,
)
from sklearn.tree import DecisionTreeClassifier

from helpers import (
    conditional_importance,
    held_out_importance,
    importance,
    load_titanic,
    oob_importance,
    split_table,
)
from helpers.conditional import grouping_tree


@pytest.fixture(autouse=True)
def unchecked_settings():
    """Checking its settings is much of what fitting a small tree costs."""
    with config_context(skip_parameter_validation=True):
        yield


def forest(X, y, seed=1, **options):
    return RandomForestClassifier(20, random_state=seed, **options).fit(X, y)


def strobl(seed, effect=0.0, rows=120):
    rng = np.random.default_rng(1000 + seed)
    X = pd.DataFrame(rng.integers([2, 4, 10, 20], size=(rows, 4)), columns=["X2", "X3", "X4", "X5"])
    return X.assign(X1=rng.normal(size=rows)), rng.random(rows) < 0.5 + effect * (2 * X["X2"] - 1)


def shares_by_balance(seed, columns, **options):
    """The total share of yes-or-no noise that is 1 in a half, a fifth and a twentieth of rows."""
    rng = np.random.default_rng(seed)
    X = rng.random((1000, 3 * columns)) < np.repeat([0.5, 0.2, 0.05], columns)
    model = forest(X, rng.random(1000) < 0.5, **options)
    return model.feature_importances_.reshape(3, -1).sum(axis=1)


def permuted(model, X, y):
    return pd.Series({name: together(model, X, y, [name], repeats=3) for name in X})


def dropped(model, X_train, X_held, y_train, y_held):
    def without(name):
        refit = clone(model).fit(X_train.drop(columns=name), y_train)
        return refit.score(X_held.drop(columns=name), y_held)

    return model.score(X_held, y_held) - pd.Series({name: without(name) for name in X_train})


def together(model, X, y, columns, repeats=10):
    """The fall in accuracy. One prediction covers the intact rows and all their shuffles."""
    rng, rows = np.random.default_rng(1), np.arange(len(X))
    stacked = X.iloc[np.tile(rows, repeats + 1)].copy()
    order = np.concatenate([rows, *(rng.permutation(rows) for _ in range(repeats))])
    stacked[columns] = X[columns].to_numpy()[order]
    is_right = model.predict(stacked).reshape(-1, len(X)) == np.asarray(y)
    return is_right[0].mean() - is_right[1:].mean()


def ranking(scores):
    return list(scores.sort_values(ascending=False).index)


@pytest.fixture(scope="module")
def with_id():
    return load_titanic(["Pclass", "Sex", "Fare", "PassengerId"])


class TestForestsAndBoosting:
    def test_a_forest_leans_further_towards_fare_than_one_tree(self, titanic, grow):
        assert importance(forest(*titanic))["Fare"] > importance(grow())["Fare"]

    def test_the_averaging_rule_decides_boostings_top_feature(self, titanic):
        model = GradientBoostingClassifier(random_state=1).fit(*titanic)
        by_tree = [importance(tree, titanic[0].columns) for tree in model.estimators_.flat]
        assert importance(model).idxmax() == "Sex"
        assert sum(by_tree).idxmax() == "Fare"

    def test_averaging_alone_leaves_the_share_where_it_was(self, titanic, grow):
        plain = forest(*titanic, bootstrap=False, max_features=None)
        assert importance(plain)["Fare"] == approx(importance(grow())["Fare"], abs=0.001)

    def test_every_boosted_leaf_is_a_newton_step(self, titanic):
        X, y = titanic
        model = GradientBoostingClassifier(n_estimators=3, random_state=1).fit(X, y)
        p = list(model.staged_predict_proba(X))[1][:, 1]
        tree = model.estimators_[2, 0]
        sums = pd.DataFrame({"R": y - p, "C": p * (1 - p)}).groupby(tree.apply(X.to_numpy())).sum()
        assert tree.tree_.value[sums.index, 0, 0] == approx(sums["R"] / sums["C"])

    def test_lightgbm_counts_splits_unless_asked_for_total_gain(self, titanic):
        from lightgbm import LGBMClassifier

        model = LGBMClassifier(n_estimators=5, n_jobs=1, verbose=-1).fit(*titanic)
        gains = model.booster_.trees_to_dataframe().groupby("split_feature")["split_gain"]
        assert list(model.feature_importances_) == list(gains.count()[model.feature_name_])
        model.set_params(importance_type="gain")
        assert model.feature_importances_ == approx(gains.sum()[model.feature_name_], rel=1e-4)

    def test_one_xgboost_model_ranks_fare_last_or_first(self, titanic):
        import xgboost

        model = xgboost.XGBClassifier(n_jobs=1, random_state=1).fit(*titanic)
        booster = model.get_booster()
        gain = pd.Series(booster.get_score(importance_type="gain"))
        assert model.feature_importances_ == approx(gain / gain.sum(), rel=1e-5)
        assert gain.idxmin() == "Fare" == pd.Series(booster.get_score()).idxmax()
        for call in xgboost.plot_importance, booster.get_score:
            assert inspect.signature(call).parameters["importance_type"].default == "weight"


class TestNoise:
    @pytest.mark.parametrize("seed", range(1, 4))
    def test_the_row_number_is_first_until_leaves_are_large(self, with_id, seed):
        assert importance(forest(*with_id, seed)).idxmax() == "PassengerId"
        assert importance(forest(*with_id, seed, min_samples_leaf=50)).idxmin() == "PassengerId"

    def test_noise_is_ranked_by_its_values_even_with_large_leaves(self):
        small = sum(importance(forest(*strobl(s), s)) for s in range(20))
        large = sum(importance(forest(*strobl(s), s, min_samples_leaf=20)) for s in range(40))
        assert ranking(small) == ["X1", "X5", "X4", "X3", "X2"]
        assert large["X1"] > 1.5 * large["X2"]

    def test_luck_beats_a_real_feature_only_in_a_small_node(self):
        def best(rows):
            X, y = strobl(0, 0.2, 300 * rows)  # 300 nodes, one after another
            stump, targets = DecisionTreeClassifier(max_depth=1), y.to_numpy().reshape(300, rows)

            def decrease(x, y):
                tree = stump.fit(x, y, check_input=False).tree_
                return rows * tree.compute_feature_importances(normalize=False)[0]

            nodes = {name: X[name].to_numpy(np.float32).reshape(300, rows, 1) for name in X}
            return pd.DataFrame({name: map(decrease, nodes[name], targets) for name in X}).mean()

        small, large = best(10), best(300)
        assert small["X1"] > small["X2"] and large["X2"] > 5 * large["X1"]
        assert large["X1"] > large["X5"] > large["X4"] > large["X3"]

    def test_balance_matters_only_with_enough_columns(self):
        for even, fifth, rare in (shares_by_balance(seed, 5) for seed in range(100, 103)):
            assert even > fifth > rare and even > 2 * rare
        even, _, rare = sum(shares_by_balance(seed, 1) for seed in range(100, 115))
        assert even < 1.25 * rare

    def test_larger_leaves_count_against_rare_columns(self):
        rare = [shares_by_balance(100, 5, min_samples_leaf=n)[2] for n in (1, 20)]
        assert rare[1] < 0.75 * rare[0]

    def test_more_rows_make_it_worse(self):
        few, many = (importance(forest(*strobl(0, rows=rows)))["X1"] for rows in (120, 3000))
        assert many > few + 0.1


class TestHeldOut:
    def test_permuting_training_rows_keeps_the_bias(self, with_id):
        X_train, X_held, y_train, y_held = train_test_split(*with_id, random_state=1)
        model = forest(X_train, y_train)
        assert permuted(model, X_train, y_train)["PassengerId"] > 0.1
        assert permuted(model, X_held, y_held)["PassengerId"] == approx(0, abs=0.04)

    def test_the_row_number_inflates_fares_drop_column_score(self, with_id):
        X, y = with_id
        gaps = []
        for seed in range(1, 6):
            scores = []
            for table in X, X.drop(columns="PassengerId"):
                parts = train_test_split(table, y, test_size=0.3, random_state=seed)
                scores.append(dropped(forest(parts[0], parts[2]), *parts)["Fare"])
            gaps.append(scores[0] - scores[1])
        assert np.mean(gaps) > 0.02

    def test_held_out_measures_find_the_real_feature(self):
        found = []
        for seed in range(20):
            parts = train_test_split(*strobl(seed, 0.2, 240), test_size=120, shuffle=False)
            model, held = forest(parts[0], parts[2]), (parts[1], parts[3])
            scores = [permuted(model, *held), held_out_importance(model, *held)]
            scores += [dropped(model, *parts), importance(model)]
            found.append([score.idxmax() == "X2" for score in scores])
        *held_out, impurity = np.sum(found, axis=0)
        assert min(held_out) >= 15 and impurity <= 3

    def test_they_agree_only_on_first_place_and_companions_flatter_fare(self, titanic):
        X, y = titanic

        def means(splits):
            runs = []
            for a, b in splits:
                parts = X.iloc[a], X.iloc[b], y.iloc[a], y.iloc[b]
                model, held = forest(parts[0], parts[2]), (parts[1], parts[3])
                scores = permuted(model, *held), held_out_importance(model, *held)
                runs.append(pd.concat([*scores, dropped(model, *parts)], axis=1, keys=[0, 1, 2]))
            return sum(runs) / len(runs)

        ticket = load_titanic("Ticket")[0]["Ticket"]
        at_random = means(ShuffleSplit(15, test_size=0.3, random_state=1).split(X))
        by_ticket = means(GroupShuffleSplit(15, test_size=0.3, random_state=1).split(X, y, ticket))
        assert ranking(at_random[0]) == ["Sex", "Pclass", "Fare"]
        assert ranking(at_random[1]) == ["Sex", "Fare", "Pclass"]
        assert at_random[2].idxmax() == "Sex"
        assert (by_ticket.loc["Fare"] < at_random.loc["Fare"]).all()
        lead = by_ticket.loc["Pclass"] - by_ticket.loc["Fare"]
        assert lead[0] > 0 and lead[2] > 0 and lead[1] == approx(0, abs=0.012)

    def test_sex_alone_gets_nearly_as_many_right(self, titanic):
        X, y = titanic
        folds = ShuffleSplit(15, test_size=0.3, random_state=1)
        model = RandomForestClassifier(20, random_state=1)
        three, one = (
            cross_val_score(model, table, y, cv=folds).mean() for table in (X, X[["Sex"]])
        )
        assert three == approx(one, abs=0.035)

    def test_accuracy_misses_the_cause_of_a_rare_class(self):
        rng = np.random.default_rng(1)
        X = pd.DataFrame(rng.normal(size=(5000, 3)))
        y = rng.random(5000) < np.where(X[0] > 1, 0.15, 0.01)
        model, held = forest(X[:3000], y[:3000], min_samples_leaf=5), (X[3000:], y[3000:])
        assert model.score(*held) == approx(1 - y[3000:].mean(), abs=0.002)
        assert roc_auc_score(y[3000:], model.predict_proba(X[3000:])[:, 1]) > 0.7
        scores = permutation_importance(
            model, *held, scoring=["accuracy", "roc_auc"], n_repeats=2, random_state=1
        )
        assert scores["accuracy"].importances_mean == approx([0, 0, 0], abs=0.002)
        cause, *noise = scores["roc_auc"].importances_mean
        assert cause > 0.2 and max(noise) < 0.05
        cause, *noise = held_out_importance(model, *held)
        assert cause > 5 * max(noise)


class TestSharedCredit:
    shallow = {"max_depth": 3, "max_features": None}

    def test_copies_divide_the_credit_and_hide_each_other(self, titanic):
        X, y = titanic
        twice = X.assign(Copy=X["Sex"])
        model = forest(twice, y, **self.shallow)
        original = importance(forest(X, y, **self.shallow))["Sex"]
        assert importance(model)[["Sex", "Copy"]].sum() == approx(original, abs=0.005)
        assert importance(model)["Sex"] < 0.75 * original
        alone = together(model, twice, y, ["Sex"]) + together(model, twice, y, ["Copy"])
        assert together(model, twice, y, ["Sex", "Copy"]) > alone

    def test_related_measurements_take_turns_and_matter_as_a_group(self):
        table = load_breast_cancer(return_X_y=True, as_frame=True)
        X_train, X_held, y_train, y_held = train_test_split(*table, test_size=0.3, random_state=1)
        models = [forest(X_train, y_train, seed) for seed in range(20, 30)]
        assert len({importance(model).idxmax() for model in models}) >= 3
        size = list(X_held.filter(regex="radius|perimeter|area"))
        alone = permuted(models[0], X_held, y_held)
        assert together(models[0], X_held, y_held, size) > 2 * alone[size].sum()
        assert alone.max() < 0.05

    def test_one_hot_pieces_add_up_to_the_original(self, titanic):
        X, y = titanic
        pieces = importance(forest(pd.get_dummies(X, columns=["Pclass"]), y, **self.shallow))
        original = importance(forest(X, y, **self.shallow))["Pclass"]
        assert pieces.filter(like="Pclass").sum() == approx(original, abs=0.01)

    def test_added_one_hot_pieces_keep_the_bias(self, titanic):
        X, y = titanic
        region = np.random.default_rng(1).integers(50, size=len(X))
        wide = pd.get_dummies(X.assign(Region=region), columns=["Region"])
        model = forest(wide, y)
        shares = importance(model)
        assert shares.filter(like="Region").sum() > shares["Sex"] > 10 * shares.iloc[3:].max()
        assert oob_importance(model, wide, y).filter(like="Region").sum() == approx(0, abs=0.02)

    @pytest.mark.parametrize("seed", range(100, 103))
    def test_a_stand_in_is_used_and_adds_nothing(self, seed):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame(rng.normal(size=(4000, 3)), columns=["cause", "echo", "noise"])
        X["echo"] = X["cause"] + X["echo"] / 2
        y = rng.random(4000) < 1 / (1 + np.exp(-2 * X["cause"]))
        model, held = forest(X[:2000], y[:2000], min_samples_leaf=5), (X[2000:], y[2000:])
        used = held_out_importance(model, *held)
        adds = conditional_importance(model, *held, X_train=X[:2000])
        assert used["echo"] > 0.3 * used["cause"] and permuted(model, *held)["echo"] > 0
        assert abs(adds["echo"]) < 0.15 * adds["cause"]

    def test_a_tree_fitted_to_the_rows_that_it_groups_finds_likeness_by_luck(self):
        X, other = np.random.default_rng(1).normal(size=(2, 300, 20))

        def variance_within_leaves(fitted_to):
            tree = grouping_tree(fitted_to[:, 1:], fitted_to[:, 0], is_label=False)
            return pd.Series(X[:, 0]).groupby(tree.apply(X[:, 1:])).transform("var").mean()

        assert variance_within_leaves(X) < 0.75 * X[:, 0].var()
        assert variance_within_leaves(other) > 0.9 * X[:, 0].var()

    @pytest.mark.parametrize("seed", range(1, 4))
    def test_xors_root_feature_gets_nothing(self, seed):
        X = np.array([[0, 0], [0, 1], [1, 0], [1, 1]] * 25)
        model = DecisionTreeClassifier(random_state=seed).fit(X, X.sum(axis=1) == 1)
        assert model.get_n_leaves() == 4
        assert importance(model)[split_table(model)["feature"][0]] == 0


class TestHowMuch:
    @pytest.mark.parametrize("seed", range(1, 4))
    def test_third_class_women_go_against_the_average(self, titanic, seed):
        X, y = titanic
        model = RandomForestClassifier(min_samples_leaf=10, random_state=seed).fit(X, y)
        fares = {"Fare": [5.0, 20.0, 25.0, 100.0]}
        result = partial_dependence(model, X, ["Fare"], custom_values=fares, kind="both")
        average = result["average"][0]
        women = result["individual"][0][(X["Sex"] == 0) & (X["Pclass"] == 3)].mean(axis=0)
        assert average[3] > average[0] and average[2] < average[1]
        assert women[2] < women[1] - 0.3
        drops = result["individual"][0][:, 1] - result["individual"][0][:, 2]
        assert drops[X["Pclass"] == 3].sum() > 0.8 * drops.sum()

    def test_family_size_shrinks_their_drop_more_than_its_shuffle_does(self, titanic):
        X, y = titanic
        family = load_titanic(["SibSp", "Parch"])[0].sum(axis="columns") + 1

        def drop(table):
            model = forest(table, y, min_samples_leaf=10)
            women = table.query("Sex == 0 and Pclass == 3")
            at_20, at_25 = (model.predict_proba(women.assign(Fare=f))[:, 1] for f in (20, 25))
            return np.mean(at_20 - at_25)

        without, real = drop(X), drop(X.assign(Family=family))
        shuffled = drop(X.assign(Family=np.random.default_rng(1).permutation(family)))
        assert real < without / 2
        assert real + 0.1 < shuffled < without

    def test_what_scikit_learns_one_call_needs(self, titanic):
        X, y = titanic
        model = GradientBoostingClassifier(n_estimators=20, random_state=1).fit(X, y)
        with pytest.raises(ValueError, match="integer data"):
            partial_dependence(model, X, ["Sex"])
        default, brute = (
            partial_dependence(model, X.astype(float), ["Sex"], method=method)["average"][0]
            for method in ("auto", "brute")
        )
        assert brute == approx([model.predict_proba(X.assign(Sex=s))[:, 1].mean() for s in (0, 1)])
        assert default.min() < 0

    def test_a_confounder_reverses_the_sign(self):
        rng = np.random.default_rng(1)
        struggling = rng.random(5000) < 0.5
        attended = rng.random(5000) < 0.2 + 0.6 * struggling
        passed = rng.random(5000) < 0.8 - 0.55 * struggling + 0.15 * attended

        def effect(*columns):
            X = np.column_stack(columns).astype(float)
            return np.diff(partial_dependence(forest(X, passed), X, [0])["average"][0]).item()

        assert effect(attended) < -0.1
        assert effect(attended, struggling) == approx(0.15, abs=0.04)


class TestSevenSegments:
    """The expected values are from chapter 6 of Louppe's thesis."""

    digits = "1110111 0010010 1011101 1011011 0111010 1101011 1101111 1010010 1111111 1111011"
    X = np.array([list(map(int, digit)) for digit in digits.split()])

    def test_the_appendixs_formula_is_a_mean_over_every_order_of_asking(self, root):
        appendix = {}
        for cell in nbformat.read(root / "notebooks" / "appendix-seven-segments.ipynb", 4).cells:
            if cell.cell_type == "code" and "theory" not in appendix:
                exec(cell.source, appendix)
        theory = np.array([appendix["theory"](segment) for segment in appendix["segments"]])

        alike = self.X[:, None] == self.X[None]
        totals = np.zeros(7)
        for order in map(list, permutations(range(7))):
            sizes = np.logical_and.accumulate(alike[:, :, order], axis=2).sum(axis=1)
            totals[order] -= np.diff(np.log2(sizes).mean(axis=0), prepend=np.log2(10))
        assert theory == approx(totals / 5040)
        assert np.floor(theory * 1000).tolist() == [412, 581, 531, 542, 656, 225, 372]

    def test_choosing_the_best_split_masks_weak_segments(self):
        model = ExtraTreesClassifier(2000, criterion="entropy", max_features=7, random_state=1)
        bits = importance(model.fit(self.X, range(10))) * np.log2(10)
        assert bits.tolist() == approx([0.306, 0.799, 0.475, 0.412, 0.835, 0.120, 0.372], abs=0.015)
