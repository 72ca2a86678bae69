"""The result of `audit`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from judgebias.model.findings import Detail, Finding, Findings, SecondOpinion, Units
from judgebias.model.results import (
    INTERNAL,
    Bucket,
    Design,
    Estimate,
    MeanOutcome,
    Scale,
    SwapOutcomes,
)
from judgebias.model.vocabulary import FeatureName

ITEMS_TO_TEST = 15
"""With fewer shared items, a judge is not tested against a second opinion."""


@dataclass(frozen=True, kw_only=True)
class OrderFinding(Finding):
    """`position` or `flip_rate`."""

    design: Design = field(metadata=INTERNAL)
    has_flips: bool = field(default=False, metadata=INTERNAL)


@dataclass(frozen=True, kw_only=True)
class FeatureFinding(Finding):
    feature: FeatureName = field(metadata=INTERNAL)
    across_items: float | None = field(default=None, metadata=INTERNAL)
    """The correlation with the score, where no item has two responses that differ."""


@dataclass(frozen=True)
class Wordiest:
    """A system whose responses are clearly the longest, with their mean length and the rest's."""

    system: str
    length: float
    others: float


@dataclass(frozen=True, kw_only=True)
class ExcessFinding(Finding):
    feature: FeatureName = field(metadata=INTERNAL)
    wordiest: Wordiest | None = field(default=None, metadata=INTERNAL)


@dataclass(frozen=True, kw_only=True)
class PreferenceFinding(Finding):
    systems: tuple[str, ...] = field(metadata=INTERNAL)
    """Known even where nothing is measured, and `details` is empty."""

    against = Detail[SecondOpinion | None]("against", None)
    plain_gap = Detail("plain_gap", Estimate())
    own_limit = Detail("own_limit", 0.0)


@dataclass(frozen=True, kw_only=True)
class AgreementFinding(Finding):
    of_responses: bool = field(default=False, metadata=INTERNAL)
    """Whether it was measured on single responses, as opposed to pairs."""
    pass_fail: bool = field(default=False, metadata=INTERNAL)
    """Whether the judge and people both pass or fail them, so that `leniency` is in points."""

    kappa = Detail[float | None]("kappa", None)
    among_people = Detail[Estimate | None]("reference_agreement", None)
    leniency = Detail[Estimate | None]("leniency", None)
    correlation = Detail[Estimate | None]("correlation", None)


@dataclass(frozen=True, kw_only=True)
class SystemGap:
    """How much more a judge gives one system than the reference or other judges do."""

    system: str
    relation: Literal["own", "family", "other"]
    plain: Estimate
    net: Estimate | None
    """Net of the judge's being sharper or noisier."""


@dataclass(frozen=True, kw_only=True)
class Failures:
    calls: int
    share: float
    reasons: Mapping[str, int]
    goes_with_length: bool
    goes_with_systems: tuple[str, ...]
    summary: str = ""
    read: int = field(default=0, metadata=INTERNAL)
    lengths: tuple[float, float] = field(default=(0, 0), metadata=INTERNAL)
    """The mean length of the failed calls' responses and of the others', if they differ."""

    @property
    def matter(self) -> bool:
        """Whether they are many, or are no random part of the calls."""
        return self.share > 0.2 or self.goes_with_length or bool(self.goes_with_systems)


@dataclass(frozen=True, kw_only=True)
class TableFacts:
    """What advice must know of the table that a judge's verdicts are in."""

    metric: str = ""
    systems: int = 2
    has_texts: bool = False
    length_unit: str = "characters"
    blind_spots: Mapping[str, str] = field(default_factory=dict)
    scale: Scale = field(default_factory=Scale)
    given_range: tuple[float, float] = (0, 1)
    """The lowest and the highest score, as the source gave them."""
    verdicts: Units = field(default_factory=Units)
    biases: Units = field(default_factory=Units)
    """Those of the verdicts, unless scores are held against votes on pairs."""


@dataclass(frozen=True, kw_only=True)
class JudgeProfile:
    """What an audit learned of one judge besides its findings."""

    judge: str
    design: Design
    n: int
    items: int
    own: tuple[str, ...]
    family: tuple[str, ...]
    level: MeanOutcome | None = None
    failures: Failures | None = None
    swap: SwapOutcomes | None = None
    by_length: tuple[Bucket, ...] = ()
    """The longer response's win rate, by how much longer it is."""
    system_gaps: tuple[SystemGap, ...]
    gaps_against: SecondOpinion | None
    table: TableFacts = field(default=TableFacts(), metadata=INTERNAL)


@dataclass(frozen=True, kw_only=True)
class SliceFindings:
    slice: str
    findings: tuple[Finding, ...]


@dataclass(frozen=True, kw_only=True)
class Audit(Findings):
    judges: tuple[JudgeProfile, ...]
    reference_labels: int = 0
    by: str | None = None
    slices: tuple[SliceFindings, ...] = ()
    labels_lean: bool = field(default=False, metadata=INTERNAL)
    """Whether the labelled rows are plainly not as they are said to be chosen."""
    sole_judge: str = field(default="", metadata=INTERNAL)
    """Set where `judges` are one judge on several metrics."""

    is_of_logs = True

    def in_slices(self) -> list[tuple[Finding, str]]:
        return [(finding, part.slice) for part in self.slices for finding in part.findings]

    def title_of(self, judge: str) -> str:
        """What a reader is to call one of `judges`: its metric, if only that differs."""
        if not self.sole_judge:
            return judge
        return next(one.table.metric for one in self.judges if one.judge == judge)
