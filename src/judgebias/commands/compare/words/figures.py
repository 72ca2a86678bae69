"""A comparison's figures as they stand in a sentence: win rates, or scores in their own units."""

from __future__ import annotations

import math
from dataclasses import dataclass

from judgebias.commands.compare.result import Counted, Grounds, Ruling, Step
from judgebias.model.numbers import digits, exact_percent, likely, points, with_interval
from judgebias.model.phrases import count
from judgebias.model.results import Estimate
from judgebias.model.steps import STEPS
from judgebias.report import wording


def rate_with_interval(rate: Estimate) -> str:
    """A rate that has no interval may be anything."""
    return with_interval(Estimate(estimate=rate.estimate or 0, ci=rate.ci or (0.0, 1.0)))


def rows_in(n: int, noun: str, items: int, counted: Counted) -> str:
    """600 pairs in 30 sessions"""
    if counted == "item":
        return wording.size(n, items, noun)
    within = "from" if counted in ("user", "customer") else "in"
    return f"{count(n, noun)} {within} {count(items, counted)}"


def size(figure: Estimate, grounds: Grounds | None) -> str:
    noun = "answer" if grounds and grounds.unpaired else "pair"
    return rows_in(figure.n, noun, figure.items, grounds.counted if grounds else "item")


def quoted(step: Step, grounds: Grounds) -> str:
    """54.1% (likely 49.0% to 59.2%) at equal length"""
    one_call = {"pointwise": "as judged", "randomised": "adjusted for the order shown"}
    where = one_call.get(grounds.design) if step.name == "both_orders" else None
    return f"{rate_with_interval(step)} {where or STEPS[step.name].where}"


@dataclass(frozen=True)
class ScoreUnits:
    """Of scores: points of a pass rate, or the scale's own."""

    pass_fail: bool

    @classmethod
    def of(cls, grounds: Grounds, people: bool = False) -> ScoreUnits:
        scoring = grounds.scoring
        if scoring is None:
            return cls(pass_fail=True)
        return cls(scoring.people_pass_fail if people else scoring.pass_fail)

    def size(self, value: float) -> str:
        return points(value) if self.pass_fail else wording.short_number(abs(value))

    def at_most(self, value: float) -> str:
        step = 0.01 if self.pass_fail else 10 ** (math.floor(math.log10(value or 1)) - 1)
        return self.size(math.ceil(value / step - 1e-9) * step)

    def gap(self, value: float) -> str:
        """`size` for what was measured, which needs fewer digits than what the user typed."""
        if self.pass_fail:
            return points(value)
        return f"{abs(value):.2f}" if abs(value) >= 0.01 else f"{abs(value):.1g}"

    def difference(self, value: float) -> str:
        return digits(value, "points" if self.pass_fail else "score")


def score_difference(value: Estimate, grounds: Grounds, people: bool) -> str:
    """+3.0 points (likely +0.4 to +5.6), in the scale's own direction."""
    assert grounds.scoring
    units, given = ScoreUnits.of(grounds, people), grounds.scoring.scale.as_given
    low, high = sorted(map(given, value.ci or (0.0, 0.0)))
    unit = " points" if units.pass_fail else ""
    ends = likely((low, high), "points" if units.pass_fail else "score")
    return f"{units.difference(given(value.estimate or 0))}{unit}{ends}"


def worth(win_rate: float, grounds: Grounds) -> str:
    """A bias of that size. Arms have no win rate, so there it is in the units of their scores."""
    if grounds.unpaired and grounds.scoring:
        return ScoreUnits.of(grounds).size(win_rate * grounds.scoring.per_win)
    return points(win_rate)


def bar(ruling: Ruling, grounds: Grounds) -> str:
    if ruling.max_drop is not None:
        units = ScoreUnits.of(grounds, ruling.by_people)
        return f"the allowed drop of {units.size(ruling.max_drop)}"
    if ruling.in_scores:
        return "0"
    return "50%" if ruling.threshold == 0.5 else f"the required {exact_percent(ruling.threshold)}"
