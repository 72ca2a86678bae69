"""Strata of a period's labels: its days, the systems that it pools, and its answers' ages.

People label 30 rows a day whatever the traffic, skip weekends, and lag behind. They carry labels
over to the answers that a release left unchanged. Saved votes record all that. Other labels are
taken to be random within each stratum, which `Graded.slice` holds.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy import special

from judgebias.evidence import Graded, GradedTable
from judgebias.table.pairing.keys import look_up, mix
from judgebias.table.verdict_table import UNREACHED

_OLDEST = 30
_BY_CHANCE = 0.01
_PLAINLY_MISSED = 3  # The labels that a stratum without any would have had by chance.


def by_age(runs: Sequence[GradedTable]) -> Iterator[GradedTable]:
    """Of a test set: with its strata cut by the number of runs for which an answer has stood."""
    keys, ages = np.zeros(0, np.uint64), np.zeros(0, np.intp)
    for run in runs:
        rows = run.table
        answers = mix(rows.item, rows.turn, rows.a.text)
        ages = np.minimum(look_up(keys, ages, answers) + 1, _OLDEST) * (rows.a.text > 0)
        keys, strata = answers, rows.slice.codes * (_OLDEST + 1) + ages
        yield replace(run, judges=[replace(one, slice=strata[one.row]) for one in run.judges])


def each_as_a_system(graded: Graded) -> Graded:
    """So that a check of the labels holds them against their own stratum's rows."""
    if graded.slice is None:
        return graded
    names = tuple(map(str, range(int(graded.slice.max()) + 1)))
    system = replace(graded.side.system, codes=graded.slice, names=names)
    return replace(graded, side=replace(graded.side, system=system), slice=None)


def stratified(graded: Graded) -> Graded:
    """Where labels are plainly uneven, each stands for its own stratum, and for no other."""
    strata, plain = graded.slice, replace(graded, slice=None)
    labelled = ~np.isnan(graded.label)
    if strata is None or graded.stands_for is not None or graded.unreached is not None:
        return plain
    rows = np.bincount(strata)
    labels = np.bincount(strata[labelled], minlength=len(rows))
    system = np.zeros(len(rows), np.intp)
    system[strata] = graded.side.system.codes
    rate = np.bincount(system, labels) / np.maximum(np.bincount(system, rows), 1)
    expected = rows * rate[system]
    some = expected > 0
    # Whole sessions may have been drawn, each with all its rows.
    sizes = np.unique(graded.cluster[labelled], return_counts=True)[1]
    together = sizes @ sizes / max(sizes.sum(), 1) if graded.cluster is not graded.item else 1
    pearson = ((labels - expected)[some] ** 2 / expected[some]).sum() / max(together, 1)
    if not some.any() or special.chdtrc(max(some.sum() - 1, 1), pearson) > _BY_CHANCE:
        return plain
    missed = (labels == 0) & (expected >= _PLAINLY_MISSED * together)
    marks = {UNREACHED: missed[strata].astype(np.float32)} if missed.any() else {}
    return replace(
        plain,
        side=replace(graded.side, extras={**graded.side.extras, **marks}),
        stands_for=np.where(labelled, (rows / np.maximum(labels, 1))[strata], np.nan),
    )
