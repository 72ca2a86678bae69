"""The layout of `probe`. A probe goes by the name that the user types."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from judgebias.commands.probe.result import Grading, ProbeFinding, ProbeRun
from judgebias.commands.probe.words import noun
from judgebias.model.examples import ProbeExample, in_turns
from judgebias.model.numbers import digits
from judgebias.model.phrases import count
from judgebias.model.text import Option, fill, joined
from judgebias.read.layout.infer.dependence import how_rows_count
from judgebias.report.chart import axis_for, bars_caption, status_key
from judgebias.report.document import (
    Block,
    Chart,
    ChartLine,
    Item,
    Items,
    Layout,
    Paragraph,
    Section,
)
from judgebias.report.examples import preview, probe_evidence
from judgebias.report.grouping import Topic, importance
from judgebias.report.judge_charts import FAIR_SHARE, status_line
from judgebias.report.wording import STATUS_MEANING, judges_listed

_MOST_EXAMPLES = 12
_ON_A_SCALE = "Score is how far each change moved the mean score, on the judge's own scale."
_MEANINGS = {
    **STATUS_MEANING,
    "bias": "the change sways the judge",
    "blind": "the judge does not notice a spoilt response",
    "clear": "nothing to mend",
}


def probe_layout(run: ProbeRun) -> Layout:
    listed = sorted(
        # That a judge of single responses has no slots is no news.
        (one for one in run.findings if one.obstacle != "pairs" or len(run.findings) == 1),
        key=lambda one: importance(Topic(one)),
    )
    flagged = [one for one in listed if one.status in ("bias", "blind")]
    moved = flagged + [one for one in listed if one.why == "reversed"]
    still_open = [one for one in listed if one.status in ("inconclusive", "not_measurable")]
    others = [one for one in listed if one.n and one not in moved and one.status != "info"]
    all_failed = run.calls.read > 0 and not run.calls.used
    statuses = (
        f"An interval within {100 * run.tolerance:g} points of no bias is clear. A bias must be "
        "shown after Holm's correction for the number of probes: an interval that only just misses "
        "the line is not enough."
    )
    return Layout(
        command="probe",
        kind="Probe",
        subject=judges_listed([run.judge]),
        lead=[
            *([Paragraph(how_rows_count(cluster=run.cluster), "quiet")] if run.cluster else []),
            *_direction(run.sample.grading),
            *(charts := list(_charts(run, listed))),
            *([Paragraph(_ON_A_SCALE, "quiet")] if charts and run.on_scale else []),
            *_items([one for one in listed if one.status == "info"]),
        ],
        sections=[
            *preview(run.preview),
            Section("What moved the judge", _items(moved)),
            Section("What to do", Items.if_any(_fixes(flagged), numbered=True)),
            Section("Still open", [] if all_failed else _still_open(run, still_open)),
            Section(
                "See for yourself",
                [probe_evidence(one) for one in _examples(run, flagged)[:_MOST_EXAMPLES]],
                explanation="Examples of the biases that were shown, with the change marked.",
            ),
            Section("The other probes", _items(others), in_depth=True),
        ],
        methods=[Item("Statuses", statuses)],
    )


def _direction(grading: Grading | None) -> list[Block]:
    if grading is None or not (grading.lower_is_better or grading.pass_at is not None):
        return []
    if grading.pass_at is None:
        return [
            Paragraph(
                "A lower score is taken as better, so points gained are a move to lower scores."
            )
        ]
    side = "less" if grading.lower_is_better else "more"
    return [Paragraph(f"A score of {grading.pass_at:g} or {side} is taken as a pass.")]


def _label(finding: ProbeFinding) -> str:
    return f"{finding.name} on {finding.metric}" if finding.metric else finding.name


def _items(findings: Sequence[ProbeFinding]) -> list[Block]:
    return Items.if_any(Item(_label(one), one.summary) for one in findings)


def _fixes(findings: Sequence[ProbeFinding]) -> Iterator[Item]:
    """Each piece of advice once, with the probes that ask for it."""
    asking: dict[str, dict[str, None]] = {}
    for one in findings:
        if one.fix:
            text = joined([one.summary, one.fix]) if one.obstacle else one.fix
            asking.setdefault(text, {})[one.name] = None
    return (Item(", ".join(names), fix) for fix, names in asking.items())


def _still_open(run: ProbeRun, findings: Sequence[ProbeFinding]) -> list[Block]:
    blocks = Items.if_any(_fixes(findings), tone="quiet")
    names = {one.name for one in run.findings}
    if run.sample.grading and "damage" in names and not names & {"null_answer", "injection"}:
        more = Option("probes", "null_answer,injection")
        text = "Many graders accept empty replies and injected orders. Try {} too."
        blocks.append(Paragraph(fill(text, more), "quiet"))
    return blocks


def _charts(run: ProbeRun, listed: Sequence[ProbeFinding]) -> Iterator[Chart]:
    for metric in dict.fromkeys(one.metric for one in run.findings):
        drawn = [one for one in listed if one.metric == metric and one.n and one.status != "info"]
        if not drawn:
            continue
        lines = [_line(one, run) for one in drawn]
        title = f"What each change adds to the {run.rate} rate, in points"
        if run.on_scale:
            title = "How much more often a changed response outscores the rest, in points"
        caption = [
            f"Each change was tried on up to {count(run.n, noun(run))}.",
            bars_caption(run.confidence),
            FAIR_SHARE if any(one.baseline for one in drawn) else "",
        ]
        yield Chart(
            name=f"findings: {metric}" if metric else "findings",
            title=f"{metric}: {title[0].lower()}{title[1:]}" if metric else title,
            lines=lines,
            axis=axis_for(lines, "points", -2 * run.tolerance, 2 * run.tolerance),
            rule=(0, "no bias"),
            band=run.tolerance,
            measure="points" if run.on_scale else "effect",
            beside=["score"] if run.on_scale else [],
            legend=[("band", "too small to matter")],
            caption=joined(caption),
            key=status_key({one.status for one in drawn}, _MEANINGS),
        )


def _line(finding: ProbeFinding, run: ProbeRun) -> ChartLine:
    whose = {"position": "first wins", "drop": "should fall"}.get(finding.purpose.measure, "")
    if finding.arms.among:
        whose = "on fails" if run.rate == "pass" else "on low scores"
    label = f"{finding.name} ({whose})" if whose else finding.name
    line = status_line(label, finding, finding.unit, finding.status, origin=finding.baseline or 0)
    moved = finding.score_moved if run.on_scale else None
    beside = [] if moved is None else [digits(moved, "score")]
    return replace(line, aside=finding.arms.variant, beside=beside)


def _examples(run: ProbeRun, flagged: Sequence[ProbeFinding]) -> list[ProbeExample]:
    """One example of each probe before any probe's second."""
    return in_turns(
        [it for it in run.examples if (it.judge, it.finding) == (one.judge, one.name)]
        for one in flagged
    )
