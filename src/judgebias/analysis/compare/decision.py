"""The decision: whom the judge prefers, and which doubts stand between that and a result.

Each bias has a range in which the win rate may lie because of it. It is a doubt if that range
reaches the bar, and its tipping point is how much of it is enough for that.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from judgebias.analysis.compare.steps import ends, rate, stretched, style_range
from judgebias.model.comparison import DOUBTS, Decision, Grounds, Lead, Ruling, Scoring, Step
from judgebias.model.comparison_notices import NoSuchDrop
from judgebias.model.doubts import Cause
from judgebias.model.notices import Refused
from judgebias.model.results import Doubt, Estimate
from judgebias.model.steps import StepName
from judgebias.stats.clustered import Bounds

_LEADS: Mapping[Decision, Lead] = {"better": "system", "worse": "baseline"}
_SHIFTS_THE_RATE: tuple[Cause, ...] = ("one_order", "separate_judges")


def decide(
    steps: Mapping[StepName, Step],
    grounds: Grounds,
    threshold: float,
    max_drop: float | None = None,
) -> Ruling:
    ruling = Ruling(basis="nothing", threshold=threshold, max_drop=max_drop)
    if not steps:
        return ruling
    (start, controlled), scoring, on = style_range(steps), grounds.scoring, grounds.on
    if max_drop is not None:
        _check_drop(max_drop, scoring)
    ruling = replace(ruling, lead=_LEADS.get(_side(ends(start), 0.5)))
    if on in (None, "human_calibrated"):
        if scoring and scoring.calibrated and threshold == 0.5:
            ruling = replace(ruling, in_scores=True, figure=scoring.calibrated)
            ruling = _by_people(ruling, [scoring.difference])
            comparable = scoring.one_scale or ruling.dissent != "size"
            return ruling if comparable else replace(ruling, dissent=None)
        if grounds.labelled and grounds.labelled.random_sample and max_drop is None:
            judged = [start] + ([controlled] if controlled and not controlled.extrapolated else [])
            ruling = replace(ruling, figure=steps["human_calibrated"])
            return _by_people(replace(ruling, deciding=("human_calibrated",)), judged)

    bar = _Bar(ends(start), ends(start), 1.0, threshold)
    ruling = replace(ruling, figure=start)
    if scoring and max_drop is not None:
        bar = _Bar(ends(start), ends(scoring.difference), scoring.per_win, -max_drop)
        ruling = replace(ruling, in_scores=True, figure=scoring.difference)
    doubts = tuple(_doubts(bar, controlled, grounds, ruling))
    if grounds.labelled and grounds.labelled.random_sample:
        # Votes on pairs cannot give a drop in score, but they can rule out the judge's.
        voted = _side(bar.in_units(ends(steps["human_calibrated"])), bar.level)
        if {voted, bar.side} == {"better", "worse"}:
            doubts = (_doubt("refuted"), *doubts)
    if on is None:
        last = controlled and steps.get("self_corrected", controlled)
        deciding = tuple(step.name for step in (start, last) if step)
        return replace(
            ruling,
            basis="judge",
            side=bar.side,
            decision="inconclusive" if doubts else bar.side,
            deciding=() if any(one.cause in grounds.unbounded for one in doubts) else deciding,
            doubts=doubts,
        )
    if on not in steps:
        return replace(ruling, basis="absent_step", side=bar.side)
    moved = rate(ruling.figure) + bar.per_win * (rate(steps[on]) - rate(start))
    figure = replace(steps[on], estimate=moved, ci=bar.in_units(ends(steps[on])))
    side = _side(ends(figure), bar.level)
    # Choosing a step is a choice about style, and no answer to the other doubts.
    kept = [one for one in doubts if one.cause in grounds.unbounded and one.name != "style"]
    doubts = () if on == "human_calibrated" else tuple(kept)
    return replace(
        ruling, basis="step", figure=figure, side=side, decision=side, deciding=(on,), doubts=doubts
    )


def _check_drop(max_drop: float, scoring: Scoring | None) -> None:
    if scoring is None:
        raise Refused(NoSuchDrop("pairs"))
    if scoring.calibrated and not scoring.one_scale:
        raise Refused(NoSuchDrop("two_scales"))
    if max_drop >= scoring.width:
        raise Refused(NoSuchDrop("whole_scale", scoring.width))


def _side(bounds: Bounds, level: float) -> Decision:
    return "better" if bounds[0] > level else "worse" if bounds[1] < level else "inconclusive"


def _doubt(cause: Cause, tipping_point: float | None = None) -> Doubt:
    return Doubt(name=DOUBTS[cause], cause=cause, tipping_point=tipping_point)


def _by_people(ruling: Ruling, judged: Sequence[Estimate]) -> Ruling:
    """`judged` are the judge's figures in the units of people's, the least corrected first."""
    level, people, (low, high) = ruling.level, rate(ruling.figure), ends(ruling.figure)
    decision, first = _side((low, high), level), ends(judged[0])

    def contradicted(figure: Estimate) -> bool:
        side, opposed = _side(ends(figure), level), (rate(figure) - level) * (people - level) < 0
        claims = opposed or side != "inconclusive"
        return claims and side != decision and not low <= rate(figure) <= high

    dissent: Literal["side", "size"] | None = None
    if any(map(contradicted, judged)):
        dissent = "side"
    elif first[0] > high or first[1] < low:
        dissent = "size"
    doubts: tuple[Doubt, ...] = ()
    if _side(first, level) not in (decision, "inconclusive"):
        doubts = (_doubt("contradicted" if contradicted(judged[0]) else "unconfirmed"),)
    return replace(
        ruling, basis="people", side=decision, decision=decision, dissent=dissent, doubts=doubts
    )


@dataclass(frozen=True)
class _Bar:
    """What the judge's figure must clear. That figure is a win rate or a difference in score."""

    start: Bounds
    """The judge's win rate."""
    figure: Bounds
    per_win: float
    level: float

    @property
    def side(self) -> Decision:
        return _side(self.figure, self.level)

    def in_units(self, rates: Bounds) -> Bounds:
        """The figure's interval, had the win rate's been this one."""
        low, high = (self.figure[i] + self.per_win * (rates[i] - self.start[i]) for i in (0, 1))
        return min(low, high), max(low, high)

    def margin(self, rates: Bounds) -> float:
        """How far these rates could move toward the bar before they reach it."""
        if self.side == "better":
            return (self.figure[0] - self.level) / self.per_win + rates[0] - self.start[0]
        return (self.level - self.figure[1]) / self.per_win + self.start[1] - rates[1]

    def is_doubt(self, rates: Bounds | None) -> bool:
        """Where the figure is on neither side, a bias counts if it could hide a clear gap."""
        if rates is None:
            return True
        if self.side != "inconclusive":
            return self.margin(rates) <= 0
        low, high = self.start
        hides = max(low - rates[0], rates[1] - high) > (high - low) / 2
        return hides or _side(self.in_units(rates), self.level) != "inconclusive"

    def points(self, rates: Bounds) -> float | None:
        return None if self.side == "inconclusive" else self.margin(rates)

    def share(self, rates: Bounds, worst: Bounds) -> float | None:
        """Of the way from these rates to the worst, at which they reach the bar."""
        if self.side == "inconclusive" or not self.margin(worst) <= 0 < self.margin(rates):
            return None
        return self.margin(rates) / (self.margin(rates) - self.margin(worst))


