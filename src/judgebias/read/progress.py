"""How far a read has come."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import suppress

import duckdb

OnProgress = Callable[[int, int, float], None]
"""Told now and then: files done, files in all, and the share done of the current pass."""

_TICK_SECONDS = 0.25


class Watch:
    """Reports progress from a thread of its own, since a query does not return until it ends."""

    def __init__(self, progress: OnProgress | None, total: int) -> None:
        self.done = 0
        self._progress, self._total = progress, total
        self._database: duckdb.DuckDBPyConnection | None = None
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._report, daemon=True)

    def follow(self, database: duckdb.DuckDBPyConnection) -> None:
        self._database = database

    def __enter__(self) -> Watch:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join()

    def _report(self) -> None:
        while self._progress and not self._stop.wait(_TICK_SECONDS):
            percent = 0.0
            with suppress(duckdb.Error):  # the file was finished meanwhile
                percent = self._database.query_progress() if self._database else 0.0
            self._progress(self.done, self._total, max(percent, 0.0) / 100)
