"""Finding the pair or the response that each reference label speaks of."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from judgebias.model.columns import Bools, Floats, Ints, Keys, constant
from judgebias.model.notices import Notice
from judgebias.model.pairing import HumanColumnUnused, LabelsLeftOut, MatchedByItem
from judgebias.model.table import Side, Table
from judgebias.pairing.keys import content_keys, group, look_up, mix, name_keys, occurrence
from judgebias.pairing.records import Ballots, Reference


@dataclass(frozen=True)
class Matched:
    reference: Reference | None
    labels: int
    notices: tuple[Notice, ...]


def attach(table: Table, unit: Ints, flipped: Bools, size: int, given: list[Table]) -> Matched:
    """The reference's labels on each of `size` units, which are pairs or responses.

    `unit` and `flipped` place each row of `table`. Labels come from the `given` tables, or else
    from the table's own `human` column. The column fills their gaps only if it fills them all.
    """
    units, values, weights = [], [], []
    raters: list[tuple[Ints, Floats]] = []
    notices: list[Notice] = []
    voted = np.zeros(size, dtype=bool)
    for labels in given:
        if not len(labels):
            sources = labels.reading.sources
            notices.append(LabelsLeftOut("other_systems", 0, 0, sources, table.pointwise))
        value = np.where(np.isnan(labels.call.value), labels.swapped.value, labels.call.value)
        labels, value = labels.take(~np.isnan(value)), value[~np.isnan(value)]
        found, notes = _match(table, 2 * unit + flipped, labels)
        notices += notes
        kept = found >= 0
        place, value = found[kept] // 2, np.where(found % 2, 1 - value, value)[kept]
        once = _once_each(place, value, labels.judge.codes[kept])
        units.append(place[once])
        values.append(value[once])
        weights.append(np.ones(len(units[-1])))
        voted[place] = True
        for rater in labels.raters.values():
            raters.append((place, np.where(found % 2, 1 - rater, rater)[kept]))
    for rater in table.raters.values():
        rows = np.flatnonzero(~np.isnan(rater))
        raters.append((unit[rows], np.where(flipped[rows], 1 - rater[rows], rater[rows])))
    ballots = _ballots([_one_a_unit(*one) for one in raters] or [*zip(units, values, strict=True)])

    rows = np.flatnonzero(~np.isnan(table.human))
    rows = rows[~voted[unit[rows]]]
    extra = len(np.unique(unit[rows])) if voted.any() else 0
    if 0 < extra < size - voted.sum():
        # Spot checks and corrections, mixed into a random sample, can pass for part of it.
        rows = rows[:0]
        notices.append(HumanColumnUnused(extra))
    units.append(unit[rows])
    values.append(np.where(flipped[rows], 1 - table.human[rows], table.human[rows]))
    # The column repeats one label for every judge, order and repeat.
    weights.append(1 / np.bincount(units[-1])[units[-1]])

    weight = np.concatenate(weights)
    if not len(weight):
        return Matched(None, 0, tuple(notices))
    reference = _summarise(np.concatenate(units), np.concatenate(values), weight, size)
    return Matched(replace(reference, ballots=ballots), round(weight.sum()), tuple(notices))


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


def _summarise(unit: Ints, value: Floats, weight: Floats, size: int) -> Reference:
    """The sums are taken over the labelled units alone, which may be few of very many."""
    codes, first = group(unit)

    def total(values: Floats | Bools) -> Floats:
        return np.bincount(codes, weight * values).astype(np.float64).round(12)

    def on_all(values: Floats, elsewhere: float) -> Floats:
        if np.isnan(values).all():
            return constant(np.nan, size, np.float64)
        spread = np.full(size, elsewhere) if elsewhere else np.zeros(size)
        spread[unit[first]] = values
        return spread

    votes = total(np.ones(len(unit))).round(9)
    mean = total(value) / votes
    with np.errstate(invalid="ignore", divide="ignore"):
        variance = np.where(votes > 1, total((value - mean[codes]) ** 2) / (votes - 1), np.nan)
    for_a, for_b = on_all(total(value > 0.5), 0), on_all(total(value < 0.5), 0)
    return Reference(on_all(votes, 0), on_all(mean, np.nan), for_a, for_b, on_all(variance, np.nan))


def _match(table: Table, place: Ints, labels: Table) -> tuple[Ints, list[Notice]]:
    """Each label's place, as 2 x unit + flipped; negative where it has none or several."""
    if not len(labels):
        return np.empty(0, dtype=np.intp), []
    found = np.full(len(labels), -1)
    notices: list[Notice] = []
    same_items = np.flatnonzero(np.isin(table.item, labels.item))
    comparable = _comparable(table, labels)
    for parts in _ways_to_match(table, labels, comparable):
        open_labels = found < 0
        # Responses that differ are other responses, unless most do: then a tool rewrote them.
        if comparable and comparable not in parts and open_labels.mean() < 0.5:
            continue
        rows = same_items if "item" in parts else np.arange(len(table))
        now = _look_up(table.take(rows), place[rows], labels, parts)
        newly = open_labels & (now != -1)
        found[newly] = now[newly]
        if comparable and comparable not in parts and (now[newly] >= 0).any():
            notices.append(MatchedByItem(int((now[newly] >= 0).sum())))
        if (found >= 0).all():
            break

    whole = len(labels), labels.reading.sources, table.pointwise
    if absent := int((found == -1).sum()):
        notices.append(LabelsLeftOut("absent", absent, *whole))
    if ambiguous := int((found == -2).sum()):
        notices.append(LabelsLeftOut("ambiguous", ambiguous, *whole))
    return found, notices


