"""Computed columns of a scan, brought into NumPy a few at a time to keep the peak of memory low."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import duckdb
import numpy as np
from numpy.typing import NDArray

from judgebias.model.errors import InputError
from judgebias.model.phrases import printable
from judgebias.model.text import Blank, Option, Text, fill
from judgebias.model.unsure import Choice, Picking, Unsure
from judgebias.read.open.scan import Column, Scan
from judgebias.read.quoting import quoted
from judgebias.table import columns
from judgebias.table.columns import Bools, Ints, Labels

_FEW, _MANY = 8, 500
_FIRST_ROWS = 50_000
_LONGEST_NAME = 300
_MOST_TEXTS = 2000
_Name = TypeVar("_Name", bound=str)


class Extract:
    def __init__(self, scan: Scan) -> None:
        self.scan = scan
        self.size = 0
        self._wanted: dict[str, str] = {}
        self._kept: Ints | None = None

    def __contains__(self, name: str) -> bool:
        return name in self._wanted

    def names(self, start: str | tuple[str, ...], end: str) -> list[str]:
        """Those of the wanted columns that start and end so, without that end."""
        return [
            n.removesuffix(end) for n in self._wanted if n.startswith(start) and n.endswith(end)
        ]

    def want(self, name: str, expression: str) -> None:
        self._wanted[name] = expression

    def run(self, *, once: bool) -> None:
        """`once` computes every column in one pass, for a source that is costly to read again."""
        chosen = ", ".join(f"{sql} AS _{name}" for name, sql in self._wanted.items())
        self._table = self.scan.space.fresh("extract")
        self.scan.space.database.execute(
            f"CREATE TEMP {'TABLE' if once else 'VIEW'} {self._table} AS "
            f"SELECT {chosen} FROM {self.scan.relation}"
        )
        [(self.size,)] = self.scan.space.rows(f"SELECT count(*) FROM {self._table}")
        self._rows_in_all = self.size

    def keep(self, rows: Bools) -> None:
        """Leave the other rows out of whatever is fetched from now on."""
        if not rows.all():
            self._kept = self.rows()[rows]
            self.size = len(self._kept)

    def rows(self) -> Ints:
        """Each kept row's index in the source."""
        return columns.positions(self.size) if self._kept is None else self._kept

    def array(self, name: str) -> NDArray[Any]:
        """A column that holds no NULL."""
        return self._fetch(f"_{name}")

    def arrays(self, names: Mapping[_Name, str]) -> dict[_Name, NDArray[Any]]:
        """Those of several columns that were wanted, in one pass, under the caller's keys."""
        wanted = {key: f"_{name}" for key, name in names.items() if name in self}
        return self._fetch_all(wanted) if wanted else {}

    def as_scan(self, name: str) -> Scan:
        """One column of all rows, kept or not, for work that few sources need."""
        return Scan(self.scan.space, self.scan.name, self._table, [Column(name, f"_{name}")])

    def any(self, name: str) -> bool:
        return bool(self.scan.space.rows(f"SELECT 1 FROM {self._table} WHERE _{name} LIMIT 1"))

    def has_more(self, name: str, values: int) -> bool:
        """Whether it has more than so many. Where every row has its own, the first rows tell."""
        each = (f"(FROM {self._table} LIMIT {_FIRST_ROWS})", self._table)
        counts = (f"SELECT approx_count_distinct(_{name}) FROM {rows}" for rows in each)
        return any(self.scan.space.rows(count)[0][0] > values for count in counts)

    def labels(self, name: str, limit: int | None = None, what: str = "") -> Labels:
        """A text column, trimmed and safe to print; "" for NULL, or if it was not wanted."""
        if name not in self:
            return Labels.all("", self.size)
        # The first rows mostly hold every name, which spares a pass over the rest.
        found = self._distinct(name, limit, what, f"(FROM {self._table} LIMIT {_FIRST_ROWS})")
        has_more = self._rows_in_all > _FIRST_ROWS
        is_worth_trying = len(found) > 1 and not (has_more and len(found) > _MANY)
        codes = self._codes(name, found) if is_worth_trying else None
        if has_more and codes is None:
            found = self._distinct(name, limit, what, self._table)
            codes = self._codes(name, found) if len(found) > 1 else None
        if len(found) == 1:
            return Labels.all(_tidy(found[0]), self.size)
        assert codes is not None
        labels = Labels(codes, tuple(found))
        if self._kept is not None:
            labels = in_use(labels)
        return relabelled(labels, _tidy)

    def first(self, rows: Bools) -> str:
        """Where the first of these rows is, for a message."""
        return self.scan.place(int(self.rows()[rows.argmax()]))

    def refuse(
        self,
        rows: Bools,
        column: Column,
        why: str,
        choices: Sequence[Choice] = (),
        picking: Picking | None = None,
    ) -> None:
        """Raise an InputError about the first of these rows, if there is one."""
        if rows.any():
            [value] = self.texts(rows, column, 1)
            what = f"{self.first(rows)}: {printable(column.name)} is {quoted(value)}, "
            if choices or picking:
                raise Unsure(Text(what, why, "."), choices, picking)
            raise InputError(what, why, ".")

    def texts(self, rows: Bools, column: Column, most: int = _MOST_TEXTS) -> list[str]:
        """What the source has in the first of these rows."""
        wanted = self.rows()[rows][:most].tolist()
        cell, last = f"coalesce({column.sql}::VARCHAR, '')", max(wanted, default=-1)
        numbered = (
            f"SELECT row_number() OVER () - 1 AS row, {cell} AS cell FROM {self.scan.relation}"
        )
        among = f"row IN (SELECT unnest({self.scan.space.bind(wanted)}::BIGINT[]))"
        query = f"SELECT cell FROM ({numbered} LIMIT {last + 1:d}) WHERE {among} ORDER BY row"
        return [text for (text,) in self.scan.space.rows(query)]

    def _distinct(self, name: str, limit: int | None, what: str, rows: str) -> list[str]:
        most = "" if limit is None else f"LIMIT {limit + 2}"
        distinct = self.scan.space.rows(f"SELECT DISTINCT _{name} FROM {rows} {most}")
        found = sorted({value or "" for (value,) in distinct})
        if limit is not None and len(found) > limit:
            raise too_many(self.scan.name, limit, what, name)
        return found

    def _codes(self, name: str, found: list[str]) -> Ints | None:
        """Each row's place in `found`; None if a row has none."""
        space, cell = self.scan.space, f"coalesce(_{name}, '')"
        if len(found) <= _FEW:
            cases = " ".join(
                f"WHEN {space.bind(value)} THEN {code}" for code, value in enumerate(found)
            )
            codes = self._fetch(f"CASE {cell} {cases} ELSE {len(found)} END::UTINYINT")
            return None if len(found) in codes else codes
        kind = space.fresh("names")
        space.database.execute(
            f"CREATE TEMP TYPE {kind} AS ENUM (SELECT unnest({space.bind(found)}))"
        )
        # TRY_CAST is done once for a name in Parquet, and a plain cast for each row. But it spells
        # out every name for each row that has another, so the first such row ends the query.
        try:
            return self._fetch(f"coalesce(enum_code(TRY_CAST({cell} AS {kind})), error('other'))")
        except duckdb.InvalidInputException:
            return None

    def _fetch(self, expression: str) -> NDArray[Any]:
        return self._fetch_all({"v": expression})["v"]

    def _fetch_all(self, expressions: Mapping[_Name, str]) -> dict[_Name, NDArray[Any]]:
        chosen = ", ".join(f'{sql} AS "{key}"' for key, sql in expressions.items())
        found = self.scan.space.database.execute(f"SELECT {chosen} FROM {self._table}").fetchnumpy()
        kept = slice(None) if self._kept is None else self._kept
        return {key: np.asarray(found[key])[kept] for key in expressions}


