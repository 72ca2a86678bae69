"""Estimates intervals for strengths, slopes, win rates and ranks, from a Bradley-Terry fit.

Slopes get t intervals. Strengths and win rates get t intervals on the log-odds scale, bent as
Wilson's interval is, and a win rate's error follows by the delta method. A rank's interval comes
from pairwise tests with Holm's correction.

It assumes that the model holds and that the fitted parameters are about normal, with the given
covariance. Each interval holds for its own system, and not for all at once.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import special

from judgebias.stats.clustered import Array, quantile
from judgebias.stats.holm import holm


@dataclass(frozen=True)
class Intervals:
    estimate: Array
    low: Array
    high: Array


@dataclass(frozen=True, kw_only=True)
class Strengths:
    parameters: Array
    """Log-odds: each system's strength, with a mean of 0 in each group, then each term's slope."""
    covariance: Array
    group: Array
    df: Array
    own_error: Array
    """Each system's standard error if all else were known."""
    slope_df: float
    balanced: int | None
    """The term that win rates average over 1 and -1."""
    separated: bool
    """A term predicts nearly every game, which leaves little to tell the systems apart."""

    @property
    def values(self) -> Array:
        return self.parameters[: len(self.group)]

    def strengths(self, confidence: float) -> Intervals:
        error = _error(self.covariance.diagonal()[: len(self.group)], self.own_error)
        margin = _margin(error, self.own_error, self.df, confidence)
        return Intervals(self.values, self.values - margin, self.values + margin)

    def slopes(self, confidence: float, weights: Array | None = None) -> Intervals:
        """Each slope, or the sum that each row of `weights` makes of them."""
        count = len(self.group)
        weights = np.eye(len(self.parameters) - count) if weights is None else weights
        estimate = weights @ self.parameters[count:]
        error = np.sqrt((weights @ self.covariance[count:, count:] * weights).sum(axis=1))
        margin = quantile(confidence, self.slope_df) * error
        return Intervals(estimate, estimate - margin, estimate + margin)

    def win_rates(self, against: int | None, confidence: float) -> Intervals:
        """Against one system, or else against every other of the group equally.

        NaN for a system that has no such opponent.
        """
        count = len(self.group)
        opponents = self._rivals()
        if against is not None:
            opponents &= np.arange(count) == against
        rated = np.flatnonzero(opponents.any(axis=1))
        weights = opponents[rated] / opponents[rated].sum(axis=1, keepdims=True) / 2
        lead = self.values[rated, None] - self.values
        shift = 0.0 if self.balanced is None else self.parameters[count + self.balanced]
        up, down = (special.expit(np.clip(lead + side * shift, -30, 30)) for side in (1, -1))
        rate = (weights * (up + down)).sum(axis=1)
        rise, fall = weights * up * (1 - up), weights * down * (1 - down)

        jacobian = np.zeros((len(rated), len(self.parameters)))
        jacobian[:, :count] = -(rise + fall)
        jacobian[np.arange(len(rated)), rated] = (rise + fall).sum(axis=1)
        if self.balanced is not None:
            jacobian[:, count + self.balanced] = (rise - fall).sum(axis=1)
        variance = (jacobian @ self.covariance * jacobian).sum(axis=1) / (rate * (1 - rate)) ** 2
        own_error, df = self.own_error[rated], self.df[rated]
        if against is not None:
            own_error = np.maximum(own_error, self.own_error[against])
            df = np.minimum(df, self.df[against])
        margin = _margin(_error(variance, own_error), own_error, df, confidence)
        rates = np.full((3, count), np.nan)
        log_odds = special.logit(rate)
        rates[:, rated] = rate, special.expit(log_odds - margin), special.expit(log_odds + margin)
        return Intervals(*rates)

    def ranks(self) -> Array:
        """Within each group; equal strengths share the better rank."""
        better = self.values > self.values[:, None] + 1e-7
        return np.asarray(1 + (better & self._rivals()).sum(axis=1))

    def rank_bounds(self, confidence: float) -> Array:
        """Each system's best rank, and its worst.

        A system's interval leaves out only the places of systems that are shown to be better or
        worse than it, after Holm's correction over its comparisons. So each interval holds with
        at least this confidence, one system at a time.
        """
        count = len(self.group)
        variance = self.covariance.diagonal()[:count]
        ranks = np.empty((2, count), dtype=np.int64)
        for system, is_rival in enumerate(self._rivals()):
            rivals = np.flatnonzero(is_rival)
            lead = self.values[system] - self.values[rivals]
            own_error = np.maximum(self.own_error[system], self.own_error[rivals])
            shared = self.covariance[system, rivals]
            error = _error(variance[system] + variance[rivals] - 2 * shared, own_error)
            # The inverse of `_margin`.
            statistic = (
                2 * np.sinh(np.minimum(np.abs(lead) / error * own_error / 2, 50)) / own_error
            )
            p = 2 * special.stdtr(np.minimum(self.df[system], self.df[rivals]), -statistic)
            shown = np.asarray(holm(p.tolist())) < 1 - confidence
            better = (shown & (lead < 0)).sum()
            worse = (shown & (lead > 0)).sum()
            ranks[:, system] = 1 + better, 1 + len(rivals) - worse
        return ranks

    def _rivals(self) -> Array:
        return np.asarray(
            (self.group[:, None] == self.group) & ~np.eye(len(self.group), dtype=bool)
        )


def _error(variance: Array, own_error: Array) -> Array:
    """Two systems that fared alike in every cluster differ by an estimated variance of 0."""
    return np.sqrt(np.maximum(variance, (own_error / 10) ** 2))


def _margin(error: Array, own_error: Array, df: Array, confidence: float) -> Array:
    """t standard errors, bent for a system with few games as Wilson's interval is.

    On the log-odds scale Wilson's interval is the estimate +- 2 asinh(z se / 2).
    """
    critical = special.stdtrit(df, 0.5 + confidence / 2)
    return np.asarray(error * 2 * np.arcsinh(critical * own_error / 2) / own_error)
