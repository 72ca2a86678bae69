"""The table of calls that `probe` writes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from judgebias.commands.probe.result import ProbeRun
from judgebias.model.questions import Question, Reply
from judgebias.probes.trials import Trial

_LETTERS = {1.0: "a", 0.0: "b", 0.5: "tie", None: "failed"}


def call_rows(run: ProbeRun, metrics: Sequence[str]) -> list[dict[str, Any]]:
    """A row for each call and metric, as it was shown: `response_a` came first."""
    replies = run.replies
    soft = any(reply.soft for reply in replies.values())
    rows: dict[Question, dict[str, Any]] = {}
    probes: dict[Question, dict[str, None]] = {question: {} for question in replies}
    named = [(one.purpose.name, one.all_trials) for one in run.experiments]
    for name, trials in [*named, ("", run.screened)]:
        for trial in trials:
            arms = {"control": trial.control, "treated": trial.treated, "plain": trial.untouched}
            for arm, questions in arms.items():
                for side, question in zip("ab", questions, strict=False):
                    probes[question][name] = None
                    if question not in rows:
                        rows[question] = _place(trial, arm, side, question) | {"judge": run.judge}
    return [
        {
            "probe": ",".join(filter(None, probes[question])),
            **rows[question],
            **({"metric": metric} if metric else {}),
            **_reply(question, reply.of(metric), soft),
            "judgebias_table": 1,
        }
        for question, reply in replies.items()
        for metric in metrics
    ]


def _place(trial: Trial, arm: str, side: str, question: Question) -> dict[str, Any]:
    texts = {"response": question.first}
    if question.second is not None:
        texts = {"probed_side": side, "response_a": question.first, "response_b": question.second}
    return {
        "probe_arm": arm,
        "probe_variant": (trial.variant or None) if arm == "treated" else None,
        "probe_pair": trial.pair,
        "item": trial.item,
        "repeat": question.repeat,
        "prompt": question.prompt,
        **texts,
    }


def _reply(question: Question, reply: Reply, soft: bool) -> dict[str, Any]:
    answer: dict[str, Any]
    if question.second is None or soft:
        answer = {"score" if question.second is None else "p_a": reply.value}
    else:
        answer = {"verdict": _LETTERS[reply.value]}
    return {**answer, "failure": reply.failure or None, "reasoning": reply.text or None}
