"""Why a sample cannot be drawn, or saved votes cannot be used."""

from __future__ import annotations

from judgebias.model import votes
from judgebias.model.phrases import listing
from judgebias.model.sentences import sentence
from judgebias.model.text import Blank, Option, fill
from judgebias.table.votes.notices import (
    _named,
)

_BY_VERDICT = Option("labels_chosen", "by_verdict")


@sentence.register
def _(notice: votes.NothingToShow) -> str:
    return fill(
        "{} has no response texts for people to read. Add `response_a` and `response_b` (beside "
        "scores, `response`), or name the columns with {}.",
        _named(notice.sources),
        Option("column"),
    )


@sentence.register
def _(notice: votes.NoSuchSystem) -> str:
    known = listing(notice.systems, 20)
    return f"{_named(notice.sources)} has no system {notice.name!r}. Its systems are: {known}."


@sentence.register
def _(notice: votes.NeverMeet) -> str:
    return (
        f"{listing(notice.systems)} never meet on one item in {_named(notice.sources)}, so there "
        "is no pair to label. Name two systems that do."
    )


@sentence.register
def _(notice: votes.NoOneVerdict) -> str:
    remedy = {
        "judges": "Keep one judge's rows",
        "criteria": fill("Choose one with {}", Option("metric", Blank("NAME"))),
        "grades": fill("Make them pass and fail with {}", Option("pass_at", Blank("SCORE"))),
    }[notice.several]
    return fill(
        "{} draws by a few grades of one judge on one criterion, and the table has {:,} {}. {}, or "
        "leave the option out to draw at random.",
        *(_BY_VERDICT, notice.count, notice.several, remedy),
    )


@sentence.register
def _(notice: votes.TooFewForGrades) -> str:
    return fill(
        "{} takes at least two responses of each system and grade. Give {} or more, or choose one "
        "system with {}.",
        *(_BY_VERDICT, Option("sample", notice.least), Option("system")),
    )
