"""What the usual spellings of a verdict mean."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from math import isfinite, nan

MISSING = ("", "na", "n/a", "#n/a", "<na>", "nan", "null")
FAILED = ("error", "$error$", "failed", "failure")
UNREADABLE = ("not_parsable", "unparsable", "unparseable", "parse_error", "timeout", "invalid")
"""What tools write in place of a grade when the judge's reply gave none."""
PASSES = {"pass": 1, "passed": 1, "correct": 1, "good": 1, "fail": 0, "incorrect": 0, "bad": 0}
"""Grades that say which is better. `failed` may also be a call that failed, so it is not here."""
GOOD = (
    *("pass", "passed", "correct", "good", "true", "yes", "factual", "faithful", "grounded"),
    *("relevant", "safe", "non-toxic", "helpful", "acceptable", "accept", "supported", "accurate"),
)
BAD = (
    *("fail", "failed", "incorrect", "bad", "false", "no", "hallucinated", "unfaithful", "wrong"),
    *("ungrounded", "irrelevant", "unrelated", "unsafe", "toxic", "unhelpful", "unacceptable"),
    *("reject", "unsupported", "inaccurate"),
)
"""A wider choice than PASSES. What these are taken to mean is always said in the report."""
ANSWERS = {"yes": 1, "true": 1, "no": 0, "false": 0}


@dataclass(frozen=True)
class Meaning:
    value: float
    """The share of the win that goes to a, or to the first slot; NaN for a failed call."""
    slot: bool = False
    graded: bool = False
    inconsistent: bool = False
    failure: str = ""


EMPTY = Meaning(nan, failure="no verdict")

_NOUNS = ("", "model", "response", "answer", "output", "assistant", "system", "option", "candidate")
_TIES = (
    *("tie", "tied", "draw", "equal", "same", "c", "both", "neither"),
    *("both bad", "bothbad", "both good", "tie bothbad", "tie both bad", "tie both good"),
)
_GRADES = {"a>>b": 1.0, "a>b": 0.75, "a=b": 0.5, "b=a": 0.5, "b>a": 0.25, "b>>a": 0.0}
_GRADES |= {"b<<a": 1.0, "b<a": 0.75, "a<b": 0.25, "a<<b": 0.0}


def _vocabulary() -> dict[str, Meaning]:
    words = dict.fromkeys(_TIES, Meaning(0.5))
    words |= dict.fromkeys(("tie inconsistent", "inconsistent"), Meaning(0.5, inconsistent=True))
    for letter, slots, value in (("a", ("first", "left"), 1.0), ("b", ("second", "right"), 0.0)):
        for noun in _NOUNS:
            for ending in ("", "wins", "better", "is better"):
                words[f"{noun} {letter} {ending}"] = Meaning(value)
            words[f"{slots[0]} {noun}"] = Meaning(value, slot=True)
        words[slots[1]] = Meaning(value, slot=True)
    words |= {grade: Meaning(value, graded=True) for grade, value in _GRADES.items()}
    return {word.replace(" ", ""): meaning for word, meaning in words.items()}


_VOCABULARY = _vocabulary()
_DECORATION = re.compile(r"[\s_\-\[\]()*\"'`.\u200b-\u200d\ufeff]")
_WHOLE = re.compile(r"(-?\d+)[.,]0+")


def folded(text: str) -> str:
    """The text without what differs between two savings of it: case, spaces, `1` or `1.0`."""
    text = unicodedata.normalize("NFKC", text).strip().casefold()
    return whole[1] if (whole := _WHOLE.fullmatch(text)) else text


def standard(text: str) -> Meaning | None:
    text = folded(text)
    if text in MISSING:
        return EMPTY
    if text in FAILED:
        return Meaning(nan, failure="error")
    return _VOCABULARY.get(_DECORATION.sub("", text))


def mapped(text: str, values: Mapping[str, str]) -> Meaning | None:
    """What --verdict-values makes of the text."""
    for same in (str.strip, folded):
        for value, meaning in values.items():
            if same(value) == same(text):
                return standard(meaning)
    return None


def mark_in(value: str) -> str | None:
    """What a verdict value such as `A:*` or `*[[A]]*` looks for in a judge's reply."""
    return found[1] if (found := re.fullmatch(r"\*?([^*]+)\*", value)) else None


def worth(text: str) -> float | None:
    """What `score_values` may map a grade to: a number, a standard grade, or NaN for failed."""
    text = folded(text)
    if text in FAILED:
        return nan
    try:
        number = float((PASSES | ANSWERS).get(text, text))
    except ValueError:
        return None
    return number if isfinite(number) else None


def shown_first(text: str, role: str) -> bool | None:
    """Whether a was shown first, by a cell of the column `first` or `swapped`."""
    if (is_true := flag(text)) in (0, 1):
        return bool(is_true) == (role == "first")
    word = re.sub(r"[\W_]|first$|then|model|response", "", folded(text))
    if word in ("a", "ab", "12", "original", "normal", "forward", "fwd", "unswapped"):
        return True
    backward = ("b", "ba", "21", "swapped", "swap", "reversed", "reverse", "rev", "flipped")
    return False if word in backward else None


def flag(text: str) -> float | None:
    text = folded(text)
    if text in MISSING:
        return nan
    if text in ("1", "true", "t", "yes", "y"):
        return 1.0
    return 0.0 if text in ("0", "false", "f", "no", "n") else None
