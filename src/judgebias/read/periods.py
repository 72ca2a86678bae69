"""A source's periods, oldest first, and which of them each row is in."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from functools import partial
from itertools import pairwise
from pathlib import PurePath

import numpy as np

from judgebias.model.errors import InputError
from judgebias.model.notices import Notice
from judgebias.model.periods import FILE, MOST_PERIODS, Over, Period, Span, span_of
from judgebias.model.text import Blank, Option, Text, fill
from judgebias.model.unsure import Choice, SeenColumn
from judgebias.read import limits
from judgebias.read.names import key_of, words
from judgebias.read.period_names import (
    as_times,
    in_their_order,
    short_names,
    stem,
    with_whole_date,
)
from judgebias.read.quoting import quoted
from judgebias.read.reduce import times
from judgebias.read.reduce.extract import looked_up
from judgebias.read.source import Source
from judgebias.read.spellings import MISSING
from judgebias.table.columns import Floats, Ints, constant
from judgebias.table.history import ELSEWHEN, UNDATED, is_a_test_set
from judgebias.table.verdict_table import Table

_OF_TIMES = {"time", "timestamp", "ts", "date", "datetime", "at", "created", "started", "day"}
_OF_PERIODS = {"release", "version", "build", "commit", "sha", "run", "week", "month", "period"}
_FILLERS = {"id", "name", "number", "tag", "hash", "utc", "ms"}
_DURATION = re.compile(r"\d{1,4}(\.\d+)?(,|$)")
_OF_LABELS = re.compile(r"(?i)[\W_]*(labels?|labell?ed|humans?|reference|votes|grades)[\W_]*")
_MIDNIGHT = re.compile(r"(?<=\d)[ T]00:00:00(\.0+)?(Z|\+00(:00)?)?$")
_EPOCH = date(1970, 1, 1)
_Spans = tuple[str, list[tuple[float, float]]]
"""A column of times, and the first and last that each period has in it."""


@dataclass(frozen=True)
class Calendar:
    periods: tuple[Period, ...]
    codes: Callable[[Table], Ints]
    """Each row's place among them, `UNDATED` or `ELSEWHEN`, in the source or in a reference."""
    notes: tuple[str, ...] = ()
    doubts: tuple[Notice, ...] = ()
    as_systems: tuple[str, ...] = ()
    """What a command that took the periods for systems has called each."""
    days: Callable[[Table], Ints] | None = None
    """For spans of time: each row's day, as a number."""


def likely_periods(columns: Sequence[SeenColumn], files: int) -> list[Choice]:
    choices = []
    for one in columns:
        name, over = quoted(one.name), Option("over", one.name)
        last = {*[word for word in words(one.name) if word not in _FILLERS][-1:]}
        if _OF_TIMES & last and not _DURATION.match(one.example):
            weekly = over, Option("every", "week")
            choices.append(Choice(f"a period is a week of {name}", weekly, one.example))
        elif _OF_PERIODS & last or one.role == "system":
            choices.append(Choice(f"{name} names the period", (over,), one.example))
    by_file = [Choice("each file is a period", (Option("over", FILE),))] if files > 1 else []
    return [*choices[:4], *by_file]


def of_spans(tables: Sequence[Table], over: Over, every: Span, where: str) -> Calendar:
    if over.files:
        return _of_dated_files(tables, over, every)
    order = times.one_order([table.times for table in tables], where)

    def seconds(table: Table) -> Floats:
        if not table.times:
            return constant(np.nan, len(table), np.float64)
        is_alike = order in times.possible_orders([table.times]) or any(table is t for t in tables)
        own = order if is_alike else times.one_order([table.times], table.reading.sources[0])
        return times.settled(table.times, own)

    notes = () if order == times.PLAIN else (f"The dates were read with the {order} first.",)
    return replace(_spans(tables, seconds, every, over.zone), notes=notes)


def _of_dated_files(tables: Sequence[Table], over: Over, every: Span) -> Calendar:
    def dates(names: Sequence[str]) -> times.Times:
        found = (times.date_in(with_whole_date(name)) for name in names)
        return times.times_in([one[0] if one else "" for one in found])

    names = _names(tables)
    order = times.one_order([dates(names)], "the files' names")
    for name, day in zip(names, times.settled(dates(names), order), strict=True):
        if not np.isfinite(day):
            template = "{} has no date in its name, such as 2026-03-02. Rename it, or give {}."
            raise InputError(fill(template, name, Option("over", Blank("COLUMN"))))

    def seconds(table: Table) -> Floats:
        days = times.settled(dates(table.slice.names), order)
        return looked_up(np.where(np.isfinite(days), days, np.nan), table.slice)

    notes = ("Each file's day is the date in its name.",)
    return replace(_spans(tables, seconds, every, over.zone), notes=notes)


