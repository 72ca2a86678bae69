"""Keeps a right-to-left name in one piece inside a left-to-right sentence."""

from __future__ import annotations

import re
from collections.abc import Iterator

from markupsafe import escape

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_NAMED = ("system", "baseline", "judge", "slice", "name", "metric", "pattern", "period")


def with_isolated_names(page: str, record: object) -> str:
    """Else a Latin word in the name, or a number after it, changes places with its other words."""
    names = {str(escape(name)) for name in _names(record) if _RIGHT_TO_LEFT.search(name)}
    if not names:
        return page
    pattern = re.compile("|".join(map(re.escape, sorted(names, key=len, reverse=True))))
    head, tag, body = page.partition("<body>")
    # Every value was escaped, so what stands between > and < is text.
    body = re.sub(r">[^<]+", lambda text: pattern.sub(r"<bdi>\g<0></bdi>", text[0]), body)
    return head + tag + body


def _names(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        yield from (name for key in _NAMED if isinstance(name := value.get(key), str))
        value = list(value.values())
    if isinstance(value, list):
        for part in value:
            yield from _names(part)
