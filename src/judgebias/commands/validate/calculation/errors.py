"""Where a judge errs: at which of its scores, in which subsets, and on which responses."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Literal

import numpy as np

from judgebias.commands.validate.result import AtScore, Subset
from judgebias.evidence import Graded, GradedTable, agreement, agreement_figure, as_estimate
from judgebias.evidence.agreement import FIGURES, sample_frame
from judgebias.evidence.graded import rows_of
from judgebias.model.grading import MOST_GRADES, FigureName
from judgebias.stats.clustered import Interval, two_sided_p
from judgebias.stats.holm import holm
from judgebias.stats.mover import difference, standard_errors
from judgebias.table.columns import Bools, Ints, Labels

By = Literal["system", "length", "slice"]

_FEWEST_IN_SUBSET = 5
_RUNS_OF_SCORES = 5


def by_score(
    both: Graded, confidence: float, as_given: Callable[[float], float], negated: bool
) -> list[AtScore]:
    """`as_given` turns the judge's finest score into its own units; people's may be `negated`."""
    scores = both.finest
    distinct = np.unique(scores)
    if len(distinct) > MOST_GRADES and both.grades.kind == "scale":
        distinct = np.unique(scores := both.grades.rounded(scores))
    if len(distinct) > MOST_GRADES:
        distinct = np.unique(np.quantile(scores, np.arange(_RUNS_OF_SCORES) / _RUNS_OF_SCORES))
    runs = np.searchsorted(distinct, scores, "right") - 1
    found, sign = [], -1 if negated else 1
    for run in np.unique(runs):
        rows = both.take(runs == run)
        bottom, top = sorted(sign * end for end in rows.grades.labelled)
        mean = sample_frame(rows, confidence).mean(sign * rows.label, (bottom, top))
        low, high = sorted(as_given(float(end)) for end in (rows.finest.min(), rows.finest.max()))
        grades, counts = np.unique(sign * rows.grades.rounded(rows.label), return_counts=True)
        if people := as_estimate(mean, rows):
            counted = {f"{grade:zg}": int(n) for grade, n in zip(grades, counts, strict=True)}
            found.append(AtScore(low=low, high=high, people=people, counts=counted))
    return sorted(found, key=lambda run: run.low)


def subsets(graded: Graded, read: GradedTable, sliced: bool, confidence: float) -> list[Subset]:
    """`graded` holds the rows that the figures rest on."""
    found: list[Subset] = []
    tests: list[tuple[float, int, FigureName]] = []
    for by, parts in _partitions(graded, read, sliced):
        covered = np.zeros(len(graded), dtype=bool)
        covered[np.concatenate(list(parts.values()))] = True
        whole = _tested(graded.take(covered), confidence)
        for name, within in parts.items():
            rows = graded.take(within)
            if len(rows.compared()) < (1 if by == "slice" else _FEWEST_IN_SUBSET):
                continue
            for figure, own in _tested(rows, confidence).items():
                tests.append(
                    (
                        two_sided_p(standard_errors(difference(own, whole[figure]))),
                        len(found),
                        figure,
                    )
                )
            found.append(Subset(by=by, name=name, **vars(agreement(rows, confidence))))
    tests.sort(reverse=True)
    for adjusted, (_, place, figure) in zip(holm([p for p, _, _ in tests]), tests, strict=True):
        if adjusted < 1 - confidence:
            found[place] = replace(found[place], stands_out=figure)
    return found


def _tested(graded: Graded, confidence: float) -> dict[FigureName, Interval]:
    """On the labelled rows alone, so that a part and the whole are paired."""
    both = replace(graded.compared(), chosen="random")
    names = [name for name in FIGURES[both.grades.kind] if name in ("agreement", "leniency")]
    return {name: found for name in names if (found := agreement_figure(both, name, confidence))}


def _partitions(
    graded: Graded, read: GradedTable, sliced: bool
) -> Iterator[tuple[By, dict[str, Ints]]]:
    systems = [side.system for side in (graded.side, graded.other) if side]
    if len(by_system := _rows_by_name(*systems)) > len(systems):
        yield "system", by_system
    by_length: dict[str, Ints] = {
        name: np.flatnonzero(at) for name, at in _by_length(graded) if at.any()
    }
    if len(by_length) > 1:
        yield "length", by_length
    if sliced:
        yield "slice", _rows_by_name(read.slices(graded))


def _rows_by_name(*columns: Labels) -> dict[str, Ints]:
    """A pair belongs to both of its systems."""
    names = Labels.concatenate(columns)
    size = len(columns[0].codes)
    return {
        name: rows if len(columns) == 1 else np.unique(rows % size) for name, rows in rows_of(names)
    }


def _by_length(graded: Graded) -> Iterator[tuple[str, Bools]]:
    length = graded.side.features.get("length")
    if length is None or np.isnan(length).all():
        return
    if graded.other is None:
        short, long = np.nanquantile(length, [1 / 3, 2 / 3])
        yield "short", length <= short
        yield "middling", (length > short) & (length <= long)
        yield "long", length > long
        yield "unknown", np.isnan(length)
    elif "length" in graded.other.features:
        with_length = (length - graded.other.features["length"]) * (graded.label - 0.5)
        yield "longer", with_length > 0
        yield "shorter", with_length < 0
