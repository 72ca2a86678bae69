"""`trend` in words: what moved and when, and whether it was the product or the judge."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from judgebias.commands.estimate.result import Rate
from judgebias.commands.trend.result import Move, PeriodEstimate, Trend
from judgebias.model.grading import FEWEST_LABELS
from judgebias.model.numbers import gap, interval, number, rounded, with_interval
from judgebias.model.phrases import count
from judgebias.model.results import warned
from judgebias.model.text import Blank, Command, Headed, Option, fill, joined

_MOST_REASONS = 3


def explained(record: Trend, label: Command) -> Trend:
    """`label` is the command that draws responses of this source for people to grade."""
    periods = tuple(replace(one, summary=_summary(one, record)) for one in record.periods)
    record = replace(record, periods=periods)
    return warned(replace(record, headline=_headline(record), next_step=_next_step(record, label)))


def noun(record: Trend) -> str:
    """What a period is called."""
    return record.every or ("release" if "release" in record.over.casefold() else "period")


def title(one: PeriodEstimate, record: Trend) -> str:
    """Such as "pass rate of bot on facts", with as much as needs telling apart."""
    what = "pass rate" if one.steps and one.steps[-1].is_pass_rate else "mean score"
    return what + (f" of {one.series}" if one.series else "") + _on(one)


def moves(record: Trend) -> list[PeriodEstimate]:
    """The gravest first: drops that last, other drops, the judge's moves, and rises."""
    place = {id(one): at for at, one in enumerate(record.periods)}
    found = []
    for series in record.series():
        for at, one in enumerate(series):
            if one.status == "drop":
                gravity = 1 if _recovery(series[at:]) else 0
            else:
                gravity = 3 if one.status == "rise" else 2
            found += [(gravity, -place[id(one)], one)] if one.summary else []
    return [one for *_, one in sorted(found, key=lambda each: each[:2])]


def _on(one: PeriodEstimate) -> str:
    return f" on {one.metric}" if one.metric else ""


def _compared(one: PeriodEstimate) -> Rate:
    return one.steps[-1 if one.compared_by == "labels" else 0]


def _figure(value: float | None, unit: str) -> str:
    return rounded(value) if unit == "share" else number(value, unit)


def _from_to(move: Move, rate: Rate) -> str:
    """With as many digits as it takes for the two to differ."""
    both = move.before, rate.estimate
    is_large = abs(move.change.estimate or 0) >= 0.03
    first, second = (_figure(x, rate.unit) if is_large else number(x, rate.unit) for x in both)
    return f"from {first} to {second}"


def _when(one: PeriodEstimate) -> str:
    return f"{one.when}, which is still open" if one.open else one.when


def _summary(one: PeriodEstimate, record: Trend) -> str:
    if one.move and one.status in ("drop", "rise"):
        rate, went = _compared(one), (one.move.change.estimate or 0) > 0
        verb = "rose" if went else "fell"
        if one.lower_is_better:
            verb = "got worse" if one.status == "drop" else "got better"
        start = "The" if one.compared_by == "labels" or one.by_people else "As judged, the"
        lead = f"{start} {title(one, record)} {verb} {_when(one)}, {_from_to(one.move, rate)}."
        return Headed(lead, _cause(one))
    if not one.judge_moved or one.leniency_change is None:
        return ""
    size, unit = one.leniency_change.estimate or 0, one.steps[0].unit
    how = "more lenient" if (size > 0) != one.lower_is_better else "stricter"
    whose = f" with {one.series}" if one.series else ""
    lead = f"The judge turned {how}{whose}{_on(one)} {_when(one)}, by {gap(size, unit)}."
    people = (
        "the product held steady" if one.status == "clear" else "the product may not have moved"
    )
    return Headed(lead, joined([_judges_rate(one), f"By human labels {people}{_change(one)}."]))


