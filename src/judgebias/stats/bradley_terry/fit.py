"""Estimates Bradley-Terry strengths and slopes, with a cluster-robust sandwich covariance.

The fit is by quasi-likelihood, with a weak normal prior on the slopes. It assumes that the model
has the expected share right and that clusters are independent, and nothing more of how the shares
are distributed.

With a hub, each cluster has a penalised effect of its own on all of the hub's games alike. The
conditional strengths are then turned into marginal ones by averaging over the clusters (marginal
standardisation), with errors by the delta method.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from scipy import special

from judgebias.stats.bradley_terry.games import BLOCK, ClusterRows, Games
from judgebias.stats.bradley_terry.newton import ClusterTerms, plain_strengths, solve
from judgebias.stats.bradley_terry.sandwich import meat_of
from judgebias.stats.bradley_terry.strengths import Strengths
from judgebias.stats.clustered import Array, effective_df

# In log-odds per standard deviation of a term among the same two systems; real slopes are below 1.
# The prior does no more than keep a slope finite where the term predicts every game.
_SLOPE_PRIOR = 10.0
_SEPARATING_SLOPE = 5.0


def fit(
    games: Games,
    terms: Array | None = None,
    *,
    balanced: int | None = None,
    hub: int | None = None,
    start: Array | None = None,
    free: Array | None = None,
) -> Strengths:
    """Strengths where every term is 0. Shares may be fractions: a tie is 0.5.

    `terms` has one row per term, in the order of the games, and none may be explained by the
    systems. Win rates average the `balanced` term over 1 and -1. With a `hub`, each cluster has
    its own term in that system's games, and strengths are averaged back over clusters; some
    clusters must then hold several games. `free` is `games.beyond_systems(terms)`, if at hand.
    """
    terms = np.empty((0, len(games))) if terms is None else terms
    count = games.systems
    term_sd = np.empty(0)
    if len(terms):
        free = games.beyond_systems(terms) if free is None else free
        term_sd = np.sqrt(free.diagonal() / len(games))
    start = plain_strengths(games) if start is None else start
    solution = solve(games, terms, (term_sd / _SLOPE_PRIOR) ** 2, hub, start)
    parameters = solution.parameters
    separated = bool((np.abs(parameters[count:]) * term_sd > _SEPARATING_SLOPE).any())
    bread = np.linalg.inv(solution.hessian)
    meat = meat_of(games, terms, solution, bread, separated)
    covariance = bread @ meat.matrix @ bread
    if hub is not None and solution.clusters and meat.scores:
        parameters, covariance = _over_clusters(
            games, hub, balanced, parameters, covariance, bread, solution.clusters, meat.scores
        )
        balanced = None
    return Strengths(
        parameters=parameters,
        covariance=covariance,
        group=games.group,
        df=meat.df,
        own_error=meat.own_error,
        slope_df=_slope_df(games) if len(terms) else 1,
        balanced=balanced,
        separated=separated,
    )


def _slope_df(games: Games) -> float:
    if games.independent:
        return max(len(games) - 1, 1)
    return effective_df(np.bincount(games.cluster), correlation=0)


def _over_clusters(
    games: Games,
    hub: int,
    balanced: int | None,
    parameters: Array,
    covariance: Array,
    bread: Array,
    clusters: ClusterTerms,
    scores: ClusterRows,
) -> tuple[Array, Array]:
    """Replace each rival's strength by the log-odds of its mean share against the hub.

    Cluster terms make strengths conditional, and so more extreme than any win rate. The mean is
    uncertain through the parameters, through the cluster terms that move with them, and through
    the draw of the clusters themselves.
    """
    count, size = games.systems, len(parameters)
    rivals = np.flatnonzero((games.group == games.group[hub]) & (np.arange(count) != hub))
    lead = parameters[rivals] - parameters[hub]
    shift = 0.0 if balanced is None else parameters[count + balanced]
    met = np.zeros(games.clusters)
    met[games.cluster[games.to_games((games.a == hub) | (games.b == hub))]] = 1
    met /= met.sum()

    def predictions() -> Iterator[tuple[slice, Array, Array]]:
        step = max(BLOCK // len(rivals), 1)
        for first in range(0, games.clusters, step):
            rows = slice(first, first + step)
            odds = clusters.values[rows, None] + lead
            yield rows, special.expit(odds + shift), special.expit(odds - shift)

    mean = sum(met[rows] @ (up + down) / 2 for rows, up, down in predictions())
    jacobian, with_scores = np.zeros((2, len(rivals), size))
    sampling = np.zeros((len(rivals), len(rivals)))
    for rows, up, down in predictions():
        weight = met[rows, None]
        rise, fall = weight * up * (1 - up) / 2, weight * down * (1 - down) / 2
        slope = rise + fall
        jacobian -= clusters.coupling.summed(slope / clusters.curvature[rows, None], rows).T
        jacobian[np.arange(len(rivals)), rivals] += slope.sum(axis=0)
        jacobian[:, hub] -= slope.sum(axis=0)
        if balanced is not None:
            jacobian[:, count + balanced] += (rise - fall).sum(axis=0)
        deviations = weight * ((up + down) / 2 - mean)
        sampling += deviations.T @ deviations
        with_scores += scores.summed(deviations, rows).T

    scale = np.asarray(1 / (mean * (1 - mean)))
    transform = np.eye(size)
    transform[hub] = 0
    transform[rivals] = scale[:, None] * jacobian
    cross = np.zeros((size, size))
    cross[rivals] = scale[:, None] * with_scores @ bread @ transform.T
    covariance = transform @ covariance @ transform.T + cross + cross.T
    covariance[np.ix_(rivals, rivals)] += sampling * np.outer(scale, scale)
    averaged = parameters.copy()
    averaged[hub], averaged[rivals] = 0, special.logit(mean)

    centre = np.eye(size)
    centre[:count, :count] -= games.centring()
    return centre @ averaged, centre @ covariance @ centre.T
