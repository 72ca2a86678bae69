"""Estimates intervals for functions of several means, from each mean's own limits.

This is MOVER, the method of variance estimates recovery. Unlike the delta method, it keeps what
each mean's interval knows about small samples and about shares near 0 or 1. `propagate` is
Newcombe's propagating imprecision, for a function that is not monotone.

It assumes that the parts' intervals are valid and of one level, and that clusters are independent
and have the same codes in every part. The parts' correlations are estimated from their influence
functions.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from operator import sub
from typing import Any

import numpy as np

from judgebias.stats.clustered import (
    UNBOUNDED,
    UNIT,
    Array,
    Bounds,
    Interval,
    cluster_sums,
    hull,
    no_variance_interval,
    quantile,
    ratio_interval,
)

_NUDGE = 1e-6
_HEAVY_SHARE = 0.05


def mean(
    values: Array,
    clusters: Array,
    size: int,
    confidence: float = 0.95,
    bounds: Bounds = UNIT,
    weights: Array | None = None,
) -> Interval:
    """Of `values`, which lie within `bounds`. Cluster codes are below `size`."""
    present: Array | slice = slice(None)
    if 8 * len(values) < size:  # Most clusters are absent, so only the others are summed.
        present, clusters = np.unique(clusters, return_inverse=True)
    width = size if isinstance(present, slice) else len(present)
    sizes = np.bincount(clusters, weights, width)
    totals = cluster_sums(values if weights is None else values * weights, clusters, width)
    finite = math.isfinite(bounds[1] - bounds[0]) and bounds[0] < bounds[1]
    start, span = (bounds[0], bounds[1] - bounds[0]) if finite else (0.0, 1.0)
    if bounds != UNIT:
        totals = (totals - start * sizes) / span
    scaled = ratio_interval(totals, sizes, confidence, UNIT if finite else UNBOUNDED)
    influence = np.zeros(size)
    influence[present] = (totals - scaled.estimate * sizes) * (span / sizes.sum())
    # How far one more cluster could lie from the others.
    value_range = span if finite else 2 * scaled.se * math.sqrt(scaled.clusters)
    estimate, low, high = (start + span * x for x in (scaled.estimate, scaled.low, scaled.high))
    unseen = (value_range / scaled.clusters) ** 2
    return Interval(
        estimate,
        low,
        high,
        span * scaled.se,
        scaled.df,
        scaled.clusters,
        confidence,
        influence,
        unseen,
    )


def heavy_weight(weights: Array, seen: float) -> float:
    """The heaviest that was `seen`, unless much of all these rows' weight is on heavier ones."""
    if weights @ (weights > seen) <= _HEAVY_SHARE * weights.sum():
        return seen
    return float(np.quantile(weights, 1 - _HEAVY_SHARE, weights=weights, method="inverted_cdf"))


def with_heavy_unseen(found: Interval, weights: Array, heavy: float, bounds: Bounds) -> Interval:
    """Heavy rows may all agree by chance, or not be drawn at all, so allow for odd ones."""
    heavy = max(heavy, float(weights.max()))
    if weights.min() >= (1 - 1e-6) * heavy:
        return found
    unseen = no_variance_interval(found.estimate, weights.sum() / heavy, found.confidence, bounds)
    low, high = hull(found.ends, unseen)
    return replace(found, low=low, high=high)


def smooth(estimate: float, influence: Array, clusters: int, confidence: float) -> Interval:
    """A t interval, for an estimate whose error is about normal."""
    df = max(clusters - 1, 1)
    se = math.sqrt(float(influence @ influence) * (df + 1) / df)
    margin = quantile(confidence, df) * se
    low, high = estimate - margin, estimate + margin
    return Interval(estimate, low, high, se, df, clusters, confidence, influence)


def difference(one: Interval, other: Interval) -> Interval:
    """Paired wherever the two share a cluster."""
    return combine(sub, [one, other])


