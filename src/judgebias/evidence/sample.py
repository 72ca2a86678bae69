"""How the labelled responses were chosen, and whether they look like it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from judgebias.evidence.graded import Graded
from judgebias.model.columns import Bools, Floats, Ints
from judgebias.model.grading import (
    ChosenTwoWays,
    LabelsChosen,
    Lean,
    NotAsChosen,
    TooManyGrades,
)
from judgebias.model.notices import Refused
from judgebias.model.table import Table
from judgebias.pairing.keys import mix
from judgebias.stats.clustered import quantile
from judgebias.stats.corrected import grade_codes, prediction_bins
from judgebias.stats.selection import Trait, leaning

MOST_GRADES = 12

# Exactly equal counts are rare by chance, so a lean that chance gives this often is then enough.
# Choosing by label leans less than choosing by verdict, and does far more harm if it is missed.
_LEAN_IF_BALANCED = {"by_verdict": 0.05, "by_label": 0.32}
_FEWEST_BALANCED = 20
_ONLY_OVERRULED = 0.02
_AMPLE_ITEMS = 20_000
_AMPLE_TIMES = 10


def declared(said: LabelsChosen | None, reference: Table | None) -> LabelsChosen | None:
    """What the user said, or else what the saved votes say."""
    recorded = reference.reading.labels_chosen if reference is not None else None
    if said and recorded and said != recorded and (said, recorded) != ("by_verdict", "random"):
        raise Refused(ChosenTwoWays(said, recorded))
    return said or recorded


def verdict_strata(graded: Graded) -> Floats:
    """The finest grades of the judge by which labels can have been chosen.

    Labels that are random within passes and fails are so within each score too.
    """
    for grades in (graded.finest, graded.score, graded.verdict):
        if (count := len(np.unique(grades))) <= MOST_GRADES + 1:
            return grades
    raise Refused(TooManyGrades("by_verdict", count))


def chooser(judges: Sequence[Graded]) -> Graded:
    """The judge by whose verdicts labels were chosen: the one whose grades they follow most."""

    def dependence(graded: Graded) -> float:
        codes, labelled = grade_codes(graded.verdict), ~np.isnan(graded.label)
        expected = np.bincount(codes) * labelled.mean()
        return float(((np.bincount(codes, labelled) - expected) ** 2 / (expected + 1e-9)).sum())

    if len(judges) == 1:
        return judges[0]
    return max([one for one in judges if len(one.compared())] or judges, key=dependence)


def stratified_by(graded: Graded, by: Graded) -> Graded:
    """A panel's grades, with the strata of the one judge by whom labels were chosen."""
    strata = np.full(len(graded), np.nan)
    strata[np.searchsorted(graded.index, by.index)] = verdict_strata(by)
    return replace(graded, uncut=strata)


def with_labels(graded: Graded) -> Graded:
    """The rows of the systems that have any label."""
    systems = graded.side.system.codes
    labels = np.bincount(systems[~np.isnan(graded.label)], minlength=len(graded.side.system.names))
    return graded if labels.all() else graded.take((labels > 0)[systems])


def as_chosen(judges: Sequence[Graded], chosen: LabelsChosen) -> list[Graded]:
    """The judges' grades, weighted so that the labelled rows stand for all."""
    if chosen != "by_verdict":
        return [replace(one, chosen=chosen) for one in judges]
    by = chooser(judges)
    cells = _cells(by, grade_codes(verdict_strata(by)))
    weight = np.ones(max(int(one.index.max(initial=0)) for one in judges) + 1)
    labels = np.bincount(cells, ~np.isnan(by.label))
    weight[by.index] = (np.bincount(cells) / np.maximum(labels, 1))[cells]
    return [replace(one, chosen=chosen, weight=weight[one.index]) for one in judges]


def share_without_labels(graded: Graded) -> float:
    """Of the responses with a score: those at grades of the judge that no label stands for."""
    answered = graded.take(~np.isnan(graded.score))
    strata = grade_codes(verdict_strata(answered))
    return float((np.bincount(strata, ~np.isnan(answered.label))[strata] == 0).mean())


