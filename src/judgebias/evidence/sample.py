"""Tests whether the labelled rows were chosen as they are said to be.

It estimates nothing. Balance tests hold the labelled rows against the others on covariates that
both have, such as the judge's score and length. They are cluster-robust score tests at a Bonferroni
level, and assume independent items. Fixed rules catch exactly equal counts, and labels that nearly
all overrule the judge.

A choice that leaves no such trace goes unseen, so passing does not show that labels are random.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from judgebias.evidence.design import cells_of, chooser, verdict_strata, with_labels
from judgebias.evidence.graded import Graded, mean_of_judges
from judgebias.evidence.notices import labels_in_one_part, labels_opposed, not_as_chosen
from judgebias.model.grading import MOST_GRADES, LabelsChosen, Lean, NotAsChosen
from judgebias.model.notices import Notice
from judgebias.stats.clustered import cluster_sums, quantile, score_statistic
from judgebias.stats.corrected import grade_codes, prediction_bins
from judgebias.stats.selection import Covariate, leaning
from judgebias.table.columns import Bools, Floats, Ints
from judgebias.table.pairing.keys import group, mix
from judgebias.table.pairing.records import count_items
from judgebias.table.verdict_table import Side

CLEARLY_RELATED = 2.0  # Standard errors.

# Exactly equal counts are rare by chance, so a lean that chance gives this often is then enough.
# Choosing by label leans less than choosing by verdict, and does far more harm if it is missed.
_LEAN_IF_BALANCED = {"by_verdict": 0.05, "by_label": 0.32}
_FEWEST_BALANCED = 20  # Among fewer labels, equal counts often come by chance.
_ONLY_OVERRULED = 0.02
_AMPLE_ITEMS = 20_000
_AMPLE_TIMES = 10


@dataclass(frozen=True)
class Checked:
    lean: NotAsChosen | None = None
    """With one, no correction holds."""
    suspicions: tuple[Notice, ...] = ()
    """With these the figures are still given, and no gate passes."""

    @property
    def notices(self) -> tuple[Notice, ...]:
        return (not_as_chosen(self.lean),) if self.lean else self.suspicions


def check_sample(judges: Sequence[Graded], said: LabelsChosen | None, among: int = 1) -> Checked:
    """Of a whole table, whose judges share its labels. `among` is as for `lean_of`."""
    is_whole = all(one.withheld is None for one in judges)  # Or else equal counts are chance.
    judges = [one.untuned() for one in judges]
    labelled = [one.take(~np.isnan(one.label)) for one in judges]
    if not any(map(len, labelled)):
        return Checked()
    rows = _ample(chooser(judges))
    suspicions: list[Notice] = []
    if said is None and len(rows):
        place = _centred(rows.row * 1.0, cells_of(rows, None))
        outer = _centred(np.abs(place), cells_of(rows, None))  # Systems may differ in size.
        places = Covariate(place, "last", "first"), Covariate(outer, "outer", "middle")
        if where := leaning(~np.isnan(rows.label), rows.cluster, places, among):
            suspicions.append(labels_in_one_part(where))
    if relation(mean_of_judges(labelled)) < -CLEARLY_RELATED:
        suspicions.append(labels_opposed())
    lean = lean_of(rows, said, among) or (_balanced_otherwise(rows, said) if is_whole else None)
    return Checked(lean, tuple(suspicions))


def relation(graded: Graded) -> float:
    """How far scores and labels rise together within each system, in standard errors."""
    both = graded.compared()
    cells = cells_of(both, None)
    products = _centred(both.score, cells) * _centred(both.label, cells)
    return score_statistic(cluster_sums(products, both.cluster))


def lean_of(graded: Graded, said: LabelsChosen | None, among: int = 1) -> NotAsChosen | None:
    """Whether the labels are plainly not as said, or not random where nothing was said.

    A report that checks `among` samples has no more false alarms than one that checks one.
    """
    graded = graded.untuned()
    labelled = ~np.isnan(graded.label)
    if labelled.all() or not labelled.any():
        return None
    rows = _ample(graded)
    lean = _lean(rows, said, among) if len(rows) else None
    return replace(lean, sides=graded.sides) if lean else None


def _lean(graded: Graded, said: LabelsChosen | None, among: int) -> NotAsChosen | None:
    labelled, both = ~np.isnan(graded.label), graded.compared()
    if _only_overrules(both):
        return NotAsChosen("overruled", said, None)
    if said == "by_label":
        return None
    by_verdict = said == "by_verdict"
    cells = cells_of(graded, grade_codes(verdict_strata(graded)) if by_verdict else None)
    if _favours_slices(graded, labelled, cells, among):
        return NotAsChosen("slices", said, None)
    if not by_verdict:
        finest = graded.finest if graded.win_share is None else graded.win_share
        score = Covariate(_centred(finest, cells), "high", "low")
        even = _balance(both)
        if lean := leaning(labelled, graded.cluster, [score], among):
            return NotAsChosen(cast(Lean, lean), said, even or "by_verdict")
        if said is None and even:
            enough = quantile(1 - _LEAN_IF_BALANCED[even] / among)
            if abs(_shift(score.values, labelled)) > enough:
                return NotAsChosen("even", said, even)
    traits = (
        replace(trait, values=_centred(trait.values, cells))
        for trait in _traits(graded, by_verdict)
    )
    found = leaning(labelled, graded.cluster, traits, among)
    return NotAsChosen(cast(Lean, found), said, None) if found else None


def _traits(graded: Graded, by_verdict: bool) -> Iterator[Covariate]:
    if not by_verdict:  # These are part of a verdict.
        yield Covariate(np.isnan(graded.score) * 1.0, "failed", "answered")
        if graded.flip is not None and graded.tied is not None:
            yield Covariate(graded.flip, "flips", "no_flips")
            yield Covariate(graded.tied, "tied", "decided")
    yield Covariate(
        np.log(np.bincount(graded.cluster)[graded.cluster]), "large_items", "small_items"
    )
    yield Covariate(np.sign(_centred(graded.row * 1.0, _item_cells(graded))), "late", "early")
    if graded.weight is not None:
        yield Covariate(np.log(graded.weight), "heavy", "light")
    yield from length_traits(*(side for side in (graded.side, graded.other) if side is not None))


def length_traits(*sides: Side) -> Iterator[Covariate]:
    """Of one response, or of a pair's two."""
    if not all("length" in side.features for side in sides):
        return
    own, *other = (np.maximum(side.features["length"], 0, dtype=np.float64) for side in sides)
    total = sum(other, own)
    yield Covariate(np.log1p(total), "long", "short")
    if other:
        contrast = (own - other[0]) / np.maximum(total, 1e-9)
        yield Covariate(contrast, "a_longer", "b_longer")
        yield Covariate(np.abs(contrast), "unequal_length", "similar_length")


