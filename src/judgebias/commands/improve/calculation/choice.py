"""Which candidates to drop, and which to put to the proof.

Nothing here needs to hold a level: a wrong choice costs a gain, and cannot make a false one.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from judgebias.evidence import Graded
from judgebias.evidence.gain import lead, ranking_figure, with_failures_as_errors
from judgebias.stats.clustered import Interval
from judgebias.stats.mover import standard_errors

_LEVEL = 0.95
_AS_GOOD = 0.5
"""Standard errors behind the best. A wider margin would give real gains away to save a call."""


@dataclass(frozen=True)
class Standing:
    graded: Graded
    calls: float

    @cached_property
    def strict(self) -> Graded:
        return with_failures_as_errors(self.graded)

    @cached_property
    def figure(self) -> float:
        found = ranking_figure(self.strict, _LEVEL)
        return round(found.estimate, 9) if found else 0.0

    def ahead_of(self, other: Standing, confidence: float = _LEVEL) -> Interval | None:
        return lead(self.strict, other.strict, confidence)


def clear_losers(standings: Sequence[Standing]) -> list[bool]:
    best = max(standings, key=lambda one: one.figure)
    return [bool((gap := best.ahead_of(one)) and gap.low > 0) for one in standings]


def preferred(standings: Sequence[Standing]) -> int:
    """The cheapest of those that are as good as the best; then the best, then the first."""
    best = max(standings, key=lambda one: one.figure)

    def is_as_good(one: Standing) -> bool:
        if one.figure == best.figure:
            return True
        gap = best.ahead_of(one)
        return gap is not None and standard_errors(gap) < _AS_GOOD

    equals = [at for at, one in enumerate(standings) if is_as_good(one)]
    return min(equals, key=lambda at: (round(standings[at].calls), -standings[at].figure))
