"""Position bias, and the flip rate that is so often mistaken for it."""

from __future__ import annotations

from dataclasses import replace

from judgebias.commands.audit.result import OrderFinding
from judgebias.evidence.rates import first_slot_calls, flip_rate, share, sign_test
from judgebias.evidence.statuses import Draft, TestedEffect
from judgebias.model.results import Design
from judgebias.table.pairing import Verdicts


def without_order(judge: str, design: Design) -> list[Draft]:
    flips = OrderFinding(
        judge=judge,
        name="flip_rate",
        baseline=None,
        evidence="experiment",
        status="not_measurable",
        reason="design",
        design=design,
    )
    return [Draft(flips), Draft(replace(flips, name="position", baseline=0.5))]


def order_findings(verdicts: Verdicts, chose_second_order: bool, confidence: float) -> list[Draft]:
    flips, position = (draft.finding for draft in without_order(verdicts.judge, verdicts.design))
    if (rate := flip_rate(verdicts, confidence)).n:
        flips = replace(flips, **vars(rate), status="info", reason=None)
    if chose_second_order:
        return [Draft(flips), Draft(replace(position, reason="second_order_chosen"))]
    calls = *first_slot_calls(verdicts), verdicts.pairs.cluster
    figure, measured = share(*calls, confidence), None
    if figure.ci is not None:
        found = {**vars(figure), "has_flips": bool(rate.estimate)}
        position = replace(position, **found, reason=None)
        measured = TestedEffect(
            ci=figure.ci, baseline=0.5, p_value=sign_test(*calls), could_be_bias=True
        )
    return [Draft(flips), Draft(position, measured)]
