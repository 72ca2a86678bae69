"""Estimates how much more data it takes to settle a question: the one power calculation.

The data at hand are kept, and only the new ones are left to chance, so this is conditional power,
by the normal approximation. The variance is recovered from the ends of the present interval, so it
includes the design effect.

It always assumes a true value, by default the one seen, and that new data vary and cluster as the
old do. The error of that value and of the variance is not allowed for.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from judgebias.model.results import Estimate, Needs
from judgebias.stats.clustered import UNIT, Bounds, quantile
from judgebias.stats.sequential import sequential_confidence

POWER = 0.8
BATCH = 10
"""The fewest that are worth asking for."""

_MOST = 10**15


@dataclass(frozen=True, kw_only=True)
class Bar:
    """The two ways in which an interval settles a question. Either will do."""

    beyond: float | None = None
    """It lies wholly on the truth's side of this."""
    within: Bounds | None = None
    """It lies wholly between these."""
    tests: int = 1
    """So many tests share the level at which `beyond` is shown."""


@dataclass(frozen=True, kw_only=True)
class Sampling:
    """What an estimate rests on, and how its interval narrows as that grows."""

    size: float | None = None
    """Of what is to be added, such as labels. By default the estimate's `n`."""
    kept: bool = True
    """False where the estimate is only a pilot's, and the count starts from nothing."""
    confidence: float = 0.95
    sequential: bool = False
    """Whether intervals allow for looks on the way."""
    budget: int | None = None
    """The most labels that those looks were to take."""
    level: float | None = None
    """Of the interval at hand, where it is of another kind than those to come."""
    bounds: Bounds | None = None
    """Of a share or a mean, whose variance vanishes toward either end."""
    table: int | None = None
    """For labels: the rows that can get one. Each label beyond them comes with a new row."""
    fully_labelled: float = 0.0
    """The variance with a label on all of those rows, as a share of the present one."""
    constant: bool = False
    """Whether every row gave the same value. The interval is then only room for unseen others,
    and narrows with the count itself, not with its root."""


_PLAIN = Sampling()


def more_needed(
    estimate: Estimate,
    bar: float | Bar,
    power: float = POWER,
    *,
    truth: float | None = None,
    sampling: Sampling = _PLAIN,
    at_least: int = 0,
) -> int | None:
    """How many to add, so that the interval clears `bar` with chance `power` if `truth` holds.

    None if no number would, as when the truth is on the bar. Where labelling a whole table would
    not do, the total comes out above the table's size.
    """
    return fewest(forecast(estimate, bar, truth, sampling), power, at_least)


def forecast(
    estimate: Estimate, bar: float | Bar, truth: float | None = None, sampling: Sampling = _PLAIN
) -> Callable[[int], float]:
    """From the number added to the chance that the question is then settled."""
    goal = bar if isinstance(bar, Bar) else Bar(beyond=bar)
    size = sampling.size or estimate.n
    kept = size if sampling.kept else 0
    seen = estimate.estimate or 0.0
    true = seen if truth is None else truth

    def level(count: float, tests: int = 1) -> float:
        shared = 1 - (1 - sampling.confidence) / tests
        clusters = count * min((estimate.items or size) / size, 1.0)
        looked_at = count if sampling.budget else clusters
        return (
            sequential_confidence(shared, looked_at, sampling.budget)
            if sampling.sequential
            else shared
        )

    variance = _variance(estimate, sampling.level or level(size), sampling.bounds)
    # Labels do not narrow what the table's own rows leave open: the variance is a / labels + b.
    table, floor = sampling.table or math.inf, 0.0
    if sampling.table and size < table:
        floor = min(max((sampling.fully_labelled * table - size) / (table - size), 0.0), 1.0)

    def chance(more: int) -> float:
        if not (total := kept + more):
            return 0.0
        # The final variance, and its part that is left to chance, as shares of the present one.
        remaining = (1 - floor) * size / total
        noise = remaining * more / total
        if floor:
            rows = max(total, table)
            remaining += floor * table / rows
            new_rows = 1 - table / rows if sampling.kept else 1
            noise += floor * table / rows * new_rows
        if sampling.constant:
            pseudo_count = quantile(sampling.confidence) ** 2
            remaining, noise = ((size + pseudo_count) / (total + pseudo_count)) ** 2, 0.0
        centre = true + (seen - true) * kept / total
        spread = math.sqrt(noise * variance(true))

        def margin(at: float, tests: int = 1) -> float:
            """A score interval reaches a value by the variance that this value would give."""
            return quantile(level(total, tests)) * math.sqrt(remaining * variance(at))

        def between(low: float, high: float) -> float:
            if low >= high or not spread:
                return float(low < centre < high)
            return float(np.diff(special.ndtr((np.array([low, high]) - centre) / spread))[0])

        inside = past = (0.0, 0.0)
        if goal.within:
            low, high = goal.within
            inside = low + margin(low), high - margin(high)
        if goal.beyond is not None and abs(true - goal.beyond) > 1e-12:
            at, lead = goal.beyond, margin(goal.beyond, goal.tests)
            past = (at + lead, math.inf) if true > at else (-math.inf, at - lead)
        both = max(inside[0], past[0]), min(inside[1], past[1])
        return between(*inside) + between(*past) - between(*both)

    return chance


