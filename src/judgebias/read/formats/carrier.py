"""A harness's own fields, carried from each record into the rows that were made of it."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from judgebias.model.errors import InputError
from judgebias.model.reading import ReadSettings
from judgebias.model.text import Option, fill
from judgebias.read.formats.fields import ABSENT, field_of, plain_fields
from judgebias.read.formats.shown import SHOWN
from judgebias.read.names import DEPENDENCE, ROLES, SPELLINGS, VAGUE, key_of
from judgebias.read.quoting import listed, quoted
from judgebias.table.verdict_table import NO_ANSWER

_Row = dict[str, Any]

RECORD = "\0record"
"""The key under which a converter gives a row's record, or a function that makes it."""
UNNAMED_JUDGE = "judge"

_OPEN = {"judge": UNNAMED_JUDGE} | dict.fromkeys(("prompt", "response", "response_a", "response_b"))
"""The roles that a field may fill unasked, and what a row has in them until then."""
_RESERVED = {*ROLES, *VAGUE} - {*DEPENDENCE}
_CALLS = ("verdict", "p_a")
_TELL_THE_ORDER = ("verdict_swapped", "p_a_swapped", "first", "swapped")
_MOST_DESCRIBED = 60
_SMALL = 200
_EXAMPLES = 20
_MOST_LISTED = 40


