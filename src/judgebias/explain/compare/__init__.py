"""A comparison in words."""

from __future__ import annotations

from dataclasses import replace

from judgebias.explain.compare import notices as notices
from judgebias.explain.compare.advice import Advice, Commands
from judgebias.explain.compare.answer import Answer
from judgebias.explain.compare.steps import excused, noted
from judgebias.explain.notices import warned
from judgebias.model.comparison import Comparison, Part, Ruling, exit_of
from judgebias.model.results import Exit, Gate
from judgebias.model.text import Command, joined


def explain_compare(record: Comparison, command: Commands = Command) -> Comparison:
    answer = _answer(record)
    advice = Advice(answer.grounds, answer.ruling, record.judge, command)
    left_out = tuple(excused(one, answer.grounds) for one in record.left_out)
    return replace(
        record,
        headline=answer.headline(advice.brief),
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


def gate_of(record: Comparison, ruling: Ruling) -> Gate:
    answer = replace(_answer(record), ruling=ruling)
    if ruling.basis == "nothing":
        return Gate(exit=Exit.BAD_INPUT, reason=answer.reason)
    return Gate(
        exit=exit_of([ruling.decision]), reason=joined([answer.headline().lead, answer.reason])
    )


def _answer(record: Comparison | Part) -> Answer:
    assert record.grounds and record.ruling
    return Answer({step.name: step for step in record.steps}, record.grounds, record.ruling)


def _part(part: Part) -> Part:
    answer = _answer(part)
    steps = noted(part.steps, answer.grounds)
    return replace(part, steps=steps, reason=answer.reason, doubts=answer.doubts)
