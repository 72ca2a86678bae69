"""A table of scores, cut into periods, and the period that each label or vote belongs to."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import PurePath

import numpy as np

from judgebias.model.notices import Notice
from judgebias.model.periods import Period
from judgebias.model.votes import Draw, Vote
from judgebias.table.columns import MIXER, Bools, Ints, Keys, Rows
from judgebias.table.pairing.keys import look_up, where_in
from judgebias.table.pairing.matching import match
from judgebias.table.verdict_table import Table
from judgebias.table.votes.notices import same_in_several
from judgebias.table.votes.responses import JudgedResponses

UNDATED, SEVERAL, ELSEWHEN = -1, -2, -3
"""In place of a period: none is known, several fit, or it is one that the source lacks."""
_WORD = r"(?<![^\W_]){}(?![^\W_]|\.\d)"
_SAMPLED_ROWS = 100_000
_TEST_SET = 0.25
"""Where more than this share of the items come again in other periods, they are a test set."""


@dataclass(frozen=True)
class PeriodRows:
    period: Period
    table: Table
    """One metric's rows of this period, on the scale of the whole source.

    Its `slice` tells apart the days and the systems, which may have unequal shares of the labels.
    """
    reference: Table | None
    """The labels on these rows."""
    notices: tuple[Notice, ...] = ()
    """What was found about this period's labels alone."""


def rows_by_period(codes: Ints, periods: int) -> list[Rows]:
    """In the table's order. Rows that follow one another are a slice, which copies nothing."""
    is_sorted = bool((codes[1:] >= codes[:-1]).all())
    order = None if is_sorted else np.argsort(codes, kind="stable")
    starts = np.searchsorted(codes, np.arange(periods + 1, dtype=codes.dtype), sorter=order)
    found: list[Rows] = []
    for start, end in pairwise(starts):
        if order is None or start == end:
            found.append(slice(start, end))
        elif order[end - 1] - order[start] == end - start - 1:
            found.append(slice(order[start], order[end - 1] + 1))
        else:
            found.append(order[start:end])
    return found


