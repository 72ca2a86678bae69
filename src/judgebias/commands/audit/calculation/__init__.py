"""Which biases each judge of a table has."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from judgebias.commands.audit.calculation.judges import (
    Examination,
    Examined,
    Settings,
    system_names,
)
from judgebias.commands.audit.notices import failures_matter
from judgebias.commands.audit.result import Audit, JudgeProfile, SliceFindings
from judgebias.evidence.statuses import Draft, with_statuses
from judgebias.model.findings import Finding
from judgebias.table.pairing import slices
from judgebias.table.pairing.tally import total_calls
from judgebias.table.verdict_table import Table

__all__ = ["Settings", "audit_tables", "system_names"]


def audit_tables(
    tables: Sequence[Table],
    references: Sequence[Table | None] | None = None,
    settings: Settings | None = None,
    brief: bool = False,
) -> Audit:
    """Several tables are several metrics, each with its reference. A judge's name says which.

    `brief` gives the findings without the judges' profiles.
    """
    settings = settings or Settings()
    names: set[str] = set()

    def examined(examination: Examination) -> Examined:
        found, table = examination.result(), examination.table
        names.update(one.judge for one in found.profiles)
        kind = "scores" if table.pointwise else "pairs"
        return _renamed(found, table.reading.metric or kind) if len(tables) > 1 else found

    whole: list[Examined] = []
    sliced: dict[str, list[Draft]] = {}
    for table, reference in zip(tables, references or [None] * len(tables), strict=True):
        whole.append(examined(Examination(table, reference, settings, brief)))
        if settings.by is not None:
            for name, rows in slices(table):
                part = Examination(rows, reference, settings, brief=True, grades=whole[-1].grades)
                sliced.setdefault(name, []).extend(examined(part).drafts)
    overall = [draft for part in whole for draft in part.drafts]
    every = [draft for part in (overall, *sliced.values()) for draft in part]
    findings = iter(with_statuses(every, settings.tolerance, settings.confidence))
    of_whole = list(islice(findings, len(overall)))

    profiles = tuple(profile for part in whole for profile in part.profiles)
    by_judge = {profile.judge: profile for profile in profiles}
    notices = [notice for part in whole for notice in part.notices]
    for profile in profiles:
        if profile.failures and profile.failures.matter:
            notices.append(failures_matter(profile.judge, profile.failures, profile.table))
    metrics = {profile.table.metric for profile in profiles} - {""}
    by_metric = len(names) == 1 and len(tables) > 1 and len(metrics) == len(tables)
    return Audit(
        calls=total_calls(part.calls for part in whole),
        confidence=settings.confidence,
        notices=tuple(notices),
        tolerance=settings.tolerance,
        findings=tuple(_with_range(one, by_judge.get(one.judge)) for one in of_whole),
        judges=profiles,
        reference_labels=max(part.reference_labels for part in whole),
        by=settings.by,
        slices=tuple(
            SliceFindings(slice=name, findings=tuple(islice(findings, len(drafts))))
            for name, drafts in sliced.items()
        ),
        flips=tuple(flip for part in whole for flip in part.flips),
        labels_lean=any(part.labels_lean for part in whole),
        sole_judge=names.pop() if by_metric else "",
    )


def _with_range(finding: Finding, profile: JudgeProfile | None) -> Finding:
    """With what a gate must know of its judge."""
    if profile is None:
        return finding
    return replace(
        finding,
        usual_range=profile.table.biases.usual_range if finding.unit == "score" else 1.0,
        failed_share=profile.failures.share if profile.failures else 0.0,
    )


def _renamed(found: Examined, metric: str) -> Examined:
    def name(judge: str) -> str:
        return f"{judge} ({metric})"

    return replace(
        found,
        drafts=[
            one._replace(finding=replace(one.finding, judge=name(one.finding.judge)))
            for one in found.drafts
        ],
        profiles=[replace(one, judge=name(one.judge)) for one in found.profiles],
        flips=tuple(replace(one, judge=name(one.judge)) for one in found.flips),
    )
