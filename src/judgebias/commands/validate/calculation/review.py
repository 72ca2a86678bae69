"""The responses that a person should look at, in the source's own terms."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from judgebias.commands.validate.calculation.pass_mark import as_given
from judgebias.commands.validate.calculation.ranges import Predicted
from judgebias.evidence import Graded
from judgebias.table.columns import Bools, Floats, Ints, Labels
from judgebias.table.pairing.keys import content_keys
from judgebias.table.verdict_table import Table


@dataclass(frozen=True)
class Review:
    """Grades are in the scale's own units. On pairs they are the share of the row's column a."""

    judge: str
    metric: str
    origin: Ints
    systems: tuple[Labels, ...]
    score: Floats
    human: Floats
    predicted: Predicted | None = None


def review(rows: Graded, table: Table, predicted: Predicted | None = None) -> Review:
    scale, sides = table.reading.scale, [side for side in (table.a, table.b) if side]
    score, human = rows.score, rows.label
    if rows.grades.kind == "pairs":
        turned = _turned(rows, table)
        score, human = np.abs(turned - score), np.abs(turned - human)
    elif rows.uncut is not None or scale.negated:
        score = rows.finest * as_given(scale)(1)
    elif scale.lower_is_better:
        score = 1 - score
    if scale.negated and not rows.grades.yes_or_no:
        human = 0 - human
        predicted = predicted and Predicted(
            0 - predicted.high, 0 - predicted.low, predicted.needs_a_person
        )
    systems = tuple(side.system.take(rows.row) for side in sides)
    origin = table.origin[rows.row]
    return Review(rows.judge, table.reading.metric, origin, systems, score, human, predicted)


def _turned(pairs: Graded, table: Table) -> Bools:
    """Whether the row's column a holds the pair's side b."""
    column = table.a.take(pairs.row)
    turned = content_keys(column) != content_keys(pairs.side)
    if table.reading.named_systems:
        turned |= column.system.recoded(pairs.side.system.names).codes != pairs.side.system.codes
    return np.asarray(turned)
