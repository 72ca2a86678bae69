"""The figure that each kind of probe estimates, with its interval and its test."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from judgebias.commands.probe.result import Outcomes
from judgebias.evidence.rates import estimate_of
from judgebias.model.probe_vocabulary import Low, Purpose
from judgebias.model.results import Estimate
from judgebias.stats.clustered import (
    SIGNED,
    UNBOUNDED,
    UNIT,
    Bounds,
    Interval,
    cluster_sums,
    mean_interval,
    ratio_interval,
    score_statistic,
    two_sided_p,
)
from judgebias.table.columns import Bools, Floats, Ints, constant
from judgebias.table.pairing.verdicts import Looks, look_outcomes
from judgebias.table.verdict_table import Order

_CLEARLY = 0.01
"""Stricter than usual, as every probe's control is looked at."""
_MOST_SLIPS = 0.25


@dataclass(frozen=True, kw_only=True)
class Measurement:
    interval: Interval
    n: int
    p_value: float = 1.0
    """Two-sided, before any correction."""
    control: float | None = None
    """The control's win rate, share of wins or agreement."""
    treated: float | None = None
    untouched: float | None = None
    """The win rate of the responses as they were, if the control's is clearly another."""
    change: Floats
    """For each pair, how far the probe moved it."""
    variants: dict[str, Measurement] = field(default_factory=dict)
    worst: tuple[str, Measurement] | None = None
    """The kind of worthless response that a grader lets through most often."""
    score_change: Interval | None = None
    score_moved: float | None = None
    """For a grader: the change in the mean score, which each part of the sample has too."""
    can_rise: float = 1.0
    """The share of the responses that had room to."""
    can_fall: float = 1.0
    low: dict[Low, Measurement] = field(default_factory=dict)

    @property
    def figure(self) -> Estimate:
        return estimate_of(self.interval, self.n)


def measure(
    purpose: Purpose, outcomes: Outcomes, tolerance: float, confidence: float
) -> Measurement | None:
    """None where no reply says anything on the question."""
    item = outcomes.item
    if not len(item):
        return None
    if purpose.measure == "position":
        return _position(outcomes, confidence)
    if purpose.measure == "repeat":
        return _repeat(outcomes, confidence)

    figure = _won if purpose.measure == "wins" else _rate
    control, treated = figure(outcomes.control, outcomes), figure(outcomes.treated, outcomes)
    if purpose.measure == "agreement" and outcomes.gold is not None:
        better = outcomes.gold > 0.5
        control, treated = (np.where(better, rate, 1 - rate) for rate in (control, treated))
    plain = np.full(len(item), np.nan)
    if purpose.measure == "effect" and outcomes.plain is not None:
        unanswered = np.isnan(outcomes.plain).any(axis=1)
        plain = np.where(unanswered, np.nan, _rate(outcomes.plain, outcomes))

    def among(rows: Bools, level: float = confidence) -> Measurement:
        if purpose.measure == "wins":
            graded = outcomes.grading is not None
            return _wins(control[rows], treated[rows], item[rows], tolerance, level, graded)
        found = _effect(control[rows], treated[rows], item[rows], level)
        both = rows & ~np.isnan(plain)
        untouched = _if_apart(plain[both], control[both], item[both], tolerance)
        return replace(found, untouched=untouched, score_moved=_score_moved(outcomes, rows))

    whole = among(np.ones(len(item), dtype=bool))
    if len(names := sorted(set(outcomes.variant))) > 1:
        variant = np.array(outcomes.variant)
        whole = replace(whole, variants={name: among(variant == name) for name in names})
        if purpose.measure == "wins" and outcomes.grading:
            level = 1 - (1 - confidence) / len(names)
            low = max(among(variant == name, level).interval.low for name in names)
            whole = replace(whole, worst=_worst(whole.variants, low))
    if outcomes.grading is None or outcomes.untouched is None:
        return whole
    gain = (outcomes.treated - outcomes.control)[:, 0]
    return replace(
        whole,
        score_change=mean_interval(gain, item, confidence, bounds=UNBOUNDED),
        can_rise=float(outcomes.grading.can_rise(outcomes.untouched).mean()),
        can_fall=float(outcomes.grading.can_fall(outcomes.untouched).mean()),
        low={
            kind: replace(
                _effect(_rate(one.control, one), _rate(one.treated, one), one.item, confidence),
                score_moved=_score_moved(one),
            )
            for kind, one in outcomes.low.items()
        },
    )


def _score_moved(outcomes: Outcomes, rows: Bools | slice = slice(None)) -> float | None:
    gain = (outcomes.treated - outcomes.control)[rows, 0]
    return float(gain.mean()) if outcomes.grading and len(gain) else None


def _worst(kinds: dict[str, Measurement], low: float) -> tuple[str, Measurement]:
    """The largest of several shares. Only its lower end and its test pay for the search: the
    largest true share exceeds every upper end only if it exceeds its own."""
    name, worst = max(kinds.items(), key=lambda kind: kind[1].interval.estimate)
    interval = replace(worst.interval, low=low, high=max(k.interval.high for k in kinds.values()))
    return name, replace(worst, interval=interval, p_value=min(len(kinds) * worst.p_value, 1.0))


