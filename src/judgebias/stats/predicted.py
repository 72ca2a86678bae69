"""Estimates the mean of costly labels, with a prediction of them as a control variate.

The prediction is a ridge logistic regression, and is cross-fitted: no label is predicted by a fit
that saw its own cluster. So predictors that are useless or misleading cost width, and never
coverage. Each label counts by its weight, the inverse of its chance to be drawn (Hajek's
estimator). The interval is Wilson's, at the sample size that a cluster-robust variance implies.

It assumes independent clusters, that those chances are right, and that no predictor depends on
whether its row has a label.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import special

from judgebias.stats.clustered import (
    UNIT,
    Array,
    Bounds,
    Interval,
    cluster_sums,
    quantile,
    wilson,
)
from judgebias.stats.fitting import maximise
from judgebias.stats.mover import mean, with_heavy_unseen

_FOLDS = 20  # Labels are few, so each fit should see nearly all of them.
_MOST_FITTED = 1_000
# Rows of another population count for this much each, and for no more than so many in all.
_LENT_WEIGHT, _LENT_IN_ALL = 0.7, 200
# Predictions that matched every label may still miss others. Allow for this many misses, times
# the square of the critical value: about one at 95%.
_UNSEEN_MISSES = 0.3
_CLEARLY_RELATED = 2.0  # Standard errors.


@dataclass(frozen=True)
class Weighted:
    """Labelled rows, each of which stands for `weights` rows."""

    labels: Array
    clusters: Array
    weights: Array
    size: int
    """Cluster codes are below this. Estimates that share it can be subtracted."""
    bounds: Bounds = UNIT
    confidence: float = 0.95
    heavy: float = 0.0
    """The weight that a label on one of the table's heavy rows would have."""

    @property
    def shares(self) -> Array:
        return np.asarray(self.weights / self.weights.sum())

    @property
    def is_even(self) -> bool:
        return bool(np.ptp(self.weights) <= 1e-6 * self.weights.max())

    @property
    def effective_size(self) -> float:
        return 1 / float(self.shares @ self.shares)

    @property
    def effective_clusters(self) -> float:
        """Kish's effective number."""
        totals = cluster_sums(self.shares, np.unique(self.clusters, return_inverse=True)[1])
        return 1 / float(totals @ totals)


@dataclass(frozen=True)
class Examples:
    """Labelled rows to learn from. Each predictor's coefficient has a standard normal prior."""

    predictors: Array
    labels: Array
    clusters: Array


@dataclass(frozen=True)
class Prediction:
    """Of a sample's labels, and of the rows that it was drawn from."""

    sample: Weighted
    adjusted: Array
    """Each label, less how far its prediction lies above the mean prediction."""
    predicted: Array
    spread: Array
    """Each cluster's share of the error in that mean prediction."""
    unlabelled: float
    """The share of the rows that have no label."""

    @property
    def is_related(self) -> bool:
        """Whether the predictions follow the labels more than chance would make them."""
        labels, predicted = self.sample.labels, self.predicted
        if not (np.ptp(labels) > 1e-9 and np.ptp(predicted) > 1e-9):
            return False
        correlation = float(np.corrcoef(labels, predicted)[0, 1])
        return correlation * math.sqrt(len(labels) - 2 + _CLEARLY_RELATED**2) > _CLEARLY_RELATED

    def less(self, other: Prediction) -> Prediction:
        """Of the difference, where the two samples hold the same clusters in the same order."""
        start, end = self.sample.bounds
        labels = self.sample.labels - other.sample.labels
        return Prediction(
            replace(self.sample, labels=labels, bounds=(start - end, end - start)),
            self.adjusted - other.adjusted,
            self.predicted - other.predicted,
            self.spread - other.spread,
            max(self.unlabelled, other.unlabelled),
        )


def weighted_mean(sample: Weighted) -> Interval:
    """Of the labels alone."""
    weights, level = sample.shares * len(sample.weights), sample.confidence
    found = mean(sample.labels, sample.clusters, sample.size, level, sample.bounds, weights)
    return with_heavy_unseen(found, sample.weights, sample.heavy, sample.bounds)


