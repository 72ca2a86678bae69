"""The draws that saved votes came from, and which of a table's units each could take.

A vote records its table, its draw and its stratum's size. The systems that were drawn from follow
from those that have votes, and from that size.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from judgebias.model.votes import Draw, Stratum, Vote
from judgebias.table.columns import Bools, Floats, Ints
from judgebias.table.pairing.keys import group, mix
from judgebias.table.votes.units import Units

_LOTS = 2.0**64
_CLEAR = 3.5  # Standard errors.

_Cast = Mapping[Stratum | None, Ints]
"""The unit of each response or pair with a vote, by stratum; negative if the table lacks it."""


@dataclass(frozen=True)
class Taken:
    """One stratum of one draw."""

    units: Ints
    chance: float | None
    """None where that is not known, and only the highest of the lots can stand in for it."""


@dataclass(frozen=True)
class Found:
    """One draw, on the units of this table."""

    lots: tuple[int, bool]
    lot: Floats
    """Each unit's, from 0 to 1."""
    strata: tuple[Taken, ...]
    reach: Bools
    """The units that it was drawn from or, unless it `is_placed`, may have been."""
    skipped: Bools
    """Those that it left out because both systems gave the same answer."""
    is_placed: bool
    """Whether this table shows which rows it was drawn from."""
    is_checked: bool
    """False for an earlier format's votes on this very table, which are taken as they are."""
    is_short: bool
    """Whether it has clearly fewer votes than there were lots as low as theirs."""

    def stopped_before(self, later: Bools) -> Found:
        strata = []
        for one in self.strata:
            if len(kept := one.units[~later[one.units]]):
                strata.append(Taken(kept, one.chance and one.chance * len(kept) / len(one.units)))
        return replace(self, strata=tuple(strata))


def draws_in(units: Units, votes: Sequence[Vote], at: Ints, whole: Collection[str]) -> list[Found]:
    """`at` is each vote's unit, or negative. `whole` are fingerprints of all the units."""
    cast: dict[tuple[str, Draw, Stratum | None], dict[Stratum | None, dict[object, int]]] = {}
    for vote, unit in zip(votes, at.tolist(), strict=True):
        # A draw with equal chances has one stratum, so another one is of other systems.
        apart = None if _is_stratified(vote.draw) else vote.stratum
        key = vote.table, replace(vote.draw, budget=None), apart
        cast.setdefault(key, defaultdict(dict))[vote.stratum][frozenset(vote.keys)] = unit

    table = _Table(units, at, whole)
    found: list[Found] = []
    for (name, draw, _), strata in cast.items():
        if any(max(each.values()) >= 0 for each in strata.values()):
            found += table.find(name, draw, {s: np.array([*x.values()]) for s, x in strata.items()})
    found = [_beside_others(one, found, units) for one in found]
    return [one for one in found if one.strata]


def _beside_others(draw: Found, draws: Sequence[Found], units: Units) -> Found:
    """A draw for a difference whose other system is gone skipped tasks that no longer show.

    So it cannot speak for those that the other draws skipped.
    """
    _, by_task = draw.lots
    if draw.is_placed or not by_task or np.ptp(units.cell[draw.reach]):
        return draw
    skipped = np.logical_or.reduce([one.skipped for one in draws if one.lots == draw.lots])
    strata = (replace(one, units=one.units[~skipped[one.units]]) for one in draw.strata)
    kept = tuple(one for one in strata if len(one.units))
    return replace(draw, strata=kept, reach=draw.reach & ~skipped)


def _is_stratified(draw: Draw) -> bool:
    return draw.chosen in ("by_verdict", "by_uncertainty")


