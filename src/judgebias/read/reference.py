"""A second source, read as the labels that a judge is checked against."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from judgebias.model.errors import InputError
from judgebias.model.notices import Notice
from judgebias.model.phrases import count
from judgebias.model.reading import ReadSettings
from judgebias.model.text import Blank, Option, Text, fill
from judgebias.model.unsure import Unsure
from judgebias.read.choices import for_reference
from judgebias.read.doubts import ignoring, naming, with_warnings
from judgebias.read.joining import among, joined_by_item
from judgebias.read.layout.opening import open_rows
from judgebias.read.layout.roles import find
from judgebias.read.names import DEPENDENCE, OUTCOMES, REFERENCE_ITEM, TRACE, key_of
from judgebias.read.open.parts import file_names
from judgebias.read.open.scan import workspace
from judgebias.read.options import extended
from judgebias.read.progress import OnProgress
from judgebias.read.quoting import listed, quoted
from judgebias.read.reduce.file import subset
from judgebias.read.reduce.systems import names_in, spelled_as
from judgebias.read.source import Source
from judgebias.table.columns import constant
from judgebias.table.verdict_table import RESPONSE_ROLES, Reading, Table

_LABELLING_TOOLS = ("label-studio", "argilla")


class KeyedByTrace(Unsure):
    """The labels can only be joined by their trace's id, so the source must be read by it too."""


def read_labels(
    source: Source, judged: list[Table], progress: OnProgress | None = None
) -> dict[str, Table]:
    """By metric, rows that are all in the reference role, with their label in `call`.

    Labels that name no metric are under "", and speak of any.
    """
    pointwise = all(table.pointwise for table in judged)
    named = [table for table in judged if table.reading.named_systems]
    systems = {name for table in named for name in names_in(table, judged=True)}
    source.options = replace(
        _for_labels(source, "scores" if pointwise else "pairs"),
        judged_systems=tuple(sorted(systems)) if len(systems) == 2 else (),
    )
    if source.options.part_per and not _has_their_parts(source, judged):
        source.options = replace(source.options, part_per=None)
    tables = [
        replace(table, reading=for_reference(table.reading, judged, source.options))
        for table in joined_by_item(source, judged, partial(_tables, judged, progress))
    ]
    tables = [table for table in tables if table.pointwise == pointwise] or tables
    _check_key(tables[0].reading, judged)
    metrics = {table.reading.metric for table in judged}
    found = {table.reading.metric: table for table in tables}
    if len(found) == 1 and (len(metrics) == 1 or "" in found):
        return {"": _as_labels(tables[0], judged, systems, source.options)}
    if metrics.isdisjoint(found):
        raise InputError(
            fill(
                "The reference {} labels {}, and labels for one metric say nothing about another. "
                "Choose one with {}.",
                tables[0].reading.sources[0],
                listed(found),
                Option("metric", Blank("NAME")),
            )
        )
    return {
        name: _as_labels(found[name], judged, systems, source.options)
        for name in metrics & found.keys()
    }


def _check_key(labels: Reading, judged: list[Table]) -> None:
    """By itself a trace's id is not the item, since saved votes are kept under the prompt's key."""
    theirs = judged[0].reading.columns
    if "item" in labels.columns or not judged[0].reading.has_items:
        return
    has_texts = not labels.columns.keys().isdisjoint(("prompt", *RESPONSE_ROLES))
    for name in labels.unused:
        if key_of(name) == TRACE and (not has_texts or key_of(theirs.get("item", "")) == TRACE):
            problem = f"Only {quoted(name)} says what the labels in {labels.sources[0]} are on."
            raise KeyedByTrace(problem, [naming(f"{quoted(name)} is the item", item=name)])


def _dependence_caveats(labels: Reading, judged: list[Table]) -> Iterator[Notice]:
    """A label has the weight and the cluster of the judged row that it is on."""
    for role in DEPENDENCE:
        name = labels.columns.get(role)
        if name and not any(role in table.reading.columns for table in judged):
            theirs = {key_of(n) for table in judged for n in table.reading.columns.values()}
            if key_of(name) not in theirs:
                yield Notice(
                    "unused_column",
                    f"{labels.sources[0]}: no use was made of {quoted(name)}. A label has the "
                    f"{role} of the judged row that it is on, so put that column in the source.",
                    ignoring(f"{quoted(name)} is not to be used", name),
                )


def _has_their_parts(source: Source, judged: list[Table]) -> bool:
    """Files of labels are often one a rater or a day, and then say nothing of the system."""
    theirs = {name for table in judged for name in (*names_in(table), table.reading.metric)}
    names = file_names([file.name for file in source.files])
    return len(names) == 1 or theirs.issuperset(names)


def _tables(judged: list[Table], progress: OnProgress | None, source: Source) -> list[Table]:
    """Where several columns could be the labels, one that repeats the judge is not."""
    try:
        return source.tables(progress=progress)
    except Unsure as unsure:
        problem, choices, given = unsure.problem, unsure.choices, source.options
        named = (extended(ReadSettings(), choice.options).column for choice in choices)
        if not (choices and all("human" in column for column in named)):
            raise
    found = []
    for choice in choices:
        source.options = extended(given, choice.options)
        with suppress(InputError):  # Nor is one that cannot be read as labels.
            tables = source.tables(progress=progress)
            if not all(_repeats_the_judge(table, judged) for table in tables):
                found.append((choice, tables))
    if len(found) > 1:
        raise Unsure(problem, [choice for choice, _ in found])
    if not found:
        option = Option("column", {"human": Blank("NAME")})
        raise InputError(problem, fill(" Name them with {}.", option))
    [(choice, tables)] = found
    source.options = extended(given, choice.options)
    guess = Notice("guess", Text(problem, f" It was inferred that {choice.meaning}."), choice)
    return [replace(table, reading=with_warnings(table.reading, [guess])) for table in tables]


