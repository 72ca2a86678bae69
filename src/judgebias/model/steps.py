"""One record for each step of a correction, with everything that is said of it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

StepName = Literal[
    "as_judged",
    "both_orders",
    "consistent_only",
    "length_matched",
    "length_controlled",
    "style_controlled",
    "self_corrected",
    "human_calibrated",
]


@dataclass(frozen=True)
class StepWording:
    title: str
    gloss: str
    """A few words beside the title."""
    where: str
    """As in "it wins 54% ..."."""
    assumes: str
    """What must hold for this to be the honest rate."""


STEPS: Mapping[StepName, StepWording] = {
    "as_judged": StepWording(
        "As judged", "one raw verdict a pair", "as judged", "The judge has no bias at all."
    ),
    "both_orders": StepWording(
        "Both orders",
        "without the luck of the slot",
        "with both orders counted",
        "Any liking for longer or better formatted answers reflects real quality.",
    ),
    "consistent_only": StepWording(
        "Orders agree",
        "only steady winners",
        "where both orders agree",
        "Ties, and pairs whose verdict changes with the order, are like the rest.",
    ),
    "length_matched": StepWording(
        "Similar lengths",
        "only pairs of like length",
        "among answers of similar length",
        "Pairs of similar length are typical of all pairs.",
    ),
    "length_controlled": StepWording(
        "At equal length",
        "had both written as much",
        "at equal length",
        "Length has no real worth: quality that comes with it is removed too.",
    ),
    "style_controlled": StepWording(
        "At equal style",
        "and formatted alike",
        "at equal length and formatting",
        "Length and formatting have no real worth: quality that comes with them is removed too.",
    ),
    "self_corrected": StepWording(
        "Less self-preference",
        "without the judge's self-regard",
        "net of the judge's self-preference",
        "The judge favours itself here as much as it did in the earlier audit.",
    ),
    "human_calibrated": StepWording(
        "By human labels",
        "what people would say",
        "by the human labels",
        "The labelled pairs are a random sample. The judge may have any bias.",
    ),
}
