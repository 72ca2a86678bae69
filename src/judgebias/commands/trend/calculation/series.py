"""One criterion of one system, from period to period.

Three figures are followed, each against its own earlier periods: people's, the judge's, and the gap
between them. A period's status depends on no later one, so a rerun never tests it afresh.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from judgebias.commands.estimate.calculation.criterion import allowing_for
from judgebias.commands.estimate.result import SystemEstimate
from judgebias.commands.trend.calculation.runs import Run
from judgebias.commands.trend.result import Move, PeriodEstimate, Status
from judgebias.evidence import Corrected, Coverage, Graded, missing
from judgebias.evidence.correction import judged_mean, people_mean, unreached_share, within_reach
from judgebias.evidence.sizes import about, coin_flips
from judgebias.evidence.tables import MOST_LEFT_OUT
from judgebias.model.periods import Period
from judgebias.model.results import Estimate, Scale
from judgebias.stats.clustered import Bounds, Interval, effective_df
from judgebias.stats.mover import difference
from judgebias.stats.pooled import Change, Figure, Pool, Recurring
from judgebias.stats.sequential import about_a_size_confidence, share_of_look
from judgebias.table.verdict_table import UNREACHED

# With millions of rows no two days are equal. A move of less than this share of the failures, or
# of the passes if those are fewer, is not called one.
_SLIGHT = 0.1
_FOR_DROPS = 0.75  # Of the chance of a false alarm, since a missed drop costs more than a rise.
# What the labels that a period needs are reckoned for, unless the history shows otherwise.
_USUAL_LABELS, _USUAL_BASELINE, _USUAL_RATE = 200, 4, 0.85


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
    same_answers: bool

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
    judges: Mapping[str, float]
    """Each one's share of the scores."""
    run: Run
    is_sound: bool
    """Whether nothing casts doubt on its labels, so that later periods can be held against it."""


@dataclass(frozen=True)
class _Look:
    seen: Seen
    chance: float
    is_whole: bool
    """Whether it has all the rows that it will get, as a finished run of a test set has."""
    unreached: float = 0.0
    """The share of its rows that the figure does not speak of."""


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
            move = self._move(
                self.pool.change(figure, seen.recurring, on_shared=seen.run.paired), look
            )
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
        is_slight = max(-low, high) < min(slight, tolerance)
        # Rows that no label speaks of may hide a drop. One that the others show is a drop anyway.
        worst = low - look.unreached * (change.now.estimate - bottom)
        suspect &= not is_slight
        status: Status = "inconclusive" if suspect or worst <= -tolerance else "clear"
        if not is_slight and high < 0 and change.ends(for_drop)[1] < 0:
            status = "drop"
        elif not is_slight and worst > 0 and change.ends(for_rise)[0] > 0:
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
            paired=look.seen.run.paired,
        )


