"""A run in words: what was judged, what that took, and what to do next."""

from __future__ import annotations

from dataclasses import replace

from judgebias.commands.run.result import Run
from judgebias.judge.notices import cache_age, planned
from judgebias.model.phrases import as_name, count, listing, noun_of
from judgebias.model.results import warned
from judgebias.model.text import Command, Headed, Mention, fill, joined
from judgebias.report.wording import AFTER_DRY_RUN, is_named

_AIMS = {
    "audit": "check the judge for bias",
    "validate": "see how well the judge agrees with people",
    "estimate": "see how the responses did",
    "compare": "see the whole comparison",
}


def explained(run: Run, following: Command, comparison: str = "") -> Run:
    """`following` reads the table. `comparison` is the headline of the one that the run was to
    stop at."""
    what = count(run.available or run.n, noun_of(run.pointwise))
    if run.available:
        what = f"up to {what}" if run.dry_run else f"{run.n:,} of {what}"
    what += "" if run.pointwise else " in both orders"
    what += f" on {listing(run.metrics)}" if run.metrics else ""
    what += f", {run.repeats} times" if run.repeats > 1 else ""
    name = as_name(run.judge) if is_named(run.judge) else ""
    saved = f"The judge is saved in {run.saved_judge}." if run.saved_judge else ""
    if run.dry_run:
        using = name and f" with {name}"
        lead = f"Dry run: judging {what}{using} would make {planned(run.planned)}."
        return warned(replace(run, headline=Headed(lead, joined([saved, AFTER_DRY_RUN]))))
    usage = run.usage
    age = f" ({cache_age(run.planned)})" if run.planned.oldest_cached_days else ""
    spent = [count(usage.new, "new call"), f"{usage.cached:,} cached{age}"]
    spent.append(f"{usage.failed:,} failed")
    if usage.further_turns:
        spent.append(f"{usage.further_turns:,} to clear up an unclear reply")
    if usage.input_tokens or usage.output_tokens:
        spent.append(f"{usage.input_tokens:,} tokens in and {usage.output_tokens:,} out")
    incomplete = run.gate is not None
    verb = "scored" if run.pointwise else "judged"
    opening = f"{name} {verb}" if name else verb.capitalize()
    if incomplete:
        opening = f"{name or 'The judge'} was asked about"
    if isinstance(comparison, Headed):  # What follows its lead ends in a step of its own.
        comparison = comparison.lead
    if run.decision == "inconclusive" and not incomplete:
        comparison = joined(["That did not settle it.", comparison])
    lead = f"{opening} {what}: {', '.join(spent)}."
    return warned(
        replace(run, headline=Headed(lead, joined([comparison, saved, _next(run, following)])))
    )


def _next(run: Run, following: Command) -> str:
    if run.gate is not None:
        held = f"The run is not complete; {run.out} holds what there is." if run.out else ""
        return joined([held, "Next, mend what made the calls fail, and run it again."])
    aim = _AIMS[following.name]
    if run.out:
        return fill("Next, {}: {}", aim, following)
    return fill("Next, give this result to {}, to {}.", Mention(following.name), aim)
