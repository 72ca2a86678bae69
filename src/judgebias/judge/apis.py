"""The shapes of requests and replies: OpenAI's two APIs, and Anthropic's."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from judgebias.judge import replies
from judgebias.judge.backend import Failure, Raw
from judgebias.judge.endpoints import Endpoint
from judgebias.judge.fields import logged
from judgebias.judge.servers import ANTHROPIC, OPENAI
from judgebias.model.errors import InputError
from judgebias.model.questions import Message
from judgebias.model.text import Option, fill


class _OpenAI(Endpoint):
    vendor = OPENAI
    for_logprobs: ClassVar[Mapping[str, Any]]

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
        return {**self.for_logprobs, "top_logprobs": 10} if self.logprobs else {}

    def _kept(self, thoughts: object, tokens: Iterable[Mapping[str, Any]]) -> Raw:
        weighed = [(token["token"], self._alternatives(token)) for token in tokens]
        return {name: kept for name, kept in [("thoughts", thoughts), ("tokens", weighed)] if kept}

    def _alternatives(self, token: Mapping[str, Any]) -> dict[str, float]:
        """Only where the token could be a verdict: all of them would be most of the cache."""
        if replies.token_value(token["token"], self.task) is None:
            return {}
        options = [token, *(token.get("top_logprobs") or [])]
        return {o["token"]: float(o["logprob"]) for o in options if o["logprob"] is not None}


class ChatCompletions(_OpenAI):
    prefix = "openai"
    for_logprobs: ClassVar = {"logprobs": True}

    def route(self, client: Any) -> Any:
        return client.chat.completions

    def arguments(self, messages: list[Message]) -> dict[str, Any]:
        return {"messages": logged(tuple(messages)), "extra_body": self.params}

    def extract(self, body: Any) -> Raw:
        choice = body["choices"][0]
        message, logprobs = choice["message"], _mapping(choice.get("logprobs"))
        refused = message.get("refusal") or logprobs.get("refusal")
        raw = {
            "text": _text(message.get("content") or message.get("refusal") or ""),
            "stop": "refusal" if refused else str(choice.get("finish_reason")),
            "input": self.tokens(body.get("usage"), "prompt_tokens"),
            "output": self.tokens(body.get("usage"), "completion_tokens"),
        }
        has_tools = "tools" in self.params or "functions" in self.params
        if has_tools and raw["stop"] in ("tool_calls", "function_call", "stop"):
            calls = [call["function"] for call in message.get("tool_calls") or ()]
            calls = calls or [message.get("function_call")]
            raw |= _as_reply(call["arguments"] for call in calls if call)
        thoughts = message.get("reasoning") or message.get("reasoning_content")
        return raw | self._kept(thoughts, logprobs.get("content") or ())


class Responses(_OpenAI):
    prefix = "openai-responses"
    for_logprobs: ClassVar = {"include": ["message.output_text.logprobs"]}
    reserved: ClassVar = {
        **Endpoint.reserved,
        "input": Endpoint.reserved["messages"],
        "background": Endpoint.reserved["stream"],
        "conversation": "each call would see the verdicts before it",
    }

    def route(self, client: Any) -> Any:
        return client.responses

    def arguments(self, messages: list[Message]) -> dict[str, Any]:
        # Unlike chat completions, this API keeps the user's texts unless it is told not to.
        body = {"store": False, **self.params}
        if self.logprobs:
            body["include"] = sorted({*body["include"], *self.for_logprobs["include"]})
        return {"input": logged(tuple(messages)), "extra_body": body}

    def extract(self, body: Any) -> Raw:
        if body.get("error"):
            raise ValueError("The response holds an error.")
        output = body["output"]
        parts = [
            part
            for item in _of_type(output, "message")
            if item.get("phase") != "commentary"
            for part in item["content"]
        ]
        texts, refusals = _of_type(parts, "output_text"), _of_type(parts, "refusal")
        raw = {
            "text": "\n".join([*(p["text"] for p in texts), *(p["refusal"] for p in refusals)]),
            "stop": "refusal" if refusals else self._stop(body),
            "input": self.tokens(body.get("usage"), "input_tokens"),
            "output": self.tokens(body.get("usage"), "output_tokens"),
        }
        if raw["stop"] == "stop" and (calls := _of_type(output, "function_call")):
            raw |= _as_reply(call["arguments"] for call in calls)
            texts = []  # The text is then not the reply, so its logprobs do not count.
        thoughts = "\n".join(
            part["text"]
            for item in _of_type(output, "reasoning")
            for part in item.get("content") or item.get("summary") or ()
        )
        tokens = (token for part in texts for token in part.get("logprobs") or ())
        return raw | self._kept(thoughts, tokens)

    def _stop(self, body: Any) -> str:
        """In the words of chat completions, where it has one."""
        reason = _mapping(body.get("incomplete_details")).get("reason")
        is_partial = any(item.get("status") == "incomplete" for item in body["output"])
        stop = str(reason or ("incomplete" if is_partial else body.get("status")))
        return {"completed": "stop", "max_output_tokens": "length"}.get(stop, stop)

    def advice(self, failure: str) -> str:
        if failure != Failure.CUT_OFF:
            return super().advice(failure)
        cap = Option("param", {"max_output_tokens": 16000})
        return fill("Raise the token cap, which reasoning counts against: {}.", cap)


class Messages(Endpoint):
    prefix, vendor = "anthropic", ANTHROPIC

    def required(self) -> dict[str, Any]:
        if self.logprobs:
            raise InputError(
                fill("Anthropic's API has no logprobs. Use {} instead.", Option("repeats"))
            )
        return {"max_tokens": 4096}

    def route(self, client: Any) -> Any:
        return client.messages

    def arguments(self, messages: list[Message]) -> dict[str, Any]:
        system = [message.text for message in messages if message.role == "system"]
        # Thinking counts against the cap. Older models, and other servers, may refuse a high one.
        # The identity keeps the low one, since a reply that ended is the same under any cap.
        usual_cap = 16_000 if re.search(r"claude-(?![23])", self.name) else 4096
        budget = self.tokens(self.given.get("thinking"), "budget_tokens")
        return {
            "messages": logged(tuple(message for message in messages if message.role != "system")),
            "max_tokens": self.given.get("max_tokens", max(usual_cap, budget + 4096)),
            "extra_body": self.given,
            **({"system": system[0]} if system else {}),
        }

    def extract(self, body: Any) -> Raw:
        inputs = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
        raw = {
            "text": _text(body["content"]),
            "stop": str(body.get("stop_reason")),
            "input": self.tokens(body.get("usage"), *inputs),
            "output": self.tokens(body.get("usage"), "output_tokens"),
        }
        if raw["stop"] == "tool_use" and "tools" in self.params:
            raw |= _as_reply(block["input"] for block in _of_type(body["content"], "tool_use"))
        return raw


APIS: dict[str, type[Endpoint]] = {
    api.prefix: api for api in (ChatCompletions, Responses, Messages)
}


def _as_reply(arguments: Iterable[object]) -> Raw:
    """The verdict as the arguments of tool calls. All are kept, since they may differ."""
    texts = [a if isinstance(a, str) else json.dumps(a, ensure_ascii=False) for a in arguments]
    return {"text": "\n".join(texts), "stop": "stop"} if texts else {}


def _of_type(blocks: Iterable[Any], kind: str) -> list[Any]:
    return [block for block in blocks if block.get("type") == kind]


def _text(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "".join(block["text"] for block in _of_type(content, "text"))


def _mapping(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, Mapping) else {}
