"""An audit in words."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from judgebias.commands.audit.notices import failed_calls
from judgebias.commands.audit.result import Audit, JudgeProfile
from judgebias.commands.audit.words.findings import worded
from judgebias.commands.audit.words.headline import headline
from judgebias.commands.audit.words.suggestions import Start, Suggestions
from judgebias.model.findings import Finding
from judgebias.model.results import warned
from judgebias.model.text import Command
from judgebias.model.vocabulary import FEATURES


def explained(audit: Audit, start: Start = Command) -> Audit:
    leaning = {one.subject for one in audit.findings if one.status == "association"}
    probes = list(dict.fromkeys(one.probe for name, one in FEATURES.items() if name in leaning))
    suggest = {one.judge: Suggestions(start, one.table, probes) for one in audit.judges}

    def in_words(findings: Iterable[Finding]) -> tuple[Finding, ...]:
        return tuple(worded(finding, suggest[finding.judge]) for finding in findings)

    said = replace(
        warned(audit),
        findings=in_words(audit.findings),
        judges=tuple(map(_with_failures, audit.judges)),
        slices=tuple(replace(part, findings=in_words(part.findings)) for part in audit.slices),
    )
    return replace(said, headline=headline(said))


def _with_failures(profile: JudgeProfile) -> JudgeProfile:
    if profile.failures is None:
        return profile
    summary = failed_calls(profile.failures, profile.table)
    return replace(profile, failures=replace(profile.failures, summary=summary))
