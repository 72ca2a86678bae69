"""Estimates the mean of costly labels, from a few of them and a cheap prediction of each row.

The estimator follows how the labelled rows were chosen, and the wrong one is far off:

    random      Post-stratification on bins of the prediction, if the labels clearly differ
                between them and that narrows the interval. Otherwise the labels' own mean.
    by_verdict  The stratified mean. Labels must be random within each predicted value.
    by_label    Rogan-Gladen, extended to a scale, with Fieller's interval. Labels must be
                random within each of their own values.

All three take the labels for the truth and assume independent clusters. The predictions may be
biased. The strata's intervals are combined by MOVER.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

import numpy as np
from scipy import special

from judgebias.stats.clustered import UNIT, Array, Bounds, Interval, cluster_sums
from judgebias.stats.mover import (
    combine,
    correlations,
    heavy_weight,
    mean,
    smooth,
    with_heavy_unseen,
)

LabelSampling = Literal["random", "by_verdict", "by_label"]

_MOST_BINS = 8  # Finer bins gain little, and each needs labels of its own.
_LABELS_A_BIN = 15
_FEWEST_A_BIN = 4
_FEWEST_CLUSTERS = 10  # Fewer cannot show how the strata vary together.
_BY_CHANCE = 0.05
_RIDGE = 0.02
_MIXTURES = np.linspace(0, 1, 2001)[:, None]


@dataclass(frozen=True)
class PartlyLabelled:
    """Rows in clusters, each with a prediction and some with a label."""

    labels: Array
    """NaN where there is none."""
    predictions: Array
    """NaN where the prediction failed."""
    clusters: Array
    size: int
    """Cluster codes are below this. Estimates that share it can be subtracted."""
    bounds: Bounds = UNIT
    """Of the labels."""
    confidence: float = 0.95
    weights: Array | None = None
    """How many rows of the population each stands for."""

    def mean(self, values: Array, rows: Array, bounds: Bounds | None = None) -> Interval:
        at, weights = self.clusters[rows], None if self.weights is None else self.weights[rows]
        return mean(values[rows], at, self.size, self.confidence, bounds or self.bounds, weights)

    def of_labelled(
        self, values: Array, rows: Array, among: Array | None, bounds: Bounds | None = None
    ) -> Interval:
        """The mean of some labelled rows, which were drawn `among` these rows or all."""
        found = self.mean(values, rows, bounds)
        if self.weights is None:
            return found
        own = self.weights[rows]
        heavy = heavy_weight(self.weights if among is None else self.weights[among], own.max())
        return with_heavy_unseen(found, own, heavy, bounds or self.bounds)

    @property
    def labelled(self) -> Array:
        return np.flatnonzero(~np.isnan(self.labels))


def corrected_mean(sample: PartlyLabelled, chosen: LabelSampling) -> Interval:
    """What the labels' mean would be if every row had one. Some row must have one."""
    known = sample.labelled
    if len(known) == len(sample.labels):
        return sample.mean(sample.labels, known)
    if chosen == "by_label":
        return _unmixed_with_failures(sample)
    if chosen == "by_verdict":
        return stratified_mean(sample, grade_codes(sample.predictions))
    alone = sample.mean(sample.labels, known)
    if len(np.unique(sample.clusters[known])) < _FEWEST_CLUSTERS:
        return alone
    bins = prediction_bins(sample.predictions, len(known))
    # Among a few labels, a useless prediction is often narrower by luck, and then too narrow.
    if not _differ_between(bins[known], sample.labels[known]):
        return alone
    stratified = stratified_mean(sample, bins)
    return stratified if stratified.width < alone.width else alone


def _differ_between(bins: Array, labels: Array) -> bool:
    """Pearson's chi-squared test, which for a scale is that of a one-way analysis of variance."""
    codes = np.unique(bins, return_inverse=True)[1]
    between = float((np.bincount(codes, labels - labels.mean()) ** 2 / np.bincount(codes)).sum())
    return bool(between > labels.var() * special.chdtri(codes.max(), _BY_CHANCE) > 0)


def grade_codes(values: Array) -> Array:
    """Each value's place among the distinct ones, with NaN last."""
    return np.searchsorted(np.unique(values), values)


def stratified_mean(sample: PartlyLabelled, strata: Array) -> Interval:
    """Each stratum's labels, weighted by its share of all rows.

    The labels must be random within each stratum. One without any may hold any value.
    """
    known = sample.labelled
    sizes = np.bincount(strata, sample.weights)
    shares = sizes / sizes.sum()
    seen = np.unique(strata[known])
    parts = [
        sample.of_labelled(sample.labels, known[strata[known] == one], strata == one)
        for one in seen
    ]
    fitted = np.interp(np.arange(len(shares)), seen, [part.estimate for part in parts])
    estimate = float(shares @ fitted)
    # The shares are estimates too, from all rows.
    deviations = (fitted - estimate)[strata] * (1 if sample.weights is None else sample.weights)
    influence = cluster_sums(deviations, sample.clusters, sample.size)
    clusters = int(np.count_nonzero(np.bincount(sample.clusters)))
    share_error = smooth(0.0, influence / sizes.sum(), clusters, sample.confidence)
    unseen = np.delete(np.arange(len(shares)), seen)
    imputed = float(shares[unseen] @ fitted[unseen])
    weights = shares[seen]
    total = combine(
        lambda shift, *means: shift + imputed + float(weights @ means), [share_error, *parts]
    )
    low, high = total.low, total.high
    if unseen_share := float(shares[unseen].sum()):
        low += unseen_share * sample.bounds[0] - imputed
        high += unseen_share * sample.bounds[1] - imputed
    return replace(total, low=max(low, sample.bounds[0]), high=min(high, sample.bounds[1]))


