"""The layout of `audit`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from judgebias.commands.audit.layout.advice import advice
from judgebias.commands.audit.layout.findings import MEASURES, OwnedTopic, judges_table, overview
from judgebias.commands.audit.result import Audit, FeatureFinding, JudgeProfile, OrderFinding
from judgebias.model.findings import LARGE
from judgebias.model.numbers import exact_percent, interval, number
from judgebias.model.phrases import count, listing, noun_of
from judgebias.model.results import Estimate
from judgebias.model.text import joined
from judgebias.report import wording
from judgebias.report.chart import axis_for, marked
from judgebias.report.document import (
    Block,
    Chart,
    ChartLine,
    Folded,
    Grid,
    GridColumn,
    GridRow,
    Item,
    Items,
    Layout,
    Paragraph,
    Section,
)
from judgebias.report.grouping import OPINION_OF, Topic, importance, topics
from judgebias.report.judge_charts import (
    SWAP_EXPLAINED,
    length_chart,
    side_by_side,
    slice_title,
    swap_chart,
)
from judgebias.report.wording import SEVERITY, STATUS, STATUS_MEANING, STATUS_TONES, judge_title

_MOST_GAPS = 20
_MOST_SLICED = 4


def audit_layout(result: Audit) -> Layout:
    found = topics(
        one
        for one in result.findings
        if not (isinstance(one, OrderFinding) and one.design == "pointwise")
    )
    judges = [profile.judge for profile in result.judges]
    several = len(judges) > 1
    named = [(topic.finding.judge if several else "", topic) for topic in found]
    charts = [replace(chart, in_depth=several) for chart in overview("findings", named, result)]
    statuses = (
        f"An interval within {100 * result.tolerance:g} points of no bias is clear; for scores, "
        f"within {exact_percent(result.tolerance)} of the scale. A bias must be shown by an "
        "experiment or by human labels, after Holm's correction for the number of findings tested."
    )
    return Layout(
        command="audit",
        kind="Audit",
        subject=wording.judges_listed([result.sole_judge] if result.sole_judge else judges, 6),
        lead=[
            *(judges_table(found, result) if several else []),
            *charts,
            *_context(found, several),
        ],
        sections=[
            *(advice(found, result) if result.calls.used else []),
            Section("What was found", _in_words(named), in_depth=True),
            *_behaviour(result.judges, found),
            _slices(result),
            Section("What was judged", [_judged(result)]),
        ],
        methods=[Item("Statuses", statuses)],
    )


def _context(found: Sequence[Topic], several: bool) -> list[Block]:
    """What has no line in a chart. A table that shows no finding is spared the list of them."""
    findings = [] if several else [topic.finding for topic in found]
    facts = [
        wording.flips_sentence(one) if one.name == "flip_rate" else one.summary
        for one in findings
        if one.status == "info"
        or one.reason == "two_scales"
        or (isinstance(one, FeatureFinding) and one.across_items and one.feature == "length")
    ]
    if drawn := {topic.title for topic in found if topic.figures or topic.status == "info"}:
        lacking = dict.fromkeys(topic.title.lower() for topic in found if topic.title not in drawn)
        if lacking and any(topic.figures for topic in found):
            facts.append(f"The table has too little data to measure {listing(lacking, 12)}.")
    return Items.if_any((Item("", text) for text in facts), tone="quiet")


def _in_words(named: Iterable[OwnedTopic]) -> list[Block]:
    by_judge: dict[str, list[Item]] = {}
    for judge, topic in sorted(named, key=lambda pair: SEVERITY.index(pair[1].status)):
        excess = topic.excess.summary if topic.excess and topic.excess.ci else ""
        text = joined([topic.finding.summary, excess]) or STATUS_MEANING.get(topic.status, "")
        by_judge.setdefault(judge, []).append(Item(topic.title, text))
    return [
        Folded(judge, Items(items)) if judge else Items(items) for judge, items in by_judge.items()
    ]


def _behaviour(judges: Sequence[JudgeProfile], found: Sequence[Topic]) -> list[Section]:
    lengths, swaps = [], []
    for profile in judges:
        title = judge_title(profile.judge)
        if profile.by_length:
            lengths.append(length_chart(f"length: {profile.judge}", title, profile.by_length))
        if profile.swap:
            pairs = count(profile.swap.pairs, "pair")
            swaps.append(swap_chart(f"swap: {profile.judge}", f"{title}, {pairs}", profile.swap))
    gaps = [_gap_chart(profile) for profile in judges if profile.system_gaps]
    units = {profile.table.biases.unit for profile in judges}
    favours = any(topic.is_urgent and topic.finding.name.endswith("_preference") for topic in found)
    return [
        Section(
            "Length",
            side_by_side(lengths, "share"),
            explanation="How often the longer response wins, by how much longer it is. Longer can "
            "be better, so a rise alone is no bias; one steeper than people's may be.",
        ),
        Section(
            "When the order was swapped", side_by_side(swaps, "share"), explanation=SWAP_EXPLAINED
        ),
        Section(
            "Who the judge favours",
            side_by_side(gaps, units.pop()) if len(units) == 1 else gaps,
            explanation="How much more each system gets from this judge than from others. A judge "
            "that spreads its grades widely lifts every good system, so the dots allow for that. "
            "Look for its own model standing apart.",
            in_depth=len(gaps) > 1 or not favours,
        ),
    ]


def _is_untold(net: Estimate, span: float) -> bool:
    """A gap is exactly 0 where the data only bound it, and allow a favour either way."""
    low, high = net.ci or (0.0, 0.0)
    return net.estimate == 0 and high - low > LARGE * span


def _gap_chart(profile: JudgeProfile) -> Chart:
    lines, units = [], profile.table.biases
    gaps = sorted(profile.system_gaps, key=lambda gap: -((gap.net or gap.plain).estimate or 0))
    gaps.sort(key=lambda gap: ("own", "family", "other").index(gap.relation))
    for gap in gaps[:_MOST_GAPS]:
        shown = gap.net if gap.net and marked(gap.net) else gap.plain
        kin = {"own": "its own model", "family": "same maker"}.get(gap.relation, "")
        line = ChartLine(
            label=gap.system,
            aside=", ".join(filter(None, [kin, "plain gap only" if shown is gap.plain else ""])),
            marks=marked(gap.net) + marked(gap.plain, "ring"),
            value=number(shown.estimate, units.unit),
            spread=interval(shown.ci, units.unit),
            role="key" if kin else "row",
            tone="plain" if kin else "quiet",
        )
        if shown is gap.net and _is_untold(gap.net, units.span):
            line = replace(line, marks=[], value="", spread="", status="cannot tell", tone="quiet")
        lines.append(line)
    return Chart(
        name=f"systems: {profile.judge}",
        title=f"{judge_title(profile.judge)}, against {OPINION_OF[profile.gaps_against]}",
        lines=lines,
        axis=axis_for(lines, units.unit, -0.05 * units.span, 0.05 * units.span),
        measure=MEASURES[units.kind],
        caption=wording.left_off(len(gaps) - _MOST_GAPS) if len(gaps) > _MOST_GAPS else "",
        rule=(0, "no favour"),
        legend=[("dot", "allowing for its spread"), ("ring", "plain gap")],
    )


def _slices(result: Audit) -> Section:
    named = [
        (slice_title(part.slice, result.by), topic)
        for part in result.slices
        for topic in topics(part.findings)
    ]
    # What stands out nowhere would fill the page and say nothing.
    gravest = sorted((topic for _, topic in named), key=importance)
    biases = [one for one in gravest if one.status == "bias"]
    near = [one for one in gravest if one.finding.is_near_miss and one.finding.p_value is not None]
    standing_out = [*biases, *near] or [one for one in gravest if one.status == "association"]
    keys = dict.fromkeys((topic.finding.judge, topic.title) for topic in standing_out)
    flagged = list(keys)[:_MOST_SLICED]
    drawn = [(name, one) for name, one in named if (one.finding.judge, one.title) in flagged]
    blocks: list[Block] = [*overview("slices", drawn, result)]
    if named and not blocks:
        blocks.append(Paragraph("No slice shows a bias or a lean."))
    if named:
        blocks.append(Folded("Every finding of every slice", _table(named, len(result.judges) > 1)))
    explanation = "The findings that stand out in at least one slice, the strongest first."
    return Section(f"By {result.by}", blocks, explanation=explanation)


def _table(named: Iterable[OwnedTopic], several: bool) -> Grid:
    rows = [
        GridRow(
            [
                f"{label}, {topic.finding.judge}" if several else label,
                f"{topic.title} beyond people" if topic.deciding is topic.excess else topic.title,
                wording.cell(topic.deciding, topic.deciding.unit),
                f"{topic.deciding.items:,}",
                STATUS[topic.status],
            ],
            STATUS_TONES.get(topic.status, "quiet"),
        )
        for label, topic in named
        if topic.deciding.ci
    ]
    columns = [GridColumn("Slice"), GridColumn("Finding"), GridColumn("Estimate", "number")]
    return Grid([*columns, GridColumn("Items", "number"), GridColumn("Status", "status")], rows)


def _judged(result: Audit) -> Items:
    """Judges that saw the same share a line."""
    judges: dict[str, list[str]] = {}
    for profile in result.judges:
        unit = noun_of(profile.design == "pointwise")
        failed = profile.failures.summary if profile.failures else ""
        size = wording.size(profile.n, profile.items, unit, wording.counted_unit(result))
        facts = [
            f"{size}, {wording.DESIGN[profile.design]}.",
            f"Own model: {listing(profile.own)}." if profile.own else "",
            f"Same maker: {listing(profile.family)}." if profile.family else "",
            "" if any(failed in warning for warning in result.warnings) else failed,
        ]
        judges.setdefault(joined(facts), []).append(profile.judge)

    def label(names: list[str]) -> str:
        if result.sole_judge:
            return f"{judge_title(result.sole_judge)}, on {listing(map(result.title_of, names), 6)}"
        return listing(names, 6) if len(names) > 1 else judge_title(names[0])

    return Items([Item(label(names), facts) for facts, names in judges.items()], tone="quiet")
