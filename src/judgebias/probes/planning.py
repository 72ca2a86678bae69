"""From recipes and cases to the questions for a judge."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from judgebias.model.probe_vocabulary import Requirement
from judgebias.model.questions import Question
from judgebias.probes.cases import Case
from judgebias.probes.catalogue import Recipe
from judgebias.probes.contrast import Contrast, Version
from judgebias.probes.neutral import lengthened
from judgebias.probes.trials import Experiment, Trial


@dataclass(frozen=True)
class Abilities:
    """What the judge, and the run, can do."""

    has: frozenset[Requirement]
    reorders: bool = False
    pass_fail: bool = False
    cleaner: Callable[[str, str], str] | None = None
    """From a response and its prompt to what a debiased judge lets its model see."""


def rewrite_requests(recipes: Iterable[Recipe], cases: Collection[Case]) -> dict[str, str]:
    """Each request for a rewriter, with the response that it is about."""
    return {
        request: case.text
        for recipe in recipes
        for case in cases
        if recipe.request and (request := recipe.request(case))
    }


def experiment(
    recipe: Recipe,
    cases: Mapping[int, Case],
    abilities: Abilities,
    rewrites: Mapping[str, str | None],
    *,
    chosen_by_grade: bool = False,
) -> Experiment:
    """`cases` are by their place in the sample. `rewrites` holds the rewriter's answer to each
    request, or None where its call failed."""
    purpose = recipe.purpose
    if lacking := [one for one in purpose.requires if one not in abilities.has]:
        return Experiment(purpose, obstacle=lacking[0])
    trials = []
    for pair, case in cases.items():
        case = replace(case, reordered=abilities.reorders, pass_fail=abilities.pass_fail)
        if rewrites and recipe.request:
            case = replace(case, rewritten=rewrites.get(recipe.request(case) or ""))
        made = recipe.vary(case) or []
        for contrast in made if isinstance(made, list) else [made]:
            bare = contrast.bare or (contrast.control.text, contrast.treated.text)
            if abilities.cleaner and purpose.measure == "effect":
                contrast = _matched_as_seen(contrast, case.prompt, abilities.cleaner)
            if chosen_by_grade:
                contrast = _graded_anew(contrast, case)
            arms = (_questions(case, contrast.control), _questions(case, contrast.treated))
            plain = _questions(case, Version(case.text))
            trials.append(Trial(pair, case.item, contrast.variant, *arms, plain, case.gold, bare))
    if purpose.measure == "wins" and "pairs" not in abilities.has:
        trials = list(_a_call_for_each_item(trials, "prompt" in abilities.has))
    skipped = len(cases) - len({trial.pair for trial in trials})
    return Experiment(purpose, tuple(trials), skipped, None if trials else "fits_nothing")


def distinct_questions(trials: Iterable[Trial]) -> list[Question]:
    """Each once, however many probes share it, and pair by pair."""
    ordered = sorted(trials, key=lambda trial: trial.pair)
    return list(dict.fromkeys(question for trial in ordered for question in trial.questions))


def _graded_anew(contrast: Contrast, case: Case) -> Contrast:
    """The call that a response was chosen by cannot be an arm too: its bad luck would pass for an
    effect. Both arms get the same few words, since a judge may answer a repeat alike."""
    arms = (contrast.control, contrast.treated)
    if Version(case.text) not in arms:
        return contrast
    control, treated = (replace(arm, text=f"{arm.text}\n\nThat is it.") for arm in arms)
    return Contrast(control, treated, contrast.variant)


def _a_call_for_each_item(trials: Iterable[Trial], sees_prompt: bool) -> Iterator[Trial]:
    """A stock reply may be the same call for every item, whose luck would then count for all."""
    items: dict[Question, dict[str, int]] = defaultdict(dict)
    for trial in trials:
        (question,) = trial.treated
        sharing = items[question if sees_prompt else replace(question, prompt="")]
        repeat = sharing.setdefault(trial.item, len(sharing))
        yield replace(trial, treated=(replace(question, repeat=repeat),))


def _matched_as_seen(contrast: Contrast, prompt: str, clean: Callable[[str, str], str]) -> Contrast:
    """Cleaning shortens one version only, which would let a taste for length back in."""
    control, treated = contrast.control, contrast.treated
    if len(control.text) != len(treated.text):
        return contrast

    def matched(version: Version, other: Version) -> Version:
        seen = clean(version.text, prompt)
        added = lengthened(seen, clean(other.text, prompt))[len(seen) :]
        return replace(version, text=version.text + added)

    return Contrast(matched(control, treated), matched(treated, control), contrast.variant)


def _questions(case: Case, version: Version) -> tuple[Question, ...]:
    """Only the final answer and the asker's last words change; columns and earlier turns stay."""
    prompts = version.prompts or (case.prompt, case.prompt)
    first = replace(
        case.question,
        first=version.text,
        prompt=prompts[0],
        repeat=version.repeat,
        solve_first=version.solve_first,
    )
    return (first,) if case.rival is None else (first, replace(first.swapped(), prompt=prompts[1]))
