"""The pass mark that would serve best, judged on labels that it was not chosen on."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from judgebias.commands.validate.result import PassMark
from judgebias.evidence import Graded, Grades, agreement_figure, as_estimate
from judgebias.evidence.design import label_weights
from judgebias.evidence.graded import LIKELY_PASS
from judgebias.model.results import Scale
from judgebias.stats.mover import difference
from judgebias.table.columns import Floats, Ints

FEWEST_TO_FIT = 30

_FOLDS = 10  # So each mark is fitted on nearly as many labels as the final one.
_FEWEST_MARKS, _MOST_MARKS = 20, 60
_FEWEST_A_SIDE = 5


class Fitted(NamedTuple):
    mark: float
    held_out: Graded
    """Each row passed or failed by a mark that was chosen without its label."""


def best_pass_mark(both: Graded, scale: Scale, confidence: float) -> PassMark | None:
    if not (fitted := fitted_mark(both)):
        return None
    kappa = agreement_figure(fitted.held_out, "kappa", confidence)
    if kappa is None or (shown := as_estimate(kappa, both)) is None:
        return None
    plain, grades = replace(both, chosen="random"), both.grades
    in_use = agreement_figure(plain, "kappa", confidence) if grades.kind == "pass_fail" else None
    return PassMark(
        pass_at=as_given(scale)(fitted.mark),
        kappa=shown,
        in_use=LIKELY_PASS if grades.cut and scale.pass_at is None else scale.pass_at,
        gain=as_estimate(in_use and difference(kappa, in_use), both),
    )


def fitted_mark(both: Graded) -> Fitted | None:
    """The mark with the highest kappa. It cuts people's grades too, where they are on the scale."""
    scores, grades = both.finest, both.grades
    marks = _marks(scores)
    is_scale = grades.kind == "scale"
    if len(both) < FEWEST_TO_FIT or len(marks) < 2 or not (grades.yes_or_no or is_scale):
        return None

    def passes(mark: Floats | float) -> tuple[Floats, Floats]:
        return 1.0 * (scores >= mark), 1.0 * (both.label >= mark) if is_scale else both.label

    fold, weight = folds(both), label_weights(both)
    # By mark and fold: the weight of all rows, the judge's passes, people's, and both.
    sums = np.array(
        [
            [
                np.bincount(fold, weight * part, _FOLDS)
                for part in (1.0, judge, people, judge * people)
            ]
            for judge, people in map(passes, marks)
        ]
    )
    fewest = _FEWEST_A_SIDE * float(weight.min())
    best = _best(sums.sum(axis=2), fewest)
    others = [_best(sums.sum(axis=2) - sums[:, :, one], fewest) for one in range(_FOLDS)]
    if best is None:
        return None
    judge, people = passes(marks[[best if one is None else one for one in others]][fold])
    held_out = replace(both, chosen="random", grades=Grades("pass_fail"), score=judge, label=people)
    return Fitted(float(marks[best]), held_out)


def as_given(scale: Scale) -> Callable[[float], float]:
    """From a judge's finest score to its own units."""
    return lambda score: 0.0 - score if scale.lower_is_better else score


def _marks(scores: Floats) -> Floats:
    """Every score but the lowest; of many, round numbers that are spread evenly among them."""
    distinct = np.unique(scores)
    if len(distinct) > _MOST_MARKS:
        spread = np.quantile(scores, np.linspace(0, 1, _MOST_MARKS))
        digits = 2 - int(np.ceil(np.log10(np.ptp(distinct))))
        # A model's probabilities crowd near 0 and 1, where it takes more digits to part them.
        enough = min(len(np.unique(spread)), _FEWEST_MARKS)
        while len(distinct := np.unique(spread.round(digits))) < enough and digits < 15:
            digits += 1
    return distinct[1:]


def _best(sums: Floats, fewest: float) -> int | None:
    total, judge, people, both = sums.T
    by_chance = judge + people - 2 * judge * people / np.maximum(total, 1e-12)
    kappa = 1 - (judge + people - 2 * both) / np.maximum(by_chance, 1e-12)
    kappa[np.minimum(people, total - people) < fewest] = -np.inf
    tied = np.flatnonzero(kappa >= kappa.max() - 1e-9)
    return int(tied[len(tied) // 2]) if np.isfinite(kappa.max()) else None


def folds(both: Graded) -> Ints:
    """Clusters are dealt out in turn, each one whole, in an order that the rows do not change."""
    return np.unique(both.cluster, return_inverse=True)[1] % _FOLDS