def _repeats_the_judge(labels: Table, judged: list[Table]) -> bool:
    """Whether each label is what the judge said of that item, or of that text."""
    labels = labels.take(~np.isnan(labels.call.value))
    for table in judged:
        for own, theirs in (labels.item, table.item), (labels.a.text, table.a.text):
            shared = np.isin(own, theirs) & own.any()
            labelled = own[shared], labels.call.value[shared]
            if shared.any() and among(labelled, (theirs, table.call.value)).all():
                return True
    return False


def _copy_caveats(labels: Table, judged: list[Table]) -> list[str]:
    """A sheet that people filled in may still hold the judge's column, under the judge's name."""
    reading = labels.reading
    if not reading.unused or any(doubt.code == "unused_column" for doubt in reading.doubts):
        return []
    own, *theirs = (
        {key_of(name) for role, name in table.reading.columns.items() if role in OUTCOMES}
        for table in (labels, *judged)
    )
    if not (any(map(own.intersection, theirs)) and _repeats_the_judge(labels, judged)):
        return []
    message = (
        f"{reading.sources[0]}: every label is the judge's own grade, in a column of the same "
        f"name, and {listed(reading.unused)} went unused. Rename people's column to `human`."
    )
    return [Notice("labels", message)]


def _without_foreign_ids(labels: Table, judged: list[Table]) -> Table:
    """A labelling tool makes up ids where none were uploaded. The texts must then match."""
    own = labels.item, labels.a.text
    if labels.reading.format not in _LABELLING_TOOLS or any(
        among(own, (table.item, table.a.text)).any() or not table.a.text.any() for table in judged
    ):
        return labels
    columns = {role: name for role, name in labels.reading.columns.items() if role != "item"}
    return replace(labels, reading=replace(labels.reading, columns=columns))


def _as_labels(
    table: Table, judged: list[Table], systems: set[str], options: ReadSettings
) -> Table:
    name, notes = table.reading.sources[0], []
    if table.is_reference.any() and not table.is_reference.all():
        others = count(int((~table.is_reference).sum()), "row")
        notes.append(f"{name}: only people's rows are the reference; left out {others} of models.")
        table = subset(table, table.is_reference)
    unlabelled = np.isnan(table.call.value)
    if unlabelled.all():
        raise InputError(f"The reference {name} holds no label. Fill in its column of labels.")
    if unlabelled.any():
        notes.append(f"{name}: left out {count(int(unlabelled.sum()), 'row')} without a label.")
        table = subset(table, ~unlabelled)
    notes += [*_copy_caveats(table, judged), *_dependence_caveats(table.reading, judged)]
    table = _without_foreign_ids(table, judged)
    table = replace(table, is_reference=constant(True, len(table), np.bool_))
    if table.reading.named_systems and systems:
        table, unknown = spelled_as(table, systems)
        notes += unknown
    elif table.reading.named_systems:
        _check_sides(table, judged[0])
    named = table.reading.named_systems and bool(systems)
    reading = replace(
        with_warnings(table.reading, notes), named_systems=named, same_answers=options.same_answers
    )
    return replace(table, reading=reading)


def mapped_roles(source: Source) -> frozenset[str]:
    """What the reference has of all that the options name: see `ReadSettings.in_reference`."""
    options = _for_labels(source, "pairs")
    found = {f"file {file.path.resolve()}" for file in source.files if file.path}
    named = (*options.ignore, *options.column_per[1:])
    if not (options.column or named):
        return frozenset(found)
    for file in source.files:
        # Saved votes have no columns, and any real fault is reported when the labels are read.
        with suppress(InputError), workspace(file.name) as space:
            with suppress(Unsure):
                for rows in open_rows(space, file, options, judged=False).rows:
                    found |= {r for r, name in options.column.items() if find(rows.scan, name)}
            found |= {f"column {name}" for name in named if key_of(name) in space.seen}
    return frozenset(found - {"item"} if REFERENCE_ITEM in options.column else found)


def _for_labels(source: Source, kind: Literal["pairs", "scores"]) -> ReadSettings:
    column = dict(source.options.column)
    if REFERENCE_ITEM in column:
        column["item"] = column[REFERENCE_ITEM]
    return replace(source.options, column=column, labels_for=kind, order=None, format=None)


def _check_sides(labels: Table, judged: Table) -> None:
    """Labels whose systems change sides cannot be placed in a table that names none."""
    if labels.b is None or ("length" in labels.a.features and "length" in judged.a.features):
        return
    if labels.a.system.counts().keys() & labels.b.system.counts().keys():
        raise InputError(
            f"The systems change sides in {labels.reading.sources[0]}, but "
            f"{judged.reading.sources[0]} names none. ",
            fill("Add `system_a` and `system_b` to it, or {}.", Option("sides", Blank("A,B"))),
        )
