"""When a vote was cast, as far as that is left after a spreadsheet has rewritten the time."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache

from judgebias.model.votes import Lost, Time
from judgebias.read.reduce.times import ORDERS, SERIAL_OF_1970, UNMISTAKABLE

_HOUR, _DAY = 3600, 86400
_TICK = 10.0**-3
"""The page writes milliseconds, so a time that has them is exact."""
_EAST, _WEST = 14 * _HOUR, 12 * _HOUR
"""How far a local clock can be ahead of UTC, and behind it."""
_TIME = re.compile(
    r"(?P<day>.+?)(?:[T\s,]+(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)"
    r"(?::(?P<second>[0-5]\d(?:[.,]\d{1,9})?))?\s*(?P<half>[AP]M)?"
    r"\s*(?P<zone>Z|UTC|(?P<sign>[+-])(?P<hours>\d\d)(?::?(?P<minutes>\d\d))?)?)?",
    re.IGNORECASE,
)
_SERIAL = re.compile(r"\d{5}(?:[.,]\d+)?")


def read_time(written: str) -> Time:
    if _SERIAL.fullmatch(written):  # a date in a cell that was formatted as a number
        start = (float(written.replace(",", ".")) - SERIAL_OF_1970) * _DAY
        unit = _DAY / 10 ** len(written[6:])
        return Time(written, start - unit - _EAST, start + unit + _WEST, "zone")
    found = _TIME.fullmatch(written) if len(written) < 60 else None
    if not found or not (days := _days(found["day"])):
        return Time(written)
    hour, second = int(found["hour"] or 0), found["second"] or ""
    if found["half"]:
        hour = hour % 12 + (12 if found["half"].upper() == "PM" else 0)
    clock = hour * _HOUR + int(found["minute"] or 0) * 60 + float(second.replace(",", ".") or 0)
    unit = 60 if found["hour"] else _DAY
    if second:
        unit = 10.0 ** -len(second[3:])
    slack = max(unit - _TICK, 0)
    earliest, latest = min(days) + clock, max(days) + clock + slack
    if not found["zone"]:
        return Time(written, earliest - _EAST, latest + _WEST, "day" if days[1:] else "zone")
    ahead = int(found["hours"] or 0) * _HOUR + int(found["minutes"] or 0) * 60
    ahead *= -1 if found["sign"] == "-" else 1
    lost: Lost | None = "seconds" if slack else None
    return Time(written, earliest - ahead, latest - ahead, "day" if days[1:] else lost)


@lru_cache(maxsize=256)
def _days(written: str) -> tuple[float, ...]:
    """The start of each day that this could be."""
    # No one who writes dots puts the month first.
    forms: tuple[str, ...] = (*UNMISTAKABLE, *ORDERS["day"], *ORDERS["year"])
    forms += () if "." in written else ORDERS["month"]
    parts, days = " ".join(re.findall(r"[^\s/.,-]+", written)), set()
    for form in forms:
        with suppress(ValueError):
            days.add(datetime.strptime(parts, form).replace(tzinfo=UTC).timestamp())
    return tuple(days)
