"""A judge as a function that its user calls, one pair at a time, in their own thread."""

from __future__ import annotations

import asyncio
import functools
import inspect
import weakref
from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import replace
from typing import Any

from judgebias.judge import specs
from judgebias.judge.backend import Backend, Call, Judge, Task
from judgebias.judge.caller import Caller, Limits
from judgebias.judge.functions import Function
from judgebias.judge.wrappers import PASS_FAIL, Wrapper
from judgebias.model.errors import InputError, RunError
from judgebias.model.judging import TIMEOUT
from judgebias.model.questions import VERDICTS, Context, Offered, Question, Reply, ScoreRange
from judgebias.model.text import Quote

_UNSAID = ScoreRange()
"""The scale of functions that grade, where none was given."""
_ONE_CALL = Limits(timeout=TIMEOUT, is_run=False)


def as_function(recipe: specs.JudgeRecipe) -> Callable[..., Any]:
    original = recipe.members[0] if len(recipe.members) == 1 else None
    functions = [one for one in specs.leaves(recipe) if callable(one)]
    scale = next(specs.scales(recipe), None)
    if not scale and any(map(_takes_one_response, functions)):
        scale = _UNSAID
    judge = specs.build(recipe, specs.Setup(Task(scale=scale)))
    shape = _Shape(original if callable(original) else _pair)
    if scale:
        shape = _GraderShape(original if callable(original) else _grader)

    # Cache keys hold the code of these two, and the attributes of `judge` and `shape`.
    def plain(*arguments: Any, **keywords: Any) -> str | float:
        question, invoke = shape.bind(judge, arguments, keywords)
        return _verdict(judge, question, [invoke(call) for call in judge.calls(question)])

    async def awaiting(*arguments: Any, **keywords: Any) -> str | float:
        question, invoke = shape.bind(judge, arguments, keywords)

        async def reply(call: Call) -> object:
            if call.backend.remote:
                return await asyncio.to_thread(invoke, call)
            returned = invoke(call)
            return await returned if inspect.isawaitable(returned) else returned

        return _verdict(judge, question, await asyncio.gather(*map(reply, judge.calls(question))))

    is_async = any(isinstance(part, Function) and part.is_async for part in judge.backends)
    function: Any = awaiting if is_async else plain
    if callable(original):
        functools.update_wrapper(function, original, updated=())
    function.__name__, function.__signature__ = judge.name, shape.signature
    specs.RECIPES[function] = recipe
    close_with(function, judge.backends)
    return function  # type: ignore[no-any-return]


def close_with(owner: object, backends: Iterable[Backend]) -> None:
    for backend in backends:
        if backend.remote:
            weakref.finalize(owner, backend.close)


def no_verdict(judge: Judge, reply: Reply) -> RunError:
    return RunError(f"{judge.name} gave no verdict ({reply.failure}): ", Quote(reply.text[-300:]))


def _takes_one_response(function: Callable[..., Any]) -> bool:
    as_pair = Function(function, Task(), Offered())
    parameters = as_pair.signature.parameters
    slots = [parameters[name] for name, field in as_pair.given.items() if field.kind == "response"]
    if len(slots) < 2:
        return all(one.kind != one.VAR_POSITIONAL for one in parameters.values())
    return slots[0].name == "response" and slots[1].default is not slots[1].empty


def _grader(response: str, prompt: str = "", **columns: Any) -> None:
    """The signature of a panel of graders, and of a model with a scale."""


def _pair(first: str, second: str, prompt: str = "") -> None:
    """The signature of a panel, and of a model that is named by a string."""


