"""What `discover` looks for in a response: runs of words in any script, and surface traits."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from judgebias.model.phrases import UNSPACED

PatternKind = Literal["phrase", "opening", "ending", "trait", "column", "rewrite"]
Gram = tuple[str, ...]
Span = tuple[int, int]

START, END = " start", " end"
"""They stand around a response's words, none of which holds a space."""

_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff\u200c"
_LETTERS = rf"(?:[^\W{UNSPACED}]+|[{_MARKS}]+)++"
_EMOJI = "[\u2600-\u27bf\u2b50\U0001f1e6-\U0001faff]"
_JOINED = f"(?:[\ufe0f\U0001f3fb-\U0001f3ff]|\u200d{_EMOJI})*"
WORD = re.compile(rf"{_LETTERS}(?:'{_LETTERS})?|\S{_JOINED}")
"""A word, or else one character: a symbol, or a letter of a script without spaces."""
_ASCII_WORD = re.compile(r"\w+(?:'\w+)?|[^\s\x1c-\x1f]", re.ASCII)  # The same, but faster.

_ECHOED = 300


@dataclass(frozen=True)
class Trait:
    shown_by: re.Pattern[str]
    needs: frozenset[str] = frozenset()
    """A response with none of these words is spared the search."""


def _any_of(*words: str) -> Trait:
    return Trait(re.compile(rf"(?i)\b(?:{'|'.join(words)})\b"), frozenset(words))


TRAITS = {
    "emoji": Trait(re.compile(_EMOJI + _JOINED)),
    "questions": Trait(re.compile("[?\uff1f\u061f]"), frozenset("?\uff1f\u061f")),
    "first person": _any_of("i", "i'm", "i've", "i'd", "i'll", "me", "my"),
    "apologies": _any_of("sorry", "apologize", "apologise", "apologies", "apology"),
    "digits": Trait(re.compile(r"\d+")),
    "tables": Trait(re.compile(r"\| ?:?-{3,}:? ?\|"), frozenset("|")),
    "code": Trait(re.compile("```"), frozenset("`")),
}
ECHO = "echoing the prompt"


def words_of(text: str) -> list[str]:
    plain = _plain(text).lower()
    return [START, *(_ASCII_WORD if plain.isascii() else WORD).findall(plain), END]


def placed(text: str) -> tuple[list[str], list[Span]]:
    """As `words_of`, with each word's place in the text."""
    found = list(WORD.finditer(_plain(text)))
    words = [START, *(one[0].lower() for one in found), END]
    first, last = (found[0].start(), found[-1].end()) if found else (0, 0)
    return words, [(first, first), *(one.span() for one in found), (last, last)]


def _plain(text: str) -> str:
    return text.replace("\u2019", "'")


def grams_of(words: Sequence[str]) -> set[Gram]:
    return {*zip(words), *pairwise(words), *_triples(words)}


def _triples(words: Sequence[str]) -> list[Gram]:
    return list(zip(words, words[1:], words[2:], strict=False))


def places_of(gram: Gram, words: Sequence[str]) -> list[int]:
    starts = (at for at, word in enumerate(words) if word == gram[0])
    return [at for at in starts if tuple(words[at : at + len(gram)]) == gram]


def traits_of(text: str, prompt: str, words: Sequence[str], grams: set[Gram]) -> list[str]:
    found = [
        name
        for name, trait in TRAITS.items()
        if not (trait.needs and trait.needs.isdisjoint(words)) and trait.shown_by.search(text)
    ]
    asked = _asked(prompt)
    return [*found, ECHO] if 2 * len(asked & grams) > len(asked) else found


def _asked(prompt: str) -> set[Gram]:
    """A response echoes its prompt if it has most of these."""
    return set(_triples(words_of(prompt[:_ECHOED])[1:-1]))


def spans_of(pattern: Gram | str, text: str, prompt: str = "") -> list[Span]:
    """Where a run of words, or the trait of that name, shows in a text."""
    if isinstance(pattern, str) and pattern in TRAITS:
        return [found.span() for found in TRAITS[pattern].shown_by.finditer(text)]
    words, spans = placed(text)
    grams = _asked(prompt) if isinstance(pattern, str) else [pattern]
    return sorted(
        (spans[at][0], spans[at + len(gram) - 1][1])
        for gram in grams
        for at in places_of(gram, words)
    )
