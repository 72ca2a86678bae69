"""Making calls so that none is lost and none is paid for twice: cache, retries and limits."""

from __future__ import annotations

import random
import threading
import time
from collections import ChainMap, Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from judgebias.judge.backend import Call, CallFailed, Failure, NoteTask, Raw
from judgebias.judge.memory import SAME_RUN, Memory
from judgebias.judge.notes import Notes
from judgebias.judge.progress import Progress
from judgebias.judge.turns import as_one, read_reply, still_due, tokens_in
from judgebias.judge.workers import Deadline, Workers
from judgebias.model.credentials import redactor
from judgebias.model.errors import InputError, RunError
from judgebias.model.questions import Reply
from judgebias.model.text import Option, Part, Quote, Text, fill, joined
from judgebias.model.usage import Cost, Usage

ATTEMPTS: dict[str, int] = {
    Failure.RATE_LIMITED: 8,
    Failure.SERVER: 5,
    Failure.UNREACHABLE: 4,
    Failure.UNFINISHED: 3,
    Failure.TIMEOUT: 2,
}
_FUNCTION_RETRIED = (Failure.RATE_LIMITED, Failure.SERVER)
"""Where its client's error says so. Nothing else shows that a function is safe to call again."""
FIRST_WAIT = 0.5
LONGEST_WAIT = 600.0
GRACE = 10.0
"""How long a run that is stopping waits for the calls in flight, which are paid for."""
HOPELESS = 50
"""So many failures in a row end a run whose judge is down, or has never answered."""
REJECTIONS = 10
"""So many rejected requests in a row show that the cause is no one prompt."""

_CACHE, _CAP = Option("cache"), Option("max_calls")


@dataclass(frozen=True)
class Limits:
    concurrency: int = 1
    timeout: float | None = None
    max_calls: int | None = None
    max_failed: float = 1.0
    strict: bool = False
    """The first failed call ends the run, with the function's own exception if it raised one."""
    is_run: bool = True
    """False for one judgment of a deployed judge, whose errors say nothing of runs."""


class _Kept(NamedTuple):
    reply: Reply
    age: float
    """In days."""


