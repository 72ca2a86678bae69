"""The chance with which each vote was drawn, as one sample of the table at hand.

A lot depends only on a response's content and the seed, and a draw takes the lowest lots of each
of its strata. So draws with one seed, from tables that overlap in any way, together give each
response the largest of its chances. And a response without a vote whose lot is lower than those
that were taken shows that the draws missed some of this table: they are gaps. Draws with different
seeds are pooled by the chance of being in any, or as Hansen and Hurwitz do if chances are unequal.

A draw whose rows are found in this table is checked to its own end. The others are checked
together, on the rest of the table and only as far as the shortest of them went.

Rows that only a much shorter draw reached, such as changed answers, are weighted to their number
(post-stratification). Until a few of them have a vote, no vote speaks for them.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from judgebias.model.votes import Vote
from judgebias.table.columns import Bools, Floats, Ints
from judgebias.table.pairing.keys import mix, occurrence
from judgebias.table.votes.draws import Found, draws_in
from judgebias.table.votes.units import Units

_RAGGED_END = 10
"""So many votes past the first gap are set aside, as when several raters stop at once."""
_THIN = 0.5
"""Rows with less than this times the usual chance are a stratum of their own."""
_FEWEST_OF_A_STRATUM = 5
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


@dataclass(frozen=True)
class _Series:
    """Draws that share their lots."""

    lots: tuple[int, bool]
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

    def beside(self, other: _Series) -> _Series:
        return _Series(
            self.lots,
            self.skipped | other.skipped,
            np.maximum(self.chance, other.chance),
            np.maximum(self.rate, other.rate),
            np.minimum(self.unreached, other.unreached),
            self.gaps | other.gaps,
            np.maximum(self.placed_rate, other.placed_rate),
            np.minimum(self.left, other.left),
        )


def chances(units: Units, votes: Sequence[Vote], at: Ints, whole: Collection[str]) -> Chances:
    """`at` is each vote's unit, or negative. `whole` are fingerprints of all the units."""
    by_lots: dict[tuple[int, bool], list[Found]] = defaultdict(list)
    for draw in draws_in(units, votes, at, whole):
        by_lots[draw.lots].append(draw)
    series = _needed([_together(units, draws) for draws in by_lots.values()])
    every = reduce(_Series.beside, series)
    has_votes = np.isin(units.cell, units.cell[at[at >= 0]])
    skipped = every.skipped & (every.rate == 0)
    pooled, gaps = _pooled(series), int(every.gaps.sum())
    stands_for, thin = _with_thin_stratum(pooled, every, units.cell)
    is_thin = thin.any() and _with_thin_stratum(pooled, every, 0 * units.cell)[1].any()
    return Chances(stands_for, every.unreached * has_votes, skipped, gaps, thin, bool(is_thin))


def _together(units: Units, draws: Sequence[Found]) -> _Series:
    checked = np.zeros(len(units), dtype=bool)
    series = _needed([_series(units, [one], checked) for one in draws if one.is_placed])
    for one in series:
        checked |= one.rate > 0
    elsewhere = [one for one in draws if not one.is_placed]
    # Beside another draw, the gaps of such a one would go unseen.
    if series or not all(one.is_short for one in elsewhere):
        elsewhere = [one for one in elsewhere if not one.is_short]
    series += [_series(units, elsewhere, checked)] if elsewhere else []
    return reduce(_Series.beside, series)


def _needed(series: Sequence[_Series]) -> list[_Series]:
    """Without those that have gaps, where unbroken ones reach all that they do."""
    unbroken = [one.rate > 0 for one in series if not one.gaps.any()]
    if not unbroken:
        return list(series)
    reach = np.logical_or.reduce(unbroken)
    return [one for one in series if not one.gaps.any() or not reach[one.rate > 0].all()]


