"""Win rates as judged and controlled, tied to the plain head-to-head record where that is all."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from judgebias.commands.rank.result import SystemCaveat
from judgebias.stats.bradley_terry import Games, Intervals, Strengths
from judgebias.stats.clustered import Interval, mean_interval, no_variance_interval


@dataclass(frozen=True)
class WinRates:
    raw: Intervals
    controlled: Intervals
    caveats: list[tuple[int, SystemCaveat]]


def win_rates(
    games: Games, raw: Strengths, controlled: Strengths, baseline: int | None, confidence: float
) -> WinRates:
    """Against the baseline, or else against every other system of the group equally.

    Where two systems' games with each other are all that links them, the raw rate is the mean of
    those games. It then takes the same interval as in `compare`, and an unbeaten run stays 100%.
    """
    plain = raw.win_rates(baseline, confidence)
    fair = plain if controlled is raw else controlled.win_rates(baseline, confidence)
    records = list(_records(games, baseline))
    opponents = games.by_system(*np.ones((2, len(games.a))))
    caveats = []
    for system, matchup in records:
        if min(opponents[games.a[matchup]], opponents[games.b[matchup]]) == 1:
            record = _record(games, system, matchup, confidence)
            if fair is not plain and games.lopsided[matchup]:
                # Take back the tie that kept the rating finite, lest it pass for a style effect.
                untied = fair.estimate[system] + record.estimate - plain.estimate[system]
                rate = np.clip(untied, 0, 1)
                fair.estimate[system] = rate
                fair.low[system] = min(fair.low[system], rate)
                fair.high[system] = max(fair.high[system], rate)
            plain.estimate[system] = record.estimate
            plain.low[system], plain.high[system] = record.low, record.high
        else:
            record = _record(games, system, matchup, 1 - (1 - confidence) / len(records))
            if not record.low <= plain.estimate[system] <= record.high:
                caveats.append((system, SystemCaveat("odd_record", record.estimate)))
    # However sure the model is, a few items cannot rule out more than an unbeaten run on them.
    for system, items in enumerate(games.clusters_by_system()):
        unseen = no_variance_interval(0, int(items), confidence)[1]
        for rates in (plain, fair):
            rates.low[system] = np.minimum(rates.low[system], 1 - unseen)
            rates.high[system] = np.maximum(rates.high[system], unseen)
    return WinRates(plain, fair, caveats)


def _records(games: Games, baseline: int | None) -> Iterator[tuple[int, int]]:
    """Each system whose win rate is against one opponent that it met, and that matchup."""
    in_twos = np.bincount(games.group)[games.group] == 2
    for own, other in [(games.a, games.b), (games.b, games.a)]:
        for matchup in np.flatnonzero(in_twos[own] if baseline is None else other == baseline):
            yield int(own[matchup]), int(matchup)


def _record(games: Games, system: int, matchup: int, confidence: float) -> Interval:
    rows = slice(games.starts[matchup], games.starts[matchup] + games.sizes[matchup])
    score = games.score[rows] if games.a[matchup] == system else 1 - games.score[rows]
    return mean_interval(score, np.unique(games.cluster[rows], return_inverse=True)[1], confidence)
