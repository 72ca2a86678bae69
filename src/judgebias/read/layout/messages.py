"""A row's conversations, message by message, in the shapes that the usual APIs log.

A part of a message that is not known stays, as its JSON.
"""

from __future__ import annotations

import ast
import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, groupby
from typing import Any

from judgebias.model.questions import Conversation, Message, Speaker
from judgebias.read.layout.roles import find
from judgebias.read.layout.rows import Rows
from judgebias.read.layout.tool_results import with_their_calls
from judgebias.read.names import squeezed
from judgebias.read.open.scan import Column, Scan

NAMES = ("messages", "conversation", "conversations")
ATTACHMENT = "[attachment: {}]"

_SPEAKERS: dict[str, Speaker] = {
    **dict.fromkeys(["system", "developer"], "system"),
    **dict.fromkeys(["user", "human"], "user"),
    **dict.fromkeys(["assistant", "ai", "gpt", "model", "bot"], "assistant"),
    **dict.fromkeys(["reasoning", "thinking"], "reasoning"),
    **dict.fromkeys(["tool call", "function_call", "tool_call", "tool_use"], "tool call"),
    **dict.fromkeys(
        ["tool result", "tool", "function", "observation", "tool_result", "function_call_output"],
        "tool result",
    ),
}
_TALKERS = ("system", "user", "assistant")
_ATTACHMENTS = ("image", "audio", "video", "file", "document")
_TURNS = ("prompt", "response_a", "response_b")


def columns_of(rows: Rows) -> list[Column]:
    """One that the responses share, one a side, or Arena's three lists of turns."""
    layouts = [[name] for name in NAMES]
    if "response" not in rows.roles:
        layouts[:0] = [[f"{name}_a", f"{name}_b"] for name in NAMES]
    if rows.format == "arena":
        layouts.append(list(_TURNS))
    for names in layouts:
        found = [column for name in names if (column := find(rows.scan, name))]
        if len(found) == len(names):
            return found
    return []


def is_log(name: str, first: object) -> bool:
    """Whether a list of this name, which starts so, is a conversation."""
    return bool(_speaker(first)) and any(
        squeezed(name) == known + side for known in NAMES for side in ("", "a", "b")
    )


def conversations(
    cells: Sequence[str | None], roles: Mapping[str, str | None], rows: Rows
) -> tuple[Conversation, ...]:
    """One a side, each ending in the answer that is judged; none if the cells hold none."""
    lists = [_listed(cell) for cell in cells]
    if len(lists) == len(_TURNS):
        lists = [_alternating(lists[0], answers) for answers in lists[1:]]
    logged = [one for one in map(_conversation, lists) if one is not None]
    if not logged or len(logged) < len(lists):
        return ()
    if rows.format == "mt-bench":
        logged = [_up_to(roles.get("turn"), one) for one in logged]
    ends = ["_a", "_b"] if len(logged) == 2 or "response_a" in roles else [""]
    whole = rows.ours or rows.format in ("mt-bench", "arena")
    return tuple(
        _answered(one, None if whole else roles.get(f"response{end}"), rows.scan)
        for end, one in zip(ends, logged * len(ends), strict=False)
    )


def as_shown(talks: Sequence[object], roles: Mapping[str, str | None]) -> tuple[Conversation, ...]:
    """A harness's lists of messages, one a side. The response is added where a list lacks it."""
    sides = []
    for end, talk in zip(["_a", "_b"] if len(talks) == 2 else [""], talks, strict=True):
        if not isinstance(talk, list) or not (logged := _conversation(talk)):
            return ()
        response = roles.get(f"response{end}") or ""
        answers = [message.text for message in logged if message.role == "assistant"]
        is_last = logged[-1].role == "assistant" and response.split() in ([], answers[-1].split())
        is_whole = bool(response) and response.split() == " ".join(answers).split()
        sides.append(logged if is_last or is_whole else (*logged, Message("assistant", response)))
    return tuple(sides)


def texts_of(sides: Sequence[Conversation]) -> dict[str, str | None]:
    """The prompt and responses, by role, for a table that has only the conversations."""
    asked = "\n\n".join(message.text for message in sides[0] if message.role == "user")
    ends = ["_a", "_b"] if len(sides) == 2 else [""]
    answers = {f"response{end}": side[-1].text for end, side in zip(ends, sides, strict=True)}
    return {"prompt": asked, **answers}


def _listed(cell: str | None) -> list[Any]:
    if cell and cell.lstrip().startswith("["):
        for parse in (json.loads, ast.literal_eval):  # pandas writes Python's notation to a CSV
            try:
                return list(parse(cell.strip()))
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
    return []


