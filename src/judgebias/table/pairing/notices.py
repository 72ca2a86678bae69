"""What pairing has to say of a table, for every command."""

from __future__ import annotations

from typing import Literal

from judgebias.model.errors import InputError
from judgebias.model.notices import Notice, remark
from judgebias.model.phrases import count, listing, noun_of
from judgebias.model.text import Mention, Option, fill
from judgebias.model.unsure import Choice, Unsure

Mismatch = Literal[
    "several_responses", "several_pairs", "no_item", "other_items", "systems", "turns"
]


def second_order_chosen(judge: str) -> str:
    return f"The pairs that {judge} saw in both orders seem chosen by its first verdict."


def second_order_selective(judge: str) -> Notice:
    """The first verdict decided whether the other order was asked. `compare` and `audit` then let
    no verdict of that judge decide on order or on a win rate."""
    advice = "Its win rates may be far off. Judge every pair in both orders."
    return Notice("remark", f"{second_order_chosen(judge)} {advice}")


def only_people() -> Notice:
    """The gate then speaks of people, which is what it is for."""
    return Notice(
        "remark", "Every row is a person's vote, so these figures describe the people, not a model."
    )


def duplicate_rows(rows: int) -> Notice:
    """They are averaged, and narrow no interval."""
    return Notice(
        "remark",
        f"{rows:,} duplicate {'row has' if rows == 1 else 'rows have'} the item, "
        "judge and responses of another row. Duplicates are averaged like repeats and add no "
        "weight.",
    )


def indistinct_rows(rows: int) -> Notice:
    """Rows that may be repeats or different pairs. They share an item, so they narrow no
    interval."""
    return remark(
        "{:,} rows repeat the item, systems and judge of another row, and no text or length tells "
        "them apart. Each counts as a pair of its own within that item. Add a `repeat` column if "
        "they are repeats, or `turn` if they are different pairs.",
        rows,
    )


def human_column_unused(labels: int) -> Notice:
    """The reference is a sample of its own, and holds without the column."""
    return remark(
        "The `human` column has {:,} more labels than the reference, which are not used: they may "
        "have been chosen another way. If they are random too, add them to the reference.",
        labels,
    )


def matched_by_ids(labels: int, sources: tuple[str, ...]) -> Notice:
    """Nothing shows which answers they were made on. `stale_labels` ends a gate if it matters."""
    return remark(
        "The labels in {} were matched by their ids alone, and hold only if the responses have not "
        "changed since people saw them. Add the responses to that file, or say so with {}.",
        listing(sources, 3),
        Option("same_answers", True),
    )


def labels_joined(from_reference: int, from_column: int, column: str, differ: bool) -> Notice:
    """The table's own column filled the gaps of the reference. `differ`: Whether a random sample of
    votes shows the column to be off."""
    text = fill(
        "{:,} labels came from the reference, and {:,} from the table's `human` column.",
        from_reference,
        from_column,
    )
    if differ:
        text += " Where both have one, the column differs from the votes by more than chance."
    choice = Choice("the votes alone are to count", (Option("ignore", column),))
    return Notice("labels" if differ else "remark", text, choice)


class NoLabelLeft(Notice):
    """A command that can do nothing without labels ends with it."""


def labels_tuned(withheld: int, left: int, pointwise: bool) -> Notice:
    """The other labels are as good a sample as all were. Without any, a gate asks for some."""
    said = (
        f"Left out the labels on {count(withheld, noun_of(pointwise))}: a judge was tuned on "
        "those items, and would look better on them than it is."
    )
    if left:
        return Notice("remark", f"{said} Those on the other {left:,} count.")
    return NoLabelLeft("remark", f"{said} No label is left, so have people label other items.")