class Carrier:
    """For one file."""

    def __init__(self, options: ReadSettings, *, for_people: bool = False) -> None:
        self.options = options
        self.for_people = for_people
        """Whether rows keep what their judge was shown."""
        self._ignored = set(map(key_of, options.ignore))
        self._taken = {*self._ignored, *map(key_of, options.column.values())}
        by = {"": options.by} if options.by and options.by not in options.column else {}
        named = {**options.column, **by}.items()
        self._named = [(role, name) for role, name in named if key_of(name) not in self._ignored]
        self.is_asked = bool(self._named or self._ignored or options.describes)
        """Whether any field is wanted, besides those that fill an empty role."""
        self.found: set[str] = set()
        """Of the names in the options, those that some record has."""
        self.filled: dict[str, str] = {}
        """By role, the field that filled it unasked."""
        self.described: dict[str, bool] = {}
        """The small fields that were met, and whether each is carried."""
        self._examples: list[Mapping[str, Any]] = []

    def carry(self, row: _Row, *, has_roles: bool) -> _Row:
        """The row with the fields that are wanted of its record, in place of that record."""
        if has_roles:
            self.fill(row)
        record, shown = row.pop(RECORD, None), row.pop(SHOWN, None)
        if shown and self.for_people:
            row[SHOWN] = shown().cell()
        if not (self.is_asked and record):
            return row
        record = record() if callable(record) else record
        if len(self._examples) < _EXAMPLES:
            self._examples.append(record)
        for name in self.options.ignore:
            if name not in self.found and field_of(record, name) is not ABSENT:
                self.found.add(name)
        if roles := {role for role, name in self._named if self._add(row, record, role, name)}:
            row = self._with_named_calls(row, roles)
        # Rows without roles are the user's own columns, which are all there.
        if self.options.describes and has_roles:
            row |= self._small_fields(row, record)
        return row

    def fill(self, row: _Row) -> None:
        """Gives a role that the converter left empty the field that has a name of that role."""
        record = row.get(RECORD)
        for role, empty in _OPEN.items():
            if row.get(role, ABSENT) != empty or not isinstance(record, dict):
                continue
            # What a system had written when it crashed is no answer.
            if role.startswith("response") and row.get("failure") == NO_ANSWER:
                continue
            if name := self.options.column.get(role):
                text = field_of(record, name.removeprefix("."))
                row[role] = text if isinstance(text, str) else empty
                continue
            for key in _spelled_as(role, tuple(record)):
                is_free = self._taken.isdisjoint((key_of(key), key_of(role)))
                if is_free and isinstance(text := record[key], str) and text != empty:
                    row[role] = text
                    self.filled.setdefault(role, key)
                    break

    def _add(self, row: _Row, record: Mapping[str, Any], role: str, name: str) -> bool:
        """Whether the name means a field. The converter's columns go first, but not for `.NAME`."""
        own = None if name.startswith(".") else _by_key(tuple(row)).get(key_of(name))
        if own is not None and (own in _RESERVED or row[own] is not None):
            return False
        # The options were written for the main source, whose `id` is not this tool's.
        if self.options.labels_for and role in row and "." not in name:
            return False
        if (value := field_of(record, name.removeprefix("."))) is ABSENT:
            return name in self.found or not self._is_optional(role)
        self.found.add(name)
        # Grades for one metric need not make sense as another's, which may be of pairs.
        if role and self.options.metric not in (None, row.get("metric", self.options.metric)):
            return False
        if value is not None:
            row[own or column_for(name)] = value
        return True

    def _is_optional(self, role: str) -> bool:
        """Whether its column may be in the other source alone."""
        options = self.options
        return (
            bool(options.labels_for)
            or role in options.in_reference
            or not (role or options.needs_by)
        )

    def _with_named_calls(self, row: _Row, roles: set[str]) -> _Row:
        """What a converter knows of the order is true of the harness's own calls alone."""
        if "verdict_swapped" in roles and self.options.swapped_labels == "slot":
            template = "In a tool's export, a and b always name the columns. For {}, add {}."
            slot, table = Option("swapped_labels", "slot"), Option("format", "table")
            raise InputError(fill(template, slot, table))
        if roles.isdisjoint(_CALLS) or row.keys().isdisjoint(_CALLS):
            return row
        kept = {k: v for k, v in row.items() if not (k in _RESERVED and k.endswith("_swapped"))}
        return kept | {"order": "unknown" if roles.isdisjoint(_TELL_THE_ORDER) else "shown"}

    def _small_fields(self, row: _Row, record: Mapping[str, Any]) -> _Row:
        found, own = {}, _by_key(tuple(row))
        for name, value in plain_fields(record):
            if key_of(name) in own or key_of(name) in self._ignored:
                continue
            if name not in self.described and sum(self.described.values()) < _MOST_DESCRIBED:
                text = value if isinstance(value, str) else ""
                # A converter hands a text on as the very object. Python shares single letters.
                is_used = len(text) > 1 and any(text is cell for cell in row.values())
                self.described[name] = len(text) <= _SMALL and not is_used
            if self.described.get(name):
                found[column_for(name)] = value[:_SMALL] if isinstance(value, str) else value
        return found

    def check_names(self, file: str, columns: Collection[str]) -> None:
        """Refuses a name that is neither one of the rows' `columns` nor any record's field."""
        known = set(map(key_of, columns))
        for role, name in self._named:
            is_known = known & {key_of(name), key_of(name.partition(".")[0])}
            if not (self._is_optional(role) or is_known or name in self.found or "*" in name):
                option = Option("column", {role: name}) if role else self.options.by_option
                template = "{} has no column {}, which {} names. {}"
                raise InputError(
                    fill(template, file, quoted(name), option, self._hint(name, columns))
                )

    def _hint(self, name: str, columns: Collection[str]) -> str:
        fields = [*dict.fromkeys(n for one in self._examples for n, _ in plain_fields(one))]
        names = [*dict.fromkeys([*fields, *columns])]
        close = [*_ending_in(name, names), *get_close_matches(name, names, n=1, cutoff=0.8)]
        guess = f"Did you mean {quoted(close[0])}? " if close else ""
        return f"{guess}Its fields are {listed(fields or names, _MOST_LISTED)}."


def column_for(name: str) -> str:
    """Under a role's very name, a column would get that role. Options find it despite the dot."""
    return f".{name}" if name in _RESERVED else name


def _ending_in(name: str, names: list[str]) -> Iterator[str]:
    last = key_of(name.rpartition(".")[2])
    return (other for other in names if key_of(other.rpartition(".")[2]) == last)


@lru_cache(maxsize=1024)
def _by_key(names: tuple[str, ...]) -> dict[str, str]:
    return {key_of(name): name for name in reversed(names)}


@lru_cache(maxsize=1024)
def _spelled_as(role: str, names: tuple[str, ...]) -> list[str]:
    """The surest first."""
    by_key = _by_key(names)
    return [by_key[spelling] for spelling in SPELLINGS[role] if spelling in by_key]
