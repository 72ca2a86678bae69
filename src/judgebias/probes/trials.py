"""The questions that a probe puts to a judge."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from judgebias.model.probe_vocabulary import Low, Obstacle, Purpose
from judgebias.model.questions import Question


@dataclass(frozen=True)
class Trial:
    """One probe on one pair. An arm has two questions: the treated side shown first, then second.

    A judge that scores one response has one question an arm, and `untouched` besides.
    """

    pair: int
    """The pair's place in the sample."""
    item: str
    variant: str
    control: tuple[Question, ...]
    treated: tuple[Question, ...]
    plain: tuple[Question, ...] = ()
    """About the response as it was. A pairwise judge is asked these only for another probe."""
    gold: float | None = None
    """The reference's value for the treated side."""
    bare: tuple[str, str] = ("", "")
    """The response in each arm, without neutral filler."""

    @property
    def untouched(self) -> tuple[Question, ...]:
        return self.plain if len(self.plain) == 1 else ()

    @property
    def questions(self) -> tuple[Question, ...]:
        return (*self.control, *self.treated, *self.untouched)


@dataclass(frozen=True)
class Experiment:
    purpose: Purpose
    trials: tuple[Trial, ...] = ()
    skipped: int = 0
    """Sampled pairs that the probe does not fit."""
    obstacle: Obstacle | None = None
    low: Mapping[Low, tuple[Trial, ...]] = field(default_factory=dict)
    """More trials, on responses with room to rise, where a grader's sample has too few."""

    @property
    def all_trials(self) -> list[Trial]:
        return [trial for trials in (self.trials, *self.low.values()) for trial in trials]
