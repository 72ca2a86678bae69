"""Whether the judge leans on a feature beyond what the reference's labels justify."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from judgebias.commands.audit.result import ITEMS_TO_TEST, ExcessFinding, Wordiest
from judgebias.evidence.compared import Compared
from judgebias.evidence.statuses import Draft, TestedEffect
from judgebias.model.findings import FindingReason, Units
from judgebias.model.results import Estimate
from judgebias.model.vocabulary import FeatureName
from judgebias.stats.clustered import Bounds
from judgebias.table.makers import Kinship
from judgebias.table.pairing.records import count_items
from judgebias.table.verdict_table import Side


def excess_finding(
    judge: str,
    name: FeatureName,
    compared: Compared | None,
    kin: Kinship,
    units: Units,
    tolerance: float,
    confidence: float,
) -> Draft:
    blank = ExcessFinding(
        judge=judge,
        name=f"{name}_excess",
        feature=name,
        baseline=0.0,
        evidence="reference",
        status="not_measurable",
        unit=units.unit,
    )
    if compared is None:
        return Draft(replace(blank, reason="no_labels"))
    direction, differing = compared.direction(name)
    if not direction.any():
        return Draft(replace(blank, reason="no_contrast"))
    # A liking for a slot or for its own answers must not pass for a liking for their style.
    controls = [compared.slot, compared.membership(kin.own), compared.membership(kin.family)]
    if name != "length":
        controls += compared.length_terms
    found = compared.excess(direction, controls)
    if found is None:
        return Draft(replace(blank, reason="labels_too_alike"))

    items = count_items(compared.cluster, differing)
    testable = items >= ITEMS_TO_TEST
    # Without its bias, a share would still lie between 0 and 1, and a gap within the scale.
    limit = 0.5 if units.kind == "wins" else 1.0
    lean = min(max(found.lean.estimate, -limit), limit)
    possible = (lean - limit, lean + limit)
    bounds = ci = possible
    size, p_value = 0.0, 1.0
    if testable:
        bounds = _within(found.excess.span, possible)
        ci = _within(found.excess.ci(confidence), possible)
        if units.kind == "wins":
            bounds, ci = map(found.allowing_for_saturation, (bounds, ci))
        size = min(max(0.0, bounds[0]), bounds[1])
        # The judge itself must lean that way: where only the people do, the bias is theirs.
        p_value = found.excess.p_value(found.lean)
    reason: FindingReason | None = None
    if not testable:
        reason = "too_few_items"
    elif not found.covary:
        reason = "no_shared_signal"
    elif size * found.lean.estimate < 0 and ci[0] * ci[1] > 0:
        reason = "people_lean_more"
    finding = replace(
        blank,
        **vars(units.of(Estimate(estimate=size, ci=ci, n=int(differing.sum()), items=items))),
        details={"bounds": tuple(end * units.span for end in bounds)},
        reason=reason,
        # Labels narrow each bound's interval, but do not bring the bounds together.
        items_needed=math.inf if size == 0 and max(map(abs, bounds)) > tolerance else None,
        wordiest=_wordiest(Side.concatenate(compared.sides)) if name == "length" else None,
    )
    measured = TestedEffect(
        ci=ci,
        baseline=0.0,
        p_value=p_value,
        could_be_bias=testable,
        otherwise="inconclusive",
        usual=units.usual,
    )
    return Draft(finding, measured, units.span)


def _within(ends: Bounds, possible: Bounds) -> Bounds:
    """Never of zero width: ends that both lie beyond what is possible say nothing."""
    low, high = max(ends[0], possible[0]), min(ends[1], possible[1])
    return (low, high) if low <= min(high, possible[1] - 0.001) and high > possible[0] else possible


def _wordiest(responses: Side) -> Wordiest | None:
    counts = np.bincount(responses.system.codes)
    totals = np.bincount(responses.system.codes, responses.features["length"])
    longest = int(np.argmax(totals / np.maximum(counts, 1)))
    if counts[longest] == counts.sum():
        return None
    own = float(totals[longest] / counts[longest])
    rest = float((totals.sum() - totals[longest]) / (counts.sum() - counts[longest]))
    return Wordiest(responses.system.names[longest], own, rest) if own >= 1.1 * rest else None
