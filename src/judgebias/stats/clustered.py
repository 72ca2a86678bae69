"""Estimates a mean, or a ratio of two sums, from rows that come in clusters.

The variance is the CR2 sandwich, with Satterthwaite's degrees of freedom. A share gets the Wilson
interval with a design effect, and any other mean a t interval. Either is widened where the clusters
are skewed or nearly all alike, by rules of our own. `score_statistic` is the cluster-robust score
test.

Clusters are assumed to be independent draws from one population. Rows within a cluster may be
correlated in any way.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

Array = NDArray[Any]
Bounds = tuple[float, float]

UNIT: Bounds = (0.0, 1.0)
SIGNED: Bounds = (-1.0, 1.0)
UNBOUNDED: Bounds = (-math.inf, math.inf)

# A standard error below this is rounding noise around a variance of zero.
_NO_VARIANCE = 1e-10
_BLOCK = 1 << 14
_STEPS = 64  # Sizes and totals of fewer halves than this are counted by kind.


@dataclass(frozen=True)
class Interval:
    """What every estimator returns."""

    estimate: float
    low: float
    high: float
    se: float
    df: float
    clusters: int
    confidence: float
    influence: Array = field(default_factory=lambda: np.zeros(0), compare=False)
    """Each cluster's share of the error, by cluster code, where `mover` is to combine it with
    another estimate."""
    unseen: float = 0.0
    """The variance that one more odd cluster would add, which goes with no other estimate's."""

    @property
    def ends(self) -> Bounds:
        return float(self.low), float(self.high)

    @property
    def width(self) -> float:
        return self.high - self.low


def quantile(confidence: float, df: float = math.inf) -> float:
    """The two-sided critical value of Student's t."""
    return float(special.stdtrit(df, 0.5 + confidence / 2))


def two_sided_p(statistic: float, df: float = math.inf) -> float:
    return float(2 * special.stdtr(df, -abs(statistic)))


def cluster_sums(values: Array, clusters: Array, size: int = 0) -> Array:
    """Sums of `values` by cluster code. Codes need not all occur."""
    return np.bincount(clusters, weights=values, minlength=size)


def no_variance_interval(
    estimate: float, clusters: float, confidence: float, bounds: Bounds = UNIT
) -> Bounds:
    """Where every cluster gave the same value: room for a few unseen ones at either bound.

    This is Wilson's interval for no success in `clusters` trials, applied to each side.
    """
    z_squared = quantile(confidence) ** 2
    unseen = z_squared / (clusters + z_squared)
    return estimate + unseen * (bounds[0] - estimate), estimate + unseen * (bounds[1] - estimate)


def effective_df(sizes: Array, correlation: float = 1.0, copies: Array | float = 1.0) -> float:
    """Satterthwaite's degrees of freedom for clusters of these sizes: G - 1 if they are equal."""
    variances = sizes * (1 - correlation + correlation * sizes)
    equivalent = float((copies * variances).sum() ** 2 / ((copies * variances) @ variances))
    return max(equivalent * (1 - 1 / float((copies * (sizes > 0)).sum())), 1.0)


def mean_interval(
    values: Array,
    clusters: Array,
    confidence: float = 0.95,
    weights: Array | None = None,
    bounds: Bounds = UNIT,
) -> Interval:
    """The weighted mean of `values`, which lie within `bounds` and hold no NaN."""
    if weights is None:
        return ratio_interval(
            cluster_sums(values, clusters), np.bincount(clusters), confidence, bounds
        )
    return ratio_interval(
        cluster_sums(values * weights, clusters),
        cluster_sums(weights, clusters),
        confidence,
        bounds,
    )


def ratio_interval(
    totals: Array, sizes: Array, confidence: float = 0.95, bounds: Bounds = UNIT
) -> Interval:
    """sum(totals) / sum(sizes), from one total and one size per cluster; some size is positive.

    The variance is cluster-robust, corrected for each cluster's leverage (CR2). A share gets
    Wilson's interval at the sample size that this variance implies, which stays honest near
    0 and 1; any other mean gets a t interval.
    """
    totals, sizes, copies = _distinct(totals, sizes)
    count, weight = round(copies.sum()), float(copies @ sizes)
    mean = min(max(float(copies @ totals) / weight, bounds[0]), bounds[1])
    residuals = totals - mean * sizes
    squares = copies * residuals * residuals
    cr0_variance = float(squares.sum()) / weight**2
    if count < 2 or cr0_variance < _NO_VARIANCE**2:
        low, high = no_variance_interval(mean, count, confidence, bounds)
        return Interval(mean, low, high, 0.0, max(count - 1, 1), count, confidence)

    third_moment = float(squares @ residuals) / weight**3
    variance = float(squares @ (1 / (weight - sizes))) / weight
    per_row = float(squares @ (1 / sizes))
    unevenness = count * float(copies @ sizes**2) / weight**2
    correlation = _intraclass_correlation(variance, per_row, weight, count, unevenness)
    df = effective_df(sizes, correlation, copies)
    se = math.sqrt(variance)
    if bounds == UNIT:
        bernoulli_variance = mean * (1 - mean)
        # 1 if the clusters are equal and each is all wins or all losses. The variance then
        # follows from the mean, and nothing need be paid for estimating it.
        saturation = min(per_row / weight / bernoulli_variance, 1.0) / unevenness
        df /= max(1 - saturation, 1e-6) ** 2
        blended_variance = saturation * cr0_variance + (1 - saturation) * variance
        effective_size = bernoulli_variance / blended_variance
        low, high = wilson(mean, effective_size, quantile(confidence, df))
        # Near 0 or 1, clusters can be more skewed than Wilson's interval assumes.
        asymmetry = 1 - 2 * mean
        excess_skew = third_moment / cr0_variance - asymmetry * cr0_variance / bernoulli_variance
        if excess_skew * asymmetry > 0:
            stretch = 0.75 * quantile(confidence) ** 2 * excess_skew * asymmetry**4
            low, high = min(low, low + stretch), max(high, high + stretch)
    else:
        margin = quantile(confidence, df) * se
        low, high = mean - margin, mean + margin

    rare_low, rare_high = _rare_event_interval(
        mean, cr0_variance, third_moment, count, confidence, bounds
    )
    is_wider = rare_low < low - 1e-9 or rare_high > high + 1e-9
    barely_varies = bounds == UNIT and se * count < 0.1
    if is_wider and (barely_varies or _mostly_one_value(totals / sizes, copies)):
        low, high = min(low, rare_low), max(high, rare_high)
    return Interval(mean, max(low, bounds[0]), min(high, bounds[1]), se, df, count, confidence)


