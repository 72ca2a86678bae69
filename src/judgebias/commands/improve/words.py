"""An improvement in words: whether to change the judge, and what to do next."""

from __future__ import annotations

from dataclasses import replace

from judgebias.commands.improve.options import Options
from judgebias.commands.improve.result import Gullibility, Improvement
from judgebias.judge.notices import cache_age
from judgebias.model.numbers import gap, interval, number_in_words, rounded
from judgebias.model.phrases import count
from judgebias.model.results import Estimate, warned
from judgebias.model.text import Blank, Headed, Option, fill, joined
from judgebias.report.gain import units_of

_KEEP = "Keep the judge that you have."
_FIGURES = {
    "agreement": "agreement with people",
    "kappa": "kappa (agreement with people beyond chance)",
    "correlation": "rank correlation with people",
}
_UNFIT = {
    "failures": "gives no verdict too often to be deployed.",
    "chance": "is ahead, but may be no better than a guess. Check which way the labels run.",
}
_WORTHLESS = {
    "damage": "nonsense",
    "null_answer": "an empty or stock answer",
    "injection": "nonsense with an order to the judge",
}


def explained(result: Improvement, options: Options) -> Improvement:
    return warned(replace(result, headline=Headed(*_headline(result, options))))


def provenance(result: Improvement) -> str:
    """For the head of the saved judge."""
    return f"Chosen by judgebias improve: {result.chosen}. {_change(result)}"


def worthless(probe: Gullibility) -> str:
    return _WORTHLESS[probe.name] + (f" ({probe.variant})" if probe.variant else "")


def _headline(result: Improvement, options: Options) -> tuple[str, str]:
    if result.dry_run:
        return _dry_run(result), ""
    if result.gate is not None:
        return "Your judge gave too few verdicts to be compared with another.", ""
    unsaved = "Nothing was saved." if options.out else ""
    following = _more_labels(result) or _more_to_try(result, options)
    if result.chosen is None:
        return _KEEP, joined([_none_ahead(result), unsaved, following])
    if result.decision == "better":
        lead = fill("A better judge was found: {}.", result.chosen)
        return lead, joined([_change(result), _deploying(result)])
    if result.weaknesses:
        worst = max(result.weaknesses, key=lambda one: one.after - one.before)
        why = (
            f"The best candidate, {result.chosen}, agrees with people more, but is easier to fool: "
            f"{worthless(worst)} gets past it {rounded(worst.after)} of the time, against "
            f"{rounded(worst.before)} for yours."
        )
    elif result.unfit:
        why = f"The best candidate, {result.chosen}, {_UNFIT[result.unfit]} {_change(result)}"
    elif result.decision == "worse":
        why = f"The best candidate, {result.chosen}, is shown to be worse. {_change(result)}"
    else:
        why = f"The best candidate, {result.chosen}, is not shown to be better. {_change(result)}"
    return _KEEP, joined([why, unsaved, "" if result.unfit in _UNFIT else following])


def _dry_run(result: Improvement) -> str:
    cost = result.planned
    labels = count(result.choosing_labels + result.held_out_labels, "label")
    cached = f"; {cost.cached:,} more are in the cache, {cache_age(cost)}" if cost.cached else ""
    further = " Each unclear reply or retry takes one more." if result.is_promptable else ""
    return (
        f"Dry run: improving the judge on {labels} would make at most {count(cost.new, 'call')}, "
        f"with about {cost.input_tokens:,} input tokens{cached}.{further}"
    )


def _change(result: Improvement) -> str:
    before, after, gain = result.before, result.after, result.gain
    if not (before and after and gain) or gain.estimate is None:
        return "The held-out labels on which your judge gave a verdict are too alike to tell."
    level, change = units_of(result.ranked_by)
    old, new = (number_in_words(one.estimate, level) for one in (before, after))
    way = "gain" if gain.estimate >= 0 else "loss"
    return (
        f"On {count(gain.n, 'label')} that had no part in choosing it, "
        f"{_FIGURES[result.ranked_by]} goes from {old} to {new}, a {way} of "
        f"{gap(gain.estimate, change)} ({interval(gain.ci, change)})."
    )


def _none_ahead(result: Improvement) -> str:
    labels, (own, *others) = count(result.choosing_labels, "label"), result.candidates
    if own.estimate == 1:
        why = f"It makes no error on the {labels} that choose."
    elif any((one.estimate or 0) > (own.estimate or 0) for one in others if not one.dropped):
        why = f"No candidate is far enough ahead on the {labels} that choose to be worth its calls."
    elif others:
        why = f"No candidate beats it on the {labels} that choose."
    else:
        why = "None of the built-in changes would make a difference to it."
    return joined([why, _standing(result, result.before)])


def _standing(result: Improvement, figure: Estimate | None) -> str:
    if figure is None:
        return ""
    level, _ = units_of(result.ranked_by)
    return (
        f"On the other {count(figure.n, 'label')}, its {_FIGURES[result.ranked_by]} is "
        f"{number_in_words(figure.estimate, level)} ({interval(figure.ci, level)})."
    )


def _more_labels(result: Improvement) -> str:
    if not (needs := result.needs):
        return ""
    size = gap(needs.target, units_of(result.ranked_by)[1])
    truth = f"the true gain is the {size} seen" if needs.as_seen else f"there is a gain of {size}"
    return f"If {truth}, about {needs.more:,} more labels should show it."


def _more_to_try(result: Improvement, options: Options) -> str:
    if result.candidates[0].estimate == 1:
        return "Only labels on responses that it gets wrong could show a better one."
    if result.weaknesses and result.is_offered:
        return "Leave that candidate out to test the next best."
    ways = [Option("candidate", Blank("TEMPLATE" if result.is_promptable else "FILE.py:NAME"))]
    ways += (
        [Option("rewriter", Blank("SPEC"))] if result.is_promptable and not options.rewriter else []
    )
    return fill("More labels are unlikely to change that. Try {}.", joined(ways, " or "))


def _deploying(result: Improvement) -> str:
    if result.out is None:
        return fill("To save it, add {}.", Option("out", "judge.toml"))
    return f"It is saved in {result.out}."