def is_a_test_set(table: Table, codes: Ints) -> bool:
    """Whether its items are asked again and again. In traffic, only a few popular ones are."""
    sampled = table.item * MIXER <= np.uint64((2**64 - 1) // (1 + len(table) // _SAMPLED_ROWS))
    items = table.item[sampled]
    periods = look_up(items, codes[sampled].astype(np.intp) - ELSEWHEN, np.unique(items))
    return bool(np.sum(periods == SEVERAL) > _TEST_SET * len(periods))


def periods_of_labels(
    table: Table, codes: Ints, labels: Table, said: Ints
) -> tuple[Ints, list[Notice]]:
    """`table` has the judges' rows, and `said` the period that each label names.

    The notices are about the labels that name none, and match no row.
    """
    is_traffic = codes.min() < codes.max() and not is_a_test_set(table, codes)
    if "item" in labels.reading.columns and "item" in table.reading.columns:
        rows = where_in(table.item, labels.item)
        table, codes = table.take(rows), codes[rows]
    dated = codes >= 0
    # `match` takes a place to be twice a unit. Rows without a period are a unit past the last.
    past = int(codes.max(initial=0)) + 1
    places = 2 * np.where(dated, codes, past).astype(np.intp)
    matched = match(table, places, labels)[0]
    found = np.where(matched < 0, matched, matched // 2)
    of_item = look_up(table.item, places // 2, labels.item)
    # A label on an answer that has changed is a matter for the one period that has its item.
    found = np.where((found == UNDATED) & (of_item >= 0), of_item, found)
    found[found == past] = ELSEWHEN
    # A trace is in just one period, and a label's own time may be when it was made.
    found = np.where((said == UNDATED) | (is_traffic & (of_item >= 0)), found, said)
    unmatched = ((found == UNDATED) | (matched >= 0)) & (said == UNDATED)
    if not (found == UNDATED).any():
        return found, []
    return found, match(table, places, labels.take(unmatched))[2]


def as_it_was_drawn(table: Table, name: str, votes: Sequence[Vote]) -> Table:
    """Given several periods, `label` names systems after them, and a vote's key holds the name."""
    system, is_named = table.a.system, table.reading.named_systems
    names = tuple(f"{own} ({name})" if is_named else name for own in system.names)
    named = replace(table, a=replace(table.a, system=replace(system, names=names)))
    wanted = _keys(votes)
    return max(table, named, key=lambda one: len(where_in(_responses(one).keys, wanted)))


class Draws:
    """Which of one metric's periods each draw was made on.

    A vote also lies on the same answer in a later release, which its draw says nothing of.
    """

    def __init__(self, tables: Sequence[Table], names: Sequence[str], is_traffic: bool) -> None:
        self._responses = list(map(_responses, tables))
        self._names, self._is_traffic = names, is_traffic
        self.notices: list[Notice] = []

    def by_period(self, votes: Sequence[Vote]) -> list[list[Vote]]:
        """For each period, all votes of its draws."""
        wanted = _keys(votes)
        held = (one.keys[where_in(one.keys, wanted)] for one in self._responses)
        holds = np.array([np.isin(wanted, keys) for keys in held])
        draws: dict[tuple[str, Draw], list[int]] = defaultdict(list)
        for number, vote in enumerate(votes):
            draws[vote.table, replace(vote.draw, budget=None)].append(number)
        shares: list[list[int]] = [[] for _ in self._responses]
        for cast in draws.values():
            for period in self._made_on([votes[number] for number in cast], holds[:, cast]):
                shares[period] += cast
        return [[votes[number] for number in sorted(share)] for share in shares]

    def _made_on(self, votes: Sequence[Vote], holds: Bools) -> list[int]:
        """`holds` says for each period which of one draw's votes lie on it."""
        holders = holds.sum(axis=0)
        alone: list[int] = np.flatnonzero(holds[:, holders == 1].any(axis=1)).tolist()
        if (self._is_traffic and alone) or (holders == 1).all() or not holders.any():
            return alone
        whole: list[int] = np.flatnonzero(holds.all(axis=1)).tolist()
        if same := [at for at in whole if _was_drawn_from(self._responses[at], votes)]:
            # Where every answer is the same in several, only a file's name can tell.
            files = " ".join({PurePath(vote.file).name for vote in votes})
            named = [n for n in same if re.search(_WORD.format(re.escape(self._names[n])), files)]
            if same[1:] and not named:
                self.notices.append(same_in_several(votes[0], [self._names[at] for at in same]))
            return named or same[:1]
        every, period = self._together
        if (run := _run(every, votes)) is not None:
            return [at for at in np.unique(period[slice(*run)]).tolist() if holds[at].any()]
        # Its table has changed since. Votes that lie nowhere show that it was another release.
        return alone if holders.all() else []

    @cached_property
    def _together(self) -> tuple[JudgedResponses, Ints]:
        """All responses in the source's order, and the period of each."""
        parts = [one.rows for one in self._responses]
        rows = Table.concatenate(parts)
        order = np.argsort(rows.origin, kind="stable")
        period = np.repeat(np.arange(len(parts)), list(map(len, parts)))
        return _responses(rows.take(order)), period[order]


def _was_drawn_from(responses: JudgedResponses, votes: Sequence[Vote]) -> bool:
    return _run(responses, votes) is not None or responses.fingerprint() == votes[0].table


def _run(responses: JudgedResponses, votes: Sequence[Vote]) -> Ints | None:
    """Where the table of their draw starts and ends among these responses."""
    first = responses.first_rows
    held = first[where_in(responses.keys[first], _keys(votes))]
    return responses.run_of_rows(votes[0].draw.rows, held, [len(first)])


def _responses(table: Table) -> JudgedResponses:
    return JudgedResponses.of(table, single=True)


def _keys(votes: Sequence[Vote]) -> Keys:
    return np.array([int(vote.keys[0][1:], 16) for vote in votes], np.uint64)
