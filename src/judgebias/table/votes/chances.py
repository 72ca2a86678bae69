"""The chance with which each vote was drawn, as one sample of the table at hand.

A lot depends only on a response's content and the seed, and a draw takes the lowest lots of each
of its strata. So draws with one seed, from tables that overlap in any way, together give each
response the largest of its chances. And a response without a vote whose lot is lower than those
that were taken shows that the draws missed some of this table: they are gaps. Draws with different
seeds are pooled by the chance of being in any, or as Hansen and Hurwitz do if chances are unequal.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from judgebias.model.votes import Draw, Stratum, Vote
from judgebias.table.columns import Bools, Floats, Ints
from judgebias.table.votes.units import Units

_RAGGED_END = 10
"""So many votes past the first gap are set aside, as when several raters stop at once."""
_LOTS = 2.0**64


@dataclass(frozen=True)
class Chances:
    """For each of the table's units."""

    stands_for: Floats
    """One over its chance; 0 without a vote that counts."""
    unreached: Floats
    """The chance that no draw could take it."""
    skipped: Bools
    """Whether that is because both systems gave the same answer."""
    gaps: int


@dataclass(frozen=True)
class _Taken:
    """One stratum of one draw."""

    draw: Draw
    frame: Bools | None
    """The units that it was drawn from; None if this table does not show which those are."""
    scope: Bools
    """Those of the systems that it was drawn from."""
    units: Ints
    chance: float | None
    """None where an earlier format did not record it."""
    is_checked: bool


@dataclass(frozen=True)
class _Series:
    """The draws that share their lots and their frame."""

    lots: tuple[int, bool]
    reach: Bools
    skipped: Bools
    chance: Floats
    """0 for a unit without a vote."""
    gaps: Bools
    passed: Bools
    """The units whose lots were low enough for every stratum."""


def chances(units: Units, votes: Sequence[Vote], at: Ints, whole: Collection[str]) -> Chances:
    """`at` is each vote's unit, or negative. `whole` are fingerprints of all the units."""
    taken = _strata(units, votes, at, whole)
    known = all(one.frame is not None for one in taken)
    grouped: dict[object, list[_Taken]] = defaultdict(list)
    for stratum in taken:
        frame = id(stratum.frame) if known else None
        grouped[stratum.draw.lots, stratum.draw.skips_identical, frame].append(stratum)
    series = [_series(units, each, known) for each in grouped.values()]
    unbroken = np.logical_or.reduce([one.reach & ~one.gaps.any() for one in series])
    series = [one for one in series if not one.gaps.any() or not unbroken[one.reach].all()]

    unreached = np.ones(len(units))
    for one in series:
        gaps, passed = (np.bincount(units.cell, marked) for marked in (one.gaps, one.passed))
        missed = (gaps / np.maximum(passed, 1))[units.cell]
        unreached = np.where(one.reach, np.minimum(unreached, missed), unreached)
    in_scope = np.logical_or.reduce([one.scope for one in taken])
    skipped = np.logical_or.reduce([one.skipped for one in series]) & (unreached == 1)
    in_all = sum(int(one.gaps.sum()) for one in series)
    return Chances(_pooled(series, units.cell), unreached * in_scope, skipped, in_all)


def _strata(units: Units, votes: Sequence[Vote], at: Ints, whole: Collection[str]) -> list[_Taken]:
    draws: dict[tuple[str, Draw], dict[tuple[str, ...], tuple[Stratum | None, int]]] = {}
    for vote, unit in zip(votes, at.tolist(), strict=True):
        cast = draws.setdefault((vote.table, replace(vote.draw, budget=None)), {})
        cast[tuple(sorted(vote.keys))] = vote.stratum, unit
    everything, frames, taken = np.ones(len(units), dtype=bool), dict[str, Bools | None](), []
    for (table, draw), cast in draws.items():
        if table not in frames:
            frames[table] = everything if table in whole else _frame(units, draw)
        found: dict[Stratum | None, list[int]] = defaultdict(list)
        for stratum, unit in cast.values():
            found[stratum] += [unit] if unit >= 0 else []
        counts = Counter(stratum for stratum, _ in cast.values())
        cells = np.unique(units.cell[[unit for each in found.values() for unit in each]])
        # A draw is from every system, from one, or from two for their difference.
        is_of_all = len(cells) > 1 and draw.chosen != "by_difference"
        scope = everything if is_of_all else np.isin(units.cell, cells)
        for stratum, each in found.items():
            chance = counts[stratum] / stratum.size if stratum else None
            if stratum is None and table in whole:
                chance = counts[stratum] / max(int(scope.sum()), 1)
            is_checked = stratum is not None or table not in whole
            if each:
                taken.append(_Taken(draw, frames[table], scope, np.array(each), chance, is_checked))
    return taken


