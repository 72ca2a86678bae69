"""From a judge as it is named, which may be a saved one, and its options, to its blueprint."""

from __future__ import annotations

import os
from dataclasses import replace
from typing import Any, cast

from judgebias.judge import prompts, specs, withheld
from judgebias.judge.backend import Task
from judgebias.judge.blueprint import Blueprint
from judgebias.judge.servers import Servers
from judgebias.judge.specs import Fixes, JudgeRecipe, Member, is_saved
from judgebias.model.errors import InputError
from judgebias.model.judging import Debiasing, Judging, Named
from judgebias.model.questions import Offered, ScoreRange
from judgebias.model.text import Option, fill
from judgebias.workflow.checks import comma_separated
from judgebias.workflow.judge_file import read_judge

_TESTED_WITH = ("template", "system_message", "criterion", "logprobs", "no_ties", "reply_key")


def blueprint_of(judge: Named | JudgeRecipe, options: Judging, offered: Offered) -> Blueprint:
    """It loads none of the user's Python."""
    blueprint = outline_of(judge, options, offered)
    wording = prompts.Wording(
        prompts.read(options.template, "template"),
        prompts.read(options.system_message, "system_message"),
        options.criterion,
    )
    return blueprint if wording == prompts.Wording() else blueprint.with_setup(wording=wording)


def outline_of(judge: Named | JudgeRecipe, options: Judging, offered: Offered) -> Blueprint:
    """Without the user's templates, which may be in a pipe that can be read only once."""
    recipe = JudgeRecipe(members(judge, options), fixes(options))
    setup = _setup(options, offered, _scale(options, recipe))
    given = withheld.Given(setup.servers, setup.params or {}).among(recipe)
    blueprint = Blueprint(_opened(recipe, given), setup)
    if not (saved := blueprint.saved_members):
        return blueprint
    first = saved[0]
    plain = [one for one in specs.leaves(blueprint.recipe) if not isinstance(one, Blueprint)]
    task = replace(setup.task, scale=setup.task.scale or first.scale)
    if not plain:
        _refuse_changes(options, setup, saved)
        task = replace(task, keys=first.setup.task.keys, scale=first.scale)
    if not plain and len(saved) == 1:
        around, name = _around(blueprint.recipe, first), first.name
        if around != first.recipe and first.called(""):
            name = first.called("").removesuffix(" (debiased)") + " (debiased)"
        return replace(first, recipe=around, name=name, table=offered)
    if first.lower_is_better and any(map(specs.is_model, plain)) and not options.template:
        raise InputError(
            f"The lower scores of {first.called('the saved judge')} are better, and the higher "
            "ones of the built-in prompt. They cannot be pooled."
        )
    return blueprint.with_setup(task=task).joined_by(saved)


def rival_of(spec: object, base: Blueprint) -> Blueprint | None:
    """A saved judge that is to be set beside `base`; None if `spec` is anything else.

    It keeps its own server. If that is the base's too, it is given the base's credentials.
    """
    recipe = JudgeRecipe((cast(Member, spec),))
    if not has_saved(recipe):
        return None
    given = withheld.Given(base.setup.servers, base.setup.params or {}, "another")
    rival = blueprint_of(_opened(recipe, given), Judging(), base.table or base.setup.offered)
    name = rival.called("the saved judge")
    if bool(rival.scale) != bool(base.scale):
        kind = "grades one response" if rival.scale else "judges pairs"
        raise InputError(f"Unlike the judge, {name} {kind}.")
    if bool(rival.lower_is_better) != bool(base.lower_is_better):
        way = "lower" if rival.lower_is_better else "higher"
        raise InputError(f"The {way} scores of {name} are better, unlike those of the judge.")
    return rival


def has_saved(recipe: JudgeRecipe) -> bool:
    return any(map(specs.is_whole, specs.leaves(recipe)))


def members(judge: Named | JudgeRecipe, options: Judging) -> tuple[Member, ...]:
    others = options.panel or ()
    is_one = isinstance(others, str | os.PathLike) or callable(others)
    named: Any = (judge, others) if is_one else (judge, *others)
    return tuple(os.fspath(one) if isinstance(one, os.PathLike) else one for one in named)


def fixes(options: Debiasing) -> Fixes:
    return Fixes(
        options.debias,
        options.strip_formatting,
        options.mask_names,
        comma_separated(options.mask),
    )


def _setup(options: Judging, offered: Offered, scale: ScoreRange | None) -> specs.Setup:
    return specs.Setup(
        Task(ties=not options.no_ties, scale=scale, keys=comma_separated(options.reply_key)),
        Servers(options.base_url, options.api_key_env, options.header),
        params=specs.parse_params(options.param),
        logprobs=options.logprobs,
        offered=offered,
    )


def _scale(options: Judging, recipe: JudgeRecipe) -> ScoreRange | None:
    scales = {specs.parse_scale(options.scale), *specs.scales(recipe)} - {None}
    if len(scales) > 1:
        raise InputError(fill("The judge was already made with another {}.", Option("scale")))
    return next(iter(scales), None)


def _opened(recipe: JudgeRecipe, given: withheld.Given) -> JudgeRecipe:
    """With each saved judge in it as a blueprint that is ready to call."""

    def opened(member: Member) -> Member:
        if is_saved(member):
            return withheld.restored(read_judge(cast(str, member)), given, is_from_file=True)
        if isinstance(member, Blueprint):
            return withheld.restored(member, given, is_from_file=False)
        return _opened(inner, given) if (inner := specs.recipe_of(member)) else member

    return replace(recipe, members=tuple(map(opened, recipe.members)))


def _around(recipe: JudgeRecipe, saved: Blueprint) -> JudgeRecipe:
    """The saved judge's recipe, inside whatever fixes were put around it."""
    [member] = recipe.members
    inner = _around(member, saved) if isinstance(member, JudgeRecipe) else saved.recipe
    if recipe.fixes == Fixes():
        return inner
    return JudgeRecipe(inner.members if inner.fixes == Fixes() else (inner,), recipe.fixes)


def _refuse_changes(options: Judging, setup: specs.Setup, saved: list[Blueprint]) -> None:
    changed = [name for name in _TESTED_WITH if getattr(options, name)]
    if any(setup.task.scale not in (None, one.scale, one.setup.task.scale) for one in saved):
        changed.append("scale")
    if not all(withheld.is_among(setup.params or {}, one.setup.params or {}) for one in saved):
        changed.append("param")
    if changed:
        said = (
            "{} would change the saved judge {}, which then is not the one that was tested. "
            "Leave it out, or edit a copy of the file."
        )
        raise InputError(fill(said, Option(changed[0]), saved[0].called("")))
