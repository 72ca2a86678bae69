"""Judges as plain functions to deploy: saved, debiased or pooled."""
# The first overload that fits is the right one.
# mypy: disable-error-code="overload-overlap"

from __future__ import annotations

import inspect
import os
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Mapping, Sequence
from typing import Any, Literal, ParamSpec, Protocol, TypedDict, Unpack, overload

from judgebias.judge import specs
from judgebias.judge.blueprint import Blueprint
from judgebias.judge.caller import Limits
from judgebias.judge.direct import as_function
from judgebias.judge.fields import field_named
from judgebias.model.errors import InputError
from judgebias.model.judging import TIMEOUT, Debiasing, Judging, Named
from judgebias.model.questions import Offered
from judgebias.workflow.blueprints import blueprint_of, fixes, has_saved
from judgebias.workflow.deployed import Judgment as Judgment, Value, deployed
from judgebias.workflow.judging import limits_of

Verdict = str | float
"""A slot's name, "tie", the probability that first is better, or a grader's score or pass."""

_Given = ParamSpec("_Given")
_File = str | os.PathLike[str]
_Scale = str | tuple[float, float]
_Settings = Mapping[str, object] | Sequence[str] | str | None


class _Fixes(TypedDict, total=False):
    strip_formatting: bool
    mask_names: bool
    mask: Sequence[str] | str | None


class PairJudge(Protocol):
    def __call__(self, first: str, second: str, prompt: str = "") -> Verdict: ...


class AsyncPairJudge(Protocol):
    async def __call__(self, first: str, second: str, prompt: str = "") -> Verdict: ...


class AnyJudge(Protocol):
    """A grader, or a judge of which only its file says what it is."""

    def __call__(self, *texts: str, **columns: object) -> Value: ...


class AnyAsyncJudge(Protocol):
    async def __call__(self, *texts: str, **columns: object) -> Value: ...


class LoadedJudge(AnyJudge, Protocol):
    def explain(self, *texts: str, **columns: object) -> Judgment: ...


class AsyncLoadedJudge(AnyAsyncJudge, Protocol):
    async def explain(self, *texts: str, **columns: object) -> Judgment: ...


@overload
def load_judge(
    path: _File,
    *,
    asynchronous: Literal[True],
    base_url: str | None = ...,
    api_key_env: str | None = ...,
    header: _Settings = ...,
    param: _Settings = ...,
    timeout: float | None = ...,
    concurrency: int | None = ...,
) -> AsyncLoadedJudge: ...
@overload
def load_judge(
    path: _File,
    *,
    asynchronous: Literal[False] = ...,
    base_url: str | None = ...,
    api_key_env: str | None = ...,
    header: _Settings = ...,
    param: _Settings = ...,
    timeout: float | None = ...,
    concurrency: int | None = ...,
) -> LoadedJudge: ...
def load_judge(
    path: _File,
    *,
    asynchronous: bool = False,
    base_url: str | None = None,
    api_key_env: str | None = None,
    header: _Settings = None,
    param: _Settings = None,
    timeout: float | None = TIMEOUT,
    concurrency: int | None = None,
) -> Any:
    """A saved judge as a function, which sends what it sent when it was tested.

    A grader is called as `judge(response, prompt=..., COLUMN=...)`. It returns its score or, with a
    pass mark, whether the response passes. A judge of pairs is called as `judge(first, second,
    prompt=...)`. A function's own names for these work as keywords too. `judge.explain` takes the
    same arguments and returns a `Judgment`, with the reasoning. A failed call raises RunError.

    Args:
        path: The FILE.toml that `run` or `improve` saved. It can name Python to run.
        asynchronous: Makes both functions async, as they are anyway if the judge's own is.
        base_url: Another server than the file's.
        api_key_env: The environment variable that holds the key.
        header: Sent with each call. The file keeps only the names of headers.
        param: Those parameters that were left out of the file as credentials.
        timeout: Gives up on a call after this many seconds.
        concurrency: Judgments at a time: 1 for a plain Python function, and else no limit, or
            64 where they are awaited.

    Examples:
        >>> from pathlib import Path
        >>> from tempfile import TemporaryDirectory
        >>> lines = ['version = 1', 'judge = "builtins:len"', 'scale = "any"', 'pass_at = 5']
        >>> with TemporaryDirectory() as folder:
        ...     path = Path(folder, "long.toml")
        ...     _ = path.write_text("\\n".join(lines))
        ...     judge = load_judge(path)
        >>> judge("Paris"), judge("Rome")
        (True, False)
    """
    if not specs.is_saved(path):
        raise InputError(f"load_judge takes the FILE.toml of a saved judge, not {path!r}.")
    options = Judging(
        base_url=base_url,
        api_key_env=api_key_env,
        header=header,
        param=param,
        timeout=timeout,
        concurrency=1 if concurrency is None else concurrency,
        max_failed=1,
    )
    blueprint, limits = blueprint_of(path, options, Offered()), limits_of(options, ())
    return deployed(blueprint, limits, asynchronous=asynchronous, concurrency=concurrency)