def combine(
    function: Callable[..., float], parts: Sequence[Interval], bounds: Bounds = UNBOUNDED
) -> Interval:
    """`function` of the parts' estimates. It must be monotone in each part near its interval.

    It has the highest of the parts' levels, which differ where only some allow for looks.
    """
    centre = [part.estimate for part in parts]
    estimate, confidence = function(*centre), max(part.confidence for part in parts)

    def moved(index: int, value: float) -> float:
        return function(*centre[:index], value, *centre[index + 1 :]) - estimate

    ends = np.array([[moved(i, part.low), moved(i, part.high)] for i, part in enumerate(parts)])
    slopes = []
    for index, part in enumerate(parts):
        near = [part.estimate + _NUDGE * (end - part.estimate) for end in (part.low, part.high)]
        change = moved(index, near[1]) - moved(index, near[0])
        slopes.append(change / (near[1] - near[0]) if near[1] > near[0] else 0.0)

    # Each part paid for estimating its own variance. Together they know theirs better
    # (Welch-Satterthwaite). One that does not vary paid nothing, and keeps its limits.
    dfs = np.array([part.df if part.se else 1e9 for part in parts])
    criticals = np.array(
        [quantile(part.confidence, df) for part, df in zip(parts, dfs, strict=True)]
    )
    variances = (np.ptp(ends, axis=1) / criticals) ** 2
    correlation = correlations(parts) * np.outer(np.sign(slopes), np.sign(slopes))
    np.fill_diagonal(correlation, 1.0)
    df = variances.sum() ** 2 / max(float(variances**2 @ (1 / dfs)), 1e-300)
    df = min(max(df, dfs.min()), 1e9)
    ends *= (quantile(confidence, df) / criticals)[:, None]
    down, up = (
        math.sqrt(max(float(margins @ correlation @ margins), 0.0))
        for margins in (np.minimum(ends.min(axis=1), 0), np.maximum(ends.max(axis=1), 0))
    )
    influence = slopes[0] * parts[0].influence
    for slope, part in zip(slopes[1:], parts[1:], strict=True):
        influence += slope * part.influence
    unseen = sum(slope**2 * part.unseen for slope, part in zip(slopes, parts, strict=True))
    low, high = max(estimate - down, bounds[0]), min(estimate + up, bounds[1])
    se = math.sqrt(float(influence @ influence))
    clusters = max(part.clusters for part in parts)
    return Interval(estimate, low, high, se, df, clusters, confidence, influence, unseen)


def propagate(function: Callable[..., Any], parts: Sequence[Interval], bounds: Bounds) -> Interval:
    """As `combine`, for a function of a few parts that bends or turns within their limits.

    The interval is its range as the parts move together (Newcombe's propagating imprecision).
    `function` must take arrays too.
    """
    eigenvalues, eigenvectors = np.linalg.eigh(correlations(parts))
    root = eigenvectors * np.sqrt(eigenvalues.clip(0)) @ eigenvectors.T
    moves = _directions(len(parts)) @ root
    points = [
        part.estimate
        + move * np.where(move > 0, part.high - part.estimate, part.estimate - part.low)
        for part, move in zip(parts, moves.T, strict=True)
    ]
    values = np.clip(function(*points), *bounds)
    combined = combine(lambda *centre: float(function(*centre)), parts)
    low, high = min(values.min(), combined.estimate), max(values.max(), combined.estimate)
    return replace(combined, low=float(low), high=float(high))


@cache
def _directions(size: int) -> Array:
    """Points that are spread over the unit sphere, and over one of half its size."""
    grid = np.indices((7,) * size).reshape(size, -1).T - 3.0
    grid = grid[np.abs(grid).max(axis=1) == 3]
    sphere = grid / np.linalg.norm(grid, axis=1, keepdims=True)
    return np.vstack([sphere, sphere / 2])


def standard_errors(interval: Interval) -> float:
    """How far from 0 an estimate lies, by its margin on that side."""
    estimate = interval.estimate
    margin = estimate - interval.low if estimate > 0 else interval.high - estimate
    return estimate * quantile(interval.confidence) / margin if margin > 0 else 0.0


def correlations(parts: Sequence[Interval]) -> Array:
    """Between the parts' errors. Never quite 1: what agreed on every cluster may yet differ."""
    covariance = np.zeros((len(parts), len(parts)))
    for row, one in enumerate(parts):
        for column, other in enumerate(parts[: row + 1]):
            covariance[row, column] = covariance[column, row] = one.influence @ other.influence
    se = np.sqrt(np.diag(covariance) + [part.unseen for part in parts]) + 1e-150
    correlation = covariance / np.outer(se, se)
    np.fill_diagonal(correlation, 1.0)
    return correlation
