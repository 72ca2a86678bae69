"""What a trend's periods and figures are called, and how its changes are written."""

from __future__ import annotations

from judgebias.commands.estimate.result import Rate
from judgebias.commands.trend.result import Move, PeriodEstimate, Trend
from judgebias.model.numbers import gap, interval, number, points, rounded
from judgebias.model.phrases import count

_NOUNS = ("release", "version", "build", "commit", "checkpoint", "run", "day", "week", "month")
_LARGE = 0.03


def noun(record: Trend) -> str:
    """What a period is called."""
    return record.every or next((one for one in _NOUNS if one in record.over.casefold()), "period")


def span(record: Trend) -> str:
    """Such as "10 releases, from v1 to v10"."""
    names = list(dict.fromkeys(one.period for one in record.periods))
    ends = f"from {names[0]} to {names[-1]}" if len(names) > 1 else names[0]
    return f"{count(len(names), noun(record))}, {ends}"


def when(one: PeriodEstimate) -> str:
    """In full. No one knows a week by its number, but the charts and tables do."""
    asides = [one.period] * (at(one) != one.when) + ["still open"] * one.open
    return f"{one.when} ({', '.join(asides)})" if asides else one.when


def at(one: PeriodEstimate) -> str:
    """As `when`, but short."""
    is_week = one.when.startswith("in the week of") and one.period not in one.when
    return f"in {one.period}" if is_week else one.when


def whose(one: PeriodEstimate, of: str = "of") -> str:
    """Such as " of bot on facts", with as much as needs telling apart."""
    return (f" {of} {one.series}" if one.series else "") + (
        f" on {one.metric}" if one.metric else ""
    )


def title(one: PeriodEstimate, rate: Rate) -> str:
    return ("pass rate" if rate.is_pass_rate else "mean score") + whose(one)


def compared(one: PeriodEstimate) -> Rate:
    """The figure that its change is of."""
    return one.steps[-1 if one.compared_by == "labels" else 0]


def by_whom(one: PeriodEstimate) -> str:
    return "By human labels" if one.compared_by == "labels" or one.by_people else "As judged"


def size(move: Move | None) -> float:
    return (move and move.change.estimate) or 0.0


def share_of_range(change: float | None, rate: Rate) -> float:
    return (change or 0.0) / (rate.highest - rate.lowest or 1)


def verb(one: PeriodEstimate, move: Move) -> str:
    if one.lower_is_better:
        return "got worse" if size(move) > 0 else "got better"
    return "rose" if size(move) > 0 else "fell"


def a_drop(one: PeriodEstimate, record: Trend, rate: Rate | None = None) -> str:
    """One of the tolerance."""
    rate = rate or compared(one)
    said = gap(record.tolerance * (rate.highest - rate.lowest), rate.unit)
    return f"a change of {said} for the worse" if one.lower_is_better else f"a drop of {said}"


def figure(value: float | None, rate: Rate) -> str:
    return rounded(value) if rate.unit == "share" else number(value, rate.unit)


def about(change: float | None, rate: Rate) -> str:
    """Its size, in whole points unless it is small."""
    change = change or 0.0
    is_large = rate.unit == "share" and abs(change) >= _LARGE
    return points(round(change, 2)) if is_large else gap(change, rate.unit)


def from_to(move: Move, rate: Rate) -> str:
    """With as many digits as it takes for the two to differ."""
    ends = move.before, move.before + size(move)
    first, second = (figure(end, rate) for end in ends)
    if first == second or (move.is_shown and abs(size(move)) < _LARGE):
        first, second = (number(end, rate.unit) for end in ends)
    return f"from {first} to {second}"


def change_unit(rate: Rate) -> str:
    return "points" if rate.unit == "share" else "difference"


def change(one: PeriodEstimate) -> str:
    """Such as "+1.2 points (-3.0 to +5.1)"."""
    assert one.change
    unit = change_unit(compared(one))
    said = number(one.change.estimate, unit).replace(" pts", " points")
    return f"{said} ({interval(one.change.ci, unit)})"
