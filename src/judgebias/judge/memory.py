"""Which kept replies may answer a call: those of the same judge to the same question."""

from __future__ import annotations

import hashlib
import json
import math
import os
import threading
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path

from judgebias.judge.backend import Backend, Call, Raw
from judgebias.judge.cache import Cache
from judgebias.judge.files_read import FilesRead
from judgebias.judge.loading import listening
from judgebias.model.errors import InputError, RunError

SAME_RUN = 0.5
"""Days. An older reply that a stopped run left behind may be the night before's."""
UNSAVED, UNSAVED_PER_CALL = 0.1, 0.0005
"""Seconds. A run whose calls take less than that is not worth a file, unless it stops."""


class Memory:
    """Keeps nothing."""

    path: Path | None = None
    """Where the replies so far are."""
    is_cache = False
    """Whether they outlast the run."""

    def admit(self, backends: Iterable[Backend]) -> None:
        """Further ones, before any call of theirs."""

    def begin(self, job: Iterable[object]) -> None:
        """Say what tells this run from another by the same judge."""

    def recall(self, call: Call) -> Iterable[tuple[Raw, float]]:
        """Newest first, each with its age in days."""
        return ()

    def is_fresh(self, call: Call) -> bool:
        """Whether what is recalled was asked by this run, before it stopped."""
        return True

    def keep(self, call: Call, raw: Raw) -> None:
        pass

    def claim(self, call: Call, stopped: threading.Event) -> AbstractContextManager[None]:
        return nullcontext()

    def calling(self) -> AbstractContextManager[None]:
        return nullcontext()

    def save(self) -> None:
        """The run has stopped."""

    def finish(self, *, is_complete: bool) -> None:
        """The run has asked all that it was to ask."""


class Cached(Memory):
    is_cache = True

    def __init__(self, backends: Iterable[Backend], cache: Cache | None, *, fresh: bool) -> None:
        # Before any call, which may change what a function holds.
        self._identities = {one: one.identity() for one in backends}
        self._cache, self._fresh = cache, fresh
        self.path = cache.path if cache else None
        self._name = _digest(self._identities.values())
        self._id, self._stopped_id = uuid.uuid4().hex[:16], ""
        self._files = FilesRead(self._name)
        self._unchanged = {"": True}
        self._keys: dict[Call, str] = {}
        self._saving = threading.Lock()

    def admit(self, backends: Iterable[Backend]) -> None:
        self._identities |= {one: one.identity() for one in backends if one not in self._identities}

    def begin(self, job: Iterable[object]) -> None:
        if self._fresh:  # no other run needs a name, which takes a pass over all its texts
            self._name = _digest([self._name, *job])

    def recall(self, call: Call) -> Iterator[tuple[Raw, float]]:
        if self._cache is None:
            return
        for raw, age in self._cache.get(self._key(call)):
            run, files = raw.pop("fresh", None), raw.pop("files", None)
            if self.is_fresh(call) and (age > SAME_RUN or run != self._fresh_id()):
                return  # what lies before it is older still
            if self._has_same_files(call.backend, files):
                yield raw, age

    def is_fresh(self, call: Call) -> bool:
        """A rewriter is not asked again: it is the judge that is to be compared with itself."""
        return self._fresh and call.backend.task.is_judging

    def keep(self, call: Call, raw: Raw) -> None:
        if self._cache is None:
            return
        marks = {"fresh": self._fresh_id()} if self._fresh else {}
        with self._saving:  # no reply may be on disk before the files that it rests on
            if not call.backend.remote:
                self._cache.put_files(self._id, self._files.take_changes())
                marks["files"] = self._id if self._files.digests else ""
            self._cache.put(self._key(call), call.backend.name, raw | marks)

    def claim(self, call: Call, stopped: threading.Event) -> AbstractContextManager[None]:
        if not self._cache or not self.is_cache:
            return nullcontext()
        return self._cache.claim(self._key(call), stopped)

    def calling(self) -> AbstractContextManager[None]:
        has_function = not all(one.remote for one in self._identities)
        return listening(self._files.note) if has_function else nullcontext()

    def finish(self, *, is_complete: bool) -> None:
        if self._cache and self._fresh and is_complete:
            self._cache.end_fresh(self._name)

    def _key(self, call: Call) -> str:
        if (key := self._keys.get(call)) is None:
            backend, question = call
            parts = [self._identities[backend], backend.request(question), question.repeat]
            key = self._keys[call] = hashlib.sha256(json.dumps(parts).encode()).hexdigest()
        return key

    def _fresh_id(self) -> str:
        if self._cache and not self._stopped_id:
            self._stopped_id = self._cache.start_fresh(self._name, self._id)
        return self._stopped_id

    def _has_same_files(self, backend: Backend, run: str | None) -> bool:
        if run is None:  # a model's reply, or one from before files were recorded
            return not backend.reads_files
        if run not in self._unchanged and self._cache:
            self._unchanged[run] = self._files.are_unchanged(self._cache.files(run))
        return self._unchanged[run]


