"""Estimates a pass rate, a mean or a win rate: as judged, by people, and by labels alone.

People's figure is what they would give if they labelled every row. For pairs it is PPI++. For
scores it is a stratified or post-stratified mean, or Rogan-Gladen where labels were chosen by their
own grade. For repeated looks, the labels of pairs get a betting confidence sequence, and the other
figures a normal-mixture one.

People's figure holds however biased the judge is, provided that items are independent and the
labels were chosen as said; on pairs, that must be at random. The judge's own figure leaves out its
failed calls.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from judgebias.evidence.design import verdict_strata
from judgebias.evidence.graded import Graded
from judgebias.evidence.notices import too_many_grades
from judgebias.evidence.sample import CLEARLY_RELATED, lean_of, relation
from judgebias.model.errors import InputError
from judgebias.model.grading import (
    FEWEST_LABELLED_PAIRS,
    FEWEST_LABELS,
    MOST_GRADES,
    Kinder,
    LabelsChosen,
    NotAsChosen,
)
from judgebias.model.results import Decision
from judgebias.stats.clustered import Interval
from judgebias.stats.corrected import PartlyLabelled, corrected_mean
from judgebias.stats.mover import difference, mean
from judgebias.stats.ppi import ppi_mean
from judgebias.stats.sequential import confidence_sequence, sequential_confidence
from judgebias.table.columns import Bools
from judgebias.table.pairing.records import count_items


@dataclass(frozen=True)
class Coverage:
    """Of the intervals."""

    confidence: float = 0.95
    sequential: bool = False
    """Whether they must hold however often they are looked at."""

    def for_items(self, items: int) -> float:
        """What to ask of an ordinary interval on so many items."""
        return sequential_confidence(self.confidence, items) if self.sequential else self.confidence

    def at(self, graded: Graded, rows: Bools) -> float:
        if not self.sequential:  # This spares the count.
            return self.confidence
        return self.for_items(max(count_items(graded.item, rows), 1))


@dataclass(frozen=True)
class Corrected:
    """Those of two systems of one table can be subtracted, which pairs them by item."""

    judged: Interval | None
    """None if every call failed."""
    labels: int
    calibrated: Interval | None = None
    """None with too few labels. Its estimate is NaN where labels chosen by their own grade fit no
    rate."""
    alone: Interval | None = None
    """From random labels without the judge, however few."""
    lean: NotAsChosen | None = None
    """If set, `calibrated` must not decide. For scores it spans the other ways of choosing."""
    kinder_by_id: Kinder | None = None
    """Whether labels that only ids could match put it clearly above the judge's figure."""
    judge_weight: float = 0.0
    """For pairs: how much the judge's verdicts count."""
    variance_ratio: float = 1.0
    """For pairs: the variance of `calibrated` over that of `alone`."""


def correct(
    graded: Graded,
    said: LabelsChosen | None,
    level: Coverage,
    *,
    lean: NotAsChosen | None = None,
    among: int = 0,
) -> Corrected:
    """`graded` holds one system's responses, or two systems' pairs.

    `lean` is what `check_sample` found on the whole table. If the rows are one of several parts of
    that, `among` is their number, and the part is checked too.
    """
    labelled = ~np.isnan(graded.label)
    result = Corrected(judged_mean(graded, level), int(np.count_nonzero(labelled)))
    chosen, pairs = said or "random", graded.grades.kind == "pairs"
    if result.labels < (FEWEST_LABELLED_PAIRS if pairs and not level.sequential else FEWEST_LABELS):
        alone = labels_mean(graded, level) if result.labels and chosen == "random" else None
        return replace(result, alone=alone)

    if labelled.all():
        lean = None
    elif lean is None and among:
        lean = lean_of(graded, said, among)
    if pairs:
        result = replace(_of_pairs(result, graded, level), lean=lean)
    elif lean:
        spanning = _however_chosen(graded, lean.likely or chosen, level)
        result = replace(result, calibrated=spanning, lean=lean)
    else:
        alone = labels_mean(graded, level) if chosen == "random" else None
        result = replace(result, calibrated=people_mean(graded, chosen, level), alone=alone)
    return replace(result, kinder_by_id=kinder_by_id(graded, result.calibrated, result.judged))


