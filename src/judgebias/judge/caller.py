"""Making calls so that none is lost and none is paid for twice: cache, retries and limits."""

from __future__ import annotations

import hashlib
import json
import random
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace

from judgebias.judge.backend import Backend, Call, CallFailed, Failure, Raw
from judgebias.judge.cache import Cache
from judgebias.judge.progress import Progress
from judgebias.judge.workers import Watch, Workers
from judgebias.model.credentials import redactor
from judgebias.model.errors import InputError, RunError
from judgebias.model.questions import Reply
from judgebias.model.running import Cost, Usage
from judgebias.model.text import Option, Part, Quote, Text, fill, joined

ATTEMPTS: dict[str, int] = {
    Failure.RATE_LIMITED: 8,
    Failure.SERVER: 5,
    Failure.UNREACHABLE: 4,
    Failure.UNFINISHED: 3,
    Failure.TIMEOUT: 2,
}
TIMEOUT = 300.0
FIRST_WAIT = 0.5
LONGEST_WAIT = 600.0
GRACE = 10.0
"""How long a run that is stopping waits for the calls in flight, which are paid for."""
HOPELESS = 50
"""So many failures in a row end a run whose judge is down, or has never answered."""
REJECTIONS = 10
"""So many rejected requests in a row show that the cause is no one prompt."""
LONGEST_TEXT = 100_000
"""Of a reply, in a table. The cache has all of it."""
SAME_RUN = 0.5
"""Days. An older reply that a stopped fresh run left behind may be the night before's."""

_CACHE, _CAP = Option("cache"), Option("max_calls")


@dataclass(frozen=True)
class Limits:
    concurrency: int = 1
    timeout: float | None = None
    max_calls: int | None = None
    max_failed: float = 1.0
    strict: bool = False
    """The first failed call ends the run, with the function's own exception if it raised one."""


