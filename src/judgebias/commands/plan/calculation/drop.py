"""The items, or the labels, with which two equal systems pass a gate on a drop in score."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from judgebias.commands.compare.calculation.sizes import graded_answers, judged_items
from judgebias.commands.compare.result import FEWEST_PAIRS, Comparison, Grounds
from judgebias.commands.plan import notices
from judgebias.commands.plan.calculation.win_rate import HOPELESS_CAUSES, STEADY_PILOT
from judgebias.commands.plan.result import DIFFERING, Pilot, Plan, Size
from judgebias.evidence.sizes import Sampling, about, more_needed, one_row
from judgebias.model.grading import FEWEST_LABELS
from judgebias.model.notices import Notice
from judgebias.model.results import CallCount, Estimate

_OTHER_DROPS = (0.01, 0.02, 0.03, 0.05, 0.1)


@dataclass(frozen=True, kw_only=True)
class DropGoal:
    max_drop: float
    power: float
    confidence: float

    def rows(self, difference: Estimate, drop: float) -> int:
        """For a fresh table that varies as this difference's did."""
        fresh = Sampling(kept=False, confidence=self.confidence)
        return _count(more_needed(difference, -drop, self.power, truth=0.0, sampling=fresh))


def without_pilot(goal: DropGoal) -> Plan:
    def sized(drop: float) -> Size:
        items = goal.rows(one_row(DIFFERING, goal.confidence), drop)
        return Size(
            effect=drop,
            pairs=items,
            items=items,
            judge_calls=2 * items,
            labels=items,
            labels_alone=items,
        )

    return _plan(goal, sized, pass_fail=True)


def from_pilot(goal: DropGoal, pilot: Comparison) -> Plan:
    """By the calculation with which `compare` asks for more, but for a table that starts afresh."""
    steps, grounds = {step.name: step for step in pilot.steps}, pilot.grounds
    if not steps or grounds is None or grounds.scoring is None:
        raise notices.no_verdicts()
    scoring = grounds.scoring
    judges = len(pilot.panel.judges) if pilot.panel else 1
    judged, means = scoring.difference, scoring.means.values()

    def sized(drop: float) -> Size:
        items = _count(judged_items(steps, grounds, -drop, 0.0, goal.power, kept=False))
        labels = goal.rows(judged, drop)
        if scoring.calibrated:
            labels = _count(graded_answers(grounds, -drop, 0.0, goal.power, kept=False))
        return Size(
            effect=drop,
            pairs=math.ceil(items * judged.n / judged.items),
            items=items,
            judge_calls=math.ceil(items * judges * sum(one.n for one in means) / judged.items),
            labels=labels,
            labels_alone=labels,
        )

    if scoring.calibrated:
        more = graded_answers(grounds, -goal.max_drop, 0.0, goal.power)
    else:
        more = judged_items(steps, grounds, -goal.max_drop, 0.0, goal.power)
    hopeless = HOPELESS_CAUSES & set(grounds.unbounded)
    favoured = grounds.favour and grounds.favour.own == grounds.system
    described = Pilot(
        system=pilot.system,
        baseline=pilot.baseline,
        pairs=judged.n,
        items=judged.items,
        labels=min(one.labels for one in means) if scoring.calibrated else 0,
        detectable=goal.max_drop * math.sqrt(sized(goal.max_drop).items / judged.items),
        judge_can_decide=not (hopeless or favoured),
        more=about(max(more, FEWEST_LABELS)) if more else 0,
        scores=True,
        counted=grounds.counted,
    )
    plan = _plan(goal, sized, scoring.pass_fail)
    warnings = tuple(_notices(grounds, judged.items))
    return replace(plan, pilot=described, calls=pilot.calls, notices=warnings)


def _count(needed: int | None) -> int:
    assert needed is not None, "equal systems are never on the bar"
    return max(needed, FEWEST_PAIRS, FEWEST_LABELS)


def _notices(grounds: Grounds, items: int) -> Iterator[Notice]:
    if items < STEADY_PILOT:
        yield notices.small_pilot(items, grounds.counted)
    if grounds.failed:
        yield notices.pilot_calls_failed(grounds.failed.failed)
    if grounds.scoring and not grounds.scoring.response:
        yield notices.judge_unproven()
    if grounds.favour and grounds.favour.own == grounds.system:
        yield notices.own_model(grounds.system, grounds.favour.limit)
    for cause in grounds.unbounded:
        if cause not in ("few_pairs", "no_lengths"):
            yield notices.obstacle_to_plan(cause)


def _plan(goal: DropGoal, sized: Callable[[float], Size], pass_fail: bool) -> Plan:
    others = _OTHER_DROPS if pass_fail else (goal.max_drop / 2, goal.max_drop * 2)
    return Plan(
        **vars(sized(goal.max_drop)),
        calls=CallCount(),
        confidence=goal.confidence,
        pass_fail=pass_fail,
        threshold=None,
        max_drop=goal.max_drop,
        power=goal.power,
        sizes=tuple(map(sized, sorted({goal.max_drop, *others}))),
        pilot=None,
    )
