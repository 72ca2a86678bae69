"""The chance with which each vote was drawn, as one sample of the table at hand.

A lot depends only on a response's content and the seed, and a draw takes the lowest lots of each
of its strata. So draws with one seed, from tables that overlap in any way, together give each
response the largest of its chances. And a response without a vote whose lot is lower than those
that were taken shows that the draws missed some of this table: they are gaps. Draws with different
seeds are pooled by the chance of being in any, or as Hansen and Hurwitz do if chances are unequal.

A draw by weights takes the lowest of lot over weight (Ohlsson's sequential Poisson sampling). It
has the same lots as any other with its seed, and only goes further into those of heavy rows.

A draw whose rows are found in this table is checked to its own end. The others are checked
together, on the rest of the table and only as far as the shortest of them went.

Rows that only a much shorter draw reached, such as changed answers, are weighted to their number
(post-stratification). Until a few of them have a vote, no vote speaks for them.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from judgebias.model.votes import Vote
from judgebias.table.columns import Bools, Floats, Ints, constant, is_constant
from judgebias.table.pairing.keys import mix, occurrence
from judgebias.table.votes.draws import Found, Pool, draws_in, last_lot
from judgebias.table.votes.units import Units

_RAGGED_END = 10
"""So many votes past the first gap are set aside, as when several raters stop at once."""
_THIN = 0.5
"""Rows with less than this times the usual chance are a stratum of their own."""
_FEWEST_OF_A_STRATUM = 5  # Fewer votes cannot stand for it, so it may hold any grade.
_FEWEST_OF_A_SYSTEM = 10
"""With fewer votes, as in an arena of many systems, a stratum often has none by chance."""


@dataclass(frozen=True)
class Chances:
    """For each of the table's units."""

    stands_for: Floats
    """One over its chance; 0 without a vote that counts."""
    unreached: Floats
    """The chance that no draw could take it; 0 for the systems that have no vote."""
    skipped: Bools
    """Whether that is because both systems gave the same answer."""
    gaps: int
    thin: Floats
    """The chance that only a much shorter draw could take it, with too few votes on its system."""
    is_thin_in_all: bool
    """Whether the votes on such units are too few even with all systems together."""
    is_reweighted: bool
    """Whether some draw went by other weights than the table's."""
    is_unchecked: bool
    """Whether such a draw is needed, since no other reaches all its units."""


@dataclass(frozen=True)
class _Series:
    """Draws that share their lots. The arrays are of the table's units in `span`."""

    span: slice
    skipped: Bools
    chance: Floats
    """0 for a unit without a vote."""
    rate: Floats
    """The mean chance of its system's units; 0 for a unit out of reach."""
    unreached: Floats
    gaps: Bools
    placed_rate: Floats
    """`rate`, by the draws whose rows are found in this table."""
    left: Floats
    """The chance that none of the other draws could take it."""
    is_unchecked: bool

    @property
    def is_broken(self) -> bool:
        return self.is_unchecked or bool(self.gaps.any())


_HIGHEST = ("skipped", "chance", "rate", "gaps", "placed_rate")
_LOWEST = ("unreached", "left")


def _side_by_side(series: Sequence[_Series], span: slice) -> _Series:
    if len(series) == 1 and series[0].span == span:
        return series[0]
    merged = {}
    for name in (*_HIGHEST, *_LOWEST):
        start, pick = (np.ones, np.minimum) if name in _LOWEST else (np.zeros, np.maximum)
        merged[name] = start(span.stop - span.start, getattr(series[0], name).dtype)
        for one in series:
            part = merged[name][one.span.start - span.start : one.span.stop - span.start]
            pick(part, getattr(one, name), out=part)
    return _Series(span, **merged, is_unchecked=any(one.is_unchecked for one in series))


