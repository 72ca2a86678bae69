"""All that a rewriter may learn from: the labels that choose, and how a judge did on them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from judgebias.judge.blueprint import Blueprint
from judgebias.model.questions import Question


@dataclass(frozen=True)
class Lesson:
    """One labelled pair or response. A pair is in the order in which the judge did worse."""

    question: Question
    label: str
    """What people said, in words, such as "pass", "4" or "the second response is better"."""
    verdict: str
    """What the judge said, in the same words; empty if its call failed."""
    reasoning: str
    credit: float
    """From 0 for a plain error to 1. Its mean over many rises with the figure that ranks judges."""


@dataclass(frozen=True)
class Course:
    """Rows are numbered from 0. No held-out row can be reached from here."""

    clusters: Sequence[int]
    """Each row's. Rows that share one belong on the same side of any split."""
    calls: int
    """How often the judge is asked about one row: twice for a pair."""
    taken: Callable[[Blueprint, Sequence[int]], list[Lesson]]
    """Has a judge judge these rows. Calls are cached and capped, and may raise RunError."""
