"""Times as people and tools write them, as seconds since 1970 on the clock that cuts the days."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

import numpy as np

from judgebias.model.errors import InputError
from judgebias.model.periods import MONTHS
from judgebias.model.text import Option, fill
from judgebias.read.open import cells
from judgebias.read.open.scan import Column, Scan, workspace
from judgebias.read.quoting import quoted
from judgebias.read.reduce.extract import Extract
from judgebias.read.spellings import MISSING
from judgebias.table.columns import Bools, Floats

Times = Mapping[str, Floats]
"""`PLAIN`, and for dates such as 3/2/26 each of `ORDERS`. NaN where a row cannot be read so."""

DAY = 86400
PLAIN = "plain"
ORDERS = {
    "day": ("%d %m %y", "%d %m %Y"),
    "month": ("%m %d %y", "%m %d %Y"),
    "year": ("%y %m %d",),
}
"""By what comes first. Each form is of a date's parts, with spaces between them."""
_WITH_NAMES = ("%d %b %y", "%d %b %Y", "%d %B %Y", "%b %d %y", "%b %d %Y", "%B %d %Y", "%Y %b %d")
UNMISTAKABLE = (*_WITH_NAMES, "%Y %m %d")
SERIAL_OF_1970 = 25569
AS_WRITTEN = "Times without a zone were taken as they are written."

