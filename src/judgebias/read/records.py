"""Rows with their texts, for what people or judges must read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from judgebias.model.notices import Notice
from judgebias.model.phrases import printable
from judgebias.model.questions import Conversation
from judgebias.model.reading import ReadSettings
from judgebias.read.doubts import doubts_in
from judgebias.read.formats.shown import SHOWN, Shown
from judgebias.read.layout import messages
from judgebias.read.layout.logged import Logged
from judgebias.read.layout.opening import open_rows
from judgebias.read.layout.rows import Rows
from judgebias.read.names import DEPENDENCE
from judgebias.read.open import cells
from judgebias.read.open.files import SourceFile
from judgebias.read.open.scan import Column, NoVerdicts, Scan, workspace
from judgebias.read.open.tables import scan_table
from judgebias.read.reduce.file import human_labels, passed_over
from judgebias.read.reduce.reduced import ROW_BITS
from judgebias.table.verdict_table import Record

_NAMES = ("judge", "system", "system_a", "system_b", "metric")
_BATCH = 256
_BLANK = frozenset((None, ""))


@dataclass
class Seen:
    """What is found on the way to the rows."""

    warnings: list[str] = field(default_factory=list)
    doubts: list[Notice] = field(default_factory=list)
    columns: set[str] = field(default_factory=set)
    has_people: bool = False
    """Whether some row's judge is a person. It is looked for only if rows are left out."""


def records_of(
    file: SourceFile,
    number: int,
    options: ReadSettings,
    origins: Sequence[int] | None,
    seen: Seen,
    *,
    labelled: bool = False,
) -> Iterator[Record]:
    """`labelled` leaves out the rows that have no label in a column."""
    with workspace(file.name) as space:
        try:
            # Origins are those of the table. Without them, a pair stays a pair, to be judged anew.
            judged = origins is not None
            opened = open_rows(space, file, options, judged=judged, for_people=judged)
            seen.warnings += opened.reading.warnings
            seen.doubts += opened.reading.doubts
            for kind, rows in enumerate(opened.rows, 2 * number):
                first = kind << ROW_BITS
                wanted = None
                if origins is not None:
                    wanted = [origin - first for origin in origins if origin >> ROW_BITS == kind]
                if wanted != []:
                    yield from _records(rows, first, wanted, options, labelled)
                seen.has_people |= labelled and _has_people(rows)
                seen.warnings += rows.scan.warnings
                seen.doubts += rows.doubts
        except NoVerdicts as error:
            if not file.in_folder:
                raise
            seen.doubts += doubts_in([passed_over(error, space.seen)])
        seen.columns |= space.seen


def text_rows(path: Path) -> list[dict[str, str]]:
    """A small plain table's rows under its own column names, with "" for an empty cell."""
    file = SourceFile(printable(path), path)
    with workspace(file.name) as space:
        scan = scan_table(space, file, ReadSettings())
        names = [column.name for column in scan.columns]
        rows = _fetch(scan, [f"coalesce({cells.passage(c)}, '')" for c in scan.columns], None)
        return [dict(zip(names, row, strict=True)) for _, *row in rows if any(row)]


def _has_people(rows: Rows) -> bool:
    if "judge" not in rows.roles:
        return False
    judge = _as_text(rows.scan, "judge", rows.roles["judge"])
    names = rows.scan.space.rows(f"SELECT DISTINCT {judge} FROM {rows.scan.relation}")
    return any(rows.people.fullmatch(name or "") for (name,) in names)


def _records(
    rows: Rows, first: int, wanted: list[int] | None, options: ReadSettings, labelled: bool
) -> Iterator[Record]:
    # Conversations are read whole below, and a row without one must not pass for an empty answer.
    roles = {role: column for role, column in rows.roles.items() if not isinstance(column, Logged)}
    metric = options.metric
    labels = human_labels(rows) if wanted is None else {}
    # A judge may ask for the session or the weight as for any further column.
    used = {column.name for role, column in roles.items() if role not in DEPENDENCE}
    others = [column for column in rows.scan.columns if column.name not in used and column.name]
    chosen = [_as_text(rows.scan, role, column) for role, column in roles.items()]
    chosen += [
        c.sql if cells.is_numeric(c) or c.type == "BOOLEAN" else cells.text(c) for c in others
    ]
    logs = messages.columns_of(rows)
    names = {role: column.name for role, column in roles.items()}
    other_names, fetched = [column.name for column in others], [*labels] if labelled else wanted
    for row, *values in _fetch(rows.scan, [*chosen, *map(cells.text, logs)], fetched):
        texts = dict(zip(roles, values, strict=False))
        empty, header = _BLANK.issuperset(values), bool(texts) and texts == names
        other_metric = metric is not None and texts.get("metric", metric) != metric
        if wanted is None and (empty or header or other_metric):
            continue
        other = dict(zip(other_names, values[len(roles) :], strict=False))
        sides: tuple[Conversation, ...] = ()
        if shown := Shown.of(other.pop(SHOWN)) if SHOWN in other else None:
            texts |= {name: text for name, text in shown.given.items() if text}
        if shown and shown.talks:
            sides = messages.as_shown(shown.talks, texts)
        elif logs and (sides := messages.conversations(values[len(chosen) :], texts, rows)):
            texts = messages.texts_of(sides) | texts
            other = {k: v for k, v in other.items() if all(k != log.name for log in logs)}
        yield Record(
            first + row, texts, other, names=names, conversations=sides, human=labels.get(row)
        )


def _as_text(scan: Scan, role: str, column: Column) -> str:
    if role in ("item", "turn", "repeat", "cluster"):
        return cells.id_text(scan, column)
    if role == "weight":
        return f"({cells.number(scan, column)})::VARCHAR"
    return f"trim({cells.text(column)})" if role in _NAMES else cells.passage(column)


def _fetch(scan: Scan, chosen: list[str], wanted: list[int] | None) -> Iterator[tuple[Any, ...]]:
    numbered = f"SELECT row_number() OVER () - 1 AS row, * FROM {scan.relation}"
    where = ""
    if wanted is not None:
        numbered += f" LIMIT {max(wanted, default=-1) + 1:d}"
        where = f"WHERE row IN (SELECT unnest({scan.space.bind(wanted)}::BIGINT[]))"
    query = f"SELECT {', '.join(['row', *chosen])} FROM ({numbered}) {where}"
    result = scan.space.database.execute(query)
    while batch := result.fetchmany(_BATCH):
        yield from batch
