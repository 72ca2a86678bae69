"""`trend` in words: what moved and when, and whether it was the product or the judge."""

from __future__ import annotations

from dataclasses import replace

from judgebias.commands.trend.result import PeriodEstimate, Trend
from judgebias.commands.trend.words.advice import next_step
from judgebias.commands.trend.words.figures import a_drop, at, noun, span, title, when
from judgebias.commands.trend.words.latest import gate_reason, standing
from judgebias.commands.trend.words.moves import Moved, moves
from judgebias.commands.trend.words.summaries import since_then, summary
from judgebias.model.numbers import with_interval
from judgebias.model.phrases import count
from judgebias.model.results import warned
from judgebias.model.text import Command, Headed, joined

__all__ = ["explained", "gate_reason", "untold"]


def explained(record: Trend, label: Command) -> Trend:
    """`label` is the command that draws responses of this source for people to grade."""
    found = moves(record)
    said = {id(move.one): summary(move) for move in found}
    return warned(
        replace(
            record,
            periods=tuple(replace(one, summary=said.get(id(one), "")) for one in record.periods),
            headline=_gravest(found) if found else _quiet(record),
            next_step=next_step(record, found, label),
        )
    )


def untold(found: list[Moved]) -> list[Moved]:
    """Those that the headline leaves out."""
    told = [found[0].recovery, found[0].settled_in] if found else []
    return [move for move in found[1:] if not any(move.one is one for one in told)]


def _gravest(found: list[Moved]) -> Headed:
    said, others = summary(found[0]), len(untold(found))
    more = f"The report lists {count(others, 'other move')}." if others else ""
    return Headed(said.lead, joined([said.rest, since_then(found[0]), more]))


def _quiet(record: Trend) -> Headed:
    now = record.now()
    if len(now) == len(record.periods):
        lead = f"There is only one {noun(record)}, {record.latest}, so there is no trend yet."
        return Headed(lead, _stands(now[0]))
    ways = {one.compared_by for one in record.periods if one.move}
    if not ways:
        return Headed(f"Of {span(record)}, no two can be compared.", standing(now[0], record))
    is_judged = "labels" not in ways and not now[0].by_people
    lead = f"{'As judged, no' if is_judged else 'No'} drop or rise is shown in {span(record)}."
    unsettled = [one for one in now if one.status == "inconclusive"]
    one = max(unsettled or now, key=lambda one: bool(one.move and one.move.suspect))
    if one.move is None or one.move.suspect:
        rest = [standing(one, record)]
    elif unsettled:
        rest = [_stands(one), f"There, {a_drop(one, record)} is still possible."]
    elif len(now) == 1:
        rest = [_stands(one), f"There, {a_drop(one, record)} is ruled out."]
    else:
        sizes = {a_drop(one, record) for one in now}
        size = sizes.pop() if len(sizes) == 1 else "a large drop"
        rest = [f"For all {len(now):,} figures, {size} is ruled out {at(one)}."]
    if is_judged:
        rest.append("It takes human labels to find a drop that the judge cannot see.")
    return Headed(lead, joined(rest))


def _stands(one: PeriodEstimate) -> str:
    if not one.steps:
        return f"The judge gave no score that could be used {at(one)}."
    by_labels = one.basis == "labels"
    rate = one.steps[-1 if by_labels else 0]
    how = "By human labels" if by_labels or one.by_people else "As judged"
    return f"{how}, the {title(one, rate)} is {with_interval(rate, rate.unit)} {when(one)}."
