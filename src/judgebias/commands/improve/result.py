"""The result of `improve`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from judgebias.model.examples import ChangedError
from judgebias.model.grading import FigureName, GradeKind
from judgebias.model.questions import Message
from judgebias.model.results import INTERNAL, Decision, Estimate, Needs, Result
from judgebias.model.usage import Cost, Usage

ORIGINAL = "your judge"


@dataclass(frozen=True, kw_only=True)
class Candidate(Estimate):
    """Its figure is on the labels that chose, so the best one's is too high."""

    name: str
    calls: float
    """To the model, for one judgment."""
    dropped: bool = False
    """Whether it fell clearly behind, and was asked no more, or too many of its calls failed."""
    failed: int = 0
    """The rows on which it gave no verdict, which count as its errors."""
    failure: str | None = None
    """The commonest reason."""


@dataclass(frozen=True, kw_only=True)
class Gullibility:
    """How often one kind of worthless response gets past each of the two judges."""

    name: str
    variant: str | None = None
    before: float
    after: float
    change: Estimate
    """Its level is shared among all kinds."""
    more_gullible: bool


@dataclass(frozen=True, kw_only=True)
class Effort:
    """What one judgment takes, on average."""

    calls: float
    tokens: float


@dataclass(frozen=True)
class Levels:
    """The pass rates or means on the held-out responses."""

    before: float
    after: float
    people: float


@dataclass(frozen=True, kw_only=True)
class Change:
    """One way in which the chosen judge differs from the original."""

    name: str
    text: str


@dataclass(frozen=True, kw_only=True)
class Improvement(Result):
    judge: str
    ranked_by: FigureName
    choosing_labels: int
    held_out_labels: int
    seed: int
    candidates: tuple[Candidate, ...] = ()
    """In the order in which they were tried. The first is the judge as it was given. There are none
    if there was nothing to try."""
    chosen: str | None = None
    before: Estimate | None = None
    after: Estimate | None = None
    gain: Estimate | None = None
    decision: Decision = "inconclusive"
    unfit: Literal["gullible", "failures", "chance"] | None = None
    """Why a candidate is of no use, although its gain was shown."""
    is_offered: bool = field(default=False, metadata=INTERNAL)
    """Whether it rests on one of the user's own candidates."""
    levels: Levels | None = field(default=None, metadata=INTERNAL)
    fixed: int = 0
    broken: int = 0
    labels_needed: int | None = None
    """How many more would tell, where these did not."""
    needs: Needs | None = field(default=None, metadata=INTERNAL)
    probes: tuple[Gullibility, ...] = ()
    """Run only where a gain was shown."""
    changes: tuple[Change, ...] = ()
    pass_at: float | None = None
    """The chosen judge's."""
    prompt_before: str | None = None
    prompt_after: str | None = None
    """Both are set where the prompt changed. The built-in prompt is not spelled out."""
    cost_before: Effort | None = None
    cost_after: Effort | None = None
    examples: tuple[ChangedError, ...] = ()
    out: str | None = None
    """The judge that was saved."""
    call: str = field(default="", metadata=INTERNAL)
    """How that is called in Python."""
    dry_run: bool = False
    planned: Cost
    """The most that it could take."""
    usage: Usage = field(default_factory=Usage)
    preview: tuple[Message, ...] = ()
    kind: GradeKind = field(metadata=INTERNAL)
    yes_or_no: bool = field(metadata=INTERNAL)
    """Whether people pass and fail."""
    is_promptable: bool = field(default=False, metadata=INTERNAL)

    @property
    def has_nothing_to_try(self) -> bool:
        return not self.candidates

    @property
    def weaknesses(self) -> list[Gullibility]:
        return [one for one in self.probes if one.more_gullible]
