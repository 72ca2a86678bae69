"""Estimates Pearson's correlation within groups, and gives deviations and ranks within them.

Each group's mean is taken out, as fixed effects would, and the groups are pooled. The interval is a
leave-one-cluster-out jackknife on Fisher's z scale, and the p-value is that of the cluster-robust
score test.

Clusters are assumed independent. The groups' means are not worked out again when a cluster is left
out, which is exact where each group lies within one cluster.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from judgebias.stats.clustered import (
    SIGNED,
    Array,
    Interval,
    cluster_sums,
    effective_df,
    no_variance_interval,
    quantile,
    score_statistic,
    two_sided_p,
)


@dataclass(frozen=True)
class Correlation:
    interval: Interval
    p_value: float
    rows: int


def centred(values: Array, groups: Array) -> Array:
    """Less their groups' means, and exactly 0 in a group that does not vary."""
    means = cluster_sums(values, groups) / np.maximum(np.bincount(groups), 1)
    return np.asarray((values - means[groups]).round(10))


def rank_within(values: Array, groups: Array) -> tuple[Array, Array]:
    """The share of each row's group that is below it less the share above; and its equals' number.

    A row is one of its own equals.
    """
    order = np.lexsort((values, groups))
    values, groups = values[order], groups[order]
    starts = np.append(True, (values[1:] != values[:-1]) | (groups[1:] != groups[:-1]))
    run, sizes = np.cumsum(starts) - 1, np.bincount(groups)
    equals = np.bincount(run)[run]
    below = np.flatnonzero(starts)[run] - (np.cumsum(sizes) - sizes)[groups]
    ranks = np.empty((2, len(order)))
    ranks[:, order] = (2 * below + equals) / sizes[groups] - 1, equals
    return ranks[0], ranks[1]


def within_correlation(
    x: Array, y: Array, groups: Array, clusters: Array, confidence: float = 0.95
) -> Correlation | None:
    """Of x and y less their groups' means; None unless x varies within some group.

    The interval is a jackknife over clusters on Fisher's scale. A y that never varies gives 0.
    """
    sizes = np.bincount(groups)[groups]
    x, y = centred(x, groups), centred(y, groups)
    if not x.any():
        return None
    compared = cluster_sums(sizes > 1, clusters)
    xy, xx, yy = (cluster_sums(v, clusters)[compared > 0] for v in (x * y, x * x, y * y))
    count = len(xy)
    df = effective_df(compared[compared > 0], correlation=0.0)
    r = float(xy.sum() / math.sqrt(xx.sum() * yy.sum())) if y.any() else 0.0
    with np.errstate(invalid="ignore", divide="ignore"):
        left_out = np.arctanh((xy.sum() - xy) / np.sqrt((xx.sum() - xx) * (yy.sum() - yy)))
        se = math.sqrt((count - 1) * left_out.var())
    if se > 1e-9 and abs(r) < 1 - 1e-9:
        margin = quantile(confidence, df) * se
        low, high = math.tanh(math.atanh(r) - margin), math.tanh(math.atanh(r) + margin)
    else:
        r, se = min(max(r, -1.0), 1.0), 0.0
        informative = int(np.count_nonzero(xx * yy if y.any() else xx))
        low, high = no_variance_interval(r, informative, confidence, SIGNED)
    interval = Interval(r, low, high, se, df, count, confidence)
    return Correlation(interval, two_sided_p(score_statistic(xy)), int(compared.sum()))
