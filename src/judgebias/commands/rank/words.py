"""A ranking in words: who is on top, whether that is settled, and what needs care."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from judgebias.commands.rank.result import (
    Control,
    RankedSystem,
    Ranking,
    RankObstacle,
    SystemCaveat,
)
from judgebias.model.phrases import count, listing
from judgebias.model.results import warned
from judgebias.model.text import Headed
from judgebias.model.vocabulary import FEATURES

_EQUAL = {"style": " at equal length and formatting", "length": " at equal length", "none": ""}

_OBSTACLES: dict[RankObstacle, str] = {
    "slot": "position bias cannot be told from quality",
    "style": "style cannot be told from quality",
    "extrapolated": "the control is an extrapolation at the top",
    "unknown_order": "it holds only if the unknown order was random",
    "own_maker": "it is from the judge's own maker",
    "judges_apart": "the systems had different judges",
    "chosen_pairs": "the second order was judged only on chosen pairs",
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


def _headline(record: Ranking) -> Headed:
    if record.separate_judges:
        return Headed(
            "No judge scored more than one system, so there is no ranking.",
            f"A gap in scores may be a gap between the judges ({listing(record.separate_judges)}): "
            "have one judge score every system.",
        )
    if not record.systems:
        return Headed("No game between two systems has a verdict, so there is no ranking.")
    styled = [one for one in record.systems if one.system == record.most_styled]
    effect = _style_effect(styled[0], record.control) if styled else ""
    return Headed(_lead(record.systems, record.control, record.obstacle), effect)


def _lead(systems: Sequence[RankedSystem], control: Control, obstacle: RankObstacle | None) -> str:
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
    if obstacle:
        return f"{opening}, but that is not settled: {_OBSTACLES[obstacle]}."
    return f"{opening}, clearly ahead of {rest[0].system}."


def _style_effect(system: RankedSystem, control: Control) -> str:
    """For a system whose win rate the control changed."""
    raw, controlled = system.raw_win_rate or 0, system.win_rate or 0
    verb = "gained most from" if raw > controlled else "was held back most by"
    moved = system.raw_rank != system.rank
    before = f" (rank {system.raw_rank})" if moved else ""
    after = f" (rank {system.rank})" if moved else ""
    return (
        f"{system.system} {verb} {control}: it wins {raw:.0%} before the control{before} and "
        f"{controlled:.0%} after it{after}."
    )
