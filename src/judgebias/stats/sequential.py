"""Gives the level at which an ordinary interval stays valid however often it is looked at.

Without an end in sight, that is Robbins's normal mixture. With a known budget of labels it is one
critical value for all looks (Pocock's boundary), which is narrower. Both are as good as the
estimate is normal, and depend on the count alone: not on when the earlier looks were taken.
"""

from __future__ import annotations

import math
from dataclasses import replace
from functools import cache

import numpy as np
from scipy import special

from judgebias.stats.clustered import Bounds, Interval, hull

FIRST_LOOK = 30
"""A budget's boundary holds from so many labels on."""

_TUNING = 10  # Clusters. The normal mixture is tightest at about eight times as many.
_FURTHEST = 8.0  # Standard errors. Past this a level rounds to 1.
_KEPT_BACK = 0.1  # Of the chance of an error, for looks before a budget's first and past its end.
_SHORTEST = 100  # For a smaller budget the formula gives too narrow a boundary.
_EQUAL_LOOKS = 10
_OVERSHOOT = 0.583  # By which a walk in whole steps passes a boundary, in steps (Siegmund).


def sequential_confidence(confidence: float, count: float, budget: int | None = None) -> float:
    """The level of an interval on `count` clusters, at which `confidence` holds at all looks."""
    chance = 1 - confidence
    if budget is None or budget < FIRST_LOOK:
        critical = _mixture(chance, count)
    elif FIRST_LOOK <= count <= budget:
        critical = _constant((1 - _KEPT_BACK) * chance, max(budget, _SHORTEST))
    else:
        critical = _mixture(_KEPT_BACK * chance, count)
    return float(1 - 2 * special.ndtr(-min(critical, _FURTHEST)))


def about_a_size_confidence(confidence: float, count: float, usual: float | None) -> float:
    """The same where the count is expected to end near `usual`; None if it has reached its end.

    The boundary is O'Brien and Fleming's up to that size, and its mirror image in time beyond it.
    A Brownian path crosses either with twice the chance of one look, and both hold that look.
    """
    chance = 1 - confidence
    critical = -float(special.ndtri((1 - _KEPT_BACK) * chance / (2 if usual is None else 6)))
    if usual is not None:
        critical *= math.sqrt(max(count / usual, usual / count))
    critical = min(critical, _mixture(_KEPT_BACK * chance, count), _FURTHEST)
    return float(1 - 2 * special.ndtr(-critical))


def share_of_look(number: int) -> float:
    """Of one chance of an error, for each of endless tests: equal at first, and then ever less."""
    whole = _EQUAL_LOOKS + _EQUAL_LOOKS**2 * special.zeta(2, _EQUAL_LOOKS + 1)
    return float(min(_EQUAL_LOOKS / max(number, 1), 1.0) ** 2 / whole)


def by_likelihood(interval: Interval, bounds: Bounds, *, may_narrow: bool) -> Interval:
    """With each end moved to where the likelihood ratio says what Wilson's score says at it.

    Over many looks the score takes a few early failures of a near-perfect system for too much.
    """
    start, span = bounds[0], bounds[1] - bounds[0]
    seen = (interval.estimate - start) / span

    def moved(end: float, limit: float) -> float:
        end = (end - start) / span
        if not 1e-12 < end < 1 - 1e-12:
            return start + span * end
        wanted, inside, outside = (seen - end) ** 2 / (2 * end * (1 - end)), seen, limit
        while abs(outside - inside) > 1e-9:
            middle = (inside + outside) / 2
            distance = special.rel_entr([seen, 1 - seen], [middle, 1 - middle]).sum()
            inside, outside = (middle, outside) if distance < wanted else (inside, middle)
        return start + span * outside

    ends = moved(interval.low, 0.0), moved(interval.high, 1.0)
    low, high = ends if may_narrow else hull(ends, interval.ends)
    return replace(interval, low=low, high=high)


def _mixture(chance: float, count: float) -> float:
    return math.sqrt((1 + _TUNING / count) * math.log((1 + count / _TUNING) / chance**2))


@cache
def _constant(chance: float, budget: int) -> float:
    """The value that a normal statistic ever passes with this chance, if looked at every step."""
    critical = np.linspace(0.5, _FURTHEST, 1501)
    counts = np.geomspace(FIRST_LOOK, budget, 50)
    caught = np.exp(-_OVERSHOOT * critical[:, None] / np.sqrt(counts)).mean(axis=1)
    density = np.exp(-(critical**2) / 2) / math.sqrt(2 * math.pi)
    later = critical * density * caught * math.log(budget / FIRST_LOOK)
    return float(critical[np.argmax(2 * special.ndtr(-critical) + later <= chance)])
