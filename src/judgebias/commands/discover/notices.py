"""The warnings and refusals of `discover`."""

from __future__ import annotations

from typing import Literal

from judgebias.model.findings import Opinion
from judgebias.model.notices import Notice
from judgebias.model.phrases import count, listing
from judgebias.model.sentences import sentence
from judgebias.model.text import Mention, Option, fill


class NoTexts(Notice):
    pass


class OpinionUnused(Notice):
    judges: tuple[str, ...]
    opinion: Opinion
    why: Literal["too_few", "unrelated"]


class TooFewItems(Notice):
    judge: str
    items: int
    needed: int


class NothingSaved(Notice):
    pass


class NothingToTry(Notice):
    has_responses: bool
    """Whether the search left any for an experiment."""


@sentence.register
def _(notice: NoTexts) -> str:
    return fill(
        "The table has no responses to search. Add the column `response`, or `response_a` and "
        "`response_b`. Without texts, {} still measures length and formatting.",
        Mention("audit"),
    )


@sentence.register
def _(notice: OpinionUnused) -> str:
    whose = {"reference": "People's labels", "other judges": "The other judges"}[notice.opinion]
    why = {
        "too_few": "they cover too few items",
        "unrelated": "beyond length, formatting and the system, they do not clearly agree with it",
    }[notice.why]
    return f"{whose} were not held against {listing(notice.judges)}: {why}."


@sentence.register
def _(notice: TooFewItems) -> str:
    has = count(notice.items, "item")
    return f"{notice.judge} was not searched: it has {has}, and a search takes {notice.needed}."


@sentence.register
def _(notice: NothingSaved) -> str:
    return fill("No finding can be made into a probe, so {} was not written.", Option("out"))


@sentence.register
def _(notice: NothingToTry) -> str:
    why = "no pattern could be tried" if notice.has_responses else "the search used every response"
    return f"The judge was not called: {why}."
