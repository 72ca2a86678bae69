"""A table of scores, cut into periods, and the period that each label or vote belongs to."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from pathlib import PurePath

import numpy as np

from judgebias.model.notices import Notice
from judgebias.model.periods import Period
from judgebias.model.votes import Draw, Vote
from judgebias.table.columns import Bools, Ints, Keys, Labels, Rows
from judgebias.table.pairing.keys import look_up, where_in
from judgebias.table.pairing.matching import match
from judgebias.table.verdict_table import Table
from judgebias.table.votes.notices import same_in_several
from judgebias.table.votes.responses import JudgedResponses

UNDATED, SEVERAL, ELSEWHEN = -1, -2, -3
"""In place of a period: none is known, several fit, or it is one that the source lacks."""
_WORD = r"(?<![^\W_]){}(?![^\W_]|\.\d)"
_TEST_SET = 0.25
"""Where more than this share of the items come again in other periods, they are a test set."""


@dataclass(frozen=True)
class PeriodRows:
    period: Period
    table: Table
    """One metric's rows of this period, on the scale of the whole source."""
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


def recurs(table: Table, codes: Ints, items: Keys) -> bool:
    """Whether these items are asked again and again, as those of a test set are."""
    return _are_a_test_set(_periods_of_items(table, codes, items))


def _periods_of_items(table: Table, codes: Ints, items: Keys) -> Ints:
    rows = where_in(table.item, items)
    return look_up(table.item[rows], codes[rows], items)


def _are_a_test_set(periods: Ints) -> bool:
    return bool(np.sum(periods == SEVERAL) > _TEST_SET * np.sum(periods != UNDATED))


def periods_of_labels(
    table: Table, codes: Ints, labels: Table, said: Ints
) -> tuple[Ints, list[Notice]]:
    """`table` has the judges' rows, and `said` the period that each label names.

    The notices are about the labels that name none, and match no row.
    """
    is_one_period = codes.min() == codes.max()
    if "item" in labels.reading.columns and "item" in table.reading.columns:
        rows = where_in(table.item, labels.item)
        table, codes = table.take(rows), codes[rows]
    dated = codes >= 0
    # `match` takes a place to be twice a unit. Rows without a period are a unit past the last.
    past = int(codes.max(initial=0)) + 1
    places = 2 * np.where(dated, codes, past).astype(np.intp)
    matched = match(table, places, labels)[0]
    found = np.where(matched < 0, matched, matched // 2)
    of_item = _periods_of_items(table, places // 2, labels.item)
    # A label on an answer that has changed is a matter for the one period that has its item.
    found = np.where((found == UNDATED) & (of_item >= 0), of_item, found)
    found[found == past] = ELSEWHEN
    # A trace is in just one period, and a label's own time may be when it was made.
    is_traffic = not (is_one_period or _are_a_test_set(of_item))
    found = np.where((said == UNDATED) | (is_traffic & (of_item >= 0)), found, said)
    unmatched = ((found == UNDATED) | (matched >= 0)) & (said == UNDATED)
    if not (found == UNDATED).any():
        return found, []
    return found, match(table, places, labels.take(unmatched))[2]


def as_it_was_drawn(table: Table, name: str, votes: Sequence[Vote]) -> Table:
    """`label` may have taken the period for the system, whose name is then in a vote's key."""
    named = replace(table, a=replace(table.a, system=Labels.all(name, len(table))))
    wanted = _keys(votes)
    return max(table, named, key=lambda one: len(where_in(_responses(one).keys, wanted)))


def votes_by_period(
    tables: Sequence[Table], names: Sequence[str], votes: Sequence[Vote], notices: list[Notice]
) -> list[list[Vote]]:
    """For each of one metric's periods, all votes of the draws that were made on it.

    A vote also lies on the same answer in a later release, which its draw says nothing of.
    """
    wanted = _keys(votes)
    responses = list(map(_responses, tables))
    holds, items = np.zeros((len(tables), len(votes)), bool), np.zeros(len(votes), np.uint64)
    for held, one in zip(holds, responses, strict=True):
        if len(rows := where_in(one.keys, wanted)):
            rows = rows[np.argsort(one.keys[rows])]
            held[:] = np.isin(wanted, one.keys[rows])
            items[held] = one.rows.item[rows[np.searchsorted(one.keys[rows], wanted[held])]]
    asked = np.sum([np.isin(items, t.item[where_in(t.item, items)]) for t in tables], axis=0)

    draws: dict[tuple[str, Draw], list[int]] = defaultdict(list)
    for number, vote in enumerate(votes):
        draws[vote.table, replace(vote.draw, budget=None)].append(number)
    spanned = cache(lambda: _Spanned(responses))
    shares: list[list[int]] = [[] for _ in tables]
    for cast in draws.values():
        own = [votes[number] for number in cast]
        is_traffic = np.sum(asked[cast] > 1) <= _TEST_SET * np.sum(holds[:, cast].any(axis=0))
        held = holds[:, cast]
        for period in _drawn_on(own, held, bool(is_traffic), responses, names, spanned, notices):
            shares[period] += cast
    return [[votes[number] for number in sorted(share)] for share in shares]


def _drawn_on(
    votes: Sequence[Vote],
    holds: Bools,
    is_traffic: bool,
    responses: Sequence[JudgedResponses],
    names: Sequence[str],
    spanned: Callable[[], _Spanned],
    notices: list[Notice],
) -> Sequence[int]:
    """`holds` says for each period which of one draw's votes lie on it."""
    holders = holds.sum(axis=0)
    alone: list[int] = np.flatnonzero(holds[:, holders == 1].any(axis=1)).tolist()
    if (is_traffic and alone) or (holders == 1).all() or not holders.any():
        return alone
    table = votes[0].table
    whole: list[int] = np.flatnonzero(holds.all(axis=1)).tolist()
    if same := [
        at
        for at in whole
        if responses[at].fingerprint() == table or _run(responses[at], votes) is not None
    ]:
        # Where every answer is the same in several, only a file's name can tell.
        files = " ".join({PurePath(vote.file).name for vote in votes})
        named = [at for at in same if re.search(_WORD.format(re.escape(names[at])), files)]
        if same[1:] and not named:
            notices.append(same_in_several(votes[0], [names[at] for at in same]))
        return named or same[:1]
    if periods := spanned().periods(votes):
        return [at for at in periods if holds[at].any()]
    return alone if holders.all() and len(whole) < len(alone) else []


class _Spanned:
    """Finds the table of a draw that was made on several periods at once."""

    def __init__(self, responses: Sequence[JudgedResponses]) -> None:
        rows = Table.concatenate([one.rows for one in responses])
        period = np.repeat(np.arange(len(responses)), [len(one.rows) for one in responses])
        order = np.argsort(rows.origin, kind="stable")
        self._responses, self._period = _responses(rows.take(order)), period[order]

    def periods(self, votes: Sequence[Vote]) -> list[int]:
        if (run := _run(self._responses, votes)) is None:
            return []
        return sorted({*self._period[slice(*run)].tolist()})


def _run(responses: JudgedResponses, votes: Sequence[Vote]) -> Ints | None:
    """Where the table of their draw starts and ends among these responses."""
    first = responses.first_rows
    held = first[where_in(responses.keys[first], _keys(votes))]
    return responses.run_of_rows(votes[0].draw.rows, held, [len(first)])


def _responses(table: Table) -> JudgedResponses:
    return JudgedResponses.of(table, single=True)


def _keys(votes: Sequence[Vote]) -> Keys:
    return np.array([int(vote.keys[0][1:], 16) for vote in votes], np.uint64)
