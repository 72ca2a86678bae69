"""One criterion of one system, from period to period.

Three figures are followed, each against its own earlier periods: people's, the judge's, and the gap
between them. A period's status depends on no later one, so a rerun never tests it afresh.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from judgebias.commands.estimate.calculation.criterion import allowing_for
from judgebias.commands.estimate.result import SystemEstimate
from judgebias.commands.trend.result import Move, PeriodEstimate, Status
from judgebias.evidence import Corrected, Coverage, Graded, missing
from judgebias.evidence.correction import unreached_share
from judgebias.evidence.sizes import about, coin_flips
from judgebias.evidence.tables import MOST_LEFT_OUT
from judgebias.model.periods import Period
from judgebias.model.results import Estimate, Scale
from judgebias.stats.clustered import Bounds, Interval
from judgebias.stats.mover import difference
from judgebias.stats.pooled import Change, Figure, Pool, Recurring
from judgebias.stats.sequential import about_a_size_confidence, share_of_look

# With millions of rows no two days are equal. A move of less than this share of the failures, or
# of the passes if those are fewer, is not called one.
_SLIGHT = 0.1
_FOR_DROPS = 0.75  # Of the chance of a false alarm, since a missed drop costs more than a rise.
_USUAL_LABELS = 200
_MOSTLY, _SAME_SIZES = 0.8, 0.2


@dataclass(frozen=True)
class Rules:
    """What all the series of a criterion share."""

    scale: Scale
    confidence: float
    tolerance: float
    series: int
    """So many share the one chance of a false alarm."""
    trust_judge: bool
    recurring: int
    by_item: bool
    """Whether it is items that recur, and not the user's clusters."""

    def chance(self, look: int) -> float:
        return (1 - self.confidence) * share_of_look(look) / self.series


@dataclass(frozen=True)
class Seen:
    """One period of a series."""

    period: Period
    system: SystemEstimate
    rows: Graded
    means: Corrected
    recurring: Recurring
    judges: tuple[str, ...]
    is_sound: bool
    """Whether nothing casts doubt on its labels, so that later periods can be held against it."""


@dataclass(frozen=True)
class _Look:
    seen: Seen
    chance: float
    paired: bool
    is_whole: bool
    """Whether it has all the rows that it will get, as a finished run of a test set has."""


class _Track:
    """One figure's periods since it last moved."""

    def __init__(self, rules: Rules, *, is_gap: bool = False) -> None:
        self._rules, self._is_gap = rules, is_gap
        self.pool, self._since = Pool(rules.recurring), ""

    def restart(self) -> None:
        self.pool = Pool(self._rules.recurring)

    def follow(self, figure: Figure, look: _Look, *, keep: bool = True) -> Move | None:
        seen, move = look.seen, None
        if self.pool.figures:
            move = self._move(self.pool.change(figure, seen.recurring, on_shared=look.paired), look)
        if keep:
            if move is None or move.is_shown:
                self.restart()
                self._since = seen.period.name
            self.pool.add(figure, seen.recurring)
        return move

    def _move(self, change: Change, look: _Look) -> Move:
        rules, rows, (bottom, top) = self._rules, look.seen.rows, change.now.bounds
        usual = None if look.is_whole else self.pool.figures[-1].count
        down = 0.5 if self._is_gap else _FOR_DROPS
        for_drop, for_rise = (
            about_a_size_confidence(1 - 2 * share * look.chance, change.now.count, usual)
            for share in (down, 1 - down)
        )
        low, high = change.ends(rules.confidence)
        tolerance = rules.tolerance * (top - bottom)
        slight = _SLIGHT * min(change.before.estimate - bottom, top - change.before.estimate)
        if self._is_gap:  # It has no failures to go by.
            slight = _SLIGHT * tolerance
        suspect = high < 0 and change.ends(1 - (1 - rules.confidence) / rules.series)[1] < 0
        status: Status = "inconclusive" if suspect or low <= -tolerance else "clear"
        if max(-low, high) < min(slight, tolerance):
            status, suspect = "clear", False
        elif high < 0 and change.ends(for_drop)[1] < 0:
            status = "drop"
        elif low > 0 and change.ends(for_rise)[0] > 0:
            status = "rise"
        given = rules.scale.as_given
        ends = sorted((given(float(low)), given(float(high))))
        return Move(
            change=Estimate(
                estimate=given(float(change.estimate)),
                ci=(ends[0], ends[1]),
                n=len(rows),
                items=look.seen.system.steps[-1].items,
            ),
            before=given(change.now.estimate - change.estimate),
            since=self._since,
            status=status,
            suspect=suspect,
            paired=look.paired,
        )


