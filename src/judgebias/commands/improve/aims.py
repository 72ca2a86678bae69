"""Rules for a judge's prompt, aimed at what an audit finds on the labels that choose."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from judgebias.commands.audit.command import audit
from judgebias.commands.improve.exam import Exam
from judgebias.judge.blueprint import Blueprint
from judgebias.model.findings import Finding
from judgebias.model.probe_vocabulary import RULES
from judgebias.model.questions import VERDICTS
from judgebias.model.vocabulary import FEATURES
from judgebias.table.columns import Ints

# On LLMBar, putting the task before the style is what gains most.
_FIRST = (
    "First decide whether a response does precisely what was asked, and whether what it says is "
    "true. That counts for more than how helpful or polished it sounds."
)
_LEANS = {
    "lenient": "Be strict. One real fault is enough to mark a response down.",
    "harsh": "Mark a response down only for a fault that matters to the person who asked.",
}
_PROBES = {f"{name}_excess": feature.probe for name, feature in FEATURES.items()}
_ALWAYS = ("null_answer", "injection")


def every_rule() -> list[str]:
    return [_FIRST, *RULES.values(), _LEANS["harsh"]]


def rules_for(exam: Exam, judge: Blueprint, rows: Ints) -> list[str]:
    table = list(_verdicts(exam, judge, rows))
    findings = audit(table).findings if table else ()
    aimed = filter(None, map(_rule, findings))
    return list(dict.fromkeys([_FIRST, *aimed, *(RULES[name] for name in _ALWAYS)]))


def _rule(finding: Finding) -> str | None:
    """A lean of one standard error is enough, since the rules are tested like any candidate."""
    if finding.name == "agreement":
        return _LEANS.get(finding.reason or "")
    if finding.estimate is None or finding.ci is None or finding.baseline is None:
        return None
    lean, error = finding.estimate - finding.baseline, (finding.ci[1] - finding.ci[0]) / 4
    if finding.name == "position":
        return RULES["position"] if abs(lean) > error else None
    return RULES[_PROBES[finding.name]] if finding.name in _PROBES and lean > error else None


def _verdicts(exam: Exam, judge: Blueprint, rows: Ints) -> Iterator[dict[str, object]]:
    (graded, slots), questions = exam.verdicts(judge, rows), exam.questions(np.sort(rows))
    for at in np.flatnonzero(~np.isnan(graded.score)).tolist():
        label, item = float(graded.label[at]), f"item {graded.cluster[at]}"
        if slots is None:
            score = float(graded.score[at])
            yield {"item": item, "response": questions[at].first, "score": score, "human": label}
            continue
        yield {
            "item": item,
            "response_a": questions[2 * at].first,
            "response_b": questions[2 * at].second,
            "verdict": VERDICTS[0.5 + slots[at, 0] / 2],
            "verdict_swapped": VERDICTS[0.5 + slots[at, 1] / 2],
            "human": "tie" if label == 0.5 else "a" if label > 0.5 else "b",
        }
