"""Which candidates to drop, and which to put to the proof.

Nothing here needs to hold a level: a wrong choice costs a gain, and cannot make a false one.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from judgebias.evidence import Graded, against
from judgebias.evidence.gain import lead, ranking_figure, with_failures_as_errors
from judgebias.evidence.rates import share
from judgebias.stats.clustered import Interval
from judgebias.stats.mover import standard_errors
from judgebias.table.columns import Floats

_LEVEL = 0.95
_CLEARLY = 0.99
"""Stricter than usual, since the best of many is ahead partly by luck."""
_AS_GOOD = 0.5
"""Standard errors behind the best. A wider margin would give real gains away to save a call."""


@dataclass(frozen=True)
class Standing:
    graded: Graded
    calls: float
    slots: Floats | None = None
    """For pairs, the winner in each order: 1 for the first slot, -1 for the second, or 0."""

    @cached_property
    def strict(self) -> Graded:
        return with_failures_as_errors(self.graded)

    @cached_property
    def figure(self) -> float:
        found = ranking_figure(self.strict, _LEVEL)
        return round(found.estimate, 9) if found else 0.0

    @cached_property
    def first_slot(self) -> float | None:
        """Its share of the wins, if the judge is shown to favour a slot."""
        if self.slots is None:
            return None
        first, decisive = ((self.slots > 0).sum(axis=1), (np.abs(self.slots) > 0).sum(axis=1))
        found = share(1.0 * first, 1.0 * decisive, self.graded.cluster, _LEVEL)
        return found.estimate if against(found.ci, 0.5, 0.5) == "worse" else None

    def ahead_of(self, other: Standing, confidence: float = _LEVEL) -> Interval | None:
        return lead(self.strict, other.strict, confidence)


def clear_losers(standings: Sequence[Standing]) -> list[bool]:
    best = max(standings, key=lambda one: one.figure)
    return [bool((gap := best.ahead_of(one, _CLEARLY)) and gap.low > 0) for one in standings]


def preferred(standings: Sequence[Standing]) -> int:
    """The cheapest of those that are as good as the best; then the best, then the first."""
    best = max(standings, key=lambda one: one.figure)

    def is_as_good(one: Standing) -> bool:
        if one.figure == best.figure:
            return True
        if one.first_slot is not None and best.first_slot is None:
            return False  # A bias that is shown is a reason to believe even a small gap.
        gap = best.ahead_of(one)
        return gap is not None and standard_errors(gap) < _AS_GOOD

    equals = [at for at, one in enumerate(standings) if is_as_good(one)]
    return min(equals, key=lambda at: (round(standings[at].calls), -standings[at].figure))