MONTH = "SEPTEMBER|SEPT|" + "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS).upper()
_FIRST, _LAST = 365 * DAY, 230 * 365 * DAY
"""Tools write 1970 and the years 1 and 9999 where they have no time."""
_ZONES = {"Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "EDT": -4, "EST": -5}
_ZONES |= {"CDT": -5, "CST": -6, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8}
_REWRITTEN = {
    r"[\s\pZ]+": " ",
    r"^(MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*\.?,? ": "",
    r"^(\d{4})(\d\d)(\d\d)[T_ ]?(\d\d)(\d\d)(\d\d)": r"\1-\2-\3 \4:\5:\6",
    r"^([A-Z]+ \d+) (\d+:[\d:]+(?: [A-Z]+)?) (\d{4})": r"\1 \3 \2",  # as git and `date` write
    r"(\d)(ST|ND|RD|TH)\b": r"\1",
}
_PARTS = ("date", "hour", "minute", "second", "half", "zone", "sign", "hours", "minutes")
_TIME = (
    r"^(.+?)(?:(?:T|,? (?:AT )?)([01]?\d|2[0-3]):([0-5]\d)(?::([0-6]\d)(?:[.,]\d+)?)? ?([AP]M)? ?"
    rf"({'|'.join(_ZONES)})?(?:([+-])([01]?\d):?([0-5]\d)?(?: ?[(\[A-Z].*)?)?)?$"
)
DATE_IN_A_NAME = (
    r"(?i:(?<!\d)(?:(?:19|20)\d\d([-_./]?)(?:0[1-9]|1[0-2])\1[0-3]\d(?=\d{6}(?!\d)|\D|$)"
    r"|\d{4}([-_./])\d\d?\2\d\d?(?!\d)|\d\d?([-_./])\d\d?\3(?:19|20)\d\d(?!\d)"
    rf"|\d\d?[-_. ]?(?:{MONTH})[-_. ]?\d{{4}}|(?:{MONTH})[-_. ]?\d\d?[-_., ]+\d{{4}}))"
)


def known_zone(name: str | None) -> str:
    if name is None:
        return "UTC"
    with workspace("") as space:
        names = "SELECT name FROM pg_timezone_names() WHERE contains(name, '/') OR name = 'UTC'"
        zones = {zone.casefold(): str(zone) for (zone,) in space.rows(names)}
    if zone := zones.get(str(name).strip().casefold()):
        return zone
    template = "{} is not known. Give UTC, or a name such as Europe/Paris or America/New_York."
    raise InputError(fill(template, Option("time_zone", name)))


def cut_in(zone: str) -> str:
    return f"Days end at midnight {zone}." if zone == "UTC" else f"Days end at midnight in {zone}."


def want_times(extract: Extract, column: Column, zone: str) -> None:
    """The usual forms are read in the one pass. Any other text is kept for `read_times`."""
    scan, cell, rest = extract.scan, column.sql, None
    scan.space.use_utc()
    if column.type.startswith(("TIMESTAMP", "DATE")):
        seconds, zoned = f"epoch({cell})", str("ZONE" in column.type or "TZ" in column.type)
        given = f"{cell} NOTNULL"
    elif cells.is_numeric(column):
        seconds, zoned = _of_number(number := scan.derive("", cells.number(scan, column)).sql)
        given = f"{number} NOTNULL"
    else:
        cell, given = cells.text(column), "false"
        # DuckDB would also take 3/2/26 for a day of the year 3, and BST for Bangladesh's time.
        is_iso = f"{cell} LIKE '____-__-__%' AND (suffix({cell}, 'Z') OR right({cell}, 1) < ':')"
        is_digits = f"NOT contains({cell}, '+')"  # A spreadsheet's 1.77E+12 has lost the day.
        number = f"CASE WHEN {is_digits} AND NOT ({is_iso}) THEN TRY_CAST({cell} AS DOUBLE) END"
        seconds, zoned = _of_number(scan.derive("", number).sql)
        seconds = f"if({is_iso}, epoch(TRY_CAST({cell} AS TIMESTAMPTZ)), {seconds})"
        offset = (
            f"suffix({cell}, 'Z') OR contains({cell}, '+') OR contains(substr({cell}, 11), '-')"
        )
        zoned, rest = f"if({is_iso}, {offset}, {zoned})", cell
    zoned = scan.derive("", f"coalesce({zoned}, false)").sql
    local = scan.derive("", _on_the_clock(scan, seconds, zoned, zone)).sql
    extract.want("time", f"coalesce({local}, if({given}, 'inf', 'nan')::DOUBLE)")
    extract.want("time_zoned", zoned)
    if rest:
        extract.want("time_text", f"CASE WHEN {local} ISNULL THEN left({rest}, 100) END")


def read_times(extract: Extract, zone: str) -> tuple[Times, list[str]]:
    """With a note on each clock that they go by. `PLAIN` is infinite where no time can be read."""
    times, zoned = {PLAIN: extract.array("time")}, extract.array("time_zoned")
    if "time_text" in extract and np.isnan(times[PLAIN]).any():
        other, is_zoned = _of_texts(extract.as_scan("time_text"), zone)
        rows = extract.rows()
        plain = np.fmin(times[PLAIN], other[PLAIN][rows])
        times = {name: values[rows] for name, values in other.items()} | {PLAIN: plain}
        zoned = zoned | is_zoned[rows]
    known = np.logical_or.reduce([np.isfinite(values) for values in times.values()])
    notes = {cut_in(zone): known & zoned, AS_WRITTEN: known & ~zoned}
    return times, [note for note, rows in notes.items() if rows.any()]


def times_in(texts: Sequence[str], zone: str = "UTC") -> Times:
    with workspace("") as space:
        relation = f"(SELECT unnest({space.bind(list(texts))}::VARCHAR[]) AS cell)"
        extract = Extract(Scan(space, "", relation, []))
        want_times(extract, Column("", "cell"), zone)
        extract.run(once=True)
        return read_times(extract, zone)[0]


def date_in(name: str) -> re.Match[str] | None:
    """The last date that is part of a name or a path."""
    return max(re.finditer(DATE_IN_A_NAME, name), key=re.Match.start, default=None)


def _of_number(number: str) -> tuple[str, str]:
    """Its size tells the unit: a spreadsheet's days, 20260302, or Unix seconds down to ns."""
    units = " ".join(
        f"WHEN {number} BETWEEN {6e8 * unit} AND {4e9 * unit} THEN {number} / {unit}"
        for unit in (1, 1e3, 1e6, 1e9)
    )
    digits = f"try_strptime({number}::BIGINT::VARCHAR, ['%Y%m%d', '%Y%m%d%H%M%S'])"
    is_digits = f"{number} BETWEEN 1.99e7 AND 2.1e7 OR {number} BETWEEN 1.99e13 AND 2.1e13"
    seconds = f"""CASE {units} WHEN {is_digits} THEN epoch({digits})
        WHEN {number} BETWEEN 3e4 AND 7e4 THEN round(({number} - {SERIAL_OF_1970}) * {DAY}) END"""
    return seconds, f"({number} >= 6e8 AND NOT ({is_digits}))"


def _on_the_clock(scan: Scan, seconds: str, zoned: str, zone: str) -> str:
    local = seconds = scan.derive("", seconds).sql
    if zone != "UTC":
        moved = f"epoch(timezone({scan.space.bind(zone)}, to_timestamp({seconds})))"
        local = f"if({zoned}, {moved}, {seconds})"
    return f"CASE WHEN {seconds} BETWEEN {_FIRST} AND {_LAST} THEN {local} END"


def _of_texts(scan: Scan, zone: str) -> tuple[Times, Bools]:
    def derived(expression: str) -> str:
        return scan.derive("", expression).sql

    text = f"upper({scan.columns[0].sql})"
    for pattern, new in _REWRITTEN.items():
        text = f"trim(regexp_replace({text}, '{pattern}', '{new}', 'g'))"
    text = derived(text)
    is_given = f"lower({text}) NOT IN {(*MISSING, '', 'nat', 'none', '-')}"
    is_number = rf"regexp_full_match({text}, '\d+([.,]\d+)?|\d\.\d{{6,}}E\+\d+')"
    number = derived(f"CASE WHEN {is_number} THEN replace({text}, ',', '.')::DOUBLE END")
    of_number, is_unix = _of_number(number)

    found = derived(f"regexp_extract({text}, '{_TIME}', {list(_PARTS)})")
    n = {name: f"coalesce(TRY_CAST({found}.{name} AS INTEGER), 0)" for name in _PARTS}
    hour = f"if({found}.half = '', {n['hour']}, {n['hour']} % 12 + 12 * ({found}.half = 'PM')::INT)"
    named = " ".join(f"WHEN '{name}' THEN {hours}" for name, hours in _ZONES.items())
    ahead = f"""60 * CASE {found}.zone {named} ELSE 0 END
        + if({found}.sign = '-', -1, 1) * (60 * {n["hours"]} + {n["minutes"]})"""
    clock = derived(f"60 * (60 * {hour} + {n['minute']} - ({ahead})) + least({n['second']}, 59)")
    zoned = derived(f"coalesce({is_unix}, {found}.zone || {found}.sign != '', false)")

    short = rf"regexp_replace({found}.date, '({MONTH})', ' \1 ')"
    short = rf"regexp_replace({short}, ' ([A-Z]{{3}})[A-Z]+ ', ' \1 ')"
    parts = derived(f"trim(regexp_replace({short}, '[-/.,_ ]+', ' ', 'g'))")

    def read(*forms: str) -> str:
        return f"epoch(try_strptime({parts}, {list(forms)})) + {clock}"

    # No one who writes dots puts the month first.
    plain = f"""CASE WHEN {number} NOTNULL THEN {of_number}
        WHEN regexp_matches({parts}, '[A-Z]|^[0-9]{{4}}') THEN {read(*UNMISTAKABLE)}
        WHEN contains({found}.date, '.') THEN {read(*ORDERS["day"])} END"""
    plain = derived(_on_the_clock(scan, plain, zoned, zone))
    orders = {
        name: derived(_on_the_clock(scan, f"if({plain} ISNULL, {read(*forms)}, NULL)", zoned, zone))
        for name, forms in ORDERS.items()
    }
    is_read = f"coalesce({', '.join(orders.values())}) NOTNULL"
    extract = Extract(scan)
    extract.want(
        PLAIN, f"coalesce({plain}, if({is_given} AND NOT {is_read}, 'inf', 'nan')::DOUBLE)"
    )
    for name, seconds in orders.items():
        extract.want(name, f"coalesce({seconds}, 'nan'::DOUBLE)")
    extract.want("zoned", zoned)
    extract.run(once=True)
    times = extract.arrays({name: name for name in (PLAIN, *ORDERS)})
    kept = {name: each for name, each in times.items() if name == PLAIN or np.isfinite(each).any()}
    return kept, extract.array("zoned")


def possible_orders(every: Sequence[Times]) -> list[str]:
    """Those that fit all of the dates. Of several that give the same days, only the first."""
    parts = [times for times in every if times.keys() & ORDERS.keys()]
    if not parts:
        return [PLAIN]
    read = np.array([np.concatenate([_in(order, times) for times in parts]) for order in ORDERS])
    read = read[:, ~np.isnan(read).all(axis=0)]
    fitting: dict[str, Floats] = {}
    for order, values in zip(ORDERS, read, strict=True):
        if np.isnan(values).any() or any((values == other).all() for other in fitting.values()):
            continue
        # Nearly any date could start with its year, but its days would then be years apart.
        if order != "year" or all(np.ptp(values) < np.ptp(other) for other in fitting.values()):
            fitting[order] = values
    return list(fitting)


def one_order(every: Sequence[Times], where: str) -> str:
    """Whether the day or the month comes first is settled by all of the dates together."""
    if len(orders := possible_orders(every)) == 1:
        return orders[0]
    if orders:
        one, other = (np.concatenate([_in(order, t) for t in every]) for order in orders[:2])
        row = np.nanargmax(np.abs(one - other) > 0)
        cause = (
            f"could have the {orders[0]} or the {orders[1]} first, and no date shows which: one "
            f"is either {_day(one[row])} or {_day(other[row])}"
        )
    else:
        cause = "are not written alike: some have the day first, and others the month or the year"
    raise InputError(f"The dates in {where} {cause}. Write them like 2026-03-02.")


def settled(times: Times, order: str) -> Floats:
    return times[PLAIN] if order == PLAIN else np.fmin(times[PLAIN], _in(order, times))


def _in(order: str, times: Times) -> Floats:
    return times[order] if order in times else np.full(len(times[PLAIN]), np.nan)


def _day(seconds: float) -> str:
    return quoted(datetime.fromtimestamp(seconds, UTC).date())
