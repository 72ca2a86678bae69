"""The share of a real difference in score that a judge registers."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import numpy as np

from judgebias.evidence import Graded, agreement_figure, as_chosen, mean_of_judges
from judgebias.evidence.agreement import sample_frame
from judgebias.evidence.design import with_labels
from judgebias.model.grading import FEWEST_LABELS, LabelsChosen
from judgebias.stats.clustered import Interval
from judgebias.stats.mover import combine

# A judge that gives any other grade than its usual one less often has not shown that it can.
_FEWEST_OTHER_GRADES, _LEAST_OTHER_SHARE = 10, 0.02


def discernment(
    judges: Sequence[Graded], voters: Collection[str], chosen: LabelsChosen, confidence: float
) -> tuple[float, float] | None:
    """With its lower limit. Both are 0 unless it is clearly positive; None if nothing shows it."""
    voting = [one for one in judges if one.judge in voters]
    varying = sum(len(one) for one in voting if _varies(one)) / sum(map(len, voting))
    unlabelled = None if varying == 1 else (varying, varying)
    both = mean_of_judges(voting).compared()
    if not varying or len(both) < FEWEST_LABELS:
        return unlabelled
    if not np.ptp(both.label):  # Only the best grade for all leaves no fault that the judge missed.
        return unlabelled if both.label[0] == both.grades.labelled[1] else (0.0, 0.0)

    weighted = [one for one in as_chosen(judges, chosen) if one.judge in voters]
    slope = _slope(with_labels(mean_of_judges(weighted)), confidence)
    if slope is None or slope.low <= 0:
        return 0.0, 0.0
    if both.grades.kind == "two_scales":
        return unlabelled
    return min(slope.estimate, 1.0), min(slope.low, 1.0)


def _varies(graded: Graded) -> bool:
    counts = np.unique(graded.score[~np.isnan(graded.score)], return_counts=True)[1]
    others = counts.sum() - counts.max(initial=0)
    return bool(others >= max(_FEWEST_OTHER_GRADES, _LEAST_OTHER_SHARE * counts.sum()))


def _slope(graded: Graded, confidence: float) -> Interval | None:
    """Of the score on the label, between the responses that people grade higher and lower."""
    if graded.grades.kind == "pass_fail" and not graded.grades.cut:
        passed = agreement_figure(graded, "sensitivity", confidence)
        failed = agreement_figure(graded, "specificity", confidence)
        # Youden's J.
        return combine(lambda a, b: a + b - 1, [passed, failed]) if passed and failed else None
    both = graded.compared()
    frame = sample_frame(both, confidence)
    high = (both.label > frame.average(both.label)) * 1.0
    groups = [high, 1 - high]
    above, below = (frame.average(both.label * group) / frame.average(group) for group in groups)
    scores = [frame.mean(both.score, both.grades.judged, group) for group in groups]
    return combine(lambda a, b: (a - b) / (above - below), scores)
