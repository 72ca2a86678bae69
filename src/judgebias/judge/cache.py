"""Every reply, kept in SQLite from the moment that it arrives."""

from __future__ import annotations

import json
import os
import sqlite3
import sys
import threading
import time
import zlib
from collections.abc import Iterator, Mapping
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
_ADDED = """
CREATE TABLE IF NOT EXISTS fresh_runs (name TEXT PRIMARY KEY, id TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS files (
    run TEXT NOT NULL, path BLOB NOT NULL, digest TEXT NOT NULL, PRIMARY KEY (run, path)
);
"""
"""The fresh runs that have not ended, and what functions read. Readers of version 1 that do not
know these tables still find every reply."""
_ANOTHER = fill("another file with {}.", Option("cache"))


class Cache:
    """Rows are only ever added: a failed call's reply stays beside the later, good one."""

    def __init__(self, path: Path) -> None:
        self.path = path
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
            message = f"{self.path} cannot be used as a cache: {error}. Give "
            raise InputError(message, _ANOTHER) from None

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
        self._db.executescript(_ADDED)

    def get(self, key: str) -> list[tuple[Raw, float]]:
        """The replies that are whole, newest first, each with its age in days."""
        rows = self._execute(
            "SELECT CAST(reply AS BLOB), julianday('now') - julianday(made) "
            "FROM calls WHERE key = ? ORDER BY rowid DESC",
            key,
        )
        return [(raw, max(age or 0, 0)) for reply, age in rows if (raw := _whole(reply))]

    def put(self, key: str, judge: str, raw: Raw) -> None:
        reply = json.dumps({**raw, "check": _check(raw)})
        self._execute("INSERT INTO calls (key, judge, reply) VALUES (?, ?, ?)", key, judge, reply)

    def start_fresh(self, name: str, run: str) -> str:
        """The id of the run of this name that has not ended. If there is none, that is `run`."""
        self._execute("INSERT OR IGNORE INTO fresh_runs VALUES (?, ?)", name, run)
        found = self._execute("SELECT id FROM fresh_runs WHERE name = ?", name)
        return found[0][0] if found else run

    def end_fresh(self, name: str) -> None:
        self._execute("DELETE FROM fresh_runs WHERE name = ?", name)

    def files(self, run: str) -> dict[str, str]:
        rows = self._execute("SELECT path, digest FROM files WHERE run = ?", run)
        return {os.fsdecode(path): digest for path, digest in rows}

    def put_files(self, run: str, digests: Mapping[str, str | None]) -> None:
        for name, digest in digests.items():
            path = os.fsencode(name)
            if digest is None:
                self._execute("DELETE FROM files WHERE run = ? AND path = ?", run, path)
            else:
                self._execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?)", run, path, digest)

    def _execute(self, statement: str, *values: str | bytes) -> list[Any]:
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

    def take(self) -> bool:
        """Have the file alone until it is closed. False if another run has it."""
        if sys.platform != "win32":
            try:
                fcntl.flock(self._claims, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError as error:
                return not isinstance(error, BlockingIOError)
        return True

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
