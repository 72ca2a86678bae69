"""`estimate` in words."""

from __future__ import annotations

from dataclasses import replace

from judgebias.commands.estimate.result import Estimation, Rate, Reversal, SystemEstimate
from judgebias.evidence.notices import how_to_settle, what_was_seen
from judgebias.model.grading import FEWEST_LABELS
from judgebias.model.numbers import exact, gap, interval, number_in_words, with_interval
from judgebias.model.phrases import count, listing
from judgebias.model.results import warned
from judgebias.model.text import Blank, Command, Headed, Mention, Option, fill, joined

_MOST_REASONS = 3
_RUN_AGAIN = "Judge the answers that lack a score again, and give a crash the lowest."


def explained(record: Estimation, label: Command) -> Estimation:
    """`label` is the command that draws responses of this source for people to grade."""
    record = replace(with_reasons(record), next_step=_next_step(record, label))
    return warned(replace(record, headline=_headline(record)))


def with_reasons(record: Estimation) -> Estimation:
    """How each system stands against its bar."""
    systems = tuple(replace(one, reason=_reason(one, record)) for one in record.systems)
    return replace(record, systems=systems)


def title(system: SystemEstimate, record: Estimation) -> str:
    """The system and its criterion, as far as they need telling apart."""
    return _name(system, record) + _on(system, record)


def _name(system: SystemEstimate, record: Estimation) -> str:
    unnamed = all(one.system == "system" for one in record.systems)
    return "this system" if unnamed else system.system


def _on(system: SystemEstimate, record: Estimation) -> str:
    several = any(one.metric != system.metric for one in record.systems)
    return f" on {system.metric}" if several else ""


def reversal_sentence(reversal: Reversal, record: Estimation) -> Headed:
    first, second = (
        next(one for one in record.systems if (one.system, one.metric) == (name, reversal.metric))
        for name in (reversal.judge_prefers, reversal.people_prefer)
    )
    judged, people = (
        " and ".join(
            number_in_words(one.steps[step].estimate, one.steps[step].unit)
            for one in (first, second)
        )
        for step in (0, 1)
    )
    sure = reversal.people_gap.ci is not None and reversal.people_gap.ci[0] > 0
    return Headed(
        f"The judge {'has' if sure else 'may have'} {first.system} and {title(second, record)} "
        "the wrong way round.",
        f"It gives them {judged}, and people give {people}"
        + ("." if sure else ", which may also be a tie."),
    )


def _headline(record: Estimation) -> Headed:
    systems = record.systems
    if seen := next((one.not_as_chosen for one in systems if one.not_as_chosen), None):
        return Headed(what_was_seen(seen), how_to_settle(seen))
    if record.for_a_difference:
        return Headed(
            "These votes were drawn to compare two systems, and give neither its own figure.",
            fill("Give them to {}.", Mention("compare")),
        )
    if len(systems) == 1:
        return _of_one(systems[0], record)
    if record.reversals:
        return reversal_sentence(record.reversals[0], record)
    return _of_several(record)


def _of_one(system: SystemEstimate, record: Estimation) -> Headed:
    name, judged = title(system, record), system.step("as_judged")
    if system.basis == "labels":
        people = system.steps[-1]
        verb = "would give" if system.labels < people.n else "give"
        lead = f"People {verb} {name} {_noun(people)} of {with_interval(people, people.unit)}."
        return Headed(lead, _against_people(judged, system) if judged else "")
    if judged is None:
        return Headed(f"The judge gave {name} no score that could be used.")
    lead = f"The judge gives {name} {_noun(judged)} of {with_interval(judged, judged.unit)}."
    return Headed(lead, _unchecked(system))


def _against_people(judged: Rate, system: SystemEstimate) -> str:
    said, off = f"The judge says {number_in_words(judged.estimate, judged.unit)}", system.leniency
    if off is None or off.ci is None or off.estimate is None:
        return f"{said}, on its own scale."
    said += ". On the items that did not tune it, it" if system.is_partly_tuned else ", which"
    if off.ci[0] <= 0 <= off.ci[1]:
        return f"{said} is within chance of that."
    side = "high" if off.estimate > 0 else "low"
    return f"{said} is {gap(off.estimate, judged.unit)} too {side}."


def _unchecked(system: SystemEstimate) -> str:
    if system.basis == "blind":
        return (
            "Its labels cannot correct that: they were chosen by their grade, and do not show how "
            "the judge tells one grade from another."
        )
    if system.basis == "off_scale":
        judged, people = system.steps[0], system.steps[-1]
        past, end = "fall below", people.lowest
        if 2 * (judged.estimate or 0) > judged.lowest + judged.highest:
            past, end = "pass", people.highest
        return (
            f"Its labels cannot correct that: the corrected figure would {past} "
            f"{exact(end, people.unit)}, so the labelled answers are unlike the rest of their "
            "grade."
        )
    if system.labels:
        return f"With {count(system.labels, 'human label')}, it is too early to correct that."
    off = "30 points too kind" if system.steps[0].unit == "share" else "a whole grade off"
    return f"No human label of its answers checks that, and a judge can be {off}."


