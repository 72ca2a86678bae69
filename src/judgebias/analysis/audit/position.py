"""Position bias, and the flip rate that is so often mistaken for it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from judgebias.evidence.rates import flip_rate, has_swaps, share, sign_test
from judgebias.evidence.statuses import Draft, TestedEffect
from judgebias.model.columns import Floats
from judgebias.model.findings import OrderFinding
from judgebias.model.results import Design
from judgebias.pairing import Verdicts
from judgebias.pairing.design import slot_weights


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
    calls = *first_slot_calls(verdicts), verdicts.pairs.item
    figure, measured = share(*calls, confidence), None
    if figure.ci is not None:
        found = {**vars(figure), "has_flips": bool(rate.estimate)}
        position = replace(position, **found, reason=None)
        measured = TestedEffect(
            ci=figure.ci, baseline=0.5, p_value=sign_test(*calls), could_be_bias=True
        )
    return [Draft(flips), Draft(position, measured)]


def first_slot_calls(verdicts: Verdicts) -> tuple[Floats, Floats]:
    """The first slot's wins, of the decisive calls in which each response had the same chance."""
    if verdicts.design == "randomised":
        weights = slot_weights(verdicts)
    elif has_swaps(verdicts):
        weights = (~np.isnan(verdicts.a_first + verdicts.b_first)).astype(np.float32)
    else:
        weights = np.zeros(len(verdicts), np.float32)
    return weights * verdicts.first_wins, weights * verdicts.decisive
