"""Estimates the error of sums, products and ratios of estimates, by the delta method.

Each estimate carries its influence function, summed by cluster, which gives a cluster-robust t
interval. `Bounded` is a partly identified quantity: its interval covers both of its bounds, and its
p-value is that of an intersection-union test.

It assumes independent clusters with the same codes in every estimate, and errors that are small
enough for a linear approximation. A denominator near 0 breaks that.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from judgebias.stats.clustered import (
    Array,
    Interval,
    cluster_sums,
    quantile,
    two_sided_p,
)


@dataclass(frozen=True)
class Linearised:
    """Arithmetic on these applies the delta method."""

    estimate: float
    influence: Array
    """By cluster code; 0 for a cluster that played no part."""

    @classmethod
    def ratio(cls, part: Array, whole: Array, clusters: Array, size: int) -> Linearised:
        """sum(part) / sum(whole), for rows in clusters with codes below `size`."""
        total = float(whole.sum())
        estimate = float(part.sum()) / total
        return cls(estimate, cluster_sums(part - estimate * whole, clusters, size) / total)

    @classmethod
    def mean(cls, parts: Sequence[Linearised]) -> Linearised:
        return sum(parts[1:], parts[0]).scaled(1 / len(parts))

    def scaled(self, factor: float) -> Linearised:
        return Linearised(self.estimate * factor, self.influence * factor)

    def __add__(self, other: Linearised) -> Linearised:
        return Linearised(self.estimate + other.estimate, self.influence + other.influence)

    def __sub__(self, other: Linearised) -> Linearised:
        return self + other.scaled(-1)

    def __mul__(self, other: Linearised) -> Linearised:
        influence = self.influence * other.estimate + other.influence * self.estimate
        return Linearised(self.estimate * other.estimate, influence)

    def __truediv__(self, other: Linearised) -> Linearised:
        ratio = self.estimate / other.estimate
        return Linearised(ratio, (self.influence - ratio * other.influence) / other.estimate)

    def interval(self, confidence: float, df: float) -> Interval:
        """The variance is raised as it is for a mean of df + 1 clusters.

        Where none was seen, the error is what one cluster could do to a share.
        """
        se = math.sqrt(float(self.influence @ self.influence) * (df + 1) / df)
        se = se if se > 1e-10 else 1 / (df + 1)
        margin = quantile(confidence, df) * se
        low, high = self.estimate - margin, self.estimate + margin
        return Interval(self.estimate, low, high, se, df, len(self.influence), confidence)

    def statistic(self, df: float) -> float:
        """The estimate in standard errors."""
        return self.estimate / self.interval(0.95, df).se


@dataclass(frozen=True)
class Bounded:
    """A quantity known only to lie between two estimates, which may be the same one."""

    ends: tuple[Linearised, Linearised]
    df: float

    @classmethod
    def mean(cls, parts: Sequence[Bounded]) -> Bounded:
        ordered = [sorted(part.ends, key=lambda end: end.estimate) for part in parts]
        low, high = (Linearised.mean([ends[side] for ends in ordered]) for side in (0, 1))
        return cls((low, high), min(part.df for part in parts))

    def spanning(self, other: Bounded) -> Bounded:
        ends = sorted([*self.ends, *other.ends], key=lambda end: end.estimate)
        return Bounded((ends[0], ends[-1]), min(self.df, other.df))

    @property
    def span(self) -> tuple[float, float]:
        low, high = sorted(end.estimate for end in self.ends)
        return low, high

    @property
    def estimate(self) -> float:
        """The end nearer 0, or 0 between them."""
        low, high = self.span
        return min(max(0.0, low), high)

    def ci(self, confidence: float) -> tuple[float, float]:
        """Covers both ends, within the range of a difference in shares."""
        one, other = (end.interval(confidence, self.df) for end in self.ends)
        low, high = min(one.low, other.low), max(one.high, other.high)
        return max(low, -1.0), min(high, 1.0)

    def p_value(self, *also: Bounded) -> float:
        """Small only if both ends, and those of `also`, are clearly on the same side of 0."""
        side = 1 if self.estimate > 0 else -1
        return max(
            two_sided_p(max(side * end.statistic(bounded.df), 0), bounded.df)
            for bounded in (self, *also)
            for end in bounded.ends
        )
