"""A chart as a matplotlib figure. It uses no pyplot, so it needs no display and keeps no state."""

from __future__ import annotations

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from judgebias.report.document import Chart, ChartLine, Tone
from judgebias.report.html.templating import shortened

_MOST_LINES = 150
_INK, _SOFT, _GRID, _BAND = "#1c2024", "#5b6169", "#e9e8e3", "#e9f0f8"
_COLOURS: dict[Tone, str] = {
    "plain": "#17599c",
    "good": "#17599c",
    "bad": "#b5400c",
    "doubtful": "#946200",
    "quiet": "#747a83",
}
_RING: dict[str, Any] = {"marker": "o", "markersize": 5, "color": _SOFT, "markerfacecolor": "white"}
# A user's name is text, even between dollar signs.
_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False, "color": _INK, "fontsize": 9}


def figure(chart: Chart) -> Figure:
    lines = list(chart.lines[:_MOST_LINES])
    if len(chart.lines) > _MOST_LINES:
        lines.append(ChartLine(label=f"and {len(chart.lines) - _MOST_LINES:,} more"))
    drawn = Figure(figsize=(9, 1.5 + 0.4 * len(lines)), layout="constrained")
    drawn.suptitle(shortened(chart.title, 90), **_TEXT | {"fontsize": 11}, weight="bold")
    axes = drawn.add_subplot()
    axes.set(xlim=(chart.axis.low, chart.axis.high), ylim=(len(lines) - 0.5, -0.5), yticks=[])
    axes.set_xticks(*zip(*chart.axis.ticks, strict=True), **_TEXT)
    axes.tick_params(length=0)
    axes.grid(axis="x", color=_GRID)
    axes.set_axisbelow(True)
    axes.spines[:].set_visible(False)
    if chart.rule:
        at, meaning = chart.rule
        axes.axvspan(at - chart.band, at + chart.band, color=_BAND, linewidth=0)
        axes.axvline(at, color=_INK, linewidth=0.8)
        side = "center"
        if chart.second_rule:
            other, label = chart.second_rule
            side, other_side = ("right", "left") if at < other else ("left", "right")
            axes.axvline(other, color=_SOFT, linewidth=0.8, linestyle=":")
            axes.text(other, -0.55, label, ha=other_side, va="bottom", **_TEXT)
        axes.text(at, -0.55, meaning, ha=side, va="bottom", **_TEXT)
    for row, line in enumerate(lines):
        _words(axes, row, line)
        _marks(axes, row, line)
    if chart.legend:
        keys = {
            "dot": Line2D([], [], marker="o", color=_INK),
            "ring": Line2D([], [], linewidth=0.8, **_RING),
            "band": Patch(color=_BAND),
        }
        handles, labels = zip(*((keys[shape], text) for shape, text in chart.legend), strict=True)
        drawn.legend(
            handles, labels, loc="outside lower center", ncols=3, frameon=False, fontsize=9
        )
    return drawn


def _words(axes: Axes, row: int, line: ChartLine) -> None:
    label = shortened(line.label, 40) + (f"\n{shortened(line.aside, 40)}" if line.aside else "")
    if line.role == "part":
        label = f"… {label}"
    value = line.value + (f" ({line.spread})" if line.spread else "") + f"  {line.status}"
    for text, edge, gap, side in ((label, 0, -10, "right"), (value, 1, 10, "left")):
        axes.annotate(
            text,
            (edge, row),
            (gap, 0),
            xycoords=axes.get_yaxis_transform(),
            textcoords="offset points",
            ha=side,
            va="center",
            weight="bold" if line.role in ("key", "heading") else "normal",
            **_TEXT,
        )


def _marks(axes: Axes, row: int, line: ChartLine) -> None:
    colour = _COLOURS[line.tone]
    for mark in line.marks:
        if mark.shape == "bar":
            axes.barh(row, mark.at, height=0.55, color=colour)
            continue
        ring = mark.shape == "ring"
        y = row + (0 if len(line.marks) == 1 else 0.18 if ring else -0.14)
        if mark.ci:
            axes.plot(
                mark.ci,
                (y, y),
                color=_SOFT if ring else colour,
                lw=0.8 if ring else 2,
                solid_capstyle="butt",
            )
            low, high = axes.get_xlim()
            for edge, arrow, runs_off in (
                (low, "<", mark.ci[0] < low),
                (high, ">", mark.ci[1] > high),
            ):
                if runs_off:
                    axes.plot(edge, y, marker=arrow, color=colour, clip_on=False)
        axes.plot(mark.at, y, clip_on=False, **_RING if ring else {"marker": "o", "color": colour})
