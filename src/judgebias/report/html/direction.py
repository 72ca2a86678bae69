"""Text that runs from right to left, on a page that does not."""

from __future__ import annotations

import re

_SCRIPTS = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_LETTER = re.compile(f"[{_SCRIPTS}]")
_LATIN = re.compile("[A-Za-z]")
# Our own words are in lower case, so one such as Python or v2 between two others belongs to them.
_BORROWED = r"(?=[a-z-]*[A-Z\d])[A-Za-z\d]+(?:[.-][A-Za-z\d]+)* "
_WORD = rf"[{_SCRIPTS}][{_SCRIPTS}\u200c\u200d]*+"
_WORDS = rf"{_WORD}(?:[!?/_-]* ?(?:{_BORROWED})*{_WORD})*"
_STRETCH = re.compile(rf"&#34;{_WORDS}[.!?]*&#34;|{_WORDS}")
# Every value was escaped, so what stands between tags is text.
_PASSAGE_OR_TEXT = re.compile(r'<p class="verbatim".*?</p>|<bdi\b.*?</bdi>|(?<=>)([^<]+)', re.S)


def direction(text: str) -> str:
    """By most of its letters. A browser goes by the first, which may be a product's name."""
    opening = text[:5000]
    return "rtl" if len(_LETTER.findall(opening)) > len(_LATIN.findall(opening)) else "auto"


def with_isolated_stretches(page: str) -> str:
    """Else such words change places with a name or a number beside them in our own sentences.

    A user's passage has a direction of its own, and is left as it is.
    """
    if not _LETTER.search(page):
        return page
    head, tag, body = page.partition("<body>")
    isolated = _PASSAGE_OR_TEXT.sub(
        lambda it: _STRETCH.sub(r"<bdi>\g<0></bdi>", it[1]) if it[1] else it[0], body
    )
    return head + tag + isolated
