"""From measurements to findings: statuses, and what the positive control makes of them."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from judgebias.commands.probe.calculation.measures import Measurement
from judgebias.commands.probe.result import (
    ENOUGH_MOVABLE,
    MoreItems,
    MorePairs,
    ProbeFinding,
    ProbeReason,
    ProbeSample,
)
from judgebias.evidence.rates import estimate_of
from judgebias.evidence.sizes import Sampling, about, fewest, forecast
from judgebias.evidence.statuses import (
    Decided,
    TestedEffect,
    assign_statuses,
    settling_bar,
    sharing,
)
from judgebias.model.findings import Status
from judgebias.model.probe_vocabulary import POSITIVE_CONTROL, Low, Purpose
from judgebias.stats.clustered import SIGNED, UNIT, no_variance_interval

_NOTICEABLE = 0.03
"""A drop must be shown to exceed this, so that a coin all but never passes for a reader."""
_TESTED = ("effect", "wins", "position")
_MOST_PAIRS = 100_000


class Probed(NamedTuple):
    judge: str
    """With its metric, where a call gives several."""
    purpose: Purpose
    whole: Measurement


def findings(
    probed: Sequence[Probed], tolerance: float, confidence: float, sample: ProbeSample
) -> list[ProbeFinding]:
    """Give all of a run's probes and metrics at once: they share one chance of a false alarm."""
    tested = [at for at, one in enumerate(probed) if one.purpose.measure in _TESTED]
    strict = (1 - confidence) / max(len(tested), 1)
    reported = [_reported(one.purpose, one.whole, tolerance, strict) for one in probed]
    candidates = [_candidate(probed[at].purpose, reported[at].found) for at in tested]
    decided = dict(zip(tested, assign_statuses(candidates, tolerance, confidence), strict=True))
    numb = {
        judge
        for judge, purpose, whole in probed
        if purpose == POSITIVE_CONTROL and not (_punished(whole) == "clear" and _halved(whole))
    }
    tests = sharing(list(decided.values()))
    chances = {
        at: _chance(probed[at].purpose, reported[at].found, tolerance, tests, sample)
        for at in tested
        if decided[at].status == "inconclusive" and probed[at].judge not in numb
    }
    # A share that lies on the tolerance itself is never settled, and must not hold up the rest.
    chances = {at: one for at, one in chances.items() if one(_MOST_PAIRS) > 0.99}
    more_data = _more_data(list(chances.values()), tolerance, confidence, sample)

    results = []
    for at, (judge, purpose, whole) in enumerate(probed):
        found, decision = reported[at].found, decided.get(at)
        status, why = _status(purpose, found, decision, judge not in numb, tolerance)
        if limit := _ceiling_or_floor(purpose, whole, status, tolerance):
            status, why = "inconclusive", limit
        wide = status == "inconclusive" and why in (None, "too_wide", "maybe_noise")
        planned = at in chances or isinstance(more_data, MoreItems)
        finding = replace(
            blank(judge, purpose),
            **vars(found.figure),
            status=status,
            unit="share" if purpose.measure in ("position", "repeat", "wins") else "points",
            p_value=decision.p_value if decision else None,
            details=_details(whole, reported[at], why),
            moved=int(np.count_nonzero(found.change)),
            trials=len(found.change),
            score_moved=found.score_moved,
            strongest=_strongest(found),
            others=_others(whole, reported[at].variant, tolerance),
            why=why,
            largest=decision.largest if decision else 0.0,
            needs=more_data if wide and planned else None,
        )
        results.append(finding)
    return results


def blank(judge: str, purpose: Purpose) -> ProbeFinding:
    return ProbeFinding(
        judge=judge,
        name=purpose.name,
        baseline=purpose.baseline,
        evidence="experiment",
        status="not_measurable",
        purpose=purpose,
    )


class _Reported(NamedTuple):
    found: Measurement
    variant: str = ""
    among: Low | None = None


def _reported(purpose: Purpose, whole: Measurement, tolerance: float, strict: float) -> _Reported:
    """The mean over all wordings and responses, unless it hides a part that is shown to move.

    Cheerful up and angry down cancel, and a response that passes cannot rise. The mean and each
    such part have equal shares of the chance of a false alarm.
    """
    if whole.worst:
        name, worst = whole.worst
        return _Reported(worst, name if worst.interval.estimate else "")
    parts = [_Reported(whole)]
    if purpose.measure == "effect" and whole.variants:
        name, strongest = min(whole.variants.items(), key=lambda named: named[1].p_value)
        parts.append(_Reported(_one_of(len(whole.variants), strongest), name))
    parts += [_Reported(found, among=kind) for kind, found in whole.low.items()]
    parts = [part._replace(found=_one_of(len(parts), part.found)) for part in parts]

    def shows(part: _Reported) -> bool:
        size = part.found.interval.estimate
        harm = {"up": size, "down": -size, "either": abs(size)}[purpose.harmful]
        return part.found.p_value <= strict and (size if part.among else harm) > tolerance

    return next(filter(shows, parts), parts[0])


def _one_of(tests: int, found: Measurement) -> Measurement:
    return replace(found, p_value=min(tests * found.p_value, 1.0))