def prediction_bins(predictions: Array, labels: int) -> Array:
    """Runs of neighbouring predictions, of about equal size, that can each expect some labels."""
    values = np.where(np.isnan(predictions), -np.inf, predictions)
    distinct, counts = np.unique(values, return_counts=True)
    below = np.cumsum(counts)[:-1] / len(values)
    usable = np.flatnonzero(np.minimum(below, 1 - below) * labels >= _FEWEST_A_BIN)
    bins = min(max(labels // _LABELS_A_BIN, 2), _MOST_BINS) if len(usable) else 1
    cuts: list[int] = []
    for step in range(1, bins):
        cut = usable[np.abs(below[usable] - step / bins).argmin()]
        if not cuts or (below[cut] - below[cuts[-1]]) * labels >= _FEWEST_A_BIN:
            cuts.append(cut)
    return np.searchsorted(distinct[cuts], values)


def _unmixed_with_failures(sample: PartlyLabelled) -> Interval:
    """Predictions may fail more at one label, so a failure is a prediction too: the lowest.

    If no failed row has a label, they may not have been drawn from, and may hold any value.
    """
    failed = np.isnan(sample.predictions)
    if failed[sample.labelled].any() and not failed.all():
        filled = np.where(failed, np.nanmin(sample.predictions), sample.predictions)
        return unmixed_mean(replace(sample, predictions=filled))
    unmixed = unmixed_mean(sample)
    (start, end), share = sample.bounds, np.average(failed, weights=sample.weights)
    return replace(
        unmixed,
        low=unmixed.low + share * (start - unmixed.low),
        high=unmixed.high + share * (end - unmixed.high),
    )


def unmixed_mean(sample: PartlyLabelled) -> Interval:
    """From labels that are random within each of their own values, but not between them.

    The predictions of all rows are a mixture of those seen at each label. With two labels this
    is the estimate of Rogan and Gladen. The interval holds every mixture that the data do not
    reject, as Fieller's does, so predictions that say nothing leave the whole scale open.
    """
    answered = np.flatnonzero(~np.isnan(sample.predictions))
    known = answered[~np.isnan(sample.labels[answered])]
    grades, grade = np.unique(sample.labels[known], return_inverse=True)
    start, end = sample.bounds
    open_ended = Interval(
        math.nan, start, end, math.nan, 1, 0, sample.confidence, np.zeros(sample.size)
    )
    if len(grades) < 2 or not np.ptp(sample.predictions[answered]):
        return open_ended
    signal = _signal(sample.predictions, known, grade, grades)
    signal_range = (float(signal[answered].min()), float(signal[answered].max()))
    overall = sample.mean(signal, answered, signal_range)
    parts = [
        sample.of_labelled(signal, known[grade == code], None, signal_range)
        for code in range(len(grades))
    ]
    slope, intercept = np.polyfit(grades, [part.estimate for part in parts], 1)
    if abs(slope) < 1e-9:
        return open_ended

    estimate = float(np.clip((overall.estimate - intercept) / slope, grades[0], grades[-1]))
    # The extremes of all mixtures lie among the mixtures of two labels.
    accepted = [np.array([estimate])]
    for one, other in combinations(range(len(grades)), 2):
        shares = _accepted_shares(overall, parts[one], parts[other])
        accepted.append(grades[one] + shares * (grades[other] - grades[one]))
    means = np.concatenate(accepted)
    if len(means) == 1:
        return open_ended
    grid_step = (grades[-1] - grades[0]) / (len(_MIXTURES) - 1)
    low, high = max(means.min() - grid_step, start), min(means.max() + grid_step, end)
    mixture = [np.interp(estimate, grades, row) for row in np.eye(len(grades))]
    influence = overall.influence - sum(
        share * part.influence for share, part in zip(mixture, parts, strict=True)
    )
    unseen = sum(share**2 * part.unseen for share, part in zip(mixture, parts, strict=True))
    influence = influence / slope
    return replace(
        overall,
        estimate=estimate,
        low=low,
        high=high,
        se=math.sqrt(float(influence @ influence)),
        df=1e9,
        influence=influence,
        unseen=float(unseen / slope**2),
    )


def _signal(predictions: Array, known: Array, grade: Array, grades: Array) -> Array:
    """The predictions, recoded so that their mean rises as evenly as it can with the label."""
    if len(grades) == 2:
        return predictions
    codes = prediction_bins(predictions, len(known))
    table = np.zeros((len(grades), codes.max() + 1))
    np.add.at(table, (grade, codes[known]), 1 / np.bincount(grade)[grade])
    gram = table.T @ table + _RIDGE * np.eye(table.shape[1])
    return np.asarray(np.linalg.solve(gram, table.T @ (grades - grades.mean()))[codes])


def _accepted_shares(overall: Interval, one: Interval, other: Interval) -> Array:
    """The shares of `other` at which a mixture of the two could have the overall mean."""
    parts = [overall, one, other]
    weights = np.hstack([np.ones_like(_MIXTURES), 1 - _MIXTURES, _MIXTURES])
    signs = np.array([1, -1, -1])
    gap = weights @ (signs * [part.estimate for part in parts])
    below = [part.estimate - part.low for part in parts]
    above = [part.high - part.estimate for part in parts]
    margins = weights * np.where((gap[:, None] > 0) == (signs > 0), below, above)
    correlation = correlations(parts) * np.outer(signs, signs)
    return np.asarray(_MIXTURES[gap**2 <= ((margins @ correlation) * margins).sum(axis=1), 0])
