"""Which rows are the same pair, and which way round."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from judgebias.model.notices import Notice
from judgebias.table import columns
from judgebias.table.columns import Bools, Floats, Ints, Keys, Labels, is_constant
from judgebias.table.pairing.dependence import Copies, cluster_codes, unit_weights
from judgebias.table.pairing.keys import (
    all_distinct,
    content_keys,
    group,
    mix,
    name_keys,
    occurrence,
)
from judgebias.table.pairing.notices import indistinct_rows
from judgebias.table.pairing.records import Pairs
from judgebias.table.verdict_table import Side, Table

# Without system names, exchanged responses in fewer pairs than this are taken for coincidence.
_EXCHANGED_SHARE = 0.1
_Name = TypeVar("_Name", bound=str)


@dataclass(frozen=True)
class Identified:
    pairs: Pairs
    pair: Ints
    """Each row's pair."""
    flipped: Bools
    """Whether the row's column a holds the pair's side b."""
    anonymous: bool
    notices: tuple[Notice, ...]
    copies: Copies | None = None


def distinct_pairs(table: Table) -> Pairs:
    return identify(table).pairs


def sides(table: Table) -> tuple[Side, Side]:
    """Both sides of a pairwise table, with one list of system names."""
    if table.b is None:
        raise TypeError("a pointwise table has no pairs")
    names = tuple(sorted({*table.a.system.names, *table.b.system.names}))
    return (
        replace(table.a, system=table.a.system.recoded(names)),
        replace(table.b, system=table.b.system.recoded(names)),
    )


def with_items(table: Table) -> Table:
    """Where only counts tell pairs apart and each set of counts recurs evenly, it is an item.

    Then two orders, repeats or several judges share a pair. Counts that recur unevenly are
    taken for coincidence, and each row stays a pair of its own.
    """
    a, b = sides(table)
    if table.reading.has_items or a.text.any() or not a.features:
        return table
    if not _first_row_recurs(a, b):
        return table
    named, unnamed = table.reading.named_systems, np.zeros(len(table), np.int32)
    one = mix(content_keys(a), a.system.codes if named else unnamed)
    other = mix(content_keys(b), b.system.codes if named else unnamed)
    unordered = one + other
    if np.gcd.reduce(np.bincount(group(unordered)[0])) < 2:
        return table
    twin = occurrence(mix(one, other, table.turn, table.repeat, table.judge.codes))
    return replace(table, item=mix(unordered, twin))


def _first_row_recurs(a: Side, b: Side) -> bool:
    """A quick test that spares most large tables the hashing."""
    alike = np.ones(len(a.text), dtype=bool)
    for name, one in a.features.items():
        if (other := b.features.get(name)) is not None and np.count_nonzero(alike) > 1:
            alike &= (one == one[:1]) | (other == one[:1]) | np.isnan(one[:1])
            alike &= (one == other[:1]) | (other == other[:1]) | np.isnan(other[:1])
    return bool(np.count_nonzero(alike) > 1)


def identify(table: Table) -> Identified:
    a, b = sides(table)
    item, items = group(table.item)
    # A row that has its item to itself has no partner, so nothing more need be hashed.
    alone = len(items) == len(table)
    anonymous = not (alone or table.reading.named_systems) and _exchanges(table, a, b)
    flipped = _flipped(a, b, anonymous)
    key = table.item if alone else _pair_keys(table, a, b, flipped, anonymous)
    notices: tuple[Notice, ...] = ()
    if not (alone or a.features or a.text.any()):
        key, notices = _tell_apart(table, key, flipped)
    cluster, crossing = cluster_codes(table, item)
    pair: Ints
    row: Ints
    copies = None
    if alone or all_distinct(key):
        pair = row = columns.positions(len(table))
        turned = flipped
    else:
        pair, row = group(key)
        if copies := Copies.among(table, pair, flipped):
            pair, row = copies.unit, copies.rows
        item, cluster = (item[row],) * 2 if cluster is item else (item[row], cluster[row])
        key, turned = key[row], flipped[row]
        a, b = a.take(row), b.take(row)
    side_a, side_b = _orient_sides(a, b, turned)
    if anonymous:
        side_a, side_b = replace(side_a, system=a.system), replace(side_b, system=b.system)
    index = columns.positions(len(row))
    weight = unit_weights(table, pair)
    pairs = Pairs(index, item, cluster, key, side_a, side_b, row, weight=weight)
    return Identified(pairs, pair, flipped, anonymous, (*notices, *crossing), copies)


