"""A comparison in words."""

from __future__ import annotations

from dataclasses import replace

from judgebias.commands.compare.result import Comparison, Subcomparison, steps_of
from judgebias.commands.compare.words.advice import Advice, Commands
from judgebias.commands.compare.words.answer import Answer
from judgebias.commands.compare.words.next_step import next_step
from judgebias.commands.compare.words.steps import excused, noted
from judgebias.model.phrases import as_name, listing
from judgebias.model.results import warned
from judgebias.model.text import Command, Headed, Text, fill, joined


def explain_compare(record: Comparison, command: Commands = Command) -> Comparison:
    answer = _answer(record)
    labelled = "human_calibrated" in answer.steps
    advice = Advice(answer.grounds, answer.ruling, record.judge, command, labelled)
    left_out = tuple(excused(one, answer.grounds) for one in record.left_out)
    return replace(
        record,
        headline=headline(record),
        reason=answer.reason,
        doubts=answer.doubts,
        next_step=joined(advice.ways) or None,
        ways=advice.ways,
        warnings=(*warned(record).warnings, *(one.warning for one in left_out)),
        left_out=left_out,
        steps=noted(record.steps, answer.grounds),
        judges=tuple(map(_part, record.judges)),
        slices=tuple(map(_part, record.slices)),
        by_length=tuple(
            replace(bucket, label=f"{record.system} {bucket.label.replace('_', ' ')}")
            for bucket in record.by_length
        ),
    )


def gate_reason(record: Comparison) -> str:
    """How the comparison stands against its bar, and the step that would settle an open one."""
    if len(record.metrics) > 1:
        return _reason_of_several(record)
    answer = _answer(record)
    if answer.ruling.basis == "nothing":
        return answer.reason
    return joined([answer.finding.lead, answer.reason, *record.ways[:1]])


def headline(record: Comparison) -> Headed:
    """Its next step depends on the gate, so it is made again once there is one."""
    found = finding(record)
    return Headed(found.lead, joined([found.rest, fill("Next, {}.", next_step(record))]))


def finding(record: Comparison) -> Headed:
    """The headline without its next step."""
    return _finding_of_several(record) if len(record.metrics) > 1 else _answer(record).finding


def _finding_of_several(record: Comparison) -> Headed:
    """The metrics by their decision, the worst first. Under a gate, only those that have a bar."""
    parts = [one for one in record.metrics if one.gate is not None] or record.metrics
    words = {"worse": "is worse", "inconclusive": "could be better or worse", "better": "is better"}
    if parts[0].gate is not None:
        words = {
            "worse": "misses its bar",
            "inconclusive": "is not yet shown to meet its bar",
            "better": "meets its bar",
        }
    groups = []
    for decision, how in words.items():
        if names := [one.metric for one in parts if one.decision == decision]:
            groups.append(f"{how} on {listing(names)}")
    first, *others = groups
    worst = min(parts, key=lambda one: [*words].index(one.decision))
    figure = _answer(worst).figure
    rest = joined([figure and f"On {worst.metric}, {figure}.", *(f"It {x}." for x in others)])
    return Headed(f"Against {as_name(record.baseline)}, {as_name(record.system)} {first}.", rest)


def _reason_of_several(record: Comparison) -> str:
    gated = [one for one in record.metrics if one.gate is not None]
    first = next(one for one in gated if one.decision == record.decision)
    free = [one.metric for one in record.metrics if one.gate is None]
    detail = "" if record.decision == "better" else Text(f"On {first.metric}: ", gate_reason(first))
    return joined([finding(record), detail, f"No bar was set for {listing(free)}." if free else ""])


def _answer(record: Comparison | Subcomparison) -> Answer:
    assert record.grounds and record.ruling
    return Answer(steps_of(record), record.grounds, record.ruling)


def _part(part: Subcomparison) -> Subcomparison:
    answer = _answer(part)
    steps = noted(part.steps, answer.grounds)
    return replace(part, steps=steps, reason=answer.reason, doubts=answer.doubts)