class Series:
    def __init__(self, name: str, rules: Rules) -> None:
        self.name, self._rules, self._looks = name, rules, 0
        self._judged, self._people = _Track(rules), _Track(rules)
        self._gap = _Track(rules, is_gap=True)
        self._last: Seen | None = None
        self._leniency: Estimate | None = None
        self._has_old_labels = False
        self._judged_in: Seen | None = None
        """The period in which the present judges took over."""

    def follow(self, seen: Seen) -> PeriodEstimate:
        system, by_judge = seen.system, _as_judged(seen.rows, seen.means.judged, seen.recurring)
        look = _Look(seen, self._rules.chance(self._looks), seen.run.is_whole)
        new_judge = self._has_other_judges(seen)
        if new_judge:
            self._judged.restart()
        judged = self._judged.follow(by_judge, look) if by_judge else None

        # Labels may all be as before. That is suspect once the judge sees the answers get worse.
        is_worse = self._has_old_labels or bool(judged and judged.suspect)
        self._has_old_labels = seen.run.has_old_labels and is_worse and not self._rules.same_answers
        people = gap = None
        if system.basis == "labels" and not self._has_old_labels:
            people, gap = self._by_labels(look)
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
            has_old_labels=self._has_old_labels,
            unreached=unreached_share(seen.rows) if system.basis == "labels" else 0.0,
        )

    def _has_other_judges(self, seen: Seen) -> bool:
        """Also where a fallback judge has taken over much of the work."""
        first = self._judged_in or seen
        names = {*first.judges, *seen.judges}
        moved = sum(abs(first.judges.get(x, 0) - seen.judges.get(x, 0)) for x in names) / 2
        by_chance = 2 / min(len(first.rows), len(seen.rows)) ** 0.5
        has_other = moved > min(MOST_LEFT_OUT + by_chance, 0.5)
        self._judged_in = seen if has_other else first
        return bool(has_other)

    def _by_labels(self, look: _Look) -> tuple[Move | None, Move | None]:
        """Of people's figure and of the gap, on the rows that labels speak of."""
        seen, level = look.seen, Coverage(self._rules.confidence)
        rows, chosen = seen.rows, seen.system.labels_chosen or "random"
        found, judged = seen.means.calibrated, seen.means.judged_as_sampled
        if unreached := unreached_share(rows):
            rows = within_reach(rows)
            extras = {name: x for name, x in rows.side.extras.items() if name != UNREACHED}
            rows = replace(rows, side=replace(rows.side, extras=extras))
            found, judged = people_mean(rows, chosen, level), judged_mean(rows, level)
        assert found
        slack: Bounds = 0.0, 0.0
        if np.isnan(rows.score).any():
            slack = missing.beyond(found.ends, missing.by_people(rows, chosen, level))
        labels, bounds = seen.system.labels, rows.grades.labelled
        labelled = rows.take(~np.isnan(rows.label))
        by_people = _if_uneven(Figure.of(found, bounds, labels, seen.recurring, slack), labelled)
        look = replace(look, is_whole=look.is_whole and labels == len(seen.rows))
        move = self._people.follow(
            by_people, replace(look, unreached=unreached), keep=seen.is_sound
        )
        if not (judged and seen.system.leniency):
            return move, None
        below, above = np.add(_unscored(rows, judged), slack[::-1])
        span, between = float(np.ptp(bounds)), difference(judged, found)
        gap = Figure.of(between, (-span, span), labels, seen.recurring, (below, above))
        return move, self._gap.follow(_if_uneven(gap, labelled), look, keep=seen.is_sound)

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
        # A judge passes more than people do, and a lower rate takes more labels.
        rate = float(np.clip(rate, self._rules.tolerance + 0.01, 0.98 if earlier else _USUAL_RATE))
        chance = 2 * _FOR_DROPS * self._rules.chance(self._looks)
        level = about_a_size_confidence(1 - chance, _USUAL_LABELS, _USUAL_LABELS)
        flips = coin_flips(rate - self._rules.tolerance, rate, level)
        spread = float(values.var()) / most if most > 1e-9 else 1.0
        return flips and about(flips * spread * (1 + 1 / max(len(figures), _USUAL_BASELINE)))


def _as_judged(rows: Graded, found: Interval | None, recurring: Recurring) -> Figure | None:
    if found is None:
        return None
    figure = Figure.of(found, rows.grades.judged, found.clusters, recurring, _unscored(rows, found))
    return _if_uneven(figure, rows)


def _if_uneven(figure: Figure, rows: Graded) -> Figure:
    """Where a few clusters hold much of the weight, they may all be typical by chance."""
    if rows.weight is None and rows.cluster is rows.item and figure.count >= len(rows):
        return figure
    sizes = np.bincount(rows.cluster, rows.weight)
    return replace(figure, df=min(figure.df, effective_df(sizes)))


def _unscored(rows: Graded, judged: Interval) -> Bounds:
    """How much lower and higher the judge's figure would be with its failed calls."""
    if not rows.incomplete.any():
        return 0.0, 0.0
    return missing.beyond(judged.ends, missing.as_judged(rows, Coverage(judged.confidence)))
