"""People's labels in a reference: files of labels, and saved votes."""

from __future__ import annotations

from dataclasses import replace

from judgebias.model.errors import InputError
from judgebias.model.notices import Notice
from judgebias.read.grades import graded
from judgebias.read.progress import OnProgress
from judgebias.read.reference import read_labels
from judgebias.read.source import Source
from judgebias.read.votes import read_votes
from judgebias.table.verdict_table import Table
from judgebias.table.votes.blanks import refuse_guesses
from judgebias.table.votes.matching import votes_by_table
from judgebias.table.votes.steps import on_these_steps


def labels_in(
    opened: Source,
    source: Source,
    tables: list[Table],
    whole: list[Table],
    progress: OnProgress | None,
    notices: list[Notice],
) -> tuple[list[Table], list[list[Table]]]:
    """The tables, and for each its labels from files of labels and from saved votes.

    `whole` has the same tables with every judge's rows, from which a page may have been drawn.
    """
    saved = [read_votes(file.path, file.name) if file.path else None for file in source.files]
    source.files = [p for p, votes in zip(source.files, saved, strict=True) if votes is None]
    read = read_labels(source, whole, progress) if source.files else {}
    found = [read.get(table.reading.metric, read.get("")) for table in tables]
    labels = [[] if each is None else [each] for each in found]
    if votes := sum(filter(None, saved), ()):
        # A draw by verdict went by the judge's grades after their pass mark.
        as_drawn = [graded(table, [], source.options)[0] for table in tables]
        refuse_guesses(votes, whole, opened.records)
        votes = on_these_steps(votes, whole, opened.records)
        voted = votes_by_table(as_drawn, whole, votes, notices)
        both = zip(tables, voted, strict=True)
        tables = [replace(table, a=one.table.a, b=one.table.b) for table, one in both]
        for parts, one in zip(labels, voted, strict=True):
            parts += [] if one.reference is None else [one.reference]
    if any(len({part.pointwise for part in parts}) > 1 for parts in labels):
        raise InputError("The reference mixes votes on pairs with scores. Give one or the other.")
    return tables, labels
