"""Where a timeline's lines and labels lie, in percent of its width and height."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from judgebias.report.document import Axis, Mark, Timeline

LONGEST_PERIOD = 30
_LETTER, _LONGEST_LINE, _SPACE = 7, 14, 12  # In pixels, letters and pixels.


def named_periods(chart: Timeline, pixels: int) -> range:
    """As many as have room for their names, at even steps back from the latest."""
    letters = min(max(map(len, chart.periods)), _LONGEST_LINE)
    last = len(chart.periods) - 1
    step = math.ceil(len(chart.periods) * (_LETTER * letters + _SPACE) / pixels)
    return range(last % step, last + 1, step)


def path(marks: Sequence[Mark | None], axis: Axis, kind: str) -> str:
    """For SVG: the "line" that joins neighbours, their "dots", or their "ranges"."""
    return "".join(_strokes(marks, axis, kind))


def _strokes(marks: Sequence[Mark | None], axis: Axis, kind: str) -> Iterator[str]:
    def down(value: float) -> str:
        return f"{100 - axis.percent(value):.1f}"

    for at, mark in enumerate(marks):
        across = f"{100 * (at + 0.5) / len(marks):.2f}"
        if mark and kind == "line":
            yield f"{'L' if at and marks[at - 1] else 'M'}{across} {down(mark.at)}"
        elif mark and kind == "dots":
            yield f"M{across} {down(mark.at)}h0"
        elif mark and mark.ci:
            yield f"M{across} {down(mark.ci[0])}V{down(mark.ci[1])}"