def _spans(
    tables: Sequence[Table], seconds: Callable[[Table], Floats], every: Span, zone: str
) -> Calendar:
    def days_of(table: Table) -> Ints:
        """0 stands for none."""
        return (np.fmax(seconds(table), 0) / times.DAY).astype(np.int32)

    days = {id(table): days_of(table) for table in tables}
    judged = (days[id(t)][~t.is_reference] if _has_both(t) else days[id(t)] for t in tables)
    found = sorted({int(day) for each in judged for day in np.flatnonzero(np.bincount(each))} - {0})
    last_rows = {span_of(_EPOCH + timedelta(day), every): day for day in found}
    if len(last_rows) > MOST_PERIODS:
        template = "The times fall in {:,} {}s, and the limit is {:,} periods. Give a longer {}."
        raise InputError(fill(template, len(last_rows), every, MOST_PERIODS, Option("every")))
    now = times.times_in([datetime.now(UTC).isoformat()], zone)[times.PLAIN][0]
    short = [(end - _EPOCH).days - last for (_, end), last in last_rows.items()]
    periods = [
        replace(period, is_open=bool((end - _EPOCH).days >= now // times.DAY))
        for period, end in last_rows
    ]
    # An export that stops early leaves its last span unfinished, whatever the clock says.
    if short and short[-1] > max(short[:-1], default=0):
        periods[-1] = replace(periods[-1], is_open=True)
    place = {period.name: at for at, period in enumerate(periods)}

    def each_day(table: Table) -> Ints:
        return days[id(table)] if any(table is one for one in tables) else days_of(table)

    def codes(table: Table) -> Ints:
        own = each_day(table)
        code = np.bincount(own)
        for day in np.flatnonzero(code).tolist():
            code[day] = place.get(span_of(_EPOCH + timedelta(day), every)[0].name, ELSEWHEN)
        code[0] = UNDATED
        return code.astype(np.int16)[own]

    return Calendar(tuple(periods), codes, days=each_day)


def of_names(source: Source, tables: Sequence[Table], executor: Executor | None) -> Calendar:
    column, values = source.options.by or FILE, _names(tables)
    are_files = {name for table in tables for name in table.reading.sources}.issuperset(values)
    if are_files and values:
        names = dict(zip(values, short_names(values), strict=True))
    else:  # 3.0 is 3, and V2 is v2.
        names = {_key(v): _MIDNIGHT.sub("", v) for v in sorted(values, key=len, reverse=True)}
        names = {value: names[_key(value)] for value in values}
    if len(distinct := [*dict.fromkeys(names.values())]) > MOST_PERIODS:
        raise limits.too_many_periods(column)
    named = partial(_named, names=names, are_files=are_files)
    if not distinct:
        return named([])
    where = "the files' names" if are_files else quoted(column)
    if (order := in_their_order(distinct, where)) is None:
        clocks = [name for name in tables[0].reading.unused if _OF_TIMES & {*words(name)[-1:]}]
        spans = _spans_by_clock(source, executor, named(distinct), clocks[:3])
        return _without_order(source, spans, named, distinct, are_files)
    calendar = named(order)
    if not are_files and (read := as_times(order)):
        seconds = times.settled(read, times.possible_orders([read])[0])
        is_finer = len({*(seconds // times.DAY)}) < len(order)
        # Each run over a test set may be known by the time at which it started.
        if is_finer and not is_a_test_set(tables[0], calendar.codes(tables[0])):
            template = "{} holds times, and each would be a period of its own. Add {}."
            raise InputError(fill(template, quoted(column), limits.EVERY))
    return calendar


def _named(order: Sequence[str], names: dict[str, str], are_files: bool) -> Calendar:
    """`names` has the period of each value, or of each file."""
    place = {name: at for at, name in enumerate(order)}
    known = {_key(text): place[name] for value, name in names.items() for text in (name, value)}
    as_systems = {name: name for name in order}
    if are_files:
        stems = {stem(path): name for path, name in names.items()}
        as_systems = {name: path for path, name in names.items()}
        if len(stems) == len(names):
            as_systems = {name: own for own, name in stems.items()}
            known = {_key(own): place[name] for own, name in stems.items()} | known

    def code(value: str, files: Sequence[str]) -> int:
        texts = [value]
        if are_files:
            texts += [stem(value), _OF_LABELS.sub("", stem(value)), PurePath(value).parent.name]
        unknown = UNDATED if value in files or _is_missing(value) else ELSEWHEN
        return next((known[key] for key in map(_key, texts) if key in known), unknown)

    def codes(table: Table) -> Ints:
        found = [code(value, table.reading.sources) for value in table.slice.names]
        return looked_up(np.array(found, np.int16), table.slice)

    periods = tuple(Period(name, Text("on " if _is_a_day(name) else "in ", name)) for name in order)
    return Calendar(periods, codes, as_systems=tuple(as_systems[name] for name in order))


def _without_order(
    source: Source,
    by_clock: Iterator[_Spans],
    named: Callable[[Sequence[str]], Calendar],
    names: Sequence[str],
    are_files: bool,
) -> Calendar:
    """`names` are in the order in which they appear."""
    start = "The periods' names have no order of their own"
    for clock, spans in by_clock:
        order = sorted(range(len(names)), key=spans.__getitem__)
        if all(spans[one][1] < spans[other][0] for one, other in pairwise(order)):
            note = f"{start}, so they are in the order of {quoted(clock)}."
            return replace(named([names[at] for at in order]), notes=(note,))
    given = source.arguments or []
    # A shell's pattern gives them by the alphabet, so any other order was chosen.
    by_alphabet = (sorted(given, key=key) for key in (str, str.casefold, key_of))
    is_chosen = len(given) == len(source.files) and given not in by_alphabet
    if are_files and (is_chosen or not given):
        return replace(named(names), notes=(f"{start}, so they are in the order given.",))
    message = fill(
        "{}, so they are in the order in which they appear, and {} was taken for the latest. To "
        "settle the order, start each name with a number or a date, or add a column such as "
        "`timestamp`.",
        start,
        names[-1],
    )
    return replace(named(names), doubts=(Notice("other", message),))


def _spans_by_clock(
    source: Source, executor: Executor | None, calendar: Calendar, clocks: Sequence[str]
) -> Iterator[_Spans]:
    """Few sources need their times for this, so these are read once more."""
    over, size = source.options.over or Over(), len(calendar.periods)
    again = copy(source)
    for clock in clocks:
        again.options = replace(source.options, over=replace(over, time=clock))
        first, last = np.full(size + 2, np.nan), np.full(size + 2, np.nan)
        with suppress(InputError):  # Such as a response's time in seconds.
            tables = [table for table in again.tables(executor) if table.times]
            order = times.one_order([table.times for table in tables], clock)
            for table in tables:
                seconds = np.where(table.is_reference, np.nan, times.settled(table.times, order))
                np.fmin.at(first, calendar.codes(table), seconds)
                np.fmax.at(last, calendar.codes(table), seconds)
            yield clock, [*zip(first[:size], last[:size], strict=True)]


def _names(tables: Sequence[Table]) -> list[str]:
    """Those that judged rows have, in the order in which they appear."""
    first: dict[str, int] = {}
    for table in tables:
        rows = np.append(0, 1 + np.flatnonzero(np.diff(table.slice.codes)))
        if _has_both(table):
            rows = np.flatnonzero(~table.is_reference)
        codes, at = np.unique(table.slice.codes[rows], return_index=True)
        for code, origin in zip(codes.tolist(), table.origin[rows[at]].tolist(), strict=True):
            name = table.slice.names[code]
            first[name] = min(first.get(name, origin), origin)
    return [name for name in sorted(first, key=first.__getitem__) if not _is_missing(name)]


def _has_both(table: Table) -> bool:
    return bool(table.is_reference.any() and not table.is_reference.all())


def _is_a_day(name: str) -> bool:
    return bool(re.fullmatch(times.DATE_IN_A_NAME, name))


def _is_missing(value: str) -> bool:
    return value.casefold() in (*MISSING, "", "nat")


def _key(value: str) -> str:
    return _MIDNIGHT.sub("", value).casefold().removesuffix(".0")