class _Table:
    def __init__(self, units: Units, at: Ints, whole: Collection[str]) -> None:
        self._units, self._whole = units, whole
        self._everything = np.ones(len(units), dtype=bool)
        self._voted = np.bincount(at[at >= 0], minlength=len(units)) > 0
        self._lots: dict[tuple[int, bool], Floats] = {}

    def find(self, table: str, draw: Draw, cast: _Cast) -> Iterator[Found]:
        units = self._units
        frame = self._everything if table in self._whole else self._frame(draw)
        if draw.lots not in self._lots:
            seed, by_task = draw.lots
            self._lots[draw.lots] = units.lots(seed, by_task=by_task) / _LOTS
        lot, is_checked = self._lots[draw.lots], None not in cast or table not in self._whole
        own = np.concatenate([each[each >= 0] for each in cast.values()])
        if frame is not None and not frame[own].all():
            frame = None
        scopes = self._scopes(draw, cast, own, frame)
        for scope in scopes:
            reach, skipped = self._population(draw, scope if frame is None else scope & frame, own)
            strata, is_short = [], False
            for stratum, each in cast.items():
                here = each[(each >= 0) & reach[each]]
                if not len(here):
                    continue
                chance = len(each) / stratum.size if stratum and len(scopes) == 1 else None
                if stratum and chance and frame is None:
                    is_short |= _is_short(len(each), stratum.size, float(lot[here].max()))
                strata.append(Taken(here, chance))
            if frame is not None and is_checked:
                strata = self._with_earlier_votes(draw, strata, reach)
            if frame is not None and (None in cast or not _is_stratified(draw)):
                strata = [Taken(x.units, len(x.units) / reach.sum()) for x in strata]
            is_placed = frame is not None
            yield Found(
                draw.lots, lot, tuple(strata), reach, skipped, is_placed, is_checked, is_short
            )

    def _frame(self, draw: Draw) -> Bools | None:
        rows = self._units.responses.run_of_rows(draw.rows)
        return None if rows is None else rows[self._units.places[0] % len(rows)]

    def _scopes(self, draw: Draw, cast: _Cast, own: Ints, frame: Bools | None) -> list[Bools]:
        """The units of the systems that it was drawn from.

        Draws for different systems look alike if they are of one table and size. Then each
        system's votes are a draw of their own.
        """
        cell = self._units.cell
        cells = np.unique(cell[own])
        voted, apart = np.isin(cell, cells), False
        if draw.chosen == "by_difference" or draw.skips_identical:
            apart = len(cells) > 1 + (draw.chosen == "by_difference")
        elif len(cells) > 1:
            size = sum(stratum.size if stratum else math.inf for stratum in cast)
            if frame is None or size > (rows := int((voted & frame).sum())):
                return [self._everything]  # Some systems may happen to have no vote.
            apart = size < rows and not _is_stratified(draw)
        return [cell == one for one in cells] if apart else [voted]

    def _population(self, draw: Draw, among: Bools, own: Ints) -> tuple[Bools, Bools]:
        """Those of these units that it could take, and those that it left out as equal answers."""
        units, is_of_tasks = self._units, draw.chosen == "by_difference"
        none = np.zeros(len(units), dtype=bool)
        if len(np.unique(units.cell[among])) != 1 + is_of_tasks:
            return among, none
        reach = units.shared(among) if is_of_tasks else among
        skipped = units.identical(reach) if draw.skips_identical else none
        # The judge of the day may have told equal answers apart, and then none was skipped.
        taken = np.unique(units.task[own[skipped[own]]], return_counts=True)[1]
        if taken.max(initial=0) > is_of_tasks:
            skipped = none
        reach = reach & ~skipped
        return (reach, skipped) if reach[own].any() else (among, none)

    def _with_earlier_votes(self, draw: Draw, strata: list[Taken], reach: Bools) -> list[Taken]:
        """People leave a row blank that has a vote from another draw, which counts here too."""
        lot, elsewhere = self._lots[draw.lots], self._voted & reach
        for one in strata:
            elsewhere[one.units] = False
        if not elsewhere.any():
            return strata
        kind = self._kinds(draw)
        fits = [np.isin(kind, kind[one.units]) for one in strata]
        elsewhere &= np.sum(fits, axis=0) == 1
        completed = []
        for one, fit in zip(strata, fits, strict=True):
            more = np.flatnonzero(elsewhere & fit & (lot <= lot[one.units].max()))
            chance = one.chance and one.chance * (1 + len(more) / len(one.units))
            completed.append(Taken(np.concatenate([one.units, more]), chance))
        return completed

    def _kinds(self, draw: Draw) -> Ints:
        """Equal for the units of one stratum, as long as the judge's grades stand."""
        units = self._units
        if not _is_stratified(draw):
            return np.zeros(len(units), np.intp)
        score = units.responses.mean_scores()[units.places[0]]
        if draw.chosen == "by_uncertainty":
            return (score < 1).astype(np.intp)
        return group(mix(units.cell, np.unique(score.round(9), return_inverse=True)[1]))[0]


def _is_short(votes: int, size: int, end: float) -> bool:
    """So many of the lowest lots end at about that share of the way."""
    return size * end - votes > _CLEAR * math.sqrt(size * end * (1 - end)) + 1
