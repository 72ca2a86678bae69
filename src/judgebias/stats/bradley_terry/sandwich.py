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


def meat(games: Games, terms: Array, solution: Solution, bread: Array, separated: bool) -> Meat:
    """`separated` says that the terms predict every game, so that residuals show nothing."""
    weights = solution.weights
    totals = games.by_matchup(weights)
    information = games.by_system(totals, totals)
    leverage, squares, utmost = _seat_sums(games, weights, information)
    # A cluster pulls the fit towards itself by its share of a system's information (as in CR2).
    residuals = solution.residuals / np.sqrt(1 - np.minimum(leverage, _MOST_LEVERAGE))
    scores = None if games.independent else games.by_cluster(residuals, terms)
    matrix = games.gram(residuals * residuals, terms) if scores is None else scores.gram()
    least = _least_variance(games, weights, bread, separated)
    seen = games.over_cells(games.by_cell(residuals) ** 2)
    lacking = np.maximum(least - seen, 0)
    hidden = np.zeros(games.systems)
    if solution.clusters is None:  # Cluster terms make the hub's residuals cancel by design.
        # Within a cluster, a system's wins over one rival can also cancel its losses to another.
        owed = games.by_system(least - lacking, least - lacking)
        hidden = np.maximum(owed - matrix.diagonal()[: games.systems], 0) / information
    lacking = lacking / totals + np.maximum(hidden[games.a], hidden[games.b])
    if lacking.max() > 1e-12:
        matrix += games.gram(weights * games.to_games(lacking), terms)
    matrix *= len(games) / (len(games) - len(terms))

    # Satterthwaite. Where clusters are all wins or all losses, the variance follows from the
    # mean, and nothing need be paid for estimating it.
    variance = matrix.diagonal()[: games.systems]
    saturation = np.minimum(variance / utmost, 1 - 1e-3)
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
    held = seats.sums(weights, weights)
    share = held / information[seats.system]
    return (
        np.maximum(share[seats.of_a], share[seats.of_b]),
        np.bincount(seats.system, held * held),
        np.bincount(seats.system, held * seats.sizes),
    )


def _least_variance(games: Games, weights: Array, bread: Array, separated: bool) -> Array:
    """A floor under each matchup's variance, for where its residuals cannot show it.

    It is the variance of half an unseen cluster of all wins or all losses, as far as the fit leans
    on that matchup alone. So a single game, a run of ties and an unbeaten run all get an interval
    of some width, and ordinary residuals lie above it.
    """
    a, b = games.a, games.b
    cell_weights = games.by_cell(weights)
    utmost = cell_weights * games.cell_sizes()
    reliance = bread[a, a] + bread[b, b] - 2 * bread[a, b]
    most = games.over_cells(utmost)
    least = np.minimum(reliance * games.over_cells(utmost * cell_weights) / 2, most)
    return np.where(games.lopsided | separated, most, least)
