"""The function `audit`: its steps in order, and the result that users hold."""

from __future__ import annotations

from dataclasses import replace

from judgebias.commands.audit.calculation import Settings, audit_tables, system_names
from judgebias.commands.audit.layout import audit_layout
from judgebias.commands.audit.options import Options
from judgebias.commands.audit.result import Audit
from judgebias.commands.audit.words import explained
from judgebias.commands.audit.words.headline import headline
from judgebias.model.text import Command
from judgebias.read.open.files import arguments_of
from judgebias.report.document import Layout
from judgebias.workflow.command import command
from judgebias.workflow.findings import FindingsResult, findings_gate
from judgebias.workflow.loading import load_for
from judgebias.workflow.own import parse_own


class AuditResult(FindingsResult, Audit):
    """What `audit` returns: `findings`, and in `judges` what else was learned of each."""

    def _layout(self) -> Layout:
        return audit_layout(self)


@command(Options)
def audit(options: Options) -> AuditResult:
    """Measure each judge's biases, with intervals, statuses and fixes.

    A finding is a `bias` only if an experiment (both orders, or a random one) or people's labels
    show it. A judge that scores single responses is measured response by response.
    The chance of any false `bias` is one less `confidence`.

    Example:
        >>> result = audit("judgebias-demo/verdicts.csv", reference="judgebias-demo/labels.csv")
        >>> position = next(one for one in result.findings if one.name == "position")
        >>> position.status, position.ci[0] > position.baseline
        ('bias', True)
        >>> result.require("position")
        Traceback (most recent call last):
        AssertionError: Bias was shown: position ...
    """
    loaded = load_for(options, options.source)
    judges = {judge for table in loaded.tables for judge in table.judge.names}
    systems = {system for table in loaded.tables for system in system_names(table)}
    owned = parse_own(options.own, judges, systems)

    def suggested(name: str) -> Command:
        if name == "label":
            return loaded.grading()
        if name not in ("compare", "validate"):
            return loaded.command(name)
        mine = {judge: ",".join(systems) for judge, systems in owned.items()}
        return loaded.command(name).given(
            reference=arguments_of(options.reference),
            own=mine if mine and name == "compare" else None,
        )

    settings = replace(Settings(**vars(options)), own=owned)
    record = audit_tables(loaded.tables, loaded.references, settings)
    record = explained(replace(record, inputs=loaded.inputs, warnings=loaded.warnings), suggested)
    if options.fail_on is not None:
        record = replace(record, gate=findings_gate(record, options.fail_on))
        record = replace(record, headline=headline(record))
    return AuditResult._of(record, loaded)
