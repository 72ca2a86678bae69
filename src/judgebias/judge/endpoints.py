"""Models behind OpenAI's or Anthropic's API, called through the official clients."""

from __future__ import annotations

import json
import os
import re
from abc import abstractmethod
from collections.abc import Mapping
from importlib import import_module
from typing import Any, ClassVar
from urllib.parse import urlsplit

from judgebias.judge import replies
from judgebias.judge.backend import Backend, CallFailed, Failure, Raw, Task
from judgebias.judge.fields import logged
from judgebias.judge.http_errors import error_fields, meaning
from judgebias.judge.prompts import Prompt
from judgebias.model import credentials
from judgebias.model.errors import InputError
from judgebias.model.questions import Message, Question, Reply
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
_RESERVED = {
    "model": fill("name it in {}", Option("judge")),
    "messages": fill("use {}", Option("template")),
    "stream": "replies are read whole",
    "n": fill("use {}", Option("repeats")),
    "api_key": "keys come from the environment",
}


class Endpoint(Backend):
    remote = True
    concurrency = 8
    vendor: ClassVar[str]
    client_class: ClassVar[str]
    key_names: ClassVar[tuple[str, ...]]

    def __init__(
        self,
        model: str,
        task: Task,
        prompt: Prompt,
        *,
        base_url: str | None = None,
        params: Mapping[str, Any] | None = None,
        logprobs: bool = False,
    ) -> None:
        self.name, self.task, self.prompt, self.logprobs = model, task, prompt, logprobs
        self.base_url = base_url or os.environ.get(f"{self.vendor.upper()}_BASE_URL") or None
        if self.base_url and not _is_address(self.base_url):
            raise InputError(
                Option("base_url"), " must be a web address, such as http://localhost:8000/v1."
            )
        self.given = dict(params or {})
        if name := min(_RESERVED.keys() & self.given, default=""):
            raise InputError(fill("{} cannot set {}: {}.", Option("param"), name, _RESERVED[name]))
        self.params = {**self.required(), **self.given}
        self.fields, self.credentials = prompt.fields, credentials.among(params, self.base_url)
        self.notices = prompt.notices
        self._client: Any = None

    @abstractmethod
    def required(self) -> dict[str, Any]:
        """Parameters without which the API cannot do what was asked."""

    @abstractmethod
    def route(self, client: Any) -> Any: ...

    @abstractmethod
    def arguments(self, messages: list[Message]) -> dict[str, Any]:
        """For the client, besides the model."""

    @abstractmethod
    def extract(self, body: Any) -> Raw:
        """What is worth keeping of a response: text, stop, token counts, logprobs."""

    def identity(self) -> str:
        server = (self.base_url or "").rstrip("/")
        return json.dumps([self.vendor, server, self.name, self.params], sort_keys=True)

    def preview(self, question: Question) -> list[Message]:
        return self.prompt.messages(question)

    def request(self, question: Question) -> list[str]:
        return [message.text for message in self.prompt.messages(question)]

    def connect(self) -> None:
        if self._client is not None:
            return
        has_key = any(os.environ.get(name) for name in self.key_names)
        if not has_key and not self.base_url:
            raise InputError(
                f"{self.vendor}:{self.name} needs a key. Set {self.key_names[0]} in the ",
                fill("environment, or give {} for a server of your own.", Option("base_url")),
            )
        try:
            self._sdk = import_module(self.vendor)
        except ImportError:
            raise InputError(
                f"{self.vendor}:{self.name} needs its maker's client: pip install {self.vendor}"
            ) from None
        # The clients want a key even for a server that takes none. Retries are ours alone, as
        # theirs would repeat a call that has no credit, and would not count against the cap.
        client = getattr(self._sdk, self.client_class)(
            base_url=self.base_url, max_retries=0, **({} if has_key else {"api_key": "none"})
        )
        self._create, self._client = self.route(client).with_raw_response.create, client

    def close(self) -> None:
        if self._client is not None:
            self._client.close()
            self._client = None

    def call(self, question: Question, timeout: float | None) -> Raw:
        messages = self.prompt.messages(question)
        sent = "\n".join(message.text for message in messages)
        try:
            response = self._create(
                model=self.name, timeout=timeout, **self.arguments(messages)
            ).http_response
        except self._sdk.APIStatusError as error:
            headers = error.response.headers
            raise meaning(error.status_code, error.body, headers, self.params, sent) from None
        except self._sdk.APITimeoutError:
            raise CallFailed(Failure.TIMEOUT, f"No reply in {timeout:g} s.") from None
        except self._sdk.APIConnectionError as error:
            cause = error.__cause__
            # Other connection errors may be one prompt's doing; this one cannot be.
            kind = Failure.UNREACHABLE if type(cause).__name__ == "ConnectError" else Failure.SERVER
            host = urlsplit(str(self._client.base_url)).netloc.rpartition("@")[2]
            raise CallFailed(kind, f"{host}: {cause or error}.") from None
        body: Any = None
        try:
            raw = self.extract(body := json.loads(response.text))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            # Gateways report the model's error inside a response with status 200.
            status = error_fields(body).get("code")
            if isinstance(status, int) and status >= 400:
                raise meaning(status, body, {}, self.params, sent) from None
            raise CallFailed(Failure.NOT_A_REPLY, response.text[:2000]) from None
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
        if raw["input"] > 1000 and raw["input"] < 0.9 * len(
            " ".join(self.request(question)).split()
        ):
            raise CallFailed(Failure.PROMPT_CUT)
        if self.task.writes:
            if ending == "cut off" or not replies.visible(text):
                raise CallFailed(Failure.CUT_OFF if ending == "cut off" else Failure.UNREADABLE)
            return [1.0]
        quotable = replies.holds_token(f"{question.first}\n{question.second}", self.task)
        values = replies.values(text, self.task, ending=ending, quotable=quotable)
        if self.logprobs and "tokens" not in raw:
            raise CallFailed(Failure.NO_LOGPROBS)
        return (
            [replies.expectation(raw["tokens"], values[0], self.task)] if self.logprobs else values
        )

    def advice(self, failure: str) -> str:
        if failure != Failure.UNREADABLE:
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


