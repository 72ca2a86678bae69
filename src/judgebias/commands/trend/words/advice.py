"""What to do next: about the gravest move, and about too few labels."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from judgebias.commands.trend.result import PeriodEstimate, Trend
from judgebias.commands.trend.words.figures import a_drop, at, noun, whose
from judgebias.commands.trend.words.moves import Moved
from judgebias.commands.trend.words.summaries import is_missed
from judgebias.model.grading import MOST_DRAWN
from judgebias.model.phrases import count
from judgebias.model.text import Blank, Command, Mention, Option, fill, joined

_DAYS = {"week": 7, "month": 30}


def next_step(record: Trend, found: Sequence[Moved]) -> str:
    """A lasting drop comes first, and then what the gate waits for."""
    about, period, gate = _about(found[0]) if found else "", noun(record), record.gate
    if about and found[0].is_drop:
        return about
    for one in record.now():
        if "worse" in (one.decision, one.drop_claim and one.drop_claim.decision):
            return f"Next, read the worst answers{whose(one)} {at(one)}, which fail the gate."
        if one.new_judge and one.move is None:
            return f"Next, have the new judge grade an earlier {period} too."
    if len(record.now()) == len(record.periods):
        return f"Next, run this again when there is a second {period}."
    if about:
        return about
    if short := _shortest(record):
        if _is_waiting(short, record):
            return f"Next, wait for the rest of this {period}'s labels."
        return fill(
            "Next, have people grade more answers each {}, with {}.", period, Mention("label")
        )
    if gate is None:
        return fill("Next, catch the next drop in CI with {}.", Option("fail_on", "drop"))
    if gate.passed:
        return f"Next, carry on, and run this gate on every {period}."
    return f"Next, grade more answers of this {period}, to settle the gate."


def _about(moved: Moved) -> str:
    one, settled = moved.one, moved.settled_in or moved.one
    if moved.recovery or (settled.status == "rise" and settled.compared_by == "labels"):
        return ""
    is_odd_rise = moved.kind == "judged" and not moved.is_drop
    if moved.kind == "judge" or is_odd_rise or (moved.settled_in and settled.status != "drop"):
        if one.new_judge:
            return "Next, go by people's figure, since the two judges' own cannot be compared."
        return f"Next, check whether the judge's model or prompt changed {at(one)}."
    if not moved.is_drop:
        return ""
    if moved.kind == "unseen" or is_missed(moved):
        return f"Next, find what changed {at(one)}, and go by human labels, not the judge."
    return f"Next, find what changed {at(one)}: the prompt, the model or the questions."


def _shortest(record: Trend) -> PeriodEstimate | None:
    """Of the latest period's series, the one that most lacks labels, if any does."""
    short = [
        one
        for one in record.now()
        if (one.labels_needed or 0) > one.labels and one.steps and not one.not_as_chosen
        if one.status == "inconclusive" or one.compared_by != "labels"
    ]
    return max(short, key=lambda each: each.labels_needed or 0, default=None)


def _is_waiting(one: PeriodEstimate, record: Trend) -> bool:
    return one.open and _last_whole(one, record).labels >= (one.labels_needed or 0)


def more_labels(record: Trend, label: Command) -> str:
    if (one := _shortest(record)) is None:
        return ""
    needed, period, whole = one.labels_needed or 0, noun(record), _last_whole(one, record)
    if _is_waiting(one, record):
        return f"Wait for the rest of this {period}'s labels: it has {one.labels:,} so far."
    days = _DAYS.get(record.every or "", 1)
    daily, systems = math.ceil(needed / days), len({each.series for each in record.now()})
    rate = f"{needed:,} human labels a {period}" + (f" ({daily:,} a day)" if days > 1 else "")
    said = [
        f"To catch {a_drop(one, record, one.steps[-1])} at once, even if the judge misses it, "
        f"takes about {rate}{' for each system' if systems > 1 else ''}.",
        "That works four times in five.",
        f"This {period} has {one.labels or 'none'}{' so far' if one.open else ''}.",
    ]
    answers = whole.steps[-1].n
    if needed > answers and not whole.open:
        said.append(f"A {period} has only {count(answers, 'answer')}, so add more items too.")
        daily = math.ceil(answers / days)
    draw = replace(label, sources=(Blank("FILE"),)).given(sample=min(daily * systems, MOST_DRAWN))
    said.append(fill("This draws them from a {}'s file: {}", "day" if days > 1 else period, draw))
    return joined(said)


def _last_whole(one: PeriodEstimate, record: Trend) -> PeriodEstimate:
    """Of its series, the latest period that is over, if any is."""
    series = next(each for each in record.series() if each[-1] is one)
    return next((each for each in reversed(series) if each.steps and not each.open), one)
