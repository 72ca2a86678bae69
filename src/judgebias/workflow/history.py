"""A source and its reference, read period by period."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from judgebias.model.periods import Period, Span
from judgebias.model.reading import ReadingOptions
from judgebias.table.history import PeriodRows
from judgebias.workflow.loading import Loaded, load_for


@dataclass(frozen=True)
class History:
    loaded: Loaded
    """Its warnings and doubts are those of the whole source."""
    metrics: list[list[PeriodRows]]
    """For each metric that is scored, the periods that have rows of it, oldest first."""
    periods: tuple[Period, ...]
    """Those of all metrics, oldest first."""
    time_zone: str | None = None
    """The one that cut the days, if any were cut."""


def load_history(
    options: ReadingOptions, source: object, over: str, every: Span | None, time_zone: str | None
) -> History:
    loaded = load_for(options, source, by=over, corrects=True, weighs=True)
    names = sorted({name for one in loaded.tables for name in one.slice.names}, key=_natural)
    periods = tuple(Period(name, f"in {name}") for name in names)
    metrics = [
        [
            PeriodRows(period, table.take(rows), None)
            for period in periods
            if len(rows := np.flatnonzero(table.slice.equals(period.name)))
        ]
        for table in loaded.tables
        if table.pointwise
    ]
    return History(loaded, metrics, periods)


def _natural(name: str) -> tuple[int, str]:
    return len(name), name
