"""From what the user names, and the options beside it, to a judge."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any, cast
from weakref import WeakKeyDictionary

from judgebias.judge import cleaning, functions, loading
from judgebias.judge.apis import APIS
from judgebias.judge.backend import Judge, Task
from judgebias.judge.endpoints import Endpoint
from judgebias.judge.guidance import Guidance, GuidedPrompt
from judgebias.judge.prompts import Prompt, Wording
from judgebias.judge.servers import Servers, Vendor
from judgebias.judge.wrappers import BothOrders, Cleaned, Panel
from judgebias.model.errors import InputError
from judgebias.model.judging import Spec, ends_as_saved
from judgebias.model.questions import Offered, ScoreRange, scale_named
from judgebias.model.text import Option, fill


@dataclass(frozen=True)
class Setup:
    task: Task
    servers: Servers = field(default_factory=Servers)
    wording: Wording = field(default_factory=Wording)
    params: Mapping[str, Any] | None = None
    logprobs: bool = False
    offered: Offered = field(default_factory=Offered)
    guidance: Guidance = field(default_factory=Guidance)


@dataclass(frozen=True)
class Fixes:
    both_orders: bool = False
    strip_formatting: bool = False
    mask_names: bool = False
    mask: tuple[str, ...] = ()


class Whole(ABC):
    """A member that brings its own setup, as a saved judge does."""

    @abstractmethod
    def built(self) -> Judge: ...


@dataclass(frozen=True)
class JudgeRecipe:
    """One judge or a panel, with its fixes."""

    members: tuple[Member, ...]
    fixes: Fixes = Fixes()
    scale: ScoreRange | None = None
    """That which `debias` or `panel` was given."""


Member = Spec | JudgeRecipe | Whole


RECIPES: WeakKeyDictionary[Callable[..., Any], JudgeRecipe] = WeakKeyDictionary()
"""How `debias`, `panel` and `load_judge` made their functions. A run builds the same judge from
the recipe, so each call inside it is cached, counted and shared like any other."""


def build(recipe: JudgeRecipe, setup: Setup) -> Judge:
    # One address cannot serve two APIs: it goes with the first model that is named.
    setup.servers.owner = setup.servers.owner or next(vendors(recipe), None)

    def member(spec: Member) -> Judge:
        if isinstance(spec, Whole):
            return spec.built()
        return assemble(inner) if (inner := recipe_of(spec)) else backend(cast(Spec, spec), setup)

    def assemble(recipe: JudgeRecipe) -> Judge:
        members = [member(spec) for spec in recipe.members]
        return fixed(members[0] if len(members) == 1 else Panel(*members), recipe.fixes)

    return assemble(recipe)


def fixed(judge: Judge, fixes: Fixes) -> Judge:
    if fixes.both_orders:
        judge = BothOrders(judge)
    if fixes.mask_names or fixes.mask:
        judge = Cleaned(judge, cleaning.NameMask(fixes.mask_names, fixes.mask))
    if fixes.strip_formatting:
        judge = Cleaned(judge, cleaning.strip_formatting)
    if fixes != Fixes() and not judge.name.endswith(" (debiased)"):
        judge.name += " (debiased)"
    return judge


def backend(spec: Spec, setup: Setup) -> Judge:
    if not isinstance(spec, str):
        if not callable(spec):
            raise InputError(
                f"A judge is a function or a name such as 'openai:MODEL', not {spec!r}. "
                "Several judges are pooled with panel([...])."
            )
        return functions.Function(spec, setup.task, setup.offered, params=setup.params)
    if api := _api_of(spec):
        model = spec.partition(":")[2].strip()
        if not model:
            raise InputError(f"{spec!r} names no model. Give {api.prefix}:MODEL.")
        wording = setup.task, setup.wording, setup.offered
        is_guided = setup.guidance != Guidance()
        return api(
            model,
            setup.task,
            GuidedPrompt(*wording, setup.guidance) if is_guided else Prompt(*wording),
            setup.servers,
            params=setup.params,
            logprobs=setup.logprobs,
        )
    if is_saved(spec):
        raise InputError(f"{spec} is a saved judge, which can judge and do nothing else.")
    function, sources = loading.load(spec)
    if recipe := recipe_of(function):
        return build(recipe, setup)
    where, _, name = spec.rpartition(":")
    if name == "judge":  # that would not tell one file's judge from another's
        name = PurePath(where).stem if where.endswith(".py") else where
    return functions.Function(
        function, setup.task, setup.offered, params=setup.params, name=name, sources=sources
    )


def is_model(spec: object) -> bool:
    """Whether it names a model behind an API, which takes a prompt."""
    return _api_of(spec) is not None


def is_saved(spec: object) -> bool:
    """Whether it names a saved judge's file."""
    return ends_as_saved(spec) and not is_model(spec)


def is_whole(member: Member) -> bool:
    return isinstance(member, Whole) or is_saved(member)


def _api_of(spec: object) -> type[Endpoint] | None:
    return APIS.get(spec.partition(":")[0].lower()) if isinstance(spec, str) else None


def vendors(recipe: JudgeRecipe) -> Iterator[Vendor]:
    return (api.vendor for spec in leaves(recipe) if (api := _api_of(spec)))


def leaves(recipe: JudgeRecipe) -> Iterator[Member]:
    """The models, functions and whole judges in it, however deep."""
    for spec in recipe.members:
        yield from leaves(inner) if (inner := recipe_of(spec)) else [spec]


def scales(recipe: JudgeRecipe) -> Iterator[ScoreRange]:
    """Those that `debias` and `panel` were given."""
    yield from filter(None, [recipe.scale])
    for inner in filter(None, map(recipe_of, recipe.members)):
        yield from scales(inner)


def recipe_of(spec: Member) -> JudgeRecipe | None:
    if isinstance(spec, JudgeRecipe):
        return spec
    try:
        return RECIPES.get(spec) if callable(spec) else None
    except TypeError:  # not every callable can be a key
        return None


def parse_params(given: Mapping[str, Any] | Sequence[str] | str | None) -> dict[str, Any]:
    """KEY=VALUE, where a value is JSON if it can be, else text."""
    if given is None or isinstance(given, Mapping):
        return dict(given or {})
    params = {}
    for assignment in [given] if isinstance(given, str) else given:
        key, equals, value = (part.strip() for part in assignment.partition("="))
        if not key or not equals:
            raise InputError(Option("param"), " takes KEY=VALUE, such as temperature=0.")
        try:
            params[key] = json.loads({"True": "true", "False": "false"}.get(value, value))
        except ValueError:
            params[key] = value
    return params


def parse_scale(given: str | Sequence[float] | None) -> ScoreRange | None:
    if given is None:
        return None
    if (scale := scale_named(given)) is None:
        template = "{} is not a lowest and a highest score, such as 1-10, nor pass/fail, nor any."
        raise InputError(fill(template, Option("scale", given)))
    return scale
