"""Files' tables into one for each metric and kind, and what only all of the rows can settle."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from judgebias.model.errors import InputError
from judgebias.model.notices import Notice
from judgebias.model.reading import ReadSettings
from judgebias.model.text import Option, fill
from judgebias.model.unsure import Unsure
from judgebias.read import limits
from judgebias.read.doubts import ignoring
from judgebias.read.names import key_of
from judgebias.read.quoting import listed, quoted
from judgebias.read.reduce.direction import two_directions
from judgebias.read.reduce.extract import rows_where
from judgebias.read.reduce.letters import check_letters
from judgebias.read.reduce.reduced import FileTable
from judgebias.read.reduce.systems import named_after_files, names_in, spelled_as
from judgebias.read.reduce.times import DAY
from judgebias.read.spellings import folded
from judgebias.table.columns import Floats, constant
from judgebias.table.verdict_table import Order, Reading, Table

_FEW_ROWS = 0.05


def merge(parts: Sequence[FileTable], options: ReadSettings) -> list[Table]:
    groups: dict[tuple[str, bool], list[FileTable]] = {}
    for part in parts:
        groups.setdefault((part.table.reading.metric, part.table.pointwise), []).append(part)
    if not options.labels_for:
        _check_directions([part.table.reading for part in parts if part.table.pointwise], options)
    if options.metric is not None:
        metrics = sorted({metric for metric, _ in groups})
        if options.metric in metrics:
            groups = {key: group for key, group in groups.items() if key[0] == options.metric}
        elif not options.labels_for:
            known = f"The metrics are {listed(metrics)}." if any(metrics) else "Leave it out."
            raise InputError(fill("{} matches no row. {}", Option("metric", options.metric), known))
    return [_joined(groups[key], options) for key in sorted(groups)]


def _check_directions(scored: list[Reading], options: ReadSettings) -> None:
    names = sorted({reading.score_name for reading in scored})
    for name in options.direction:
        if names and key_of(name) not in map(key_of, names):
            template = "{} names {}, which was not scored. The scores are of {}."
            raise InputError(fill(template, Option("direction"), quoted(name), listed(names)))


def _joined(parts: list[FileTable], options: ReadSettings) -> Table:
    measured = [part.table for part in parts if "length" in part.table.a.features]
    units = {table.reading.length_unit: table.reading.sources[0] for table in measured}
    if len(units) > 1:
        each = ", ".join(f"{source} in {unit}" for unit, source in units.items())
        raise InputError(f"Lengths are in different units: {each}. Read these files separately.")
    ways = {part.table.reading.lower_is_better: part.table.reading for part in parts}
    if True in ways and False in ways:
        raise two_directions(ways[True].metric, ways[True].sources[0], ways[False].sources[0])
    if not any(part.grades & {0.0, 1.0} for part in parts):
        parts = [
            replace(part, table=_ungraded(part.table)) if part.grades else part for part in parts
        ]
    tables = [part.table for part in parts]
    # Files that hold a period each are no rivals, whatever names that period.
    may_be_rivals = not (options.labels_for or (options.over and _differ_in_period(tables)))
    tables, warnings = named_after_files(tables) if may_be_rivals else (tables, [])
    table = Table.concatenate(_with_the_same_design(tables))
    if table.is_reference.any() and not (table.is_reference.all() or options.labels_for):
        table, notes = spelled_as(table, names_in(table, judged=True))
        warnings += notes
    warnings += _check_names(table) + _check_columns(parts, options)
    doubts: list[Notice] = []
    lettered = [part for part in parts if part.lettered]
    if lettered:
        rows = (
            table if len(lettered) == len(parts) else Table.concatenate([p.table for p in lettered])
        )
        of_letters, doubts = check_letters(rows, inferred=all(part.inferred for part in lettered))
        warnings += of_letters
    if judges := frozenset().union(*(part.pooled_judges for part in parts)):
        table = _pooled(table, judges, options)
    reading = replace(
        table.reading,
        length_unit=next(iter(units), table.reading.length_unit),
        warnings=(*table.reading.warnings, *warnings),
        doubts=(*table.reading.doubts, *doubts),
    )
    return replace(table, reading=reading)


def _differ_in_period(tables: list[Table]) -> bool:
    def periods(table: Table) -> tuple[object, ...]:
        days = (np.unique(np.nan_to_num(each) // DAY).tobytes() for each in table.times.values())
        return *table.slice.counts(), *days

    return any(periods(table) != periods(tables[0]) for table in tables[1:])


def _with_the_same_design(tables: list[Table]) -> list[Table]:
    """A file without clusters has none. A file without weights cannot be set beside one with."""
    judged = [table for table in tables if not table.is_reference.all()] or tables
    weighted = {table.weight is not None: table.reading for table in judged}
    if len(weighted) > 1:
        name = weighted[True].columns["weight"]
        raise Unsure(
            f"{weighted[True].sources[0]} has weights, in {quoted(name)}, and "
            f"{weighted[False].sources[0]} has none. Give every file that column.",
            [ignoring("every row is to count alike", name)],
        )
    has_clusters = any(table.cluster is not None for table in tables)

    def completed(table: Table) -> Table:
        if True in weighted and table.weight is None:
            table = replace(table, weight=constant(1, len(table), np.float64))
        if has_clusters and table.cluster is None:
            table = replace(table, cluster=constant(0, len(table), np.uint64))
        return table

    return list(map(completed, tables))


def _ungraded(table: Table) -> Table:
    """Where no verdict is A>>B, A>B is a plain win and not the lesser of two grades."""

    def whole(value: Floats) -> Floats:
        return np.where(table.soft, 0.5 + np.sign(value - 0.5) / 2, value)

    return replace(
        table,
        call=replace(table.call, value=whole(table.call.value)),
        swapped=replace(table.swapped, value=whole(table.swapped.value)),
        soft=constant(False, len(table), np.bool_),
    )


def _pooled(table: Table, judges: frozenset[str], options: ReadSettings) -> Table:
    """A judge that ever says `tie (inconsistent)` merged two orders in its other rows as well."""
    rows = rows_where(table.judge, judges.__contains__) & np.isnan(table.swapped.value)
    unstated = rows & np.isnan(table.inconsistent) & ~np.isnan(table.call.value)
    table = replace(table, inconsistent=np.where(unstated, 0.0, table.inconsistent))
    if options.order:
        return table
    return replace(table, order=np.where(rows, np.int8(Order.POOLED), table.order))


def _check_names(table: Table) -> list[str]:
    systems = {name for side in (table.a, table.b) if side for name in side.system.names}
    if len(systems) > limits.SYSTEMS:
        raise InputError(
            f"{table.reading.sources[0]} has more than the limit of {limits.SYSTEMS:,} different "
            "systems. Check that the system columns hold names, or split the table."
        )
    warnings: list[str] = []
    for noun, names in (("systems", systems), ("judges", table.judge.names)):
        alike: dict[str, list[str]] = {}
        for name in sorted(names):
            alike.setdefault(folded(name).rstrip("."), []).append(name)
        warnings += [
            Notice(
                "other",
                f"{listed(group)} are spelled almost alike, but count as different {noun}. Give "
                "them one name, or names that differ clearly.",
            )
            for group in alike.values()
            if len(group) > 1
        ][:3]
    return warnings


def _check_columns(parts: list[FileTable], options: ReadSettings) -> list[str]:
    """Files that disagree on what identifies a row are joined wrongly without anyone noticing."""
    warnings = []
    for role in ("item", "cluster", "system_a", "system", "judge"):
        has = {role in p.table.reading.columns: p.table.reading.sources[0] for p in parts}
        if len(has) > 1:
            message = (
                f"{has[True]} has a column for {role} and {has[False]} has none, so their rows "
                "may not match up. Give every file the same columns."
            )
            if role == "cluster" and _few_lack(parts, role):
                continue  # A quiet day's file may hold just one session, which then has no role.
            is_harmless = role in ("judge", "cluster") and options.labels_for
            warnings.append(message if is_harmless else Notice("other", message))
    return warnings


def _few_lack(parts: list[FileTable], role: str) -> bool:
    lacking = sum(len(part.table) for part in parts if role not in part.table.reading.columns)
    return lacking <= _FEW_ROWS * sum(len(part.table) for part in parts)
