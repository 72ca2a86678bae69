"""A file or frame as scans: a harness's rows, or the plain table that it holds."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from judgebias.model.notices import Notice
from judgebias.model.phrases import listing
from judgebias.model.reading import ReadSettings
from judgebias.model.text import Blank, Option
from judgebias.model.unsure import Choice
from judgebias.read.doubts import ignoring
from judgebias.read.formats import FORMATS, Converted, File, convert, is_claimed
from judgebias.read.formats.carrier import column_for
from judgebias.read.formats.entry import JsonObject
from judgebias.read.names import key_of
from judgebias.read.open.batches import batched
from judgebias.read.open.files import SourceFile
from judgebias.read.open.scan import Column, Scan, Stage, Workspace
from judgebias.read.open.tables import scan_table
from judgebias.read.quoting import listed, quoted
from judgebias.table.verdict_table import Reading

_CALL_ROLES = ("verdict", "verdict_swapped", "p_a", "p_a_swapped")


class Described(Column):
    """A field that is there only to be listed in an overview, and must raise no doubt."""


@dataclass(frozen=True)
class Scanned:
    scans: list[Scan]
    """One, or a harness's pairs and then its scores."""
    reading: Reading
    has_roles: bool = False
    """Whether the columns are named by their roles. A null is then a thing not known."""


def scan_file(
    space: Workspace, file: SourceFile, options: ReadSettings, *, for_people: bool
) -> Scanned:
    if file.path is None:
        source = File(Path(), file.name, None, b"", options=options)
    else:
        source = replace(File.at(file.path, file.name, file.among), options=options)
        is_document = source.is_json or source.is_zip
        if is_document and (converted := convert(source, for_people=for_people)):
            return _staged(space, file.name, converted, options)
    scan = scan_table(space, file, options)
    if converted := convert(replace(source, table=scan), for_people=for_people):
        converted.warnings += scan.warnings
        return _staged(space, file.name, converted, options)
    return Scanned([scan], Reading(sources=file.names))


def read_together(
    files: Sequence[SourceFile], options: ReadSettings, fewest: int
) -> list[SourceFile]:
    """The files, with the small plain tables among them in batches, if there are so many."""
    if options.format in FORMATS:
        return list(files)
    return batched(
        files, options.column, lambda first: not is_claimed(JsonObject(first, "")), fewest
    )


def _staged(space: Workspace, name: str, converted: Converted, options: ReadSettings) -> Scanned:
    stages: dict[bool, Stage] = {}
    for row in converted.rows:
        pointwise = not converted.has_roles or row.keys().isdisjoint(_CALL_ROLES)
        if pointwise not in stages:
            stages[pointwise] = Stage(space, name)
        failed = {role: "" for role in _CALL_ROLES if row.get(role, "") is None}
        stages[pointwise].add(row | failed)
    carrier = converted.carrier
    space.seen |= set(map(key_of, [*converted.unread, *carrier.found]))
    reading = Reading(
        sources=(name,),
        format=converted.format,
        excluded=dict(converted.excluded),
        blind_spots=converted.blind_spots,
        models=converted.models,
        notes=_of_filled(carrier.filled),
        warnings=tuple(converted.warnings),
        doubts=(*converted.doubts, *_of_unread(converted.unread, name, options)),
    )
    scans = [stages[kind].scan() for kind in sorted(stages)]
    if converted.has_roles and scans:
        carrier.check_names(name, [column.name for scan in scans for column in scan.columns])
        _add_empty(scans, carrier.found, options)
        described = {column_for(name) for name, is_in in carrier.described.items() if is_in}
        for scan in scans:
            scan.columns = [
                Described(**vars(c)) if c.name in described else c for c in scan.columns
            ]
    return Scanned(scans, reading, has_roles=converted.has_roles or not scans)


def _add_empty(scans: list[Scan], found: Collection[str], options: ReadSettings) -> None:
    """A column for a field that no row has a value in. Pairs and scores are both to be sliced."""
    for name in sorted(set(found) - set(options.ignore)):
        key = key_of(name)
        lacking = [scan for scan in scans if all(key_of(c.name) != key for c in scan.columns)]
        if name == options.by or len(lacking) == len(scans):
            for scan in lacking:
                scan.columns.append(scan.derive(column_for(name), "NULL::VARCHAR"))


def _of_filled(filled: Mapping[str, str]) -> tuple[str, ...]:
    fields = listing(f"{quoted(name)} as {role}" for role, name in filled.items())
    return (f"Of the export's further fields, these were read: {fields}.",) if filled else ()


def _of_unread(metrics: Sequence[str], file: str, options: ReadSettings) -> list[Notice]:
    """A gate that names no metric speaks of all, so also of those that could not be read."""
    ignored = set(map(key_of, options.ignore))
    names = [name for name in metrics if key_of(name) not in ignored]
    if not names or options.metric is not None or options.labels_for:
        return []
    choices = (
        ignoring(f"the gate is not about {listed(names)}", *names),
        Choice("it is about one metric", (Option("metric", Blank("NAME")),)),
    )
    message = f"{listed(names)} in {file} could not be read, and may have been failed."
    return [Notice("unused_column", message, *choices)]
