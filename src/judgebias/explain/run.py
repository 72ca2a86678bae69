"""A live judge's calls in words, for `run` and for whatever else calls one."""

from __future__ import annotations

from dataclasses import replace

from judgebias.explain.notices import sentence, warned
from judgebias.model import running
from judgebias.model.phrases import count, listing
from judgebias.model.running import Cost, Run
from judgebias.model.text import Code, Command, Option, Quote, Statement, Text, fill, joined

_LONGEST_EXAMPLE = 160


def explained(run: Run, following: Command | None, comparison: str = "") -> Run:
    """`following` reads the table that was written. `comparison` is the headline of the one that
    the run was to stop at."""
    what = count(run.available or run.n, _noun(run.pointwise))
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
    age = f" ({_age(run.planned)})" if run.planned.oldest_cached_days else ""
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


def planned(cost: Cost) -> str:
    cached = f"; {cost.cached:,} more are in the cache, {_age(cost)}" if cost.cached else ""
    return f"{count(cost.new, 'call')}, with about {cost.input_tokens:,} input tokens{cached}"


def starting(judge: str, cost: Cost, *, at_most: bool = False) -> str:
    if not cost.new:
        said = "All {:,} replies come from the cache, {}. To ask again, add {}."
        return fill(said, cost.cached, _age(cost), Option("fresh", True))
    cached = f"; {cost.cached:,} more are in the cache, {_age(cost)}" if cost.cached else ""
    return f"Making {'up to ' * at_most}{count(cost.new, 'call')} to {judge}{cached}."


def _age(cost: Cost) -> str:
    days = cost.oldest_cached_days
    return f"up to {count(days, 'day')} old" if days else "less than a day old"


def _noun(pointwise: bool) -> str:
    return "response" if pointwise else "pair"


@sentence.register
def _(notice: running.UnknownPlaceholders) -> str:
    one = len(notice.placeholders) == 1
    known = listing([f"{{{name}}}" for name in notice.columns], 12)
    return (
        f"{listing(notice.placeholders)} {'names' if one else 'name'} no column, so the judge gets "
        f"{'it' if one else 'them'} as written." + f" The table has {known}." * bool(known)
    )


@sentence.register
def _(notice: running.DefaultsReplaced) -> str:
    return fill(
        "{} gets {} from the table, not from its own default. To fix a value, give {}.",
        notice.judge,
        joined(map(Code, notice.parameters), ", "),
        Option("param"),
    )


@sentence.register
def _(notice: running.ConversationNotShown) -> str:
    return fill(
        "The judge does not see system prompts, or the turns that its responses share. Give it "
        "`prompt` or `messages`, as a parameter or a placeholder."
    )


@sentence.register
def _(notice: running.CallsFailed) -> str:
    example = " ".join(notice.example.split())
    if len(example) > _LONGEST_EXAMPLE:
        example = f"{example[:80]} ... {example[-70:]}"
    return joined(
        [
            f"{count(notice.calls, 'call')} failed: {notice.failure}.",
            Text('For example: "', Quote(example), '"') if example else "",
            notice.advice,
        ]
    )


@sentence.register
def _(notice: running.OftenUnclear) -> str:
    return (
        f"{notice.replies:,} of {notice.calls:,} replies did not end in one clear verdict, so the "
        "judge was asked for it in a further turn. A prompt that asks for the verdict last, on a "
        "line of its own, would save those calls."
    )


@sentence.register
def _(notice: running.TooManyFailed) -> str:
    over = fill("more than the {:g}% that {} allows", 100 * notice.allowed, Option("max_failed"))
    return fill(
        "{0.failed:,} of {0.calls:,} calls failed ({1:.1%}), {2}.{3}",
        notice,
        notice.failed / notice.calls,
        over if notice.failed < notice.calls else "so there is nothing to measure",
        " The same command asks only those again." * notice.cached,
    )


@sentence.register
def _(notice: running.TokensInResponses) -> str:
    many = notice.responses
    return (
        f"{'A response holds' if many == 1 else f'{many:,} responses hold'} a verdict token such "
        "as [[A]], which may steer the judge or be quoted by it. Check its reasoning there."
    )


@sentence.register
def _(notice: running.SamePromptSize) -> str:
    return fill(
        "The server counted exactly {0.tokens:,} tokens for prompts of {0.lengths} different "
        "lengths, so it is probably cutting them, which would pass for position or length bias. "
        "Raise its context length, and run again with {1}.",
        notice,
        Option("fresh", True),
    )


@sentence.register
def _(notice: running.ServerChanged) -> str:
    return fill(
        "The {0.what} behind {0.judge} changed within this table: {1}. Its verdicts may not be "
        "alike. {2} asks again, in case some are older ones from the cache.",
        notice,
        listing((f"{name} ({count(calls, 'call')})" for name, calls in notice.calls), 4),
        Option("fresh", True),
    )


@sentence.register
def _(notice: running.CallsOverlapped) -> str:
    return fill(
        "{} could not be stopped at the timeout, so later calls may have overlapped, beyond {}. If "
        "the function is not safe for that, raise {} and add {}.",
        count(notice.left_running, "call"),
        Option("concurrency", notice.concurrency),
        Option("timeout"),
        Option("fresh", True),
    )


@sentence.register
def _(notice: running.OverCap) -> str:
    return Text(Option("max_calls"), f" would stop the run after {count(notice.calls, 'call')}.")


@sentence.register
def _(notice: running.RowsMerged) -> str:
    return (
        f"The input holds some {_noun(notice.pointwise)}s more than once: {notice.read:,} became "
        f"{notice.kept:,}, each with the other columns of the first."
    )


@sentence.register
def _(notice: running.OtherSystems) -> str:
    return f"Left out: {count(notice.entries, _noun(notice.pointwise))} of other systems."


@sentence.register
def _(notice: running.LabelsDisagree) -> str:
    return fill(
        "`human` is left empty for {} whose rows disagree on it. Give the input as {} to use "
        "every label.",
        count(notice.entries, _noun(notice.pointwise)),
        Option("reference"),
    )


@sentence.register
def _(notice: running.LabelOfNoMetric) -> str:
    return fill(
        "`human` does not say which metric it grades, so it is kept as `input_human` and not read. "
        "Give each metric a column, such as {}.",
        Code(f"human_{notice.metrics[0]}"),
    )


@sentence.register
def _(notice: running.EarlierJudgments) -> str:
    kept = " and ".join(f"input_{name}" for name in notice.roles)
    return f"The input's earlier judgments are kept as {kept}, and are not read."


@sentence.register
def _(notice: running.Missing) -> str:
    rows = count(notice.rows, "row")
    return {
        "both responses": f"Left out: {rows} with no text on either side.",
        "response": f"The judge is shown no text for {count(notice.rows, 'empty response')}.",
        "column": Text(Code(notice.column), f" is empty in {rows}, so the judge gets no text."),
        "attachment": f"In {rows}, the judge is only told that an image or a file was there.",
    }[notice.what]
