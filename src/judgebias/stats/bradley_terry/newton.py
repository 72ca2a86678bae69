"""Computes the maximum of the penalised Bradley-Terry quasi-likelihood, by Newton's method.

Slopes and cluster terms have ridge penalties, which are normal priors. The cluster terms are
eliminated from each step by the Schur complement. Games show only differences, so each connected
group's mean strength is held fixed.

It gives no errors. It takes for granted that a maximum exists once unbeaten runs have their
pseudo-counts, and raises NotConverged otherwise.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from judgebias.stats.bradley_terry.games import CACHED, ClusterRows, Games
from judgebias.stats.clustered import Array
from judgebias.stats.fitting import maximise

# A normal prior with a spread of 2 log-odds: on 95% of clusters an average rival takes 2% to 98%.
CLUSTER_PENALTY = 1 / 2**2

_TOLERANCE = 1e-6  # A last step of a thousandth of a standard error.


@dataclass(frozen=True)
class ClusterTerms:
    """How well the hub's rivals do in each cluster, in log-odds."""

    values: Array
    coupling: ClusterRows
    """The Hessian's block between these terms and the other parameters."""
    curvature: Array


@dataclass(frozen=True)
class Solution:
    parameters: Array
    """Strengths, then slopes."""
    residuals: Array
    weights: Array
    """p(1 - p) of each game."""
    hessian: Array
    """With the cluster terms profiled out and the groups' means pinned."""
    clusters: ClusterTerms | None


def solve(games: Games, terms: Array, penalties: Array, hub: int | None, start: Array) -> Solution:
    """With a `hub`, each cluster has a term in that system's games."""
    score = games.softened()
    penalty = np.concatenate([np.zeros(games.systems), penalties])
    size = len(penalty)
    if hub is not None:
        # 1 where a faces the hub, -1 where b does, else 0.
        facing = games.to_games((games.b == hub) * 1.0 - (games.a == hub))
    residuals, weights = np.empty((2, len(games)))

    def evaluate(point: Array) -> tuple[Array, Array, Solution]:
        parameters, values = point[:size], point[size:]
        odds = games.log_odds(parameters, terms)
        if hub is not None:
            odds += facing * values[games.cluster]
        _fill_residuals(score, odds, residuals, weights)
        gradient = games.summed(residuals, terms) - penalty * parameters
        hessian = games.pinned(games.gram(weights, terms))
        hessian[np.diag_indices_from(hessian)] += penalty
        solution = Solution(parameters, residuals, weights, hessian, None)
        if hub is None:
            return gradient, np.linalg.solve(hessian, gradient), solution
        coupling = games.by_cluster(weights * facing, terms)
        curvature = np.bincount(games.cluster, weights * facing**2) + CLUSTER_PENALTY
        value_gradient = np.bincount(games.cluster, residuals * facing) - CLUSTER_PENALTY * values
        hessian -= coupling.scaled(curvature**-0.5).gram()
        step = np.linalg.solve(hessian, gradient - coupling.summed(value_gradient / curvature))
        value_step = (value_gradient - coupling.times(step)) / curvature
        clusters = ClusterTerms(values + value_step, coupling, curvature)
        solution = replace(solution, clusters=clusters)
        gradient = np.concatenate([gradient, value_gradient])
        return gradient, np.concatenate([step, value_step]), solution

    others = np.zeros(len(terms) + (0 if hub is None else games.clusters))
    point, solution = maximise(evaluate, np.concatenate([start, others]), _TOLERANCE)
    return replace(solution, parameters=point[:size])


def plain_strengths(games: Games) -> Array:
    """The strengths without any term, which the matchups' totals are enough to give."""
    share = games.by_matchup(games.softened()) / games.sizes
    residuals, weights = np.empty((2, len(share)))

    def evaluate(strengths: Array) -> tuple[Array, Array, None]:
        _fill_residuals(share, strengths[games.a] - strengths[games.b], residuals, weights)
        gradient = games.by_system(games.sizes * residuals, -games.sizes * residuals)
        hessian = games.pinned(games.laplacian(games.sizes * weights))
        return gradient, np.linalg.solve(hessian, gradient), None

    return maximise(evaluate, np.zeros(games.systems), _TOLERANCE)[0]


def _fill_residuals(score: Array, odds: Array, residuals: Array, weights: Array) -> None:
    """Fills in residuals and weights. Block by block, the passes stay in the cache."""
    for first in range(0, len(odds), CACHED):
        rows = slice(first, first + CACHED)
        chance = np.clip(odds[rows], -30, 30)
        np.exp(np.negative(chance, out=chance), out=chance)
        chance += 1
        np.reciprocal(chance, out=chance)
        np.subtract(score[rows], chance, out=residuals[rows])
        np.multiply(chance, 1 - chance, out=weights[rows])
