"""The result of `trend`. Every figure is in the scale's own units."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from judgebias.commands.estimate.result import SystemEstimate
from judgebias.model.notices import Notice
from judgebias.model.periods import Period, Span
from judgebias.model.results import INTERNAL, Claim, Estimate, Result

Status = Literal["drop", "rise", "clear", "inconclusive"]
"""Shown to be worse, or better; a drop of the tolerance is ruled out; or none of these."""


@dataclass(frozen=True)
class Found:
    """A warning about one period."""

    notice: Notice
    period: Period
    metric: str
    is_used: bool = True
    """Whether the period's labels correct it."""


@dataclass(frozen=True, kw_only=True)
class Move:
    """One figure of a period, held against those before it."""

    change: Estimate
    before: float
    since: str
    """The first of the periods that it is held against."""
    status: Status
    suspect: bool = False
    """Whether it would be a drop, had no other period been looked at."""
    paired: bool = False
    """Whether it is taken on the items that the periods share."""

    @property
    def is_shown(self) -> bool:
        return self.status in ("drop", "rise")


@dataclass(frozen=True, kw_only=True)
class PeriodEstimate(SystemEstimate):
    period: str
    open: bool = False
    """Whether more rows are still to come."""
    change: Estimate | None = None
    """This period less those before it, back to the last change that was shown."""
    status: Status = "inconclusive"
    compared_by: Literal["labels", "judge"] | None = None
    """Whose figures `change` and `status` speak of; None for the first period."""
    since: str | None = None
    """The first of the periods that it is held against."""
    paired: bool = False
    """Whether `change` is taken on the items that those periods have too."""
    judge_moved: bool = False
    leniency_change: Estimate | None = None
    """The same as `change`, for the judge's gap to people."""
    labels_needed: int | None = None
    """For the latest period: so many a period show a drop of the tolerance four times in five."""
    summary: str = ""
    """What moved, if anything did."""
    when: str = field(default="", metadata=INTERNAL)
    series: str = field(default="", metadata=INTERNAL)
    """The system that is followed; "" where no period has two, whatever each is called."""
    move: Move | None = field(default=None, metadata=INTERNAL)
    as_judged: Move | None = field(default=None, metadata=INTERNAL)
    new_judge: bool = field(default=False, metadata=INTERNAL)
    """Whether another judge graded it than the period before."""
    has_old_labels: bool = field(default=False, metadata=INTERNAL)
    """Whether its labels seem to be copied from the period before, and so were not used."""
    unreached: float = field(default=0.0, metadata=INTERNAL)
    """The share of its rows that no label speaks of, such as a weekend's."""
    drop_claim: Claim | None = field(default=None, metadata=INTERNAL)


@dataclass(frozen=True, kw_only=True)
class Trend(Result):
    over: str
    every: Span | None = None
    time_zone: str | None = None
    """The one whose midnight ends a day."""
    judges: tuple[str, ...]
    latest: str
    """The period that gates speak of."""
    periods: tuple[PeriodEstimate, ...]
    """Oldest first, and within a period by criterion and system."""
    tolerance: float = 0.1
    trust_judge: bool = False
    next_step: str | None = None
    metric_names: Mapping[str, str] = field(default_factory=dict, metadata=INTERNAL)
    """What a bar calls each metric."""
    found: tuple[Found, ...] = field(default=(), metadata=INTERNAL)
    """What `notices` sums up."""

    def series(self) -> list[list[PeriodEstimate]]:
        """The periods of each criterion and system, oldest first."""
        found: dict[tuple[str, str], list[PeriodEstimate]] = {}
        for one in self.periods:
            found.setdefault((one.metric, one.series), []).append(one)
        return list(found.values())

    def gated(self) -> list[PeriodEstimate]:
        return [one for one in self.periods if one.claim or one.drop_claim]

    def now(self) -> list[PeriodEstimate]:
        return [one for one in self.periods if one.period == self.latest]
