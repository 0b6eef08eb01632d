"""The built book, and a reader who works its figures, on the site or in JupyterLab."""

import os

import numpy as np
import pytest
from filelock import FileLock
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score, train_test_split

import helpers
from treebook.site.build import build


@pytest.fixture(scope="session")
def site(chromium, root, tmp_path_factory):
    """One build for the whole run. Parallel workers' folders lie side by side in the run's."""
    folder = tmp_path_factory.getbasetemp()
    site = (folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder) / "site"
    with FileLock(site.with_suffix(".lock")):
        if not site.exists():
            build(root, site, pdf=True)
    return site


@pytest.fixture(scope="session")
def play(titanic, grow):
    """For each figure, a function that moves its controls and checks what it then shows."""
    X, y = titanic

    def results(figure):
        return [float(text) for text in figure.locator(".result").all_inner_texts()]

    def near(*values):
        return pytest.approx(values, abs=0.00051)

    def impurity(figure):
        assert results(figure) == near(helpers.gini([4, 1]))
        for key in "ArrowRight", "ArrowUp", "ArrowUp":
            figure.get_by_role("slider", name="withdrew").press(key)
        figure.get_by_role("slider", name="failed").press("End")
        assert results(figure) == near(helpers.gini([10, 1, 3]))
        assert "10/14 × 4/14 + 1/14 × 13/14 + 3/14 × 11/14" in figure.locator(".sum").inner_text()

    def split(figure):
        for name in X:
            best = helpers.split_table(grow(1, X[[name]])).iloc[0]
            figure.get_by_role("radio", name=name).check()
            figure.get_by_role("button", name="Best cut").click()
            assert results(figure) == near(best["decrease"])
            left, right = figure.locator(".box").all_inner_texts()
            assert f"n = {best['n_left']:.0f} " in left and f"n = {best['n_right']:.0f} " in right
        for key in "Home", "ArrowRight":
            figure.get_by_role("slider").press(key)
        cheapest = X[["Fare"]] <= sorted(set(X["Fare"]))[1]
        assert results(figure) == near(*helpers.split_table(grow(1, cheapest))["decrease"])

    def importance(figure):
        tree = grow(4)
        table, sums = helpers.split_table(tree), helpers.importance(tree, normalize=False)
        for name, own in table.groupby("feature"):
            figure.get_by_role("radio", name=name).check()
            assert figure.locator(".lit").all_inner_texts() == list(map(str, own["node"]))
            share = helpers.importance(tree)[name]
            assert figure.locator(".share").inner_text().endswith(f"= {share:.3f}")
        for row in table.itertuples():
            figure.get_by_role("button", name=f"Node {row.node},").press("Enter")
            assert results(figure) == near(row.decrease)
            part = f"{row.decrease / sums[row.feature]:.1%} of the importance of {row.feature}"
            assert part in figure.get_by_role("status").inner_text()

    def depth(figure):
        def rows():
            return [row.split() for row in figure.locator("tbody tr").all_inner_texts()]

        parts = RepeatedStratifiedKFold(n_repeats=5, random_state=0)
        for key, limit in ("Home", 1), ("ArrowRight", 2), ("ArrowUp", 3), ("End", None):
            figure.get_by_role("slider").press(key)
            tree = grow(limit)
            splits = helpers.split_table(tree)["feature"].tolist()
            assert rows() == [
                [name, f"{share:.3f}", str(splits.count(name))]
                for name, share in helpers.importance(tree).items()
            ]
            held_out = cross_val_score(tree, X, y, cv=parts).mean()
            assert results(figure) == near(tree.score(X, y), held_out)
        figure.get_by_role("switch").press("Space")
        tree = grow(None, X.assign(noise=np.random.default_rng(0).random(len(X))))
        assert [row[:2] for row in rows()] == [
            [name, f"{share:.3f}"] for name, share in helpers.importance(tree).items()
        ]

    def waterfall(figure):
        from xgboost import XGBClassifier

        X_train, X_held, y_train, _ = train_test_split(X, y, test_size=0.3, random_state=0)
        six = X_held.groupby(["Sex", "Pclass"]).head(1)
        chances = XGBClassifier(n_jobs=1).fit(X_train, y_train).predict_proba(six)[:, 1]
        for chance in chances:
            assert f"chance of {chance:.1%}" in figure.get_by_role("status").inner_text()
            figure.locator("input:checked").press("ArrowRight")

    def lines(figure):
        """The lines' ends, which are those of ALE, PD and the truth."""
        ale, dependence, truth = results(figure)
        assert min(ale, dependence) > 0.85 * truth
        figure.get_by_role("slider").fill("4")
        ale, dependence, truth = results(figure)
        assert ale > 0.85 * truth and dependence < 0.5 * truth
        figure.get_by_role("slider").press("End")
        ale, dependence, truth = results(figure)
        assert dependence < ale < 0.6 * truth

    return {play.__name__: play for play in (impurity, split, importance, depth, waterfall, lines)}