def _of_several(record: Estimation) -> Headed:
    """The two ends, and where the judge is furthest from people."""
    corrected = [one for one in record.systems if one.basis == "labels"]
    shown = [one for one in corrected or record.systems if one.step("as_judged") or corrected]
    if len(shown) < 2:
        return _of_one((shown or record.systems)[0], record)
    shown.sort(key=lambda one: (one.steps[-1].estimate or 0) * (1 if one.lower_is_better else -1))
    ends = shown[0], shown[-1]
    most, least = (
        number_in_words(x.steps[-1].estimate, x.steps[-1].unit) + _on(x, record) for x in ends
    )
    first, last = (_name(one, record) for one in ends)
    lead = f"{first} gets {most} and " + (least if first == last else f"{last} {least}")
    lead += f", with {len(shown) - 2:,} more between them." if len(shown) > 2 else "."
    if not corrected:
        few = "too few" if any(one.labels for one in record.systems) else "no"
        return Headed(f"As judged, {lead}", f"There are {few} human labels to check that.")
    off = [
        (abs(one.leniency.estimate), one.leniency.estimate > 0, one)
        for one in corrected
        if one.leniency and one.leniency.estimate and not _holds(one.leniency.ci, 0)
    ]
    rest = ""
    if off:
        size, high, worst = max(off, key=lambda found: found[0])
        rest = f"The judge is furthest off for {title(worst, record)}: "
        rest += f"{gap(size, worst.steps[0].unit)} too {'high' if high else 'low'}."
    return Headed(f"By human labels, {lead}", rest)


def _reason(system: SystemEstimate, record: Estimation) -> str:
    if system.threshold is None:
        return ""
    name = title(system, record)
    if system.not_as_chosen:
        return f"The labels of {name} cannot decide, since it is not known what they stand for."
    if system.span is None:
        why = _unchecked(system) if system.steps else "The judge gave it no score."
        return f"Nothing shows what people would give {name}. {why}"
    unit, (low, high) = system.steps[-1].unit, system.span
    bar, ends = exact(system.threshold, unit), interval(system.span, unit)
    where = "could be on either side of"
    if not low <= system.threshold <= high:
        where = "is above" if low > system.threshold else "is below"
    if system.span != system.steps[-1].ci and system.unscored:
        answers = count(system.unscored, "answer")
        ends += f", at worst and at best for its {answers} with a score missing"
    return {
        "labels": f"By human labels, {name} {where} {bar} ({ends}).",
        "judge": f"As judged, {name} {where} {bar} ({ends}).",
        "other_labels": f"As judged, and allowing for how far off the judge is on the labelled "
        f"responses, {name} {where} {bar} ({ends}).",
    }[system.basis]


def gate_reason(record: Estimation) -> str:
    """How the systems stand against their bars, and the step that would settle an open one."""
    for decision in ("worse", "inconclusive", "better"):
        if found := [one for one in record.systems if one.decision == decision]:
            break
    more = len(found) - _MOST_REASONS
    rest = f"The same goes for {more:,} more." if more > 0 else ""
    free = dict.fromkeys(one.metric for one in record.systems if one.threshold is None)
    return joined(
        [
            *dict.fromkeys(one.reason for one in found[:_MOST_REASONS]),
            rest,
            "No human label checks the judge." if any(map(_is_unchecked, found)) else "",
            _settling(found[0], record) if decision == "inconclusive" else "",
            f"No bar was set for {listing(free)}." if free else "",
        ]
    )


def _is_unchecked(system: SystemEstimate) -> bool:
    return system.basis == "judge" and not system.by_people


def _settling(system: SystemEstimate, record: Estimation) -> str:
    doubts = system.claim.doubts if system.claim else ()
    if system.not_as_chosen:
        return ""  # The doubt's own sentence follows.
    if "no_labels" in doubts:
        return fill(
            "A pass takes {} or more human labels on its own answers ({}), or {} to take the "
            "judge's word.",
            FEWEST_LABELS,
            Option("reference"),
            Option("trust_judge", True),
        )
    if "failures" in doubts:
        return _RUN_AGAIN
    if doubts:
        return fill("Have people grade a sample of its answers that {} draws.", Mention("label"))
    if system.basis != "labels":
        return "Judge more items."
    needs, rate = system.needs, system.steps[-1]
    if needs is None:
        return f"No number of labels is likely to settle it: {title(system, record)} is on the bar."
    said = fill(
        "If {} is truly at {}, about {:,} more labels would settle it four times in five.",
        title(system, record),
        number_in_words(needs.target, rate.unit),
        needs.more,
    )
    too_few = f"The table has only {count(rate.n, 'answer')}, so that takes new items."
    again = fill("If you look again after each batch, add {}.", Option("sequential", True))
    return joined(
        [
            _RUN_AGAIN if system.unscored else "",
            said,
            too_few if needs.total > rate.n else "",
            "" if record.sequential else again,
        ]
    )


def _next_step(record: Estimation, label: Command) -> str | None:
    if any(one.basis in ("judge", "other_labels", "blind", "off_scale") for one in record.systems):
        if any(option.keyword == "serve" for option in label.options):
            return fill("Have people grade answers until the gate is decided: {}", label)
        return fill(
            "Have people grade about 100 answers of each system, then add {}. This draws them: {}",
            Option("reference", Blank("VOTES")),
            label,
        )
    unsettled = [
        one for one in record.systems if one.decision == "inconclusive" and not one.not_as_chosen
    ]
    return _settling(unsettled[0], record) if unsettled else None


def _noun(rate: Rate) -> str:
    return "a pass rate" if rate.is_pass_rate else "a mean"


def _holds(ci: tuple[float, float] | None, value: float) -> bool:
    return ci is None or ci[0] <= value <= ci[1]
