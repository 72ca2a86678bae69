"""Computes each judge's grades from a table, with the count of its calls and any notices.

It estimates nothing. It takes for granted that the table holds one metric, and that the reference
speaks of the same one. Repeats and the two orders of a pair are merged by `table.pairing`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from judgebias.evidence.graded import Graded, Grades, of_scores, of_verdicts
from judgebias.evidence.notices import many_unscored, pairs_for_scores, scores_stray
from judgebias.model.notices import Notice
from judgebias.model.results import CallCount, Scale
from judgebias.table.columns import Labels, is_constant
from judgebias.table.pairing import pair_up, score_up
from judgebias.table.pairing.notices import too_many_slices
from judgebias.table.pairing.subsets import MOST_SLICES, judges_and_people
from judgebias.table.pairing.tally import total_calls
from judgebias.table.verdict_table import Table

MOST_LEFT_OUT = 0.05
"""Figures that leave out more of the responses than this do not speak for them all."""


@dataclass(frozen=True)
class GradedTable:
    table: Table
    """The judges' rows, which `Graded.row` points into."""
    judges: list[Graded]
    calls: CallCount
    notices: tuple[Notice, ...]

    def slices(self, graded: Graded) -> Labels:
        names = self.table.slice.take(graded.row)
        if len(names.counts()) > MOST_SLICES:
            raise too_many_slices(MOST_SLICES)
        return Labels(names.codes, tuple(name or "(empty)" for name in names.names))


def grade(table: Table, reference: Table | None) -> GradedTable:
    if table.pointwise:
        return next(grade_together([table], [reference]))
    paired = pair_up(table, reference)
    rows = judges_and_people(table, None)[0]
    judges = of_verdicts(paired, rows)
    return GradedTable(rows, _sliced(judges, rows), paired.calls, paired.notices)


def grade_together(
    tables: Sequence[Table], references: Sequence[Table | None]
) -> Iterator[GradedTable]:
    """Tables of scores that share a scale, such as one metric's periods."""
    if any(one is not None and not one.pointwise for one in references):
        raise pairs_for_scores()
    each, scale = list(map(score_up, tables, references)), tables[0].reading.scale
    graded = iter(of_scores([one for scored in each for one in scored.judges], scale.pass_fail))
    for table, scored in zip(tables, each, strict=True):
        judges = list(islice(graded, len(scored.judges)))
        calls = total_calls(scored.calls_by_judge.values(), table.reading.excluded)
        notices = (*scored.notices, *stray_scores(judges[0].grades, scale))
        yield GradedTable(scored.table, _sliced(judges, scored.table), calls, notices)


def _sliced(judges: list[Graded], rows: Table) -> list[Graded]:
    if is_constant(rows.slice.codes):
        return judges
    return [replace(one, slice=rows.slice.codes[one.row]) for one in judges]


def unscored(judges: Sequence[Graded]) -> list[Notice]:
    return [
        many_unscored(one.judge, one.unscored) for one in judges if one.unscored > MOST_LEFT_OUT
    ]


def stray_scores(grades: Grades, scale: Scale) -> list[Notice]:
    if grades.usual is None:
        return []
    low, high = sorted(map(scale.as_given, grades.usual))
    furthest = max(map(scale.as_given, grades.judged), key=lambda end: max(low - end, end - high))
    return [scores_stray((low, high), furthest, furthest in scale.confirmed)]
