"""Estimates an interval for a mean by the percentile bootstrap.

It assumes independent rows from one distribution: there are no clusters here, and no correction for
bias or skew. Resamples are drawn as multinomial counts of the distinct values, which is exact for a
few values and approximate for many. Where all values are equal, the interval is Wilson's for no
event.
"""

from __future__ import annotations

import math

import numpy as np

from judgebias.stats.clustered import Array, Bounds, no_variance_interval

# More distinct values than this are drawn in this many bins, since each costs a draw per resample.
_BINS = 24
_DRAWS_AT_ONCE = 50_000
# A spread below this share of the scale is rounding noise.
_ROUNDING = 1e-15


def percentile_interval(
    values: Array, draws: int, confidence: float, seed: int | None, bounds: Bounds
) -> Bounds:
    """An interval for the mean of independent, finite `values`; NaN if there are none.

    `bounds` is the scale, which alone can say how uncertain a run of equal values is.
    """
    if not len(values):
        return math.nan, math.nan
    distinct, counts = np.unique(values, return_counts=True)
    if distinct[-1] - distinct[0] <= _ROUNDING * (bounds[1] - bounds[0]):
        low, high = no_variance_interval(float(distinct[0]), len(values), confidence, bounds)
        return max(low, bounds[0]), min(high, bounds[1])
    means = resampled_means(distinct, counts, draws, np.random.default_rng(seed))
    tail = (1 - confidence) / 2
    low, high = np.quantile(means, [tail, 1 - tail]).clip(distinct[0], distinct[-1])
    return float(low), float(high)


def resampled_means(distinct: Array, counts: Array, draws: int, rng: np.random.Generator) -> Array:
    """Means of resamples of the rows, from their sorted distinct values and their counts.

    A resample is fixed by how often it takes each value, so those counts are what is drawn.
    That is exact. Many values are first put in bins of equal width, and the sum within a bin is
    drawn as normal. Skew and outliers lie between the bins, so they are kept; what is lost moves
    a 95% limit by about half a bin's width at most, in the sum, which is below resampling error.
    """
    size = int(counts.sum())
    variances = np.zeros(len(distinct))
    if len(distinct) > _BINS:
        distinct, variances, counts = _bins(distinct, counts)
    sums = []
    for start in range(0, draws, _DRAWS_AT_ONCE):
        taken = rng.multinomial(size, counts / size, size=min(_DRAWS_AT_ONCE, draws - start))
        sums.append(rng.normal(taken @ distinct, np.sqrt(taken @ variances)))
    return np.concatenate(sums) / size


def _bins(distinct: Array, counts: Array) -> tuple[Array, Array, Array]:
    """The mean, variance and number of rows of each bin that holds any."""
    edges = np.linspace(distinct[0], distinct[-1], _BINS, endpoint=False)
    cuts = np.unique(np.searchsorted(distinct, edges))[1:]
    bins = []
    for values, weights in zip(np.split(distinct, cuts), np.split(counts, cuts), strict=True):
        size = weights.sum()
        mean = (values * weights).sum() / size
        bins.append((mean, ((values - mean) ** 2 * weights).sum() / size, size))
    means, variances, sizes = np.array(bins).T
    return means, variances, sizes
