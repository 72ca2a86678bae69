"""The warnings and refusals of `label`."""

from __future__ import annotations

from typing import Literal

from judgebias.model.notices import Notice
from judgebias.model.phrases import count, listing
from judgebias.model.sentences import sentence
from judgebias.model.text import Blank, Option, fill, joined
from judgebias.model.votes import HIDDEN
from judgebias.table.votes.notices import _named

_BY_VERDICT = Option("labels_chosen", "by_verdict")


class NothingToShow(Notice):
    sources: tuple[str, ...]


class NoSuchSystem(Notice):
    sources: tuple[str, ...]
    name: str
    systems: tuple[str, ...]


class NeverMeet(Notice):
    sources: tuple[str, ...]
    systems: tuple[str, ...]


class NoOneVerdict(Notice):
    """A draw by verdict needs one judge, one criterion and a few grades."""

    several: Literal["judges", "criteria", "grades"]
    count: int


class TooFewForGrades(Notice):
    least: int


class Unnamed(Notice):
    """The table names no systems."""


class NamesHidden(Notice):
    responses: int


class Textless(Notice):
    responses: int


class NoPrompts(Notice):
    pass


class CarriedOver(Notice):
    """These options were taken from the page that was replaced."""

    keywords: tuple[str, ...]


class VotesStartAgain(Notice):
    """The page that was replaced asked another question."""

    keyword: str


class ScaleGuessed(Notice):
    pass


class ColumnsNotShown(Notice):
    names: tuple[str, ...]


@sentence.register
def _(notice: Unnamed) -> str:
    return fill(
        "The table names no systems. You can name them later with {}, but columns of names must "
        "be added before anyone votes: votes fit only the table that they were drawn from.",
        Option("sides", Blank("A,B")),
    )


@sentence.register
def _(notice: NamesHidden) -> str:
    said = count(notice.responses, "response")
    return f"Raters see {HIDDEN} in place of a system's name or maker in {said}."


@sentence.register
def _(notice: Textless) -> str:
    return (
        f"The table has no text for {count(notice.responses, 'response')} on the page. Unless they "
        "are truly empty, add their texts first: votes on them will count."
    )


@sentence.register
def _(notice: NoPrompts) -> str:
    return fill(
        "The table has no prompts, so raters will not see what was asked. Add a `prompt` column, "
        "or name it with {}.",
        Option("column", {"prompt": "NAME"}),
    )


@sentence.register
def _(notice: CarriedOver) -> str:
    return fill(
        "The new page keeps {} from the one that it replaces, so that raters can carry on. Delete "
        "the page first to start afresh.",
        joined(map(Option, notice.keywords), ", "),
    )


@sentence.register
def _(notice: VotesStartAgain) -> str:
    return fill(
        "The page that this replaces had another {}, so raters may start at 0.",
        Option(notice.keyword),
    )


@sentence.register
def _(notice: ScaleGuessed) -> str:
    return fill(
        "The scale is a guess from the judge's scores. If the judge had another, give {}.",
        Option("scale", Blank("LOW-HIGH")),
    )


@sentence.register
def _(notice: ColumnsNotShown) -> str:
    return fill(
        "Raters will not see the table's {}. If they need to, add {}.",
        listing(map(repr, notice.names)),
        Option("show", list(notice.names)),
    )


@sentence.register
def _(notice: NothingToShow) -> str:
    return fill(
        "{} has no response texts for people to read. Add `response_a` and `response_b` (beside "
        "scores, `response`), or name the columns with {}.",
        _named(notice.sources),
        Option("column"),
    )


@sentence.register
def _(notice: NoSuchSystem) -> str:
    known = listing(notice.systems, 20)
    return f"{_named(notice.sources)} has no system {notice.name!r}. Its systems are: {known}."


@sentence.register
def _(notice: NeverMeet) -> str:
    return (
        f"{listing(notice.systems)} never meet on one item in {_named(notice.sources)}, so there "
        "is no pair to label. Name two systems that do."
    )


@sentence.register
def _(notice: NoOneVerdict) -> str:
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
def _(notice: TooFewForGrades) -> str:
    return fill(
        "{} takes at least two responses of each system and grade. Give {} or more, or choose one "
        "system with {}.",
        *(_BY_VERDICT, Option("sample", notice.least), Option("system")),
    )
