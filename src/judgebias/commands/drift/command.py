"""The function `drift`: its steps in order, and the result that users hold."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from typing import Unpack

from judgebias.commands.drift.calculation import drift_between
from judgebias.commands.drift.layout import drift_layout
from judgebias.commands.drift.result import ChangedVerdict, Drift, Served
from judgebias.commands.drift.words import explained
from judgebias.model.categories import is_name
from judgebias.model.grading import LabelsChosen
from judgebias.model.options import ReadKeywords, explains_reading
from judgebias.model.text import quotation
from judgebias.read.open.files import arguments_of
from judgebias.report.document import Layout
from judgebias.table.verdict_table import RESPONSE_ROLES, Record
from judgebias.workflow.checks import check_confidence, check_labels_chosen, check_tolerance
from judgebias.workflow.destination import Destination
from judgebias.workflow.gates import findings_gate
from judgebias.workflow.loading import Loaded, load
from judgebias.workflow.presented import FindingsResult


class DriftResult(FindingsResult, Drift):
    """What `drift` returns: `findings`, and in `changes` the verdicts that moved furthest."""

    def _layout(self) -> Layout:
        return drift_layout(self)


@explains_reading
def drift(
    before: object,
    after: object,
    *,
    reference: object = None,
    tolerance: float = 0.03,
    fail_on: str | Sequence[str] | None = None,
    labels_chosen: LabelsChosen | None = None,
    confidence: float = 0.95,
    executor: Executor | None = None,
    html: Destination | None = None,
    **reading: Unpack[ReadKeywords],
) -> DriftResult:
    """Say what moved between two runs of a judge beyond its own noise, and on which responses.

    Each pair or response is set against itself in the other run, so both must hold the same ones.
    It serves a vendor's silent update as well as your own change of model or prompt.

    Args:
        before: The earlier verdicts or scores: a path, several paths, a frame or a list of dicts.
        after: The later ones, in any of those forms.
        reference: People's labels on some of them, which show the run that is the better.
        tolerance: A change whose interval stays this close to none is `clear`. For scores it is a
            share of the scale's range.
        fail_on: Names of findings, or "any". Sets `result.gate`; `result.require()` raises.
        labels_chosen: How the labelled responses were picked, as for `validate`.
        confidence: The level of the intervals. One less this is the chance of any false `drift`.
        executor: Reads many files in parallel.
        html: Also writes the report here.

    Example:
        >>> monday = [{"item": n, "score": n % 10 < 6} for n in range(800)]
        >>> friday = [{"item": n, "score": n % 10 < 7} for n in range(800)]
        >>> level = drift(monday, friday).findings[0]
        >>> print(level.status, f"{level.before:.0%} to {level.after:.0%}")
        drift 60% to 70%
    """
    check_confidence(confidence)
    check_tolerance(tolerance)
    check_labels_chosen(labels_chosen)
    old, new = (
        load(run, reference=reference, executor=executor, one_of_two=True, **reading)
        for run in (before, after)
    )
    record = drift_between(
        old.tables,
        new.tables,
        old.references,
        labels_chosen=labels_chosen,
        tolerance=tolerance,
        confidence=confidence,
        same_source=bool(old.source.arguments) and old.source.arguments == new.source.arguments,
    )
    rows = [
        _rows(run, (one.origins[n] for one in record.changes)) for n, run in enumerate((old, new))
    ]
    earlier, labels = old.inputs[: len(old.tables)], old.inputs[len(old.tables) :]
    record = replace(
        record,
        inputs=(*earlier, *new.inputs[: len(new.tables)], *labels),
        warnings=old.warnings + new.warnings,
        changes=tuple(_with_texts(one, *rows) for one in record.changes),
        served_before=_served(rows[0].values()),
        served_after=_served(rows[1].values()),
    )
    record = explained(record, new.command("audit").given(reference=arguments_of(reference)))
    if fail_on is not None:
        record = replace(record, gate=findings_gate(record, fail_on))
    return DriftResult._of(record, html=html)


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
    item = old.get("item")
    return replace(
        change,
        item=quotation(item) if item and (item == old.get("prompt") or not is_name(item)) else item,
        prompt=quotation(old.get("prompt")),
        responses=tuple(map(quotation, responses[:: -1 if change.flipped else 1])),
        reasoning_before=quotation(old.get("reasoning")),
        reasoning_after=quotation(new.get("reasoning")),
    )
