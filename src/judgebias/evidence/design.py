"""Computes the strata and weights that follow from how the labelled rows were chosen.

Labels chosen by verdict are taken for a stratified random sample, whose strata are one judge's
grades within each system. A row's weight is its stratum's rows over its labelled rows: the inverse
of its chance of a label (inverse probability weighting). Weights, and chances that saved votes
record, keep their ratios within a stratum. Among several judges, the one that chose
is guessed by Pearson's chi-squared statistic.

It takes the stated way of choosing for granted; `sample` checks it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from judgebias.evidence.graded import Graded
from judgebias.evidence.notices import chosen_two_ways, too_many_grades
from judgebias.model.grading import MOST_GRADES, LabelsChosen
from judgebias.stats.corrected import grade_codes
from judgebias.table.columns import Bools, Floats, Ints
from judgebias.table.verdict_table import STANDS_FOR, Table


def declared(said: LabelsChosen | None, reference: Table | None) -> LabelsChosen | None:
    """What the user said, or else what the saved votes say."""
    recorded = reference.reading.labels_chosen if reference is not None else None
    if said and recorded and said != recorded and (said, recorded) != ("by_verdict", "random"):
        raise chosen_two_ways(said, recorded)
    # The strata of a verdict would take the place of the chances that pooled votes record.
    is_weighted = reference is not None and STANDS_FOR in reference.a.extras
    return recorded if recorded and is_weighted else said or recorded


def verdict_strata(graded: Graded) -> Floats:
    """The finest grades of the judge by which labels can have been chosen.

    Labels that are random within passes and fails are so within each score too.
    """
    for grades in (graded.finest, graded.score, graded.verdict):
        count = len(np.unique(grades))
        if count <= MOST_GRADES + 1:  # Failed calls are one stratum more.
            return grades
    raise too_many_grades("by_verdict", count)


def chooser(judges: Sequence[Graded]) -> Graded:
    """The judge by whose verdicts labels were chosen: the one whose grades they follow most."""

    def chi_squared(graded: Graded) -> float:
        codes, labelled = grade_codes(graded.verdict), ~np.isnan(graded.label)
        expected = np.bincount(codes) * labelled.mean()
        return float(((np.bincount(codes, labelled) - expected) ** 2 / (expected + 1e-9)).sum())

    if len(judges) == 1:
        return judges[0]
    return max([one for one in judges if len(one.compared())] or judges, key=chi_squared)


def stratified_by(graded: Graded, by: Graded) -> Graded:
    """A panel's grades, with the strata of the one judge by whom labels were chosen."""
    strata = np.full(len(graded), np.nan)
    _, ours, theirs = np.intersect1d(graded.index, by.index, True, True)
    strata[ours] = verdict_strata(by)[theirs]
    return replace(graded, uncut=strata)


def with_labels(graded: Graded) -> Graded:
    """The rows of the systems that have any label."""
    systems = graded.side.system.codes
    labels = np.bincount(systems[~np.isnan(graded.label)], minlength=len(graded.side.system.names))
    return graded if labels.all() else graded.take((labels > 0)[systems])


def as_chosen(judges: Sequence[Graded], chosen: LabelsChosen) -> list[Graded]:
    """The judges' grades, weighted so that the labelled rows stand for all."""
    if chosen != "by_verdict":
        # Once every row has a label, each stands for itself alone.
        is_whole = all(one.stands_for is None or one.label_count == len(one) for one in judges)
        return [
            replace(one, chosen=chosen, stands_for=None if is_whole else one.stands_for)
            for one in judges
        ]
    by = chooser([one.untuned() for one in judges])
    cells = cells_of(by, grade_codes(verdict_strata(by)))
    weight = np.ones(max(int(one.index.max(initial=0)) for one in judges) + 1)
    weight[by.index] = standing_for(by, cells, np.bincount(cells, by.weight))
    return [replace(one, chosen=chosen, stands_for=weight[one.index]) for one in judges]


def standing_for(graded: Graded, cells: Ints, sizes: Floats | Ints) -> Floats:
    """A `stands_for` with which each cell's labels weigh its size, in their chances' ratios."""
    recorded = as_recorded(graded)
    own = recorded if graded.weight is None else recorded * graded.weight
    labels = np.bincount(cells, own * ~np.isnan(graded.label), len(sizes))
    return np.asarray(recorded * (sizes / np.where(labels > 0, labels, 1))[cells])


def label_weights(graded: Graded) -> Floats:
    """How much each row's label counts: its weight, times the rows that it stands for."""
    rows = graded.stands_for
    if rows is None or np.isnan(rows).any():
        rows = as_recorded(graded)
    return rows if graded.weight is None else rows * graded.weight


def as_recorded(graded: Graded) -> Floats:
    """`stands_for` with a mean of 1. Labels that have none are one more random sample."""
    found = np.ones(len(graded))
    if graded.stands_for is not None and (known := graded.stands_for > 0).any():
        found[known] = graded.stands_for[known] / graded.stands_for[known].mean()
    return found


def at_unlabelled_grades(graded: Graded) -> Bools:
    """The rows with a score at a grade of the judge that no label stands for."""
    strata = grade_codes(verdict_strata(graded))
    labels = np.bincount(strata, ~np.isnan(graded.label))
    return np.asarray((labels[strata] == 0) & ~np.isnan(graded.score))


def cells_of(graded: Graded, strata: Ints | None) -> Ints:
    """A code for each system and stratum. Systems may have had different shares of the labels."""
    systems = graded.side.system.codes
    return systems if strata is None else systems * (int(strata.max()) + 1) + strata
