"""Periods that have names: what a file is called as one, and the order that the names show."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePath

import numpy as np

from judgebias.model.periods import MONTHS, are_numbered, natural
from judgebias.read.reduce.times import (
    DATE_IN_A_NAME,
    MONTH,
    Times,
    date_in,
    one_order,
    possible_orders,
    settled,
    times_in,
)

_TOKEN = re.compile(
    rf"(?:{DATE_IN_A_NAME}|[^\W_])(?:[^\W_]|(?<=\d)[-._:](?=[WQ]?\d))*", re.IGNORECASE
)
_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]?\d\d?)?", re.IGNORECASE)
_VERSION = re.compile(r"\d+(\.\d+)+")
_DOTTED_DATE = re.compile(r"\d\d\.\d\d\.\d\d|\d\d?\.\d\d?\.20\d\d")
_MONTH = re.compile(rf"(?<![a-z])({MONTH})(?![a-z])(?:-(\d\d)$)?", re.IGNORECASE)
_YEAR = re.compile(r"(?<![\d.])20[1-3]\d(?!\d)")
_IN_TURN = (
    ("before", "after"),
    ("old", "previous", "current", "new", "latest"),
    ("baseline", "candidate"),
    ("alpha", "beta", "rc", "final"),
)


def stem(path: str) -> str:
    return PurePath(path.removesuffix(".gz")).stem


def with_whole_date(path: str) -> str:
    """Partitions may cut a date in three."""
    return re.sub(r"year=(\d{4})[/\\]month=(\d+)[/\\]day=(\d+)", r"\1-\2-\3", path)


def short_names(paths: Sequence[str]) -> list[str]:
    """The part in which the paths differ, without cutting a date or a version."""
    texts = [with_whole_date(str(PurePath(path).parent / stem(path))) for path in paths]
    tokens = [[*_TOKEN.finditer(text)] for text in texts]
    if len(paths) == 1 or not all(tokens):
        return list(paths) if paths[1:] else [stem(paths[0])]
    words = [[token[0] for token in each] for each in tokens]
    room = min(map(len, words)) - 1
    start = min(_in_common(words), room)
    end = min(_in_common([each[::-1] for each in words]), room - start)
    first = tokens[0][start]
    is_bare = re.fullmatch(r"\d{1,5}[a-z]*", first[0])  # "run_7" says more than "7".
    if start and is_bare and texts[0][first.start() - 1] not in "/\\":
        start -= 1
    names = [t[at[start].start() : at[-1 - end].end()] for t, at in zip(texts, tokens, strict=True)]
    return names if len({name.casefold() for name in names}) == len(names) else list(paths)


def _in_common(words: Sequence[Sequence[str]]) -> int:
    return [*(len({*each}) > 1 for each in zip(*words, strict=False)), True].index(True)


def as_times(names: Sequence[str]) -> Times | None:
    """If each is a date or a time. 1.2.10 is a version."""
    if any(_VERSION.fullmatch(name) and not _DOTTED_DATE.fullmatch(name) for name in names):
        return None
    times = times_in(names)
    return times if np.isfinite([*times.values()]).any(axis=0).all() else None


def in_their_order(names: Sequence[str], column: str) -> list[str] | None:
    """None if they have none of their own."""
    names = sorted(names, key=natural)
    if len(names) == 1:
        return names
    if all(map(_NUMBER.fullmatch, names)):
        return names if _are_versions(names, column) else sorted(names, key=float)
    dates = _dates_within(names)
    if times := as_times(names) or (as_times(dates) if dates else None):
        # Whether the day or the month comes first may make no difference to the order.
        ways = {(*np.argsort(settled(times, o), kind="stable"),) for o in possible_orders([times])}
        if len(ways) != 1:
            one_order([times], column)
        alike = ([n for n, d in zip(names, dates, strict=True) if d == day] for day in {*dates})
        is_settled = as_times(names) or all(len(each) == 1 or are_numbered(each) for each in alike)
        return [names[at] for at in ways.pop()] if is_settled else None
    for turn in _IN_TURN:
        if all(name.casefold() in turn for name in names):
            return sorted(names, key=lambda name: turn.index(name.casefold()))
    spelled = _year_and_month_first(names)
    if are_numbered([*spelled.values()]):
        return sorted(names, key=lambda name: natural(spelled[name]))
    return None


def _are_versions(numbers: Sequence[str], column: str) -> bool:
    """No one writes the number 1.10 or 1.11 beside 1.9, or the version 0.05."""
    if any(re.search(r"[-e]|\.0\d", number.lower()) for number in numbers):
        return False
    minors = {number.partition(".")[2] for number in numbers}
    is_mixed = len({len(minor) for minor in minors - {""}}) > 1
    if is_mixed and any(minor[1:].endswith("0") or minor in ("11", "12") for minor in minors):
        return True
    return bool(re.search(r"(?i)version|release|\btag\b|\bver\b|\bv\b", column))


def _dates_within(names: Sequence[str]) -> list[str]:
    """Each name's date, where nothing but the same words stands before it."""
    found = [date for date in map(date_in, names) if date]
    is_alike = len({date.string[: date.start()] for date in found}) == 1
    return [date[0] for date in found] if is_alike and len(found) == len(names) else []


def _year_and_month_first(names: Sequence[str]) -> Mapping[str, str]:
    """So that Q1 2026 follows Q4 2025, and a month's name is its number."""
    months = [found for found in map(_MONTH.search, names) if found]
    spelled = {name: name for name in names}
    years = {found.string: found[0] for found in map(_YEAR.search, names) if found}
    years |= {found.string: f"20{found[2]}" for found in months if found[2]}  # Excel's Mar-26
    has_years = len(years) == len(names)
    if len(months) == len(names):
        short = [month[:3] for month in MONTHS]
        numbers = [short.index(found[1][:3].title()) for found in months]
        # Without years, they start after the longest gap: November, December, January.
        known = sorted(set(numbers))
        gaps = [(known[at] - known[at - 1]) % 12 for at in range(len(known))]
        first = 0 if has_years else known[gaps.index(max(gaps))]
        for found, number in zip(months, numbers, strict=True):
            rest = "-".join(re.findall(r"\d+", found.string))
            spelled[found.string] = f"{(number - first) % 12}-{rest}"
    if has_years:
        return {name: f"{years[name]}-{spelled[name].replace(' ', '')}" for name in names}
    return spelled