def _item_cells(graded: Graded) -> Ints:
    """Rows that share a code are one system's turns or repeats on one item."""
    sides = (side.system.codes for side in (graded.side, graded.other) if side is not None)
    return group(mix(graded.cluster, *sides))[0]


def _only_overrules(both: Graded) -> bool:
    """Labels that were kept only where they correct the judge."""
    if both.grades.kind not in ("pass_fail", "pairs") or len(both) < _FEWEST_BALANCED:
        return False
    if both.grades.kind == "pass_fail":
        return bool(np.mean(np.abs(both.verdict - both.label) < 0.5) <= _ONLY_OVERRULED)
    people, judge = np.sign(both.label - 0.5), np.sign(both.score - 0.5)
    both_ways = min(np.count_nonzero(people > judge), np.count_nonzero(people < judge)) >= 3
    # A judge that nearly always ties or flips seldom agrees with random labels either.
    by_chance = sum(np.mean(people == side) * np.mean(judge == side) for side in (-1, 0, 1))
    return bool(both_ways and by_chance >= 0.15 and np.mean(people == judge) <= _ONLY_OVERRULED)


def _favours_slices(graded: Graded, labelled: Bools, cells: Ints, among: int) -> bool:
    """Among responses that the judge grades alike, so that choosing by verdict is not this."""
    if graded.slice is None:
        return False
    bins = prediction_bins(graded.finest, int(np.count_nonzero(labelled)))
    cells = cells * (int(bins.max()) + 1) + bins
    slices = np.unique(graded.slice)
    traits = (
        Covariate(_centred(1.0 * (graded.slice == one), cells), "more", "less") for one in slices
    )
    return leaning(labelled, graded.cluster, traits, among * len(slices)) is not None


