"""A judge as a function that its user calls, one pair at a time, in their own thread."""

from __future__ import annotations

import asyncio
import functools
import inspect
from collections.abc import Callable
from typing import Any

from judgebias.judge import specs
from judgebias.judge.backend import Call, Judge, Task
from judgebias.judge.caller import Caller, Limits
from judgebias.judge.functions import Function
from judgebias.model.errors import InputError, RunError
from judgebias.model.judging import TIMEOUT
from judgebias.model.questions import VERDICTS, Context, Question, Reply
from judgebias.model.text import Quote, fill


def as_function(recipe: specs.JudgeRecipe) -> Callable[..., Any]:
    judge = specs.build(recipe, specs.Setup(Task()))
    original = recipe.members[0] if len(recipe.members) == 1 else None
    shape = _Shape(original if callable(original) else _pair)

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
    return function  # type: ignore[no-any-return]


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

    def bind(
        self, judge: Judge, arguments: tuple[Any, ...], keywords: dict[str, Any]
    ) -> tuple[Question, Callable[[Call], object]]:
        if len(self.responses) < 2:
            said = "{} scores one response at a time, so it is for `run` or `probe`, with `scale`."
            raise InputError(fill(said, judge.name))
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
                return Caller(Limits(timeout=TIMEOUT)).make([call])[0]
            if backend.function is not inspect.unwrap(
                self.function, stop=lambda function: function is backend.function
            ):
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


def _verdict(judge: Judge, question: Question, returned: list[object]) -> str | float:
    replies = []
    for (backend, asked), value in zip(judge.calls(question), returned, strict=True):
        if isinstance(backend, Function):
            value = backend.read(asked, backend.keep(value))
        if isinstance(value, Reply):
            replies.append(value)
    reply = judge.answer(question, iter(replies))
    if reply.value is None:
        if any(backend.remote for backend in judge.backends):
            said = Quote(reply.text[-300:])
            raise RunError(f"{judge.name} gave no verdict ({reply.failure}): ", said)
        raise InputError(Quote(reply.text), ". ", judge.backends[0].advice(reply.failure))
    return reply.value if reply.soft else VERDICTS[reply.value]
