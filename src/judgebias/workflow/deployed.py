"""A saved judge as a function, whose calls take the way that they took in a run."""

from __future__ import annotations

import asyncio
import contextvars
import inspect
import keyword
import math
import threading
import warnings
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, chdir, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, cast

from judgebias.judge import specs
from judgebias.judge.backend import Judge
from judgebias.judge.blueprint import Blueprint, Saved, saved_in
from judgebias.judge.caller import Caller, Limits
from judgebias.judge.direct import close_with, no_verdict
from judgebias.judge.fields import FIRST, PROMPT, SECOND, Field
from judgebias.judge.functions import Function
from judgebias.judge.session import Session
from judgebias.judge.wrappers import PassMark, layers, scale_of
from judgebias.model.errors import InputError
from judgebias.model.questions import VERDICTS, Reply
from judgebias.read.exchange import question_of

Value = bool | float | str | dict[str, bool | float | str]
"""Whether it passes, a score or probability, a slot's name or "tie", or one for each reply key."""

_Parameter = inspect.Parameter
_MOST_AWAITED = 64
"""Judgments at a time. The event loop's own threads are as few as five."""


@dataclass(frozen=True)
class Judgment:
    """What a loaded judge's `explain` returns."""

    value: Value
    """What the judge itself returns."""
    passed: bool | None
    """Whether the response passes, also where lower is better. None for a pair, for a score
    without a mark, and for several metrics."""
    reasoning: str
    """All that the judge wrote. It is empty if that was a bare value."""


def deployed(
    blueprint: Blueprint, limits: Limits, *, asynchronous: bool, concurrency: int | None = None
) -> Callable[..., Any]:
    judge = _Deployed(blueprint, limits, concurrency)

    def value(*arguments: Any, **keywords: Any) -> Any:
        return judge.explain(*arguments, **keywords).value

    def explain(*arguments: Any, **keywords: Any) -> Judgment:
        return judge.explain(*arguments, **keywords)

    function, explaining = (
        _presented(one, judge, asynchronous or judge.is_async) for one in (value, explain)
    )
    function.explain = explaining
    specs.RECIPES[function] = specs.JudgeRecipe((blueprint,))
    for notice in judge.blueprint.notices:
        warnings.warn(str(notice), stacklevel=3)
    return cast(Callable[..., Any], function)


def whole_call(judge: Judge) -> str:
    """A call that works once the judge is loaded, in the words of the user's own function."""
    ours = _text_names(judge)
    names = ours | {field: name for name, field in _own_names(judge).items()}

    def keywords(field: Field) -> list[str]:
        if field.kind == "messages":
            return ["messages"] if scale_of(judge) else ["messages_first", "messages_second"]
        if field.column and field.slot is not None:
            return [f"{field.column}_{ours[Field('response', field.slot)]}"]
        return [field.column or names[field]]

    fields = (field for one in judge.backends for field in one.fields)
    wanted = dict.fromkeys(name for field in fields for name in keywords(field))
    given = (f"{name}=..." if _is_parameter(name) else f"**{{{name!r}: ...}}" for name in wanted)
    return f"judge({', '.join(given)})"


def _text_names(judge: Judge) -> dict[Field, str]:
    responses = {FIRST: "response"} if scale_of(judge) else {FIRST: "first", SECOND: "second"}
    return responses | {PROMPT: "prompt"}


def _own_names(judge: Judge) -> dict[str, Field]:
    """What a lone function calls its texts, where no column or text of ours has that name."""
    function, *others = judge.backends
    if others or not isinstance(function, Function):
        return {}
    ours = _text_names(judge)
    taken = {*ours.values(), *(one.column for one in function.fields)}
    return {name: it for name, it in function.given.items() if it in ours and name not in taken}


def _is_parameter(name: str) -> bool:
    return name.isidentifier() and not keyword.iskeyword(name)


def _presented(plain: Callable[..., Any], judge: _Deployed, is_async: bool) -> Any:
    async def awaiting(*arguments: Any, **keywords: Any) -> Any:
        call = partial(contextvars.copy_context().run, plain, *arguments, **keywords)
        return await asyncio.get_running_loop().run_in_executor(judge.threads, call)

    function: Any = awaiting if is_async else plain
    function.__name__ = function.__qualname__ = judge.name
    function.__signature__ = judge.signature
    return function


