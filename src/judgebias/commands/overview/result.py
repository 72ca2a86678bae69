"""What `overview` finds."""

from __future__ import annotations

from dataclasses import dataclass, field

from judgebias.model.results import INTERNAL, Result
from judgebias.model.text import Command
from judgebias.model.unsure import Choice, Picking, SeenColumn
from judgebias.report.document import Layout


@dataclass(frozen=True, kw_only=True)
class Answer:
    """Another command's conclusion."""

    name: str
    question: str
    command: str
    """The line that gives the detail."""
    headline: str
    call: Command = field(metadata=INTERNAL)
    layout: Layout = field(metadata=INTERNAL)


@dataclass(frozen=True, kw_only=True)
class Offer:
    """One answer to a question."""

    meaning: str
    example: str
    options: str
    """What to add to any command."""
    condition: str = field(metadata=INTERNAL)
    call: Command = field(metadata=INTERNAL)
    choice: Choice = field(metadata=INTERNAL)


@dataclass(frozen=True, kw_only=True)
class OpenQuestion:
    question: str
    needed: bool
    """Whether there is no answer without it."""
    choices: tuple[Offer, ...]
    is_optional: bool = field(default=False, metadata=INTERNAL)
    """Whether an answer would only add to the figures, and no gate waits for it."""
    is_about_labels: bool = field(default=False, metadata=INTERNAL)
    picking: Picking | None = field(default=None, metadata=INTERNAL, repr=False)


@dataclass(frozen=True, kw_only=True)
class Overview(Result):
    sources: tuple[str, ...] = ()
    rows: int = 0
    items: int = 0
    pointwise: bool | None = None
    systems: tuple[str, ...] = ()
    judges: tuple[str, ...] = ()
    metrics: tuple[str, ...] = ()
    labels: int = 0
    columns: tuple[SeenColumn, ...] = ()
    answers: tuple[Answer, ...] = ()
    questions: tuple[OpenQuestion, ...] = ()
    labelling: Command | None = field(default=None, metadata=INTERNAL)
    """How to get labels, if there are none."""
    following: Command | None = field(default=None, metadata=INTERNAL)
    """How to see a trend, if a column seems to hold times or releases."""
    comparing: Command | None = field(default=None, metadata=INTERNAL)
    """How to compare two systems, if that needs the user's word and so has no answer here."""
    is_keyed_by_text: bool = field(default=False, metadata=INTERNAL)
    """Whether rows are one item if they have the same response, for want of an id or a prompt."""
    is_saved: bool = field(default=False, metadata=INTERNAL)
    """Whether the reading options come from a file, or go to one."""
