"""Estimates the plain rates and means that several commands report, such as the flip rate.

Each is a ratio of weighted sums with a CR2 variance. A share gets the Wilson interval with a design
effect, and a mean on another scale a t interval. The sign test is a cluster-robust score test with
a continuity correction.

It assumes independent clusters. These figures describe the judge's verdicts as they were given:
nothing here corrects them by labels, or allows for failed calls.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from judgebias.model.results import Estimate, MeanOutcome, Scale, SwapOutcomes
from judgebias.stats.clustered import (
    Bounds,
    Interval,
    cluster_sums,
    mean_interval,
    ratio_interval,
    score_statistic,
    two_sided_p,
)
from judgebias.table.columns import Bools, Floats, Ints
from judgebias.table.pairing import Scores, Verdicts
from judgebias.table.pairing.design import slot_weights

_FEWEST_SWAPS = 10


def estimate_of(interval: Interval, n: int) -> Estimate:
    return Estimate(
        estimate=float(interval.estimate), ci=interval.ends, n=n, items=interval.clusters
    )


def weighed(values: NDArray[Any], weight: Floats | None) -> NDArray[Any]:
    return values if weight is None else values * weight


def average(values: Floats | Bools, weight: Floats | None) -> float:
    return float(values.mean(dtype=float) if weight is None else values @ weight / weight.sum())


def as_counts(weight: Floats | None) -> Floats | None:
    """Weights that add up to Kish's effective number of rows, whatever their unit."""
    return None if weight is None else weight * (weight.sum() / (weight @ weight))


def share(part: Floats, whole: Floats, item: Ints, confidence: float) -> Estimate:
    """sum(part) / sum(whole) over pairs, clustered by item; empty where `whole` is all zero."""
    pairs = int(np.count_nonzero(whole))
    if not pairs:
        return Estimate()
    totals, sizes = cluster_sums(part, item), cluster_sums(whole, item)
    return estimate_of(ratio_interval(totals, sizes, confidence), pairs)


def sign_test(part: Floats, whole: Floats, item: Ints) -> float:
    """The p-value of a share against one half, clustered by item."""
    deviations = cluster_sums(part - whole / 2, item)
    # A continuity correction keeps false alarms below the level.
    half_step = max(int(np.count_nonzero(deviations)), 1) ** -0.5
    return two_sided_p(max(abs(score_statistic(deviations)) - half_step, 0))


def rate_of_side_a(verdicts: Verdicts, confidence: float) -> MeanOutcome | None:
    """Side a's, where every pair is between the same two systems."""
    a, b = verdicts.pairs.a.system, verdicts.pairs.b.system
    if not len(verdicts) or np.ptp(a.codes) or np.ptp(b.codes) or a[0] == b[0]:
        return None
    pairs = verdicts.pairs
    interval = mean_interval(verdicts.score, pairs.cluster, confidence, pairs.weight)
    return MeanOutcome(**vars(estimate_of(interval, len(verdicts))), system=a[0])


def mean_score(
    scores: Scores, bounds: Bounds, scale: Scale, confidence: float
) -> MeanOutcome | None:
    """Or the pass rate, of all responses, as the source gave their scores."""
    if not len(scores):
        return None
    interval = mean_interval(scores.score, scores.cluster, confidence, scores.weight, bounds)
    low, high = sorted(map(scale.as_given, (interval.low, interval.high)))
    mean = scale.as_given(interval.estimate)
    return MeanOutcome(estimate=mean, ci=(low, high), n=len(scores), items=interval.clusters)


def has_swaps(verdicts: Verdicts) -> bool:
    """A one-order table may hold a sample that was swapped as well; a stray few are no sample."""
    two_orders = verdicts.design in ("both_orders", "pooled")
    return two_orders or int(np.count_nonzero(~np.isnan(verdicts.flip))) >= _FEWEST_SWAPS


def flip_rate(verdicts: Verdicts, confidence: float) -> Estimate:
    if not has_swaps(verdicts):
        return Estimate()
    flips, known = np.fmax(verdicts.flip, 0), (~np.isnan(verdicts.flip)).astype(np.float32)
    pairs = verdicts.pairs
    flips, known = weighed(flips, pairs.weight), weighed(known, pairs.weight)
    return share(flips, known, pairs.cluster, confidence)


def swap_outcomes(verdicts: Verdicts) -> SwapOutcomes | None:
    """None unless some pairs were judged in two known orders."""
    both = ~(np.isnan(verdicts.a_first) | np.isnan(verdicts.b_first) | np.isnan(verdicts.flip))
    pairs = int(np.count_nonzero(both))
    if not pairs or not has_swaps(verdicts):
        return None
    weight = verdicts.pairs.weight
    whole = pairs if weight is None else float(weight.sum(where=both))
    flips, first, second = (
        float(weighed(column, weight).sum(where=both, dtype=np.float64)) / whole
        for column in (verdicts.flip, verdicts.first_twice, verdicts.second_twice)
    )
    return SwapOutcomes(
        pairs=pairs,
        same=1 - flips,
        first_slot_twice=first,
        second_slot_twice=second,
        tie_once=max(flips - first - second, 0.0),
    )


def wins_with_more(difference: Floats, for_a: Floats, for_b: Floats) -> tuple[Floats, Floats]:
    """The wins of the response with more of a feature, of the decided pairs that differ in it."""
    a_more, b_more = difference > 0, difference < 0
    return a_more * for_a + b_more * for_b, (a_more | b_more) * (for_a + for_b)


def first_slot_calls(verdicts: Verdicts) -> tuple[Floats, Floats]:
    """The first slot's wins, of the decisive calls in which each response had the same chance."""
    if verdicts.design == "randomised":
        weights = slot_weights(verdicts)
    elif has_swaps(verdicts):
        both = ~np.isnan(verdicts.a_first + verdicts.b_first)
        weights = weighed(both.astype(np.float32), verdicts.pairs.weight)
    else:
        weights = np.zeros(len(verdicts), np.float32)
    return weights * verdicts.first_wins, weights * verdicts.decisive
