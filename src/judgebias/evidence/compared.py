"""Sets a judge beside another opinion of the same rows, to estimate its excess and its favour.

It builds the regressors for `stats.excess` (Frisch's bounds) and the games for `stats.favour`. A
pair's regressors are a's less b's. A single response is centred on the other responses to its item
instead, as fixed effects would, which takes time in step with the rows however many systems there
are.

It assumes that both opinions follow one quality, with uncorrelated noise. The noise is estimated
from the spread of repeated votes or from the two orders, and is otherwise taken as 0, which leaves
the bounds wider. Results speak of the rows that have both opinions.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from judgebias.evidence.graded import Grades
from judgebias.model.findings import Units
from judgebias.model.vocabulary import FEATURES, FeatureName
from judgebias.stats.clustered import Bounds
from judgebias.stats.correlation import centred, rank_within
from judgebias.stats.excess import Excess, NoisyValues, excess, two_readings
from judgebias.stats.favour import JudgedGames
from judgebias.table.columns import Bools, Floats, Ints
from judgebias.table.pairing import Reference, Scores, Verdicts
from judgebias.table.pairing.keys import group
from judgebias.table.verdict_table import Side

# With fewer rows, the extra regressors cost more than they remove.
_ROWS_FOR_DETAIL = 100


@dataclass(frozen=True)
class Compared(ABC):
    judged: NoisyValues
    other: NoisyValues
    """The reference's or another judge's opinion. Both run from -0.5 to 0.5."""
    cluster: Ints
    index: Ints
    """The place among all of the table's pairs or responses."""
    sides: tuple[Side, ...]
    slot: Floats
    """1 where a was shown first, -1 where b was, else 0."""
    clusters: int
    """More than any item's code, and the same for all of a table's comparisons."""

    def take(self, rows: Bools) -> Self:
        taken: dict[str, Any] = {
            name: value[rows] for name, value in vars(self).items() if isinstance(value, np.ndarray)
        }
        sides = tuple(side.take(np.flatnonzero(rows)) for side in self.sides)
        return replace(
            self, judged=self.judged.take(rows), other=self.other.take(rows), sides=sides, **taken
        )

    def with_lengths(self) -> Self:
        """Where some lengths are known, the rows without one cannot be taken net of length."""
        known = np.asarray(np.isfinite(self._counts("length")).all(axis=0))
        return self.take(known) if known.any() and not known.all() else self

    def membership(self, systems: Sequence[str]) -> Floats:
        """1 where a is one of the systems, less 1 where b is."""
        member = np.isin(self.sides[0].system.names, systems).astype(np.float64)
        a, *b = (member[side.system.codes] for side in self.sides)
        return np.asarray(a - sum(b))

    @abstractmethod
    def direction(self, feature: FeatureName) -> tuple[Floats, Bools]:
        """A regressor for having more of the feature, and the rows that differ in it."""

    @abstractmethod
    def gaps(self, systems: Sequence[str]) -> tuple[Ints, Floats, Floats]:
        """The systems' rows, and a ratio's terms: how much more the judge gives them."""

    @abstractmethod
    def games(self) -> list[JudgedGames]:
        """The other opinion's results, on each scale on which a favour must hold."""

    @abstractmethod
    def _amount(self, feature: FeatureName) -> Floats: ...

    @abstractmethod
    def _length_shapes(self) -> list[Floats]: ...

    @cached_property
    def length_terms(self) -> list[Floats]:
        """Enough shapes of a liking for length that none of it is blamed on something else."""
        shapes = self._length_shapes() if len(self.cluster) >= _ROWS_FOR_DETAIL else []
        return [self._amount("length"), *shapes]

    @cached_property
    def _nuisances(self) -> list[Floats]:
        if len(self.cluster) < _ROWS_FOR_DETAIL:
            return self.length_terms
        others = [name for name in FEATURES if name != "length" and name in self.sides[0].features]
        return [*map(self._amount, others), *self.length_terms]

    def excess(self, feature: Floats, controls: list[Floats]) -> Excess | None:
        """The judge's lean on any regressor beyond the other opinion's, net of the controls."""
        controlled, nuisances = (matrix(part, len(feature)) for part in (controls, self._nuisances))
        return excess(
            self.judged, self.other, feature, controlled, nuisances, self.cluster, self.clusters
        )

    def _counts(self, feature: FeatureName) -> Floats:
        unknown = np.full(len(self.cluster), np.nan, np.float32)
        return np.array([side.features.get(feature, unknown) for side in self.sides], np.float64)


