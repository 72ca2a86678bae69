"""Estimates the variance of the Bradley-Terry scores: the meat of the cluster-robust sandwich.

Residuals are scaled up for leverage, which approximates CR2, and each system gets Satterthwaite's
degrees of freedom. Where residuals cannot show a matchup's variance, as after a single game or an
unbeaten run, a floor of our own stands in for it.

It assumes independent clusters. Games within a cluster may be correlated in any way.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from judgebias.stats.bradley_terry.games import ClusterRows, Games
from judgebias.stats.bradley_terry.newton import Solution
from judgebias.stats.clustered import Array

_MOST_LEVERAGE = 0.75


@dataclass(frozen=True)
class Meat:
    matrix: Array
    scores: ClusterRows | None
    """None where every game is its own cluster."""
    df: Array
    """Each system's degrees of freedom."""
    own_error: Array
    """Each system's standard error if all else were known."""


def meat_of(games: Games, terms: Array, solution: Solution, bread: Array, separated: bool) -> Meat:
    """`separated` says that the terms predict every game, so that residuals show nothing."""
    weights = solution.weights
    totals = games.by_matchup(weights)
    information = games.by_system(totals, totals)
    leverage, squares, most_variance = _seat_sums(games, weights, information)
    # A cluster's leverage is its share of a system's information, and shrinks its residuals.
    residuals = solution.residuals / np.sqrt(1 - np.minimum(leverage, _MOST_LEVERAGE))
    scores = None if games.independent else games.by_cluster(residuals, terms)
    matrix = games.gram(residuals * residuals, terms) if scores is None else scores.gram()
    least = _least_variance(games, weights, bread, separated)
    observed = games.over_cells(games.by_cell(residuals) ** 2)
    shortfall = np.maximum(least - observed, 0)
    hidden = np.zeros(games.systems)
    if solution.clusters is None:  # Cluster terms make the hub's residuals cancel by design.
        # Within a cluster, a system's wins over one rival can also cancel its losses to another.
        system_floor = games.by_system(least - shortfall, least - shortfall)
        hidden = np.maximum(system_floor - matrix.diagonal()[: games.systems], 0) / information
    top_up = shortfall / totals + np.maximum(hidden[games.a], hidden[games.b])
    if top_up.max() > 1e-12:
        matrix += games.gram(weights * games.to_games(top_up), terms)
    matrix *= len(games) / (len(games) - len(terms))

    # Satterthwaite. Where clusters are all wins or all losses, the variance follows from the
    # mean, and nothing need be paid for estimating it.
    variance = matrix.diagonal()[: games.systems]
    saturation = np.minimum(variance / most_variance, 1 - 1e-3)
    df = np.maximum(information**2 / squares - 1, 1) / (1 - saturation) ** 2
    return Meat(matrix, scores, df, np.sqrt(variance) / information)


def _seat_sums(games: Games, weights: Array, information: Array) -> tuple[Array, Array, Array]:
    """Each game's leverage; and by system, the sum of its seats' squared weights, and the
    variance that it would have if each seat's games all went one way."""
    if games.independent:
        least = np.minimum(information[games.a], information[games.b])
        squares = games.by_matchup(weights * weights)
        return weights / games.to_games(least), games.by_system(squares, squares), information
    seats = games.seats
    seat_weights = seats.sums(weights, weights)
    leverage = seat_weights / information[seats.system]
    return (
        np.maximum(leverage[seats.of_a], leverage[seats.of_b]),
        np.bincount(seats.system, seat_weights * seat_weights),
        np.bincount(seats.system, seat_weights * seats.sizes),
    )


def _least_variance(games: Games, weights: Array, bread: Array, separated: bool) -> Array:
    """A floor under each matchup's variance, for where its residuals cannot show it.

    It is the variance of half an unseen cluster of all wins or all losses, as far as the fit leans
    on that matchup alone. So a single game, a run of ties and an unbeaten run all get an interval
    of some width, and ordinary residuals lie above it.
    """
    a, b = games.a, games.b
    cell_weights = games.by_cell(weights)
    cell_most = cell_weights * games.cell_sizes()
    gap_variance = bread[a, a] + bread[b, b] - 2 * bread[a, b]
    most = games.over_cells(cell_most)
    least = np.minimum(gap_variance * games.over_cells(cell_most * cell_weights) / 2, most)
    return np.where(games.lopsided | separated, most, least)
