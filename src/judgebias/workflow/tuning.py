"""A saved judge in a table: its name there, and the rows whose items tuned it."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from judgebias.model.item_hashes import is_among
from judgebias.model.judging import ends_as_saved
from judgebias.read.source import Source
from judgebias.table.columns import Bools
from judgebias.table.pairing.subsets import judges_in, marked_as_tuned
from judgebias.table.verdict_table import Table

if TYPE_CHECKING:
    from judgebias.judge.blueprint import Blueprint


def name_in(tables: Sequence[Table], judge: str, besides: str = "") -> str:
    """What the tables call a judge, which may be given as a saved judge's file."""
    if (saved := _saved(judge, tables)) is None:
        return judge
    names = {name for table in tables for name in judges_in(table)}
    own = (saved.name, saved.files[0].name, saved.called(""))
    only = others if len(others := names - {besides}) == 1 else ()
    return next((name for name in (*own, *only) if name in names), own[-1])


def as_remembered(
    table: Table, reference: Table | None, source: Source, judge: str | None
) -> Table:
    """By a saved judge's file. Only the texts of rows that may have a label are read."""
    saved = None if judge is None else _saved(judge, [table])
    if not (saved and saved.tuned_on and (rows := _may_be_labelled(table, reference)).any()):
        return table
    records = source.records(np.unique(table.origin[rows]).tolist())
    tuned = [one.origin for one in records if is_among(one.roles, saved.tuned_on)]
    return marked_as_tuned(table, np.isin(table.origin, tuned)) if tuned else table


def _saved(judge: str, tables: Sequence[Table]) -> Blueprint | None:
    """None for a judge's name, which may be that of a file that is no longer there."""
    is_name = any(judge in table.judge.names for table in tables)
    if not ends_as_saved(judge) or (is_name and not Path(judge).is_file()):
        return None
    from judgebias.workflow.judge_file import read_judge  # It is slow to import.

    return read_judge(judge)


def _may_be_labelled(table: Table, reference: Table | None) -> Bools:
    """A label finds its row by the item, or else by the text."""
    rows = ~np.isnan(table.human)
    for labels in filter(None, (table.take(table.is_reference), reference)):
        texts = np.concatenate([side.text for side in (labels.a, labels.b) if side])
        rows |= np.isin(table.item, labels.item) | np.isin(table.a.text, texts[texts > 0])
    return np.asarray(rows & ~table.is_reference)
