"""SQL that reads a cell as text, a key or a number, the same whatever type the source gave it."""

from __future__ import annotations

from collections.abc import Callable

from judgebias.read.open.scan import Column, Scan
from judgebias.read.spellings import FAILED, MISSING

NO_KEY = 2**64 - 1
HASHED = 2**63
"""Set in every key that is a hash, and in none that is a number."""

_INTEGERS = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "UTINYINT", "USMALLINT", "UINTEGER")
_FLOATS = ("FLOAT", "DOUBLE")
_SPACES = "' ' || chr(9) || chr(10) || chr(13) || chr(160) || chr(8203) || chr(65279)"
_PLAIN_DIGITS = f"'{''.join(map(chr, range(0xFF10, 0xFF1A)))}\uff0e\u2212', '0123456789.-'"
_UNREADABLE = "'infinity'::DOUBLE"
_NOT_NUMBERS = ", ".join(f"'{word}'" for word in (*MISSING, *FAILED, "none", "-"))


def is_numeric(column: Column) -> bool:
    return column.type in _INTEGERS + _FLOATS


def text(column: Column) -> str:
    cell = column.sql
    if column.type in _FLOATS:
        return rf"CASE WHEN NOT isnan({cell}) THEN regexp_replace({cell}::VARCHAR, '\.0$', '') END"
    if column.type == "BLOB":
        return f"decode({cell})"
    if column.type.endswith("]") or column.type.startswith(("STRUCT", "MAP")):
        return f"to_json({cell})::VARCHAR"
    return f"{cell}::VARCHAR"


def passage(column: Column) -> str:
    """A prompt or response, with one kind of line ending."""
    cell = text(column)
    unified = f"replace(replace({cell}, chr(13) || chr(10), chr(10)), chr(13), chr(10))"
    return f"CASE WHEN contains({cell}, chr(13)) THEN {unified} ELSE {cell} END"


def id_text(scan: Scan, column: Column) -> str:
    """An id's text: without surrounding spaces, and 1000 for 1000.0 or 1,000."""
    cell = text(column)
    # A pattern would take twice as long as these tests.
    odd = (f"contains({cell}, chr({ord(mark)}))" for mark in " ,.\t\n\r")
    tidy = f"strlen({cell}) = length({cell}) AND {cell} != '' AND NOT ({' OR '.join(odd)})"
    trimmed = _unless(scan, tidy, f"nfc_normalize(trim({passage(column)}, {_SPACES}))")
    marks = r"[.\pZ]" if scan.delimiter == ";" else r"[,\pZ]"
    return rf"""CASE WHEN {trimmed} ISNULL THEN {cell}
        WHEN regexp_full_match({trimmed}, '[1-9]\d?\d?({marks}\d\d\d)+')
        THEN regexp_replace({trimmed}, '\D', '', 'g')
        ELSE nullif(regexp_replace({trimmed}, '^(0|-?[1-9]\d*)[.,]00?$', '\1'), '') END"""


def hashed(text: str) -> str:
    """Saved votes hold these keys, so they are MD5: DuckDB's own hash changes between releases."""
    return f"((md5_number({text}) & {HASHED - 2}::UHUGEINT)::UBIGINT | {HASHED}::UBIGINT)"


def quickly_hashed(text: str) -> str:
    """For keys that are never stored."""
    return f"CASE WHEN {text} NOTNULL THEN hash({text}) | {HASHED}::UBIGINT END"


def key(scan: Scan, column: Column, hashed: Callable[[str], str] = hashed) -> str:
    """A whole number is its own key, so that a sorted file stays sorted. NULL if empty."""
    cell = column.sql
    if column.type in _INTEGERS:
        negative = hashed(f"{cell}::VARCHAR")
        return f"CASE WHEN {cell} >= 0 THEN {cell}::UBIGINT ELSE {negative} END"
    name = scan.derive("", id_text(scan, column)).sql
    may_be_whole = f"strlen({name}) < 20 AND {name} < ':'"  # A cast that fails is slow.
    whole = scan.derive("", f"CASE WHEN {may_be_whole} THEN TRY_CAST({name} AS BIGINT) END").sql
    return f"""CASE WHEN {whole} >= 0 AND {whole}::VARCHAR = {name} THEN {whole}::UBIGINT
        ELSE {hashed(name)} END"""


def number(scan: Scan, column: Column, *, count: bool = False) -> str:
    """A DOUBLE: NULL if missing, and infinite if unreadable or ambiguous.

    1,234 and 1.234 can each be read two ways. A file with semicolons has decimal commas, and any
    other has decimal points; the reading that this gives is taken only where it is plausible.
    """
    cell = column.sql
    if column.type in _FLOATS:
        return f"CASE WHEN NOT isnan({cell}) THEN {cell}::DOUBLE END"
    if column.type in (*_INTEGERS, "BOOLEAN"):
        return f"{cell}::DOUBLE"
    cell = text(column)
    quick = scan.derive("", f"TRY_CAST({cell} AS DOUBLE)").sql
    sure = f"isfinite({quick})" + (f" AND NOT contains({cell}, '.')" if count else "")
    folded = rf"translate(lower(regexp_replace({cell}, '[\s\pZ'']', '', 'g')), {_PLAIN_DIGITS})"
    bare = _unless(scan, sure, folded)
    grouping, decimal = (".", ",") if scan.delimiter == ";" else (",", ".")
    leading, three = r"[1-9]\d?\d?", r"\d\d\d"
    pointed = f"replace({bare}, ',', '.')"
    readings = {}
    if count:
        ungrouped = f"replace(replace({bare}, '{grouping}', ''), ',', '.')::DOUBLE"
        readings[rf"{leading}([{grouping}]{three})+([{decimal}]\d+)?"] = ungrouped
        readings[f"{leading}[{decimal}]000"] = f"{pointed}::DOUBLE"
        readings[f"{leading}[{decimal}]{three}"] = _UNREADABLE
    elif scan.delimiter == ",":
        readings[f"{leading},{three}"] = _UNREADABLE
    readings[".+%"] = f"TRY_CAST(rtrim({pointed}, '%') AS DOUBLE) / 100"
    readings["true|false"] = f"({bare} = 'true')::DOUBLE"
    cases = " ".join(
        f"WHEN regexp_full_match({bare}, '{pattern}') THEN coalesce({value}, {_UNREADABLE})"
        for pattern, value in readings.items()
    )
    return f"""CASE WHEN {sure} THEN {quick}
        WHEN {cell} ISNULL OR {bare} IN ({_NOT_NUMBERS}) THEN NULL {cases}
        ELSE coalesce(TRY_CAST({pointed} AS DOUBLE), {_UNREADABLE}) END"""


def _unless(scan: Scan, needless: str, expression: str) -> str:
    """A costly expression as a column, computed once and only in the rows that need it."""
    return scan.derive("", f"CASE WHEN {needless} THEN NULL ELSE {expression} END").sql