def labels_left_out(
    why: Literal["other_systems", "absent", "absent_and_unlike", "ambiguous", "other_text"],
    labels: int,
    total: int,
    sources: tuple[str, ...],
    pointwise: bool,
) -> Notice:
    """Labels on what was not judged do no harm, if they are like the rest."""
    source = ", ".join(sources) or "the reference"
    if why == "other_systems":
        text = f"No label in {source} is on these systems, so none is used."
        return Notice("remark", text)
    what = "response" if pointwise else "pair"
    which = f"{labels:,} of {total:,} reference labels in {source}"
    if why == "other_text":
        text = fill(
            "{} were made on other answers than the judged ones, and are left out. Have people "
            "label the current answers of those items. If a tool only reformatted the texts, add "
            "{}.",
            which,
            Option("same_answers", True),
        )
        return Notice("stale_labels", text)
    if why == "absent_and_unlike":
        text = (
            f"{which} match no judged {what}, and people grade those otherwise than the rest. So "
            "the table lacks answers that would change the result. Add their rows."
        )
        return Notice("labels", text)
    if why == "absent":
        text = (
            f"{which} match no judged {what} and are left out. They are matched by item, turn, "
            "systems and responses."
        )
        return Notice("remark", text)
    text = (
        f"{which} fit several judged {what}s or orders and are left out. Give them the system "
        "names or the responses."
    )
    return Notice("labels", text)


def no_label_matches(
    why: Mismatch,
    sources: tuple[str, ...],
    judged_sources: tuple[str, ...],
    item_column: str | None,
    shared_prompt_column: str | None,
    unknown_systems: tuple[str, ...],
    judged_systems: tuple[str, ...],
) -> InputError:
    by_prompt = Option("column", {"item": shared_prompt_column})
    because = {
        "several_responses": fill(
            "Each fits several responses. Add `system`, `turn` or the response to the labels."
        ),
        "several_pairs": fill(
            "Each fits both orders of a pair, or several pairs, so a and b say nothing. Add "
            "`system_a` and `system_b` (or the responses, or `turn`) to the labels."
        ),
        "no_item": fill(
            "Add an `item` column to the labels, with the values of {!r}{}.",
            item_column,
            fill(", or match by prompt with {}", by_prompt) if shared_prompt_column else "",
        ),
        "other_items": fill(
            "They have no item in common. Give both the same `item` column, with the same ids."
        ),
        "systems": f"They are on systems that were not judged: {listing(unknown_systems)}. "
        f"The table has {listing(judged_systems)}. Labels hold only for the answers that "
        "they were made on, so another system's or release's cannot serve. Have people label "
        "these answers.",
        "turns": "The items are there, but with other turns or systems. Check those columns.",
    }
    return InputError(
        f"No label in {listing(sources, 3)} matches anything judged in "
        f"{listing(judged_sources, 3)}. ",
        because[why],
    )


def which_item(
    sources: tuple[str, ...], judged_sources: tuple[str, ...], choices: list[Choice]
) -> Unsure:
    return Unsure(
        f"Which column of {listing(sources, 3)} says which row of {listing(judged_sources, 3)} "
        "each label is on?",
        choices,
    )


def scores_for_pairs() -> InputError:
    """The reference holds scores, and the judge compared pairs."""
    return InputError(
        "The reference holds scores, but the judge compared pairs. Give the reference as verdicts "
        "(a, b or tie) on the same pairs."
    )


def too_many_slices(limit: int) -> InputError:
    said = (
        "{} names a column with more than {} values, which is the limit. Name one with fewer, "
        "such as a category. To follow a figure over time, use {}."
    )
    return InputError(fill(said, Option("by"), limit, Mention("trend")))


def too_many_meetings(size: int, limit: int) -> InputError:
    said = (
        "Rows that share an item would make {:,} pairs, and the limit is {:,}. Tell them apart "
        "with a `turn` or `repeat` column, or use fewer."
    )
    return InputError(fill(said, size, limit))


def clusters_cross(column: str) -> Notice:
    """The intervals allow for it."""
    return remark(
        "The same items recur under many values of {0}, and rows fare alike by item as well as by "
        "{0}. All that are linked in either way count as one, so intervals are wide. They narrow "
        "if each item belongs to just one {0}.",
        column,
    )
