"""Estimates how far a ratio or a slope moved between two measurements of the same rows.

The change in a ratio gets a paired MOVER interval, and the change in a slope a cluster-robust t
interval. The p-value is the normal approximation to a sign-flip test, with a continuity correction.

Clusters are assumed independent. The test also assumes that, if nothing changed, each cluster's
difference is symmetric about 0.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from judgebias.stats import mover
from judgebias.stats.clustered import (
    UNIT,
    Array,
    Bounds,
    cluster_sums,
    effective_df,
    score_statistic,
    two_sided_p,
)
from judgebias.stats.linearised import Linearised

Ratio = tuple[Array, Array]
"""Each row's part and whole."""


@dataclass(frozen=True)
class Change:
    before: float
    after: float
    ci: Bounds
    """Of after less before."""
    p_value: float
    rows: int
    clusters: int

    @property
    def largest(self) -> float:
        """The largest change, up or down, that the interval allows."""
        return max(map(abs, self.ci))


def ratio_change(
    before: Ratio, after: Ratio, clusters: Array, confidence: float, bounds: Bounds = UNIT
) -> Change | None:
    """None unless both wholes are positive somewhere. Each ratio lies within `bounds`.

    For shares of single rows, this is Newcombe's paired interval and McNemar's test.
    """
    if not (before[1].any() and after[1].any()):
        return None
    sums = [[cluster_sums(column, clusters) for column in ratio] for ratio in (before, after)]
    present = (sums[0][1] + sums[1][1]) > 0
    sums = [[column[present] for column in ratio] for ratio in sums]
    codes = np.arange(np.count_nonzero(present))
    old, new = (
        mover.mean(part / np.maximum(whole, 1e-300), codes, len(codes), confidence, bounds, whole)
        for part, whole in sums
    )
    moved = mover.difference(new, old)
    pooled = (old.estimate + new.estimate) / 2
    first, second = ((part - pooled * whole) / whole.sum() for part, whole in sums)
    rows = int(np.count_nonzero(before[1] + after[1]))
    p_value = _sign_flip_p(second - first)
    return Change(old.estimate, new.estimate, (moved.low, moved.high), p_value, rows, len(codes))


def slope_change(
    before: Array, after: Array, regressor: Array, clusters: Array, confidence: float
) -> Change:
    """Of the slopes on a regressor that sums to 0 and is not all 0. Values span at most 1."""
    weight, moved = regressor**2, after - before
    products = regressor * (moved - moved.mean())
    sizes = cluster_sums(weight, clusters)
    slope = Linearised.ratio(products, weight, clusters, len(sizes))
    change = slope.interval(confidence, effective_df(sizes, correlation=0.5))
    old = float(regressor @ before / weight.sum())
    p_value = _sign_flip_p(cluster_sums(products, clusters))
    rows, count = int(np.count_nonzero(weight)), int(np.count_nonzero(sizes))
    return Change(old, old + change.estimate, (change.low, change.high), p_value, rows, count)


def _sign_flip_p(differences: Array) -> float:
    """If nothing changed, each cluster's difference was as likely to have had the other sign."""
    scaled = differences / max(float(np.abs(differences).max()), 1e-9)
    if (squares := float(scaled @ scaled)) < 1e-9:
        return 1.0
    # The continuity correction: half a step, where the differences are all of one size.
    half_step = float(np.abs(scaled) @ scaled**2) / squares**1.5
    return two_sided_p(max(abs(score_statistic(scaled)) - half_step, 0))
