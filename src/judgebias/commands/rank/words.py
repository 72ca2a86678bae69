"""A ranking in words: who is on top, whether that is settled, and what needs care."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from judgebias.commands.rank.result import Control, RankDoubt, RankedSystem, Ranking, SystemCaveat
from judgebias.model.phrases import count, listing
from judgebias.model.sentences import warned
from judgebias.model.text import Mention, Statement
from judgebias.model.vocabulary import FEATURES

_EQUAL = {"style": " at equal length and formatting", "length": " at equal length", "none": ""}
_COMMANDS = {name: Mention(name) for name in ("audit", "probe", "run")}

_DOUBTS: dict[RankDoubt, str] = {
    "slot": "position bias cannot be told from quality",
    "style": "style cannot be told from quality",
    "extrapolated": "the control is an extrapolation at the top",
    "unknown_order": "it holds only if the unknown order was random",
    "own_maker": "it is from the judge's own maker",
    "judges_apart": "the systems had different judges",
    "chosen_pairs": "the second order was judged only on chosen pairs",
}

_GROUPS = (
    "No chain of games connects the {count:,} groups, so ranks and ratings compare systems only "
    "within a group. "
)
_ADD_TEXTS = "not controlled. Add `response_a` and `response_b`, or `len_a` and `len_b`."
_ONE_SYSTEM = "{names} has only one system, and a ranking needs two or more. Name them in "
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

_NOTES = {
    "baseline": "the baseline",
    "never_lost": "never lost, so its rating could be much higher",
    "never_won": "never won, so its rating could be much lower",
    "few_items": "only {items}",
    "between_tiers": "part of an unbeaten run between two tiers, whose gap could be much wider",
    "always_more": "an extrapolation: it {feature.more} in {value:.0%} of its games",
    "always_less": "an extrapolation: it {feature.less} in {value:.0%} of its games",
    "partly_unknown": "{feature.noun} is unknown in {value:.0%} of its games",
    "odd_record": "its own games with the baseline give a raw {value:.0%}, unlike its games with "
    "others",
}


def explain_rank(record: Ranking) -> Ranking:
    systems = tuple(replace(one, note="; ".join(map(_note, one.caveats))) for one in record.systems)
    return warned(replace(record, headline=_headline(record), systems=systems))


def _note(caveat: SystemCaveat) -> str:
    items, feature = count(int(caveat.value), "item"), FEATURES[caveat.feature]
    return _NOTES[caveat.code].format(value=caveat.value, items=items, feature=feature)


def _headline(record: Ranking) -> Statement:
    if record.separate_judges:
        return Statement(
            "No judge scored more than one system, so there is no ranking.",
            f"A gap in scores may be a gap between the judges ({listing(record.separate_judges)}): "
            "have one judge score every system.",
        )
    if not record.systems:
        return Statement("No game between two systems has a verdict, so there is no ranking.")
    styled = [one for one in record.systems if one.system == record.most_styled]
    effect = _style_effect(styled[0], record.control) if styled else ""
    return Statement(_lead(record.systems, record.control, record.doubt), effect)


def _lead(systems: Sequence[RankedSystem], control: Control, doubt: RankDoubt | None) -> str:
    groups = systems[-1].group
    leaders = [one.system for one in systems if one.rank == 1]
    if groups > 1:
        return (
            f"The systems fall into {groups:,} groups that never met, so there is no single "
            f"ranking. On top of their groups{_EQUAL[control]}: {listing(leaders, 5)}."
        )
    first, *rest = systems
    if len(leaders) > 1:
        return f"{listing(leaders, 5)} share first place{_EQUAL[control]}."
    opening = f"{first.system} ranks first of {len(systems):,}{_EQUAL[control]}"
    if first.rank_ci != (1, 1):
        chasers = [one.system for one in rest if one.rank_ci[0] == 1] or [rest[0].system]
        return f"{opening}, but that is not settled: {listing(chasers, 3)} could be ahead."
    if doubt:
        return f"{opening}, but that is not settled: {_DOUBTS[doubt]}."
    return f"{opening}, clearly ahead of {rest[0].system}."


def _style_effect(system: RankedSystem, control: Control) -> str:
    """For a system whose win rate the control changed."""
    raw, controlled = system.raw_win_rate or 0, system.win_rate or 0
    verb = "gained most from" if raw > controlled else "was held back most by"
    moved = system.raw_rank != system.rank
    before, after = (f" (rank {rank})" if moved else "" for rank in (system.raw_rank, system.rank))
    return (
        f"{system.system} {verb} {control}: it wins {raw:.0%} before the control{before} and "
        f"{controlled:.0%} after it{after}."
    )