@dataclass(frozen=True)
class ComparedPairs(Compared):
    outcome: Floats
    """a's share of the win by the judge, after the two-order rule."""
    of_scores: bool
    """Whether the pairs are those that scores imply, for votes on pairs."""

    @classmethod
    def with_reference(cls, verdicts: Verdicts, clusters: int) -> Self | None:
        reference = verdicts.pairs.reference
        if reference is None or not reference.votes.any():
            return None
        labelled = reference.votes > 0
        return cls._of(verdicts.take(labelled), _mean_vote(reference.take(labelled)), clusters)

    @classmethod
    def with_judge(cls, mine: Verdicts, other: Verdicts, clusters: int) -> Self:
        _, here, there = np.intersect1d(mine.pairs.index, other.pairs.index, True, True)
        return cls._of(mine.take(here), _opinion(other.take(there)), clusters)

    @classmethod
    def _of(cls, verdicts: Verdicts, other: NoisyValues, clusters: int) -> Self:
        pairs, judged = verdicts.pairs, _opinion(verdicts)
        sides, slot = (pairs.a, pairs.b), verdicts.column
        outcome, of_scores = verdicts.score, verdicts.design == "pointwise"
        return cls(
            judged, other, pairs.cluster, pairs.index, sides, slot, clusters, outcome, of_scores
        ).with_lengths()

    def direction(self, feature: FeatureName) -> tuple[Floats, Bools]:
        sign = np.sign(self._amount(feature))
        return sign, sign != 0

    def gaps(self, systems: Sequence[str]) -> tuple[Ints, Floats, Floats]:
        member = self.membership(systems)
        rows = np.flatnonzero(member)
        return rows, (member * (self.outcome - 0.5 - self.other.value))[rows], np.ones(len(rows))

    def games(self) -> list[JudgedGames]:
        a, b = (side.system for side in self.sides)
        theirs, ours = self.other.value + 0.5, self.outcome
        return [
            JudgedGames(a.codes, b.codes, len(a.names), theirs, ours, self.cluster, self.clusters)
        ]

    def _amount(self, feature: FeatureName) -> Floats:
        a, b = self._counts(feature)
        return np.asarray(np.nan_to_num((a - b) / np.maximum(np.abs(a) + np.abs(b), 1e-9)))

    def _length_shapes(self) -> list[Floats]:
        difference = np.nan_to_num(np.subtract(*self._counts("length")))
        scaled = difference / max(float(np.abs(difference).mean()), 1e-9)
        return [np.sign(scaled), np.tanh(scaled), np.tanh(scaled / 4)]


