"""Estimates where a figure may lie if the rows without a score are at their worst or best.

These are worst-case bounds (Manski's bounds). Calls fail and systems crash on just the hard cases,
so those rows are not assumed to be missing at random. It assumes only that their grades lie on the
usual scale, and that any labels on them are a random sample of them. How many there are is an
estimate too, and MOVER carries its error into the bounds.

For figures of agreement, the bounds span a few extreme ways to fill in the rows, and not every way.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from judgebias.evidence.agreement import agreement_figure
from judgebias.evidence.correction import Coverage, judged_mean, labels_mean, people_mean
from judgebias.evidence.design import at_unlabelled_grades, standing_for
from judgebias.evidence.graded import Graded
from judgebias.model.grading import FigureName, LabelsChosen, usual_scale
from judgebias.stats.clustered import SIGNED, UNIT, Bounds, Interval, hull
from judgebias.stats.mover import combine, difference, mean
from judgebias.table.columns import Bools, Floats, Ints
from judgebias.table.pairing.keys import group

_MOST_STAND_INS = 2_000
_SAME_TEST = 0.9
"""A system took the others' test if they have this share of its items."""


@dataclass(frozen=True)
class Extremes:
    """A mean, had the unknown rows been at the bottom of the scale, and at the top."""

    lowest: Interval
    highest: Interval

    @property
    def span(self) -> Bounds:
        return float(self.lowest.low), float(self.highest.high)

    def less(self, other: Extremes) -> Extremes:
        return Extremes(
            difference(self.lowest, other.highest), difference(self.highest, other.lowest)
        )


@dataclass(frozen=True)
class Rows:
    cluster: Ints
    weight: Floats

    @classmethod
    def of(cls, graded: Graded, among: Bools | Ints) -> Rows:
        cluster, weight = graded.cluster[among], graded.weights(among)
        return cls(cluster, np.ones(len(cluster)) if weight is None else weight)

    def __add__(self, other: Rows) -> Rows:
        return Rows(np.append(self.cluster, other.cluster), np.append(self.weight, other.weight))


NO_ROWS = Rows(np.zeros(0, np.intp), np.zeros(0))


def with_absent_items(graded: Graded, absent: int) -> tuple[Graded, Rows]:
    """With a cluster of its own for each of so many absent rows, which may be as heavy as any."""
    clusters = graded.clusters + absent
    heaviest = 1.0 if graded.weight is None else graded.weight.max()
    rows = Rows(np.arange(graded.clusters, clusters), np.full(absent, heaviest))
    return replace(graded, clusters=clusters), rows


def absent_items(graded: Graded) -> dict[str, int]:
    """For each system that took the same test as the others: the items of theirs that it lacks."""
    system = graded.side.system
    if len(counts := system.counts()) < 2:
        return {}
    # Most tables have just one row for each system and item.
    if (np.bincount(graded.item) == len(counts)).all():
        return {}
    first = group(graded.item.astype(np.int64) * len(system.names) + system.codes)[1]
    item, code = graded.item[first], system.codes[first]
    answers = np.bincount(item)
    usual = 2 * answers >= len(counts)
    own, shared, in_test = (
        np.bincount(code, among, len(system.names))
        for among in (None, answers[item] > 1, usual[item])
    )
    return {
        name: int(usual.sum() - in_test[at])
        for at, name in enumerate(system.names)
        if name in counts and shared[at] >= _SAME_TEST * own[at]
    }


def beyond(interval: Bounds, extremes: Extremes | None) -> Bounds:
    """How far the extremes reach below an interval, and above it."""
    if extremes is None:
        return np.inf, np.inf
    low, high = extremes.span
    return max(interval[0] - low, 0.0), max(high - interval[1], 0.0)


def as_judged(graded: Graded, level: Coverage, absent: Rows = NO_ROWS) -> Extremes | None:
    """`absent` are the answers that have no row at all. None if nothing has a score."""
    ends, failed = _scale(graded.grades.judged), np.isnan(graded.score)
    if graded.lost is None:
        lowest = highest = judged_mean(graded, level)
    else:
        whole = replace(graded, grades=replace(graded.grades, judged=ends), win_share=None)
        scores = graded.score if graded.win_share is None else graded.win_share
        lowest, highest = (
            judged_mean(replace(whole, score=scores + graded.lost * (end - scores)), level)
            for end in ends
        )
    if lowest is None or highest is None:
        return None
    unknown = Rows.of(graded, failed) + absent
    return _with_rows(Extremes(lowest, highest), Rows.of(graded, ~failed), unknown, ends)


def by_people(
    graded: Graded, chosen: LabelsChosen, level: Coverage, absent: Rows = NO_ROWS
) -> Extremes | None:
    """Labels on scored rows do not speak for the others. None if they fit no rate."""
    failed = np.isnan(graded.score)
    crashed = np.zeros_like(failed) if graded.no_answer is None else graded.no_answer
    # Labels chosen by their grade are no sample of the failed rows, and their formula has those.
    groups = [~crashed, crashed] if chosen == "by_label" else [~failed, failed & ~crashed, crashed]
    ends = _scale(graded.grades.labelled)
    pooled: Interval | None = None
    known, unknown = NO_ROWS, absent
    for among in groups:
        rows = graded.take(among)
        if np.isnan(rows.label).all() or (chosen == "by_label" and among is crashed):
            unknown += Rows.of(graded, among)
            continue
        own = people_mean(rows, chosen, level) if among is groups[0] else labels_mean(rows, level)
        pooled = own if pooled is None else _mixture(pooled, known, Rows.of(graded, among), own)
        known += Rows.of(graded, among)
    if pooled is None or np.isnan(pooled.estimate):
        return None
    return _with_rows(Extremes(pooled, pooled), known, unknown, ends)


