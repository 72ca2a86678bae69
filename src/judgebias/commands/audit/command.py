"""The function `audit`: its steps in order, and the result that users hold."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from typing import Unpack

from judgebias.commands.audit.calculation import Settings, audit_tables, system_names
from judgebias.commands.audit.layout import audit_layout
from judgebias.commands.audit.result import Audit
from judgebias.commands.audit.words import explained
from judgebias.model.grading import LabelsChosen
from judgebias.model.options import ReadKeywords, explains_reading
from judgebias.model.text import Command
from judgebias.read.open.files import arguments_of
from judgebias.report.document import Layout
from judgebias.workflow.checks import check_confidence, check_labels_chosen, check_tolerance
from judgebias.workflow.destination import Destination
from judgebias.workflow.gates import findings_gate
from judgebias.workflow.loading import load
from judgebias.workflow.own import OwnOption, parse_own
from judgebias.workflow.presented import FindingsResult


class AuditResult(FindingsResult, Audit):
    """What `audit` returns: `findings`, and in `judges` what else was learned of each."""

    def _layout(self) -> Layout:
        return audit_layout(self)


@explains_reading
def audit(
    source: object,
    *,
    reference: object = None,
    by: str | None = None,
    tolerance: float = 0.03,
    fail_on: str | Sequence[str] | None = None,
    own: OwnOption = None,
    labels_chosen: LabelsChosen | None = None,
    confidence: float = 0.95,
    executor: Executor | None = None,
    html: Destination | None = None,
    **reading: Unpack[ReadKeywords],
) -> AuditResult:
    """Measure each judge's biases, with intervals, statuses and fixes.

    A finding is a `bias` only if an experiment (both orders, or a random one) or people's labels
    show it. A judge that scores single responses is measured response by response.

    Args:
        source: Verdicts or scores: a path, several paths, a frame or a list of dicts.
        reference: People's labels on some of the same pairs or responses, in any of those forms.
        by: A column whose values are audited apart as well.
        tolerance: A finding whose interval stays this close to no bias is `clear`. For scores it
            is a share of the scale's range.
        fail_on: Names of findings, or "any". Sets `result.gate`; `result.require()` raises.
        own: Each judge's own systems, where their names do not say: `{"gpt-4": ["new"]}`.
        labels_chosen: How the labelled responses were picked, as for `validate`.
        confidence: The level of the intervals. One less this is the chance of any false `bias`.
        executor: Reads many files in parallel.
        html: Also writes the report here.

    Example:
        >>> result = audit("judgebias-demo/verdicts.csv", reference="judgebias-demo/labels.csv")
        >>> position = next(one for one in result.findings if one.name == "position")
        >>> position.status, position.ci[0] > position.baseline
        ('bias', True)
        >>> result.require("position")
        Traceback (most recent call last):
        AssertionError: Bias was shown: position ...
    """
    check_confidence(confidence)
    check_tolerance(tolerance)
    check_labels_chosen(labels_chosen)
    loaded = load(source, reference=reference, by=by, executor=executor, **reading)
    judges = {judge for table in loaded.tables for judge in table.judge.names}
    systems = {system for table in loaded.tables for system in system_names(table)}

    owned = parse_own(own, judges, systems)

    def command(name: str) -> Command:
        if name == "label":
            return loaded.grading()
        if name not in ("compare", "validate"):
            return loaded.command(name)
        mine = {judge: ",".join(systems) for judge, systems in owned.items()}
        return loaded.command(name).given(
            reference=arguments_of(reference), own=mine if mine and name == "compare" else None
        )

    settings = Settings(
        tolerance=tolerance, confidence=confidence, own=owned, labels_chosen=labels_chosen
    )
    record = audit_tables(loaded.tables, loaded.references, settings, by)
    record = explained(replace(record, inputs=loaded.inputs, warnings=loaded.warnings), command)
    if fail_on is not None:
        record = replace(record, gate=findings_gate(record, fail_on))
    return AuditResult._of(record, loaded, html)
