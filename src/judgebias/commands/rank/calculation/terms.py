"""Which slot, style and item terms the games can support, and where they extrapolate."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from judgebias.commands.rank import notices
from judgebias.commands.rank.calculation.contest import Contest
from judgebias.commands.rank.result import Control, SystemCaveat
from judgebias.model.notices import Notice
from judgebias.model.vocabulary import FORMATTING, FeatureName
from judgebias.stats.bradley_terry import Games
from judgebias.stats.fitting import is_collinear
from judgebias.table.columns import Bools, Floats

POSITION = "position"
CONTROLLED: dict[Control, tuple[FeatureName, ...]] = {
    "style": ("length", *FORMATTING),
    "length": ("length",),
    "none": (),
}

_GAMES_PER_TERM = 10  # Beyond one a system. With fewer, a slope is mostly noise.
_FEWEST_TELLING_GAMES = 5  # That differ in a term; fewer can set its slope at will.
# A term that who played whom explains but for this share is a property of the systems.
_LEAST_FREE_SHARE = 0.01
# A system that has more of a feature in this share of its games is hardly seen at equal.
_ONE_SIDED = 0.95
_HUB_SHARE = 0.9  # A system in so many games passes its luck on an item to all its rivals.
_FEWEST_RIVALS_PER_ITEM = 2


@dataclass
class Terms:
    names: list[str] = field(default_factory=list)
    values: Floats = field(default_factory=lambda: np.empty((0, 0)))
    free: Floats | None = None
    """Their sums of squares and products beyond who played whom."""
    hub: int | None = None
    """The system whose games get a term per item."""
    slot_confounded: bool = False
    style_confounded: bool = False
    extrapolated: set[int] = field(default_factory=set)
    caveats: list[tuple[int, SystemCaveat]] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)

    @property
    def control(self) -> Control:
        if any(name in FORMATTING for name in self.names):
            return "style"
        return "length" if "length" in self.names else "none"


def choose_terms(contest: Contest, games: Games, control: Control) -> Terms:
    terms = Terms()
    features = [name for name in CONTROLLED[control] if contest.pairs.has(name)]
    if control != "none" and "length" not in features:
        only_length = features or control == "length"
        terms.notices.append(notices.NO_LENGTHS if only_length else notices.NO_TEXTS)
    elif control == "style" and len(features) == 1:
        terms.notices.append(notices.NO_FORMATTING)
    columns = {POSITION: contest.slot} if contest.slot.any() else {}
    columns |= {name: contest.pairs.contrast(name) for name in features}
    names, values = list(columns), games.arranged(list(columns.values()))
    del columns
    unknown = np.isnan(values)
    values[unknown] = 0
    free = games.beyond_systems(values)

    kept: list[int] = []
    few = []
    for place, (name, term) in enumerate(zip(names, values, strict=True)):
        total = float(term @ term)
        if not total:
            continue
        too_few = (
            len(games) - games.systems + 1 < _GAMES_PER_TERM * (len(kept) + 1)
            or np.count_nonzero(term) < _FEWEST_TELLING_GAMES
        )
        if name == POSITION and not _slot_varies(games, term, free[place, place] / total):
            terms.slot_confounded = True
        elif too_few:
            few.append(name)
        elif free[place, place] < _LEAST_FREE_SHARE * total:
            terms.style_confounded = True
            terms.notices.append(notices.style_confounded(name))
        elif not is_collinear(free, place, kept):
            kept.append(place)
            if name in features:
                _note_gaps(terms, games, name, term, unknown[place])
    if few:
        terms.notices.append(notices.too_few_games(few))
    if terms.slot_confounded:
        terms.notices.append(notices.SLOT_CONFOUNDED)
    elif contest.order_unknown:
        terms.notices.append(notices.UNKNOWN_ORDER)
    terms.names = [names[place] for place in kept]
    terms.values = values if len(kept) == len(values) else values[kept]
    terms.free = free[np.ix_(kept, kept)]
    terms.hub = _hub(games) if terms.control != "none" else None
    return terms


def _slot_varies(games: Games, slot: Floats, free_share: float) -> bool:
    """Whether matchups were seen in either order, or the order ignores who is playing.

    One order per matchup leaves a slot term identified only by cycles among the systems, which
    would pass any failure of the model off as position bias.
    """
    switches = np.minimum(games.by_matchup(slot > 0), games.by_matchup(slot < 0)).sum()
    by_chance = 1 - (games.systems - 1) / len(games)
    return bool(
        free_share >= _LEAST_FREE_SHARE
        and (switches >= _FEWEST_TELLING_GAMES or free_share >= 0.75 * by_chance)
    )


def _note_gaps(terms: Terms, games: Games, name: FeatureName, term: Floats, unknown: Bools) -> None:
    """Systems whose figure at equal `name` rests on little: never seen there, or not measured."""
    more, less = games.by_matchup(term > 0), games.by_matchup(term < 0)
    more, less = games.by_system(more, less), games.by_system(less, more)
    share = np.maximum(more, less) / games.played
    for system in set(map(int, np.flatnonzero(share >= _ONE_SIDED))) - terms.extrapolated:
        terms.extrapolated.add(system)
        longer = more[system] > less[system]
        caveat = SystemCaveat("always_more" if longer else "always_less", share[system], name)
        terms.caveats.append((system, caveat))
    if unknown.any():
        missing = games.by_matchup(unknown)
        terms.notices.append(notices.partly_unknown(name, int(missing.sum()), len(games)))
        share = games.by_system(missing, missing) / games.played
        for system in map(int, np.flatnonzero(share > 0.25)):
            terms.caveats.append((system, SystemCaveat("partly_unknown", share[system], name)))


def _hub(games: Games) -> int | None:
    """The system that all the others are compared with, if its items are shared widely enough.

    One answer of the hub then decides an item's games together. This depends on the games alone,
    so naming a baseline never changes a rating.
    """
    hub = int(games.played.argmax())
    if games.independent or games.played[hub] < _HUB_SHARE * len(games):
        return None
    rivals = np.bincount(games.cluster[games.cell_starts])
    return hub if np.median(rivals) >= _FEWEST_RIVALS_PER_ITEM else None
