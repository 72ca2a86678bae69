"""A table's first rows, for telling what its columns hold. They are fetched when first needed."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from judgebias.model.credentials import REDACTED, is_credential
from judgebias.model.unsure import few
from judgebias.read import spellings
from judgebias.read.layout.roles import find
from judgebias.read.names import key_of, words
from judgebias.read.open import cells
from judgebias.read.open.ignoring import is_ignored
from judgebias.read.open.scan import Column, Scan

_CELLS = 100_000
_TEXT, _END = 200, 60
"""How much is kept of a text's start and of its end, where a reply may give its verdict."""
_NESTED_TEXT, _FIRST_NESTED_TEXTS = 100_000, 2_000_000
"""The first rows are taken more fully, so that keys are found where every cell is long."""
_DEPTH = 3
_MOST_NESTED = 200
_LONGEST_NAME = 80
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d|$)")


@dataclass(frozen=True, eq=False)
class SampledColumn:
    """A column, or a value nested in one, under the name by which an option finds it."""

    name: str
    cells: Sequence[Any]
    """Text, a list, a mapping or None in each row."""

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(words(self.name))

    @property
    def own_words(self) -> frozenset[str]:
        """Without those of the column that it is nested in."""
        return frozenset(words(self.name.rpartition(".")[2]))

    @property
    def phrase(self) -> str:
        return " ".join(words(self.name))

    @cached_property
    def values(self) -> list[str | None]:
        """Each row's text, folded; None where it is missing or nested."""
        folded = {cell: spellings.folded(cell) for cell in self.texts}
        return [folded.get(cell) if isinstance(cell, str) else None for cell in self.cells]

    @cached_property
    def texts(self) -> list[str]:
        """The distinct values as they are written, without the missing ones."""
        found = dict.fromkeys(cell for cell in self.cells if isinstance(cell, str))
        return [text for text in found if text.strip().lower() not in spellings.MISSING]

    @cached_property
    def distinct(self) -> set[str]:
        """The same, folded and without the marks of failed calls."""
        failed = (None, *spellings.FAILED, *spellings.UNREADABLE)
        return {value for value in set(self.values) if value and value not in failed}

    @property
    def example(self) -> str:
        nested = (json.dumps(c, ensure_ascii=False) for c in self.cells[:5] if c and self.is_nested)
        texts = self.texts or [*nested]
        return REDACTED if texts and is_credential(self.name, texts[0]) else few(texts)

    @property
    def holds_several_numbers(self) -> bool:
        """Whether each cell is a list or an object of them, such as one for each rater."""
        cells = (cell for cell in self.cells if isinstance(cell, list | dict))
        inner = [one for c in cells for one in (c.values() if isinstance(c, dict) else c) if one]
        return self.is_nested and bool(inner) and all(isinstance(one, int | float) for one in inner)

    @property
    def is_mostly_empty(self) -> bool:
        return 2 * self.values.count(None) > len(self.cells)

    @cached_property
    def number_of(self) -> dict[str, float]:
        found = {}
        for value in self.distinct:
            with suppress(ValueError):
                found[value] = float(value.replace(",", ".").removesuffix("%"))
        return {value: number for value, number in found.items() if math.isfinite(number)}

    @cached_property
    def numbers(self) -> list[float]:
        """The distinct values that are numbers, if most are."""
        found = self.number_of
        return [*found.values()] if found and self.is_mostly({*found, "none", "-"}) else []

    def is_mostly(self, values: Container[str]) -> bool:
        """A few strange cells must not hide what a column is: reading it then names their rows."""
        hits = [value in values for value in self.values if value in self.distinct]
        return 2 * sum(hits) > len(hits)

    @cached_property
    def lists(self) -> list[list[Any]]:
        """The cells, if they are lists."""
        found = [cell for cell in self.cells if isinstance(cell, list)]
        return [] if self.distinct else found

    @property
    def is_nested(self) -> bool:
        return not self.distinct and any(isinstance(cell, list | dict) for cell in self.cells)

    @property
    def is_flag(self) -> bool:
        return bool(self.distinct) and None not in map(spellings.flag, self.distinct)

    @property
    def is_names(self) -> bool:
        return bool(self.distinct) and max(map(len, self.distinct)) <= _LONGEST_NAME

    @property
    def is_prose(self) -> bool:
        return bool(self.distinct) and not self.numbers and not self.is_flag


