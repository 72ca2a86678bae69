"""The draws that saved votes came from, and which of a table's units each could take.

A vote records its table, its draw, its stratum's size and any weight that it was drawn by. The
systems that were drawn from follow from those that have votes, and from that size.

A draw whose rows are found here is worked out on those alone, so a folder of days takes no longer
than its days.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar, TypeVarTuple

import numpy as np

from judgebias.model.votes import Draw, Stratum, Vote
from judgebias.table.columns import Bools, Floats, Ints
from judgebias.table.pairing.keys import group, mix
from judgebias.table.votes.units import Units

_LOTS = 2.0**64
_CLEAR = 3.5  # Standard errors.

_SAME = 1.01  # Weights may have been rounded on the way.
_WIDER = 8

_Given = TypeVarTuple("_Given")
_Made = TypeVar("_Made")
_Lots = tuple[int, bool]
_Span = tuple[int, int]
_Cells = tuple[int, ...] | None
"""None stands for all."""
_Cast = Mapping[Stratum | None, tuple[Ints, Floats]]
"""By stratum, for each response or pair with a vote: its unit, and the weight it was drawn by.

The unit is negative if the table lacks it."""


@dataclass(frozen=True)
class Taken:
    """One stratum of one draw."""

    units: Ints
    weights: Floats
    """As they were drawn, over the stratum's mean."""
    chance: float | None
    """Of a unit with the weight 1. None where only the highest of the lots can stand in for it."""
    scale: float = 1.0
    """From the pool's `weight` to these."""


@dataclass(frozen=True, eq=False)
class Pool:
    """What one draw or several took from. Its arrays, and those of its draws, are of `units`."""

    span: slice
    """Where `units` are among the table's."""
    units: Units
    lot: Floats
    """From 0 to 1."""
    reach: Bools
    """The units that it was drawn from or, unless it is placed, may have been."""
    skipped: Bools
    """Those that it left out because both systems gave the same answer."""
    weight: Floats | None = None
    """The least that each was drawn by, if the weights stand; None for a draw without them."""
    recurs: Bools | None = None
    """Whether a unit has its weight from several rows, of which a draw may have seen only some."""


@dataclass(frozen=True)
class Found:
    """One draw, on the units of this table."""

    lots: _Lots
    pool: Pool
    strata: tuple[Taken, ...]
    is_placed: bool
    """Whether this table shows which rows it was drawn from."""
    is_checked: bool
    """False for an earlier format's votes on this very table, which are taken as they are."""
    is_short: bool
    """Whether it has clearly fewer votes than there were lots as low as theirs."""
    is_reweighted: bool
    """Whether it went by other weights than the table's, so that its gaps may not show."""

    def without(self, gone: Bools, *, never_drawn: bool) -> Found:
        """If those votes were `never_drawn`, the draw was shorter, and its chances smaller."""
        strata = []
        for one in self.strata:
            if (kept := ~gone[one.units]).any():
                chance = one.chance and one.chance * (kept.mean() if never_drawn else 1)
                strata.append(Taken(one.units[kept], one.weights[kept], chance, one.scale))
        return replace(self, strata=tuple(strata))


def draws_in(units: Units, votes: Sequence[Vote], at: Ints, whole: Collection[str]) -> list[Found]:
    """`at` is each vote's unit, or negative. `whole` are fingerprints of all the units."""
    cast: dict[tuple[str, Draw, Stratum | None], dict[Stratum | None, dict[object, int]]] = {}
    unbudgeted = {draw: replace(draw, budget=None) for draw in {vote.draw for vote in votes}}
    for number, vote in enumerate(votes):
        # A draw with equal chances has one stratum, so another one is of other systems.
        apart = None if _is_stratified(vote.draw) else vote.stratum
        key = vote.table, unbudgeted[vote.draw], apart
        cast.setdefault(key, defaultdict(dict))[vote.stratum][frozenset(vote.keys)] = number

    weights = np.array([vote.weight or 1.0 for vote in votes])
    tables = {(x.table, x.draw.chosen_by) for x, unit in zip(votes, at, strict=True) if unit >= 0}
    table = _Table(units, at, whole, len(tables))
    found: list[Found] = []
    for (name, draw, _), strata in cast.items():
        numbers = {stratum: [*each.values()] for stratum, each in strata.items()}
        if any(at[each].max() >= 0 for each in numbers.values()):
            found += table.find(name, draw, {s: (at[x], weights[x]) for s, x in numbers.items()})
    found = [_beside_others(one, found) for one in found]
    return [one for one in found if one.strata]


