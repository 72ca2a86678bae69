"""What pairing has to say of a table."""

from __future__ import annotations

from typing import Literal

from judgebias.model.doubts import DoubtName
from judgebias.model.notices import Notice, Remark


class OnlyPeople(Remark):
    """The gate then speaks of people, which is what it is for."""


class Duplicates(Remark):
    """They are averaged, and narrow no interval."""

    rows: int


class Indistinct(Remark):
    """Rows that may be repeats or different pairs. They share an item, so they narrow no
    interval."""

    rows: int


class SecondOrderChosen(Remark):
    """The first verdict decided whether the other order was asked. `compare` and `audit` then let
    no verdict of that judge decide on order or on a win rate."""

    judge: str


class HumanColumnUnused(Remark):
    """The reference is a sample of its own, and holds without the column."""

    labels: int


class MatchedByIds(Remark):
    """Nothing shows which answers the labels were made on. `MaybeStale` is raised if it matters."""

    labels: int
    sources: tuple[str, ...]


class LabelsJoined(Notice):
    """The table's own column filled the gaps of the reference."""

    from_reference: int
    from_column: int
    column: str
    differ: bool
    """Whether a random sample of votes shows the column to be off."""

    def doubt(self) -> DoubtName | None:
        return "labels" if self.differ else None


class LabelsLeftOut(Notice):
    why: Literal["other_systems", "absent", "absent_and_unlike", "ambiguous", "other_text"]
    labels: int
    total: int
    sources: tuple[str, ...]
    pointwise: bool

    def doubt(self) -> DoubtName | None:
        """Labels on what was not judged do no harm, if they are like the rest."""
        if self.why in ("other_systems", "absent"):
            return None
        return "stale_labels" if self.why == "other_text" else "labels"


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