@overload
def debias(judge: str, **fixes: Unpack[_Fixes]) -> PairJudge: ...
@overload
def debias(
    judge: _File | LoadedJudge, *, scale: _Scale | None = ..., **fixes: Unpack[_Fixes]
) -> AnyJudge: ...
@overload
def debias(judge: AsyncLoadedJudge, **fixes: Unpack[_Fixes]) -> AnyAsyncJudge: ...
@overload
def debias(
    judge: Callable[_Given, Awaitable[object]],
    *,
    scale: _Scale | None = ...,
    **fixes: Unpack[_Fixes],
) -> Callable[_Given, Coroutine[None, None, Verdict]]: ...
@overload
def debias(
    judge: Callable[_Given, Verdict], *, scale: _Scale | None = ..., **fixes: Unpack[_Fixes]
) -> Callable[_Given, Verdict]: ...
def debias(
    judge: Named,
    *,
    strip_formatting: bool = False,
    mask_names: bool = False,
    mask: Sequence[str] | str | None = None,
    scale: _Scale | None = None,
) -> Callable[..., object]:
    """A judge with the same signature that asks `judge` in both orders.

    A response wins if it wins in both, and the pair is otherwise a tie; probabilities are
    averaged. That takes out position bias, and no other. A grader has no order, and is only shown
    its response without formatting or names.

    Args:
        judge: A function, plain or async, a name such as "openai:MODEL", or a saved judge.
        strip_formatting: Shows the judge no Markdown headings, bullets or emphasis.
        mask_names: Hides the names of well-known models, and "new prompt" or "old prompt".
        mask: Hides these names too.
        scale: Makes it a grader, as in `run`. A function of the response alone needs none.

    Examples:
        >>> def judge(first, second):
        ...     return "first" if len(first) >= len(second) else "second"
        >>> judge("**Paris**", "Paris"), debias(judge, strip_formatting=True)("**Paris**", "Paris")
        ('first', 'tie')
    """
    options = Debiasing(
        debias=True, strip_formatting=strip_formatting, mask_names=mask_names, mask=mask
    )
    return _function(specs.JudgeRecipe((_member(judge),), fixes(options), specs.parse_scale(scale)))


@overload
def panel(judges: Iterable[AnyJudge]) -> AnyJudge: ...
@overload
def panel(judges: Iterable[str | Callable[[str, str], Verdict]]) -> PairJudge: ...
@overload
def panel(
    judges: Iterable[_File | Callable[..., Value]], *, scale: _Scale | None = ...
) -> AnyJudge: ...
@overload
def panel(judges: Iterable[str | Callable[[str, str], object]]) -> AsyncPairJudge: ...
@overload
def panel(judges: Iterable[Named], *, scale: _Scale | None = ...) -> AnyAsyncJudge: ...
def panel(judges: Iterable[Named], *, scale: _Scale | None = None) -> Callable[..., object]:
    """A judge of `(first, second, prompt="")` that asks several. The most votes win.

    If any of them returns probabilities, the panel returns the mean. It is async if any is.
    A panel of graders takes `(response, prompt="", COLUMN=...)`. It averages scores, and a pass
    needs most of the votes.

    Args:
        judges: Functions, names such as "openai:MODEL", or saved judges.
        scale: Makes them graders, as in `run`. Functions of the response alone need none.

    Examples:
        >>> def longer(first, second):
        ...     return "first" if len(first) > len(second) else "second"
        >>> panel([longer, longer, lambda first, second: "first"])("Yes.", "Yes, it is.")
        'second'
    """
    members = () if isinstance(judges, str | os.PathLike) or callable(judges) else (*judges,)
    if not members:
        raise InputError("panel takes a list of one or more judges: panel([one, another]).")
    return _function(specs.JudgeRecipe((*map(_member, members),), scale=specs.parse_scale(scale)))


def _member(judge: Named) -> specs.Member:
    return os.fspath(judge) if isinstance(judge, os.PathLike) else judge


def _function(recipe: specs.JudgeRecipe) -> Callable[..., object]:
    if not has_saved(recipe):
        return as_function(recipe)
    blueprint = blueprint_of(recipe, Judging(), Offered())
    if not blueprint.table:  # It is a panel.
        blueprint = blueprint.with_setup(offered=_columns(blueprint))
    is_async = any(map(inspect.iscoroutinefunction, recipe.members))
    return deployed(blueprint, Limits(timeout=TIMEOUT), asynchronous=is_async)


def _columns(blueprint: Blueprint) -> Offered:
    """What the functions beside a saved judge require besides their texts."""
    names = {
        one.name
        for member in specs.leaves(blueprint.recipe)
        if callable(member)
        for one in [*inspect.signature(member).parameters.values()][1 if blueprint.scale else 2 :]
        if one.default is one.empty and not field_named(one.name, Offered(), alone=False)
    }
    sided = {name.removesuffix("_first") for name in names if name.endswith("_first")}
    return Offered(shared=frozenset(names), sided=frozenset(() if blueprint.scale else sided))