def predict(
    sample: Weighted,
    predictors: Array,
    rows: Array,
    clusters: Array,
    lent: Examples | None = None,
    weights: Array | None = None,
) -> Prediction:
    """`predictors` are the sample's. `rows` has those of the table, or of a random part of it, and
    `clusters` and `weights` are theirs."""
    shares = np.full(len(rows), 1 / len(rows)) if weights is None else weights / weights.sum()
    start, end = sample.bounds
    span, fold = end - start, sample.clusters % _FOLDS
    own = Examples(predictors, sample.labels, sample.clusters)
    coefficients = _cross_fit(own, lent, sample.bounds)
    everywhere = span * special.expit(rows @ coefficients.T)
    predicted = span * special.expit(np.einsum("ij,ij->i", predictors, coefficients[fold]))
    predicted -= (shares @ everywhere)[fold]
    fitted = everywhere.mean(axis=1)
    spread = cluster_sums(shares * (fitted - shares @ fitted), clusters, sample.size)
    unlabelled = max(1 - len(predictors) / len(rows), 0.0)
    return Prediction(sample, sample.labels - predicted, predicted, spread, unlabelled)


def predicted_mean(prediction: Prediction, largest_miss: float | None = None) -> Interval | None:
    """None where the estimate leaves the scale, which a single miss spans unless that is given."""
    sample = prediction.sample
    (start, end), shares, clusters = sample.bounds, sample.shares, sample.effective_clusters
    estimate, span = float(shares @ prediction.adjusted), end - start
    if not start < estimate < end:
        return None
    missed = cluster_sums(shares * (prediction.adjusted - estimate), sample.clusters, sample.size)
    influence = missed + prediction.spread
    seen, residual = float(influence @ influence), float(missed @ missed)
    # The variance of independent wins and losses follows from their mean. Any other is estimated.
    is_binomial = clusters > len(shares) - 1e-6 and _saturation(sample) > 0.99
    df = math.inf if is_binomial else clusters - 1
    critical = quantile(sample.confidence, df)
    miss = span * math.sqrt(_saturation(sample)) if largest_miss is None else largest_miss
    unseen = _UNSEEN_MISSES * (critical * miss / clusters) ** 2
    variance = seen + prediction.unlabelled * (math.hypot(residual, unseen) - residual)
    if not seen:
        return None
    share = (estimate - start) / span
    low, high = wilson(share, share * (1 - share) * span**2 / variance, critical)
    found = Interval(
        estimate,
        start + span * low,
        start + span * high,
        math.sqrt(variance),
        min(df, 1e9),
        round(clusters),
        sample.confidence,
        influence * math.sqrt(variance / seen),
        (span / clusters) ** 2,
    )
    return with_heavy_unseen(found, sample.weights, sample.heavy, sample.bounds)


def _saturation(sample: Weighted) -> float:
    """1 if all labels lie at the ends of the scale; less for others, whose misses are small."""
    start, end = sample.bounds
    average = float(sample.shares @ sample.labels)
    most = (average - start) * (end - average)
    return float(sample.shares @ (sample.labels - average) ** 2) / most if most > 1e-12 else 1.0


def _cross_fit(own: Examples, lent: Examples | None, bounds: Bounds) -> Array:
    """A row of coefficients for each fold, from the clusters of all other folds."""
    parts = [(own, 1.0)]
    if lent is not None:
        parts.append((lent, min(_LENT_WEIGHT, _LENT_IN_ALL / min(len(lent.labels), _MOST_FITTED))))
    rows = [_some(part) for part, _ in parts]
    x, labels, clusters = (
        np.concatenate([getattr(part, name)[at] for (part, _), at in zip(parts, rows, strict=True)])
        for name in ("predictors", "labels", "clusters")
    )
    shares = (labels - bounds[0]) / (bounds[1] - bounds[0])
    weights = np.repeat([weight for _, weight in parts], [len(at) for at in rows])
    coefficients = np.zeros((_FOLDS, x.shape[1]))
    for fold in range(_FOLDS):
        evaluate = partial(_evaluate, x, shares, weights * (clusters % _FOLDS != fold))
        coefficients[fold], _ = maximise(evaluate, coefficients[fold - 1], 1e-4)
    return coefficients


def _some(examples: Examples) -> Array:
    """As many rows as a fit gains from, spread over the clusters whatever the order of the rows."""
    order = np.lexsort((examples.labels, examples.clusters))
    return order[np.linspace(0, len(order) - 1, min(len(order), _MOST_FITTED)).astype(np.intp)]


def _evaluate(x: Array, shares: Array, weights: Array, at: Array) -> tuple[Array, Array, None]:
    fitted = special.expit(x @ at)
    gradient = (weights * (shares - fitted)) @ x - at
    information = (x.T * (weights * fitted * (1 - fitted))) @ x + np.eye(len(at))
    return gradient, np.linalg.solve(information, gradient), None