def _beside_others(draw: Found, draws: Sequence[Found]) -> Found:
    """A draw for a difference whose other system is gone skipped tasks that no longer show.

    So it cannot speak for those that the other draws skipped.
    """
    pool, (_, by_task) = draw.pool, draw.lots
    if draw.is_placed or not by_task or np.ptp(pool.units.cell[pool.reach]):
        return draw
    skipped = np.zeros(len(pool.units), dtype=bool)
    for other in {one.pool for one in draws if one.lots == draw.lots}:
        skipped[other.span] |= other.skipped
    pool = replace(pool, reach=pool.reach & ~skipped)
    return replace(draw.without(skipped, never_drawn=False), pool=pool)


def _is_stratified(draw: Draw) -> bool:
    return draw.chosen in ("by_verdict", "by_uncertainty")


def _once(make: Callable[[_Table, *_Given], _Made]) -> Callable[[_Table, *_Given], _Made]:
    """Draws that are not placed all have the whole table, which is worked through only once."""

    def made(table: _Table, *given: *_Given) -> _Made:
        if (make, given) not in table.made:
            table.made[make, given] = make(table, *given)
        found: _Made = table.made[make, given]
        return found

    return made


class _Table:
    def __init__(self, units: Units, at: Ints, whole: Collection[str], tables: int) -> None:
        self._units, self._whole, self._tables = units, whole, tables
        self._voted = np.zeros(len(units), dtype=bool)
        self._voted[at[at >= 0]] = True
        self._all = 0, len(units)
        self.made: dict[object, Any] = {}

    def find(self, table: str, draw: Draw, cast: _Cast) -> Iterator[Found]:
        own = np.concatenate([each for each, _ in cast.values()])
        size = sum(stratum.size if stratum else math.inf for stratum in cast)
        is_whole = table in self._whole
        frame = self._all if is_whole else self._frame(draw, own, size)
        span, is_placed = frame or self._all, frame is not None
        own, is_checked = own[own >= 0] - span[0], None not in cast or not is_whole
        scopes = _scopes(self._part(span), draw, own, size, is_placed=is_placed)
        for cells in scopes:
            rules = self._rules(span, cells, draw, own)
            pool = self._pool(span, cells, draw.lots, *rules, draw.is_weighted)
            strata, is_short, is_reweighted = [], False, False
            for stratum, (each, weights) in cast.items():
                at = each - span[0]
                if not (here := (at >= 0) & pool.reach[np.maximum(at, 0)]).any():
                    continue
                chance = _chance(weights, stratum.size) if stratum and len(scopes) == 1 else None
                taken = Taken(at[here], weights[here], chance)
                if pool.weight is not None:
                    taken = replace(taken, scale=(taken.weights / pool.weight[taken.units]).min())
                    is_reweighted |= _is_reweighted(taken, pool, is_placed=is_placed)
                if chance and not is_placed:
                    is_short |= _is_short(weights, chance, last_lot(taken, pool))
                strata.append(taken)
            if is_placed and is_checked:
                strata = self._with_earlier_votes(draw, strata, pool)
            if is_placed and not draw.is_weighted and (None in cast or not _is_stratified(draw)):
                reached = np.count_nonzero(pool.reach)
                strata = [replace(x, chance=len(x.units) / reached) for x in strata]
            yield Found(
                draw.lots, pool, tuple(strata), is_placed, is_checked, is_short, is_reweighted
            )

    def _frame(self, draw: Draw, own: Ints, size: float) -> _Span | None:
        units = self._units
        if own.min() < 0 or math.isinf(size):
            return None
        # Its table was larger than its strata if it left out systems or equal answers.
        sizes = [int(size), _WIDER * int(size)]
        sizes += [len(units.responses.rows)] if units.cells > 1 or len(units.places) > 1 else []
        rows = units.responses.run_of_rows(draw.rows, units.places[0][own], sizes)
        return None if rows is None else tuple(np.searchsorted(units.places[0], rows).tolist())

    @_once
    def _part(self, span: _Span) -> Units:
        return self._units if span == self._all else self._units.part(slice(*span))

    @_once
    def _lots(self, span: _Span, lots: _Lots) -> Floats:
        seed, by_task = lots
        return self._part(span).lots(seed, by_task=by_task) / _LOTS

    def _rules(self, span: _Span, cells: _Cells, draw: Draw, own: Ints) -> tuple[bool, bool]:
        """Whether it took only the tasks of both systems, and whether it skipped equal answers."""
        units, is_of_tasks = self._part(span), draw.chosen == "by_difference"
        if (len(cells) if cells else units.cells) != 1 + is_of_tasks:
            return False, False
        skips = draw.skips_identical
        if skips:
            # The judge of the day may have told equal answers apart, and then none was skipped.
            _, skipped = self._population(span, cells, is_of_tasks, skips)
            taken = np.unique(units.task[own[skipped[own]]], return_counts=True)[1]
            skips = bool(taken.max(initial=0) <= is_of_tasks)
        reach, _ = self._population(span, cells, is_of_tasks, skips)
        return (is_of_tasks, skips) if reach[own].any() else (False, False)

    @_once
    def _population(
        self, span: _Span, cells: _Cells, shared: bool, skips: bool
    ) -> tuple[Bools, Bools]:
        """The units that it could take, and those that it left out as equal answers."""
        units = self._part(span)
        reach = np.ones(len(units), dtype=bool)
        if cells and len(cells) < units.cells:
            reach = np.isin(units.cell, cells)
        reach = units.shared(reach) if shared else reach
        skipped = units.identical(reach) if skips else np.zeros(len(units), dtype=bool)
        return reach & ~skipped, skipped

    @_once
    def _pool(
        self, span: _Span, cells: _Cells, lots: _Lots, shared: bool, skips: bool, weighted: bool
    ) -> Pool:
        units, (reach, skipped) = self._part(span), self._population(span, cells, shared, skips)
        pool = Pool(slice(*span), units, self._lots(span, lots), reach, skipped)
        if not weighted:
            return pool
        weight, lightest = units.weights(reach if lots[1] else None)
        # One of the tables that were drawn from had at least this much of what recurs in them.
        least = np.maximum(lightest, weight / self._tables)
        return replace(pool, weight=least, recurs=weight > _SAME * lightest)

    def _with_earlier_votes(self, draw: Draw, strata: list[Taken], pool: Pool) -> list[Taken]:
        """People leave a row blank that has a vote from another draw, which counts here too."""
        elsewhere = self._voted[pool.span] & pool.reach
        for one in strata:
            elsewhere[one.units] = False
        if not elsewhere.any():
            return strata
        kind = _kinds(pool.units, draw)
        fits = [np.isin(kind, kind[one.units]) for one in strata]
        elsewhere &= np.sum(fits, axis=0) == 1
        completed = []
        for one, fit in zip(strata, fits, strict=True):
            more = np.flatnonzero(elsewhere & fit)
            weights = np.ones(len(more)) if pool.weight is None else one.scale * pool.weight[more]
            came_up = pool.lot[more] / weights <= last_lot(one, pool)
            units = np.concatenate([one.units, more[came_up]])
            chance = one.chance and one.chance * len(units) / len(one.units)
            completed.append(
                Taken(units, np.append(one.weights, weights[came_up]), chance, one.scale)
            )
        return completed


