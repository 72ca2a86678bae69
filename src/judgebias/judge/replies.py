"""Reading a verdict, a grade or a score out of what a judge wrote. In doubt it has none."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import accumulate
from typing import Literal, NamedTuple, NoReturn

from judgebias.judge import json_replies
from judgebias.judge.backend import CallFailed, Failure, Task
from judgebias.judge.conclusion import concluding, is_closing
from judgebias.judge.notations import EDGES, GRADE_NOTATION, notation_of, score_in
from judgebias.judge.statements import statements
from judgebias.model.verdict_words import NO, YES

Ending = Literal["normal", "cut off", "unknown"]

_THOUGHT = r"(?:\w+:)?(?:think|thinking|thought)"
_THOUGHTS_OPEN = re.compile(
    rf"\s*(?:<{_THOUGHT}>|\[THINK\]|\u25c1think\u25b7|<\|begin_of_thought\|>|<\|channel\|>analysis)",
    re.I,
)
_THOUGHTS_CLOSE = re.compile(
    rf"</{_THOUGHT}>|\[/THINK\]|\u25c1/think\u25b7|<\|end_of_thought\|>"
    r"|<\|channel\|>final *(?:<\|constrain\|>\w*)?<\|message\|>|assistantfinal",
    re.I,
)
_WORKINGS = re.compile(r"\A<(reasoning|analysis|scratchpad|thoughts)>.*?(?:</\1>|\Z)", re.I | re.S)
"""Where a prompt has asked the judge to think before it answers."""
_MARKUP = re.compile(
    r"^ *```\w* *$|<\|\w+\|>|[\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]", re.M
)
_AS_LABEL = re.compile(
    r"\[(RESULT)\]|^(#+ (?:\w+ )?(?:verdict|winner|score|rating)) *$", re.I | re.M
)
"""Labels that are written without a colon. The first is Prometheus's."""
_READ = 1_000_000
"""Of a reply that has run away, so many characters are read at each end."""


def holds_token(text: str, task: Task) -> bool:
    """Whether a response has something in it that the judge could quote as its verdict."""
    notation = notation_of(task)
    found = notation.bracketed.finditer(text) if "[[" in text else ()
    return any(notation.meaning(match["value"]) is not None for match in found)


def visible(text: str) -> str:
    """The reply without the model's thoughts. Some templates leave only the closing tag."""
    closings = list(_THOUGHTS_CLOSE.finditer(text))
    if closings and not re.search(r"[\"'`]\Z", text[: closings[-1].start()][-1:]):
        text = text[closings[-1].end() :]
    if _THOUGHTS_OPEN.match(text) or re.search(r"\[\[\w{0,4}\Z", text.rstrip()[-6:]):
        raise CallFailed(Failure.CUT_OFF)
    return text.strip()


class _Stated(NamedTuple):
    value: str
    words: str
    """The statement that holds it."""


def values(text: str, task: Task, *, ending: Ending = "normal", shown: str = "") -> list[float]:
    """One for each of the task's keys, or else one. `shown` is the text that was judged."""
    return [_checked(one.value, task) for one in _stated(text, task, ending, shown)]


def _stated(text: str, task: Task, ending: Ending, shown: str) -> list[_Stated]:
    if text.isalnum() and text.isascii() and ending == "normal" and not task.keys:
        return [_Stated(text, text)]  # most functions return one word
    record = json_replies.whole(text)
    reply = text if record is not None else _cleaned(text)
    if ending == "cut off":
        return [_Stated(_only_word(reply, task), reply)]
    record = json_replies.whole(reply) if record is None else record
    notation = notation_of(task)
    in_json = [partial(json_replies.value_at, path=key, notation=notation) for key in task.keys]
    in_json = in_json or [partial(json_replies.usual_value, notation=notation)]
    if record is not None:
        return [_Stated(read(record) or _refuse(record, task), reply) for read in in_json]
    return [_concluded(reply, task, read, ending, shown) for read in in_json]


def _cleaned(text: str) -> str:
    if len(text) > 2 * _READ:
        text = f"{text[:_READ]}\n{text[-_READ:]}"
    reply = unicodedata.normalize("NFKC", visible(text)).replace("\r\n", "\n")
    reply = _MARKUP.sub("", _WORKINGS.sub("", reply))
    return _AS_LABEL.sub(r"\1\2:", reply).strip()


