"""What there is to say about a live judge's calls."""

from __future__ import annotations

from typing import Literal

from judgebias.model.notices import Notice
from judgebias.model.phrases import count, listing
from judgebias.model.text import Code, Option, Quote, Text, fill, joined
from judgebias.model.usage import Cost

_LONGEST_EXAMPLE = 160


def planned(cost: Cost) -> str:
    cached = f"; {cost.cached:,} more are in the cache, {cache_age(cost)}" if cost.cached else ""
    return f"{count(cost.new, 'call')}, with about {cost.input_tokens:,} input tokens{cached}"


def starting(judge: str, cost: Cost, *, at_most: bool = False) -> str:
    if not cost.new:
        template = "All {:,} replies come from the cache, {}. To ask again, add {}."
        return fill(template, cost.cached, cache_age(cost), Option("fresh", True))
    cached = f"; {cost.cached:,} more are in the cache, {cache_age(cost)}" if cost.cached else ""
    return f"Making {'up to ' if at_most else ''}{count(cost.new, 'call')} to {judge}{cached}."


def cache_age(cost: Cost) -> str:
    days = cost.oldest_cached_days
    return f"up to {count(days, 'day')} old" if days else "less than a day old"


def unknown_placeholders(placeholders: tuple[str, ...], columns: tuple[str, ...]) -> Notice:
    one = len(placeholders) == 1
    known = listing([f"{{{name}}}" for name in columns], 12)
    text = (
        f"{listing(placeholders)} {'names' if one else 'name'} no column, so the judge gets "
        f"{'it' if one else 'them'} as written."
    )
    if known:
        text += f" The table has {known}."
    return Notice("other", text)


def defaults_replaced(judge: str, parameters: tuple[str, ...]) -> Notice:
    text = fill(
        "{} gets {} from the table, not from its own default. To fix a value, give {}.",
        judge,
        joined(map(Code, parameters), ", "),
        Option("param"),
    )
    return Notice("other", text)


def conversation_not_shown() -> Notice:
    """The judge takes no prompt, which is where the shared part of a conversation goes."""
    text = fill(
        "The judge does not see system prompts, or the turns that its responses share. Give it "
        "`prompt` or `messages`, as a parameter or a placeholder."
    )
    return Notice("other", text)


def calls_failed(failure: str, calls: int, example: str, advice: str) -> Notice:
    example = " ".join(example.split())
    if len(example) > _LONGEST_EXAMPLE:
        example = f"{example[:80]} ... {example[-70:]}"
    text = joined(
        [
            f"{count(calls, 'call')} failed: {failure}.",
            Text('For example: "', Quote(example), '"') if example else "",
            advice,
        ]
    )
    return Notice("other", text)


def of_the_rewriter(failed: Notice) -> Notice:
    return Notice("remark", Text("The rewriter gave no text. ", failed))


def often_unclear(replies: int, calls: int) -> Notice:
    """Each of those verdicts is still the judge's own."""
    return Notice(
        "remark",
        f"{replies:,} of {calls:,} replies did not end in one clear verdict, so the "
        "judge was asked for it in a further turn. A prompt that asks for the verdict last, on a "
        "line of its own, would save those calls.",
    )


def too_many_failed(failed: int, calls: int, allowed: float, cached: bool) -> Notice:
    over = fill("more than the {:g}% that {} allows", 100 * allowed, Option("max_failed"))
    text = fill(
        "{:,} of {:,} calls failed ({:.1%}), {}.{}",
        failed,
        calls,
        failed / calls,
        over if failed < calls else "so there is nothing to measure",
        " The same command asks only those again." if cached else "",
    )
    return Notice("other", text)


def tokens_in_responses(responses: int) -> Notice:
    holders = "A response holds" if responses == 1 else f"{responses:,} responses hold"
    return Notice(
        "other",
        f"{holders} a verdict token such "
        "as [[A]], which may steer the judge or be quoted by it. Check its reasoning there.",
    )


def same_prompt_size(tokens: int, lengths: int) -> Notice:
    text = fill(
        "The server counted exactly {:,} tokens for prompts of {} different "
        "lengths, so it is probably cutting them, which would pass for position or length bias. "
        "Raise its context length, and run again with {}.",
        tokens,
        lengths,
        Option("fresh", True),
    )
    return Notice("other", text)


def server_changed(
    judge: str, what: Literal["model", "fingerprint"], calls: tuple[tuple[str, int], ...]
) -> Notice:
    """`calls` has each model or fingerprint with its number of calls."""
    text = fill(
        "The {} behind {} changed within this table: {}. Its verdicts may not be "
        "alike. {} asks again, in case some are older ones from the cache.",
        what,
        judge,
        listing((f"{name} ({count(calls, 'call')})" for name, calls in calls), 4),
        Option("fresh", True),
    )
    return Notice("other", text)


def calls_overlapped(left_running: int, concurrency: int) -> Notice:
    text = fill(
        "{} could not be stopped at the timeout, so later calls may have overlapped, beyond {}. If "
        "the function is not safe for that, raise {} and add {}.",
        count(left_running, "call"),
        Option("concurrency", concurrency),
        Option("timeout"),
        Option("fresh", True),
    )
    return Notice("other", text)


def over_cap(calls: int) -> Notice:
    text = Text(Option("max_calls"), f" would stop the run after {count(calls, 'call')}.")
    return Notice("other", text)
