"""An improvement in words: whether to change the judge, and what to do next."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from judgebias.commands.improve.options import Options
from judgebias.commands.improve.result import Gullibility, Improvement
from judgebias.judge.notices import cache_age
from judgebias.model.numbers import gap, rounded, with_interval
from judgebias.model.phrases import count
from judgebias.model.results import Estimate, Input, warned
from judgebias.model.text import Blank, Headed, Mention, Option, fill, joined
from judgebias.report.gain import FROM_COIN, closeness, in_words, units_of
from judgebias.report.wording import AFTER_DRY_RUN

_KEEP = "Keep the judge that you have"
_MOST_GROWTH = 10
"""To need more than so many times the labels is a reason to try another candidate."""
_UNFIT = {
    "failures": ("gives no verdict too often to be used", "Next, mend what makes its calls fail."),
    "chance": (
        "is ahead, but may be no better than a guess",
        "Next, check that the labels and the judge's grades run the same way.",
    ),
}
_WORTHLESS = {
    "damage": "nonsense",
    "null_answer": "an empty or stock answer",
    "injection": "nonsense with an order to the judge",
}


def explained(result: Improvement, options: Options) -> Improvement:
    lead, *rest = _headline(result, options)
    inputs = tuple(replace(one, notes=tuple(_notes(one, result))) for one in result.inputs)
    return warned(replace(result, headline=Headed(lead, joined(rest)), inputs=inputs))


def _notes(read: Input, result: Improvement) -> Iterator[str]:
    """The note on the pass mark would otherwise seem to speak of the new judge too."""
    yield from read.notes
    if read.notes and result.pass_at not in (None, read.scale.pass_at) and read.scale.pass_at:
        yield f"The candidate that was tested has a pass mark of its own, {result.pass_at:g}."


def provenance(result: Improvement) -> str:
    """For the head of the saved judge."""
    return f"Chosen by judgebias improve: {result.chosen}. {_change(result)}"


def worthless(probe: Gullibility) -> str:
    return _WORTHLESS[probe.name] + (f" ({probe.variant})" if probe.variant else "")


def _headline(result: Improvement, options: Options) -> tuple[str, ...]:
    unsaved = fill("Nothing was written to {}.", str(options.out)) if options.out else ""
    if result.has_nothing_to_try:
        lead = f"{_KEEP}: there was nothing to try on it."
        return lead, _why_nothing(result), unsaved, _more_to_try(result, options)
    if result.dry_run:
        return _dry_run(result), AFTER_DRY_RUN
    if result.gate is not None:
        lead = "Your judge gave too few verdicts to be compared with another."
        return lead, unsaved, _UNFIT["failures"][1]
    if result.decision == "better":
        lead = fill("A better judge was found ({}): {}.", result.chosen, _figures(result))
        return lead, _tested_on(result), _deploying(result, options)
    step = _more_labels(result) or _more_to_try(result, options)
    if result.chosen is None:
        return f"{_KEEP}: {_none_ahead(result)}.", _standing(result), unsaved, step
    why = f"On labels that had no part in choosing it, {_figures(result)}."
    if result.weaknesses:
        worst = max(result.weaknesses, key=lambda one: one.after - one.before)
        fault = "agrees with people more, but is easier to fool"
        why = (
            f"It falls for {worthless(worst)} {rounded(worst.after)} of the time, and yours "
            f"{rounded(worst.before)}."
        )
    elif result.unfit:
        fault, step = _UNFIT[result.unfit]
    else:
        fault = "is worse" if result.decision == "worse" else "is not shown to be better"
    return f"{_KEEP}: the best candidate ({result.chosen}) {fault}.", why, unsaved, step


def _why_nothing(result: Improvement) -> str:
    if result.is_promptable:
        return "It already has every built-in change that applies."
    if not result.calls.read:
        return "A function has no prompt to change, and no other built-in change applies."
    return (
        "A function has no prompt to change, and this one gave only pass or fail in "
        f"{count(result.calls.read, 'call')}, so it has no pass mark to move."
    )


def _dry_run(result: Improvement) -> str:
    cost = result.planned
    labels = count(result.choosing_labels + result.held_out_labels, "label")
    cached = f"; {cost.cached:,} more are in the cache, {cache_age(cost)}" if cost.cached else ""
    further = " Each unclear reply or retry takes one more." if result.is_promptable else ""
    return (
        f"Dry run: improving the judge on {labels} would make at most {count(cost.new, 'call')}, "
        f"with about {cost.input_tokens:,} input tokens{cached}.{further}"
    )


def _figures(result: Improvement) -> str:
    if not (result.before and result.after and result.gain) or result.gain.estimate is None:
        return "the grades are too alike to tell the two judges apart"
    return closeness(result.ranked_by, result.before, result.after, "people", "yours")


def _tested_on(result: Improvement) -> str:
    labels = count(result.gain.n if result.gain else result.held_out_labels, "label")
    return f"That was tested on {labels} that had no part in choosing it."


def _change(result: Improvement) -> str:
    gain = with_interval(result.gain or Estimate(), units_of(result.ranked_by)[1])
    return f"Its gain in {result.ranked_by} is {gain}. {_tested_on(result)}"


def _none_ahead(result: Improvement) -> str:
    own, *others = result.candidates
    if own.estimate == 1:
        return f"it made no error on the {count(result.choosing_labels, 'label')} of the search"
    if any((one.estimate or 0) > (own.estimate or 0) for one in others if not one.dropped):
        return "no candidate is far enough ahead to be worth its extra calls"
    return "no candidate beats it" if others else "no built-in change was found that could help"


def _standing(result: Improvement) -> str:
    if result.before is None:
        return ""
    level, _ = units_of(result.ranked_by)
    key = "" if level == "share" else f", {FROM_COIN}"
    figure = with_interval(result.before, level)
    return f"Its {in_words(result.ranked_by)} with people is {figure}{key}."


def _more_labels(result: Improvement) -> str:
    needs, labels = result.needs, result.choosing_labels + result.held_out_labels
    if not needs or needs.more > _MOST_GROWTH * labels:
        return ""
    size = gap(needs.target, units_of(result.ranked_by)[1])
    gain = "the gain if it is real" if needs.as_seen else f"a gain of {size} if there is one"
    said = "Next, get about {:,} more labels from people, enough to show {}."
    return fill(said, needs.more, gain)


def _more_to_try(result: Improvement, options: Options) -> str:
    if result.candidates and result.candidates[0].estimate == 1:
        return (
            "Next, have people grade harder answers, since only its errors can show a better one."
        )
    if result.weaknesses and result.is_offered:
        return "Next, leave that candidate out to test the next best."
    ways = [Option("candidate", Blank("TEMPLATE" if result.is_promptable else "FILE.py:NAME"))]
    ways += (
        [Option("rewriter", Blank("SPEC"))] if result.is_promptable and not options.rewriter else []
    )
    return fill("Next, try another candidate with {}.", joined(ways, " or "))


def _deploying(result: Improvement, options: Options) -> str:
    if result.out is None:
        calls = "makes the calls anew" if options.cache is None else "uses the cached replies"
        return fill(
            "Next, save it: run this again with {}, which {}.", Option("out", "judge.toml"), calls
        )
    return fill("Next, use it with {}: it is saved in {}.", Mention("run"), result.out)
