"""Judges with their biases taken out, as plain functions."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Coroutine, Iterable, Sequence
from typing import ParamSpec, Protocol, overload

from judgebias.judge import specs
from judgebias.judge.direct import as_function
from judgebias.model.errors import InputError
from judgebias.model.judging import Debiasing, Spec
from judgebias.workflow.judging import fixes

Verdict = str | float
"""A slot's name, "tie", or the probability that first is better."""

_Given = ParamSpec("_Given")


class PairJudge(Protocol):
    def __call__(self, first: str, second: str, prompt: str = "") -> Verdict: ...


class AsyncPairJudge(Protocol):
    async def __call__(self, first: str, second: str, prompt: str = "") -> Verdict: ...


@overload
def debias(
    judge: str,
    *,
    strip_formatting: bool = ...,
    mask_names: bool = ...,
    mask: Sequence[str] | str | None = ...,
) -> PairJudge: ...
@overload
def debias(
    judge: Callable[_Given, Awaitable[object]],
    *,
    strip_formatting: bool = ...,
    mask_names: bool = ...,
    mask: Sequence[str] | str | None = ...,
) -> Callable[_Given, Coroutine[None, None, Verdict]]: ...
@overload
def debias(
    judge: Callable[_Given, Verdict],
    *,
    strip_formatting: bool = ...,
    mask_names: bool = ...,
    mask: Sequence[str] | str | None = ...,
) -> Callable[_Given, Verdict]: ...
def debias(
    judge: Spec,
    *,
    strip_formatting: bool = False,
    mask_names: bool = False,
    mask: Sequence[str] | str | None = None,
) -> Callable[..., object]:
    """A judge with the same signature that asks `judge` in both orders.

    A response wins if it wins in both, and the pair is otherwise a tie; probabilities are
    averaged. That takes out position bias, and no other.

    Args:
        judge: A function, plain or async, or a name such as "openai:MODEL".
        strip_formatting: Shows the judge no Markdown headings, bullets or emphasis.
        mask_names: Hides the names of well-known models, and "new prompt" or "old prompt".
        mask: Hides these names too.

    Examples:
        >>> def judge(first, second):
        ...     return "first" if len(first) >= len(second) else "second"
        >>> judge("**Paris**", "Paris"), debias(judge, strip_formatting=True)("**Paris**", "Paris")
        ('first', 'tie')
    """
    options = Debiasing(
        debias=True, strip_formatting=strip_formatting, mask_names=mask_names, mask=mask
    )
    return as_function(specs.JudgeRecipe((judge,), fixes(options)))


@overload
def panel(judges: Iterable[str | Callable[..., Verdict]]) -> PairJudge: ...  # type: ignore[overload-overlap]
@overload
def panel(judges: Iterable[Spec]) -> AsyncPairJudge: ...
def panel(judges: Iterable[Spec]) -> Callable[..., object]:
    """A judge of `(first, second, prompt="")` that asks several. The most votes win.

    If any of them returns probabilities, the panel returns the mean. It is async if any is.

    Args:
        judges: Functions, or names such as "openai:MODEL".

    Examples:
        >>> def longer(first, second):
        ...     return "first" if len(first) > len(second) else "second"
        >>> panel([longer, longer, lambda first, second: "first"])("Yes.", "Yes, it is.")
        'second'
    """
    members = () if isinstance(judges, str) or callable(judges) else tuple(judges)
    if not members:
        raise InputError("panel takes a list of one or more judges: panel([one, another]).")
    return as_function(specs.JudgeRecipe(members, specs.Fixes()))
