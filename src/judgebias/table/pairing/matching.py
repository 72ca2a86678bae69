"""Finding the pair or the response that each reference label speaks of."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from judgebias.model.notices import Notice
from judgebias.stats.selection import Covariate, leaning
from judgebias.table.columns import Bools, Ints, Keys
from judgebias.table.pairing.keys import content_keys, group, look_up, mix, name_keys, where_in
from judgebias.table.pairing.notices import labels_left_out
from judgebias.table.verdict_table import Side, Table

_ABSENT, _AMBIGUOUS = -1, -2  # As `look_up` gives them.


def match(table: Table, place: Ints, labels: Table) -> tuple[Ints, bool, list[Notice]]:
    """Each label's place, as 2 x unit + flipped; negative where it has none or several.

    Also whether they are known to be of these responses. A label on another text is no label.
    """
    if not len(labels):
        return np.empty(0, dtype=np.intp), True, []
    comparable = _comparable(table, labels)
    places = _places(table, place, labels, comparable)
    if comparable and labels.reading.same_answers:
        places = np.where(places < 0, _places(table, place, labels, None), places)
    elif comparable == "length" and np.mean(places == _ABSENT) >= 0.9:
        # A length that was given may be in another unit than the other file's.
        comparable, places = None, _places(table, place, labels, None)

    notices: list[Notice] = []
    left_out = partial(
        labels_left_out,
        total=len(labels),
        sources=labels.reading.sources,
        pointwise=table.pointwise,
    )
    absent = places == _ABSENT
    if comparable and absent.any():
        by_id = _places(table, place, labels, None)
        other_text = absent & (by_id != _ABSENT)
        labelled_anew = np.where(
            by_id == _AMBIGUOUS,
            np.isin(labels.item, labels.item[places >= 0]),
            np.isin(by_id // 2, places[places >= 0] // 2),
        )
        if stale := int((other_text & ~labelled_anew).sum()):
            notices.append(left_out("other_text", stale))
        absent &= ~other_text
    if absent.any():
        unlike = _are_unlike(absent, places >= 0, table, labels)
        notices.append(left_out("absent_and_unlike" if unlike else "absent", int(absent.sum())))
    if ambiguous := int((places == _AMBIGUOUS).sum()):
        notices.append(left_out("ambiguous", ambiguous))
    return places, comparable is not None or labels.reading.same_answers, notices


def _places(table: Table, place: Ints, labels: Table, comparable: str | None) -> Ints:
    places = np.full(len(labels), _ABSENT)
    same_items = where_in(table.item, labels.item)
    for parts in _ways_to_match(table, labels, comparable):
        rows = same_items if "item" in parts else np.arange(len(table))
        now = _look_up(table.take(rows), place[rows], labels, parts)
        newly = (places < 0) & (now != _ABSENT)
        places[newly] = now[newly]
        if (places >= 0).all():
            break
    return places


def _are_unlike(absent: Bools, matched: Bools, table: Table, labels: Table) -> bool:
    """Whether people grade what the table lacks otherwise, as when it lost its bad answers."""
    rows = absent | matched
    if labels.reading.named_systems:
        judged = table.a.system.counts()
        rows &= np.array([name in judged for name in labels.a.system.names])[labels.a.system.codes]
    if not labels.pointwise or not rows.any():
        return False
    grade = Covariate(labels.call.value[rows], "high", "low")
    return leaning(absent[rows], group(labels.item[rows])[0], [grade]) is not None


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
        base.add(comparable)
    yield base
    if table.repeat.any() and "repeat" in labels.reading.columns:
        yield base | {"repeat"}
    both_name_items = "item" in table.reading.columns and "item" in labels.reading.columns
    if comparable == "text" and not both_name_items:
        yield base - {"item"}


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
    return np.where(found == _ABSENT, exchanged, found)
