"""What about the judges themselves keeps a ranking from being settled."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from judgebias.commands.rank import notices
from judgebias.commands.rank.result import RankObstacle
from judgebias.evidence.rates import has_swaps
from judgebias.model.notices import Notice
from judgebias.table.columns import Ints, tally
from judgebias.table.makers import kinship
from judgebias.table.pairing import Paired, Pairs, Verdicts

_FEWEST_VOTES = 20
_OTHER_JUDGES = 0.6
"""The share of a system's votes that would have to change judge to match another system's."""


@dataclass(frozen=True)
class Judges:
    kin: tuple[frozenset[str], ...]
    """Each judge's own model and family."""
    apart: frozenset[str]
    """The systems that had other judges than some other system had."""
    selective: bool
    notices: tuple[Notice, ...]

    def obstacle(self, leader: str, second: str) -> RankObstacle | None:
        if all(leader in kin and second not in kin for kin in self.kin):
            return "own_maker"
        if leader in self.apart:
            return "judges_apart"
        return "chosen_pairs" if self.selective else None


def bench(paired: Paired, names: Sequence[str], models: Mapping[str, str]) -> Judges:
    judges = [one for one in paired.judges if len(one)]
    related = [kinship(one.judge, names, None, models) for one in judges]
    kin = tuple(frozenset((*one.own, *one.family)) for one in related)
    apart = _judged_apart(judges) if len(judges) > 1 else frozenset()
    own = sorted({system for one in related for system in one.own})
    family = sorted(frozenset().union(*kin) - set(own))
    warnings: list[Notice] = []
    if len(judges) > 1:
        warnings.append(notices.judges_pooled([one.judge for one in judges]))
    if apart:
        warnings.append(notices.JUDGES_APART)
    if unsteady := [one.judge for one in judges if _mostly_flips(one)]:
        warnings.append(notices.mostly_flips(unsteady))
    if own or family:
        warnings.append(notices.judges_kin(own, family))
    return Judges(kin, apart, bool(paired.chose_second_order), tuple(warnings))


def games_played(pairs: Pairs) -> Ints:
    """By each system's code."""
    a, b = pairs.a.system, pairs.b.system
    size = len(a.names)
    return tally(a.codes, size) + tally(b.codes, size)


def _judged_apart(judges: Sequence[Verdicts]) -> frozenset[str]:
    names = judges[0].pairs.a.system.names
    votes = np.array([games_played(one.pairs) for one in judges]).T
    known = np.flatnonzero(votes.sum(axis=1) >= _FEWEST_VOTES)
    mixes = votes[known] / votes[known].sum(axis=1, keepdims=True)
    return frozenset(
        names[code]
        for code, mix in zip(known, mixes, strict=True)
        if np.abs(mixes - mix).sum(axis=1).max() / 2 > _OTHER_JUDGES
    )


def _mostly_flips(verdicts: Verdicts) -> bool:
    swapped = int(np.count_nonzero(~np.isnan(verdicts.flip)))
    return has_swaps(verdicts) and 0 < swapped <= 2 * float(np.nansum(verdicts.flip))
