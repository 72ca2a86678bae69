"""What pairing has to say of a table."""

from __future__ import annotations

from typing import Literal

from judgebias.model.notices import Notice


class OnlyPeople(Notice):
    pass


class Duplicates(Notice):
    rows: int


class Indistinct(Notice):
    """Rows that may be repeats or different pairs."""

    rows: int


class SecondOrderChosen(Notice):
    """The first verdict decided whether the other order was asked."""

    judge: str


class HumanColumnUnused(Notice):
    labels: int


class MatchedByItem(Notice):
    labels: int


class LabelsLeftOut(Notice):
    why: Literal["other_systems", "absent", "ambiguous"]
    labels: int
    total: int
    sources: tuple[str, ...]
    pointwise: bool


class NoLabelMatches(Notice):
    why: Literal["several_responses", "several_pairs", "no_item", "other_items", "systems", "turns"]
    sources: tuple[str, ...]
    judged_sources: tuple[str, ...]
    item_column: str | None
    shared_prompt_column: str | None
    unknown_systems: tuple[str, ...]
    judged_systems: tuple[str, ...]


class ScoresForPairs(Notice):
    """The reference holds scores, and the judge compared pairs."""


class PastLimit(Notice):
    of: Literal["slices", "meetings"]
    size: int
    limit: int
