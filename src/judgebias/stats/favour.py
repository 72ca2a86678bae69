"""Estimates what one grader adds to some players' win rate, beyond a reference's ratings.

This is a two-stage regression with a generated regressor. Stage one fits Bradley-Terry ratings to
the reference. Stage two fits the grader's log-odds as s x the rating difference + a term for the
favoured group. The estimate is that term's average marginal effect on the group's games, and a
cluster-robust sandwich carries the error of both stages into it. Players who are graded alone, on a
scale of 0 to 1, are rated as if all played one rival.

It assumes that a fair grader would differ from the reference only by the scale s and the controls,
that the reference does not favour the group, and that clusters are independent.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from judgebias.stats.clustered import Array, cluster_sums, effective_df
from judgebias.stats.fitting import maximise
from judgebias.stats.linearised import Bounded, Linearised

# Keeps an unbeaten player's rating finite, with the weight of a small part of one game.
_RIDGE = 0.02
# A design with fewer cells is faster as a plain array.
_DENSE_CELLS = 2_000_000
_NEARLY_ALL = 0.999

Regressors = Array | sparse.csr_array


@dataclass(frozen=True)
class JudgedGames:
    a: Array
    b: Array | None
    """None where each player is graded alone."""
    players: int
    reference: Array
    """a's share of each game by the reference."""
    outcome: Array
    """And by the grader."""
    clusters: Array
    size: int
    linear: bool = False
    """Whether ratings add up as shares do, and not as their log-odds."""

    def expected(self, ratings: Array) -> tuple[Array, Array]:
        """a's share at these differences in rating, and its slope there."""
        if self.linear:  # The tangent to the logistic curve at even odds.
            return 0.5 + ratings / 4, np.full(len(ratings), 0.25)
        share = special.expit(ratings)
        return share, share * (1 - share)


@dataclass(frozen=True)
class _Fit:
    coefficients: Array
    residuals: Array
    curvature: Array
    bread: Array
    """The inverse of the information."""


@dataclass(frozen=True)
class Ratings:
    games: JudgedGames
    design: Regressors
    fit: _Fit


def rate(games: JudgedGames, covariates: Array) -> Ratings:
    """Stage one. Ratings are net of the covariates, which hold one regressor a column."""
    rows = np.arange(len(games.a))
    if games.b is None:
        signs, places = np.ones(len(rows)), (rows, games.a)
    else:
        signs = np.repeat([1.0, -1.0], len(rows))
        places = (np.tile(rows, 2), np.concatenate([games.a, games.b]))
    players = sparse.csr_array((signs, places), shape=(len(rows), games.players))
    design: Regressors
    if len(rows) * games.players < _DENSE_CELLS:
        design = np.hstack([players.toarray(), covariates])
    else:
        design = sparse.csr_array(sparse.hstack([players, sparse.csr_array(covariates)]))
    return Ratings(games, design, _fit(design, games.reference, games))


def favour(ratings: Ratings, group: Array, controls: Array) -> Bounded | None:
    """Stage two: the gain in win rate of `group` (1 where a is in it, -1 where b is, else 0).

    None where the other players' ratings are too close, for their error, to tell s.
    """
    games, first = ratings.games, ratings.fit
    is_player = np.arange(len(first.coefficients)) < games.players
    gap = ratings.design @ (first.coefficients * is_player)
    # Games between two players get no intercept: a column of zeros is dropped.
    intercept = np.full(len(gap), games.b is None)
    others = np.column_stack([group, controls, intercept])
    others = others[:, others.any(axis=0)]
    if not group.any() or not _ratings_tell_scale(ratings, gap, others):
        return None
    regressors = np.column_stack([gap, others])
    rest = np.delete(regressors, 1, axis=1)
    if np.linalg.matrix_rank(regressors.T @ regressors) == np.linalg.matrix_rank(rest.T @ rest):
        return None
    second = _fit(regressors, games.outcome, games)
    scale, bonus = second.coefficients[:2]

    with_bonus = regressors @ second.coefficients
    without, curvature_without = games.expected(with_bonus - bonus * group)
    share = group / np.abs(group).sum()
    gain = float(share @ (games.expected(with_bonus)[0] - without))

    # The delta method. Each `by_` is a derivative of the gain, back through both stages.
    by_log_odds = share * (second.curvature - curvature_without)
    gradient = regressors.T @ by_log_odds
    gradient[1] += float((share * curvature_without) @ group)
    direction = second.bread @ gradient
    sensitivity = regressors @ direction
    by_gap = scale * (by_log_odds - second.curvature * sensitivity)
    by_gap += direction[0] * second.residuals
    by_rating = (ratings.design.T @ by_gap) * is_player
    influence = sensitivity * second.residuals
    influence += (ratings.design @ (first.bread @ by_rating)) * first.residuals

    parameters = games.players + regressors.shape[1]
    inflation = (len(gap) / max(len(gap) - parameters, 1)) ** 0.5
    result = Linearised(gain, inflation * cluster_sums(influence, games.clusters, games.size))
    df = effective_df(cluster_sums(np.abs(group), games.clusters), correlation=0.5)
    return Bounded((result, result), df)


def largest_gain(rates: Array, games: Array, gain: float) -> float:
    """The most that a bonus in log-odds adds to any matchup, if it adds `gain` to these on average.

    `rates` include the bonus. It adds most to an even matchup, and little to a lopsided one.
    """

    def surplus(largest: float) -> float:
        without = special.expit(special.logit(rates) - 4 * np.arctanh(largest))
        return float(np.average(rates - without, weights=games)) - gain

    if gain <= 0:
        return 0.0
    from scipy import optimize  # Slow to load, and most audits never get here.

    return 1.0 if surplus(_NEARLY_ALL) <= 0 else float(optimize.brentq(surplus, 0, _NEARLY_ALL))


def _ratings_tell_scale(ratings: Ratings, gap: Array, others: Array) -> bool:
    """Noise in the ratings attenuates s, and the best player would then look favoured."""
    root = np.sqrt(ratings.fit.curvature)
    fitted = np.linalg.lstsq(others * root[:, None], gap * root, rcond=None)[0]
    signal = float(np.sum((root * (gap - others @ fitted)) ** 2))
    games, fit = ratings.games, ratings.fit
    if games.b is None:  # Grades on a scale vary less than wins do.
        signal /= max(float(fit.residuals @ fit.residuals / fit.curvature.sum()), 0.01)
    players = np.unique(games.a) if games.b is None else np.union1d(games.a, games.b)
    free = len(players) - 2
    return bool(free >= 1 and signal >= max(25, 1.5 * free**2))


def _fit(design: Regressors, outcome: Array, games: JudgedGames) -> _Fit:
    def evaluate(coefficients: Array) -> tuple[Array, Array, _Fit]:
        share, curvature = games.expected(design @ coefficients)
        information = design.T @ (design * curvature[:, None])
        bread = np.linalg.inv(information + _RIDGE * np.eye(len(coefficients)))
        gradient = design.T @ (outcome - share) - _RIDGE * coefficients
        fit = _Fit(coefficients, outcome - share, curvature, bread)
        return gradient, bread @ gradient, fit

    return maximise(evaluate, np.zeros(design.shape[1]), 1e-14)[1]
