"""A judge's grades beside people's: what `validate`, `estimate`, `audit` and `compare` share."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal

from judgebias.model.results import Estimate

LabelsChosen = Literal["random", "by_verdict", "by_label"]

GradeKind = Literal["pass_fail", "scale", "two_scales", "pairs"]
"""What both the judge and people gave. On `two_scales`, only their order can be compared."""

MOST_GRADES = 12
"""Labels can be drawn by, and corrected for, at most so many grades."""
MOST_DRAWN = 5000
"""For people to label at one time."""
FEWEST_LABELS = 10
"""To correct one system's scores, or a win rate under intervals that allow for looking again."""
FEWEST_LABELLED_PAIRS = 30

GradeUnit = Literal["share", "mean"]

FigureName = Literal["agreement", "kappa", "sensitivity", "specificity", "leniency", "correlation"]


def usual_scale(*grades: float) -> tuple[float, float]:
    """The ends of the shortest customary scale that holds these grades, such as 1 to 5.

    A table does not state its scale, and the judge need not have used all of it.
    """

    def end(grade: float) -> float:
        return 1.0 if grade <= 1 else 5.0 if grade <= 5 else 10.0 ** math.ceil(math.log10(grade))

    low, high = min(grades), max(grades)
    return -end(-low) if low < 0 else float(low >= 1 and high > 1), end(high)


@dataclass(frozen=True, kw_only=True)
class Confusion:
    """Labelled responses by the judge's verdict and people's. Split votes share a response."""

    tp: float
    """Both pass it."""
    fp: float
    """The judge passes it and people fail it."""
    fn: float
    tn: float


@dataclass(frozen=True, kw_only=True)
class Agreement:
    """A figure is None where it does not apply, or the labels cannot show it."""

    agreement: Estimate | None = None
    kappa: Estimate | None = None
    sensitivity: Estimate | None = None
    """Of people's passes, the share that the judge passes."""
    specificity: Estimate | None = None
    """Of people's fails, the share that the judge fails."""
    leniency: Estimate | None = None
    """The judge's pass rate or mean less people's. Above 0, the judge is the kinder."""
    correlation: Estimate | None = None
    ties: Ties | None = None
    confusion: Confusion | None = None


Lean = Literal[
    "high", "low", "even", "long", "short", "failed", "answered", "large_items", "small_items",
    "early", "late", "slices", "overruled", "tied", "decided", "flips", "no_flips", "a_longer",
    "b_longer", "unequal_length", "similar_length", "heavy", "light",
]  # fmt: skip
"""What sets the labelled rows apart: the judge's grade, exactly as many of each grade, their
length, a failed call, their item's size, their turn in it, their slices, or that people overrule
the judge on all of them. From `tied` on, these are of pairs."""

Kinder = Literal["related", "unrelated"]
"""Of labels that are clearly kinder than the judge: whether they rise with its grades at all."""

Ties = Literal["half", "left_out"]
"""On pairs: a tie against a winner is half right, or pairs without two winners are left out."""


@dataclass(frozen=True)
class NotAsChosen:
    """The labelled rows are plainly not what this way of choosing them would give."""

    lean: Lean
    said: LabelsChosen | None
    likely: LabelsChosen | None
    """The way that would explain them, if there is one."""
    system: str | None = None
    sides: tuple[str, str] | None = None
    """Set for pairs: the systems on sides a and b, or "" where they vary."""
