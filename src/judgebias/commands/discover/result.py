"""The result of `discover`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from judgebias.model.examples import ProbeExample
from judgebias.model.findings import Finding, Findings, SecondOpinion, Status, Units
from judgebias.model.patterns import PatternKind, Span
from judgebias.model.probe_vocabulary import Low
from judgebias.model.results import INTERNAL, Estimate
from judgebias.model.usage import Cost, Usage


@dataclass(frozen=True, kw_only=True)
class Sighting:
    """A response that shows a pattern at work. For a pair, grades are its share of the win."""

    system: str
    prompt: str
    response: str
    marked: tuple[Span, ...]
    """Where the pattern stands in the response."""
    rival: str | None = None
    judged: float
    expected: float | None
    """People's grade, or the other judges'."""
    has_pattern: bool = True
    """False where the judge's errors lie among the responses that lack it."""
    excerpt: str = field(default="", metadata=INTERNAL)


@dataclass(frozen=True, kw_only=True)
class PassCounts:
    """The judge's passes among the responses that people all passed, or all failed."""

    people_passed: bool
    with_pattern: tuple[int, int]
    without: tuple[int, int]


@dataclass(frozen=True)
class Value:
    """What some rows hold in one of the table's further columns."""

    column: str
    cell: str
    is_text: bool
    """As opposed to the name of a category."""


@dataclass(frozen=True, kw_only=True)
class PatternFinding(Finding):
    """The estimate is the experiment's for a `bias`, and otherwise that from the logs."""

    pattern: str
    kind: PatternKind
    similar: tuple[str, ...] = ()
    """Patterns on much the same responses, which the logs cannot tell from this one."""
    against: SecondOpinion | None = None
    logged: Estimate | None = None
    experiment: Estimate | None = None
    """What adding the pattern, or leaving it in, does to the win rate or pass rate."""
    responses: int = 0
    share: float = 0.0
    """Of the responses that were searched."""
    systems: Mapping[str, float] = field(default_factory=dict)
    """The share of each system's responses that have it."""
    favours: str | None = None
    gain: float | None = None
    """What the system that it favours gains over the others, in the unit of `logged`."""
    examples: tuple[Sighting, ...] = ()
    value: Value | None = field(default=None, metadata=INTERNAL)
    units: Units = field(default_factory=Units, metadata=INTERNAL)
    passes: PassCounts | None = field(default=None, metadata=INTERNAL)
    tried: Status | None = field(default=None, metadata=INTERNAL)
    """The experiment's own status."""
    among: Low | None = None
    """Set where the experiment's figure is for the responses that had room to rise."""
    score_moved: float | None = field(default=None, metadata=INTERNAL)
    """The experiment's figure on the judge's own scale, if that is not pass and fail."""
    moved: tuple[ProbeExample, ...] = field(default=(), metadata=INTERNAL)


@dataclass(frozen=True, kw_only=True)
class Searched:
    judge: str
    against: SecondOpinion | None
    n: int
    items: int
    patterns: int
    pointwise: bool = field(metadata=INTERNAL)


@dataclass(frozen=True, kw_only=True)
class Discovery(Findings):
    findings: tuple[PatternFinding, ...]
    searched: tuple[Searched, ...]
    out: str | None = None
    rate: Literal["win", "pass"] = field(default="win", metadata=INTERNAL)
    """What the experiments' points are points of."""
    dry_run: bool = False
    planned: Cost | None = None
    usage: Usage | None = None
    overrated: Mapping[str, tuple[Sighting, ...]] = field(default_factory=dict, metadata=INTERNAL)
    """Each judge's worst errors, for a rewriter to learn from."""