def score_statistic(deviations: Array) -> float:
    """Tests that the clusters' deviations from a null value have mean zero; about normal if so.

    The variance is taken under the null, so a handful of clusters can never look decisive.
    That keeps the small p-values honest, which a multiple-testing correction relies on.
    """
    null_se = math.sqrt(float(deviations @ deviations))
    return float(deviations.sum()) / null_se if null_se > _NO_VARIANCE else 0.0


def _intraclass_correlation(
    variance: float, per_row: float, weight: float, count: int, unevenness: float
) -> float:
    """By the method of moments: a cluster of n rows has variance within x n + between x n^2."""
    per_row *= count / (count - 1)
    between = (count * variance - per_row / weight) / max(unevenness - 1, 1e-9)
    within = max((per_row - between * weight) / count, 0.0)
    return between / (between + within) if between > 0 else 0.0


def wilson(share: float, size: float, critical: float) -> Bounds:
    """Wilson's score interval. Its centre adds critical^2 pseudo-counts, half of them wins."""
    shrinkage = critical**2 / size
    centre = (share + shrinkage / 2) / (1 + shrinkage)
    margin = math.sqrt(shrinkage * share * (1 - share) + shrinkage**2 / 4) / (1 + shrinkage)
    return centre - margin, centre + margin


def _rare_event_interval(
    mean: float, variance: float, third_moment: float, count: int, confidence: float, bounds: Bounds
) -> Bounds:
    """A score interval whose variance grows with the mean as the skew says, as a count's does."""
    z_squared = quantile(confidence) ** 2
    shift = z_squared * third_moment / variance / 2
    shrink = 1 + z_squared / count
    margin = math.sqrt(shift**2 + z_squared * variance * shrink)
    low, high = mean + (shift - margin) / shrink, mean + (shift + margin) / shrink
    if math.isinf(bounds[0]):
        return low, high
    unseen_low, unseen_high = no_variance_interval(mean, count, confidence, bounds)
    return min(low, unseen_low), max(high, unseen_high)


def _mostly_one_value(means: Array, copies: Array) -> bool:
    """Whether a few odd clusters carry all of the variance, which is then badly estimated."""
    _, value = np.unique(means.round(9), return_inverse=True)
    return bool(np.bincount(value, copies).max() > 0.75 * copies.sum())


def _distinct(totals: Array, sizes: Array) -> tuple[Array, Array, Array]:
    """The clusters that are not empty, and how often each occurs.

    Millions of small clusters of wins and ties come in a few kinds, which one pass counts.
    """
    copies = _count_kinds(totals, sizes) if len(sizes) > _BLOCK else None
    if copies is not None:
        kinds = _STEPS + np.flatnonzero(copies[_STEPS:])  # The first kinds have size 0.
        return kinds % _STEPS / 2, kinds // _STEPS / 2, copies[kinds]
    present = np.flatnonzero(sizes)
    return totals[present], sizes[present].astype(np.float64), np.ones(len(present))


def _count_kinds(totals: Array, sizes: Array) -> Array | None:
    """Clusters by size and total, in halves; None unless all are such small numbers."""
    copies = np.zeros(_STEPS**2)
    for start in range(0, len(sizes), _BLOCK):
        halves = 2 * np.stack([sizes[start : start + _BLOCK], totals[start : start + _BLOCK]])
        steps = halves.clip(0, _STEPS - 1).astype(np.int32)
        if (steps != halves).any():
            return None
        copies += np.bincount(steps[0] * _STEPS + steps[1], minlength=len(copies))
    return copies


def hull(*spans: Bounds) -> Bounds:
    """The smallest range that holds them all."""
    return min(low for low, _ in spans), max(high for _, high in spans)
