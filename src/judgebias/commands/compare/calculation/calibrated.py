"""What people would say on all pairs, from their labels on some and the judge's verdicts."""

from __future__ import annotations

from dataclasses import dataclass, replace

from judgebias.commands.compare.calculation.steps import Steps
from judgebias.commands.compare.result import Allowance, Labelled, Lack
from judgebias.evidence import Coverage, Graded, check_sample, correct, missing
from judgebias.evidence.correction import judged_mean
from judgebias.evidence.rates import estimate_of
from judgebias.evidence.sample import Checked
from judgebias.model.grading import Kinder, LabelsChosen
from judgebias.stats.clustered import Bounds
from judgebias.table.pairing.records import count_items


@dataclass(frozen=True)
class ByLabels:
    labelled: Labelled | None = None
    few: Bounds | None = None
    """The interval of labels that are too few for the step."""
    kinder_by_id: Kinder | None = None


def add_calibrated_step(
    steps: Steps, pairs: Graded, said: LabelsChosen | None, level: Coverage, *, check: bool
) -> ByLabels:
    """`pairs` include those whose calls failed. Their labels are random, if `check` agrees."""
    sample = check_sample([pairs], said) if check else Checked()
    found = correct(pairs, said, level, lean=sample.lean)
    if found.calibrated is None or found.alone is None:
        lack: Lack = "enough_labels" if found.labels else "labels"
        steps.leave_out("human_calibrated", lack=lack, pairs=found.labels)
        return ByLabels(few=found.alone.ends if found.alone else None)

    steps.notices += sample.notices
    labelled = Labelled(
        labels=found.labels,
        labels_alone=estimate_of(found.alone, found.labels),
        labels_saved=round(found.labels * (1 / found.variance_ratio - 1)),
        judge_weight=found.judge_weight,
        random_sample=found.lean is None,
    )
    value = replace(estimate_of(found.calibrated, len(pairs)), items=count_items(pairs.item))
    steps.add("human_calibrated", value, steps.start.name, **vars(labelled))
    return ByLabels(labelled, kinder_by_id=found.kinder_by_id)


def win_rate_allowance(pairs: Graded, absent: int, steps: Steps, level: Coverage) -> Allowance:
    """For the failed pairs, and for `absent` ones, which lack one system's answer."""
    if not (count := int(pairs.incomplete.sum()) + absent):
        return Allowance()
    pairs, items = missing.with_absent_items(pairs, absent)
    known = judged_mean(pairs, level)
    assert known
    people = steps.found.get("human_calibrated")
    return Allowance(
        count,
        missing.beyond(known.ends, missing.as_judged(pairs, level, items)),
        missing.beyond(people.ci, missing.by_people(pairs, "random", level, items))
        if people and people.ci
        else (0.0, 0.0),
    )
