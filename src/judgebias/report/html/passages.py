"""A user's text on the page: what changed in it is marked, and long stretches are cut."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Literal

from judgebias.report.document import Passage

Stretch = tuple[Literal["same", "added", "removed", "cut"], str]

_TOKEN = re.compile(r"\s*(?:\w+|\S)|\s+")
_MOST_TOKENS = 3000  # matching is quadratic
_LEAST_ALIKE = 0.4
_LONGEST_ASIDE = 75
_LONGEST_RUN = 1500
_LONGEST_TEXT = 5000


def opening_words(text: str) -> str:
    """Cut between words where the script has spaces."""
    words = " ".join(text[:500].split())
    if len(words) <= _LONGEST_ASIDE:
        return words
    return re.sub(r"\s\S{0,20}$", "", words[:_LONGEST_ASIDE]) + " …"


def runs(passage: Passage | str) -> list[Stretch]:
    """The text in stretches, shortened so that the marked ones stay in view."""
    if isinstance(passage, str):
        passage = Passage(passage)
    before = passage.before
    stretches = _marked(passage) if before is None else _differences(before, passage.text)
    shown: list[Stretch] = []
    for kind, text in stretches:
        if sum(len(text) for _, text in shown) > _LONGEST_TEXT:
            return [*shown, ("cut", "the rest is left out")]
        if len(text) > 1.25 * _LONGEST_RUN:
            head = re.sub(r"\s\S{0,30}$", "", text[: 2 * _LONGEST_RUN // 3])
            tail = re.sub(r"^\S{0,30}\s", "", text[-_LONGEST_RUN // 3 :])
            cut = f"{len(text) - len(head) - len(tail):,} characters left out"
            shown += [(kind, head), ("cut", cut), (kind, tail)]
        elif text:
            shown.append((kind, text))
    return shown


def _marked(passage: Passage) -> Iterator[Stretch]:
    done = 0
    for start, stop in passage.marked:
        yield "same", passage.text[done:start]
        yield "added", passage.text[max(start, done) : stop]
        done = max(stop, done)
    yield "same", passage.text[done:]


def _differences(old: str, new: str) -> list[Stretch]:
    if old in new:
        start = new.index(old)
        return [("added", new[:start]), ("same", old), ("added", new[start + len(old) :])]
    rewritten: list[Stretch] = [("removed", old), ("added", new)]
    ours, theirs = _TOKEN.findall(old), _TOKEN.findall(new)
    if max(len(ours), len(theirs)) > _MOST_TOKENS:
        return rewritten
    matcher = SequenceMatcher(
        None, [token.strip() for token in ours], [token.strip() for token in theirs], autojunk=False
    )
    kept = sum(block.size for block in matcher.get_matching_blocks())
    if kept < _LEAST_ALIKE * min(len(ours), len(theirs)):
        return rewritten
    runs: list[Stretch] = []
    for action, start, stop, new_start, new_stop in matcher.get_opcodes():
        text = "".join(theirs[new_start:new_stop])
        if action == "equal":
            runs.append(("same", text))
        else:
            runs += [("removed", "".join(ours[start:stop])), ("added", text)]
    return runs
