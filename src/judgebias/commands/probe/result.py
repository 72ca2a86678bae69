"""The result of `probe`, and the records from which it is worked out."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from judgebias.model.examples import ProbeExample
from judgebias.model.findings import LARGE, Detail, Finding, Findings
from judgebias.model.probe_vocabulary import Low, Obstacle, Purpose
from judgebias.model.questions import Message, Question, Reply, ScoreRange
from judgebias.model.results import INTERNAL, Estimate
from judgebias.model.usage import Cost, Usage
from judgebias.probes.trials import Experiment, Trial
from judgebias.table.columns import Bools, Floats, Ints

ProbeReason = Literal[
    "reversed", "numb_judge", "too_wide", "maybe_noise", "few_failing", "few_passing"
]
"""Clear, but the judge moved far the harmless way. Or inconclusive: even nonsense costs a response
little; the interval is wide; a worthless response wins too often, but no more than nonsense; or
too few responses had room to rise, or to fall."""


ENOUGH_MOVABLE = 0.3
"""A sample speaks for a grader if this share of it can move in the harmful direction."""


@dataclass(frozen=True)
class Grading:
    """How to take the scores of a judge of single responses."""

    scale: ScoreRange
    pass_at: float | None = None
    lower_is_better: bool = False

    @property
    def pass_fail(self) -> bool:
        return self.scale.pass_fail or self.pass_at is not None

    @property
    def ends(self) -> tuple[float, float]:
        """The worst merit and the best."""
        if self.pass_fail:
            return 0.0, 1.0
        low, high = self.scale.low, self.scale.high
        return (-high, -low) if self.lower_is_better else (low, high)

    def merit(self, scores: Floats) -> Floats:
        """Higher is better. For pass and fail, 1 and 0, or the probability of a pass."""
        sign = -1 if self.lower_is_better else 1
        if self.pass_at is not None:
            return np.where(np.isnan(scores), np.nan, sign * scores >= sign * self.pass_at)
        return 1 - scores if self.pass_fail and self.lower_is_better else sign * scores

    def can_rise(self, scores: Floats) -> Bools:
        """A fail, or any score short of the best."""
        return self.merit(scores) < (0.5 if self.pass_fail else self.ends[1])

    def can_fall(self, scores: Floats) -> Bools:
        return self.merit(scores) > (0.5 if self.pass_fail else self.ends[0])


@dataclass(frozen=True)
class ProbeSample:
    size: int
    available: int
    items: int
    """The sample takes a pair from every item before it takes a second from any."""
    grading: Grading | None = None
    """None for a judge of pairs."""


@dataclass(frozen=True, kw_only=True)
class Outcomes:
    """The replies to the trials of one experiment in which no call failed, a row each."""

    item: Ints
    control: Floats
    """A column for each question of the arm: the first slot's share of the win, or the score."""
    treated: Floats
    soft: Bools
    variant: tuple[str, ...] = ()
    untouched: Floats | None = None
    """The scores of the responses as they were; None for a pairwise judge."""
    gold: Floats | None = None
    plain: Floats | None = None
    """As `control`, for the responses as they were; NaN where the judge did not answer that."""
    grading: Grading | None = None
    low: Mapping[Low, Outcomes] = field(default_factory=dict)


@dataclass(frozen=True)
class MorePairs:
    """About so many would settle the typical open finding."""

    wanted: int


@dataclass(frozen=True)
class MoreItems:
    """No number of pairs on the sample's items could bring an interval below `narrowest`."""

    narrowest: float


@dataclass(frozen=True)
class Arms:
    """What a probe's two arms gave, as its finding's `details` hold it."""

    details: Mapping[str, Any]

    control = Detail("control_rate", 0.0)
    """The control's win rate, share of wins or agreement."""
    treated = Detail("treated_rate", 0.0)
    untouched = Detail[float | None]("untouched_rate", None)
    """The win rate of the responses as they were, if the control's is clearly another."""
    variant = Detail("variant", "")
    """Set where the finding is one variant's."""
    score_change = Detail[Estimate | None]("score_change", None)
    failing = Detail[Estimate | None]("failing", None)
    """The effect on real responses that have room to rise."""
    among = Detail[Low | None]("among", None)
    """Set where the finding is the effect on such responses, which `whole_sample` hides."""
    whole_sample = Detail[Estimate | None]("whole_sample", None)


@dataclass(frozen=True, kw_only=True)
class ProbeFinding(Finding):
    purpose: Purpose = field(metadata=INTERNAL, repr=False)
    moved: int = field(default=0, metadata=INTERNAL, repr=False)
    """The pairs whose verdict moved, of `trials`."""
    trials: int = field(default=0, metadata=INTERNAL, repr=False)
    score_moved: float | None = field(default=None, metadata=INTERNAL, repr=False)
    """The change in a grader's mean score, on the responses that the finding reports."""
    strongest: tuple[str, float] | None = field(default=None, metadata=INTERNAL, repr=False)
    """A variant that stands out from chance, with its effect."""
    others: tuple[tuple[str, float], ...] = field(default=(), metadata=INTERNAL, repr=False)
    """The other kinds of worthless response that a grader lets through, with their shares."""
    obstacle: Obstacle | None = field(default=None, metadata=INTERNAL, repr=False)
    why: ProbeReason | None = field(default=None, metadata=INTERNAL, repr=False)
    needs: MorePairs | MoreItems | None = field(default=None, metadata=INTERNAL, repr=False)

    metric = Detail("metric", "")
    has_own_plan = True

    @property
    def arms(self) -> Arms:
        return Arms(self.details)

    @property
    def is_main(self) -> bool:
        """So is any probe that looks large."""
        return super().is_main or abs((self.estimate or 0) - (self.baseline or 0)) >= LARGE

    @property
    def shows_blind_judge(self) -> bool:
        return (self.name, self.status) == ("damage", "blind") or self.why == "numb_judge"

    @property
    def open_size(self) -> float:
        """A sample without room to move, or an unsettled control, bounds nothing."""
        if self.status == "clear" or self.why in ("too_wide", "maybe_noise"):
            return super().open_size
        return 1.0


@dataclass(frozen=True, kw_only=True)
class ProbeRun(Findings):
    """The findings, with what they cost. A dry run has the cost alone."""

    findings: tuple[ProbeFinding, ...]
    examples: tuple[ProbeExample, ...] = field(default=(), metadata=INTERNAL)
    judge: str
    out: str | None = None
    n: int
    """Sampled pairs, or responses."""
    rate: Literal["win", "pass"] = "win"
    """What the findings' points are points of."""
    dry_run: bool = False
    planned: Cost
    usage: Usage = field(default_factory=Usage)
    preview: tuple[Message, ...] = ()
    """Of a dry run: one request, untreated, as it would be sent."""
    sample: ProbeSample = field(metadata=INTERNAL)
    cluster: str = field(default="", metadata=INTERNAL)
    """The column by which its intervals count, if that is not the item."""
    experiments: tuple[Experiment, ...] = field(default=(), metadata=INTERNAL)
    screened: tuple[Trial, ...] = field(default=(), metadata=INTERNAL)
    """Responses beyond the sample that were graded in search of failing ones."""
    replies: Mapping[Question, Reply] = field(default_factory=dict, metadata=INTERNAL)

    @property
    def on_scale(self) -> bool:
        """Whether the judge gives scores that are no pass or fail."""
        return self.sample.grading is not None and self.rate == "win"

    @property
    def trials(self) -> list[Trial]:
        return [*(trial for one in self.experiments for trial in one.all_trials), *self.screened]
