"""Estimates whether one judge is closer to people than another, on the rows that both judged.

The figure is kappa for passes and fails, Spearman's correlation for scales and agreement for pairs.
The difference of two is paired by cluster, and its interval is MOVER's. A gain in agreement is the
mean of the rows' own gains, whose interval is narrower.

It assumes what `agreement` does, and that the labels had no part in choosing either judge.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from judgebias.evidence.agreement import (
    agreement_figure,
    as_estimate,
    disagreeing,
    misses,
    sample_frame,
)
from judgebias.evidence.graded import Graded
from judgebias.model.grading import FigureName, GradeKind
from judgebias.model.results import Estimate
from judgebias.stats.clustered import SIGNED, Interval, no_variance_interval
from judgebias.stats.correlation import rank_within
from judgebias.stats.mover import difference
from judgebias.table.columns import Ints

# Agreement would reward passing everything, and on a scale a constant offset is easily mended.
RANKED_BY: dict[GradeKind, FigureName] = {
    "pass_fail": "kappa",
    "scale": "correlation",
    "two_scales": "correlation",
    "pairs": "agreement",
}


@dataclass(frozen=True)
class Gain:
    """The figures are on the same labelled rows, and None where those cannot show them."""

    before: Estimate | None
    after: Estimate | None
    gain: Estimate | None
    fixed: Ints
    """The `Graded.index` of the errors that went, the widest first."""
    broken: Ints
    """The same for those that came."""


def ranking_figure(graded: Graded, confidence: float) -> Interval | None:
    return agreement_figure(graded, RANKED_BY[graded.grades.kind], confidence)


def lead(one: Graded, other: Graded, confidence: float) -> Interval | None:
    """How far `one` is ahead of `other`."""
    first = ranking_figure(shared(one, other), confidence)
    second = ranking_figure(shared(other, one), confidence)
    return first and second and difference(first, second)


def shared(one: Graded, other: Graded) -> Graded:
    return one.take(np.isin(one.index, other.index))


def needed(graded: Graded) -> Graded:
    """Unlabelled rows matter only where they tell how to weight the labelled ones."""
    return graded.compared() if graded.chosen == "random" else graded.take(~np.isnan(graded.score))


def gain_over(baseline: Graded, other: Graded, confidence: float) -> Gain:
    """On the rows that `baseline` answered and `other` was given. Its failures are errors."""
    given = shared(other, old := needed(baseline))
    old, new = shared(old, given), with_failures_as_errors(given)
    both, name = old.compared(), RANKED_BY[old.grades.kind]
    before, after = (_figure_or_zero(one, name, confidence) for one in (old, new))
    gain = before and after and difference(after, before)
    if gain and name == "agreement":
        frame = sample_frame(both, confidence)
        gain = frame.mean(misses(both, frame).seen - misses(new.compared(), frame).seen, SIGNED)
    failed = given.index[np.isnan(given.score) & ~np.isnan(given.label)]
    were, are = _errors(old), np.append(_errors(given), failed)
    return Gain(
        before=as_estimate(before, both),
        after=as_estimate(after, both),
        gain=as_estimate(gain, both),
        fixed=were[~np.isin(were, are)],
        broken=are[~np.isin(are, were)],
    )


def with_failures_as_errors(graded: Graded) -> Graded:
    """A labelled row whose call failed gets the grade furthest from its label."""
    labelled = ~np.isnan(graded.label)
    failed = labelled & np.isnan(graded.score)
    if not failed.any():
        return graded
    good = graded.label > 0.5
    if RANKED_BY[graded.grades.kind] == "correlation":
        # Furthest in rank: where most get a 5, a 1 for a 4 would put the row in its right place.
        ranks, _ = rank_within(graded.label[labelled], np.zeros(labelled.sum(), np.intp))
        good[labelled] = ranks > 0
    worst = np.where(good, *graded.grades.judged)
    return replace(
        graded,
        score=np.where(failed, worst, graded.score),
        tied=None if graded.tied is None else np.where(failed, 0, graded.tied),
        uncut=None,
    )


def _figure_or_zero(graded: Graded, name: FigureName, confidence: float) -> Interval | None:
    """A judge that always says the same tells nothing, which is a figure of 0."""
    both = graded.compared()
    if not len(both) or (name != "agreement" and not np.ptp(both.label)):
        return None
    found = agreement_figure(graded, name, confidence)
    if found or np.ptp(both.verdict):
        return found
    count = sample_frame(both, confidence).count
    low, high = no_variance_interval(0.0, count, confidence, SIGNED)
    return Interval(0.0, low, high, 0.0, count, count, confidence, np.zeros(graded.clusters))


def _errors(graded: Graded) -> Ints:
    both = graded.compared()
    return both.index[disagreeing(both)] if len(both) else both.index