def _conversation(listed: list[Any]) -> Conversation | None:
    """None unless it is a list of messages."""
    # Most logs hold only what was said, and are read in half the time this way.
    said = [
        Message(role, _text(one["content"]))
        for one in listed
        if isinstance(one, dict) and len(one) == 2 and isinstance(one.get("content"), str)
        if (role := one.get("role")) in _TALKERS
    ]
    if len(said) == len(listed):
        return tuple(said) or None
    if not all(map(_speaker, listed)):
        return None
    return with_their_calls(chain.from_iterable(map(_messages, listed)))


def _alternating(asked: list[Any], answers: list[Any]) -> list[Any]:
    turns = zip(asked, answers, strict=True) if len(asked) == len(answers) else ()
    return [
        {"role": role, "content": text}
        for turn in turns
        for role, text in zip(("user", "assistant"), turn, strict=True)
    ]


def _up_to(turn: str | None, conversation: Conversation) -> Conversation:
    starts = [at for at, message in enumerate(conversation) if message.role == "user"]
    ends = {str(number): at for number, at in enumerate(starts) if number}
    return conversation[: ends.get(turn or "")]


def _answered(conversation: Conversation, response: str | None, scan: Scan) -> Conversation:
    """A response in a column of its own is the last answer, unless it only repeats answers."""
    if conversation and conversation[-1].role == "assistant":
        if response is None:
            return conversation
        answers = [message.text for message in conversation if message.role == "assistant"]
        if any(response.split() == text.split() for text in (answers[-1], " ".join(answers))):
            return conversation
        note = f"{scan.name}: a response that differs from its conversation's last replaces it."
        if note not in scan.warnings:
            scan.warnings.append(note)
        conversation = conversation[:-1]
    return (*conversation, Message("assistant", response or ""))


def _speaker(logged: object) -> Speaker | None:
    if not isinstance(logged, dict):
        return None
    name = str(logged.get("role") or logged.get("from") or logged.get("type") or "").lower()
    if name.endswith(("_call", "_call_output")):
        return "tool call" if name.endswith("_call") else "tool result"
    return _SPEAKERS.get(name)


def _messages(logged: dict[str, Any]) -> Iterator[Message]:
    logged = _without_nulls(logged)
    role = _speaker(logged) or "user"
    body = next((key for key in ("content", "parts", "value", "text") if key in logged), "")
    if role in ("tool call", "tool result", "reasoning"):
        yield Message(role, _text(logged), _json(logged))
        return
    if thoughts := logged.get("reasoning_content") or logged.get("reasoning"):
        yield Message("reasoning", _text(thoughts))
    content = logged.get(body, "")
    parts = content if isinstance(content, list) else [content]
    calls = [logged["function_call"]] if "function_call" in logged else []
    calls += logged["tool_calls"] if isinstance(logged.get("tool_calls"), list) else []
    for kind, same in groupby(parts, lambda part: _kind(part) or role):
        if kind != role:
            for part in same:
                yield Message(kind, _text(part), _json({"role": role, "content": [part]}))
        else:
            text = _text(list(same)) or _text(logged.get("refusal", ""))
            if text or not calls:
                yield Message(role, text)
    for call in calls:
        source = {"role": role, "content": None, "tool_calls": [call]}
        yield Message("tool call", _text(call), _json(source))


def _kind(part: object) -> Speaker | None:
    """Whether a part of a message is a tool's call or result, or a thought."""
    if not isinstance(part, dict):
        return None
    kind = f"{part.get('type', '')} {' '.join(map(str, part))}".lower().replace("_", "")
    if "toolresult" in kind or "functionresponse" in kind:
        return "tool result"
    if any(word in kind for word in ("tooluse", "toolcall", "functioncall")):
        return "tool call"
    return "reasoning" if "thinking" in kind or "reasoning" in kind else None


def _text(part: Any) -> str:
    if isinstance(part, str):
        return part.replace("\r\n", "\n").replace("\r", "\n")
    if isinstance(part, list):
        return "\n".join(map(_text, part))
    if not isinstance(part, dict):
        return _json(part)
    if isinstance(part.get("function"), dict):
        part = part["function"]
    for key in ("arguments", "input", "args"):
        if key in part and (name := part.get("name") or part.get("function")):
            return f"{name}({part[key] if isinstance(part[key], str) else _json(part[key])})"
    if kind := next((kind for kind in _ATTACHMENTS if kind in str(part.get("type"))), None):
        return ATTACHMENT.format(kind)
    for key in ("text", "thinking", "content", "output", "value"):
        if key in part:
            failed = "Error: " if part.get("is_error") else ""
            error = f"\n{_json(part['error'])}" if "error" in part else ""
            return failed + _text(part[key]) + error
    return _json(part)


def _without_nulls(value: Any) -> Any:
    """Parquet gives every message the fields of all the others."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
