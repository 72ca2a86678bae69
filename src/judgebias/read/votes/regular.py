"""A small file of votes as judgebias wrote it. Setting up DuckDB takes longer than reading it."""

from __future__ import annotations

import csv
import io
import re
from pathlib import Path

from judgebias.model.stored import ESCAPED, IS_ESCAPED, SEAL, VOTES_MARKER

_SMALL = 1 << 22


def regular_rows(path: Path) -> list[dict[str, str]] | None:
    """None for any other file, and for any doubt: the reader of all tables then decides."""
    try:
        if path.stat().st_size > _SMALL:
            return None
        text = path.read_bytes().decode("utf-8-sig")
        if VOTES_MARKER not in text.partition("\n")[0] or "\0" in text:
            return None
        names, *rows = csv.reader(io.StringIO(text, newline=None), strict=True)
    except (OSError, UnicodeError, csv.Error):
        return None
    is_even = rows and all(len(row) == len(names) == len(set(names)) for row in rows)
    if not is_even or VOTES_MARKER not in names or not text.endswith("\n"):
        return None
    found = [dict(zip(names, row, strict=True)) for row in rows if any(row)]
    for row in found:
        row.pop(SEAL, None)
        if row.pop(ESCAPED, None):
            row |= {name: cell[1:] for name, cell in row.items() if re.match(IS_ESCAPED, cell)}
    return found