def _ample(graded: Graded) -> Graded:
    """The labelled rows, and a random share of the items that is ample to hold them against.

    Labels say nothing of a system that has none. A pair is not one system's. Saved votes that
    record their chances were checked against the draw itself.
    Nobody can label an answer that was never given, and gates allow for those.
    """
    if graded.no_answer is not None:
        graded = graded.take(~graded.no_answer)
    if graded.stands_for is not None:
        graded = graded.take(np.isnan(graded.stands_for))
    labelled = ~np.isnan(graded.label)
    if not labelled.any():
        return graded.take(labelled)
    ample = max(_AMPLE_ITEMS, _AMPLE_TIMES * int(np.count_nonzero(labelled)))
    if (items := count_items(graded.cluster)) >= 2 * ample:
        drawn = mix(np.arange(graded.clusters)) < np.uint64(2**64 * ample // items)
        # Whole items, so that a labelled one keeps its size.
        drawn[graded.cluster[labelled]] = True
        graded = graded.take(drawn[graded.cluster]).compacted()
    return graded if graded.grades.kind == "pairs" else with_labels(graded)


def _balanced_otherwise(graded: Graded, said: LabelsChosen | None) -> NotAsChosen | None:
    """Exactly equal counts of another kind than was said, or of human grades if nothing was.

    That is the only trace of choosing by label where the judge is weak, or by_verdict is said.
    Whoever took equally many in the way that they said is never doubted for it.
    """
    labelled = ~np.isnan(graded.label)
    if said == "random" or labelled.all() or graded.grades.kind == "pairs":
        return None
    rows = graded.take(labelled)
    both = rows.compared()
    if len(rows) < _FEWEST_BALANCED:
        return None
    by_label = _is_even(rows.label) or _is_even(both.label)
    by_verdict = _is_even(both.verdict) or _is_even(both.finest)
    if said == "by_label":
        return NotAsChosen("even", said, "by_verdict") if by_verdict and not by_label else None
    return NotAsChosen("even", said, "by_label") if by_label and not (said and by_verdict) else None


def _balance(both: Graded) -> LabelsChosen | None:
    """Between pairs, an even split of a and b comes from how they were laid out."""
    if len(both) < _FEWEST_BALANCED or both.grades.kind == "pairs":
        return None
    if _is_even(both.verdict):
        return "by_verdict"
    return "by_label" if _is_even(both.label) else None


def _is_even(grades: Floats) -> bool:
    counts = np.unique(grades, return_counts=True)[1]
    return 1 < len(counts) <= MOST_GRADES and not np.ptp(counts)


def _centred(values: Floats, cells: Ints) -> Floats:
    known = ~np.isnan(values)
    totals = np.bincount(cells, np.where(known, values, 0))
    counts = np.bincount(cells if known.all() else cells[known], minlength=len(totals))
    return np.asarray(values - (totals / np.maximum(counts, 1))[cells])


def _shift(centred: Floats, labelled: Bools) -> float:
    """Of the labelled rows' mean, in standard errors of a simple random sample."""
    chosen = centred[labelled]
    variance = float(np.nanvar(centred)) * len(chosen) * (1 - len(chosen) / len(centred))
    return float(np.nansum(chosen)) / math.sqrt(max(variance, 1e-18))
