"""A table of scores, cut into periods."""

from __future__ import annotations

from dataclasses import dataclass

from judgebias.model.notices import Notice
from judgebias.model.periods import Period
from judgebias.table.verdict_table import Table


@dataclass(frozen=True)
class PeriodRows:
    period: Period
    table: Table
    """One metric's rows of this period, on the scale of the whole source."""
    reference: Table | None
    """The labels on these rows."""
    notices: tuple[Notice, ...] = ()
    """What was found about this period's labels alone."""
