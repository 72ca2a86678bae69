"""Why saved votes cannot be used, or only some of them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from judgebias.model.errors import InputError
from judgebias.model.notices import Notice, NoticeCode, remark
from judgebias.model.numbers import percent
from judgebias.model.phrases import count, listing
from judgebias.model.text import Blank, Mention, Option, fill, joined

if TYPE_CHECKING:
    from judgebias.model.votes import Lost, Vote

_FEW = 0.01
_LOST: dict[Lost, str] = {
    "all": "is not a date and time",
    "day": "does not say which number is the day and which the month",
    "zone": "has lost its time zone",
    "seconds": "has lost its seconds, or their fractions",
}


def named_sources(sources: tuple[str, ...]) -> str:
    return ", ".join(sources) or "the table"


def no_usual_scale(metric: str) -> InputError:
    return InputError(
        fill(
            "The judge's {} fit no usual scale. Say what people should give, with {} or {}.",
            f"scores for {metric}" if metric else "scores",
            Option("scale", "pass/fail"),
            Option("scale", Blank("LOW-HIGH")),
        )
    )


def other_table(vote: Vote, sources: tuple[str, ...]) -> Notice:
    return remark(
        "{}: these votes are for another table, and none is on a response of {}. A vote belongs to "
        "an item, a system's name and the text of its answer, so give a file that {} was given.",
        vote.where,
        named_sources(sources),
        Mention("label"),
    )


def not_in_table(absent: int, voted: int, single: bool, sources: tuple[str, ...]) -> Notice:
    """What the table has in their place shows as a gap in the draw."""
    return remark(
        "Left out the votes on {:,} of {}, which {} does not hold. A vote counts only for the very "
        "answer that it was cast on.",
        absent,
        count(voted, _noun(single)),
        named_sources(sources),
    )


def same_in_several(vote: Vote, periods: list[str]) -> Notice:
    """They hold for any of those, and count for one."""
    return remark(
        "{} have the very same answers, so the votes in {} count for the first. If they were drawn "
        "on another, put its name in that file's name.",
        listing(periods),
        vote.file,
    )


def set_aside(votes: int, *, reweighted: bool) -> Notice:
    """The rest are an unbroken draw."""
    said = "Set aside {} past a gap in the draw. They will count once the gap has a vote."
    if reweighted:
        said = "Set aside {}, of a draw that went by other weights than the table has now."
    return remark(said, count(votes, "vote"))


def reweighted() -> Notice:
    return Notice(
        "labels",
        fill(
            "The votes were drawn by weights that have since changed, or are ignored or gone. "
            "Each counts by the chance that it had, but skipped or changed rows can no longer be "
            "told. Give the table with those weights, or run {} on this one.",
            Mention("label"),
        ),
    )


def out_of_reach(share: float, gaps: int, single: bool) -> Notice:
    """A corrected figure allows for them at their worst, and so few can move no other."""
    nouns = f"{_noun(single)}s"
    if gaps:
        said = (
            f"The draw passed over {count(gaps, _noun(single))} without a vote, so the votes do "
            f"not speak for about {percent(share)} of the {nouns}. They may be new, changed, or "
            "rows of a sheet that were skipped."
        )
    else:
        said = f"The votes were drawn from a table that lacked {percent(share)} of these {nouns}."
    step = fill("Run {} on this table, and label from the top without a gap.", Mention("label"))
    return Notice("labels" if gaps or share > _FEW else "remark", joined([said, step]))


def thinly_drawn(share: float, single: bool, *, in_all: bool) -> Notice:
    """Unless `in_all`, only each system's own figure lacks votes, and it allows for that."""
    said = fill(
        "About {} of the {} are new or changed since most of the votes were drawn, and too few of "
        "them have a vote. Run {} on this table, and label further.",
        percent(share),
        f"{_noun(single)}s",
        Mention("label"),
    )
    return Notice("labels" if in_all and share > _FEW else "remark", said)


def thinned(kept: int, votes: int) -> Notice:
    """What is left is a simple random sample."""
    return remark(
        "The votes were drawn with unequal chances, which this command cannot weigh, so it uses a "
        "random {:,} of the {:,}. {} and {} use them all.",
        kept,
        votes,
        Mention("estimate"),
        Mention("compare"),
    )


def identical_not_drawn(code: NoticeCode = "labels") -> Notice:
    return Notice(
        code,
        fill(
            "The votes were drawn for {}, and leave out the answers that both systems gave alike. "
            "For each system's own figure, run {} with {}.",
            Mention("compare"),
            Mention("label"),
            Option("labels_chosen", "random"),
        ),
    )


def _noun(single: bool) -> str:
    return "response" if single else "pair"


def other_criterion(graded: tuple[str, ...], metrics: tuple[str, ...]) -> InputError:
    choose = Option("metric", Blank("NAME"))
    if not any(graded):
        return InputError(fill("The saved votes are for one metric. Choose it with {}.", choose))
    known = listing(map(repr, filter(None, metrics))) or "one criterion with no name"
    return InputError(
        f"People graded {listing(map(repr, graded))}, but the table has {known}. Labels "
        "for one criterion say nothing about another: give the table's metric the votes' name."
    )


def mixed_votes(one: Vote, other: Vote) -> InputError:
    """They are of pairs and of single responses, or on two scales."""
    first, second = (
        f"{vote.file} holds {f'grades of {vote.scale}' if vote.scale else 'votes on pairs'}"
        for vote in (one, other)
    )
    return InputError(f"{first}, and {second}. Give files of one kind.")


def contradictory_votes(one: Vote, other: Vote) -> InputError:
    """A rater's two votes differ, and which came later cannot be told."""
    differ = f"{one.where} and {other.where} hold different votes of {one.rater!r} on one thing"
    for lost, cause in _LOST.items():
        for time in one.time, other.time:
            if time.lost == lost:
                return InputError(
                    f"{differ}, and which came later cannot be told: the time "
                    f"{time.written[:60]!r} {cause}. A spreadsheet may have rewritten it. Give "
                    "the files as the page saved them, or only this rater's latest file."
                )
    return InputError(f"{differ}, cast at the same time. Delete the wrong row.")


def unknown_key(vote: Vote) -> InputError:
    keys = vote.keys
    return InputError(
        f"{vote.where}: {' against '.join(keys)} is no {'pair' if len(keys) > 1 else 'response'} "
        "of this table. A cell has been changed; save the votes again from the labelling page."
    )


def vote_on_nothing(vote: Vote) -> InputError:
    return InputError(
        f"{vote.where} is a vote on a row with no prompt and no response, so the rater had nothing "
        "to go by. Take such rows out of the table. The other votes then count for the rest."
    )


def no_vote_stands(files: tuple[str, ...]) -> Notice:
    return Notice("other", f"Every vote in {listing(files)} was undone. Vote again, and save.")


def random_part_kept(kept: int, labelled: int) -> Notice:
    """The grades that the votes were drawn by are not the table's, so only a random part counts."""
    return Notice(
        "remark",
        f"Of {count(labelled, 'labelled response')}, the {kept:,} that are a simple "
        "random sample can be used. The others were drawn by a judge's grades, and can be weighted "
        "only in a table that has that judge alone, with the same grades and pass mark.",
    )
