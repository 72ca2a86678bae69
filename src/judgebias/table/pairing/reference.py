"""People's labels on each pair or response, from a reference and from the table itself."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from judgebias.model.notices import Notice
from judgebias.stats.clustered import score_statistic
from judgebias.table.columns import Bools, Floats, Ints, constant
from judgebias.table.pairing.dependence import Copies
from judgebias.table.pairing.keys import group, mix, occurrence
from judgebias.table.pairing.matching import match
from judgebias.table.pairing.notices import (
    human_column_unused,
    labels_joined,
    labels_left_out,
    labels_tuned,
    matched_by_ids,
)
from judgebias.table.pairing.records import Ballots, Reference, count_items
from judgebias.table.verdict_table import STANDS_FOR, TUNED, Table

_CLEAR = 2.5  # Standard errors.


@dataclass(frozen=True)
class Matched:
    reference: Reference | None
    labels: int
    notices: tuple[Notice, ...]


def attach(
    table: Table,
    unit: Ints,
    flipped: Bools,
    size: int,
    given: list[Table],
    copies: Copies | None = None,
) -> Matched:
    """The reference's labels on each of `size` units, which are pairs or responses.

    `unit` and `flipped` place each row of `table`. Labels come from the `given` tables, or else
    from the table's own `human` column. The column fills a system's gaps only if it fills
    them all. A unit whose item tuned a judge gets none.
    """
    units, values, weights = [], [], []
    raters: list[tuple[Ints, Floats]] = []
    notices: list[Notice] = []
    voted, by_id = np.zeros(size, dtype=bool), False
    stands_for: Floats | None = None
    exchange = unit if copies is None else copies.exchange
    for labels in given:
        if not len(labels):
            sources = labels.reading.sources
            notices.append(labels_left_out("other_systems", 0, 0, sources, table.pointwise))
        value = np.where(np.isnan(labels.call.value), labels.swapped.value, labels.call.value)
        labels, value = labels.take(~np.isnan(value)), value[~np.isnan(value)]
        found, checked, notes = match(table, 2 * exchange + flipped, labels)
        notices += notes
        kept = found >= 0
        # Rows of the table itself, and votes that `label` drew, are of these very answers.
        elsewhere = labels.reading is not table.reading and not labels.reading.labels_chosen
        if elsewhere and not checked and kept.any():
            by_id = True
            if table.a.text.any():
                notices.append(matched_by_ids(int(kept.sum()), labels.reading.sources))
        place, exchanged = np.divmod(found[kept], 2)
        place = place if copies is None else copies.place(place, labels.judge.codes[kept])
        value = np.where(exchanged, 1 - value[kept], value[kept])
        once = _once_each(place, value, labels.judge.codes[kept])
        units.append(place[once])
        values.append(value[once])
        weights.append(np.ones(len(units[-1])))
        voted[place] = True
        if STANDS_FOR in labels.a.extras:
            stands_for = np.full(size, np.nan)
            stands_for[place] = labels.a.extras[STANDS_FOR][kept]
            # A vote was drawn for all of an exchange's copies.
            stands_for /= 1 if copies is None else copies.shares(table)
        for rater in labels.raters.values():
            raters.append((place, np.where(exchanged, 1 - rater[kept], rater[kept])))
    for rater in table.raters.values():
        rows = np.flatnonzero(~np.isnan(rater))
        raters.append((unit[rows], np.where(flipped[rows], 1 - rater[rows], rater[rows])))
    by_rater = [_one_a_unit(place, value) for place, value in raters]
    ballots = _ballots(by_rater if raters else list(zip(units, values, strict=True)))

    rows = np.flatnonzero(~np.isnan(table.human))
    column = np.where(flipped[rows], 1 - table.human[rows], table.human[rows])
    kept = ~voted[unit[rows]]
    extra, gaps, beside_votes = 0, 0, kept
    if voted.any() and kept.any():
        of_voted = _of_voted_systems(table, voted[unit])
        beside_votes = kept & of_voted[rows]
        extra = len(np.unique(unit[rows[beside_votes]]))
        gaps = count_items(unit, of_voted & ~voted[unit])
    if 0 < extra < gaps:
        # Spot checks and corrections, mixed into a random sample, can pass for part of it.
        kept &= ~beside_votes
        notices.append(human_column_unused(extra))
    elif extra:
        # Labels that were not drawn at random may be corrections, which differ by design.
        drawn = all(labels.reading.labels_chosen for labels in given)
        votes = np.concatenate(units), np.concatenate(values)
        differ = drawn and _differ(votes, (unit[rows], column), size)
        column_name = table.reading.columns.get("human", "human")
        notices.append(labels_joined(int(voted.sum()), extra, column_name, differ))
    units.append(unit[rows[kept]])
    values.append(column[kept])
    # The column repeats one label for every judge, order and repeat.
    weights.append(1 / np.bincount(same := group(units[-1])[0])[same])

    place, value, weight = np.concatenate(units), np.concatenate(values), np.concatenate(weights)
    if (withheld := _withheld(table, unit, place, size)) is not None:
        kept = ~withheld[place]
        place, value, weight = place[kept], value[kept], weight[kept]
        stands_for = None if stands_for is None else np.where(withheld, np.nan, stands_for)
        notices.append(labels_tuned(int(withheld.sum()), len(np.unique(place)), table.pointwise))
    if not len(weight):
        return Matched(None, 0, tuple(notices))
    reference = replace(
        _summarise(place, value, weight, size, table.human),
        ballots=ballots,
        by_id=by_id,
        stands_for=stands_for,
        withheld=withheld,
    )
    return Matched(reference, round(weight.sum()), tuple(notices))


def _withheld(table: Table, unit: Ints, labelled: Ints, size: int) -> Bools | None:
    """Which units are `labelled` and tuned a judge; None if there is none."""
    if TUNED not in table.a.extras:
        return None
    withheld = np.zeros(size, dtype=bool)
    withheld[np.intersect1d(unit[table.a.extras[TUNED] == 1], labelled)] = True
    return withheld if withheld.any() else None


def _of_voted_systems(table: Table, has_vote: Bools) -> Bools:
    """The rows of the systems that the reference labels. A pair is not one system's."""
    if not table.pointwise:
        return np.ones(len(table), dtype=bool)
    return np.asarray((np.bincount(table.a.system.codes, has_vote) > 0)[table.a.system.codes])


