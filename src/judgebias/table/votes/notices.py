"""Why saved votes cannot be used, or only some of them."""

from __future__ import annotations

from judgebias.model.notices import Notice, Remark
from judgebias.model.phrases import count, listing
from judgebias.model.sentences import sentence
from judgebias.model.text import Blank, Mention, Option, fill
from judgebias.model.votes import Lost, Vote

_LOST: dict[Lost, str] = {
    "all": "is not a date and time",
    "day": "does not say which number is the day and which the month",
    "zone": "has lost its time zone",
    "seconds": "has lost its seconds, or their fractions",
}


def _named(sources: tuple[str, ...]) -> str:
    return ", ".join(sources) or "the table"


class NoUsualScale(Notice):
    metric: str


class OtherTable(Notice):
    vote: Vote
    sources: tuple[str, ...]
    fingerprint: str


class OtherCriterion(Notice):
    graded: tuple[str, ...]
    metrics: tuple[str, ...]


class MixedVotes(Notice):
    """They are of pairs and of single responses, or on two scales."""

    one: Vote
    other: Vote


class Contradiction(Notice):
    """A rater's two votes differ, and which came later cannot be told."""

    one: Vote
    other: Vote


class UnknownKey(Notice):
    vote: Vote


class NoVoteStands(Notice):
    files: tuple[str, ...]


class RandomPartKept(Remark):
    """The grades that the votes were drawn by are not the table's, so only a random part counts."""

    kept: int
    labelled: int


@sentence.register
def _(notice: NoUsualScale) -> str:
    return fill(
        "The judge's {} fit no usual scale. Say what people should give, with {} or {}.",
        f"scores for {notice.metric}" if notice.metric else "scores",
        *(Option("scale", "pass/fail"), Option("scale", Blank("LOW-HIGH"))),
    )


@sentence.register
def _(notice: OtherTable) -> str:
    return fill(
        "{0.vote.where}: these votes are for another table ({0.vote.table!r}), not for {1} "
        "({0.fingerprint!r}). Give the files that {2} was given. They may have been judged again, "
        "sorted or saved in another format, but must hold the same items, systems and responses, "
        "with none added or removed.",
        *(notice, _named(notice.sources), Mention("label")),
    )


@sentence.register
def _(notice: OtherCriterion) -> str:
    choose = Option("metric", Blank("NAME"))
    if not any(notice.graded):
        return fill("The saved votes are for one metric. Choose it with {}.", choose)
    metrics = listing(map(repr, filter(None, notice.metrics))) or "one criterion with no name"
    return (
        f"People graded {listing(map(repr, notice.graded))}, but the table has {metrics}. Labels "
        "for one criterion say nothing about another: give the table's metric the votes' name."
    )


@sentence.register
def _(notice: MixedVotes) -> str:
    one, other = (
        f"{vote.file} holds {f'grades of {vote.scale}' if vote.scale else 'votes on pairs'}"
        for vote in (notice.one, notice.other)
    )
    return f"{one}, and {other}. Give files of one kind."


@sentence.register
def _(notice: Contradiction) -> str:
    one, other = notice.one, notice.other
    differ = f"{one.where} and {other.where} hold different votes of {one.rater!r} on one thing"
    for lost, cause in _LOST.items():
        for time in one.time, other.time:
            if time.lost == lost:
                return (
                    f"{differ}, and which came later cannot be told: the time "
                    f"{time.written[:60]!r} {cause}. A spreadsheet may have rewritten it. Give "
                    "the files as the page saved them, or only this rater's latest file."
                )
    return f"{differ}, cast at the same time. Delete the wrong row."


@sentence.register
def _(notice: UnknownKey) -> str:
    keys = notice.vote.keys
    return (
        f"{notice.vote.where}: {' against '.join(keys)} is no {'pair' if keys[1:] else 'response'} "
        "of this table. A cell has been changed; save the votes again from the labelling page."
    )


@sentence.register
def _(notice: NoVoteStands) -> str:
    return f"Every vote in {listing(notice.files)} was undone. Vote again, and save."


@sentence.register
def _(notice: RandomPartKept) -> str:
    return (
        f"Of {count(notice.labelled, 'labelled response')}, the {notice.kept:,} that are a simple "
        "random sample can be used. The others were drawn by a judge's grades, and can be weighted "
        "only in a table that has that judge alone, with the same grades and pass mark."
    )