class Series:
    def __init__(self, name: str, rules: Rules) -> None:
        self.name, self._rules, self._looks = name, rules, 0
        self._judged, self._people = _Track(rules), _Track(rules)
        self._gap = _Track(rules, is_gap=True)
        self._last: Seen | None = None
        self._leniency: Estimate | None = None
        self.lacking = 0.0
        """The share of the items of the period before that a test set has lost, net."""

    def follow(self, seen: Seen) -> PeriodEstimate:
        system, by_judge = seen.system, _as_judged(seen)
        look = self._look(seen, by_judge)
        new_judge = self._last is not None and self._last.judges != seen.judges
        if new_judge:
            self._judged.restart()
        judged = self._judged.follow(by_judge, look) if by_judge else None

        people = gap = None
        if system.basis == "labels":
            look = replace(look, is_whole=look.is_whole and system.labels == len(seen.rows))
            found, by_people = _by_people(seen, self._rules.scale)
            people = self._people.follow(by_people, look, keep=seen.is_sound)
            if by_judge and system.leniency:
                between = _gap(seen, found, by_people, by_judge)
                gap = self._gap.follow(between, look, keep=seen.is_sound)
            self._leniency = system.leniency or Estimate()
        elif system.basis == "judge" and self._leniency:
            system = allowing_for(self._leniency.ci or (), system)

        move = people or judged
        status = move.status if move else "inconclusive"
        # Beside periods that people checked, the judge's word alone is no all-clear.
        if self._leniency and not (people or self._rules.trust_judge) and status != "drop":
            status = "inconclusive"
        self._last, self._looks = seen, self._looks + 1
        return PeriodEstimate(
            **vars(system),
            period=seen.period.name,
            when=seen.period.when,
            open=seen.period.is_open,
            series=self.name,
            change=move.change if move else None,
            status=status,
            compared_by="labels" if people else "judge" if judged else None,
            since=move.since if move else None,
            paired=bool(move and move.paired),
            judge_moved=bool(gap and gap.is_shown),
            leniency_change=gap.change if gap else None,
            move=move,
            as_judged=judged,
            new_judge=new_judge,
        )

    def _look(self, seen: Seen, by_judge: Figure | None) -> _Look:
        """A test set keeps most of its items, each at its old size, and they fare as before.

        Popular prompts recur in traffic too, and so do ids that only number each period's rows.
        """
        look = _Look(seen, self._rules.chance(self._looks), paired=False, is_whole=False)
        self.lacking = 0.0
        if not (self._rules.by_item and self._last and by_judge):
            return look
        ours, theirs = seen.recurring, self._last.recurring
        _, here, there = np.intersect1d(ours.places, theirs.places, return_indices=True)
        now, then = ours.shares[here], theirs.shares[there]
        old, kept = float(now.sum()), float(then.sum())
        if max(old, kept) < _MOSTLY or np.abs(now / old - then / kept).sum() > _SAME_SIZES:
            return look
        if min(old, kept) < 1 - 1e-9 and self._judged.pool.is_unrelated(by_judge, ours):
            return look
        self.lacking = max(old - kept, 0.0)
        return replace(look, paired=True, is_whole=kept >= 1 - MOST_LEFT_OUT)

    def labels_needed(self) -> int | None:
        """Without help from the judge, which may not see the drop."""
        assert self._last
        rows, earlier = self._last.rows, self._people.pool.figures
        values, (bottom, top) = rows.score, rows.grades.judged
        figures = earlier or self._judged.pool.figures
        if earlier and rows.label_count:
            values, (bottom, top) = rows.label, rows.grades.labelled
        if not figures or np.isnan(values).all():
            return None
        values = (values[~np.isnan(values)] - bottom) / (top - bottom)
        most = float(values.mean() * (1 - values.mean()))
        rate = np.mean([(x.estimate - x.bounds[0]) / np.ptp(x.bounds) for x in figures])
        rate = float(np.clip(rate, self._rules.tolerance + 0.01, 0.98))
        chance = 2 * _FOR_DROPS * self._rules.chance(self._looks)
        level = about_a_size_confidence(1 - chance, _USUAL_LABELS, _USUAL_LABELS)
        flips = coin_flips(rate - self._rules.tolerance, rate, level)
        spread = float(values.var()) / most if most > 1e-9 else 1.0
        return flips and about(flips * spread * (1 + 1 / len(figures)))


def _as_judged(seen: Seen) -> Figure | None:
    found, rows = seen.means.judged, seen.rows
    if found is None:
        return None
    slack: Bounds = 0.0, 0.0
    if rows.incomplete.any():
        slack = missing.beyond(found.ends, missing.as_judged(rows, Coverage(found.confidence)))
    return Figure.of(found, rows.grades.judged, found.clusters, seen.recurring, slack)


def _by_people(seen: Seen, scale: Scale) -> tuple[Interval, Figure]:
    """What the interval leaves open for rows that no label speaks of does not shrink with more."""
    found, bounds = seen.means.calibrated, seen.rows.grades.labelled
    assert found
    if share := min(unreached_share(seen.rows), 0.999):
        low, high = (
            (end - share * bound) / (1 - share)
            for end, bound in zip(found.ends, bounds, strict=True)
        )
        estimate = found.estimate if low < found.estimate < high else (low + high) / 2
        found = replace(found, estimate=estimate, low=low, high=high)
    low, high = sorted(map(scale.as_given, seen.system.span or (-math.inf, math.inf)))
    slack = found.low - max(low, bounds[0]), min(high, bounds[1]) - found.high
    return found, Figure.of(found, bounds, seen.system.labels, seen.recurring, slack)


def _gap(seen: Seen, people: Interval, by_people: Figure, by_judge: Figure) -> Figure:
    assert seen.means.judged
    below, above = by_judge.slack + by_people.slack[::-1]
    span = float(np.ptp(by_people.bounds))
    found = difference(seen.means.judged, people)
    return Figure.of(found, (-span, span), by_people.count, seen.recurring, (below, above))