def _cause(one: PeriodEstimate) -> str:
    """Whether it was the product that moved, or the judge too."""
    if one.by_people:
        return ""
    if one.compared_by == "judge":
        return "No human labels show whether that is the product or the judge."
    ours, theirs = one.change and one.change.estimate, one.as_judged
    if not (ours and theirs and one.leniency_change):
        return "That is by human labels."
    share, size = (theirs.change.estimate or 0) / ours, _from_to(theirs, one.steps[0])
    if share > 1 and one.judge_moved:
        return f"That is by human labels. The judge moved too, and overstates it: it went {size}."
    if theirs.status == one.status and one.judge_moved:
        return f"That is by human labels. The judge shows only part of it: it went {size}."
    if theirs.status == one.status or share > 0.5:
        return f"That is by human labels, and the judge agrees: it went {size}."
    return f"Human labels show this, and the judge missed it. {_judges_rate(one)}"


def _judges_rate(one: PeriodEstimate) -> str:
    judged = one.steps[0]
    if one.as_judged is None:
        return "It is another judge than before." if one.new_judge else ""
    if one.as_judged.is_shown:
        return f"Its own figure went {_from_to(one.as_judged, judged)}."
    return f"Its own figure stayed at about {_figure(judged.estimate, judged.unit)}."


def _change(one: PeriodEstimate) -> str:
    """Such as ": +1.2 points (-3.0 to +5.1)"."""
    if one.change is None:
        return ""
    unit = change_unit(one)
    size = number(one.change.estimate, unit).replace(" pts", " points")
    return f", with a change of {size} ({interval(one.change.ci, unit)})"


def change_unit(one: PeriodEstimate) -> str:
    return "points" if _compared(one).unit == "share" else "difference"


def _recovery(since: Sequence[PeriodEstimate]) -> PeriodEstimate | None:
    """The rise that undid more than half of the first one's drop."""
    drop = since[0].move
    assert drop
    lost = drop.change.estimate or 0
    for one in since[1:]:
        if (
            one.status == "rise"
            and abs((_compared(one).estimate or 0) - drop.before) < abs(lost) / 2
        ):
            return one
    return None


def _headline(record: Trend) -> Headed:
    found = moves(record)
    if not found:
        return _steady(record)
    first = found[0]
    assert isinstance(first.summary, Headed)
    rest = [first.summary.rest]
    series = next(each for each in record.series() if any(one is first for one in each))
    later = series[[one is first for one in series].index(True) :]
    recovery = _recovery(later) if first.status == "drop" else None
    if recovery:
        rest.append(f"It recovered {recovery.when}.")
    elif first.status == "drop" and len(later) > 1 and (now := _like(first, later[-1])):
        rest.append(f"It has not been shown to recover, and is {now} {later[-1].when}.")
    if others := len(found) - 1 - bool(recovery):
        rest.append(f"{count(others, 'other move')} {'is' if others == 1 else 'are'} listed below.")
    return Headed(first.summary.lead, joined(rest))


def _like(first: PeriodEstimate, last: PeriodEstimate) -> str:
    """The last one's figure, if it has one of the kind that moved."""
    rate = last.step(_compared(first).name)
    return _figure(rate.estimate, rate.unit) if rate and not last.not_as_chosen else ""


def _steady(record: Trend) -> Headed:
    now, names = record.now(), dict.fromkeys(one.period for one in record.periods)
    if len(names) == 1:
        lead = f"There is only one {noun(record)}, {record.latest}, so nothing can have moved yet."
        return Headed(lead, _stands(now[0], record))
    is_judged = all(one.compared_by != "labels" and not one.by_people for one in record.periods)
    span = f"{count(len(names), noun(record))}, from {next(iter(names))} to {record.latest}"
    lead = f"{'As judged, no' if is_judged else 'No'} drop or rise is shown in {span}."
    unsettled = sorted(
        (x for x in now if x.status == "inconclusive"), key=_is_suspect, reverse=True
    )
    rest = [_stands(now[0], record) if len(now) == 1 else ""]
    if unsettled:
        rest.append(_standing(unsettled[0], record))
    if is_judged:
        rest.append("Without human labels, a drop that the judge cannot see would be missed.")
    return Headed(lead, joined(rest))


