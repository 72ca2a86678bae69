"""The layout of `rank`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from judgebias.commands.rank.result import RankedSystem, Ranking
from judgebias.commands.rank.words import style_effect
from judgebias.model.numbers import interval, known, number
from judgebias.model.phrases import count
from judgebias.model.results import Estimate
from judgebias.model.text import joined
from judgebias.report.chart import axis_for, bars_caption, marked
from judgebias.report.document import (
    Chart,
    ChartLine,
    Figure,
    Grid,
    GridColumn,
    GridRow,
    Item,
    Layout,
    Paragraph,
    Section,
)
from judgebias.report.wording import CONTROLS, cell

_LEADERS = 20
_MOVERS = 5


def rank_layout(result: Ranking) -> Layout:
    title = f"Win rate against {result.baseline or 'the field'}"
    if len(result.systems) > _LEADERS:
        title += f": the first {_LEADERS} of {len(result.systems):,}"
    method = (
        f"A Bradley-Terry fit, read {CONTROLS[result.control]}. A tie is half a win. Systems that "
        "no chain of games connects are in groups that cannot be compared."
    )
    movers = Section(
        f"Who gained from {result.control}, and who lost",
        list(_movers(result)),
        explanation=f"A system that falls once {result.control} is evened out owed part of its "
        f"raw rate to {result.control}, or to real quality that comes with it.",
    )
    leaders = result.systems[:_LEADERS]
    return Layout(
        command="rank",
        kind="Ranking",
        subject=count(len(result.systems), "system"),
        lead=[_chart("ranking", title, leaders, result)] if leaders else [],
        sections=[movers, *_standings(result)],
        methods=[Item("Ranking", method)],
    )


def _chart(name: str, title: str, systems: Sequence[RankedSystem], result: Ranking) -> Chart:
    controlled = result.control != "none"
    grouped = len({system.group for system in result.systems}) > 1
    lines: list[ChartLine] = []
    for index, system in enumerate(systems):
        if grouped and (index == 0 or system.group != systems[index - 1].group):
            lines.append(ChartLine(label=f"Group {system.group}", role="heading"))
        raw = Estimate(estimate=system.raw_win_rate, ci=system.raw_ci) if controlled else None
        lines.append(
            ChartLine(
                label=f"{system.rank}. {system.system}",
                aside=_was(system) if controlled else system.note,
                marks=marked(Estimate(estimate=system.win_rate, ci=system.ci))
                + marked(raw, "ring"),
                value=number(system.win_rate),
                spread=interval(system.ci),
            )
        )
    return Chart(
        name=name,
        title=title,
        lines=lines,
        axis=axis_for(lines, "share", 0.45, 0.55),
        rule=(0.5, "even"),
        legend=[("dot", CONTROLS[result.control]), ("ring", "raw")] if controlled else [],
        in_depth=True,
        caption=bars_caption(result.confidence),
    )


def _was(system: RankedSystem) -> str:
    if any(caveat.code == "baseline" for caveat in system.caveats):
        return system.note
    raw = f"{number(-_gain(system), 'points')} from raw" if known(system.raw_win_rate) else ""
    moved = f"was no. {system.raw_rank}" if system.raw_rank != system.rank else ""
    note = "see its note" if system.note else ""
    if any(caveat.code in ("always_more", "always_less") for caveat in system.caveats):
        note = "extrapolated"
    return ", ".join(filter(None, [raw, moved, note]))


def _gain(system: RankedSystem) -> float:
    return (system.raw_win_rate or 0) - (system.win_rate or 0)


def _movers(result: Ranking) -> Iterator[Chart]:
    """Only where the first chart could not show everyone."""
    if result.control == "none" or len(result.systems) <= _LEADERS:
        return
    for name, title, sign in (("movers", "Gained most from", 1), ("held", "Held back most by", -1)):
        moved = [system for system in result.systems if sign * _gain(system) > 0]
        ends = sorted(moved, key=lambda system: -abs(_gain(system)))[:_MOVERS]
        if ends:
            ends.sort(key=lambda system: system.group)
            yield _chart(name, f"{title} {result.control}", ends, result)


def _standings(result: Ranking) -> Iterator[Section]:
    groups = list(dict.fromkeys(system.group for system in result.systems))
    columns = [
        GridColumn("", "number"),
        GridColumn(""),
        GridColumn("wins", "number"),
        GridColumn("rank range", "number"),
        GridColumn("rating", "number"),
        GridColumn("rating range", "number", in_depth=True),
        GridColumn("raw", "number"),
        GridColumn("length", "number", in_depth=True),
        GridColumn("pairs", "number", in_depth=True),
    ]
    for group in groups:
        systems = [system for system in result.systems if system.group == group]
        against = result.baseline if result.baseline in {s.system for s in systems} else "the field"
        key = "Ratings are on the Elo scale: 100 points ahead wins about 64% of the time."
        if result.control != "none":
            key += (
                f" Raw is the rank and win rate as judged, before {result.control} is evened out."
            )
        key = joined([key, style_effect(result)])
        grid = Grid(columns, [_row(system, result) for system in systems])
        yield Section(
            f"Group {group}" if len(groups) > 1 else "Ranking",
            [grid, Paragraph(key, "quiet")] if group == groups[-1] else [grid],
            f"win rate against {against}, {CONTROLS[result.control]}",
            "Where two systems' rank ranges overlap, their order is not settled.",
        )


def _row(system: RankedSystem, result: Ranking) -> GridRow:
    raw = f"#{system.raw_rank} {number(system.raw_win_rate):>5}"
    cells: list[str | Figure] = [
        str(system.rank),
        system.system,
        cell(Estimate(estimate=system.win_rate, ci=system.ci)),
        "-".join(map(str, dict.fromkeys(system.rank_ci))),
        f"{system.rating:z.0f}",
        "{:z.0f} to {:z.0f}".format(*system.rating_ci),
        "" if result.control == "none" else raw,
        f"{system.mean_length:,.0f}" if known(system.mean_length) else "",
        f"{system.n:,}",
    ]
    return GridRow(cells, notes=[system.note] if system.note else [])
