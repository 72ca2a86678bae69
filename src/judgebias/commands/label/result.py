"""The result of `label`."""

from __future__ import annotations

from dataclasses import dataclass, field

from judgebias.model.results import INTERNAL, Result
from judgebias.model.votes import DrawKind, Drawn, GradedCriterion


@dataclass(frozen=True, kw_only=True)
class Sheet(Result):
    """The page that `label` wrote."""

    path: str
    pairs: int
    """On the page; 0 if it holds single responses."""
    responses: int
    """Single responses on the page; 0 if it holds pairs."""
    population: int
    """The pairs or responses that they were drawn from."""
    seed: int
    labels_chosen: DrawKind
    criteria: tuple[GradedCriterion, ...]
    """Empty for pairs."""
    table: str
    """A fingerprint of the table, or of its first criterion, which saved votes hold."""
    next_steps: tuple[str, ...] = ()
    """What to do with the page."""
    units: tuple[Drawn, ...] = field(default=(), metadata=INTERNAL)