def _is_suspect(one: PeriodEstimate) -> bool:
    return bool(one.move and one.move.suspect)


def _stands(one: PeriodEstimate, record: Trend) -> str:
    if not one.steps:
        return f"The judge gave no score that could be used {one.when}."
    by_people = one.basis == "labels"
    rate, how = one.steps[-1 if by_people else 0], "by human labels" if by_people else "as judged"
    return f"The {title(one, record)} {how} is {with_interval(rate, rate.unit)} {_when(one)}."


def _standing(one: PeriodEstimate, record: Trend) -> str:
    """How the latest period stands against those before it."""
    what, move = f"the {title(one, record)}", one.move
    if move is None:
        why = "Another judge graded it" if one.new_judge else "Nothing earlier can be compared"
        return f"{why}, so it is not known whether {what} dropped {one.when}."
    if isinstance(one.summary, Headed) and move.is_shown:
        return one.summary.lead
    how = "By human labels" if one.compared_by == "labels" or one.by_people else "As judged"
    rate = _compared(one)
    size = gap(record.tolerance * (rate.highest - rate.lowest), rate.unit)
    if move.suspect:
        said = f"{how}, {what} may have dropped {_when(one)}{_change(one)}."
        return f"{said} Among so many {noun(record)}s, that can still be chance."
    if move.status != "inconclusive":
        return f"{how}, {what} has not dropped by {size} or more {_when(one)}{_change(one)}."
    said = f"{how}, a drop of {size} in {what} is still possible {_when(one)}{_change(one)}."
    if one.compared_by == "labels" and one.as_judged and one.as_judged.status == "drop":
        said += f" The judge's own figure went {_from_to(one.as_judged, one.steps[0])}."
    return said


def gate_reason(record: Trend, against_bars: str) -> str:
    """How the latest period stands. `against_bars` is what `estimate` says of its bars."""
    gated = [one for one in record.now() if one.drop_claim]
    found: list[PeriodEstimate] = []
    for decision in ("worse", "inconclusive", "better"):
        if found := [x for x in gated if x.drop_claim and x.drop_claim.decision == decision]:
            break
    more = len(found) - _MOST_REASONS
    said = [_standing(one, record) for one in found[:_MOST_REASONS]]
    said += [f"The same goes for {more:,} more."] if more > 0 else []
    if any(one.drop_claim and "no_labels" in one.drop_claim.doubts for one in found):
        step = (
            "A pass takes {} or more human labels on this {} and on an earlier one ({}), or {} to "
            "take the judge's word."
        )
        options = Option("reference"), Option("trust_judge", True)
        said.append(fill(step, FEWEST_LABELS, noun(record), *options))
    return joined([*said, against_bars and f"In {record.latest}:", against_bars])


def _next_step(record: Trend, label: Command) -> str | None:
    short = [
        one
        for one in record.now()
        if one.labels_needed and (one.status == "inconclusive" or one.compared_by != "labels")
    ]
    if not short:
        return None
    one = max(short, key=lambda each: each.labels_needed or 0)
    rate, needed, period = one.steps[-1], one.labels_needed or 0, noun(record)
    size = gap(record.tolerance * (rate.highest - rate.lowest), rate.unit)
    said = (
        f"About {needed:,} human labels a {period} would show a drop of {size} at once, four times "
        f"in five, even if the judge cannot see it. {record.latest} has {one.labels or 'none'}"
        f"{' so far' if one.open else ''}."
    )
    if one.labels >= needed:
        return None
    if needed > rate.n and not one.open:
        said += f" It has only {count(rate.n, 'answer')}, so that may take more items too."
    draw = replace(label, sources=(Blank("FILE"),)).given(sample=min(needed, rate.n))
    return fill("{} This draws them from a {}'s file: {}", said, period, draw)
