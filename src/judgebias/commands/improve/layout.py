"""The layout of `improve`."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator

from judgebias.commands.improve.result import Candidate, Effort, Improvement
from judgebias.commands.improve.words import worthless
from judgebias.model.numbers import interval, number, rounded
from judgebias.model.phrases import count
from judgebias.model.text import WITHHELD, Blank, Code, Command, Mention, Option, fill
from judgebias.report.chart import axis_for, bars_caption, marked
from judgebias.report.document import (
    Block,
    Chart,
    ChartLine,
    Grid,
    GridColumn,
    GridRow,
    Item,
    Items,
    Layout,
    Paragraph,
    Section,
)
from judgebias.report.examples import preview
from judgebias.report.gain import GainLine, error_sections, gain_chart, units_of
from judgebias.report.wording import DECISION_TONES, judges_listed, snippet

_LONGEST_NAME = 44
_FOLDERS = re.compile(r"^\S*[/\\](?=[^/\\]*\.(?:py:|toml|txt|md))")
_BULLET = re.compile(r"^\s*[-*] ")
_OFTEN = 0.25
"""A kind of worthless response that gets past either judge this often has a line of its own."""
_METHODS = (
    Item(
        "The split",
        "The labelled items are dealt into two parts. The smaller chooses a single candidate, and "
        "the other tests it once, so its gain is not flattered by the search. A call that "
        "gives no verdict counts as the candidate's error.",
    ),
    Item(
        "The probes",
        "Both judges are given the same worthless responses. A candidate that lets clearly more of "
        "any kind through is not better, whatever its gain.",
    ),
)


def improve_layout(result: Improvement) -> Layout:
    ways = Section("What you can try", Items.if_any(_ways(result)))
    if result.dry_run:
        names = [Item(one.name, _calls(one) + " a judgment") for one in result.candidates]
        listed = Section("Candidates", Items.if_any(names), "before any are combined")
        return Layout(command="improve", sections=[ways, listed, *preview(result.preview)])
    level, _ = units_of(result.ranked_by)
    is_better = result.decision == "better"
    ends = [(result.before, "your judge"), (result.after, "the new judge")]
    return Layout(
        command="improve",
        kind="Improvement",
        subject=judges_listed([result.judge]),
        verdict=("better" if is_better else "keep your judge", DECISION_TONES[result.decision]),
        figures=[
            (number(one.estimate, level), f"{result.ranked_by} of {whose}")
            for one, whose in ends
            if one and is_better
        ],
        lead=list(_proof(result)),
        sections=[
            Section("What to do", Items.if_any(_deploying(result))),
            ways,
            Section(
                "What changed" if is_better else "What the candidate would change",
                list(_changes(result)),
            ),
            Section("The candidates", list(_candidates(result))),
            Section("Is it easier to fool?", list(_probes(result))),
            *error_sections(
                result.examples, result.fixed, result.broken, result.kind, result.yes_or_no
            ),
            Section("What it took", [Paragraph(_spent(result), "quiet")]),
        ],
        methods=_METHODS,
    )


def _role(result: Improvement) -> str:
    return "new judge" if result.decision == "better" else "candidate"


def _proof(result: Improvement) -> Iterator[Block]:
    if not result.gain:
        return
    figures = result.before, result.after, result.gain, result.fixed, result.broken
    line = GainLine(_role(result), *figures, DECISION_TONES[result.decision])
    yield gain_chart(
        [line], result.ranked_by, result.confidence, "The test, on labels that the search never saw"
    )
    if not (levels := result.levels):
        return
    if result.kind == "pass_fail":
        old, new = rounded(levels.before), rounded(levels.after)
        said = f"Your judge passes {old} of these, and this one {new}."
    else:
        old, new = number(levels.before, "mean"), number(levels.after, "mean")
        said = f"Your judge's mean score on these is {old}, and this one's {new}."
    if result.yes_or_no:
        said += f" People pass {rounded(levels.people)}. With another mix, the gain may differ."
    elif result.kind == "scale":
        said += f" People's is {number(levels.people, 'mean')}."
    yield Paragraph(said, "quiet")


def _deploying(result: Improvement) -> list[Item]:
    if not result.out:
        return []
    running = Command("run").given(judge=result.out, out="judged.csv")
    loading = Code(f"judge = judgebias.load_judge({result.out!r})")
    return [
        Item("", fill("Judge new responses with it: {}", running)),
        Item("", fill("Or load it in Python: {}", loading)),
        Item("", fill("Then call it with your texts: {}", Code(result.call))),
    ]


def _ways(result: Improvement) -> Iterator[Item]:
    if not result.has_nothing_to_try:
        return
    said = "See where it errs with {}. If your table lacks its verdicts, {} gets them."
    yield Item("", fill(said, Mention("validate"), Mention("run")))
    said = "Write a version that mends those errors, and test it with {}."
    yield Item("", fill(said, Option("candidate", Blank("FILE.py:NAME"))))
    if result.kind == "pass_fail":
        said = "Have it return a score or the probability of a pass, so a pass mark can be fitted."
        yield Item("", said)
    if not result.is_promptable:
        said = "If it asks a model, give that as {} with your {}, so its prompt can be changed."
        yield Item("", fill(said, Option("judge", "openai:MODEL"), Option("template")))


def _changes(result: Improvement) -> Iterator[Block]:
    yield from Items.if_any(Item("", one.text) for one in result.changes)
    if result.cost_before and result.cost_after:
        old_cost, new_cost = map(_effort, (result.cost_before, result.cost_after))
        yield Paragraph(f"One judgment takes {new_cost}, against {old_cost} for your judge.")
    if result.prompt_before is None or result.prompt_after in (None, WITHHELD):
        return
    old, new = (
        [line for line in (text or "").splitlines() if line.strip()]
        for text in (result.prompt_before, result.prompt_after)
    )
    edits = []
    for tag, *ends in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if tag != "equal":
            edits += [Item("Taken out", _BULLET.sub("", line)) for line in old[ends[0] : ends[1]]]
            edits += [Item("Put in", _BULLET.sub("", line)) for line in new[ends[2] : ends[3]]]
    yield from Items.if_any(edits, tone="quiet")


def _candidates(result: Improvement) -> Iterator[Block]:
    if len(result.candidates) < 2:
        return
    level, _ = units_of(result.ranked_by)
    lines = [
        ChartLine(
            label=snippet(_FOLDERS.sub("", one.name), _LONGEST_NAME),
            marks=marked(one),
            value=number(one.estimate, level),
            spread=interval(one.ci, level),
            beside=[f"{one.calls:g}"],
            status="tested" if one.name == result.chosen else "dropped" if one.dropped else "",
            notes=[f"It gave no verdict on {one.failed:,} of {one.n:,} ({one.failure})."]
            if one.failed
            else [],
            role="key" if one.name == result.chosen else "row",
            tone="quiet" if one.dropped else "plain",
        )
        for one in result.candidates
    ]
    own = result.candidates[0].estimate
    yield Chart(
        name="candidates",
        title=f"On the {count(result.choosing_labels, 'label')} of the search",
        lines=lines,
        axis=axis_for(lines, level),
        rule=None if own is None else (own, "your judge"),
        measure=result.ranked_by,
        beside=["calls"],
        caption=bars_caption(result.confidence),
    )
    notes = ["The best of several owes part of its lead to luck, so it is tested on other labels."]
    if any(one.dropped for one in result.candidates):
        notes.append("One that was dropped fell clearly behind, or too often gave no verdict.")
    yield Paragraph(" ".join(notes), "quiet")


def _probes(result: Improvement) -> Iterator[Block]:
    rows = [
        GridRow(
            [
                worthless(one).capitalize(),
                rounded(one.before),
                rounded(one.after),
                "easier to fool" if one.more_gullible else "",
            ],
            "bad" if one.more_gullible else "plain",
        )
        for one in result.probes
        if one.more_gullible or not one.variant or max(one.before, one.after) > _OFTEN
    ]
    if not rows:
        return
    titles = GridColumn("before", "number"), GridColumn("after", "number")
    yield Grid([GridColumn("How often it gets past"), *titles, GridColumn("", "status")], rows)
    if not result.weaknesses:
        yield Paragraph(
            "No kind of worthless response is shown to get past it more often.", "quiet"
        )


def _effort(effort: Effort) -> str:
    return f"{effort.calls:g} call{'s' * (effort.calls != 1)} and about {effort.tokens:,.0f} tokens"


def _calls(candidate: Candidate) -> str:
    return count(round(candidate.calls), "call")


def _spent(result: Improvement) -> str:
    usage = result.usage
    tokens = f", with {usage.input_tokens:,} tokens in and {usage.output_tokens:,} out"
    cached = f"; {usage.cached:,} more were in the cache" if usage.cached else ""
    made = count(usage.new, "new call") + (tokens if usage.input_tokens else "")
    return f"It made {made}{cached}."
