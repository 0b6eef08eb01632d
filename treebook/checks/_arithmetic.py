"""The mistakes that learners make in a decrease and in an importance, and what each gives."""

from collections.abc import Callable, Iterable

import numpy as np

from treekit.language import N_

UNWEIGHTED = N_(
    "No impurity is weighted by its node's size, so a small node counts as a large one."
)
PER_ROW = N_(
    "The children are weighed against each other, but the split is not weighted by its node's "
    "size, so a split of three rows can count as much as the root."
)
PLAIN_MEAN = N_("The children are not weighted by their size: this takes their plain mean.")
PARENT_ONLY = N_("Only the parent's term is there. The impurity left in the children is missing.")
ADDED = N_("A child's term is added instead of subtracted. Check the brackets.")
OVERWRITTEN = N_("A feature that is used more than once keeps only one of its decreases.")
COUNTED = N_("This counts each feature's splits. It ignores how much impurity each one removes.")
NOT_NORMALISED = N_("The proportions are right, but they are not normalised: shares add up to 1.")
DISTINCT_ROWS = N_(
    "It takes a node's size to be its number of distinct rows. These trees were fitted with "
    "weights, so a row can count more than once."
)
VALUE_AS_COUNTS = N_("It reads `value` as class counts. Print a row of it: what does it add up to?")
LEAVES = N_("Leaves are treated as splits. A leaf has no children, and -1 picks the last node.")


def impurity(counts: Iterable[float]) -> float:
    values = np.array(list(counts), dtype=float)
    return float(1 - np.sum((values / values.sum()) ** 2))


def decreases(n: np.ndarray, g: np.ndarray) -> np.ndarray:
    """From sizes and impurities, each with a row for parents, left children and right children."""
    return np.asarray(n[0] * g[0] - n[1] * g[1] - n[2] * g[2])


def wrong_decreases(n: np.ndarray, g: np.ndarray) -> list[tuple[str, np.ndarray]]:
    plain = g[0] - (g[1] + g[2]) / 2
    return [
        (UNWEIGHTED, g[0] - g[1] - g[2]),
        (PER_ROW, decreases(n, g) / n[0]),
        (PLAIN_MEAN, n[0] * plain),
        (PLAIN_MEAN, plain),
        (PARENT_ONLY, n[0] * g[0]),
        (ADDED, n[0] * g[0] - n[1] * g[1] + n[2] * g[2]),
    ]


def wrong_sums(
    features: np.ndarray, n: np.ndarray, g: np.ndarray, count: int
) -> list[tuple[str, np.ndarray]]:
    """Each feature's importance, as each mistake would have it."""

    def kept(pick: Callable[[np.ndarray], float]) -> np.ndarray:
        groups = (decreases(n, g)[features == feature] for feature in range(count))
        return np.array([pick(group) if len(group) else 0 for group in groups])

    return [
        *((name, np.bincount(features, terms, count)) for name, terms in wrong_decreases(n, g)),
        (OVERWRITTEN, kept(lambda group: group[-1])),
        (OVERWRITTEN, kept(lambda group: group[0])),
        (OVERWRITTEN, kept(max)),
        (COUNTED, np.bincount(features, minlength=count)),
    ]