def judged_mean(graded: Graded, level: Coverage) -> Interval | None:
    scored = ~np.isnan(graded.score)
    if not scored.any():
        return None
    rows = slice(None) if scored.all() else scored
    scores = graded.score if graded.win_share is None else graded.win_share
    confidence = level.at(graded, scored)
    return mean(scores[rows], graded.item[rows], graded.items, confidence, graded.grades.judged)


def labels_mean(graded: Graded, level: Coverage) -> Interval:
    """Some row has a label."""
    sample = sample_of(graded, "random", level.at(graded, ~np.isnan(graded.label)))
    return sample.mean(sample.labels, sample.labelled)


def people_mean(graded: Graded, chosen: LabelsChosen, level: Coverage) -> Interval:
    """Some row has a label."""
    if graded.grades.kind == "pairs":
        calibrated = _of_pairs(Corrected(None, 0), graded, level).calibrated
        assert calibrated
        return calibrated
    confidence = level.at(graded, ~np.isnan(graded.label))
    return corrected_mean(sample_of(graded, chosen, confidence), chosen)


def sample_of(graded: Graded, chosen: LabelsChosen, confidence: float) -> PartlyLabelled:
    label = graded.label
    partly = np.isnan(label).any()
    if graded.grades.kind == "pairs" and graded.reference is not None:
        label = graded.reference.mean  # It keeps how strong a vote was.
    if chosen == "by_label" and partly:
        count = len(np.unique(label)) - 1  # NaN is no grade.
        if count > MOST_GRADES:
            raise too_many_grades(chosen, count)
    predictions = graded.finest if chosen == "random" else graded.score
    if chosen == "by_verdict" and partly:
        predictions = verdict_strata(graded)
    return PartlyLabelled(
        label, predictions, graded.item, graded.items, graded.grades.labelled, confidence
    )


def _of_pairs(result: Corrected, graded: Graded, level: Coverage) -> Corrected:
    """By PPI++. On pairs it covers 97% at 30 labels, where strata of verdicts cover 93%."""
    assert graded.reference is not None and graded.win_share is not None
    labels, share = graded.reference.mean, graded.win_share
    # Any stand-in for a failed call is valid, as long as labelled pairs get the same one.
    predictions = np.where(np.isnan(share), np.nanmean(share), share)
    fit = ppi_mean(labels, predictions, graded.item, level.confidence)
    # The judge's weight changes from look to look, which a fair bet cannot allow.
    if level.sequential:
        known = ~np.isnan(labels)
        sequence = confidence_sequence(labels[known], graded.item[known], level.confidence)
        fit = replace(fit, interval=sequence, weight=0.0, variance_ratio=1.0)
    return replace(
        result,
        calibrated=replace(fit.interval, influence=np.zeros(graded.items)),
        alone=fit.alone,
        judge_weight=fit.weight,
        variance_ratio=fit.variance_ratio,
    )


def _however_chosen(graded: Graded, likely: LabelsChosen, level: Coverage) -> Interval:
    """The estimate for the likely way of choosing, in an interval that spans the possible ways."""
    possible = _possible(graded)
    first: LabelsChosen = likely if likely in possible else "random"
    means = [people_mean(graded, way, level) for way in (first, *possible)]
    means = [one for one in means if not np.isnan(one.estimate)]
    return replace(means[0], low=min(one.low for one in means), high=max(one.high for one in means))


def _possible(graded: Graded) -> list[LabelsChosen]:
    ways: list[LabelsChosen] = []
    for chosen in ("by_verdict", "by_label"):
        try:
            sample_of(graded, chosen, 0.95)
        except InputError:
            continue
        ways.append(chosen)
    return ways or ["random"]


def kinder_by_id(graded: Graded, people: Interval | None, judged: Interval | None) -> Kinder | None:
    if not (graded.by_id and judged and people) or graded.grades.kind == "two_scales":
        return None
    if np.isnan(people.estimate) or difference(people, judged).low <= 0:
        return None
    return "related" if relation(graded) > CLEARLY_RELATED else "unrelated"


def may_be_stale(kinder: Kinder | None, judged: Decision) -> bool:
    """Kinder labels are spared only if they follow the judge, and its own figure passes too."""
    return kinder == "unrelated" or (kinder == "related" and judged != "better")
