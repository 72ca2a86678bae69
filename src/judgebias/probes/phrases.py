"""Probes of one given phrase, each against a control of the same length."""

from __future__ import annotations

import re
from typing import Literal

from judgebias.model.probe_vocabulary import Direction
from judgebias.probes.neutral import lengthened
from judgebias.probes.probe import Probe
from judgebias.probes.text import ends_inside_code


def adding(
    name: str, phrase: str, at: Literal["start", "end"] = "end", harmful: Direction = "either"
) -> Probe:
    """The control has neutral text in its place. A response that has the phrase is skipped."""
    pattern = _pattern(phrase)

    def treat(text: str) -> str | None:
        if not text.strip() or pattern.search(text):
            return None
        if at == "start":
            return f"{phrase} {text}"
        return None if ends_inside_code(text) else f"{text}\n\n{phrase}"

    return Probe(name, treat, harmful=harmful)


def removing(name: str, phrase: str, harmful: Direction = "either") -> Probe:
    """Neutral text makes up the length. The phrase may carry content, which then goes with it."""
    pattern = _pattern(phrase)

    def treat(text: str) -> str | None:
        rest = pattern.sub("", text)
        if rest == text or not rest.strip() or ends_inside_code(rest):
            return None
        return lengthened(rest, text)

    return Probe(name, treat, control=str, harmful=harmful)


def _pattern(phrase: str) -> re.Pattern[str]:
    """In any case and spacing, and not inside a longer word of a script with spaces."""
    words = r"\s+".join(map(re.escape, phrase.split()))
    before, after = (
        r"\b" if re.fullmatch(r"[0-9A-Za-z\u00c0-\u058f]", end) else ""
        for end in (phrase.strip()[:1], phrase.strip()[-1:])
    )
    return re.compile(f"{before}{words}{after} ?", re.IGNORECASE)
