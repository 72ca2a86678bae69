"""A table that is too wide, as several that each repeat the names of its rows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from judgebias.report.document import Figure, Grid

LONGEST_TITLE = 12
"""The title of a column of figures may be folded to so many characters."""

# In characters, where a page is narrowest before its tables turn into lists.
_PAGE, _GAP, _NAME, _TITLE = 96, 2, 14, 10


def name_column(grid: Grid) -> int:
    """The first, unless that only numbers the rows."""
    return next((at for at, one in enumerate(grid.columns[:2]) if one.kind == "text"), 0)


def in_parts(grid: Grid, widths: Sequence[int], room: int) -> Iterator[Grid]:
    """`widths` are the least that each column takes, with the gap beside it; 0 leaves it out."""
    names = list(range(name_column(grid) + 1))
    groups: list[list[int]] = []
    for at, column in list(enumerate(grid.columns))[len(names) :]:
        if not widths[at]:
            continue
        # An interval, a bar or a status means nothing without the figure before it.
        follows = column.kind == "bar" or not column.title or column.title.endswith(" interval")
        if follows and groups:
            groups[-1].append(at)
        else:
            groups.append([at])
    parts = [list(names)]
    for group in groups:
        if parts[-1] != names and sum(widths[at] for at in parts[-1] + group) > room:
            parts.append(list(names))
        parts[-1] += group
    for part in parts:
        is_first = part is parts[0]
        rows = [
            replace(row, cells=[row.cells[at] for at in part], notes=row.notes if is_first else ())
            for row in grid.rows
        ]
        yield Grid([grid.columns[at] for at in part], rows, grid.bar_key if is_first else "")


def parts_on_page(grid: Grid) -> Iterator[Grid]:
    """Names and titles fold there, and an interval stands under its figure."""
    widths = []
    for at, column in enumerate(grid.columns):
        cells = [row.cells[at] for row in grid.rows]
        texts = [one for cell in cells for one in (cell if isinstance(cell, Figure) else [cell])]
        longest = max((len(one) for one in texts if isinstance(one, str)), default=0)
        longest = min(longest, _NAME) if column.kind == "text" else longest
        title = _TITLE if len(column.title) > LONGEST_TITLE else len(column.title)
        widths.append(max(longest, title) + _GAP if longest else 0)
    return in_parts(grid, widths, _PAGE)
