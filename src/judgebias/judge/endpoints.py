"""A model behind an API, called through its vendor's official client."""

from __future__ import annotations

import json
import re
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import Any, ClassVar

from judgebias.judge import replies
from judgebias.judge.backend import UNCLEAR, Backend, CallFailed, Failure, NoteTask, Raw, Task
from judgebias.judge.http_errors import meaning, status_within
from judgebias.judge.prompts import Prompt, Wording
from judgebias.judge.servers import Servers, Vendor, extra
from judgebias.model import credentials
from judgebias.model.errors import InputError
from judgebias.model.questions import Message, Offered, Question, Reply
from judgebias.model.text import Option, fill, joined

_ENDINGS: dict[str, replies.Ending] = {
    **dict.fromkeys(["stop", "end_turn", "stop_sequence", "eos", "eos_token", "end"], "normal"),
    **dict.fromkeys(["length", "max_tokens"], "cut off"),
    "none": "unknown",  # some servers never say
}
_FAILED_ENDINGS = {
    "content_filter": Failure.FILTERED,
    "refusal": Failure.REFUSED,
    "model_length": Failure.TOO_LONG,
    "model_context_window_exceeded": Failure.TOO_LONG,
}
_CLIENTS_OWN = ("extra_headers", "extra_query", "extra_body")
_FOR_VERDICTS = re.compile(
    r"(?:top_)?logprobs|n_probs|include|logit_bias|allowed_token_ids|stop(?:_\w+)?|prediction"
    r"|(?:response_|output_)?format|grammar|json_schema|regex|ebnf|guided_\w+|structured_outputs"
    r"|tools|tool_choice|parallel_tool_calls|functions|function_call|system|instructions"
)
"""Parameters that shape a verdict, and would spoil a note."""
_TOKEN_CAP = re.compile(r"max_(?:\w+_)?tokens|n(?:um)?_predict")
_ROOM_FOR_A_NOTE = 1024  # Tokens. A cap that suits a bare verdict would cut every note off.


