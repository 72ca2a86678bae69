"""The decision: whom the judge prefers, and which doubts stand between that and a result.

Each bias has a range in which the win rate may lie because of it. It is a doubt if that range
reaches the bar, and its tipping point is how much of it is enough for that.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from judgebias.commands.compare import notices
from judgebias.commands.compare.calculation.steps import disattenuate, ends, rate
from judgebias.commands.compare.result import (
    DOUBTS,
    Allowance,
    Cause,
    Comparison,
    Doubt,
    Grounds,
    Lead,
    Ruling,
    Scoring,
    Step,
    labels_worth,
    steps_of,
    style_range,
)
from judgebias.evidence import against
from judgebias.evidence.correction import may_be_stale
from judgebias.evidence.notices import stale_labels
from judgebias.model.notices import DoubtName, Notice
from judgebias.model.results import Claim, Decision, Estimate
from judgebias.model.steps import StepName
from judgebias.stats.clustered import Bounds, hull

_LEADS: Mapping[Decision, Lead] = {"better": "system", "worse": "baseline"}
_ANSWERED_BY_A_STEP: tuple[DoubtName, ...] = ("style", "flips", "self_preference", "leniency")
"""Whoever lets one step decide has said how to treat these."""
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
    start, controlled = style_range(steps)
    scoring, on = grounds.scoring, grounds.on
    if max_drop is not None:
        _check_drop(max_drop, scoring)
    ruling = replace(ruling, lead=_LEADS.get(against(ends(start), 0.5)))
    if on in (None, "human_calibrated"):
        if scoring and scoring.calibrated and threshold == 0.5:
            ruling = replace(ruling, in_scores=True, figure=scoring.calibrated)
            ruling = _with_missing(_by_people(ruling, [scoring.difference]), grounds)
            comparable = scoring.one_scale or ruling.dissent != "size"
            return ruling if comparable else replace(ruling, dissent=None)
        if _has_random_labels(steps) and max_drop is None:
            judged = [start, controlled] if controlled and not controlled.extrapolated else [start]
            people = steps["human_calibrated"]
            ruling = replace(ruling, figure=people, deciding=(people.name,))
            return _with_missing(_by_people(ruling, judged), grounds)

    bar = _Bar(ends(start), ends(start), 1.0, threshold)
    ruling = replace(ruling, figure=start)
    if scoring and (max_drop is not None or grounds.unpaired):
        ruling = replace(ruling, in_scores=True, figure=scoring.difference)
        bar = _Bar(ends(start), ends(scoring.difference), scoring.per_win, ruling.level)
    doubts = (
        *_refuted(bar, steps, grounds, ruling),
        *_doubts(bar, controlled, grounds, ruling),
        *_unlabelled(bar.side, grounds, ruling),
    )
    if on is None:
        deciding: tuple[StepName, ...] = (start.name,)
        if controlled:
            deciding += (steps.get("self_corrected", controlled).name,)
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
    side = against(ends(figure), bar.level)
    # Choosing a step is a choice about style, and no answer to the other doubts.
    standing = [one for one in doubts if one.cause in grounds.unbounded and one.name != "style"]
    doubts = () if on == "human_calibrated" else tuple(standing)
    ruling = replace(
        ruling, basis="step", figure=figure, side=side, decision=side, deciding=(on,), doubts=doubts
    )
    return _on_one_step(ruling, bar, steps, grounds) if grounds.gated else ruling


def claim_of(ruling: Ruling) -> Claim:
    doubts = [doubt.name for doubt in ruling.doubts]
    if ruling.basis == "absent_step":
        doubts.append("unmeasured")
    return Claim(ruling.decision, tuple(doubts), judged=ruling.basis != "nothing")


def maybe_stale(record: Comparison) -> Iterator[Notice]:
    grounds, ruling = record.grounds, record.ruling
    if not (grounds and ruling and (steps := steps_of(record))):
        return
    start, _ = style_range(steps)
    scoring = grounds.scoring if ruling.in_scores else None
    judged = against(ends(scoring.difference if scoring else start), ruling.level)
    if may_be_stale((scoring or grounds).kinder_by_id, judged):
        yield stale_labels(record.system)


def _on_one_step(
    ruling: Ruling, bar: _Bar, steps: Mapping[StepName, Step], grounds: Grounds
) -> Ruling:
    """Under a gate, the doubts that no step answers still count."""
    answered = _ANSWERED_BY_A_STEP
    if grounds.on == "as_judged":
        answered += ("position",)
    standing = [doubt for doubt in ruling.doubts if doubt.name not in answered]
    if grounds.on != "human_calibrated":
        standing += _refuted(replace(bar, figure=ends(ruling.figure)), steps, grounds, ruling)
    standing += _unlabelled(ruling.side, grounds, ruling)
    if standing:
        return replace(ruling, decision="inconclusive", doubts=tuple(dict.fromkeys(standing)))
    return _with_missing(ruling, grounds)


def _has_random_labels(steps: Mapping[StepName, Step]) -> bool:
    worth = labels_worth(steps)
    return worth is not None and worth.random_sample


def _allowance(ruling: Ruling, grounds: Grounds) -> Allowance:
    return grounds.scoring.allowance if grounds.scoring and ruling.in_scores else grounds.allowance


def _with_missing(ruling: Ruling, grounds: Grounds) -> Ruling:
    """Under a gate, a decision must hold whatever the missing scores would have been."""
    if "unshared" in grounds.unbounded:
        return replace(ruling, decision="inconclusive", doubts=(_doubt("unshared"),))
    allowance = _allowance(ruling, grounds)
    down, up = allowance.by_people if ruling.by_people else allowance.judged
    low, high = ends(ruling.figure)
    if not grounds.gated or against((low - down, high + up), ruling.level) == ruling.decision:
        return ruling
    return replace(ruling, decision="inconclusive", doubts=(_doubt("unscored"),))


def _refuted(
    bar: _Bar, steps: Mapping[StepName, Step], grounds: Grounds, ruling: Ruling
) -> Iterator[Doubt]:
    """Labels that cannot decide can still rule out the judge's answer."""
    votes = grounds.few_labels if grounds.gated else None
    if _has_random_labels(steps):
        votes = ends(steps["human_calibrated"])
    opposed = votes and {against(bar.in_units(votes), bar.level), bar.side} == {"better", "worse"}
    flattered = grounds.gated and grounds.scoring and grounds.scoring.refuted
    if opposed or (flattered and bar.side == "better"):
        yield _doubt("refuted")


