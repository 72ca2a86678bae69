"""The layout of `trend`: a chart and a table for each criterion and system."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from os.path import commonprefix
from statistics import fmean

from judgebias.commands.estimate.result import Rate
from judgebias.commands.trend.result import PeriodEstimate, Trend
from judgebias.commands.trend.words import untold
from judgebias.commands.trend.words.figures import (
    a_drop,
    about,
    change_unit,
    compared,
    noun,
    span,
    title,
    whose,
)
from judgebias.commands.trend.words.moves import Moved, leniency, moves, other_items
from judgebias.commands.trend.words.summaries import is_missed, judges_part, leaning
from judgebias.model.numbers import bare_number, exact, exact_percent, interval, number
from judgebias.model.phrases import count
from judgebias.report.chart import axis_for, marked
from judgebias.report.document import (
    Axis,
    Block,
    ChartLine,
    Event,
    Figure,
    Folded,
    Grid,
    GridColumn,
    GridRow,
    Item,
    Items,
    Key,
    Layout,
    Mark,
    Panel,
    Paragraph,
    Section,
    Timeline,
    Tone,
)
from judgebias.report.wording import cell, left_off

_Series = Sequence[PeriodEstimate]
_TONES: dict[str, Tone] = {"drop": "bad", "rise": "plain", "clear": "good"}
_MOST_FLAGS = 5
_LONG_NAME = 12
_MOST_UNFOLDED, _MOST_OLDEST_FIRST = 14, 100
_MOST_ON_SCREEN, _FEWEST_LATEST = 36, 2
_MOST_MOVES = 12


def trend_layout(result: Trend) -> Layout:
    found = moves(result)
    place = {(move.one.metric, move.one.series): at for at, move in [*enumerate(found)][::-1]}
    every = sorted(result.series(), key=lambda x: place.get((x[0].metric, x[0].series), len(found)))
    charts = [
        _timeline(series, found, result) for series in every if _judged(series) or _people(series)
    ]
    lead: list[Block] = [*charts]
    if charts and len(result.now()) < len(result.periods):
        lead += [Paragraph(_key(result), "quiet"), Paragraph(" ".join(_terms(result)), "quiet")]
    others = [Item("", move.one.summary) for move in untold(found)]
    if len(others) > _MOST_MOVES:
        others[_MOST_MOVES:] = [Item("", left_off(len(others) - _MOST_MOVES))]
    step = result.next_step or ""
    return Layout(
        command="trend",
        kind="Trend",
        subject=span(result),
        lead=lead,
        sections=[
            Section("What else moved", Items.if_any(others)),
            Section("More labels", [] if step in result.headline else [Paragraph(step)]),
        ],
        methods=list(_methods(result)),
    )


def _by_people(one: PeriodEstimate) -> Rate | None:
    return one.steps[-1] if one.basis == "labels" or (one.by_people and one.steps) else None


def _by_judge(one: PeriodEstimate) -> Rate | None:
    return None if one.by_people else one.step("as_judged")


def _people(series: _Series) -> Rate | None:
    """The latest figure of its kind, which tells the scale."""
    return next(filter(None, map(_by_people, reversed(series))), None)


def _judged(series: _Series) -> Rate | None:
    return next(filter(None, map(_by_judge, reversed(series))), None)


def _timeline(series: _Series, every_move: Sequence[Moved], result: Trend) -> Timeline:
    last, people, judged = series[-1], _people(series), _judged(series)
    rate = people or judged
    assert rate
    place = {id(one): at for at, one in enumerate(series)}
    found = {place[id(move.one)]: move for move in every_move if id(move.one) in place}
    names = _short_names([one.period for one in series])
    events = list(_events(series, found, names))
    events[_MOST_FLAGS:] = [replace(event, text="") for event in events[_MOST_FLAGS:]]
    on_the_line = _by_people if people else _by_judge
    shaded = [at for at, one in enumerate(series) if not on_the_line(one)]
    lacking = {"only judged" if series[at].steps else "no usable score" for at in shaded}
    still_open = [at for at, one in enumerate(series) if one.open]
    whom = "by human labels" if people else "as judged"
    keys: list[tuple[Key, str, object]] = [
        ("main", f"{whom}, with its {exact_percent(result.confidence)} interval", True),
        ("faint", "as judged", people and judged),
        ("shaded", ", or ".join(sorted(lacking, reverse=True)), shaded),
        ("open", "still open", still_open),
        ("rule", f"required: {exact(last.threshold or 0, rate.unit)}", last.threshold is not None),
    ]
    table, name = _table(series, found, result), title(last, rate)
    folded = Folded(f"The figures of {count(len(series), noun(result))}", table)
    if len(series) > _MOST_OLDEST_FIRST:  # A page that is too large cuts its tables at the end.
        folded = Folded(f"{folded.title}, latest first", replace(table, rows=table.rows[::-1]))
    return Timeline(
        name="trend" + whose(last).replace(" ", "_"),
        title=name[0].upper() + name[1:],
        aside="; ".join([whom] * (not people) + ["lower is better"] * last.lower_is_better),
        periods=names,
        panels=_panels(series, result),
        events=events,
        shaded=shaded,
        open=still_open,
        legend=[(shape, meaning) for shape, meaning, is_drawn in keys if is_drawn],
        table=folded if len(result.periods) > _MOST_UNFOLDED else table,
        brief=_brief(table, names, {event.at for event in events}, result),
    )


def _short_names(names: list[str]) -> list[str]:
    """Long ones lose the words that all start with, and end with. Dates and numbers stay whole."""
    if len(names) == 1 or max(map(len, names)) <= _LONG_NAME:
        return names
    for _ in ("start", "end"):
        shared = re.match(r".*[^\W\d_][-_/ ]", commonprefix(names))  # noqa: RUF071
        names = [(name.removeprefix(shared[0] if shared else "") or name)[::-1] for name in names]
    return names


def _panels(series: _Series, result: Trend) -> list[Panel]:
    """Two, where the judge and people have different scales."""
    people, judged, bar = _people(series), _judged(series), series[-1].threshold
    ours = [_mark(_by_people(one)) for one in series]
    theirs = [_mark(_by_judge(one)) for one in series]
    if people is None:
        assert judged
        return [Panel(_axis(judged, result), theirs, rule=bar)]
    if judged is None or any(one.leniency for one in series):
        return [Panel(_axis(people, result), ours, theirs if judged else (), bar)]
    return [
        Panel(_axis(people, result), ours, rule=bar),
        Panel(_axis(judged, result), faint=theirs, title="The judge, on its own scale"),
    ]


def _mark(rate: Rate | None) -> Mark | None:
    return next(iter(marked(rate)), None)


def _axis(rate: Rate, result: Trend) -> Axis:
    """One for all charts on a scale, and at least the tolerance long, or noise would look large."""
    marks, also = [], []
    for one in result.periods:
        for other in filter(None, (_by_people(one), _by_judge(one))):
            if (other.lowest, other.highest) == (rate.lowest, rate.highest):
                marks += marked(other)
                also += (
                    [one.threshold] if one.threshold is not None and other is one.steps[-1] else []
                )
    middle, half = (
        fmean(mark.at for mark in marks),
        result.tolerance * (rate.highest - rate.lowest) / 2,
    )
    also += [max(middle - half, rate.lowest), min(middle + half, rate.highest)]
    ticks = axis_for([ChartLine(label="", marks=marks)], rate.unit, *also).ticks
    # A scale's end needs no tick beyond it.
    low, high = ticks[1][0] <= rate.lowest + 1e-9, ticks[-2][0] >= rate.highest - 1e-9
    return Axis(ticks[low : len(ticks) - high] if len(ticks) > 3 else ticks)


def _events(series: _Series, found: dict[int, Moved], names: Sequence[str]) -> Iterator[Event]:
    """The gravest first."""
    where = [f"{one.when.split()[0]} {name}" for one, name in zip(series, names, strict=True)]
    yield from (_event(at, moved, where[at]) for at, moved in found.items())
    others = dict.fromkeys(other_items(series), "The items changed")
    others |= {at: "A new judge" for at, one in enumerate(series) if one.new_judge}
    for at, what in others.items():
        if at not in found:
            yield Event(at, "◆", "quiet", f"{what} {where[at]}")


def _event(at: int, moved: Moved, where: str) -> Event:
    one, by = moved.one, about(moved.change, moved.rate)
    if moved.kind == "judge":
        who = "New judge" if one.new_judge else "Judge"
        return Event(at, "◆", "doubtful", f"{who} {by} {leaning(one)} {where}")
    what = "Drop of" if moved.is_drop else "Rise of"
    if one.lower_is_better:
        what = "Worse by" if moved.is_drop else "Better by"
    how = {"judged": ", as judged", "unseen": ", or chance"}.get(moved.kind, "")
    how += ", missed by the judge" * is_missed(moved)
    tone = _TONES[one.status] if one.status in ("drop", "rise") else "doubtful"
    return Event(at, "▲" if moved.change > 0 else "▼", tone, f"{what} {by} {where}{how}")


def _table(series: _Series, found: dict[int, Moved], result: Trend) -> Grid:
    is_mixed = bool(_people(series) and _judged(series))
    columns = [
        GridColumn(noun(result)),
        GridColumn("people" if _people(series) else "judge", "number"),
        GridColumn("change", "number"),
        GridColumn("status", "status"),
        GridColumn("judge", "number"),
        GridColumn("labels", "number"),
    ]
    rows, changed = [], other_items(series)
    for at, one in enumerate(series):
        rate, judged = _by_people(one), _by_judge(one)
        rate = rate if is_mixed else rate or judged
        status = one.status if one.move else "baseline" if one.steps else "no score"
        cells: list[str | Figure] = [
            one.period,
            cell(rate, rate.unit) if rate else Figure("", "only judged" if judged else ""),
            _change(one, is_mixed),
            status,
            number(judged.estimate, judged.unit) if judged else "",
            f"{one.labels:,}",
        ]
        notes = "; ".join(_notes(one, found.get(at), at in changed))
        shown = len(columns) if is_mixed else 4
        rows.append(GridRow(cells[:shown], _TONES.get(status, "quiet"), [notes] if notes else []))
    return Grid(columns[:shown], rows)


def _change(one: PeriodEstimate, is_mixed: bool) -> Figure | str:
    if one.change is None:
        return ""
    unit, star = change_unit(compared(one)), "*" * (is_mixed and one.compared_by == "judge")
    return Figure(star + bare_number(one.change.estimate, unit), interval(one.change.ci, unit))


def _notes(one: PeriodEstimate, moved: Moved | None, on_shared: bool) -> Iterator[str]:
    if one.open:
        yield "still open"
    if one.new_judge:
        yield "a new judge"
    if moved and moved.kind == "judged" and one.compared_by == "labels":
        yield f"the judge's figure moved by {about(moved.change, moved.rate)}"
    elif moved and moved.kind == "product" and one.as_judged and not moved.began:
        yield from [f"the judge {judges_part(moved)}"] * (one.judge_moved or is_missed(moved))
    elif one.judge_moved:
        by = about(leniency(one), one.steps[0])
        yield f"the judge is {by} {leaning(one)} than before"
    if one.labels and not _by_people(one):
        why = {"doubted": "are in doubt", "other_labels": "are too few"}
        yield f"its labels {why.get(one.basis, 'cannot correct it')}"
    if on_shared:
        yield "the items changed; the change is on those that stayed"


def _brief(table: Grid, names: Sequence[str], moved: set[int], result: Trend) -> Grid:
    """The latest periods, and all that moved."""
    each = _MOST_ON_SCREEN // max(len(result.now()), 1)
    first = len(names) - min(max(each, _FEWEST_LATEST), _MOST_UNFOLDED)
    left_out = {*range(first)} - moved
    rows = []
    for at, (name, row) in enumerate(zip(names, table.rows, strict=True)):
        if at not in left_out:
            rows.append(replace(row, cells=[name, *row.cells[1:]]))
        elif at - 1 not in left_out:
            notes = [left_off(len(left_out))] if at == min(left_out) else []
            rows.append(GridRow(["...", *[""] * (len(row.cells) - 1)], notes=notes))
    return replace(table, rows=rows)


def _key(result: Trend) -> str:
    compared_ones = [one for one in result.periods if one.move]
    sizes = {a_drop(one, result) for one in compared_ones}
    if len(sizes) != 1:
        sizes = {f"a drop of {exact_percent(result.tolerance)} of the scale"}
    by_judge = all(one.compared_by == "judge" for one in compared_ones)
    meanings = {
        "drop": "shown to be worse",
        "rise": "shown to be better",
        "clear": f"{sizes.pop()} is ruled out" + by_judge * " in the judge's own figure",
        "inconclusive": "a drop is neither shown nor ruled out",
    }
    shown = {one.status for one in compared_ones}
    said = [f"{status} = {meaning}" for status, meaning in meanings.items() if status in shown]
    if any(
        _people(x) and _judged(x) and any(y.compared_by == "judge" for y in x)
        for x in result.series()
    ):
        said.append("* = a change in the judge's figure")
    return f"Key: {'; '.join(said or ['baseline = nothing earlier to compare with'])}."


def _terms(result: Trend) -> Iterator[str]:
    period = noun(result)
    yield f"Each {period} is compared with the earlier ones since the last drop or rise."
    paired = [one.paired for one in result.periods if one.move]
    if any(paired):
        which = "" if all(paired) else " that share items"
        yield f"{period.capitalize()}s{which} are compared on the same items."
    yield (
        "To keep the chance of a false alarm in the whole history to "
        f"{exact_percent(round(1 - result.confidence, 9))}, a change counts "
        "only when its interval is well clear of 0."
    )


def _methods(result: Trend) -> Iterator[Item]:
    period = noun(result)
    if any(one.basis == "labels" for one in result.periods):
        yield Item(
            "By human labels",
            f"Each answer's label is predicted from the judge's grade, and a {period}'s own labels "
            "show how far off that prediction is. Earlier labels only help to predict.",
        )
        yield Item(
            "Product or judge",
            "People's figure, the judge's and the gap between them are each followed. The status "
            "is that of people's figure, and the judge has moved where the gap has.",
        )
    yield Item(
        "Changes",
        f"Each {period} is held against the mean of those before it, back to the last drop or "
        f"rise. All {period}s, criteria and systems share one chance of a false alarm, however "
        f"often they are looked at. No status depends on a later {period}.",
    )
