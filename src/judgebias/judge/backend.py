"""The two things that can be asked: a backend, which makes calls, and a judge built of backends."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from judgebias.judge.fields import Field
from judgebias.model.notices import Notice
from judgebias.model.questions import Message, Question, Reply, ScoreRange
from judgebias.model.text import Blank, Option, fill

Raw = dict[str, Any]
"""A reply as it came, in JSON's types. The cache holds this, and it is read anew on each use."""


@dataclass(frozen=True)
class Task:
    """What a backend is asked for. By default, a verdict on a pair."""

    ties: bool = True
    scale: ScoreRange | None = None
    keys: tuple[str, ...] = ()
    """Where the values are in a JSON reply. Several are several metrics."""
    writes: bool = False
    """Text in and text out: the question's `first` is the whole prompt."""

    @property
    def metrics(self) -> tuple[str, ...]:
        return self.keys if len(self.keys) > 1 else ()

    @property
    def is_judging(self) -> bool:
        return not self.writes


class NoteTask(Task):
    """Writing that is part of a judgment."""

    @property
    def is_judging(self) -> bool:
        return True


class Failure(StrEnum):
    UNREADABLE = "unreadable reply"
    SEVERAL_VERDICTS = "several verdicts"
    SEVERAL_SCORES = "several scores"
    NO_KEY = "no known key"
    FORBIDDEN_TIE = "forbidden tie"
    OFF_SCALE = "score off the scale"
    CUT_OFF = "reply cut off"
    UNFINISHED = "reply not finished"
    EMPTY_NOTE = "empty note"
    NO_LOGPROBS = "no logprobs"
    REFUSED = "refusal"
    FILTERED = "content filter"
    TOO_LONG = "prompt too long"
    PROMPT_CUT = "prompt cut by the server"
    NOT_A_REPLY = "not an API reply"
    REJECTED = "request rejected"
    RATE_LIMITED = "rate limit"
    SERVER = "server error"
    UNREACHABLE = "no connection"
    TIMEOUT = "timeout"
    RAISED = "judge raised an exception"


UNCLEAR = (Failure.UNREADABLE, Failure.SEVERAL_VERDICTS, Failure.SEVERAL_SCORES)
"""The reply is complete, and does not settle its verdict."""

_ONE_OVERALL = fill(
    "Ask for one overall, or for JSON, and name each criterion with {}.",
    Option("reply_key", Blank("PATH,...")),
)
_ADVICE: dict[str, str] = {
    Failure.CUT_OFF: fill(
        "Raise the token cap: {} (`max_completion_tokens` for OpenAI's reasoning models).",
        Option("param", {"max_tokens": 16000}),
    ),
    Failure.SEVERAL_VERDICTS: _ONE_OVERALL,
    Failure.SEVERAL_SCORES: _ONE_OVERALL,
    Failure.NO_KEY: fill(
        "Name the key that holds the verdict with {}.", Option("reply_key", Blank("PATH"))
    ),
    Failure.NO_LOGPROBS: fill("Run without {}.", Option("logprobs", True)),
    Failure.TOO_LONG: "These are the longest prompts, so what is left is not a fair sample: use a "
    "judge with a larger context.",
    Failure.PROMPT_CUT: "The server read fewer tokens than the prompt has words: raise its "
    "context length.",
    Failure.NOT_A_REPLY: fill("Check {}.", Option("base_url")),
    Failure.RATE_LIMITED: fill("Lower {}.", Option("concurrency")),
    Failure.TIMEOUT: fill("Raise {}, or lower {}.", Option("timeout"), Option("concurrency")),
}


class CallFailed(Exception):
    """One call gave no verdict. The run goes on."""

    def __init__(
        self,
        failure: Failure,
        detail: str = "",
        retry_after: float | None = None,
        *,
        retry: bool = True,
    ):
        super().__init__(detail)
        self.failure = failure
        self.retry_after = retry_after
        self.retry = retry
        """False if the server says that another attempt would fail too."""


class Call(NamedTuple):
    backend: Backend
    question: Question


class Judge(ABC):
    """Says which calls a question needs, and makes one answer of their replies."""

    name: str

    @property
    @abstractmethod
    def backends(self) -> list[Backend]: ...

    @abstractmethod
    def calls(self, question: Question) -> list[Call]: ...

    @abstractmethod
    def answer(self, question: Question, replies: Iterator[Reply]) -> Reply:
        """Takes from `replies` exactly one for each of `calls(question)`."""


class Backend(Judge):
    task: Task
    fields: Sequence[Field]
    """What it is shown of a row."""
    remote = False
    """A model behind an API: it takes a prompt, and a failed call may be worth a retry."""
    is_async = False
    concurrency = 1
    """The default number of calls at a time."""
    notices: tuple[Notice, ...] = ()
    credentials: Sequence[str] = ()
    reads_files = False
    """Whether its code may do so during a call."""
    note_writer: Backend | None = None
    """Answers `notes`."""

    @property
    def backends(self) -> list[Backend]:
        return [self]

    def calls(self, question: Question) -> list[Call]:
        return [Call(self, question)]

    def answer(self, question: Question, replies: Iterator[Reply]) -> Reply:
        return next(replies)

    @abstractmethod
    def identity(self) -> str:
        """Everything but the request that changes the answer."""

    @abstractmethod
    def request(self, question: Question) -> list[str]:
        """The texts that are sent."""

    @abstractmethod
    def preview(self, question: Question) -> list[Message]:
        """The request, for a person to read."""

    @abstractmethod
    def call(self, question: Question, timeout: float | None) -> Raw:
        """One attempt. Raises CallFailed, or RunError for what no other call would get past."""

    @abstractmethod
    def read(self, question: Question, raw: Raw) -> Reply: ...

    def notes(self, question: Question) -> dict[str, Question]:
        """What must be written before this is asked, by the tags of `Question.notes`."""
        return {}

    def further_turn(self, question: Question, reply: Reply) -> Question | None:
        """What to ask about an unclear reply, if this judge can be asked."""
        return None

    def advice(self, failure: str) -> str:
        """What to do about calls that fail in this way; empty if the failure says it all."""
        return _ADVICE.get(failure, "")

    def connect(self) -> None:
        """Get ready to call; not needed for a dry run, or where all replies are cached."""

    def close(self) -> None:
        """Let go of what `connect` took."""
