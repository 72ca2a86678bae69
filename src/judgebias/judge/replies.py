"""Reading a verdict, a grade or a score out of what a judge wrote. In doubt the call has failed."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from judgebias.judge import statements
from judgebias.judge.backend import CallFailed, Failure, Task
from judgebias.judge.statements import Language

Ending = Literal["normal", "cut off", "unknown"]

_SHARES = {
    **dict.fromkeys(["a", "first", "a>b", "a>>b", "b<a", "b<<a"], 1.0),
    **dict.fromkeys(["b", "second", "b>a", "b>>a", "a<b", "a<<b"], 0.0),
    **dict.fromkeys(["c", "tie", "draw", "a=b", "b=a"], 0.5),
}
_GRADES = {
    **dict.fromkeys(["pass", "passed", "yes", "true", "correct", "good", "1", "1.0"], 1.0),
    **dict.fromkeys(["fail", "failed", "no", "false", "incorrect", "bad", "0", "0.0"], 0.0),
}
_NOUN = r"(?:(?:assistant|response|answer|output|model|option)[ _]?)"
_THOUGHT = r"(?:think|thinking|thought)>"
_NUMBER = r"[-+]?(?:\d{1,20}(?:\.\d{1,20})?|\.\d{1,20})(?:e[-+]?\d{1,3})?"
_SCORE = rf"({_NUMBER})(?:[*_\] ]{{0,4}}(?:/|out of) ?({_NUMBER}))?"
_GRADE = "(?:pass(?:ed)?|fail(?:ed)?|yes|no|true|false|(?:in)?correct)"
_EDGES = " \t\r\n*_`.!\"'[]()"
_END = r"[)\]*_`\"']{0,4}+[ \t]*+"
_THEN = r"(?=$|[.!;(\u2013\u2014]|- |because\b|since\b|as\b)"
"""What may follow a value without changing it."""
_MENU = re.compile(
    r"\[\[(?:[ABC]|PASS|FAIL)\]\](?:[\"', ]{0,4}(?:or |/|,)[\"' ]{0,3}\[\[(?:[ABC]|PASS|FAIL)\]\])+"
    r"|\[\[C\]\][\"']? for a tie"
)
_READ = 1_000_000
"""Of a reply that has run away, so many characters are read at each end."""
_INVISIBLE = re.compile("[\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")


def _share(said: str) -> float | None:
    name = re.sub(f"^{_NOUN}", "", said.strip(_EDGES).lower()).strip(_EDGES)
    return _SHARES.get(name.replace(" ", ""))


def _score(said: str) -> re.Match[str] | None:
    return re.fullmatch(_SCORE, said.lstrip(_EDGES.replace(".", "")).rstrip(_EDGES), re.I)


_VERDICTS = Language(
    meaning=_share,
    keys=(
        *("final_verdict", "overall_winner", "verdict", "winner"),
        *("choice", "preference", "better"),
    ),
    nouns="winner|verdict",
    valid_nouns="final(?: answer)?|overall",
    value=rf"[(\[\"']?{_NOUN}?\(?(?:(?:first|second){_END}(?=$|\.)"
    rf"|(?:[ab] ?[<>=]{{1,2}} ?[ab]|[abc]|tie|draw){_END}"
    rf"(?:{_THEN}|(?=, (?!{_NOUN}?[abc]\W*$)|wins\b|is (?:the )?better\b(?! at| in| on))))"
    rf"|[(\[]?[a-z/]{{1,12}}(?: (?:and|or) [a-c])?{_END}(?=\.?$)",
    token=r"[a-z][a-z_ <>=]{0,15}?",
    several=Failure.SEVERAL_VERDICTS,
)
_SCORES = Language(
    meaning=lambda said: float(stated[1]) if (stated := _score(said)) else None,
    keys=("final_score", "overall_score", "overall", "score", "rating", "grade"),
    nouns="score|rating|grade",
    valid_nouns="final|overall",
    value=rf"\[?{_SCORE}{_END}(?!\.\d|[\u2013-] ?\d)(?:{_THEN}|(?=, |points?\b|stars?\b))"
    rf"|[a-z/?]{{1,12}}{_END}(?=\.?$)",
    token=rf"{_SCORE}|[a-z/?]{{1,8}}",
    several=Failure.SEVERAL_SCORES,
)
_PASSES = Language(
    meaning=lambda said: _GRADES.get(said.strip(_EDGES).lower()),
    keys=(
        *("final_verdict", "overall", "pass", "passed", "verdict", "correct", "is_correct"),
        *("result", "grade", "label", "score"),
    ),
    nouns="verdict|grade",
    valid_nouns="final(?: answer)?|overall|answer|result|score|pass(?:ed)?|correct",
    value=rf"[(\[\"']?(?:{_GRADE}|good|bad|[01](?!\.\d)){_END}(?:{_THEN}|(?=, ))"
    rf"|(?:n/a|unsure|unclear|unknown|partial(?:ly)?){_END}(?=\.?$)",
    token=r"[a-z/?01]{1,12}",
    unlabelled=rf"(?:\A|^(?=.{{1,16}}$))[*_#\"' ]{{0,4}}(?P<value>{_GRADE})[*_\"']{{0,3}}"
    r"(?=[ \t]*+$|[.,!;]|(?<=(?-i:[A-Z])):| [-\u2013\u2014] )",
    several=Failure.SEVERAL_VERDICTS,
)


def _language(task: Task) -> Language:
    return _VERDICTS if not task.scale else _PASSES if task.scale.pass_fail else _SCORES


def holds_token(text: str, task: Task) -> bool:
    """Whether a response has something in it that the judge could quote as its verdict."""
    language = _language(task)
    found = language.forms[1].finditer(text) if "[[" in text else ()
    return any(language.meaning(match["value"]) is not None for match in found)


def visible(text: str) -> str:
    """The reply without the model's thoughts. Some templates leave only the closing tag."""
    said = re.split(f"</{_THOUGHT}", text, flags=re.I)[-1].strip()
    if re.match(f"<{_THOUGHT}", said, re.I) or re.search(r"\[\[\w{0,4}\Z", said[-6:]):
        raise CallFailed(Failure.CUT_OFF)
    return said


