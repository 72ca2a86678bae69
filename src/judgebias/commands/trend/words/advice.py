"""What to do next: about the gravest move, and about too few labels."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from judgebias.commands.trend.result import PeriodEstimate, Trend
from judgebias.commands.trend.words.figures import a_drop, at, noun, whose
from judgebias.commands.trend.words.moves import Moved
from judgebias.commands.trend.words.summaries import is_missed
from judgebias.model.phrases import count
from judgebias.model.text import Blank, Command, Mention, fill, joined
from judgebias.model.votes import MOST_DRAWN

_DAYS = {"week": 7, "month": 30}


def next_step(record: Trend, found: Sequence[Moved], label: Command) -> str | None:
    return joined([_about(found[0]) if found else "", _more_labels(record, label)]) or None


def _about(moved: Moved) -> str:
    one, settled = moved.one, moved.settled_in or moved.one
    if moved.recovery or (settled.status == "rise" and settled.compared_by == "labels"):
        return ""
    if moved.kind == "judge" or (moved.settled_in and settled.status != "drop"):
        if one.new_judge:
            return "Go by the human figure, since the two judges' own cannot be compared."
        said = "Go by the human figure, and check whether the judge's model or prompt changed {}."
        return fill(said, at(one))
    if not moved.is_drop:
        return ""
    if moved.kind == "unseen" or is_missed(moved):
        said = (
            "Read the answers{} that people marked down {} and the judge did not; {} shows them. "
            "Until the judge catches those, its own figure cannot warn you."
        )
        return fill(said, whose(one), at(one), Mention("validate"))
    return f"Find what changed {at(one)}, starting from the worst answers{whose(one)}."


def _more_labels(record: Trend, label: Command) -> str:
    short = [
        one
        for one in record.now()
        if (one.labels_needed or 0) > one.labels and one.steps and not one.not_as_chosen
        if one.status == "inconclusive" or one.compared_by != "labels"
    ]
    if not short:
        return ""
    one = max(short, key=lambda each: each.labels_needed or 0)
    needed, period = one.labels_needed or 0, noun(record)
    whole = _last_whole(one, record)
    if one.open and whole.labels >= needed:
        return f"Wait for the rest of this {period}'s labels: it has {one.labels:,} so far."
    days = _DAYS.get(record.every or "", 1)
    daily, systems = math.ceil(needed / days), len({each.series for each in record.now()})
    rate = f"{needed:,} human labels a {period}" + (f" ({daily:,} a day)" if days > 1 else "")
    said = [
        f"About {rate}{' for each system' if systems > 1 else ''} would show "
        f"{a_drop(one, record, one.steps[-1])} at once, four times in five, even if the judge "
        f"cannot see it. This {period} has {one.labels or 'none'}{' so far' if one.open else ''}."
    ]
    answers = whole.steps[-1].n
    if needed > answers and not whole.open:
        said.append(
            f"A {period} has only {count(answers, 'answer')}, so that takes more items too."
        )
        daily = math.ceil(answers / days)
    draw = replace(label, sources=(Blank("FILE"),)).given(sample=min(daily * systems, MOST_DRAWN))
    said.append(fill("This draws them from a {}'s file: {}", "day" if days > 1 else period, draw))
    return joined(said)


def _last_whole(one: PeriodEstimate, record: Trend) -> PeriodEstimate:
    """Of its series, the latest period that is over, if any is."""
    series = next(each for each in record.series() if each[-1] is one)
    return next((each for each in reversed(series) if each.steps and not each.open), one)
