"""The layout of `discover`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from judgebias.commands.discover.result import Discovery, PatternFinding, Searched, Sighting
from judgebias.commands.discover.words import title
from judgebias.model.numbers import bare_number, interval
from judgebias.model.phrases import count, listing
from judgebias.model.results import Estimate
from judgebias.model.text import WITHHELD, Text
from judgebias.report.chart import axis_for, bars_caption, marked
from judgebias.report.document import (
    Block,
    Chart,
    ChartLine,
    Exhibit,
    Item,
    Items,
    Judgment,
    Layout,
    Paragraph,
    Passage,
    Section,
)
from judgebias.report.examples import probe_evidence
from judgebias.report.wording import STATUS, STATUS_TONES, judges_listed, size

_LONGEST_LABEL = 27
_OTHERS = {"reference": "people", "other judges": "the other judges", None: ""}
_METHOD = (
    "Each pattern is tested at equal length, formatting and system, clustered by item. One chance "
    "of a false finding covers the whole search, and sizes are corrected for having been picked."
)


def discover_layout(result: Discovery) -> Layout:
    several = len(result.searched) > 1
    advice: dict[str, list[str]] = {}
    for one in result.findings:
        advice.setdefault(one.fix or "", []).append(_number(one))
    fixes = [Item(f"Pattern{'s' * (len(at) > 1)} {listing(at)}", fix) for fix, at in advice.items()]
    searched = [Item(one.judge * several, _searched(one)) for one in result.searched]
    if result.usage and result.usage.new + result.usage.cached:
        spent = f"{count(result.usage.new, 'call')}; {result.usage.cached:,} more were in the cache"
        searched.append(Item("", f"The experiments made {spent}."))
    if result.out:
        searched.append(Item("", f"The probes are saved in {result.out}."))
    return Layout(
        command="discover",
        kind="Discovery",
        subject=judges_listed(it.judge for it in result.searched),
        lead=list(_charts(result, several)),
        sections=[
            Section("What to do", Items.if_any(fixes)),
            *(
                Section(_title(one), list(_details(one)), one.judge * several)
                for one in result.findings
            ),
            Section("What was searched", Items.if_any(searched, tone="quiet")),
        ],
        methods=[Item("The search", _METHOD)],
    )


def _number(found: PatternFinding) -> str:
    """That of its name, which its saved probe has too."""
    return found.name.removeprefix("pattern_")


def _title(found: PatternFinding) -> Text:
    return Text(f"{_number(found)}. ", title(found))


def _searched(one: Searched) -> str:
    rows = size(one.n, one.items, "response" if one.pointwise else "pair")
    against = f"against {_OTHERS[one.against]}" if one.against else "with no second opinion"
    return f"{count(one.patterns, 'pattern')} in {rows}, {against}."


def _charts(result: Discovery, several: bool) -> Iterator[Chart]:
    def lines(figures: Sequence[Estimate | None], unit: str) -> list[ChartLine]:
        return [
            ChartLine(
                label=_short(_title(one)),
                beside=[one.judge] * several,
                marks=marked(shown),
                value=bare_number(shown.estimate, unit),
                spread=interval(shown.ci, unit),
                status=STATUS[one.status],
                tone=STATUS_TONES[one.status],
            )
            for one, shown in zip(result.findings, figures, strict=True)
            if shown
        ]

    unit = next((one.units.unit for one in result.findings if one.logged), "points")
    for name, heading, own_unit, figures in [
        ("experiments", "By experiment", "points", [one.experiment for one in result.findings]),
        ("logs", "In the logs", unit, [one.logged for one in result.findings]),
    ]:
        if drawn := lines(figures, own_unit):
            yield Chart(
                name=name,
                title=heading
                + (", in points" if own_unit == "points" else ", on the judge's scale"),
                lines=drawn,
                axis=axis_for(drawn, own_unit, 0),
                rule=(0, "no effect"),
                measure="effect",
                beside=["judge"] * several,
                caption=bars_caption(result.confidence),
            )


def _short(label: str) -> str:
    words = " ".join(label.split())
    return words if len(words) <= _LONGEST_LABEL else words[: _LONGEST_LABEL - 1] + "…"


def _details(found: PatternFinding) -> Iterator[Block]:
    yield Paragraph(found.summary)
    shown = [one for one in found.examples if one.excerpt != WITHHELD]
    if shown:
        excerpts = [Item(_outcome(found, one), one.excerpt) for one in shown]
        yield Items(excerpts, tone="quiet", on_page=False)
    for one in shown:
        rival = [] if one.rival is None else [("The other response", Passage(one.rival))]
        own = [(one.system or "Response", Passage(one.response, marked=one.marked))]
        grades = [("The judge", one.judged), (_OTHERS[found.against].capitalize(), one.expected)]
        yield Exhibit(
            title=_outcome(found, one),
            prompt=Passage(one.prompt),
            context=[] if rival else own,
            responses=own + rival if rival else [],
            opinions=[Judgment(who, _grade(found, it)) for who, it in grades if it is not None],
        )
    for example in found.moved:
        yield replace(probe_evidence(example), title="From the experiment")


def _outcome(found: PatternFinding, one: Sighting) -> str:
    said = f"Judge {_grade(found, one.judged)}"
    if one.expected is None:
        return said
    return f"{said}, {_OTHERS[found.against]} {_grade(found, one.expected)}"


def _grade(found: PatternFinding, value: float) -> str:
    if found.units.kind == "score":
        return f"{value:.3g}"
    words = ("fail", "50%", "pass") if found.units.kind == "pass_rate" else ("loss", "tie", "win")
    return dict(zip((0, 0.5, 1), words, strict=True)).get(value, f"{value:.0%}")
