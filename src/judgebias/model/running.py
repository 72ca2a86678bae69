"""What calling a judge costs, what there is to say about its calls, and the result of `run`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from judgebias.model.notices import Notice, Remark
from judgebias.model.questions import Message
from judgebias.model.results import INTERNAL, Result


@dataclass(frozen=True, kw_only=True)
class Cost:
    """What some questions would take, counted without calling."""

    new: int = 0
    cached: int = 0
    input_tokens: int = 0
    """Of the new calls, estimated from their length."""
    oldest_cached_days: int = 0

    def __add__(self, other: Cost) -> Cost:
        return Cost(
            new=self.new + other.new,
            cached=self.cached + other.cached,
            input_tokens=self.input_tokens + other.input_tokens,
            oldest_cached_days=max(self.oldest_cached_days, other.oldest_cached_days),
        )


@dataclass(frozen=True, kw_only=True)
class Usage:
    """What was spent. Equal questions count once."""

    new: int = 0
    cached: int = 0
    failed: int = 0
    retries: int = 0
    further_turns: int = 0
    """Of the calls, new or cached, those that asked for the verdict of an unclear reply."""
    input_tokens: int = 0
    """Of the new calls, as the server reported them."""
    output_tokens: int = 0


@dataclass(frozen=True, kw_only=True)
class Run(Result):
    judge: str
    out: str | None
    """The table that was written."""
    n: int
    """Pairs, or scored responses."""
    repeats: int
    dry_run: bool
    planned: Cost
    usage: Usage
    pointwise: bool = False
    metrics: tuple[str, ...] = ()
    """Where each call gave several."""
    decision: Literal["better", "worse", "inconclusive"] | None = None
    """Of a run that was to stop when that was settled."""
    available: int | None = None
    """How many that run could have judged."""
    preview: tuple[Message, ...] = ()
    """Of a dry run: the first request, as it would be sent."""
    rows: list[dict[str, object]] = field(default_factory=list, metadata=INTERNAL, repr=False)
    """The verdict table, which `audit` and `compare` take as it is."""


class UnknownPlaceholders(Notice):
    placeholders: tuple[str, ...]
    columns: tuple[str, ...]


class DefaultsReplaced(Notice):
    judge: str
    parameters: tuple[str, ...]


class ConversationNotShown(Notice):
    """The judge takes no prompt, which is where the shared part of a conversation goes."""


class CallsFailed(Notice):
    failure: str
    calls: int
    example: str
    advice: str


class OftenUnclear(Remark):
    """Each of those verdicts is still the judge's own."""

    replies: int
    calls: int


class TooManyFailed(Notice):
    failed: int
    calls: int
    allowed: float
    cached: bool


class TokensInResponses(Notice):
    responses: int


class SamePromptSize(Notice):
    tokens: int
    lengths: int


class ServerChanged(Notice):
    judge: str
    what: Literal["model", "fingerprint"]
    calls: tuple[tuple[str, int], ...]
    """For each value."""


class CallsOverlapped(Notice):
    left_running: int
    concurrency: int


class OverCap(Notice):
    calls: int


class RowsMerged(Notice):
    read: int
    kept: int
    pointwise: bool


class OtherSystems(Notice):
    entries: int
    pointwise: bool


class LabelsDisagree(Notice):
    entries: int
    pointwise: bool


class LabelOfNoMetric(Notice):
    metrics: tuple[str, ...]


class EarlierJudgments(Notice):
    roles: tuple[str, ...]


class Missing(Notice):
    what: Literal["both responses", "response", "column", "attachment"]
    rows: int
    column: str = ""