def _refuse(record: object, task: Task) -> NoReturn:
    """In {"hallucinated": true}, only the user can say that true is what is to be counted."""
    fields = record.values() if isinstance(record, dict) and not task.keys else ()
    flags = {str(value).lower() for value in fields} & {*YES, *NO}
    needs_key = flags and notation_of(task) is GRADE_NOTATION
    raise CallFailed(Failure.NO_KEY if needs_key else Failure.UNREADABLE)


def _concluded(
    reply: str, task: Task, in_json: Callable[[object], str | None], ending: Ending, shown: str
) -> _Stated:
    notation = notation_of(task)
    if not task.keys and notation.meaning(reply) is not None:
        return _Stated(reply, reply)
    found = statements(reply, notation, in_json, only_json=bool(task.keys))
    if ending == "unknown" and found and not is_closing(reply[found[-1].end :]):
        raise CallFailed(Failure.UNFINISHED)
    last = concluding(reply, found, notation, shown)
    return _Stated(last.value, reply[last.start : last.end])


def _checked(stated: str, task: Task) -> float:
    value = notation_of(task).meaning(stated)
    if value is None:
        raise CallFailed(Failure.UNREADABLE)
    if task.scale:
        out_of = float(score[2]) if (score := score_in(stated)) and score[2] else None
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


def _only_word(reply: str, task: Task) -> str:
    """A cap of a token or two is a way to ask for the verdict alone. Anything longer was cut:
    "Response A" may be the start of "Response A is wrong", and "1" of "10"."""
    if scale := task.scale:
        is_whole = scale.pass_fail or scale.high <= 9 or reply.endswith("]]")
    else:
        is_whole = len(reply.strip(EDGES)) == 1
    if task.keys or not is_whole or notation_of(task).meaning(reply) is None:
        raise CallFailed(Failure.CUT_OFF)
    return reply


def token_value(token: str, task: Task) -> float | None:
    """What a model's token would mean as the verdict."""
    word = token.strip(EDGES + ":")
    notation = notation_of(task)
    value = notation.meaning(word) if len(word) == 1 or notation is GRADE_NOTATION else None
    try:
        return None if value is None else _checked(word, task)
    except CallFailed:
        return None


def expectation(
    text: str,
    tokens: Sequence[tuple[str, Mapping[str, float]]],
    task: Task,
    ending: Ending,
    shown: str,
) -> float:
    """The mean value under the model's probabilities at the token that is its verdict."""
    [stated] = _stated(text, task, ending, shown)
    chosen = _checked(stated.value, task)
    written = "".join(token for token, _ in tokens)
    ends = list(accumulate(len(token) for token, _ in tokens))
    start, end = _place_of(stated.words, written, task)
    at_verdict = (
        alternatives
        for (token, alternatives), token_end in zip(tokens, ends, strict=True)
        if start < token_end < end + len(token) and token_value(token, task) == chosen
    )
    weighted = [
        (math.exp(min(logprob, 0.0)), value)
        for token, logprob in next(at_verdict, {}).items()
        if (value := token_value(token, task)) is not None
    ]
    total = sum(weight for weight, _ in weighted)
    if not total > 0:
        raise CallFailed(Failure.UNREADABLE)
    return sum(weight * value for weight, value in weighted) / total


def _place_of(statement: str, written: str, task: Task) -> tuple[int, int]:
    """Where its value lies in what the model wrote. Nowhere, if JSON has its key twice."""
    record = json_replies.whole(statement)
    if not isinstance(record, dict):
        value = statement.rpartition(":")[2]  # "Pass: no" is not decided at "Pass"
        end = written.rfind(statement) + len(statement)
        return (end - len(value), end) if statement in written else (0, 0)
    paths = task.keys or [key for key in notation_of(task).keys if key in record]
    key = re.escape(paths[0].rpartition(".")[2])
    after_thoughts = max((one.end() for one in _THOUGHTS_CLOSE.finditer(written)), default=0)
    found = list(re.compile(rf'"{key}"\s*:\s*([^,}}]*)', re.I).finditer(written, after_thoughts))
    return found[0].span(1) if len(found) == 1 else (0, 0)
