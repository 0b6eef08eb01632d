"""Put the reader's words on the right classes and values."""

import warnings
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.feature_selection import SelectorMixin
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.preprocessing import (
    Binarizer,
    FunctionTransformer,
    KBinsDiscretizer,
    OneHotEncoder,
    OrdinalEncoder,
)

from helpers._internal import name_list, require_feature, steps_of
from treekit._names import folded, listed
from treekit.figures.style import printable

ValueNames = Mapping[Any, Mapping[Any, str]]
# Steps that make codes, or leave them as they are.
KEEP_CODES = (
    Binarizer,
    KBinsDiscretizer,
    KNNImputer,
    OneHotEncoder,
    OrdinalEncoder,
    SelectorMixin,
    SimpleImputer,
)


def class_labels(class_names: Iterable[Any] | None, classes: Iterable[Any]) -> list[str]:
    """A name for each of `classes`. Names that are the classes themselves may be in any order."""
    classes = list(classes)
    names = name_list(classes if class_names is None else class_names, len(classes), "class_names")
    for key in str, _spelling:
        given, own = list(map(key, names)), list(map(key, classes))
        if sorted(given) == sorted(set(own)):
            return [printable(names[given.index(label)]) for label in own]
    # Numbers may overlap by chance: a forest's trees call the classes 1, 2, 3 by 0, 1, 2.
    words = {_spelling(label) for label in classes if isinstance(label, str | bool | np.bool_)}
    if astray := [n for n, g, o in zip(names, given, own, strict=True) if g != o and g in words]:
        raise ValueError(
            f"class_names gives {listed(astray)} to another class than the one of that name. "
            f"Give the names in the order of the classes: {listed(classes)}."
        )
    return list(map(printable, names))


def _spelling(label: Any) -> str:
    return folded(label).removesuffix(".0")


def check_value_names(value_names: ValueNames, names: list[Any]) -> None:
    """Refuse words for an unknown feature, or words that are not keyed by number."""
    if not isinstance(value_names, Mapping):
        raise TypeError(
            "value_names must map each feature to the names of its values, as in "
            f"{{'Sex': {{0: 'female', 1: 'male'}}}}; got {type(value_names).__name__}."
        )
    for feature, levels in value_names.items():
        require_feature(feature, names)
        if not isinstance(levels, Mapping) or not all(
            isinstance(code, Real | np.bool_) for code in levels
        ):
            raise TypeError(
                f"value_names[{feature!r}] must map each number to its name, "
                "as in {0: 'female', 1: 'male'}."
            )


def rescaled(model: Any) -> np.ndarray:
    """For each column that the tree sees, whether a Pipeline's steps may have changed its units."""
    *steps, tree = steps_of(model)
    changed = np.zeros(tree.n_features_in_, dtype=bool)
    if steps and isinstance(last := steps[-1], ColumnTransformer):
        steps.pop()
        for name, part, _ in last.transformers_:
            changed[last.output_indices_[name]] = _rescales(part)
    changed |= any(map(_rescales, steps))
    return changed


def _rescales(step: Any) -> bool:
    if isinstance(step, (str, *KEEP_CODES)):
        return False
    if isinstance(step, ColumnTransformer):
        return any(_rescales(part) for _, part, _ in step.transformers_)
    if isinstance(step, FunctionTransformer):
        return step.func is not None
    inner = steps_of(step)
    return hasattr(step, "transform") if inner == [step] else any(map(_rescales, inner))


def fitting_value_names(value_names: ValueNames, model: Any, names: list[Any]) -> ValueNames:
    """Those of `value_names` whose codes are the values that the tree was fitted to."""
    check_value_names(value_names, names)
    estimator, changed, kept = steps_of(model)[-1], rescaled(model), {}
    for feature, levels in value_names.items():
        column, codes = names.index(feature), np.array(list(levels), dtype=float)
        cuts = estimator.tree_.threshold[estimator.tree_.feature == column]
        cuts = cuts[np.isfinite(cuts)]
        if not len(cuts) or not len(codes):
            continue
        fits = (codes.min() <= cuts) & (cuts < codes.max())
        if estimator.splitter == "best":  # which cuts halfway between two values
            fits &= [np.isclose(np.add.outer(codes, codes) / 2, cut).any() for cut in cuts]
        if changed[column]:
            reason = "a step of the Pipeline rescales it before the tree"
        elif not fits.all():
            reason = (
                f"the tree cuts it at {cuts[~fits][0]:.6g}, which is not halfway between two of "
                "those codes. It was rescaled or filled in, or some codes have no name"
            )
        else:
            kept[feature] = levels
            continue
        warnings.warn(
            f"value_names[{feature!r}] was not used, because {reason}. Its cuts are shown as "
            "numbers. For words, fit the tree to the plain codes, and name them all.",
            stacklevel=4,
        )
    return kept
