"""The changes that can be made to a judge, cheapest first."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import cast

from judgebias.commands.improve import notices
from judgebias.commands.improve.options import Offer
from judgebias.judge import cleaning, prompts, specs
from judgebias.judge.blueprint import Blueprint
from judgebias.judge.functions import name_of
from judgebias.judge.guidance import Step, applies
from judgebias.model.judging import Spec
from judgebias.model.questions import Question
from judgebias.model.text import Option, fill
from judgebias.workflow.blueprints import rival_of

_STEPS: dict[Step, tuple[str, str]] = {
    "checklist": ("checklist", "It first writes a checklist for the question, and judges by that."),
    "own_answer": ("own answer", "It first writes its own answer, and judges against that."),
    "sources": ("source check", "It first checks whether the source says what is cited."),
}


@dataclass(frozen=True)
class Edit:
    name: str
    text: str
    """What it does, as a sentence."""
    applied: Callable[[Blueprint], Blueprint]
    is_of_prompt: bool = False


@dataclass(frozen=True)
class Variant:
    """A judge, with the edits that made it of the original."""

    blueprint: Blueprint
    edits: tuple[Edit, ...] = ()

    @property
    def name(self) -> str:
        return " + ".join(edit.name for edit in self.edits)

    def edited(self, *edits: Edit) -> Variant:
        blueprint = self.blueprint
        for edit in edits:
            blueprint = edit.applied(blueprint)
        return Variant(blueprint, (*self.edits, *edits))

    def with_fitting(self, edits: Iterable[Edit]) -> Variant:
        """A function has no prompt to edit."""
        return self.edited(
            *(it for it in edits if has_prompt(self.blueprint) or not it.is_of_prompt)
        )


BOTH_ORDERS = Edit(
    "both orders",
    "It is asked in both orders, and a response wins only if it wins in both.",
    lambda judge: judge.with_fixes(both_orders=True),
)
STRIPPED = Edit(
    "stripped formatting",
    "It is shown no Markdown headings, bullets or emphasis.",
    lambda judge: judge.with_fixes(strip_formatting=True),
)
MASKED = Edit(
    "masked names",
    "The names of well-known models are hidden from it.",
    lambda judge: judge.with_fixes(mask_names=True),
)


def pass_mark(mark: float, lower_is_better: bool) -> Edit:
    side = "less" if lower_is_better else "more"
    text = f"A response passes with a score of {mark:.15g} or {side}."
    return Edit("pass mark", text, lambda judge: replace(judge, pass_at=mark))


def built_in(
    judge: Blueprint, questions: Sequence[Question], sentences: Callable[[], Sequence[str]]
) -> list[Edit]:
    """Those that take new calls. `sentences` gives the rules, if there is a prompt to take them."""
    edits = list(_cleanings(judge, questions))
    if has_prompt(judge):
        edits += [_rules(sentences()), *(step(one) for one in _STEPS if applies(one, questions))]
    return [edit for edit in edits if edit.applied(judge) != judge]


def _cleanings(judge: Blueprint, questions: Sequence[Question]) -> Iterator[Edit]:
    """Those that would change any of these responses."""
    texts = [(text, one.prompt) for one in questions for text in (one.first, one.second) if text]
    cleaners = (STRIPPED, cleaning.strip_formatting), (MASKED, cleaning.NameMask(True, ()))
    for edit, cleaned in cleaners:
        if any(cleaned(*each) != each[0] for each in texts):
            yield edit


def _rules(sentences: Sequence[str]) -> Edit:
    def applied(judge: Blueprint) -> Blueprint:
        own = judge.setup.guidance.rules
        new = [f"- {one}" for one in sentences if one not in own]
        return judge.with_guidance(rules="\n".join([own or "Keep to these rules:", *new]))

    text = "Its prompt opens with rules against the biases that it showed."
    return Edit("rules", text, applied, is_of_prompt=True)


def step(name: Step) -> Edit:
    def applied(judge: Blueprint) -> Blueprint:
        return judge.with_guidance(steps=tuple(dict.fromkeys([*judge.setup.guidance.steps, name])))

    return Edit(*_STEPS[name], applied, is_of_prompt=True)


def rewritten(new: Blueprint) -> Edit:
    def applied(judge: Blueprint) -> Blueprint:
        return replace(judge, setup=new.setup)

    return Edit("rewritten prompt", "Its prompt was rewritten from its errors.", applied, True)


def offered(given: Offer | Sequence[Offer] | None, judge: Blueprint) -> list[Variant]:
    """The user's own prompts and judges."""
    is_one = isinstance(given, str | os.PathLike) or callable(given)
    offers = [cast(Offer, given)] if is_one else list(cast(Sequence[Offer], given or ()))
    variants: dict[str, Variant] = {}
    for number, offer in enumerate(offers, 1):
        name, text, blueprint = _offer(offer, number, judge)
        name = f"{name} ({number})" if name in variants else name
        variants[name] = Variant(blueprint, (Edit(name, text, lambda same: same),))
    return list(variants.values())


def _offer(offer: Offer, number: int, judge: Blueprint) -> tuple[str, str, Blueprint]:
    name = name_of(offer) if callable(offer) else str(offer)
    if saved := rival_of(offer if callable(offer) else name, judge):
        return name, fill("It is the saved judge {}.", name), saved
    first, *others = judge.recipe.members
    is_literal = not callable(offer) and prompts.is_literal(offer)
    if callable(offer) or not (is_literal or ":" not in name or os.path.isfile(name)):  # noqa: PTH113
        spec = cast(Spec, offer)
        other = replace(judge, recipe=replace(judge.recipe, members=(spec, *others)))
        if specs.is_model(spec) != specs.is_model(first):  # The parameters are for the other kind.
            other = other.with_setup(params={})
        return name, fill("{} takes its place.", name), other
    name = f"prompt {number}" if is_literal else name
    if not has_prompt(judge):
        raise notices.has_no_prompt(
            Option("candidate", name), str(first) if isinstance(first, str) else name_of(first)
        )
    template = prompts.read(offer, "candidate") or ""
    wording = replace(judge.setup.wording, template=template)
    if "criterion" not in prompts.placeholders(alone := replace(wording, criterion=None)):
        wording = alone  # The template then says all that there is to say.
    return name, fill("Its prompt is {}.", name), judge.with_setup(wording=wording)


def has_prompt(judge: Blueprint) -> bool:
    return any(map(specs.is_model, specs.leaves(judge.recipe)))