class UntilFinished(Cached):
    """For a run without a cache: a file of its own, which goes when the run is over."""

    is_cache = False

    def __init__(self, backends: Iterable[Backend]) -> None:
        super().__init__(backends, None, fresh=True)
        caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
        self._folder, self._started = Path(caches, "judgebias").absolute(), math.inf
        self._name = _digest([self._name, Path.cwd()])
        self._unsaved: list[tuple[Call, Raw]] = []
        self._may_open, self._opening = True, threading.RLock()

    def begin(self, job: Iterable[object]) -> None:
        super().begin(job)
        if os.path.exists(self._file):  # noqa: PTH110 - it never raises
            self._open()

    def admit(self, backends: Iterable[Backend]) -> None:
        """One that cannot be identified is run all the same, and never goes on from a stop."""
        for backend in backends:
            try:
                super().admit([backend])
            except Exception:
                self._identities[backend] = uuid.uuid4().hex

    def is_fresh(self, call: Call) -> bool:
        return True

    def calling(self) -> AbstractContextManager[None]:
        self._started = min(self._started, time.monotonic())
        return super().calling()

    def keep(self, call: Call, raw: Raw) -> None:
        with self._opening:
            self._unsaved.append((call, raw))
            spent = time.monotonic() - self._started
            if self._cache or spent > UNSAVED + UNSAVED_PER_CALL * len(self._unsaved):
                self.save()

    def save(self) -> None:
        with self._opening:
            if self._unsaved and self._may_open:
                self._open()
            try:
                while self._unsaved:
                    super().keep(*self._unsaved.pop())
            except RunError:  # a full disk, which need not be the one that the table goes to
                self.finish(is_complete=False)

    def finish(self, *, is_complete: bool) -> None:
        with self._opening:
            self._may_open, self._unsaved = False, []
            if self._cache:
                self.close()
                _remove(self._file)
            self._cache = self.path = None

    def close(self) -> None:
        if self._cache:
            self._cache.close()

    @property
    def _file(self) -> Path:
        return self._folder / f"stopped-{self._name[:16]}.sqlite"

    def _open(self) -> None:
        self._may_open = False
        with suppress(InputError, OSError):  # nobody asked for this file, so it stops no run
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            cache = Cache(self._file)
            if not cache.take():  # the same run is under way, to be compared with this one
                cache.close()
                return
            self._cache, self.path = cache, cache.path
            for log in self._folder.glob("stopped-*.sqlite"):
                parts = self._folder.glob(f"{log.name}*")
                if time.time() - max(one.stat().st_mtime for one in parts) > SAME_RUN * 86_400:
                    _remove(log)


def _remove(cache: Path) -> None:
    for part in cache.parent.glob(f"{cache.name}*"):
        part.unlink(missing_ok=True)


def _digest(parts: Iterable[object]) -> str:
    return hashlib.sha256(ascii(list(parts)).encode()).hexdigest()