def chances(units: Units, votes: Sequence[Vote], at: Ints, whole: Collection[str]) -> Chances:
    """`at` is each vote's unit, or negative. `whole` are fingerprints of all the units."""
    draws, size = draws_in(units, votes, at, whole), len(units)
    by_lots: dict[tuple[int, bool], list[Found]] = defaultdict(list)
    for draw in draws:
        by_lots[draw.lots].append(draw)
    series = _needed([_together(each, size) for each in by_lots.values()], size)
    every = _side_by_side(series, slice(0, size))
    voted = np.flatnonzero(every.chance > 0)
    stands_for, thin, is_thin = np.zeros(size), constant(0, size, np.float64), False
    stands_for[voted] = _pooled(series, voted)
    if ((every.placed_rate > 0) & (every.placed_rate < _THIN * every.rate.max())).any():
        weight = units.weights()[0]
        scale, thin = _thin_stratum(stands_for, every, units.cell, weight)
        one_cell = constant(0, size, np.intp)
        is_thin = bool(thin.any() and _thin_stratum(stands_for, every, one_cell, weight)[1].any())
        stands_for[voted] *= scale
    unreached = every.unreached
    if units.cells > 1:
        unreached = unreached * np.isin(units.cell, units.cell[at[at >= 0]])
    return Chances(
        stands_for=stands_for,
        unreached=unreached,
        skipped=every.skipped & (every.rate == 0),
        gaps=int(np.count_nonzero(every.gaps)),
        thin=thin,
        is_thin_in_all=is_thin,
        is_reweighted=any(draw.is_reweighted for draw in draws),
        is_unchecked=every.is_unchecked,
    )


def _together(draws: Sequence[Found], size: int) -> _Series:
    series = _needed([_series([one]) for one in draws if one.is_placed], size)
    elsewhere = [one for one in draws if not one.is_placed]
    # Beside another draw, the gaps of such a one would go unseen.
    if series or not all(one.is_short for one in elsewhere):
        elsewhere = [one for one in elsewhere if not one.is_short]
    series += [_series(elsewhere, _reach(series, size))] if elsewhere else []
    span = slice(min(one.span.start for one in series), max(one.span.stop for one in series))
    return _side_by_side(series, span)


def _reach(series: Sequence[_Series], size: int) -> Bools:
    reach = np.zeros(size, dtype=bool)
    for one in series:
        reach[one.span] |= one.rate > 0
    return reach


def _needed(series: Sequence[_Series], size: int) -> list[_Series]:
    """Without the broken ones, where unbroken ones reach all that they do."""
    unbroken = [one for one in series if not one.is_broken]
    if len(unbroken) in (0, len(series)):
        return list(series)
    reach = _reach(unbroken, size)
    return [one for one in series if not one.is_broken or not reach[one.span][one.rate > 0].all()]


