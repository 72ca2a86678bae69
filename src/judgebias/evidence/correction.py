"""One system's pass rate or mean, as judged and as people would give it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from judgebias.evidence.graded import Graded
from judgebias.evidence.sample import MOST_GRADES, doubt, verdict_strata
from judgebias.model.columns import Bools
from judgebias.model.grading import LabelsChosen, NotAsChosen, TooManyGrades
from judgebias.model.notices import Refused
from judgebias.pairing.records import count_items
from judgebias.stats.clustered import Interval
from judgebias.stats.corrected import PartlyLabelled, corrected_mean
from judgebias.stats.mover import mean
from judgebias.stats.sequential import sequential_confidence

FEWEST_LABELS = 10


@dataclass(frozen=True)
class Means:
    """Those of two systems of one table can be subtracted, which pairs them by item."""

    judged: Interval | None
    """None if every call failed."""
    labels: int
    calibrated: Interval | None = None
    """None with fewer than FEWEST_LABELS. Its estimate is NaN where labels chosen by their own
    grade meet a judge that cannot tell those grades apart."""
    alone: Interval | None = None
    """From random labels without the judge."""
    doubt: NotAsChosen | None = None
    """If set, `calibrated` spans the other ways of choosing labels, and must not decide."""


def system_means(
    graded: Graded,
    said: LabelsChosen | None,
    confidence: float,
    *,
    sequential: bool = False,
    doubted: NotAsChosen | None = None,
    among: int = 1,
) -> Means:
    """`graded` holds one system's responses.

    `doubted` is what the labels of all systems together have shown, and `among` the number of
    such means whose labels the report checks.
    """

    def level(rows: Bools) -> float:
        if not sequential:
            return confidence
        return sequential_confidence(confidence, count_items(graded.item, rows))

    scored, labelled = ~np.isnan(graded.score), ~np.isnan(graded.label)
    judged = None
    if scored.any():
        rows = slice(None) if scored.all() else scored
        where = graded.item[rows], graded.items
        judged = mean(graded.score[rows], *where, level(scored), graded.grades.judged)
    labels = int(np.count_nonzero(labelled))
    if labels < FEWEST_LABELS:
        return Means(judged, labels)
    confidence = level(labelled)

    def corrected(chosen: LabelsChosen) -> Interval:
        return corrected_mean(sample_of(graded, chosen, confidence), chosen)

    if labels < len(graded) and (found := doubted or doubt(graded, said, among)):
        ways = [found.likely or said or "random", *_possible(graded)]
        each = [corrected(way if way in ways[1:] else "random") for way in ways]
        each = [one for one in each if not np.isnan(one.estimate)]
        low, high = min(one.low for one in each), max(one.high for one in each)
        return Means(judged, labels, replace(each[0], low=low, high=high), doubt=found)
    chosen = said or "random"
    sample = sample_of(graded, chosen, confidence)
    alone = sample.mean(sample.labels, sample.labelled) if chosen == "random" else None
    return Means(judged, labels, corrected_mean(sample, chosen), alone)


def sample_of(graded: Graded, chosen: LabelsChosen, confidence: float) -> PartlyLabelled:
    label, partly = graded.label, np.isnan(graded.label).any()
    if chosen == "by_label" and partly and (count := len(np.unique(label)) - 1) > MOST_GRADES:
        raise Refused(TooManyGrades(chosen, count))
    predictions = graded.finest if chosen == "random" else graded.score
    if chosen == "by_verdict" and partly:
        predictions = verdict_strata(graded)
    return PartlyLabelled(
        label, predictions, graded.item, graded.items, graded.grades.labelled, confidence
    )


def _possible(graded: Graded) -> list[LabelsChosen]:
    ways: list[LabelsChosen] = []
    for chosen in ("by_verdict", "by_label"):
        try:
            sample_of(graded, chosen, 0.95)
        except Refused:
            continue
        ways.append(chosen)
    return ways or ["random"]
