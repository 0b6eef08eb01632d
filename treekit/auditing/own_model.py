"""Audit the caller's model: fit copies of it, and credit their scores to the table's columns."""

import io
import warnings
from collections.abc import Iterator
from contextlib import redirect_stdout, suppress
from copy import deepcopy
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from helpers._internal import steps_of, transformed
from helpers.held_out import held_out_importance
from helpers.splits import importance
from treekit._names import listed
from treekit.auditing.findings import Finding
from treekit.auditing.forest import Change, Fitted
from treekit.auditing.forms import forms_for
from treekit.auditing.model_arguments import differences, refittable
from treekit.auditing.prepare import Problem

BATCH_CELLS = 2_000_000


class OwnModel:
    # Under boosting a weak cause can have a negative held_out, so that has no vote.
    noun, voters = "model", ("permutation",)

    def __init__(self, model: Any, table: pd.DataFrame, problem: Problem) -> None:
        self.problem, self.name = problem, type(steps_of(model)[-1]).__name__
        self.notes = [*differences(model, problem.columns.features)]
        is_changed = any(note.kind == "other_columns" for note in self.notes)
        self.model = refittable(model, self.notes)
        self.description = Finding("copy", model=self.name)
        self.left_out: dict[str, str] = {}  # each measure that it cannot give, and why
        names = problem.columns.features
        self.places = np.array([names.index(feature.name) for feature in problem.features])
        rows = table[names].iloc[problem.rows].reset_index(drop=True)
        self.forms = forms_for(model, rows, is_changed)
        self.table: Any = None  # the first of those forms that the model takes
        self.has_names = bool(problem.classes)  # whether it takes the classes' own labels
        self.has_chances = hasattr(model, "predict_proba")
        if problem.classes and not self.has_chances:
            self.notes.append(Finding("no_chances"))

    def fit(self, rows: np.ndarray, seed: int) -> Fitted:
        """The first fit settles the form of the table and of the labels, for all the others."""
        errors, is_first = [], self.table is None
        # Weights and scorers can name a class, but XGBoost wants the classes numbered from 0.
        namings = [True, False] if is_first and self.has_names else [self.has_names]
        for table, coded in self.forms if is_first else [(self.table, [])]:
            for has_names in namings:
                try:
                    with warnings.catch_warnings():
                        if is_first:  # or a search that can score nothing would pick blindly
                            warnings.filterwarnings("error", "Scoring failed")
                        fitted = _FittedCopy(self, table, has_names, rows, seed)
                except Exception as error:  # each library has errors of its own
                    failure = error
                    continue
                self.table, self.has_names = table, has_names
                self.notes += [Finding("numbered", columns=coded)] if coded else []
                return fitted
            errors.append(failure)
        reasons = " With plain numbers: ".join(dict.fromkeys(map(str, errors[:2])))
        raise ValueError(
            f"This {self.name} could not be fitted to {listed(self.problem.columns.features)}. "
            f"Choose its columns with features, or mend the model. It said: {reasons}"
        ) from errors[0]


