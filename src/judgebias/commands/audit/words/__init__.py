"""An audit in words."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from judgebias.commands.audit.notices import FailuresMatter
from judgebias.commands.audit.result import Audit, Failures, JudgeProfile
from judgebias.commands.audit.words.findings import worded
from judgebias.commands.audit.words.headline import headline
from judgebias.commands.audit.words.suggestions import Start, Suggestions
from judgebias.model.findings import Finding
from judgebias.model.phrases import percent
from judgebias.model.sentences import sentence, warned
from judgebias.model.text import Command
from judgebias.model.vocabulary import FEATURES

_WHY_LONG_FAIL = "Check the context size and token cap."
_WHY_SHORT_FAIL = (
    "Look for empty responses and refusals, and tell the judge how to grade them: leaving them out "
    "flatters the system that wrote them."
)


def explained(audit: Audit, start: Start = Command) -> Audit:
    leaning = {one.subject for one in audit.findings if one.status == "association"}
    probes = list(dict.fromkeys(one.probe for name, one in FEATURES.items() if name in leaning))
    suggest = {one.judge: Suggestions(start, one.table, probes) for one in audit.judges}

    def in_words(findings: Iterable[Finding]) -> tuple[Finding, ...]:
        return tuple(worded(finding, suggest[finding.judge]) for finding in findings)

    return replace(
        warned(audit),
        headline=headline(audit),
        findings=in_words(audit.findings),
        judges=tuple(map(_with_failures, audit.judges)),
        slices=tuple(replace(part, findings=in_words(part.findings)) for part in audit.slices),
    )


def _with_failures(profile: JudgeProfile) -> JudgeProfile:
    if profile.failures is None:
        return profile
    summary = _failed(profile.failures, profile.table.length_unit)
    return replace(profile, failures=replace(profile.failures, summary=summary))


def _failed(failures: Failures, length_unit: str) -> str:
    said = (
        f"{failures.calls:,} of {failures.read:,} calls failed ({percent(failures.share)}) and "
        "are left out."
    )
    if failures.goes_with_length:
        failed, others = failures.lengths
        said += (
            f" Failures go with length: their responses average {failed:,.0f} {length_unit}, the "
            f"others {others:,.0f}. "
        )
        said += _WHY_LONG_FAIL if failed > others else _WHY_SHORT_FAIL
    if failures.goes_with_systems:
        said += f" Failures go with a system: {', '.join(failures.goes_with_systems)}."
    return said
