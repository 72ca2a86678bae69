"""The warnings and refusals of `rank`. It has no gate, so every warning is a remark."""

from __future__ import annotations

from collections.abc import Sequence
from difflib import get_close_matches

from judgebias.model.errors import InputError
from judgebias.model.notices import Notice, remark
from judgebias.model.phrases import listing
from judgebias.model.text import Mention, Option, fill


def _table(sources: Sequence[str]) -> str:
    return listing(sources) or "The table"


# Why there is no ranking.


def unknown_control(given: object) -> InputError:
    return InputError(Option("control"), f" is {given!r}. Use style, length or none.")


def unknown_baseline(name: str, systems: tuple[str, ...]) -> InputError:
    close = get_close_matches(str(name), systems, n=1)
    hint = f"Did you mean {close[0]!r}?" if close else f"Use one of {listing(systems, 12)}."
    text = "{} is {!r}, but no system of that name has a verdict. {}"
    return InputError(fill(text, Option("baseline"), name, hint))


def one_system(sources: Sequence[str], pointwise: bool) -> InputError:
    columns = fill("a `system` column" if pointwise else "`system_a` and `system_b` columns")
    return InputError(
        f"{_table(sources)} has only one system, and a ranking needs two or more. ",
        fill("Name them in {}, or map yours with {}.", columns, Option("column")),
    )


def too_many_systems(sources: Sequence[str], systems: int, limit: int) -> InputError:
    return InputError(
        f"{_table(sources)} names {systems:,} systems, and the limit is {limit:,}. Check that the "
        "system columns hold names and not identifiers of responses."
    )


def only_self_play(sources: Sequence[str]) -> InputError:
    problem = "every row sets a system against itself, so there is nothing to rank"
    remedy = fill("Check that `system_a` and `system_b` are two different columns.")
    return InputError(f"{_table(sources)}: {problem}. ", remedy)


def anonymous_responses(sources: Sequence[str]) -> InputError:
    problem = "the rows exchange their responses and name no system, so there is nothing to rank"
    remedy = fill("Add `system_a` and `system_b` columns.")
    return InputError(f"{_table(sources)}: {problem}. ", remedy)


def not_converged() -> InputError:
    return InputError(
        "The ratings did not settle on any values, so there is no ranking. This happens when a few "
        "games are all one way. ",
        fill("Add games, or hold less equal with {}.", Option("control", "none")),
    )


# The systems and their games.

UNNAMED_SYSTEMS = remark(
    "The table names no systems, so this ranks column a against column b. Add `system_a` and "
    "`system_b` if the columns mix several."
)


def all_calls_failed(systems: Sequence[str]) -> Notice:
    return remark("Not ranked, because all of their calls failed: {}.", listing(systems))


def many_calls_failed(systems: Sequence[str]) -> Notice:
    return remark(
        "Failed calls took more than a tenth of the games of {}. The ranking assumes that those "
        "games would have gone like the rest.",
        listing(systems),
    )


def separate_groups(groups: int, has_baseline: bool) -> Notice:
    return remark(
        "No chain of games connects the {:,} groups, so ranks and ratings compare systems only "
        "within a group. {}Judge some pairs across groups to join them.",
        groups,
        "Systems outside the baseline's group have no win rate. " if has_baseline else "",
    )


# The judges.

JUDGES_APART = remark(
    "The systems had different judges. A sharper judge gives wider margins, so a gap may be the "
    "judges' and not the systems'. Give every judge a share of every matchup."
)


def judges_pooled(judges: Sequence[str]) -> Notice:
    how = "each pair counts once, with the mean of its judges' verdicts"
    return remark("{:,} judges are pooled ({}): {}.", len(judges), listing(judges), how)


def mostly_flips(judges: Sequence[str]) -> Notice:
    text = (
        "The verdicts of {} change with the order on half of the pairs or more, which pulls every "
        "win rate toward 50%. {} shows why."
    )
    return remark(text, listing(judges), Mention("audit"))


def judges_kin(own: Sequence[str], family: Sequence[str]) -> Notice:
    ties = [f"is among the systems that it ranks ({listing(own)})"] if own else []
    if family:
        ties.append(f"shares its maker with {listing(family)}")
    text = "A judge {}. The ranking does not correct for self-preference; {} measures it."
    return remark(text, ", and ".join(ties), Mention("audit"))


# What cannot be held equal.

_WITHOUT_TEXTS = (
    "The table has no texts or lengths, so {} not evened out. Add `response_a` and `response_b`, "
    "or `len_a` and `len_b`."
)
NO_LENGTHS = remark(_WITHOUT_TEXTS, "length is")
NO_TEXTS = remark(_WITHOUT_TEXTS, "length and formatting are")
NO_FORMATTING = remark("The table has no texts or formatting counts, so only length is evened out.")
SLOT_CONFOUNDED = remark(
    "Each pair was judged in one order, and the order goes with the systems, so position bias "
    "cannot be told from quality and stays in the ranking. Judge both orders with {}.",
    Mention("run"),
)
UNKNOWN_ORDER = remark(
    "The order in which the judge saw the responses is unknown. Unless it was random, position "
    "bias stays in the ranking."
)
SEPARATED = remark(
    "Position or style predicts nearly every verdict, so the judge says little about which system "
    "is better. {} shows the bias.",
    Mention("audit"),
)


def style_confounded(feature: str) -> Notice:
    text = (
        "The difference in {0} is nearly the same whenever two systems meet, so it cannot be told "
        "from the systems, and a ranking at equal {0} would be an extrapolation. It is not "
        "evened out; {1} tests the judge for it."
    )
    return remark(text, feature, Mention("probe"))


def too_few_games(terms: Sequence[str]) -> Notice:
    return remark("Not evened out, because too few games differ in it: {}.", listing(terms))


def partly_unknown(feature: str, missing: int, games: int) -> Notice:
    lack = f"{missing:,} of {games:,} games have no {feature} for a response"
    return remark("{}. They count, but are not corrected for {}.", lack, feature)
