"""The layout of `discover`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from judgebias.commands.discover.result import Discovery, PatternFinding, Searched, Sighting
from judgebias.commands.discover.words import title
from judgebias.model.phrases import count, listing, noun_of
from judgebias.model.text import WITHHELD, Text
from judgebias.report.chart import axis_for, bars_caption, status_key
from judgebias.report.document import (
    Block,
    Chart,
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
from judgebias.report.grouping import OPINION_OF
from judgebias.report.judge_charts import status_line
from judgebias.report.wording import counted_unit, judges_listed, short_number, side_names, size

_LONGEST_LABEL = 27
_MEANINGS = {
    "bias": "an experiment showed that it sways the judge",
    "association": "seen in the logs, but not shown to be the cause",
}
_METHOD = (
    "Each pattern is tested at equal length, formatting and system. One chance "
    "of a false finding covers the whole search, and sizes are corrected for having been picked."
)


def discover_layout(result: Discovery) -> Layout:
    several = len(result.searched) > 1
    advice: dict[str, list[str]] = {}
    for one in result.findings:
        advice.setdefault(one.fix or "", []).append(_number(one))
    fixes = [Item(_patterns(numbers), fix) for fix, numbers in advice.items()]
    searched = [
        Item(one.judge if several else "", _searched(one, counted_unit(result)))
        for one in result.searched
    ]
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
                Section(_title(one), list(_details(one)), one.judge if several else "")
                for one in result.findings
            ),
            Section("What was searched", Items.if_any(searched, tone="quiet")),
        ],
        methods=[Item("The search", _METHOD)],
    )


def _number(finding: PatternFinding) -> str:
    """That of its name, which its saved probe has too."""
    return finding.name.removeprefix("pattern_")


def _patterns(numbers: Sequence[str]) -> str:
    return f"{'Patterns' if len(numbers) > 1 else 'Pattern'} {listing(numbers)}"


def _title(finding: PatternFinding) -> Text:
    return Text(f"{_number(finding)}. ", title(finding))


def _searched(one: Searched, unit: str) -> str:
    rows = size(one.n, one.items, noun_of(one.pointwise), unit)
    against = "with no labels to check the judge by"
    if one.against:
        against = f"with the judge checked against {OPINION_OF[one.against]}"
    return f"{count(one.patterns, 'pattern')} in {rows}, {against}."


def _charts(result: Discovery, several: bool) -> Iterator[Chart]:
    logs_unit = next((one.units.unit for one in result.findings if one.logged), "points")
    key = status_key({one.status for one in result.findings}, _MEANINGS)
    last = "logs" if any(one.logged for one in result.findings) else "experiments"
    for name, heading, unit, figures in [
        (
            "experiments",
            "What each pattern does in an experiment",
            "points",
            [one.experiment for one in result.findings],
        ),
        (
            "logs",
            "What goes with each pattern in the logs",
            logs_unit,
            [one.logged for one in result.findings],
        ),
    ]:
        lines = []
        for finding, figure in zip(result.findings, figures, strict=True):
            if figure:
                line = status_line(_short(_title(finding)), figure, unit, finding.status)
                lines.append(replace(line, beside=[finding.judge] if several else []))
        if lines:
            yield Chart(
                name=name,
                title=heading + (", in points" if unit == "points" else ", on the judge's scale"),
                lines=lines,
                axis=axis_for(lines, unit, 0),
                rule=(0, "no effect"),
                measure="effect",
                beside=["judge"] if several else [],
                caption=bars_caption(result.confidence),
                key=key if name == last else [],
            )


def _short(label: str) -> str:
    words = " ".join(label.split())
    return words if len(words) <= _LONGEST_LABEL else words[: _LONGEST_LABEL - 1] + "…"


def _details(finding: PatternFinding) -> Iterator[Block]:
    yield Paragraph(finding.summary)
    shown = [one for one in finding.examples if one.excerpt != WITHHELD]
    if shown:
        excerpts = [Item(_outcome(finding, one), one.excerpt) for one in shown]
        yield Items(excerpts, tone="quiet", on_page=False)
    for one in shown:
        rival = [] if one.rival is None else [("The other response", Passage(one.rival))]
        own = [(side_names([one.system or "system"])[0], Passage(one.response, marked=one.marked))]
        grades = [
            ("The judge", one.judged),
            (OPINION_OF[finding.against].capitalize(), one.expected),
        ]
        yield Exhibit(
            title=_outcome(finding, one),
            prompt=Passage(one.prompt),
            context=[] if rival else own,
            responses=own + rival if rival else [],
            opinions=[Judgment(who, _grade(finding, it)) for who, it in grades if it is not None],
        )
    for example in finding.moved:
        yield replace(probe_evidence(example), title="From the experiment")


def _outcome(finding: PatternFinding, one: Sighting) -> str:
    text = f"{'With' if one.has_pattern else 'Without'} it, the judge says "
    text += _grade(finding, one.judged)
    if one.expected is None:
        return text
    return f"{text} and {OPINION_OF[finding.against]} say {_grade(finding, one.expected)}"


def _grade(finding: PatternFinding, value: float) -> str:
    if finding.units.kind == "score":
        return short_number(value)
    words = ("fail", "50%", "pass") if finding.units.kind == "pass_rate" else ("loss", "tie", "win")
    return dict(zip((0, 0.5, 1), words, strict=True)).get(value, f"{value:.0%}")
