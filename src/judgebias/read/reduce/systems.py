"""Systems' names where two sources spell them differently, or only the files' names tell."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import replace
from pathlib import PurePath

import numpy as np

from judgebias.model.notices import Notice
from judgebias.model.text import Option, fill
from judgebias.read.names import key_of
from judgebias.read.open.parts import file_names
from judgebias.read.quoting import listed
from judgebias.read.reduce.extract import relabelled, rows_where
from judgebias.read.reduce.reduced import file_number
from judgebias.table.columns import MIXER, Bools, Keys, Labels
from judgebias.table.pairing.keys import all_distinct
from judgebias.table.verdict_table import Record, Table

_MOST_FILES = 12
_SAME_SYSTEM = 0.95  # The share of equal responses.
_SHARD = re.compile(r"(?<![a-z])(part|shard|chunk|batch|split)[\W_]*\d|\d-of-\d", re.IGNORECASE)


def names_in(table: Table, *, judged: bool = False) -> set[str]:
    """`judged` leaves out the systems that only people's rows have."""
    columns = [side.system for side in (table.a, table.b) if side]
    if judged and table.is_reference.any() and not table.is_reference.all():
        columns = [column.take(np.flatnonzero(~table.is_reference)) for column in columns]
    return {name for column in columns for name in column.counts()}


def spelled_as(table: Table, known: set[str]) -> tuple[Table, list[str]]:
    """Labels' systems in the judged table's letter case, and a note on those that it lacks."""
    alike = Counter(name.casefold() for name in known)
    spelling = {name.casefold(): name for name in known if alike[name.casefold()] == 1}

    def respelled(system: Labels) -> Labels:
        return relabelled(system, lambda name: spelling.get(name.casefold(), name))

    table = replace(
        table,
        a=replace(table.a, system=respelled(table.a.system)),
        b=table.b and replace(table.b, system=respelled(table.b.system)),
    )
    if not (unknown := names_in(table) - known):
        return table, []
    rows: Bools = np.logical_or.reduce(
        [rows_where(side.system, unknown.__contains__) for side in (table.a, table.b) if side]
    )
    message = (
        f"{table.reading.sources[0]}: {rows.sum():,} of {table.is_reference.sum():,} labels are "
        f"left out, because they name systems that were not judged: {listed(sorted(unknown), 6)}. "
        f"The judged systems are {listed(sorted(known), 6)}."
    )
    # Labels on other systems say nothing of these. Only a slip of spelling loses any that do.
    if alike_names := sorted(name for name in unknown if key_of(name) in map(key_of, known)):
        step = f" Correct {listed(alike_names, 6)} if that is a misspelling, or remove those rows."
        return table, [Notice("labels", message + step)]
    return table, [message]


def named_after_files(tables: list[Table]) -> tuple[list[Table], list[str]]:
    """Files that score other responses to the same items are one system each."""
    names = _file_names([name for table in tables for name in table.reading.sources])
    if not (
        len(names) == len(tables)
        and all(t.pointwise and not t.reading.named_systems for t in tables)
        and not any(table.is_reference.any() for table in tables)
        and all(_are_rivals(tables[0], table) for table in tables[1:])
    ):
        return tables, []
    named = [
        replace(
            table,
            a=replace(table.a, system=Labels.all(name, len(table))),
            reading=replace(table.reading, named_systems=True),
        )
        for table, name in zip(tables, names, strict=True)
    ]
    return named, [_taken_for(names, "score")]


def may_hide_systems(table: Table) -> bool:
    """Whether its files, if they had been read apart, might have been taken for one each."""
    is_unnamed = table.pointwise and not table.reading.named_systems
    return (
        is_unnamed and bool(_file_names([*table.reading.sources])) and not all_distinct(table.item)
    )


def may_be_named_after(records: list[Record], paths: list[str]) -> bool:
    are_unnamed = ("system" not in one.roles and "response" in one.roles for one in records)
    return bool(_file_names(paths)) and all(are_unnamed)


def answers_named_after_files(
    records: list[Record], paths: list[str]
) -> tuple[list[Record], list[str]]:
    """The same for files of responses that have yet to be scored."""
    if not may_be_named_after(records, paths):
        return records, []
    names = _file_names(paths)
    files = [file_number(record.origin) for record in records]
    answers: list[dict[object, str | None]] = [{} for _ in paths]
    for file, record in zip(files, records, strict=True):
        if any(task := tuple(map(record.roles.get, ("item", "turn", "prompt")))):
            answers[file][task] = record.roles["response"]
    first, *rest = answers
    for other in rest:
        same = [first[task] == other[task] for task in first.keys() & other.keys()]
        if 2 * len(same) <= min(len(first), len(other)) or np.mean(same) >= _SAME_SYSTEM:
            return records, []
    named = [
        replace(record, roles={**record.roles, "system": names[file]})
        for file, record in zip(files, records, strict=True)
    ]
    return named, [_taken_for(names, "answer")]


def _file_names(paths: list[str]) -> list[str]:
    """Empty unless these could be one file a system."""
    shards = any(_SHARD.search(PurePath(path).name) for path in paths)
    if shards or not 2 <= len(set(paths)) == len(paths) <= _MOST_FILES:
        return []
    return file_names(paths)


def _taken_for(names: list[str], verb: str) -> str:
    template = (
        "The files {} the same items and name no system, so each was taken for one: {}. If that is "
        "wrong, say what each is with {}."
    )
    return fill(template, verb, listed(names), Option("part_per"))


def _are_rivals(one: Table, other: Table) -> bool:
    """Not shards, which share few items, nor the same responses judged once more."""
    keys = _tasks(one), _tasks(other)
    shared, here, there = np.intersect1d(*keys, return_indices=True)
    if one.judge.names != other.judge.names or 2 * len(shared) <= min(map(len, keys)):
        return False
    if one.a.text.any() and other.a.text.any():
        same = one.a.text[here] == other.a.text[there]
    elif "length" in one.a.features and "length" in other.a.features:
        same = one.a.features["length"][here] == other.a.features["length"][there]
    else:
        return True
    return bool(same.mean() < _SAME_SYSTEM)


def _tasks(table: Table) -> Keys:
    judge = table.judge.codes.astype(np.uint64)
    return ((table.item * MIXER + table.turn) * MIXER + table.repeat) * MIXER + judge
