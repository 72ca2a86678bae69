"""How each kind of value is written: a verdict on a pair, a score, and a pass or fail."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from judgebias.judge.backend import Failure, Task

EDGES = " \t\r\n*_`.!\"'[]()"
"""Markup and punctuation around a value."""
OTHER_SCRIPT = re.compile(r"[^\W\x00-\u024f]")
"""A letter that is not Latin."""

_SHARES = {
    **dict.fromkeys(["a", "first", "a>b", "a>>b", "b<a", "b<<a"], 1.0),
    **dict.fromkeys(["b", "second", "b>a", "b>>a", "a<b", "a<<b"], 0.0),
    **dict.fromkeys(["c", "tie", "draw", "a=b", "b=a"], 0.5),
}
_GRADES = {
    **dict.fromkeys(["pass", "passed", "yes", "true", "correct", "good", "1", "1.0"], 1.0),
    **dict.fromkeys(["fail", "failed", "no", "false", "incorrect", "bad", "0", "0.0"], 0.0),
}
_SIDE = r"(?:(?:assistant|response|answer|output|model|option)[ _]?)"
_NUMBER = r"[-+]?(?:\d{1,20}(?:\.\d{1,20})?|\.\d{1,20})(?:e[-+]?\d{1,3})?"
_SCORE = rf"({_NUMBER})(?:[*_\]( ]{{0,4}}(?:/|out of) ?({_NUMBER}))?"
_GRADE = "(?:pass(?:ed)?|fail(?:ed)?|yes|no|true|false|(?:in)?correct)"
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


def _share(said: str) -> float | None:
    name = re.sub(rf"^{_SIDE}| (?:wins|is (?:the )?better)$", "", said.strip(EDGES).lower())
    return _SHARES.get(name.strip(EDGES).replace(" ", ""))


def score_in(said: str) -> re.Match[str] | None:
    """The score, and what it is out of."""
    number = said.lstrip(EDGES.replace(".", "")).rstrip(EDGES)
    return re.fullmatch(rf"{_SCORE}(?: points?| stars?)?", number, re.I)


VERDICTS = Notation(
    meaning=_share,
    keys=(
        *("final_verdict", "overall_winner", "verdict", "winner"),
        *("choice", "preference", "better"),
    ),
    nouns="winner|verdict",
    vague_nouns=f"{_CONCLUSION}|choice|answer",
    value=rf"{_SIDE}?\(?(?:[ab] ?[<>=]{{1,2}} ?[ab]|[abc]|tie|draw|(?:first|second)(?!,))"
    r"(?:[)*_]{0,3} (?:wins|is (?:the )?better))?",
    hints=r"\b(?:(?-i:[ABC])|first|second|tie|draw|other|former|latter|neither|equal\w*)\b",
    several=Failure.SEVERAL_VERDICTS,
)
SCORES = Notation(
    meaning=lambda said: float(stated[1]) if (stated := score_in(said)) else None,
    keys=("final_score", "overall_score", "overall", "score", "rating", "grade"),
    nouns="score|rating|grade",
    vague_nouns=_CONCLUSION,
    value=rf"{_SCORE}(?![.,]\d)(?: points?| stars?)?",
    # Not a year, nor the number of a step.
    hints=r"(?<![\d./])(?<!out of )(?!^\d+[.)] )\d{1,3}(?:\.\d+)?(?!\d)"
    r"|\b(?:zero|a one|one out|two|three|four|five|six|seven|eight|nine|ten)\b",
    several=Failure.SEVERAL_SCORES,
)
GRADES = Notation(
    meaning=lambda said: _GRADES.get(said.strip(EDGES).lower()),
    keys=(
        *("final_verdict", "overall", "pass", "passed", "verdict", "correct", "is_correct"),
        *("result", "grade", "label", "score"),
    ),
    nouns="verdict|grade",
    vague_nouns=f"{_CONCLUSION}|answer|score|pass(?:ed)?|correct",
    value=rf"{_GRADE}|good|bad|[01](?![.,]\d)",
    hints=r"(?P<fail>(?:\bnot|n't|\bnever|\bcannot)\b(?: \w+)?"
    r"|\b(?:fail\w*|no|false|incorrect|wrong|bad|reject\w*|unacceptable)\b)"
    r"|\b(?P<pass>pass\w*|yes|true|correct|right|good|fine|meets|satisf\w+|accept\w*)\b"
    r"|\b(?:part(?:ial)?ly|mostly|somewhat|out of)\b",
    # A word on a line of its own, or a sentence that says nothing else.
    unlabelled=rf"^[*_# ]{{0,4}}(?P<value>{_GRADE}(?=[*_.! ]{{0,4}}$)"
    rf"|yes(?=, {_ANSWER_IS} correct\.?$)|no(?=, {_ANSWER_IS} (?:in|not )correct\.?$)).*",
    several=Failure.SEVERAL_VERDICTS,
)


def notation_of(task: Task) -> Notation:
    return VERDICTS if not task.scale else GRADES if task.scale.pass_fail else SCORES
