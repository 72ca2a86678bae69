"""From a table to the games that are ranked: one per pair, whoever judged it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from judgebias.commands.rank import notices
from judgebias.commands.rank.calculation.judges import Judges, bench, games_played
from judgebias.model.notices import Notice
from judgebias.model.results import CallCount
from judgebias.stats.bradley_terry import Games
from judgebias.table.columns import Floats
from judgebias.table.pairing import Paired, Pairs, pair_up
from judgebias.table.pairing.pairs import sides
from judgebias.table.pairing.records import mean_over_judges
from judgebias.table.pairing.subsets import keeping
from judgebias.table.verdict_table import Table

MOST_SYSTEMS = 3_000


@dataclass(frozen=True)
class Contest:
    names: tuple[str, ...]
    """The systems that have a game, in the order of their codes."""
    games: Games | None
    """None if no call could be used."""
    pairs: Pairs
    slot: Floats
    """As in Verdicts, for each of `pairs`."""
    order_unknown: bool
    judges: Judges
    calls: CallCount
    notices: tuple[Notice, ...]


def gather(table: Table) -> Contest:
    _check_systems(table)
    paired = pair_up(_without_self_play(table))
    if paired.anonymous:
        raise notices.anonymous_responses(table.reading.sources)
    pairs, score, slot = _pooled(paired)
    a, b, everyone = pairs.a.system.codes, pairs.b.system.codes, pairs.a.system.names
    plays = games_played(pairs) > 0
    names = tuple(name for name, played in zip(everyone, plays, strict=True) if played)
    code = (np.cumsum(plays) - 1).astype(np.int32)
    judges = bench(paired, names, table.reading.models)
    unnamed = [] if table.reading.named_systems else [notices.UNNAMED_SYSTEMS]
    return Contest(
        names=names,
        games=Games(code[a], code[b], score, pairs.cluster, len(names)) if names else None,
        pairs=pairs,
        slot=slot,
        order_unknown=any(one.design == "unknown" and len(one) for one in paired.judges),
        judges=judges,
        calls=paired.calls,
        notices=(*paired.notices, *judges.notices, *_lost(paired, names), *unnamed),
    )


def _check_systems(table: Table) -> None:
    names = {name for side in (table.a, table.b) if side for name in side.system.counts()}
    sources = table.reading.sources
    if len(names) > MOST_SYSTEMS:
        raise notices.too_many_systems(sources, len(names), MOST_SYSTEMS)
    if len(names) < 2:
        raise notices.one_system(sources, table.pointwise)


def _without_self_play(table: Table) -> Table:
    if table.pointwise:
        return table
    a, b = sides(table)
    alone = a.system.codes == b.system.codes
    if not alone.any():
        return table
    judged = table.is_reference if table.is_reference.all() else ~table.is_reference
    if alone[judged].all():
        raise notices.only_self_play(table.reading.sources)
    return keeping(table, ~alone, "a system against itself")


def _pooled(paired: Paired) -> tuple[Pairs, Floats, Floats]:
    """Judges who saw the same pair share one game, so a second judge adds no weight."""
    if len(paired.judges) == 1:
        (only,) = paired.judges
        return only.pairs, only.score, only.slot
    score = mean_over_judges(paired.judges, "score", paired.pairs)
    slot = mean_over_judges(paired.judges, "slot", paired.pairs)
    kept = ~np.isnan(score)
    return paired.pairs.take(kept), score[kept], slot[kept]


def _lost(paired: Paired, names: Sequence[str]) -> Iterator[Notice]:
    """Failed calls bias a rating if they were not random, which the table cannot show."""
    if not any(map(len, paired.lost.values())):
        return
    everyone = paired.pairs.a.system.names
    lost = np.sum([games_played(pairs) for pairs in paired.lost.values()], axis=0)
    tried = lost + np.sum([games_played(one.pairs) for one in paired.judges], axis=0)
    hit = [everyone[code] for code in np.flatnonzero(lost > tried / 10)]
    if absent := tuple(name for name in hit if name not in names):
        yield notices.all_calls_failed(absent)
    if thinned := tuple(name for name in hit if name in names):
        yield notices.many_calls_failed(thinned)
