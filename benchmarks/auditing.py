"""How `audit` compares with the usual scikit-learn recipe."""

import io
from contextlib import redirect_stderr
from functools import partial

import pandas as pd
from forests import peak_megabytes
from sklearn.ensemble import RandomForestClassifier
from sklearn.inspection import permutation_importance
from sklearn.model_selection import StratifiedKFold
from tables import passengers
from timing import judge, medians

from helpers.datasets import TITANIC
from treekit import audit, read_table


def usual_recipe(table: pd.DataFrame) -> None:
    y, X = table["Survived"], table.drop(columns="Survived")
    for name in X.select_dtypes(exclude="number"):
        X[name] = pd.factorize(X[name])[0]
    for training, held in StratifiedKFold(5, shuffle=True, random_state=0).split(X, y):
        forest = RandomForestClassifier(random_state=0).fit(X.iloc[training], y.iloc[training])
        permutation_importance(forest, X.iloc[held], y.iloc[held], n_repeats=10, random_state=0)


def audit_and_display(table: pd.DataFrame) -> None:
    with redirect_stderr(io.StringIO()):  # its progress
        audit(table, "Survived")._repr_html_()


def auditing() -> bool:
    titanic = read_table(TITANIC)
    ours, theirs = partial(audit_and_display, titanic), partial(usual_recipe, titanic)
    seconds = medians({"ours": ours, "theirs": theirs})
    met = [judge("audit / five-fold permutation", seconds["ours"], seconds["theirs"], 1)]

    jobs = {
        "small": partial(audit_and_display, passengers(len(titanic))),
        "large": partial(audit_and_display, passengers(10 * len(titanic))),
    }
    seconds = medians(jobs)
    memory = {size: peak_megabytes(job) for size, job in jobs.items()}
    met += [
        judge("audit, ten times the rows: seconds", seconds["large"], seconds["small"], 15),
        judge("audit, ten times the rows: MB", memory["large"], memory["small"], 10),
    ]
    return all(met)
