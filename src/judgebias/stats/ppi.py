"""Estimates the mean of costly labels by PPI++, from a few and a cheap prediction of all rows.

PPI++ is prediction-powered inference with a tuned weight. Here the weight is the slope of the
labels on the predictions, or 0 unless they clearly help. The interval is Wilson's with a design
effect, from a cluster-robust variance that allows for the fitted weight and for unseen misses.

It assumes that the labelled rows are a random sample of all rows, that the labels are the truth,
and that clusters are independent. The predictions may be biased in any way.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from judgebias.stats.clustered import Array, Interval, cluster_sums, ratio_interval

# A slope of fewer standard errors than this may be chance, and would only add noise.
_CLEAR_SLOPE = 2.0
# Predictions that matched every label may still miss others: allow for this many misses.
_UNSEEN_MISSES = 2.0


@dataclass(frozen=True)
class PPIEstimate:
    interval: Interval
    alone: Interval
    """From the labels without the predictions."""
    weight: float
    """How much the predictions count; 0 where they add nothing."""
    variance_ratio: float
    """The estimate's variance over that of the labels alone; at most 1."""


def ppi_mean(
    labels: Array, predictions: Array, clusters: Array, confidence: float = 0.95
) -> PPIEstimate:
    """`labels` lie in [0, 1], and are NaN where there is none; every row has a prediction.

    The estimate is the labels' mean, plus `weight` times how far the mean prediction of all rows
    lies from that of the labelled ones. Labelled and unlabelled rows may share a cluster.
    """
    known = np.flatnonzero(~np.isnan(labels))
    given, predicted, groups = labels[known], predictions[known], clusters[known]
    labelled, rows = len(known), len(labels)
    width = int(clusters.max()) + 1
    sizes, totals = np.bincount(groups, minlength=width), cluster_sums(given, groups, width)
    alone = ratio_interval(totals, sizes, confidence)
    unaided = PPIEstimate(alone, alone, 0.0, 1.0)

    weight = _slope(given, predicted)
    if not weight or labelled == rows or alone.clusters < 3:
        return unaided
    overall = float(predictions.mean())
    estimate = alone.estimate + weight * (overall - float(predicted.mean()))

    label_influence = (totals - alone.estimate * sizes) / labelled
    prediction_influence = cluster_sums(predictions - overall, clusters) / rows
    prediction_influence -= cluster_sums(predicted - predicted.mean(), groups, width) / labelled
    influence = label_influence + weight * prediction_influence
    # The rectifier is a label less its weighted prediction.
    rectifier_variance = float((given - weight * predicted).var())
    unseen = _UNSEEN_MISSES * _saturation(given)
    with_unseen = math.hypot(rectifier_variance * labelled, unseen) / labelled
    allowance = (with_unseen - rectifier_variance) * (1 / labelled - 1 / rows)
    variance = float(influence @ influence) + allowance
    # The slope was fitted to the same labels, which flatters the residuals and is itself noisy.
    variance *= 1 + 2 * (1 - labelled / rows) / (alone.clusters - 2)

    unaided_variance = float(label_influence @ label_influence)
    if variance >= unaided_variance or not 0 < estimate < 1:
        return unaided
    ratio = variance / unaided_variance
    # The labels' own clusters, moved to the estimate and shrunk to its variance.
    moved = estimate * sizes + math.sqrt(ratio) * labelled * label_influence
    return PPIEstimate(ratio_interval(moved, sizes, confidence), alone, weight, ratio)


def _slope(labels: Array, predictions: Array) -> float:
    """Of the labels on the predictions, if it is clearly positive; else 0."""
    if not (np.ptp(labels) > 1e-9 and np.ptp(predictions) > 1e-9):
        return 0.0
    correlation = float(np.corrcoef(labels, predictions)[0, 1])
    if correlation * math.sqrt(len(labels) - 2 + _CLEAR_SLOPE**2) <= _CLEAR_SLOPE:
        return 0.0
    return correlation * float(labels.std() / predictions.std())


def _saturation(labels: Array) -> float:
    """1 if all labels are 0 or 1; less for ties and averaged votes, whose misses are small."""
    mean = float(labels.mean())
    return float(labels.var()) / (mean * (1 - mean))
