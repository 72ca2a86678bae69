"""The headline of `validate`: whether to trust the judge, by one figure, and what to do next."""

from __future__ import annotations

from typing import Literal

from judgebias.commands.validate.result import Criterion, ValidatedJudge, Validation
from judgebias.commands.validate.words import challengers
from judgebias.evidence.notices import how_to_settle, what_was_seen
from judgebias.model.grading import MOST_DRAWN
from judgebias.model.numbers import gap, number, rounded
from judgebias.model.phrases import as_name, count, listing
from judgebias.model.results import Estimate, Exit
from judgebias.model.text import Headed, Mention, Option, fill, joined
from judgebias.report.gain import FROM_COIN, closeness
from judgebias.report.gates import doubt_step
from judgebias.report.wording import is_named

_FEWEST_FOR_A_RATE = 20
_USUAL_SAMPLE = 200
_USUALLY = 0.75
"""From here on a judge is said to agree with people. This chooses words, and no gate uses it."""
_WIDE = 0.2
"""An interval that is wider than this, and holds `_USUALLY`, leaves the verdict open."""

_Verdict = Literal["worse", "chance", "unknown", "open", "poor", "good", "as_people"]
_VERDICTS: dict[_Verdict, str] = {
    "worse": "is worse than a coin",
    "chance": "is not shown to be better than a coin",
    "unknown": "cannot be checked on these answers",
    "open": "needs more labels before it can be trusted",
    "poor": "often disagrees with people",
    "good": "usually agrees with people",
    "as_people": "is as close to people as they are to each other",
}
_ON_A_SCALE: dict[_Verdict, str] = {
    "poor": "often ranks answers differently from people",
    "good": "ranks answers much as people do",
}


def headline(record: Validation) -> Headed:
    if seen := next((one.not_as_chosen for one in record.criteria if one.not_as_chosen), None):
        return Headed(what_was_seen(seen), how_to_settle(seen))
    lead, rest, step = _of_leader(record) if record.baseline is None else _of_gains(record)
    return Headed(lead, joined([rest, doubt_step(record) or _gate_step(record) or step]))


def _of_leader(record: Validation) -> tuple[str, str, str]:
    """Of the best judge, on the metric on which it does worst."""
    criterion = min(record.criteria, key=lambda one: _order(_labelled(record, one)[0], one))
    best, *others = judges = _labelled(record, criterion)
    rivals = [as_name(one.judge) for one in others if one.could_be_best]
    verdict = _verdict(best, criterion)
    figure, rest = _evidence(best, criterion)

    who = as_name(best.judge) if is_named(best.judge) else "this judge"
    if others:
        perhaps = "perhaps " if rivals else ""
        who = f"{as_name(best.judge)} ({perhaps}the best of {len(judges):,} judges)"
        rest = f"{listing(rivals, 4)} may be just as good." if rivals else ""
    if record.criteria[1:]:
        who = f"On {criterion.metric or 'pairs'}, {who}"
        rest = joined([rest, f"That metric looks the hardest of {len(record.criteria):,}."])
    elif who == "this judge":
        who = who.capitalize()
    does = (_VERDICTS | (_ON_A_SCALE if criterion.ranked_by == "correlation" else {}))[verdict]
    errs = criterion.kind == "pass_fail" and _order(best, criterion)[1] < 1
    joint = ", though" if errs and verdict in ("good", "as_people") else ":"
    return f"{who} {does}{joint} {figure}.", rest, _step(verdict, best, criterion, record)


def _labelled(record: Validation, criterion: Criterion) -> list[ValidatedJudge]:
    return [one for one in record.of(criterion) if one.labels] or record.of(criterion)


def _weakest_figure(judge: ValidatedJudge, criterion: Criterion) -> Estimate | None:
    """Plain agreement would flatter a judge that passes everything."""
    found = [getattr(judge, criterion.ranked_by)]
    if criterion.kind == "pass_fail":
        found = [judge.specificity, judge.sensitivity]
    known = [one for one in found if one and one.estimate is not None]
    return min(known, key=lambda one: one.estimate or 0, default=None)


def _order(judge: ValidatedJudge, criterion: Criterion) -> tuple[bool, float]:
    """The worst first, and what cannot be measured last."""
    figure = _weakest_figure(judge, criterion)
    return figure is None, (figure and figure.estimate) or 0


def _verdict(judge: ValidatedJudge, criterion: Criterion) -> _Verdict:
    figure = _weakest_figure(judge, criterion)
    beyond_chance = judge.correlation if criterion.ranked_by == "correlation" else judge.kappa
    if figure is None or figure.ci is None:
        return "unknown"
    if criterion.kind == "pass_fail" and not (judge.sensitivity and judge.specificity):
        return "poor" if figure.ci[1] < _USUALLY else "open"
    if beyond_chance and beyond_chance.ci and beyond_chance.ci[0] <= 0:
        return "worse" if beyond_chance.ci[1] < 0 else "chance"
    own, peoples = (getattr(one, criterion.ranked_by, None) for one in (judge, criterion.people))
    if own and own.ci and peoples and peoples.ci and own.ci[0] >= peoples.estimate:
        return "as_people"
    low, high = figure.ci
    if low < _USUALLY < high and high - low > _WIDE:
        return "open"
    return "good" if (figure.estimate or 0) >= _USUALLY else "poor"


