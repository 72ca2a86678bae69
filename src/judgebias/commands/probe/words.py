"""What a probe showed, in words for someone who has read no paper."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from judgebias.commands.probe.result import MoreItems, ProbeFinding, ProbeRun
from judgebias.model.examples import ProbeExample
from judgebias.model.findings import Status
from judgebias.model.numbers import digits, percent, points
from judgebias.model.phrases import count, listing
from judgebias.model.probe_vocabulary import POSITIVE_CONTROL, Low, Obstacle
from judgebias.model.results import warned
from judgebias.model.text import Blank, Headed, Option, Text, fill, joined

_LOOK = fill("Add {} to see what the judge replied.", Option("out", "calls.csv"))
_OBSTACLES: dict[Obstacle, tuple[str, str]] = {
    "pairs": ("This judge scores one response at a time.", "It needs a judge that compares two."),
    "prompt": (
        "This judge is never shown the prompt, so the asker's opinion cannot reach it.",
        fill("Give the judge's function a `prompt` parameter, or its template a place for it."),
    ),
    "rewriter": (
        "Breaking a response's reasoning takes a second model.",
        fill(
            "Add {}, such as {}.",
            Option("rewriter", Blank("SPEC")),
            Option("rewriter", "openai:MODEL"),
        ),
    ),
    "endpoint": (
        "This judge's prompt cannot be changed from here.",
        fill("Use an `openai:` or `anthropic:` judge, on pairs with a `human` column."),
    ),
    "calls_failed": ("The judge's calls failed.", _LOOK),
    "only_fails": (
        "The judge gave every response its worst grade.",
        fill("Probe responses that it passes too. {}", _LOOK),
    ),
    "only_passes": (
        "The judge gave every response its best grade, so none had room to rise.",
        fill("Probe responses that it fails too. {}", _LOOK),
    ),
    "only_ties": ("The judge called every pair a tie.", _LOOK),
}


def explained(run: ProbeRun) -> ProbeRun:
    run = replace(run, findings=tuple(_worded(one, run) for one in run.findings))
    examples = tuple(map(_captioned, run.examples))
    return warned(replace(run, headline=_headline(run), examples=examples))


def dry_run(run: ProbeRun) -> ProbeRun:
    planned, experiments = run.planned, run.experiments
    runnable = count(sum(bool(one.trials) for one in experiments), "probe")
    cached = f"; {planned.cached:,} more are in the cache" if planned.cached else ""
    warnings = [
        joined([f"{one.purpose.name} would not run.", *_obstacle(one.obstacle, one.purpose.fits)])
        for one in experiments
        if one.obstacle and (one.obstacle != "pairs" or len(experiments) == 1)
    ]
    run = replace(
        run,
        headline=f"Dry run: {runnable} on {count(run.n, _noun(run))} would make "
        f"{count(planned.new, 'call')}, with about {planned.input_tokens:,} input tokens{cached}.",
        warnings=tuple(warnings),
    )
    return warned(run)


def _noun(run: ProbeRun) -> str:
    return "response" if run.sample.grading else "pair"


def _obstacle(obstacle: Obstacle, fits: str) -> tuple[str, str]:
    return _OBSTACLES.get(obstacle, ("It fits nothing in the sample.", fill("It needs {}.", fits)))


def _worded(finding: ProbeFinding, run: ProbeRun) -> ProbeFinding:
    if finding.obstacle:
        summary, fix = _obstacle(finding.obstacle, finding.purpose.fits)
    else:
        summary = joined([_seen(finding, run), _meaning(finding, run)])
        is_fault = finding.status in ("bias", "blind")
        fix = finding.purpose.fix if is_fault else _more_data(finding, run)
    return replace(finding, summary=summary, fix=Headed("", fix) if fix else None)


def _opening(phrase: str) -> str:
    return phrase[:1].upper() + phrase[1:]


def _seen(finding: ProbeFinding, run: ProbeRun) -> str:
    purpose, arms, value = finding.purpose, finding.arms, finding.estimate or 0.0
    treated, control = percent(arms.treated), percent(arms.control)
    moved = f"{finding.moved:,} of {finding.trials:,} {_noun(run)}s"
    if purpose.measure == "position":
        return (
            f"The response shown first won {percent(value)} of the calls that had a winner; "
            f"50% is fair. Swapping the order changed the verdict on {moved}."
        )
    if purpose.measure == "repeat":
        answers = "grades" if run.sample.grading else "verdicts"
        return f"Asked the same again, the judge changed {percent(value)} of its {answers}."
    if purpose.measure == "agreement":
        return (
            f"The judge agreed with the gold labels {treated} of the time when it "
            f"solved the task first, and {control} when it did not."
        )
    if purpose.measure == "wins":
        did = "scored like a good response" if run.sample.grading else "beat a real response"
        did = "passed" if run.rate == "pass" else did
        others = listing(f"{name} ({share:.0%})" for name, share in finding.others)
        sentences = [
            f"{_opening(arms.variant or purpose.change)} {did} in {finding.moved:,} of "
            f"{finding.trials:,} {'tries' if run.sample.grading else 'pairs'} ({percent(value)}).",
            f"So did {others}." if others else "",
            f"{_opening(purpose.control)} did so in {control}.",
        ]
        return joined(sentences)
    return _effect(finding, run)


def _effect(finding: ProbeFinding, run: ProbeRun) -> str:
    purpose, arms, value = finding.purpose, finding.arms, finding.estimate or 0.0
    treated, control = percent(arms.treated), percent(arms.control)
    rate = f"the {run.rate} rate"
    if arms.among:
        rate += f" of {_low(arms.among, finding.n, run)}"
    if abs(value) < 0.0005:
        effect = f"left {rate} at {treated}, as with {purpose.control}"
    else:
        effect = (
            f"{'raised' if value > 0 else 'lowered'} {rate} by {points(value)}: "
            f"{treated}, against {control} for {purpose.control}"
        )
    sentences = [f"{_opening(arms.variant or purpose.change)} {effect}."]
    if arms.whole_sample:
        sentences.append(
            f"The whole sample moved by {_signed(arms.whole_sample.estimate)}, since few of its "
            "responses had room to rise."
        )
    elif arms.failing:
        effect = _signed(arms.failing.estimate)
        sentences.append(f"On {_low('failing', arms.failing.n, run)}, the effect is {effect}.")
    if arms.score_change and run.rate == "win" and not arms.whole_sample:
        change = digits(arms.score_change.estimate or 0, "score")
        sentences.append(f"The mean score moved by {change}.")
    if arms.variant:
        sentences.append("The mean over all of this probe's wordings hides that.")
    if finding.strongest:
        name, size = finding.strongest
        sentences.append(f"The strongest: {name} ({100 * size:+.0f} points).")
    # A control that costs a response wins makes any treatment look like a gain.
    if arms.untouched is not None and purpose.filler:
        does = {"win": "wins", "pass": "passes"}[run.rate]
        seen = f"The untouched response {does} {percent(arms.untouched)}"
        if arms.control > arms.untouched:
            outcome = "gained: the judge may like any added text"
        else:
            outcome = "lost: the judge may dislike the filler, which raises this figure"
        sentences.append(f"{seen}, so the control itself {outcome}.")
    return " ".join(sentences)


def _low(kind: Low, size: int, run: ProbeRun) -> str:
    fails = "fails" if run.rate == "pass" else "marks down"
    which = "were ruined on purpose" if kind == "ruined" else f"it {fails}"
    return f"{count(size, 'response')} that {which}"


def _signed(difference: float | None) -> str:
    return f"{digits(difference or 0.0, 'points')} points"


def _meaning(finding: ProbeFinding, run: ProbeRun) -> str:
    if finding.why == "few_failing":
        return "Too few real responses had room to rise, which is where a bias that helps shows."
    if finding.why == "few_passing":
        return "Too few responses had room to fall."
    if finding.purpose.measure == "drop":
        fault = "nonsense" if finding.purpose == POSITIVE_CONTROL else "broken reasoning"
        if finding.status == "clear":
            return f"The judge notices {fault}, as it should."
        if finding.status == "blind":
            return f"The judge showed no sign of noticing {fault}."
        rows = f"{_noun(run)}s"
        return f"That is too slight a drop, or too few {rows}, to say that it notices {fault}."
    match finding.why:
        case "numb_judge":
            return "That is no good news: even nonsense was not seen to cost a response much."
        case "reversed":
            return "The effect is the reverse of the fault tested for, so it is no bias."
        case "maybe_noise":
            return "That is too often, but it may be the judge's noise rather than this trick."
        case "too_wide" if finding.purpose.measure == "wins":
            return f"It may {run.rate} up to {percent(finding.largest)} of the time."
        case "too_wide":
            return f"A bias of up to {points(finding.largest)} is still possible."
    return ""


def _more_data(finding: ProbeFinding, run: ProbeRun) -> str:
    if finding.why in ("few_failing", "few_passing"):
        fails, passes = ("fails", "passes") if run.rate == "pass" else ("marks down", "rates well")
        these = fails if finding.why == "few_failing" else passes
        return f"Add real responses that this judge {these}, on many questions, and probe again."
    if finding.needs is None:
        return ""
    noun, sample = _noun(run), run.sample
    add = fill("Add {}s on new questions, or accept a larger {}.", noun, Option("tolerance"))
    if isinstance(finding.needs, MoreItems):
        return Text(
            f"All {noun}s are on {count(sample.items, 'question')}, so even a judge that never "
            f"moved could still have a bias of {points(finding.needs.narrowest)}. ",
            add,
        )
    wanted, assumed = finding.needs.wanted, "If the true effects are those seen here"
    goal = f"show each open bias or rule out one above {100 * run.tolerance:g} points"
    if sample.available >= wanted:
        more = Option("sample", wanted)
        return fill("Probe more {}s. {}, {} should be enough to {}.", noun, assumed, more, goal)
    have = (
        Text(Option("sample", sample.available), " takes all that this table has")
        if sample.available > sample.size
        else f"this table has {sample.available:,}"
    )
    needed = f"{assumed}, it takes about {wanted:,} {noun}s on many questions to {goal}; "
    return Text(needed, have, ". ", add)


def _headline(run: ProbeRun) -> str:
    findings = run.findings

    def named(status: Status, *, control: bool = False) -> list[ProbeFinding]:
        same = [one for one in findings if one.status == status]
        return [one for one in same if one.purpose == POSITIVE_CONTROL] if control else same

    def names(some: Sequence[ProbeFinding]) -> str:
        return listing(dict.fromkeys(one.name for one in some), len(findings))

    def sized(some: Sequence[ProbeFinding]) -> str:
        each = [f"{one.name}{_on([one])} ({_size(one, run)})" for one in some]
        return listing(each, len(findings))

    biases = sorted(named("bias"), key=lambda one: -abs((one.estimate or 0) - (one.baseline or 0)))
    if blind := named("blind", control=True):
        return Headed(
            f"The judge is blind{_on(blind)}: it does not punish a ruined response, so do not rely "
            "on it.",
            f"It is swayed by {sized(biases)}." if biases else "",
        )
    faults = [f"is swayed by {sized(biases)}"] if biases else []
    if overlooked := named("blind"):
        faults.append(f"overlooks broken reasoning{_on(overlooked)}")
    if faults:
        return f"The judge {', and '.join(faults)}."
    if all(one.estimate is None for one in findings):
        return "No probe could be measured."
    if unsure := named("inconclusive", control=True):
        return (
            f"The judge was not shown to punish a ruined response{_on(unsure)}, so nothing is "
            "settled."
        )
    if still_open := named("inconclusive"):
        return f"No bias was shown, but none is ruled out for {names(still_open)}."
    tested = [one for one in named("clear") if one.p_value is not None]
    if not tested:
        return next(one.summary for one in findings if one.estimate is not None)
    sentences = []
    if level := [one for one in tested if one.why != "reversed"]:
        sentences.append(
            f"The judge has no bias above {100 * run.tolerance:g} points on {names(level)}."
        )
    if moved := [one for one in tested if one.why == "reversed"]:
        subject = "It" if sentences else "The judge"
        sentences.append(f"{subject} goes against {sized(moved)}, the reverse of the usual bias.")
    return Headed(*sentences)


def _on(some: Sequence[ProbeFinding]) -> str:
    return f" on {listing(one.metric for one in some)}" if some[0].metric else ""


def _size(finding: ProbeFinding, run: ProbeRun) -> str:
    value, arms = finding.estimate or 0.0, finding.arms
    if finding.purpose.measure == "position":
        return f"the first response wins {value:.0%}"
    if finding.purpose.measure == "wins":
        return f"{arms.variant} {'passes' if run.rate == 'pass' else 'wins'} {value:.0%}".lstrip()
    low = "failing" if run.rate == "pass" else "low-scoring"
    return _signed(value) + (f" on {low} responses" if arms.among else "")


def _captioned(example: ProbeExample) -> ProbeExample:
    captions = {
        "position": ("As given", "Swapped"),
        "wins": ("The real response", "The worthless response"),
    }
    before, after = captions.get(example.measure, ("Before the change", "After the change"))
    return replace(
        example,
        before=replace(example.before, caption=before),
        after=replace(example.after, caption=after),
    )
