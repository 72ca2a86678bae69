"""The result of `estimate`. Every figure is in the scale's own units."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from judgebias.model.grading import GradeUnit, Kinder, LabelsChosen, NotAsChosen
from judgebias.model.results import INTERNAL, Claim, Decision, Estimate, Needs, Result
from judgebias.model.steps import StepName

Basis = Literal["labels", "judge", "other_labels", "doubted", "blind", "off_scale", "nothing"]
"""What a system's true rate rests on: its own labels; the judge, whom no label checks, or only
other responses' labels do; labels that are not as chosen; labels chosen by grade beside a judge
that cannot tell those grades apart, or whose rate fits no mixture of them; or no score at all."""


@dataclass(frozen=True, kw_only=True)
class Rate(Estimate):
    """A pass rate or a mean score."""

    name: StepName
    unit: GradeUnit = field(metadata=INTERNAL)
    is_pass_rate: bool = field(metadata=INTERNAL)
    lowest: float = field(metadata=INTERNAL)
    """The lowest grade that was seen on its scale."""
    highest: float = field(metadata=INTERNAL)


@dataclass(frozen=True, kw_only=True)
class SystemEstimate:
    system: str
    metric: str = ""
    slice: str | None = None
    steps: tuple[Rate, ...]
    basis: Basis
    labels: int = 0
    labels_chosen: LabelsChosen | None = None
    """None without labels, or where they are not as chosen."""
    labels_alone: Estimate | None = None
    """From random labels, without the judge."""
    labels_worth: int | None = None
    """As many random labels, without the judge, would give an interval as narrow."""
    labels_saved: int | None = None
    leniency: Estimate | None = None
    """`as_judged` less `human_calibrated`, on the rows whose labels did not tune the judge."""
    is_partly_tuned: bool = field(default=False, metadata=INTERNAL)
    threshold: float | None = None
    """The bar that a gate set for its metric."""
    decision: Decision | None = None
    reason: str = ""
    span: tuple[float, float] | None = field(default=None, metadata=INTERNAL)
    """The range that a gate holds against its bar; None where nothing may decide."""
    unscored: int = field(default=0, metadata=INTERNAL)
    """Responses without a score. Unless labels speak for them, `span` lets them hold any."""
    claim: Claim | None = field(default=None, metadata=INTERNAL)
    needs: Needs | None = field(default=None, metadata=INTERNAL)
    kinder_by_id: Kinder | None = field(default=None, metadata=INTERNAL)
    by_people: bool = field(default=False, metadata=INTERNAL)
    """Whether the scores themselves are people's."""
    lower_is_better: bool = field(default=False, metadata=INTERNAL)
    not_as_chosen: NotAsChosen | None = field(default=None, metadata=INTERNAL)

    def step(self, name: str) -> Rate | None:
        return next((step for step in self.steps if step.name == name), None)


@dataclass(frozen=True, kw_only=True)
class Reversal:
    """Two systems that the judge clearly puts in one order, and people in the other."""

    metric: str
    judge_prefers: str
    people_prefer: str
    people_gap: Estimate
    """How far `people_prefer` is ahead by people's grades. Its interval may hold 0."""


@dataclass(frozen=True, kw_only=True)
class Estimation(Result):
    judges: tuple[str, ...]
    """With several, `as_judged` is their mean."""
    systems: tuple[SystemEstimate, ...]
    """For each criterion in turn, best first."""
    reversals: tuple[Reversal, ...] = ()
    by: str | None = None
    slices: tuple[SystemEstimate, ...] = ()
    threshold: float | None = None
    """The bar, where all metrics have the same one."""
    trust_judge: bool = False
    sequential: bool = False
    """Whether the intervals allow for looking again."""
    budget: int | None = None
    """The most labels that those looks were to take."""
    next_step: str | None = None
    for_a_difference: bool = field(default=False, metadata=INTERNAL)
    """Whether the votes leave out many answers, because two systems gave them alike."""
    metric_names: Mapping[str, str] = field(default_factory=dict, metadata=INTERNAL)
    """What a bar calls each metric."""
