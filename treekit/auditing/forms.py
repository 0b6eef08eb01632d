"""Put the table in the form that the caller's model takes: text, categories or numbers."""

import warnings
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from treekit.auditing.features import encode, plain

Form = tuple[Any, list[Any]]  # a table, and the columns whose labels were numbered in it


def forms_for(model: Any, table: pd.DataFrame, is_changed: bool) -> list[Form]:
    """The forms to try, the closest to the table first.

    A fitted model gets only those that its `predict` takes, unless its set of columns `is_changed`.
    """
    is_fitted = bool(getattr(model, "n_features_in_", 0))
    places = _categories_of(model) if is_fitted and not is_changed else None
    if places:  # categories of whole numbers would pass for amounts, so no other form will do
        return [_encoded(table, places)]
    numbers, numbered = _encoded(table, [])
    forms = [(table, []), _encoded(table, None), (numbers, numbered)]
    forms.append((numbers.to_numpy(), numbered))  # boosting libraries refuse some names
    if not is_fitted or is_changed:
        return forms
    taken, failures = [], []
    for form in forms:
        try:
            with warnings.catch_warnings(action="ignore"):
                model.predict(form[0][:5].copy())
            taken.append(form)
        except Exception as error:  # each library has errors of its own
            failures.append(error)
    if not taken:
        raise ValueError(
            "The model cannot predict from the table's columns. Give them the types that it was "
            f"fitted to, or pass an unfitted copy. It said: {failures[0]}"
        ) from failures[0]
    return taken


def _encoded(table: pd.DataFrame, categories: Collection[int] | None) -> Form:
    """Categories at these places, or else wherever there are labels, and numbers elsewhere."""
    columns, numbered = {}, []
    for place, (name, column) in enumerate(table.items()):
        feature, values = encode(name, column, np.arange(len(column)), []), plain(column)
        has_numbers = values.dtype.kind in "biuf" or feature.kind == "numbers"
        if feature.is_label and not has_numbers if categories is None else place in categories:
            columns[place] = values.astype("category")
        else:
            columns[place] = pd.Series(
                feature.numbers if has_numbers else feature.codes, dtype=float
            )
            numbered += [] if has_numbers else [name]
    return pd.DataFrame(columns).set_axis(table.columns, axis="columns"), numbered


def _categories_of(model: Any) -> list[int]:
    """The places of the columns that a fitted boosted model split as categories."""
    if hasattr(model, "get_booster"):
        is_category = [kind == "c" for kind in model.get_booster().feature_types or []]
    elif hasattr(model, "booster_"):
        found = model.booster_.dump_model(num_iteration=1)
        infos = found["feature_infos"]
        is_category = [bool(infos.get(name, {}).get("values")) for name in found["feature_names"]]
    else:
        is_category = [*np.atleast_1d(getattr(model, "is_categorical_", []))]
    return np.flatnonzero(is_category).tolist()
