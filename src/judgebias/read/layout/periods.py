"""The column that says which period a row is in, which must not be taken for anything else."""

from __future__ import annotations

from dataclasses import replace

from judgebias.model.reading import ReadSettings
from judgebias.read.layout.roles import assign, find
from judgebias.read.open import cells
from judgebias.read.open.scan import Scan

_MAY_NAME_PERIODS = ("system", "judge", "metric", "turn")


def with_periods(scan: Scan, options: ReadSettings) -> ReadSettings:
    """It also becomes the scan's part, so that no one asks why an item comes again."""
    column = find(scan, options.by) if options.over and options.by else None
    if column is None or options.over is None:
        return options
    over = options.over
    if over.time == options.by:
        # A whole time would tell all rows apart, and hide a column of metrics or systems.
        day = rf"regexp_extract({cells.text(column)}, '^\d+[-/.]\d+[-/.]\d+')"
        part, over = scan.derive("", day), replace(over, time=column.name)
    else:
        part = replace(column, name="")
    if not options.part_per:
        scan.part = part
    roles = {role for role, name in assign(scan, options).items() if name == column.name}
    misnamed = options.misnamed | ({column.name} if roles.isdisjoint(_MAY_NAME_PERIODS) else set())
    told = {**options.column, **dict.fromkeys(roles & {"system"}, column.name)}
    return replace(options, by=column.name, over=over, misnamed=misnamed, column=told)