class OpenAI(Endpoint):
    vendor, client_class, key_names = "openai", "OpenAI", ("OPENAI_API_KEY",)

    def required(self) -> dict[str, Any]:
        scale, logprobs = self.task.scale, Option("logprobs", True)
        if self.logprobs and scale and not 0 <= scale.low < scale.high <= 9:
            raise InputError(
                fill("{} needs a scale of single digits, such as 1-5, or pass/fail.", logprobs)
            )
        if self.logprobs and len(self.task.keys) > 1:
            raise InputError(
                fill("{} reads one value: give one {}.", logprobs, Option("reply_key"))
            )
        return {"logprobs": True, "top_logprobs": 10} if self.logprobs else {}

    def route(self, client: Any) -> Any:
        return client.chat.completions

    def arguments(self, messages: list[Message]) -> dict[str, Any]:
        return {"messages": logged(tuple(messages)), "extra_body": self.params}

    def extract(self, body: Any) -> Raw:
        choice, usage = body["choices"][0], _mapping(body.get("usage"))
        message, logprobs = choice["message"], _mapping(choice.get("logprobs"))
        refused = message.get("refusal") or logprobs.get("refusal")
        raw = {
            "text": _text(message.get("content") or message.get("refusal") or ""),
            "stop": "refusal" if refused else str(choice.get("finish_reason")),
            "input": _count(usage.get("prompt_tokens")),
            "output": _count(usage.get("completion_tokens")),
        }
        if raw["stop"] in ("tool_calls", "stop") and "tools" in self.params:
            for call in message.get("tool_calls") or ():  # the verdict as a tool's arguments
                raw |= {"text": str(call["function"]["arguments"]), "stop": "stop"}
        if thoughts := message.get("reasoning") or message.get("reasoning_content"):
            raw["thoughts"] = thoughts
        if tokens := logprobs.get("content"):
            raw["tokens"] = [(token["token"], self._alternatives(token)) for token in tokens]
        return raw

    def _alternatives(self, token: Mapping[str, Any]) -> dict[str, float]:
        """Only where the token could be a verdict: all of them would be most of the cache."""
        if replies.token_value(token["token"], self.task) is None:
            return {}
        options = [token, *(token.get("top_logprobs") or [])]
        return {o["token"]: float(o["logprob"]) for o in options if o["logprob"] is not None}


class Anthropic(Endpoint):
    vendor, client_class = "anthropic", "Anthropic"
    key_names = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")

    def required(self) -> dict[str, Any]:
        if self.logprobs:
            raise InputError(
                fill("Anthropic's API has no logprobs. Use {} instead.", Option("repeats"))
            )
        return {"max_tokens": 4096}

    def route(self, client: Any) -> Any:
        return client.messages

    def arguments(self, messages: list[Message]) -> dict[str, Any]:
        *system, asked = messages
        # Thinking counts against the cap. Older models, and other servers, may refuse a high one.
        # The identity keeps the low one, since a reply that ended is the same under any cap.
        room = 16_000 if re.search(r"claude-(?![23])", self.name) else 4096
        budget = _count(_mapping(self.given.get("thinking")).get("budget_tokens"))
        return {
            "messages": logged((asked,)),
            "max_tokens": self.given.get("max_tokens", max(room, budget + 4096)),
            "extra_body": self.given,
            **({"system": system[0].text} if system else {}),
        }

    def extract(self, body: Any) -> Raw:
        usage = _mapping(body.get("usage"))
        parts = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
        raw = {
            "text": _text(body["content"]),
            "stop": str(body.get("stop_reason")),
            "input": sum(_count(usage.get(part)) for part in parts),
            "output": _count(usage.get("output_tokens")),
        }
        for block in (
            body["content"] if raw["stop"] == "tool_use" and "tools" in self.params else ()
        ):
            if block.get("type") == "tool_use":
                raw |= {"text": json.dumps(block["input"], ensure_ascii=False), "stop": "end_turn"}
        return raw


VENDORS: dict[str, type[Endpoint]] = {"openai": OpenAI, "anthropic": Anthropic}


def _text(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "".join(block["text"] for block in content if block.get("type") == "text")


def _mapping(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, Mapping) else {}


def _count(tokens: Any) -> int:
    """A count that makes no sense is no reason to lose the reply."""
    try:
        return int(tokens) if 0 <= float(tokens) < 1e12 else 0
    except (TypeError, ValueError, OverflowError):
        return 0


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
