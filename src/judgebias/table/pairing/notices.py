"""What pairing has to say of a table, for every command."""

from __future__ import annotations

from typing import Literal

from judgebias.model.doubts import DoubtName
from judgebias.model.notices import Notice, Remark
from judgebias.model.options import Choice
from judgebias.model.phrases import listing
from judgebias.model.sentences import choices, sentence
from judgebias.model.text import Option, Text, fill


def second_order_chosen(judge: str) -> str:
    return f"The pairs that {judge} saw in both orders seem chosen by its first verdict."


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


@sentence.register
def _(notice: SecondOrderChosen) -> str:
    said = second_order_chosen(notice.judge)
    return f"{said} Its win rates may be far off. Judge every pair in both orders."


@sentence.register
def _(notice: OnlyPeople) -> str:
    return "Every row is a person's vote, so these figures describe the people, not a model."


@sentence.register
def _(notice: Duplicates) -> str:
    return (
        f"{notice.rows:,} duplicate {'row has' if notice.rows == 1 else 'rows have'} the item, "
        "judge and responses of another row. Duplicates are averaged like repeats and add no "
        "weight."
    )


@sentence.register
def _(notice: Indistinct) -> str:
    return fill(
        "{:,} rows repeat the item, systems and judge of another row, and no text or length tells "
        "them apart. Each counts as a pair of its own within that item. Add a `repeat` column if "
        "they are repeats, or `turn` if they are different pairs.",
        notice.rows,
    )


@sentence.register
def _(notice: HumanColumnUnused) -> str:
    return fill(
        "The `human` column has {:,} more labels than the reference, which are not used: they may "
        "have been chosen another way. If they are random too, add them to the reference.",
        notice.labels,
    )


@sentence.register
def _(notice: MatchedByIds) -> str:
    return fill(
        "The labels in {} were matched by their ids alone, and hold only if the responses have not "
        "changed since people saw them. Add the responses to that file, or say so with {}.",
        *(listing(notice.sources, 3), Option("same_answers", True)),
    )


@sentence.register
def _(notice: LabelsJoined) -> str:
    said = fill(
        "{:,} labels came from the reference, and {:,} from the table's `human` column.",
        *(notice.from_reference, notice.from_column),
    )
    if not notice.differ:
        return said
    return said + " Where both have one, the column differs from the votes by more than chance."


@choices.register
def _(notice: LabelsJoined) -> list[Choice]:
    return [Choice("the votes alone are to count", (Option("ignore", notice.column),))]


@sentence.register
def _(notice: LabelsLeftOut) -> str:
    source = ", ".join(notice.sources) or "the reference"
    if notice.why == "other_systems":
        return f"No label in {source} is on these systems, so none is used."
    what = "response" if notice.pointwise else "pair"
    which = f"{notice.labels:,} of {notice.total:,} reference labels in {source}"
    if notice.why == "other_text":
        return fill(
            "{} were made on other answers than the judged ones, and are left out. Have people "
            "label the current answers of those items. If a tool only reformatted the texts, add "
            "{}.",
            *(which, Option("same_answers", True)),
        )
    if notice.why == "absent_and_unlike":
        return (
            f"{which} match no judged {what}, and people grade those otherwise than the rest. So "
            "the table lacks answers that would change the result. Add their rows."
        )
    if notice.why == "absent":
        return (
            f"{which} match no judged {what} and are left out. They are matched by item, turn, "
            "systems and responses."
        )
    return (
        f"{which} fit several judged {what}s or orders and are left out. Give them the system "
        "names or the responses."
    )


@sentence.register
def _(notice: NoLabelMatches) -> str:
    by_prompt = Option("column", {"item": notice.shared_prompt_column})
    why = {
        "several_responses": fill(
            "Each fits several responses. Add `system`, `turn` or the response to the labels."
        ),
        "several_pairs": fill(
            "Each fits both orders of a pair, or several pairs, so a and b say nothing. Add "
            "`system_a` and `system_b` (or the responses, or `turn`) to the labels."
        ),
        "no_item": fill(
            "Add an `item` column to the labels, with the values of {!r}{}.",
            notice.item_column,
            fill(", or match by prompt with {}", by_prompt) if notice.shared_prompt_column else "",
        ),
        "other_items": fill(
            "They have no item in common. Give both the same `item` column, with the same ids."
        ),
        "systems": f"They are on systems that were not judged: {listing(notice.unknown_systems)}. "
        f"The table has {listing(notice.judged_systems)}. Labels hold only for the answers that "
        "they were made on, so another system's or release's cannot serve. Have people label "
        "these answers.",
        "turns": "The items are there, but with other turns or systems. Check those columns.",
    }
    return Text(
        f"No label in {listing(notice.sources, 3)} matches anything judged in "
        f"{listing(notice.judged_sources, 3)}. ",
        why[notice.why],
    )


@sentence.register
def _(notice: ScoresForPairs) -> str:
    return (
        "The reference holds scores, but the judge compared pairs. Give the reference as verdicts "
        "(a, b or tie) on the same pairs."
    )


@sentence.register
def _(notice: PastLimit) -> str:
    if notice.of == "slices":
        return fill(
            "{by} gives {0.size:,} slices, and the limit is {0.limit}. Name a column with fewer "
            "values, such as a category.",
            notice,
            by=Option("by"),
        )
    return fill(
        "Rows that share an item would make {0.size:,} pairs, and the limit is {0.limit:,}. Tell "
        "them apart with a `turn` or `repeat` column, or use fewer.",
        notice,
    )