def _scopes(units: Units, draw: Draw, own: Ints, size: float, *, is_placed: bool) -> list[_Cells]:
    """The systems that it was drawn from.

    Draws for different systems look alike if they are of one table and size. Then each system's
    votes are a draw of their own.
    """
    cells, apart = tuple(np.unique(units.cell[own]).tolist()), False
    if draw.chosen == "by_difference" or draw.skips_identical:
        apart = len(cells) > 1 + (draw.chosen == "by_difference")
    elif len(cells) > 1:
        if not is_placed or size > (rows := int(np.isin(units.cell, cells).sum())):
            return [None]  # Some systems may happen to have no vote.
        apart = size < rows and not _is_stratified(draw)
    return [(one,) for one in cells] if apart else [cells]


def _kinds(units: Units, draw: Draw) -> Ints:
    """Equal for the units of one stratum, as long as the judge's grades stand."""
    if not _is_stratified(draw):
        return np.zeros(len(units), np.intp)
    score = units.responses.mean_scores[units.places[0]]
    if draw.chosen == "by_uncertainty":
        return (score < 1).astype(np.intp)
    return group(mix(units.cell, np.unique(score.round(9), return_inverse=True)[1]))[0]


def last_lot(taken: Taken, pool: Pool) -> float:
    """Over its weight, which is the order in which they were drawn."""
    return float((pool.lot[taken.units] / taken.weights).max())


def _chance(weights: Floats, size: int) -> float:
    """The c for which the chances min(1, c x weight) of a stratum add up to its votes.

    Its weights add up to its size, and those that were sure to be drawn are among these.
    """
    falling = np.sort(weights)[::-1]
    rest = np.maximum(size - np.cumsum(falling) + falling, falling)
    return float((np.arange(len(falling), 0, -1) / rest).max())


def _is_reweighted(taken: Taken, pool: Pool, *, is_placed: bool) -> bool:
    """Unless its rows are all here, a few units may have had more rows than this table holds."""
    assert pool.weight is not None and pool.recurs is not None
    if is_placed and pool.units.responses.weights is None:
        return True
    once = ~pool.recurs[taken.units]
    ratios = (taken.weights / pool.weight[taken.units])[once]
    return bool(once.any() and np.quantile(ratios, 1 if is_placed else 0.5) > _SAME * ratios.min())


def _is_short(weights: Floats, chance: float, end: float) -> bool:
    """So many of the lowest lots end at about that share of the way."""
    votes = np.count_nonzero(chance * weights < 1)
    lots = votes * end / chance
    return bool(lots - votes > _CLEAR * math.sqrt(lots * max(1 - end, 0)) + 1)