def _unlabelled(side: Decision, grounds: Grounds, ruling: Ruling) -> Iterator[Doubt]:
    """A gate on scores speaks of what people would say. The judge can fail it, but not pass it."""
    scoring = grounds.scoring
    if scoring is None or not ruling.in_scores:
        return
    one_side = against(scoring.one_side, ruling.level) if scoring.one_side else side
    if (side == "better" and one_side != side) or (side, one_side) == ("worse", "better"):
        yield _doubt("one_side_labelled")
    if scoring.calibrated:  # Then a step of the judge's was asked to decide.
        people = against(scoring.calibrated.ci, ruling.level)
        if side == "better" and people != side:
            yield _doubt("refuted")
    elif side != "worse" and grounds.gated and not grounds.trust_judge:
        yield _doubt("no_labels")


def _check_drop(max_drop: float, scoring: Scoring | None) -> None:
    if scoring is None:
        raise notices.drop_on_pairs()
    if scoring.calibrated and not scoring.one_scale:
        raise notices.drop_on_two_scales()
    if max_drop >= scoring.width:
        raise notices.drop_spans_scale(scoring.width)


def _doubt(cause: Cause, tipping_point: float | None = None) -> Doubt:
    return Doubt(name=DOUBTS[cause], cause=cause, tipping_point=tipping_point)


