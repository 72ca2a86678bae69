"""Which of a column's values name a category, and which are texts that a report can withhold."""

from __future__ import annotations

import re
from collections.abc import Collection

from judgebias.model.phrases import UNSPACED

_MOST_WORDS = 3
_LONGEST_NAME = 64  # Room for a model's full id, which counts as few words.
_FEW = 0.25  # With a larger share of texts, a column's short values are likely texts too.

_WORD = rf"[{UNSPACED}]{{1,3}}|\w[^\s{UNSPACED}]*"  # Slow to compile, and seldom needed.
_PROSE = re.compile(r'[?!"@{}\n\u3002\uff01\uff0c\uff1f\u061f]|[.,:;]$|\.\s|://')
_OF_TEXTS = re.compile(
    r"(?:^|[\W_]|(?<=[a-z])(?=[A-Z]))"
    r"(?i:(?:prompt|instruction|question|query|input|message|context|passage|document|text"
    r"|response|answer|output|completion|reference|expected|gold|target|truth|solution"
    r"|reply|summary|reasoning|rationale|explanation|comment|note)s?(?:[\W_](?:a|b|swapped|\d+))?)$"
)


def is_name(value: str) -> bool:
    """Whether it is a few words, and no sentence or address."""
    is_short = len(value) <= _LONGEST_NAME and len(re.findall(_WORD, value)) <= _MOST_WORDS
    return is_short and not _PROSE.search(value)


def texts_among(values: Collection[str], column: str) -> set[str]:
    """In a column of texts, the short ones are texts too: a gold answer may be one word."""
    filled = set(values) - {""}
    texts = {value for value in filled if not is_name(value)}
    return filled if _OF_TEXTS.search(column) or len(texts) > _FEW * len(filled) else texts