def _series(draws: Sequence[Found], checked: Bools | None = None, trims: bool = True) -> _Series:
    """They have one span. Other draws answer for the `checked` units."""
    pools = list(dict.fromkeys(draw.pool for draw in draws))
    lot, cell, size = pools[0].lot, pools[0].units.cell, len(pools[0].lot)
    strata = [(draw, one, last_lot(one, draw.pool)) for draw in draws for one in draw.strata]
    voted = np.unique(np.concatenate([one.units for _, one, _ in strata]))
    # Of each unit with a vote: its chance, that of a mean weight, and how far its draw had come.
    chance, usual, progress = *np.zeros((2, len(voted))), np.full(len(voted), np.inf)
    for _, one, end in strata:
        at, level = np.searchsorted(voted, one.units), one.chance or end
        chance[at] = np.maximum(chance[at], np.minimum(level * one.weights, 1))
        usual[at] = np.maximum(usual[at], min(level, 1))
        progress[at] = np.minimum(progress[at], lot[one.units] / one.weights / end)
    ends: dict[Pool, float] = {}
    for draw, one, end in strata:
        # A draw whose votes are all in longer ones adds no rows to theirs.
        own = (one.chance or end) * one.weights
        if draw.is_checked and (chance[np.searchsorted(voted, one.units)] <= own).any():
            ends[draw.pool] = min(ends.get(draw.pool, np.inf), end * one.scale)
    lowest_end = np.full(size, np.inf)
    for pool, end in ends.items():
        deep = end if pool.weight is None else end * pool.weight
        np.minimum(lowest_end, deep, out=lowest_end, where=pool.reach.all() or pool.reach)

    unchecked = np.ones(size, dtype=bool) if checked is None else ~checked
    passed = (lot < lowest_end) & (lowest_end < np.inf)
    blank = passed.copy()
    blank[voted] = False
    gaps = blank & unchecked
    if gaps.any() and trims:
        beyond = np.zeros(size, dtype=bool)
        beyond[voted] = progress > (lot[gaps] / lowest_end[gaps]).min()
        if np.count_nonzero(beyond) <= min(_RAGGED_END, len(voted) // 2):
            kept = [one.without(beyond, never_drawn=True) for one in draws]
            return _series([one for one in kept if one.strata], checked, trims=False)

    reach, is_placed = np.logical_or.reduce([pool.reach for pool in pools]), draws[0].is_placed
    votes, total = _sums(cell, voted), _sums(cell, voted, 1 / usual)
    overall = np.full(len(votes), votes.sum() / total.sum())
    rate = _of_units(np.divide(votes, total, out=overall, where=votes > 0), cell) * reach
    chances, left = np.zeros(size), constant(1, size, np.float64)
    chances[voted] = chance
    if not is_placed:
        left = np.where(passed | ~reach, 1.0, _share(blank, passed, cell))
        left[voted] = 0
    return _Series(
        span=pools[0].span,
        skipped=np.logical_or.reduce([pool.skipped for pool in pools]),
        chance=chances,
        rate=rate,
        unreached=np.where(reach & unchecked, _share(gaps, passed & unchecked, cell), 1.0),
        gaps=gaps,
        placed_rate=rate if is_placed else constant(0, size, np.float64),
        left=left,
        is_unchecked=any(x.is_reweighted and (x.pool.reach & unchecked).any() for x in draws),
    )


def _sums(cell: Ints, units: Ints | Bools, values: Floats | None = None) -> Floats:
    """For each cell, over these few units."""
    cells = 1 if is_constant(cell) else int(cell.max()) + 1
    return np.bincount(cell[units], values, cells).astype(np.float64)


def _of_units(of_cells: Floats, cell: Ints) -> Floats:
    """With one cell it is a single number, which spares a pass."""
    return of_cells if len(of_cells) == 1 else of_cells[cell]


def _share(part: Bools, among: Bools, cell: Ints) -> Floats:
    """For each unit, in its cell."""
    return _of_units(_sums(cell, part) / np.maximum(_sums(cell, among), 1), cell)


def _thin_stratum(
    stands_for: Floats, every: _Series, cell: Ints, weight: Floats
) -> tuple[Floats, Floats]:
    """A factor for each vote, and each unit's chance of lying in a stratum with too few votes."""
    voted = np.flatnonzero(stands_for > 0)
    votes, own = _sums(cell, voted), cell[voted]
    # The chance that `placed_rate` is a unit's own, and that no longer draw could take it.
    placed = np.where(every.rate > every.placed_rate, every.left, 1.0)
    placed *= (every.placed_rate > 0) & (_of_units(votes, cell) >= _FEWEST_OF_A_SYSTEM)

    usual = _sums(cell, voted, every.rate[voted]) / np.maximum(votes, 1)
    thin = placed * (every.placed_rate < _THIN * _of_units(usual, cell))
    theirs = thin[voted] > 0
    theirs &= _sums(cell, voted[theirs])[own] >= _FEWEST_OF_A_STRATUM
    total = np.bincount(cell, thin * weight)
    counted = _sums(cell, voted, stands_for[voted] * weight[voted] * theirs)
    scale = np.divide(total[own], counted[own], out=np.ones(len(voted)), where=theirs)

    rate = np.where(placed[voted] > 0, every.placed_rate[voted], every.rate[voted])
    rising = np.argsort(rate)
    enough = rising[occurrence(mix(own[rising])) == _FEWEST_OF_A_STRATUM - 1]
    lowest = _sums(cell, voted[enough], rate[enough])
    return scale, placed * (every.placed_rate < _THIN * _of_units(lowest, cell))


def _pooled(series: Sequence[_Series], voted: Ints) -> Floats:
    """For each of the `voted` units, one over its chance."""
    chance, rate = np.zeros((2, len(series), len(voted)))
    for number, one in enumerate(series):
        inside = (voted >= one.span.start) & (voted < one.span.stop)
        at = voted[inside] - one.span.start
        chance[number, inside], rate[number, inside] = one.chance[at], one.rate[at]
    if np.allclose(rate[chance > 0], chance[chance > 0], atol=0):
        return np.asarray(1 / (1 - np.prod(1 - rate, axis=0)))
    shares = np.divide(rate, chance, out=np.zeros_like(rate), where=chance > 0)
    return np.asarray(shares.sum(axis=0) / rate.sum(axis=0))
