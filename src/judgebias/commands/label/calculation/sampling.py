"""Which pairs or responses people label, and in what order.

The order comes from lots that depend on content and the seed, so the first k of a sample are the
sample of size k: a page may be left unfinished, or be extended later. Within each stratum of a draw
the lots alone decide, each over its weight, which `table.votes.chances` relies on.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from judgebias.commands.label.notices import (
    never_meet,
    no_one_verdict,
    no_such_system,
    nothing_to_show,
    only_empty_responses,
    too_few_for_grades,
)
from judgebias.model.grading import MOST_GRADES
from judgebias.model.votes import Draw, DrawKind, Drawn, PageDraw, PageSample, Stratum
from judgebias.table.columns import Bools, Floats, Ints, Keys, Labels
from judgebias.table.pairing.keys import group, mix, name_keys, occurrence
from judgebias.table.verdict_table import Table
from judgebias.table.votes.responses import JudgedResponses, digest, lots
from judgebias.table.votes.units import Units

_LEAST_OF_A_GRADE = 2
_PACE_OF_FAILED_CALLS = 4
# People often overrule a judge's rare verdict, and seldom its usual one. Neyman's allocation for
# one in three against one in forty draws the rare one this many times as often.
_PACE_OF_THE_RARE = 3
_RARE = 0.1  # Where a judge fails more than this share, an even draw holds enough of its fails.
_ALIKE = 1e-9


@dataclass(frozen=True)
class _Order:
    keys: Keys
    strata: Ints
    chosen: DrawKind = "random"
    grades: str = ""


def draw_pairs(
    table: Table,
    size: int,
    seed: int,
    systems: tuple[str, str] | None = None,
    *,
    skip_identical: bool = True,
) -> PageSample:
    """A random sample of the distinct pairs, on random sides.

    A table of scores must have two systems, unless `systems` names them.
    """
    responses = JudgedResponses.of(table)
    names = _systems([responses], systems or ())
    units = Units.pairs(responses, [systems or names] if table.pointwise else ())
    among = units.of_systems(systems) if systems else np.ones(len(units), dtype=bool)
    if not among.any():
        raise never_meet(table.reading.sources, systems or names, scores=table.pointwise)
    skips = skip_identical and len(np.unique(units.cell[among])) == 1
    population = np.flatnonzero(_differing(units, among) if skips else among)
    lot = lots(units.keys[population], seed)
    weight = _if_unequal(units.weights()[0][population])
    order = np.argsort(_over(lot, weight))[:size]
    one, other = (places[population[order]] for places in units.places)
    heads = mix(lot[order]) % np.uint64(2) == 0
    stays = (responses.keys[one] < responses.keys[other]) == heads
    sides = zip(np.where(stays, one, other), np.where(stays, other, one), strict=True)
    stratum = Stratum(0, len(population))
    shares = [None] * len(order) if weight is None else (weight[order] / weight.mean()).tolist()
    drawn = tuple(
        Drawn(tuple(map(responses.place, pair)), stratum, weight=share)
        for pair, share in zip(sides, shares, strict=True)
    )
    weights = _weights_fingerprint(units.keys[population], weight)
    prints = responses.rows_fingerprint(), _chosen_among(systems or (), names), weights
    draw = Draw.of("random", seed, *prints, skips_identical=skips)
    return PageSample((responses.fingerprint(),), draw, len(population), len(names), drawn)


def draw_responses(
    tables: Sequence[Table],
    size: int,
    seed: int,
    systems: Sequence[str] = (),
    chosen: PageDraw | None = None,
    *,
    difference: bool = False,
    skip_identical: bool = True,
) -> PageSample:
    """Distinct responses from tables of scores, a table for each criterion.

    For a `difference`, there are two systems, and their answers to one task are drawn together.
    """
    criteria = [Units.singles(JudgedResponses.of(table, single=True)) for table in tables]
    names = _systems([one.responses for one in criteria], systems)
    held = [one.of_systems(systems or names) for one in criteria]
    if difference:
        held = [one.shared(among) for one, among in zip(criteria, held, strict=True)]
        if not any(among.any() for among in held):
            raise never_meet(tables[0].reading.sources, tuple(systems or names))
        if skip_identical:
            held = [_differing(*each) for each in zip(criteria, held, strict=True)]
    keys, tasks = (
        np.concatenate([getattr(one, name)[at] for one, at in zip(criteria, held, strict=True)])
        for name in ("keys", "task")
    )
    weights = [
        one.weights(at if difference else None)[0][at]
        for one, at in zip(criteria, held, strict=True)
    ]
    _, distinct = group(keys)
    keys, lot = keys[distinct], lots(keys[distinct], seed)
    weight = _if_unequal(np.concatenate(weights)[distinct])
    if difference:
        order = np.lexsort((lot, _over(lots(tasks[distinct], seed), weight)))
        found = _Order(keys[order], np.zeros(len(keys), np.intp), "by_difference")
    else:
        found = _Order(keys[np.argsort(_over(lot, weight))], np.zeros(len(keys), np.intp))
        if chosen == "by_verdict":
            found = _by_verdict(criteria, found.keys, seed, size)
        elif chosen is None and weight is None:
            found = _by_uncertainty(criteria, found.keys, seed) or found

    sizes, drawn = np.bincount(found.strata), found.keys[:size]
    shares = [None] * len(drawn)
    if weight is not None:
        ordered = weight[np.searchsorted(keys, found.keys)]
        means = np.bincount(found.strata, ordered) / sizes
        shares = (ordered / means[found.strata])[:size].tolist()
    units = []
    places = (one.find(drawn) for one in criteria)
    for stratum, share, *each in zip(found.strata, shares, *places, strict=False):
        having = tuple(number for number, unit in enumerate(each) if unit >= 0)
        first = criteria[having[0]]
        place = first.responses.place(first.places[0][each[having[0]]])
        among = Stratum(int(stratum), int(sizes[stratum]))
        units.append(Drawn((place,), among, having, weight=share))
    rows, skips = criteria[0].responses.rows_fingerprint(), difference and skip_identical
    prints = rows, found.grades, _chosen_among(systems, names), _weights_fingerprint(keys, weight)
    draw = Draw.of(found.chosen, seed, *prints, skips_identical=skips)
    fingerprints = tuple(one.responses.fingerprint() for one in criteria)
    return PageSample(fingerprints, draw, len(keys), len(names), tuple(units))


def _if_unequal(weight: Floats) -> Floats | None:
    return weight if np.ptp(weight) > _ALIKE * weight.max() else None


def _over(lot: Keys, weight: Floats | None) -> Keys | Floats:
    """Among the lowest of these, each is about as likely as it is heavy."""
    return lot if weight is None else lot / weight


def _weights_fingerprint(keys: Keys, weight: Floats | None) -> str:
    """Tells apart the draws of one table by different weights, whatever their unit."""
    if weight is None:
        return ""
    steps = np.rint(100 * np.log(weight / weight.mean())).astype(np.int64)
    return digest("w", mix(keys, steps).sum(keepdims=True))


def _chosen_among(systems: Sequence[str], names: Sequence[str]) -> str:
    """Tells apart the draws of one table for different systems."""
    is_part = 0 < len(systems) < len(names)
    return digest("s", name_keys(Labels.of(sorted(systems)))) if is_part else ""


def _differing(units: Units, among: Bools) -> Bools:
    """If the two systems never differ there is nothing else to draw."""
    differing = among & ~units.identical(among)
    return differing if differing.any() else among


def _by_verdict(criteria: Sequence[Units], keys: Keys, seed: int, size: int) -> _Order:
    """The shuffled `keys` in rounds that each take the next one of every system and grade."""
    responses = criteria[0].responses
    rows, grade, failed = responses.grades()
    if len(criteria) > 1:
        raise no_one_verdict("criteria", len(criteria))
    if (judges := len(responses.rows.judge.counts())) > 1:
        raise no_one_verdict("judges", judges)
    if (grades := int(grade.max()) + 1 - len(failed)) > MOST_GRADES:
        raise no_one_verdict("grades", grades)

    at = np.searchsorted(responses.keys[rows], keys)
    cells = mix(responses.side.system.codes[rows[at]], grade[at])
    turn = occurrence(cells)
    if size < (least := int((turn < _LEAST_OF_A_GRADE).sum())):
        raise too_few_for_grades(least)
    # A label on a failed call says nothing of the judge, so few are spent on those.
    spare = np.isin(grade[at], failed) & (turn >= _LEAST_OF_A_GRADE)
    turn[spare] *= _PACE_OF_FAILED_CALLS
    # Each round is shuffled, or a place in it would give the verdict away.
    order = np.lexsort((mix(lots(keys, seed)), turn))
    codes, first = group(cells[order])
    strata = np.argsort(np.argsort(first))[codes]  # As they come up, whatever their grade.
    return _Order(keys[order], strata, "by_verdict", responses.grades_fingerprint())


def _by_uncertainty(criteria: Sequence[Units], keys: Keys, seed: int) -> _Order | None:
    """Where judges seldom fail a response, those that one of them fails come up more often."""
    doubted = np.zeros(len(keys), dtype=bool)
    for one in criteria:
        if not one.responses.rows.reading.scale.pass_fail:
            return None
        at = one.find(keys)
        passes: Floats = one.responses.mean_scores[one.places[0][at]]
        doubted |= (at >= 0) & (passes < 1)
    if not 0 < doubted.mean() <= _RARE:
        return None
    order = np.argsort(lots(keys, seed) / np.where(doubted, _PACE_OF_THE_RARE, 1.0), kind="stable")
    grades = digest("g", np.sort(keys[doubted]))
    return _Order(keys[order], doubted[order].astype(np.intp), "by_uncertainty", grades)


def _systems(criteria: Sequence[JudgedResponses], wanted: Sequence[str]) -> tuple[str, ...]:
    reading = criteria[0].rows.reading
    sources = reading.sources
    if not any(one.side.text.any() for one in criteria):
        has_column = {"response", "response_a"} & reading.columns.keys()
        raise only_empty_responses(sources) if has_column else nothing_to_show(sources)
    names = tuple(dict.fromkeys(name for one in criteria for name in one.side.system.counts()))
    for name in wanted:
        if name not in names:
            raise no_such_system(sources, name, names)
    return names
