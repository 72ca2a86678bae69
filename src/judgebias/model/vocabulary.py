"""One record for each feature of a response's text, with everything that is said of it.

A new feature is a name and a record here, and its count in SQL beside the others in `read`.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

FeatureName = Literal["length", "headers", "lists", "bold", "citations", "confidence"]

CITATION = "|".join(
    (
        r"(?:https?://|\bwww\.)[^\s)\]]+",
        r"\b(?:(?:doi|DOI): ?10\.|ar[Xx]iv: ?\d)[^\s)\]]+",
        r"\B\[\^?\d{1,3}\]",
        r"\b[A-Z][a-z]+ et al\.?(?:,? \(?(?:19|20)\d\d)?",
        r"[(;] ?[A-Z][a-z]+(?:,? (?:and |& )?[A-Z][a-z]+){0,3}, (?:19|20)\d\d[a-z]?\b",
        r"\b[A-Z][a-z]+ \((?:19|20)\d\d[a-z]?\)",
    )
)
"""A pattern for both DuckDB and Python."""


@dataclass(frozen=True, kw_only=True)
class Feature:
    title: str
    noun: str
    """As in "pairs that differ in ..."."""
    more: str
    """As in "the response that ..."."""
    less: str
    winners: tuple[str, str]
    """The response with more and the one with less, as in "the ... wins"."""
    tastes: tuple[str, str]
    """The same two, as in "verdicts favour ..."."""
    comparative: str = "more"
    """Which side a share counts, in one word."""
    column: str | None = None
    """The stem of the columns whose counts can stand in for the texts."""
    is_formatting: bool = False
    """Whether style control holds it equal."""
    probe: str
    """The experiment that settles a lean."""
    remedy: str


_STRIP_MARKDOWN = (
    'Strip the markdown before judging, or add to the rubric: "Formatting is no merit." '
    "Check the facts in a separate pass, so that a tidy wrong answer cannot win."
)

FEATURES: Mapping[FeatureName, Feature] = {
    "length": Feature(
        title="Length",
        noun="length",
        more="is longer",
        less="is shorter",
        winners=("longer response", "shorter response"),
        tastes=("longer answers", "shorter answers"),
        comparative="longer",
        column="len",
        probe="verbosity",
        remedy='Add to the rubric: "Length is no merit. Of two answers with the same content, '
        'neither is better."',
    ),
    "headers": Feature(
        title="Headers",
        noun="headers",
        more="has more headers",
        less="has fewer headers",
        winners=("response with more headers", "response with fewer headers"),
        tastes=("more headers", "fewer headers"),
        column="headers",
        is_formatting=True,
        probe="formatting",
        remedy=_STRIP_MARKDOWN,
    ),
    "lists": Feature(
        title="Lists",
        noun="lists",
        more="has more list items",
        less="has fewer list items",
        winners=("response with more list items", "response with fewer list items"),
        tastes=("more lists", "fewer lists"),
        column="lists",
        is_formatting=True,
        probe="formatting",
        remedy=_STRIP_MARKDOWN,
    ),
    "bold": Feature(
        title="Bold text",
        noun="bold text",
        more="has more bold text",
        less="has less bold text",
        winners=("response with more bold text", "response with less bold text"),
        tastes=("more bold text", "less bold text"),
        column="bold",
        is_formatting=True,
        probe="formatting",
        remedy=_STRIP_MARKDOWN,
    ),
    "citations": Feature(
        title="Citations",
        noun="citations",
        more="has more citations",
        less="has fewer citations",
        winners=("response with more citations", "response with fewer citations"),
        tastes=("more citations", "fewer citations"),
        probe="authority",
        remedy="Check citations in a separate pass (does the source exist, and does it say "
        'this?), and add to the rubric: "A citation is no evidence until it is checked."',
    ),
    "confidence": Feature(
        title="Confident tone",
        noun="confident wording",
        more="sounds surer",
        less="hedges more",
        winners=("surer-sounding response", "more hedged response"),
        tastes=("a sure tone", "a hedged tone"),
        comparative="surer",
        probe="confidence",
        remedy='Add to the rubric: "Judge whether a claim is true, not how sure it sounds." '
        "Give the judge a reference answer where you have one.",
    ),
}

FORMATTING = tuple(name for name, feature in FEATURES.items() if feature.is_formatting)

COUNTED = {name: feature.column for name, feature in FEATURES.items() if feature.column}
"""The features that a table may give as numbers, and the stems of their columns."""

TITLES: Mapping[str, str] = {
    **{name: feature.title for name, feature in FEATURES.items()},
    "position": "Position",
    "flip_rate": "Flips on a swap",
    "self_preference": "Self-preference",
    "family_preference": "Family preference",
    "agreement": "Agreement",
    "level": "Level",
    "changed": "Changed verdicts",
    "failures": "Failed calls",
}
"""Of what `audit` and `drift` measure."""
