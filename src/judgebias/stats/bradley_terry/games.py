"""Computes the sums over games that a Bradley-Terry fit needs, such as X'w and X'WX.

It estimates nothing. It also finds the connected groups of systems, and the unbeaten runs, for
which no finite strength exists without a pseudo-count. It takes for granted that every system
plays, that a's code is below b's, and that scores lie in [0, 1].

The design matrix X is never built. Its row for a game has 1 for system a, -1 for system b, and then
the game's terms.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from judgebias.stats.clustered import Array

BLOCK = 1 << 20
"""The most numbers of a clusters-by-systems array that are held at a time."""
CACHED = 1 << 14
"""So few games at a time that several passes over them stay in the processor's cache."""

# Where clusters hold more than this share of the systems, dense products are faster.
_DENSE = 0.04
# A mean share below this is no win at all.
_NOTHING = 1e-6


@dataclass(frozen=True)
class ClusterRows:
    """Weighted rows of the design matrix, summed within each cluster."""

    systems: sparse.csr_array
    terms: Array

    def gram(self) -> Array:
        clusters, count = self.systems.shape
        if self.systems.nnz < _DENSE * clusters * count:
            among = (self.systems.T @ self.systems).toarray()
        else:
            among = np.zeros((count, count))
            step = max(BLOCK // count, 1)
            for first in range(0, clusters, step):
                block = self.systems[first : first + step].toarray()
                among += block.T @ block
        cross = self.systems.T @ self.terms
        return np.block([[among, cross], [cross.T, self.terms.T @ self.terms]])

    def scaled(self, factors: Array) -> ClusterRows:
        systems = sparse.csr_array(sparse.diags_array(factors) @ self.systems)
        return ClusterRows(systems, factors[:, None] * self.terms)

    def times(self, parameters: Array) -> Array:
        count = self.systems.shape[1]
        return np.asarray(self.systems @ parameters[:count] + self.terms @ parameters[count:])

    def summed(self, weights: Array, rows: slice = slice(None)) -> Array:
        return np.concatenate([self.systems[rows].T @ weights, self.terms[rows].T @ weights])


@dataclass(frozen=True)
class Seats:
    """A seat is one system's games in one cluster. They are sorted by cluster."""

    of_a: Array
    """Each game's seat on side a."""
    of_b: Array
    system: Array
    sizes: Array
    bounds: Array
    """Where each cluster's seats start, and where the last one's end."""

    def sums(self, of_a: Array, of_b: Array) -> Array:
        count = len(self.system)
        return np.bincount(self.of_a, of_a, count) + np.bincount(self.of_b, of_b, count)


class Games:
    """Who met whom. Systems are codes below `systems`, each of which plays, and a < b.

    A matchup is all games of two systems, and a cell is a matchup's games in one cluster.
    """

    def __init__(self, a: Array, b: Array, score: Array, cluster: Array, systems: int) -> None:
        present = np.zeros(cluster.max() + 1, dtype=bool)
        present[cluster] = True
        self.systems, self.clusters = systems, int(np.count_nonzero(present))
        self.independent = self.clusters == len(score)
        """Every game is its own cluster, which spares most of the sorting and summing."""
        # NumPy sorts keys of up to 16 bits by radix.
        matchup = (a * np.int32(systems) + b).astype(np.min_scalar_type(systems**2))
        sizes = np.bincount(matchup)
        self.a, self.b = np.divmod(np.flatnonzero(sizes), systems)
        self.sizes = sizes[sizes > 0]
        self.starts = np.cumsum(self.sizes) - self.sizes
        if self.independent:
            order = np.argsort(matchup, kind="stable")
            self.cluster = self.cell_starts = np.arange(len(order))
        else:
            key = matchup.astype(np.int64) * len(present) + cluster
            order = np.argsort(key)
            self.cluster = (np.cumsum(present) - 1)[cluster[order]]
            self.cell_starts = _run_starts(key[order])
        self.order = order
        """Puts an array that is in the caller's order into that of the games."""
        self.score = score.take(order, mode="clip").astype(np.float64, copy=False)
        self.first_cells = np.searchsorted(self.cell_starts, self.starts)
        self.played = self.by_system(self.sizes, self.sizes)
        self.group = self._components(self.a, self.b, "weak")
        """Systems that a chain of games connects share a number."""
        self.lopsided = self._lopsided()
        """Matchups between sets of systems of which one never took anything from the other."""

    def __len__(self) -> int:
        return len(self.score)

    def by_matchup(self, values: Array) -> Array:
        if values.dtype == np.bool_:  # Counting is faster than converting.
            return np.add.reduceat(values.view(np.int8), self.starts, dtype=np.int32) * 1.0
        return np.add.reduceat(values, self.starts, axis=-1, dtype=np.float64)

    def by_cell(self, values: Array) -> Array:
        if len(self.cell_starts) == len(self):
            return values
        return np.add.reduceat(values, self.cell_starts)

    def over_cells(self, of_cells: Array) -> Array:
        """Sums each matchup's cells."""
        return np.add.reduceat(of_cells, self.first_cells)

    def cell_sizes(self) -> Array | int:
        if len(self.cell_starts) == len(self):
            return 1
        return np.diff(self.cell_starts, append=len(self))

    @cached_property
    def seats(self) -> Seats:
        first = self.cluster * self.systems
        keys = np.concatenate([first + self.to_games(side) for side in (self.a, self.b)])
        seats, seat, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        cluster, system = np.divmod(seats, self.systems)
        bounds = np.append(_run_starts(cluster), len(seats))
        return Seats(seat[: len(self)], seat[len(self) :], system, sizes, bounds)

    def clusters_by_system(self) -> Array:
        return self.played if self.independent else np.bincount(self.seats.system)

    def by_system(self, of_a: Array, of_b: Array) -> Array:
        """Sums one value per matchup and side."""
        return np.bincount(self.a, of_a, self.systems) + np.bincount(self.b, of_b, self.systems)

    def to_games(self, of_matchups: Array) -> Array:
        return np.repeat(of_matchups, self.sizes)

    def log_odds(self, parameters: Array, terms: Array) -> Array:
        odds = self.to_games(parameters[self.a] - parameters[self.b])
        if len(terms):
            odds += parameters[self.systems :] @ terms
        return odds

    def summed(self, weights: Array, terms: Array) -> Array:
        """X'w."""
        totals = self.by_matchup(weights)
        return np.concatenate([self.by_system(totals, -totals), terms @ weights])

    def gram(self, weights: Array, terms: Array) -> Array:
        """X'WX."""
        totals, among = np.zeros((len(terms), len(self.a))), np.zeros((len(terms), len(terms)))
        for first in range(0, len(self) if len(terms) else 0, CACHED):
            rows = slice(first, first + CACHED)
            low, high = np.searchsorted(self.starts, [first + 1, rows.stop])
            starts = np.maximum(self.starts[low - 1 : high] - first, 0)
            weighted = terms[:, rows] * weights[rows]
            totals[:, low - 1 : high] += np.add.reduceat(weighted, starts, axis=1)
            for place, term in enumerate(weighted):  # A product of so few rows would be slower.
                among[place, place:] += terms[place:, rows] @ term
        among += np.triu(among, 1).T
        cross = np.reshape([self.by_system(each, -each) for each in totals], (-1, self.systems))
        return np.block([[self.laplacian(self.by_matchup(weights)), cross.T], [cross, among]])

    def laplacian(self, totals: Array) -> Array:
        """The systems' block of X'WX, from each matchup's total weight."""
        block = np.diag(self.by_system(totals, totals))
        block[self.a, self.b] = block[self.b, self.a] = -totals
        return block

    def by_cluster(self, weights: Array, terms: Array) -> ClusterRows:
        sums = np.empty((self.clusters, len(terms)))
        for place, term in enumerate(terms):
            sums[:, place] = np.bincount(self.cluster, weights * term, self.clusters)
        seats = (self.seats.sums(weights, -weights), self.seats.system, self.seats.bounds)
        return ClusterRows(sparse.csr_array(seats, shape=(self.clusters, self.systems)), sums)

    def centring(self) -> Array:
        """The matrix that gives each system its group's mean."""
        together = self.group[:, None] == self.group
        return np.asarray(together / together.sum(axis=1))

    def pinned(self, gram: Array) -> Array:
        """Games show only differences in strength; this holds each group's mean at 0."""
        count = self.systems
        pinned = gram.copy()
        pinned[:count, :count] += self.centring()
        return pinned

    def arranged(self, terms: Sequence[Array]) -> Array:
        """The caller's columns as one row each, in the order of the games."""
        rows = np.empty((len(terms), len(self)))
        for row, term in zip(rows, terms, strict=True):
            row[:] = term.take(self.order, mode="clip")
        return rows

    def beyond_systems(self, terms: Array) -> Array:
        """The terms' sums of squares and products, once who played whom is accounted for."""
        count = self.systems
        gram = self.pinned(self.gram(np.broadcast_to(1.0, len(self)), terms))
        cross = gram[:count, count:]
        explained = cross.T @ np.linalg.solve(gram[:count, :count], cross)
        return np.asarray(gram[count:, count:] - explained)

    def softened(self) -> Array:
        """Scores with one tie spread over each unbeaten run, whose strength is else infinite."""
        if not self.lopsided.any():
            return self.score
        bloc = self._blocs()
        cells = np.diff(self.first_cells, append=len(self.cell_starts)) * self.lopsided
        run = np.bincount(bloc, self.by_system(cells, cells))[bloc]
        pseudo_share = 0.5 / (np.minimum(run[self.a], run[self.b]) + 1)
        least = self.to_games(np.where(self.lopsided, pseudo_share, 0.0))
        return np.asarray(np.clip(self.score, least, 1 - least))

    def _blocs(self) -> Array:
        """Systems share a number if a chain of wins or ties leads from each to the other."""
        share = self.by_matchup(self.score) / self.sizes
        a_took, b_took = share > _NOTHING, share < 1 - _NOTHING
        winners = np.concatenate([self.a[a_took], self.b[b_took]])
        losers = np.concatenate([self.b[a_took], self.a[b_took]])
        return self._components(winners, losers, "strong")

    def _lopsided(self) -> Array:
        bloc = self._blocs()
        return np.asarray(bloc[self.a] != bloc[self.b])

    def _components(self, start: Array, end: Array, connection: Literal["weak", "strong"]) -> Array:
        graph = sparse.csr_array((np.ones(len(start)), (start, end)), shape=(self.systems,) * 2)
        return connected_components(graph, connection=connection)[1]


def _run_starts(ordered: Array) -> Array:
    return np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1]]))
