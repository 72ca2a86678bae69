"""Hiding the systems' names and makers, and leaving ordinary words and a prompt's subject alone.

The more ordinary a name, the more it takes to hide it:

| Name | Goes |
|---|---|
| gpt-4o, ChatGPT | Wherever it stands |
| Claude, Gemini | With a version or its maker, in a path, and in what a tool or a column holds |
| Anthropic, Google | Beside its model's name, and in a mail address |
| baseline | As a folder, a signature or a whole cell |

Each also goes where a text introduces its writer.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal

from judgebias.commands.label.calculation.brands import BRANDS, END, START, VERSION, makers_in
from judgebias.commands.label.calculation.introductions import (
    without_address,
    without_introductions,
)
from judgebias.model.votes import HIDDEN
from judgebias.table.makers import maker

Voice = Literal["answer", "request", "data"]
"""Whose words a text is: a system's, its user's or operator's, or a tool's or a column's."""

_SHORTEST_NAME = 4
_PATH = re.compile(r"(?<![^\s\"'`(=:])[~.]{0,2}/\S+")
_DATE = re.compile(r"[-_@](20\d\d-?\d\d-?\d\d|\d{4}|latest)$")


class Names:
    """Those of one pair or response. Both sides lose the same, so a gap points to neither."""

    def __init__(self, systems: Sequence[str], prompt: str, answers: Sequence[str] = ()) -> None:
        """`answers` has all that each side said."""
        # A working folder, or a greeting, does not make a name the subject.
        asked = _PATH.sub("", prompt if len(systems) > 1 else without_address(prompt)[0])
        self._systems, self._prompt = systems, asked
        models = sorted({m for name in systems for m in _models(name)}, key=lambda m: (-len(m), m))
        self._models = [model for model in map(_anywhere, models) if not model.search(asked)]
        self._plain = [
            _as_a_label(name)
            for name in systems
            if len(name) >= _SHORTEST_NAME and name.lower() not in asked.lower()
        ]
        # A lone letter or a number is more likely a gold answer.
        self._whole = {name.lower() for name in systems if name[1:] and not name.isdigit()}
        self._subjects = makers_in(asked)
        makers = {maker(name) or "" for name in systems}
        if len(makers) > 1 and answers:  # What two makers' models both bring up is the topic.
            self._subjects |= set.intersection(*map(makers_in, answers))
        self._makers = makers - self._subjects

    def hidden(self, text: str, voice: Voice = "answer") -> str:
        if voice == "data" and text.strip().lower() in self._whole:
            return HIDDEN
        named = makers_in(text)
        if voice == "request":
            text, claimed = without_address(text)
        else:
            text, claimed = without_introductions(text, self._systems, self._prompt, self._subjects)
        for model in self._models:
            text = model.sub(HIDDEN, text)
        for who in sorted(named & (self._makers | claimed - self._subjects)):
            text = _without_brand(text, who, voice, is_writer=who in claimed)
        for label in self._plain:
            text = label.sub(rf"\1{HIDDEN}", text)
        return text

    def heading(self, column: str) -> str:
        """A column's name is no prose, so there a system's name goes wherever it is a word."""
        for name in sorted(self._whole, key=lambda name: (-len(name), name)):
            word = r"[\W_]?".join(re.findall(r"[^\W_]+", name)) or re.escape(name)
            column = re.sub(rf"(?<![^\W_]){word}(?![^\W_])", "\0", column, flags=re.IGNORECASE)
        return self.hidden(column, "data").replace("\0", HIDDEN)


def _models(name: str) -> Iterator[str]:
    """Its forms that are no word: whole, without a provider or a prompt, and without a date."""
    pieces = filter(maker, re.split(r" / |[/:]", name))
    for form in {name, *(form for piece in pieces for form in (piece, _DATE.sub("", piece)))}:
        if len(form) >= _SHORTEST_NAME and re.match(r"[\W_]*[^\W\d_]\D*\d", form):
            yield form


@lru_cache(maxsize=4096)
def _anywhere(model: str) -> re.Pattern[str]:
    parts = re.findall(r"[^\W\d_]+|\d+", model)
    # "Step 1" is not the system step-1, but "GPT 4" is gpt-4.
    gap = r"[\W_]?" if maker(model) or len(parts) > 2 else r"[-_.]?"
    first, *rest = map(re.escape, parts)
    spelled = first + "".join(gap + part for part in rest)
    # The lookahead lets the engine skip to the first letter.
    return re.compile(rf"(?={first}){START}{spelled}{END}{VERSION}", re.IGNORECASE)


@lru_cache(maxsize=4096)
def _as_a_label(name: str) -> re.Pattern[str]:
    word = re.escape(name)
    folder = rf"[\w.~]/(?={word}/)|(?<!\w)/(?:[\w.-]{{1,40}}/){{1,3}}(?={word}(?![-\w]|\.\w))"
    signature = rf"(?:,\n|^(?:--|[\u2013\u2014]) ?)(?={word}\s{{0,4}}\Z)"
    author = rf"(?:-by|\bauthor): (?={word}{END})"
    address = r"(?: <[^\s<>]{1,80}>)?"
    return re.compile(rf"({folder}|{signature}|{author}){word}{address}", re.I | re.M)


def _without_brand(text: str, who: str, voice: Voice, *, is_writer: bool) -> str:
    lab, coined, borrowed = BRANDS[who]
    labs = re.compile(rf"{START}(?:{lab}){END}(?! [Pp]rinciple)|(?<=@)(?i:{lab})(?=\.)")
    forms = [
        rf"(?i:{coined})",
        rf"(?:{borrowed})(?=[- ]?\d| (?:Sonnet|Opus|Haiku|Code|Pro|Flash){END})",
        rf"(?<=[/_.])(?i:{borrowed})(?! [A-Za-z])|(?i:{borrowed})(?=[/_]|-\d|\.(?:md|ai|com){END})",
    ]
    if is_writer or voice != "answer" or labs.search(text):
        forms.append(rf"(?<![a-z]-)(?:{borrowed})(?! (?!Code)[A-Z][a-z])")
    text, found = re.subn(rf"{START}(?:{'|'.join(forms)})(?![A-Za-zÀ-ɏ]){VERSION}", HIDDEN, text)
    if found or is_writer:
        return labs.sub(HIDDEN, text)
    return re.sub(rf"(?<=noreply@)(?i:{lab})", HIDDEN, text)