def _ceiling_or_floor(
    purpose: Purpose, whole: Measurement, status: Status, tolerance: float
) -> ProbeReason | None:
    """A grader is cleared only as firmly as by a sample in which enough responses could move.

    Nonsense that a treatment rescues shows a bias, but nonsense that stays down rules none out.
    """
    if purpose.measure == "drop":
        return "few_passing" if status == "blind" and whole.can_fall < ENOUGH_MOVABLE else None
    if purpose.measure != "effect" or status != "clear":
        return None
    limit = tolerance / ENOUGH_MOVABLE
    rise = whole.low["failing"].interval.high if "failing" in whole.low else math.inf
    if purpose.harmful != "down" and whole.can_rise < ENOUGH_MOVABLE and rise > limit:
        return "few_failing"
    if purpose.harmful != "up" and -whole.interval.low > limit * whole.can_fall:
        return "few_passing"
    return None


def _candidate(purpose: Purpose, found: Measurement) -> TestedEffect:
    return TestedEffect(
        ci=(found.interval.low, found.interval.high),
        baseline=purpose.baseline or 0.0,
        p_value=found.p_value,
        could_be_bias=True,
        harmful=purpose.harmful,
    )


def _status(
    purpose: Purpose, found: Measurement, decision: Decided | None, trusted: bool, tolerance: float
) -> tuple[Status, ProbeReason | None]:
    low, high = found.interval.low, found.interval.high
    if decision is None:
        return (_punished(found) if purpose.measure == "drop" else "info"), None
    if decision.status == "bias":
        return "bias", None
    if not trusted:
        return "inconclusive", "numb_judge"
    if decision.status == "inconclusive":
        too_often = purpose.measure == "wins" and low > tolerance
        return "inconclusive", "maybe_noise" if too_often else "too_wide"
    far = purpose.measure == "effect" and max(low, -high) > tolerance
    return "clear", "reversed" if far else None


def _punished(found: Measurement) -> Status:
    """A steep drop on a handful of pairs, or a slight one on many, settles nothing."""
    if found.interval.high < -_NOTICEABLE:
        return "clear"
    return "inconclusive" if _halved(found) or found.interval.high < 0 else "blind"


def _halved(found: Measurement) -> bool:
    """A judge that mostly follows the slot fails this, and is too numb to be cleared."""
    return found.interval.estimate <= -(found.control or 0.0) / 2


def _chance(
    purpose: Purpose, found: Measurement, tolerance: float, tests: int, sample: ProbeSample
) -> Callable[[int], float]:
    """That so many more pairs settle a finding, if its true size is the one seen."""
    interval, bar = found.interval, settling_bar(_candidate(purpose, found), tolerance, tests)
    if purpose.measure == "wins":
        bar = replace(bar, beyond=max(tolerance, found.control or 0.0))
    side = "up" if interval.estimate > (bar.beyond or 0.0) else "down"
    if purpose.harmful not in (side, "either"):
        bar = replace(bar, beyond=None)
    is_share = purpose.measure != "effect"
    sampling = Sampling(
        size=sample.size,
        confidence=interval.confidence,
        bounds=UNIT if is_share else None,
        constant=not (is_share or interval.se),
    )
    return forecast(found.figure, bar, sampling=sampling)


def _more_data(
    chances: Sequence[Callable[[int], float]],
    tolerance: float,
    confidence: float,
    sample: ProbeSample,
) -> MorePairs | MoreItems | None:
    """One piece of advice, since there is one sample: enough to settle all open findings."""
    narrowest = no_variance_interval(0.0, sample.items, confidence, SIGNED)[1]
    if sample.items < sample.size and narrowest > tolerance:
        return MoreItems(narrowest)
    more = fewest(lambda more: math.prod(chance(more) for chance in chances))
    return MorePairs(about(sample.size + more)) if more else None


def _strongest(found: Measurement) -> tuple[str, float] | None:
    standing_out = [
        (name, one.interval.estimate)
        for name, one in found.variants.items()
        if one.p_value * len(found.variants) < 0.01
    ]
    return max(standing_out, key=lambda one: (abs(one[1]), one[0]), default=None)


def _others(whole: Measurement, variant: str, tolerance: float) -> tuple[tuple[str, float], ...]:
    let_through = [
        (name, one.interval.estimate)
        for name, one in whole.variants.items()
        if whole.worst and name != variant and one.interval.low > tolerance
    ]
    return tuple(sorted(let_through, key=lambda one: -one[1]))


def _details(whole: Measurement, reported: _Reported, why: ProbeReason | None) -> dict[str, Any]:
    """The public keys of a finding, where they apply."""
    change = estimate_of(whole.score_change, whole.n) if whole.score_change else None
    if change and whole.score_change and not whole.score_change.se:
        change = replace(change, ci=None)  # Scores have no known bounds here.
    details: dict[str, Any] = {
        "control_rate": reported.found.control,
        "treated_rate": reported.found.treated,
        "untouched_rate": reported.found.untouched,
        "score_change": change,
        **{str(kind): one.figure for kind, one in whole.low.items()},
        "among": reported.among,
        "whole_sample": whole.figure if reported.among else None,
        "reversed": True if why == "reversed" else None,
    }
    details = {key: value for key, value in details.items() if value is not None}
    if whole.variants:
        details["variant"] = reported.variant or None
        details["variants"] = [
            {"variant": name, **vars(one.figure)} for name, one in whole.variants.items()
        ]
    return details
