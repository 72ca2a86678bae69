"""`validate` in words, beside its headline."""

from __future__ import annotations

from collections.abc import Callable

from judgebias.commands.validate.result import (
    Check,
    Criterion,
    PanelTrial,
    PassMark,
    Ranges,
    ValidatedJudge,
    Validation,
)
from judgebias.model.grading import FigureName, GradeUnit
from judgebias.model.numbers import exact, gap, number, number_in_words, percent
from judgebias.model.phrases import count, listing
from judgebias.model.results import Estimate
from judgebias.model.text import Mention, Option, fill, joined

_MOST_REASONS = 3
_MEANS: dict[FigureName, str] = {
    "sensitivity": " (the share of good answers kept)",
    "specificity": " (the share of bad answers caught)",
}


def unit_of(name: FigureName, criterion: Criterion) -> GradeUnit:
    if name == "leniency":
        return "share" if criterion.yes_or_no else "mean"
    return "mean" if name in ("kappa", "correlation") else "share"


def challengers(
    record: Validation, written: Callable[[str], str] = str
) -> list[tuple[str, ValidatedJudge, Criterion]]:
    """Those that were set against the baseline, with their names. Proven gains come first."""
    found = [
        (written(judge.judge) + (f" on {of.metric}" if record.criteria[1:] else ""), judge, of)
        for of in record.criteria
        for judge in record.of(of)
        if judge.fixed is not None
    ]

    def standing(judge: ValidatedJudge) -> tuple[bool, bool, float]:
        gain = (judge.gain or Estimate()).estimate
        return judge.against_baseline != "better", gain is None, -(gain or 0)

    return sorted(found, key=lambda one: standing(one[1]))


def ceiling_sentence(criterion: Criterion) -> str:
    people = criterion.people
    if people is None or people.agreement is None:
        return ""
    facts = [f"kappa {number_in_words(people.kappa.estimate, 'mean')}"] if people.kappa else []
    if people.correlation:
        facts.append(
            f"correlation {number_in_words(people.correlation.estimate, 'mean')} with the others"
        )
    rows = count(people.agreement.n, "pair" if criterion.kind == "pairs" else "answer")
    return (
        f"People agree with each other on {_share(people.agreement)} of {rows}"
        f"{f' ({listing(facts)})' if facts else ''}. That is about the most to ask of a judge."
    )


def panel_sentence(trial: PanelTrial, criterion: Criterion, judges: int) -> str:
    unit, gain = unit_of(criterion.ranked_by, criterion), trial.gain
    who = f"all {judges:,}" if len(trial.judges) == judges > 2 else listing(trial.judges)
    low, high = gain.ci or (0, 0)
    does = "beats" if low > 0 else "is worse than" if high < 0 else "is not shown to beat"
    value = number_in_words(trial.figure.estimate, unit)
    return f"A panel of {who} ({criterion.ranked_by} {value}) {does} {trial.judges[0]} alone."


def mark_sentence(mark: PassMark) -> str:
    option = Option("pass_at", _plain(mark.pass_at))
    kappa = number_in_words(mark.kappa.estimate, "mean")
    if mark.gain is None or mark.gain.estimate is None or mark.in_use is None:
        said = "To turn its scores into pass or fail, {} matches people best (kappa {})."
        return fill(said, option, kappa)
    if mark.pass_at == mark.in_use:
        return f"No pass mark would serve better than {mark.in_use:g}."
    if mark.gain.ci is None or mark.gain.ci[0] <= 0:
        said = "{} matches people best (kappa {}), but is not shown to beat your mark of {:g}."
        return fill(said, option, kappa, mark.in_use)
    return fill(
        "{} matches people better than your mark of {:g}: on labels that had no part in choosing "
        "it, kappa rises by {:.2f} to {}.",
        option,
        mark.in_use,
        mark.gain.estimate,
        kappa,
    )


def ranges_sentence(ranges: Ranges) -> str:
    def missed(held: Estimate) -> str:
        return percent(1 - (held.estimate or 0))

    bad = f", and {missed(ranges.coverage_bad)} of the bad ones" if ranges.coverage_bad else ""
    return (
        f"The judge's score shows whether {ranges.unlabelled - ranges.need_a_person:,} of the "
        f"{count(ranges.unlabelled, 'unlabelled answer')} are good or bad, which leaves "
        f"{ranges.need_a_person or 'none'} for a person. Tried on labelled answers, that rule "
        f"missed people's grade for {missed(ranges.coverage)} of them{bad}."
    )


def gate_reason(record: Validation) -> str:
    """How the checks stand, and the step that would settle an open one."""
    checks = [
        (check, judge, criterion)
        for criterion in record.criteria
        for judge in record.of(criterion)
        for check in judge.checks
    ]
    for decision in ("worse", "inconclusive", "better"):
        if found := [one for one in checks if one[0].decision == decision]:
            break
    said = [_check_reason(*one, record) for one in found[:_MOST_REASONS]]
    if len(found) > _MOST_REASONS:
        said.append(f"The same goes for {count(len(found) - _MOST_REASONS, 'more check')}.")
    if decision == "inconclusive":
        said.append(_settling(*found[0]))
    return joined(dict.fromkeys(said))


def _check_reason(
    check: Check, judge: ValidatedJudge, criterion: Criterion, record: Validation
) -> str:
    if criterion.not_as_chosen:
        return "These labels cannot decide until it is known how they were chosen."
    what = f"The {check.name}" + (f" of {judge.judge}" if len(record.of(criterion)) > 1 else "")
    what += f" on {criterion.metric}" if len(record.criteria) > 1 else ""
    figure: Estimate | None = getattr(judge, check.name)
    if figure is None or figure.ci is None:
        return f"{what} cannot be measured with these labels."
    if criterion.mixed_as_labelled and "labels" in check.doubts:
        return f"{what} depends on the mix of grades that was chosen for labelling."
    unit = unit_of(check.name, criterion)
    bar, sides = exact(check.threshold, unit), ("above", "below")
    if check.name == "leniency":
        bar, sides = f"{gap(check.threshold, unit)} either way", ("within", "beyond")
    where = {
        "better": f"is {sides[0]}",
        "worse": f"is {sides[1]}",
        "inconclusive": f"could be {sides[0]} or {sides[1]}",
    }[check.decision]
    low, high = judge.spans.get(check.name, figure.ci)
    ends = f"{number(min(low, figure.ci[0]), unit)} and {number(max(high, figure.ci[1]), unit)}"
    if check.name in judge.spans:
        unknown = "failed calls" if judge.unscored else "grades without labels"
        ends += f" whatever the {unknown} would have been"
    return f"{what}{_MEANS.get(check.name, '')} is between {ends}, so it {where} {bar}."


def _settling(check: Check, judge: ValidatedJudge, criterion: Criterion) -> str:
    if criterion.not_as_chosen:
        return ""  # The doubt's own sentence follows.
    mend = "Mend what made the calls fail, and judge those answers again."
    if "failures" in check.doubts:
        return mend
    if check.needs is None:
        return fill("Have people grade more answers, which {} draws.", Mention("label"))
    truth = number_in_words(check.needs.target, unit_of(check.name, criterion))
    more = f"If it is truly {truth}, about {check.needs.more:,} more labels would settle it"
    new = f"The table has only {judge.rows:,} to label, so add new items too."
    said = [mend if judge.unscored else "", f"{more} four times in five."]
    return joined([*said, new if check.needs.total > judge.rows else ""])


def _share(figure: Estimate | None) -> str:
    return percent(figure.estimate) if figure and figure.estimate is not None else "none"


def _plain(value: float) -> float:
    return int(value) if value.is_integer() else value
