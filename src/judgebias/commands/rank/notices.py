"""The warnings and refusals of `rank`."""

from __future__ import annotations

from difflib import get_close_matches
from typing import Literal

from judgebias.model.errors import InputError
from judgebias.model.notices import Notice
from judgebias.model.phrases import listing
from judgebias.model.text import Mention, Option, fill

_GROUPS = (
    "No chain of games connects the {count:,} groups, so ranks and ratings compare systems only "
    "within a group. "
)
_ADD_TEXTS = "not controlled. Add `response_a` and `response_b`, or `len_a` and `len_b`."
_ONE_SYSTEM = "{names} has only one system, and a ranking needs two or more. Name them in "
_COMMANDS = {name: Mention(name) for name in ("audit", "probe", "run")}
_CAVEATS = {
    "one_system": _ONE_SYSTEM + "`system_a` and `system_b` columns, or map yours with {column}.",
    "one_scored_system": _ONE_SYSTEM + "a `system` column, or map yours with {column}.",
    "too_many_systems": "{names} names {count:,} systems, and the limit is {of:,}. Check that the "
    "system columns hold names and not identifiers of responses.",
    "only_self_play": "{names}: every row sets a system against itself, so there is nothing to "
    "rank. Check that `system_a` and `system_b` are two different columns.",
    "anonymous": "{names}: the rows exchange their responses and name no system, so there is "
    "nothing to rank. Add `system_a` and `system_b` columns.",
    "not_converged": "The ratings did not settle on any values, so there is no ranking. This "
    "happens when a few games are all one way. Add games, or hold less equal with {control}.",
    "unnamed": "The table names no systems, so this ranks column a against column b. Add "
    "`system_a` and `system_b` if the columns mix several.",
    "all_failed": "Not ranked, because all of their calls failed: {names}.",
    "many_failed": "Failed calls took more than a tenth of the games of {names}. The ranking "
    "assumes that those games would have gone like the rest.",
    "pooled": "{count:,} judges are pooled ({names}): each pair counts once, with the mean of its "
    "judges' verdicts.",
    "judges_apart": "The systems had different judges. A sharper judge gives wider margins, so a "
    "gap may be the judges' and not the systems'. Give every judge a share of every matchup.",
    "flips": "The verdict of {names} flips with the order on half of the pairs or more, which "
    "pulls every win rate toward 50%. {audit} shows why.",
    "no_lengths": "The table has no texts or lengths, so length is " + _ADD_TEXTS,
    "no_texts": "The table has no texts or lengths, so length and formatting are " + _ADD_TEXTS,
    "no_formatting": "The table has no texts or formatting counts, so only length is controlled.",
    "style_of_system": "The difference in {names} is nearly the same whenever two systems meet, "
    "so it cannot be told from the systems, and a ranking at equal {names} would be an "
    "extrapolation. It is not controlled; {probe} tests the judge for it.",
    "few_games": "Not controlled, because too few games differ in it: {names}.",
    "slot": "Each pair was judged in one order, and the order goes with the systems, so position "
    "bias cannot be told from quality and stays in the ranking. Judge both orders with {run}.",
    "unknown_order": "The order in which the judge saw the responses is unknown. Unless it was "
    "random, position bias stays in the ranking.",
    "partly_unknown": "{count:,} of {of:,} games have no {names} for a response. They count, but "
    "are not corrected for {names}.",
    "groups": _GROUPS + "Systems outside the baseline's group have no win rate. Judge some pairs "
    "across groups to join them.",
    "groups_without_baseline": _GROUPS + "Judge some pairs across groups to join them.",
    "separated": "Position or style predicts nearly every verdict, so the judge says little about "
    "which system is better. {audit} shows the bias.",
}


def rank_caveat(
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
    ],
    names: tuple[str, ...] = (),
    count: int = 0,
    of: int = 0,
) -> Notice:
    """A warning about the whole ranking, or a reason that there is none."""
    facts = {"names": listing(names) or "The table", "count": count, "of": of}
    options = {"column": Option("column"), "control": Option("control", "none")}
    return Notice("remark", fill(_CAVEATS[code], **facts, **_COMMANDS, **options))


def judges_kin(own: tuple[str, ...], family: tuple[str, ...]) -> Notice:
    ties = [f"is among the systems that it ranks ({listing(own)})"] if own else []
    ties += [f"shares its maker with {listing(family)}"] if family else []
    text = fill(
        "A judge {}. The ranking does not correct for self-preference; {audit} measures it.",
        ", and ".join(ties),
        **_COMMANDS,
    )
    return Notice("remark", text)


def unknown_baseline(name: str, systems: tuple[str, ...]) -> InputError:
    close = get_close_matches(str(name), systems, n=1)
    hint = f"Did you mean {close[0]!r}?" if close else f"Use one of {listing(systems, 12)}."
    said = "{} is {!r}, but no system of that name has a verdict. {}"
    return InputError(fill(said, Option("baseline"), name, hint))
