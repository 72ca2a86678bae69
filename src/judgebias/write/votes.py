"""A file of votes that grows while people vote, and that several servers may share."""

from __future__ import annotations

import os
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from judgebias.model import stored
from judgebias.write.files import write_whole

_LONGEST_WAIT = 120
_NUMBER = re.compile(r"-\d+(\.\d+)?(e[-+]\d+)?")


def line(cells: Iterable[str]) -> bytes:
    """As the page writes it."""
    texts = (f"'{cell}" if _is_formula(cell) else cell for cell in cells)
    quoted = ('"' + text.replace('"', '""') + '"' for text in texts)
    return (",".join(quoted) + "\r\n").encode(errors="replace")


def _is_formula(cell: str) -> bool:
    return bool(re.match(stored.FORMULA, cell)) and not _NUMBER.fullmatch(cell)


def write_lasting(path: Path, content: bytes, *, keep_old: bool) -> Path | None:
    """The file is replaced and not appended to, so that a full disk cannot tear its last row."""
    kept = write_whole(path, content, keep_old=keep_old)
    # The new name outlasts a power cut only once its folder is on disk. Not every system can.
    with suppress(OSError):
        folder = os.open(path.resolve().parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
    return kept


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keeps other servers out. SQLite's lock works on every system, and ends with a kill."""
    target = path.resolve()
    lock = target.with_name(f".{target.name}.lock")
    try:
        with closing(sqlite3.connect(lock, _LONGEST_WAIT, isolation_level=None)) as connection:
            connection.execute("PRAGMA journal_mode = OFF")
            connection.execute("BEGIN EXCLUSIVE")
            yield
    except sqlite3.Error as error:
        raise OSError(f"{lock.name}: {error}") from None
