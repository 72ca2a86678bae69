"""The list that a comparison's steps are gathered in, and the steps that deal with order."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from judgebias.commands.compare.result import Extrapolation, Lack, LeftOut, Step, style_range
from judgebias.evidence.rates import as_counts, average, estimate_of, share, weighed
from judgebias.model.notices import Notice
from judgebias.model.results import Estimate
from judgebias.model.steps import StepName
from judgebias.stats.clustered import Bounds, mean_interval, quantile
from judgebias.table.columns import Bools, Floats
from judgebias.table.pairing import Pairs, Verdicts
from judgebias.table.pairing.design import slot_weights


@dataclass
class Steps:
    systems: tuple[str, str]
    confidence: float
    by_name: dict[StepName, Step] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)

    def add(
        self,
        name: StepName,
        value: Estimate,
        after: StepName | None = None,
        extrapolation: Extrapolation | None = None,
        **details: Any,
    ) -> None:
        """`after` names the step that this one corrects."""
        earlier = self.by_name.get(after) if after else None
        self.by_name[name] = Step(
            name=name,
            **vars(value),
            change=rate(value) - rate(earlier) if earlier else None,
            change_from=earlier.name if earlier else None,
            extrapolated=extrapolation is not None,
            extrapolation=extrapolation,
            details=details,
        )

    def leave_out(self, *names: StepName, lack: Lack, **facts: Any) -> None:
        self.left_out.append(LeftOut(names, lack=lack, **facts))

    @property
    def start(self) -> Step:
        return style_range(self.by_name)[0]

    @property
    def most_controlled(self) -> Step:
        return style_range(self.by_name)[1] or self.start


def rate(step: Estimate) -> float:
    """A step that could not be estimated is left out, so every step has a rate and an interval."""
    return math.nan if step.estimate is None else step.estimate


def ends(step: Estimate) -> tuple[float, float]:
    return step.ci or (0.0, 1.0)


def add_order_steps(steps: Steps, verdicts: Verdicts) -> Estimate | None:
    """Returns the win rate without flips and ties, where the design shows both."""
    pairs, design, confidence = verdicts.pairs, verdicts.design, steps.confidence
    if design in ("fixed", "unknown", "randomised", "pointwise"):
        steps.add("as_judged", known_mean(verdicts.score, pairs, confidence))
    elif (shown := known_mean(verdicts.a_first, pairs, confidence)).n:
        steps.add("as_judged", shown, other_order=known_mean(verdicts.b_first, pairs, confidence))
    else:
        steps.leave_out("as_judged", lack="each_order")
    if design in ("fixed", "unknown"):
        lack: Lack = "random_order" if design == "fixed" else "known_order"
        steps.leave_out("both_orders", "consistent_only", lack=lack)
        return None

    untied = None
    if design != "randomised" and verdicts.agreed.any():
        won, agreed = (weighed(one, pairs.weight) for one in (verdicts.agreed_a, verdicts.agreed))
        untied = share(won, agreed, pairs.cluster, confidence)
    details: dict[str, Any] = {"untied": untied} if design == "pointwise" and untied else {}
    steps.add("both_orders", win_rate(verdicts, confidence), "as_judged", **details)
    if design == "pointwise":
        steps.leave_out("consistent_only", lack="any_order")
    elif design == "randomised":
        steps.leave_out("consistent_only", lack="second_order")
    elif untied:
        steps.add("consistent_only", untied, "both_orders")
    else:
        steps.leave_out("consistent_only", lack="agreement")
    return untied


def attenuation_by_luck(verdicts: Verdicts, confidence: float) -> float:
    """The share of a true distance from 50% that is left where the orders agree; 0 for a coin.

    Orders that often flip also often agree by luck. This is Spearman's correction for that, with
    the two orders as two readings, and the share of lucky agreements at its upper limit.
    """
    counts = as_counts(verdicts.pairs.weight)

    def total(values: Floats) -> float:
        return float(np.nansum(weighed(values, counts), dtype=np.float64))

    if verdicts.design == "pooled":
        by_luck = total(verdicts.flip)
    else:
        by_luck = 2 * math.sqrt(total(verdicts.first_twice) * total(verdicts.second_twice))
    if not (agreed := total(verdicts.agreed)):
        return 0.0
    error = math.sqrt(1 / agreed + 1 / max(by_luck, 1))
    lucky = by_luck / agreed * (1 + quantile(confidence) * error)
    return math.sqrt(max(1 - lucky**2, 0.0))


def disattenuate(rates: Bounds, attenuation: float) -> Bounds | None:
    """The true rates, if these show only the share `attenuation` of their distance from 50%."""
    low, high = (end - 0.5 for end in rates)
    return (0.5 + low / attenuation, 0.5 + high / attenuation) if attenuation > 0 else None


def shown_first(verdicts: Verdicts) -> float | None:
    one_call = verdicts.design in ("fixed", "randomised")
    return (1 + average(verdicts.slot, verdicts.pairs.weight)) / 2 if one_call else None


def win_rate(verdicts: Verdicts, confidence: float, among: Bools | None = None) -> Estimate:
    """Side a's mean score, adjusted for slot where one random order was judged."""
    if verdicts.design != "randomised":
        return known_mean(verdicts.score, verdicts.pairs, confidence, among)
    part = verdicts if among is None else verdicts.take(among)
    score = part.score
    if not len(part) or not (weights := slot_weights(part)).any():
        return known_mean(score, part.pairs, confidence)
    # The score is regressed on the slot, so that the slot's own effect does not count as noise.
    weighted_slot = weights * part.slot
    if variance := float(weighted_slot @ part.slot):
        covariance = float(weighted_slot @ (score - np.average(score, weights=weights)))
        score = score - part.slot * covariance / variance
    interval = mean_interval(score, part.pairs.cluster, confidence, weights)
    return estimate_of(interval, int(np.count_nonzero(weights)))


def known_mean(
    values: Floats, pairs: Pairs, confidence: float, among: Bools | None = None
) -> Estimate:
    """The mean of the pairs' shares that are not NaN; empty if there are none."""
    known = ~np.isnan(values) if among is None else among & ~np.isnan(values)
    if not known.any():
        return Estimate()
    rows = slice(None) if known.all() else np.flatnonzero(known)
    values, weight = values[rows], None if pairs.weight is None else pairs.weight[rows]
    return estimate_of(mean_interval(values, pairs.cluster[rows], confidence, weight), len(values))