class _Deployed:
    def __init__(self, blueprint: Blueprint, limits: Limits, concurrency: int | None) -> None:
        with chdir(Path.cwd()):  # the user's code may change folder as it loads
            self._judge = judge = Saved(blueprint)
        inner = saved_in(judge.judges[0])
        self.blueprint = blueprint if blueprint.files else blueprint.joined_by(inner)
        self.name, backends = judge.name, judge.backends
        self.is_async = any(one.is_async for one in backends)
        self._limits = replace(
            limits, concurrency=min(one.concurrency for one in backends), is_run=False
        )
        # As in a run, a plain function is not taken to be safe in several threads.
        at_once = concurrency or (1 if self._limits.concurrency == 1 else None)
        self._turn: AbstractContextManager[Any] = (
            threading.BoundedSemaphore(at_once) if at_once else nullcontext()
        )
        self.threads = ThreadPoolExecutor(at_once or _MOST_AWAITED)
        self._connecting = threading.Lock()
        self._responses = ["response"] if blueprint.scale else ["first", "second"]
        self._shared, self._sided = (
            sorted(
                {
                    field.column
                    for one in backends
                    for field in one.fields
                    if field.column and (field.slot is not None) == is_sided
                }
            )
            for is_sided in (False, True)
        )
        whole = [blueprint, *inner]
        self._talks = []
        if any(one.setup.offered.conversations for one in whole):
            self._talks = ["messages"] if blueprint.scale else ["messages_first", "messages_second"]
        self._needs_prompt = any(one.needs_prompt for one in whole)
        self._columns = [*self._shared, *(f"{n}_{e}" for n in self._sided for e in self._responses)]
        self.signature = self._signature()
        self._ours = {name: _text_names(judge)[it] for name, it in _own_names(judge).items()}
        for one in backends:
            if isinstance(one, Function):
                one.connect()
        close_with(self, backends)

    def explain(self, /, *arguments: Any, **keywords: Any) -> Judgment:
        given = self._bound(arguments, keywords)
        ends = [""] if len(self._responses) == 1 else ["_a", "_b"]
        sides = [*zip(ends, self._responses, strict=True)]
        question = question_of(
            {"prompt": given.get("prompt")}
            | {f"response{end}": given.get(name) for end, name in sides},
            {name: given[name] for name in self._shared},
            {end: {name: given[f"{name}_{side}"] for name in self._sided} for end, side in sides},
            [given[name] for name in self._talks if given.get(name) is not None],
        )
        with self._connecting:
            for backend in self._judge.backends:
                for client in (
                    filter(None, [backend, backend.note_writer]) if backend.remote else ()
                ):
                    client.connect()
        with self._turn:
            [reply] = Session(self._judge, Caller(self._limits)).ask([question])
        return self._judgment(reply)

    def _signature(self) -> inspect.Signature:
        """With `**others` only for a column whose name no parameter can have."""
        plain, needed = _Parameter.POSITIONAL_OR_KEYWORD, _Parameter.empty
        named = [one for one in self._columns if _is_parameter(one)]
        prompt = needed if self._needs_prompt and not self._talks else ""
        # To call it as one called `grade(question, answer)` must not swap the two in silence.
        is_reordered = any(
            one.given.get(next(iter(one.signature.parameters), ""), FIRST) != FIRST
            for one in self._judge.backends
            if isinstance(one, Function)
        )
        return inspect.Signature(
            [
                *(
                    _Parameter(n, plain, default=None if self._talks else needed)
                    for n in self._responses
                ),
                _Parameter(
                    "prompt", _Parameter.KEYWORD_ONLY if is_reordered else plain, default=prompt
                ),
                *(
                    _Parameter(name, _Parameter.KEYWORD_ONLY)
                    for name in named
                    if name not in self._talks
                ),
                *(_Parameter(name, _Parameter.KEYWORD_ONLY, default=None) for name in self._talks),
                *([_Parameter("others", _Parameter.VAR_KEYWORD)] if named != self._columns else []),
            ]
        )

    def _bound(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Mapping[str, Any]:
        renamed = {self._ours[name]: it for name, it in keywords.items() if name in self._ours}
        others = {name: it for name, it in keywords.items() if name not in self._ours}
        try:
            bound = self.signature.bind(*arguments, **others, **renamed)
        except TypeError as error:
            said = f"Call this judge as {whole_call(self._judge)}. This call fails: {error}."
            raise _Miscalled(said) from None
        given = {**bound.arguments, **bound.kwargs}
        texts = (
            self._talks
            if any(given.get(one) is not None for one in self._talks)
            else self._responses
        )
        needs_prompt = self._needs_prompt and texts is self._responses
        for name in [*texts, *self._columns, *(["prompt"] if needs_prompt else [])]:
            value = given.get(name)
            if value is None or (isinstance(value, float) and math.isnan(value)):
                raise _Miscalled(f'The judge needs {name}. If that is truly empty, give "".')
        return given

    def _judgment(self, reply: Reply) -> Judgment:
        scale, blueprint = scale_of(self._judge), self.blueprint
        if reply.value is None:
            raise no_verdict(self._judge, reply)
        is_marked = any(isinstance(one, PassMark) for one in layers(self._judge))

        def passed(score: float, metric: str = "") -> bool | None:
            if not (scale and scale.pass_fail and score in (0, 1)) or (
                reply.soft and not is_marked
            ):
                return None
            return bool(score) != bool(blueprint.directions.get(metric, blueprint.lower_is_better))

        def value(score: float, metric: str = "") -> bool | float | str:
            """A bool always says whether it passes, so a bare 1 for a fault stays a number."""
            if not scale:
                return score if reply.soft else VERDICTS[score]
            passes = passed(score, metric)
            return passes if passes is not None and (is_marked or passes == score) else score

        if reply.metrics:
            return Judgment(
                {k: value(one, k) for k, one in reply.metrics.items()}, None, reply.text
            )
        return Judgment(value(reply.value), passed(reply.value), reply.text)


class _Miscalled(InputError, TypeError):
    """As any function's wrong arguments are a TypeError."""
