"""Choose what the report says."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from treekit.auditing import performance, pitfalls
from treekit.auditing.codes import possible_codes
from treekit.auditing.findings import Finding
from treekit.auditing.leaders import Leader, describe, leading
from treekit.auditing.leaks import leaks
from treekit.auditing.likeness import Doubt
from treekit.auditing.own_model import OwnModel
from treekit.auditing.trial import Trial
from treekit.auditing.verdicts import SUPPORTED, too_slow

SWAMPED = 0.6  # if groups or drift account for this much of the target, a leak may be only those


@dataclass(frozen=True)
class Story:
    """What a report says, in the order of the page. The first five need no statistics."""

    questions: list[Finding]  # their answers can overturn every finding
    answer: list[Finding]
    leaders: list[Leader]
    skill: list[Finding]
    scope: list[Finding]
    cautions: list[Finding]
    limits: list[Finding]
    performance: Finding
    copies: list[Finding]  # how the copies of the caller's model differ from it
    private: set[Any]

    @property
    def highest(self) -> float:
        """The largest figure of any finding, so that all their bars share one scale."""
        return float(max(each.count.pivot["mean"].max() for each in self.leaders if each.count))


def story_of(
    table: pd.DataFrame, asked: Trial, settled: Trial, doubts: list[Doubt], private: set[Any]
) -> Story:
    """`settled` is `asked`, with only those columns supported that every answer supports."""
    problem, folds, learner = asked.problem, asked.folds, asked.learner
    columns, families = problem.columns, leading(asked.families)
    judged = [problem.target, *columns.features, *(columns.holding or [])]
    shown = [problem.read[name] for name in dict.fromkeys(judged) if name not in private]
    is_swamped = any(doubt.likeness > SWAMPED for doubt in doubts)
    questions = [
        *leaks(problem, folds, asked.table["permutation"], is_swamped),
        *(doubt.question for doubt in doubts),
        *possible_codes(shown, columns.real),
    ]

    leaders, sure = describe(table, problem, families, private), _supported(settled.families)
    names = [name for name in families.index if name in sure]
    pending = [name for name in _supported(families) if name not in sure]
    for leader in leaders:
        if asked.table["verdict"][leader.column] != SUPPORTED:
            leader.sentences.append(Finding("may_be_chance"))
    kind = "predictors" if names[1:] else "predictor" if names else "no_predictor"
    answer = [
        Finding(kind if names or not pending else "not_yet", target=problem.target, columns=names)
    ]
    if any(settled.families["members"][name][1:] for name in sure):
        answer.append(Finding("stand_for"))
    if rest := [name for name in sure if name not in names]:
        answer.append(Finding("lesser", columns=rest))
    if pending:
        answer.append(Finding("pending", columns=pending))
    slow = too_slow(problem, folds)
    ranked = asked.table.sort_values(asked.table.columns[0], ascending=False, kind="stable").index
    if unjudged := [n for n in ranked if n in slow and asked.table["verdict"][n] != SUPPORTED]:
        answer.append(Finding("too_slow", columns=unjudged))
    if leaders:
        answer += [leader.count.overall for leader in leaders if leader.count][:1]
        answer.append(Finding("no_cause", target=problem.target))

    cautions, copies = [*pitfalls.weak_test(problem, folds, learner.noun), *problem.notes], []
    if isinstance(learner, OwnModel):
        cautions += [*learner.notes, *pitfalls.blind_spots(problem, folds, learner.left_out)]
        copies = [Finding("copies", model=learner.name), *learner.notes]
    scope = [Finding("order")] if len(families) > 1 else []
    if any(name not in columns.known for name in families.index):
        scope.append(Finding("known_in_time", target=problem.target))
    limits = [performance.smallest_effect(problem, folds)]
    limits.append(Finding("separate_rows" if problem.groups is None else "within_groups"))
    return Story(
        questions=questions,
        answer=answer,
        leaders=leaders,
        skill=[performance.in_plain_words(problem, folds)] if names else [],
        scope=scope,
        cautions=cautions,
        limits=limits,
        performance=performance.performance(problem, folds, learner.noun),
        copies=copies,
        private=private,
    )


def _supported(families: pd.DataFrame) -> list[Any]:
    return list(families.index[families["verdict"] == SUPPORTED])
