"""How many judged pairs, or human labels, a decision needs."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from judgebias.commands.compare.result import (
    FEWEST_PAIRS,
    Comparison,
    Grounds,
    LabelsWorth,
    labels_worth,
    style_range,
)
from judgebias.commands.plan import notices
from judgebias.commands.plan.result import Pilot, Plan, Size
from judgebias.evidence.sizes import coin_flips, effective_size
from judgebias.model.grading import FEWEST_LABELLED_PAIRS
from judgebias.model.notices import Notice
from judgebias.model.results import CallCount, Estimate

OTHER_EFFECTS = (0.02, 0.03, 0.05, 0.1, 0.15)
STEADY_PILOT = 30  # Items.
HOPELESS_CAUSES = {"separate_judges", "extrapolated"}
"""With either, no number of pairs lets the judge decide."""


@dataclass(frozen=True, kw_only=True)
class Goal:
    effect: float
    threshold: float
    power: float
    confidence: float

    def coin_flips(self, effect: float) -> float:
        bar = self.threshold
        return coin_flips(bar + effect, bar, self.confidence, self.power) or math.inf


@dataclass(frozen=True, kw_only=True)
class _Prices:
    """How many of each it takes to learn as much as from one independent win or loss."""

    pairs: float = 1.0
    labels: float = 1.0
    labels_alone: float = 1.0
    items_per_pair: float = 1.0
    calls_per_pair: float = 2.0


def without_pilot(goal: Goal) -> Plan:
    return _plan(goal, _Prices())


def from_pilot(goal: Goal, pilot: Comparison) -> Plan:
    """Scales the pilot until the widest of the intervals that would decide is narrow enough."""
    steps, grounds = {step.name: step for step in pilot.steps}, pilot.grounds
    if not steps or grounds is None:
        raise notices.no_verdicts()
    start, controlled = style_range(steps)
    deciding: list[Estimate] = [start]
    if controlled is not None and not controlled.extrapolated:
        deciding.append(controlled)
    if goal.threshold < 0.5 and grounds.disattenuated:
        low, high = grounds.disattenuated
        deciding.append(Estimate(ci=(max(low, 0), min(high, 1))))
    known = min(effective_size(step, goal.confidence) for step in deciding)

    labels, with_judge, alone = _label_prices(labels_worth(steps), goal.confidence)
    judges = len(pilot.panel.judges) if pilot.panel else 1
    prices = _Prices(
        pairs=start.n / known,
        labels=with_judge,
        labels_alone=alone,
        items_per_pair=start.items / start.n,
        calls_per_pair=judges * (1 if pilot.design == "randomised" else 2),
    )
    undiscerning = bool(grounds.guessing) and "consistent_only" not in steps
    warnings = tuple(_notices(goal, grounds, start.items, undiscerning))
    described = Pilot(
        system=pilot.system,
        baseline=pilot.baseline,
        pairs=start.n,
        items=start.items,
        labels=labels,
        detectable=_detectable(goal, known),
        judge_can_decide=not undiscerning and HOPELESS_CAUSES.isdisjoint(grounds.unbounded),
        scores=grounds.scoring is not None,
        counted=grounds.counted,
    )
    return replace(_plan(goal, prices), pilot=described, calls=pilot.calls, notices=warnings)


def _label_prices(labelled: LabelsWorth | None, confidence: float) -> tuple[int, float, float]:
    """The pilot's usable labels, and their price with the judge's help and without."""
    if labelled is None or not labelled.random_sample:
        return 0, 1.0, 1.0
    labels = labelled.labels
    alone = labels / effective_size(labelled.labels_alone, confidence)
    return labels, alone * labels / (labels + labelled.labels_saved), alone


def _notices(goal: Goal, grounds: Grounds, items: int, undiscerning: bool) -> Iterator[Notice]:
    if items < STEADY_PILOT:
        yield notices.small_pilot(items, grounds.counted)
    flips_unbounded = not grounds.disattenuated and "one_order" not in grounds.unbounded
    if undiscerning:
        yield notices.obstacle_to_plan("undiscerning")
    elif goal.threshold < 0.5 and flips_unbounded:
        yield notices.obstacle_to_plan("flips")
    if grounds.favour and grounds.favour.own == grounds.system:
        yield notices.own_model(grounds.system, grounds.favour.limit)
    yield from (notices.obstacle_to_plan(one) for one in grounds.unbounded if one != "few_pairs")


def _detectable(goal: Goal, known: float) -> float:
    low, high = 0.0, 1 - goal.threshold
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (middle, high) if goal.coin_flips(middle) > known else (low, middle)
    return high


def _size(goal: Goal, prices: _Prices, effect: float) -> Size:
    flips = goal.coin_flips(effect)
    pairs = max(math.ceil(flips * prices.pairs), FEWEST_PAIRS)
    return Size(
        effect=effect,
        pairs=pairs,
        items=math.ceil(pairs * prices.items_per_pair),
        judge_calls=math.ceil(pairs * prices.calls_per_pair),
        labels=max(math.ceil(flips * prices.labels), FEWEST_LABELLED_PAIRS),
        labels_alone=max(math.ceil(flips * prices.labels_alone), FEWEST_LABELLED_PAIRS),
    )


def _plan(goal: Goal, prices: _Prices) -> Plan:
    effects = {goal.effect, *(one for one in OTHER_EFFECTS if goal.threshold + one < 1)}
    return Plan(
        **vars(_size(goal, prices, goal.effect)),
        calls=CallCount(),
        confidence=goal.confidence,
        threshold=goal.threshold,
        power=goal.power,
        sizes=tuple(_size(goal, prices, effect) for effect in sorted(effects)),
        pilot=None,
    )
