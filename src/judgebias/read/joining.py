"""Which column of a reference holds the judged rows' items."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from dataclasses import replace

import numpy as np

from judgebias.model.errors import InputError
from judgebias.model.notices import Notice
from judgebias.model.text import Blank, Option
from judgebias.model.unsure import Choice, Unsure
from judgebias.read.doubts import ignoring, naming
from judgebias.read.names import REFERENCE_ITEM, key_of
from judgebias.read.quoting import quoted
from judgebias.read.source import Source
from judgebias.table.columns import Bools, Floats, Keys
from judgebias.table.pairing.keys import where_in
from judgebias.table.pairing.notices import which_item
from judgebias.table.verdict_table import RESPONSE_ROLES, Table

_MOST_TRIED = 8  # Each takes one more reading of the reference.
_MOST_ON_AN_ITEM = 10  # With more rows to a value, it is rather a rater's number or a grade.

Read = Callable[[Source], list[Table]]


def joined_by_item(source: Source, judged: list[Table], read: Read) -> list[Table]:
    """The reference's tables. If they fit no item, their question says which column would."""
    as_given = copy(source)  # Reading adds what it inferred to the options.
    tables = read(source)
    labels, ours = tables[0], judged[0].reading.columns.get("item", "")
    own, typed = labels.reading.columns.get("item", ""), source.options.column.get("item", "")
    if labels.reading.unused and not any(map(_has_keys, (labels, *judged))):
        raise _by_place_or_id(source, labels, judged, read)
    # A bare `id` may only number the sheet's rows.
    is_open = not own or key_of(own) == "id" != key_of(typed)
    namesake = next((n for n in labels.reading.unused if key_of(n) == key_of(ours)), None)
    by_text = max(_share_in(labels.a.text, t.a.text) * t.a.text.any() for t in judged)
    if namesake and is_open:
        keyed = read(_with_item(as_given, namesake))
        fits = min(_share_judged(each, judged) for each in (labels, keyed[0])) > 0.5
        if fits and not by_text and not np.array_equal(labels.item, keyed[0].item):
            either = (naming(f"it is {quoted(n)}", **{REFERENCE_ITEM: n}) for n in (namesake, own))
            raise which_item(labels.reading.sources, judged[0].reading.sources, [*either])
        both = keyed[0].item, keyed[0].a.text
        # Texts that match, but under other ids, show that the name is all that the two share.
        by_both = (_share(among(both, (table.item, table.a.text))) for table in judged)
        if not by_text or 2 * max(by_both) > by_text:
            return keyed
    if by_text or _share_judged(labels, judged):
        return tables
    asked = Notice("remark", "Which column is the item?", *_choices(source, labels, judged, read))
    return [replace(one, reading=replace(one.reading, questions=(asked,))) for one in tables]


def _has_keys(table: Table) -> bool:
    return table.reading.has_items or not table.reading.columns.keys().isdisjoint(RESPONSE_ROLES)


def _by_place_or_id(source: Source, labels: Table, judged: list[Table], read: Read) -> Unsure:
    """Rows without keys are joined by their places, which is wrong if another column is an id."""
    both = {"item": Blank("NAME"), REFERENCE_ITEM: Blank("NAME")}
    choices = [
        *_choices(source, labels, judged, read),
        Choice("the two files have an id under different names", (Option("column", both),)),
        ignoring("the labels are in the order of the judged rows", *labels.reading.unused),
    ]
    return which_item(labels.reading.sources, judged[0].reading.sources, choices)


def _choices(source: Source, labels: Table, judged: list[Table], read: Read) -> Iterator[Choice]:
    ours, unused = judged[0].reading, labels.reading.unused
    in_source = {*map(key_of, (*ours.unused, *ours.columns.values()))}
    if "item" not in ours.columns:
        shared = (name for name in unused if key_of(name) in map(key_of, ours.unused))
        yield from (naming(f"{quoted(name)} is the item in both", item=name) for name in shared)
        return
    for name in unused[:_MOST_TRIED]:
        with suppress(InputError):
            keyed = read(_with_item(source, name))[0]
            is_an_id = len(np.unique(keyed.item)) * _MOST_ON_AN_ITEM > len(keyed)
            if is_an_id and _share_judged(keyed, judged) > 0.5:
                is_taken = "item" in source.options.column or key_of(name) in in_source
                meaning = f"{quoted(name)} holds the values of {quoted(ours.columns['item'])}"
                yield naming(meaning, **{REFERENCE_ITEM if is_taken else "item": name})


def _with_item(source: Source, name: str) -> Source:
    keyed = copy(source)
    keyed.options = replace(source.options, column={**source.options.column, "item": name})
    return keyed


def _share_judged(labels: Table, judged: list[Table]) -> float:
    return max(_share_in(labels.item, table.item) for table in judged)


def _share_in(few: Keys, many: Keys) -> float:
    return _share(np.isin(few, many[where_in(many, few)])) if few.any() else 0.0


def _share(rows: Bools) -> float:
    return float(rows.mean())


def among(some: tuple[Keys, Keys | Floats], every: tuple[Keys, Keys | Floats]) -> Bools:
    """For each pair of values in two columns, whether two other columns have it in one row."""
    rows = where_in(every[0], some[0])
    known = set(zip(every[0][rows].tolist(), every[1][rows].tolist(), strict=True))
    pairs = zip(some[0].tolist(), some[1].tolist(), strict=True)
    return np.array([pair in known for pair in pairs], dtype=bool)
