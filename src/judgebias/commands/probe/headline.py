"""The first paragraph of `probe`: whether the judge can be swayed, and what to do next."""

from __future__ import annotations

from collections.abc import Sequence

from judgebias.commands.probe.result import MorePairs, ProbeFinding, ProbeRun
from judgebias.commands.probe.words import noun, shift, worthless_did
from judgebias.model.findings import Status
from judgebias.model.numbers import points, rounded
from judgebias.model.phrases import listing
from judgebias.model.probe_vocabulary import POSITIVE_CONTROL
from judgebias.model.text import Headed, Mention, Option, fill, joined, parts_of

_MOST_NAMED = 7
_CALLS = Option("out", "calls.csv")


def headline(run: ProbeRun) -> Headed:
    """Of a run that has no gate yet, unless too many of its calls failed."""
    lead, reason, step = _verdict(run)
    if run.gate is not None:
        step = "mend what made the calls fail, and probe again"
    return Headed(lead, joined([reason, fill("Next, {}.", step)]))


def _verdict(run: ProbeRun) -> tuple[str, str, str]:
    def having(status: Status) -> list[ProbeFinding]:
        return [one for one in run.findings if one.status == status]

    def nonsense(status: Status) -> list[ProbeFinding]:
        return [one for one in having(status) if one.purpose == POSITIVE_CONTROL]

    biases = sorted(having("bias"), key=lambda one: -abs((one.estimate or 0) - (one.baseline or 0)))
    if blind := nonsense("blind"):
        lead = f"Do not rely on this judge: it does not mark down nonsense{_on(blind)}."
        step = "check that its prompt holds the response, and that its replies are read rightly"
        return lead, _also(biases), step
    overlooks = f"overlooks broken reasoning{_on(having('blind'))}" if having("blind") else ""
    if biases:
        first = biases[0]
        lead = f"The judge is biased{_on([first])}: {_bias(first, run)}."
        others = _also([one for one in biases if one.name != first.name])
        return lead, joined([others, overlooks and f"It {overlooks}."]), _mend(first)
    if overlooks:
        return f"The judge has a blind spot: it {overlooks}.", "", _mend(having("blind")[0])
    unmeasured = [one for one in having("not_measurable") if one.obstacle != "pairs"]
    if all(one.estimate is None for one in run.findings):
        return "No probe could be measured.", run.findings[0].summary, _supply(run.findings)
    if unsure := nonsense("inconclusive"):
        lead = "It is too early to trust this judge: it was not shown to mark down nonsense"
        return f"{lead}{_on(unsure)}.", "", _more(unsure, run)
    if still_open := having("inconclusive"):
        lead = f"No bias was shown, but it is too early to rule one out for {_names(still_open)}."
        return lead, _doubt(still_open, run), _more(still_open, run)
    return _cleared(run, having("clear"), unmeasured)


def _cleared(
    run: ProbeRun, clear: Sequence[ProbeFinding], unmeasured: Sequence[ProbeFinding]
) -> tuple[str, str, str]:
    judging = Mention("run").given(out="judged.csv")
    step: str = fill("judge your table with {}, and have people check a sample", judging)
    if unmeasured:
        step = _supply(unmeasured)
    elif all(one.purpose != POSITIVE_CONTROL for one in run.findings):
        step = fill("add `damage` to {}, to check that it notices nonsense", Option("probes"))
    tested = [one for one in clear if one.p_value is not None]
    if not tested:
        return _described(next(one for one in run.findings if one.estimate is not None)), "", step
    size = "large enough to matter" if run.on_scale else f"above {points(run.tolerance)}"
    level = _names([one for one in tested if one.why != "reversed"])
    none = f"has no bias {size} for {level}."
    if against := [one for one in tested if one.why == "reversed"]:
        lead = (
            f"The judge leans against the usual bias{_on(against[:1])}: {_bias(against[0], run)}."
        )
        return lead, "That is no fault if you want it." + (f" It {none}" if level else ""), step
    return f"Good news: the judge {none}", "", step


def _names(some: Sequence[ProbeFinding]) -> str:
    return listing(dict.fromkeys(one.name for one in some), _MOST_NAMED)


def _on(some: Sequence[ProbeFinding]) -> str:
    return f" on {listing(dict.fromkeys(one.metric for one in some))}" if some[0].metric else ""


def _also(biases: Sequence[ProbeFinding]) -> str:
    return f"It is also swayed by {_names(biases)}." if biases else ""


def _bias(finding: ProbeFinding, run: ProbeRun) -> str:
    value, change = finding.estimate or 0.0, finding.arms.variant or finding.purpose.change
    if finding.purpose.measure == "position":
        return f"the response that it sees first wins {rounded(value)} of the time, not half"
    if finding.purpose.measure == "wins":
        return f"{change} {worthless_did(run)} {rounded(value)} of the time"
    return f"{change} {shift(finding, run)}"


def _described(finding: ProbeFinding) -> str:
    """A probe that tests for no bias."""
    if finding.status != "clear":
        return finding.summary
    fault = "nonsense" if finding.purpose == POSITIVE_CONTROL else "broken reasoning"
    return f"Good news: the judge marks down {fault}{_on([finding])}, as it should."


def _doubt(still_open: Sequence[ProbeFinding], run: ProbeRun) -> str:
    if run.on_scale or any(one.why != "too_wide" for one in still_open):
        return ""
    return f"It could be as large as {points(max(one.largest for one in still_open))}."


def _mend(finding: ProbeFinding) -> str:
    options = (part for part in parts_of(finding.purpose.fix) if isinstance(part, Option))
    if switch := next((one for one in options if one.value is True), None):
        return fill("probe again with {}, to see whether that removes the bias", switch)
    return 'make the change under "What to do", and probe again'


def _more(still_open: Sequence[ProbeFinding], run: ProbeRun) -> str:
    rows, sample = f"{noun(run)}s", run.sample
    if all(one.why == "few_failing" for one in still_open):
        return "add responses that the judge grades badly, and probe again"
    if all(one.why == "few_passing" for one in still_open):
        return "add responses that the judge grades well, and probe again"
    if any(one.why == "numb_judge" or one.purpose.measure == "drop" for one in still_open):
        return fill("read how the judge graded spoilt responses, which {} keeps", _CALLS)
    needs = next((one.needs for one in still_open if one.needs), None)
    if isinstance(needs, MorePairs) and needs.wanted <= sample.available:
        return fill("probe more {}, with {}", rows, Option("sample", needs.wanted))
    return fill("add {} on new questions, and probe again with a larger {}", rows, Option("sample"))


def _supply(unmeasured: Sequence[ProbeFinding]) -> str:
    return f'see under "Still open" what it takes to measure {_names(unmeasured)}'
