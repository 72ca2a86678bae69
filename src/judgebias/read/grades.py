"""Scores as the values that every analysis takes: higher is better, and a pass is 1.

This is the one place where a metric's direction and its pass mark are applied, to the judges'
scores and to people's alike.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from judgebias.model.columns import Floats, is_constant
from judgebias.model.errors import InputError
from judgebias.model.options import Options
from judgebias.model.results import Scale
from judgebias.model.table import Table
from judgebias.model.text import Option, fill
from judgebias.read.names import FAULT
from judgebias.read.quoting import quoted


def check_grading(tables: Sequence[Table], options: Options) -> None:
    for option in () if any(table.pointwise for table in tables) else options.given():
        if option.keyword in ("pass_at", "lower_is_better", "higher_is_better"):
            said = "{} is for scores, but {} holds verdicts on pairs. Leave it out."
            raise InputError(fill(said, option, tables[0].reading.sources[0]))


def graded(
    table: Table, labels: Sequence[Table], options: Options
) -> tuple[Table, Sequence[Table]]:
    """A table and the parts of its reference, on one scale."""
    if not table.pointwise:
        return table, labels
    reading, people = table.reading, table.is_reference
    scores = table.call.value[~people] if people.any() else table.call.value
    lower = options.lower_is_better or bool(reading.lower_is_better)
    if options.lower_is_better and "score" in reading.worded:
        said = "The grades in {} are words that say which is better. Leave out {}."
        raise InputError(fill(said, reading.sources[0], Option("lower_is_better", True)))
    lower &= "score" not in reading.worded
    human = [table.human, *table.raters.values(), *(p.call.value for p in labels if p.pointwise)]
    human += [table.call.value[people]] if people.any() else []
    judges, humans = _Span.of([scores]), _Span.of(human)
    mark = options.pass_at
    # Beside people's scale, the judge's 0 and 1 must turn as that scale does.
    is_binary = judges.is_binary and not (lower and humans.high > 1)
    name = reading.metric or reading.columns.get("score", "score")
    told = lower or options.higher_is_better or reading.lower_is_better is not None
    scale = Scale(
        lower_is_better=lower,
        pass_at=mark,
        pass_fail=is_binary or mark is not None,
        negated=lower and mark is None and not is_binary,
        doubted="" if told or "score" in reading.worded or not FAULT.search(name) else name,
    )
    of_judges, of_humans = _Grader(scale, judges, humans), _Grader(scale, humans, judges)
    table = replace(table, reading=replace(reading, scale=scale))
    notes = (*reading.notes, *_notes(table, of_judges, of_humans))
    table = replace(table, reading=replace(table.reading, notes=notes))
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


@dataclass(frozen=True)
class _Span:
    """The scores of the judges, or of people; `low` and `high` are NaN if there are none."""

    low: float
    high: float
    is_binary: bool

    @classmethod
    def of(cls, columns: list[Floats]) -> _Span:
        columns = [column[:1] if is_constant(column) else column for column in columns]
        low = float(np.fmin.reduce([np.fmin.reduce(c, initial=np.nan) for c in columns]))
        high = float(np.fmax.reduce([np.fmax.reduce(c, initial=np.nan) for c in columns]))
        within = low >= 0 and high <= 1
        return cls(low, high, within and not any(((c > 0) & (c < 1)).any() for c in columns))


@dataclass(frozen=True)
class _Grader:
    scale: Scale
    own: _Span
    other: _Span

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


def _notes(table: Table, judges: _Grader, humans: _Grader) -> Iterator[str]:
    reading, scale = table.reading, judges.scale
    of = f" for {quoted(reading.metric)}" if reading.metric else ""
    if scale.lower_is_better:
        passing = ", so 0 counts as a pass" if scale.pass_fail and scale.pass_at is None else ""
        against = ", although the source records the opposite" * (reading.lower_is_better is False)
        yield f"Lower is better{of}{against}{passing}."
    elif name := scale.doubted:
        said = "A higher {} was taken to be better. If it is worse, add {}{}."
        alone = fill(" with {}", Option("metric", name)) if reading.metric else ""
        yield fill(said, quoted(name), Option("lower_is_better", True), alone)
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
