"""What chapter 11 says holds under another seed, and its notebook runs on another table."""

import nbformat
import numpy as np
import pandas as pd
import pytest

import helpers
import treekit
from helpers.datasets import TITANIC


@pytest.fixture(scope="module")
def passengers():
    return treekit.read_table(TITANIC)


def by_ticket(table):
    return treekit.audit(table, "Survived", groups="Ticket", random_state=5)


@pytest.fixture(scope="module")
def careful(passengers):
    return by_ticket(passengers)


def test_what_we_tell_the_colleague(careful):
    scores = careful.table
    assert set(scores.loc[["Sex", "Pclass", "Age"], "verdict"]) == {"supported"}
    assert scores.loc["Sex", "permutation"] > 3 * scores["permutation"].drop("Sex").max()
    assert scores.loc["PassengerId", "verdict"] != "supported"
    assert scores.loc["PassengerId", "impurity"] > 2 * scores.loc["SibSp", "impurity"]
    assert (scores.loc[["Fare", "Cabin"], "conditional"] < scores["conditional"]["Age"]).all()
    assert list(careful.families.index[:3]) == ["Sex", "Pclass", "Age"]
    assert careful.families["members"].map(len).max() == 1
    assert (
        "74% of the 314 rows where 'Sex' is 'female', against 19% of the 577" in careful.summary[1]
    )
    held = careful.size("Pclass", 1, 3, holding=["Sex", "Age"])
    assert held["size"] == pytest.approx(-0.37, abs=0.005)
    assert "also differ in 'Age' and 'Fare'" in careful.summary[2]


@pytest.mark.parametrize("seed", [1, 2])
def test_the_planted_garage_and_drug(root, seed):
    cells = {
        c.id: c.source for c in nbformat.read(root / "notebooks" / "11-your-data.ipynb", 4).cells
    }
    names = {"np": np, "pd": pd, "treekit": treekit, "fill": str, "print": str}
    found = []
    for cell in "b1100005", "15c595a4":
        *lines, last = cells[cell].replace("default_rng(0)", f"default_rng({seed})").splitlines()
        exec("\n".join(lines).replace("%solution", ""), names)
        found.append(eval(last, names))
    garage, drug = found
    assert garage["size"] == pytest.approx(30_000, rel=0.15) and garage["alone"] > 60_000
    assert drug["low"] > 0
    assert "the gap is reversed" in names["drug"].summary[2]


def test_a_leak_is_named_and_takes_the_credit_of_sex(passengers, careful):
    rng = np.random.default_rng(1)
    is_known = (passengers["Survived"] == 1) & (rng.random(891) < 0.95)
    boat = pd.Series(rng.integers(1, 17, 891)).where(is_known)
    leaky = by_ticket(passengers.assign(Boat=boat))
    assert leaky.warnings[0].startswith("'Boat' may give 'Survived' away")
    assert leaky.table["permutation"]["Sex"] < careful.table["permutation"]["Sex"] / 3


def test_a_copy_more_than_halves_the_score(passengers, careful):
    both = by_ticket(passengers.assign(Woman=passengers["Sex"] == "female"))
    alone = careful.table["permutation"]["Sex"]
    assert (both.table["permutation"][["Sex", "Woman"]] < alone / 2).all()
    assert set(both.table["adds"][["Sex", "Woman"]]) == {"no evidence"}
    assert set(both.families["members"].iloc[0]) == {"Sex", "Woman"}
    assert both.families["importance"].iloc[0] == pytest.approx(alone, rel=0.2)


def test_changing_two_lines_saves_a_report_on_the_readers_table(root, tmp_path, monkeypatch):
    X, y = helpers.load_iris()
    X.assign(種類=y).to_csv(
        tmp_path / "花.csv", sep=";", decimal=",", encoding="cp932", index=False
    )
    cells = nbformat.read(root / "notebooks" / "11-your-data.ipynb", 4).cells
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    code = code.replace("path = TITANIC", 'path = "花.csv"')
    code = code.replace('target = "Survived"', 'target = "種類"')
    yours, titanics = code.split("titanic = treekit.read_table(TITANIC)")
    monkeypatch.chdir(tmp_path)
    exec(yours, {})
    page = (tmp_path / "花-report.html").read_text(encoding="utf-8")
    assert "Which columns predict 種類?" in page and "petal width (cm)" in page
    # The rest of the chapter must not lean on the reader's table.
    used = compile(titanics.replace("%solution", ""), "chapter", "exec").co_names
    assert not {"path", "target", "report"} & set(used)


def test_a_failed_cell_does_not_save_the_last_report_under_the_new_name(
    root, tmp_path, monkeypatch
):
    cells = nbformat.read(root / "notebooks" / "11-your-data.ipynb", 4).cells
    choose, *steps, save = [cell.source for cell in cells if cell.cell_type == "code"][:4]
    monkeypatch.chdir(tmp_path)
    X, y = helpers.load_iris()
    X.assign(Survived=y).to_csv("first.csv", index=False)
    names = {}
    exec("\n".join([choose.replace("= TITANIC", '= "first.csv"'), *steps, save]), names)
    exec(choose.replace("= TITANIC", '= "absent.csv"'), names)
    for step in steps:
        with pytest.raises((FileNotFoundError, TypeError)):
            exec(step, names)
    exec(save, names)
    assert [page.name for page in tmp_path.glob("*.html")] == ["first-report.html"]
