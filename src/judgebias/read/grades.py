"""Scores as the values that every command takes: higher is better, and a pass is 1.

This is the one place where a metric's direction and its pass mark are applied, to the judges'
scores and to people's alike.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from judgebias.model.errors import InputError
from judgebias.model.notices import Notice
from judgebias.model.reading import ReadSettings
from judgebias.model.results import Scale
from judgebias.model.text import Option, fill
from judgebias.read import spellings
from judgebias.read.doubts import with_warnings
from judgebias.read.meanings import (
    ScoresSeen,
    code_caveats,
    direction_doubts,
    direction_of,
    is_lower_better,
    ones_doubts,
)
from judgebias.read.names import FAULT
from judgebias.read.quoting import quoted
from judgebias.table.columns import Floats, is_constant
from judgebias.table.verdict_table import Reading, Table


def check_grading(tables: Sequence[Table], options: ReadSettings) -> None:
    if any(table.pointwise for table in tables):
        return
    for option in options.given():
        if option.keyword in ("pass_at", "direction", "lower_is_better", "higher_is_better"):
            template = "{} is for scores, but {} holds verdicts on pairs. Leave it out."
            raise InputError(fill(template, option, tables[0].reading.sources[0]))


def graded(
    table: Table, labels: Sequence[Table], options: ReadSettings
) -> tuple[Table, Sequence[Table]]:
    """A table and the parts of its reference, on one scale."""
    if not table.pointwise:
        return table, labels
    reading, people = table.reading, table.is_reference
    scores = table.call.value[~people] if people.any() else table.call.value
    name, way = reading.score_name, direction_of(options, reading.score_name)
    lower = way == "lower" if way else options.lower_is_better or bool(reading.lower_is_better)
    if is_lower_better(options, name) and "score" in reading.worded:
        template = "The grades in {} are words that say which is better. Leave out {}."
        given = Option("direction", {name: way}) if way else Option("lower_is_better", True)
        raise InputError(fill(template, reading.sources[0], given))
    lower &= "score" not in reading.worded
    human = [table.human, *table.raters.values(), *(p.call.value for p in labels if p.pointwise)]
    human += [table.call.value[people]] if people.any() else []
    worths = map(spellings.worth, options.score_values.values())
    confirmed = tuple(sorted({one for one in worths if one is not None and not np.isnan(one)}))
    two = reading.two_valued | {"human" for p in labels if p.reading.two_valued | p.reading.worded}
    judges = _span([scores], confirmed, has_two="score" in two)
    humans = _span(human, confirmed, has_two="human" in two)
    mark = options.pass_at
    # Beside people's scale, the judge's 0 and 1 must turn as that scale does.
    is_binary = judges.is_binary and not (lower and humans.high > 1)
    unknown = tuple(direction_doubts(table, options))
    named_like_a_fault = bool(unknown and FAULT.search(name))
    scale = Scale(
        lower_is_better=lower,
        pass_at=mark,
        pass_fail=is_binary or mark is not None,
        negated=lower and mark is None and not is_binary,
        confirmed=confirmed,
    )
    of_judges, of_humans = _Grader(scale, judges, humans), _Grader(scale, humans, judges)
    reading = replace(reading, scale=scale)
    # A mean of raters would blur a code that one of them wrote.
    written = human[1:] if table.raters and "human" not in reading.columns else human
    caveats = [
        *code_caveats(reading, "people's labels", written, ScoresSeen.of(written), judges),
        *code_caveats(reading, "the judge's scores", [scores], judges, None),
    ]
    unknown += (*ones_doubts(reading, judges, humans, two), *_mark_doubts(of_judges, name))
    notes = (*reading.notes, *_notes(reading, of_judges, of_humans, named_like_a_fault))
    reading = replace(reading, notes=notes, doubts=(*reading.doubts, *unknown))
    table = replace(table, reading=with_warnings(reading, caveats))
    if not lower and mark is None:
        return table, [replace(p, reading=replace(p.reading, scale=scale)) for p in labels]

    def regraded(rows: Table, worded: bool) -> Table:
        given, own = rows.call.value, "human" in rows.reading.worded
        value = np.where(rows.is_reference, of_humans(given, worded), of_judges(given))
        return replace(
            rows,
            call=replace(rows.call, value=value),
            ungraded=given,
            human=of_humans(rows.human, own),
            raters={name: of_humans(values, own) for name, values in rows.raters.items()},
            reading=replace(rows.reading, scale=scale),
        )

    return regraded(table, "human" in reading.worded), [
        regraded(part, bool(part.reading.worded)) if part.pointwise else part for part in labels
    ]


def _span(columns: list[Floats], confirmed: tuple[float, ...], *, has_two: bool) -> ScoresSeen:
    """Where every grade is 1, the grades that the user has named show how far the scale goes."""
    span = ScoresSeen.of(columns)
    if span.is_all_ones and not has_two and 1 in confirmed and max(confirmed) > 1:
        return ScoresSeen(1, max(confirmed), is_binary=False)
    return span


@dataclass(frozen=True)
class _Grader:
    scale: Scale
    own: ScoresSeen
    other: ScoresSeen

    @property
    def is_cut(self) -> bool:
        """The mark is not for grades within 0 and 1 if only the other side's scale holds it."""
        mark, own = self.scale.pass_at, self.own
        if mark is None:
            return False
        is_others = self.other.high > 1 and (mark > 1 or own.is_binary)
        return not (own.low >= 0 and own.high <= 1 and is_others)

    def __call__(self, values: Floats, worded: bool = False) -> Floats:
        """`worded` values say pass or fail whatever the metric's direction."""
        scale = self.scale
        if is_constant(values) and np.isnan(values[0]):
            return values
        if worded:
            return values - 1 if scale.negated else values
        if self.is_cut and scale.pass_at is not None:
            passes = values <= scale.pass_at if scale.lower_is_better else values >= scale.pass_at
            return np.where(np.isnan(values), np.nan, passes)
        if scale.negated:
            return 0 - values
        return 1 - values if scale.lower_is_better else values


