"""One judge's calls to one verdict per pair, by the two-order rule."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from judgebias.model.results import CallCount, Design, Flip
from judgebias.stats.selection import Covariate, leaning
from judgebias.table.columns import Bools, Floats, Ints, constant, is_positions, positions
from judgebias.table.pairing.design import one_order_design
from judgebias.table.pairing.keys import group, meetings, mix
from judgebias.table.pairing.pairs import orient
from judgebias.table.pairing.records import Pairs, RowArrays, Verdicts
from judgebias.table.verdict_table import Order, Table

_EXAMPLES = 4
_STRAY = 0.03


@dataclass(frozen=True)
class Looks(RowArrays):
    """A judge's looks at pairs: one call each, or one in each order. Values are side a's."""

    pair: Ints
    a_first: Floats
    b_first: Floats
    attempts: Ints
    """Calls made for the look, failed or not: 1 or 2."""
    soft: Bools
    order: Ints
    inconsistent: Floats
    row: Ints
    other_row: Ints
    """The row of the second order; the same as `row` where one row holds the look."""


@dataclass(frozen=True)
class Judged:
    verdicts: Verdicts
    lost: Pairs
    calls: CallCount
    failures: dict[str, int]
    flips: tuple[Flip, ...]
    duplicates: int
    selective: bool
    """Whether the other order was asked for according to the first one's verdict."""


def judge_pairs(judge: str, rows: Table, pair: Ints, flipped: Bools, pairs: Pairs) -> Judged:
    """`rows` are one judge's; `pair` and `flipped` place each of them among `pairs`."""
    made, made_swapped = rows.call.made(), rows.swapped.made()
    a_first, b_first = orient(rows.call.value, rows.swapped.value, flipped)
    if flipped.any():
        # Side a's share is 1 - x in a flipped row, and x in any other.
        a_first, b_first = np.abs(flipped - a_first), np.abs(flipped - b_first)
    attempts = made.view(np.int8) + made_swapped.view(np.int8)
    row = positions(len(rows))
    looks = Looks(
        pair, a_first, b_first, attempts, rows.soft, rows.order, rows.inconsistent, row, row
    )
    duplicates = 0
    one_row_a_pair = is_positions(pair) or len(pair) == 0 or np.bincount(pair).max() == 1
    if not one_row_a_pair:
        shows_b_first = (made_swapped & ~made) ^ flipped
        cell = mix(pair, rows.repeat)
        duplicates = len(rows) - len(group(mix(cell, shows_b_first.view(np.uint8)))[1])
        looks = _join_orders(looks, cell, shows_b_first)

    pooled = looks.order == Order.POOLED
    has_a, has_b = ~np.isnan(looks.a_first), ~np.isnan(looks.b_first)
    meant_as_both = (looks.attempts == 2) | pooled
    two_orders = 2 * int(np.count_nonzero(meant_as_both)) >= len(pooled)
    usable = (has_a & has_b) | ((has_a | has_b) & pooled) if two_orders else has_a | has_b
    failed = has_a.view(np.int8) + has_b.view(np.int8) < looks.attempts

    used = looks.take(usable)
    values = look_outcomes(used, two_orders)
    flips = _examples(judge, rows, used, values, pairs)
    judged, row = used.pair, used.row
    if not one_row_a_pair:
        codes, first = group(used.pair)
        judged, row = used.pair[first], used.row[first]
        values = {name: _mean_by(codes, column) for name, column in values.items()}
    values["lost"] = constant(0, len(judged), np.float32)
    if not one_row_a_pair and (missed := looks.pair[failed & ~usable]).size:
        repeats = [np.bincount(one, minlength=len(pairs))[judged] for one in (missed, used.pair)]
        values["lost"] = repeats[0] / (repeats[0] + repeats[1])
    is_all = len(judged) == len(pairs) and bool((judged == pairs.index).all())
    verdicts = Verdicts(judge, "pooled", pairs if is_all else pairs.take(judged), row=row, **values)
    design: Design = "pooled" if 2 * pooled.sum() > meant_as_both.sum() else "both_orders"
    verdicts = replace(verdicts, design=design if two_orders else one_order_design(verdicts))

    failures = rows.call.failures() + rows.swapped.failures()
    lost = np.zeros(len(pairs), dtype=bool)
    lost[looks.pair[failed]] = True
    lost[judged] = False
    calls = _count_calls(rows, looks, usable, failures, int(attempts.sum()))
    selective = _swapped_by_verdict(looks, pairs)
    lost_pairs = pairs.take(np.flatnonzero(lost))
    return Judged(verdicts, lost_pairs, calls, dict(failures), flips, duplicates, selective)


def _swapped_by_verdict(looks: Looks, pairs: Pairs) -> bool:
    once = (looks.attempts == 1) & (looks.order == Order.SHOWN)
    rarer = min(np.count_nonzero(once), np.count_nonzero(looks.attempts == 2))
    if rarer <= _STRAY * len(once):
        return False
    calls = [Covariate(values, "a", "b") for values in (looks.a_first, looks.b_first)]
    return leaning(once, pairs.cluster[looks.pair], calls) is not None


