"""The guide's recipes run as a script, on a table with text and gaps, and find what was planted."""

from pathlib import Path
from types import SimpleNamespace

import nbformat
import numpy as np
import pandas as pd
import pytest

GUIDE = Path(__file__).parents[2] / "notebooks" / "guide.ipynb"
TARGETS = {
    "a number": (lambda score: score, None),
    "yes and no": (lambda score: np.where(score > 0, "yes", "no"), "yes"),
    "1 and 2": (lambda score: np.where(score > 0, 2, 1), 2),
    "three classes": (lambda score: np.array(list("cab"))[np.digitize(score, [-1, 1])], "b"),
}
PARTITIONS = {
    "at random": ("table.index.to_series()", None),
    "by group": ('table["patient"]', None),
    "in time": ('table["month"]', "TimeSeriesSplit(3)"),
}


def patients(make_target):
    """Each unit of dose adds 1 to the score, and the north ward adds 2. The rest do nothing."""
    rng = np.random.default_rng(0)
    dose, noise, error = rng.normal(size=(3, 600))
    ward = rng.choice(["north", "south", "west"], 600)
    table = pd.DataFrame({"dose (mg)": dose, "ward": ward, "noise": noise, "smokes": noise > 1})
    table["note"] = rng.choice([f"note {n}" for n in range(60)], 600)
    table["result"] = make_target(dose + 2 * (ward == "north") - 0.7 + error / 2)
    for name in "dose (mg)", "ward", "note", "result":
        table[name] = table[name].mask(rng.random(600) < 0.05)
    return table.assign(patient=rng.integers(200, size=600), month=np.arange(600) // 10, year=2020)


def run(tmp_path, kind, partition):
    """The recipes, with the lines that a reader is told to change."""
    make_target, followed = TARGETS[kind]
    groups, folds = PARTITIONS[partition]
    patients(make_target).to_csv(tmp_path / "table.csv", index=False)
    changes = {
        "table = pd.read_csv": f"table = pd.read_csv({str(tmp_path / 'table.csv')!r})",
        "target, has_classes": f"target, has_classes = 'result', {followed is not None}",
        "features =": "features = ['noise', 'dose (mg)', 'ward', 'smokes', 'note']",
        "groups =": f"groups = {groups}",
        "families =": "families = {'noises': ['noise', 'smokes']}",
        "column, holding": "column, holding = 'dose (mg)', ['ward', 'smokes', 'year']",
        "reported_class =": f"reported_class = {followed!r}",
        "change =": "change = rows[column]",
    }
    if folds:
        changes["folds ="] = f"from sklearn.model_selection import TimeSeriesSplit; folds = {folds}"
    cells = [cell.source for cell in nbformat.read(GUIDE, 4).cells if cell.cell_type == "code"]
    lines = "\n".join(cells).splitlines()
    for start, line in changes.items():
        [at] = [n for n, old in enumerate(lines) if old.startswith(start)]
        lines[at] = line
    names = {}
    exec("\n".join(lines), names)
    return SimpleNamespace(**names)


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
@pytest.mark.parametrize(
    ("kind", "partition"),
    [
        ("a number", "by group"),
        ("yes and no", "at random"),
        ("1 and 2", "in time"),
        ("three classes", "by group"),
    ],
)
def test_the_recipes_find_the_two_causes_and_the_size(tmp_path, kind, partition):
    book = run(tmp_path, kind, partition)
    assert book.held_out_error(book.search) < 0.6 * book.held_out_error(book.guess)
    assert not set(book.groups_held) & set(book.groups_train) or partition == "in time"
    assert book.held.min() > book.train.max() or partition != "in time"
    for scores in book.ranking, book.quickly:
        assert set(scores.index) == {"dose (mg)", "ward", "noises", "note"}
        assert set(scores.index[scores["score"] > 3 * scores["se"]]) == {"dose (mg)", "ward"}
    assert set(book.kept[2]) == {"dose (mg)", "ward"} and book.errors[2] < 0.8 * book.errors[1]
    assert 0.1 < book.low < book.size < book.high
    assert book.low < 1 < book.high or book.has_classes


def test_the_site_shows_every_line_of_a_recipe(site):
    page = (site / "notebooks" / "guide.html").read_text(encoding="utf-8")
    assert "group_permutation" in page and 'class="plumbing"' not in page
