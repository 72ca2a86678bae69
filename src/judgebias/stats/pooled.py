"""Estimates how far one period's figure lies from those of some earlier periods together.

The earlier figures are averaged by the size of their samples. Each figure's interval is carried to
any other level as a share's would be, at the sample size that each of its ends implies, and MOVER
gives the difference. Clusters that recur are paired through their influence on both figures.

It assumes that the intervals given are valid, and that clusters are independent.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace

import numpy as np

from judgebias.stats.clustered import Array, Bounds, Interval, quantile, wilson
from judgebias.stats.mover import difference
from judgebias.stats.sequential import by_likelihood


@dataclass(frozen=True)
class Recurring:
    """Those of a period's clusters that some other period has too."""

    codes: Array
    """Among the period's own."""
    places: Array
    """Among the recurring clusters of all periods."""
    shares: Array
    """Of the period's weight."""


@dataclass(frozen=True)
class Figure:
    """A mean, with all that is needed of its interval."""

    estimate: float
    bounds: Bounds
    sizes: Array
    """The independent wins and losses whose interval has the same lower end, and upper end."""
    df: float
    variance: float
    unseen: float
    slack: Array
    """How much lower and higher it may lie, for what no sample speaks of."""
    count: int
    """What it was estimated from, such as its labels."""
    influence: Array = field(default_factory=lambda: np.zeros(0))
    """Of its recurring clusters."""

    @classmethod
    def of(
        cls, found: Interval, bounds: Bounds, count: int, recurring: Recurring, slack: Bounds
    ) -> Figure:
        seen, *ends = (np.array([found.estimate, *found.ends]) - bounds[0]) / np.ptp(bounds)
        squared = quantile(found.confidence, found.df if found.se else math.inf) ** 2
        low, high = (
            # An end that lies on a bound shows no size.
            squared * end * (1 - end) / max((end - seen) ** 2, 1e-18)
            if 1e-9 < end < 1 - 1e-9
            else 0
            for end in ends
        )
        return cls(
            estimate=found.estimate,
            bounds=bounds,
            sizes=np.array([low or high or 1.0, high or low or 1.0]),
            df=found.df if found.se else 1e9,
            variance=float(found.influence @ found.influence),
            unseen=found.unseen,
            slack=np.array(slack),
            count=count,
            influence=found.influence[recurring.codes],
        )

    def at(self, confidence: float, direction: Bounds) -> Interval:
        """Its errors are summed up in two, of which `direction` says how much it has of each."""
        start, span = self.bounds[0], self.bounds[1] - self.bounds[0]
        seen, critical = (
            min(max((self.estimate - start) / span, 0), 1),
            quantile(confidence, self.df),
        )
        low, high = (start + span * wilson(seen, self.sizes[end], critical)[end] for end in (0, 1))
        se = math.sqrt(self.variance)
        influence = se * np.array(direction)
        found = Interval(
            self.estimate, low, high, 1.0, self.df, self.count, confidence, influence, self.unseen
        )
        # Far out, Wilson's score takes a few more failures of a good system for too much.
        return by_likelihood(found, self.bounds, may_narrow=False)


@dataclass(frozen=True)
class Change:
    now: Figure
    before: Figure
    variance: float
    shift: float = 0.0
    """What leaving out the clusters that only one of the two has adds to the difference."""

    @property
    def estimate(self) -> float:
        return self.now.estimate - self.before.estimate + self.shift

    def ends(self, confidence: float) -> Bounds:
        now, before = self.now, self.before
        both = 2 * math.sqrt(now.variance * before.variance)
        related = (now.variance + before.variance - self.variance) / both if both else 0.0
        related = min(max(related, -1.0), 1.0)
        direction = related, math.sqrt(1 - related**2)
        # One df for both: `combine` would scale down a margin that the scale's end has cut short.
        parts = np.array([1 / one.sizes.mean() for one in (now, before)])
        df = min(parts.sum() ** 2 / (parts**2 @ [1 / now.df, 1 / before.df]), 1e9)
        now, before = replace(now, df=df), replace(before, df=df)
        found = difference(now.at(confidence, (1.0, 0.0)), before.at(confidence, direction))
        # A few shared clusters can say less than any correlation of the whole figures allows for.
        most = now.variance + before.variance + both
        stretch = math.sqrt(max(self.variance / most, 1.0)) if most else 1.0
        below, above = now.slack + before.slack[::-1]
        return (
            self.estimate - stretch * (found.estimate - found.low) - below,
            self.estimate + stretch * (found.high - found.estimate) + above,
        )


class Pool:
    """Earlier periods' figures. `size` is the number of recurring clusters."""

    def __init__(self, size: int) -> None:
        self.figures: list[Figure] = []
        self._covariance = 0.0
        # By recurring cluster, and each times its figure's count.
        self._influence, self._values, self._counts = (np.zeros(size) for _ in range(3))

    def add(self, figure: Figure, recurring: Recurring) -> None:
        at, count = recurring.places, figure.count
        self._covariance += 2 * count * float(self._influence[at] @ figure.influence)
        self._influence[at] += count * figure.influence
        self._values[at] += count * _values(figure, recurring)
        self._counts[at] += count
        self.figures.append(figure)

    def _overlap(self, recurring: Recurring) -> float:
        """The share of a period that lies on the pool's clusters."""
        return float(recurring.shares @ (self._counts[recurring.places] > 0))

    def change(self, figure: Figure, recurring: Recurring, *, on_shared: bool) -> Change:
        """Of the two figures as they are, or on just the clusters that both have."""
        before, at = self._together(), recurring.places
        if not (on_shared and self._overlap(recurring)):
            covariance = float(self._influence[at] @ figure.influence) / before.count
            return Change(figure, before, figure.variance + before.variance - 2 * covariance)
        both = self._counts[at] > 0
        at, shares = at[both], recurring.shares[both] / self._overlap(recurring)
        moves = _values(figure, recurring)[both] - self._values[at] / self._counts[at]
        mean = float(shares @ moves)
        variance = float(shares**2 @ (moves - mean) ** 2)
        return Change(figure, before, variance, mean - (figure.estimate - before.estimate))

    def _together(self) -> Figure:
        def each(name: str) -> Array:
            return np.array([getattr(one, name) for one in self.figures])

        total = int(each("count").sum())
        shares = each("count") / total
        apart = float(shares**2 @ each("variance"))
        variance = max(apart + self._covariance / total**2, 0.0)
        design_effect = max(variance / apart, 1.0) if apart else 1.0
        return replace(
            self.figures[-1],
            estimate=float(shares @ each("estimate")),
            sizes=1 / (shares**2 @ (1 / each("sizes"))) / design_effect,
            df=min(float(each("df").sum()) / design_effect, 1e9),
            variance=apart * design_effect,
            unseen=float(shares**2 @ each("unseen")) * design_effect,
            slack=shares @ each("slack"),
            count=total,
        )


def _values(figure: Figure, recurring: Recurring) -> Array:
    """Each cluster's own mean, or what stands in for it where only some rows have a label."""
    return np.asarray(figure.estimate + figure.influence / recurring.shares)
