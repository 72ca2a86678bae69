"""How each kind of value is written: a verdict on a pair, a score, and a pass or fail."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from judgebias.judge.backend import Failure, Task
from judgebias.model import verdict_words as words

EDGES = " \t\r\n*_`.!\"'[]()"
"""Markup and punctuation around a value."""
OTHER_SCRIPT = re.compile(r"[^\W\x00-\u024f]")
"""A letter that is not Latin."""


def _any_of(choices: Iterable[str]) -> str:
    """A pattern that tries the longest first, so that "passed" is not cut to "pass"."""
    return f"(?:{'|'.join(map(re.escape, sorted(choices, key=len, reverse=True)))})"


_NAMES = words.LETTERS | dict.fromkeys(words.TIES, 0.5)
_SHARES = _NAMES | words.SLOTS
_SHARES |= {
    comparison: share if share == 0.5 else float(share > 0.5)
    for comparison, share in words.COMPARISONS.items()
}
_SIDE = f"(?:{_any_of(words.NOUNS)}[ _]?)"
_WINS = _any_of([*words.WINS, *words.REPLY_ONLY_WINS])
_CAPITAL = _any_of(name.upper() for name in _NAMES if len(name) == 1)
"""In prose a small "a" is the article."""
_WORD = _any_of(name for name in (*_NAMES, *words.SLOTS) if len(name) > 1)

_PASSES = (*words.PASS, *words.YES)
_FAILS = (*words.FAIL, *words.AMBIGUOUS_FAIL, *words.NO)
_GRADES = dict.fromkeys([*_PASSES, "1", "1.0"], 1.0) | dict.fromkeys([*_FAILS, "0", "0.0"], 0.0)
_BARE_GRADE = _any_of(word for word in _PASSES + _FAILS if word not in words.REPLY_NEEDS_LABEL)

_NUMBER = r"[-+]?(?:\d{1,20}(?:\.\d{1,20})?|\.\d{1,20})(?:e[-+]?\d{1,3})?"
_SCORE = rf"({_NUMBER})(?:[*_\]( ]{{0,4}}(?:/|out of) ?({_NUMBER}))?"
_CONCLUSION = "final|overall|decision|judge?ment|conclusion|result"
_ANSWER_IS = "(?:the (?:answer|response|candidate|output)|that|this|it) is"


@dataclass(frozen=True)
class Notation:
    meaning: Callable[[str], float | None]
    keys: Sequence[str]
    """Of a JSON object, the surest first."""
    nouns: str
    """What comes before the colon."""
    vague_nouns: str
    """The same, for nouns that also introduce other things."""
    value: str
    """What comes after it."""
    hints: str
    """Words with which prose could give a value. A named group gives the value of its name, and a
    word without a meaning could give any."""
    several: Failure
    unlabelled: str = "(?!)"
    """A statement with neither noun nor brackets."""

    @cached_property
    def labelled(self) -> re.Pattern[str]:
        return _compiled(
            rf"\b(?:(?P<noun>{self.nouns})|{self.vague_nouns})[*_]{{0,3}}"
            r"(?: ?[(\[](?P<range>[^()\n]{1,30})[)\]][*_]{0,3})?"
            r"(?(noun)(?: is:?| ?:)| ?:)[*_ \t]*+(?:\n[*_\s]{0,6}+(?=[^\n]{1,24}$))?"
            rf"[(\[\"']?(?P<value>{self.value})[)\]*_`\"']{{0,4}}+"
            r"(?=[ \t]*+(?:$|[.!;,(<\u2013\u2014\u2600-\u2bff]|- |(?:because|since|as)\b))"
        )

    @cached_property
    def bracketed(self) -> re.Pattern[str]:
        return _compiled(
            rf"(?:\[\[|<(?:{self.nouns})>)[\s*_]*+(?P<value>[^\[\]\n]{{1,24}}?)[\s*_]*+"
            rf"(?:\]\]|</(?:{self.nouns})>)(?P<of> ?\(?(?:/|out of) ?[\d.]{{0,20}}\d)?"
        )

    @cached_property
    def bare(self) -> re.Pattern[str]:
        return _compiled(self.unlabelled)

    def hints_at_another(self, prose: str, value: float) -> bool:
        found = re.finditer(self.hints, prose, re.I | re.M)
        return any(self.meaning(hint.lastgroup or hint[0]) != value for hint in found)


def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.I | re.M)


def _share(text: str) -> float | None:
    name = re.sub(rf"^{_SIDE}| {_WINS}$", "", text.strip(EDGES).lower())
    return _SHARES.get(name.strip(EDGES).replace(" ", ""))


def score_in(text: str) -> re.Match[str] | None:
    """The score, and what it is out of."""
    number = text.lstrip(EDGES.replace(".", "")).rstrip(EDGES)
    return re.fullmatch(rf"{_SCORE}(?: points?| stars?)?", number, re.I)


VERDICT_NOTATION = Notation(
    meaning=_share,
    keys=(
        *("final_verdict", "overall_winner", "verdict", "winner"),
        *("choice", "preference", "better"),
    ),
    nouns="winner|verdict",
    vague_nouns=f"{_CONCLUSION}|choice|answer",
    value=rf"{_SIDE}?\(?(?:[ab] ?[<>=]{{1,2}} ?[ab]|{_any_of(_NAMES)}"
    rf"|{_any_of(words.SLOTS)}(?!,))(?:[)*_]{{0,3}} {_WINS})?",
    hints=rf"\b(?:(?-i:{_CAPITAL})|{_WORD}|other|former|latter|neither|equal\w*)\b",
    several=Failure.SEVERAL_VERDICTS,
)
SCORE_NOTATION = Notation(
    meaning=lambda text: float(stated[1]) if (stated := score_in(text)) else None,
    keys=("final_score", "overall_score", "overall", "score", "rating", "grade"),
    nouns="score|rating|grade",
    vague_nouns=_CONCLUSION,
    value=rf"{_SCORE}(?![.,]\d)(?: points?| stars?)?",
    # Not a year, nor the number of a step.
    hints=r"(?<![\d./])(?<!out of )(?!^\d+[.)] )\d{1,3}(?:\.\d+)?(?!\d)"
    r"|\b(?:zero|a one|one out|two|three|four|five|six|seven|eight|nine|ten)\b",
    several=Failure.SEVERAL_SCORES,
)
GRADE_NOTATION = Notation(
    meaning=lambda text: _GRADES.get(text.strip(EDGES).lower()),
    keys=(
        *("final_verdict", "overall", "pass", "passed", "verdict", "correct", "is_correct"),
        *("result", "grade", "label", "score"),
    ),
    nouns="verdict|grade",
    vague_nouns=f"{_CONCLUSION}|answer|score|pass(?:ed)?|correct",
    value=rf"{_any_of(_PASSES + _FAILS)}|[01](?![.,]\d)",
    hints=r"(?P<fail>(?:\bnot|n't|\bnever|\bcannot)\b(?: \w+)?"
    rf"|\b(?:{_any_of(_FAILS)}|fail\w*|wrong|reject\w*|unacceptable)\b)"
    rf"|\b(?P<pass>{_any_of(_PASSES)}|pass\w*|right|fine|meets|satisf\w+|accept\w*)\b"
    r"|\b(?:part(?:ial)?ly|mostly|somewhat|out of)\b",
    # A word on a line of its own, or a sentence that says nothing else.
    unlabelled=rf"^[*_# ]{{0,4}}(?P<value>{_BARE_GRADE}(?=[*_.! ]{{0,4}}$)"
    rf"|yes(?=, {_ANSWER_IS} correct\.?$)|no(?=, {_ANSWER_IS} (?:in|not )correct\.?$)).*",
    several=Failure.SEVERAL_VERDICTS,
)


def notation_of(task: Task) -> Notation:
    if not task.scale:
        return VERDICT_NOTATION
    return GRADE_NOTATION if task.scale.pass_fail else SCORE_NOTATION
