"""Each judge against the baseline."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from judgebias import evidence
from judgebias.commands.validate.calculation.review import review
from judgebias.commands.validate.result import ValidatedJudge
from judgebias.evidence import Graded
from judgebias.evidence.gain import gain_over
from judgebias.model.examples import ChangedError
from judgebias.table.columns import Ints
from judgebias.table.verdict_table import Table

_EXAMPLES = 3


def with_gain(
    record: ValidatedJudge, old: Graded, new: Graded, table: Table, confidence: float, among: int
) -> ValidatedJudge:
    """The report's `among` comparisons share one chance of a wrong decision."""
    found = gain_over(old, new, confidence)
    strict = gain_over(old, new, 1 - (1 - confidence) / among).gain if among > 1 else found.gain
    return replace(
        record,
        before=found.before,
        after=found.after,
        gain=found.gain,
        against_baseline=evidence.against(strict.ci, 0) if strict and strict.ci else None,
        fixed=len(found.fixed),
        broken=len(found.broken),
        changed_errors=(
            *_examples(found.fixed, old, new, table, fixed=True),
            *_examples(found.broken, old, new, table, fixed=False),
        ),
    )


def _examples(
    index: Ints, old: Graded, new: Graded, table: Table, *, fixed: bool
) -> Iterator[ChangedError]:
    """Of different items, as the new judge's row shows them."""
    first = np.unique(new.item[np.searchsorted(new.index, index)], return_index=True)[1]
    few = index[np.sort(first)[:_EXAMPLES]]
    old, new = (one.take(np.searchsorted(one.index, few)) for one in (old, new))
    rows = review(new, table)
    before, after = review(replace(old, row=new.row), table).score, rows.score
    if new.grades.kind == "pass_fail":
        before, after = old.verdict, new.verdict
    for at, origin in enumerate(rows.origin):
        yield ChangedError(
            fixed=fixed,
            systems=tuple(side[at] for side in rows.systems),
            before=float(before[at]),
            after=None if np.isnan(after[at]) else float(after[at]),
            human=float(rows.human[at]),
            origin=int(origin),
        )
