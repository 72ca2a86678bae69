"""NUL bytes in delimited text. A crash or a broken copy leaves them where rows were."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from judgebias.model.errors import InputError
from judgebias.model.notices import Notice
from judgebias.model.phrases import count
from judgebias.model.stored import VERSION
from judgebias.read import limits
from judgebias.read.open.text_files import open_bytes, open_text


def checked_nul_bytes(path: Path, name: str, header: Sequence[str]) -> list[str]:
    """Warnings for a UTF-8 file. A run is refused if it could cover the delimiters of a row."""
    with open_bytes(path, name) as file:
        if not any(b"\0" in chunk for chunk in iter(partial(file.read, limits.MEGABYTE), b"")):
            return []
    total = longest = at = 0
    with open_text(path, name) as text:
        for number, line in enumerate(text, 1):
            for run in re.finditer("\0+", line):
                total += len(run[0])
                if len(run[0]) > longest:
                    longest, at = len(run[0]), number
    if longest < max(len(header), 2):
        message = f"{name} holds {count(total, 'NUL byte')}, as on line {at}."
        return [f"{message} Each was read as part of its cell. Check that the file is not damaged."]
    message = (
        f"{name}, line {at} holds {longest:,} NUL bytes in a row, so rows may be lost there. Copy "
        "or write the file again. If the bytes belong to a text, save the table as JSON Lines."
    )
    if VERSION in header:  # `run` writes the texts that it is given, and its tables must open.
        return [Notice("incomplete", message)]
    raise InputError(message)