@dataclass(frozen=True)
class ComparedScores(Compared):
    task: Ints

    @classmethod
    def with_reference(
        cls, scores: Scores, scale: Bounds, theirs: Bounds, clusters: int
    ) -> Self | None:
        if scores.reference is None or not scores.reference.votes.any():
            return None
        labelled = scores.reference.votes > 0
        votes = _mean_vote(scores.reference.take(labelled), theirs)
        return cls._of(scores.take(labelled), scale, votes, clusters)

    @classmethod
    def with_judge(cls, mine: Scores, other: Scores, scale: Bounds, clusters: int) -> Self:
        _, here, there = np.intersect1d(mine.index, other.index, True, True)
        return cls._of(mine.take(here), scale, _on_scale(other.score[there], scale), clusters)

    @classmethod
    def _of(cls, scores: Scores, scale: Bounds, other: NoisyValues, clusters: int) -> Self:
        judged = _on_scale(scores.score, scale)
        sides, slot = (scores.side,), np.zeros(len(scores))
        whole = cls(judged, other, scores.cluster, scores.index, sides, slot, clusters, scores.task)
        return whole.with_lengths()

    @cached_property
    def _groups(self) -> tuple[Ints, Ints]:
        """Each response's rivals and their number: its task's, or all that have no other."""
        codes = group(np.where(np.bincount(self.task)[self.task] > 1, self.task, -1))[0]
        return codes, np.bincount(codes)[codes]

    def spread_between_equals(self) -> float:
        """The standard deviation of the gap between two equal systems' scores on one item."""
        codes = self._groups[0]
        rest = centred(centred(self.judged.value, self.sides[0].system.codes), codes)
        return float((2 * (rest @ rest) / max(len(rest) - codes.max() - 1, 1)) ** 0.5)

    def direction(self, feature: FeatureName) -> tuple[Floats, Bools]:
        """The slope on it is the mean gap between two responses, of which one has more."""
        counts = self._counts(feature)[0]
        codes = self._groups[0]
        known = ~np.isnan(counts)
        lead, differing = np.zeros(len(known)), np.zeros(len(known), dtype=bool)
        if known.any() and np.ptp(counts[known]):
            size = np.bincount(codes[known])[codes[known]]
            lead[known], equals = rank_within(counts[known], codes[known])
            lead *= (1 - equals / size).sum() / 2 / max(float(lead @ lead), 1e-9)
            # Where most responses have none of a feature, only the others are evidence of it.
            differing[known] = equals <= size / 2
        return lead, differing

    @cached_property
    def _by_system(self) -> tuple[dict[str, Ints], Floats]:
        system = self.sides[0].system
        ends = np.cumsum(np.bincount(system.codes, minlength=len(system.names)))
        rows = np.split(np.argsort(system.codes, kind="stable"), ends[:-1])
        gap = centred(self.judged.value - self.other.value, self._groups[0])
        return dict(zip(system.names, rows, strict=True)), gap

    def gaps(self, systems: Sequence[str]) -> tuple[Ints, Floats, Floats]:
        by_system, gap = self._by_system
        codes, size = self._groups
        rows = np.concatenate([by_system[name] for name in systems])
        together = group(codes[rows])[0]
        rivals = 1 - np.bincount(together)[together] / size[rows]
        rows = rows[rivals > 0]
        return rows, gap[rows], rivals[rivals > 0]

    def games(self) -> list[JudgedGames]:
        """A scale squeezes the systems near its ends more than a line, and less than log-odds."""
        system = self.sides[0].system
        theirs, ours = self.other.value + 0.5, self.judged.value + 0.5
        alone = JudgedGames(
            system.codes, None, len(system.names), theirs, ours, self.cluster, self.clusters
        )
        return [alone, replace(alone, linear=True)]

    def excess(self, feature: Floats, controls: list[Floats]) -> Excess | None:
        codes, size = self._groups
        judged, other = (
            NoisyValues(centred(one.value, codes), one.noise * (1 - 1 / size))
            for one in (self.judged, self.other)
        )
        controlled, nuisances = (
            matrix([centred(column, codes) for column in part], len(feature))
            for part in (controls, self._nuisances)
        )
        feature = centred(feature, codes)
        return excess(judged, other, feature, controlled, nuisances, self.cluster, self.clusters)

    def _amount(self, feature: FeatureName) -> Floats:
        counts = np.nan_to_num(self._counts(feature)[0])
        return centred(np.sign(counts) * np.log1p(np.abs(counts)), self._groups[0])

    def _length_shapes(self) -> list[Floats]:
        length = np.nan_to_num(self._counts("length")[0])
        rank = rank_within(length, np.zeros(len(length), np.intp))[0]
        shapes = [rank, rank**2, np.tanh(length / max(4 * float(length.mean()), 1e-9))]
        return [self.direction("length")[0], *(centred(one, self._groups[0]) for one in shapes)]


def units_of(grades: Grades) -> Units:
    passes = grades.kind == "pass_fail" and not grades.cut
    usual = float(np.ptp(grades.usual) / np.ptp(grades.judged)) if grades.usual else 1.0
    return Units("pass_rate" if passes else "score", grades.judged, usual)


def _on_scale(scores: Floats, scale: Bounds) -> NoisyValues:
    return NoisyValues((scores - scale[0]) / (scale[1] - scale[0]) - 0.5, np.zeros(len(scores)))


def _mean_vote(reference: Reference, scale: Bounds = (0, 1)) -> NoisyValues:
    votes, several = _on_scale(reference.mean, scale), ~np.isnan(reference.variance)
    if several.sum() < 30:
        return votes
    variance = np.where(several, reference.variance, reference.variance[several].mean())
    return NoisyValues(votes.value, variance / reference.votes / (scale[1] - scale[0]) ** 2)


def _opinion(verdicts: Verdicts) -> NoisyValues:
    """Two orders are two readings of one pair, which shows how much of a verdict is noise."""
    if len(verdicts) and verdicts.design == "both_orders" and not np.isnan(verdicts.a_first).any():
        return two_readings(verdicts.a_first - 0.5, verdicts.b_first - 0.5)
    return _on_scale(verdicts.score, (0, 1))


def matrix(columns: list[Floats], rows: int) -> Floats:
    used = [column for column in columns if column.any()]
    return np.column_stack(used).astype(np.float64) if used else np.zeros((rows, 0))
