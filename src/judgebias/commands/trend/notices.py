"""The warnings and refusals of `trend`."""

from __future__ import annotations

import re
from collections.abc import Sequence

from judgebias.commands.trend.result import Found
from judgebias.model.errors import InputError
from judgebias.model.notices import Notice
from judgebias.model.numbers import rounded
from judgebias.model.phrases import count, listing
from judgebias.model.text import Option, Text, fill
from judgebias.model.unsure import Choice


def gathered(found: Sequence[Found], latest: str) -> tuple[Notice, ...]:
    """One warning for all that differ only in their numbers, told of the last period that has it.

    An earlier period's doubt ends no gate: its intervals allow for it, or no period is held against
    it. But a question that an option answers stays open.
    """
    alike: dict[str, list[Found]] = {}
    for one in found:
        alike.setdefault(re.sub(r"\d[\d.,]*", "", one.notice), []).append(one)
    return tuple(_told(group, latest) for group in alike.values())


def _told(group: Sequence[Found], latest: str) -> Notice:
    last = next((one for one in group if one.period.name == latest), group[-1])
    notice, others = last.notice, len({one.period for one in group}) - 1
    metrics = listing(
        dict.fromkeys(x.metric for x in group if x.metric and x.period == last.period)
    )
    where = last.period.when + (f", on {metrics}" if metrics else "")
    again = f" The same goes for {count(others, 'other period')}." if others else ""
    text = Text(where[0].upper(), where[1:], ": ", notice, again)
    if last.period.name == latest or (notice.choices and any(one.is_used for one in group)):
        return Notice(notice.code, text, *notice.choices, picking=notice.picking)
    return Notice("remark", text)


OLD_LABELS = Notice(
    "stale_labels",
    "Every label is the same as in the period before, although the judge's figure has dropped. "
    "They may have been copied from there, so they are not compared. Label the current answers.",
    Choice("the labels were made on these very answers", (Option("same_answers", True),)),
)


def items_gone(share: float) -> Notice:
    return Notice(
        "unshared",
        f"{rounded(share)} of the test set's items have no row. The change is taken on the others. "
        "If the system crashed on them, give them the lowest score. If you retired them, take them "
        "out of the earlier periods too.",
    )


def unlabelled(share: float) -> Notice:
    return Notice(
        "labels",
        f"The labels leave out {rounded(share)} of the rows, so a drop may hide there. Label a "
        "sample of every day and system, and of the answers that have changed.",
    )


def new_systems(names: Sequence[str]) -> Notice:
    return Notice(
        "remark",
        f"{listing(names)} began here. Each system is held only against its own past, so to follow "
        "one that replaces another, leave out the column of systems.",
    )


def not_judged(system: str, last: str) -> Notice:
    whose = f" of {system}" if system else ""
    return Notice("unmeasured", f"No row{whose} was judged after {last}. Judge the later ones too.")


def only_drops(name: str) -> InputError:
    said = "{}: a trend has no finding named {!r}. Use {}."
    return InputError(fill(said, Option("fail_on"), name, Option("fail_on", "drop")))