def _mark_doubts(judges: _Grader, name: str) -> Iterator[Notice]:
    """A mark such as 0.5 passes every score of 1 to 5."""
    mark, own = judges.scale.pass_at, judges.own
    if mark is not None and 0 < mark < 1 <= own.low and own.high > 1:
        template = "Scores of {} run from {:g} to {:g}, so {} cuts none. Give a mark on that scale."
        message = fill(template, quoted(name), own.low, own.high, Option("pass_at", mark))
        yield Notice("scale", message)


def _notes(reading: Reading, judges: _Grader, humans: _Grader, like_a_fault: bool) -> Iterator[str]:
    scale = judges.scale
    of = f" for {quoted(reading.metric)}" if reading.metric else ""
    if scale.lower_is_better:
        passing = ", so 0 counts as a pass" if scale.pass_fail and scale.pass_at is None else ""
        is_overruled = reading.lower_is_better is False
        against = ", although the source records the opposite" if is_overruled else ""
        yield f"Lower is better{of}{against}{passing}."
    elif like_a_fault:
        name = reading.score_name
        own, every = Option("direction", {name: "lower"}), Option("lower_is_better", True)
        template = "A higher {} was taken to be better. If it is worse, add {}."
        yield fill(template, quoted(name), own if reading.metric else every)
    elif reading.lower_is_better and "score" not in reading.worded:
        yield f"Higher is better{of}, although the source records the opposite."
    if (mark := scale.pass_at) is None:
        return
    yield f"A score of {mark:g} or {'less' if scale.lower_is_better else 'more'} counts as a pass."
    for whose, grader in (("The judge's scores", judges), ("People's labels", humans)):
        low, high = grader.own.low, grader.own.high
        if not grader.is_cut:
            passing = "0" if scale.lower_is_better else "1"
            yield f"{whose} lie within 0 and 1, and were not cut: {passing} is a pass."
        elif mark < low or mark > high:
            yield f"{whose} run from {low:g} to {high:g}, so all fall on one side of that mark."