def doubt(graded: Graded, said: LabelsChosen | None, among: int = 1) -> NotAsChosen | None:
    """Whether the labels are plainly not as said, or not random where nothing was said.

    A report that checks `among` samples has no more false alarms than one that checks one.
    """
    labelled = ~np.isnan(graded.label)
    if labelled.all() or not labelled.any():
        return None
    graded = with_labels(_thinned(graded, labelled))
    labelled = ~np.isnan(graded.label)
    both = graded.compared()
    binary = graded.grades.kind == "pass_fail"
    overruled = np.abs(both.verdict - both.label) >= 0.5
    if binary and len(both) >= _FEWEST_BALANCED and 1 - overruled.mean() <= _ONLY_OVERRULED:
        return NotAsChosen("overruled", said, None)
    balanced = balanced_otherwise(graded, said) if said and among == 1 else None
    if said == "by_label":
        return balanced

    by_verdict = said == "by_verdict"
    cells = _cells(graded, grade_codes(verdict_strata(graded)) if by_verdict else None)
    if _favours_slices(graded, labelled, cells, among):
        return NotAsChosen("slices", said, None)
    traits = []
    if not by_verdict:
        score = Trait(_centred(graded.finest, cells), "high", "low")
        even = _balance(both)
        if lean := leaning(labelled, graded.item, [score], among):
            return NotAsChosen(cast(Lean, lean), said, even or "by_verdict")
        if said is None and even:
            enough = quantile(1 - _LEAN_IF_BALANCED[even] / among)
            if abs(_shift(score.values, labelled)) > enough:
                return NotAsChosen("even", said, even)
        traits.append(Trait(np.isnan(graded.score) * 1.0, "failed", "answered"))
        if graded.tied is not None:
            traits.append(Trait(_centred(graded.tied, cells), "tied", "decided"))
    if "length" in graded.side.features:
        length = np.log1p(np.fmax(graded.side.features["length"], 0), dtype=np.float64)
        traits.append(Trait(_centred(length, cells), "long", "short"))
    found = leaning(labelled, graded.item, traits, among)
    return NotAsChosen(cast(Lean, found), said, None) if found else balanced


def _favours_slices(graded: Graded, labelled: Bools, cells: Ints, among: int) -> bool:
    """Among responses that the judge grades alike, so that choosing by verdict is not this."""
    if graded.slice is None:
        return False
    bins = prediction_bins(graded.finest, int(np.count_nonzero(labelled)))
    cells, slices = cells * (int(bins.max()) + 1) + bins, np.unique(graded.slice)
    traits = (Trait(_centred(1.0 * (graded.slice == one), cells), "more", "less") for one in slices)
    return leaning(labelled, graded.item, traits, among * len(slices)) is not None


def _thinned(graded: Graded, labelled: Bools) -> Graded:
    """The labelled rows, and a random share of the items that is ample to hold them against."""
    ample = max(_AMPLE_ITEMS, _AMPLE_TIMES * int(np.count_nonzero(labelled)))
    if min(graded.items, len(graded)) < 2 * ample:
        return graded
    drawn = mix(np.arange(graded.items)) < np.uint64(
        2**64 * ample // min(graded.items, len(graded))
    )
    return graded.take(labelled | drawn[graded.item]).compacted()


def balanced_otherwise(graded: Graded, said: LabelsChosen | None) -> NotAsChosen | None:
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
    return "by_verdict" if _is_even(both.verdict) else "by_label" if _is_even(both.label) else None


def _is_even(grades: Floats) -> bool:
    counts = np.unique(grades, return_counts=True)[1]
    return 1 < len(counts) <= MOST_GRADES and not np.ptp(counts)


def _cells(graded: Graded, strata: Ints | None) -> Ints:
    """Systems may have had different shares of the labels, which is no lean."""
    systems = graded.side.system.codes
    return systems if strata is None else systems * (int(strata.max()) + 1) + strata


def _centred(values: Floats, cells: Ints) -> Floats:
    known = ~np.isnan(values)
    means = np.bincount(cells, np.where(known, values, 0)) / np.maximum(
        np.bincount(cells, known), 1
    )
    return np.asarray(values - means[cells])


def _shift(centred: Floats, labelled: Bools) -> float:
    """Of the labelled rows' mean, in standard errors of a simple random sample."""
    chosen = centred[labelled]
    variance = float(np.nanvar(centred)) * len(chosen) * (1 - len(chosen) / len(centred))
    return float(np.nansum(chosen)) / math.sqrt(max(variance, 1e-18))