class _Shape:
    """Where the two responses and the prompt stand among a function's parameters."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.signature = inspect.signature(function)
        positional = [
            name
            for name, parameter in self.signature.parameters.items()
            if name != "prompt" and parameter.kind <= parameter.POSITIONAL_OR_KEYWORD
        ]
        if len(positional) < 2 and any(
            p.kind == p.VAR_POSITIONAL for p in self.signature.parameters.values()
        ):
            self.signature = inspect.signature(_pair)
            self.function, positional = _pair, ["first", "second"]
        self.responses = positional[:2]

    def _is_own(self, backend: Function) -> bool:
        own = backend.function
        return own is inspect.unwrap(self.function, stop=lambda function: function is own)

    def bind(
        self, judge: Judge, arguments: tuple[Any, ...], keywords: dict[str, Any]
    ) -> tuple[Question, Callable[[Call], object]]:
        given = self.signature.bind(*arguments, **keywords).arguments
        first, second = (given[name] for name in self.responses)
        # Each side's context names the arguments that are its own, such as sources_first.
        stems = [name.removesuffix("_first") for name in given if name.endswith("_first")]
        first_own, second_own = (
            Context(tuple((stem, stem + end) for stem in stems if f"{stem}_second" in given))
            for end in ("_first", "_second")
        )

        def invoke(call: Call) -> object:
            backend, asked = call
            if not isinstance(backend, Function):
                return Caller(_ONE_CALL).make([call])[0]
            if not self._is_own(backend):
                texts, named = backend.arguments(asked)
                return backend.function(*texts, **named)
            # The function whose signature this is gets all that its caller gave.
            sides = (("_first", asked.first_context), ("_second", asked.second_context))
            shown = {stem + end: given[name] for end, own in sides for stem, name in own.columns}
            shown |= dict(zip(self.responses, (asked.first, asked.second), strict=True))
            bound = inspect.BoundArguments(self.signature, {**given, **shown})
            return backend.function(*bound.args, **bound.kwargs)

        prompt = given.get("prompt") or ""
        question = Question(
            first, second, prompt, first_context=first_own, second_context=second_own
        )
        return question, invoke


class _GraderShape(_Shape):
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self.signature = function, inspect.signature(function)
        given = Function(function, Task(scale=_UNSAID), Offered()).given
        self.responses = [name for name, field in given.items() if field.kind == "response"]
        if not self.responses:
            self.function, self.responses = _grader, ["response"]
            self.signature = inspect.signature(_grader)

    def bind(
        self, judge: Judge, arguments: tuple[Any, ...], keywords: dict[str, Any]
    ) -> tuple[Question, Callable[[Call], object]]:
        if judge.backends[0].task.scale is _UNSAID and any(one.remote for one in judge.backends):
            raise InputError(f"{judge.name} holds a model that is to grade, so it needs a scale.")
        bound = self.signature.bind(*arguments, **keywords)
        given, [response] = bound.arguments, self.responses
        further = {k: v for k, v in (given | bound.kwargs).items() if k not in (response, "prompt")}

        def invoke(call: Call) -> object:
            backend, asked = call
            if not isinstance(backend, Function):
                return Caller(_ONE_CALL).make([call])[0]
            if self._is_own(backend):
                shown = inspect.BoundArguments(self.signature, {**given, response: asked.first})
                return backend.function(*shown.args, **shown.kwargs)
            # A member of a panel gets the further arguments that it names.
            params = {k: v for k, v in further.items() if k in backend.signature.parameters}
            member = Function(backend.function, backend.task, Offered(), params=params)
            member.connect()
            texts, named = member.arguments(asked)
            return backend.function(*texts, **named)

        return Question(given[response], None, given.get("prompt") or ""), invoke


def _on_scale(judge: Judge, scale: ScoreRange) -> Judge:
    same = copy(judge)
    if isinstance(same, Wrapper):
        same.judges = tuple(_on_scale(one, scale) for one in same.judges)
    elif isinstance(same, Backend):
        same.task = replace(same.task, scale=scale)
    return same


def _verdict(judge: Judge, question: Question, returned: list[object]) -> str | float:
    if judge.backends[0].task.scale is _UNSAID and _are_passes(judge, question, returned):
        judge = _on_scale(judge, PASS_FAIL)
    replies = []
    for (backend, asked), value in zip(judge.calls(question), returned, strict=True):
        if isinstance(backend, Function):
            value = backend.read(asked, backend.keep(value))
        if isinstance(value, Reply):
            replies.append(value)
    reply = judge.answer(question, iter(replies))
    if reply.value is None:
        if any(backend.remote for backend in judge.backends):
            raise no_verdict(judge, reply)
        raise InputError(Quote(reply.text), ". ", judge.backends[0].advice(reply.failure))
    if scale := judge.backends[0].task.scale:
        return bool(reply.value) if scale.pass_fail and reply.value in (0, 1) else reply.value
    return reply.value if reply.soft else VERDICTS[reply.value]


def _are_passes(judge: Judge, question: Question, returned: list[object]) -> bool:
    """Whether graders without a scale gave something other than numbers, such as True or "pass"."""
    return any(
        isinstance(backend, Function) and backend.read(asked, backend.keep(value)).failure
        for (backend, asked), value in zip(judge.calls(question), returned, strict=True)
    )
