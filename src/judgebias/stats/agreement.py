"""Estimates how well two raters of the same rows agree.

Cohen's kappa gets Fieller's interval for a ratio. Figures of a two-by-two table, such as
sensitivity, get Newcombe's propagating imprecision. Spearman's correlation gets a t interval on
Fisher's z scale, from its influence function.

Clusters are assumed independent, and the rows, once weighted, a random sample. Weights count as
known. `reweighted_figure` needs only rows that are random within each answer of one rater; where
that rater is the truth, it finds the prevalence by the Rogan-Gladen formula.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from judgebias.stats.clustered import (
    SIGNED,
    UNIT,
    Array,
    Bounds,
    Interval,
    cluster_sums,
    no_variance_interval,
    quantile,
)
from judgebias.stats.mover import mean, propagate, smooth


@dataclass(frozen=True)
class Frame:
    """The rows' clusters and weights, and the level of the intervals."""

    clusters: Array
    size: int
    confidence: float
    weights: Array

    def mean(self, values: Array, bounds: Bounds = UNIT, among: Array | None = None) -> Interval:
        """`among` is each row's share in the group whose mean is wanted."""
        weights = self.weights if among is None else self.weights * among
        return mean(values, self.clusters, self.size, self.confidence, bounds, weights)

    def average(self, values: Array) -> float:
        return float(self.weights @ values) / float(self.weights.sum())

    def influence(self, deviations: Array) -> Array:
        sums = cluster_sums(self.weights * deviations, self.clusters, self.size)
        return sums / float(self.weights.sum())

    @property
    def count(self) -> int:
        return int(np.count_nonzero(np.bincount(self.clusters)))


class Misses(NamedTuple):
    """For each row: how far the two opinions differ, from 0 to 1."""

    seen: Array
    by_chance: Array
    """Had each of its opinions met the other side's opinion of a random row."""


def binary_misses(one: Array, other: Array, rates: tuple[float, float]) -> Misses:
    """Of two shares of yes, whose overall `rates` are given."""

    def differ(p: Array | float, q: Array | float) -> Array:
        return np.asarray(p + q - 2 * p * q)

    return Misses(differ(one, other), (differ(one, rates[1]) + differ(rates[0], other)) / 2)


def class_misses(one: Array, other: Array, frame: Frame) -> Misses:
    """Of two classes, as small codes."""
    classes = int(max(one.max(), other.max())) + 1
    ones, others = (
        np.bincount(side, frame.weights, classes) / frame.weights.sum() for side in (one, other)
    )
    return Misses((one != other) * 1.0, 1 - (others[one] + ones[other]) / 2)


def kappa(misses: Misses, frame: Frame) -> Interval | None:
    """Cohen's; None where both sides always say the same one thing."""
    expected = frame.average(misses.by_chance)
    if expected < 1e-12:
        return None
    # Each row enters the chance term twice, once through each side.
    influence = 2 * frame.influence(misses.by_chance - expected)
    chance = smooth(expected, influence, frame.count, frame.confidence)
    return _one_less_ratio(frame.mean(misses.seen), chance)


def _one_less_ratio(seen: Interval, chance: Interval) -> Interval:
    """Fieller's limits: those k for which seen - (1 - k) x chance could be 0."""
    ratio = seen.estimate / chance.estimate
    chance_se = math.sqrt(float(chance.influence @ chance.influence))
    seen_se = math.sqrt(float(seen.influence @ seen.influence) + seen.unseen)
    covariance = float(seen.influence @ chance.influence)
    correlation = covariance / (seen_se * chance_se) if chance_se else 0.0
    chance_margin = chance.width / 2
    ratios = np.linspace(0, 2, 4001)
    gap = seen.estimate - ratios * chance.estimate
    seen_margin = np.where(gap > 0, seen.estimate - seen.low, seen.high - seen.estimate)
    cross_term = 2 * correlation * seen_margin * ratios * chance_margin
    squared_margin = seen_margin**2 + (ratios * chance_margin) ** 2 - cross_term
    accepted = np.append(ratios[gap**2 <= squared_margin], ratio)
    grid_step = ratios[1]
    return replace(
        seen,
        estimate=1 - ratio,
        low=max(1 - float(accepted.max()) - grid_step, -1.0),
        high=min(1 - float(accepted.min()) + grid_step, 1.0),
        influence=(ratio * chance.influence - seen.influence) / chance.estimate,
        unseen=seen.unseen / chance.estimate**2,
    )


