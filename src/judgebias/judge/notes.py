"""Calls that wait for others: a judgment, and the notes that its model writes first."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace

from judgebias.judge.backend import Backend, Call, Failure
from judgebias.judge.memory import Memory
from judgebias.model.questions import Reply


class Notes:
    """Judges of one model share a writer, so that equal notes are one call."""

    def __init__(self, memory: Memory, replies: Mapping[Call, Reply]) -> None:
        self._memory, self._replies = memory, replies
        self._by_identity: dict[str, Backend] = {}
        self._writers: dict[Backend, Backend] = {}
        self._needed: dict[Call, dict[str, Call]] = {}

    def before(self, call: Call) -> dict[str, Call]:
        """By their tags."""
        if call.backend.note_writer is None:
            return {}
        if call not in self._needed:
            writer = self._shared(call.backend.note_writer)
            asked = call.backend.notes(call.question)
            self._needed[call] = {tag: Call(writer, one) for tag, one in asked.items()}
        return self._needed[call]

    def all_before(self, calls: Iterable[Call]) -> list[Call]:
        return [*dict.fromkeys(note for call in calls for note in self.before(call).values())]

    def informed(self, call: Call, known: Mapping[Call, Reply] | None = None) -> Call | None:
        """The call as it is sent; None if a note is not written yet, or failed."""
        if not (notes := self.before(call)):
            return call
        replies = map((self._replies if known is None else known).get, notes.values())
        texts = [reply.text for reply in replies if reply and not reply.failure]
        if len(texts) < len(notes):
            return None
        written = tuple(zip(notes, texts, strict=True))
        return Call(call.backend, replace(call.question, notes=written))

    def behind(self, call: Call) -> list[Call]:
        """All that were sent for it."""
        sent = [*self.before(call).values(), self.informed(call)]
        return [one for one in sent if one and one in self._replies]

    def answer(self, call: Call) -> Reply | None:
        """With the tokens of its notes; None if it is still open."""
        if not self.before(call):
            return self._replies.get(call)
        sent = self.informed(call)
        reply = self._replies.get(sent) if sent else self.lost(call)
        parts = [self._replies[one] for one in dict.fromkeys(self.behind(call))]
        return reply and replace(
            reply,
            input_tokens=sum(part.input_tokens for part in parts),
            output_tokens=sum(part.output_tokens for part in parts),
        )

    def lost(self, call: Call) -> Reply | None:
        """The failure of a judgment that is never sent, since a note failed."""
        for tag, note in self.before(call).items():
            if (reply := self._replies.get(note)) and reply.failure:
                is_empty = reply.failure == Failure.UNREADABLE
                failure = Failure.EMPTY_NOTE.value if is_empty else reply.failure
                text = f"[Asked for the {tag.replace('_', ' ')}:] {reply.text}"
                return Reply(None, failure=failure, text=text.strip())
        return None

    def _shared(self, writer: Backend) -> Backend:
        if writer not in self._writers:
            self._writers[writer] = self._by_identity.setdefault(writer.identity(), writer)
            self._memory.admit([self._writers[writer]])
        return self._writers[writer]