def too_many(source: str, limit: int, what: str, role: str) -> InputError:
    template = (
        "{} has more than the limit of {:,} different {}. Check that the right column has that "
        "role; {} chooses another."
    )
    return InputError(fill(template, source, limit, what, Option("column", {role: Blank("NAME")})))


def _tidy(name: str) -> str:
    name = unicodedata.normalize("NFC", name).strip().strip("\u200b\ufeff")
    return printable(name.replace("\r\n", "\n")[:_LONGEST_NAME])


def relabelled(labels: Labels, rename: Callable[[str], str]) -> Labels:
    new = Labels.of(map(rename, labels.names))
    if new.names == labels.names and (new.codes == np.arange(len(new.names))).all():
        return labels
    return Labels(looked_up(new.codes, labels), new.names)


def in_use(labels: Labels) -> Labels:
    """The same column without the names that no row has."""
    used = labels.counts()
    if not used or len(used) == len(labels.names):
        return labels
    filler = next(iter(used))
    return relabelled(labels, lambda name: name if name in used else filler)


def looked_up(values: NDArray[Any], labels: Labels) -> NDArray[Any]:
    """Each row's entry of `values`, which has one per name; a constant where they are all one."""
    if columns.is_constant(labels.codes):
        values = values[labels.codes[:1]]
    if values.tobytes() == values[:1].tobytes() * len(values):
        return columns.constant(values[0], len(labels.codes), values.dtype)
    return values[labels.codes]


def rows_where(labels: Labels, test: Callable[[str], object]) -> Bools:
    return looked_up(np.array([bool(test(name)) for name in labels.names]), labels)