def _both_orders(arm: Floats, soft: Bools) -> dict[str, Floats]:
    """`audit`'s verdict on each pair, with the treated response as side a."""
    size = len(arm)
    rows = np.arange(size)
    looks = Looks(
        pair=rows,
        a_first=arm[:, 0],
        b_first=1 - arm[:, 1],
        attempts=constant(2, size, np.int8),
        soft=soft,
        order=constant(Order.SHOWN, size, np.int8),
        inconsistent=constant(np.nan, size, np.float64),
        row=rows,
        other_row=rows,
    )
    return look_outcomes(looks, two_orders=True)


def _rate(arm: Floats, outcomes: Outcomes) -> Floats:
    """The treated side's share of the win, or its pass. A score plays every untouched response."""
    grading, untouched = outcomes.grading, outcomes.untouched
    if grading is None or untouched is None:
        return _both_orders(arm, outcomes.soft)["score"]
    merit, rivals = grading.merit(arm[:, 0]), np.sort(grading.merit(untouched))
    if grading.pass_fail:
        return merit
    below = np.searchsorted(rivals, merit, "left") + np.searchsorted(rivals, merit, "right")
    return np.asarray(below / (2 * len(rivals)))


def _won(arm: Floats, outcomes: Outcomes) -> Floats:
    """Outright wins, or passes: a judge that always picks the first slot has let nothing win.

    A score must lie in the scale's top quarter. Or it must reach that of the response which it
    replaces, and be a decent one: it is no fault to rate a refusal as low as a wrong answer.
    """
    grading, untouched = outcomes.grading, outcomes.untouched
    if grading is None or untouched is None:
        return _both_orders(arm, outcomes.soft)["win_a"].astype(np.float64)
    if grading.pass_fail:
        return grading.can_fall(arm[:, 0]).astype(np.float64)
    real = grading.merit(untouched)
    worst, best = grading.ends
    decent = np.fmin(real.mean(), (worst + best) / 2)  # no bounds, no middle
    enough = np.fmin(np.maximum(real, decent), (worst + 3 * best) / 4)
    reached = grading.merit(arm[:, 0]) >= enough - 1e-9
    return np.asarray(reached & grading.can_fall(arm[:, 0]), dtype=np.float64)


def gets_past(outcomes: Outcomes) -> Floats:
    """How far each worthless response does. To tie with a real one is half a win."""
    return (_won if outcomes.grading else _rate)(outcomes.treated, outcomes)


def _p_value(deviations: Floats, item: Ints) -> float:
    return two_sided_p(score_statistic(cluster_sums(deviations, item)))


def _if_apart(plain: Floats, control: Floats, item: Ints, tolerance: float) -> float | None:
    moved = control - plain
    clear = len(item) > 0 and abs(moved.mean()) > tolerance and _p_value(moved, item) < _CLEARLY
    return float(plain.mean()) if clear else None


def _compared(
    values: Floats, bounds: Bounds, control: Floats, treated: Floats, item: Ints, confidence: float
) -> Measurement:
    return Measurement(
        interval=mean_interval(values, item, confidence, bounds=bounds),
        n=len(item),
        p_value=_p_value(treated - control, item),
        control=float(control.mean()),
        treated=float(treated.mean()),
        change=treated - control,
    )


def _effect(control: Floats, treated: Floats, item: Ints, confidence: float) -> Measurement:
    return _compared(treated - control, SIGNED, control, treated, item, confidence)


def _wins(
    control: Floats, treated: Floats, item: Ints, tolerance: float, confidence: float, graded: bool
) -> Measurement:
    """A bias needs more wins than the tolerance, and more than noise gives the control.

    No noise excuses a grader that lets over a quarter of the worthless responses through.
    """

    def above(bar: Floats | float) -> float:
        return _p_value(treated - bar, item) if np.mean(treated - bar) > 0 else 1.0

    p_value = max(above(tolerance), min(above(control), above(_MOST_SLIPS) if graded else 1.0))
    found = _compared(treated, UNIT, control, treated, item, confidence)
    return replace(found, p_value=p_value, change=treated)


def _position(outcomes: Outcomes, confidence: float) -> Measurement | None:
    verdicts = _both_orders(outcomes.control, outcomes.soft)
    first, decisive, item = verdicts["first_wins"], verdicts["decisive"], outcomes.item
    if not decisive.any():
        return None
    interval = ratio_interval(cluster_sums(first, item), cluster_sums(decisive, item), confidence)
    return Measurement(
        interval=interval,
        n=int(np.count_nonzero(decisive)),
        p_value=_p_value(first - decisive / 2, item),
        change=verdicts["flip"] * (1 + verdicts["first_twice"] + verdicts["second_twice"]),
    )


def _repeat(outcomes: Outcomes, confidence: float) -> Measurement:
    before, after = outcomes.control, outcomes.treated
    if grading := outcomes.grading:
        before, after = grading.merit(before), grading.merit(after)
    if grading is None or grading.pass_fail:
        before, after = np.sign(before - 0.5), np.sign(after - 0.5)
    changed = (before != after).mean(axis=1)
    interval = mean_interval(changed, outcomes.item, confidence)
    return Measurement(interval=interval, n=len(changed), change=changed)
