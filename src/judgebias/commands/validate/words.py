"""`validate` in words."""

from __future__ import annotations

from dataclasses import replace
from typing import Literal

from judgebias.commands.validate.result import (
    Check,
    Criterion,
    PanelTrial,
    PassMark,
    Ranges,
    ValidatedJudge,
    Validation,
)
from judgebias.evidence.notices import how_to_settle, what_was_seen
from judgebias.model.grading import FigureName, GradeUnit
from judgebias.model.numbers import (
    digits,
    exact,
    exact_percent,
    gap,
    interval,
    number_in_words,
    percent,
)
from judgebias.model.phrases import count, listing
from judgebias.model.results import Estimate, warned
from judgebias.model.text import Headed, Mention, Option, fill, joined
from judgebias.report.gain import errors_sentence, gain_sentence

_MOST_REASONS = 3
_FEWEST_FOR_A_RATE = 20
_Chance = Literal["worse", "not_better"]
_CHANCE: dict[_Chance, str] = {
    "worse": "It is worse than a coin.",
    "not_better": "It is not shown to be better than a coin.",
}


def explained(record: Validation) -> Validation:
    return warned(replace(record, headline=_headline(record)))


def unit_of(name: FigureName, criterion: Criterion) -> GradeUnit:
    if name == "leniency":
        return "share" if criterion.yes_or_no else "mean"
    return "mean" if name in ("kappa", "correlation") else "share"


def _headline(record: Validation) -> Headed:
    if seen := next((one.not_as_chosen for one in record.criteria if one.not_as_chosen), None):
        return Headed(what_was_seen(seen), how_to_settle(seen))
    if record.baseline is not None:
        return _of_gains(record)
    if len(record.criteria) > 1:
        return _of_criteria(record)
    (criterion,) = record.criteria
    judges = record.of(criterion)
    if len(judges) > 1:
        return _of_judges(judges, criterion)
    return _of_one(judges[0], criterion)


def challengers(record: Validation) -> list[tuple[str, ValidatedJudge, Criterion]]:
    """Those that were set against the baseline, with their names. Proven gains come first."""
    found = [
        (f"{judge.judge} on {of.metric}" if record.criteria[1:] else judge.judge, judge, of)
        for of in record.criteria
        for judge in record.of(of)
        if judge.fixed is not None
    ]

    def standing(judge: ValidatedJudge) -> tuple[bool, bool, float]:
        gain = (judge.gain or Estimate()).estimate
        return judge.against_baseline != "better", gain is None, -(gain or 0)

    return sorted(found, key=lambda one: standing(one[1]))


def _of_gains(record: Validation) -> Headed:
    every, old = challengers(record), record.baseline
    name, first, criterion = every[0]
    if not (first.before and first.after and first.gain and first.gain.ci):
        lead = f"The labels cannot show whether {name} is closer to people than {old}."
        return Headed(
            lead, "That takes rows that both judged, to which people gave different grades."
        )
    figures = gain_sentence(criterion.ranked_by, first.before, first.after, first.gain)
    rest = [figures, errors_sentence(first.fixed or 0, first.broken or 0)]
    better, worse = (
        [name for name, judge, _ in every if judge.against_baseline == decision]
        for decision in ("better", "worse")
    )
    if len(every) == 1:
        how = "further from" if worse else "closer to" if better else "not shown to be closer to"
        return Headed(f"{name} is {how} people than {old}.", joined(rest))
    allowing = f"allowing for chance among {len(every):,} comparisons"
    lead = f"No judge is shown to be closer to people than {old}, {allowing}."
    if better:
        lead = f"{listing(better, 4)} {_are(better)} closer to people than {old}, {allowing}."
    rest.insert(0, "" if len(better) == 1 else f"{name} does best.")
    if not better and any(one.gain and one.gain.ci and one.gain.ci[0] > 0 for _, one, _ in every):
        rest.append("Among so many, an interval can lie above 0 by luck.")
    if worse:
        rest.append(f"{listing(worse, 4)} {_are(worse)} further from people than {old}.")
    return Headed(lead, joined(rest))