def _doubts(
    bar: _Bar, controlled: Step | None, grounds: Grounds, ruling: Ruling
) -> Iterator[Doubt]:
    """Style, flips and favour can add up, so each is tried on the range that the last one left."""
    held, scoring = bar.start, grounds.scoring if ruling.in_scores else None
    style = bar.share(held, ends(controlled)) if controlled else None
    for cause in grounds.unbounded:
        if cause in _SHIFTS_THE_RATE:
            yield _doubt(cause, bar.points(held))
        elif cause != "no_lengths" or not scoring:
            yield _doubt(cause, style if cause == "extrapolated" else None)
    if controlled and "extrapolated" not in grounds.unbounded:
        if bar.is_doubt(ends(controlled)):
            yield _doubt("style", style)
        else:
            held = _hull(held, ends(controlled))

    if scoring:
        # Fieller's test of the real drop: the judge's, over the share of a drop that it registers.
        seen, low = rate(scoring.difference), bar.in_units(held)[0]
        error = math.hypot(seen - low, bar.level * (scoring.response - scoring.least_response))
        passes = bar.side == "better"
        if not scoring.response or (passes and seen - error <= bar.level * scoring.response):
            yield _doubt("undiscerning", 1 - low / bar.level if passes and low < 0 else None)
    elif bar.level != 0.5:
        # A pull toward 50% cannot have carried a rate past 50%.
        low, high = grounds.unpulled or (0.0, 1.0)
        if controlled and held != bar.start:  # What style leaves is pulled as much.
            at_equal_style = stretched(ends(controlled), 0.5, grounds.pull_leaves)
            low, high = _hull((low, high), at_equal_style or (0.0, 1.0))
        unpulled = _hull(held, (low if held[0] <= 0.5 else 1, high if held[1] >= 0.5 else 0))
        if not bar.is_doubt(unpulled):
            held = unpulled
        elif bar.side != "inconclusive" or grounds.guessing:
            yield _doubt("flips", bar.points(held))
    elif grounds.guessing and bar.side == "inconclusive":
        yield _doubt("flips")

    favour = grounds.favour
    if favour and bar.is_doubt((held[0] + favour.shifts[0], held[1] + favour.shifts[1])):
        yield _doubt("own", bar.points(held))
    if grounds.by_item and bar.is_doubt(grounds.by_item):
        yield _doubt("uneven_items")
    if (failed := grounds.failed) and failed.doubtful and bar.is_doubt(failed.bounds):
        yield _doubt("failures", bar.share((failed.bounds[1], failed.bounds[0]), failed.bounds))
    if ruling.lead and bar.side == "inconclusive":
        yield _doubt("too_close")


def _hull(one: Bounds, other: Bounds) -> Bounds:
    return min(one[0], other[0]), max(one[1], other[1])
