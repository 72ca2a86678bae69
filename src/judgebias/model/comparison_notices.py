"""What `compare` has to say beside its numbers, as codes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal

from judgebias.model.notices import Notice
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
    by: Literal["names", "column", "number", "alphabet"]
    system: str
    baseline: str


class SeparateJudges(Notice):
    """The two systems' scores share no judge. With several judges to a system, it is a refusal."""

    by_system: Mapping[str, tuple[str, ...]]
    sources: tuple[str, ...]


class OffPanel(Notice):
    why: Literal["one_order", "chosen_pairs", "failed"]
    judges: tuple[str, ...]


class Caution(Notice):
    code: Literal[
        "all_related",
        "nothing_compared",
        "judge_refuted",
        "slices_refuted",
        "failures_matter",
        "unrelated_scores",
        "means_disagree",
    ]


class OneSystemLabelled(Notice):
    labelled: str
    other: str


class NoSuchDrop(Notice):
    why: Literal["pairs", "whole_scale", "two_scales"]
    width: float = 1.0


class Lopsided(Notice):
    items: int


class Unanswered(Notice):
    """Answers whose rival has no score."""

    system: str
    judge: str
    answers: int
    scores_there: str | None
    """High or low, where they are no random part."""


class UnevenItems(Notice):
    """The win rate with every item counted once, where that is another rate."""

    system: str
    rate: float
    ci: tuple[float, float]


class FailedPairs(Notice):
    failed: int
    pairs: int
    bounds: tuple[float, float]
    lean: str | None
    systems: tuple[str, str]
    doubtful: bool
    """Too many or too selective to be taken for chance."""


class NotRandom(Notice):
    labels: int
    lean: str
    """The code of the trait that sets the labelled pairs apart."""
    systems: tuple[str, str]


class Extrapolation(Notice):
    """Hardly any pair is near equal in these features."""

    step: StepName
    features: tuple[FeatureName, ...]
    ahead: str | None = None
    """The system that nearly always has more, where one feature alone is the cause."""
    pairs_ahead: int = 0
    pairs: int = 0


class RelatedJudge(Notice):
    system: str
    tie: Literal["family", "assumed"]