class Sample:
    MOST_ROWS = 1000  # Enough to infer a layout quickly. Reading checks the rest against it.

    def __init__(self, scan: Scan) -> None:
        self.scan = scan
        self.names = [column.name for column in scan.columns if column.name]
        self._limit = max(20, min(self.MOST_ROWS, _CELLS // len(scan.columns)))
        self._fetched: dict[str, SampledColumn] = {}

    def __getitem__(self, name: str) -> SampledColumn:
        if name not in self._fetched:
            [self._fetched[name]] = self._fetch([self.column(name)])
        return self._fetched[name]

    @cached_property
    def fields(self) -> list[SampledColumn]:
        """Every column, each followed by the values nested in it."""
        named = [column for column in self.scan.columns if column.name]
        columns = self._fetch(named) if named else []
        ignored = self.scan.space.ignored
        found = [each for column in columns for each in _flattened(column, _DEPTH, ignored)]
        # An option could not tell `tone.score` from `tone_score`, so a mere copy is left out.
        own = {key_of(column.name): column for column in columns}
        found = [f for f in found if not _is_a_copy(f, own.get(key_of(f.name)))]
        self._fetched = {field.name: field for field in found} | self._fetched
        return found

    def filled(self, name: str) -> SampledColumn:
        """The column's first values, wherever they start. They are not of the sample's rows."""
        if self[name].distinct or self[name].is_nested or self.is_whole:
            return self[name]
        column = self.column(name)
        return self._fetch([column], f"WHERE trim({cells.text(column)}) != ''")[0]

    def ignored(self) -> list[SampledColumn]:
        return self._fetch([*self.scan.ignored]) if self.scan.ignored else []

    def whole_texts(self, name: str, most: int) -> list[str]:
        """The column's first texts, uncut."""
        cell = cells.passage(self.column(name))
        query = f"SELECT {cell} FROM {self.scan.relation} WHERE trim({cell}) != '' LIMIT {most:d}"
        return [text for (text,) in self.scan.space.rows(query)]

    def holds(self, outer: str, inner: Sequence[str]) -> bool:
        """Whether in the first rows one column's text has the others' in it, if those are long."""
        whole, *parts = (cells.passage(self.column(name)) for name in (outer, *inner))
        within = " AND ".join(f"contains({whole}, trim({part}))" for part in parts)
        size = " + ".join(f"length({part})" for part in parts)
        query = f"SELECT bool_and({within}) AND avg({size}) > {_TEXT}"
        [(is_so,)] = self.scan.space.rows(f"{query} FROM (FROM {self.scan.relation} LIMIT 20)")
        return bool(is_so)

    @property
    def has_one_row(self) -> bool:
        return self._size == 1

    @property
    def is_whole(self) -> bool:
        return self._size < self._limit - 1

    @property
    def _size(self) -> int:
        if not self.names:
            return 0
        any_column = next(iter(self._fetched.values()), None) or self[self.names[0]]
        return len(any_column.cells)

    def column(self, name: str) -> Column:
        """The name "" is that of the sheet, key or file that each row is from."""
        column = find(self.scan, name) if name else self.scan.part
        assert column is not None
        return column

    def count_distinct(self, *keys: Sequence[str]) -> tuple[int, ...]:
        """In the whole table, how many values each set of columns takes together."""
        texts = [[cells.text(self.column(name)) for name in key] or ["1"] for key in keys]
        counts = ", ".join(f"count(DISTINCT hash({', '.join(key)}))" for key in texts)
        return self.scan.space.rows(f"SELECT {counts} FROM {self.scan.relation}")[0]

    def share_a_value(self, one: str, other: str) -> bool:
        """In the whole table, whether some value of one column is in the other too."""
        a, b = (f"list(DISTINCT {cells.text(self.column(name))})" for name in (one, other))
        query = f"SELECT list_has_any({a}, {b}) FROM {self.scan.relation}"
        return bool(self.scan.space.rows(query)[0][0])

    def days_spanned(self, name: str) -> int:
        """In the whole table, if the column's first values are ISO dates or times; else 0."""
        texts = self[name].texts
        if len(texts) < 2 or not all(map(_ISO_DATE.match, texts)):
            return 0
        day = f"TRY_CAST(left({cells.text(self.column(name))}, 10) AS DATE)"
        [(days,)] = self.scan.space.rows(
            f"SELECT max({day}) - min({day}) FROM {self.scan.relation}"
        )
        return int(days or 0)

    def _fetch(self, columns: list[Column], where: str = "") -> list[SampledColumn]:
        # One expression for all: DuckDB takes quadratic time to plan one for each column.
        cut = f"""if(left(cell, 1) IN ('[', '{{'), left(cell, judgebias_room),
            left(cell, {_TEXT}) || right(substr(cell, {_TEXT + 1}), {_END}))"""
        chosen = f"[{cut} FOR cell IN [{', '.join(map(cells.text, columns))}]]"
        room = f"if(row_number() OVER () <= 10, {_FIRST_NESTED_TEXTS}, {_NESTED_TEXT})"
        top = f"(FROM {self.scan.relation} {where} LIMIT {self._limit})"
        top = f"(SELECT *, {room} AS judgebias_room FROM {top})"
        rows = [row for (row,) in self.scan.space.rows(f"SELECT {chosen} FROM {top}")]
        # A cell that repeats its column's name is of a header that came again.
        return [
            SampledColumn(
                c.name, [None if row[index] == c.name else _parsed(row[index]) for row in rows]
            )
            for index, c in enumerate(columns)
        ]


def _is_a_copy(field: SampledColumn, column: SampledColumn | None) -> bool:
    is_other = column is not field and bool(field.distinct)
    return is_other and column is not None and column.values == field.values


def _parsed(text: str | None) -> Any:
    if text and text[0] in "[{":
        with suppress(ValueError, RecursionError):
            return json.loads(text)
        if len(text) in (_NESTED_TEXT, _FIRST_NESTED_TEXTS):  # Only its start was fetched.
            return [{}] if text[0] == "[" else {}
        return _short(text)
    return text


def _flattened(
    field: SampledColumn, depth: int, ignored: frozenset[str]
) -> Iterator[SampledColumn]:
    if is_ignored(field.name, ignored):
        return
    yield field
    objects = [cell if isinstance(cell, dict) else {} for cell in field.cells]
    keys = dict.fromkeys(key for each in objects for key in each if key)
    if not depth or len(keys) > _MOST_NESTED:
        return
    for key in keys:
        inner = SampledColumn(f"{field.name}.{key}", [_as_cell(each.get(key)) for each in objects])
        yield from _flattened(inner, depth - 1, ignored)


def _as_cell(value: Any) -> Any:
    return value if value is None or isinstance(value, list | dict) else _short(str(value))


def _short(text: str) -> str:
    return text[:_TEXT] + text[_TEXT:][-_END:]
