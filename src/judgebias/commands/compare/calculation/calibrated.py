"""What people would say on all pairs, from their labels on some and the judge's verdicts."""

from __future__ import annotations

from dataclasses import dataclass, replace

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


def win_rate_allowance(pairs: Graded, absent: int, steps: Steps, level: Coverage) -> Allowance:
    """For the failed pairs, and for `absent` ones, which lack one system's answer."""
    if not (count := int(pairs.incomplete.sum()) + absent):
        return Allowance()
    pairs, items = missing.with_absent_items(pairs, absent)
    known = judged_mean(pairs, level)
    assert known
    judged = missing.beyond(known.ends, missing.as_judged(pairs, level, items))
    step = steps.by_name.get("human_calibrated")
    if not (step and step.ci):
        return Allowance(count, judged)
    extremes = missing.by_people(pairs, "random", level, items)
    return Allowance(count, judged, missing.beyond(step.ci, extremes))
