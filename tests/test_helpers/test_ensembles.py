import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn import ensemble
from sklearn.base import is_classifier
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from helpers import importance, split_table
from treekit import draw_tree, show_working

FAMILIES = ["RandomForest", "ExtraTrees", "GradientBoosting", "AdaBoost"]
KINDS = [getattr(ensemble, f + task) for f in FAMILIES for task in ("Classifier", "Regressor")]


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=25)
@given(seed=st.integers(0, 2**32 - 1), weighted=st.booleans(), varied=st.booleans())
def test_shares_agree_with_scikit_learn(kind, seed, weighted, varied):
    rng = np.random.default_rng(seed)
    rows = rng.integers(12, 60)
    X, model = rng.normal(size=(rows, 4)).round(1), kind(n_estimators=6, random_state=0)
    y = X[:, 0] + rng.normal(size=rows)
    if is_classifier(model):
        y = pd.qcut(y, rng.integers(2, 5), labels=False)
    if varied and "bootstrap" in model.get_params():
        model.set_params(bootstrap=True, min_impurity_decrease=0.08)  # some trees never split
        X[rng.random(X.shape) < 0.1] = np.nan
    elif varied and "subsample" in model.get_params():
        model.set_params(subsample=0.6)
    try:
        model.fit(X, y, sample_weight=rng.uniform(0.1, 3, rows) if weighted else None)
    except ValueError as error:
        assume("worse than random" not in str(error))
        raise

    assert_allclose(importance(model), model.feature_importances_, rtol=0, atol=1e-12)
    table, sums = split_table(model), importance(model, normalize=False)
    by_feature = table.groupby("feature")["decrease"].sum().reindex(sums.index, fill_value=0)
    assert_allclose(by_feature, sums, atol=1e-9)


def test_one_node_trees_are_left_out_of_a_forest():
    forest = ensemble.RandomForestClassifier(20, random_state=0).fit([[0], [1], [2]], [0, 0, 1])
    assert split_table(forest)["tree"].nunique() < 20
    assert importance(forest).tolist() == [1]


def test_adaboost_that_stops_early():
    model = ensemble.AdaBoostClassifier().fit([[0, 0], [0, 1]], [0, 1])
    assert len(model.estimators_) < len(model.estimator_weights_)
    assert importance(model).tolist() == [0, 1]


@pytest.mark.parametrize(
    "kind", [ensemble.RandomForestRegressor, ensemble.GradientBoostingRegressor]
)
def test_a_constant_target_gives_zeros(kind):
    assert importance(kind(n_estimators=3).fit([[0], [1]], [1, 1])).tolist() == [0]


def test_boosted_trees_are_numbered_stage_by_stage():
    X = np.arange(30)[:, None]
    model = ensemble.GradientBoostingClassifier(n_estimators=2).fit(X, X[:, 0] % 3)
    table = split_table(model)
    assert table["tree"].unique().tolist() == list(range(6))
    fifth = table[table["tree"] == 4]["decrease"].tolist()
    assert fifth == split_table(model.estimators_[1, 1])["decrease"].tolist()


@pytest.mark.filterwarnings("ignore:Skipping features")
class TestPipelines:
    X = pd.DataFrame({"empty": np.nan, "noise": 1.0, "signal": [0.0, 1, 0, 1]})
    y = [0, 1, 0, 1]

    def fit(self, *steps, X=X):
        return make_pipeline(*steps, DecisionTreeClassifier()).fit(X, self.y)

    def test_an_imputer_drops_a_column(self):
        model = self.fit(SimpleImputer())
        assert importance(model).to_dict() == {"noise": 0, "signal": 1}
        assert split_table(model)["feature"].tolist() == ["signal"]
        assert show_working(model, "signal").total == 2
        assert "#0 signal?" in draw_tree(model).svg

    def test_given_names_follow_their_columns_through_the_steps(self):
        swap = make_column_transformer(("passthrough", [2, 1, 0]), verbose_feature_names_out=False)
        model = self.fit(swap, X=self.X.to_numpy())
        assert importance(model, list(self.X)).idxmax() == "signal"

    def test_given_names_may_be_those_of_the_last_step(self):
        assert importance(self.fit(SimpleImputer()), ["a", "b"]).idxmax() == "b"

    def test_nested_passthrough_and_one_step(self):
        inner = make_pipeline("passthrough", DecisionTreeClassifier())
        for model in make_pipeline(SimpleImputer(), inner), inner:
            assert importance(model.fit(self.X, self.y)).idxmax() == "signal"

    def test_one_hot_columns(self):
        model = self.fit(OneHotEncoder(), X=pd.DataFrame({"port": list("CSCQ")}))
        assert list(importance(model).index) == ["port_C", "port_Q", "port_S"]

    def test_a_step_that_cannot_name_its_columns(self):
        assert importance(self.fit(FunctionTransformer(np.fliplr))).idxmax() == "x0"


@pytest.mark.parametrize(
    "model",
    [
        ensemble.HistGradientBoostingClassifier(max_iter=1),
        ensemble.BaggingClassifier(n_estimators=1),
        ensemble.AdaBoostClassifier(LogisticRegression(), n_estimators=1),
        make_pipeline(SimpleImputer(), LogisticRegression()),
    ],
)
def test_other_models_are_pointed_to_a_method_that_takes_them(model, titanic):
    with pytest.raises(TypeError, match="group_permutation|no importances.*held_out_importance"):
        importance(model.fit(*titanic))


@pytest.mark.parametrize("kind", KINDS)
def test_unfitted(kind):
    with pytest.raises(ValueError, match="not fitted"):
        importance(make_pipeline(SimpleImputer(), kind()))


@pytest.mark.parametrize("kind", KINDS)
def test_a_whole_ensemble_is_told_how_to_pick_a_tree_and_the_advice_works(kind, titanic):
    model = kind(n_estimators=2, random_state=0).fit(*titanic)
    boosted = "Gradient" in kind.__name__
    for call in draw_tree, lambda model: show_working(model, "Sex"):
        with pytest.raises(TypeError) as error:
            call(model)
        assert f"model.estimators_[{'0, 0' if boosted else 0}]" in str(error.value)
    tree, names = model.estimators_[(0, 0) if boosted else 0], titanic[0].columns
    assert "Sex?" in draw_tree(tree, names).svg
    assert show_working(tree, "Sex", feature_names=names).total > 0
