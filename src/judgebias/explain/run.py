"""A live judge's calls in words, for `run` and for whatever else calls one."""

from __future__ import annotations

from dataclasses import replace

from judgebias.judge.notices import (
    cache_age,
    planned,
)
from judgebias.model.phrases import count, listing, noun_of
from judgebias.model.running import (
    EarlierJudgments,
    LabelOfNoMetric,
    LabelsDisagree,
    OtherSystems,
    Run,
)
from judgebias.model.sentences import sentence, warned
from judgebias.model.text import Code, Command, Option, Statement, Text, fill, joined


def explained(run: Run, following: Command | None, comparison: str = "") -> Run:
    """`following` reads the table that was written. `comparison` is the headline of the one that
    the run was to stop at."""
    what = count(run.available or run.n, noun_of(run.pointwise))
    if run.available:
        what = f"{'up to' if run.dry_run else f'{run.n:,} of'} {what}"
    what += " in both orders" * (not run.pointwise)
    what += f" on {listing(run.metrics)}" * bool(run.metrics)
    what += f", {run.repeats} times" * (run.repeats > 1)
    is_named = run.judge != "judge"
    if run.dry_run:
        using = f" with {run.judge}" * is_named
        headline = Statement(f"Dry run: judging {what}{using} would make {planned(run.planned)}.")
        return warned(replace(run, headline=headline))
    usage = run.usage
    age = f" ({cache_age(run.planned)})" if run.planned.oldest_cached_days else ""
    spent = [count(usage.new, "new call"), f"{usage.cached:,} cached{age}"]
    spent.append(f"{usage.failed:,} failed")
    if usage.further_turns:
        spent.append(f"{usage.further_turns:,} to clear up an unclear reply")
    if usage.input_tokens or usage.output_tokens:
        spent.append(f"{usage.input_tokens:,} tokens in and {usage.output_tokens:,} out")
    short = run.gate is not None
    verb = "was asked about" if short else "scored" if run.pointwise else "judged"
    opening = f"{run.judge} {verb}"
    if not is_named:
        opening = f"The judge {verb}" if short else verb.capitalize()
    then = Text("Next: ", following) if following else ""
    if short and run.out:
        then = f"The run is not complete; {run.out} holds what there is."
    if run.decision == "inconclusive" and not short:
        comparison = joined(["That did not settle it.", comparison])
    lead = f"{opening} {what}: {', '.join(spent)}."
    return warned(replace(run, headline=Statement(lead, joined([comparison, then]))))


@sentence.register
def _(notice: OtherSystems) -> str:
    return f"Left out: {count(notice.entries, noun_of(notice.pointwise))} of other systems."


@sentence.register
def _(notice: LabelsDisagree) -> str:
    return fill(
        "`human` is left empty for {} whose rows disagree on it. Give the input as {} to use "
        "every label.",
        count(notice.entries, noun_of(notice.pointwise)),
        Option("reference"),
    )


@sentence.register
def _(notice: LabelOfNoMetric) -> str:
    return fill(
        "`human` does not say which metric it grades, so it is kept as `input_human` and not read. "
        "Give each metric a column, such as {}.",
        Code(f"human_{notice.metrics[0]}"),
    )


@sentence.register
def _(notice: EarlierJudgments) -> str:
    kept = " and ".join(f"input_{name}" for name in notice.roles)
    return f"The input's earlier judgments are kept as {kept}, and are not read."
