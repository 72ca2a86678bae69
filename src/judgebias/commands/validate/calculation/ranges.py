"""Which responses need a person: conformal ranges for the grade that people would give."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from judgebias.commands.validate.calculation.pass_mark import folds
from judgebias.commands.validate.result import Ranges
from judgebias.evidence import Graded, as_estimate
from judgebias.evidence.agreement import guessed, sample_frame
from judgebias.evidence.design import label_weights
from judgebias.model.results import Estimate
from judgebias.stats.conformal import radius
from judgebias.table.columns import Bools, Floats, blocks


@dataclass(frozen=True)
class Predicted:
    low: Floats
    high: Floats
    needs_a_person: Bools
    """Whether the range holds both bad and good grades."""


def predicted(scores: Floats, own: Floats | None, labelled: Graded, level: float) -> Predicted:
    """Bad and good responses are calibrated apart, so that the level holds among each.

    Calibrated together, the few bad ones would take most of the misses. `own` is the weight
    that each of the `scores` would have had with a label, or else the greatest of the labels'.
    """
    grades, label = labelled.grades, _grade(labelled)
    guess, errors = guessed(scores, labelled), guessed(labelled.finest, labelled) - label
    weights = label_weights(labelled)
    own = weights.max(keepdims=True) if own is None else own
    bottom, top = grades.labelled
    middle, whole = (bottom + top) / 2, not (label % 1).any()
    low, high = np.full(len(scores), np.inf), np.full(len(scores), -np.inf)
    for among, start, end in (
        (label < middle, bottom, np.nextafter(middle, bottom)),
        (label >= middle, middle, top),
    ):
        reach = radius(np.abs(errors[among]), level, weights[among], own) + 1e-9
        # A score beyond every labelled one is no less typical of its end of the scale.
        within = guess.clip(bottom, top) if grades.yes_or_no else guess
        first, last = np.maximum(within - reach, start), np.minimum(within + reach, end)
        if whole:
            first, last = np.ceil(first), np.floor(last)
        np.minimum(low, first, out=low, where=first <= last)
        np.maximum(high, last, out=high, where=first <= last)
    neither = low > high
    low[neither], high[neither] = bottom, top
    return Predicted(low, high, (low < middle) & (high >= middle))


def own_weights(rows: Graded) -> Floats | None:
    """None if all are alike, or unknown: saved votes record the chances of labelled rows alone."""
    if rows.chosen == "by_verdict":
        return label_weights(rows)
    return rows.weight if rows.stands_for is None else None


def anything(new: Graded) -> Predicted:
    """For responses of which the labels say nothing."""
    low, high = (np.full(len(new), end) for end in new.grades.labelled)
    return Predicted(low, high, np.ones(len(new), dtype=bool))


def ranges(graded: Graded, level: float, confidence: float) -> Ranges | None:
    """Each fold of the labels is held against ranges from the other folds."""
    both = graded.compared().compacted()
    label, fold = _grade(both), folds(both)
    if not fold.any():
        return None
    inside = np.zeros(len(both))
    for one in np.unique(fold):
        held = fold == one
        new = both.take(held)
        found = predicted(new.finest, own_weights(new), both.take(~held), level)
        inside[held] = (found.low <= label[held]) & (label[held] <= found.high)

    def coverage(rows: Bools) -> Estimate | None:
        part = both.take(rows)
        return (
            as_estimate(sample_frame(part, confidence).mean(inside[rows]), part)
            if len(part)
            else None
        )

    rest = np.isnan(graded.label) & ~np.isnan(graded.score)
    if (own := own_weights(graded)) is None:
        each = (graded.finest[rows][rest[rows]] for rows in blocks(len(rest)))
        counted = (np.unique(some, return_counts=True) for some in each)
        scores, copies = map(np.concatenate, zip(*counted, strict=True))
    else:
        scores, own, copies = graded.finest[rest], own[rest], np.ones(rest.sum(), dtype=np.intp)
    return Ranges(
        level=level,
        coverage=coverage(np.ones(len(both), dtype=bool)) or Estimate(),
        coverage_bad=coverage(label < sum(both.grades.labelled) / 2),
        unlabelled=int(copies.sum()),
        need_a_person=int(copies @ predicted(scores, own, both, level).needs_a_person),
    )


def unlabelled(graded: Graded) -> Graded:
    return graded.take(np.isnan(graded.label) & ~np.isnan(graded.score))


def _grade(both: Graded) -> Floats:
    """Split votes go to the majority, and an even split counts as a fail."""
    return 1.0 * (both.label > 0.5) if both.grades.yes_or_no else both.label
