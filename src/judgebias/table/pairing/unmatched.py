"""Refusing a reference that fits nothing: to go on would let the judge decide alone."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from judgebias.model.errors import InputError
from judgebias.table.columns import constant
from judgebias.table.pairing.notices import Mismatch, no_label_matches, which_item
from judgebias.table.pairing.pair_up import pair_up
from judgebias.table.pairing.scores import score_up
from judgebias.table.pairing.subsets import judges_and_people
from judgebias.table.verdict_table import Table


def require_a_match(tables: Sequence[Table], labels: Table) -> None:
    reasons = []
    fitting = [table for table in tables if table.pointwise or not labels.pointwise]
    for table in fitting or tables:
        if not table.is_reference.all():
            table = judges_and_people(table, None)[0]
        # A label that fits a tuned row is a match too.
        untuned = replace(table.a, extras={})
        table = replace(table, a=untuned, human=constant(np.nan, len(table), np.float64))
        on_items = np.isin(table.item, labels.item)
        match = score_up if table.pointwise and labels.pointwise else pair_up
        # The labelled items nearly always settle it, which spares pairing a large table twice.
        if on_items.any() and match(table.take(on_items), labels).reference_labels:
            return
        matched = match(table, labels)
        if matched.reference_labels:
            return
        codes = {notice.code for notice in matched.notices}
        if "stale_labels" in codes:  # That is said above the judge's answer, and ends any gate.
            return
        # Where none matched, a notice has this code only if each fits several rows.
        reasons.append(_why(table, labels, bool(on_items.any()), ambiguous="labels" in codes))
    raise reasons[0]


def _why(table: Table, labels: Table, shares_items: bool, ambiguous: bool) -> InputError:
    ours, theirs = table.reading.columns, labels.reading.columns
    unknown = _systems(labels) - _systems(table) if labels.reading.named_systems else set()
    why: Mismatch
    if ambiguous:
        why = "several_responses" if labels.pointwise else "several_pairs"
    elif shares_items:
        why = "systems" if unknown else "turns"
    else:
        why = "no_item" if "item" in ours and "item" not in theirs else "other_items"
    choices = [choice for question in labels.reading.questions for choice in question.choices]
    if choices and why in ("no_item", "other_items"):
        return which_item(labels.reading.sources, table.reading.sources, choices)
    return no_label_matches(
        why,
        sources=labels.reading.sources,
        judged_sources=table.reading.sources,
        item_column=ours.get("item"),
        shared_prompt_column=ours.get("prompt") if "prompt" in theirs else None,
        unknown_systems=tuple(sorted(unknown)),
        judged_systems=tuple(sorted(_systems(table))),
    )


def _systems(table: Table) -> set[str]:
    return {name for side in (table.a, table.b) if side for name in side.system.counts()}
