"""The warnings and refusals of `trend`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from judgebias.model.errors import InputError
from judgebias.model.notices import Notice
from judgebias.model.numbers import rounded
from judgebias.model.periods import Period
from judgebias.model.phrases import count, listing
from judgebias.model.text import Option, Text, fill


@dataclass(frozen=True)
class Found:
    """A warning about one period."""

    notice: Notice
    period: Period
    metric: str
    is_used: bool = True
    """Whether the period's labels correct it."""


def gathered(found: Sequence[Found], latest: Period) -> tuple[Notice, ...]:
    """One warning for all that differ only in their numbers, told of the last period that has it.

    An earlier period's doubt ends no gate: its intervals allow for it, or no period is held against
    it. But a question that an option answers stays open.
    """
    alike: dict[str, list[Found]] = {}
    for one in found:
        alike.setdefault(re.sub(r"\d[\d.,]*", "", one.notice), []).append(one)
    return tuple(_told(group, latest) for group in alike.values())


def _told(group: Sequence[Found], latest: Period) -> Notice:
    last = next((one for one in group if one.period == latest), group[-1])
    notice, others = last.notice, len({one.period for one in group}) - 1
    metrics = listing(
        dict.fromkeys(x.metric for x in group if x.metric and x.period == last.period)
    )
    where = last.period.when + (f", on {metrics}" if metrics else "")
    again = f" The same goes for {count(others, 'other period')}." if others else ""
    text = Text(where[0].upper(), where[1:], ": ", notice, again)
    if last.period == latest or (notice.choices and any(one.is_used for one in group)):
        return Notice(notice.code, text, *notice.choices, picking=notice.picking)
    return Notice("remark", text)


def items_gone(share: float) -> Notice:
    return Notice(
        "unshared",
        f"{rounded(share)} of the items of the period before have no row. The change is taken on "
        "the others. If the system crashed on them, give those rows the lowest score.",
    )


def not_judged(system: str) -> Notice:
    return Notice(
        "unmeasured",
        f"Nothing{f' of {system}' if system else ''} was judged, though the period before has "
        "such rows. Judge those too.",
    )


def only_drops(name: str) -> InputError:
    said = "{}: a trend has no finding named {!r}. Use {}."
    return InputError(fill(said, Option("fail_on"), name, Option("fail_on", "drop")))