def _join_orders(looks: Looks, cell: Ints, shows_b_first: Bools) -> Looks:
    """Join one-call rows that are the two orders of one pair and repeat.

    Where duplicates leave several calls in an order, each meets each call of the other order,
    so that the result does not depend on the order of the rows.
    """
    single = (looks.attempts == 1) & (looks.order == Order.SHOWN)
    codes, _ = group(cell)
    a_shown_first = np.flatnonzero(single & ~shows_b_first)
    left, right = meetings(codes, a_shown_first, np.flatnonzero(single & shows_b_first))

    alone = np.ones(len(cell), dtype=bool)
    alone[left] = alone[right] = False
    rest = np.flatnonzero(alone)
    other = np.concatenate([right, rest])
    joined = looks.take(np.concatenate([left, rest]))
    return replace(
        joined,
        b_first=looks.b_first[other],
        attempts=np.concatenate([np.full(len(left), 2, np.int8), looks.attempts[rest]]),
        soft=joined.soft | looks.soft[other],
        other_row=other,
    )


def look_outcomes(looks: Looks, two_orders: bool) -> dict[str, Floats]:
    """The columns of Verdicts, for each look."""
    # x is the call that showed a first, and y the other. `x_a` says that x went to a.
    x, y = looks.a_first, looks.b_first
    x_a, x_b, y_a, y_b = x > 0.5, x < 0.5, y > 0.5, y < 0.5
    no_x, no_y = np.isnan(x), np.isnan(y)
    both = ~(no_x | no_y)
    differ = both & ((x_a != y_a) | (x_b != y_b))
    score = x + y if both.all() else np.fmax(x, y) + np.fmin(x, y)
    score /= 2
    if two_orders:
        np.putmask(score, differ & ~looks.soft, 0.5)
    win_a, win_b = score > 0.5 + 1e-12, score < 0.5 - 1e-12

    flip = differ.astype(np.float32)
    if not both.all():
        flip[~both] = np.nan
        np.copyto(flip, looks.inconsistent, where=~both & (looks.order == Order.POOLED))
    shown = looks.order == Order.SHOWN
    if not shown.all():
        x, y = np.where(shown, x, np.nan), np.where(shown, y, np.nan)
        x_a, x_b, y_a, y_b = x_a & shown, x_b & shown, y_a & shown, y_b & shown
    by_column = looks.order != Order.POOLED
    agreed = (win_a | win_b) & ~differ & (flip != 1)
    return {
        "score": score,
        "a_first": x,
        "b_first": y,
        "slot": _floats((shown & no_y).view(np.int8) - (shown & no_x)),
        "column": _floats((by_column & no_y).view(np.int8) - (by_column & no_x)),
        "win_a": _counts(win_a),
        "win_b": _counts(win_b),
        "agreed": _counts(agreed),
        "agreed_a": _counts(agreed & win_a),
        "flip": flip,
        "first_twice": _counts(x_a & y_b),
        "second_twice": _counts(x_b & y_a),
        "first_wins": _counts(x_a.view(np.int8) + y_b.view(np.int8)),
        "decisive": _counts((x_a | x_b).view(np.int8) + (y_a | y_b).view(np.int8)),
    }


def _floats(counts: Bools | Ints) -> Floats:
    return counts.astype(np.float32) if counts.any() else constant(0, len(counts), np.float32)


def _counts(counts: Bools | Ints) -> NDArray[Any]:
    return counts.view(np.int8)


def _mean_by(codes: Ints, values: Floats) -> Floats:
    known = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return np.bincount(codes, np.where(known, values, 0)) / np.bincount(codes, known)


def _examples(
    judge: str, rows: Table, looks: Looks, values: dict[str, Floats], pairs: Pairs
) -> tuple[Flip, ...]:
    """A few flipped pairs, outright reversals if there are any, chosen by their hashes."""
    flipped = np.flatnonzero((values["first_twice"] > 0) | (values["second_twice"] > 0))
    if not len(flipped):
        flipped = np.flatnonzero(values["flip"] == 1)
    keys = pairs.key[looks.pair[flipped]]
    few = np.argpartition(keys, 64)[:64] if len(keys) > 64 else np.arange(len(keys))
    chosen = flipped[few[group(keys[few])[1][:_EXAMPLES]]]
    return tuple(
        Flip(judge=judge, origins=tuple(dict.fromkeys(map(int, rows.origin[[row, other]]))))
        for row, other in zip(looks.row[chosen], looks.other_row[chosen], strict=True)
    )


def _count_calls(
    rows: Table, looks: Looks, usable: Bools, failures: Counter[str], read: int
) -> CallCount:
    excluded = Counter(failures)
    if not usable.all():
        answered = (~np.isnan(rows.call.value)).view(np.int8) + ~np.isnan(rows.swapped.value)
        counted = np.zeros(len(rows), dtype=bool)
        for reason, among in [
            ("", usable),
            ("the other order failed", ~usable & (looks.attempts == 2)),
            ("the other order is missing", ~usable),
        ]:
            new = np.zeros(len(rows), dtype=bool)
            new[looks.row[among]] = new[looks.other_row[among]] = True
            excluded[reason] += int(answered[new & ~counted].sum())
            counted |= new
        del excluded[""]
    return CallCount(read=read, used=read - excluded.total(), excluded=dict(+excluded))