class Endpoint(Backend):
    remote = True
    concurrency = 8
    prefix: ClassVar[str]
    """What stands before the model in a judge's name."""
    vendor: ClassVar[Vendor]
    reserved: ClassVar[Mapping[str, str]] = {
        "model": fill("name it in {}", Option("judge")),
        "messages": fill("use {}", Option("template")),
        "stream": "replies are read whole",
        "n": fill("use {}", Option("repeats")),
        "api_key": fill("name its variable in the environment with {}", Option("api_key_env")),
    }

    def __init__(
        self,
        model: str,
        task: Task,
        prompt: Prompt,
        servers: Servers,
        *,
        params: Mapping[str, Any] | None = None,
        logprobs: bool = False,
    ) -> None:
        self.name, self.task, self.prompt, self.logprobs = model, task, prompt, logprobs
        # Looked up late, since the user's code may fill the environment after it names a judge.
        self._server_now = partial(servers.of, self.vendor, params or {})
        self.server, self.given = self._server_now(), _body(params or {})
        if name := min(self.reserved.keys() & self.given, default=""):
            template = "{} cannot set {}: {}."
            raise InputError(fill(template, Option("param"), name, self.reserved[name]))
        self.params = {**self.required(), **self.given}
        self.fields = prompt.fields
        self.credentials = [*credentials.among(params), *self.server.credentials]
        self.notices = prompt.notices
        self._client: Any = None
        if prompt.takes_notes:
            writing = NoteTask(writes=True)
            plain = Prompt(writing, Wording(), Offered())
            self.note_writer = type(self)(
                model, writing, plain, servers, params=_for_notes(self.given)
            )
            self.note_writer.credentials = self.credentials

    @abstractmethod
    def required(self) -> dict[str, Any]:
        """Parameters without which the API cannot do what was asked."""

    @abstractmethod
    def route(self, client: Any) -> Any: ...

    @abstractmethod
    def arguments(self, messages: list[Message]) -> dict[str, Any]:
        """For the client, besides the model. The messages may be several turns."""

    @abstractmethod
    def extract(self, body: Any) -> Raw:
        """What is worth keeping of a response: text, stop, token counts, logprobs."""

    @staticmethod
    def tokens(counts: object, *names: str) -> int:
        return sum(_count(counts.get(name)) for name in names) if isinstance(counts, Mapping) else 0

    def identity(self) -> str:
        server = self._server_now()
        parts, routing = [self.prefix, server.address, self.name, self.params], server.routing()
        return json.dumps([*parts, routing] if routing else parts, sort_keys=True)

    def preview(self, question: Question) -> list[Message]:
        return self.prompt.messages(question)

    def request(self, question: Question) -> list[str]:
        return [message.text for message in self.prompt.messages(question)]

    def notes(self, question: Question) -> dict[str, Question]:
        requests = self.prompt.note_requests(question)
        return {tag: Question(text, None, repeat=question.repeat) for tag, text in requests.items()}

    def connect(self) -> None:
        if self._client is not None:
            return
        judge, package = f"{self.prefix}:{self.name}", self.vendor.name
        self.server = self._server_now()
        self.credentials = [*self.credentials, *self.server.credentials]
        self.server.check_key(judge)
        try:
            self._sdk = import_module(package)
        except ImportError:
            raise InputError(f"{judge} needs its maker's client: pip install {package}") from None
        if self.note_writer:
            self.note_writer.connect()
        client = self.server.client(self._sdk)
        self._create, self._client = self.route(client).with_raw_response.create, client

    def close(self) -> None:
        if self.note_writer:
            self.note_writer.close()
        if self._client is not None:
            self._client.close()
            self._client = None

    def call(self, question: Question, timeout: float | None) -> Raw:
        messages = self.prompt.messages(question)
        sent = "\n".join(message.text for message in messages)
        explained = partial(meaning, params=self.params, sent=sent, key=self.server.key_advice())
        try:
            response = self._create(
                model=self.name, timeout=timeout, **self.arguments(messages)
            ).http_response
        except self._sdk.APIStatusError as error:
            raise explained(error.status_code, error.body, error.response.headers) from None
        except self._sdk.APITimeoutError:
            raise CallFailed(Failure.TIMEOUT, f"No reply in {timeout:g} s.") from None
        except self._sdk.APIConnectionError as error:
            cause = error.__cause__
            # Other connection errors may be one prompt's doing; this one cannot be.
            kind = Failure.UNREACHABLE if type(cause).__name__ == "ConnectError" else Failure.SERVER
            raise CallFailed(kind, f"{self.server.host}: {cause or error}.") from None
        body: Any = None
        try:
            body = json.loads(response.text)
            raw = self.extract(body)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            if status := status_within(body):
                raise explained(status, body, {}) from None
            raise CallFailed(
                Failure.NOT_A_REPLY, credentials.cut_at_a_word(response.text)
            ) from None
        served = {"model": body.get("model"), "fingerprint": body.get("system_fingerprint")}
        return raw | {key: name[:200] for key, name in served.items() if isinstance(name, str)}

    def read(self, question: Question, raw: Raw) -> Reply:
        values, text, failure = [], raw["text"], ""
        try:
            values = self._values(question, raw)
            text = replies.visible(text) if self.task.writes else text
        except CallFailed as failed:
            failure, text = failed.failure.value, f"{text}{failed}"
        return Reply(
            values[0] if values else None,
            self.logprobs,
            failure,
            text,
            _count(raw["input"]),
            _count(raw["output"]),
            raw.get("model", ""),
            raw.get("fingerprint", ""),
            dict(zip(self.task.metrics, values, strict=False)),
        )

    def _values(self, question: Question, raw: Raw) -> list[float]:
        stop, text = raw["stop"].lower().partition(":")[0], raw["text"]
        if stop in _FAILED_ENDINGS:
            raise CallFailed(_FAILED_ENDINGS[stop])
        if stop not in _ENDINGS:
            raise CallFailed(Failure.UNFINISHED, f" [The server ended it with {raw['stop']!r}.]")
        ending = _ENDINGS[stop]
        # Ollama drops what its context cannot hold, in silence. No word takes less than a token.
        if raw["input"] > 1000:
            words_sent = len(" ".join(self.request(question)).split())
            if raw["input"] < 0.9 * words_sent:
                raise CallFailed(Failure.PROMPT_CUT)
        if self.task.writes:
            if ending == "cut off" or not replies.visible(text):
                raise CallFailed(Failure.CUT_OFF if ending == "cut off" else Failure.UNREADABLE)
            return [1.0]
        if self.logprobs and "tokens" in raw:
            return [replies.expectation(text, raw["tokens"], self.task, ending, question.judged)]
        values = replies.values(text, self.task, ending=ending, shown=question.judged)
        if self.logprobs:
            raise CallFailed(Failure.NO_LOGPROBS)
        return values

    def further_turn(self, question: Question, reply: Reply) -> Question | None:
        if reply.failure not in UNCLEAR or self.task.writes or not reply.text.strip():
            return None
        return replace(question, unclear_reply=reply.text)

    def advice(self, failure: str) -> str:
        if failure != Failure.UNREADABLE or self.task.writes:
            return super().advice(failure)
        if self.task.keys:
            return f"The reply must be JSON with a valid value at {joined(self.task.keys, ', ')}."
        scale = self.task.scale
        end = "[[PASS]] or [[FAIL]]" if scale and scale.pass_fail else "its score in [[ ]]"
        return fill(
            "A model must end with {}. For a JSON reply, name the key with {}.",
            end if scale else "[[A]], [[B]] or [[C]]",
            Option("reply_key"),
        )


def _body(params: Mapping[str, Any]) -> dict[str, Any]:
    """The parameters that go in the request's body."""
    inner = extra(params, "extra_body")
    outer = {name: value for name, value in params.items() if name not in _CLIENTS_OWN}
    # Gemini's server has a field that is itself called extra_body.
    return outer | ({"extra_body": inner} if "google" in inner else dict(inner))


def _for_notes(params: Mapping[str, Any]) -> dict[str, Any]:
    kept = {name: value for name, value in params.items() if not _FOR_VERDICTS.fullmatch(name)}
    for name, value in kept.items():
        if _TOKEN_CAP.fullmatch(name) and 0 < _count(value) < _ROOM_FOR_A_NOTE:
            kept[name] = _ROOM_FOR_A_NOTE
        elif name in ("text", "output_config") and isinstance(value, Mapping):
            kept[name] = _for_notes(value)  # each may hold a format
    return {name: value for name, value in kept.items() if value != {}}


def _count(tokens: Any) -> int:
    """A count that makes no sense is no reason to lose the reply."""
    try:
        return int(tokens) if 0 <= float(tokens) < 1e12 else 0
    except (TypeError, ValueError, OverflowError):
        return 0
