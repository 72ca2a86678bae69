"""Estimates a mean predicted share, by fractional logistic regression of shares in [0, 1].

The fit is by quasi-likelihood, with optional pseudo-counts against separation. The interval is a
delta-method t interval on the logit scale, from a cluster-robust sandwich that is corrected for
leverage much as CR2 is.

It assumes that the logit of the expected share is linear in the terms, also at the points where it
predicts, and that clusters are independent. Those points count as fixed.

A design has one row per term and one column per observation. Its first term is the intercept.
Weights are sampling weights, in the unit of the pseudo-counts.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import special

from judgebias.stats.clustered import (
    Array,
    Interval,
    cluster_sums,
    no_variance_interval,
    quantile,
)
from judgebias.stats.fitting import maximise

_BLOCK = 1 << 13  # Observations at a time, so that a block's passes stay in the processor's cache.
_WARM_START = 100_000
_RIDGE = 1e-5  # Only so that terms which copy each other have a solution.
_MOST_CORRECTED = 20_000  # With more clusters than this, no one cluster has leverage to speak of.


@dataclass(frozen=True)
class Fit:
    coefficients: Array
    information: Array
    smoothing: float
    """How far each share was moved toward a half, as a fraction of the way."""
    weights: Array | None = None


def fit(
    design: Array,
    shares: Array,
    clusters: Array,
    pseudo_count: float = 0.0,
    weights: Array | None = None,
) -> Fit:
    """Quasi-likelihood by Newton's method, which raises NotConverged if it fails.

    `pseudo_count` observations, half of them wins, are spread evenly over the real ones. They keep
    the fit finite, and its interval wide, where the terms predict every outcome.
    """
    size = len(shares)
    smoothing = pseudo_count / ((size if weights is None else weights.sum()) + pseudo_count)
    coefficients = np.zeros(len(design))
    if size > 4 * _WARM_START:
        few = np.flatnonzero(clusters % (size // _WARM_START) == 0)
        if 0 < len(few) < size / 2:
            coefficients = fit(design[:, few], shares[few], clusters[few], 1.0).coefficients

    evaluate = partial(_evaluate, design, shares, smoothing, weights)
    coefficients, information = maximise(evaluate, coefficients, 1e-10 * size)
    return Fit(coefficients, information, smoothing, weights)


def mean_prediction(
    model: Fit, design: Array, shares: Array, clusters: Array, at: Array, confidence: float = 0.95
) -> Interval:
    """The mean of the fitted shares at the columns of `at`, with an interval on the logit scale."""
    predicted = _logistic(model.coefficients @ at)
    mean = float(predicted.mean())
    gradient = at @ (predicted * (1 - predicted)) / len(predicted) / (mean * (1 - mean))
    direction = np.linalg.solve(model.information, gradient)

    influence = np.empty(len(shares))
    model_sd = np.empty(len(shares))  # Of each row's influence, were its share a coin flip.
    pseudo_variance = 0.0  # What the pseudo-counts add.
    for rows, terms, target in _blocks(design, shares, model.smoothing):
        fitted = _logistic(model.coefficients @ terms)
        sensitivity = direction @ terms
        if model.weights is not None:
            sensitivity *= model.weights[rows]
        spread = fitted * (1 - fitted)
        influence[rows] = sensitivity * (target - fitted)
        model_sd[rows] = np.abs(sensitivity) * np.sqrt(spread)
        pseudo_variance += model.smoothing * float((sensitivity * sensitivity) @ (0.5 - spread))

    present = np.bincount(clusters) > 0
    count = int(np.count_nonzero(present))
    if count > _MOST_CORRECTED:
        totals = cluster_sums(influence, clusters)
        variance = float(totals @ totals)
    else:
        codes = (np.cumsum(present) - 1)[clusters]
        variance = _corrected_variance(model, design, shares, codes, direction, gradient)
    # Satterthwaite, as if the rows of a cluster all went one way.
    variances = cluster_sums(model_sd, clusters) ** 2
    df = max(float(variances.sum() ** 2 / (variances @ variances)) - 1, 1.0)

    se = math.sqrt(variance + pseudo_variance)
    margin = quantile(confidence, df) * se
    low, high = map(float, special.expit(special.logit(mean) + np.array([-margin, margin])))
    unseen = no_variance_interval(mean, count, confidence)
    # Where nearly all shares are equal, the few others say little about the variance.
    if (unseen[0] < low or unseen[1] > high) and np.mean(shares == np.median(shares)) > 0.75:
        low, high = min(low, unseen[0]), max(high, unseen[1])
    return Interval(mean, low, high, se * mean * (1 - mean), df, count, confidence)


def _corrected_variance(
    model: Fit, design: Array, shares: Array, codes: Array, direction: Array, gradient: Array
) -> float:
    """Each cluster's influence times that of leaving it out: between CR0 and CR3, as CR2 is."""
    terms, count = len(design), int(codes.max()) + 1
    fitted = _logistic(model.coefficients @ design)
    residuals = shares + model.smoothing * (0.5 - shares) - fitted
    weights = fitted * (1 - fitted)
    if model.weights is not None:
        residuals, weights = residuals * model.weights, weights * model.weights
    scores = np.stack([cluster_sums(term * residuals, codes) for term in design], axis=1)
    information = np.empty((count, terms, terms))
    for one in range(terms):
        weighted = design[one] * weights
        for other in range(one + 1):
            sums = cluster_sums(weighted * design[other], codes)
            information[:, one, other] = information[:, other, one] = sums
    # The sliver that stays in keeps the matrix invertible where one cluster alone has a term.
    without_cluster = model.information - 0.999 * information
    left_out = np.linalg.solve(without_cluster, scores[:, :, None])[:, :, 0] @ gradient
    return float(np.abs((scores @ direction) * left_out).sum())


def _evaluate(
    design: Array, shares: Array, smoothing: float, weights: Array | None, coefficients: Array
) -> tuple[Array, Array, Array]:
    """The log-likelihood's gradient, Newton's step, and the information."""
    score, information = -_RIDGE * coefficients, _RIDGE * np.eye(len(design))
    for rows, terms, target in _blocks(design, shares, smoothing):
        fitted = _logistic(coefficients @ terms)
        weighted = terms if weights is None else terms * weights[rows]
        score += weighted @ (target - fitted)
        information += (weighted * (fitted * (1 - fitted))) @ terms.T
    return score, np.linalg.solve(information, score), information


def _blocks(design: Array, shares: Array, smoothing: float) -> Iterator[tuple[slice, Array, Array]]:
    for start in range(0, len(shares), _BLOCK):
        rows = slice(start, start + _BLOCK)
        target = shares[rows] * (1 - smoothing) + smoothing / 2
        yield rows, design[:, rows].astype(np.float64, copy=False), target


def _logistic(odds: Array) -> Array:
    """Several times as fast as `special.expit`, and never exactly 0 or 1."""
    return np.asarray(1 / (1 + np.exp(-np.clip(odds, -35, 35))))