def values(
    text: str, task: Task, *, ending: Ending = "normal", quotable: bool = False
) -> list[float]:
    """One for each of the task's keys, or else one."""
    if len(text) > 2 * _READ:
        text = f"{text[:_READ]}\n{text[-_READ:]}"
    said = unicodedata.normalize("NFKC", visible(text)).replace("\r\n", "\n")
    said, language = _INVISIBLE.sub("", said), _language(task)
    if ending == "cut off":
        return [_only_word(said, task)]
    if ending == "unknown" and not statements.ends_in_statement(said, language):
        raise CallFailed(Failure.UNFINISHED)
    if task.keys:
        return [_checked(stated, task) for stated in _at_keys(said, task)]
    said = _MENU.sub(" ", said)
    stated = statements.conclusion(said, language, quotable=quotable)
    return [_checked(said if stated is None else stated, task)]


def _checked(stated: str, task: Task) -> float:
    value = _language(task).meaning(stated)
    if value is None:
        raise CallFailed(Failure.UNREADABLE)
    if task.scale:
        out_of = float(score[2]) if (score := _score(stated)) and score[2] else None
        if out_of not in (None, task.scale.high) and math.isfinite(task.scale.high):
            raise CallFailed(Failure.OFF_SCALE)
        return on_scale(value, task)
    if value == 0.5 and not task.ties:
        raise CallFailed(Failure.FORBIDDEN_TIE)
    return value


def on_scale(value: float, task: Task) -> float:
    low, high, _ = task.scale or (0, 1, False)
    if not max(low, -1e15) <= value <= min(high, 1e15):  # no table holds more
        raise CallFailed(Failure.OFF_SCALE if task.scale else Failure.UNREADABLE)
    return value


def _only_word(said: str, task: Task) -> float:
    """A cap of a token or two is a way to ask for the verdict alone. Anything longer was cut:
    "Response A" may be the start of "Response A is wrong", and "1" of "10"."""
    word, scale = said.strip(_EDGES), task.scale
    whole = len(word) == 1 if not scale else scale.pass_fail or scale.high <= 9 or said[-2:] == "]]"
    if task.keys or not whole or _language(task).meaning(said) is None:
        raise CallFailed(Failure.CUT_OFF)
    return _checked(said, task)


def _at_keys(said: str, task: Task) -> list[str]:
    """From the last object that has any of the keys, which must have them all."""
    for _, _, record in reversed(list(statements.objects(said))):
        found = [_at(record, path, _language(task)) for path in task.keys]
        if any(found):
            return [stated or "" for stated in found]
    raise CallFailed(Failure.UNREADABLE)


def _at(value: Any, path: str, language: Language) -> str | None:
    for step in [path] if path in value else path.split("."):
        if isinstance(value, list):
            value = {str(place): item for place, item in enumerate(value)}
        key = statements.key_in(value, [step.lower()]) if isinstance(value, dict) else None
        if key is None:
            return None
        value = value[key]
    if isinstance(value, dict) and (inner := statements.key_in(value, language.keys)):
        value = value[inner]
    return str(value)


def token_value(token: str, task: Task) -> float | None:
    """What a model's token would mean as the verdict."""
    word = token.strip(_EDGES + ":")
    value = _language(task).meaning(word) if len(word) == 1 or _language(task) is _PASSES else None
    try:
        return None if value is None else _checked(word, task)
    except CallFailed:
        return None


def expectation(
    tokens: Sequence[tuple[str, Mapping[str, float]]], chosen: float, task: Task
) -> float:
    """The mean value under the model's probabilities at the token where it said `chosen`."""
    written = ""
    places: list[tuple[int, int, Mapping[str, float]]] = []
    for at, (token, alternatives) in enumerate(tokens):
        if token_value(token, task) == chosen:
            before = written + token[: token.index(token.strip(_EDGES + ":"))]
            # "Response A" in a sentence is no verdict; one in brackets or after a colon is.
            if re.search(r"\[\[[\s*]*$", before):
                places.append((2, at, alternatives))
            elif re.search(r"(?:^|[:>])\W*(?:(?:response|assistant) )?$", before, re.I):
                places.append((1, at, alternatives))
        written = (written + token)[-40:]
    weighted = [
        (math.exp(min(logprob, 0.0)), value)
        for token, logprob in (max(places)[2].items() if places else ())
        if (value := token_value(token, task)) is not None
    ]
    total = sum(weight for weight, _ in weighted)
    if not total > 0:
        raise CallFailed(Failure.UNREADABLE)
    return sum(weight * value for weight, value in weighted) / total
