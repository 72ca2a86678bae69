"""All that a search needs, made ready and checked before any call is paid for."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from judgebias.commands.improve import candidates, notices
from judgebias.commands.improve.calculation.split import (
    FEWEST_GROUPS,
    Split,
    asked_in,
    groups,
    split,
)
from judgebias.commands.improve.candidates import Variant
from judgebias.commands.improve.exam import Exam
from judgebias.commands.improve.guard import Guard
from judgebias.commands.improve.labels import Labelled
from judgebias.commands.improve.result import ORIGINAL
from judgebias.judge.blueprint import Blueprint
from judgebias.model.item_hashes import is_among, item_hashes
from judgebias.model.notices import Notice
from judgebias.model.questions import identifier
from judgebias.model.text import Option
from judgebias.table.pairing.records import count_items
from judgebias.workflow.judging import ReportingSession

_FEWEST_TO_PROVE = 10


@dataclass(frozen=True)
class Setting:
    original: Variant
    offered: list[Variant]
    """The user's own candidates."""
    split: Split
    tuned_on: frozenset[str]
    """What the chosen judge is to remember."""
    exam: Exam
    guard: Guard

    @property
    def has_free_edits(self) -> bool:
        """Whether both orders or a pass mark may help, which take no calls of their own."""
        is_one_order = not self.original.blueprint.recipe.fixes.both_orders
        return self.exam.kind == "pass_fail" or (self.exam.kind == "pairs" and is_one_order)

    def only_passes_or_fails(self) -> bool:
        """Only calls can show that it gives no probability to put a mark on. A few are made."""
        judge = replace(self.original.blueprint, pass_at=None)
        if not (judge.scale and judge.scale.pass_fail):
            return False
        asked = self.exam.questions(self.split.looks()[0])
        return all(reply.value in (0, 1) for reply in self.exam.open(judge).ask(asked))

    def notices(self) -> Iterator[Notice]:
        labels = self.exam.labelled
        if self.exam.kind == "two_scales" and labels.graded.grades.yes_or_no:
            yield notices.no_pass_mark()
        if 0 < (prompts := len({*map(asked_in, labels.questions)} - {""})) < FEWEST_GROUPS:
            yield notices.few_prompts(prompts)


def check_judges(
    session: ReportingSession, offered: Sequence[Variant], names: Mapping[str, str]
) -> None:
    """`names` are the source's columns, by role."""
    if session.can_rewrite and not candidates.has_prompt(session.blueprint):
        raise notices.has_no_prompt(Option("rewriter"), session.name)
    of_people = {identifier(n) for role in names if "human" in role for n in (role, names[role])}
    for one in (Variant(session.blueprint), *offered):
        own = session.beside(one.blueprint)
        if own.metrics:
            raise notices.several_metrics(own.metrics)
        if column := min(own.columns & of_people, default=""):
            raise notices.sees_labels(one.name or ORIGINAL, column)


def setting(
    session: ReportingSession, offered: Sequence[Variant], labels: Labelled, seed: int
) -> Setting:
    original, *others = (
        replace(one, blueprint=_on_scale(one.blueprint, labels))
        for one in (Variant(session.blueprint), *offered)
    )
    for one in others:
        if one.blueprint.scale != original.blueprint.scale:
            raise notices.another_scale(one.name)
    spent = original.blueprint.tuned_on.union(*(one.blueprint.tuned_on for one in others))
    parts = _split(labels, seed, spent)
    exam = Exam(session, labels, parts.group)
    held_out = [labels.entries[row] for row in parts.held_out]
    guard = Guard(session, held_out, pass_fail=exam.kind == "pass_fail")
    return Setting(original, others, parts, spent | parts.tuned_on, exam, guard)


def _on_scale(judge: Blueprint, labels: Labelled) -> Blueprint:
    """With the direction of the labels, and the user's pass mark if that lies on its scale."""
    scale, mark = judge.setup.task.scale, labels.scale.pass_at
    if not scale:
        return judge
    is_peoples = (
        mark is None or not scale.low <= mark <= scale.high or (scale.pass_fail and mark == 1)
    )
    if judge.pass_at is None and not is_peoples:
        judge = replace(judge, pass_at=mark)
    return replace(judge, lower_is_better=labels.scale.lower_is_better)


def _split(labels: Labelled, seed: int, spent: frozenset[str]) -> Split:
    rows = [entry.record.roles for entry in labels.entries]
    is_spent = [is_among(row, spent) for row in rows]
    parts = split(
        groups(labels.graded.cluster, labels.questions),
        list(map(item_hashes, rows)),
        seed,
        is_spent,
    )
    if (left := count_items(parts.group[parts.held_out])) < _FEWEST_TO_PROVE and any(is_spent):
        raise notices.labels_spent(left)
    if (items := count_items(parts.group)) < FEWEST_GROUPS or not len(parts.choosing):
        raise notices.too_few_labels(len(rows), items, FEWEST_GROUPS)
    sides = (labels.graded.label[side] for side in (parts.choosing, parts.held_out))
    if labels.graded.grades.kind != "pairs" and not all(len(np.unique(one)) > 1 for one in sides):
        raise notices.labels_alike()
    return parts