class _FittedCopy:
    def __init__(
        self, owner: OwnModel, table: Any, has_names: bool, rows: np.ndarray, seed: int
    ) -> None:
        self.owner, self.table, self.problem = owner, table, owner.problem
        self.model, self.y = deepcopy(owner.model), owner.problem.y
        settings = self.model.get_params()
        unseeded = [key for key in settings if key.split("__")[-1] == "random_state"]
        self.model.set_params(**{key: seed for key in unseeded if settings[key] is None})
        if classes := self.problem.classes:
            self.seen = np.unique(self.y[rows])
            self.y = np.array(classes)[self.y] if has_names else np.searchsorted(self.seen, self.y)
        with redirect_stdout(io.StringIO()):  # LightGBM prints a hundred lines a fit
            self.model.fit(self._rows(rows), self.y[rows])
        self.average = self._predict(self._rows(rows[:: len(rows) // 1000 + 1])).mean(axis=0)

    def _rows(self, rows: np.ndarray, changes: list[Change] | None = None) -> Any:
        """A copy of `rows` for each change, one below another."""
        changes = changes or [([], rows)]
        taken, sources = np.tile(rows, len(changes)), {}
        for number, (columns, donors) in enumerate(changes):
            for place in self.owner.places[columns]:
                if place not in sources:
                    sources[place] = taken.copy()
                sources[place][number * len(rows) : (number + 1) * len(rows)] = donors
        is_frame = isinstance(self.table, pd.DataFrame)
        # pandas can answer with a view, and a step with copy=False would write through it.
        copies = (
            self.table.iloc[taken].reset_index(drop=True).copy() if is_frame else self.table[taken]
        )
        for place, source in sources.items():
            if is_frame:
                copies.isetitem(place, self.table.iloc[source, place].reset_index(drop=True))
            else:
                copies[:, place] = self.table[source, place]
        return copies

    def _predict(self, table: Any) -> np.ndarray:
        if not self.problem.classes:
            numbers = np.asarray(self.model.predict(table), dtype=float).reshape(-1, 1)
            return np.asarray((numbers - self.problem.y.mean()) / self.problem.unit)
        chances = np.zeros((len(table), len(self.problem.classes)))
        if self.owner.has_chances:
            chances[:, self.seen] = self.model.predict_proba(table)
        else:
            chances[:, self.seen] = self.model.predict(table)[:, np.newaxis] == self.model.classes_
        return chances

    def predict(self, rows: np.ndarray, changes: list[Change]) -> Iterator[np.ndarray]:
        """Many changed copies go into one call, since each call to a pipeline is slow."""
        step = max(1, BATCH_CELLS // (len(rows) * (self.table.shape[1] + 20)))
        for start in range(0, len(changes), step):
            batch = changes[start : start + step]
            try:
                predicted = self._predict(self._rows(rows, batch))
            except ValueError as error:
                raise ValueError(
                    f"This {self.owner.name} could not predict held-out rows. An encoder may need "
                    f"handle_unknown, for labels that it was not fitted to. It said: {error}"
                ) from error
            yield from np.split(predicted, len(batch))

    def tree_scores(self, held: np.ndarray) -> dict[str, np.ndarray]:
        model, left_out = getattr(self.model, "best_estimator_", self.model), self.owner.left_out
        if self.problem.classes:
            held = held[np.isin(self.problem.y[held], self.seen)]
        scores = {}
        for measure in "impurity", "held_out":
            try:
                if measure == "impurity":
                    scores[measure] = importance(model).to_numpy()
                elif measure not in left_out:
                    found = held_out_importance(model, self._rows(held), self.y[held])
                    scores[measure] = found.to_numpy()
            except (TypeError, ValueError):
                left_out[measure] = f"This {self.owner.name} has no trees that can be scored so."
        if not scores or len(steps_of(model)) == 1:
            return {measure: values[self.owner.places] for measure, values in scores.items()}
        origins = self._origins(model)
        is_used = np.any([values != 0 for values in scores.values()], axis=0)
        if origins is None or (origins.sum(axis=0)[is_used] != 1).any():
            reason = "The pipeline mixes columns, so a split cannot be credited to one of them."
            left_out.update(dict.fromkeys(scores, reason))
            return {}
        return {measure: origins @ values for measure, values in scores.items()}

    def _origins(self, model: Any) -> np.ndarray | None:
        """For each feature, which of the pipeline's encoded columns change when it is shuffled.

        Names cannot tell: a step may have none, or keep them while it moves the columns.
        """
        rows = np.arange(len(self.table))
        donors, origins = np.random.default_rng(0).permutation(rows), []
        with suppress(TypeError, ValueError):
            before = transformed(model, self._rows(rows))
            for column in range(len(self.owner.places)):
                after = transformed(model, self._rows(rows, [([column], donors)]))
                origins.append(_differ(before, after))
            return np.array(origins)
        return None


def _differ(before: Any, after: Any) -> np.ndarray:
    """Whether each column differs between two tables."""
    if sparse.issparse(before):
        change = sparse.csr_array(before - after)
        return np.isin(np.arange(before.shape[1]), change.indices[np.abs(change.data) > 0])
    first, second = pd.DataFrame(before), pd.DataFrame(after)
    return np.array(
        [not first.iloc[:, place].equals(second.iloc[:, place]) for place in range(first.shape[1])]
    )
