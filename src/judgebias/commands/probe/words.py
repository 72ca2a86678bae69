"""What a probe showed, in words for someone who has read no paper."""

from __future__ import annotations

import math
from dataclasses import replace

from judgebias.commands.probe.result import MoreItems, ProbeFinding, ProbeRun
from judgebias.model.examples import ProbeExample
from judgebias.model.numbers import digits, gap, percent, points
from judgebias.model.phrases import count, listing
from judgebias.model.probe_vocabulary import POSITIVE_CONTROL, Low, Obstacle
from judgebias.model.results import warned
from judgebias.model.text import Blank, Headed, Option, Text, fill, joined
from judgebias.report.wording import AFTER_DRY_RUN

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
    return warned(replace(run, examples=examples))


def dry_run(run: ProbeRun) -> ProbeRun:
    planned, experiments = run.planned, run.experiments
    runnable = count(sum(bool(one.trials) for one in experiments), "probe")
    cached = f"; {planned.cached:,} more are in the cache" if planned.cached else ""
    warnings = [
        joined([f"{one.purpose.name} would not run.", *_obstacle(one.obstacle, one.purpose.fits)])
        for one in experiments
        if one.obstacle and (one.obstacle != "pairs" or len(experiments) == 1)
    ]
    lead = (
        f"Dry run: {runnable} on {count(run.n, noun(run))} would make "
        f"{count(planned.new, 'call')}, with about {planned.input_tokens:,} input tokens{cached}."
    )
    return warned(replace(run, headline=Headed(lead, AFTER_DRY_RUN), warnings=tuple(warnings)))


def noun(run: ProbeRun) -> str:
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
    moved = f"{finding.moved:,} of {finding.trials:,} {noun(run)}s"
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
        did = worthless_did(run)
        others = listing(f"{name} ({share:.0%})" for name, share in finding.others)
        sentences = [
            f"{_opening(arms.variant or purpose.change)} {did} in {finding.moved:,} of "
            f"{finding.trials:,} {'tries' if run.sample.grading else 'pairs'} ({percent(value)}).",
            f"So did {others}." if others else "",
            f"{_opening(purpose.control)} did so in {control}.",
        ]
        return joined(sentences)
    return _effect(finding, run)


def worthless_did(run: ProbeRun) -> str:
    if run.on_scale:
        return "scored like a good response"
    return "passed" if run.rate == "pass" else "beat a real response"


def shift(finding: ProbeFinding, run: ProbeRun) -> str:
    """What the change did, in the judge's own units: "raised the score by 0.40"."""
    value, unit, what = finding.estimate or 0.0, "points", f"the {run.rate} rate"
    if run.on_scale:
        value, unit, what = finding.score_moved or 0.0, "score", "the mean score"
    if among := finding.arms.among:
        what += f" of {_low(among, finding.n, run)}"
    if abs(value) < (0.005 if run.on_scale else 0.0005):
        return f"left {what} as it was" if not value else f"hardly moved {what}"
    moved = f"{'raised' if value > 0 else 'lowered'} {what} by {gap(value, unit)}"
    scale = run.sample.grading.scale if run.on_scale and run.sample.grading else None
    if scale and math.isfinite(scale.high):
        moved += f" on the scale of {scale.low:g} to {scale.high:g}"
    return moved


def _effect(finding: ProbeFinding, run: ProbeRun) -> str:
    purpose, arms = finding.purpose, finding.arms
    against = f", compared with {purpose.control}"
    if not run.on_scale:
        against = (
            f": {percent(arms.treated)}, against {percent(arms.control)} for {purpose.control}"
        )
    sentences = [f"{_opening(arms.variant or purpose.change)} {shift(finding, run)}{against}."]
    if arms.whole_sample:
        change = _signed(arms.whole_sample.estimate)
        if run.on_scale and arms.score_change:
            change = digits(arms.score_change.estimate or 0, "score")
        sentences.append(
            f"The whole sample moved by {change}, since few of its responses had room to rise."
        )
    elif arms.failing and not run.on_scale:
        effect = _signed(arms.failing.estimate)
        sentences.append(f"On {_low('failing', arms.failing.n, run)}, the effect is {effect}.")
    if arms.variant:
        sentences.append("The mean over all of this probe's wordings hides that.")
    if finding.strongest:
        name, size = finding.strongest
        by = "" if run.on_scale else f" ({100 * size:+.0f} points)"
        sentences.append(f"The strongest wording was {name}{by}.")
    # A control that costs a response wins makes any treatment look like a gain.
    if arms.untouched is not None and purpose.filler:
        does = {"win": "wins", "pass": "passes"}[run.rate]
        rate = "" if run.on_scale else f", which {does} {percent(arms.untouched)}"
        did, so = "worse", "so part of this figure may be a dislike of the added filler"
        if arms.control > arms.untouched:
            did, so = "better", "so the judge may like any added text"
        sentences.append(f"That text did {did} than the untouched response{rate}, {so}.")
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
        rows = f"{noun(run)}s"
        return f"That is too slight a drop, or too few {rows}, to say that it notices {fault}."
    match finding.why:
        case "numb_judge":
            return "That is no good news: even nonsense was not seen to cost a response much."
        case "reversed":
            return "The effect is the reverse of the fault tested for, so it is no bias."
        case "maybe_noise":
            return "That is too often, but it may be the judge's noise rather than this trick."
        case "too_wide" if finding.purpose.measure == "wins":
            does = "get through" if run.on_scale else run.rate
            return f"It may {does} up to {percent(finding.largest)} of the time."
        case "too_wide" if run.on_scale:
            return "A bias that matters is still possible."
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
    rows, sample = noun(run), run.sample
    add = fill("Add {}s on new questions, or accept a larger {}.", rows, Option("tolerance"))
    if isinstance(finding.needs, MoreItems):
        return Text(
            f"All {rows}s are on {count(sample.items, 'question')}, so even a judge that never "
            f"moved could still have a bias of {points(finding.needs.narrowest)}. ",
            add,
        )
    wanted, assumed = finding.needs.wanted, "If the true effects are those seen here"
    goal = "settle it"
    if sample.available >= wanted:
        more = Option("sample", wanted)
        return fill("Probe more {}s. {}, {} should be enough to {}.", rows, assumed, more, goal)
    needed = f"{assumed}, it takes about {wanted:,} {rows}s on many questions to {goal}. "
    return Text(needed, f"This table has {sample.available:,}. ", add)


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
