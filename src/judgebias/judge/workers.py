"""A bounded set of threads that can give up on a hung call.

The standard executors cannot: they wait for every thread, at the latest when Python exits.
"""

from __future__ import annotations

import contextvars
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

Job = TypeVar("Job")


class Deadline:
    """When one worker's call is given up."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._due = math.inf
        self.expired = False

    def start(self, seconds: float | None) -> None:
        self._due = math.inf if seconds is None else time.monotonic() + seconds

    def stop(self) -> None:
        with self._lock:
            self._due = math.inf

    def expire_if_due(self) -> bool:
        with self._lock:
            self.expired = time.monotonic() > self._due
            return self.expired


class Workers(Generic[Job]):
    def __init__(
        self, jobs: Iterable[Job], work: Callable[[Job, Deadline], None], stopped: threading.Event
    ) -> None:
        self._jobs, self._work, self._stopped = deque(jobs), work, stopped
        self._busy: dict[Deadline, Job | None] = {}
        self._changed = threading.Event()
        self._errors: list[BaseException] = []

    def run(self, count: int, expire: Callable[[Job], None], tick: Callable[[], None]) -> None:
        """Do every job, or raise the first error of any. `expire` gets the jobs that hung."""
        for _ in range(min(count, len(self._jobs))):
            self._add()
        while self._busy and not self._errors:
            self._changed.wait(0.05)
            self._changed.clear()
            for deadline, job in self._busy.copy().items():
                if job is not None and deadline.expire_if_due():
                    self._busy.pop(deadline, None)
                    expire(job)
                    self._add()
            tick()
        if self._errors:
            raise self._errors[0]

    @property
    def busy(self) -> bool:
        return bool(self._busy)

    def finish(self, seconds: float) -> None:
        """Give the jobs that are under way this long to end."""
        end = time.monotonic() + seconds
        while self._busy and time.monotonic() < end:
            time.sleep(0.01)

    def _add(self) -> None:
        deadline = Deadline()
        self._busy[deadline] = None
        context = contextvars.copy_context()
        threading.Thread(target=context.run, args=(self._serve, deadline), daemon=True).start()

    def _serve(self, deadline: Deadline) -> None:
        try:
            while not (self._stopped.is_set() or deadline.expired):
                try:
                    job = self._busy[deadline] = self._jobs.popleft()
                except IndexError:
                    break
                self._work(job, deadline)
        except BaseException as error:
            if not deadline.expired:
                self._errors.append(error)
                self._stopped.set()
        finally:
            self._busy.pop(deadline, None)
            self._changed.set()
