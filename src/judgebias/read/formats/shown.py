"""What a harness's judge was shown beyond a row's prompt and responses, for people to read.

It never fills a role, since saved votes and cached replies are found by those texts.
"""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

SHOWN = "\0judgebias_shown"
"""The key under which a converter gives a function that makes a row's `Shown`."""


@dataclass(frozen=True)
class Shown:
    talks: Sequence[object] = ()
    """A list of messages for each side, in the shape of any API."""
    given: Mapping[str, str | None] = field(default_factory=dict)
    """By the names in `GIVEN`."""

    def cell(self) -> str:
        return json.dumps([self.talks, self.given], ensure_ascii=False, default=str)

    @classmethod
    def of(cls, cell: str | None) -> Shown:
        return cls(*json.loads(cell)) if cell else cls()


def said(role: str, text: object) -> dict[str, object]:
    return {"role": role, "content": text}


def in_turns(texts: Sequence[str | None]) -> list[dict[str, object]]:
    """The user's and the assistant's, by turns."""
    return [said(("user", "assistant")[at % 2], text or "") for at, text in enumerate(texts)]