def _differ(one: tuple[Ints, Floats], other: tuple[Ints, Floats], size: int) -> bool:
    """Whether two sets of labels have different means on the units that both have."""
    with np.errstate(invalid="ignore"):
        first, second = (
            np.bincount(unit, value, size) / np.bincount(unit, minlength=size)
            for unit, value in (one, other)
        )
    return abs(score_statistic(np.nan_to_num(first - second))) > _CLEAR


def _once_each(unit: Ints, value: Floats, rater: Ints) -> Bools:
    """The votes without their copies: if every vote stands g times, one in g is kept."""
    vote = mix(unit, rater, (value.round(12) + 0.0).view(np.uint64))
    return np.asarray(occurrence(vote) % np.gcd.reduce(np.bincount(group(vote)[0])) == 0)


def _one_a_unit(unit: Ints, value: Floats) -> tuple[Ints, Floats]:
    """A rater's column repeats one vote for every judge, order and repeat."""
    known = np.flatnonzero(~np.isnan(value))
    kept = known[group(unit[known])[1]]
    return unit[kept], value[kept]


def _ballots(votes: list[tuple[Ints, Floats]]) -> Ballots | None:
    return Ballots(*map(np.concatenate, zip(*votes, strict=True))) if votes else None


def _summarise(unit: Ints, value: Floats, weight: Floats, size: int, human: Floats) -> Reference:
    """The sums are taken over the labelled units alone, which may be few of very many.

    Where the table's `human` column already holds the means, it is not copied.
    """
    codes, first = group(unit)
    labelled = unit[first]

    def total(values: Floats | Bools) -> Floats:
        return np.bincount(codes, weight * values).astype(np.float64).round(12)

    def on_all(values: Floats) -> Floats:
        if np.isnan(values).all():
            return constant(np.nan, size, np.float64)
        spread = np.full(size, np.nan)
        spread[labelled] = values
        return spread

    votes = total(np.ones(len(unit))).round(9)
    mean = total(value) / votes
    with np.errstate(invalid="ignore", divide="ignore"):
        variance = np.where(votes > 1, total((value - mean[codes]) ** 2) / (votes - 1), np.nan)
    cast = np.column_stack([votes, total(value > 0.5), total(value < 0.5)])
    fits_bytes = cast.max() < 256 and not (cast % 1).any()
    counts = np.zeros((size, 3), np.uint8 if fits_bytes else np.float64)
    counts[labelled] = cast
    is_same = len(human) == size and (human[labelled] == mean).all()
    is_same = is_same and np.count_nonzero(~np.isnan(human)) == len(mean)
    return Reference(counts, human if is_same else on_all(mean), on_all(variance))
