"""What there is to say about a live judge's calls."""

from __future__ import annotations

from typing import Literal

from judgebias.model.notices import Notice, Remark
from judgebias.model.phrases import count, listing
from judgebias.model.sentences import sentence
from judgebias.model.text import Code, Option, Quote, Text, fill, joined
from judgebias.model.usage import Cost

_LONGEST_EXAMPLE = 160


def planned(cost: Cost) -> str:
    cached = f"; {cost.cached:,} more are in the cache, {cache_age(cost)}" if cost.cached else ""
    return f"{count(cost.new, 'call')}, with about {cost.input_tokens:,} input tokens{cached}"


def starting(judge: str, cost: Cost, *, at_most: bool = False) -> str:
    if not cost.new:
        said = "All {:,} replies come from the cache, {}. To ask again, add {}."
        return fill(said, cost.cached, cache_age(cost), Option("fresh", True))
    cached = f"; {cost.cached:,} more are in the cache, {cache_age(cost)}" if cost.cached else ""
    return f"Making {'up to ' * at_most}{count(cost.new, 'call')} to {judge}{cached}."


def cache_age(cost: Cost) -> str:
    days = cost.oldest_cached_days
    return f"up to {count(days, 'day')} old" if days else "less than a day old"


class UnknownPlaceholders(Notice):
    placeholders: tuple[str, ...]
    columns: tuple[str, ...]


class DefaultsReplaced(Notice):
    judge: str
    parameters: tuple[str, ...]


class ConversationNotShown(Notice):
    """The judge takes no prompt, which is where the shared part of a conversation goes."""


class CallsFailed(Notice):
    failure: str
    calls: int
    example: str
    advice: str


class OftenUnclear(Remark):
    """Each of those verdicts is still the judge's own."""

    replies: int
    calls: int


class TooManyFailed(Notice):
    failed: int
    calls: int
    allowed: float
    cached: bool


class TokensInResponses(Notice):
    responses: int


class SamePromptSize(Notice):
    tokens: int
    lengths: int


class ServerChanged(Notice):
    judge: str
    what: Literal["model", "fingerprint"]
    calls: tuple[tuple[str, int], ...]
    """For each value."""


class CallsOverlapped(Notice):
    left_running: int
    concurrency: int


class OverCap(Notice):
    calls: int


@sentence.register
def _(notice: UnknownPlaceholders) -> str:
    one = len(notice.placeholders) == 1
    known = listing([f"{{{name}}}" for name in notice.columns], 12)
    return (
        f"{listing(notice.placeholders)} {'names' if one else 'name'} no column, so the judge gets "
        f"{'it' if one else 'them'} as written." + f" The table has {known}." * bool(known)
    )


@sentence.register
def _(notice: DefaultsReplaced) -> str:
    return fill(
        "{} gets {} from the table, not from its own default. To fix a value, give {}.",
        notice.judge,
        joined(map(Code, notice.parameters), ", "),
        Option("param"),
    )


@sentence.register
def _(notice: ConversationNotShown) -> str:
    return fill(
        "The judge does not see system prompts, or the turns that its responses share. Give it "
        "`prompt` or `messages`, as a parameter or a placeholder."
    )


@sentence.register
def _(notice: CallsFailed) -> str:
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
def _(notice: OftenUnclear) -> str:
    return (
        f"{notice.replies:,} of {notice.calls:,} replies did not end in one clear verdict, so the "
        "judge was asked for it in a further turn. A prompt that asks for the verdict last, on a "
        "line of its own, would save those calls."
    )


@sentence.register
def _(notice: TooManyFailed) -> str:
    over = fill("more than the {:g}% that {} allows", 100 * notice.allowed, Option("max_failed"))
    return fill(
        "{0.failed:,} of {0.calls:,} calls failed ({1:.1%}), {2}.{3}",
        notice,
        notice.failed / notice.calls,
        over if notice.failed < notice.calls else "so there is nothing to measure",
        " The same command asks only those again." * notice.cached,
    )


@sentence.register
def _(notice: TokensInResponses) -> str:
    many = notice.responses
    return (
        f"{'A response holds' if many == 1 else f'{many:,} responses hold'} a verdict token such "
        "as [[A]], which may steer the judge or be quoted by it. Check its reasoning there."
    )


@sentence.register
def _(notice: SamePromptSize) -> str:
    return fill(
        "The server counted exactly {0.tokens:,} tokens for prompts of {0.lengths} different "
        "lengths, so it is probably cutting them, which would pass for position or length bias. "
        "Raise its context length, and run again with {1}.",
        notice,
        Option("fresh", True),
    )


@sentence.register
def _(notice: ServerChanged) -> str:
    return fill(
        "The {0.what} behind {0.judge} changed within this table: {1}. Its verdicts may not be "
        "alike. {2} asks again, in case some are older ones from the cache.",
        notice,
        listing((f"{name} ({count(calls, 'call')})" for name, calls in notice.calls), 4),
        Option("fresh", True),
    )


@sentence.register
def _(notice: CallsOverlapped) -> str:
    return fill(
        "{} could not be stopped at the timeout, so later calls may have overlapped, beyond {}. If "
        "the function is not safe for that, raise {} and add {}.",
        count(notice.left_running, "call"),
        Option("concurrency", notice.concurrency),
        Option("timeout"),
        Option("fresh", True),
    )


@sentence.register
def _(notice: OverCap) -> str:
    return Text(Option("max_calls"), f" would stop the run after {count(notice.calls, 'call')}.")
