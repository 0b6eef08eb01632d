"""The figure of chapter 5: a tree at every depth, with and without a column of noise."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.tree import DecisionTreeClassifier

from helpers.splits import importance
from treekit.figures.picture import Picture
from treekit.figures.plots import plot_lines
from treekit.figures.style import colours, printable
from treekit.interactive.figure import Explorer
from treekit.interactive.inputs import require_at_most, table_and_classes
from treekit.language import _

MOST_ROWS, MOST_LEVELS = 10_000, 80
PARTS, REPEATS, SMALL_TABLE = 5, 5, 1000


def explore_depth(X: Any, y: Any, *, random_state: int = 0) -> Explorer:
    """Slide from depth 1 to the full tree, and watch shares, splits and accuracy.

    Each tree is fitted to all the rows. Held-out accuracy is from five-fold cross-validation,
    repeated five times for up to 1,000 rows. A switch adds a column of random numbers.
    """
    X, codes, classes = table_and_classes(X, y)
    require_at_most(len(X), MOST_ROWS, "rows", "Pass a sample of them.")
    sizes = np.bincount(codes)
    if sizes.min() < PARTS:
        raise ValueError(
            f"Cross-validation needs {PARTS} rows of each class, and {classes[sizes.argmin()]!r} "
            f"has {sizes.min()}. Merge the rare classes, or leave their rows out."
        )
    noise = _("noise")
    while noise in X:
        noise = _("more {noise}", noise=noise)
    noisy = X.assign(**{noise: np.random.default_rng(random_state).random(len(X))})
    repeats = REPEATS if len(X) <= SMALL_TABLE else 1
    parts = RepeatedStratifiedKFold(n_splits=PARTS, n_repeats=repeats, random_state=random_state)
    partitions = list(parts.split(X, codes))
    plain, with_noise = (
        _every_depth(table.to_numpy(np.float32), codes, partitions, random_state)
        for table in (X, noisy)
    )

    colour = colours([noise, *X.columns])  # the first stranger is grey
    data = {
        "features": [{"name": printable(name), "colour": colour[name]} for name in noisy],
        "plain": plain,
        "noisy": with_noise,
    }
    return Explorer("depth", data, _stills(list(noisy.columns), plain, with_noise))


def _every_depth(
    X: np.ndarray, y: np.ndarray, partitions: list[Any], seed: int
) -> list[dict[str, Any]]:
    """The results at depth 1, 2, and so on. The last are those of a tree without a limit.

    To save time, the same table and settings are not checked again for each small tree.
    """
    has_gaps = bool(np.isnan(X).any())  # a tree finds the gaps only while it checks its input

    def grow(depth: int | None, rows: Any = slice(None)) -> Any:
        tree = DecisionTreeClassifier(max_depth=depth, random_state=seed)
        with config_context(skip_parameter_validation=True):
            return tree.fit(X[rows], y[rows], check_input=has_gaps)

    deepest = grow(None).get_depth()
    require_at_most(deepest, MOST_LEVELS, "levels of splits", "Pass a sample of the rows.")
    results = []
    for depth in [*range(1, deepest), None]:
        tree = grow(depth)
        used = tree.tree_.feature[tree.tree_.feature >= 0]
        held_out = [
            np.mean(grow(depth, a).predict(X[b], check_input=False) == y[b]) for a, b in partitions
        ]
        results.append(
            {
                "shares": [round(share, 3) + 0.0 for share in importance(tree)],
                "splits": np.bincount(used, minlength=X.shape[1]).tolist(),
                "training": round(float(tree.score(X, y)), 3),
                "held_out": round(float(np.mean(held_out)), 3),
            }
        )
    return results


def _stills(names: list[Any], plain: list[Any], noisy: list[Any]) -> list[Picture]:
    def by_depth(rows: list[Any], columns: list[Any]) -> pd.DataFrame:
        return pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="depth"), columns)

    shares = by_depth([tree["shares"] for tree in noisy], names)[[names[-1], *names[:-1]]]
    scores = by_depth(
        [[t["training"], t["held_out"]] for t in noisy], [_("training"), _("held out")]
    )
    taken, before, after = noisy[-1]["shares"][-1], plain[-1]["held_out"], noisy[-1]["held_out"]
    return [
        plot_lines(shares, _("A column of noise takes {share:.3f} of the full tree", share=taken)),
        plot_lines(
            scores,
            _(
                "With it, the full tree scores {after:.3f} held out, against {before:.3f} without",
                after=after,
                before=before,
            ),
            ylabel=_("accuracy"),
        ),
    ]
