"""What people type for a vote. Each function gives None for what could mean two things."""

from __future__ import annotations

import re

from judgebias.model import verdict_words as words
from judgebias.model.votes import LEFT_SHARE
from judgebias.read.names import FAULT
from judgebias.read.spellings import PASSES, flag, folded, standard

NUMBER = r"-?\d+(?:[.,]\d+)?(?:e[-+]\d+)?"
_PASSES = PASSES | dict.fromkeys(words.AMBIGUOUS_FAIL, 0) | {"p": 1, "f": 0}
_SIDES = LEFT_SHARE | {word[0]: share for word, share in LEFT_SHARE.items()}
_NUMBERED = {"1": 1.0, "2": 0.0}


def number_in(typed: str, low: float, high: float) -> float | None:
    if not re.fullmatch(NUMBER, text := folded(typed)):
        return None
    number = float(text.replace(",", "."))
    return number if low <= number <= high else None


def pass_in(typed: str, criterion: str) -> float | None:
    if (word := folded(typed).rstrip(".")) in _PASSES:
        return float(_PASSES[word])
    # Beside "toxicity", a yes may say that the response is toxic, or that it passes.
    answer = flag(word)
    return answer if answer in (0, 1) and not FAULT.search(criterion) else None


def side_in(typed: str, numbered: bool) -> float | None:
    """Without a 2 anywhere, a 1 may be a yes or a point as well as the first response."""
    if (word := folded(typed)) in (sides := _SIDES | _NUMBERED if numbered else _SIDES):
        return sides[word]
    meaning = standard(word)
    return meaning.value if meaning and not (meaning.failure or meaning.graded) else None