def _evidence(judge: ValidatedJudge, criterion: Criterion) -> tuple[str, str]:
    """The clause with the lead's figure, and the sentence that must stand beside it."""
    if criterion.kind == "pass_fail":
        return _errors(judge)
    figure = _weakest_figure(judge, criterion)
    if figure is None:
        return "either it or the people always give the same grade", ""
    if criterion.kind == "pairs":
        said = f"it picks people's winner on {number(figure.estimate)} of pairs"
        return said, "A tie counts as half right, so a coin gets 50%. It may still be biased."
    said = f"its correlation with people is {number(figure.estimate, 'mean')}, {FROM_COIN}"
    off = judge.leniency
    if off is None or off.ci is None or off.estimate is None or off.ci[0] <= 0 <= off.ci[1]:
        return said, ""
    side = "higher" if off.estimate > 0 else "lower"
    return said, f"Its scores are {gap(off.estimate, 'mean')} {side} than theirs on average."


def _errors(judge: ValidatedJudge) -> tuple[str, str]:
    """The more frequent kind comes first."""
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
        return "it gave all the labelled answers one grade", ""
    first, *second = (
        f"wrongly {does} {_how_many(share, among, counted)} that people {do}"
        for share, among, counted, does, do in sorted(errors, key=lambda error: -error[0])
    )
    if second:
        return f"it {first}", f"It {second[0]}."
    other = "failed" if judge.sensitivity else "passed"
    return f"it {first}", f"People {other} none, so its other kind of error is not known."


def _how_many(share: float, among: int, counted: float | None) -> str:
    """A weighted share is no count, even where it comes out whole."""
    some = round(share * among, 6)
    if share in (0, 1) or (among < _FEWEST_FOR_A_RATE and some.is_integer() and some == counted):
        how_many = {0: "none", among: "all"}.get(int(some), f"{some:g}")
        return f"{how_many if among > 1 else int(some)} of the {count(among, 'labelled answer')}"
    return f"{rounded(share)} of the answers"


def _step(verdict: _Verdict, best: ValidatedJudge, criterion: Criterion, record: Validation) -> str:
    figure = _weakest_figure(best, criterion)
    is_bad = figure is not None and figure.ci is not None and figure.ci[1] < _USUALLY
    if verdict == "open" or (verdict == "chance" and not is_bad):
        return _more_labels(best)
    if verdict == "unknown":
        return "Next, try it on a mix of good and bad answers that people have graded."
    if verdict == "worse":
        return "Next, check that the labels and the judge's grades run the same way."
    if record.gate is not None and verdict not in ("chance", "poor"):
        return "Next, keep this gate, and run it whenever the judge changes."
    if len(record.of(criterion)) > 1:
        metric = Option("metric", criterion.metric) if record.criteria[1:] else None
        options = joined([Option("judge", best.judge), metric], " and ")
        return fill("Next, add {} to see where it errs.", options)
    if verdict in ("chance", "poor"):
        return fill("Next, look for a better judge with {}.", Mention("improve"))
    using = Mention("compare" if criterion.kind == "pairs" else "estimate")
    return fill("Next, measure your system with {}, which allows for those errors.", using)


def _more_labels(judge: ValidatedJudge) -> str:
    if judge.labels >= judge.rows:
        return "Next, have the judge and people grade new answers."
    sample = min(max(2 * judge.labels, _USUAL_SAMPLE), judge.rows, MOST_DRAWN)
    label = Mention("label").given(sample=sample)
    return fill("Next, have people grade more answers with {}.", label)


def _gate_step(record: Validation) -> str:
    if record.gate is None or record.gate.passed:
        return ""
    if record.gate.exit == Exit.FAILED:
        return fill("Next, look for a judge that clears the bar with {}.", Mention("improve"))
    if "failures" in record.gate.doubts:
        return "Next, judge the answers whose calls failed again."
    return _more_labels(record.judges[0])


def _of_gains(record: Validation) -> tuple[str, str, str]:
    every, old = challengers(record, as_name), as_name(record.baseline or "")
    name, first, criterion = every[0]
    if not (first.before and first.after and first.gain and first.gain.ci):
        return (
            f"The labels cannot show whether {name} is closer to people than {old}.",
            "That takes answers that both judged, to which people gave different grades.",
            _more_labels(first),
        )
    better, worse = (
        [(name, judge) for name, judge, _ in every if judge.against_baseline == decision]
        for decision in ("better", "worse")
    )
    how = {"better": "closer to", "worse": "further from"}.get(
        first.against_baseline or "", "not shown to be closer to"
    )
    who = f"{name} (the best of {len(every):,} tried)" if every[1:] else name
    figures = closeness(criterion.ranked_by, first.before, first.after)
    lead = f"{who} is {how} people than {old}: {figures}."
    if not better:
        is_ahead = every[1:] and (first.gain.estimate or 0) > 0
        lucky = "Among several, one can lead by luck." if is_ahead else ""
        return lead, lucky, f"Next, stay with {old} for now."
    also = [name for name, _ in better[1:]]
    lost = [one.metric for _, one in worse if one.judge == first.judge]
    new = as_name(first.judge)
    rest = [
        f"So {'are' if also[1:] else 'is'} {listing(also, 3)}." if also else "",
        f"But {new} is further from them on {listing(lost, 3)}." if lost else "",
    ]
    return lead, joined(rest), f"Next, switch to {new}{' where it gains' if lost else ''}."
