"""The warnings and refusals of `rank`."""

from __future__ import annotations

from difflib import get_close_matches
from typing import Literal

from judgebias.commands.rank.words import _CAVEATS, _COMMANDS
from judgebias.model.notices import Notice
from judgebias.model.phrases import listing
from judgebias.model.sentences import sentence
from judgebias.model.text import Option, fill


class RankCaveat(Notice):
    """A warning about the whole ranking, or a reason that there is none."""

    code: Literal[
        "one_system",
        "one_scored_system",
        "too_many_systems",
        "only_self_play",
        "anonymous",
        "not_converged",
        "unnamed",
        "all_failed",
        "many_failed",
        "pooled",
        "judges_apart",
        "flips",
        "no_lengths",
        "no_texts",
        "no_formatting",
        "style_of_system",
        "few_games",
        "slot",
        "unknown_order",
        "partly_unknown",
        "groups",
        "groups_without_baseline",
        "separated",
    ]
    names: tuple[str, ...] = ()
    count: int = 0
    of: int = 0


class JudgesKin(Notice):
    own: tuple[str, ...]
    family: tuple[str, ...]


class UnknownBaseline(Notice):
    name: str
    systems: tuple[str, ...]


@sentence.register
def _(notice: RankCaveat) -> str:
    facts = vars(notice) | {"names": listing(notice.names) or "The table"}
    options = {"column": Option("column"), "control": Option("control", "none")}
    return fill(_CAVEATS[notice.code], **facts, **_COMMANDS, **options)


@sentence.register
def _(notice: JudgesKin) -> str:
    ties = [f"is among the systems that it ranks ({listing(notice.own)})"] if notice.own else []
    ties += [f"shares its maker with {listing(notice.family)}"] if notice.family else []
    return fill(
        "A judge {}. The ranking does not correct for self-preference; {audit} measures it.",
        ", and ".join(ties),
        **_COMMANDS,
    )


@sentence.register
def _(notice: UnknownBaseline) -> str:
    close = get_close_matches(str(notice.name), notice.systems, n=1)
    hint = f"Did you mean {close[0]!r}?" if close else f"Use one of {listing(notice.systems, 12)}."
    said = "{} is {!r}, but no system of that name has a verdict. {}"
    return fill(said, Option("baseline"), notice.name, hint)
