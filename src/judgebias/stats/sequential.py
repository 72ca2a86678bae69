"""Estimates intervals that stay valid however often they are looked at as data are added.

`confidence_sequence` is a betting confidence sequence for a bounded mean. It is valid at every
sample size, if the clusters are independent, share one expected mean, and are added whole.
`sequential_confidence` gives the level at which an ordinary interval becomes a normal-mixture
confidence sequence. That is approximate, since it takes the estimate for normal and its variance
for known.

Both depend on the data alone: not on their order, nor on when the earlier looks were taken.
"""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
from scipy import special

from judgebias.stats.clustered import UNIT, Array, Bounds, Interval, cluster_sums, mean_interval

# The shares of their wealth that the gamblers stake. Small stakes find small leads.
_STAKES = ((np.arange(48) + 0.5) / 48)[:, None] ** 2
_LEVELS = 240
_TUNING = 10  # Clusters. The normal mixture is tightest at about eight times as many.
_FURTHEST = 8.0  # Standard errors. Past this a level rounds to 1.


def confidence_sequence(
    values: Array, clusters: Array, confidence: float = 0.95, bounds: Bounds = UNIT
) -> Interval:
    """The mean of `values`, which lie within finite `bounds` and hold no NaN.

    Gamblers bet that each cluster's mean lies above, or below, a candidate. Were it the true mean
    the bets would be fair, and by Ville's inequality their mean wealth would ever reach
    1 / (1 - confidence) with a chance of 1 - confidence at most. The interval holds the candidates
    for which it has not (Waudby-Smith and Ramdas, arXiv 2010.09686). Stakes are constant, so the
    order of the bets does not matter.

    The guarantee is for whole clusters that are added, each counted once. The result also holds
    the ordinary interval, in which every row counts once, and has its estimate.
    """
    ordinary = mean_interval(values, clusters, confidence, bounds=bounds)
    sizes, span = np.bincount(clusters), bounds[1] - bounds[0]
    means = cluster_sums(values, clusters)[sizes > 0] / sizes[sizes > 0]
    # Spreading a mean over its two nearest levels can only lower the wealth.
    below, part = np.divmod(np.clip((means - bounds[0]) / span, 0, 1) * _LEVELS, 1)
    lower = below.astype(np.intp)
    counts = np.bincount(lower, 1 - part, _LEVELS + 2) + np.bincount(lower + 1, part, _LEVELS + 2)
    seen = np.flatnonzero(counts)
    levels, copies = seen / _LEVELS, counts[seen]
    low = bounds[0] + span * _lowest(levels, copies, confidence)
    high = bounds[1] - span * _lowest(1 - levels, copies, confidence)
    return replace(ordinary, low=min(low, ordinary.low), high=max(high, ordinary.high))


def sequential_confidence(confidence: float, clusters: float) -> float:
    """The level to give any ordinary interval, so that `confidence` holds over all looks.

    This is Robbins's normal mixture, so it is as good as the estimate is normal. It serves
    regressions and unbounded values, which cannot be bet on.
    """
    critical = math.sqrt(
        (1 + _TUNING / clusters) * math.log((1 + clusters / _TUNING) / (1 - confidence) ** 2)
    )
    return float(1 - 2 * special.ndtr(-min(critical, _FURTHEST)))


def _lowest(levels: Array, copies: Array, confidence: float) -> float:
    """The smallest candidate that the bets upward, with half of the wealth, do not rule out."""
    enough = 2 * len(_STAKES) / (1 - confidence)
    low, high = 0.0, float(levels @ copies / copies.sum())
    while high - low > 1e-7:
        candidate = (low + high) / 2
        log_wealth = np.log1p(_STAKES * (levels / candidate - 1)) @ copies
        ruled_out = np.exp(np.minimum(log_wealth, 100)).sum() >= enough
        low, high = (candidate, high) if ruled_out else (low, candidate)
    return low
