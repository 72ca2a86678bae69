"""The result of `run`."""

from __future__ import annotations

from dataclasses import dataclass, field

from judgebias.model.questions import Message
from judgebias.model.results import INTERNAL, Decision, Result
from judgebias.model.usage import Cost, Usage


@dataclass(frozen=True, kw_only=True)
class Run(Result):
    judge: str
    out: str | None
    """The table that was written."""
    saved_judge: str | None = None
    """The file in which the judge was saved."""
    n: int
    """Pairs, or scored responses."""
    repeats: int
    dry_run: bool
    planned: Cost
    usage: Usage
    pointwise: bool = False
    metrics: tuple[str, ...] = ()
    """Where each call gave several."""
    decision: Decision | None = None
    """Of a run that was to stop when that was settled."""
    available: int | None = None
    """How many that run could have judged."""
    preview: tuple[Message, ...] = ()
    """Of a dry run: the first request, as it would be sent."""
    rows: list[dict[str, object]] = field(default_factory=list, metadata=INTERNAL, repr=False)
    """The verdict table, which `audit` and `compare` take as it is."""
