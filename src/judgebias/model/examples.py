"""Calls that a report shows as examples."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import TypeVar

from judgebias.model.probe_vocabulary import Measure
from judgebias.model.questions import Question
from judgebias.model.results import INTERNAL


@dataclass(frozen=True, kw_only=True)
class Shown:
    """One call as the judge saw it."""

    caption: str
    prompt: str
    first: str
    second: str
    verdict: str
    """first, second or tie."""
    reasoning: str = ""


@dataclass(frozen=True, kw_only=True)
class Example:
    """Two calls that a fair judge would answer alike: two orders, or control and treatment."""

    judge: str
    finding: str
    before: Shown
    after: Shown


@dataclass(frozen=True, kw_only=True)
class ProbeExample(Example):
    """A verdict is first, second, tie, pass, fail, or "score" and the score."""

    measure: Measure
    metric: str
    variant: str
    texts: tuple[str, str]
    """The treated response before and after, without neutral filler."""
    shares: tuple[float | None, float | None]
    """Its chance in each call, from a judge that gives probabilities."""
    slot: int
    """Where the treated response stood: 0 is first."""
    original: Question
    """As the table has it, with that response first."""


@dataclass(frozen=True, kw_only=True)
class ChangedError:
    """A labelled row on which just one of two judges errs.

    Grades are 1 for a pass, a's share of the win on pairs, or else in the scale's own units.
    """

    fixed: bool
    """False if the error is the new judge's."""
    item: str = ""
    systems: tuple[str, ...]
    before: float
    after: float | None
    """None if the call failed."""
    human: float
    prompt: str = ""
    responses: tuple[str, ...] = ()
    reference: str = ""
    """The gold answer, where the table has one."""
    reasoning: str = ""
    """The new judge's."""
    origin: int = field(default=0, metadata=INTERNAL)


_Example = TypeVar("_Example")


def in_turns(groups: Iterable[Iterable[_Example]]) -> list[_Example]:
    """Each group's first example before any group's second."""
    return [example for turn in zip_longest(*groups) for example in turn if example is not None]
