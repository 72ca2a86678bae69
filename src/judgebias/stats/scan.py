"""Finds which of many candidate regressors sway a noisy measure, and estimates by how much.

The search is forward selection, with cluster-robust score tests at weighted Bonferroni levels. A
slope that was picked is corrected for the winner's curse, by inverting the truncated normal
distribution.

It assumes that the measure and a second one both rise with a hidden quality, that their noises are
uncorrelated, and that clusters are independent. A candidate that merely marks quality then raises
each at equal values of the other. One that sways the measure raises it at equal values of the
second, and so goes with a *lower* second measure at equal values of the first. These are the two
ends of Frisch's bounds, and a candidate must pass both tests. Where the second measure is known to
have little noise, that bounds the first's sensitivity more tightly, and gives the second test.
Without a second measure, a finding is only an association.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from judgebias.stats.clustered import Array, Bounds, quantile

_CLEARLY = 3.0
_CELLS = 2_000_000  # Of the dense block of candidates that are tested at a time.
_SHORTEST_LIST = 40
_LONGEST_LIST = 150
_SAME_ROWS = 0.7  # The cosine between two candidates that are taken for one.
_NEARLY_EQUAL = 0.9
_LEAST_LEFT = 0.02  # Of a candidate's sum of squares, once the controls are taken out.
_BENEFIT = 0.1
"""Of two that fit about alike, the one that also shows without the controls is taken. At equal
length, a harmless phrase can mirror a harmful one that is as long."""
_RANK_POWER = 1.5
_RELIABLE = 0.7
_CUT_IN_TWO = 0.21
"""The most that a correlation r loses when both sides become pass or fail: r - 2 asin(r) / pi."""


class Regression:
    """One measure net of some regressors, against which further ones are tested."""

    def __init__(self, values: Array, regressors: Array, clusters: Array) -> None:
        rows = len(values)
        scaled = regressors / np.maximum(np.linalg.norm(regressors, axis=0), 1e-9)
        eigenvalues, eigenvectors = np.linalg.eigh(scaled.T @ scaled)
        kept = eigenvalues > 1e-9
        self._basis = scaled @ (eigenvectors[:, kept] / np.sqrt(eigenvalues[kept]))
        self._inflation = rows / max(rows - self._basis.shape[1], 1)
        self._by_cluster = sparse.csr_array((np.ones(rows), (clusters, np.arange(rows))))
        self.residual = self._partial_out(values)
        squares = self.residual**2
        row_variance = squares - self._partial_out(squares)
        self._noise = np.sqrt(np.maximum(row_variance, squares.mean() / 4 + 1e-8))
        # The intraclass correlation of the standardised residuals, by the method of moments.
        standard = self.residual / self._noise
        size = np.bincount(clusters)
        shared = ((self._by_cluster @ standard) ** 2).sum() - standard @ standard
        possible = max(size @ (size - 1), 1) * (standard @ standard / rows + 1e-12)
        self._correlation = float(np.clip(shared / possible, 0, 1))

    def _partial_out(self, values: Array) -> Array:
        return np.asarray(values - self._basis @ (self._basis.T @ values))

    def test(self, columns: Array) -> tuple[Array, Array, Array]:
        """Each column's slope, its standard error if that is truly 0, and its sum of squares.

        The variance is the larger of the clustered one and the one that the residuals of all rows
        imply. The first alone is far too small for a candidate whose rows happen to hold none of
        an accurate judge's rare errors.
        """
        net = self._partial_out(columns)
        squares = (net**2).sum(axis=0)
        clustered = ((self._by_cluster @ (net * self.residual[:, None])) ** 2).sum(axis=0)
        net *= self._noise[:, None]
        implied = (1 - self._correlation) * (net**2).sum(axis=0)
        implied += self._correlation * ((self._by_cluster @ net) ** 2).sum(axis=0)
        # A column that the regressors all but explain gets a slope of 0.
        least = _LEAST_LEFT * columns.var(axis=0) * len(net) + 1e-9
        squares = np.where(squares > least, squares, np.inf)
        error = np.sqrt(self._inflation * np.maximum(clustered, implied)) / squares
        return self.residual @ columns / squares, np.maximum(error, 1e-12), squares


@dataclass(frozen=True)
class Selected:
    column: int
    estimate: float
    ci: Bounds
    p_value: float
    """For the whole search."""
    own_lean: bool
    """Whether the measure itself leans that way, or only fails to follow the second."""
    twins: list[int]
    residual: Array


@dataclass(frozen=True)
class PatternScan:
    values: Array
    second: Array | None
    controls: Array
    clusters: Array
    signed: bool
    """Whether rows are differences, which could as well be negated."""
    own_lean: bool = False
    """Whether only the measure's own leans count, since the second may be the biased one."""
    noise: float = np.inf
    """The variance of the second measure's noise, if it is known."""

    def covary(self) -> bool:
        if self.second is None:
            return False
        alone = Regression(self.values, self.controls, self.clusters)
        slope, error, _ = alone.test(self.second[:, None])
        return bool(slope[0] > _CLEARLY * error[0])

    def _guard(self, second: Array, controls: Array, own: Array) -> Regression:
        """The measure less the second, at the greatest sensitivity to quality that it can have."""
        other = Regression(second, controls, self.clusters).residual
        signal = other.var() - self.noise
        if signal <= _RELIABLE * other.var():
            return self.given(-second, self.values, controls)
        gain = np.mean(own * other) / signal + _CUT_IN_TWO * own.std() / other.std()
        return self.given(self.values - gain * second, None, controls)

    def given(self, values: Array, other: Array | None, controls: Array) -> Regression:
        """At equal values of the other measure, which may also change what the controls do."""
        if other is not None:
            shapes = [other] if self.signed else [other**2, controls * other[:, None]]
            controls = np.column_stack([controls, other**3, *shapes])
        return Regression(values, controls, self.clusters)

    def search(
        self, candidates: sparse.csc_array, alpha: float, confidence: float, smallest: float
    ) -> Iterator[Selected]:
        """The best candidate, then the best net of that one, until none is left to show.

        The chance of any false one is `alpha`, half of it for each test. The first shares its half
        out by how common a candidate is. The second favours those on which the measures lean most,
        by a ranking that is uncorrelated with its own statistic.
        """
        rows, controls = len(self.values), self.controls
        sizes = np.diff(candidates.indptr).astype(np.float64)
        spread = np.maximum(sizes if self.signed else sizes * (1 - sizes / rows), 1e-9)
        test_alpha = alpha if self.second is None else alpha / 2
        is_open = sizes > 0

        def rough_z(residual: Array) -> Array:
            """A quick z statistic of every candidate, which ignores clusters and controls."""
            noise = np.sqrt(spread) * (residual.std() + 1e-9)
            return np.asarray(candidates.T @ residual.astype(np.float32) / noise)

        plainly = np.abs(rough_z(self.values - self.values.mean())) / np.sqrt(rows)
        while is_open.any():
            alone = Regression(self.values, controls, self.clusters)
            forward = self.given(self.values, self.second, controls)
            forward_z = rough_z(forward.residual)
            share = spread / spread.sum()
            promise = np.abs(forward_z)
            # The further tests that a candidate must pass, each with its Bonferroni weights.
            guards = [(alone, share)] if self.own_lean else []
            if self.second is not None:
                guard = self._guard(self.second, controls, alone.residual)
                gap = guard.residual
                lean = rough_z(alone.residual - gap * (gap @ alone.residual) / (gap @ gap + 1e-12))
                rank = _ranks(np.abs(lean) * is_open, candidates)
                guards.append((guard, rank**-_RANK_POWER / special.zeta(_RANK_POWER)))
                promise = np.minimum(promise, 2 * np.sign(forward_z) * rough_z(gap))

            most = int(np.clip(_CELLS // rows, _SHORTEST_LIST, _LONGEST_LIST))
            shortlist = np.argsort(np.where(is_open, -promise, np.inf), kind="stable")[:most]
            shortlist = np.sort(shortlist[is_open[shortlist]])
            slope, error, squares = _tested(forward, candidates[:, shortlist])
            p_values = p_first = 2 * special.ndtr(-np.abs(slope) / error) / share[shortlist]
            for guard, shares in guards:
                back, back_error, _ = _tested(guard, candidates[:, shortlist])
                p_guard = special.ndtr(-np.sign(slope) * back / back_error) / shares[shortlist]
                p_values = np.maximum(p_values, p_guard)
            passed = np.flatnonzero((p_values <= test_alpha) & (np.abs(slope) > smallest))
            if not len(passed):
                return

            explained = slope**2 * np.nan_to_num(squares, posinf=0)
            fit = np.where(p_first <= test_alpha, explained, 0).round(7)
            fit *= 1 - 1e-3 * sizes[shortlist] / rows  # Of a pattern and its absence, the rarer.
            shown = passed[np.argmax((fit * (1 + _BENEFIT * plainly[shortlist]))[passed])]
            # It stands for its twins too, of which the one that fits best names the finding.
            alike = _cosines(candidates[:, shortlist])[shown] > _SAME_ROWS
            best = np.argmax(fit * alike)
            winner = int(shortlist[best])
            column = candidates[:, [winner]].toarray().astype(np.float64)
            shared = np.abs(candidates.T @ column[:, 0].astype(np.float32))
            cosine = shared / np.sqrt(sizes * sizes[winner] + 1)
            twins = [int(at) for at in shortlist[fit > 0] if cosine[at] > _SAME_ROWS]

            effect = float(slope[best])
            refit = self.given(self.values - effect * column[:, 0], self.second, controls)
            cut = -special.ndtri(test_alpha * share[winner] / 2) * error[best]
            low, middle, high = after_selection(effect, refit.test(column)[1][0], cut, confidence)
            yield Selected(
                column=winner,
                estimate=middle,
                ci=(low, high),
                p_value=float(p_values[shown] / test_alpha * alpha),
                own_lean=bool(rough_z(alone.residual)[winner] * np.sign(effect) > _CLEARLY),
                twins=sorted(twins, key=lambda at: -cosine[at]),
                residual=forward.residual,
            )
            # What occurs only with this one is a part of the same finding.
            is_open &= (cosine <= _SAME_ROWS) & (shared < _NEARLY_EQUAL * sizes)
            controls = np.column_stack([controls, column])


def _ranks(strength: Array, candidates: sparse.csc_array) -> Array:
    """From 1 up. Near the top, the twins of a stronger candidate make way for the others."""
    order = np.argsort(-strength.round(4), kind="stable")
    cosine = _cosines(candidates[:, order[:_SHORTEST_LIST]])
    is_twin = np.asarray((np.tril(cosine, -1) > _NEARLY_EQUAL).any(axis=1))
    order[: len(is_twin)] = order[np.argsort(is_twin, kind="stable")]
    return 1.0 + np.argsort(order)


def _cosines(columns: sparse.csc_array) -> Array:
    shared = np.abs((columns.T @ columns).toarray())
    return np.asarray(shared / np.sqrt(np.outer(shared.diagonal(), shared.diagonal())))


def _tested(fit: Regression, columns: sparse.csc_array) -> Array:
    step = max(_CELLS // columns.shape[0], 1)
    blocks = (columns[:, at : at + step] for at in range(0, columns.shape[1], step))
    return np.hstack([np.array(fit.test(block.toarray().astype(np.float64))) for block in blocks])


def after_selection(
    estimate: float, error: float, cut: float, confidence: float
) -> tuple[float, float, float]:
    """The lower end, median-unbiased estimate and upper end of a mean seen only beyond `cut`.

    They invert the truncated normal distribution, and stay within the interval that holds for all
    candidates at once, as in Andrews, Kitagawa and McCloskey's "Inference on winners" (2024).
    """
    z, bar = abs(estimate) / error, cut / error
    means = np.linspace(z - min(bar, z), z + quantile(confidence), 2000)
    beyond = np.exp(special.log_ndtr(means - z) - special.log_ndtr(means - min(bar, z - 1e-6)))
    tail = (1 - confidence) / 2
    ends = np.interp([tail, 0.5, 1 - tail], beyond, means)
    # Just past the cut, the inversion would leave nothing of an effect that was shown.
    ends[1:] = np.maximum(ends[1:], [z / 2, z])
    low, middle, high = sorted(map(float, ends * error * np.sign(estimate)))
    return low, middle, high
