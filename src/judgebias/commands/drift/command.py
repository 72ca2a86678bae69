"""The function `drift`: its steps in order, and the result that users hold."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace

from judgebias.commands.drift.calculation import drift_between
from judgebias.commands.drift.layout import drift_layout
from judgebias.commands.drift.options import Options
from judgebias.commands.drift.result import ChangedVerdict, Drift, Served
from judgebias.commands.drift.words import explained, headline
from judgebias.model.categories import is_name
from judgebias.model.text import quotation
from judgebias.read.open.files import arguments_of
from judgebias.report.document import Layout
from judgebias.table.verdict_table import RESPONSE_ROLES, Record
from judgebias.workflow.command import command
from judgebias.workflow.findings import FindingsResult, findings_gate
from judgebias.workflow.loading import Loaded, load_for


class DriftResult(FindingsResult, Drift):
    """What `drift` returns: `findings`, and in `changes` the verdicts that moved furthest."""

    def _layout(self) -> Layout:
        return drift_layout(self)


@command(Options)
def drift(options: Options) -> DriftResult:
    """Say what moved between two runs of a judge beyond its own noise, and on which responses.

    Each pair or response is set against itself in the other run, so both must hold the same ones.
    It serves a vendor's silent update as well as your own change of model or prompt.
    The chance of any false `drift` is one less `confidence`.

    Example:
        >>> monday = [{"item": n, "score": n % 10 < 6} for n in range(800)]
        >>> friday = [{"item": n, "score": n % 10 < 7} for n in range(800)]
        >>> level = drift(monday, friday).findings[0]
        >>> print(level.status, f"{level.before:.0%} to {level.after:.0%}")
        drift 60% to 70%
    """
    old, new = (load_for(options, run, one_of_two=True) for run in (options.before, options.after))
    record = drift_between(
        old.tables,
        new.tables,
        old.references,
        labels_chosen=options.labels_chosen,
        tolerance=options.tolerance,
        confidence=options.confidence,
        same_source=bool(old.source.arguments) and old.source.arguments == new.source.arguments,
    )
    before = _rows(old, (one.origins[0] for one in record.changes))
    after = _rows(new, (one.origins[1] for one in record.changes))
    earlier, labels = old.inputs[: len(old.tables)], old.inputs[len(old.tables) :]
    record = replace(
        record,
        inputs=(*earlier, *new.inputs[: len(new.tables)], *labels),
        warnings=old.warnings + new.warnings,
        changes=tuple(_with_texts(one, before, after) for one in record.changes),
        served_before=_served(before.values()),
        served_after=_served(after.values()),
    )
    audit_after = new.command("audit").given(reference=arguments_of(options.reference))
    record = explained(record, audit_after)
    if options.fail_on is not None:
        record = replace(record, gate=findings_gate(record, options.fail_on))
    return DriftResult._of(replace(record, headline=headline(record)))


def _rows(run: Loaded, origins: Iterable[int]) -> dict[int, Record]:
    """With each table's first and last, which say what served the run."""
    ends = (int(origin) for table in run.tables for origin in table.origin[[0, -1]])
    return {row.origin: row for row in run.source.records(sorted({*origins, *ends}))}


def _served(rows: Iterable[Record]) -> Served:
    cells = [row.other for row in rows]
    models, fingerprints = (
        tuple(sorted({str(row[name]) for row in cells if row.get(name)}))
        for name in ("served_model", "served_fingerprint")
    )
    return Served(models=models, fingerprints=fingerprints)


def _with_texts(
    change: ChangedVerdict, before: Mapping[int, Record], after: Mapping[int, Record]
) -> ChangedVerdict:
    if change.origins[0] not in before or change.origins[1] not in after:
        return change
    old, new = before[change.origins[0]].roles, after[change.origins[1]].roles
    responses = [text for role in RESPONSE_ROLES if (text := old.get(role)) is not None]
    if change.flipped:
        responses.reverse()
    item = old.get("item")
    return replace(
        change,
        item=quotation(item) if item and (item == old.get("prompt") or not is_name(item)) else item,
        prompt=quotation(old.get("prompt")),
        responses=tuple(map(quotation, responses)),
        reasoning_before=quotation(old.get("reasoning")),
        reasoning_after=quotation(new.get("reasoning")),
    )
