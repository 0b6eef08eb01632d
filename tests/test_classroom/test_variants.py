"""Each student's numbers: stable, personal, free of ties, and true."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

import helpers
from treebook.classroom.handing_out.exact_tree import Tie, grow
from treebook.classroom.handing_out.variants import RECIPES, digest, fingerprint, values_for

FORMAT_1 = {
    "01-by-hand": "7baf9dce23e7087fedb272c066ed538218d24b1d41b2b0d28982fc8fb2eb0255",
    "02-break-it": "b262430b9e5c5a88bd6568a12389dbe1c4a821c9889b41bcf8b4c1ee5921dbce",
    "03-report": "401d2fa0a9f3c9be7483aa91e23b85afd394a5e3412b0aa874e91cdfaa1c1bde",
    "04-at-work": "edcb3ed9547a58328298841143153ca2272dee3d0dab9c2d11bc713cdd0bb748",
}


@pytest.mark.parametrize("name", RECIPES)
def test_format_1_gives_the_numbers_that_were_handed_out(name):
    """If this fails, hand-outs in students' hands can no longer be graded."""
    ids = ["s001", "007", "学生1", *(f"n{number}" for number in range(20))]
    assert (
        digest([fingerprint(values_for(name, id_, "句 phrase")) for id_ in ids]) == FORMAT_1[name]
    )


@pytest.mark.parametrize("name", RECIPES)
def test_numbers_depend_on_the_student_and_the_phrase(name):
    prints = {fingerprint(values_for(name, f"s{n}", phrase)) for n in range(20) for phrase in "ab"}
    assert len(prints) == 40
    assert values_for(name, "Ｓ001", " a ") == values_for(name, "s001", "a")


def test_a_tie_is_noticed():
    X, y = helpers.load_iris()
    with pytest.raises(Tie):
        grow((X * 10).round().astype(int).to_dict("list"), y == 0, 1)


@pytest.mark.parametrize("student", range(10))
def test_break_its_answers_are_scikit_learns_under_any_seed(student):
    values = values_for("02-break-it", f"s{student}", "")
    table = pd.DataFrame(values["given"])
    y, locker = table.pop("Renewed"), table.pop("Locker")

    def share(X, depth, seed):
        return (
            DecisionTreeClassifier(max_depth=depth, random_state=seed)
            .fit(X, y)
            .feature_importances_[-1]
        )

    for seed in range(5):
        gain = share(table, 4, seed) - share(table, 2, seed)
        assert gain == pytest.approx(values["spend_gain"], abs=0.000051)
        for levels, expected in values["noise_shares"].items():
            found = share(table.assign(noise=locker % levels), 4, seed)
            assert found == pytest.approx(expected, abs=0.000051)
    assert share(table, None, 0) > 0.5


@pytest.mark.parametrize("student", range(10))
def test_the_books_methods_find_the_planted_truth(student):
    values = values_for("03-report", f"s{student}", "")
    X = pd.DataFrame(values["given"])[:900]
    y = X.pop("fault")
    forest = RandomForestClassifier(50, random_state=0).fit(X, y)
    shares, held_out = helpers.importance(forest), helpers.oob_importance(forest, X, y)
    assert list(held_out.index[held_out > 0.015]) == values["matter"]
    assert shares.drop(values["matter"]).idxmax() == values["decoy"]
    assert shares[values["decoy"]] > shares[values["matter"]].min()
    for name, shape in values["shapes"].items():
        rates = y.groupby(X[name]).mean().to_numpy()
        ends, middle = rates[[0, -1]], rates[len(rates) // 2]
        rise, bulge = np.diff(ends)[0], middle - ends.mean()
        assert {"rises": rise, "falls": -rise, "peaks": bulge, "dips": -bulge}[shape] > 0.15
