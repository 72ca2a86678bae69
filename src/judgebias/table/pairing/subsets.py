"""Parts of a table: the judges apart from the people, two systems, slices."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from judgebias.model.notices import Notice
from judgebias.model.results import OTHER_JUDGES, OTHER_SYSTEMS
from judgebias.table.columns import Bools, Ints, Labels, constant
from judgebias.table.pairing.keys import mix, name_keys
from judgebias.table.pairing.notices import only_people, too_many_slices
from judgebias.table.verdict_table import TUNED, Side, Table

MOST_SLICES = 100


def judges_and_people(
    table: Table, reference: Table | None
) -> tuple[Table, list[Table], list[Notice]]:
    """The judges' rows, the tables of reference labels, and notices."""
    given = [] if reference is None else [reference]
    if not table.is_reference.any():
        return table, given, []
    if not table.is_reference.all():
        return table.take(~table.is_reference), [table.take(table.is_reference), *given], []
    people = replace(
        table,
        # Two raters' votes on one pair are two judgments, not the two orders of one.
        turn=mix(table.turn, name_keys(table.judge)),
        judge=Labels.all("human", len(table)),
        is_reference=constant(False, len(table), np.bool_),
    )
    return people, given, [only_people()]


def by_judge(table: Table) -> Iterator[tuple[str, Ints | None]]:
    """Each judge's name and rows; None stands for all rows."""
    counts = table.judge.counts()
    for judge in counts:
        yield judge, None if len(counts) == 1 else np.flatnonzero(table.judge.equals(judge))


def between(table: Table, systems: Sequence[str]) -> Table:
    """The rows on two systems alone. The other rows' calls are counted as excluded."""
    if not table.reading.named_systems:
        return table
    one, other = systems
    a = table.a.system
    if table.b is None:
        kept = a.equals(one) | a.equals(other)
    else:
        b = table.b.system
        kept = (a.equals(one) & b.equals(other)) | (a.equals(other) & b.equals(one))
    return keeping(table, kept, OTHER_SYSTEMS)


def of_judges(table: Table, *judges: str) -> Table:
    """Their rows and people's. The other judges' calls are counted as excluded."""
    kept = np.logical_or.reduce([table.is_reference, *map(table.judge.equals, judges)])
    return keeping(table, kept, OTHER_JUDGES)


def keeping(table: Table, kept: Bools, reason: str) -> Table:
    """Some rows. The judges' calls in the others are counted as excluded for the reason."""
    if kept.all():
        return table
    dropped = ~kept & ~table.is_reference if not table.is_reference.all() else ~kept
    calls = sum(int((call.made() & dropped).sum()) for call in (table.call, table.swapped))
    excluded = Counter(table.reading.excluded) + Counter({reason: calls})
    return replace(table.take(kept), reading=replace(table.reading, excluded=dict(excluded)))


def marked_as_tuned(table: Table, rows: Bools) -> Table:
    """These rows, besides any that are."""
    marks = (rows | (table.a.extras.get(TUNED, 0) == 1)).astype(np.float32)

    def marked(side: Side) -> Side:
        return replace(side, extras={**side.extras, TUNED: marks})

    return replace(table, a=marked(table.a), b=table.b and marked(table.b))


def judges_in(table: Table) -> list[str]:
    return [*table.judge.take(np.flatnonzero(~table.is_reference)).counts()]


def for_every_judge(table: Table) -> Table:
    """Judges stay comparable only on the same labels, so one judge's marks hold for all."""
    marks = table.a.extras.get(TUNED)
    if marks is None:
        return table
    is_open = np.isnan(marks) | (len(judges_in(table)) > 1)
    return marked_as_tuned(table, is_open & np.isin(table.item, table.item[marks == 1]))


def slices(table: Table) -> Iterator[tuple[str, Table]]:
    """Each slice's rows, with all of the reference's, which need not name the slice."""
    people = table.is_reference & ~table.is_reference.all()
    judged = table.slice.take(np.flatnonzero(~people))
    names = judged.counts()
    if len(names) > MOST_SLICES:
        raise too_many_slices(MOST_SLICES)
    for name in names:
        yield name or "(empty)", table.take(table.slice.equals(name) | people)
