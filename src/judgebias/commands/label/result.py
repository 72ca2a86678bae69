"""The result of `label`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from judgebias.model.results import INTERNAL, Result
from judgebias.model.votes import DrawKind, Drawn, GradedCriterion

Form = Literal["page", "sheet", "served"]


@dataclass(frozen=True, kw_only=True)
class Sheet(Result):
    """What `label` put before people."""

    form: Form
    path: str
    """Of the page or the sheet or, where the page was served, of the votes."""
    pairs: int
    """On the page; 0 if it holds single responses."""
    responses: int
    """Single responses on the page; 0 if it holds pairs."""
    population: int
    """The pairs or responses that they were drawn from."""
    seed: int
    labels_chosen: DrawKind
    budget: int | None
    """If the labelling may stop once a gate is decided: the most that it was to take."""
    labelled: int
    """The pairs or responses that have their votes, where the page was served."""
    criteria: tuple[GradedCriterion, ...]
    """Empty for pairs."""
    table: str
    """A fingerprint of the table, or of its first criterion, which saved votes hold."""
    next_steps: tuple[str, ...] = ()
    """What to do next."""
    units: tuple[Drawn, ...] = field(default=(), metadata=INTERNAL)
