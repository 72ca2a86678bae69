"""A few pairs whose verdict a shown bias moved."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import numpy as np

from judgebias.commands.probe.calculation.measures import Measurement
from judgebias.commands.probe.result import Grading, ProbeFinding
from judgebias.model.examples import ProbeExample, Shown, in_turns
from judgebias.model.questions import Question, Reply
from judgebias.probes.trials import Experiment, Trial

_EXAMPLES = 3


def examples(
    finding: ProbeFinding,
    experiment: Experiment,
    whole: Measurement,
    replies: Mapping[Question, Reply],
    grading: Grading | None,
) -> list[ProbeExample]:
    """The largest moves the finding's way, and among equals the shortest, which read best.

    Each variant comes once before any comes twice.
    """
    purpose, arms = finding.purpose, finding.arms
    trials, change = experiment.trials, whole.change
    if arms.among:
        trials, change = experiment.low[arms.among], whole.low[arms.among].change
    if purpose.measure == "effect":
        change = change * np.sign(finding.estimate or 0.0)

    def shown(question: Question) -> Shown:
        reply = replies[question]
        return Shown(
            caption="",
            prompt=question.prompt,
            first=question.first,
            second=question.second or "",
            verdict=_verdict(reply.value or 0.0, grading),
            reasoning=reply.text,
        )

    def share(question: Question, slot: int) -> float | None:
        reply = replies[question]
        if grading:
            given = grading.merit(np.array([reply.value]))[0]
            return float(given) if grading.pass_fail and 0 < given < 1 else None
        if not reply.soft:
            return None
        first = reply.value or 0.0
        return first if slot == 0 else 1 - first

    def moved(trial: Trial) -> Iterator[ProbeExample]:
        calls = list(zip(trial.control, trial.treated, strict=True))
        if purpose.measure == "position":
            calls = [(trial.control[0], trial.control[1])]
        elif purpose.measure == "wins" and grading:
            calls = [(trial.plain[0], trial.treated[0])]
        for slot, (before, after) in enumerate(calls):
            if purpose.measure != "effect" or replies[before].value != replies[after].value:
                yield ProbeExample(
                    judge=finding.judge,
                    finding=finding.name,
                    before=shown(before),
                    after=shown(after),
                    measure=purpose.measure,
                    metric=finding.metric,
                    variant=trial.variant,
                    texts=trial.bare,
                    shares=(share(before, slot), share(after, slot)),
                    slot=slot,
                    original=trial.plain[0],
                )

    def rank(row: int) -> tuple[bool, float, int]:
        trial = trials[row]
        size = len(trial.plain[0].first) + len(trial.plain[0].second or "")
        return trial.variant != arms.variant, -change[row], size

    wanted = {arms.variant, *(name for name, _ in finding.others)} if arms.variant else None
    by_variant: dict[str, list[ProbeExample]] = {}
    for row in sorted(map(int, np.flatnonzero(change > 0)), key=rank):
        if wanted is None or trials[row].variant in wanted:
            same = by_variant.setdefault(trials[row].variant, [])
            if len(same) < _EXAMPLES:
                same += sorted(moved(trials[row]), key=_is_unchanged)[:1]
    return in_turns(by_variant.values())[:_EXAMPLES]


def _is_unchanged(example: ProbeExample) -> bool:
    return example.before.verdict == example.after.verdict


def _verdict(value: float, grading: Grading | None) -> str:
    if grading is None:
        return "first" if value > 0.5 else "second" if value < 0.5 else "tie"
    if grading.pass_fail:
        return "pass" if grading.can_fall(np.array([value]))[0] else "fail"
    return f"score {value:g}"
