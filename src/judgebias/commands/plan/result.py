"""The result of `plan`: how much data a decision needs."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from judgebias.commands.compare.result import Counted
from judgebias.model.results import INTERNAL, Result

DIFFERING = 0.2
"""Without a pilot: the share of items on which one system passes and the other fails. Two
systems that each pass 89% of the items, independently, differ on so many."""


@dataclass(frozen=True, kw_only=True)
class Size:
    """What it takes to show a true rate that lies `effect` above the threshold.

    In a plan for `max_drop`, `effect` is the drop that is allowed, and labels are on each system.
    """

    effect: float
    pairs: int
    """For the judge's steps to decide. For one system, the responses that the judge grades."""
    items: int
    """The questions that those pairs are spread over, or the sessions if the pilot has those."""
    judge_calls: int
    labels: int
    """Or else: pairs for people to label, with whatever help the pilot shows the judge to give."""
    labels_alone: int
    """The same without the judge's help."""


@dataclass(frozen=True, kw_only=True)
class Pilot:
    system: str
    baseline: str | None
    pairs: int
    items: int
    labels: int
    detectable: float
    """The smallest effect that a table of this size would show, at the plan's power."""
    judge_can_decide: bool = True
    """False where no number of pairs from this judge would do, and only the labels' sizes hold."""
    more: int | None = None
    """For `max_drop`: the items to add for the pilot itself to pass, or if it has labels, the
    labels on each system."""
    scores: bool = field(default=False, metadata=INTERNAL)
    """Whether the judge scored each of two systems' responses by itself."""
    counted: Counted = field(default="item", metadata=INTERNAL)


@dataclass(frozen=True, kw_only=True)
class Plan(Result, Size):
    unit: Literal["pair", "response"] = "pair"
    """Whether the plan is for `compare`, or for `estimate` on one system's responses."""
    pass_fail: bool = True
    """False where `effect` and `threshold` are on a scale of scores."""
    threshold: float | None
    """None where the aim is an interval that reaches `effect` to each side, or a gate on a drop."""
    max_drop: float | None = None
    power: float
    sizes: tuple[Size, ...]
    """The plan's effect among a few others, smallest first."""
    pilot: Pilot | None
    assumes: tuple[str, ...] = ()

    @property
    def counted(self) -> Counted:
        return self.pilot.counted if self.pilot else "item"