def fewest(chance: Callable[[int], float], power: float = POWER, at_least: int = 0) -> int | None:
    low, high = at_least - 1, at_least
    while chance(high) < power:
        low, high = high, 2 * high + 1
        if high > _MOST:
            return None
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if chance(middle) < power else (low, middle)
    return high


def _variance(estimate: Estimate, level: float, bounds: Bounds | None) -> Callable[[float], float]:
    """The estimate's variance at its present size, as a function of the true value.

    Each end of an interval gives it at that end. Between them it follows a share's p (1 - p)
    where there are bounds, which is exact for Wilson's interval, and else a straight line.
    """

    def shape(value: float) -> float:
        return max((value - bounds[0]) * (bounds[1] - value), 0.0) if bounds else 1.0

    seen, z = estimate.estimate or 0.0, quantile(level)
    ends = [end for end in estimate.ci or () if shape(end) > 1e-12 and abs(end - seen) > 1e-12]
    if not ends:  # The most that a single row can vary.
        return lambda value: shape(value) / max(estimate.items, 1)
    factors = [((end - seen) / z) ** 2 / shape(end) for end in ends]
    return lambda value: shape(value) * float(np.interp(value, ends, factors))


def effective_size(estimate: Estimate, confidence: float, bounds: Bounds = UNIT) -> float:
    """The independent wins and losses whose Wilson interval is the one that this estimate has.

    Clusters and corrections make that fewer than its rows, and ties make it more.
    """
    low, high = ((end - bounds[0]) / (bounds[1] - bounds[0]) for end in estimate.ci or bounds)
    middle, z_squared = (low + high) / 2, quantile(confidence) ** 2
    return max(z_squared * (middle * (1 - middle) / ((high - low) / 2) ** 2 - 1), 1.0)


def coin_flips(rate: float, bar: float, confidence: float, power: float = POWER) -> int | None:
    """The independent wins and losses that show a true `rate` to differ from `bar`."""
    fresh = Sampling(kept=False, confidence=confidence, bounds=UNIT)
    return more_needed(Estimate(n=1), bar, power, truth=rate, sampling=fresh)


def one_row(variance: float, confidence: float) -> Estimate:
    """Stands in for a pilot, where the variance of a single row is known or assumed."""
    margin = quantile(confidence) * math.sqrt(variance)
    return Estimate(estimate=0.0, ci=(-margin, margin), n=1, items=1)


def about(size: float) -> int:
    """Rounded up to two significant digits."""
    unit = 10 ** max(len(str(math.ceil(size))) - 2, 0)
    return int(math.ceil(size / unit) * unit)


def needs_as_seen(figure: Estimate, bar: Bar, sampling: Sampling) -> Needs | None:
    more = more_needed(figure, bar, sampling=sampling, at_least=BATCH)
    if more is None or figure.estimate is None:
        return None
    have = round(sampling.size or 0)
    needs = Needs(target=figure.estimate, as_seen=True, total=have + about(more), more=about(more))
    # Rounding up must not ask for new responses where those at hand would do.
    if sampling.table and have + more <= sampling.table < needs.total:
        return replace(needs, total=sampling.table, more=sampling.table - have)
    return needs
