"""What people would say on all pairs, from their labels on some and the judge's verdicts."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from judgebias.commands.compare.calculation.scores import Answers
from judgebias.commands.compare.calculation.steps import Steps
from judgebias.commands.compare.result import Allowance, LabelsWorth, Lack
from judgebias.evidence import Coverage, Graded, check_sample, correct, missing
from judgebias.evidence.correction import judged_mean
from judgebias.evidence.rates import estimate_of
from judgebias.evidence.sample import Checked
from judgebias.model.grading import Kinder, LabelsChosen
from judgebias.stats.clustered import Bounds
from judgebias.table.pairing.records import count_items


@dataclass(frozen=True)
class ByLabels:
    """What the labels show beside their step."""

    few: Bounds | None = None
    """The interval of labels that are too few for the step."""
    kinder_by_id: Kinder | None = None


def add_calibrated_step(
    steps: Steps, pairs: Graded, chosen: LabelsChosen | None, level: Coverage, *, check: bool
) -> ByLabels:
    """`pairs` include those whose calls failed. Their labels are random, if `check` agrees."""
    sample = check_sample([pairs], chosen) if check else Checked()
    people = correct(pairs, chosen, level, lean=sample.lean)
    if people.calibrated is None or people.alone is None:
        lack: Lack = "enough_labels" if people.labels else "labels"
        steps.leave_out("human_calibrated", lack=lack, pairs=people.labels)
        return ByLabels(few=people.alone.ends if people.alone else None)

    steps.notices += sample.notices
    worth = LabelsWorth(
        labels=people.labels,
        labels_alone=estimate_of(people.alone, people.labels),
        labels_saved=round(people.labels * (1 / people.variance_ratio - 1)),
        judge_weight=people.judge_weight,
        random_sample=people.lean is None,
    )
    value = replace(estimate_of(people.calibrated, len(pairs)), items=count_items(pairs.cluster))
    steps.add("human_calibrated", value, steps.start.name, **vars(worth))
    return ByLabels(kinder_by_id=people.kinder_by_id)


def win_rate_allowance(
    pairs: Graded, answers: Answers | None, steps: Steps, level: Coverage
) -> Allowance:
    """For the failed pairs, and for those that lack one of the `answers`."""
    pairs, items = _with_absent(pairs, answers) if answers else (pairs, missing.NO_ROWS)
    if not (count := int(pairs.incomplete.sum()) + len(items.cluster)):
        return Allowance()
    known = judged_mean(pairs, level)
    assert known
    judged = missing.beyond(known.ends, missing.as_judged(pairs, level, items))
    step = steps.by_name.get("human_calibrated")
    if not (step and step.ci):
        return Allowance(count, judged)
    extremes = missing.by_people(pairs, "random", level, items)
    return Allowance(count, judged, missing.beyond(step.ci, extremes))


def _with_absent(pairs: Graded, answers: Answers) -> tuple[Graded, missing.Rows]:
    """The absent answers as pairs: in clusters of their own, and in the unit of these weights."""
    absent = answers.absent[0] + answers.absent[1]
    pairs, own = missing.with_absent_items(pairs, len(absent.cluster))
    clusters = own.cluster
    if answers.scored.table.cluster is not None:
        clusters = clusters[np.unique(absent.cluster, return_inverse=True)[1]]
    weight = absent.weight
    if pairs.weight is None and len(weight):
        shared = [one.weight.mean() for one in answers.on_shared_items() if one.weight is not None]
        weight = weight / np.mean(shared or 1)
    return pairs, missing.Rows(clusters, weight)
