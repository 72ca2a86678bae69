"""A Python function, plain or async, as a backend."""

from __future__ import annotations

import asyncio
import dataclasses
import inspect
import json
import math
import os
import reprlib
import threading
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from inspect import Parameter
from typing import Any, SupportsFloat

from judgebias.judge import replies
from judgebias.judge.backend import Backend, CallFailed, Failure, Raw, Task
from judgebias.judge.fields import FIRST, PROMPT, SECOND, Field, View, field_named, slots_shown
from judgebias.judge.fingerprint import Fingerprint
from judgebias.judge.http_errors import raised
from judgebias.judge.loading import describe
from judgebias.judge.notices import defaults_replaced
from judgebias.model import credentials
from judgebias.model.errors import InputError, RunError
from judgebias.model.questions import VERDICTS, Message, Offered, Question, Reply
from judgebias.model.text import Option, fill


class Boxed(str):
    """Text that stands for a response of another type, which the function is given instead."""

    value: object


class Function(Backend):
    def __init__(
        self,
        function: Callable[..., Any],
        task: Task,
        offered: Offered,
        *,
        params: Mapping[str, Any] | None = None,
        name: str | None = None,
        sources: Sequence[str] = ("",),
    ) -> None:
        self.function, self.task, self.params = function, task, dict(params or {})
        self.name, self._sources, self._offered = name or name_of(function), sources, offered
        self.is_async = any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))
        # A plain function may not be safe to call from several threads.
        self.concurrency = 8 if self.is_async else 1
        self.credentials = credentials.among(self.params)
        self._fingerprint: Fingerprint | None = None
        try:
            self.signature = inspect.signature(function)
        except (TypeError, ValueError):
            self.signature = inspect.signature(lambda *texts, **keywords: None)
        self._responses = [FIRST] if task.scale or task.writes else [FIRST, SECOND]
        self.given = self._given()
        """What each parameter is given."""
        shown = slots_shown(self.given.values())
        self._spread = [field for field in self._responses if field.slot not in shown]
        self.fields = [*self.given.values(), *self._spread]
        replaced = tuple(
            name
            for name, field in self.given.items()
            if field.kind == "column" and _has_setting(self.signature.parameters[name])
        )
        self.notices = (defaults_replaced(self.name, replaced),) if replaced else ()

    def _given(self) -> dict[str, Field]:
        """The responses go to the first parameters that are not named after something else."""
        free = [
            one
            for one in self.signature.parameters.values()
            if one.name not in self.params and one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)
        ]
        asked = "prompt" if "prompt" in self.signature.parameters else "question"
        named = {}
        for one in free:
            if self.task.writes:  # A rewriter gets its text and nothing else.
                break
            field = field_named(one.name, self._offered, alone=len(self._responses) == 1)
            is_column = field and field.column and field.column not in self._offered.with_roles
            # `model="gpt-4"` is the judge's setting, although a table has a column of that name.
            is_open = is_column or not _has_setting(one)
            if one.name == asked and not is_column:
                named[one.name] = PROMPT
            elif field and is_open and (field.kind != "response" or one.kind == one.KEYWORD_ONLY):
                named[one.name] = field
        shown = slots_shown(named.values())
        positional = [one for one in free if one.kind != one.KEYWORD_ONLY]
        slots = [
            one.name for one in positional if one.name not in named and one.default is one.empty
        ]
        if len(slots) < len(self._responses) and len(shown) < len(self._responses):
            slots = [one.name for one in positional if one.name != asked or self.task.writes]
        return named | dict(zip(slots, self._responses, strict=False))

    def identity(self) -> str:
        source, *read = self._sources
        self._fingerprint = Fingerprint([source, self.function, self.params, *read])
        self.reads_files = self._fingerprint.reads_files
        return self._fingerprint.digest

    def request(self, question: Question) -> list[str]:
        view = View(question, self.fields)
        texts = [view.text(field) for field in (PROMPT, *self._responses)]
        others = {
            name: view.messages(field) if field.kind == "messages" else view.text(field)
            for name, field in self.given.items()
            if field.kind in ("column", "messages")
        }
        if len(self._responses) == 1:
            texts.append("")  # Cache keys have a place for the second response in any case.
        if others:
            texts.append(json.dumps(others, ensure_ascii=False))
        return texts

    def preview(self, question: Question) -> list[Message]:
        texts, keywords = self.arguments(question)
        listed = [*map(repr, texts), *(f"{name}={value!r}" for name, value in keywords.items())]
        return [Message("tool call", f"{self.name}({', '.join(listed)})")]

    def arguments(self, question: Question) -> tuple[list[object], dict[str, Any]]:
        view, parameters = View(question, self.fields), self.signature.parameters

        def value(field: Field) -> object:
            text = view.messages(field) if field.kind == "messages" else view.text(field)
            return text.value if isinstance(text, Boxed) else text

        keywords = self.params | {name: value(field) for name, field in self.given.items()}
        # By position up to the last response, as a wrapper's own parameters may have other names.
        by_position = [
            at
            for at, one in enumerate(parameters.values(), 1)
            if one.name in self.given and one.kind != one.KEYWORD_ONLY
            if self.given[one.name].kind == "response" or one.kind == one.POSITIONAL_ONLY
        ]
        leading = list(parameters)[: max(by_position, default=0)]
        texts = [keywords.pop(name, parameters[name].default) for name in leading]
        for name, field in self.given.items():
            has_default = parameters[name].default is not Parameter.empty
            if field == PROMPT and has_default and not keywords.get(name):
                keywords.pop(name, None)  # An empty prompt leaves the function its own.
        return [*texts, *map(value, self._spread)], keywords

    def connect(self) -> None:
        if self._fingerprint:
            self._fingerprint.forget_files()
        alone = len(self._responses) == 1
        texts, keywords = self.arguments(Question("", None if alone else ""))
        try:
            self.signature.bind(*texts, **keywords)
        except TypeError as error:
            responses = "response" if alone else "first, second"
            wanted = "text" if self.task.writes else responses
            raise InputError(
                f"{self.name}({', '.join(self.signature.parameters)}) cannot be called as "
                f"{self.name}({wanted}): {error}. ",
                fill("A further parameter takes a column of its name, or {}.", Option("param")),
                "" if alone else fill(" A judge of one response needs {}.", Option("scale")),
            ) from None

    def close(self) -> None:
        if self._fingerprint:
            self._fingerprint.settle()

    def call(self, question: Question, timeout: float | None) -> Raw:
        texts, keywords = self.arguments(question)
        try:
            returned = self.function(*texts, **keywords)
            if inspect.isawaitable(returned):
                returned = asyncio.run_coroutine_threadsafe(
                    _within(returned, timeout), _loop(os.getpid())
                ).result()
        except TimeoutError as error:
            raise CallFailed(Failure.TIMEOUT, describe(error)) from error
        except SystemExit as error:
            raise RunError(f"{self.name} called exit({error.code!r}).") from error
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # asyncio's CancelledError is no Exception
            raise raised(error, " ".join(self.request(question))) from error
        return self.keep(returned)

    def keep(self, returned: Any) -> Raw:
        if isinstance(returned, str):
            return {"text": returned}
        with suppress(TypeError, ValueError, OverflowError, RecursionError):
            if type(returned).__name__.startswith("bool"):
                return {"flag": bool(returned)}
            if isinstance(returned, SupportsFloat) and math.isfinite(number := float(returned)):
                return {"number": number}
            if isinstance(record := _plain(returned), dict):
                return {"record": json.dumps(record, ensure_ascii=False, default=_plain)}
        return {"other": reprlib.repr(returned)}

    def read(self, question: Question, raw: Raw) -> Reply:
        task, text, number = self.task, raw.get("text"), raw.get("number")
        passes = bool(task.scale and task.scale.pass_fail)
        # Of a pair, True could mean either response.
        number = float(raw["flag"]) if "flag" in raw and passes else number
        written = raw.get("record") or text
        try:
            if task.writes and text and text.strip():
                return Reply(1.0, text=text)
            if task.writes:
                raise CallFailed(Failure.UNREADABLE)
            if written:
                values = replies.values(written, task, shown=question.judged)
                metrics = dict(zip(task.metrics, values, strict=False))
                is_word = not task.scale and written.strip().lower() in VERDICTS.values()
                return Reply(values[0], text="" if is_word else written, metrics=metrics)
            if number is not None and not task.keys:
                return Reply(replies.on_scale(number, task), soft=not task.scale)
            raise CallFailed(Failure.UNREADABLE)
        except CallFailed as failed:
            kind, returned = next(iter(raw.items()))
            shown = returned if kind in ("other", "record") else repr(returned)
            return Reply(None, failure=failed.failure.value, text=f"Returned {shown}")

    def advice(self, failure: str) -> str:
        if failure not in (Failure.UNREADABLE, Failure.FORBIDDEN_TIE, Failure.OFF_SCALE):
            return super().advice(failure)
        task, scale = self.task, self.task.scale
        words = '"first", "second", "tie"' if task.ties else '"first", "second"'
        valid = f"{words} or the probability, from 0 to 1, that first is better"
        if scale and scale.pass_fail:
            valid = 'True or False, "pass" or "fail", or the probability of a pass'
        elif scale and math.isfinite(scale.high):
            valid = f"a number from {scale.low:g} to {scale.high:g}"
        elif scale:
            valid = "a number"
        if task.keys:
            valid = f"a dict, or JSON, with a valid value at {', '.join(task.keys)}"
        elif not task.writes:
            valid += ", or a model's reply that ends in its verdict"
        return f"The function must return {'text' if task.writes else valid}."


def name_of(function: object) -> str:
    inner = getattr(function, "func", function)  # functools.partial
    return str(getattr(inner, "__name__", type(inner).__name__)).strip("<>")


def _has_setting(parameter: Parameter) -> bool:
    default = parameter.default
    return default is not Parameter.empty and default is not None and default not in ("", (), [])


def _plain(value: Any) -> object:
    """A structured reply in JSON's own types."""
    if isinstance(value, Mapping):
        return dict(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    convert = getattr(value, "model_dump", None) or getattr(value, "tolist", None)
    return convert() if convert else str(getattr(value, "value", value))


async def _within(pending: Awaitable[Any], timeout: float | None) -> Any:
    try:
        async with asyncio.timeout(timeout):
            return await pending
    except (SystemExit, KeyboardInterrupt) as error:  # it would end the loop, and all would hang
        raise RuntimeError(repr(error)) from error


_starting = threading.Lock()


def _loop(process: int) -> asyncio.AbstractEventLoop:
    with _starting:
        return _started_loop(process)


@cache
def _started_loop(process: int) -> asyncio.AbstractEventLoop:
    """One loop for the life of the process: async clients stay bound to their first loop, and a
    notebook's own loop is busy running us."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop
