"""The two fits, as judged and controlled, and the record that sets them side by side."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from judgebias.commands.rank import notices
from judgebias.commands.rank.calculation.contest import Contest, gather
from judgebias.commands.rank.calculation.terms import POSITION, Terms, choose_terms
from judgebias.commands.rank.calculation.win_rates import WinRates, win_rates
from judgebias.commands.rank.result import (
    Control,
    RankedSystem,
    Ranking,
    RankObstacle,
    SystemCaveat,
)
from judgebias.model.results import Estimate
from judgebias.stats.bradley_terry import Games, Intervals, Strengths, fit
from judgebias.stats.fitting import NotConverged
from judgebias.table.columns import Floats, Ints
from judgebias.table.verdict_table import Table

MEAN_RATING = 1000
ELO = 400 / math.log(10)
"""Rating points per unit of log-odds."""

_FEW_ITEMS = 10
_WORTH_SAYING = 0.03


def rank_table(
    table: Table,
    *,
    baseline: str | None = None,
    control: Control = "style",
    confidence: float = 0.95,
) -> Ranking:
    """Estimates the judge's preferences, assuming that one strength per system explains them.

    The controlled figures treat all that goes with length and formatting as bias.
    """
    contest = gather(table)
    games = contest.games
    if games is None:
        return Ranking(
            calls=contest.calls,
            confidence=confidence,
            notices=contest.notices,
            baseline=baseline,
            control="none",
            systems=(),
            effects={},
            separate_judges=_separate_judges(table),
        )
    if baseline is not None and baseline not in contest.names:
        raise notices.unknown_baseline(baseline, contest.names)
    against = None if baseline is None else contest.names.index(baseline)
    terms = choose_terms(contest, games, control)
    raw, controlled = _fits(games, terms)
    rates = win_rates(games, raw, controlled, against, confidence)
    systems = _systems(contest, games, terms, raw, controlled, rates, against, confidence)

    code = {name: place for place, name in enumerate(contest.names)}
    top = {code[one.system] for one in systems if one.rank <= 2}
    obstacle = _obstacle(contest, terms, controlled, top)
    styled = _most_styled(games, terms, controlled, rates, confidence)
    warnings = [*contest.notices, *terms.notices]
    if (groups := systems[-1].group) > 1:
        warnings.append(notices.separate_groups(groups, has_baseline=bool(baseline)))
    if controlled.separated:
        warnings.append(notices.SEPARATED)
    slopes = controlled.slopes(confidence)
    return Ranking(
        calls=contest.calls,
        confidence=confidence,
        notices=tuple(warnings),
        obstacle=obstacle or contest.judges.obstacle(systems[0].system, systems[1].system),
        most_styled=None if styled is None else contest.names[styled],
        baseline=baseline,
        control=terms.control,
        systems=systems,
        effects={
            name: Estimate(
                estimate=float(slopes.estimate[place]),
                ci=_interval(slopes, place),
                n=len(games),
                items=games.clusters,
            )
            for place, name in enumerate(terms.names)
        },
    )


def _fits(games: Games, terms: Terms) -> tuple[Strengths, Strengths]:
    try:
        raw = fit(games)
        if not terms.names:
            return raw, raw
        slot = terms.names.index(POSITION) if POSITION in terms.names else None
        return raw, fit(
            games, terms.values, balanced=slot, hub=terms.hub, start=raw.values, free=terms.free
        )
    except NotConverged:
        raise notices.not_converged() from None


def _separate_judges(table: Table) -> tuple[str, ...]:
    judged = table.take(~table.is_reference)
    judges = tuple(judged.judge.counts())
    scored = (judged.take(judged.judge.equals(judge)).a.system.counts() for judge in judges)
    apart = table.pointwise and len(judges) > 1 and all(len(systems) == 1 for systems in scored)
    return judges if apart else ()


def _systems(
    contest: Contest,
    games: Games,
    terms: Terms,
    raw: Strengths,
    controlled: Strengths,
    rates: WinRates,
    against: int | None,
    confidence: float,
) -> tuple[RankedSystem, ...]:
    strengths, ranks = controlled.strengths(confidence), controlled.rank_bounds(confidence)
    ratings = Intervals(*(MEAN_RATING + ELO * part for part in vars(strengths).values()))
    places, raw_places, group = controlled.ranks(), raw.ranks(), _group_numbers(games.group)
    items = games.clusters_by_system().astype(np.int64)
    lengths = _mean_lengths(contest, games)
    caveats = defaultdict(list)
    for system, caveat in [*_record_caveats(games, items, against), *terms.caveats, *rates.caveats]:
        caveats[system].append(caveat)
    systems = [
        RankedSystem(
            system=name,
            group=int(group[code]),
            rank=int(places[code]),
            rank_ci=(int(ranks[0][code]), int(ranks[1][code])),
            rating=float(ratings.estimate[code]),
            rating_ci=(float(ratings.low[code]), float(ratings.high[code])),
            win_rate=0.5 if code == against else _number(rates.controlled.estimate[code]),
            ci=_interval(rates.controlled, code),
            raw_rank=int(raw_places[code]),
            raw_rating=float(MEAN_RATING + ELO * raw.values[code]),
            raw_win_rate=0.5 if code == against else _number(rates.raw.estimate[code]),
            raw_ci=_interval(rates.raw, code),
            n=int(games.played[code]),
            items=int(items[code]),
            mean_length=_number(lengths[code]),
            caveats=tuple(caveats[code]),
        )
        for code, name in enumerate(contest.names)
    ]
    return tuple(sorted(systems, key=lambda one: (one.group, one.rank, one.system)))


def _number(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def _interval(intervals: Intervals, place: int) -> tuple[float, float] | None:
    low, high = float(intervals.low[place]), float(intervals.high[place])
    return None if math.isnan(low) else (low, high)


def _group_numbers(group: Ints) -> Ints:
    """From 1, the largest group first; among equals, by their first system's name."""
    first = np.unique(group, return_index=True)[1]
    return np.argsort(np.lexsort((first, -np.bincount(group))))[group] + 1


