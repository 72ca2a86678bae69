"""Which pairs or responses people label, and in what order.

The order comes from lots that depend on content and the seed, so the first k of a sample are the
sample of size k: a page may be left unfinished, or be extended later.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from judgebias.commands.label.notices import (
    never_meet,
    no_one_verdict,
    no_such_system,
    nothing_to_show,
    too_few_for_grades,
)
from judgebias.model.grading import MOST_GRADES
from judgebias.model.votes import Draw, Drawn, PageDraw, PageSample, Stratum
from judgebias.table.columns import Ints, Keys
from judgebias.table.pairing.keys import group, meetings, mix, occurrence
from judgebias.table.verdict_table import Table
from judgebias.table.votes.responses import JudgedResponses, lots, pair_keys

_LEAST_OF_A_GRADE = 2
_PACE_OF_FAILURES = 4


def draw_pairs(
    table: Table, size: int, seed: int, systems: tuple[str, str] | None = None
) -> PageSample:
    """A simple random sample of the distinct pairs, on random sides.

    A table of scores must have two systems, unless `systems` names them.
    """
    responses = JudgedResponses.of(table)
    names = _systems([responses], systems or ())
    one, other = _candidates(responses, systems or (names if table.pointwise else None))
    if not len(one):
        raise never_meet(table.reading.sources, systems or names)
    keys = pair_keys(responses.keys[one], responses.keys[other])
    _, distinct = group(keys)
    lot = lots(keys[distinct], seed)
    drawn = np.argsort(lot)[:size]
    one, other = one[distinct[drawn]], other[distinct[drawn]]
    heads = mix(lot[drawn]) % np.uint64(2) == 0
    stays = (responses.keys[one] < responses.keys[other]) == heads
    sides = zip(np.where(stays, one, other), np.where(stays, other, one), strict=True)
    units = tuple(
        Drawn(tuple(map(responses.place, pair)), Stratum(0, len(distinct))) for pair in sides
    )
    return PageSample((responses.fingerprint(),), Draw(seed=seed), len(distinct), len(names), units)


def draw_responses(
    tables: Sequence[Table],
    size: int,
    seed: int,
    systems: Sequence[str] = (),
    chosen: PageDraw | None = None,
    *,
    difference: bool = False,
) -> PageSample:
    """Distinct responses from tables of scores, a table for each criterion."""
    system = systems[0] if len(systems) == 1 else None
    criteria = [JudgedResponses.of(table, single=True) for table in tables]
    names = _systems(criteria, [] if system is None else [system])
    held = [
        np.arange(len(one.keys))
        if system is None
        else np.flatnonzero(one.side.system.equals(system))
        for one in criteria
    ]
    keys = np.unique(np.concatenate([one.keys[at] for one, at in zip(criteria, held, strict=True)]))
    draw, keys = Draw(seed=seed), keys[np.argsort(lots(keys, seed))]
    if chosen == "by_verdict":
        keys = _cells_in_turn(criteria, keys, seed, size)
        draw = Draw(chosen, criteria[0].grades_fingerprint(), seed)
    drawn = keys[:size]

    rows = []
    for one in criteria:
        near = np.flatnonzero(np.isin(one.keys, drawn))
        rows.append(dict(zip(one.keys[near].tolist(), near.tolist(), strict=True)))
    units = []
    for key in drawn.tolist():
        having = tuple(number for number, row in enumerate(rows) if key in row)
        units.append(
            Drawn((criteria[having[0]].place(rows[having[0]][key]),), Stratum(0, len(keys)), having)
        )
    fingerprints = tuple(one.fingerprint() for one in criteria)
    return PageSample(fingerprints, draw, len(keys), len(names), tuple(units))


def _cells_in_turn(criteria: Sequence[JudgedResponses], keys: Keys, seed: int, size: int) -> Keys:
    """The shuffled `keys` in rounds that each take the next one of every system and grade."""
    responses = criteria[0]
    distinct, grade, failed = responses.grades()
    if len(criteria) > 1:
        raise no_one_verdict("criteria", len(criteria))
    if (judges := len(responses.rows.judge.counts())) > 1:
        raise no_one_verdict("judges", judges)
    if (grades := int(grade.max()) + 1 - len(failed)) > MOST_GRADES:
        raise no_one_verdict("grades", grades)

    at = np.searchsorted(responses.keys[distinct], keys)
    turn = occurrence(mix(responses.side.system.codes[distinct[at]], grade[at]))
    if size < (least := int((turn < _LEAST_OF_A_GRADE).sum())):
        raise too_few_for_grades(least)
    # A label on a failed call says nothing of the judge, so few are spent on those.
    spare = np.isin(grade[at], failed) & (turn >= _LEAST_OF_A_GRADE)
    turn[spare] *= _PACE_OF_FAILURES
    # Each round is shuffled, or a place in it would give the verdict away.
    return keys[np.lexsort((mix(lots(keys, seed)), turn))]


def _systems(criteria: Sequence[JudgedResponses], wanted: Sequence[str]) -> tuple[str, ...]:
    sources = criteria[0].rows.reading.sources
    if not any(one.side.text.any() for one in criteria):
        raise nothing_to_show(sources)
    names = tuple(dict.fromkeys(name for one in criteria for name in one.side.system.counts()))
    for name in wanted:
        if name not in names:
            raise no_such_system(sources, name, names)
    return names


def _candidates(responses: JudgedResponses, systems: Sequence[str] | None) -> tuple[Ints, Ints]:
    """The two responses of each pair that may be drawn."""
    rows = responses.rows
    one, other = np.arange(len(rows)), np.arange(len(rows)) + len(rows)
    if systems is None:
        return one, other
    ours, theirs = map(responses.side.system.equals, systems)
    if rows.pointwise:
        _, distinct = group(responses.keys)
        question, _ = group(mix(rows.item, rows.turn))
        return meetings(question, distinct[ours[distinct]], distinct[theirs[distinct]])
    meet = ours[one] & theirs[other] | theirs[one] & ours[other]
    return one[meet], other[meet]
