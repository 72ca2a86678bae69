"""`estimate` in words."""

from __future__ import annotations

from dataclasses import replace

from judgebias.commands.estimate.result import Estimation, Rate, Reversal, SystemEstimate
from judgebias.evidence.notices import how_to_settle, what_was_seen
from judgebias.model.grading import FEWEST_LABELS, MOST_DRAWN, usual_scale
from judgebias.model.numbers import exact, gap, number, number_in_words, with_interval
from judgebias.model.phrases import as_name, count, listing
from judgebias.model.results import warned
from judgebias.model.text import Blank, Command, Headed, Mention, Option, fill, joined
from judgebias.report.gates import doubt_step
from judgebias.report.wording import short_number

_MOST_REASONS = 3
_RUN_AGAIN = "Judge the answers that lack a score again. If the system crashed, score it lowest."


def explained(record: Estimation, label: Command) -> Estimation:
    """All but the headline, which waits for the gate. `label` is the command that draws responses
    of this source for people to grade."""
    return warned(replace(with_reasons(record), next_step=_next_step(record, label)))


def with_reasons(record: Estimation) -> Estimation:
    """How each system stands against its bar."""
    systems = tuple(replace(one, reason=_reason(one, record)) for one in record.systems)
    return replace(record, systems=systems)


def title(system: SystemEstimate, record: Estimation) -> str:
    """The system and its criterion, as far as they need telling apart."""
    return _name(system, record) + _on(system, record)


def _name(system: SystemEstimate, record: Estimation) -> str:
    unnamed = all(one.system == "system" for one in record.systems)
    return "this system" if unnamed else as_name(system.system)


def _on(system: SystemEstimate, record: Estimation) -> str:
    several = any(one.metric != system.metric for one in record.systems)
    return f" on {system.metric}" if several else ""


def reversal_sentence(reversal: Reversal, record: Estimation) -> str:
    first, second = (
        next(one for one in record.systems if (one.system, one.metric) == (name, reversal.metric))
        for name in (reversal.judge_prefers, reversal.people_prefer)
    )
    judged, people = (
        " against ".join(
            number_in_words(one.steps[step].estimate, one.steps[step].unit) for one in both
        )
        for step, both in enumerate([(first, second), (second, first)])
    )
    return (
        f"The judge prefers {_name(first, record)} to {title(second, record)} ({judged}), but "
        f"people {'' if _is_sure(reversal) else 'may '}prefer {_name(second, record)} ({people})."
    )


def _is_sure(reversal: Reversal) -> bool:
    return reversal.people_gap.ci is not None and reversal.people_gap.ci[0] > 0


def headline(record: Estimation) -> Headed:
    systems = record.systems
    if seen := next((one.not_as_chosen for one in systems if one.not_as_chosen), None):
        return Headed(what_was_seen(seen), how_to_settle(seen))
    if record.for_a_difference:
        return Headed(
            "These votes were drawn to compare two systems, and give neither its own figure.",
            fill("Next, give them to {}.", Mention("compare")),
        )
    shown = [one for one in systems if _is_peoples(one)] or [
        one for one in systems if one.step("as_judged")
    ]
    if not shown:
        return Headed(
            f"The judge gave {title(systems[0], record)} no score that could be used.",
            "Next, mend what made its calls fail, and judge the answers again.",
        )
    lead, rest = _of_several(shown, record) if shown[1:] else _of_one(shown[0], record)
    return Headed(lead, joined([rest, doubt_step(record) or _step(record)]))


