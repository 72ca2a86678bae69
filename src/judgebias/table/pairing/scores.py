"""Pointwise tables: one score per judge and response."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from judgebias.model.notices import Notice
from judgebias.model.results import CallCount
from judgebias.table.columns import Bools, Floats, Ints, Labels, constant, is_constant, positions
from judgebias.table.pairing.dependence import Copies, cluster_codes, unit_weights
from judgebias.table.pairing.keys import (
    all_distinct,
    content_keys,
    group,
    mix,
    name_keys,
    occurrence,
)
from judgebias.table.pairing.notices import duplicate_rows
from judgebias.table.pairing.records import Reference, RowArrays
from judgebias.table.pairing.reference import attach
from judgebias.table.pairing.subsets import by_judge, judges_and_people
from judgebias.table.verdict_table import NO_ANSWER, Side, Table


@dataclass(frozen=True)
class Scores(RowArrays):
    """One judge's score of each distinct response that it was given. Repeats are averaged."""

    judge: str
    index: Ints
    """The response's place among all of the table's responses, which lines judges up."""
    item: Ints
    cluster: Ints
    """What intervals count as independent: the item, or the user's cluster."""
    task: Ints
    """Item and turn: responses that share it answer the same thing."""
    side: Side
    score: Floats
    """NaN where every call failed."""
    calls: Ints
    """Calls that gave a score."""
    row: Ints
    reference: Reference | None
    uncut: Floats | None = None
    """The score before it was cut into pass and fail, if it was. Higher is better."""
    no_answer: Bools | None = None
    """Whether the system gave nothing to score; None if it always did."""
    lost: Floats | None = None
    """The share of its repeats that failed; None if no score rests on only some of them."""
    weight: Floats | None = None
    """How many responses each stands for; None if all count alike."""

    def __len__(self) -> int:
        return len(self.score)


@dataclass(frozen=True)
class Scored:
    table: Table
    """The judges' rows, which `Scores.row` points into."""
    judges: tuple[Scores, ...]
    calls_by_judge: dict[str, CallCount]
    failures: dict[str, dict[str, int]]
    reference_labels: int
    notices: tuple[Notice, ...]


def score_up(table: Table, reference: Table | None = None) -> Scored:
    table, given, notices = judges_and_people(table, reference)
    item = group(table.item)[0]
    task = item if is_constant(table.turn) else group(mix(table.item, table.turn))[0]
    failure = table.call.failure
    no_answer = failure.equals(NO_ANSWER) if NO_ANSWER in failure.names else None
    response, size = _responses(table, task, no_answer)
    if copies := Copies.among(table, response):
        response, size = copies.unit, len(copies.rows)
    matched = attach(table, response, constant(False, len(table), np.bool_), size, given, copies)
    cluster, crossing = cluster_codes(table, item)
    notices += [*matched.notices, *crossing]
    weight = unit_weights(table, response)

    scale = table.reading.scale
    uncut = table.ungraded if scale.pass_at is not None else None
    if uncut is not None and scale.lower_is_better:
        uncut = -uncut
    every = Scores(
        judge="",
        index=response,
        item=item,
        cluster=cluster,
        task=task,
        side=table.a,
        score=table.call.value,
        calls=(~np.isnan(table.call.value)).view(np.int8),
        row=positions(len(table)),
        reference=None,
        uncut=uncut,
        no_answer=no_answer,
        weight=None if weight is None else weight[response],
    )
    judges, calls, failures, duplicates = [], {}, {}, 0
    for judge, own in by_judge(table):
        scores = every if own is None else every.take(own)
        failed = (table.call if own is None else table.call.take(own)).failures()
        used = int(scores.calls.sum())
        failures[judge] = dict(failed)
        calls[judge] = CallCount(read=used + failed.total(), used=used, excluded=dict(failed))
        if size < len(table) or copies:
            duplicates += len(scores) - len(group(mix(scores.index, table.repeat[scores.row]))[1])
            scores = _averaged(scores)
        labels = matched.reference
        if labels is not None and len(scores) < size:
            labels = labels.take(scores.index)
        judges.append(replace(scores, judge=judge, reference=labels))
    if duplicates:
        notices.append(duplicate_rows(duplicates))
    return Scored(table, tuple(judges), calls, failures, matched.labels, tuple(notices))


def _responses(table: Table, task: Ints, no_answer: Bools | None) -> tuple[Ints, int]:
    """Each row's response, and their number. Where no two rows share one, they keep their order."""
    each_its_own = positions(len(table)), len(table)
    if _one_row_a_system(task, table.a.system):
        return each_its_own
    parts = table.turn, name_keys(table.a.system), content_keys(table.a)
    key = mix(table.item, *(part for part in parts if not is_constant(part)))
    if no_answer is not None:  # A crash is no repeat of the answers beside it.
        key = np.where(no_answer, mix(key, table.repeat), key)
    if all_distinct(key):
        return each_its_own
    if not table.a.features and not table.a.text.any():
        # Nothing shows that two such rows are one response, and their labels may differ.
        key = mix(key, occurrence(mix(key, table.repeat, table.judge.codes)))
    response, first = group(key)
    return each_its_own if len(first) == len(table) else (response, len(first))


def _one_row_a_system(task: Ints, system: Labels) -> bool:
    """On every task. Most tables are so, and need no hashing."""
    cells: Ints = task.astype(np.int32 if len(task) * len(system.names) < 2**31 else np.int64)
    cells *= len(system.names)
    cells += system.codes
    return all_distinct(cells)


def _averaged(rows: Scores) -> Scores:
    """One entry for each response, in the order of `index`."""
    codes, first = group(rows.index)
    known = rows.calls > 0
    answered = np.bincount(codes[known], minlength=len(first))

    def mean(values: Floats) -> Floats:
        with np.errstate(invalid="ignore"):
            return np.bincount(codes[known], values[known], len(first)) / answered

    uncut = None if rows.uncut is None else mean(rows.uncut)
    lost = 1 - answered / np.bincount(codes)
    return replace(
        rows.take(first),
        score=mean(rows.score),
        calls=answered,
        uncut=uncut,
        lost=lost if lost[answered > 0].any() else None,
    )
