"""`trend` in words: what moved and when, and whether it was the product or the judge."""

from __future__ import annotations

from dataclasses import replace

from judgebias.commands.estimate.words import on_grades
from judgebias.commands.trend.result import PeriodEstimate, Trend
from judgebias.commands.trend.words.advice import more_labels, next_step
from judgebias.commands.trend.words.figures import (
    a_drop,
    at,
    by_whom,
    change,
    compared,
    noun,
    span,
    title,
    when,
)
from judgebias.commands.trend.words.latest import BY_CHANCE, gate_reason, ruled_out, standing
from judgebias.commands.trend.words.moves import Moved, moves, other_items
from judgebias.commands.trend.words.summaries import since_then, summary
from judgebias.model.numbers import with_interval
from judgebias.model.phrases import count
from judgebias.model.results import warned
from judgebias.model.text import Command, Headed, joined
from judgebias.report.gates import doubt_step

__all__ = ["concluded", "explained", "gate_reason", "untold"]


def explained(record: Trend) -> Trend:
    """Each move in words, and the warnings that a gate must see."""
    said = {id(move.one): summary(move) for move in moves(record)}
    periods = tuple(replace(one, summary=said.get(id(one), "")) for one in record.periods)
    return warned(replace(record, periods=periods))


def concluded(record: Trend, label: Command) -> Trend:
    """With what waits for the gate. `label` is the command that draws responses of this source
    for people to grade."""
    found = moves(record)
    said = _gravest(found, record) if found else _quiet(record)
    step = doubt_step(record) or next_step(record, found)
    headline = Headed(said.lead, joined([said.rest, step]))
    return replace(record, headline=headline, next_step=more_labels(record, label) or step)


def untold(found: list[Moved]) -> list[Moved]:
    """Those that the headline leaves out."""
    told = [found[0].recovery, found[0].settled_in] if found else []
    return [
        move
        for move in found[1:]
        if not any(one is (move.settled_in or move.one) for one in told if one)
    ]


def _gravest(found: list[Moved], record: Trend) -> Headed:
    said, others = summary(found[0]), sum(move.is_drop for move in untold(found))
    rest = [said.rest, since_then(found[0])]
    for one in _suspects(record)[:1]:
        if one is not found[0].one:
            rest.append(f"The {title(one, compared(one))} may have got worse {at(one)}.")
    rest += [f"The report lists {count(others, 'other possible drop')}."] if others else []
    return Headed(said.lead, joined(rest))


def _suspects(record: Trend) -> list[PeriodEstimate]:
    return [x for x in record.now() if x.status == "inconclusive" and x.move and x.move.suspect]


def _quiet(record: Trend) -> Headed:
    now, ways = record.now(), {one.compared_by for one in record.periods if one.move}
    if len(now) == len(record.periods):
        lead = f"There is only one {noun(record)}, {record.latest}, so there is no trend yet."
        return Headed(lead, f"{_stands(now[0])}.")
    if not ways:
        return Headed(f"Of {span(record)}, no two can be compared.", standing(now[0], record))
    for one in _suspects(record):
        what = f"{by_whom(one)}, the {title(one, compared(one))}"
        return Headed(
            f"{what} may have got worse {when(one)}, but it is too early to say.",
            f"The change is {change(one)}. {BY_CHANCE}",
        )
    is_judged = "labels" not in ways and not now[0].by_people
    lead = f"{'As judged, no' if is_judged else 'No'} drop or rise is shown in {span(record)}"
    one = next((one for one in now if one.status == "inconclusive"), now[0])
    lead += "." if one.status == "clear" else ", but it is too early to rule one out."
    if one.move is None:
        rest = [standing(one, record)]
    elif one.status == "clear" and len(now) > 1:
        rest = [*ruled_out(now, record)]
    else:
        state = "ruled out" if one.status == "clear" else "still possible"
        rest = [f"{_stands(one, says_whose=not is_judged)}, and {a_drop(one, record)} is {state}."]
    if changed := [x[place] for x in record.series() for place in other_items(x)]:
        rest.append(f"The items changed {at(changed[0])}, and the figure with them.")
    if one.compared_by != "labels" and not one.by_people:
        rest.append("Only human labels show what the judge misses.")
    return Headed(lead, joined(rest))


def _stands(one: PeriodEstimate, *, says_whose: bool = True) -> str:
    if not one.steps:
        return f"The judge gave no score that could be used {at(one)}"
    by_labels = one.basis == "labels"
    rate = one.steps[-1 if by_labels else 0]
    how = "By human labels" if by_labels or one.by_people else "As judged"
    level = with_interval(rate, rate.unit) + on_grades(rate)
    start = f"{how}, the" if says_whose else "The"
    return f"{start} {title(one, rate)} is {level} {when(one)}"