def _of_one(system: SystemEstimate, record: Estimation) -> tuple[str, str]:
    rate, judged = _best_known(system), system.step("as_judged")
    figure = f"{title(system, record)} {_figure(rate)}"
    if not _is_peoples(system):
        return f"The judge gives {figure}, but it is too early to trust that.", _unchecked(system)
    lead = f"Going by {count(system.labels, 'human label')}, people would give {figure}"
    if system.by_people or system.labels >= rate.n:
        lead = f"People give {figure}"
    if judged is None or system.by_people or doubt_step(record):
        return f"{lead}.", ""
    theirs, off = number_in_words(judged.estimate, judged.unit), _off_by(system)
    if system.leniency is None:
        return f"{lead}.", f"Quote that figure: the judge's {theirs} is on a scale of its own."
    where = " on the items that did not tune it" if system.is_partly_tuned else ""
    if not off:
        return f"{lead}.", f"The judge says {theirs}, and is not shown to be off{where}."
    leaning = "kind" if (off > 0) != system.lower_is_better else "harsh"
    return (
        f"{lead}, so the judge is too {leaning}.",
        f"Do not quote the judge's {theirs}, which is too {'high' if off > 0 else 'low'}{where}.",
    )


def _of_several(shown: list[SystemEstimate], record: Estimation) -> tuple[str, str]:
    """Of systems, users look for the best, and of metrics or under a gate for the weakest."""
    metrics, names = ({getattr(one, key) for one in shown} for key in ("metric", "system"))
    is_contest = len(metrics) == 1 and record.gate is None
    one = (max if is_contest else min)(shown, key=_goodness)
    noun = "system" if len(metrics) == 1 else "metric" if len(names) == 1 else "result"
    # Which way is better may only have been assumed, unless it is known to be down.
    ends = ("worst", "best") if any(x.lower_is_better for x in shown) else ("lowest", "highest")
    name = one.metric if noun == "metric" else title(one, record)
    said = f"{name} is the {ends[is_contest]} of {count(len(shown), noun)}, with "
    said += _figure(_best_known(one))
    if not _is_peoples(one):
        return f"As judged, {said}, but it is too early to trust that.", _unchecked(one)
    return f"By human labels, {said}.", "" if doubt_step(record) else _faults(shown, record)


def _faults(shown: list[SystemEstimate], record: Estimation) -> str:
    """Of the judge's own figures for these."""
    faults: list[str] = []
    for side, sign in (("high", 1), ("low", -1)):
        if off := [one for one in shown if sign * _off_by(one) > 0]:
            some = "all" if off == shown else f"{len(off):,}"
            faults.append(f"too {side} for {some}{'' if faults else ' of them'}")
    units = {one.steps[0].unit for one in shown}
    if len(faults) == len(units) == 1:
        faults[0] += f" (by up to {gap(max(abs(_off_by(one)) for one in shown), *units)})"
    if any(map(_is_sure, record.reversals)):
        faults.append("partly in the wrong order")
    if faults:
        return f"Do not quote the judge's figures, which look {listing(faults)}."
    is_checked = any(one.leniency for one in shown)
    return "The judge's own figures are not shown to be off." if is_checked else ""


def _unchecked(system: SystemEstimate) -> str:
    if system.basis == "blind":
        return (
            "The labels cannot correct it: they were chosen by their grade, and do not show that "
            "the judge tells good answers from bad."
        )
    if system.basis == "off_scale":
        judged, people = system.steps[0], system.steps[-1]
        past, end = "below", people.lowest
        if 2 * (judged.estimate or 0) > judged.lowest + judged.highest:
            past, end = "above", people.highest
        return (
            f"The labels would correct it to {past} {exact(end, people.unit)}, so the labelled "
            "answers cannot be typical."
        )
    if system.labels:
        return f"It has only {count(system.labels, 'human label')}, too few to correct it."
    return "No human label shows whether the judge is too kind or too harsh."


