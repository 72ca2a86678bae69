"""A chart as a matplotlib figure. It uses no pyplot, so it needs no display and keeps no state."""

from __future__ import annotations

import math
from collections.abc import Sequence
from textwrap import fill
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from judgebias.report.document import Chart, ChartLine, Mark, Panel, Timeline, Tone
from judgebias.report.html.templating import shortened
from judgebias.report.html.timeline import LONGEST_PERIOD, named_periods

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
_MAIN: dict[str, Any] = {"marker": "o", "color": _COLOURS["plain"]}
_FAINT: dict[str, Any] = {"marker": ".", "color": _COLOURS["quiet"], "linestyle": "--", "lw": 0.9}
_OPEN: dict[str, Any] = {"marker": "o", "markerfacecolor": "white", "linestyle": ""}
_ON_TOP: dict[str, Any] = {"clip_on": False, "in_layout": False, "zorder": 3}
_RULE: dict[str, Any] = {"color": _INK, "linewidth": 0.8}
_SHADED: dict[str, Any] = {"facecolor": "#faf9f6", "edgecolor": _GRID, "hatch": "////", "lw": 0}


def figure(chart: Chart | Timeline) -> Figure:
    return _timeline(chart) if isinstance(chart, Timeline) else _chart(chart)


def _chart(chart: Chart) -> Figure:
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


def _timeline(chart: Timeline) -> Figure:
    size, flagged = len(chart.periods), [event for event in chart.events if event.text]
    heights = [2.6, 1.4][: len(chart.panels)]
    drawn = Figure(figsize=(9, 1.2 + sum(heights) + 0.2 * len(flagged)), layout="constrained")
    title = shortened(chart.title, 70) + (f" ({chart.aside})" if chart.aside else "")
    drawn.suptitle(title, **_TEXT | {"fontsize": 11}, weight="bold")
    every = drawn.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    for axes, panel in zip(every, chart.panels, strict=True):
        _panel(axes, panel, chart)
    for at in chart.shaded:
        every[0].axvspan(at - 0.5, at + 0.5, zorder=0, **_SHADED)
    named = named_periods(chart, 680)
    names = [
        fill(shortened(chart.periods[at], LONGEST_PERIOD), 14) + "\nopen" * (at in chart.open)
        for at in named
    ]
    every[-1].set_xticks(named, names, **_TEXT)
    every[-1].set_xlim(-0.5, size - 0.5)
    flagged.sort(key=lambda event: -abs(event.at - size / 2))
    for event in chart.events:
        colour, is_left = _COLOURS[event.tone], event.at < size / 2
        if event.text:
            every[0].axvline(event.at, color=colour, linewidth=0.7, alpha=0.6)
        pole = {"arrowstyle": "-", "color": colour, "lw": 0.7, "relpos": (0 if is_left else 1, 0)}
        every[0].annotate(
            " ".join([event.sign, shortened(event.text, 64)][:: 1 if is_left else -1]).strip(),
            (event.at, 1),
            (0, 13 * (len(flagged) - flagged.index(event)) if event.text else 2),
            xycoords=every[0].get_xaxis_transform(),
            textcoords="offset points",
            ha="center" if not event.text else "left" if is_left else "right",
            arrowprops=pole | {"alpha": 0.6, "shrinkB": 0} if event.text else None,
            **_TEXT | {"color": colour},
        )
    keys = {
        "main": Line2D([], [], **_MAIN),
        "faint": Line2D([], [], **_FAINT),
        "open": Line2D([], [], **_MAIN | _OPEN),
        "rule": Line2D([], [], **_RULE),
        "shaded": Patch(**_SHADED),
    }
    handles, labels = zip(*((keys[shape], text) for shape, text in chart.legend), strict=True)
    drawn.legend(handles, labels, loc="outside lower center", ncols=3, frameon=False, fontsize=9)
    return drawn


def _panel(axes: Axes, panel: Panel, chart: Timeline) -> None:
    def values(marks: Sequence[Mark | None]) -> list[float]:
        return [mark.at if mark else math.nan for mark in marks]

    dot = min(max(250 / len(chart.periods), 1.5), 6)
    for marks, style in ((panel.faint, _FAINT), (panel.main, _MAIN | {"lw": max(dot / 4, 0.7)})):
        if marks:
            axes.plot(values(marks), markersize=dot, **style | _ON_TOP)
            still_open = values([marks[at] for at in chart.open])
            axes.plot(chart.open, still_open, markersize=6, **style | _OPEN | _ON_TOP)
    for at, mark in enumerate(panel.main):
        if mark and mark.ci:
            axes.vlines(at, *mark.ci, color=_MAIN["color"], alpha=0.24, linewidth=dot)
    if panel.rule is not None:
        axes.axhline(panel.rule, **_RULE)
    axes.set_yticks(*zip(*panel.axis.ticks, strict=True), **_TEXT)
    axes.set_ylim(panel.axis.low, panel.axis.high)
    axes.set_ylabel(fill(panel.title, 20), **_TEXT)
    axes.tick_params(length=0, pad=6)
    axes.grid(axis="y", color=_GRID)
    axes.set_axisbelow(True)
    axes.spines[:].set_visible(False)