def _series(units: Units, draws: Sequence[Found], checked: Bools, trims: bool = True) -> _Series:
    """Other draws answer for the `checked` units."""
    lot, cell, chance = draws[0].lot, units.cell, np.zeros(len(units))
    progress, lowest_end = np.full((2, len(units)), np.inf)
    strata = [(draw, one, float(lot[one.units].max())) for draw in draws for one in draw.strata]
    for _, one, end in strata:
        chance[one.units] = np.maximum(chance[one.units], one.chance or end)
        progress[one.units] = np.minimum(progress[one.units], lot[one.units] / end)
    for draw, one, end in strata:
        # A draw whose votes are all in longer ones adds no rows to theirs.
        if draw.is_checked and chance[one.units].min() <= (one.chance or end):
            np.minimum(lowest_end, end, out=lowest_end, where=draw.reach)

    voted, reach = chance > 0, np.logical_or.reduce([one.reach for one in draws])
    passed = (lot < lowest_end) & np.isfinite(lowest_end)
    gaps = passed & ~voted & ~checked
    if gaps.any() and trims:
        beyond = voted & (progress > (lot / lowest_end)[gaps].min())
        if beyond.sum() <= min(_RAGGED_END, voted.sum() // 2):
            kept = [one.stopped_before(beyond) for one in draws]
            return _series(units, [one for one in kept if one.strata], checked, trims=False)

    votes = np.bincount(cell, voted)
    total = np.bincount(cell[voted], 1 / chance[voted], len(votes))
    overall = np.full(len(votes), votes.sum() / total.sum())
    rate = np.divide(votes, total, out=overall, where=votes > 0)[cell] * reach
    left = np.where(passed | ~reach, 1, _share(passed & ~voted, passed, cell)) * ~voted
    is_placed = draws[0].is_placed
    return _Series(
        lots=draws[0].lots,
        skipped=np.logical_or.reduce([one.skipped for one in draws]),
        chance=chance,
        rate=rate,
        unreached=np.where(reach & ~checked, _share(gaps, passed & ~checked, cell), 1),
        gaps=gaps,
        placed_rate=rate * is_placed,
        left=np.maximum(left, is_placed),
    )


def _share(part: Bools, among: Bools, cell: Ints) -> Floats:
    """For each unit, in its cell."""
    shares: Floats = np.bincount(cell, part) / np.maximum(np.bincount(cell, among), 1)
    return shares[cell]


def _with_thin_stratum(stands_for: Floats, every: _Series, cell: Ints) -> tuple[Floats, Floats]:
    """The weights, and each unit's chance of lying in a stratum that has too few votes."""
    voted = stands_for > 0
    votes = np.bincount(cell, voted)
    # The chance that `placed_rate` is a unit's own, and that no longer draw could take it.
    placed = np.where(every.rate > every.placed_rate, every.left, 1.0)
    placed *= (every.placed_rate > 0) & (votes >= _FEWEST_OF_A_SYSTEM)[cell]

    usual = np.bincount(cell, every.rate * voted) / np.maximum(votes, 1)
    thin = placed * (every.placed_rate < _THIN * usual[cell])
    theirs = voted & (thin > 0)
    theirs &= (np.bincount(cell, theirs) >= _FEWEST_OF_A_STRATUM)[cell]
    scale = np.bincount(cell, thin) / np.maximum(np.bincount(cell, stands_for * theirs), 1)

    rate = np.where(placed > 0, every.placed_rate, every.rate)
    rising = np.flatnonzero(voted)[np.argsort(rate[voted])]
    enough = rising[occurrence(mix(cell[rising])) == _FEWEST_OF_A_STRATUM - 1]
    lowest = np.bincount(cell[enough], rate[enough], len(votes))
    too_thin = placed * (every.placed_rate < _THIN * lowest[cell])
    return np.where(theirs, stands_for * scale[cell], stands_for), too_thin


def _pooled(series: Sequence[_Series]) -> Floats:
    stands_for = np.zeros(len(series[0].chance))
    voted = np.flatnonzero(sum(one.chance for one in series))
    chance = np.array([one.chance[voted] for one in series])
    rate = np.array([one.rate[voted] for one in series])
    if np.allclose(rate[chance > 0], chance[chance > 0], atol=0):
        stands_for[voted] = 1 / (1 - np.prod(1 - rate, axis=0))
    else:
        shares = np.divide(rate, chance, out=np.zeros_like(rate), where=chance > 0)
        stands_for[voted] = shares.sum(axis=0) / rate.sum(axis=0)
    return stands_for