def _step(record: Estimation) -> str:
    """What the gate waits for comes first."""
    systems, label = record.systems, Mention("label")
    failed = [one for one in systems if one.decision == "worse"]
    unsettled = [one for one in systems if one.decision == "inconclusive"]
    if failed:
        return f"Next, read the worst answers of {title(failed[0], record)}, which misses the bar."
    if any(not one.steps for one in unsettled or systems) or any(
        one.claim and "failures" in one.claim.doubts for one in unsettled
    ):
        return "Next, judge the answers that lack a score again."
    if unchecked := [one for one in unsettled or systems if not _is_peoples(one)]:
        whose = f" of {title(unchecked[0], record)}" if any(map(_is_peoples, systems)) else ""
        return fill("Next, have people grade a sample{}, which {} draws.", whose, label)
    if unsettled:
        one = unsettled[0]
        if one.by_people or one.labels >= one.steps[-1].n:
            return "Next, have people grade answers to new items, since the gate is still open."
        if one.needs:
            label = label.given(sample=min(one.needs.total, one.steps[-1].n, MOST_DRAWN))
        more = f"about {one.needs.more:,} more" if one.needs else "more"
        if one.needs and one.needs.total > one.steps[-1].n:
            more = "the remaining"
        said = "Next, since the gate is still open, have people grade {} answers with {}."
        return fill(said, more, label)
    if record.gate is not None:
        return "Next, ship, and keep this gate for later releases."
    if record.reversals or any(map(_off_by, systems)):
        return fill("Next, see where the judge errs with {}.", Mention("validate"))
    first, *others = dict.fromkeys(x.system for x in sorted(systems, key=_goodness, reverse=True))
    if others:
        compare = Mention("compare").given(system=first, baseline=others[0])
        return fill("Next, test the gap between two systems with {}.", compare)
    return fill("Next, check that against your own bar with {}.", Option("require"))


def _is_peoples(system: SystemEstimate) -> bool:
    return system.basis == "labels" or (system.by_people and bool(system.steps))


def _best_known(system: SystemEstimate) -> Rate:
    return system.steps[-1 if system.basis == "labels" else 0]


def _goodness(system: SystemEstimate) -> float:
    """From 0 to 1, so that metrics on different scales can be compared."""
    rate = _best_known(system)
    low, high = (0, 1) if rate.unit == "share" else usual_scale(rate.lowest, rate.highest)
    share = ((rate.estimate or 0) - low) / (high - low)
    return 1 - share if system.lower_is_better else share


def _off_by(system: SystemEstimate) -> float:
    """The judge's figure less people's, or 0 if that may be chance."""
    off = system.leniency
    if off is None or off.ci is None or off.ci[0] <= 0 <= off.ci[1]:
        return 0
    return off.estimate or 0


def _figure(rate: Rate) -> str:
    what = "a pass rate" if rate.is_pass_rate else "a mean"
    return f"{what} of {with_interval(rate, rate.unit)}{on_grades(rate)}"


def on_grades(rate: Rate) -> str:
    """What a mean must be read against. A table states no scale, so these are the grades seen."""
    if rate.unit == "share" or rate.lowest == rate.highest:
        return ""
    return f" on grades from {short_number(rate.lowest)} to {short_number(rate.highest)}"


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
    where = "could be on either side of"
    if not low <= system.threshold <= high:
        where = "is above" if low > system.threshold else "is below"
    how = {
        "labels": "By human labels",
        "judge": "By human labels" if system.by_people else "As judged",
        "other_labels": "As judged, and allowing for the judge's errors on the labelled answers",
    }[system.basis]
    ends = f"{number(low, unit)} and {number(high, unit)}"
    if system.span != system.steps[-1].ci and system.unscored:
        ends += f" whatever its {count(system.unscored, 'answer')} with a score missing would get"
    return f"{how}, {name} is between {ends}, so it {where} {exact(system.threshold, unit)}."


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
        "If {} is truly at {}, about {:,} more labels have an 80% chance to settle it.",
        title(system, record),
        number_in_words(needs.target, rate.unit),
        needs.more,
    )
    left = count(max(rate.n - system.labels, 0), "answer")
    too_few = f"The table has {left} left to label, so add new items too."
    again = fill(
        "If you check after each batch of labels, add {}, or luck could pass it.",
        Option("sequential", True),
    )
    return joined(
        [
            _RUN_AGAIN if system.unscored else "",
            said,
            too_few if needs.total > rate.n else "",
            "" if record.sequential else again,
        ]
    )


def _next_step(record: Estimation, label: Command) -> str | None:
    uncorrected = ("judge", "other_labels", "blind", "off_scale")
    if any(one.basis in uncorrected and not one.by_people for one in record.systems):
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
