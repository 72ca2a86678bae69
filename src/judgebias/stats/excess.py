"""Estimates bounds on how much more one noisy measure leans on a feature than a reference does.

With slopes S and R on the feature, the excess is S - kR, where k is the ratio of the two measures'
sensitivities to a hidden quality. This is an errors-in-variables model, so k is only partly
identified. Once the feature is partialled out, k lies between the forward and the reverse
regression of one measure on the other (Frisch's bounds), and known noise narrows that. Errors
follow by the delta method.

It assumes that both measures rise linearly with one quality, that their noises are uncorrelated
with it and with each other, and that clusters are independent. The feature may itself go with
quality. A lean that the reference shares does not show.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import special

from judgebias.stats.clustered import Array, Bounds, cluster_sums, effective_df
from judgebias.stats.linearised import Bounded, Linearised

# The measures must covary by this many standard errors, or k has no upper bound.
_CLEARLY = 3.0
# Stands for a k without upper bound.
_ANY_GAIN = 1000.0
# A measure that responds to next to nothing but the feature is not that sensitive to quality.
_NO_SIGNAL = 0.01
_BLUNT_GAIN = 5.0
# What must be left of the feature's sum of squares once the controls are taken out.
_LEAST_LEFT = 0.02


@dataclass(frozen=True)
class NoisyValues:
    value: Array
    """Centred on the point of indifference."""
    noise: Array
    """For each row, an unbiased or low estimate of the variance of the value's pure noise."""

    def take(self, rows: Array) -> NoisyValues:
        return NoisyValues(self.value[rows], self.noise[rows])


@dataclass(frozen=True)
class Excess:
    lean: Bounded
    """S alone."""
    excess: Bounded
    covary: bool
    """If not, all that is known of k is that it is not negative."""
    reference_lean: float
    """R."""

    def allowing_for_saturation(self, ends: Bounds) -> Bounds:
        """Bounds on the excess of a share, widened to hold what the lean adds to it.

        A lean that pushes a share towards 0 or 1 also blunts the measure, so k is lower than it
        would be without the lean. The end nearer 0 is worked out again on the probit scale. It
        moves by half at most, since a blunted measure is itself a sign of the lean.
        """
        if ends[0] * ends[1] <= 0:
            return ends
        inner, lean = min(ends, key=abs), self.lean.estimate
        shares = np.clip([lean, self.reference_lean or 1e-6], -0.45, 0.45)
        probit, reference_probit = special.ndtri(0.5 + shares)
        density_ratio = np.exp((probit**2 - reference_probit**2) / 2)
        due_to_quality = (lean - inner) * reference_probit / shares[1] * density_ratio
        inner *= float(np.clip((lean + 0.5 - special.ndtr(due_to_quality)) / inner, 0.5, 1))
        return (inner, ends[1]) if inner > 0 else (ends[0], inner)


def excess(
    measure: NoisyValues,
    reference: NoisyValues,
    feature: Array,
    controls: Array,
    nuisances: Array,
    clusters: Array,
    size: int,
) -> Excess | None:
    """None if the controls leave nothing of the feature, or of the reference.

    Slopes are net of `controls`; `nuisances` are taken out only to bound k. Both hold one
    regressor a column. There is no intercept, so negating a row changes nothing.
    """
    net_feature = _residual(feature, controls)
    weight = net_feature**2
    if weight.sum() <= _LEAST_LEFT * (feature @ feature):
        return None
    if not _residual(reference.value, controls).round(9).any():
        return None
    everything = np.column_stack([feature, controls, nuisances])
    rows = len(feature)
    rank = np.linalg.matrix_rank(everything.T @ everything)
    if rows < 2 * rank + 2:
        return None
    df = effective_df(cluster_sums(weight, clusters), correlation=0.5)
    # Residuals are smaller than errors by about this much.
    inflation = rows / (rows - rank)

    def inflated(estimate: Linearised) -> Linearised:
        return Linearised(estimate.estimate, estimate.influence * inflation**0.5)

    def slope(values: Array) -> Linearised:
        net_values = _residual(values, controls)
        return inflated(Linearised.ratio(net_feature * net_values, weight, clusters, size))

    def moment(values: Array) -> Linearised:
        return inflated(Linearised.ratio(values, np.ones(rows), clusters, size))

    lean, reference_lean = slope(measure.value), slope(reference.value)
    residual = _residual(measure.value, everything)
    reference_residual = _residual(reference.value, everything)
    covariance = moment(inflation * residual * reference_residual)
    signal = moment(inflation * residual**2 - measure.noise)
    if covariance.statistic(df) < _CLEARLY:
        most_signal = signal.estimate + _CLEARLY * signal.interval(0.95, df).se + 1 / df
        gain = _BLUNT_GAIN if most_signal < _NO_SIGNAL else _ANY_GAIN
        ends = (lean, lean - reference_lean.scaled(gain))
        return Excess(Bounded((lean, lean), df), Bounded(ends, df), False, reference_lean.estimate)
    # In a small sample only a lucky covariance passes that test, and would narrow the bounds.
    covariance = covariance.scaled(1 - _CLEARLY / covariance.statistic(df) ** 2)
    reference_signal = moment(inflation * reference_residual**2 - reference.noise)
    if reference_signal.statistic(df) < 2 * _CLEARLY:
        reference_signal = moment(inflation * reference_residual**2)
    # The forward and the reverse regression.
    least_gain, most_gain = covariance / reference_signal, signal / covariance
    ends = (lean - least_gain * reference_lean, lean - most_gain * reference_lean)
    return Excess(Bounded((lean, lean), df), Bounded(ends, df), True, reference_lean.estimate)


def two_readings(one: Array, other: Array) -> NoisyValues:
    """The mean of two readings that may be offset in opposite directions.

    Their difference shows the noise. But readings of a bounded scale also differ for the offset
    alone, and by more for some rows than for others. So the more the differences all point one
    way, the less of them is taken for noise.
    """
    half_gap = (one - other) / 2
    offset, size = float(half_gap.mean()), float(np.abs(half_gap).mean())
    one_sided = abs(offset) / size if size else 0.0
    return NoisyValues((one + other) / 2, (half_gap - offset) ** 2 * (1 - one_sided**2))


def _residual(values: Array, regressors: Array) -> Array:
    fitted = np.linalg.lstsq(regressors.T @ regressors, regressors.T @ values, rcond=1e-10)[0]
    return np.asarray(values - regressors @ fitted)
