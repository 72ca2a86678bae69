"""The pairs that a judge's scores of single responses imply."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from judgebias.table.columns import Floats, Ints, Labels, constant
from judgebias.table.pairing.keys import content_keys, meetings, mix, name_keys, occurrence
from judgebias.table.pairing.pairs import orient
from judgebias.table.pairing.records import count_items
from judgebias.table.pairing.scores import Scored, Scores
from judgebias.table.verdict_table import Judgments, Order, Table

_ROUNDS = 10  # A response meets two rivals in each. All pairs would grow with the square.


@dataclass(frozen=True)
class Implied:
    table: Table
    """Pairwise: one row per judge and two responses to one task by different systems."""
    difference: Floats
    """Each row's score of a less that of b; NaN where either failed."""
    alone: dict[str, int]
    """By judge, calls whose response has no scored rival."""


def implied_pairs(scored: Scored, votes: Table | None = None) -> Implied:
    """The higher score wins. No slot is involved, so the rows are marked as pooled.

    The pairs that `votes` speak of are always among them.
    """
    tables, differences, alone = [], [], {}
    for scores in scored.judges:
        system = scores.side.system.codes
        a, b = _games(scores)
        if votes is not None:
            a, b = _with_voted(a, b, scores, scored.table, votes)
        rivals = system[a] != system[b]
        a, b = a[rivals], b[rivals]
        a, b = orient(a, b, system[a] > system[b])
        difference = (scores.score[a] - scores.score[b]).round(12)
        human = constant(np.nan, len(a), np.float64)
        if scores.reference is not None:
            human = _win((scores.reference.mean[a] - scores.reference.mean[b]).round(9))
        rows = scored.table.take(scores.row[a])
        if rows.cluster is not None:
            # Where a pair's two answers are in different sessions, it takes the larger ones.
            cluster = min(scores.cluster[a], scores.cluster[b], key=count_items)
            rows = replace(rows, cluster=cluster.astype(np.uint64) + np.uint64(1))
        if scores.weight is not None:
            rows = replace(rows, weight=(scores.weight[a] + scores.weight[b]) / 2)
        failed = np.isnan(difference)
        # Tells apart pairs whose responses have neither a text nor a length.
        bare = not scores.side.features and not scores.side.text.any()
        if bare and (twin := occurrence(mix(scores.task, system))).any():
            rows = replace(rows, turn=mix(rows.turn, twin[a], twin[b]))
        tables.append(
            replace(
                rows,
                b=scores.side.take(b),
                call=Judgments(_win(difference), Labels(failed.astype(np.int32), ("", "failed"))),
                swapped=Judgments.absent(len(a)),
                order=constant(Order.POOLED, len(a), np.int8),
                inconsistent=constant(np.nan, len(a), np.float64),
                human=human,
            )
        )
        differences.append(difference)
        met = np.zeros(len(scores), dtype=bool)
        met[a[~failed]] = met[b[~failed]] = True
        alone[scores.judge] = int(scores.calls[~met].sum())
    table = replace(Table.concatenate(tables), reading=scored.table.reading)
    return Implied(table, np.concatenate(differences), alone)


def _games(scores: Scores) -> tuple[Ints, Ints]:
    """Which responses meet: all of a task's, or in a large field each with 20 of the others.

    A task's responses sit round a table in the order of their scores, and each meets those at
    evenly spaced distances. The spacing starts at a point drawn from the task's content. So every
    pair has the same chance to meet, each response's rivals run from the worst to the best, and
    the games grow in step with the rows.
    """
    task, content = scores.task, mix(name_keys(scores.side.system), content_keys(scores.side))
    sizes = np.bincount(task)
    starts = np.cumsum(sizes) - sizes
    half = sizes // 2  # An even field gets an empty seat, or opposite seats would meet twice.
    draw = np.zeros(len(sizes), np.uint64)
    if half.max(initial=0) <= _ROUNDS:
        order = np.argsort(task, kind="stable")
    else:
        np.add.at(draw, task, mix(content, np.nan_to_num(scores.score.round(9)).view(np.uint64)))
        order = np.lexsort((mix(content, draw[task]), scores.score, task))
    task = task[order]
    seat = np.arange(len(task)) - starts[task]
    spacing = np.maximum(half / _ROUNDS, 1)
    phase = (draw >> np.uint64(32)) / 2**32
    games = [(order[:0], order[:0])]
    for turn in range(min(half.max(initial=0), _ROUNDS)):
        distance = ((turn + phase) * spacing).astype(np.intp) + 1
        other = (seat + distance[task]) % (2 * half[task] + 1)
        met = (turn < half[task]) & (other < sizes[task])
        games.append((order[met], order[(starts[task] + other)[met]]))
    a, b = map(np.concatenate, zip(*games, strict=True))
    return a, b


def _with_voted(a: Ints, b: Ints, scores: Scores, table: Table, votes: Table) -> tuple[Ints, Ints]:
    named = [mix(votes.item, name_keys(side.system)) for side in (votes.a, votes.b) if side]
    own = mix(table.item[scores.row], name_keys(scores.side.system))
    voted = np.isin(own, np.concatenate(named))
    left, right = meetings(scores.task, np.flatnonzero(voted), np.flatnonzero(voted))
    kept, once = ~(voted[a] & voted[b]), left < right
    return np.concatenate([a[kept], left[once]]), np.concatenate([b[kept], right[once]])


def _win(difference: Floats) -> Floats:
    return np.heaviside(difference, 0.5)
