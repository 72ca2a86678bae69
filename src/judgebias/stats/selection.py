"""Tests whether some rows, such as the labelled or the failed ones, look like a random sample.

`leaning` is a balance test: a cluster-robust score test of each covariate, at a Bonferroni level.
`size_matters` tests for informative cluster size. Neither estimates an effect.

Both assume independent items, and enough of them for a normal approximation. A choice that is
unrelated to the given covariates goes unseen, so passing does not show that a sample is random.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from judgebias.stats.clustered import Array, cluster_sums, quantile

_FALSE_ALARMS = 0.01
_TRAITS = 8  # The most that are ever tested together.
_SMALLEST_SHIFT = 0.05  # In standard deviations: less than this cannot move an estimate much.


@dataclass(frozen=True)
class Covariate:
    values: Array
    high: str
    """What `leaning` returns if the chosen rows have more of it."""
    low: str
    """And if they have less."""


def leaning(chosen: Array, item: Array, traits: Iterable[Covariate], times: int = 1) -> str | None:
    """What sets the chosen rows apart most, if it is more than chance would in so many tries."""
    lean = None
    strongest = quantile(1 - _FALSE_ALARMS / _TRAITS / times)
    for trait in traits:
        statistic = _statistic(chosen, item, trait.values)
        if abs(statistic) > strongest:
            lean = trait.high if statistic > 0 else trait.low
            strongest = abs(statistic)
    return lean


def _statistic(chosen: Array, item: Array, values: Array) -> float:
    """About normal whether single rows or whole items were drawn."""
    known = ~np.isnan(values)
    if not known.all():
        chosen, item, values = chosen[known], item[known], values[known]
    if chosen.all() or not chosen.any() or np.ptp(values) < 1e-6:
        return 0.0
    centred = values - values.mean(dtype=np.float64)
    row_variance = float(centred @ centred) / len(centred)
    share = float(chosen.mean())
    if abs(centred[chosen].mean()) < _SMALLEST_SHIFT * math.sqrt(row_variance):
        return 0.0
    totals = cluster_sums(centred * (chosen - share), item)
    # The first is too small for a rare trait that the sample missed, the second for whole items.
    variance = max(float(totals @ totals), len(centred) * share * (1 - share) * row_variance)
    return float(totals.sum()) / math.sqrt(variance)


def size_matters(values: Array, item: Array) -> bool:
    """Whether the mean over rows and the mean over items differ by more than chance would."""
    sizes = np.bincount(item)
    present = sizes > 0
    sizes = sizes[present]
    means = cluster_sums(values, item)[present] / sizes
    extra = sizes / sizes.sum() - 1 / len(sizes)
    centred = means - means.mean()
    # The first is too small where a few large items happen to be typical.
    variance = max(float(np.sum((extra * centred) ** 2)), float(extra @ extra * centred.var()))
    margin = quantile(1 - _FALSE_ALARMS / _TRAITS) * math.sqrt(variance)
    return margin > 1e-12 and abs(float(extra @ centred)) > margin