def _mean_lengths(contest: Contest, games: Games) -> Floats:
    if not contest.pairs.has("length"):
        return np.full(games.systems, np.nan)
    lengths = [side.features["length"] for side in (contest.pairs.a, contest.pairs.b)]
    sides = [length.take(games.order, mode="clip") for length in lengths]
    known = games.by_system(*(games.by_matchup(~np.isnan(side)) for side in sides))
    total = games.by_system(*(games.by_matchup(np.fmax(side, 0)) for side in sides))
    return np.asarray(total / np.where(known > 0, known, np.nan))


def _record_caveats(
    games: Games, items: Ints, against: int | None
) -> Iterator[tuple[int, SystemCaveat]]:
    if against is not None:
        yield against, SystemCaveat("baseline")
    won = games.by_matchup(games.score)
    share = games.by_system(won, games.sizes - won) / games.played
    lopsided = games.by_system(games.lopsided, games.lopsided)
    for system in range(games.systems):
        if lopsided[system] and not 1e-5 < share[system] < 1 - 1e-5:
            yield system, SystemCaveat("never_lost" if share[system] > 0.5 else "never_won")
        if items[system] < _FEW_ITEMS:
            yield system, SystemCaveat("few_items", int(items[system]))
    extreme = (share <= 1e-5) | (share >= 1 - 1e-5)
    between_blocs = games.lopsided & ~extreme[games.a] & ~extreme[games.b]
    for system in np.union1d(games.a[between_blocs], games.b[between_blocs]):
        yield int(system), SystemCaveat("between_tiers")


def _obstacle(
    contest: Contest, terms: Terms, controlled: Strengths, top: set[int]
) -> RankObstacle | None:
    if terms.slot_confounded:
        return "slot"
    if terms.style_confounded or controlled.separated:
        return "style"
    if terms.extrapolated & top:
        return "extrapolated"
    return "unknown_order" if contest.order_unknown else None


def _most_styled(
    games: Games, terms: Terms, controlled: Strengths, rates: WinRates, confidence: float
) -> int | None:
    """The system whose win rate style moved most, among those that it clearly moved."""
    if terms.control == "none":
        return None
    totals = games.by_matchup(terms.values)
    edges = np.array([games.by_system(total, -total) for total in totals]).T
    edges[:, [name == POSITION for name in terms.names]] = 0
    effect = controlled.slopes(1 - (1 - confidence) / games.systems, edges)
    gain = np.nan_to_num(rates.raw.estimate - rates.controlled.estimate)
    # A gain is the news that users look for, unless a loss is far larger.
    gained, lost = gain * (effect.low > 0), -gain * (effect.high < 0)
    size = gained if gained.max() >= lost.max() / 2 else lost
    return int(size.argmax()) if size.max() >= _WORTH_SAYING else None
