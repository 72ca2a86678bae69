"""Why saved votes cannot be used, or only some of them."""

from __future__ import annotations

from judgebias.model.errors import InputError
from judgebias.model.notices import Notice
from judgebias.model.phrases import count, listing
from judgebias.model.text import Blank, Mention, Option, fill
from judgebias.model.votes import Lost, Vote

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


def other_table(vote: Vote, sources: tuple[str, ...], fingerprint: str) -> InputError:
    return InputError(
        fill(
            "{}: these votes are for another table ({!r}), not for {} "
            "({!r}). Give the files that {} was given. They may have been judged again, "
            "sorted or saved in another format, but must hold the same items, systems and "
            "responses, with none added or removed.",
            vote.where,
            vote.table,
            named_sources(sources),
            fingerprint,
            Mention("label"),
        )
    )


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