def fourfold(name: str, tp: Array, fp: Array, fn: Array, tn: Array) -> Array:
    """A figure of a test against the truth, from the shares of all rows in their four cells."""
    part, whole = {
        "agreement": (tp + tn, tp + fp + fn + tn),
        "kappa": (2 * (tp * tn - fp * fn), (tp + fp) * (fp + tn) + (tp + fn) * (fn + tn)),
        "sensitivity": (tp, tp + fn),
        "specificity": (tn, tn + fp),
        "leniency": (fp - fn, tp + fp + fn + tn),
    }[name]
    return np.asarray(part / np.maximum(whole, 1e-12))


def fourfold_kappa(test: Array, truth: Array, frame: Frame) -> Interval | None:
    """Cohen's, from the rate of misses, their direction, and the share of hits that are a yes.

    Each has an interval of its own, since a cell that is nearly empty can carry kappa.
    """
    tp, fp = test * truth, test * (1 - truth)
    fn, tn = (1 - test) * truth, (1 - test) * (1 - truth)
    if not (fp + fn).any() and not (tp.any() and tn.any()):
        return None
    missed = frame.mean(fp + fn)

    def share(part: Array, rest: Array) -> Interval:
        if not (whole := part + rest).any():
            return replace(missed, estimate=0.5, low=0, high=1, influence=0 * missed.influence)
        return frame.mean(part / np.maximum(whole, 1e-12), among=whole)

    def figure(miss: Array, fp_share: Array, tp_share: Array) -> Array:
        hit = 1 - miss
        return fourfold(
            "kappa", hit * tp_share, miss * fp_share, miss * (1 - fp_share), hit * (1 - tp_share)
        )

    return propagate(figure, [missed, share(fp, fn), share(tp, tn)], SIGNED)


def reweighted_figure(
    name: str, rate: Interval, if_yes: Interval, if_no: Interval, *, by_truth: bool
) -> Interval:
    """Where the truth is known for so many rows of each test result, or of each true answer.

    `rate` is the test's share of yes on all rows. The other two are the share of yes on the side
    that did not choose, after a yes and after a no on the side that did.
    """

    def figure(tested: Array, after_yes: Array, after_no: Array) -> Array:
        yes = tested
        if by_truth:  # The prevalence, by Rogan-Gladen.
            youden = np.where(np.abs(after_yes - after_no) < 1e-9, 1e-9, after_yes - after_no)
            yes = np.clip((tested - after_no) / youden, 0, 1)
        lost, gained = yes * (1 - after_yes), (1 - yes) * after_no
        fp, fn = (gained, lost) if by_truth else (lost, gained)
        return fourfold(name, yes * after_yes, fp, fn, 1 - yes - gained)

    bounds = SIGNED if name in ("kappa", "leniency") else UNIT
    return propagate(figure, [rate, if_yes, if_no], bounds)


def rank_correlation(one: Array, other: Array, frame: Frame) -> Interval | None:
    """Spearman's, with ties at their mean rank; None unless both sides vary.

    The interval is on Fisher's scale, and allows for the ranks being estimates too.
    """
    weights = frame.weights / frame.weights.sum()
    codes = [np.unique(side, return_inverse=True)[1] for side in (one, other)]
    if not all(side.any() for side in codes):
        return None

    def above(side: Array, values: Array) -> Array:
        """For each row, the weighted sum of `values` over higher rows and half of equal ones."""
        sums = np.bincount(side, weights * values)
        return np.asarray((sums.sum() - np.cumsum(sums) + sums / 2)[side])

    ranks = [0.5 - above(side, np.ones(len(side))) for side in codes]

    def moment(first: int, second: int) -> tuple[float, Array]:
        """The mean product of two sides' centred ranks, and each row's influence on it."""
        a, b = ranks[first], ranks[second]
        shares = a * b + above(codes[first], b) + above(codes[second], a)
        return float(weights @ (a * b)), shares - weights @ shares

    xy, d_xy = moment(0, 1)
    xx, d_xx = moment(0, 0)
    yy, d_yy = moment(1, 1)
    r = min(max(xy / math.sqrt(xx * yy), -1.0), 1.0)
    influence = frame.influence(d_xy / math.sqrt(xx * yy) - r * (d_xx / xx + d_yy / yy) / 2)
    count = frame.count
    df = max(count - 3, 1)
    se = math.sqrt(float(influence @ influence) * count / df)
    if se > 1e-9 and abs(r) < 1 - 1e-9:
        margin = quantile(frame.confidence, df) * se / (1 - r * r)
        low, high = math.tanh(math.atanh(r) - margin), math.tanh(math.atanh(r) + margin)
    else:
        low, high = no_variance_interval(r, count, frame.confidence, SIGNED)
    return Interval(r, low, high, se, df, count, frame.confidence, influence, 1 / count**2)
