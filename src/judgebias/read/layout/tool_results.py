"""Matching tool results to their calls, since a transcript shows no ids."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from judgebias.model.questions import RESULT_OF, Conversation, Message

_IDS = ("tool_call_id", "tool_use_id", "call_id", "toolCallId", "id")


def with_their_calls(messages: Iterable[Message]) -> Conversation:
    """A reader takes a result for that of the oldest call that has none. This makes it so."""
    shown: list[Message] = []
    waiting: list[Message] = []
    for role, same in groupby(messages, lambda message: message.role):
        run = list(same)
        shown += _answering(waiting, run) if role == "tool result" else run
        if role == "tool call":
            waiting += filter(_id, run)
        elif role == "user":
            waiting.clear()
    return tuple(shown)


def _answering(waiting: list[Message], results: list[Message]) -> Iterator[Message]:
    """In their calls' order. One that still overtakes a call names its own."""
    ids, answered = list(map(_id, waiting)), list(map(_id, results))
    if not all(answered):
        ids.clear()
        waiting.clear()
    if len(set(answered) & set(ids)) == len(results):
        results = sorted(results, key=lambda result: ids.index(_id(result)))
    for result in results:
        if _id(result) not in ids:
            yield result
            continue
        at = ids.index(_id(result))
        call = waiting.pop(at)
        del ids[at]
        yield replace(result, text=RESULT_OF.format(call.text) + result.text) if at else result


def _id(message: Message) -> str:
    """Of the call. An item such as `web_search_call` gets no result, and has only its own id."""
    logged = json.loads(message.source)
    if str(logged.get("type")).endswith("_call") and logged["type"] != "tool_call":
        return str(logged.get("call_id", ""))
    parts = logged.get("tool_calls") or logged.get("content")
    part = parts[0] if isinstance(parts, list) and len(parts) == 1 else None
    holders = [logged, part] if isinstance(part, dict) else [logged]
    return next((str(one[key]) for key in _IDS for one in holders if key in one), "")
