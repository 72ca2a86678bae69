"""How a saved judge remembers items without keeping their texts."""

from __future__ import annotations

import hashlib
import json
import unicodedata
from collections.abc import Mapping, Set

_DIGITS = 16
_TELLING_ANSWER = 20
"""A shorter one, such as "yes", may stand under the same id in another data set."""


def item_hashes(roles: Mapping[str, str | None]) -> set[str]:
    """Each way in which a row could be known again. `is_among` looks a row up in these."""
    item, prompt = _plain(roles.get("item")), _plain(roles.get("prompt"))
    texts = sorted(_plain(text) for role, text in roles.items() if role.startswith("response"))
    ways = {
        "id": [item] if item else [],
        "item": [item, prompt] if item else [],
        "prompt": [prompt] if prompt else [],
        "exchange": [prompt, *texts] if any(texts) else [],
        # A harness may log the prompt inside its own template.
        "answer": [item, *texts] if item and sum(map(len, texts)) >= _TELLING_ANSWER else [],
    }
    return {_hashed(way, *parts) for way, parts in ways.items() if parts}


def is_among(roles: Mapping[str, str | None], remembered: Set[str]) -> bool:
    """Data sets reuse ids, so an id alone counts only where either row lacks its prompt."""
    hashes = item_hashes(roles)
    if (item := _plain(roles.get("item"))) and _plain(roles.get("prompt")):
        hashes = hashes - {_hashed("id", item)} | {_hashed("item", item, "")}
    return not hashes.isdisjoint(remembered)


def _plain(text: str | None) -> str:
    return " ".join(unicodedata.normalize("NFC", text or "").split())


def _hashed(*parts: str) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:_DIGITS]
