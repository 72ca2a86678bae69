"""What a judge gives a group of systems, beyond what other opinions give it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
from scipy import special

from judgebias.evidence.compared import Compared, ComparedPairs, ComparedScores, matrix
from judgebias.evidence.rates import estimate_of
from judgebias.model.results import Estimate
from judgebias.stats.clustered import SIGNED, cluster_sums, ratio_interval
from judgebias.stats.favour import Ratings, favour, largest_gain, rate
from judgebias.stats.linearised import Bounded
from judgebias.table.columns import Floats

Systems = tuple[str, ...]


@dataclass(frozen=True)
class Gain:
    shown: Bounded
    check: Bounded
    """The same figure by a stricter route, which must agree before it counts as shown."""

    def p_value(self) -> float:
        """Of favour alone: every judge is harsher than people on some system."""
        return self.shown.p_value(self.check) if self.shown.estimate > 0 else 1.0


@dataclass(frozen=True)
class Yardstick:
    """The reference, or one other judge, on what it has judged of the judge's rows."""

    compared: Compared

    @cached_property
    def ratings(self) -> list[Ratings]:
        return self._rate([])

    @cached_property
    def ratings_at_equal_length(self) -> list[Ratings]:
        """Systems differ in length, and a different taste in it must not pass for favour."""
        return self._rate(self.compared.length_terms)

    def gain(self, group: Systems, aside: Sequence[Systems]) -> Gain | None:
        """Net of sharpness and of what the judge adds to `aside`, if that can be told."""
        found, pairs = self._gain(group, aside), self.compared
        if found is None or not (isinstance(pairs, ComparedPairs) and pairs.of_scores):
            return found
        # Scores tie at the ends of their scale, which squeezes the best or the worst systems.
        without_ties = pairs.take((pairs.outcome != 0.5) & (pairs.other.value != 0))
        decided = Yardstick(without_ties)._gain(group, aside)
        return Gain(found.shown, found.check.spanning(decided.check)) if decided else None

    def _gain(self, group: Systems, aside: Sequence[Systems]) -> Gain | None:
        compared, member = self.compared, self.compared.membership(group)
        if not member.any():
            return None
        rest = [compared.membership(list(set(one) - set(group))) for one in aside]

        def fit(ratings: list[Ratings], length: list[Floats]) -> Bounded | None:
            controls = matrix([*rest, *length, compared.slot], len(member))
            fits = [found for one in ratings if (found := favour(one, member, controls))]
            return reduce(Bounded.spanning, fits) if len(fits) == len(ratings) else None

        if fitted := fit(self.ratings_at_equal_length, compared.length_terms):
            return Gain(fitted, fitted)
        # Too few distinct rivals to tell the judge's sharpness from; single rows bound it.
        slot = [] if self.slot_hides(group) else [compared.slot]
        bounded = compared.excess(member, [*rest, *compared.length_terms, *slot])
        return Gain(fit(self.ratings, []) or bounded.excess, bounded.excess) if bounded else None

    def _rate(self, covariates: list[Floats]) -> list[Ratings]:
        terms = matrix(covariates, len(self.compared.cluster))
        return [rate(games, terms) for games in self.compared.games()]

    def slot_hides(self, group: Systems) -> bool:
        """Whether a liking for one slot would look just like a liking for these systems."""
        member, slot = self.compared.membership(group), self.compared.slot
        return bool(
            abs(float(member @ slot)) > 0.98 * np.abs(member).sum() and np.abs(member).mean() > 0.98
        )


def net_gain(
    yardsticks: Sequence[Yardstick], group: Systems, aside: Sequence[Systems]
) -> Gain | None:
    """Each other judge has a sharpness of its own, so each is fitted alone before averaging."""
    gains = [gain for one in yardsticks if (gain := one.gain(group, aside))]
    if not gains:
        return None
    # A yardstick that only gives wide bounds would drown those that give a figure.
    return Gain(_tightest([one.shown for one in gains]), _tightest([one.check for one in gains]))


def _tightest(parts: Sequence[Bounded]) -> Bounded:
    return Bounded.mean([part for part in parts if part.ends[0] is part.ends[1]] or parts)


def at_even_odds(yardsticks: Sequence[Yardstick], group: Systems, gain: float) -> float:
    """The win rate that a favour which adds `gain` here adds against an evenly matched rival."""
    rates, games = [], []
    for compared in (yardstick.compared for yardstick in yardsticks):
        if isinstance(compared, ComparedScores):
            standardised = gain / (compared.spread_between_equals() + 1e-9)
            return max(float(special.ndtr(standardised)) - 0.5, 0.0)
        member = compared.membership(group)
        played = member != 0
        a, b = (side.system for side in compared.sides)
        matchup = (a.codes.astype(np.int64) * len(a.names) + b.codes)[played]
        _, matchup, count = np.unique(matchup, return_inverse=True, return_counts=True)
        won = np.bincount(matchup, (0.5 + member * (compared.games()[0].outcome - 0.5))[played])
        # Pseudo-counts of one win and one loss keep the log-odds of a clean sweep finite.
        rates.append((won + 1) / (count + 2))
        games.append(count)
    return largest_gain(np.concatenate(rates), np.concatenate(games), gain)


def plain_gap(yardsticks: Sequence[Yardstick], group: Systems, confidence: float) -> Estimate:
    """The group's lead over its rivals by the judge, less its lead by the others."""
    parts = []
    for compared in (yardstick.compared for yardstick in yardsticks):
        rows, gaps, sizes = compared.gaps(group)
        parts.append((compared.index[rows], compared.cluster[rows], gaps, sizes))
    index, item, gaps, sizes = map(np.concatenate, zip(*parts, strict=True))
    if not len(index):
        return Estimate()
    opinions = np.bincount(index)
    gaps, sizes = (cluster_sums(values / opinions[index], item) for values in (gaps, sizes))
    interval = ratio_interval(gaps, sizes, confidence, SIGNED)
    return estimate_of(interval, int(np.count_nonzero(opinions)))