def _of_one(judge: ValidatedJudge, criterion: Criterion) -> Headed:
    name = "This judge" if judge.judge.lower() == "judge" else judge.judge
    if criterion.kind == "pass_fail":
        lead, rest = _of_passes(judge, name)
    elif criterion.kind == "pairs":
        lead = f"{name} agrees with people on {_share(judge.agreement)} of pairs."
        rest = "A tie or a flip against a winner counts as half right."
    else:
        lead, rest = _of_scale(judge, name)
    one_sided = criterion.kind == "pass_fail" and not (judge.sensitivity and judge.specificity)
    chance = None if one_sided else _beside_chance(judge, criterion)
    return Headed(lead, joined([_CHANCE[chance] if chance else "", rest]))


def _of_passes(judge: ValidatedJudge, name: str) -> tuple[str, str]:
    """The more frequent kind of error comes first."""
    cells = judge.confusion
    errors = [
        (1 - figure.estimate, figure.n, counted, does, do)
        for figure, counted, does, do in (
            (judge.specificity, cells.fp if cells else None, "passes", "fail"),
            (judge.sensitivity, cells.fn if cells else None, "fails", "pass"),
        )
        if figure and figure.estimate is not None
    ]
    if not errors:
        return f"The labels cannot show how often {name} errs.", "They lie on one of its grades."
    in_tens = all(0.15 <= share < 0.95 or share in (0, 1) for share, *_ in errors)
    first, *second = (
        f"{does} {_how_many(share, among, counted, in_tens)} that people {do}"
        for share, among, counted, does, do in sorted(errors, key=lambda error: -error[0])
    )
    if second:
        return f"{name} {first}.", f"It {second[0]}."
    other = "failed" if judge.sensitivity else "passed"
    return f"{name} {first}.", f"People {other} none, so its other kind of error is not known."


def _how_many(share: float, among: int, counted: float | None, in_tens: bool) -> str:
    """A weighted share is no count, even where it comes out whole."""
    some = round(share * among, 6)
    if share in (0, 1) or (among < _FEWEST_FOR_A_RATE and some.is_integer() and some == counted):
        how_many = {0: "none", among: "all"}.get(int(some), f"{some:g}")
        return f"{how_many if among > 1 else int(some)} of the {count(among, 'labelled answer')}"
    scale = 10 if in_tens else 100 if 0.005 < share < 0.995 else 1000
    return f"{min(max(round(share * scale), 1), scale - 1)} of {scale:,} answers"


def _of_scale(judge: ValidatedJudge, name: str) -> tuple[str, str]:
    r = judge.correlation.estimate if judge.correlation else None
    if r is None:
        lead = (
            f"{name} cannot be seen to follow people: one of the two always gives the same grade."
        )
    else:
        how = "closely" if r >= 0.7 else "loosely" if r >= 0.3 else "barely"
        follows = f"{how} follows people's order" if r > -0.1 else "runs against people's order"
        lead = f"{name} {follows}, with a rank correlation of {digits(r, 'mean')}."
    off = judge.leniency
    if off is None or off.ci is None or off.estimate is None:
        return lead, ""
    same = f"gives the same grade to {_share(judge.agreement)} of answers"
    if off.ci[0] <= 0 <= off.ci[1]:
        return lead, f"It scores about as high as they do, and {same}."
    side = "higher" if off.estimate > 0 else "lower"
    return lead, f"It scores {gap(off.estimate, 'mean')} {side} than they do, and {same}."


def _beside_chance(judge: ValidatedJudge, criterion: Criterion) -> _Chance | None:
    """None for a judge that is clearly better than chance."""
    figure = judge.kappa if criterion.kind in ("pass_fail", "pairs") else judge.correlation
    if figure is None or figure.ci is None or figure.ci[0] > 0:
        return None
    return "worse" if figure.ci[1] < 0 else "not_better"


def _of_judges(judges: list[ValidatedJudge], criterion: Criterion) -> Headed:
    judges = [one for one in judges if one.labels]
    if len(judges) == 1:
        return _of_one(judges[0], criterion)
    best, *others = [one for one in judges if one.could_be_best] or judges
    standing = _standing(best, criterion)
    if others:
        names = listing([one.judge for one in others], 5)
        lead = f"{best.judge} is ahead, with {standing}, but {names} could be the best too."
    else:
        lead = f"{best.judge} is the best of the {len(judges):,} judges, with {standing}."
    chance = [_beside_chance(one, criterion) for one in judges]
    if all(chance):
        return Headed(lead, "None of them is shown to be better than a coin.")
    bad = [one.judge for one, how in zip(judges, chance, strict=True) if how == "worse"]
    return Headed(lead, f"{listing(bad, 5)} {_are(bad)} worse than a coin." if bad else "")