class Caller:
    def __init__(
        self, limits: Limits, memory: Memory | None = None, progress: bool = False
    ) -> None:
        self.limits, self.memory, self.progress = limits, memory or Memory(), progress
        self.replies: dict[Call, Reply] = {}
        """Of the calls as they were sent: a judgment's holds its notes."""
        self.notes = Notes(self.memory, self.replies)
        self.lost: dict[Call, Reply] = {}
        """The judgments that were not sent, since a note failed."""
        self.reused: set[Call] = set()
        """Those whose replies were asked for by an earlier run."""
        self.left_running = 0
        """Functions that were given up at the timeout. A thread cannot be stopped."""
        self._counts: Counter[str] = Counter()
        self._redacted: Callable[[str], str] = str
        self._failed_before: set[Call] = set()
        self._lock = threading.Lock()
        self._stopped = threading.Event()
        self._sent = self._streak = self._wanted = self._further = self._notes_written = 0
        self._resume_at = 0.0

    @property
    def usage(self) -> Usage:
        with self._lock:
            return Usage(**self._counts)

    def cost(self, calls: Iterable[Call]) -> Cost:
        """Calls that were already answered in this session count as neither new nor cached.

        A judgment whose note is not written yet counts as new.
        """
        calls = list(calls)
        if not (notes := self.notes.all_before(calls)):
            return self._cost(calls)
        kept = {note: self._kept(note) for note in notes if note not in self.replies}
        known = ChainMap(self.replies, {note: one[0].reply for note, one in kept.items() if one})
        sent = {call: self.notes.informed(call, known) for call in calls}
        waiting = [call for call, ready in sent.items() if not ready and not self.notes.lost(call)]
        unknown = Cost(new=len(waiting), input_tokens=tokens_in(waiting))
        return self._cost([*notes, *filter(None, sent.values())]) + unknown

    def _cost(self, calls: Iterable[Call]) -> Cost:
        found = {call: self._kept(call) for call in calls if call not in self.replies}
        ages = [one.age for kept in found.values() for one in kept]
        due = (still_due(call, [one.reply for one in kept]) for call, kept in found.items())
        new = [call for call in due if call]
        return Cost(
            new=len(new),
            cached=len(ages),
            input_tokens=tokens_in(new),
            oldest_cached_days=int(max(ages, default=0)),
        )

    def make(self, calls: Sequence[Call]) -> list[Reply]:
        if not (notes := self.notes.all_before(calls)):
            return self._make(calls)
        if self.limits.max_calls is not None:
            self.check_cap(self.cost(calls).new)
        self._make(notes)
        self.lost |= {call: reply for call in calls if (reply := self.notes.lost(call))}
        self._make([*filter(None, map(self.notes.informed, calls))])
        return [*filter(None, map(self.notes.answer, calls))]

    def _make(self, calls: Sequence[Call]) -> list[Reply]:
        open_calls = [call for call in dict.fromkeys(calls) if call not in self.replies]
        self._wanted += len(open_calls)
        if new := [call for call in open_calls if not self._reuse(call)]:
            self._make_new(new)
        return [self.replies[call] for call in calls]

    def check_cap(self, calls: int) -> None:
        """Without a cache, a run that the cap stops has paid for nothing."""
        cap, needed = self.limits.max_calls, self._sent + calls
        if cap is not None and needed > cap and not self.memory.is_cache:
            template = "{:,} calls are needed and {} is {:,}. Raise it, or give {} to make the"
            raise RunError(fill(template, needed, _CAP, cap, _CACHE), " calls a few at a time.")

    def _make_new(self, calls: list[Call]) -> None:
        self.check_cap(len(calls))
        backends = dict.fromkeys(call.backend for call in calls)
        for backend in backends:
            backend.connect()
        self._redacted = redactor(secret for one in backends for secret in one.credentials)
        self._stopped.clear()
        workers = Workers(calls, self._settle, self._stopped)
        progress = Progress(len(calls), lambda: self.usage, self.progress)
        with progress, self.memory.calling():
            try:
                if self.limits.concurrency == 1 and self.limits.timeout is None:
                    for call in calls:
                        self._settle(call, Deadline())
                        progress.update()
                else:
                    workers.run(self.limits.concurrency, self._expire, progress.update)
            except BaseException as error:
                self._stopped.set()
                self.memory.save()
                if self.memory.path and workers.busy:
                    progress.stopping()
                    workers.finish(self._grace(error))
                if isinstance(error, RunError):
                    cause = Text(*map(self._without_keys, error.text.parts))
                    message = joined(["The run stopped.", cause, self._what_is_kept()])
                    raise RunError(message if self.limits.is_run else cause) from error.__cause__
                if self.limits.is_run:
                    error.add_note(self._what_is_kept())
                raise

    def _without_keys(self, part: Part) -> Part:
        return Quote(self._redacted(part.text)) if isinstance(part, Quote) else part

    def _grace(self, error: BaseException) -> float:
        # At the cap nothing is wrong, so the calls in flight get their full time.
        return (self.limits.timeout or LONGEST_WAIT) if isinstance(error, _Capped) else GRACE

    def _what_is_kept(self) -> str:
        good = sum(not reply.failure for reply in self.replies.copy().values())
        if self.memory.path is None:
            return fill("No reply was kept: with {}, a run goes on from where it stopped.", _CACHE)
        is_fresh = any(map(self.memory.is_fresh, self.replies.copy()))
        for_how_long = f"for {SAME_RUN * 24:g} hours " if is_fresh else ""
        return (
            f"{good:,} of {self._wanted:,} replies are kept in {self.memory.path}; "
            f"{for_how_long}the same command goes on from there."
        )

    def _recalled(self, call: Call) -> Iterator[_Kept]:
        for raw, age in self.memory.recall(call):
            with suppress(LookupError, TypeError, AttributeError, ValueError):  # a damaged row
                yield _Kept(read_reply(call, raw), age)

    def _kept(self, call: Call) -> list[_Kept]:
        """The newest reply that is good or can still be made clear, and any answer to that."""
        for first in self._recalled(call):
            if not first.reply.failure:
                return [first]
            if further := still_due(call, [first.reply]):
                answers = list(self._recalled(further))
                good = [one for one in answers if not one.reply.failure]
                if good or all(one.reply.failure in ATTEMPTS for one in answers):
                    return [first, *good[:1]]
            self._failed_before.add(call)
        return []

    def _reuse(self, call: Call) -> bool:
        turns = [one.reply for one in self._kept(call)]
        if still_due(call, turns):
            return False
        self._record(call, turns, cached=len(turns))
        return True

    def _settle(self, call: Call, deadline: Deadline) -> None:
        with self.memory.claim(call, self._stopped):
            turns = [one.reply for one in self._kept(call)]  # another run may have made it by now
            cached = len(turns)
            while (asked := still_due(call, turns)) and (not turns or self._may_go_further()):
                if (outcome := self._attempts(asked, deadline)) is None:
                    return
                self.memory.keep(asked, outcome[0])
                if deadline.expired:
                    return
                turns.append(outcome[1])
        self._record(call, turns, cached)

    def _may_go_further(self) -> bool:
        """Without a cache the cap would lose the run, so each question's first call comes first."""
        if self.limits.max_calls is None or self.memory.is_cache:
            return True
        with self._lock:
            self._further += 1
            return self._wanted + self._further <= self.limits.max_calls

    def _expire(self, call: Call) -> None:
        if not call.backend.remote and not call.backend.is_async:
            self.left_running += 1
        detail = f"No reply in {self.limits.timeout:g} s."
        self._record(call, [Reply(None, failure=Failure.TIMEOUT.value, text=detail)], cached=0)

    def _attempts(self, call: Call, deadline: Deadline) -> tuple[Raw, Reply] | None:
        """The last attempt's reply or failure; None if the run stopped first."""
        backend, timeout = call.backend, self.limits.timeout
        attempt = 0
        while self._may_send(retry=attempt > 0):
            attempt += 1
            wait, retry = None, True
            # A client times out by itself, unless the server keeps sending a little.
            deadline.start(timeout + 2 if timeout and backend.remote else timeout)
            try:
                raw = backend.call(call.question, timeout)
            except CallFailed as failed:
                if self.limits.strict and failed.__cause__:
                    raise failed.__cause__ from None
                raw = {"failure": failed.failure.value, "text": str(failed)}
                wait = failed.retry_after
                retry = failed.retry and (backend.remote or failed.failure in _FUNCTION_RETRIED)
            finally:
                deadline.stop()
            raw = self._without_credentials(raw)
            reply = read_reply(call, raw)
            with self._lock:
                self._counts["input_tokens"] += reply.input_tokens
                self._counts["output_tokens"] += reply.output_tokens
            if deadline.expired or not retry or attempt >= ATTEMPTS.get(reply.failure, 1):
                if reply.failure == Failure.UNREACHABLE:
                    template = "No connection to {} Check the server and {}."
                    raise RunError(fill(template, reply.text, Option("base_url")))
                return raw, reply
            self._back_off(reply, wait, attempt)
        return None

    def _without_credentials(self, raw: Raw) -> Raw:
        kept = {
            k: self._redacted(item) if isinstance(item, str) else item for k, item in raw.items()
        }
        if kept != raw:  # they would spell it out
            kept.pop("tokens", None)
        return kept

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

    def _record(self, call: Call, turns: Sequence[Reply], cached: int) -> None:
        """`cached` of the turns were not asked now."""
        reply = as_one(*turns)
        with self._lock:
            self.replies[call] = reply
            self._counts["new"] += len(turns) - cached
            self._counts["cached"] += cached
            self._counts["further_turns"] += reply.further_turn
            if cached and not self.memory.is_fresh(call):
                self.reused.add(call)
            if not reply.failure:
                self._notes_written += isinstance(call.backend.task, NoteTask)
                if cached < len(turns):
                    self._streak = 0
                return
            self._counts["failed"] += 1
            ending = Quote(repr(reply.text[-300:]))
            advice = call.backend.advice(reply.failure)
            if self.limits.strict:
                problem = f"{call.backend.name} gave no verdict ({reply.failure}): "
                raise InputError(problem, ending, ". ", advice)
            if self._is_hopeless(call, reply.failure):
                calls = f"{self._streak} calls in a row" if self._streak > 1 else "The first call"
                if isinstance(call.backend.task, NoteTask):
                    calls += " for a note before the verdict"
                raise RunError(
                    f"{calls} failed ({reply.failure}), ending with ",
                    ending,
                    ". ",
                    advice or "Mend that.",
                    fill(" To go on regardless, add {}.", Option("max_failed", 1)),
                )

    def _is_hopeless(self, call: Call, failure: str) -> bool:
        """Whether the failures so far are about the run, and not about their own prompts.

        A rerun asks the prompts that failed last time in a row, which is no evidence.
        """
        failed, allowed = self._counts["failed"], self.limits.max_failed
        never_answered = failed == len(self.replies) - self._notes_written
        could_be_the_run = failure in ATTEMPTS or failure == Failure.REJECTED
        if never_answered or (could_be_the_run and call not in self._failed_before):
            self._streak += 1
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
