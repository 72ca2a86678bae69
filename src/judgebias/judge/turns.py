"""A call's turns: reading each, what is still to be asked, and their size."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from judgebias.judge.backend import Call, Raw
from judgebias.model.questions import Reply

LONGEST_TEXT = 100_000
"""Of a reply, in a table. The cache has all of it."""
ASKED_AGAIN = "[Asked for its final verdict alone:]"


def still_due(call: Call, turns: Sequence[Reply]) -> Call | None:
    """What is still to be asked after these replies. A judge gets one further turn."""
    if len(turns) != 1:
        return None if turns else call
    further = call.backend.further_turn(call.question, turns[0])
    return Call(call.backend, further) if further else None


def as_one(first: Reply, further: Reply | None = None) -> Reply:
    if further is None:
        return first
    return replace(
        further,
        text=f"{first.text}\n\n{ASKED_AGAIN}\n{further.text}",
        input_tokens=first.input_tokens + further.input_tokens,
        output_tokens=first.output_tokens + further.output_tokens,
        further_turn=True,
    )


def read_reply(call: Call, raw: Raw) -> Reply:
    if "failure" in raw:
        return Reply(None, failure=raw["failure"], text=raw["text"])
    reply = call.backend.read(call.question, raw)
    if len(reply.text) <= LONGEST_TEXT or call.backend.task.writes:
        return reply
    return replace(reply, text=without_middle(reply.text, LONGEST_TEXT))


def without_middle(text: str, most: int) -> str:
    if len(text) <= most:
        return text
    half = most // 2
    return f"{text[:half]}\n[{len(text) - 2 * half:,} characters left out]\n{text[-half:]}"


def tokens_in(calls: Iterable[Call]) -> int:
    """About four bytes make a token, in most scripts."""
    texts = (text for backend, question in calls for text in backend.request(question))
    return sum(len(text.encode("utf-8", "replace")) for text in texts) // 4


def tokens_spent(call: Call, reply: Reply) -> int:
    """As the server reported them, or else by length."""
    reported = reply.input_tokens + reply.output_tokens
    return reported or tokens_in([call]) + len(reply.text.encode("utf-8", "replace")) // 4