def _by_people(ruling: Ruling, judged: Sequence[Estimate]) -> Ruling:
    """`judged` are the judge's figures in the units of people's, the least corrected first."""
    level, people = ruling.level, rate(ruling.figure)
    low, high = ends(ruling.figure)
    decision = against((low, high), level)
    raw = ends(judged[0])

    def contradicted(figure: Estimate) -> bool:
        side = against(ends(figure), level)
        opposed = (rate(figure) - level) * (people - level) < 0
        claims = opposed or side != "inconclusive"
        return claims and side != decision and not low <= rate(figure) <= high

    dissent: Literal["side", "size"] | None = None
    if any(map(contradicted, judged)):
        dissent = "side"
    elif raw[0] > high or raw[1] < low:
        dissent = "size"
    doubts: tuple[Doubt, ...] = ()
    if against(raw, level) not in (decision, "inconclusive"):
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
        return against(self.figure, self.level)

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
        return hides or against(self.in_units(rates), self.level) != "inconclusive"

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
    held = bar.start
    scoring = grounds.scoring if ruling.in_scores else None
    style = bar.share(held, ends(controlled)) if controlled else None
    for cause in grounds.unbounded:
        if cause in _SHIFTS_THE_RATE:
            yield _doubt(cause, bar.points(held))
        elif cause != "no_lengths" or ruling.max_drop is None:
            yield _doubt(cause, style if cause == "extrapolated" else None)
    if controlled and "extrapolated" not in grounds.unbounded:
        if bar.is_doubt(ends(controlled)):
            yield _doubt("style", style)
        else:
            held = hull(held, ends(controlled))

    if scoring:
        # Fieller's test of the real drop: the judge's, over the share of a drop that it registers.
        seen, low = rate(scoring.difference), bar.in_units(held)[0]
        error = math.hypot(seen - low, bar.level * (scoring.response - scoring.least_response))
        passes = bar.side == "better"
        if not scoring.response or (passes and seen - error <= bar.level * scoring.response):
            yield _doubt("undiscerning", 1 - low / bar.level if passes and low < 0 else None)
    elif bar.level != 0.5:
        low, high = grounds.disattenuated or (0.0, 1.0)
        if controlled and held != bar.start:  # The rate at equal style is attenuated as much.
            at_equal_style = disattenuate(ends(controlled), grounds.attenuation)
            low, high = hull((low, high), at_equal_style or (0.0, 1.0))
        # Attenuation moves a rate toward 50%, and cannot have carried it past 50%.
        disattenuated = hull(held, (low if held[0] <= 0.5 else 1, high if held[1] >= 0.5 else 0))
        if not bar.is_doubt(disattenuated):
            held = disattenuated
        elif bar.side != "inconclusive" or grounds.guessing:
            yield _doubt("flips", bar.points(held))
    elif grounds.guessing and bar.side == "inconclusive":
        yield _doubt("flips")

    if grounds.favour:
        least, most = grounds.favour.shifts(grounds.system)
        without_favour = held[0] + least, held[1] + most
        if bar.is_doubt(without_favour):
            yield _doubt("own", bar.points(held))
        else:
            held = without_favour
    if grounds.by_item and bar.is_doubt(grounds.by_item):
        yield _doubt("uneven_items")
    failed = grounds.failed
    if failed and failed.doubtful and bar.is_doubt(failed.bounds):
        yield _doubt("failures", bar.share((failed.bounds[1], failed.bounds[0]), failed.bounds))
    elif grounds.gated and bar.side != "inconclusive":
        down, up = (extra / bar.per_win for extra in _allowance(ruling, grounds).judged)
        if (down or up) and bar.is_doubt((held[0] - down, held[1] + up)):
            yield _doubt("unscored")
    few = grounds.by_few_items
    if grounds.gated and few and bar.side != "inconclusive" and bar.is_doubt(few):
        yield _doubt("few_items")
    if ruling.lead and bar.side == "inconclusive":
        yield _doubt("too_close")