def _comparable(table: Table, labels: Table) -> str | None:
    """What both tables know of the responses themselves."""
    if table.a.text.any() and labels.a.text.any():
        return "text"
    if "length" in table.a.features and "length" in labels.a.features:
        same = set(table.a.features) == set(labels.a.features)
        return "counts" if same and not table.a.text.any() and not labels.a.text.any() else "length"
    return None


def _ways_to_match(table: Table, labels: Table, comparable: str | None) -> Iterator[set[str]]:
    """What must be equal, strictest first, from what both tables have."""
    base = {"item"}
    if table.turn.any() and (labels.turn.any() or "turn" in labels.reading.columns):
        base.add("turn")
    if table.reading.named_systems and labels.reading.named_systems:
        base.add("system")
    if comparable:
        yield base | {comparable}
    yield base
    if table.repeat.any() and "repeat" in labels.reading.columns:
        yield base | {"repeat"} | ({comparable} if comparable else set())
    if comparable == "text" and not (
        "item" in table.reading.columns and "item" in labels.reading.columns
    ):
        yield base - {"item"} | {"text"}


def _look_up(table: Table, place: Ints, labels: Table, parts: set[str]) -> Ints:
    def side_key(side: Side) -> Keys:
        columns: list[Keys | Ints] = [np.zeros(len(side.text), dtype=np.uint64)]
        if "system" in parts:
            columns.append(name_keys(side.system))
        if "text" in parts:
            columns.append(side.text)
        if "counts" in parts:
            columns.append(content_keys(side))
        if "length" in parts:
            columns.append(side.features["length"].astype(np.float32).view(np.uint32))
        return mix(*columns)

    def row_key(rows: Table, *sides: Side | None) -> Keys:
        named = [getattr(rows, part) for part in ("item", "turn", "repeat") if part in parts]
        return mix(*named, *(side_key(side) for side in sides if side is not None))

    keys = row_key(table, table.a, table.b)
    found = look_up(keys, place, row_key(labels, labels.a, labels.b))
    if labels.b is None:
        return found
    exchanged = look_up(keys, place ^ 1, row_key(labels, labels.b, labels.a))
    # A label that says nothing of its sides speaks of the table's own columns a and b.
    return np.where(found == -1, exchanged, found)