def _frame(units: Units, draw: Draw) -> Bools | None:
    rows = units.responses.run_of_rows(draw.rows)
    return None if rows is None else rows[units.places[0] % len(rows)]


def _series(units: Units, taken: Sequence[_Taken], known: bool, trims: bool = True) -> _Series:
    draw, frame = taken[0].draw, taken[0].frame
    seed, by_task = draw.lots
    lot = units.lots(seed, by_task=by_task) / _LOTS
    chance, progress = np.zeros(len(units)), np.full(len(units), np.inf)
    lowest_end = np.full(len(units), np.inf)
    scope = np.logical_or.reduce([one.scope for one in taken])
    for one in taken:
        end = float(lot[one.units].max())
        chance[one.units] = np.maximum(chance[one.units], one.chance or end)
        progress[one.units] = np.minimum(progress[one.units], lot[one.units] / end)
        if one.is_checked:
            np.minimum(lowest_end, end, out=lowest_end, where=one.scope)

    skipped = np.zeros(len(units), dtype=bool)
    reach = scope & frame if known and frame is not None else scope
    if len(np.unique(units.cell[scope])) == 1 + by_task:
        reach = reach & units.shared(scope) if by_task else reach
        if draw.skips_identical:
            skipped = reach & units.identical(scope) & (chance == 0)
    reach = (reach & ~skipped) | (chance > 0)
    passed = reach & (lot < lowest_end) & np.isfinite(lowest_end)
    gaps = passed & (chance == 0)
    if gaps.any() and trims:
        beyond = (chance > 0) & (progress > (lot / lowest_end)[gaps].min())
        if beyond.sum() <= min(_RAGGED_END, np.count_nonzero(chance) // 2):
            kept = (_without(one, beyond) for one in taken)
            return _series(units, [one for one in kept if len(one.units)], known, trims=False)
    return _Series(draw.lots, reach, skipped, chance, gaps, passed)


def _without(taken: _Taken, dropped: Bools) -> _Taken:
    kept = taken.units[~dropped[taken.units]]
    chance = taken.chance and taken.chance * len(kept) / len(taken.units)
    return replace(taken, units=kept, chance=chance)


def _pooled(series: Sequence[_Series], cell: Ints) -> Floats:
    voted = np.flatnonzero(sum(one.chance for one in series))
    cell, size, stands_for = cell[voted], int(cell.max()) + 1, np.zeros(len(cell))
    weights, rates = [], []
    for one in series:
        chance = one.chance[voted]
        weight = np.divide(1, chance, out=np.zeros(len(voted)), where=chance > 0)
        votes, total = (np.bincount(cell, values, size) for values in (chance > 0, weight))
        rate = np.divide(
            votes, total, out=np.full(size, votes.sum() / total.sum()), where=votes > 0
        )
        weights.append(weight)
        rates.append(rate[cell] * one.reach[voted])
    weight, rate = np.array(weights), np.array(rates)
    if np.allclose((weight * rate)[weight > 0], 1):
        by_lots = [
            rate[[one.lots == shared for one in series]].max(axis=0)
            for shared in {one.lots for one in series}
        ]
        stands_for[voted] = 1 / (1 - np.prod(1 - np.array(by_lots), axis=0))
    else:
        stands_for[voted] = (weight * rate).sum(axis=0) / rate.sum(axis=0)
    return stands_for