def _of_criteria(record: Validation) -> Headed:
    bests = [(record.of(one)[0], one) for one in record.criteria]
    known = [both for both in bests if _ranking_figure(*both) is not None]
    if not known:
        return Headed("The labels do not show how far the judge agrees with people.")
    ends = [end(known, key=lambda both: _ranking_figure(*both) or 0) for end in (max, min)]
    several = len({one.judge for one in record.judges}) > 1
    said = [
        f"{criterion.metric or 'pairs'} ({_standing(judge, criterion)}"
        + (f" for {judge.judge})" if several else ")")
        for judge, criterion in ends
    ]
    who = "The leading judges agree" if several else "The judge agrees"
    lead = f"{who} with people most on {said[0]}"
    blind = [criterion.metric for judge, criterion in bests if _beside_chance(judge, criterion)]
    return Headed(
        lead + (f" and least on {said[1]}." if ends[0] != ends[1] else "."),
        f"On {listing(blind)}, that is not shown to be better than a coin." if blind else "",
    )


def _ranking_figure(judge: ValidatedJudge, criterion: Criterion) -> float | None:
    figure: Estimate | None = getattr(judge, criterion.ranked_by)
    return figure.estimate if figure else None


def _standing(judge: ValidatedJudge, criterion: Criterion) -> str:
    name = criterion.ranked_by
    value = number_in_words(_ranking_figure(judge, criterion), unit_of(name, criterion))
    return f"{value} agreement" if name == "agreement" else f"a {name} of {value}"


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
    return f"A panel of {who} {does} {trial.judges[0]} alone: its {criterion.ranked_by} is {value}."


def mark_sentence(mark: PassMark) -> str:
    option = Option("pass_at", _plain(mark.pass_at))
    kappa = number_in_words(mark.kappa.estimate, "mean")
    if mark.gain is None or mark.gain.estimate is None or mark.in_use is None:
        said = "For pass or fail, {} would serve best, with a kappa of {} on held-out labels."
        return fill(said, option, kappa)
    if mark.pass_at == mark.in_use:
        return f"No pass mark would serve better than {mark.in_use:g}."
    if mark.gain.ci is None or mark.gain.ci[0] <= 0:
        said = "{} fits best, with a kappa of {} on held-out labels, but is not shown to beat {:g}."
        return fill(said, option, kappa, mark.in_use)
    return fill(
        "The judge's scores match people's passes best at {}: on held-out labels, kappa rises by "
        "{:.2f} to {}.",
        option,
        mark.gain.estimate,
        kappa,
    )


def ranges_sentence(ranges: Ranges, criterion: Criterion) -> str:
    bad = "fail" if criterion.yes_or_no else "rate on the bad side of the middle"
    held = f"On held-out labels, the {exact_percent(ranges.level)} ranges for people's grade hold "
    held += _share(ranges.coverage)
    if ranges.coverage_bad:
        held += f", and {_share(ranges.coverage_bad)} of the answers that people {bad}"
    if not ranges.unlabelled:
        return f"{held}."
    return (
        f"{ranges.need_a_person:,} of the {count(ranges.unlabelled, 'unlabelled answer')} need a "
        f"person: the judge's score leaves open whether they are good or bad. {held}."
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
    ends = interval((min(low, figure.ci[0]), max(high, figure.ci[1])), unit)
    if check.name in judge.spans:
        unknown = "failed calls" if judge.unscored else "grades without labels"
        ends += f", whatever the {unknown} would have been"
    return f"{what} {where} {bar} ({ends})."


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
    new = f"The table has only {judge.rows:,} to label, so that takes new items."
    said = [mend if judge.unscored else "", f"{more} four times in five."]
    return joined([*said, new if check.needs.total > judge.rows else ""])


def _share(figure: Estimate | None) -> str:
    return percent(figure.estimate) if figure and figure.estimate is not None else "none"


def _are(names: list[str]) -> str:
    return "is" if len(names) == 1 else "are"


def _plain(value: float) -> float:
    return int(value) if value.is_integer() else value
