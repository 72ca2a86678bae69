"""What a template's placeholder or a function's parameter stands for, and its text."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import takewhile
from typing import Any, Literal, NamedTuple

from judgebias.model.questions import Conversation, Message, Offered, Question, identifier


class Field(NamedTuple):
    kind: Literal["prompt", "response", "messages", "column"]
    slot: int | None = None
    """0 for the first response's, 1 for the second's, and None for what they share."""
    column: str = ""


PROMPT, FIRST, SECOND = Field("prompt"), Field("response", 0), Field("response", 1)
_OURS = {"prompt": PROMPT, "first": FIRST, "second": SECOND, "response": FIRST}
_USUAL = {
    **dict.fromkeys(["question", "instruction", "input"], PROMPT),
    **dict.fromkeys(["response_a", "answer_a", "response_first", "answer", "output"], FIRST),
    **dict.fromkeys(["response_b", "answer_b", "response_second"], SECOND),
}
_SLOTS = {"first": 0, "second": 1, "a": 0, "b": 1}


def field_named(written: str, offered: Offered, *, alone: bool) -> Field | None:
    """Our own names come first, then the table's, then the usual ones for the texts."""
    name = identifier(written)
    stem, _, ending = name.rpartition("_")
    if ours := _OURS.get(written) or _OURS.get(offered.texts.get(name, "")):
        return ours
    if ending in _SLOTS and stem in offered.sided:
        return Field("column", _SLOTS[ending], stem)
    if alone and ending == "first" and stem in offered.shared:
        return Field("column", None, stem)
    if name in offered.shared:
        return Field("column", None, name)
    if offered.conversations and name in ("messages", "conversation"):
        return Field("messages", 0 if alone else None)
    if offered.conversations and stem in ("messages", "conversation") and ending in _SLOTS:
        return Field("messages", _SLOTS[ending])
    return _USUAL.get(written)


def slots_shown(fields: Iterable[Field]) -> set[int | None]:
    return {field.slot for field in fields if field.kind in ("response", "messages")} - {None}


class View:
    """A question as a judge that asks for these fields sees it.

    Unless the judge takes the messages themselves, what the conversations share is the prompt,
    and each response is the rest of its own.
    """

    def __init__(self, question: Question, fields: Sequence[Field]) -> None:
        self._question = question
        self._contexts = question.first_context, question.second_context
        self._answers = [text for text in (question.first, question.second) if text is not None]
        self.is_conversation = any(context.earlier or context.steps for context in self._contexts)
        self._spelled_out = self.is_conversation and not slots_shown(
            field for field in fields if field.kind == "messages"
        )

    @property
    def _asked(self) -> Conversation:
        return (Message("user", self._question.prompt),) if self._question.prompt else ()

    @cached_property
    def _sides(self) -> list[Conversation]:
        return [
            (*context.earlier, *self._asked, *context.steps, Message("assistant", answer))
            for context, answer in zip(self._contexts, self._answers, strict=False)
        ]

    @cached_property
    def _shared(self) -> Conversation:
        opening = (*self._contexts[0].earlier, *self._asked)
        in_step = zip(opening, self._sides[-1][:-1], strict=False)
        return tuple(one for one, _ in takewhile(lambda two: _same(*two), in_step))

    def text(self, field: Field) -> str:
        if field.kind == "column":
            owner = self._question if field.slot is None else self._contexts[field.slot]
            return dict(owner.columns).get(field.column, "")
        if field.kind == "messages":
            return self._transcript(self._conversation(field.slot))
        if not self._spelled_out:
            return self._question.prompt if field.slot is None else self._answers[field.slot]
        if field.slot is None:
            plain = [message.role for message in self._shared] == ["user"]
            return self._shared[0].text if plain else self._transcript(self._shared)
        rests = [side[len(self._shared) :] for side in self._sides]
        if all(len(rest) == 1 for rest in rests):
            return self._answers[field.slot]
        return self._transcript(rests[field.slot])

    def messages(self, field: Field) -> list[Any]:
        return logged(self._conversation(field.slot))

    def _conversation(self, slot: int | None) -> Conversation:
        return self._shared if slot is None else self._sides[slot]

    def _transcript(self, messages: Conversation) -> str:
        sections = [(message.role.replace(" ", "_"), message.text) for message in messages]
        every = [message.text for side in self._sides for message in side]
        return tagged(sections, "system|user|assistant|reasoning|tool_call|tool_result", every)


def logged(messages: Conversation) -> list[Any]:
    """As an API's log has them."""
    return [
        json.loads(message.source)
        if message.source
        else {"role": message.role, "content": message.text}
        for message in messages
    ]


def tagged(sections: Sequence[tuple[str, str]], tags: str = "", among: Sequence[str] = ()) -> str:
    """Each text unchanged, between tags that none of them holds, so none can end its section."""
    tags = tags or "|".join(tag for tag, _ in sections)
    texts = "\n".join(among or [text for _, text in sections])
    taken = set(re.findall(rf"<\s*+/?\s*+(?:{tags})(_\d+)?\s*>", texts, re.I))
    suffix, number = "", 1
    while suffix in taken:
        number += 1
        suffix = f"_{number}"
    return "\n\n".join(f"<{tag}{suffix}>\n{text}\n</{tag}{suffix}>" for tag, text in sections)


def _same(one: Message, other: Message) -> bool:
    return (one.role, one.text) == (other.role, other.text)
