"""What is kept of each row's period: a name, its file's name, or a time."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from judgebias.model.periods import MOST_PERIODS
from judgebias.read import limits
from judgebias.read.layout.roles import find
from judgebias.read.layout.rows import Rows
from judgebias.read.open import cells
from judgebias.read.open.scan import Column
from judgebias.read.reduce.extract import Extract
from judgebias.read.reduce.times import PLAIN, read_times, want_times
from judgebias.table.columns import Labels
from judgebias.table.verdict_table import Table

_NOT_A_TIME = "which cannot be read as a time. Write it like 2026-03-02 or 2026-03-02T16:05:00Z"


def want_periods(extract: Extract, rows: Rows) -> None:
    scan, over = rows.scan, rows.options.over
    assert over is not None
    scan.space.use_utc()
    if clock := _clock(rows):
        want_times(extract, clock, over.zone)
    if rows.by and clock is not rows.by:
        extract.want("slice", cells.text(rows.by))
    elif scan.member and over.files:
        extract.want("member", scan.member)


def with_periods(table: Table, extract: Extract, rows: Rows) -> Table:
    over, reading = rows.options.over, table.reading
    assert over is not None
    if clock := _clock(rows):
        times, notes = read_times(extract, over.zone)
        extract.refuse(np.isinf(times[PLAIN]), clock, _NOT_A_TIME)
        if clock is rows.by and not rows.options.labels_for:
            reading = replace(reading, notes=(*reading.notes, *notes))
        table = replace(table, times=times, reading=reading)
    return replace(table, slice=_names(extract, rows, reading.sources if over.files else ("",)))


def _names(extract: Extract, rows: Rows, files: tuple[str, ...]) -> Labels:
    if "member" in extract:
        names = Labels.of(files)
        return Labels(names.codes[extract.array("member")], names.names)
    if "slice" not in extract:
        return Labels.all(files[0], extract.size)
    # Names that are spelled a little differently are one period.
    if extract.has_more("slice", 2 * MOST_PERIODS) and not rows.options.labels_for:
        raise limits.too_many_periods(rows.options.by or "")
    return extract.labels("slice")


def _clock(rows: Rows) -> Column | None:
    name = rows.options.over and rows.options.over.time
    if not name:
        return None
    return rows.by if name == rows.options.by else find(rows.scan, name)