class Caller:
    def __init__(self, limits: Limits, cache: Cache | None = None, progress: bool = False) -> None:
        self.limits, self.cache, self.progress = limits, cache, progress
        self.replies: dict[Call, Reply] = {}
        self.reused: set[Call] = set()
        """Those whose replies were asked for by an earlier run."""
        self.left_running = 0
        """Functions that were given up at the timeout. A thread cannot be stopped."""
        self._counts: Counter[str] = Counter()
        self._identities: dict[Backend, str] = {}
        self._keys: dict[Call, str] = {}
        self._redacted: Callable[[str], str] = str
        self._failed_before: set[Call] = set()
        self._lock = threading.Lock()
        self._stopped = threading.Event()
        self._sent = self._streak = self._wanted = 0
        self._resume_at = 0.0

    @property
    def usage(self) -> Usage:
        with self._lock:
            return Usage(**self._counts)

    def identify(self, backends: Iterable[Backend]) -> None:
        """Before any call, which may change what a function holds."""
        self._identities |= {one: one.identity() for one in backends if self.cache}

    def cost(self, calls: Iterable[Call]) -> Cost:
        """Calls that were already answered in this session count as neither new nor cached."""
        found = {call: self._cached(call) for call in calls if call not in self.replies}
        ages = [hit[1] for hit in found.values() if hit]
        return Cost(
            new=len(found) - len(ages),
            cached=len(ages),
            input_tokens=_tokens(call for call, hit in found.items() if not hit),
            oldest_cached_days=int(max(ages, default=0)),
        )

    def make(self, calls: Sequence[Call]) -> list[Reply]:
        open_calls = [call for call in dict.fromkeys(calls) if call not in self.replies]
        self._wanted += len(open_calls)
        if new := [call for call in open_calls if not self._reuse(call)]:
            self._make_new(new)
        return [self.replies[call] for call in calls]

    def finish(self) -> None:
        """The run has all that it asked for."""
        if self.cache:
            self.cache.finish(map(self._key, self.replies))

    def check_cap(self, calls: int) -> None:
        """Without a cache, a run that the cap stops has paid for nothing."""
        cap, needed = self.limits.max_calls, self._sent + calls
        if cap is not None and needed > cap and self.cache is None:
            said = "{:,} calls are needed and {} is {:,}. Raise it, or give {} to make the calls"
            raise RunError(fill(said, needed, _CAP, cap, _CACHE), " a few at a time.")

    def _make_new(self, calls: list[Call]) -> None:
        self.check_cap(len(calls))
        backends = dict.fromkeys(call.backend for call in calls)
        for backend in backends:
            backend.connect()
        self._redacted = redactor(secret for one in backends for secret in one.credentials)
        self._stopped.clear()
        workers = Workers(calls, self._settle, self._stopped)
        with Progress(len(calls), lambda: self.usage, self.progress) as progress:
            try:
                if self.limits.concurrency == 1 and self.limits.timeout is None:
                    for call in calls:
                        self._settle(call, Watch())
                        progress.update()
                else:
                    workers.run(self.limits.concurrency, self._expire, progress.update)
            except BaseException as error:
                self._stopped.set()
                if self.cache and workers.busy:
                    progress.stopping()
                    workers.finish(self._grace(error))
                if isinstance(error, RunError):
                    cause = Text(*map(self._without_keys, error.text.parts))
                    said = joined(["The run stopped.", cause, self._kept()])
                    raise RunError(said) from error.__cause__
                error.add_note(self._kept())
                raise

    def _without_keys(self, part: Part) -> Part:
        return Quote(self._redacted(part.text)) if isinstance(part, Quote) else part

    def _grace(self, error: BaseException) -> float:
        # At the cap nothing is wrong, so the calls in flight get their full time.
        return (self.limits.timeout or LONGEST_WAIT) if isinstance(error, _Capped) else GRACE

    def _kept(self) -> str:
        good = sum(not reply.failure for reply in self.replies.copy().values())
        if self.cache is None:
            return fill("No reply was kept: with {}, a run goes on from where it stopped.", _CACHE)
        return (
            f"{good:,} of {self._wanted:,} replies are kept in {self.cache.path}; "
            "the same command goes on from there."
        )

    def _key(self, call: Call) -> str:
        if (key := self._keys.get(call)) is None:
            backend, question = call
            parts = [self._identities[backend], backend.request(question), question.repeat]
            key = self._keys[call] = hashlib.sha256(json.dumps(parts).encode()).hexdigest()
        return key

    def _is_fresh(self, call: Call) -> bool:
        """A rewriter is not asked again: it is the judge that is to be compared with itself."""
        return bool(self.cache and self.cache.fresh and not call.backend.task.writes)

    def _cached(self, call: Call) -> tuple[Reply, float] | None:
        """The newest good reply, and its age in days."""
        kept = self.cache.get(self._key(call), fresh=self._is_fresh(call)) if self.cache else []
        for raw, age in kept:
            with suppress(LookupError, TypeError, AttributeError, ValueError):  # a damaged row
                if not (reply := _read(call, raw)).failure:
                    return reply, age
            self._failed_before.add(call)
        return None

    def _reuse(self, call: Call) -> bool:
        if hit := self._cached(call):
            with self._lock:
                self.replies[call] = hit[0]
                self._counts["cached"] += 1
                if not self._is_fresh(call) or hit[1] > SAME_RUN:
                    self.reused.add(call)
        return bool(hit)

    def _settle(self, call: Call, watch: Watch) -> None:
        key = self._key(call) if self.cache else ""
        with self.cache.claim(key, self._stopped) if self.cache else nullcontext():
            if self._reuse(call):  # another run has made it meanwhile
                return
            if (outcome := self._attempts(call, watch)) is None:
                return
            raw, reply = outcome
            if self.cache:
                fresh = self._is_fresh(call) and not reply.failure
                self.cache.put(key, call.backend.name, raw, fresh=fresh)
        if not watch.expired:
            self._record(call, reply)

    def _expire(self, call: Call) -> None:
        self.left_running += not call.backend.remote and not call.backend.is_async
        detail = f"No reply in {self.limits.timeout:g} s."
        self._record(call, Reply(None, failure=Failure.TIMEOUT.value, text=detail))

    def _attempts(self, call: Call, watch: Watch) -> tuple[Raw, Reply] | None:
        """The last attempt's reply or failure; None if the run stopped first."""
        backend, timeout = call.backend, self.limits.timeout
        attempt = 0
        while self._may_send(retry=attempt > 0):
            attempt, wait, retry = attempt + 1, None, backend.remote
            # A client times out by itself, unless the server keeps sending a little.
            watch.start(timeout + 2 if timeout and backend.remote else timeout)
            try:
                raw = backend.call(call.question, timeout)
            except CallFailed as failed:
                if self.limits.strict and failed.__cause__:
                    raise failed.__cause__ from None
                raw, wait = (
                    {"failure": failed.failure.value, "text": str(failed)},
                    failed.retry_after,
                )
                retry &= failed.retry
            finally:
                watch.stop()
            raw = {
                name: self._redacted(item) if isinstance(item, str) else item
                for name, item in raw.items()
            }
            reply = _read(call, raw)
            with self._lock:
                self._counts["input_tokens"] += reply.input_tokens
                self._counts["output_tokens"] += reply.output_tokens
            if watch.expired or not retry or attempt >= ATTEMPTS.get(reply.failure, 1):
                if reply.failure == Failure.UNREACHABLE:
                    said = "No connection to {} Check the server and {}."
                    raise RunError(fill(said, reply.text, Option("base_url")))
                return raw, reply
            self._back_off(reply, wait, attempt)
        return None

    def _may_send(self, retry: bool) -> bool:
        while (pause := self._resume_at - time.monotonic()) > 0 and not self._stopped.wait(pause):
            pass
        with self._lock:
            if self._stopped.is_set():
                return False
            if self._sent == self.limits.max_calls:
                raise _Capped(fill("It has made the {:,} calls that {} allows.", self._sent, _CAP))
            self._sent += 1
            self._counts["retries"] += retry
            return True

    def _back_off(self, reply: Reply, wait: float | None, attempt: int) -> None:
        if wait is None:
            self._stopped.wait(FIRST_WAIT * 2 ** (attempt - 1) * random.uniform(0.75, 1.25))
        elif wait > LONGEST_WAIT:
            asked = f" The server asks for a wait of {wait / 60:,.0f} minutes."
            raise RunError(Quote(reply.text), asked)
        else:  # it is the account that is asked to wait, so every worker does
            with self._lock:
                self._resume_at = max(self._resume_at, time.monotonic() + wait)

    def _record(self, call: Call, reply: Reply) -> None:
        with self._lock:
            self.replies[call] = reply
            self._counts["new"] += 1
            if not reply.failure:
                self._streak = 0
                return
            self._counts["failed"] += 1
            said, advice = Quote(repr(reply.text[-300:])), call.backend.advice(reply.failure)
            if self.limits.strict:
                name = call.backend.name
                raise InputError(f"{name} gave no verdict ({reply.failure}): ", said, ". ", advice)
            if self._is_hopeless(call, reply.failure):
                calls = f"{self._streak} calls in a row" if self._streak > 1 else "The first call"
                raise RunError(
                    f"{calls} failed ({reply.failure}), ending with ",
                    said,
                    ". ",
                    advice or "Mend that.",
                    fill(" To go on regardless, add {}.", Option("max_failed", 1)),
                )

    def _is_hopeless(self, call: Call, failure: str) -> bool:
        """Whether the failures so far are about the run, and not about their own prompts.

        A rerun asks the prompts that failed last time in a row, which is no evidence.
        """
        failed, allowed = self._counts["failed"], self.limits.max_failed
        never_answered = failed == len(self.replies)
        could_be_the_run = failure in ATTEMPTS or failure == Failure.REJECTED
        self._streak += never_answered or (could_be_the_run and call not in self._failed_before)
        if failure == Failure.NO_LOGPROBS and never_answered and allowed < 1:
            return True
        is_lost = failed > allowed * self._wanted
        if len(self.replies) == self._wanted or allowed == 1:
            return False
        if failure == Failure.REJECTED:
            return self._streak >= (REJECTIONS if is_lost else HOPELESS)
        return self._streak >= HOPELESS and is_lost


class _Capped(RunError):
    pass


def _read(call: Call, raw: Raw) -> Reply:
    if "failure" in raw:
        return Reply(None, failure=raw["failure"], text=raw["text"])
    reply, half = call.backend.read(call.question, raw), LONGEST_TEXT // 2
    if len(reply.text) <= LONGEST_TEXT or call.backend.task.writes:
        return reply
    gap = f"\n[{len(reply.text) - LONGEST_TEXT:,} characters left out]\n"
    return replace(reply, text=reply.text[:half] + gap + reply.text[-half:])


def _tokens(calls: Iterable[Call]) -> int:
    """About four bytes make a token, in most scripts."""
    texts = (text for backend, question in calls for text in backend.request(question))
    return sum(len(text.encode("utf-8", "replace")) for text in texts) // 4