def _flipped(a: Side, b: Side, anonymous: bool) -> Bools:
    """Side a is the system that sorts first; between equals, the response that does."""
    by_content = anonymous | (a.system.codes == b.system.codes)
    flipped = a.system.codes > b.system.codes
    if not by_content.any():
        return flipped
    return np.where(by_content, content_keys(a) > content_keys(b), flipped)


def _pair_keys(table: Table, a: Side, b: Side, flipped: Bools, anonymous: bool) -> Keys:
    codes = () if anonymous else orient(a.system.codes, b.system.codes, flipped)
    systems = [name_keys(Labels(each, a.system.names)) for each in codes]
    parts = [*systems, table.turn, *orient(content_keys(a), content_keys(b), flipped)]
    return mix(table.item, *(part for part in parts if not is_constant(part)))


def orient(a: NDArray[Any], b: NDArray[Any], flipped: Bools) -> tuple[NDArray[Any], NDArray[Any]]:
    if not flipped.any():
        return a, b
    if flipped.all():
        return b, a
    if is_constant(a) and is_constant(b) and a[0] == b[0]:
        return a, b
    # Exchanging bits is several times as fast as np.where, whose branch cannot be predicted.
    kind = np.result_type(a, b)
    one, other = (x.astype(kind, copy=False).view(f"u{kind.itemsize}") for x in (a, b))
    first, second = np.empty((2, len(one)), one.dtype)  # One large block is the sooner filled.
    np.bitwise_xor(one, other, out=second)
    second *= flipped
    np.bitwise_xor(one, second, out=first)
    second ^= other
    return first.view(kind), second.view(kind)


def _orient_sides(a: Side, b: Side, flipped: Bools) -> tuple[Side, Side]:
    systems = orient(a.system.codes, b.system.codes, flipped)
    texts = orient(a.text, b.text, flipped)
    features = _orient_each(a.features, b.features, flipped)
    extras = _orient_each(a.extras, b.extras, flipped)
    first, second = (
        Side(
            Labels(systems[side], a.system.names),
            texts[side],
            {name: both[side] for name, both in features.items()},
            {name: both[side] for name, both in extras.items()},
        )
        for side in (0, 1)
    )
    return first, second


def _orient_each(
    a: Mapping[_Name, Floats], b: Mapping[_Name, Floats], flipped: Bools
) -> dict[_Name, tuple[Floats, Floats]]:
    return {name: orient(values, b[name], flipped) for name, values in a.items() if name in b}


def _exchanges(table: Table, a: Side, b: Side) -> bool:
    """Whether one judge saw the same responses in two rows, with a and b exchanged."""
    if not np.isnan(table.swapped.value).all():
        return False
    content_a, content_b = content_keys(a), content_keys(b)
    unordered = mix(table.item, table.turn, table.judge.codes, mix(content_a) + mix(content_b))
    if all_distinct(unordered):
        return False
    codes, first = group(unordered)
    one_way = np.bincount(codes, content_a > content_b) > 0
    other_way = np.bincount(codes, content_a < content_b) > 0
    return bool((one_way & other_way).sum() > _EXCHANGED_SHARE * len(first))


def _tell_apart(table: Table, key: Keys, flipped: Bools) -> tuple[Keys, tuple[Notice, ...]]:
    """Without texts or lengths, rows with one item and the same systems may be different pairs.

    Merging different pairs would set a verdict against another pair's label. Keeping copies
    apart is harmless, since they stay in one cluster.
    """
    if all_distinct(key):
        return key, ()
    labelled = columns.indices(~np.isnan(table.human))
    label = np.where(flipped, 1 - table.human, table.human)[labelled].astype(np.float32)
    key_and_label = mix(key[labelled], label.view(np.uint32))
    labels_differ = len(np.unique(key_and_label)) > len(np.unique(key[labelled]))
    if labels_differ:
        key = mix(key, table.repeat)

    cell = mix(key, table.repeat, table.judge.codes)
    if all_distinct(mix(cell, flipped.view(np.uint8))):
        return key, ()
    codes, _ = group(cell)
    balanced = np.bincount(codes, flipped) * 2 == np.bincount(codes)
    if balanced.mean() >= 0.9 and not labels_differ:
        return key, ()
    number = occurrence(cell)
    return mix(key, number), (indistinct_rows(int(np.count_nonzero(number))),)
