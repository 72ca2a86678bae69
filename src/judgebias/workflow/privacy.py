"""Marks the user's texts where they stand as names, so that a report can withhold them."""

from __future__ import annotations

import re
import shlex
from dataclasses import replace

from judgebias.model.categories import is_name, texts_among
from judgebias.model.text import WITHHELD, Quote, Text
from judgebias.read.names import key_of
from judgebias.table.verdict_table import Table

TEXT_ROLES = ("prompt", "response", "response_a", "response_b", "reasoning", "reasoning_swapped")
_TAKES_A_TEXT = re.compile(r"--(criterion|param)(=|$)")


def with_quoted_slices(tables: list[Table], by: str | None) -> list[Table]:
    """Slices by a column of texts have those texts for names. A number can stand in for each."""
    if by is None:
        return tables
    columns = [table.reading.columns for table in tables]
    named = {key_of(by), *(key_of(of[by]) for of in columns if by in of)}
    roles = (r for of in columns for r in TEXT_ROLES if r in of and key_of(of[r]) in named)
    texts = texts_among({name for table in tables for name in table.slice.names}, next(roles, by))
    quoted = {text: Text(Quote(text, f"{by} {n}")) for n, text in enumerate(sorted(texts), 1)}

    def marked(table: Table) -> Table:
        names = tuple(quoted.get(name, name) for name in table.slice.names)
        return replace(table, slice=replace(table.slice, names=names))

    return list(map(marked, tables))


def command_without_texts(command: str) -> str:
    """The typed line, without any text that it gives to the judge."""
    tokens = shlex.split(command)
    for at, token in enumerate(tokens):
        if (flag := _TAKES_A_TEXT.match(token)) and flag[2]:
            tokens[at] = token if is_name(token[flag.end() :]) else flag[0] + WITHHELD
        elif at and _TAKES_A_TEXT.fullmatch(tokens[at - 1]) and not is_name(token):
            tokens[at] = WITHHELD
    return shlex.join(tokens)
