"""The grades that people may give: those of the judge, unless the user names others."""

from __future__ import annotations

from collections.abc import Mapping
from operator import itemgetter

import numpy as np

from judgebias.model.questions import ScoreRange
from judgebias.model.votes import GradedCriterion
from judgebias.table.verdict_table import Table
from judgebias.table.votes.notices import no_usual_scale

_USUAL_TOPS = (1, 5, 10, 100)
_MOST_STEPS = 10


def criterion_of(
    table: Table, asked: ScoreRange | None, words: Mapping[str, float]
) -> GradedCriterion:
    """`words` are the table's names for its scores."""
    name, read = table.reading.metric, table.reading.scale
    if asked is None or not np.isfinite(asked.high):
        asked = _judges_scale(table, words)
    if asked.pass_fail or (read.pass_fail and read.pass_at is None and asked[:2] == (0, 1)):
        return GradedCriterion(name=name, grades=("fail", "pass"))

    span = asked.high - asked.low
    steps = int(span) if 1 < span <= _MOST_STEPS and span == int(span) else _MOST_STEPS
    named = {f"{score:g}": word for word, score in sorted(words.items(), key=itemgetter(1))}
    grades = tuple(f"{grade:g}" for grade in np.linspace(asked.low, asked.high, steps + 1))
    if len(named) > 1 and (min(words.values()), max(words.values())) == (asked.low, asked.high):
        grades = tuple(named)
    return GradedCriterion(
        name=name, grades=grades, lower_is_better=read.lower_is_better, words=named
    )


def _judges_scale(table: Table, words: Mapping[str, float]) -> ScoreRange:
    read = table.reading.scale
    if read.pass_fail:
        return ScoreRange(0, 1, pass_fail=True)
    if len(set(words.values())) > 1:
        return ScoreRange(min(words.values()), max(words.values()))
    scores = table.call.value[~np.isnan(table.call.value)]
    if len(scores):
        low, high = sorted(map(read.as_given, (scores.min(), scores.max())))
        for top in _USUAL_TOPS:
            if low >= 0 and high <= top:
                bottom = 1 if low >= 1 and top in (5, 10) else 0
                # A score between 0 and 1 is taken for the chance of a pass.
                return ScoreRange(bottom, top, pass_fail=top == 1 and not read.negated)
    raise no_usual_scale(table.reading.metric)