def most_moved(graded: Graded, absent: Rows) -> float:
    """How far people's mean moves if every row without a score goes across the whole scale."""
    failed = np.isnan(graded.score)
    unknown = (Rows.of(graded, failed) + absent).weight.sum()
    share = unknown / (unknown + Rows.of(graded, ~failed).weight.sum())
    return float(share * np.ptp(_scale(graded.grades.labelled)))


def _scale(seen: Bounds) -> Bounds:
    """A missing grade may lie beyond those that were seen: from 0, where no scale starts lower,
    to the end of the usual scale. Scores can be held negated."""
    if seen[0] < 0 and seen[1] <= 0:
        return -usual_scale(-seen[1], -seen[0])[1], 0.0
    low, high = usual_scale(*seen)
    return min(low, 0.0), high


def _with_rows(known: Extremes, rows: Rows, unknown: Rows, ends: Bounds) -> Extremes:
    if not len(unknown.cluster):
        return known
    return Extremes(
        _mixture(known.lowest, rows, unknown, ends[0]),
        _mixture(known.highest, rows, unknown, ends[1]),
    )


def _mixture(known: Interval, rows: Rows, more: Rows, theirs: Interval | float) -> Interval:
    """The mean over the `rows` of `known`, and `more`."""
    is_more, every = np.repeat([0.0, 1.0], [len(rows.cluster), len(more.cluster)]), rows + more
    share = mean(is_more, every.cluster, len(known.influence), known.confidence, UNIT, every.weight)
    if isinstance(theirs, Interval):
        return combine(lambda a, part, b: a + part * (b - a), [known, share, theirs])
    return combine(lambda a, part: a + part * (theirs - a), [known, share])


def agreement_spans(
    graded: Graded, names: tuple[FigureName, ...], confidence: float
) -> dict[FigureName, Bounds]:
    """For figures of agreement. Empty where every row has a score and a label stands for it."""
    failed = np.isnan(graded.score)
    by_verdict = graded.chosen == "by_verdict"
    unseen = at_unlabelled_grades(graded) if by_verdict else np.zeros_like(failed)
    if not (graded.incomplete.any() or unseen.any()) or not len(graded.compared()):
        return {}
    tables = list(_completed(graded, failed, unseen))
    spans = {}
    for name in names:
        figures = (agreement_figure(table, name, confidence) for table in tables)
        ends = [figure.ends for figure in figures if figure]
        spans[name] = hull(*ends) if ends else SIGNED
    return spans


def _completed(graded: Graded, failed: Bools, unseen: Bools) -> Iterator[Graded]:
    """The labelled rows, and stand-ins for what they miss, with each extreme filled in."""
    labelled = ~np.isnan(graded.label)
    weight = _weights(graded, failed, labelled)
    unknown = np.flatnonzero(unseen if (failed & labelled).any() else unseen | failed)
    stand_ins = unknown[:: len(unknown) // _MOST_STAND_INS + 1]
    own = np.ones(len(graded)) if graded.weight is None else graded.weight
    weight[stand_ins] = own[unknown].sum() / (own[stand_ins].sum() or 1)
    rows = (
        replace(graded, stands_for=weight, chosen="random", uncut=None).take(weight > 0).compacted()
    )

    bottom, top = _scale(rows.grades.judged)
    worst, best = rows.grades.labelled
    no_score, no_label = np.isnan(rows.score), np.isnan(rows.label)
    lost = 0.0 if rows.lost is None else rows.lost
    guesses = (worst, best) if no_label.any() else (worst,)
    for guess in guesses:
        label = np.where(no_label, guess, rows.label)
        good = label > (worst + best) / 2
        wrong = np.where(good, bottom, top)
        right = np.interp(label, (worst, best), rows.grades.judged)
        for guessed in (wrong, right, bottom, top):
            score = np.where(no_score, guessed, rows.score + lost * (guessed - rows.score))
            yield _filled(rows, score, label)


def _weights(graded: Graded, failed: Bools, labelled: Bools) -> Floats:
    """How many rows each labelled one stands for; 0 for the others."""
    if graded.chosen == "by_verdict" and graded.stands_for is not None:
        return np.where(labelled, graded.stands_for, 0.0)
    cells, sizes = failed.astype(int), np.bincount(failed, graded.weight, 2) * 1.0
    if graded.chosen == "by_label" and graded.grades.kind == "pass_fail":
        passing = np.nan_to_num(people_mean(graded, "by_label", Coverage()).estimate, nan=0.5)
        passing = np.clip(passing, 0.01, 0.99)
        cells = (graded.label > 0.5).astype(int)
        sizes = np.array([1 - passing, passing]) * sizes.sum()
    return np.where(labelled, standing_for(graded, cells, sizes), 0.0)


def _filled(rows: Graded, score: Floats, label: Floats) -> Graded:
    votes = rows.reference
    if rows.tied is None or votes is None:
        return replace(rows, score=score, label=label)
    one_vote = np.column_stack([np.ones(len(label)), label, 1 - label])
    votes = replace(votes, counts=np.where(votes.votes[:, None] == 0, one_vote, votes.counts))
    kept = rows.tied * (1 if rows.lost is None else 1 - rows.lost)
    tied = np.where(np.isnan(kept), score == 0.5, kept)
    return replace(rows, score=score, label=label, reference=votes, tied=tied)
