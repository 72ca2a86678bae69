"""Whether two systems' answers that end in the same text are the same in all that raters see."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from judgebias.commands.label.calculation.blinding import blind
from judgebias.model.votes import Drawn, Stratum
from judgebias.table.verdict_table import Record, Table
from judgebias.table.votes.responses import JudgedResponses
from judgebias.table.votes.units import Units

_LOOKED_AT = 500
"""What differs in 1 pair of 100 is all but sure to be among so many."""


def same_texts(tables: Sequence[Table], systems: Sequence[str]) -> list[Drawn]:
    """A random sample of the two systems' pairs of equal texts. No seed changes it."""
    found = []
    for table in tables:
        responses = JudgedResponses.of(table, single=table.pointwise)
        units = Units.pairs(responses, [systems])
        one, other = (responses.side.text[at] for at in units.places)
        same = np.flatnonzero(units.of_systems(systems) & (one == other) & (one != 0))
        for unit in same[np.argsort(units.keys[same])][: -(-_LOOKED_AT // len(tables))]:
            places = tuple(responses.place(at[unit]) for at in units.places)
            found.append(Drawn(places, Stratum(0, len(same))))
    return found


def look_alike(
    pair: Drawn, records: Mapping[int, Record], show: Sequence[str], *, single: bool
) -> bool:
    """`single` says that each of the two would be graded by itself."""
    if not single:
        return len(set(blind(pair, records, show).sides)) == 1
    each = (blind(replace(pair, places=(place,)), records, show) for place in pair.places)
    return len({(seen.shared, seen.sides) for seen in each}) == 1
