"""How the latest period stands, which is what gates speak of."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from judgebias.commands.trend.result import PeriodEstimate, Trend
from judgebias.commands.trend.words.figures import (
    a_drop,
    at,
    by_whom,
    change,
    compared,
    noun,
    title,
    verb,
    whose,
)
from judgebias.commands.trend.words.moves import moves
from judgebias.evidence.tables import MOST_LEFT_OUT
from judgebias.model.grading import FEWEST_LABELS
from judgebias.model.phrases import listing
from judgebias.model.text import Option, Text, fill, joined, parts_of

BY_CHANCE = "Over a long history, a change like that can come by chance."

_MOST_REASONS = 3
_GRAVEST_FIRST = ("worse", "inconclusive", "better")


def standing(one: PeriodEstimate, record: Trend) -> str:
    """Against the periods before it."""
    if not one.steps:
        return f"The judge gave no score{whose(one)} that could be used {at(one)}."
    what, how, move = f"the {title(one, compared(one))}", by_whom(one), one.move
    if move is None:
        why = (
            "Another judge took over"
            if one.new_judge
            else "There is nothing earlier to compare with"
        )
        return f"{why}, so it is not known whether {what} got worse {_now(one)}."
    by = f"{_now(one)}: the change is {change(one)}."
    if move.is_shown:
        return f"{how}, {what} {verb(one, move)} {by}"
    if move.suspect:
        return f"{how}, {what} may have got worse {by} {BY_CHANCE}"
    if one.unreached > MOST_LEFT_OUT:
        return f"On the part of the data that was labelled, no drop in {what} is shown {by}"
    state = "ruled out" if move.status == "clear" else "still possible"
    return f"{how}, {a_drop(one, record)} in {what} is {state} {by}"


def gate_reason(record: Trend, against_bars: str) -> str:
    """Only what decides. `against_bars` is what `estimate` says of the latest period."""
    now = record.gated()
    decisions = [claim.decision for one in now for claim in (one.claim, one.drop_claim) if claim]
    worst = min(decisions, key=_GRAVEST_FIRST.index, default=None)
    found = [one for one in now if one.drop_claim and one.drop_claim.decision == worst]
    said = [*_passes(found, record)] if worst == "better" else [*_stops(found, record)]
    if at_bar := next((one for one in now if one.claim and one.decision == worst), None):
        first, *rest = parts_of(against_bars)
        assert isinstance(first, str)
        where = _now(at_bar)
        said.append(Text(where[0].upper(), where[1:], ", ", first[0].lower(), first[1:], *rest))
    return joined(said)


def _stops(found: Sequence[PeriodEstimate], record: Trend) -> Iterator[str]:
    yield from (standing(one, record) for one in found[:_MOST_REASONS])
    if len(found) > _MOST_REASONS:
        yield f"The same goes for {len(found) - _MOST_REASONS:,} more."
    doubts = {doubt for one in found if one.drop_claim for doubt in one.drop_claim.doubts}
    if "judges" in doubts:
        yield f"Have the new judge grade an earlier {noun(record)} too."
    elif "no_labels" in doubts:
        step = (
            "That is only the judge's word. A pass takes {} or more human labels on this {} and on "
            "an earlier one ({}), or {}."
        )
        options = Option("reference"), Option("trust_judge", True)
        yield fill(step, FEWEST_LABELS, noun(record), *options)


def ruled_out(found: Sequence[PeriodEstimate], record: Trend) -> Iterator[str]:
    alike: dict[str, list[PeriodEstimate]] = {}
    for one in found:
        alike.setdefault(f"{by_whom(one)}, {a_drop(one, record)} is ruled out", []).append(one)
    for said, group in alike.items():
        names = listing((" on ".join(filter(None, [x.series, x.metric])) for x in group), 4)
        yield f"{said} {_now(group[0])} for {names}." if group[1:] else standing(group[0], record)


def _passes(found: Sequence[PeriodEstimate], record: Trend) -> Iterator[str]:
    yield from ruled_out(found, record)
    for drop in moves(record):
        last = drop.later[-1] if drop.later else None
        if drop.one.status == "drop" and not drop.recovery and any(last is one for one in found):
            said = (
                "That compares it only with the {}s since the drop{} {}, so it does not mean that "
                "the drop is mended. To hold it to a fixed bar, add {}."
            )
            yield fill(said, noun(record), whose(drop.one), at(drop.one), Option("require"))
            break


def _now(one: PeriodEstimate) -> str:
    return at(one) + " so far" * one.open
