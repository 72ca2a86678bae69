"""The periods of a trend, and the order that names have of their own."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

Span = Literal["day", "week", "month"]

MOST_PERIODS = 1000
FILE = "file"
MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August", "September"),
    *("October", "November", "December"),
)

_STAGES = {"snapshot": 0, "dev": 0, "alpha": 1, "a": 1, "beta": 2, "b": 2, "pre": 3, "rc": 4}
_STAGE = re.compile(r"(?<=\d)[\W_]?(snapshot|dev|alpha|beta|pre|rc|[ab](?=\d))(?![a-z])[\W_]?")
_HASH = re.compile(r"(?<![a-z\d])g?(?=[\da-f]*[a-f][\da-f])(?=[a-f]*\d)[\da-f]{6,}(?![a-z\d])")
_NUMBERED = re.compile(r"(\D*)(\d+(?:\W?[\W_a-z]\d+)*)")


@dataclass(frozen=True)
class Period:
    name: str
    """A value, a file's name, or such as 2026-03-02, 2026-W10 or 2026-03."""
    when: str
    """For the end of a sentence: "in v7", "on 2 March 2026", "in the week of 2 March 2026"."""
    is_open: bool = False
    """Whether it is a span of time that has not ended, or whose rows stop short of its end."""


@dataclass(frozen=True)
class Over:
    """What reading keeps of each row's period. A column that names it is `ReadSettings.by`."""

    files: bool = False
    """Whether a row without that column has its file's name for one."""
    time: str | None = None
    """The column whose times are read. If that is the same column, its names are not."""
    zone: str = "UTC"


def span_of(day: date, every: Span) -> tuple[Period, date]:
    """The day, week or month that holds this day, and its last day."""
    if every == "day":
        return Period(day.isoformat(), f"on {_in_words(day)}"), day
    if every == "week":
        year, week, weekday = day.isocalendar()
        monday = day - timedelta(weekday - 1)
        period = Period(f"{year}-W{week:02}", f"in the week of {_in_words(monday)}")
        return period, monday + timedelta(6)
    later = day.replace(day=28) + timedelta(4)
    period = Period(day.isoformat()[:7], f"in {MONTHS[day.month - 1]} {day.year}")
    return period, later - timedelta(later.day)


def _in_words(day: date) -> str:
    return f"{day.day} {MONTHS[day.month - 1]} {day.year}"


def natural(name: str) -> tuple[str, str]:
    """A key that puts v2 before v10, 1.9 before 1.10, and 2.0-rc1 before 2.0."""
    key = re.sub(r"(?<=\d)(\.0)+(?!\.?\d)", "", _plain(name))
    key = _STAGE.sub(lambda stage: "\0" + chr(2 + _STAGES[stage[1]]), key)
    return re.sub(r"\d+", lambda number: number[0].zfill(20), key) + "\1", name


def are_numbered(names: Sequence[str]) -> bool:
    """Whether `natural` orders them by their numbers, and never by the alphabet or by a hash."""
    texts = [_STAGE.sub(lambda m: f"~{_STAGES[m[1]]}~", _HASH.sub("#", _plain(n))) for n in names]
    if len({re.sub(r"\d+", "0", text) for text in texts}) == 1 and "#" not in texts[0]:
        return True
    found = [_NUMBERED.match(text) for text in texts]
    starts = {re.sub(r"[^a-z#]", "", one[1]) for one in found if one}
    return len(starts) == 1 and len({one[2] for one in found if one}) == len(names)


def _plain(name: str) -> str:
    return re.sub(r"^v(?=\d)", "", name.casefold())
