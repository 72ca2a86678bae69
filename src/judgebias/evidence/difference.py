"""Estimates how much higher people would grade one system than another on the same tasks.

Where a draw found that both gave the same answer, the difference is known to be 0. On the other
tasks it is estimated from the labels on both answers to one task, if most labels are such, with the
difference of the two predictions as a control variate. Otherwise, or if a task's answers differ in
weight or in cluster, it is that of two corrected means.

It assumes what `correction` does, and that people would grade equal answers to one task alike.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from judgebias.evidence.correction import (
    CLEARLY_NARROWER,
    Coverage,
    allowing_for_tuned,
    as_sampled,
    judged_mean,
    labels_of,
    people_mean,
    prediction_of,
    with_known_rows,
)
from judgebias.evidence.graded import Graded
from judgebias.model.grading import FEWEST_LABELS, LabelsChosen
from judgebias.stats.clustered import Interval, cluster_sums
from judgebias.stats.mover import difference
from judgebias.stats.predicted import predicted_mean, weighted_mean
from judgebias.table.columns import Bools, Floats
from judgebias.table.pairing.identical import identical

_MOSTLY = 0.8


def people_difference(new: Graded, old: Graded, chosen: LabelsChosen, level: Coverage) -> Interval:
    """Each system has enough labels for a figure of its own."""
    figure = partial(_people_difference, chosen=chosen, level=level)
    return allowing_for_tuned(figure, as_sampled(new, chosen), as_sampled(old, chosen))


def _people_difference(new: Graded, old: Graded, chosen: LabelsChosen, level: Coverage) -> Interval:
    same = known_to_be_equal(new, old)
    if chosen != "random" or not (differing := _differing(new, old, same)):
        return difference(people_mean(new, chosen, level), people_mean(old, chosen, level))
    found = difference(*(people_mean(rows, chosen, level) for rows in differing))
    direct = _directly(differing[0], differing[1], level)
    if direct and direct.width < CLEARLY_NARROWER * found.width:
        found = direct
    if not same[0].any():
        return found
    found = with_known_rows(found, new.cluster, same[0], 0.0, new.weight)
    # The equal answers cancel only as far as they are the same share of both systems' answers.
    unmatched = abs(new.average(same[0]) - old.average(same[1]))
    if new.weight is not None:
        unmatched = (unmatched + np.abs(_gaps_in_share(new, old, same)).sum()) / 2
    slack = unmatched * np.ptp(new.grades.labelled)
    return replace(found, low=found.low - slack, high=found.high + slack)


def weigh_alike(new: Graded, old: Graded) -> bool:
    """Whether all of the two systems' answers to each task weigh the same."""
    if new.weight is None or old.weight is None:
        return True
    assert new.task is not None and old.task is not None
    task, weight = np.append(new.task, old.task), np.append(new.weight, old.weight)
    of_task = np.empty(int(task.max(initial=0)) + 1)
    of_task[task] = weight
    return bool(np.allclose(of_task[task], weight, rtol=1e-9, atol=0))


def _gaps_in_share(new: Graded, old: Graded, among: Sequence[Bools]) -> Floats:
    """By task: the share of the new system's weight that is on these rows, less the old one's."""
    tasks, shares = [], []
    for rows, taken, sign in zip((new, old), among, (1, -1), strict=True):
        assert rows.task is not None and rows.weight is not None
        tasks.append(rows.task[taken])
        shares.append(sign * rows.weight[taken] / rows.weight.sum())
    return cluster_sums(np.concatenate(shares), np.concatenate(tasks))


def judged_difference(new: Graded, old: Graded, level: Coverage) -> Interval | None:
    """Of the two means as judged. None if a system has no score."""
    means = []
    for rows in (new, old):
        if (mean := judged_mean(rows, level)) is None:
            return None
        # A whole session at the scale's far end would undo most of what shared sessions cancel.
        means.append(replace(mean, unseen=mean.unseen * mean.clusters / len(rows)))
    return difference(*means)


def labels_worth(new: Graded, old: Graded, same: Sequence[Bools], found: Interval) -> int:
    """How many random labels would be as good without the judge and the answers that are `same`."""
    if not (differing := _differing(new, old, same)):
        return 0
    samples = [labels_of(rows, found.confidence) for rows in differing]
    alone = difference(*map(weighted_mean, samples))
    labels = sum(sample.effective_size for sample in samples)
    return round(labels * (1 - new.average(same[0])) * (alone.width / found.width) ** 2)


def _differing(new: Graded, old: Graded, same: Sequence[Bools]) -> list[Graded] | None:
    """Each system's other rows. None if either has too few labels on them."""
    each = [rows.take(~known) for rows, known in zip((new, old), same, strict=True)]
    return each if min(rows.label_count for rows in each) >= FEWEST_LABELS else None


def known_to_be_equal(new: Graded, old: Graded) -> list[Bools]:
    """For each system's rows: those that a draw left out, as raters would see no difference."""
    is_new = np.arange(len(new) + len(old)) < len(new)
    marks = [rows.unreached for rows in (new, old)]
    same = np.zeros(len(is_new), dtype=bool)
    if any(one is not None for one in marks) and new.label_count + old.label_count < len(same):
        assert new.task is not None and old.task is not None
        both = zip(*((x.task, x.side.text, x.score) for x in (new, old)), strict=True)
        task, text, score = map(np.concatenate, both)
        same = identical(task, is_new, text, score)
    each = np.split(same, [len(new)])
    marked = zip(marks, each, strict=True)
    is_left_out = any(one is not None and (one[own] == 1).all() for one, own in marked)
    return [own & is_left_out for own in each]


def _directly(new: Graded, old: Graded, level: Coverage) -> Interval | None:
    """None unless each task has one answer of each system, and all of them could be drawn."""
    assert new.task is not None and old.task is not None
    new, old = (rows.take(np.argsort(task)) for rows, task in ((new, new.task), (old, old.task)))
    assert new.task is not None and old.task is not None
    if not np.array_equal(new.task, old.task) or not np.diff(new.task).all():
        return None
    if not (weigh_alike(new, old) and np.array_equal(new.cluster, old.cluster)):
        return None
    if any(rows.unreached is not None and rows.unreached.any() for rows in (new, old)):
        return None
    both = ~np.isnan(new.label + old.label)
    if both.sum() < max(_MOSTLY * max(new.label_count, old.label_count), FEWEST_LABELS):
        return None
    weight = new.stands_for
    if weight is not None and old.stands_for is not None:
        weight = np.fmax(weight, old.stands_for)  # A task has both labels with the smaller chance.
    new, old = (
        replace(rows, label=np.where(both, rows.label, np.nan), stands_for=weight)
        for rows in (new, old)
    )
    confidence = level.at_labels(new)
    one, other = (prediction_of(rows, labels_of(rows, confidence)) for rows in (new, old))
    if one is None or other is None:
        return None
    return predicted_mean(one.less(other), largest_miss=float(np.ptp(new.grades.labelled)))
