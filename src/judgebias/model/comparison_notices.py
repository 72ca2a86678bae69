"""What `compare` has to say beside its numbers, as codes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal

from judgebias.model.doubts import DoubtName
from judgebias.model.notices import Notice, Remark
from judgebias.model.steps import StepName
from judgebias.model.vocabulary import FeatureName


class NoMatchup(Notice):
    """The table and the options do not give two systems that meet."""

    why: Literal[
        "too_few", "too_many", "unknown", "same", "not_rivals", "rivals", "no_item", "anonymous"
    ]
    sources: tuple[str, ...]
    named: tuple[str, ...] = ()
    candidates: tuple[str, ...] = ()
    role: Literal["system", "baseline"] = "system"


class GuessedBaseline(Notice):
    by: Literal["names", "version", "column", "number", "alphabet"]
    system: str
    baseline: str

    def doubt(self) -> DoubtName | None:
        return None if self.by in ("names", "version") else "guess"


class SeparateJudges(Remark):
    """The two systems' scores share no judge. With several judges to a system, it is a refusal.
    Otherwise the judge cannot decide."""

    by_system: Mapping[str, tuple[str, ...]]
    sources: tuple[str, ...]


class OffPanel(Notice):
    why: Literal["one_order", "chosen_pairs", "failed"]
    judges: tuple[str, ...]

    def doubt(self) -> DoubtName | None:
        """A judge that never answered might have turned the panel. The others could not vote."""
        return "failures" if self.why == "failed" else None


class Caution(Remark):
    """Each is about the judge, who either does not decide or is held to the doubts of a
    decision."""

    code: Literal[
        "all_related",
        "nothing_compared",
        "judge_refuted",
        "slices_refuted",
        "failures_matter",
        "unrelated_scores",
        "means_disagree",
    ]


class OneSystemLabelled(Remark):
    """These labels can stop a pass, and never give one."""

    labelled: str
    other: str


class NoSuchDrop(Notice):
    why: Literal["pairs", "whole_scale", "two_scales"]
    width: float = 1.0


class Lopsided(Remark):
    """A gate must also pass with each item counted as a single pair."""

    items: int


class Unanswered(Remark):
    """Answers whose rival has no score. Gates allow for the missing ones at their worst."""

    system: str
    judge: str
    answers: int
    scores_there: str | None
    """High or low, where they are no random part."""


class UnevenItems(Remark):
    """The win rate with every item counted once, where that is another rate. The judge's decision
    must hold for both."""

    system: str
    rate: float
    ci: tuple[float, float]


class FailedPairs(Remark):
    """Gates allow for them at their worst."""

    failed: int
    pairs: int
    bounds: tuple[float, float]
    lean: str | None
    systems: tuple[str, str]
    doubtful: bool
    """Too many or too selective to be taken for chance."""


class PairsNotRandom(Notice):
    """The labelled pairs were said to be chosen in a way that gives no win rate."""

    def doubt(self) -> DoubtName:
        return "labels"


class Extrapolation(Remark):
    """Hardly any pair is near equal in these features. The judge then cannot decide."""

    step: StepName
    features: tuple[FeatureName, ...]
    ahead: str | None = None
    """The system that nearly always has more, where one feature alone is the cause."""
    pairs_ahead: int = 0
    pairs: int = 0


class RelatedJudge(Remark):
    """A win rate without labels is the judge's opinion, less only the favour for its own model or
    the one that was given."""

    system: str
    tie: Literal["family", "assumed"]
