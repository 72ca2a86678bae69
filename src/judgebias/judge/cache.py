"""Every reply, kept in SQLite from the moment that it arrives."""

from __future__ import annotations

import json
import sqlite3
import sys
import threading
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from judgebias.judge.backend import Raw
from judgebias.model.errors import InputError, RunError
from judgebias.model.text import Option, fill

if sys.platform != "win32":
    import fcntl

VERSION = 1
_APPLICATION = 0x4A424943
_PATIENCE = 60.0
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS calls (
    key TEXT NOT NULL, judge TEXT NOT NULL, reply TEXT NOT NULL,
    made TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE INDEX IF NOT EXISTS calls_by_key ON calls (key);
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {VERSION};
COMMIT;
"""
_UNFINISHED = "CREATE TABLE IF NOT EXISTS unfinished (key TEXT PRIMARY KEY)"
"""The calls that a fresh run has made, until it ends. A reader without this table loses nothing."""
_ANOTHER = fill("another file with {}.", Option("cache"))


class Cache:
    """Rows are only ever added: a failed call's reply stays beside the later, good one."""

    def __init__(self, path: Path, *, fresh: bool = False) -> None:
        self.path, self.fresh = path, fresh
        path = path.absolute()
        self._lock = threading.Lock()
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._db = sqlite3.connect(
                path, timeout=_PATIENCE, isolation_level=None, check_same_thread=False
            )
            try:
                self._prepare()
                self._claims = path.with_name(f"{path.name}-claims").open("ab")
            except BaseException:
                self._db.close()
                raise
        except (OSError, sqlite3.Error) as error:
            said = f"{self.path} cannot be used as a cache: {error}. Give "
            raise InputError(said, _ANOTHER) from None

    def _prepare(self) -> None:
        application, version, tables = self._db.execute(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
            "FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if tables and application != _APPLICATION:
            raise sqlite3.DatabaseError("it is another program's database")
        if version > VERSION:
            raise InputError(
                f"{self.path} was written by a newer judgebias (cache version {version}; this one "
                f"reads {VERSION}). Upgrade, or give ",
                _ANOTHER,
            )
        # Changing the mode does not wait for another run; whichever run gets there sets it.
        with suppress(sqlite3.OperationalError):
            self._db.execute("PRAGMA journal_mode = WAL")
        self._db.execute("PRAGMA synchronous = NORMAL")
        if not tables:
            self._db.executescript(_SCHEMA)
        if self.fresh:
            self._db.execute(_UNFINISHED)

    def get(self, key: str, *, fresh: bool) -> list[tuple[Raw, float]]:
        """The replies that are whole, newest first, each with its age in days.

        For a `fresh` call there are none, unless a fresh run that has not ended got one."""
        rows = self._execute(
            "SELECT CAST(reply AS BLOB), julianday('now') - julianday(made) "
            f"FROM calls WHERE key = ? {'AND key IN unfinished' * fresh} ORDER BY rowid DESC",
            key,
        )
        return [(raw, max(age or 0, 0)) for reply, age in rows if (raw := _whole(reply))]

    def put(self, key: str, judge: str, raw: Raw, *, fresh: bool) -> None:
        reply = json.dumps({**raw, "check": _check(raw)})
        self._execute("INSERT INTO calls (key, judge, reply) VALUES (?, ?, ?)", key, judge, reply)
        if fresh:
            self._execute("INSERT OR IGNORE INTO unfinished VALUES (?)", key)

    def finish(self, keys: Iterable[str]) -> None:
        """The next fresh run asks these again."""
        if self.fresh:
            statement = "DELETE FROM unfinished WHERE key IN (SELECT value FROM json_each(?))"
            self._execute(statement, json.dumps(list(keys)))

    def _execute(self, statement: str, *values: str) -> list[Any]:
        try:
            with self._lock:
                return self._db.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise RunError(
                f"The cache {self.path} failed: {error}. Check the free space on its disk."
            ) from None

    @contextmanager
    def claim(self, key: str, stopped: threading.Event) -> Iterator[None]:
        """Wait while another process is making this call, so that it is paid for once.

        A claim is a lock on one byte of an empty file: the system drops it if its owner dies.
        """
        if sys.platform == "win32":
            yield
            return
        byte = int(key[:15], 16)
        deadline = time.monotonic() + 10 * _PATIENCE
        while time.monotonic() < deadline and not stopped.is_set():
            try:
                fcntl.lockf(self._claims, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, byte)
            except (BlockingIOError, PermissionError):
                stopped.wait(0.02)
                continue
            except OSError:  # a file system without locks
                pass
            break
        try:
            yield
        finally:
            with suppress(OSError, ValueError):
                fcntl.lockf(self._claims, fcntl.LOCK_UN, 1, byte)

    def close(self) -> None:
        with self._lock:
            self._db.close()
            self._claims.close()


def _check(raw: Raw) -> int:
    return zlib.crc32(json.dumps(raw).encode())


def _whole(reply: bytes | None) -> Raw | None:
    try:
        raw: Raw = json.loads(reply or b"")
        return raw if raw.pop("check", None) in (None, _check(raw)) else None
    except (ValueError, TypeError, AttributeError):
        return None
