"""How a saved judge remembers items without keeping their texts."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping

_DIGITS = 16


def item_hashes(roles: Mapping[str, str | None]) -> set[str]:
    """Each way in which a row could be known again. Two rows that share one may be one item."""
    item, prompt = (" ".join((roles.get(role) or "").split()) for role in ("item", "prompt"))
    texts = sorted(
        " ".join((t or "").split()) for r, t in roles.items() if r.startswith("response")
    )
    ways = {
        "item": [item, prompt] if item else [],
        "prompt": [prompt] if prompt else [],
        "exchange": [prompt, *texts] if any(texts) else [],
    }
    return {
        hashlib.sha256(json.dumps([way, *parts]).encode()).hexdigest()[:_DIGITS]
        for way, parts in ways.items()
        if parts
    }
