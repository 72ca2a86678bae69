"""A ranking in words: who is on top, whether that is settled, and what needs care."""

from __future__ import annotations

from dataclasses import replace

from judgebias.commands.rank.result import (
    Ranking,
    RankObstacle,
    SystemCaveat,
)
from judgebias.model.numbers import percent, points
from judgebias.model.phrases import as_name, count, listing
from judgebias.model.results import warned
from judgebias.model.text import Headed, Mention, fill, joined
from judgebias.model.vocabulary import FEATURES
from judgebias.report.gates import direction_step

_EQUAL = {"style": " at equal length and formatting", "length": " at equal length", "none": ""}

_HELD_EQUAL = {"style": "length and formatting", "length": "length", "none": ""}

_BOTH_ORDERS = fill("judge every pair in both orders with {}", Mention("run"))
_OBSTACLES: dict[RankObstacle, tuple[str, str | None]] = {
    "slot": ("the judge may only prefer the first or the second answer", _BOTH_ORDERS),
    "style": ("the judge may only be rewarding its style", None),
    "extrapolated": ("the leaders differ too much in style to even that out", None),
    "unknown_order": ("the table does not say which answer was shown first", _BOTH_ORDERS),
    "own_maker": ("it is from the judge's own maker", None),
    "judges_apart": ("the systems had different judges", "have one judge see every system"),
    "chosen_pairs": ("the second order was judged only on chosen pairs", _BOTH_ORDERS),
}
"""Why a clear lead settles nothing, and the step that would, unless it is to ask people."""

_NOTES = {
    "baseline": "the baseline",
    "never_lost": "never lost, so its rating could be much higher",
    "never_won": "never won, so its rating could be much lower",
    "few_items": "only {items}",
    "between_tiers": "part of an unbeaten run between two tiers, whose gap could be much wider",
    "always_more": "an extrapolation, since it {feature.more} in {value:.0%} of its games",
    "always_less": "an extrapolation, since it {feature.less} in {value:.0%} of its games",
    "partly_unknown": "{feature.noun} is unknown in {value:.0%} of its games",
    "odd_record": "its own games with the baseline give a raw {value:.0%}, unlike its games with "
    "others",
}


def explain_rank(record: Ranking, has_labels: bool = False) -> Ranking:
    systems = tuple(replace(one, note="; ".join(map(_note, one.caveats))) for one in record.systems)
    return warned(replace(record, headline=_headline(record, has_labels), systems=systems))


def _note(caveat: SystemCaveat) -> str:
    items, feature = count(int(caveat.value), "item"), FEATURES[caveat.feature]
    return _NOTES[caveat.code].format(value=caveat.value, items=items, feature=feature)


def _headline(record: Ranking, has_labels: bool) -> Headed:
    if record.separate_judges:
        return Headed(
            "No judge scored more than one system, so there is no ranking.",
            f"A gap in scores may be a gap between the judges ({listing(record.separate_judges)}). "
            "Next, have one judge score every system.",
        )
    if not record.systems:
        return Headed(
            "No pair of two systems has a verdict, so there is no ranking.",
            "Next, mend what made the calls fail, and judge again.",
        )
    lead, caveat, step = _standing(record, has_labels)
    return Headed(lead, joined([caveat, fill("Next, {}.", direction_step(record) or step)]))


def _standing(record: Ranking, has_labels: bool) -> tuple[str, str, str]:
    """Who is on top, why that may not hold, and the next step."""
    first, *rest = record.systems
    equal, groups = _EQUAL[record.control], record.systems[-1].group
    leaders = [as_name(one.system) for one in record.systems if one.rank == 1]
    if groups > 1:
        return (
            f"There is no single ranking: the systems fall into {groups:,} groups that never met.",
            f"On top of their groups{equal}: {listing(leaders, 5)}.",
            "judge some pairs across the groups",
        )
    top = {"system": first.system, "baseline": rest[0].system}
    name, second = map(as_name, top.values())
    compare, label = Mention("compare").given(**top), Mention("label").given(**top)
    ask = fill("have people check it against {} with {}", second, label)
    if has_labels:
        ask = fill("check it against {} by your human labels, with {}", second, compare)
    settle = fill("see what would settle the top two with {}", compare)
    step: str | None = settle
    if len(leaders) > 1:
        return (
            f"There is no winner yet: {listing(leaders, 5)} share first place{equal}.",
            "",
            settle,
        )
    wins = ""
    if first.win_rate is not None and first.system != record.baseline:
        against = as_name(record.baseline or "the rest")
        wins = f", with a win rate of {percent(first.win_rate)} against {against}"
    ranks = f"ranks first of {len(record.systems):,}{equal}{wins}"
    if first.rank_ci != (1, 1):
        chasers = [as_name(one.system) for one in rest if one.rank_ci[0] == 1] or [second]
        doubt = f"{listing(chasers, 3)} could really be ahead"
    elif record.obstacle:
        doubt, step = _OBSTACLES[record.obstacle]
    else:
        if not has_labels:
            ask = fill("go with {} on the judge's word, or first {}", name, ask)
        return f"The judge's clear winner is {name}: it {ranks}.", "", ask
    return (
        f"There is no sure winner: as judged, {name} {ranks}, but {doubt}.",
        "",
        step or ask,
    )


def style_effect(record: Ranking) -> str:
    """On the system whose win rate the control changed the most, if it changed any."""
    system = next((one for one in record.systems if one.system == record.most_styled), None)
    if system is None:
        return ""
    change = (system.win_rate or 0) - (system.raw_win_rate or 0)
    how = f"{'lifts' if change > 0 else 'lowers'} {system.system} the most, by {points(change)}"
    return f"Evening out {_HELD_EQUAL[record.control]} {how}."
