"""Just enough understanding of a response to change it without harming it."""

from __future__ import annotations

import re

_FENCE = re.compile(r"\s*(?:[-*+] +|\d+[.)] +)?(`{3,}+(?!.*`)|~{3,})")
_CODE_LINE = re.compile(
    r"(?: {4}|\t)(?!\s*(?:[-*+]|\d+[.)]) )"  # indented, and no nested list
    r"|\s*(?:def |class \w+[:(]|import |from \S+ import |return\b|#include|#!|//|<[/!\w]|[|$>{}])"
    r"|\s*(?:SELECT|FROM|WHERE|print\(|\\[\[\]a-z]|\"[^\"]*\":|[\w.\[\]]+ [-+*/]?= )"
    r"|.*[{};\[]\s*$"
)
SPAN = ".{1,500}?"
"""Between two marks. The limit keeps a line of marks that never close from taking square time."""
INLINE_CODE = re.compile(rf"(?<!`)(`++){SPAN}(?<!`)\1|\$[^$\n]+\$|\\\({SPAN}\\\)")
_SENTENCE_END = re.compile(r"(?<=[\w)\]\"'][.!?]) +(?![a-z]\.)|(?<=[。\uff01\uff1f])(?=\w)")
_ABBREVIATION = re.compile(r"(?:\b(?:[A-Za-z]|Mrs?|Ms|Dr|Prof|St|vs|etc|al|No)|^\s*\d+)\.$")
_ENGLISH = frozenset({"the", "and", "of", "to", "is", "that", "it", "with", "for", "you", "are"})
_OTHER_LATIN = frozenset(
    re.findall(
        r"\w+",
        "el los las una que por para con es del la le les des une est et dans pour der das und "
        "ist nicht ein eine il che di sono não uma são het een zijn och är jest się yang dan",
    )
)


def lines(text: str) -> list[tuple[str, bool]]:
    """Each line, and whether it is code, a formula or a table, which must stay as it is."""
    return _scan(text)[0]


def ends_inside_code(text: str) -> bool:
    """Whether a code block is left open, so that added text would become part of it."""
    return bool(_scan(text)[1])


def _scan(text: str) -> tuple[list[tuple[str, bool]], str]:
    marked, opened = [], ""
    for line in text.split("\n"):
        fence = _FENCE.match(line)
        marked.append((line, bool(opened or fence or _CODE_LINE.match(line))))
        if not opened:
            opened = fence[1] if fence else ""
        elif line.rstrip().endswith(opened):
            opened = ""
    return marked, opened


def prose(text: str) -> str:
    return "\n".join(line for line, is_code in lines(text) if not is_code)


def sentences(line: str) -> list[str]:
    """The sentences of one line. In doubt, two sentences stay together."""
    protected = {at for span in INLINE_CODE.finditer(line) for at in range(*span.span())}
    found, start, read, quotes, brackets = [], 0, 0, 0, 0
    for end in _SENTENCE_END.finditer(line):
        new, read = line[read : end.start()], end.end()
        quotes += new.count('"')
        brackets += new.count("(") - new.count(")")
        inside = end.start() - 1 in protected and end.start() in protected
        if not (quotes % 2 or brackets > 0 or inside or _ABBREVIATION.search(new)):
            found.append(line[start : end.start()])
            start, brackets = end.end(), 0
    return [*found, line[start:]] if line[start:].strip() else found


def prose_sentences(text: str) -> list[str]:
    return [part for line in prose(text).split("\n") for part in sentences(line)]


def is_english(text: str) -> bool:
    """False only on evidence of another language: "42" and bare code count as English."""
    written = prose(text).lower()
    letters = [letter for letter in written if letter.isalpha()]
    if sum(not letter.isascii() for letter in letters) > 0.2 * len(letters):
        return False
    words = re.findall(r"\w+", written)
    foreign = sum(word in _OTHER_LATIN for word in words)
    return foreign < 2 or foreign <= sum(word in _ENGLISH for word in words)


def stop_count(text: str) -> int:
    """Sentences, as the simplest judge would count them."""
    return len(re.findall(r"[.!?](?!\S)", text))


def word_count(text: str) -> int:
    return len(text.split())
